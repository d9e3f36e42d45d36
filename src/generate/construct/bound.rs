//! Lower bounds on the size of any complete suite.
//!
//! Each bound follows from a set of pairwise incompatible testable entities, or from a theorem
//! about covering arrays. An entity counts as testable only if a known valid test covers it.

use std::borrow::Cow;

use itertools::Itertools;

use super::clique;
use super::sizes::count_binary_pairwise_rows;
use super::tuning::{
    BOUND_CANDIDATE_SETS, BOUND_COLUMN_SETS, BOUND_COUNTING_WORK, BOUND_EXTRA_COLUMNS,
    BOUND_SAMPLED_BLOCKS,
};
use crate::base::bits::BitSlice;
use crate::generate::cover::Conjunction;
use crate::problem::{FamilyShape, FeatureRange, Problem, TestAssignment};
use crate::solver::testability::TestabilityChecker;

/// Returns the larger of the maximum number of covered combinations in one column set and the bound
/// for the unconstrained columns.
pub fn compute_counting_bound(problem: &Problem, tests: &[TestAssignment], index: usize) -> usize {
    let free_column_bound =
        problem.families.iter().map(|family| compute_free_column_bound(problem, &family.shape));
    let free_column_bound = free_column_bound.max().unwrap_or(0);
    if index == 1 && problem.to_array_problem().as_unconstrained_array().is_some() {
        return free_column_bound;
    }
    let distinct: Cow<[TestAssignment]> =
        if index > 1 { tests.iter().unique().cloned().collect() } else { tests.into() };
    free_column_bound.max(
        find_largest_column_set(problem, &distinct)
            .iter()
            .map(|(_, test_count)| index.min(*test_count))
            .sum(),
    )
}

/// Returns a bound from a clique search, which is tighter where constraints make entities
/// incompatible.
pub fn compute_clique_bound(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    tests: &[TestAssignment],
) -> usize {
    let initial_clique =
        find_largest_column_set(problem, tests).into_iter().map(|(entity, _)| entity);
    clique::find_clique_size(problem, checker, tests, initial_clique.collect())
}

/// Returns the covered entities of the column set that has the most, each with its number of
/// covering tests.
fn find_largest_column_set(
    problem: &Problem,
    tests: &[TestAssignment],
) -> Vec<(Conjunction, usize)> {
    let sibling_values = problem.build_sibling_values();
    let mut seen = vec![0; problem.initial_test.bits.len()];
    for test in tests {
        seen.union_with(&test.bits);
    }
    let count_seen = |range: &FeatureRange| seen.iter_ones_in(range.clone()).count();
    // The largest subrange of `range` whose features are mutually exclusive.
    let find_exclusive_range = |range: &FeatureRange| {
        let get_sibling_range = |feature: u32| match &sibling_values[feature as usize] {
            column if column.is_empty() => feature..feature + 1,
            column => column.start.max(range.start)..column.end.min(range.end),
        };
        let next =
            |last: &FeatureRange| (last.end < range.end).then(|| get_sibling_range(last.end));
        std::iter::successors(Some(get_sibling_range(range.start)), next)
            .max_by_key(count_seen)
            .unwrap_or_default()
    };
    let column_sets = problem.families.iter().flat_map(|family| match &family.shape {
        FamilyShape::Tuples { groups, strength } => {
            let largest = groups
                .iter()
                .map(find_exclusive_range)
                .k_largest_by_key(strength + BOUND_EXTRA_COLUMNS, count_seen);
            largest.combinations(*strength).take(BOUND_CANDIDATE_SETS).collect_vec()
        }
        FamilyShape::Blocks(blocks) => {
            let stride = blocks.len().div_ceil(BOUND_SAMPLED_BLOCKS).max(1);
            blocks
                .iter()
                .step_by(stride)
                .map(|ranges| ranges.iter().map(find_exclusive_range).collect())
                .collect()
        }
    });
    let max_sets = BOUND_COLUMN_SETS.min(BOUND_COUNTING_WORK / tests.len().max(1)).max(1);
    let count_combinations = |column_set: &Vec<FeatureRange>| {
        column_set.iter().map(count_seen).fold(1, usize::saturating_mul)
    };
    let list_covered_entities = |column_set: Vec<FeatureRange>| {
        let entity = |test: &TestAssignment| -> Option<Conjunction> {
            column_set.iter().map(|range| test.bits.find_first_in(range)).collect()
        };
        let entities = tests.iter().filter_map(entity).sorted_unstable();
        entities.dedup_with_count().map(|(test_count, entity)| (entity, test_count)).collect_vec()
    };
    column_sets
        .k_largest_by_key(max_sets, count_combinations)
        .map(list_covered_entities)
        .max_by_key(Vec::len)
        .unwrap_or_default()
}

/// Returns the bound for the unconstrained columns: fixing a value in each of the t - 2 largest
/// leaves a pairwise array of the others.
fn compute_free_column_bound(problem: &Problem, shape: &FamilyShape) -> usize {
    let FamilyShape::Tuples { groups, strength } = shape else { return 0 };
    let sibling_values = problem.build_sibling_values();
    let is_free = |group: &&FeatureRange| {
        problem.space.get_component(group.start).is_none()
            && sibling_values[group.start as usize] == **group
    };
    let levels = groups.iter().filter(is_free).map(FeatureRange::len).sorted().rev().collect_vec();
    if levels.len() < *strength {
        return 0;
    }
    let (fixed, rest) = levels.split_at(strength.saturating_sub(2));
    let largest = rest.iter().take(*strength - fixed.len()).product::<usize>();
    let binary_count = rest.iter().filter(|&&level| level >= 2).count();
    let pairwise_bound = if *strength >= 2 && binary_count >= 2 {
        count_binary_pairwise_rows(binary_count)
    } else {
        0
    };
    fixed.iter().product::<usize>() * largest.max(pairwise_bound)
}
