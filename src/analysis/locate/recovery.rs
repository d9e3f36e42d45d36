//! Constructs tests that cover the entities that failing, skipped and flaky tests have masked.

use std::sync::Arc;

use itertools::Itertools;

use super::restricted_space::RestrictedSpace;
use super::tuning::{MAX_MINIMIZED_ENTITIES, RECOVERY_WORK_BUDGET};
use crate::base::error::Result;
use crate::generate::construct::construct_suite;
use crate::generate::minimize::Minimizer;
use crate::generate::settings::{Effort, Monitor, SeedTest, Settings};
use crate::problem::{Assumption, Feature, Problem, TestAssignment};
use crate::solver::testability::TestabilityChecker;

/// Returns tests that satisfy no conjunction in `forbidden`, and that cover all that such tests
/// can add to the non-empty `passing_tests`.
pub fn construct_missing_tests(
    problem: &Problem,
    passing_tests: &[&TestAssignment],
    forbidden: Vec<Vec<Assumption>>,
    seed: u64,
) -> Result<Vec<TestAssignment>> {
    let space = Arc::new(RestrictedSpace::new(problem, forbidden));
    let restricted = Problem { space, initial_test: passing_tests[0].clone(), ..problem.clone() };
    let seed_tests = passing_tests.iter().map(|&test| SeedTest {
        test: test.clone(),
        fixed_assumptions: build_exact_condition(problem, test),
    });
    let settings = Settings {
        seed,
        effort: Effort::Fast,
        seed_tests: seed_tests.collect(),
        work_budget: Some(RECOVERY_WORK_BUDGET),
        ..Settings::default()
    };
    let monitor = Monitor::default();
    let mut tests = construct_suite(&restricted, &settings, &monitor)?.tests;
    // The minimizer is called directly, since `Effort::Counted` would also search for a lower bound.
    // It does not run on a graph, where it would lengthen the paths.
    let target_size = passing_tests.len() + 1;
    if tests.len() > target_size
        && problem.count_entities() <= MAX_MINIMIZED_ENTITIES
        && problem.layout.graph.is_none()
    {
        let checker = TestabilityChecker::new(&restricted);
        let minimized = Minimizer::new(&restricted, checker.exclusions(), &settings, &monitor)
            .minimize_suite(tests.clone(), target_size);
        if restricted.space.find_invalid_test(&minimized).is_none() {
            tests = minimized;
        }
    }
    Ok(tests.split_off(passing_tests.len()))
}

/// Returns the assumptions that only tests with exactly the features of `test` satisfy.
pub fn build_exact_condition(problem: &Problem, test: &TestAssignment) -> Vec<Assumption> {
    let features = 0..problem.feature_count as Feature;
    features.map(|feature| Assumption { feature, holds: test.has_feature(feature) }).collect_vec()
}
