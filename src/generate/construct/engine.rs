//! Selects and runs the engine that constructs the initial suite.

use super::initial_suite::InitialSuite;
use super::sizes::count_largest_combinations;
use super::{arrays, asp, greedy};
use crate::base::error::Result;
use crate::base::limits::MEMORY_MIB;
use crate::generate::settings::{Engine, Monitor, Settings};
use crate::problem::{Problem, TestAssignment};
use crate::solver::testability::TestabilityChecker;

/// Returns a complete suite that starts with the seed tests, or a partial one if `monitor` stops
/// it.
pub fn construct_initial_suite(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<InitialSuite> {
    if let Some((levels, strength)) = problem.to_array_problem().as_unconstrained_array() {
        check_memory_limit(&levels, strength)?;
    }
    let kept = || settings.seed_tests.iter().map(|kept| kept.test.clone()).collect::<Vec<_>>();
    let (engine, tests) = match settings.engine {
        Engine::Asp => {
            (Engine::Asp, asp::complete_suite(problem, checker, kept(), settings, monitor)?)
        }
        Engine::Auto if arrays::is_suitable(problem, settings) => {
            return arrays::construct_initial_suite(problem, checker, settings, monitor);
        }
        Engine::Auto | Engine::Greedy => {
            let mut tests = greedy::complete_seed_tests(problem, checker, settings);
            tests.extend(
                problem.space.plan_tests(problem, &tests, settings.seed).unwrap_or_default(),
            );
            (Engine::Greedy, greedy::complete_suite(problem, checker, tests, settings, monitor))
        }
        Engine::Mfipog | Engine::Cphf => {
            return arrays::construct_initial_suite(problem, checker, settings, monitor);
        }
    };
    Ok(InitialSuite { tests, engine, certificate: None })
}

/// Returns an error if even an optimal array of `levels` and `strength` would exceed the memory
/// limit.
pub fn check_memory_limit(levels: &[usize], strength: usize) -> Result<()> {
    let test_count = count_largest_combinations(levels, strength);
    let bytes = test_count
        .saturating_mul(size_of::<TestAssignment>() + levels.iter().sum::<usize>().div_ceil(8));
    if bytes <= MEMORY_MIB.get_bytes() {
        return Ok(());
    }
    let message = format!(
        "the suite needs at least {test_count} tests and {} MiB of memory, and the limit is {MEMORY_MIB} MiB",
        bytes.div_ceil(1 << 20)
    );
    Err(MEMORY_MIB
        .build_error_with_advice(message, "lower the strength, or give the options fewer values"))
}
