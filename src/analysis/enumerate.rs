//! Enumerates entities. Random tests prove most of them testable, and the solver decides the rest.

use std::ops::ControlFlow;

use itertools::Itertools;
use rayon::prelude::*;

use crate::analysis::verify::{self, Counts, CoverageResult, EntityStatus};
use crate::base::bits::BitSlice;
use crate::base::call_context::suspend_call;
use crate::generate::construct::mfipog;
use crate::generate::cover::{CoverageMatrix, CoverageScanner, EntityIndex, ScanScope};
use crate::problem::{Entity, Feature, Problem, SolveResult, TestAssignment, TestDelta};
use crate::solver::testability::TestabilityChecker;

/// Tests are sampled in batches of at least `MIN_BATCH_SIZE`, until there are `MAX_SAMPLE_SIZE`.
const MIN_BATCH_SIZE: usize = 64;
const MAX_SAMPLE_SIZE: usize = 4_096;
/// The number of independent chains in a batch. It is fixed, so that results do not depend on the
/// thread count.
const CHAIN_COUNT: usize = 4;
/// The maximum number of random features that are requested for one test.
const MAX_RANDOM_FEATURES: usize = 8_192;

/// Whether any test can cover an entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Testability {
    /// At least one valid test covers the entity.
    Testable,
    /// It is proved that no valid test covers the entity.
    Untestable,
    /// A solver reached its limit without a result.
    Undecided,
}

/// Calls `visitor` with each entity and its testability, in order, until it returns `Break`.
pub fn visit_entities(
    problem: &Problem,
    oracle: &mut TestabilityChecker,
    mut visitor: impl FnMut(&Entity, Testability) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let tests = sample_tests(problem, oracle);
    verify::visit_entities(problem, &tests, oracle, 1, |entity, status| {
        let testability = match status {
            EntityStatus::Covered | EntityStatus::Missing => Testability::Testable,
            EntityStatus::Untestable => Testability::Untestable,
            EntityStatus::Undecided => Testability::Undecided,
        };
        visitor(entity, testability)
    })
}

/// Counts the entities by testability. The `covered` counts of the result are unspecified.
pub fn count_entities(problem: &Problem) -> CoverageResult {
    if problem.to_array_problem().as_unconstrained_array().is_some() {
        let testable = problem.count_entities() as u64;
        return CoverageResult {
            criteria: vec![Counts { testable, ..Counts::default() }],
            ..<_>::default()
        };
    }
    let mut oracle = TestabilityChecker::new(problem);
    let tests = sample_tests(problem, &mut oracle);
    verify::measure_coverage(problem, &tests, &mut oracle, 1)
}

/// Samples random tests until a further test would save less solver work than it costs.
fn sample_tests(problem: &Problem, oracle: &mut TestabilityChecker) -> Vec<TestAssignment> {
    let array_problem = problem.to_array_problem();
    if array_problem.as_unconstrained_array().is_some() {
        return Vec::new();
    }
    // Sampling misses rare pairs of a tightly constrained model, while mFIPOG covers them directly.
    if array_problem.get_array_strength() == Some(2)
        && let Ok(array) = mfipog::construct_array(&array_problem, oracle, 0, &Default::default())
    {
        return array;
    }
    if let Some(planned) = problem.space.plan_tests(problem, &[], 0) {
        return planned;
    }
    let catalogue = EntityIndex::new(problem);
    let features = (0..problem.feature_count as Feature)
        .filter(|&feature| catalogue.contains_feature(feature));
    let features = features.collect_vec();
    let get_column_range =
        |&feature: &Feature| problem.layout.find_column(feature).map(|column| &column.features);
    let choices = features
        .chunk_by(|previous, next| {
            get_column_range(previous).is_some_and(|range| range.contains(next))
        })
        .collect_vec();
    let mut tests = Vec::new();
    while tests.len() < MAX_SAMPLE_SIZE {
        let (start, batch_size) =
            (tests.last().unwrap_or(&problem.initial_test), MIN_BATCH_SIZE.max(tests.len() / 2));
        let seeds = (tests.len()..tests.len() + CHAIN_COUNT).into_par_iter();
        let call = suspend_call();
        let chains = seeds.map(|seed| {
            call.run_job(|| {
                sample_chain(problem, choices.clone(), start, seed as u64, batch_size / CHAIN_COUNT)
            })
        });
        let batch: Vec<Vec<TestAssignment>> = chains.collect();
        drop(call);
        tests.extend(batch.into_iter().flatten());
        let (last_test, others) = tests.split_last().expect("a batch has tests");
        let cover = CoverageMatrix::new(problem.feature_count, 1, others);
        let scope = ScanScope { within: Some(&last_test.bits), ..ScanScope::default() };
        // One solver call per uncovered entity is now cheaper than a further random test.
        if CoverageScanner::default().count_undercovered(&catalogue, &cover, scope)
            <= features.len() as u64 / 8
        {
            break;
        }
    }
    tests
}

/// Returns `test_count` tests, starting from `start`. Each is derived from the previous one by
/// requesting a random feature from each of `choices`, which is an option's values or a single
/// other feature.
fn sample_chain(
    problem: &Problem,
    mut choices: Vec<&[Feature]>,
    start: &TestAssignment,
    seed: u64,
    test_count: usize,
) -> Vec<TestAssignment> {
    let (mut solver, mut random) = (problem.space.create_solver(), fastrand::Rng::with_seed(seed));
    let (mut test, mut change, sibling_values) =
        (start.clone(), TestDelta::default(), problem.build_sibling_values());
    let sample_test = || {
        random.shuffle(&mut choices);
        for features in choices.iter().take(MAX_RANDOM_FEATURES) {
            let feature = features[random.usize(..features.len())];
            if problem.space.get_component(feature).is_none() {
                sibling_values[feature as usize]
                    .clone()
                    .for_each(|sibling| test.bits.remove(sibling));
                test.bits.insert(feature);
            } else if !test.has_feature(feature)
                && solver.solve_near(&test, &[feature.into()], &[], true, &mut change)
                    == SolveResult::Sat
            {
                test.apply_delta(&change);
            }
        }
        test.clone()
    };
    std::iter::repeat_with(sample_test).take(test_count).collect()
}
