//! Resets each cell to its option's default value where the coverage does not need another.

use itertools::Itertools;

use super::editor::SuiteEditor;
use crate::generate::settings::{Monitor, Settings};
use crate::problem::{Assumption, Feature, Problem, SolveResult, TestAssignment, TestDelta};
use crate::solver::testability::TestabilityChecker;

/// Changes one cell at a time, until no further cell outside the seed tests can be reset.
pub fn apply_default_values(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    tests: &mut [TestAssignment],
    settings: &Settings,
    monitor: &Monitor,
) {
    let layout = &problem.layout;
    if layout.default_values.is_empty() {
        return;
    }
    let slots = settings.seed_tests.len()..tests.len();
    let (mut editor, mut delta) =
        (SuiteEditor::new(problem, tests, settings.index), TestDelta::default());
    // Returns whether the cell of `default` in test `slot` was reset.
    let mut reset_cell = |slot: usize, default: Feature| {
        let test = &editor.tests()[slot];
        if test.has_feature(default) {
            return false;
        }
        let assumptions = layout.columns.iter().filter_map(|column| {
            if column.features.contains(&default) { Some(default) } else { column.find_value(test) }
        });
        let assumptions = assumptions.map(Assumption::from).collect_vec();
        checker.solver_mut().solve_near(test, &assumptions, &[], true, &mut delta)
            == SolveResult::Sat
            && editor.try_apply_delta(slot, &delta)
    };
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (slot, &default) in slots.clone().rev().cartesian_product(&layout.default_values) {
            has_changed |= !monitor.is_stopped() && reset_cell(slot, default);
        }
    }
}
