//! Implements `ucit run`.

use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use ucit::run::{CommandTemplate, ResultLog, RunOptions, TestRun};
use ucit::{Error, LocateOptions, Model, Result, SeedSuite, Severity, Test};

use super::construct::build_settings;
use crate::arguments::{FindingsFormat, RunArguments};
use crate::console::{self, MAX_EXPLAINED_TESTS, print_status, print_summary};
use crate::exit::ExitStatus;
use crate::output::{self, OutputDestination};
use crate::progress::ProgressDisplay;
use crate::results_file::ResultsFile;
use crate::run_display::RunDisplay;
use crate::test_process::TestProcess;
use crate::{input, shutdown};

pub fn run_tests(arguments: &RunArguments, start_time: Instant) -> Result<ExitStatus> {
    let (model_path, suite_path) = arguments.get_paths();
    if suite_path.is_some()
        && (arguments.search.max_tests.is_some() || arguments.search.index.get() > 1)
    {
        return Err(Error::new("--max-tests and --index apply only when no SUITE is given"));
    }
    if let Some(levels) = &arguments.loading.levels {
        levels.check_memory_limit(arguments.loading.get_levels_strength())?;
    }
    let model = arguments.loading.load_model(model_path, arguments.search.engine)?;
    let template = CommandTemplate::new(&model, &arguments.command)?;
    template.format_warning().into_iter().for_each(print_status);
    let model_paths = || model_path.into_iter().chain(model.list_source_files());
    let results_path = arguments.results.as_deref();
    OutputDestination::new(results_path, model_paths())?;
    let junit =
        OutputDestination::new(arguments.junit.as_deref(), model_paths().chain(suite_path))?;

    let (tests, mut results_file) = load_tests(&model, arguments, start_time)?;
    junit.check_not_input(results_path)?;
    let rows = results_file.iter().flat_map(|file| file.log.iter_rows());
    let earlier_results = rows.filter_map(|(test, result)| Some((test, result?))).collect();
    let mut run = TestRun::new(&model, tests, earlier_results, &build_run_options(arguments))?;

    shutdown::mark_result_available();
    if let (Some(path), resumed_count @ 1..) = (results_path, run.iter_records().count()) {
        print_status(format_args!(
            "resuming: {} already has the results of {resumed_count} of the tests",
            path.display()
        ));
    }
    let mut display = RunDisplay::new(&template, arguments);
    run.iter_records().try_for_each(|record| display.print_record(record))?;
    let outcome =
        execute_tests(&mut run, &template, arguments, results_file.as_mut(), &mut display);
    display.clear_progress();
    outcome?;
    results_file.map(ResultsFile::close).transpose()?;

    if arguments.junit.is_some() {
        let suite_name = model_path.map_or("ucit".into(), Path::to_string_lossy);
        junit.write(|writer| run.write_junit(&suite_name, writer))?;
    }
    let report = run.build_locate_report();
    match (arguments.format, &report) {
        (FindingsFormat::Json, _) => {
            output::write_stdout(|writer| run.write_json(report.as_ref(), writer))?
        }
        (FindingsFormat::Text, Some(report)) => display.print_causes(report, &run)?,
        (FindingsFormat::Text, None) => {}
    }
    print_summary(run.format_summary());
    report.iter().for_each(|report| print_summary(report.format_summary()));
    if shutdown::get_received_signal().is_some() {
        print_status(match results_path {
            Some(_) => "interrupted: the same command resumes the run",
            None => "interrupted: with --results FILE, a run can resume",
        });
    }
    Ok(ExitStatus::from_check(run.get_counts().failed == 0))
}

/// Returns the tests to run, and the opened file of `--results`. That file is checked before a
/// suite is constructed, which can be slow.
fn load_tests<'a>(
    model: &Model,
    arguments: &'a RunArguments,
    start_time: Instant,
) -> Result<(Vec<Test>, Option<ResultsFile<'a>>)> {
    let (suite_path, results_path) = (arguments.get_paths().1, arguments.results.as_deref());
    if let Some((suite_path, path)) = suite_path.zip(results_path)
        && (OutputDestination { path: Some(path) }).is_same_file(suite_path)
    {
        let file = ResultsFile::open(path, || {
            ResultLog::from_suite(read_valid_suite(model, suite_path)?, path)
        })?;
        return Ok((file.log.iter_rows().map(|(test, _)| test).collect(), Some(file)));
    }
    let suite_tests =
        suite_path.map(|path| read_valid_suite(model, path)?.list_tests()).transpose()?;
    let open_file = |path: &'a Path| {
        ResultsFile::open(path, || {
            if path.exists() { ResultLog::resume(model, path) } else { ResultLog::new(model, path) }
        })
    };
    let results_file = results_path.map(open_file).transpose()?;
    match suite_tests {
        Some(tests) => Ok((tests, results_file)),
        None => Ok((construct_tests(model, arguments, start_time)?, results_file)),
    }
}

fn read_valid_suite(model: &Model, path: &Path) -> Result<SeedSuite> {
    let suite = model.read_seed_suite(&input::read_suite(path)?)?;
    let invalid_tests = suite.explain_invalid_tests(Some(MAX_EXPLAINED_TESTS))?;
    console::print_invalid_tests(&invalid_tests, suite.count_invalid_tests(), Severity::Error);
    suite.require_valid_tests().map_err(|error| {
        error.help("correct the invalid tests, or remove them with `ucit construct --extend --drop-invalid`")
    })?;
    print_summary(suite.format_summary());
    Ok(suite)
}

fn construct_tests(
    model: &Model,
    arguments: &RunArguments,
    start_time: Instant,
) -> Result<Vec<Test>> {
    let settings = build_settings(&arguments.search, start_time)?;
    let display = ProgressDisplay::new(start_time);
    let suite = model.construct(&settings, &display.create_monitor())?;
    drop(display);
    print_summary(suite.format_summary());
    Ok(suite.tests().collect())
}

fn build_run_options(arguments: &RunArguments) -> RunOptions {
    let mut options = RunOptions::default();
    options.retries = arguments.retries;
    options.fail_fast = arguments.fail_fast;
    options.keep_going = arguments.keep_going;
    options.max_runs = arguments.max_runs.map(usize::from);
    options.shard = arguments.shard;
    options.locate = arguments.locate.then(|| {
        let mut locate_options = LocateOptions::default();
        locate_options.strength = arguments.loading.options.strength.map(usize::from);
        locate_options.seed = arguments.search.seed;
        locate_options.retries = arguments.retries;
        locate_options
    });
    options
}

/// Keeps up to `--jobs` commands running, each awaited by a thread, until `run` has no more tests.
/// After an error, the exit of the process kills the commands that are still running.
fn execute_tests(
    run: &mut TestRun,
    template: &CommandTemplate,
    arguments: &RunArguments,
    mut results_file: Option<&mut ResultsFile>,
    display: &mut RunDisplay,
) -> Result<()> {
    let (sender, receiver) = mpsc::channel();
    let mut running_count = 0;
    loop {
        display.update_progress(run.get_counts());
        // Finished results are saved first, since choosing follow-up tests can take time.
        let finished = receiver.try_recv().ok();
        if finished.is_none() && shutdown::get_received_signal().is_none() {
            for scheduled in run.next_tests(arguments.jobs.get() - running_count)? {
                let process = TestProcess::spawn(&template.build_invocation(&scheduled.test)?)?;
                let (sender, timeout) = (sender.clone(), arguments.timeout);
                thread::Builder::new()
                    .spawn(move || drop(sender.send((scheduled, process.wait(timeout)))))
                    .map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))?;
                running_count += 1;
            }
        }
        if running_count == 0 {
            return Ok(());
        }
        let (scheduled, execution) =
            finished.unwrap_or_else(|| receiver.recv().expect("`sender` is in scope"));
        running_count -= 1;
        let execution = execution
            .map_err(|cause| Error::new(format!("cannot wait for the command: {cause}")))?;
        if let Some(record) =
            execution.and_then(|execution| run.record_execution(scheduled, execution))
        {
            results_file.iter_mut().try_for_each(|file| file.append_record(record))?;
            display.print_record(record)?;
        }
    }
}
