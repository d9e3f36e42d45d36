//! Implements `ucit construct`.

use std::io::{IsTerminal, stdout};
use std::path::Path;
use std::time::{Duration, Instant};

use ucit::{
    Effort, Error, Model, Result, SeedSuite, Settings, Severity, Suite, SuiteDialect, SuiteFile,
    SuiteFormat,
};

use crate::arguments::{ConstructArguments, SearchArguments};
use crate::console::{self, MAX_EXPLAINED_TESTS, print_status, print_summary};
use crate::exit::ExitStatus;
use crate::output::OutputDestination;
use crate::progress::ProgressDisplay;
use crate::{choices, input, shutdown};

pub fn run_construct(arguments: &ConstructArguments, start_time: Instant) -> Result<ExitStatus> {
    let (model_path, loading) = (arguments.source.model.as_deref(), &arguments.source.loading);
    let destination = OutputDestination::new(arguments.output.as_deref(), model_path)?;
    destination.path.map_or(Ok(()), SuiteFile::check_replaceable)?;
    let mut dialect = match (arguments.format, destination.path) {
        (Some(format), _) => format.into(),
        (None, Some(path)) => SuiteDialect::from_output_path(path)?,
        (None, None) if stdout().is_terminal() => SuiteFormat::Table.into(),
        (None, None) => SuiteDialect::for_pipe(),
    };
    destination.check_binary_format(dialect.format)?;
    if let Some(levels) = &loading.levels {
        levels.check_memory_limit(loading.get_levels_strength())?;
    }
    let model = loading.load_model(model_path, arguments.search.engine)?;
    destination.check_not_input(model.list_source_files())?;
    let mut seed_suite = None;
    if let Some(path) = &arguments.extend {
        let seed_suite = seed_suite.insert(read_seed_suite(&model, path, arguments)?);
        if destination.is_same_file(path) {
            dialect =
                seed_suite.prepare_overwrite(destination.path.unwrap_or(path), arguments.format)?;
        }
    }
    model.check_suite_format(dialect)?;
    let mut settings = build_settings(&arguments.search, start_time)?;
    settings.dont_care = arguments.dont_care;
    let load_end = start_time.elapsed();

    let display = ProgressDisplay::new(start_time);
    let suite = match seed_suite {
        Some(seed_suite) => seed_suite.extend(&settings, &display.create_monitor()),
        None => model.construct(&settings, &display.create_monitor()),
    }?;
    drop(display);
    let construct_end = start_time.elapsed();

    let serializer = suite.to_serializer(dialect)?;
    destination.write(|writer| serializer.write(writer))?;
    let write_end = start_time.elapsed();

    print_summary(suite.format_summary());
    if arguments.timings {
        print_timings(&suite, [load_end, construct_end - load_end, write_end - construct_end]);
    }
    if shutdown::get_received_signal().is_some() {
        print_status("interrupted: this is the best suite so far");
    }
    let status = ExitStatus::from_check(suite.satisfies_settings());
    // The process is about to exit, and freeing millions of tests is slow.
    std::mem::forget(suite);
    Ok(status)
}

/// Reads the suite of `--extend`, and reports its invalid tests and unmatched columns.
fn read_seed_suite(
    model: &Model,
    path: &Path,
    arguments: &ConstructArguments,
) -> Result<SeedSuite> {
    let mut seed_suite = model.read_seed_suite(&input::read_suite(path)?)?;
    console::print_invalid_tests(
        &seed_suite.explain_invalid_tests(Some(MAX_EXPLAINED_TESTS))?,
        seed_suite.count_invalid_tests(),
        if arguments.drop_invalid { Severity::Warning } else { Severity::Error },
    );
    if arguments.drop_invalid {
        seed_suite.drop_invalid_tests();
    }
    seed_suite.require_valid_tests()?;
    print_summary(seed_suite.format_summary());
    Ok(seed_suite)
}

pub fn build_settings(arguments: &SearchArguments, start_time: Instant) -> Result<Settings> {
    let mut settings = Settings::default();
    settings.effort = match arguments.time_limit {
        Some(limit) => Effort::Until(start_time.checked_add(limit).ok_or_else(|| {
            Error::new(format!("--time-limit of {} s overflows the system clock", limit.as_secs()))
        })?),
        None if arguments.fast => Effort::Fast,
        None => Effort::Counted,
    };
    settings.engine = arguments.engine;
    settings.seed = arguments.seed;
    settings.max_entities = arguments.max_entities.map(usize::from);
    settings.coverage_max_entities = arguments.coverage_max_entities.map(usize::from);
    settings.step_time_limit = arguments.step_time_limit;
    settings.max_tests = arguments.max_tests.map(usize::from);
    settings.index = arguments.index.get();
    Ok(settings)
}

/// Prints the duration of each phase. `construct_time` includes the built-in verification, which is
/// reported separately.
fn print_timings(suite: &Suite, [load_time, construct_time, write_time]: [Duration; 3]) {
    let verification_time = suite.get_verification_time();
    print_status(format_args!(
        "timings: load {:.4} s, construct {:.4} s, check {:.4} s, write {:.4} s; engine {}",
        load_time.as_secs_f64(),
        construct_time.saturating_sub(verification_time).as_secs_f64(),
        verification_time.as_secs_f64(),
        write_time.as_secs_f64(),
        choices::get_engine_name(suite.get_engine()),
    ));
}
