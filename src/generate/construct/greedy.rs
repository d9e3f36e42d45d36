//! The native maximizer: packs uncovered entities into a test, then hill-climbs one feature at a
//! time.

use itertools::Itertools;

use super::stepwise::{self, MaximizationStep};
use super::tuning::{
    FAST_HILL_CLIMB_WORK, GREEDY_POOL_CAPACITY, HILL_CLIMB_ROUNDS, HILL_CLIMB_WORK,
    MAX_FAILED_INSERTIONS,
};
use crate::base::bits::{BitSlice, count_words};
use crate::generate::cover::{
    Conjunction, CoverageMatrix, CoverageScanner, EntityIndex, ScanScope,
};
use crate::generate::settings::{Effort, Monitor, Settings};
use crate::problem::{
    Assumption, Feature, FeatureRange, Problem, SolveResult, TestAssignment, TestDelta,
};
use crate::solver::testability::{TestabilityChecker, TestabilityResult};

/// Appends to `tests` until every testable entity is covered.
pub fn complete_suite(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    tests: Vec<TestAssignment>,
    settings: &Settings,
    monitor: &Monitor,
) -> Vec<TestAssignment> {
    let mut maximizer = GreedyMaximizer::new(problem, settings.effort);
    let mut base = problem.initial_test.clone();
    let empty_matrix = CoverageMatrix::new(problem.feature_count, 1, &[]);
    let maximize = |checker: &mut TestabilityChecker, step: MaximizationStep| {
        let mut test = maximizer.pack_goals(checker, &base, step.goals)?;
        let goal_index;
        let objective = match step.full_objective {
            Some(full_objective) => full_objective,
            None => {
                let goals = step.goals.iter().map(|goal| &goal[..]);
                goal_index = EntityIndex::from_entities(goals, problem.feature_count);
                (&goal_index, &empty_matrix)
            }
        };
        maximizer.hill_climb(checker, &mut test, objective, None, step.random);
        base = test.clone();
        Some(test)
    };
    stepwise::complete_suite(
        problem,
        checker,
        tests,
        (settings, monitor),
        GREEDY_POOL_CAPACITY,
        maximize,
    )
}

/// Returns the seed tests, with their unassigned options chosen to maximize coverage.
pub fn complete_seed_tests(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    settings: &Settings,
) -> Vec<TestAssignment> {
    let mut tests =
        settings.seed_tests.iter().map(|seed_test| seed_test.test.clone()).collect_vec();
    if tests.is_empty() {
        return tests;
    }
    let (mut maximizer, entity_index) =
        (GreedyMaximizer::new(problem, settings.effort), EntityIndex::new(problem));
    let mut matrix = CoverageMatrix::new(problem.feature_count, settings.index, &tests);
    let mut random = fastrand::Rng::with_seed(settings.seed);
    for (slot, (test, seed_test)) in tests.iter_mut().zip(&settings.seed_tests).enumerate() {
        matrix.deactivate(slot);
        maximizer.hill_climb(
            checker,
            test,
            (&entity_index, &matrix),
            Some(&seed_test.fixed_assumptions),
            &mut random,
        );
        matrix.push(test);
    }
    tests
}

struct GreedyMaximizer<'a> {
    problem: &'a Problem,
    sibling_values: Vec<FeatureRange>,
    scanner: CoverageScanner,
    delta: TestDelta,
    work_budget: u64,
}

impl<'a> GreedyMaximizer<'a> {
    fn new(problem: &'a Problem, effort: Effort) -> Self {
        let (scanner, delta) = Default::default();
        let work_budget =
            if effort == Effort::Fast { FAST_HILL_CLIMB_WORK } else { HILL_CLIMB_WORK };
        Self {
            problem,
            sibling_values: problem.build_sibling_values(),
            scanner,
            delta,
            work_budget,
        }
    }

    /// Returns a test near `base` that covers the first testable goal and each later goal that is
    /// compatible with those already added.
    fn pack_goals(
        &mut self,
        checker: &mut TestabilityChecker,
        base: &TestAssignment,
        goals: &[Conjunction],
    ) -> Option<TestAssignment> {
        let mut goals = goals.iter().peekable();
        let mut test = loop {
            match checker.check_testability_near(base, goals.peek()?) {
                TestabilityResult::Testable(test) => break test,
                TestabilityResult::Untestable(_) => goals.next(),
                TestabilityResult::Undecided => return None,
            };
        };
        let word_count = count_words(self.problem.feature_count);
        let (mut pinned, mut excluded): (Box<[u64]>, Box<[u64]>) =
            (vec![0; word_count].into(), vec![0; word_count].into());
        let mut failed_insertions = 0;
        for goal in goals {
            if goal.iter().any(|&feature| excluded.has_bit(feature)) {
                continue;
            }
            if !test.has_all_features(goal) {
                if failed_insertions == MAX_FAILED_INSERTIONS || checker.is_known_untestable(goal) {
                    continue;
                }
                let assumptions =
                    goal.iter().map(|&feature| Assumption::from(feature)).collect_vec();
                match checker.solver_mut().solve_near(
                    &test,
                    &assumptions,
                    &pinned,
                    true,
                    &mut self.delta,
                ) {
                    SolveResult::Sat => test.apply_delta(&self.delta),
                    SolveResult::Unsat(core) => {
                        failed_insertions += 1;
                        checker.record_core(core);
                        continue;
                    }
                    SolveResult::Unknown => {
                        failed_insertions += 1;
                        continue;
                    }
                }
            }
            for &feature in goal.iter().filter(|&&feature| !pinned.has_bit(feature)) {
                excluded.union_with(checker.get_excluded_features(feature));
                let sibling_values = self.sibling_values[feature as usize].clone();
                sibling_values
                    .filter(|&sibling| sibling != feature)
                    .for_each(|sibling| excluded.insert(sibling));
            }
            goal.iter().for_each(|&feature| pinned.insert(feature));
        }
        Some(test)
    }

    /// Sets each feature that increases the number of undercovered entities in `test`. The
    /// assumptions in `fixed` and the test's walk are preserved if `fixed` is given.
    fn hill_climb(
        &mut self,
        checker: &mut TestabilityChecker,
        test: &mut TestAssignment,
        objective: (&EntityIndex, &CoverageMatrix),
        fixed: Option<&[Assumption]>,
        random: &mut fastrand::Rng,
    ) {
        let features = 0..self.problem.feature_count as Feature;
        let mut features =
            features.filter(|&feature| objective.0.contains_feature(feature)).collect_vec();
        let mut assumptions = fixed.unwrap_or_default().to_vec();
        let path = fixed.and_then(|_| self.problem.space.decode_walk(test));
        let get_work = |scanner: &CoverageScanner, checker: &mut TestabilityChecker| {
            scanner.work + checker.solver_mut().get_work_units()
        };
        let work_limit = get_work(&self.scanner, checker) + self.work_budget;
        for _ in 0..HILL_CLIMB_ROUNDS {
            random.shuffle(&mut features);
            let mut has_improved = false;
            for &feature in &features {
                if get_work(&self.scanner, checker) > work_limit {
                    return;
                }
                if test.has_feature(feature)
                    || checker.exclusions().dead_features().has_bit(feature)
                {
                    continue;
                }
                assumptions.push(feature.into());
                let outcome = match &path {
                    Some(path) => checker.solver_mut().solve_on_walk(
                        test,
                        path,
                        &assumptions,
                        &mut self.delta,
                    ),
                    None => checker.solver_mut().solve_near(
                        test,
                        &assumptions,
                        &[],
                        true,
                        &mut self.delta,
                    ),
                };
                assumptions.pop();
                if outcome == SolveResult::Sat && self.compute_gain(test, objective) > 0 {
                    test.apply_delta(&self.delta);
                    has_improved = true;
                }
            }
            if !has_improved {
                return;
            }
        }
    }

    /// Returns the net change in the number of undercovered entities that `test` covers if
    /// `self.delta` is applied.
    fn compute_gain(
        &mut self,
        test: &TestAssignment,
        (entity_index, matrix): (&EntityIndex, &CoverageMatrix),
    ) -> i64 {
        let mut bits = test.bits.clone();
        let mut count_containing = |bits: &[u64], feature| {
            let scope =
                ScanScope { within: Some(bits), containing: Some(feature), ..ScanScope::default() };
            self.scanner.count_undercovered(entity_index, matrix, scope) as i64
        };
        let mut gain = 0;
        for &lost in self.delta.features.iter().filter(|&&feature| test.has_feature(feature)) {
            gain -= count_containing(&bits, lost);
            bits.remove(lost);
        }
        for &gained in self.delta.features.iter().filter(|&&feature| !test.has_feature(feature)) {
            bits.insert(gained);
            gain += count_containing(&bits, gained);
        }
        gain
    }
}
