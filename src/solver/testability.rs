//! Decides whether features can hold in one test, and caches the unsatisfiable cores that it finds.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::base::bits::{BitSlice, count_words};
use crate::problem::{
    Assumption, Feature, Problem, SolveResult, TestAssignment, TestDelta, TestSolver,
};

pub struct TestabilityChecker<'a> {
    problem: &'a Problem,
    solver: Box<dyn TestSolver + 'a>,
    exclusions: ExclusionTable,
    /// Sorted unsatisfiable cores that `exclusions` does not record.
    cores: FxHashSet<Vec<Feature>>,
    delta: TestDelta,
}

/// The features, and pairs of features, that no valid test contains.
pub struct ExclusionTable {
    dead_features: Box<[u64]>,
    /// For each feature, the bit set that it excludes, or `None` if that is just the dead features.
    /// Empty if there are more than `MAX_TABLE_FEATURES` features.
    rows: Vec<Option<Box<[u64]>>>,
}

#[derive(Debug, Clone)]
pub enum TestabilityResult {
    Testable(TestAssignment),
    /// The features are untestable. The field is an untestable subset, minimized by a search with a
    /// small budget.
    Untestable(Vec<Feature>),
    Undecided,
}

/// The maximum feature count for which a table of excluded pairs is kept.
const MAX_TABLE_FEATURES: usize = 40_000;
/// The maximum query length for which every subset is looked up in the cached cores.
const MAX_SUBSET_LOOKUP_LENGTH: usize = 8;

impl<'a> TestabilityChecker<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let dead = vec![0; count_words(problem.feature_count)].into();
        let mut oracle = Self {
            problem,
            solver: problem.space.create_solver(),
            exclusions: ExclusionTable { dead_features: dead, rows: Vec::new() },
            cores: FxHashSet::default(),
            delta: TestDelta::default(),
        };
        if problem.feature_count <= MAX_TABLE_FEATURES {
            oracle.find_dead_features();
            oracle.find_excluded_pairs();
        }
        oracle
    }

    pub fn solver_mut(&mut self) -> &mut (dyn TestSolver + 'a) {
        &mut *self.solver
    }

    pub fn exclusions(&self) -> &ExclusionTable {
        &self.exclusions
    }

    pub fn get_excluded_features(&self, feature: Feature) -> &[u64] {
        self.exclusions.get_excluded_features(feature)
    }

    /// Returns whether the cached results prove that no test contains `features`.
    pub fn is_known_untestable(&self, features: &[Feature]) -> bool {
        self.find_cached_core(features).is_some()
    }

    pub fn check_testability(&mut self, features: &[Feature]) -> TestabilityResult {
        self.check_testability_near(&self.problem.initial_test, features)
    }

    /// Like `check_testability`, but any test that it returns is close to `base`.
    pub fn check_testability_near(
        &mut self,
        base: &TestAssignment,
        features: &[Feature],
    ) -> TestabilityResult {
        if let Some(core) = self.find_cached_core(features) {
            return TestabilityResult::Untestable(core);
        }
        let assumptions = features.iter().map(|&feature| Assumption::from(feature)).collect_vec();
        match self.solver.solve_near(base, &assumptions, &[], false, &mut self.delta) {
            SolveResult::Sat => {
                let mut test = base.clone();
                test.apply_delta(&self.delta);
                TestabilityResult::Testable(test)
            }
            SolveResult::Unsat(core) => TestabilityResult::Untestable(self.record_core(core)),
            SolveResult::Unknown => TestabilityResult::Undecided,
        }
    }

    /// Searches for a test that contains `features` and differs from each of `known_tests` in a
    /// feature or in its path.
    pub fn find_distinct_test(
        &mut self,
        features: &[Feature],
        known_tests: &[&TestAssignment],
    ) -> TestabilityResult {
        let feature_count = self.problem.feature_count as Feature;
        let has_same_features = |left: &TestAssignment, other: &TestAssignment| {
            left.bits.iter_ones_in(0..feature_count).eq(other.bits.iter_ones_in(0..feature_count))
        };
        // The guaranteed features of a partial row are not a valid test, so they cannot be the
        // base.
        let base =
            known_tests.last().copied().filter(|test| self.problem.space.is_valid_test(test));
        let base = base.unwrap_or(&self.problem.initial_test);
        let mut assumptions =
            features.iter().map(|&feature| Assumption::from(feature)).collect_vec();
        // Each known test that the solver returns splits the remaining search space by the first
        // feature that differs from it.
        let mut splits: Vec<(TestAssignment, Feature, usize)> = Vec::new();
        let mut result = TestabilityResult::Untestable(features.to_vec());
        loop {
            match self.solver.solve_near(base, &assumptions, &[], false, &mut self.delta) {
                SolveResult::Sat => {
                    let mut test = base.clone();
                    test.apply_delta(&self.delta);
                    if !known_tests.iter().any(|other| has_same_features(&test, other)) {
                        return TestabilityResult::Testable(test);
                    }
                    let equal_tests =
                        known_tests.iter().filter(|other| has_same_features(&test, other));
                    let walks = equal_tests.filter_map(|other| other.walk.as_deref()).collect_vec();
                    let assume_same =
                        |feature| Assumption { feature, holds: test.has_feature(feature) };
                    let all_assumptions = (0..feature_count).map(assume_same).collect_vec();
                    match self.solver.solve_excluding_walks(
                        &test,
                        &walks,
                        &all_assumptions,
                        &mut self.delta,
                    ) {
                        SolveResult::Sat => {
                            test.apply_delta(&self.delta);
                            return TestabilityResult::Testable(test);
                        }
                        SolveResult::Unsat(_) => {}
                        SolveResult::Unknown => result = TestabilityResult::Undecided,
                    }
                    splits.push((test, 0, assumptions.len()));
                }
                SolveResult::Unsat(_) => {}
                SolveResult::Unknown => result = TestabilityResult::Undecided,
            }
            while splits.pop_if(|(_, next_feature, _)| *next_feature == feature_count).is_some() {}
            let Some((known, next_feature, prefix_length)) = splits.last_mut() else {
                return result;
            };
            assumptions.truncate(*prefix_length);
            let assume_same = |feature| Assumption { feature, holds: known.has_feature(feature) };
            assumptions.extend((0..*next_feature).map(assume_same));
            assumptions.push(Assumption {
                feature: *next_feature,
                holds: !known.has_feature(*next_feature),
            });
            *next_feature += 1;
        }
    }

    /// Minimizes and caches the unsatisfiable `core`, and returns its features.
    pub fn record_core(&mut self, core: Vec<Assumption>) -> Vec<Feature> {
        // If the pair table exists, all dead features are already known.
        let min_length = if self.exclusions.rows.is_empty() { 1 } else { 2 };
        let core = minimize_core(core, min_length, |subset| {
            let base = &self.problem.initial_test;
            let result = self.solver.solve_near(base, &subset, &[], true, &mut self.delta);
            matches!(result, SolveResult::Unsat(_)).then_some(subset)
        });
        let core = core.iter().map(|assumption| assumption.feature).sorted().dedup().collect_vec();
        match core[..] {
            [only] => self.exclusions.mark_dead(only),
            [first, second] if !self.exclusions.rows.is_empty() => {
                self.exclusions.get_row_mut(first).insert(second);
                self.exclusions.get_row_mut(second).insert(first);
            }
            _ => _ = self.cores.insert(core.clone()),
        }
        core
    }

    fn find_cached_core(&self, features: &[Feature]) -> Option<Vec<Feature>> {
        if let Some(&dead) =
            features.iter().find(|&&feature| self.exclusions.dead_features.has_bit(feature))
        {
            return Some(vec![dead]);
        }
        for (index, &first) in features.iter().enumerate() {
            let excluded = self.get_excluded_features(first);
            if let Some(&second) =
                features[index + 1..].iter().find(|&&feature| excluded.has_bit(feature))
            {
                return Some(vec![first.min(second), first.max(second)]);
            }
        }
        if self.cores.is_empty() {
            return None;
        }
        let sorted = features.iter().copied().sorted().collect_vec();
        if sorted.len() > MAX_SUBSET_LOOKUP_LENGTH {
            return self.cores.get(&sorted).cloned();
        }
        let mut subset = Vec::with_capacity(sorted.len());
        (1u64..1 << sorted.len()).filter(|subset_mask| subset_mask.count_ones() > 1).find_map(
            |subset_mask| {
                subset.clear();
                subset.extend([subset_mask].iter_ones().map(|index| sorted[index as usize]));
                self.cores.get(&subset).cloned()
            },
        )
    }

    fn find_dead_features(&mut self) {
        let mut test = self.problem.initial_test.clone();
        let mut seen = test.bits.clone();
        for planned in self.problem.space.plan_tests(self.problem, &[], 0).unwrap_or_default() {
            planned.bits.iter_ones().for_each(|bit| seen.insert(bit));
        }
        for feature in 0..self.problem.feature_count as Feature {
            if seen.has_bit(feature) || self.problem.space.get_component(feature).is_none() {
                continue;
            }
            match self.solver.solve_near(&test, &[feature.into()], &[], false, &mut self.delta) {
                SolveResult::Sat => {
                    test.apply_delta(&self.delta);
                    self.delta.features.iter().for_each(|&changed| seen.insert(changed));
                }
                SolveResult::Unsat(_) => self.exclusions.dead_features.insert(feature),
                SolveResult::Unknown => {}
            }
        }
    }

    fn find_excluded_pairs(&mut self) {
        self.exclusions.rows = vec![None; self.problem.feature_count];
        let mut excluded = self.exclusions.dead_features.clone();
        for feature in 0..self.problem.feature_count as Feature {
            if self.problem.space.get_component(feature).is_none()
                || self.exclusions.dead_features.has_bit(feature)
            {
                continue;
            }
            excluded.fill(0);
            self.solver.collect_exclusions(feature, &mut excluded);
            for other in excluded.iter_ones() {
                self.exclusions.get_row_mut(feature).insert(other);
                self.exclusions.get_row_mut(other).insert(feature);
            }
        }
    }
}

impl ExclusionTable {
    /// Returns the bit set of features known never to hold with `feature`, including the dead ones.
    pub fn get_excluded_features(&self, feature: Feature) -> &[u64] {
        self.rows.get(feature as usize).and_then(Option::as_deref).unwrap_or(&self.dead_features)
    }

    /// Returns the bit set of the features that no valid test contains.
    pub fn dead_features(&self) -> &[u64] {
        &self.dead_features
    }

    fn get_row_mut(&mut self, feature: Feature) -> &mut [u64] {
        self.rows[feature as usize].get_or_insert_with(|| self.dead_features.clone())
    }

    fn mark_dead(&mut self, feature: Feature) {
        self.dead_features.insert(feature);
        self.rows.iter_mut().flatten().for_each(|row| row.insert(feature));
    }
}

/// Minimizes the unsatisfiable `core` by deletion, down to `min_length` assumptions.
///
/// `find_core` returns an unsatisfiable subsequence of its argument, or `None` if it proves none.
pub fn minimize_core(
    mut core: Vec<Assumption>,
    min_length: usize,
    mut find_core: impl FnMut(Vec<Assumption>) -> Option<Vec<Assumption>>,
) -> Vec<Assumption> {
    // An assumption that a core needs is in each of its subcores, so the prefix never changes.
    let mut needed_count = 0;
    while needed_count < core.len() && core.len() > min_length {
        match find_core([&core[..needed_count], &core[needed_count + 1..]].concat()) {
            Some(subcore) => core = subcore,
            None => needed_count += 1,
        }
    }
    core
}
