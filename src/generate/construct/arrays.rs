//! Constructs the initial suite of a standard covering array with mFIPOG, algebra, or both.

use std::time::Instant;

use itertools::Itertools;

use super::initial_suite::InitialSuite;
use super::tuning::{
    ACCEPTED_MIXED_SIZE_RATIO, ACCEPTED_UNIFORM_SIZE_RATIO, ESTIMATE_MARGIN,
    MAX_ALGEBRAIC_SIZE_RATIO, MAX_GREEDY_EXTENSION_ENTITIES, MAX_MINIMIZABLE_ALGEBRAIC_TESTS,
};
use super::{cphf, greedy, mfipog};
use crate::base::error::{Error, Result};
use crate::base::limits::{ARRAY_TESTS, FAMILY_COLUMN_SETS, FAMILY_VALUES};
use crate::generate::cover::{CoverageMatrix, CoverageScanner, EntityIndex, ScanScope};
use crate::generate::settings::{Effort, Engine, Monitor, Progress, Settings};
use crate::problem::{Problem, TestAssignment};
use crate::solver::testability::TestabilityChecker;

/// Returns whether `auto` should use an array engine for `problem`.
pub fn is_suitable(problem: &Problem, settings: &Settings) -> bool {
    problem.to_array_problem().get_array_strength().is_some()
        && !has_stepwise_limits(settings)
        && (settings.seed_tests.is_empty()
            || problem.count_entities() > MAX_GREEDY_EXTENSION_ENTITIES)
}

/// Returns a complete suite that starts with the seed tests, or a partial one if `monitor` stops it.
pub fn construct_initial_suite(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<InitialSuite> {
    let array_problem = problem.to_array_problem();
    check_engine_applies(&array_problem, settings)?;
    let mut suite = construct_array(&array_problem, checker, settings, monitor)?;
    if !settings.seed_tests.is_empty() {
        let kept = greedy::complete_seed_tests(problem, checker, settings);
        suite.tests = append_contributing_tests(problem, kept, suite.tests, monitor);
        suite.certificate = None;
    }
    if settings.index > 1 {
        let (kept, tests) = (settings.seed_tests.len(), std::mem::take(&mut suite.tests));
        let tests = tests[..kept].iter().chain(tests[kept..].iter().unique()).cloned().collect();
        suite.tests = greedy::complete_suite(problem, checker, tests, settings, monitor);
        suite.certificate = None;
    } else if let Some(supplement) = problem.to_supplement() {
        suite.tests = greedy::complete_suite(&supplement, checker, suite.tests, settings, monitor);
    }
    Ok(suite)
}

/// Returns an error with the reason if `settings.engine` cannot solve `problem`.
fn check_engine_applies(problem: &Problem, settings: &Settings) -> Result<()> {
    let is_algebraic = settings.engine == Engine::Cphf;
    let name = if is_algebraic { "cphf" } else { "mfipog" };
    let reason = if problem.get_array_strength().is_none() {
        "only covers all t-tuples of one set of options, and this model asks for something else"
            .into()
    } else if has_stepwise_limits(settings) {
        "does not make one test at a time, so the limits on entities and steps do not apply".into()
    } else if is_algebraic && !problem.is_unconstrained() {
        "only serves models without constraints, conditional options or other choices".into()
    } else if is_algebraic && cphf::estimate_size(problem).is_none() {
        format!(
            "is limited to {FAMILY_VALUES} values of an option, {ARRAY_TESTS} tests and \
             {FAMILY_COLUMN_SETS} sets of t options"
        )
    } else {
        return Ok(());
    };
    Err(Error::new(format!("the {name} engine {reason}"))
        .help("`--engine auto` picks one that fits"))
}

fn has_stepwise_limits(settings: &Settings) -> bool {
    settings.max_entities.or(settings.coverage_max_entities).is_some()
        || settings.step_time_limit.is_some()
}

/// The selection and order of the array engines. If both run, the smaller array is used.
enum ArrayStrategy {
    MfipogOnly,
    /// mFIPOG runs only if the algebraic array has more than `accepted_size` tests.
    AlgebraFirst {
        estimated_size: usize,
        accepted_size: f64,
    },
    /// The algebraic array is built only if `estimated_size` is close to mFIPOG's actual size.
    MfipogFirst {
        estimated_size: usize,
    },
}

fn choose_strategy(problem: &Problem, settings: &Settings) -> ArrayStrategy {
    let estimated_size = match (settings.engine, cphf::estimate_size(problem)) {
        (Engine::Auto, Some(estimated_size)) => estimated_size,
        (Engine::Cphf, Some(estimated_size)) => {
            return ArrayStrategy::AlgebraFirst { estimated_size, accepted_size: f64::INFINITY };
        }
        _ => return ArrayStrategy::MfipogOnly,
    };
    let (mfipog_size, lower_bound) = mfipog::estimate_size(problem);
    let accepted_size = if problem.layout.iter_levels().all_equal() {
        lower_bound.max(ACCEPTED_UNIFORM_SIZE_RATIO * mfipog_size)
    } else {
        lower_bound.max(ACCEPTED_MIXED_SIZE_RATIO * mfipog_size)
    };
    let is_unlikely_to_be_accepted = estimated_size as f64 > ESTIMATE_MARGIN * accepted_size;
    if estimated_size as f64 > MAX_ALGEBRAIC_SIZE_RATIO * mfipog_size {
        ArrayStrategy::MfipogOnly
    } else if settings.effort == Effort::Fast && is_unlikely_to_be_accepted {
        ArrayStrategy::MfipogFirst { estimated_size }
    } else {
        ArrayStrategy::AlgebraFirst { estimated_size, accepted_size }
    }
}

fn construct_array(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<InitialSuite> {
    let run_algebra =
        |estimated_size| construct_algebraic_array(problem, settings, monitor, estimated_size);
    let mut run_mfipog = || {
        let tests = mfipog::construct_array(problem, checker, settings.seed, &monitor.stop)?;
        Ok(InitialSuite { tests, engine: Engine::Mfipog, certificate: None })
    };
    let (by_mfipog, by_algebra) = match choose_strategy(problem, settings) {
        ArrayStrategy::MfipogOnly => return run_mfipog(),
        ArrayStrategy::AlgebraFirst { estimated_size, accepted_size } => {
            match run_algebra(estimated_size) {
                Some(suite) if suite.tests.len() as f64 <= accepted_size => return Ok(suite),
                by_algebra => (run_mfipog()?, by_algebra),
            }
        }
        ArrayStrategy::MfipogFirst { estimated_size } => {
            let by_mfipog = run_mfipog()?;
            if estimated_size as f64 >= ESTIMATE_MARGIN * by_mfipog.tests.len() as f64 {
                return Ok(by_mfipog);
            }
            (by_mfipog, run_algebra(estimated_size))
        }
    };
    // After a stop, mFIPOG's array may be incomplete.
    let is_better =
        |suite: &InitialSuite| suite.tests.len() < by_mfipog.tests.len() || monitor.is_stopped();
    Ok(by_algebra.filter(is_better).unwrap_or(by_mfipog))
}

/// Returns an algebraic array, or `None` if `monitor` stops the search before one exists.
fn construct_algebraic_array(
    problem: &Problem,
    settings: &Settings,
    monitor: &Monitor,
    estimated_size: usize,
) -> Option<InitialSuite> {
    let build = |effort| cphf::construct_array(problem, effort, settings.seed, &monitor.stop);
    // A timed search may run for hours, so a fast array is built first as a fallback for an
    // interrupt.
    let is_final = settings.seed_tests.is_empty() && settings.index == 1;
    let is_timed = matches!(settings.effort, Effort::Until(_));
    let fallback = (is_final && is_timed).then(|| build(Effort::Fast)).flatten().inspect(|array| {
        let lower_bound = super::bound::compute_counting_bound(problem, &array.tests, 1);
        monitor.report_progress(Progress::Complete { tests: array.tests.len(), lower_bound });
    });
    let array = build(split_time_limit(settings.effort, estimated_size)).or(fallback)?;
    Some(InitialSuite { tests: array.tests, engine: Engine::Cphf, certificate: array.certificate })
}

/// Returns the effort for the algebraic search, leaving part of a time limit for the minimizer.
fn split_time_limit(effort: Effort, estimated_size: usize) -> Effort {
    let Effort::Until(deadline) = effort else { return effort };
    let remaining = deadline.saturating_duration_since(Instant::now());
    Effort::Until(
        deadline
            - remaining / if estimated_size <= MAX_MINIMIZABLE_ALGEBRAIC_TESTS { 2 } else { 8 },
    )
}

/// Returns `kept` followed by each test of `others` that covers a new entity.
fn append_contributing_tests(
    problem: &Problem,
    mut kept: Vec<TestAssignment>,
    others: Vec<TestAssignment>,
    monitor: &Monitor,
) -> Vec<TestAssignment> {
    let (entity_index, mut scanner) = (EntityIndex::new(problem), CoverageScanner::default());
    let mut matrix = CoverageMatrix::new(problem.feature_count, 1, &kept);
    for test in others {
        let scope = ScanScope { within: Some(&test.bits), ..ScanScope::default() };
        if monitor.is_stopped() || scanner.has_undercovered(&entity_index, &matrix, scope) {
            matrix.push(&test);
            kept.push(test);
        }
    }
    kept
}
