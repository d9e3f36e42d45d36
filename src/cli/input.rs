//! Loads the model and the suite that the arguments name. The path `-` is standard input.

use std::io::stdin;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use ucit::{Engine, Error, Expansion, Model, ModelFormat, Options, Result, SuiteFile};

use super::arguments::{
    LibraryArguments, LoadArguments, LocateArguments, ModelFileArguments, ModelOptionArguments,
};

const STDIN_NAME: &str = "<stdin>";

/// Whether `path` is `-`, which denotes standard input or standard output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Returns `/dev/stdin` for `-`, so that a redirected file can be identified, and otherwise `path`.
pub fn resolve_stdin(path: &Path) -> &Path {
    if is_standard_stream(path) { Path::new("/dev/stdin") } else { path }
}

pub fn read_suite(path: &Path) -> Result<SuiteFile> {
    if !is_standard_stream(path) {
        return SuiteFile::load(path);
    }
    claim_stdin()?;
    SuiteFile::read(STDIN_NAME, stdin())
}

impl ModelFileArguments {
    pub fn read_expansion(&self) -> Result<Expansion> {
        read_expansion(&self.model, &self.options.to_options())
    }
}

impl LocateArguments {
    pub fn load_model(&self) -> Result<Model> {
        read_expansion(&self.model, &self.options.to_options())?.into_model()
    }
}

impl LoadArguments {
    /// Loads the model at `model_path`, or that of `--levels`, in a form that `engine` supports.
    pub fn load_model(&self, model_path: Option<&Path>, engine: Engine) -> Result<Model> {
        if let Some(levels) = &self.levels {
            return Model::from_levels(levels.as_slice(), self.get_levels_strength());
        }
        let options = Options { path_in_asp: engine == Engine::Asp, ..self.options.to_options() };
        read_expansion(model_path.expect("clap requires a model or --levels"), &options)?
            .into_model()
    }

    pub fn get_levels_strength(&self) -> usize {
        self.options.strength.map_or(2, usize::from)
    }
}

impl ModelOptionArguments {
    fn to_options(&self) -> Options {
        Options {
            strength: self.strength.map(usize::from),
            constants: self.constants.clone(),
            library_folders: self.libraries.to_search_path(),
            format: self.from,
            package: self.package.clone(),
            allow_unknown_values: self.allow_unknown_values,
            job: self.job.clone(),
            ..Options::default()
        }
    }
}

impl LibraryArguments {
    /// Returns the directories of `-L`, followed by those of `UCIT_PATH`.
    pub fn to_search_path(&self) -> Vec<PathBuf> {
        let variable = std::env::var_os("UCIT_PATH").unwrap_or_default();
        // As in PATH, an entry that is not a directory is skipped.
        let entries = std::env::split_paths(&variable).filter(|entry| entry.is_dir());
        self.directories.iter().cloned().chain(entries).collect()
    }
}

fn read_expansion(path: &Path, options: &Options) -> Result<Expansion> {
    let is_descriptor =
        is_standard_stream(path) || path.starts_with("/dev/fd") || path.starts_with("/dev/stdin");
    if is_descriptor && options.format == Some(ModelFormat::Casa) {
        return Err(Error::new("a CASA model cannot be read from standard input or a pipe")
            .help("give the path of the model file, which also locates its constraints file"));
    } else if is_descriptor && options.format == Some(ModelFormat::Cargo) {
        return Err(Error::new("a Cargo manifest cannot be read from standard input or a pipe")
            .help("give the path of Cargo.toml, which also locates the package's sources"));
    }
    if !is_standard_stream(path) {
        return Expansion::load(path, options);
    }
    claim_stdin()?;
    Expansion::read(STDIN_NAME, stdin(), options)
}

/// Returns an error on the second call, which would find standard input empty.
fn claim_stdin() -> Result<()> {
    static IS_CLAIMED: AtomicBool = AtomicBool::new(false);
    match IS_CLAIMED.swap(true, Ordering::Relaxed) {
        true => Err(Error::new("the model and the suite cannot both be `-` (standard input)")),
        false => Ok(()),
    }
}
