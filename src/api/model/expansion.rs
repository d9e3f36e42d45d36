//! Loads a user's files and expands them to a program.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::budget::run_api_call;
use crate::base::error::{Error, Result, require_positive};
use crate::base::file;
use crate::base::limits::FILE_MIB;
use crate::base::source::Source;
use crate::frontend::graph;
use crate::frontend::graph::native_calls::Natives;
use crate::frontend::import::ModelFormat;
use crate::frontend::program::{EntitySource, Program};
use crate::frontend::{decisions, expand, import, syntax};
use crate::grounding::ground;
use crate::grounding::ground::ShortTuples;
use crate::output::suite::SuiteFormat;
use crate::solver::walks::analysis::SharedGraphAnalysis;

/// Options for loading a model.
#[derive(Clone, Default)]
pub struct Options {
    /// The strength of every directive that specifies none, like `-t`. The default is 2.
    pub strength: Option<usize>,
    /// Pairs of a name and an ASP term, which override the model's `#const` statements.
    pub constants: Vec<(String, String)>,
    /// Library directories, searched in this order after `libraries/` beside the model and before
    /// the built-in libraries.
    pub library_folders: Vec<PathBuf>,
    /// The format of the model. By default, the file extension selects it.
    pub format: Option<ModelFormat>,
    /// Whether a PICT constraint may name a value that its parameter does not have. As in PICT,
    /// that value then equals none of the parameter's values.
    pub allow_unknown_values: bool,
    /// The package to read from a Cargo workspace. By default, it is the manifest's own package or
    /// the only member.
    pub package: Option<String>,
    /// The job whose matrix is read from a GitHub workflow, as the model or as one of its suites.
    /// It is needed only if several jobs have a matrix.
    pub job: Option<String>,
    /// The Rust code that templates can call with `native(...)`.
    pub natives: Natives,
    /// Encodes paths in ASP even where a native search could find them.
    /// [`Engine::Asp`](crate::Engine::Asp) requires this on a graph with cycles.
    pub path_in_asp: bool,
}

/// A model's text after its directives are expanded or its format is imported, but before grounding.
#[derive(Clone)]
pub struct Expansion {
    pub(crate) program: Program,
    pub(super) graph: graph::GraphOptions,
    pub(super) job: Option<String>,
}

/// The template functions that read other formats. They are passed to `expand`, which cannot import
/// them.
const READER_FUNCTIONS: &[(&str, expand::TemplateFunction)] = &[
    ("decision_system", decisions::load_decision_system),
    ("declare_matrix", import::declare_matrix),
    ("load_graph", import::load_graph),
    ("load_options", import::load_options),
    ("preprocessor", decisions::load_c_sources),
];

impl Expansion {
    /// Reads a `.ucit` file, a directory of them, or a model file of another tool.
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        run_api_call(|| {
            let path = path.as_ref();
            match path.is_dir() && matches!(options.format, None | Some(ModelFormat::Ucit)) {
                true if options.package.is_some() => Err(build_package_error()),
                true => Ok(Self::new(
                    expand::compile_directory(path, &options.to_expand_options()?)?,
                    options,
                )),
                false => {
                    let source = file::read_model_file(path).map_err(|error| {
                        // Only a decoding error has a span, as for a spreadsheet or an archive.
                        let is_binary = error
                            .get_primary_span()
                            .is_some_and(|span| span.source.text.contains('\0'));
                        match options.format.or(ModelFormat::from_extension(path)) {
                            None if is_binary => {
                                import::build_unknown_format_error(&path.to_string_lossy())
                            }
                            _ => error,
                        }
                    })?;
                    Self::from_source(&source, options)
                }
            }
        })
    }

    /// Like [`Self::parse`], for the text that `reader` yields.
    pub fn read(name: &str, reader: impl Read, options: &Options) -> Result<Self> {
        run_api_call(|| Self::from_source(&file::read_stream(name, reader, &FILE_MIB)?, options))
    }

    /// Reads `text` as if it were the file `name`. Messages use that name, its extension selects
    /// the format, and relative paths in the text are resolved against its directory.
    pub fn parse(name: &str, text: &str, options: &Options) -> Result<Self> {
        run_api_call(|| Self::from_source(&Source::new(name, text), options))
    }

    /// Returns one ASP program that has the same meaning in plain clingo and in ucit.
    pub fn into_asp(self) -> Result<String> {
        run_api_call(|| {
            let options = graph::GraphOptions { plain_asp: true, ..self.graph };
            let (mut program, paths) = graph::prepare_program(self.program, &options)?;
            // All checks run here, because they are skipped when a compiled program is read.
            let grounding = ground::ground_program(&program)?;
            let text = program.to_asp(&grounding);
            // Short tuples depend on all tests, so they are found here and written out. The search
            // does not need the products, which may exceed the limit on entities.
            let entities = program.criteria.iter_mut().map(|criterion| &mut criterion.entities);
            for product in entities.filter(|entities| matches!(entities, EntitySource::Product(_)))
            {
                *product = EntitySource::Ground;
            }
            match graph::build_problem(&program, grounding, paths.as_ref())? {
                Some(problem) => Ok(text + &ShortTuples::find(&problem)?.to_asp()),
                None => Ok(text),
            }
        })
    }

    /// Returns the analyzed graph, if there is one, without grounding the whole program.
    pub(crate) fn analyze_paths(&self) -> Result<Option<SharedGraphAnalysis>> {
        Ok(graph::prepare_program(self.program.clone(), &self.graph)?.1)
    }

    fn from_source(source: &Arc<Source>, options: &Options) -> Result<Self> {
        let (name, expand_options) = (&source.name, options.to_expand_options()?);
        let parse = |format| match (format, options.constants.first()) {
            _ if options.package.is_some() && format != ModelFormat::Cargo => {
                Err(build_package_error())
            }
            (ModelFormat::Ucit, _) => expand::compile_file(source, &expand_options),
            (_, Some((constant, _))) => Err(Error::new(format!(
                "only a .ucit model has constants, so -c {constant} sets nothing"
            ))),
            _ => {
                let Options { strength, allow_unknown_values, .. } = *options;
                import::import_model(
                    source,
                    format,
                    import::ImportOptions {
                        strength,
                        allow_unknown_values,
                        package: options.package.as_deref(),
                        job: options.job.as_deref(),
                    },
                )
            }
        };
        let program = match options.format {
            Some(format) => parse(format)?,
            None if matches!(
                SuiteFormat::from_extension(name.as_ref()),
                Some(SuiteFormat::Csv | SuiteFormat::Tsv)
            ) =>
            {
                return Err(Error::new(format!("{name} is a suite, not a model"))
                    .help("name the model first, as in `ucit verify MODEL SUITE`"));
            }
            None => {
                let format = ModelFormat::select(source)?;
                parse(format).map_err(|error| {
                    // A text that passes the syntax check is a `.ucit` model, even if a later stage
                    // failed.
                    match format == ModelFormat::Ucit && syntax::parse_model(source).is_ok() {
                        true => error,
                        false => format.diagnose_failure(source, error),
                    }
                })?
            }
        };
        Ok(Self::new(program, options))
    }

    pub(crate) fn new(program: Program, options: &Options) -> Self {
        let (natives, path_in_asp) = (options.natives.clone(), options.path_in_asp);
        Self {
            program,
            graph: graph::GraphOptions { natives, path_in_asp, plain_asp: false },
            job: options.job.clone(),
        }
    }
}

impl Options {
    fn to_expand_options(&self) -> Result<expand::CompileOptions<'_>> {
        require_positive("the strength", self.strength)?;
        let Self { strength, constants, library_folders, .. } = self;
        Ok(expand::CompileOptions {
            strength: *strength,
            constants,
            library_directories: library_folders,
            functions: READER_FUNCTIONS,
        })
    }
}

fn build_package_error() -> Error {
    Error::new("--package applies only to a model that is a Cargo manifest")
        .help("give the path of Cargo.toml as the model")
}
