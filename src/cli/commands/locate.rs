//! Implements `ucit locate`, which analyses results files and writes the tests to run next.

use std::path::PathBuf;

use ucit::{Error, LocateOptions, Locator, Result, SuiteDialect, SuiteFile, SuiteFormat};

use crate::arguments::{FindingsFormat, LocateArguments};
use crate::console::{print_status, print_summary};
use crate::exit::ExitStatus;
use crate::input;
use crate::output::{self, OutputDestination};

pub fn run_locate(arguments: &LocateArguments) -> Result<ExitStatus> {
    let input_paths = arguments.results.iter().chain([&arguments.model]).map(PathBuf::as_path);
    let destination = OutputDestination::new(arguments.output.as_deref(), input_paths)?;
    if arguments.output.is_some() && destination.path.is_none() {
        return Err(Error::new("-o cannot be `-`, because the causes go to standard output")
            .help("give -o a file"));
    }
    destination.path.map_or(Ok(()), SuiteFile::check_replaceable)?;
    let dialect = destination.path.map(SuiteDialect::from_output_path).transpose()?;
    let files = arguments.results.iter().map(|path| input::read_suite(path));
    let files = files.collect::<Result<Vec<_>>>()?;
    let model = arguments.load_model()?;
    destination.check_not_input(model.list_source_files())?;

    let mut options = LocateOptions::default();
    options.strength = arguments.options.strength.map(usize::from);
    options.seed = arguments.seed;
    let mut locator = Locator::from_results(&model, &files, &options)?;
    let report = locator.report();
    let batch = locator.next_batch(arguments.max_tests.map_or(usize::MAX, usize::from))?;
    if let Some(dialect) = dialect {
        let bytes = batch.to_bytes(dialect)?;
        destination.write(|writer| writer.write_all(&bytes))?;
    }
    let is_table_printed = dialect.is_none() && batch.count_tests() > 0;
    let table = if is_table_printed { batch.to_bytes(SuiteFormat::Table)? } else { Vec::new() };
    output::write_stdout(|writer| match arguments.format {
        FindingsFormat::Json => report.write_json(&batch, writer),
        FindingsFormat::Text => {
            report.write_text(&mut *writer).and_then(|()| writer.write_all(&table))
        }
    })?;
    print_status(report.counts);
    print_summary(report.format_summary());
    print_status(batch.format_summary(destination.path));
    Ok(ExitStatus::from_check(report.counts.failed + report.counts.flaky == 0))
}
