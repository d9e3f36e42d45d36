//! Finds the values and test cases that no test can have.

use rustc_hash::FxHashSet;

use super::Model;
use crate::base::term::Term;
use crate::problem::{Feature, SolveResult, TestAssignment, TestDelta};

impl Model {
    /// Returns the values that no valid test has. `tests` are valid tests, whose values need no
    /// solver call.
    pub(crate) fn find_dead_values(&self, tests: &[TestAssignment]) -> Vec<Feature> {
        let columns = self.problem.layout.columns.iter();
        let implicit_values: FxHashSet<_> = self
            .program
            .hints
            .implicit_values
            .iter()
            .map(|(option, value)| (option, value))
            .collect();
        let declared_features = columns.flat_map(|column| {
            let is_declared = |value: &Term| !implicit_values.contains(&(&column.option, value));
            let pairs = column.features.clone().zip(&column.values);
            pairs.filter_map(move |(feature, value)| is_declared(value).then_some(feature))
        });
        self.find_dead_features(declared_features, tests)
    }

    /// Returns the test cases that can run in no valid test.
    pub(crate) fn find_dead_test_cases(&self, tests: &[TestAssignment]) -> Vec<&Term> {
        let runs = &self.problem.layout.test_cases;
        let dead = self.find_dead_features(runs.iter().map(|run| run.1), tests);
        runs.iter().filter(|run| dead.contains(&run.1)).map(|run| &run.0).collect()
    }

    fn find_dead_features(
        &self,
        features: impl Iterator<Item = Feature>,
        tests: &[TestAssignment],
    ) -> Vec<Feature> {
        let problem = &self.problem;
        let constrained =
            features.filter(|&feature| problem.space.get_component(feature).is_some());
        let (mut solver, mut delta) = (None, TestDelta::default());
        let mut is_dead = |feature: Feature| {
            let solver = solver.get_or_insert_with(|| problem.space.create_solver());
            // For a conditional option, a test with any of its values is the closest starting
            // point.
            let column = problem.layout.find_column(feature);
            let base = tests
                .iter()
                .find(|test| column.is_some_and(|column| column.find_value(test).is_some()));
            let result = solver.solve_assumptions(
                base.unwrap_or(&problem.initial_test),
                None,
                &[feature.into()],
                &mut delta,
            );
            matches!(result, SolveResult::Unsat(_))
        };
        constrained
            .filter(|&feature| {
                !tests.iter().any(|test| test.has_feature(feature)) && is_dead(feature)
            })
            .collect()
    }
}
