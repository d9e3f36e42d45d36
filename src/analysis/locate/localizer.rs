//! The state machine that selects the next test from the results so far.

use std::sync::Arc;

use itertools::Itertools;

use super::confirmation::{Diagnosis, HypothesisChecker};
use super::evidence::{Evidence, Observation};
use super::factors::{FactorSet, FactorTable, FactoredTest, contains_all};
use super::hypotheses::{Hypothesis, infer_hypotheses};
use super::recovery::{build_exact_condition, construct_missing_tests};
use super::splitting::SuspectSplitter;
use super::suspects::list_suspects;
use super::test_finder::TestFinder;
use super::tuning::{
    MAX_EXAMINED_FAILURES, MAX_FAILURE_PROBABILITY, MAX_INCONCLUSIVE_RESULTS, MAX_INITIAL_FAILURES,
};
use crate::base::call_context::check_interrupt;
use crate::base::error::Result;
use crate::problem::{Problem, TestAssignment, TestResult};

pub struct LocalizerSettings {
    /// The maximum number of factors in a cause.
    pub strength: usize,
    pub seed: u64,
    /// Whether a passing test runs again if a conclusion depends on it alone.
    pub repeats_passing_tests: bool,
}

pub struct FaultLocalizer {
    problem: Arc<Problem>,
    table: FactorTable,
    evidence: Evidence,
    hypotheses: Vec<Hypothesis>,
    are_hypotheses_stale: bool,
    /// The tests that have not been selected, in reverse order: the rest of the initial suite
    /// precedes the recovery tests.
    queue: Vec<(FactoredTest, TestPurpose)>,
    pending: Vec<(FactoredTest, TestPurpose)>,
    /// The hypotheses for which recovery tests were last constructed, and the number of tests that
    /// had neither passed nor contained one of them.
    recovery_state: (Vec<FactorSet>, usize),
    repeats_passing_tests: bool,
    random: fastrand::Rng,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum TestPurpose {
    Initial,
    /// The test separates competing suspects.
    Split,
    /// The test checks a hypothesis against more specific causes.
    Generalize,
    /// The test covers masked entities.
    Recover,
    /// The test eliminates the remaining alternative suspects of a hypothesis.
    Isolate,
    /// The test repeats a passing test.
    Repeat,
}

impl FaultLocalizer {
    pub fn new(
        problem: Arc<Problem>,
        table: FactorTable,
        initial_tests: Vec<TestAssignment>,
        settings: &LocalizerSettings,
    ) -> Self {
        let tests = initial_tests.into_iter().rev();
        let queue = tests.map(|test| (table.evaluate_test(test), TestPurpose::Initial)).collect();
        Self {
            problem,
            table,
            evidence: Evidence::new(settings.strength),
            hypotheses: Vec::new(),
            are_hypotheses_stale: false,
            queue,
            pending: Vec::new(),
            recovery_state: Default::default(),
            repeats_passing_tests: settings.repeats_passing_tests,
            random: fastrand::Rng::with_seed(settings.seed),
        }
    }

    pub fn record_result(&mut self, test: TestAssignment, result: TestResult) {
        let test = self.table.evaluate_test(test);
        self.pending.retain(|(pending, _)| pending.key != test.key);
        self.are_hypotheses_stale |= result != TestResult::Pass
            || !self.hypotheses.is_empty()
            || self.evidence.has_observed(&test);
        self.evidence.record_result(test, result);
    }

    /// Returns the next test, or `None` if that depends on a pending result or the search is over.
    pub fn select_test(&mut self) -> Result<Option<TestAssignment>> {
        check_interrupt();
        self.update_hypotheses();
        let Some((test, purpose)) = self.find_next_test()? else { return Ok(None) };
        let assignment = test.assignment.clone();
        self.pending.push((test, purpose));
        Ok(Some(assignment))
    }

    /// Returns the state of each hypothesis. There are none unless a test has passed.
    pub fn build_diagnoses(&mut self) -> Vec<Diagnosis> {
        self.update_hypotheses();
        let mut finder = TestFinder::new(&self.problem, &self.table);
        let hypotheses = self.hypotheses.iter().filter(|hypothesis| !hypothesis.factors.is_empty());
        let build_diagnosis = |hypothesis| {
            let other_hypotheses = &list_others(&self.hypotheses, hypothesis);
            let (evidence, finder) = (&self.evidence, &mut finder);
            HypothesisChecker { evidence, hypothesis, other_hypotheses, pending_tests: &[], finder }
                .build_diagnosis()
        };
        hypotheses.map(build_diagnosis).collect()
    }

    /// Returns the failing tests that no set of factors within the strength explains.
    pub fn list_unexplained_failures(&mut self) -> Vec<TestAssignment> {
        self.update_hypotheses();
        let failures =
            self.evidence.iter_observations().filter(|observation| observation.is_unexplained());
        failures.map(|failure| failure.test.assignment.clone()).collect()
    }

    /// Returns the distinct tests whose combined result is `result`.
    pub fn iter_tests(&self, result: TestResult) -> impl Iterator<Item = &TestAssignment> {
        self.evidence.iter_results(result).map(|observation| &observation.test.assignment)
    }

    fn update_hypotheses(&mut self) {
        if std::mem::take(&mut self.are_hypotheses_stale) {
            self.evidence.update_suspects();
            self.hypotheses = infer_hypotheses(&self.evidence);
        }
    }

    /// Tries each kind of test in order of priority. Queued tests that probably pass come first,
    /// because they must run in any case, and each clears suspects.
    fn find_next_test(&mut self) -> Result<Option<(FactoredTest, TestPurpose)>> {
        let is_starting = self.hypotheses.first().is_none_or(|hypothesis| {
            hypothesis.factors.is_empty() && hypothesis.witnesses.len() < MAX_INITIAL_FAILURES
        });
        let is_unlikely = |hypothesis: &Hypothesis, factors: &[u64]| {
            is_starting
                || hypothesis.estimate_failure_probability(factors) < MAX_FAILURE_PROBABILITY
        };
        let is_absent =
            |hypothesis: &Hypothesis, factors: &[u64]| !contains_all(factors, &hypothesis.factors);
        let early_test = self
            .take_queued_test(is_unlikely)
            .or_else(|| self.build_follow_up_test(TestPurpose::Split))
            .or_else(|| self.take_queued_test(is_absent));
        if early_test.is_some() || self.has_pending(&[TestPurpose::Initial, TestPurpose::Split]) {
            return Ok(early_test);
        }
        let checking_test = self
            .find_repeated_test()
            .or_else(|| self.build_follow_up_test(TestPurpose::Generalize));
        if checking_test.is_some() || self.has_pending(&[TestPurpose::Recover, TestPurpose::Repeat])
        {
            return Ok(checking_test);
        }
        self.queue_recovery_tests()?;
        Ok(self
            .take_queued_test(is_absent)
            .or_else(|| self.build_follow_up_test(TestPurpose::Isolate)))
    }

    fn has_pending(&self, purposes: &[TestPurpose]) -> bool {
        self.pending.iter().any(|(_, purpose)| purposes.contains(purpose))
    }

    fn is_new_test(&self, test: &FactoredTest) -> bool {
        !self.evidence.has_observed(test)
            && !self.pending.iter().any(|(pending, _)| pending.key == test.key)
    }

    /// Returns whether the most recent results were all inconclusive, so that further tests are
    /// unlikely to give information.
    fn is_stalled(&self) -> bool {
        let is_useless = |observation: &&Observation| {
            observation.is_inconclusive() || observation.is_unexplained()
        };
        self.evidence.iter_observations().rev().take_while(is_useless).count()
            >= MAX_INCONCLUSIVE_RESULTS
    }

    /// Removes and returns the first new queued test whose factors `is_acceptable` accepts for
    /// every hypothesis.
    fn take_queued_test(
        &mut self,
        is_acceptable: impl Fn(&Hypothesis, &[u64]) -> bool,
    ) -> Option<(FactoredTest, TestPurpose)> {
        loop {
            let index = self.queue.iter().rposition(|(test, _)| {
                self.hypotheses.iter().all(|hypothesis| is_acceptable(hypothesis, &test.factors))
            })?;
            let entry = self.queue.remove(index);
            if self.is_new_test(&entry.0) {
                return Some(entry);
            }
        }
    }

    /// Builds a test with the given `purpose` for the first hypothesis that needs one.
    fn build_follow_up_test(
        &mut self,
        purpose: TestPurpose,
    ) -> Option<(FactoredTest, TestPurpose)> {
        if self.hypotheses.is_empty() || self.is_stalled() {
            return None;
        }
        let (evidence, mut random) = (&self.evidence, self.random.fork());
        let mut finder = TestFinder::new(&self.problem, &self.table);
        let pending_tests = &self.pending.iter().map(|(test, _)| test).collect_vec();
        let failures = evidence.iter_results(TestResult::Fail).map(|failure| &failure.test);
        let bases = &self.queue.iter().map(|(test, _)| test).chain(failures).collect_vec();
        let test = self.hypotheses.iter().find_map(|hypothesis| {
            let other_hypotheses = &list_others(&self.hypotheses, hypothesis);
            let mut checker = HypothesisChecker {
                evidence,
                hypothesis,
                other_hypotheses,
                pending_tests,
                finder: &mut finder,
            };
            let test = match purpose {
                TestPurpose::Split => {
                    SuspectSplitter { evidence, hypothesis, other_hypotheses, pending_tests, bases }
                        .find_test(checker.finder, &mut random)
                }
                TestPurpose::Generalize => checker.find_general_test(false, &mut random),
                _ => checker.find_general_test(true, &mut random).or_else(|| {
                    let is_awaited = |test: &&FactoredTest| {
                        hypothesis.estimate_failure_probability(&test.factors) > 0.0
                    };
                    (!pending_tests.iter().any(is_awaited))
                        .then(|| checker.find_isolating_test(&mut random))?
                }),
            };
            test.filter(|test| self.is_new_test(test) && finder.is_valid_test(test))
        });
        Some((test?, purpose))
    }

    /// Returns a test that passed in its only run and should run again. Either it contains a subset
    /// of a hypothesis that no twice-passed test contains, or it alone clears a suspect of an
    /// unexplained failure.
    fn find_repeated_test(&self) -> Option<(FactoredTest, TestPurpose)> {
        if !self.repeats_passing_tests {
            return None;
        }
        let passing = self.evidence.iter_results(TestResult::Pass).collect_vec();
        let is_repeatable = |&index: &usize| {
            let Observation { test, run_count, .. } = passing[index];
            *run_count == 1 && !self.pending.iter().any(|(pending, _)| pending.key == test.key)
        };
        let subsets = self.hypotheses.iter().flat_map(|Hypothesis { factors, .. }| {
            factors.iter().copied().combinations(factors.len().saturating_sub(1))
        });
        let unverified_tests = subsets.filter_map(|subset| {
            let contains_subset = |test: &&Observation| contains_all(&test.test.factors, &subset);
            let is_verified =
                passing.iter().any(|test| test.run_count > 1 && contains_subset(test));
            passing.iter().position(contains_subset).filter(|_| !is_verified)
        });
        let unexplained =
            self.evidence.iter_observations().filter(|observation| observation.is_unexplained());
        let unexplained = unexplained.take(MAX_EXAMINED_FAILURES).collect_vec();
        let hides_suspect = |&index: &usize| {
            unexplained.iter().any(|failure| {
                let others = passing[..index]
                    .iter()
                    .chain(&passing[index + 1..])
                    .map(|other| &*other.test.factors);
                !list_suspects(&failure.test.factors, others, self.evidence.strength, 1)
                    .sets
                    .is_empty()
            })
        };
        let contradicting_tests = (0..passing.len()).filter(is_repeatable).filter(hides_suspect);
        let index = unverified_tests.filter(is_repeatable).chain(contradicting_tests).next()?;
        Some((passing[index].test.clone(), TestPurpose::Repeat))
    }

    /// Replaces the queued recovery tests, unless they were constructed for the current state.
    fn queue_recovery_tests(&mut self) -> Result<()> {
        let causes = self
            .hypotheses
            .iter()
            .map(|hypothesis| hypothesis.factors.clone())
            .sorted()
            .collect_vec();
        let is_masking = |observation: &&Observation| {
            observation.result != TestResult::Pass
                && !causes.iter().any(|cause| contains_all(&observation.test.factors, cause))
        };
        let masking_count = self.evidence.iter_observations().filter(is_masking).count();
        let state = (causes, masking_count);
        if state == self.recovery_state || !self.evidence.has_passing_test() || self.is_stalled() {
            return Ok(());
        }
        let seed = self.random.u64(..) ^ masking_count as u64;
        let passing_tests = self.iter_tests(TestResult::Pass).collect_vec();
        let mut forbidden =
            state.0.iter().map(|cause| self.table.build_condition(cause)).collect_vec();
        let tests = loop {
            let tests =
                construct_missing_tests(&self.problem, &passing_tests, forbidden.clone(), seed)?;
            let tests = tests.into_iter().map(|test| self.table.evaluate_test(test)).collect_vec();
            // A test that has already run without passing must be replaced by a different one.
            let is_repetition = |test: &&FactoredTest| {
                self.evidence.has_observed(test)
                    && self
                        .evidence
                        .iter_results(TestResult::Pass)
                        .all(|passing| passing.test.key.features != test.key.features)
            };
            let previous_count = forbidden.len();
            forbidden.extend(
                tests
                    .iter()
                    .filter(is_repetition)
                    .map(|test| build_exact_condition(&self.problem, &test.assignment)),
            );
            if forbidden.len() == previous_count {
                break tests;
            }
        };
        self.queue.retain(|(_, purpose)| *purpose == TestPurpose::Initial);
        self.queue.splice(..0, tests.into_iter().rev().map(|test| (test, TestPurpose::Recover)));
        self.recovery_state = state;
        Ok(())
    }
}

fn list_others<'a>(hypotheses: &'a [Hypothesis], own: &Hypothesis) -> Vec<&'a Hypothesis> {
    hypotheses.iter().filter(|other| other.factors != own.factors).collect()
}
