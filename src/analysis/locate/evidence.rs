//! The tests that have run, their results, and the suspects of each failure.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::factors::{FactoredTest, TestKey, contains_all};
use super::suspects::{SuspectList, list_suspects};
use super::tuning::MAX_SUSPECTS;
use crate::problem::TestResult;

pub struct Observation {
    pub test: FactoredTest,
    pub result: TestResult,
    pub run_count: usize,
    /// The suspects of the test. The list is empty unless the test failed.
    pub suspects: SuspectList,
    are_suspects_stale: bool,
}

pub struct Evidence {
    /// The maximum number of factors in a cause.
    pub strength: usize,
    observations: IndexMap<TestKey, Observation, FxBuildHasher>,
}

impl Observation {
    pub fn is_inconclusive(&self) -> bool {
        matches!(self.result, TestResult::Skip | TestResult::Flaky)
    }

    /// Returns whether the test failed although a passing test contains each of its small subsets.
    pub fn is_unexplained(&self) -> bool {
        self.result == TestResult::Fail && self.suspects.sets.is_empty()
    }
}

impl Evidence {
    pub fn new(strength: usize) -> Self {
        Self { strength, observations: IndexMap::default() }
    }

    /// Adds one result. A test that both passed and failed is flaky. `update_suspects` must be
    /// called before suspects are read again.
    pub fn record_result(&mut self, test: FactoredTest, result: TestResult) {
        let factors = test.factors.clone();
        let observation =
            self.observations.entry(test.key.clone()).or_insert_with(|| Observation {
                test,
                result: TestResult::Skip,
                run_count: 0,
                suspects: SuspectList::default(),
                are_suspects_stale: false,
            });
        let previous = observation.result;
        let merged = match (previous, result) {
            (TestResult::Skip, known) | (known, TestResult::Skip) => known,
            _ if previous == result => result,
            _ => TestResult::Flaky,
        };
        observation.run_count += 1;
        observation.result = merged;
        if merged == previous {
            return;
        }
        observation.suspects = SuspectList::default();
        observation.are_suspects_stale = true;
        for other in self.observations.values_mut() {
            let clears_suspect =
                || other.suspects.sets.iter().any(|set| contains_all(&factors, set));
            other.are_suspects_stale |=
                previous == TestResult::Pass || merged == TestResult::Pass && clears_suspect();
        }
    }

    pub fn update_suspects(&mut self) {
        for index in 0..self.observations.len() {
            let Observation { test, result, are_suspects_stale, .. } = &self.observations[index];
            if *are_suspects_stale && *result == TestResult::Fail {
                self.observations[index].suspects = self.list_suspects(&test.factors, MAX_SUSPECTS);
            }
            self.observations[index].are_suspects_stale = false;
        }
    }

    /// Returns up to `max_count` suspects of a test with the bit set `factors`, if it failed.
    pub fn list_suspects(&self, factors: &[u64], max_count: usize) -> SuspectList {
        let passing = self.iter_results(TestResult::Pass).map(|passing| &*passing.test.factors);
        list_suspects(factors, passing, self.strength, max_count)
    }

    pub fn has_observed(&self, test: &FactoredTest) -> bool {
        self.observations.contains_key(&test.key)
    }

    pub fn get_observation(&self, index: usize) -> &Observation {
        &self.observations[index]
    }

    /// Returns the observations in the order of their first results.
    pub fn iter_observations(&self) -> impl DoubleEndedIterator<Item = &Observation> {
        self.observations.values()
    }

    pub fn iter_results(&self, result: TestResult) -> impl Iterator<Item = &Observation> {
        self.iter_observations().filter(move |observation| observation.result == result)
    }

    pub fn has_passing_test(&self) -> bool {
        self.iter_results(TestResult::Pass).next().is_some()
    }
}
