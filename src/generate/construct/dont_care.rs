//! Finds the don't-care cells: those that can take any values simultaneously while every test stays
//! valid and the suite stays complete.

use std::borrow::Cow;
use std::time::Instant;

use itertools::Itertools;

use super::tuning::{DONT_CARE_TIME_DIVISOR, MAX_DONT_CARE_COMBINATIONS};
use crate::base::bits::BitSlice;
use crate::generate::cover::{CoverageMatrix, CoverageScanner, EntityIndex, ScanScope};
use crate::generate::settings::{Effort, Monitor, Settings};
use crate::problem::{
    Assumption, Feature, FeatureRange, Problem, SolveResult, TestAssignment, TestDelta,
};
use crate::solver::testability::TestabilityChecker;

/// Returns the settings for the earlier phases, whose deadline leaves time for the don't-care
/// search.
pub fn reserve_time(settings: &Settings) -> Cow<'_, Settings> {
    match settings.effort {
        Effort::Until(deadline) if settings.dont_care => {
            let reserved =
                deadline.saturating_duration_since(Instant::now()) / DONT_CARE_TIME_DIVISOR;
            Cow::Owned(Settings { effort: Effort::Until(deadline - reserved), ..settings.clone() })
        }
        _ => Cow::Borrowed(settings),
    }
}

/// Returns each test's don't-care columns, each test without the features that some assignment of
/// those columns removes, and whether `monitor` or the deadline ended the search early.
pub fn find_dont_care_cells(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    tests: &[TestAssignment],
    settings: &Settings,
    monitor: &Monitor,
) -> (Vec<Vec<usize>>, Vec<TestAssignment>, bool) {
    let should_stop = || {
        monitor.is_stopped()
            || matches!(settings.effort, Effort::Until(deadline) if Instant::now() >= deadline)
    };
    let entity_index = EntityIndex::new(problem);
    let mut matrix = CoverageMatrix::new(problem.feature_count, settings.index, tests);
    let mut scanner = CoverageScanner::default();
    let (mut dont_cares, mut guaranteed) = (vec![Vec::new(); tests.len()], tests.to_vec());
    // The last tests contribute least, so they are processed first. Seed tests are not changed.
    for slot in (settings.seed_tests.len()..tests.len()).rev() {
        for (column, layout) in problem.layout.columns.iter().enumerate() {
            if should_stop() {
                return (dont_cares, guaranteed, true);
            }
            let Some(value) = layout.find_value(&tests[slot]) else {
                continue;
            };
            let mut is_needed = |feature: Feature| {
                let (within, containing) = (Some(matrix.get_row(slot)), Some(feature));
                let scope = ScanScope {
                    within,
                    containing,
                    excluded_slot: Some(slot),
                    ..ScanScope::default()
                };
                scanner.has_undercovered(&entity_index, &matrix, scope)
            };
            if layout.values.len() == 1 || is_needed(value) {
                continue;
            }
            let cells = dont_cares[slot].iter().copied().chain([column]).collect_vec();
            let Some(mut lost) = find_affected_features(problem, checker, &tests[slot], &cells)
            else {
                continue;
            };
            lost.retain(|&feature| guaranteed[slot].has_feature(feature));
            // Two tests that some assignment makes equal would count as one.
            let is_distinct = |other: usize| {
                let mut columns =
                    problem.layout.columns.iter().map(|column| column.features.clone());
                other == slot
                    || columns.any(|range| {
                        let pick =
                            |test_slot: usize| guaranteed[test_slot].bits.find_first_in(&range);
                        !range.contains(&value)
                            && pick(slot).zip(pick(other)).is_some_and(|(a, b)| a != b)
                    })
            };
            let stays_distinct = settings.index == 1 || (0..tests.len()).all(is_distinct);
            if stays_distinct && !lost.iter().any(|&feature| feature != value && is_needed(feature))
            {
                for feature in lost {
                    matrix.flip_feature(slot, feature);
                    guaranteed[slot].bits.remove(feature);
                }
                dont_cares[slot] = cells;
            }
        }
    }
    (dont_cares, guaranteed, false)
}

/// Returns the features that some assignment of `cells` removes from `test`, or `None` if an
/// assignment is invalid or changes another printed field. Only the last of `cells` is new.
fn find_affected_features(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    test: &TestAssignment,
    cells: &[usize],
) -> Option<Vec<Feature>> {
    let ranges =
        cells.iter().map(|&cell| problem.layout.columns[cell].features.clone()).collect_vec();
    let new_range = ranges.last()?.clone();
    let Some(group) = problem.space.get_component(new_range.start) else {
        return Some(test.bits.iter_ones_in(new_range).collect());
    };
    let is_in_component = |feature: Feature| problem.space.get_component(feature) == Some(group);
    let component_ranges: Vec<FeatureRange> =
        ranges.into_iter().filter(|range| is_in_component(range.start)).collect();
    if component_ranges.iter().map(FeatureRange::len).fold(1, usize::saturating_mul)
        > MAX_DONT_CARE_COMBINATIONS
    {
        return None;
    }
    let layout = &problem.layout;
    let printed = (layout.columns.iter().flat_map(|column| column.features.clone()))
        .chain(layout.test_cases.iter().chain(&layout.atoms).map(|named| named.1));
    let others = printed.filter(|feature| {
        is_in_component(*feature) && !component_ranges.iter().any(|range| range.contains(feature))
    });
    let others = others
        .map(|feature| Assumption { feature, holds: test.has_feature(feature) })
        .collect_vec();
    let (path, mut delta, mut lost) =
        (problem.space.decode_walk(test), TestDelta::default(), Vec::new());
    for combination in component_ranges.into_iter().multi_cartesian_product() {
        let assumptions = combination
            .into_iter()
            .map(Assumption::from)
            .chain(others.iter().copied())
            .collect_vec();
        let result = match &path {
            Some(path) => checker.solver_mut().solve_on_walk(test, path, &assumptions, &mut delta),
            None => checker.solver_mut().solve_near(test, &assumptions, &[], true, &mut delta),
        };
        if result != SolveResult::Sat {
            return None;
        }
        lost.extend(delta.features.iter().filter(|&&feature| test.has_feature(feature)));
    }
    Some(lost.into_iter().unique().collect())
}
