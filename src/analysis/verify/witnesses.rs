//! Valid tests from outside the suite. Each proves many uncovered entities testable.

use super::entity_word::EntityWord;
use super::result::EntityStatus;
use super::tuning::{MAX_POOL_BITS, MAX_RANDOM_MOVES};
use crate::base::bits::{BitSlice, build_range_mask, count_words, iter_word_ones, to_word_range};
use crate::problem::{Feature, FeatureRange, Problem, SolveResult, TestAssignment, TestDelta};
use crate::solver::testability::{TestabilityChecker, TestabilityResult};

pub struct WitnessPool<'a> {
    problem: &'a Problem,
    /// The bit set of the values of unconstrained columns. Any witness can take any of them.
    free_values: Vec<u64>,
    constrained_features: Vec<Feature>,
    /// The features of each witness, in as many words as `free_values`.
    rows: Vec<u64>,
    /// For each block of 64 witnesses and each feature, the bit set of the witnesses that contain
    /// it.
    covering_sets: Vec<u64>,
    witness_count: usize,
    last_witness: TestAssignment,
    random: fastrand::Rng,
}

impl<'a> WitnessPool<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let mut free_values = vec![0; count_words(problem.feature_count)];
        for column in
            problem.layout.columns.iter().filter(|column| problem.is_column_unconstrained(column))
        {
            column.features.clone().for_each(|feature| free_values[..].insert(feature));
        }
        let mut witnesses = Self {
            problem,
            constrained_features: (0..problem.feature_count as Feature)
                .filter(|&feature| !free_values.has_bit(feature))
                .collect(),
            free_values,
            rows: Vec::new(),
            covering_sets: Vec::new(),
            witness_count: 0,
            last_witness: problem.initial_test.clone(),
            random: fastrand::Rng::with_seed(0),
        };
        witnesses.store_witness();
        witnesses
    }

    /// Returns the entities of `unclassified` that some witness covers, possibly after changing its
    /// free values.
    pub fn find_testable_mask(&self, batch: &EntityWord, unclassified: u64) -> u64 {
        let Some(word) = batch.word else { return unclassified };
        let mut candidates = unclassified;
        for (index, &feature) in batch.prefix.iter().enumerate() {
            if self.free_values.has_bit(feature) {
                let column = self.get_column_range(feature);
                if batch.prefix[..index].iter().any(|other| column.contains(other)) {
                    return 0;
                }
                candidates &= if to_word_range(column).contains(&word) {
                    !build_range_mask(word, column)
                } else {
                    !0
                };
            }
        }
        let mut unwitnessed = candidates;
        // The newest witnesses were found for similar entities, so they are tried first.
        for (block, covering_sets) in
            self.covering_sets.chunks(self.problem.feature_count).enumerate().rev()
        {
            let present = build_range_mask(block, &(0..self.witness_count as u32));
            let constrained_features =
                batch.prefix.iter().filter(|&&feature| !self.free_values.has_bit(feature));
            let covering = constrained_features
                .fold(present, |set, &feature| set & covering_sets[feature as usize]);
            for witness in iter_word_ones(block, covering) {
                unwitnessed &= !(self.rows[witness as usize * self.free_values.len() + word]
                    | self.free_values[word]);
                if unwitnessed == 0 {
                    return candidates;
                }
            }
        }
        candidates & !unwitnessed
    }

    /// Checks the testability of the uncovered entity `features`, and stores the test found as a
    /// witness.
    pub fn check_entity(
        &mut self,
        oracle: &mut TestabilityChecker,
        features: &[Feature],
    ) -> EntityStatus {
        match oracle.check_testability_near(&self.last_witness, features) {
            TestabilityResult::Untestable(_) => return EntityStatus::Untestable,
            TestabilityResult::Undecided => return EntityStatus::Undecided,
            TestabilityResult::Testable(test) => self.last_witness = test,
        }
        // The solver returns a test close to the previous one. Random changes make it cover more
        // new entities.
        let mut fixed_features = vec![0; self.free_values.len()];
        features.iter().for_each(|&feature| fixed_features[..].insert(feature));
        let mut change = TestDelta::default();
        let choice_count = self.constrained_features.len();
        let move_count = if self.last_witness.walk.is_some() {
            0
        } else {
            MAX_RANDOM_MOVES.min(choice_count / 2)
        };
        for _ in 0..move_count {
            let feature =
                self.constrained_features[self.random.u32(..choice_count as u32) as usize];
            let assumptions = [feature.into()];
            if !self.last_witness.has_feature(feature)
                && !features
                    .iter()
                    .any(|&fixed| oracle.get_excluded_features(fixed).has_bit(feature))
                && oracle.solver_mut().solve_near(
                    &self.last_witness,
                    &assumptions,
                    &fixed_features,
                    true,
                    &mut change,
                ) == SolveResult::Sat
            {
                self.last_witness.apply_delta(&change);
            }
        }
        self.store_witness();
        EntityStatus::Missing
    }

    fn store_witness(&mut self) {
        let feature_count = self.problem.feature_count;
        if self.witness_count * feature_count > MAX_POOL_BITS {
            (self.witness_count, self.rows, self.covering_sets) = Default::default();
        }
        let block = self.witness_count / 64;
        self.covering_sets.resize((block + 1) * feature_count, 0);
        for feature in self.last_witness.bits.iter_ones_in(0..feature_count as Feature) {
            self.covering_sets[block * feature_count + feature as usize] |=
                1 << (self.witness_count % 64);
        }
        self.rows.extend(&self.last_witness.bits[..self.free_values.len()]);
        self.witness_count += 1;
    }

    fn get_column_range(&self, feature: Feature) -> &FeatureRange {
        &self.problem.layout.find_column(feature).expect("a free feature is a value").features
    }
}
