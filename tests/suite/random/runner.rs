//! Runs ucit on the files of a case, either through the library or as a subprocess.

use serde::Deserialize;

use ucit::{Engine, Model, Monitor, Options, SuiteFormat};

use super::case::{JsonRow, ModelInput, RandomCase};
use super::run_options::RandomRunOptions;
use crate::support::{CommandResult, PROGRAM, TestDirectory};

pub struct ModelRunner<'a> {
    pub case: &'a RandomCase,
    pub scratch: TestDirectory,
}

/// The JSON output of `construct`.
#[derive(Debug, Deserialize)]
pub struct JsonSuite {
    pub tests: Vec<JsonRow>,
    pub entities: JsonEntityCounts,
    pub lower_bound: usize,
    /// The command line that printed the suite.
    #[serde(skip)]
    pub command: String,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub struct JsonEntityCounts {
    pub testable: usize,
    pub covered: usize,
    pub undecided: usize,
}

impl<'a> ModelRunner<'a> {
    pub fn new(case: &'a RandomCase) -> Self {
        let scratch = TestDirectory::new();
        case.files.iter().for_each(|(name, text)| scratch.write_file(name, text));
        Self { case, scratch }
    }

    /// Constructs a suite through the library, and returns it as JSON.
    pub fn construct_json(&self, run_options: &RandomRunOptions) -> Result<String, String> {
        let (input, scratch) = (&self.case.input, &self.scratch);
        let construct = || {
            let path_in_asp = run_options.settings.engine == Engine::Asp;
            let model = match *input {
                ModelInput::File(name, strength) => Model::load(
                    scratch.resolve_path(name),
                    &Options { strength, path_in_asp, ..Options::default() },
                ),
                ModelInput::Levels(ref levels, strength) => Model::from_levels(levels, strength),
            }?;
            model
                .construct(&run_options.build_settings(), &Monitor::default())?
                .to_text(SuiteFormat::Json)
        };
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(run_options.threads).build().unwrap();
        pool.install(|| construct().map_err(|error| error.to_string()))
    }

    /// Runs `command`, such as `verify`, on the model. `options` is split at whitespace, without a
    /// shell.
    pub fn run(&self, command: &str, options: &str) -> CommandResult {
        let model = self.case.input.to_arguments();
        let model = model.iter().map(String::as_str);
        self.run_with_arguments(
            [command].into_iter().chain(model).chain(options.split_whitespace()),
        )
    }

    pub fn run_with_arguments<'w>(
        &self,
        arguments: impl IntoIterator<Item = &'w str>,
    ) -> CommandResult {
        let program = std::env::var("UCIT_PROGRAM").unwrap_or(PROGRAM.to_owned());
        self.scratch.create_command(&program).args(arguments).output().unwrap().into()
    }

    /// Returns the standard output of `command`. Panics if it fails.
    #[track_caller]
    pub fn get_output(&self, command: &str, options: &str) -> String {
        let run = self.run(command, options);
        assert_eq!(run.status, 0, "{command} {options}\n{}", run.stderr);
        run.stdout
    }

    /// Constructs a suite through the library.
    #[track_caller]
    pub fn construct_with_library(&self, run_options: &RandomRunOptions) -> JsonSuite {
        let json = self
            .construct_json(run_options)
            .unwrap_or_else(|error| panic!("construct {run_options}: {error}"));
        JsonSuite::new(&json, run_options)
    }

    /// Constructs a suite with `ucit construct`.
    #[track_caller]
    pub fn construct_with_command(&self, options: &str) -> JsonSuite {
        JsonSuite::new(&self.get_output("construct", &format!("{options} --format json")), options)
    }
}

impl JsonSuite {
    pub fn new(json: &str, options: impl std::fmt::Display) -> Self {
        Self { command: format!("construct {options}"), ..serde_json::from_str(json).unwrap() }
    }
}
