//! Determines whether an option can be absent from a test, which decides what an empty cell means.

use itertools::Itertools;

use crate::problem::{Assumption, Feature, Problem, SolveResult, TestDelta};

/// Returns the assumption that `feature` is false.
pub(super) fn assume_false(feature: Feature) -> Assumption {
    Assumption { feature, holds: false }
}

/// Returns `false` if it is proven that every test has a value in the column at `column_index`.
pub(super) fn can_be_absent(problem: &Problem, column_index: usize) -> bool {
    let column = &problem.layout.columns[column_index];
    column.is_optional && {
        let assumptions = column.features.clone().map(assume_false).collect_vec();
        let (base, delta) = (&problem.initial_test, &mut TestDelta::default());
        let result =
            problem.space.create_solver().solve_near(base, &assumptions, &[], false, delta);
        !matches!(result, SolveResult::Unsat(_))
    }
}
