//! Finds a valid test that matches a row, and the features that every matching test has.

use itertools::Itertools;

use crate::base::bits::BitSlice;
use crate::problem::{
    Assumption, Feature, Problem, SolveResult, TestAssignment, TestDelta, TestSolver, Walk,
};

/// The constraints that one row of a suite file places on its test.
#[derive(Debug, Clone, Default)]
pub struct PartialAssignment {
    pub assumptions: Vec<Assumption>,
    pub walk: Option<Walk>,
    /// Assumptions implied by omitted parts of the row. They are dropped if the model contradicts
    /// them.
    pub default_assumptions: Vec<Assumption>,
    /// Indices of the don't-care columns.
    pub free_columns: Vec<usize>,
    /// Whether the row omits a list, such as the path or the atoms.
    pub has_omitted_lists: bool,
    /// Test cases that the row does not list, whether or not they could run.
    pub unscheduled_cases: Vec<Feature>,
}

/// The reason why no valid test was found for a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowRejection {
    /// The solver proved that no test matches the row.
    Contradiction,
    /// The search reached a resource limit.
    Undecided,
    /// The solver's test failed the solver-independent validation.
    FailedValidation,
}

pub struct RowChecker<'a> {
    problem: &'a Problem,
    solver: Box<dyn TestSolver + 'a>,
    delta: TestDelta,
}

impl PartialAssignment {
    /// Returns whether more than one test may match.
    pub fn is_partial(&self) -> bool {
        self.has_omitted_lists || !self.free_columns.is_empty()
    }
}

impl<'a> RowChecker<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self { problem, solver: problem.space.create_solver(), delta: TestDelta::default() }
    }

    /// Returns a valid matching test for each of `assignments`. Default assumptions that are
    /// satisfiable are moved into `assumptions`.
    pub fn complete_rows<'c>(
        &mut self,
        assignments: impl Iterator<Item = &'c mut PartialAssignment>,
    ) -> Vec<Result<TestAssignment, RowRejection>> {
        let mut tests = Vec::new();
        let results = assignments
            .map(|assignment| self.find_matching_test(assignment).map(|test| tests.push(test)))
            .collect_vec();
        let space = &self.problem.space;
        // Batch validation is faster and almost always succeeds; tests are validated singly only if
        // it fails.
        let are_valid = space.find_invalid_test(&tests).is_none();
        let mut tests = tests.into_iter();
        let mut take_next_test = |()| {
            tests
                .next()
                .filter(|test| are_valid || space.is_valid_test(test))
                .ok_or(RowRejection::FailedValidation)
        };
        results.into_iter().map(|result| result.and_then(&mut take_next_test)).collect()
    }

    /// Returns `test` without the features that another completion of `assignment` lacks, and
    /// without the unscheduled test cases. The result is valid only for counting coverage.
    pub fn compute_guaranteed_features(
        &mut self,
        test: TestAssignment,
        assignment: &mut PartialAssignment,
    ) -> TestAssignment {
        let mut guaranteed = test;
        if assignment.is_partial() {
            let test = guaranteed.clone();
            let mut stated = vec![0; test.bits.len()];
            assignment
                .assumptions
                .iter()
                .for_each(|assumption| stated[..].insert(assumption.feature));
            for feature in test.bits.iter_ones_in(0..self.problem.feature_count as Feature) {
                if guaranteed.has_feature(feature) && !stated.has_bit(feature) {
                    assignment.assumptions.push(Assumption { feature, holds: false });
                    match self.solve(&test, assignment) {
                        SolveResult::Unsat(_) => {}
                        SolveResult::Unknown => guaranteed.bits.remove(feature),
                        SolveResult::Sat => {
                            self.delta
                                .features
                                .iter()
                                .for_each(|&changed| guaranteed.bits.remove(changed));
                        }
                    }
                    assignment.assumptions.pop();
                }
            }
        }
        assignment.unscheduled_cases.iter().for_each(|&feature| guaranteed.bits.remove(feature));
        guaranteed
    }

    /// Returns a test that matches `assignment`. It has not been validated independently yet.
    fn find_matching_test(
        &mut self,
        assignment: &mut PartialAssignment,
    ) -> Result<TestAssignment, RowRejection> {
        if let Some(test) = self.build_unconstrained_test(assignment) {
            return Ok(test);
        }
        let stated_count = assignment.assumptions.len();
        // A default assumption could determine a don't-care cell, which would then count as
        // coverage.
        let default_assumptions = std::mem::take(&mut assignment.default_assumptions);
        assignment
            .assumptions
            .extend(default_assumptions.into_iter().filter(|_| assignment.free_columns.is_empty()));
        let mut result = self.solve(&self.problem.initial_test, assignment);
        if result != SolveResult::Sat && assignment.assumptions.len() > stated_count {
            assignment.assumptions.truncate(stated_count);
            assignment.has_omitted_lists = true;
            result = self.solve(&self.problem.initial_test, assignment);
        }
        match result {
            SolveResult::Unsat(_) => Err(RowRejection::Contradiction),
            SolveResult::Unknown => Err(RowRejection::Undecided),
            SolveResult::Sat => {
                let mut test = self.problem.initial_test.clone();
                test.apply_delta(&self.delta);
                let matches = assignment
                    .assumptions
                    .iter()
                    .all(|assumption| test.has_feature(assumption.feature) == assumption.holds);
                if matches { Ok(test) } else { Err(RowRejection::FailedValidation) }
            }
        }
    }

    /// Builds the test without the solver if `assignment` only sets values of unconstrained
    /// options.
    fn build_unconstrained_test(&self, assignment: &PartialAssignment) -> Option<TestAssignment> {
        let Problem { space, layout, initial_test: any_test, .. } = self.problem;
        let is_unconstrained_value = |assumption: &Assumption| {
            assumption.holds && space.get_component(assumption.feature).is_none()
        };
        if assignment.walk.is_some()
            || !assignment.default_assumptions.is_empty()
            || !assignment.assumptions.iter().all(is_unconstrained_value)
        {
            return None;
        }
        let (mut test, mut columns) = (any_test.clone(), layout.columns.iter());
        for assumption in &assignment.assumptions {
            let column = columns.find(|column| column.features.contains(&assumption.feature))?;
            test.bits.remove(column.find_value(any_test)?);
            test.bits.insert(assumption.feature);
        }
        Some(test)
    }

    fn solve(&mut self, base: &TestAssignment, assignment: &PartialAssignment) -> SolveResult {
        self.solver.solve_assumptions(
            base,
            assignment.walk.as_ref(),
            &assignment.assumptions,
            &mut self.delta,
        )
    }
}
