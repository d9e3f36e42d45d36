//! Özsaygın's method: each test is an answer set that clingo finds by optimizing a `#maximize`
//! statement.

use std::time::Instant;

use itertools::Itertools;

use super::stepwise::{self, MaximizationStep};
use super::tuning::ASP_STEP_CONFLICTS;
use crate::base::error::{Error, Result};
use crate::generate::settings::{Monitor, Settings};
use crate::grounding::asp::{ClingoSolver, is_literal_true};
use crate::problem::{Assumption, Problem, SolveResult, TestAssignment, TestDelta};
use crate::solver::testability::TestabilityChecker;

pub fn complete_suite(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    tests: Vec<TestAssignment>,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Vec<TestAssignment>> {
    let Some((rules, literals)) = problem.space.get_ground_program() else {
        return Err(Error::new(
            "the asp engine needs the path as ASP, and these walks are searched natively",
        )
        .help("use the greedy engine, or load the model with `Options::path_in_asp`"));
    };
    let maximize = |checker: &mut TestabilityChecker, step: MaximizationStep| {
        let goals = step.goals.iter();
        let goals =
            goals.map(|goal| goal.iter().map(|&feature| literals[feature as usize]).collect());
        let deadline = settings.step_time_limit.and_then(|limit| Instant::now().checked_add(limit));
        let should_continue =
            || !monitor.is_stopped() && deadline.is_none_or(|deadline| Instant::now() < deadline);
        let conflict_limit = settings.step_time_limit.is_none().then_some(ASP_STEP_CONFLICTS);
        let seed = step.random.u32(..1 << 30);
        let assignment = ClingoSolver::maximize_goals(
            rules,
            &goals.collect_vec(),
            conflict_limit,
            seed,
            &should_continue,
        )?;
        let assumptions = literals.iter().zip(0..);
        let assumptions = assumptions.map(|(&literal, feature)| Assumption {
            feature,
            holds: is_literal_true(&assignment, literal),
        });
        let (mut test, mut delta) = (problem.initial_test.clone(), TestDelta::default());
        let result = checker.solver_mut().solve_near(
            &test,
            &assumptions.collect_vec(),
            &[],
            false,
            &mut delta,
        );
        test.apply_delta(&delta);
        (result == SolveResult::Sat && step.goals.iter().any(|goal| test.has_all_features(goal)))
            .then_some(test)
    };
    Ok(stepwise::complete_suite(problem, checker, tests, (settings, monitor), usize::MAX, maximize))
}
