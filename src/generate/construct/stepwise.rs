//! Iterated maximum coverage: repeatedly adds the test that covers the most uncovered entities.

use itertools::Itertools;

use super::pool::EntityPool;
use crate::base::call_context::check_interrupt;
use crate::generate::cover::{
    Conjunction, CoverageMatrix, CoverageScanner, EntityIndex, ScanScope,
};
use crate::generate::settings::{Monitor, Progress, Settings};
use crate::problem::{Problem, TestAssignment};
use crate::solver::testability::{TestabilityChecker, TestabilityResult};

/// The input of one call to a maximizer, which returns one test.
pub struct MaximizationStep<'a> {
    /// Uncovered entities, in random order. Some may be untestable.
    pub goals: &'a [Conjunction],
    /// The entity index and the current suite. Set if the objective includes uncovered entities
    /// that are not in `goals`.
    pub full_objective: Option<(&'a EntityIndex, &'a CoverageMatrix)>,
    pub random: &'a mut fastrand::Rng,
}

/// Appends to `tests` until every testable entity is covered. `default_capacity` bounds the entity
/// pool unless `settings.coverage_max_entities` is set. A test returned by `maximize` must cover at
/// least one uncovered entity.
pub fn complete_suite(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    mut tests: Vec<TestAssignment>,
    (settings, monitor): (&Settings, &Monitor),
    default_capacity: usize,
    mut maximize: impl FnMut(&mut TestabilityChecker, MaximizationStep) -> Option<TestAssignment>,
) -> Vec<TestAssignment> {
    let entity_index = EntityIndex::new(problem);
    let mut matrix = CoverageMatrix::new(problem.feature_count, settings.index, &tests);
    let mut random = fastrand::Rng::with_seed(settings.seed);
    let capacity = settings.coverage_max_entities.unwrap_or(default_capacity);
    let capacity = capacity.max(settings.max_entities.unwrap_or(1));
    let mut pool = EntityPool::new(&entity_index, capacity, &mut random);
    let (mut scanner, mut covered) = (CoverageScanner::default(), 0);
    while !monitor.is_stopped() {
        check_interrupt();
        pool.refill_entities(&entity_index, &matrix, checker, settings.index);
        if pool.entities.is_empty() {
            break;
        }
        random.shuffle(&mut pool.entities);
        let goal_count = settings.max_entities.unwrap_or(usize::MAX).min(pool.entities.len());
        let goals = &pool.entities[..goal_count];
        let is_partial = settings.max_entities.is_none() && !pool.is_exhaustive();
        let full_objective = is_partial.then_some((&entity_index, &matrix));
        let is_new =
            |test: &TestAssignment| settings.index == 1 || !matrix.contains_row(&test.bits);
        let found =
            maximize(checker, MaximizationStep { goals, full_objective, random: &mut random })
                .filter(is_new);
        let Some(test) = found
            .or_else(|| solve_goals_individually(checker, &mut pool, goal_count, &matrix, &tests))
        else {
            continue;
        };
        if monitor.on_progress.is_some() {
            let scope = ScanScope { within: Some(&test.bits), ..ScanScope::default() };
            covered += scanner.count_undercovered(&entity_index, &matrix, scope);
            let entities = problem.count_entities() as u64 * settings.index as u64;
            monitor.report_progress(Progress::Covering {
                tests: tests.len() + 1,
                covered,
                entities,
            });
        }
        matrix.push(&test);
        tests.push(test);
    }
    tests
}

/// Solves for each of the first `goal_count` pool entities separately, and returns a test for the
/// first testable one. This fallback distinguishes untestable entities from an exhausted maximizer
/// budget.
fn solve_goals_individually(
    checker: &mut TestabilityChecker,
    pool: &mut EntityPool,
    goal_count: usize,
    matrix: &CoverageMatrix,
    tests: &[TestAssignment],
) -> Option<TestAssignment> {
    for goal_index in 0..goal_count {
        let goal = pool.entities[goal_index].clone();
        let covering_tests =
            matrix.find_covering_slots(&goal).map(|slot| &tests[slot as usize]).collect_vec();
        match if covering_tests.is_empty() {
            checker.check_testability(&goal)
        } else {
            checker.find_distinct_test(&goal, &covering_tests)
        } {
            TestabilityResult::Testable(test) => return Some(test),
            TestabilityResult::Untestable(_) if checker.is_known_untestable(&goal) => {}
            TestabilityResult::Untestable(_) | TestabilityResult::Undecided => {
                pool.skip_entity(goal)
            }
        }
    }
    None
}
