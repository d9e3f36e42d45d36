//! Classifies uncovered entities as missing, untestable or undecided.

use super::entity_word::EntityWord;
use super::matrix::SuiteMatrix;
use super::result::EntityStatus;
use super::witnesses::WitnessPool;
use crate::base::bits::{BitSlice, iter_word_ones};
use crate::base::call_context::check_interrupt;
use crate::problem::{Feature, Problem};
use crate::solver::testability::{ExclusionTable, TestabilityChecker, TestabilityResult};

pub struct EntityClassifier<'a, 'p> {
    problem: &'a Problem,
    matrix: &'a SuiteMatrix<'a>,
    oracle: &'a mut TestabilityChecker<'p>,
    /// The witness pool, which is created for the first entity that the exclusion table does not
    /// decide.
    witnesses: Option<WitnessPool<'a>>,
    features: Vec<Feature>,
}

/// Disjoint subsets of a batch. Its other entities are covered.
#[derive(Default)]
pub struct ClassifiedEntities {
    pub missing: u64,
    pub untestable: u64,
    pub undecided: u64,
}

/// Returns the entities of `batch` that contain a dead feature or an excluded pair.
pub fn find_excluded(exclusions: &ExclusionTable, batch: &EntityWord) -> u64 {
    let Some(word) = batch.word else { return 0 };
    let mut excluded = exclusions.dead_features()[word];
    for (index, &feature) in batch.prefix.iter().enumerate() {
        let row = exclusions.get_excluded_features(feature);
        if batch.prefix[index..].iter().any(|&other| row.has_bit(other)) {
            return !0;
        }
        excluded |= row[word];
    }
    excluded
}

impl<'a, 'p> EntityClassifier<'a, 'p> {
    pub fn new(
        problem: &'a Problem,
        matrix: &'a SuiteMatrix,
        oracle: &'a mut TestabilityChecker<'p>,
    ) -> Self {
        Self { problem, matrix, oracle, witnesses: None, features: Vec::new() }
    }

    pub fn classify_batch(&mut self, batch: &EntityWord) -> ClassifiedEntities {
        check_interrupt();
        let untestable = batch.uncovered & find_excluded(self.oracle.exclusions(), batch);
        let mut classified = ClassifiedEntities { untestable, ..ClassifiedEntities::default() };
        let mut unclassified = batch.uncovered & !untestable;
        if self.matrix.index > 1 {
            unclassified = self.classify_undercovered(batch, unclassified, &mut classified);
        }
        if unclassified == 0 {
            return classified;
        }
        let witnesses = self.witnesses.get_or_insert_with(|| WitnessPool::new(self.problem));
        classified.missing |= witnesses.find_testable_mask(batch, unclassified);
        for bit in iter_word_ones(0, unclassified) {
            if classified.missing >> bit & 1 == 1 {
                continue;
            }
            self.features.clear();
            self.features.extend(batch.decode_features(bit));
            match witnesses.check_entity(self.oracle, &self.features) {
                EntityStatus::Untestable => classified.untestable |= 1 << bit,
                EntityStatus::Undecided => classified.undecided |= 1 << bit,
                _ => {
                    let remaining = unclassified & !classified.missing & !1 << bit;
                    classified.missing |= 1 << bit | witnesses.find_testable_mask(batch, remaining);
                }
            }
        }
        classified
    }

    /// Classifies the entities of `unclassified` that at least one test covers, but fewer than
    /// `index`. Returns the entities that no test covers.
    fn classify_undercovered(
        &mut self,
        batch: &EntityWord,
        unclassified: u64,
        classified: &mut ClassifiedEntities,
    ) -> u64 {
        let mut uncovered = 0;
        for bit in iter_word_ones(0, unclassified) {
            self.features.clear();
            self.features.extend(batch.decode_features(bit));
            let covering_tests = self.matrix.find_covering_tests(&self.features);
            if covering_tests.is_empty() {
                uncovered |= 1 << bit;
                continue;
            }
            match self.oracle.find_distinct_test(&self.features, &covering_tests) {
                TestabilityResult::Testable(_) => classified.missing |= 1 << bit,
                TestabilityResult::Untestable(_) => {}
                TestabilityResult::Undecided => classified.undecided |= 1 << bit,
            }
        }
        uncovered
    }
}

impl ClassifiedEntities {
    pub fn get_status(&self, bit: u32) -> EntityStatus {
        match [self.missing, self.untestable, self.undecided].map(|set| set >> bit & 1 == 1) {
            [true, _, _] => EntityStatus::Missing,
            [_, true, _] => EntityStatus::Untestable,
            [_, _, true] => EntityStatus::Undecided,
            _ => EntityStatus::Covered,
        }
    }
}
