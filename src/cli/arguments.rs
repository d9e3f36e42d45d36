//! The commands and their options, from which clap generates help, completions and the man page.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use ucit::run::Shard;
use ucit::{Engine, Levels, ModelFormat, Starter, SuiteFormat};

use super::choices::{
    build_engine_parser, build_model_format_parser, build_starter_parser, build_suite_format_parser,
};

/// Small, verified test suites for any coverage criterion
#[derive(Debug, Parser)]
#[command(
    name = "ucit",
    version,
    after_help = "\
Examples:
  ucit new options demo                 start a model from a commented example
  ucit construct demo -o suite.csv      cover every pair of values
  ucit verify demo suite.csv            check a suite, as a gate in CI
  ucit run demo -- echo {os} {browser}  run a command for each test
  ucit explain demo 'os=linux, browser=safari'

Exit status: 0 done, 1 a test failed or the suite is invalid or incomplete, 2 bad input or usage, 130 or 143 interrupted."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Use this many threads [default: one per core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Make a small suite that covers every testable entity
    #[command(after_help = "\
Examples:
  ucit construct model.ucit
  ucit construct model.pict -t 3 --time-limit 30s -o suite.json
  ucit construct model.ucit --extend suite.csv -o suite.csv
  ucit construct --levels '5^10 2^4' -t 3")]
    Construct(ConstructArguments),
    /// List what a suite has to cover
    #[command(after_help = "\
Examples:
  ucit enumerate model.ucit --count
  ucit enumerate model.ucit --untestable")]
    Enumerate(EnumerateArguments),
    /// Check that a suite is valid, and measure what it covers
    #[command(after_help = "\
Examples:
  ucit verify model.ucit suite.csv
  ucit verify model.ucit suite.csv -t 3 --format json")]
    Verify(VerifyArguments),
    /// Run a command for each test, and locate the combinations that fail
    #[command(after_help = "\
In the command, {NAME} is the value of that option, {features} the features of a Cargo package, {defines}
the -D flags of a C build, {path} the states of a path, and {id} the test's id. The variables UCIT_<NAME>
and UCIT_TEST hold the same. Status 0 is a pass, 125 a skip, and anything else a failure.

Examples:
  ucit run model.ucit -- echo {os} {browser}
  ucit run model.ucit suite.csv --jobs 4 --timeout 5m --results results.csv -- printenv UCIT_OS
  ucit run model.ucit --locate -- echo {os} {browser} {tls}")]
    Run(RunArguments),
    /// Show a test that covers something, or the lines that rule it out
    #[command(after_help = "\
Examples:
  ucit explain model.ucit                          everything untestable, by cause
  ucit explain model.ucit 'os=mac, browser=edge'
  ucit explain screens.dot 'cart -> checkout'")]
    Explain(ExplainArguments),
    /// Name the causes of failing tests, and choose the tests to run next
    #[command(after_help = "\
Examples:
  ucit locate model.ucit results.csv -o next.csv
  ucit locate model.ucit results.csv next.csv      after filling in the results of next.csv")]
    Locate(LocateArguments),
    /// Print the model as one ASP program, which clingo and ucit both read
    #[command(after_help = "Example:\n  ucit expand model.pict > expanded.ucit")]
    Expand(ModelFileArguments),
    /// List the directives, or describe some
    #[command(after_help = "Examples:\n  ucit libraries\n  ucit libraries t_tuple")]
    Libraries(LibrariesArguments),
    /// Write a self-contained HTML page about a suite
    #[command(after_help = "Example:\n  ucit report model.ucit suite.csv -o report.html")]
    Report(ReportArguments),
    /// Start a model from a commented example
    #[command(arg_required_else_help = true, after_help = "Example:\n  ucit new screens my-app")]
    New {
        #[arg(value_parser = build_starter_parser())]
        kind: Starter,
        /// The output directory. No file is ever overwritten
        #[arg(value_hint = ValueHint::DirPath)]
        directory: PathBuf,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  ucit completions bash > ucit.bash")]
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    #[command(after_help = "Example:\n  ucit man > ucit.1")]
    Man,
}

#[derive(Debug, Args)]
pub struct ModelFileArguments {
    /// A .ucit file or a directory of them, or a file of another tool (see --from); `-` is standard input
    pub model: PathBuf,
    #[command(flatten)]
    pub options: ModelOptionArguments,
}

#[derive(Debug, Args)]
pub struct ModelOrLevelsArguments {
    /// A .ucit file or a directory of them, or a file of another tool (see --from); `-` is standard input
    #[arg(required_unless_present = "levels", conflicts_with = "levels")]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub loading: LoadArguments,
}

#[derive(Debug, Args)]
pub struct LoadArguments {
    /// Instead of a model, the sizes of plain columns: '5^30 2^4' is 30 of 5 values and 4 of 2
    #[arg(long, help_heading = "Model", conflicts_with_all = ["constants", "from", "package", "job", "allow_unknown_values"])]
    pub levels: Option<Levels>,
    #[command(flatten)]
    pub options: ModelOptionArguments,
}

#[derive(Debug, Args)]
pub struct ModelOptionArguments {
    /// The strength of each criterion that does not set one [default: 2]
    #[arg(short = 't', long, value_name = "N", help_heading = "Model")]
    pub strength: Option<NonZeroUsize>,
    /// Set a constant of the model
    #[arg(short = 'c', long = "const", value_name = "NAME=VALUE", value_parser = parse_constant)]
    #[arg(help_heading = "Model")]
    pub constants: Vec<(String, String)>,
    #[command(flatten)]
    pub libraries: LibraryArguments,
    /// The model's format [default: by its extension]
    #[arg(long, value_name = "FORMAT", value_parser = build_model_format_parser(), help_heading = "Model")]
    pub from: Option<ModelFormat>,
    /// The package to read from a Cargo workspace
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    pub package: Option<String>,
    /// Let PICT constraints name values that their parameters do not have
    #[arg(long, help_heading = "Model")]
    pub allow_unknown_values: bool,
    /// The job whose matrix is read, in a GitHub workflow that has several
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    pub job: Option<String>,
}

#[derive(Debug, Args)]
pub struct LibraryArguments {
    /// Look for libraries here, before the directories in UCIT_PATH
    #[arg(short = 'L', long = "library-path", value_name = "DIR", help_heading = "Model")]
    #[arg(value_hint = ValueHint::DirPath)]
    pub directories: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub struct ConstructArguments {
    #[command(flatten)]
    pub source: ModelOrLevelsArguments,

    /// Replace this file with the suite [default: `-`, standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The output format [default: by the extension of FILE; else a table on a terminal, and CSV otherwise]
    #[arg(long, value_parser = build_suite_format_parser())]
    pub format: Option<SuiteFormat>,
    /// Add the time of each phase to the summary
    #[arg(long)]
    pub timings: bool,

    /// Keep the tests of this suite, in their order, and add as few as possible
    #[arg(long, value_name = "SUITE", help_heading = "Suite")]
    pub extend: Option<PathBuf>,
    /// Leave out the tests of --extend that the model no longer allows
    #[arg(long, requires = "extend", help_heading = "Suite")]
    pub drop_invalid: bool,
    /// Print `*` where any value keeps the test valid and the suite complete
    #[arg(long, help_heading = "Suite")]
    pub dont_care: bool,
    #[command(flatten)]
    pub search: SearchArguments,
}

#[derive(Debug, Args)]
pub struct SearchArguments {
    /// Cover as much as this many tests can
    #[arg(long, value_name = "N", help_heading = "Suite")]
    pub max_tests: Option<NonZeroUsize>,
    /// Cover each entity in this many distinct tests
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Suite")]
    pub index: NonZeroUsize,

    /// Stop at the first suite, without shrinking it
    #[arg(long, conflicts_with = "time_limit", help_heading = "Search")]
    pub fast: bool,
    /// Keep shrinking until ucit has run for this long, such as 30s or 5m
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Search")]
    pub time_limit: Option<Duration>,
    /// The engine that constructs the initial suite
    #[arg(long, default_value = "auto", value_parser = build_engine_parser(), help_heading = "Search")]
    pub engine: Engine,
    /// The random seed
    #[arg(long, value_name = "N", default_value = "0", help_heading = "Search")]
    pub seed: u64,
    /// Optimise each test for a sample of this many uncovered entities
    #[arg(long, value_name = "N", help_heading = "Search")]
    pub max_entities: Option<NonZeroUsize>,
    /// List and check uncovered entities about this many at a time
    #[arg(long, value_name = "N", help_heading = "Search")]
    pub coverage_max_entities: Option<NonZeroUsize>,
    /// Give the asp engine this long for each test [default: a count of conflicts, so runs repeat]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Search")]
    pub step_time_limit: Option<Duration>,
}

#[derive(Debug, Args)]
pub struct EnumerateArguments {
    #[command(flatten)]
    pub source: ModelOrLevelsArguments,
    /// Print only how many there are
    #[arg(long)]
    pub count: bool,
    /// List the entities that no test can cover, instead of those that some test can
    #[arg(long)]
    pub untestable: bool,
}

#[derive(Debug, Args)]
pub struct ModelAndSuiteArguments {
    /// A .ucit file or a directory of them, or a file of another tool. With --levels, the suite
    #[arg(value_name = "MODEL")]
    first_path: PathBuf,
    /// A suite in any format that `construct` writes, or as a spreadsheet saves it
    #[arg(value_name = "SUITE", required_unless_present = "levels", conflicts_with = "levels")]
    second_path: Option<PathBuf>,
    #[command(flatten)]
    pub loading: LoadArguments,
}

impl ModelAndSuiteArguments {
    /// Returns `None` with `--levels`.
    pub fn get_model_path(&self) -> Option<&Path> {
        self.second_path.is_some().then_some(&self.first_path)
    }

    pub fn get_suite_path(&self) -> &Path {
        self.second_path.as_ref().unwrap_or(&self.first_path)
    }
}

#[derive(Debug, Args)]
pub struct VerifyArguments {
    #[command(flatten)]
    pub inputs: ModelAndSuiteArguments,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    pub format: FindingsFormat,
    /// Require each entity in this many distinct tests
    #[arg(long, value_name = "N", default_value = "1")]
    pub index: NonZeroUsize,
    /// List every missing entity, not just the first hundred
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum FindingsFormat {
    Text,
    Json,
}

#[derive(Debug, Args)]
pub struct LocateArguments {
    /// A .ucit file or a directory of them, or a file of another tool (see --from)
    pub model: PathBuf,
    /// Suites with a result for each test: pass, fail, skip or flaky
    #[arg(required = true)]
    pub results: Vec<PathBuf>,
    /// Write the tests to run next to this file, in the format of its extension
    #[arg(short, long, value_name = "NEXT_TESTS")]
    pub output: Option<PathBuf>,
    /// Choose at most this many tests to run next
    #[arg(long, value_name = "N")]
    pub max_tests: Option<NonZeroUsize>,
    /// How to print the causes
    #[arg(long, default_value = "text")]
    pub format: FindingsFormat,
    /// The random seed
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
    #[command(flatten)]
    pub options: ModelOptionArguments,
}

#[derive(Debug, Args)]
pub struct RunArguments {
    /// A .ucit file or a directory of them, or a file of another tool. With --levels, the suite
    #[arg(value_name = "MODEL", required_unless_present = "levels")]
    first_path: Option<PathBuf>,
    /// The tests to run [default: a suite is constructed]
    #[arg(value_name = "SUITE", conflicts_with = "levels")]
    second_path: Option<PathBuf>,
    /// The program and its arguments. No shell is used
    #[arg(last = true, required = true)]
    pub command: Vec<String>,
    /// Run this many tests at a time
    #[arg(short, long, value_name = "N", default_value = "1")]
    pub jobs: NonZeroUsize,
    /// Fail a test that takes longer than this, such as 30s or 5m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// Run a failing test up to this many more times; if it then passes, it is flaky
    #[arg(long, value_name = "N", default_value = "0")]
    pub retries: usize,
    /// Run only the K-th of N equal parts of the suite
    #[arg(long, value_name = "K/N", conflicts_with_all = ["locate", "time_limit", "step_time_limit"])]
    pub shard: Option<Shard>,
    /// Start no test after the first failure
    #[arg(long, conflicts_with_all = ["locate", "keep_going"])]
    pub fail_fast: bool,
    /// Continue although the first ten tests all fail
    #[arg(long, conflicts_with = "locate")]
    pub keep_going: bool,
    /// Run follow-up tests that find the combinations that cause the failures
    #[arg(long)]
    pub locate: bool,
    /// Start the command at most this many times
    #[arg(long, value_name = "N")]
    pub max_runs: Option<NonZeroUsize>,
    /// Append each result to this file, and skip the tests that already have one in it
    #[arg(long, value_name = "FILE")]
    pub results: Option<PathBuf>,
    /// Replace this file with the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// How to print the results
    #[arg(long, default_value = "text")]
    pub format: FindingsFormat,
    #[command(flatten)]
    pub loading: LoadArguments,
    #[command(flatten)]
    pub search: SearchArguments,
}

impl RunArguments {
    /// Returns the paths of the model and of the suite. With `--levels`, the model has none.
    pub fn get_paths(&self) -> (Option<&Path>, Option<&Path>) {
        match self.loading.levels {
            Some(_) => (None, self.first_path.as_deref()),
            None => (self.first_path.as_deref(), self.second_path.as_deref()),
        }
    }
}

#[derive(Debug, Args)]
pub struct ExplainArguments {
    #[command(flatten)]
    pub source: ModelFileArguments,
    /// Values ('os=mac, browser=edge'), a state, an edge ('a -> b' or its label), a test case, or
    /// an entity as ucit prints it [default: everything untestable]
    pub entity: Option<String>,
}

#[derive(Debug, Args)]
pub struct LibrariesArguments {
    /// A directive or a library, or any tail of its name
    pub name: Option<String>,
    #[command(flatten)]
    pub libraries: LibraryArguments,
}

#[derive(Debug, Args)]
pub struct ReportArguments {
    #[command(flatten)]
    pub inputs: ModelAndSuiteArguments,
    /// Replace this file with the page [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

fn parse_constant(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// A number without a unit is in seconds.
fn parse_duration(text: &str) -> Result<Duration, humantime::DurationError> {
    humantime::parse_duration(text)
        .or_else(|cause| humantime::parse_duration(&format!("{text}s")).map_err(|_| cause))
}
