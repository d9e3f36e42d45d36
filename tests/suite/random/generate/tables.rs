//! Generates options under constraints, and computes their entities by enumerating all rows.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;
use ucit::Engine;

use super::dialects;
use super::formulas::Formula;
use super::table_model::{
    Assignment, ComparisonOperand, Dialect, TableColumn, TableCondition, TableModel, TableNames,
    ValueType,
};
use crate::random::case::{EntityKey, JsonRow, RandomCase, build_tuples};
use crate::random::sampling::SamplingExt;

/// The value index of each column, or `None` if the column is absent.
type Cells = Vec<Option<usize>>;

pub fn generate_case(
    dialect: Dialect,
    max_row_count: usize,
    model_rng: &mut Rng,
    style_rng: &mut Rng,
) -> RandomCase {
    let table = TableModel::generate(dialect, max_row_count, model_rng);
    let names = TableNames::generate(&table, dialect, style_rng);
    let (files, input) = dialects::format_model(&table, &names, dialect, style_rng);
    let tests = table.list_tests().collect_vec();
    RandomCase {
        files,
        input,
        engines: table.list_engines(),
        values: names.options.iter().cloned().zip(names.values.clone()).collect(),
        tests: tests.iter().map(|cells| table.compute_entities(cells, &tests, &names)).collect(),
        compute_coverage: Box::new(move |row, _| table.compute_row_entities(row, &tests, &names)),
    }
}

impl TableModel {
    fn generate(dialect: Dialect, max_row_count: usize, rng: &mut Rng) -> Self {
        let is_conditional = dialect == Dialect::Ucit && rng.is_one_in(3);
        let has_groups = matches!(dialect, Dialect::Ucit | Dialect::Pict | Dialect::Acts);
        let has_invalid = matches!(dialect, Dialect::Pict | Dialect::Acts) && rng.is_one_in(3);
        let mut table = Self {
            columns: Vec::new(),
            clauses: Vec::new(),
            rules: Vec::new(),
            cases: Vec::new(),
            strength: 0,
            groups: Vec::new(),
        };
        let (mut remaining_rows, max_column_count) = (max_row_count, rng.usize(3..9));
        while remaining_rows >= 2 && table.columns.len() < max_column_count {
            let (value_count, value_type) =
                match (dialect, rng.choose(&[1, 2, 2, 2, 3, 3, 4, 5]).min(remaining_rows)) {
                    (Dialect::Dimacs, _) => (2, ValueType::Boolean),
                    (Dialect::Casa, value_count) => (value_count, ValueType::Integer(1)),
                    (_, 2) if rng.bool() => (2, ValueType::Boolean),
                    (_, value_count) => (
                        value_count,
                        rng.choose(&[
                            ValueType::Integer(1),
                            ValueType::Integer(3),
                            ValueType::Symbol,
                        ]),
                    ),
                };
            remaining_rows /= value_count;
            let parent =
                (is_conditional && rng.bool()).then(|| table.sample_assignments(1, rng).pop());
            let has_invalid_value =
                has_invalid && value_count > 1 && value_type != ValueType::Boolean && rng.bool();
            table.columns.push(TableColumn {
                value_count,
                value_type,
                parent: parent.flatten(),
                has_invalid_value,
            });
        }
        let width = table.columns.len();
        table.strength = rng.choose(&[1, 2, 2, 2, 2, 3, 3, 4]).min(width);
        for _ in 0..if rng.is_one_in(4) { 0 } else { rng.usize(..6) } {
            let assignments =
                table.sample_assignments(rng.choose(&[1, 2, 2, 2, 2, 3, 3, 3, 4]), rng);
            table.clauses.push(
                assignments.into_iter().map(|assignment| (assignment, rng.is_one_in(5))).collect(),
            );
        }
        if let Some(syntax) = dialect.get_syntax().filter(|_| rng.bool()) {
            for _ in 0..rng.usize(1..3) {
                let mut leaf = |rng: &mut Rng| table.generate_condition(dialect, rng);
                let rule = Formula::generate(2, syntax, rng, &mut leaf);
                table.rules.push(rule);
            }
        }
        if dialect == Dialect::Ucit && rng.is_one_in(4) {
            let case = |_| table.sample_assignments(rng.usize(..3), rng);
            table.cases = [(); 3].map(case).into_iter().take(rng.usize(1..4)).collect();
        }
        if has_groups && rng.is_one_in(3) {
            // Groups of one strength share tuples where they overlap.
            let default_strength = table.strength + rng.usize(..2);
            for _ in 0..rng.usize(1..4) {
                let strength =
                    if rng.is_one_in(4) { rng.usize(1..5) } else { default_strength }.min(width);
                let members = rng.usize(strength..=width.min(strength + 2));
                table.groups.push((rng.sample(0..width, members), strength));
            }
        }
        table
    }

    fn sample_assignments(&self, count: usize, rng: &mut Rng) -> Vec<Assignment> {
        let columns = rng.sample(0..self.columns.len(), count).into_iter();
        columns.map(|column| (column, rng.usize(..self.columns[column].value_count))).collect()
    }

    fn generate_condition(&self, dialect: Dialect, rng: &mut Rng) -> TableCondition {
        let (column, value) = self.sample_assignments(1, rng)[0];
        let integers = self
            .columns
            .iter()
            .positions(|column| matches!(column.value_type, ValueType::Integer(_)));
        let integers = rng.sample(integers, 2);
        let relation = rng.choose(&["<", "<=", ">", ">=", "=", "!="]);
        match (rng.u8(..7), &integers[..]) {
            (0, _) if matches!(dialect, Dialect::Ucit | Dialect::Pict) => {
                TableCondition::In(column, rng.sample(0..self.columns[column].value_count, 2))
            }
            (1, &[column, ..]) => {
                let value = rng.usize(..self.columns[column].value_count);
                TableCondition::Compare(column, relation, ComparisonOperand::Value(value))
            }
            (2, &[left, right]) => {
                TableCondition::Compare(left, relation, ComparisonOperand::Column(right))
            }
            (3, &[left, right]) if dialect != Dialect::Pict => {
                let operator = rng.choose(&["+", "-", "*"]);
                TableCondition::Arithmetic([left, right], operator, relation, rng.usize(..5))
            }
            _ => TableCondition::Equals((column, value), !rng.is_one_in(3)),
        }
    }

    fn list_engines(&self) -> Vec<Engine> {
        let is_array = self.cases.is_empty()
            && self.groups.is_empty()
            && self.columns.iter().all(|column| !column.has_invalid_value);
        let is_unconstrained = self.clauses.is_empty()
            && self.rules.is_empty()
            && self.columns.iter().all(|column| column.parent.is_none() && column.value_count > 1);
        let engines = [
            (Engine::Asp, true),
            (Engine::Mfipog, is_array),
            (Engine::Cphf, is_array && is_unconstrained),
        ];
        engines
            .into_iter()
            .filter_map(|(engine, is_supported)| is_supported.then_some(engine))
            .collect()
    }

    fn list_tests(&self) -> impl Iterator<Item = Cells> {
        let rows =
            self.columns.iter().map(|column| 0..column.value_count).multi_cartesian_product();
        rows.map(|values| self.remove_absent_options(values))
            .unique()
            .filter(|cells| self.is_valid_test(cells))
    }

    fn remove_absent_options(&self, values: Vec<usize>) -> Cells {
        let mut cells = Cells::new();
        for (column, value) in self.columns.iter().zip(values) {
            cells.push(
                column
                    .parent
                    .is_none_or(|assignment| has_assignment(&cells, assignment))
                    .then_some(value),
            );
        }
        cells
    }

    fn is_valid_test(&self, cells: &Cells) -> bool {
        let is_satisfied = |&(assignment, expected): &(Assignment, bool)| {
            has_assignment(cells, assignment) == expected
        };
        self.clauses.iter().all(|clause| clause.iter().any(is_satisfied))
            && self
                .rules
                .iter()
                .all(|rule| rule.evaluate(&|leaf| self.evaluate_condition(leaf, cells)))
            && self.find_invalid_columns(cells).count() <= 1
    }

    fn evaluate_condition(&self, condition: &TableCondition, cells: &Cells) -> bool {
        let number = |column: usize, value: Option<usize>| match self.columns[column].value_type {
            ValueType::Integer(step) => value.map(|value| (value * step) as i64),
            _ => unreachable!("only integers are compared"),
        };
        let cell = |column: usize| number(column, cells[column]);
        let (left, relation, right) = match *condition {
            TableCondition::Equals(assignment, expected) => {
                return has_assignment(cells, assignment) == expected;
            }
            TableCondition::In(column, ref values) => {
                return values.iter().any(|&value| has_assignment(cells, (column, value)));
            }
            TableCondition::Compare(column, relation, ComparisonOperand::Value(value)) => {
                (cell(column), relation, number(column, Some(value)))
            }
            TableCondition::Compare(left, relation, ComparisonOperand::Column(right)) => {
                (cell(left), relation, cell(right))
            }
            TableCondition::Arithmetic([left, right], operator, relation, bound) => {
                let result = cell(left).zip(cell(right)).map(|(left, right)| match operator {
                    "+" => left + right,
                    "-" => left - right,
                    _ => left * right,
                });
                (result, relation, Some(bound as i64))
            }
        };
        let Some((left, right)) = left.zip(right) else { return relation == "!=" };
        let order = ["<", "=", ">"][(left.cmp(&right) as i8 + 1) as usize];
        if relation == "!=" { order != "=" } else { relation.contains(order) }
    }

    /// Returns the columns that have an invalid value.
    fn find_invalid_columns(&self, cells: &Cells) -> impl Iterator<Item = usize> {
        let columns = self.columns.iter().zip(cells);
        columns.positions(|(column, &cell)| {
            column.has_invalid_value && cell == Some(column.value_count - 1)
        })
    }

    fn list_runnable_cases<'a>(
        &self,
        cells: &Cells,
        names: &'a TableNames,
    ) -> impl Iterator<Item = &'a String> {
        let can_run = |assignments: &Vec<Assignment>| {
            assignments.is_empty()
                || !assignments.iter().all(|&assignment| has_assignment(cells, assignment))
        };
        self.cases.iter().positions(can_run).map(|case| &names.cases[case])
    }

    fn compute_entities(
        &self,
        cells: &Cells,
        tests: &[Cells],
        names: &TableNames,
    ) -> Vec<EntityKey> {
        let format_assignment = |column_index: usize| {
            Some([
                &names.options[column_index][..],
                &names.values[column_index][cells[column_index]?],
            ])
        };
        let default_group = ((0..cells.len()).collect_vec(), self.strength);
        let mut entities = Vec::new();
        for (members, strength) in self.groups.iter().chain([&default_group]) {
            let assignments = members.iter().copied().filter_map(format_assignment).collect_vec();
            // A test with fewer than `strength` values covers them as one short tuple, unless
            // another test has a superset of them.
            let list_tuples = |prefix: &[&str]| {
                let is_superset = |other: &Cells| {
                    members
                        .iter()
                        .all(|&index| cells[index].is_none() || cells[index] == other[index])
                        && members.iter().any(|&index| cells[index] != other[index])
                        && prefix.get(1).is_none_or(|case| {
                            self.list_runnable_cases(other, names).any(|run| run == case)
                        })
                };
                let is_short = assignments.len() < *strength
                    && prefix.len() + assignments.len() > 1
                    && !tests.iter().any(is_superset);
                build_tuples(
                    prefix,
                    &assignments,
                    if is_short { assignments.len() } else { *strength },
                )
            };
            if let Some(invalid) = self.find_invalid_columns(cells).find_map(format_assignment) {
                let sets = assignments.iter().copied().combinations(*strength);
                let sets = sets.filter(|set| set.contains(&invalid));
                entities
                    .extend(sets.flat_map(|set| build_tuples(&["invalid_tuple"], &set, *strength)));
            } else if self.cases.is_empty() {
                entities.extend(list_tuples(&["t_tuple"]));
            } else {
                let with_case = |case: &String| list_tuples(&["test_tuple", case]);
                entities.extend(self.list_runnable_cases(cells, names).flat_map(with_case));
            }
        }
        entities.sort_unstable();
        entities.dedup();
        entities
    }

    fn compute_row_entities(
        &self,
        row: &JsonRow,
        tests: &[Cells],
        names: &TableNames,
    ) -> Option<Vec<EntityKey>> {
        let cell = |(option, values): (&String, &Vec<String>)| {
            values.iter().position(|value| row.options.get(option) == Some(value))
        };
        let cells: Cells = names.options.iter().zip(&names.values).map(cell).collect();
        let runs: BTreeSet<String> = self.list_runnable_cases(&cells, names).cloned().collect();
        let is_test = cells.iter().flatten().count() == row.options.len()
            && cells
                == self.remove_absent_options(cells.iter().map(|cell| cell.unwrap_or(0)).collect())
            && self.is_valid_test(&cells)
            && row.runs.clone().unwrap_or_default() == runs;
        is_test.then(|| self.compute_entities(&cells, tests, names))
    }
}

fn has_assignment(cells: &Cells, (column, value): Assignment) -> bool {
    cells[column] == Some(value)
}
