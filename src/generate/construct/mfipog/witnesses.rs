//! Maintains a valid test, the *witness*, for each partial row, which proves that the row can be
//! completed.
//!
//! A value that the witness already contains is accepted at no cost. A value that an assigned cell
//! excludes, or that completes a known forbidden tuple, is rejected without solving. Any other
//! value goes to the solver, which updates the witness or returns a new forbidden tuple.

use itertools::Itertools;

use super::columns::{ColumnOrder, Value};
use super::constraints::ConstraintChecker;
use super::forbidden::{ExtensionPhase, ForbiddenTuples};
use super::rows::PartialRows;
use super::tuning::{
    MAX_EXCLUSIONS_PER_GAIN, MAX_FORBIDDEN_TUPLE_LENGTH, MAX_REJECTIONS_PER_TUPLE,
};
use crate::base::bits::{BitSlice, count_words};
use crate::problem::{Assumption, Feature, Problem, SolveResult, TestAssignment, TestDelta};
use crate::solver::testability::{TestabilityChecker, TestabilityResult};

pub struct WitnessChecker<'a, 'p> {
    pub tests: Vec<TestAssignment>,
    problem: &'a Problem,
    columns: &'a ColumnOrder,
    testability: &'a mut TestabilityChecker<'p>,
    /// For each column, whether no constraint involves it.
    is_free: Vec<bool>,
    value_by_feature: Vec<Value>,
    /// For each row, the features of its constrained cells, and the features that those exclude.
    assigned_features: Vec<u64>,
    excluded_features: Vec<u64>,
    words_per_row: usize,
    forbidden: ForbiddenTuples,
    /// The constrained features of the current tuple, and its cached testability result.
    tuple: Vec<Feature>,
    tuple_result: Option<TestabilityResult>,
    rejection_count: usize,
    assumptions: Vec<Assumption>,
    delta: TestDelta,
}

impl<'a, 'p> WitnessChecker<'a, 'p> {
    pub fn new(
        problem: &'a Problem,
        columns: &'a ColumnOrder,
        testability: &'a mut TestabilityChecker<'p>,
    ) -> Self {
        let mut value_by_feature = vec![0; problem.feature_count];
        (0..)
            .zip(&columns.features)
            .for_each(|(value, &feature)| value_by_feature[feature as usize] = value);
        let is_free =
            |&source: &usize| problem.is_column_unconstrained(&problem.layout.columns[source]);
        Self {
            tests: Vec::new(),
            problem,
            columns,
            testability,
            is_free: columns.sources.iter().map(is_free).collect(),
            value_by_feature,
            assigned_features: Vec::new(),
            excluded_features: Vec::new(),
            words_per_row: count_words(problem.feature_count),
            forbidden: ForbiddenTuples::new(columns.features.len()),
            tuple: Vec::new(),
            tuple_result: None,
            rejection_count: 0,
            assumptions: Vec::new(),
            delta: TestDelta::default(),
        }
    }

    /// Returns whether `values` can be assigned to `row`. If so, updates the row's witness to
    /// contain them.
    fn try_assign(
        &mut self,
        phase: ExtensionPhase,
        rows: &PartialRows,
        row: usize,
        values: &[Value],
    ) -> bool {
        let Self { columns, testability, assumptions, delta, .. } = self;
        let (cells, witness) = (rows.get_row(row), &mut self.tests[row]);
        let assigned_features =
            &self.assigned_features[row * self.words_per_row..][..self.words_per_row];
        let new_values = || {
            values
                .iter()
                .filter(|&&value| !self.is_free[columns.get_column(value)] && !cells.has_bit(value))
        };
        assumptions.clear();
        for &value in new_values() {
            let feature = columns.features[value as usize];
            if self.excluded_features[row * self.words_per_row..].has_bit(feature) {
                return false;
            }
            assumptions.push(feature.into());
        }

        if !assumptions.iter().all(|assumption| witness.has_feature(assumption.feature)) {
            let row_contains = |value| cells.has_bit(value) || values.contains(&value);
            if new_values().any(|&value| self.forbidden.completes_tuple(phase, value, row_contains))
            {
                return false;
            }
            match testability.solver_mut().solve_near(
                witness,
                assumptions,
                assigned_features,
                true,
                delta,
            ) {
                SolveResult::Sat => witness.apply_delta(delta),
                result => {
                    if let SolveResult::Unsat(core) = result {
                        self.learn_core(row, core);
                    }
                    self.rejection_count += 1;
                    return false;
                }
            }
        }
        for index in 0..self.assumptions.len() {
            self.record_feature(row, self.assumptions[index].feature);
        }
        true
    }

    /// Returns whether `value` would exclude many more of the row's possible values than its
    /// `gain`. The vertical step packs the tuples of such values into fewer rows.
    fn is_too_restrictive(&self, row: usize, value: Value, gain: u64) -> bool {
        let max_exclusions =
            self.columns.get_sibling_values(value).len() as u64 + MAX_EXCLUSIONS_PER_GAIN * gain;
        let excluded =
            self.testability.get_excluded_features(self.columns.features[value as usize]);
        let newly_excluded = excluded
            .iter()
            .zip(&self.excluded_features[row * self.words_per_row..])
            .map(|(excluded_word, known_word)| excluded_word & !known_word);
        newly_excluded
            .filter(|&newly_excluded| newly_excluded != 0)
            .map(|newly_excluded| u64::from(newly_excluded.count_ones()))
            .sum::<u64>()
            > max_exclusions
    }

    fn record_feature(&mut self, row: usize, feature: Feature) {
        self.assigned_features[row * self.words_per_row..].insert(feature);
        self.excluded_features[row * self.words_per_row..]
            .union_with(self.testability.get_excluded_features(feature));
    }

    fn learn_core(&mut self, row: usize, core: Vec<Assumption>) {
        // Assigned cells never change, so this value stays excluded from the row.
        if let Ok(only) =
            core.iter().filter(|assumption| self.assumptions.contains(assumption)).exactly_one()
        {
            self.excluded_features[row * self.words_per_row..].insert(only.feature);
        }
        if core.len() <= MAX_FORBIDDEN_TUPLE_LENGTH {
            let tuple = core
                .iter()
                .map(|assumption| self.value_by_feature[assumption.feature as usize])
                .sorted();
            self.forbidden.insert(&tuple.collect_vec());
        }
        // The testability checker minimizes each core, which costs more than it saves for longer
        // cores.
        if core.len() <= 2 {
            self.testability.record_core(core);
        }
    }

    fn check_current_tuple(&mut self) -> &TestabilityResult {
        self.tuple_result.get_or_insert_with(|| {
            let base = self.tests.last().unwrap_or(&self.problem.initial_test);
            self.testability.check_testability_near(base, &self.tuple)
        })
    }
}

impl ConstraintChecker for WitnessChecker<'_, '_> {
    fn begin_tuple(&mut self, tuple: &[Value]) -> bool {
        let constrained =
            tuple.iter().filter(|&&value| !self.is_free[self.columns.get_column(value)]);
        self.tuple.clear();
        self.tuple.extend(constrained.map(|&value| self.columns.features[value as usize]));
        (self.tuple_result, self.rejection_count) = (None, 0);
        !self.testability.is_known_untestable(&self.tuple)
    }

    fn try_assign_tuple(&mut self, rows: &PartialRows, row: usize, tuple: &[Value]) -> bool {
        self.try_assign(ExtensionPhase::Vertical, rows, row, tuple)
    }

    fn try_assign_value(
        &mut self,
        rows: &PartialRows,
        row: usize,
        value: Value,
        gain: u64,
    ) -> bool {
        self.is_free[self.columns.get_column(value)]
            || !self.is_too_restrictive(row, value, gain)
                && self.try_assign(ExtensionPhase::Horizontal, rows, row, &[value])
    }

    fn should_try_more_rows(&mut self) -> bool {
        // After the first rejection, check whether the tuple itself is untestable.
        self.rejection_count == 0
            || self.rejection_count < MAX_REJECTIONS_PER_TUPLE
                && matches!(self.check_current_tuple(), TestabilityResult::Testable(_))
    }

    fn try_add_row(&mut self) -> bool {
        self.check_current_tuple();
        let Some(TestabilityResult::Testable(witness)) = self.tuple_result.take() else {
            return false;
        };
        let start = self.assigned_features.len();
        self.assigned_features.resize(start + self.words_per_row, 0);
        self.excluded_features.extend(self.testability.exclusions().dead_features());
        for index in 0..self.tuple.len() {
            self.record_feature(self.tests.len(), self.tuple[index]);
        }
        self.tests.push(witness);
        true
    }

    fn find_forced_value(&self, row: usize, column: usize) -> Option<Value> {
        let source = &self.problem.layout.columns[self.columns.sources[column]];
        if self.is_free[column] || source.is_optional {
            return None;
        }
        let excluded_features = &self.excluded_features[row * self.words_per_row..];
        let is_possible =
            |&value: &Value| !excluded_features.has_bit(self.columns.features[value as usize]);
        self.columns.get_values(column).filter(is_possible).exactly_one().ok()
    }
}
