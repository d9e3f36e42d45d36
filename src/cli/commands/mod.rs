//! The commands. Each converts its arguments, calls the library and prints the result.

mod construct;
mod enumerate;
mod explain;
mod locate;
mod manual;
#[cfg(unix)]
mod run;
mod verify;

use std::path::Path;
use std::time::Instant;

use ucit::{DirectiveCatalog, Result, Severity, Starter};

use crate::arguments::{Command, LibrariesArguments};
use crate::console::{print_diagnostic, print_status};
use crate::exit::ExitStatus;
use crate::output::print_text;

pub fn dispatch_command(command: &Command, start_time: Instant) -> Result<ExitStatus> {
    match command {
        Command::Construct(arguments) => return construct::run_construct(arguments, start_time),
        Command::Enumerate(arguments) => return enumerate::run_enumerate(arguments),
        Command::Verify(arguments) => return verify::run_verify(arguments),
        #[cfg(unix)]
        Command::Run(arguments) => return run::run_tests(arguments, start_time),
        #[cfg(not(unix))]
        Command::Run(_) => {
            return Err(ucit::Error::new("`ucit run` needs the process groups of Unix"));
        }
        Command::Explain(arguments) => return explain::run_explain(arguments),
        Command::Locate(arguments) => return locate::run_locate(arguments),
        Command::Report(arguments) => verify::run_report(arguments)?,
        Command::Expand(arguments) => print_text(&arguments.read_expansion()?.into_asp()?)?,
        Command::Libraries(arguments) => run_libraries(arguments)?,
        Command::New { kind, directory } => run_new(*kind, directory)?,
        Command::Completions { shell } => manual::print_completions(*shell)?,
        Command::Man => manual::print_man_page()?,
    }
    Ok(ExitStatus::Success)
}

/// Describes the directives that a model in the working directory can call.
fn run_libraries(arguments: &LibrariesArguments) -> Result<()> {
    let catalog = DirectiveCatalog::new("", arguments.libraries.to_search_path());
    print_text(&catalog.format_help(arguments.name.as_deref())?)
}

fn run_new(starter: Starter, directory: &Path) -> Result<()> {
    let (paths, warning) = starter.write_files(directory)?;
    for path in paths {
        print_status(format_args!("wrote {}", path.display()));
    }
    if let Some(warning) = warning {
        print_diagnostic(&warning, Severity::Warning);
    }
    print_status(format_args!("next: ucit construct {}", directory.display()));
    Ok(())
}
