//! Weighted local search that restores the coverage lost by removing a test.

use super::context::{FixedFeatures, SearchContext};
use super::state::CoverageState;
use super::tuning::{
    DECAY_ENTITY_OFFSET, DECAY_STEPS_PER_ENTITY, MAX_SOLVED_CANDIDATES, MULTI_FLIP_PERIOD,
    TEST_COPY_WORK, WEIGHT_INCREASE_DIVISOR,
};
use crate::base::bits::{BitSlice, iter_word_ones};
use crate::problem::{Assumption, Feature, SolveResult, TestAssignment, TestDelta, TestSolver};

pub struct LocalSearch<'a> {
    context: &'a SearchContext<'a>,
    pub state: CoverageState<'a>,
    /// The tests, indexed by slot, including removed tests.
    tests: Vec<TestAssignment>,
    solver: Box<dyn TestSolver + 'a>,
    random: fastrand::Rng,
    /// The slot and feature of the last move. The next move must not undo it.
    tabu: Option<(usize, Feature)>,
    candidates: Vec<CandidateMove>,
    assumptions: Vec<Assumption>,
    delta: TestDelta,
    best_delta: TestDelta,
    /// The index and value of each non-zero word in the set of features that the current entity
    /// excludes.
    excluded_words: Vec<(usize, u64)>,
    steps_since_decay: usize,
}

/// A test that could be changed to cover the current entity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CandidateMove {
    /// The estimated score, assuming that only features which the entity excludes directly must
    /// change.
    score: i64,
    tie_break: u32,
    slot: usize,
}

impl<'a> LocalSearch<'a> {
    pub fn new(
        context: &'a SearchContext,
        state: CoverageState<'a>,
        tests: Vec<TestAssignment>,
        seed: u64,
    ) -> Self {
        Self {
            context,
            state,
            tests,
            solver: context.problem.space.create_solver(),
            random: fastrand::Rng::with_seed(seed),
            tabu: None,
            candidates: Vec::new(),
            assumptions: Vec::new(),
            delta: TestDelta::default(),
            best_delta: TestDelta::default(),
            excluded_words: Vec::new(),
            steps_since_decay: 0,
        }
    }

    pub fn len(&self) -> usize {
        let active_slots = self.state.matrix.active_slots();
        let duplicate_count = (0..self.context.seed_features.len())
            .filter(|&slot| !active_slots.has_bit(slot as u32))
            .count();
        duplicate_count + active_slots.iter().map(|word| word.count_ones() as usize).sum::<usize>()
    }

    pub fn copy_suite(&mut self) -> Vec<TestAssignment> {
        self.state.scanner.work += TEST_COPY_WORK * self.len() as u64;
        self.iter_slots().map(|slot| self.tests[slot].clone()).collect()
    }

    /// Returns the slot with the fewest critical entities, excluding seed tests.
    pub fn find_least_critical_test(&self) -> Option<usize> {
        self.iter_slots()
            .skip(self.context.seed_features.len())
            .min_by_key(|&slot| self.state.get_critical_count(slot))
    }

    /// Returns the slots of the current suite. A seed test is included even if it is inactive
    /// because it duplicates another.
    fn iter_slots(&self) -> impl Iterator<Item = usize> {
        let (seed_count, slot_count) = (self.context.seed_features.len(), self.tests.len());
        let added =
            self.state.matrix.active_slots().iter_ones_in(seed_count as u32..slot_count as u32);
        (0..seed_count).chain(added.map(|slot| slot as usize))
    }

    /// Applies the best move that covers one random undercovered entity, unless its score is
    /// negative. If the undercovered weight does not decrease, increases the entity's weight, which
    /// also breaks cycles of zero-score moves.
    pub fn run_step(&mut self) {
        self.steps_since_decay += 1;
        if self.steps_since_decay
            > DECAY_STEPS_PER_ENTITY * (self.state.count_weighted_entities() + DECAY_ENTITY_OFFSET)
        {
            self.steps_since_decay = 0;
            self.state.decay_weights();
        }
        let index = self.random.u32(..self.state.count_undercovered() as u32) as usize;
        let entity = self.state.get_undercovered(index).features.clone();
        let allow_multi_flip = self.random.u8(..MULTI_FLIP_PERIOD) == 0;
        let best = self.find_best_move(&entity, allow_multi_flip);
        let best = if allow_multi_flip {
            best
        } else {
            best.or_else(|| self.find_best_move(&entity, true))
        };
        let weight_before = self.state.undercovered_weight();
        let deficit = match best {
            Some((score, slot)) if score >= 0 => {
                self.apply_best_move(slot, &entity);
                0
            }
            Some((score, _)) => -score,
            None => 0,
        };
        if self.state.undercovered_weight() >= weight_before {
            self.state.increase_weight(&entity, 1 + (deficit / WEIGHT_INCREASE_DIVISOR) as i32);
        }
    }

    /// Returns the score and slot of the best move for `entity`, and stores its delta in
    /// `best_delta`.
    fn find_best_move(
        &mut self,
        entity: &[Feature],
        allow_multi_flip: bool,
    ) -> Option<(i64, usize)> {
        self.find_candidates(entity, allow_multi_flip);
        let mut best: Option<(i64, usize)> = None;
        let mut solved_count = 0;
        while let Some(index) = itertools::Itertools::position_max(self.candidates.iter()) {
            let CandidateMove { score: estimate, slot, .. } = self.candidates.swap_remove(index);
            self.state.scanner.work += self.candidates.len() as u64;
            if best.is_some_and(|(score, _)| {
                score >= estimate || solved_count >= MAX_SOLVED_CANDIDATES
            }) {
                break;
            }
            solved_count += 1;
            if !self.find_delta(slot, entity) || self.is_tabu(slot) || self.is_duplicate(slot) {
                continue;
            }
            let score = self.compute_score(slot);
            if best.is_none_or(|best| score > best.0) {
                best = Some((score, slot));
                std::mem::swap(&mut self.delta, &mut self.best_delta);
            }
        }
        best
    }

    /// Fills `candidates` with the tests that lack exactly one feature of `entity`, or at least one
    /// if `allow_multi_flip` is set.
    fn find_candidates(&mut self, entity: &[Feature], allow_multi_flip: bool) {
        self.candidates.clear();
        self.excluded_words.clear();
        let is_free = entity.iter().all(|&feature| self.context.is_free[feature as usize]);
        if !is_free {
            let dead = self.context.exclusions.dead_features();
            let excluded_words = |word| {
                entity.iter().fold(0, |excluded, &feature| {
                    excluded | self.context.exclusions.get_excluded_features(feature)[word]
                })
            };
            let excluded_words =
                (0..dead.len()).map(|word| (word, excluded_words(word) & !dead[word]));
            self.excluded_words
                .extend(excluded_words.filter(|&(_, excluded_words)| excluded_words != 0));
            self.state.scanner.work += 4 * dead.len() as u64;
        }
        for word in 0..self.state.matrix.active_slots().len() {
            let (mut missing_one, mut missing_two) = (0, 0);
            for &feature in entity {
                let missing = !self.state.matrix.get_slots(feature)[word];
                missing_two |= missing_one & missing;
                missing_one |= missing;
            }
            let eligible = if allow_multi_flip { missing_one } else { missing_one & !missing_two };
            for slot in iter_word_ones(word, eligible & self.state.matrix.active_slots()[word]) {
                let slot = slot as usize;
                self.swap_values(slot, entity);
                let swapped_count = self.delta.features.len();
                for &(word, excluded_words) in &self.excluded_words {
                    for lost in iter_word_ones(word, excluded_words & self.tests[slot].bits[word]) {
                        if !self.delta.features[..swapped_count].contains(&lost) {
                            self.delta.features.push(lost);
                        }
                    }
                }
                self.state.scanner.work += 2 * self.excluded_words.len() as u64;
                let is_fixed = |seed_features: &FixedFeatures| {
                    self.delta
                        .features
                        .iter()
                        .any(|&feature| seed_features.required.has_bit(feature))
                };
                if !self.context.seed_features.get(slot).is_some_and(is_fixed) {
                    let (score, tie_break) = (self.compute_score(slot), self.random.u32(..));
                    self.candidates.push(CandidateMove { score, tie_break, slot });
                }
            }
        }
    }

    /// Sets `delta` to give test `slot` the features of `entity`, without checking constraints.
    #[inline]
    fn swap_values(&mut self, slot: usize, entity: &[Feature]) {
        self.delta.clear();
        let bits = &self.tests[slot].bits;
        for &feature in entity.iter().filter(|&&feature| !bits.has_bit(feature)) {
            self.delta.features.push(feature);
            self.delta
                .features
                .extend(bits.find_first_in(&self.context.sibling_values[feature as usize]));
        }
    }

    /// Sets `delta` to reach the nearest valid test that covers `entity`. Returns `false` if none
    /// is found.
    fn find_delta(&mut self, slot: usize, entity: &[Feature]) -> bool {
        let test = &self.tests[slot];
        if entity
            .iter()
            .all(|&feature| test.has_feature(feature) || self.context.is_free[feature as usize])
        {
            self.swap_values(slot, entity);
            return true;
        }
        self.assumptions.clear();
        self.assumptions.extend(entity.iter().map(|&feature| Assumption::from(feature)));
        let seed_features = self.context.seed_features.get(slot);
        self.assumptions.extend(
            seed_features.iter().flat_map(|seed_features| &seed_features.negative_assumptions),
        );
        let required = seed_features.map_or(&[][..], |seed_features| &seed_features.required);
        let work_before = self.solver.get_work_units();
        let result =
            self.solver.solve_near(test, &self.assumptions, required, true, &mut self.delta);
        self.state.scanner.work += self.solver.get_work_units() - work_before;
        let space = &self.context.problem.space;
        let keeps_path = || {
            let mut changed = test.clone();
            changed.apply_delta(&self.delta);
            space.decode_walk(&changed) == space.decode_walk(test)
        };
        result == SolveResult::Sat && (seed_features.is_none() || keeps_path())
    }

    /// Returns the weight that `delta` covers minus the weight that it uncovers. The overlap
    /// between lost features is estimated by assuming independence, which needs one lookup per
    /// feature.
    #[inline]
    fn compute_score(&mut self, slot: usize) -> i64 {
        let bits = &mut self.tests[slot].bits;
        let (mut score, mut work) = (0, 20);
        let total = self.state.get_critical_weight(slot).max(1);
        for &feature in &self.delta.features {
            if bits.has_bit(feature) {
                let loss = i64::from(self.state.get_loss(slot, feature));
                score -= if score == 0 { loss } else { loss + loss * score / total };
                bits.remove(feature);
            }
        }
        let row = self.state.matrix.get_row(slot);
        // Features are added one at a time, so an entity is counted only at its last added feature.
        for &feature in self.delta.features.iter().filter(|&&feature| !row.has_bit(feature)) {
            bits.insert(feature);
            let (gain, examined_count) = self.state.compute_gain(feature, bits);
            score += gain;
            work += 7 * examined_count as u64;
        }
        self.delta.features.iter().for_each(|&feature| bits.flip(feature));
        self.state.scanner.work += work + 4 * self.delta.features.len() as u64;
        score
    }

    fn is_tabu(&self, slot: usize) -> bool {
        self.tabu.is_some_and(|(tabu_slot, feature)| {
            tabu_slot == slot && self.delta.features.contains(&feature)
        })
    }

    /// Returns whether `delta` makes test `slot` equal to another, which is forbidden if entities
    /// need several distinct tests.
    fn is_duplicate(&self, slot: usize) -> bool {
        if self.context.index == 1 {
            return false;
        }
        let mut row = self.state.matrix.get_row(slot).to_vec();
        self.delta.features.iter().for_each(|&feature| row[..].flip(feature));
        self.state.matrix.contains_row(&row)
    }

    fn apply_best_move(&mut self, slot: usize, entity: &[Feature]) {
        let gained = entity.iter().rfind(|&&feature| !self.tests[slot].has_feature(feature));
        self.tabu = gained.map(|&feature| (slot, feature));
        self.state.flip_features(slot, &self.best_delta.features);
        self.tests[slot].apply_delta(&self.best_delta);
    }
}
