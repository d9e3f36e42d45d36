//! Decides which test runs next, when one is retried, and when a run stops early.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};
use std::str::FromStr;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::junit;
use super::record::{Execution, TestRecord};
use super::test_text::{describe_test, format_test_json, get_test_id};
use crate::api::locate::{LocateOptions, LocateReport, Locator};
use crate::api::model::Model;
use crate::api::test_values::Test;
use crate::base::error::{Error, Result};
use crate::base::formatting::format_count;
use crate::problem::{ResultCounts, TestResult};

/// The number of failures without a pass after which the command itself is assumed to be faulty.
const MAX_INITIAL_FAILURES: usize = 10;

/// The parameters of a [`TestRun`]. Start from the default and set fields.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// A failing test runs again up to this many times, and is flaky if it then passes.
    pub retries: usize,
    /// Whether no test starts after the first failure.
    pub fail_fast: bool,
    /// Whether to continue although the first ten tests all fail. A locator has its own rule.
    pub keep_going: bool,
    /// The maximum number of executions, including retries.
    pub max_runs: Option<usize>,
    /// The part of the suite to run. The default is all of it.
    pub shard: Option<Shard>,
    /// If set, follow-up tests locate the causes of failures.
    pub locate: Option<LocateOptions>,
}

/// Every N-th test of a suite, starting with the K-th. It parses from `K/N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

/// A test to execute now, and to pass back to [`TestRun::record_execution`].
#[derive(Debug)]
pub struct ScheduledTest {
    /// The test.
    pub test: Test,
    number: usize,
    executions: Vec<Execution>,
}

/// The state of one run of a suite. The caller executes the tests, optionally in parallel.
pub struct TestRun {
    model: Model,
    options: RunOptions,
    /// The tests of the suite that have not started. Empty if there is a locator.
    queue: VecDeque<ScheduledTest>,
    retry_queue: VecDeque<ScheduledTest>,
    locator: Option<Locator>,
    /// With a locator, the number of each test, since it can ask for a test twice.
    numbers: FxHashMap<Test, usize>,
    records: BTreeMap<usize, TestRecord>,
    counts: ResultCounts,
    resumed_counts: ResultCounts,
    /// The number of tests to run, or 0 with a locator.
    test_count: usize,
    run_count: usize,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse_numbers =
            |(number, count): (&str, &str)| number.parse().ok().zip(count.parse().ok());
        match text.split_once('/').and_then(parse_numbers) {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err(Error::new("expected K/N with K from 1 to N, such as 2/4")),
        }
    }
}

impl TestRun {
    /// Prepares to run `tests` of `model`, except those that have one of `earlier_results`.
    pub fn new(
        model: &Model,
        tests: Vec<Test>,
        earlier_results: Vec<(Test, TestResult)>,
        options: &RunOptions,
    ) -> Result<Self> {
        let mut run = Self {
            model: model.clone(),
            options: options.clone(),
            queue: VecDeque::new(),
            retry_queue: VecDeque::new(),
            locator: None,
            numbers: FxHashMap::default(),
            records: BTreeMap::new(),
            counts: ResultCounts::default(),
            resumed_counts: ResultCounts::default(),
            test_count: 0,
            run_count: 0,
        };
        match &options.locate {
            Some(locate_options) => {
                run.locator = Some(Locator::new(model, tests, locate_options)?);
                for (test, result) in earlier_results {
                    let scheduled = run.schedule_follow_up(test);
                    run.add_record(scheduled, result);
                }
            }
            None => run.enqueue_tests(tests, earlier_results),
        }
        run.resumed_counts = run.counts;
        Ok(run)
    }

    /// Returns up to `max_count` tests to execute now. The run is over when this is empty and no
    /// test is executing.
    pub fn next_tests(&mut self, max_count: usize) -> Result<Vec<ScheduledTest>> {
        let retry_count = max_count.min(self.retry_queue.len());
        let mut tests: Vec<_> = self.retry_queue.drain(..retry_count).collect();
        let max_count = (max_count - retry_count).min(self.count_remaining_runs());
        if max_count == 0 || self.is_failing_fast() || self.has_only_failures() {
            return Ok(tests);
        }
        match &mut self.locator {
            Some(locator) => {
                let follow_ups = locator.next_tests(max_count)?;
                tests.extend(follow_ups.into_iter().map(|test| self.schedule_follow_up(test)));
            }
            None => tests.extend(self.queue.drain(..max_count.min(self.queue.len()))),
        }
        self.run_count += tests.len() - retry_count;
        Ok(tests)
    }

    /// Returns the record of the test if `execution` gives it a new result. Returns `None` if it
    /// will be retried, or if it repeated its earlier result.
    pub fn record_execution(
        &mut self,
        mut scheduled: ScheduledTest,
        mut execution: Execution,
    ) -> Option<&TestRecord> {
        let result = execution.termination.to_result();
        if result == TestResult::Pass {
            execution.output = String::new();
        }
        scheduled.executions.push(execution);
        let is_first_result = !self.records.contains_key(&scheduled.number);
        if result == TestResult::Fail
            && is_first_result
            && scheduled.executions.len() <= self.options.retries
            && self.count_remaining_runs() > 0
        {
            self.run_count += 1;
            self.retry_queue.push_back(scheduled);
            return None;
        }
        let results =
            scheduled.executions.iter().map(|execution| execution.termination.to_result());
        let result = results.fold(TestResult::Skip, merge_results);
        self.add_record(scheduled, result)
    }

    /// Returns the tests that have a result, in order of their numbers.
    pub fn iter_records(&self) -> impl Iterator<Item = &TestRecord> {
        self.records.values()
    }

    /// Returns the number of tests with each result, including resumed ones. With a locator,
    /// `not_run` is 0, because the total is unknown.
    pub fn get_counts(&self) -> ResultCounts {
        ResultCounts { not_run: self.test_count.saturating_sub(self.records.len()), ..self.counts }
    }

    /// Returns what the locator has found so far, or `None` without [`RunOptions::locate`].
    pub fn build_locate_report(&mut self) -> Option<LocateReport> {
        self.locator.as_mut().map(Locator::report)
    }

    /// Returns the lines that `ucit run` prints to standard error at the end.
    pub fn format_summary(&self) -> Vec<String> {
        let counts = self.get_counts();
        let mut lines = vec![format!("{}: {counts}", format_count(self.run_count, "run"))];
        if self.has_only_failures() && counts.not_run > 0 {
            lines.push(
                "stopped early: every test fails, so check the command; --keep-going runs the rest"
                    .to_owned(),
            );
        } else if counts.failed > 1 && counts.failed == self.test_count {
            lines.push("every test fails, so check the command".to_owned());
        } else if self.count_remaining_runs() == 0 && (counts.not_run > 0 || self.locator.is_some())
        {
            lines.push(format!("reached the limit of {}", format_count(self.run_count, "run")));
        }
        lines
    }

    /// Writes the object of `ucit run --format json`, with the causes of `report`.
    pub fn write_json(
        &self,
        report: Option<&LocateReport>,
        mut writer: impl Write,
    ) -> io::Result<()> {
        let to_value = |test, result| -> serde_json::Result<Value> {
            serde_json::from_str(&format_test_json(&self.model, test, result))
        };
        let ResultCounts { passed, failed, skipped, flaky, not_run } = self.get_counts();
        let unexplained = report.iter().flat_map(|report| &report.unexplained);
        let tests = self.iter_records().map(|record| to_value(&record.test, Some(record.result)));
        let document = json!({
            "runs": self.run_count,
            "passed": passed,
            "failed": failed,
            "skipped": skipped,
            "flaky": flaky,
            "not_run": not_run,
            "causes": report.map_or(&[][..], |report| &report.causes),
            "unexplained": unexplained.map(|test| get_test_id(&self.model, test)).collect::<Vec<_>>(),
            "tests": tests.collect::<serde_json::Result<Vec<_>>>()?,
        });
        writeln!(writer, "{document:#}")
    }

    /// Writes the records as JUnit XML, in a test suite called `suite_name`.
    pub fn write_junit(&self, suite_name: &str, writer: impl Write) -> io::Result<()> {
        junit::write_junit(suite_name, &self.iter_records().collect::<Vec<_>>(), writer)
    }

    /// Each of `earlier_results` applies to one of `tests`, so a duplicate test runs again.
    fn enqueue_tests(&mut self, tests: Vec<Test>, earlier_results: Vec<(Test, TestResult)>) {
        let mut results = FxHashMap::<Test, Vec<TestResult>>::default();
        for (test, result) in earlier_results.into_iter().rev() {
            results.entry(test).or_default().push(result);
        }
        let Shard { number, count } = self.options.shard.unwrap_or(Shard { number: 1, count: 1 });
        for (test, number) in tests.into_iter().zip(1..).skip(number - 1).step_by(count) {
            self.test_count += 1;
            let result = results.get_mut(&test).and_then(Vec::pop);
            let scheduled = ScheduledTest { test, number, executions: Vec::new() };
            match result {
                Some(result) => _ = self.add_record(scheduled, result),
                None => self.queue.push_back(scheduled),
            }
        }
    }

    fn schedule_follow_up(&mut self, test: Test) -> ScheduledTest {
        let next_number = self.numbers.len() + 1;
        let number = *self.numbers.entry(test.clone()).or_insert(next_number);
        ScheduledTest { test, number, executions: Vec::new() }
    }

    /// Returns the record, unless the test already had one with the same result.
    fn add_record(&mut self, scheduled: ScheduledTest, result: TestResult) -> Option<&TestRecord> {
        let ScheduledTest { test, number, executions } = scheduled;
        if let Some(locator) = &mut self.locator {
            locator.record_result(&test, result);
        }
        let earlier_result = self.records.get(&number).map(|record| record.result);
        let record = self.records.entry(number).or_insert_with(|| TestRecord {
            number,
            id: get_test_id(&self.model, &test),
            description: describe_test(&self.model, &test),
            test,
            result,
            executions: Vec::new(),
        });
        record.executions.extend(executions);
        record.result = merge_results(record.result, result);
        if earlier_result.is_some() {
            *self.counts.get_count_mut(earlier_result) -= 1;
        }
        self.counts.add_result(Some(record.result));
        (earlier_result != Some(record.result)).then_some(record)
    }

    fn count_remaining_runs(&self) -> usize {
        self.options.max_runs.map_or(usize::MAX, |max_runs| max_runs - self.run_count)
    }

    fn count_new_failures(&self) -> usize {
        self.counts.failed.saturating_sub(self.resumed_counts.failed)
    }

    fn is_failing_fast(&self) -> bool {
        self.options.fail_fast && self.count_new_failures() > 0
    }

    fn has_only_failures(&self) -> bool {
        !self.options.keep_going
            && self.locator.is_none()
            && self.counts.passed + self.counts.flaky == 0
            && self.count_new_failures() >= MAX_INITIAL_FAILURES
    }
}

/// Returns the result of a test that gave both `first` and `second`.
fn merge_results(first: TestResult, second: TestResult) -> TestResult {
    match (first, second) {
        (TestResult::Skip, other) | (other, TestResult::Skip) => other,
        _ if first == second => first,
        _ => TestResult::Flaky,
    }
}
