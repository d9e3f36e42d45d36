//! The public state machine of fault localization.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::batch::TestBatch;
use super::cause::Cause;
use super::factor_names::{FactorName, list_factors};
use super::report::LocateReport;
use super::results::read_results;
use super::search_model::{build_search_model, infer_strength, translate_tests};
use crate::analysis::locate::{FaultLocalizer, LocalizerSettings};
use crate::api::model::Model;
use crate::api::suite_file::SuiteFile;
use crate::api::test_values::Test;
use crate::base::budget::run_api_call;
use crate::base::error::{Error, Result, require_positive};
use crate::problem::{ResultCounts, TestAssignment, TestResult};

/// The parameters of a [`Locator`]. Start from the default and set fields.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LocateOptions {
    /// The maximum size of a cause. The default is the strength of the model.
    pub strength: Option<usize>,
    /// The random seed.
    pub seed: u64,
    /// How often [`Locator::run`] repeats a failing test. If this is positive, a passing test is
    /// also requested a second time when a conclusion depends on it alone.
    pub retries: usize,
}

/// Finds the causes of failures by choosing tests, which the caller runs.
///
/// It requests the tests of the initial suite, except those that contain a cause. After a failure,
/// it adds tests that identify the cause, and tests that cover what the failure masked.
///
/// ```
/// use ucit::{LocateOptions, Locator, Model, Monitor, Settings, TestResult};
///
/// let model = Model::from_levels(&[3; 6], 2)?;
/// let suite = model.construct(&Settings::default(), &Monitor::default())?;
/// let mut locator = Locator::new(&model, suite.tests().collect(), &LocateOptions::default())?;
/// let report = locator.run(|test| match (test.value("p1"), test.value("p4")) {
///     (Some("0"), Some("2")) => TestResult::Fail,
///     _ => TestResult::Pass,
/// })?;
/// assert_eq!(report.causes[0].to_string(), "p1=0, p4=2");
/// assert!(report.causes[0].is_confirmed);
/// # Ok::<(), ucit::Error>(())
/// ```
pub struct Locator {
    model: Model,
    search_model: Model,
    localizer: FaultLocalizer,
    factor_names: Vec<FactorName>,
    /// The caller's form of each known test of `search_model`.
    tests: FxHashMap<TestAssignment, Test>,
    /// The first error of `record_result`, which `next_tests` returns.
    deferred_error: Option<Error>,
    strength: usize,
    retries: usize,
    run_count: usize,
}

impl Locator {
    /// Starts a search from `initial_tests`, which must be tests of `model`.
    pub fn new(model: &Model, initial_tests: Vec<Test>, options: &LocateOptions) -> Result<Self> {
        require_positive("the strength", options.strength)?;
        initial_tests.iter().try_for_each(|test| require_test_of_model(model, test))?;
        let strength = options.strength.unwrap_or_else(|| infer_strength(&model.problem));
        let search_model = run_api_call(|| build_search_model(model))?;
        let (table, factor_names) = list_factors(&search_model);
        let assignments =
            translate_tests(model, &search_model, initial_tests.iter().map(Test::get_assignment))?;
        let settings = LocalizerSettings {
            strength: strength.min(factor_names.len()),
            seed: options.seed,
            repeats_passing_tests: options.retries > 0,
        };
        Ok(Self {
            model: model.clone(),
            tests: assignments.iter().cloned().zip(initial_tests).collect(),
            localizer: FaultLocalizer::new(
                search_model.problem.clone(),
                table,
                assignments,
                &settings,
            ),
            search_model,
            factor_names,
            deferred_error: None,
            strength,
            retries: options.retries,
            run_count: 0,
        })
    }

    /// Starts a search from the results in `files`. Their tests without a result are the initial
    /// tests. A file that does not match `model` is an error.
    pub fn from_results(
        model: &Model,
        files: &[SuiteFile],
        options: &LocateOptions,
    ) -> Result<Self> {
        let rows: Vec<_> = files
            .iter()
            .map(|file| run_api_call(|| read_results(model, file)))
            .flatten_ok()
            .try_collect()?;
        let initial_tests =
            rows.iter().filter(|(_, result)| result.is_none()).map(|(test, _)| test.clone());
        let mut locator = Self::new(model, initial_tests.collect(), options)?;
        for (test, result) in &rows {
            result.map_or(Ok(()), |result| locator.try_record_result(test, result))?;
        }
        Ok(locator)
    }

    /// Returns up to `max_count` tests to run now. Earlier tests may still be running. The search
    /// is over when this is empty and every returned test has a result.
    pub fn next_tests(&mut self, max_count: usize) -> Result<Vec<Test>> {
        self.deferred_error.take().map_or(Ok(()), Err)?;
        run_api_call(|| {
            let assignments: Vec<_> =
                std::iter::from_fn(|| self.localizer.select_test().transpose())
                    .take(max_count)
                    .try_collect()?;
            let new_assignments =
                assignments.iter().filter(|&test| !self.tests.contains_key(test)).collect_vec();
            let translated =
                translate_tests(&self.search_model, &self.model, new_assignments.iter().copied())?;
            let new_tests = translated.iter().map(|test| Test::new(&self.model, test, &[]));
            self.tests.extend(new_assignments.into_iter().cloned().zip(new_tests));
            Ok(self.collect_tests(&assignments))
        })
    }

    /// Like [`Self::next_tests`], for writing the tests to a file.
    pub fn next_batch(&mut self, max_count: usize) -> Result<TestBatch> {
        let tests = self.next_tests(max_count)?;
        Ok(TestBatch::new(&self.model, &tests))
    }

    /// Records one result of `test`, which need not come from [`Self::next_tests`]. A test that
    /// both passes and fails is flaky. Flaky and skipped tests do not count as evidence. If `test`
    /// is not a test of the model, the next call of [`Self::next_tests`] returns an error.
    pub fn record_result(&mut self, test: &Test, result: TestResult) {
        if let Err(error) = self.try_record_result(test, result) {
            self.deferred_error.get_or_insert(error);
        }
    }

    /// Calls `run_test` with one test at a time until the search is over.
    pub fn run(&mut self, mut run_test: impl FnMut(&Test) -> TestResult) -> Result<LocateReport> {
        while let Some(test) = self.next_tests(1)?.pop() {
            for _ in 0..=self.retries {
                let result = run_test(&test);
                self.try_record_result(&test, result)?;
                if result != TestResult::Fail {
                    break;
                }
            }
        }
        Ok(self.report())
    }

    /// Returns the causes and suspects so far, as in [`LocateReport::causes`].
    pub fn causes(&mut self) -> Vec<Cause> {
        let diagnoses = self.localizer.build_diagnoses().into_iter();
        diagnoses
            .sorted_by_key(|diagnosis| {
                (
                    !diagnosis.is_confirmed,
                    Reverse(diagnosis.failure_count),
                    diagnosis.factors.clone(),
                )
            })
            .map(|diagnosis| {
                Cause::new(
                    &diagnosis,
                    &self.factor_names,
                    self.tests[&diagnosis.failing_test].clone(),
                )
            })
            .collect()
    }

    /// Returns all findings so far.
    pub fn report(&mut self) -> LocateReport {
        let mut counts = ResultCounts::default();
        for result in [TestResult::Pass, TestResult::Fail, TestResult::Skip, TestResult::Flaky] {
            self.localizer.iter_tests(result).for_each(|_| counts.add_result(Some(result)));
        }
        let unexplained = self.localizer.list_unexplained_failures();
        LocateReport {
            causes: self.causes(),
            unexplained: self.collect_tests(&unexplained),
            flaky: self.collect_tests(self.localizer.iter_tests(TestResult::Flaky)),
            counts,
            run_count: self.run_count,
            strength: self.strength,
        }
    }

    fn try_record_result(&mut self, test: &Test, result: TestResult) -> Result<()> {
        require_test_of_model(&self.model, test)?;
        let assignment =
            translate_tests(&self.model, &self.search_model, [test.get_assignment()])?.remove(0);
        self.tests.entry(assignment.clone()).or_insert_with(|| test.clone());
        self.localizer.record_result(assignment, result);
        self.run_count += 1;
        Ok(())
    }

    fn collect_tests<'a>(
        &self,
        assignments: impl IntoIterator<Item = &'a TestAssignment>,
    ) -> Vec<Test> {
        assignments.into_iter().map(|assignment| self.tests[assignment].clone()).collect()
    }
}

/// Returns an error unless the internal form of `test` gives the same option values in `model`.
fn require_test_of_model(model: &Model, test: &Test) -> Result<()> {
    let assignment = test.get_assignment();
    let is_compatible = assignment.bits.len() == model.problem.initial_test.bits.len()
        && Test::new(model, assignment, &[]).options == test.options;
    is_compatible
        .then_some(())
        .ok_or_else(|| Error::new("a test was changed, or is from another model"))
}
