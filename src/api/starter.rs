//! The commented example models that `ucit new` writes.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use crate::base::error::{Error, Result};
use crate::frontend::decisions::adapt_c_starter;

static STARTER_DIRECTORY: Dir = include_dir!("$CARGO_MANIFEST_DIR/starters");

/// A commented example model, embedded in the crate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Starter {
    /// The argument of `ucit new`.
    pub name: &'static str,
    /// An alternative name that `ucit new` accepts.
    pub alias: Option<&'static str>,
    /// A one-line description.
    pub description: &'static str,
}

impl Starter {
    /// All starter models.
    pub const ALL: &[Self] = &[
        Self::new("options", Some("matrix"), "Options with constraints, such as a CI matrix"),
        Self::new("tests", None, "Configurations, and test cases that run in some of them"),
        Self::new("preprocessor", None, "The builds that compile every #if block of C sources"),
        Self::new("decisions", None, "The decisions of a program, over Boolean variables"),
        Self::new("screens", Some("graph"), "Paths through an app's screens, with form inputs"),
        Self::new("dataflow", None, "Paths from each definition of an object to its uses"),
        Self::new("criterion", None, "A criterion of your own, in ASP"),
    ];

    const fn new(
        name: &'static str,
        alias: Option<&'static str>,
        description: &'static str,
    ) -> Self {
        Self { name, alias, description }
    }

    /// Returns the starter whose name or alias is `name`.
    pub fn find(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|starter| starter.name == name || starter.alias == Some(name))
    }

    /// Returns the name and content of each file.
    pub fn list_files(self) -> impl Iterator<Item = (&'static Path, &'static [u8])> {
        let files = STARTER_DIRECTORY.get_dir(self.name).into_iter().flat_map(Dir::files);
        files.filter_map(|file| Some((Path::new(file.path().file_name()?), file.contents())))
    }

    /// Writes the files into `directory`, which is created if necessary, and returns their paths.
    /// If one of them exists, returns an error and writes nothing. The `preprocessor` starter runs
    /// the C compiler to write `host.h`, and writes only that file if the model exists. If the
    /// compiler fails, a new model is still written, and the failure is returned as a warning.
    pub fn write_files(self, directory: impl AsRef<Path>) -> Result<(Vec<PathBuf>, Option<Error>)> {
        let directory = directory.as_ref();
        let files = self.list_files().map(|(name, content)| {
            (name.display().to_string(), String::from_utf8_lossy(content).into_owned())
        });
        let mut files: Vec<_> = files.collect();
        let warning = match self.name {
            "preprocessor" => adapt_c_starter(directory, &mut files).err(),
            _ => None,
        };
        if let Some(error) = warning.as_ref().filter(|_| files.is_empty()) {
            return Err(error.clone());
        }
        let paths: Vec<_> = files.iter().map(|(name, _)| directory.join(name)).collect();
        if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
            let error = Error::new(format!("{} exists already", path.display()));
            return Err(error.help("choose another directory"));
        }
        fs::create_dir_all(directory)
            .map_err(|cause| Error::from_write_failure(directory, &cause))?;
        for (path, (_, content)) in paths.iter().zip(&files) {
            let result =
                File::create_new(path).and_then(|mut file| file.write_all(content.as_bytes()));
            result.map_err(|cause| Error::from_write_failure(path, &cause))?;
        }
        Ok((paths, warning))
    }
}
