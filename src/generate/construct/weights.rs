//! Makes the frequencies of an option's values proportional to their weights, as far as the
//! coverage allows. It runs on the final suite, so it applies to every engine and never adds a
//! test.
//!
//! The objective is to minimize the sum of `count² / weight` over the values of weighted options.

use std::cmp::Reverse;

use itertools::Itertools;

use super::editor::SuiteEditor;
use super::tuning::{MAX_REPLACEMENT_CANDIDATES, MAX_WEIGHTING_ROUNDS};
use crate::base::bits::BitSlice;
use crate::generate::settings::{Monitor, Settings};
use crate::problem::{
    Assumption, Column, FamilyShape, Feature, FeatureRange, Problem, SolveResult, TestAssignment,
    TestDelta,
};
use crate::solver::testability::TestabilityChecker;

/// A smaller decrease of the objective is treated as a rounding error.
const MIN_OBJECTIVE_DECREASE: f64 = 1e-12;

/// Applies `settings.weights` to `tests`, and returns whether any test changed.
pub fn apply_weights(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    tests: &mut [TestAssignment],
    settings: &Settings,
    monitor: &Monitor,
) -> bool {
    if settings.weights.is_empty() {
        return false;
    }
    let mut frequencies = ValueFrequencies::new(problem, tests, &settings.weights);
    let (columns, mut has_changed) = (frequencies.weighted_columns.clone(), false);
    for column in columns.iter().filter(|column| is_symmetric(problem, column, settings)) {
        has_changed |= frequencies.permute_values(column, tests);
    }
    let mut editor = SuiteEditor::new(problem, tests, settings.index);
    for _ in 0..MAX_WEIGHTING_ROUNDS {
        let mut has_improved = false;
        // The last tests cover the least, so they have the most free cells.
        for (slot, column) in (0..editor.tests().len()).rev().cartesian_product(&columns) {
            if monitor.is_stopped() {
                return has_changed;
            }
            let seed_test = settings.seed_tests.get(slot);
            let fixed = seed_test.map_or(&[][..], |seed_test| &seed_test.fixed_assumptions);
            has_improved |= frequencies.improve_cell(&mut editor, checker, (slot, column), fixed);
            has_changed |= has_improved;
        }
        if !has_improved {
            break;
        }
    }
    has_changed
}

/// Returns whether every permutation of the values of `column` preserves validity, the entities and
/// the seed tests.
fn is_symmetric(problem: &Problem, column: &Column, settings: &Settings) -> bool {
    let FeatureRange { start, end } = column.features;
    let has_all_or_none = |range: &FeatureRange| {
        range.end <= start || end <= range.start || (range.start <= start && end <= range.end)
    };
    let mut fixed = settings.seed_tests.iter().flat_map(|seed_test| &seed_test.fixed_assumptions);
    problem.is_column_unconstrained(column)
        && !fixed.any(|assumption| column.features.contains(&assumption.feature))
        && problem.families.iter().all(|family| match &family.shape {
            FamilyShape::Tuples { groups, .. } => groups.iter().all(has_all_or_none),
            FamilyShape::Blocks(blocks) => blocks.iter().flatten().all(has_all_or_none),
        })
}

struct ValueFrequencies<'a> {
    problem: &'a Problem,
    weights: &'a [u32],
    /// The columns in which some value has a weight other than 1.
    weighted_columns: Vec<&'a Column>,
    /// For each value of a weighted column, the number of tests that have it.
    counts: Vec<u32>,
}

impl<'a> ValueFrequencies<'a> {
    fn new(problem: &'a Problem, tests: &[TestAssignment], weights: &'a [u32]) -> Self {
        let is_weighted =
            |column: &&Column| column.features.clone().any(|value| weights[value as usize] != 1);
        let weighted_columns = problem.layout.columns.iter().filter(is_weighted).collect_vec();
        let mut counts = vec![0; problem.feature_count];
        for (test, column) in tests.iter().cartesian_product(&weighted_columns) {
            column.find_value(test).into_iter().for_each(|value| counts[value as usize] += 1);
        }
        Self { problem, weights, weighted_columns, counts }
    }

    /// Permutes the values of a symmetric `column` so that a higher weight has at least the same
    /// count. Returns whether any value changed.
    fn permute_values(&mut self, column: &Column, tests: &mut [TestAssignment]) -> bool {
        let get_weight = |value: &Feature| self.weights[*value as usize];
        let get_count = |value: &Feature| self.counts[*value as usize];
        let values = column.features.clone();
        let by_count = values.clone().sorted_by_key(|v| Reverse((get_count(v), get_weight(v))));
        let by_weight = values.sorted_by_key(|v| Reverse((get_weight(v), get_count(v))));
        // For each value, its replacement and its count.
        let replacements =
            by_count.zip(by_weight).sorted().map(|(old, new)| (new, get_count(&old)));
        let replacements = replacements.collect_vec();
        let mut has_changed = false;
        for test in tests {
            let old = column.find_value(test).expect("an unconstrained column has a value");
            let (new, _) = replacements[(old - column.features.start) as usize];
            test.bits.remove(old);
            test.bits.insert(new);
            has_changed |= old != new;
        }
        replacements.into_iter().for_each(|(new, count)| self.counts[new as usize] = count);
        has_changed
    }

    /// Replaces the value of `column` in test `slot` if that lowers the objective, keeps the
    /// coverage and satisfies `fixed`. Returns whether it was replaced.
    fn improve_cell(
        &mut self,
        editor: &mut SuiteEditor,
        checker: &mut TestabilityChecker,
        (slot, column): (usize, &Column),
        fixed: &[Assumption],
    ) -> bool {
        let Some(old) = column.find_value(&editor.tests()[slot]) else { return false };
        let decreases = column.features.clone().map(|new| (self.compute_decrease(old, new), new));
        let candidates = decreases
            .filter(|&(decrease, _)| decrease > MIN_OBJECTIVE_DECREASE)
            .k_largest_by(MAX_REPLACEMENT_CANDIDATES, |first, second| first.0.total_cmp(&second.0));
        if candidates.len() == 0 || fixed.contains(&old.into()) || editor.is_critical(slot, old) {
            return false;
        }
        let test = editor.tests()[slot].clone();
        let (walk, mut delta) = (self.problem.space.decode_walk(&test), TestDelta::default());
        for (_, new) in candidates {
            let assumptions = [&[new.into()], fixed].concat();
            let solver = checker.solver_mut();
            let result = match &walk {
                Some(walk) => solver.solve_on_walk(&test, walk, &assumptions, &mut delta),
                None => solver.solve_near(&test, &assumptions, &[], true, &mut delta),
            };
            if result == SolveResult::Sat
                && self.compute_total_decrease(&test, &delta) > MIN_OBJECTIVE_DECREASE
                && editor.try_apply_delta(slot, &delta)
            {
                for &feature in &delta.features {
                    let count = &mut self.counts[feature as usize];
                    *count =
                        count.saturating_add_signed(if test.has_feature(feature) { -1 } else { 1 });
                }
                return true;
            }
        }
        false
    }

    /// Returns the decrease of the objective if one test has the value `new` instead of `old`.
    fn compute_decrease(&self, old: Feature, new: Feature) -> f64 {
        let [old_count, new_count] = [old, new].map(|value| f64::from(self.counts[value as usize]));
        let [old_weight, new_weight] =
            [old, new].map(|value| f64::from(self.weights[value as usize].max(1)));
        (2.0 * old_count - 1.0) / old_weight - (2.0 * new_count + 1.0) / new_weight
    }

    /// Sums the decrease over the weighted columns in which `delta` replaces a value of `test`.
    fn compute_total_decrease(&self, test: &TestAssignment, delta: &TestDelta) -> f64 {
        let gained = delta.features.iter().copied().filter(|&feature| !test.has_feature(feature));
        let decreases = gained.filter_map(|new| {
            let column = self.weighted_columns.iter().find(|one| one.features.contains(&new))?;
            Some(self.compute_decrease(column.find_value(test)?, new))
        });
        decreases.sum()
    }
}
