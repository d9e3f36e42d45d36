//! Extends a suite that has results, by covering again what its failing tests masked.

use itertools::Itertools;

use crate::analysis::locate::{build_exact_condition, construct_missing_tests};
use crate::api::model::Model;
use crate::base::error::{Error, Result};
use crate::base::formatting::format_count;
use crate::generate::construct::{self, Construction};
use crate::generate::settings::{Effort, Monitor, SeedTest, Settings};
use crate::output::suite::RowMetadata;
use crate::problem::{Problem, TestAssignment};

/// Constructs a suite in which the seed tests that did not pass keep their positions, but cover
/// nothing. `row_metadata` has the results of the leading seed tests.
pub fn construct_with_masked_seed_tests(
    model: &Model,
    mut settings: Settings,
    row_metadata: &[RowMetadata],
    monitor: &Monitor,
) -> Result<Construction> {
    let is_masked = |index: usize| row_metadata.get(index).is_some_and(RowMetadata::is_masked);
    let seed_count = settings.seed_tests.len();
    let seed_tests = std::mem::take(&mut settings.seed_tests).into_iter().enumerate();
    let (masked, covering): (Vec<_>, Vec<_>) = seed_tests.partition(|&(index, _)| is_masked(index));
    settings.seed_tests = covering.into_iter().map(|(_, seed_test)| seed_test).collect();
    if let Some(max_tests) = settings.max_tests.as_mut().filter(|_| !masked.is_empty()) {
        if *max_tests <= seed_count {
            let kept = format_count(seed_count, "test");
            let message =
                format!("{kept} must be kept, so the limit of {max_tests} allows no new test");
            return Err(Error::new(message));
        }
        *max_tests -= masked.len();
    }
    let mut construction = construct::construct_suite(&model.problem, &settings, monitor)?;
    if !masked.is_empty() && settings.max_tests.is_none() && settings.index == 1 {
        let masked_tests = masked.iter().map(|(_, seed_test)| &seed_test.test);
        replace_repeated_tests(&model.problem, &mut construction, masked_tests, settings, monitor)?;
    }
    construction.lower_bound += masked.len();
    for (index, seed_test) in masked {
        construction.tests.insert(index, seed_test.test);
        if !construction.dont_care_columns.is_empty() {
            construction.dont_care_columns.insert(index, Vec::new());
        }
    }
    Ok(construction)
}

/// The smallest cover of what a test masked is often that test, which would fail again. This
/// replaces each added copy of one of `masked_tests`, unless no other test can cover its entities.
fn replace_repeated_tests<'a>(
    problem: &Problem,
    construction: &mut Construction,
    masked_tests: impl Iterator<Item = &'a TestAssignment>,
    mut settings: Settings,
    monitor: &Monitor,
) -> Result<()> {
    let (seed_tests, added_tests) = construction.tests.split_at(settings.seed_tests.len());
    let mut forbidden = masked_tests.map(|test| build_exact_condition(problem, test)).collect_vec();
    for test in seed_tests {
        let condition = build_exact_condition(problem, test);
        forbidden.retain(|other| *other != condition);
    }
    let is_new =
        |test: &&TestAssignment| !forbidden.contains(&build_exact_condition(problem, test));
    let kept_tests = seed_tests.iter().chain(added_tests.iter().filter(is_new)).collect_vec();
    if kept_tests.is_empty() || kept_tests.len() == construction.tests.len() || monitor.is_stopped()
    {
        return Ok(());
    }
    let replacements = construct_missing_tests(problem, &kept_tests, forbidden, settings.seed)?;
    let to_seed_test = |test: &TestAssignment| SeedTest {
        test: test.clone(),
        fixed_assumptions: build_exact_condition(problem, test),
    };
    settings.seed_tests = kept_tests.into_iter().chain(&replacements).map(to_seed_test).collect();
    settings.effort = Effort::Fast;
    let lower_bound = construction.lower_bound;
    *construction = construct::construct_suite(problem, &settings, monitor)?;
    construction.lower_bound = lower_bound;
    Ok(())
}
