//! Constructs a verified suite: an engine's initial suite, then minimization, ordering and
//! verification.

mod arrays;
mod asp;
mod bound;
mod clique;
pub mod cphf;
mod defaults;
mod dont_care;
mod editor;
mod engine;
mod greedy;
mod initial_suite;
pub mod mfipog;
mod order;
mod pool;
mod requirements;
mod sizes;
mod stepwise;
mod tuning;
mod weights;

use std::borrow::Cow;
use std::time::{Duration, Instant};

pub use engine::check_memory_limit;

use self::tuning::MAX_MINIMIZED_ALGEBRAIC_ENTITIES;
use crate::analysis::verify::{self, CoverageResult};
use crate::base::error::{Error, Result};
use crate::base::formatting::format_count;
use crate::generate::minimize::Minimizer;
use crate::generate::settings::{Effort, Engine, Monitor, Progress, Settings};
use crate::problem::{Problem, TestAssignment};
use crate::solver::testability::TestabilityChecker;

pub struct Construction {
    /// The seed tests, followed by the other tests in order of descending coverage gain.
    pub tests: Vec<TestAssignment>,
    /// For each test, its don't-care columns, sorted. Empty unless `Settings::dont_care` is set.
    pub dont_care_columns: Vec<Vec<usize>>,
    /// Whether a stop or the deadline ended the search for `dont_care_columns` early.
    pub is_dont_care_truncated: bool,
    /// The coverage measured by the independent verification.
    pub coverage: CoverageResult,
    /// A lower bound on the number of tests in a complete suite.
    pub lower_bound: usize,
    /// The engine that constructed the initial suite.
    pub engine: Engine,
    pub check_time: Duration,
}

/// Constructs a suite, and measures its validity and coverage with code independent of the engines.
pub fn construct_suite(
    problem: &Problem,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Construction> {
    let seed_count = settings.seed_tests.len();
    if let Some(max_tests) = settings.max_tests.filter(|&max_tests| max_tests < seed_count) {
        let seed_count = format_count(seed_count, "test");
        return Err(Error::new(format!(
            "{seed_count} must be kept, but the limit on tests is {max_tests}"
        )));
    }
    if settings.step_time_limit.is_some() && settings.engine != Engine::Asp {
        return Err(Error::new("--step-time-limit applies only to the `asp` engine")
            .help("add `--engine asp`, or limit the whole run with --time-limit"));
    }
    let overall_settings = settings;
    let settings = &*dont_care::reserve_time(settings);
    let mut checker = TestabilityChecker::new(problem);
    let initial_suite::InitialSuite { mut tests, engine, certificate } =
        engine::construct_initial_suite(problem, &mut checker, settings, monitor)?;
    let initial_size = tests.len();
    let mut lower_bound =
        bound::compute_counting_bound(problem, &tests, settings.index).max(seed_count);
    lower_bound = lower_bound.max(initial_size.min(1));

    let should_minimize = settings.effort != Effort::Fast && !monitor.is_stopped();
    if !monitor.is_stopped() {
        monitor.report_progress(Progress::Complete { tests: tests.len(), lower_bound });
    }
    let is_minimization_skipped =
        certificate.is_some() && problem.count_entities() > MAX_MINIMIZED_ALGEBRAIC_ENTITIES;
    if should_minimize && !is_minimization_skipped && tests.len() > lower_bound {
        lower_bound = lower_bound.max(bound::compute_clique_bound(problem, &mut checker, &tests));
        tests = Minimizer::new(problem, checker.exclusions(), settings, monitor)
            .minimize_suite(tests, lower_bound);
    }
    let max_tests = settings.max_tests.unwrap_or(usize::MAX);
    // A certificate refers to tests by index, so a certified array is not reordered.
    let mut certificate =
        certificate.filter(|_| tests.len() == initial_size && tests.len() <= max_tests);
    if certificate.is_none() {
        order::sort_by_gain(problem, &mut tests, settings);
    }
    if tests.len() > max_tests {
        tests = truncate_suite(problem, &mut checker, tests, max_tests, settings, monitor)?;
    }
    if settings.index == 1 {
        problem.space.shorten_walks(problem, &mut tests, seed_count);
    }
    defaults::apply_default_values(problem, &mut checker, &mut tests, settings, monitor);
    if weights::apply_weights(problem, &mut checker, &mut tests, settings, monitor) {
        certificate = None;
        order::sort_by_gain(problem, &mut tests, settings);
    }

    let (dont_care_columns, guaranteed, is_dont_care_truncated) = match settings.dont_care {
        true => dont_care::find_dont_care_cells(
            problem,
            &mut checker,
            &tests,
            overall_settings,
            monitor,
        ),
        false => Default::default(),
    };
    let check_start = Instant::now();
    if let Some(invalid) = problem.space.find_invalid_test(&tests) {
        return Err(Error::new(format!("test {} failed the built-in check", invalid + 1))
            .help("this is a fault in ucit; please report it with the model"));
    }
    let credited = if settings.dont_care { &guaranteed } else { &tests };
    let coverage = (certificate.filter(|_| settings.index == 1))
        .and_then(|certificate| verify::verify_certificate(problem, credited, &certificate))
        .unwrap_or_else(|| {
            verify::measure_coverage(problem, credited, &mut checker, settings.index)
        });
    let check_time = check_start.elapsed();
    Ok(Construction {
        tests,
        dont_care_columns,
        is_dont_care_truncated,
        coverage,
        lower_bound,
        engine,
        check_time,
    })
}

/// Reduces the sorted `tests` to `max_tests` tests, which cover as many requirements as possible
/// and then as many other entities.
fn truncate_suite(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    mut tests: Vec<TestAssignment>,
    max_tests: usize,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Vec<TestAssignment>> {
    let mut settings = Cow::Borrowed(settings);
    if let Some(requirements) = problem.to_requirements() {
        let own_settings = requirements::build_requirement_settings(&settings, monitor);
        let suite = construct_suite(&requirements, &own_settings, &Monitor::default())?;
        settings =
            Cow::Owned(requirements::pin_requirements(&requirements, suite.tests, &settings));
        tests.splice(..0, greedy::complete_seed_tests(problem, checker, &settings));
        order::sort_by_gain(problem, &mut tests, &settings);
    }
    if settings.effort != Effort::Fast && !monitor.is_stopped() {
        tests = Minimizer::new(problem, checker.exclusions(), &settings, monitor)
            .maximize_coverage(tests, max_tests);
        order::sort_by_gain(problem, &mut tests, &settings);
    }
    tests.truncate(max_tests);
    Ok(tests)
}
