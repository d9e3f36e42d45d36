//! Validates a suite file against a model: finds the valid tests, and the error in each other row.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::analysis::explain::Explainer;
use crate::analysis::mandatory_tests::resolve_mandatory_tests;
use crate::api::model::Model;
use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};
use crate::base::term::Term;
use crate::frontend::program::{EntitySource, SeedRow};
use crate::generate::settings::SeedTest;
use crate::output::suite::{
    self, ParsedRow, PartialAssignment, RowChecker, RowMetadata, RowRejection, SuiteFileInfo,
};
use crate::problem::{Column, FamilyShape, Feature, ResultCounts, TestAssignment};

/// The number of rows that are validated in one batch.
const ROW_BATCH_SIZE: usize = 256;

pub struct SuiteValidation<T> {
    pub valid: Vec<T>,
    pub invalid: Vec<InvalidRow>,
    pub file_info: SuiteFileInfo,
    /// The results of the valid rows, if the file has a result column.
    pub results: Option<ResultCounts>,
}

/// A row that matches a valid test.
pub struct ValidRow {
    /// The 1-based position among all the tests of the file.
    pub number: usize,
    /// One of the tests that match the row.
    pub test: TestAssignment,
    pub assignment: PartialAssignment,
    pub metadata: RowMetadata,
}

/// A valid row of a suite that is extended or run.
pub struct SeedSuiteRow {
    pub seed_test: SeedTest,
    pub metadata: RowMetadata,
    /// Whether the row had a result and free cells. The result is then omitted from `metadata`,
    /// since it does not apply to the test that fills those cells.
    pub has_cleared_result: bool,
}

/// A row that matches no valid test.
pub struct InvalidRow {
    pub number: usize,
    pub span: Span,
    error: RowError,
}

enum RowError {
    Unreadable(Error),
    Rejected(Box<PartialAssignment>, RowRejection),
}

/// Validates a suite for coverage measurement. `map_row` receives each valid row and its guaranteed
/// features.
pub fn validate_for_coverage<T>(
    model: &Model,
    source: &Arc<Source>,
    mut map_row: impl FnMut(ValidRow, TestAssignment) -> T,
) -> Result<SuiteValidation<T>> {
    let implicit_cases = find_implicit_cases(model);
    validate_rows(model, source, |checker, mut row| {
        let is_omitted_implicit_case =
            |run: &&Feature| row.test.has_feature(**run) && implicit_cases.contains(run);
        if let Some(&run) = row.assignment.unscheduled_cases.iter().find(is_omitted_implicit_case) {
            let name = model.create_explainer().describer.describe_assumption(run.into());
            return Err(Error::new(format!("it leaves out {name}, which can run here")).help(
                "the model's criterion counts every test case that can run, so list them all",
            ));
        }
        let guaranteed = checker.compute_guaranteed_features(row.test.clone(), &mut row.assignment);
        Ok(map_row(row, guaranteed))
    })
}

/// Returns the guaranteed features of each valid row, and the total row count. If `index` is above
/// 1, omits each partial row that could be the same test as another row. In a file with results,
/// omits each row that did not pass.
pub fn collect_countable_tests(
    model: &Model,
    source: &Arc<Source>,
    index: usize,
) -> Result<(SuiteValidation<TestAssignment>, usize)> {
    let SuiteValidation { valid, invalid, file_info, results } =
        validate_for_coverage(model, source, |row, guaranteed| {
            (row.metadata.result, (guaranteed, (index > 1).then(|| Box::new(row.assignment))))
        })?;
    let row_count = valid.len() + invalid.len();
    let valid = valid.into_iter().filter(|&(result, _)| file_info.counts_as_coverage(result));
    let (mut counted, partial): (Vec<_>, Vec<_>) =
        valid.map(|(_, row)| row).partition(|(_, assignment)| {
            !assignment.as_ref().is_some_and(|assignment| assignment.is_partial())
        });
    for row in partial {
        let differs = |other: &(TestAssignment, Option<Box<PartialAssignment>>)| {
            let assignments = row.1.as_deref().zip(other.1.as_deref());
            assignments.is_some_and(|(first, second)| {
                are_distinct(model, (&row.0, first), (&other.0, second))
            })
        };
        if counted.iter().all(differs) {
            counted.push(row);
        }
    }
    let valid = counted.into_iter().map(|(guaranteed, _)| guaranteed).collect();
    Ok((SuiteValidation { valid, invalid, file_info, results }, row_count))
}

/// Validates a suite, and returns its valid rows as seed tests for `--extend`.
pub fn read_seed_tests(
    model: &Model,
    source: &Arc<Source>,
) -> Result<SuiteValidation<SeedSuiteRow>> {
    validate_rows(model, source, |checker, ValidRow { test, mut assignment, mut metadata, .. }| {
        let has_cleared_result = metadata.result.is_some()
            && assignment.is_partial()
            && checker.compute_guaranteed_features(test.clone(), &mut assignment) != test;
        metadata.result = metadata.result.filter(|_| !has_cleared_result);
        let seed_test = SeedTest { test, fixed_assumptions: assignment.assumptions };
        Ok(SeedSuiteRow { seed_test, metadata, has_cleared_result })
    })
}

/// Returns the tests that the model requires, such as an ACTS `[Test Set]`, except those already in
/// `seed_tests`.
pub fn collect_required_tests(model: &Model, seed_tests: &[SeedTest]) -> Result<Vec<SeedTest>> {
    let mut required_tests = Vec::new();
    let hints = &model.program.hints;
    if hints.seed_rows.is_empty()
        && hints.optional_seed_rows.is_empty()
        && hints.mandatory_tests.is_empty()
    {
        return Ok(required_tests);
    }
    let features: FxHashMap<_, _> = model.problem.layout.iter_value_keys().collect();
    let mut checker = RowChecker::new(&model.problem);
    let resolve_row = |row: &SeedRow| {
        let cells = row.cells.iter().map(|(option, value)| vec![option.clone(), value.clone()]);
        let find_assumption = |key: Vec<Term>| {
            features.get(&key).map(|&feature| feature.into()).ok_or_else(|| {
                let (option, value) = (key[0].text(), key[1].text());
                let message = format!("no test has `{value}` as its only value of `{option}`");
                Error::new(message).with_label(&row.span, "required here")
            })
        };
        cells.map(find_assumption).collect::<Result<Vec<_>>>()
    };
    let mandatory_rows = (hints.mandatory_tests.iter().map(|test| &test.row)).zip(
        resolve_mandatory_tests(&hints.mandatory_tests, &model.problem.layout).into_iter().map(Ok),
    );
    let seed_rows = hints.seed_rows.iter().chain(&hints.optional_seed_rows);
    let rows = mandatory_rows.chain(seed_rows.map(|row| (row, resolve_row(row))));
    for ((row, assumptions), number) in rows.zip(1..) {
        let assumptions = assumptions?;
        let mut assignment = PartialAssignment { assumptions, ..PartialAssignment::default() };
        if seed_tests.iter().any(|seed| {
            assignment
                .assumptions
                .iter()
                .all(|assumption| seed.fixed_assumptions.contains(assumption))
        }) {
            continue;
        }
        match checker.complete_rows([&mut assignment].into_iter()).remove(0) {
            Ok(test) => {
                required_tests.push(SeedTest { test, fixed_assumptions: assignment.assumptions })
            }
            Err(_) if number > hints.mandatory_tests.len() + hints.seed_rows.len() => {}
            Err(rejection) => {
                let error = RowError::Rejected(Box::new(assignment), rejection);
                let invalid = InvalidRow { number, span: row.span.clone(), error };
                return Err(invalid.build_error(&mut model.create_explainer())?);
            }
        }
    }
    Ok(required_tests)
}

impl InvalidRow {
    /// Builds the error for this row, with labels on the row and on the rules that it violates.
    pub fn build_error(&self, explainer: &mut Explainer) -> Result<Error> {
        let build_error = |reason: &str, label: &str| {
            Error::new(format!("test {} is invalid: {reason}", self.number))
                .with_label(&self.span, label)
        };
        Ok(match &self.error {
            RowError::Unreadable(cause) => {
                let error = build_error(&cause.to_string(), "");
                miette::Diagnostic::help(cause)
                    .iter()
                    .fold(error, |error, help| error.help(help.to_string()))
            }
            RowError::Rejected(assignment, RowRejection::Contradiction) => {
                let (cause, parts) = explainer.explain_row(assignment)?;
                let parts = parts.join(", ");
                let locations =
                    cause.lines.iter().map(|(span, _)| span.to_string()).unique().join(", ");
                let reason = match (cause.is_minimal_core, parts.is_empty()) {
                    (true, true) => format!("it breaks {locations}"),
                    (true, false) => format!("{parts} breaks {locations}"),
                    (false, _) => cause.reason.clone(),
                };
                cause.add_labels(build_error(&reason, &parts))
            }
            RowError::Rejected(_, RowRejection::Undecided) => {
                build_error("the search for a test that matches it reached its limit", "")
                    .help("fill in more of the row, such as its path")
            }
            RowError::Rejected(_, RowRejection::FailedValidation) => {
                build_error("it is not an answer set of the model", "")
            }
        })
    }
}

fn validate_rows<T>(
    model: &Model,
    source: &Arc<Source>,
    mut map_row: impl FnMut(&mut RowChecker, ValidRow) -> Result<T>,
) -> Result<SuiteValidation<T>> {
    let mut checker = RowChecker::new(&model.problem);
    let (mut valid, mut invalid) = (Vec::new(), Vec::new());
    let mut results = ResultCounts::default();
    let mut validate_batch = |rows: &mut Vec<ParsedRow>| {
        let mut tests = checker
            .complete_rows(rows.iter_mut().filter_map(|row| row.assignment.as_mut().ok()))
            .into_iter();
        for row in rows.drain(..) {
            let number = 1 + valid.len() + invalid.len();
            let test_result = row.metadata.result;
            let result = row.assignment.map_err(RowError::Unreadable).and_then(|assignment| {
                match tests.next().expect("`complete_rows` returns one result per assignment") {
                    Ok(test) => map_row(
                        &mut checker,
                        ValidRow { number, test, assignment, metadata: row.metadata },
                    )
                    .map_err(RowError::Unreadable),
                    Err(rejection) => Err(RowError::Rejected(Box::new(assignment), rejection)),
                }
            });
            match result {
                Ok(mapped) => {
                    results.add_result(test_result);
                    valid.push(mapped)
                }
                Err(error) => {
                    invalid.push(InvalidRow { number, span: source.create_span(row.range), error })
                }
            }
        }
    };
    let mut rows = Vec::new();
    let headings = suite::parse_suite(
        source,
        model.job.as_deref(),
        &model.problem,
        &model.spellings,
        &mut |row| {
            rows.push(row);
            if rows.len() == ROW_BATCH_SIZE {
                validate_batch(&mut rows);
            }
        },
    )?;
    validate_batch(&mut rows);
    Ok(SuiteValidation {
        valid,
        invalid,
        results: headings.has_results.then_some(results),
        file_info: headings,
    })
}

/// Returns whether no test matches both rows. Each row is given as its guaranteed features and its
/// assignment.
fn are_distinct(
    model: &Model,
    first: (&TestAssignment, &PartialAssignment),
    other: (&TestAssignment, &PartialAssignment),
) -> bool {
    let values_differ = |column: &Column| {
        column
            .find_value(first.0)
            .zip(column.find_value(other.0))
            .is_some_and(|(first, second)| first != second)
    };
    let excludes = |assignment: &PartialAssignment, guaranteed: &TestAssignment| {
        assignment
            .assumptions
            .iter()
            .any(|assumption| !assumption.holds && guaranteed.has_feature(assumption.feature))
    };
    model.problem.layout.columns.iter().any(values_differ)
        || excludes(first.1, other.0)
        || excludes(other.1, first.0)
        || first
            .1
            .walk
            .as_ref()
            .zip(other.1.walk.as_ref())
            .is_some_and(|(first, other)| first != other)
}

/// Returns the test cases that always count towards coverage, even in a row that omits them. Where
/// T always runs, the grounder removes `test(T)` from user-defined entities, so they no longer
/// depend on its feature.
fn find_implicit_cases(model: &Model) -> Vec<Feature> {
    let (program, problem) = (&model.program, &model.problem);
    let is_ground = |criterion: usize| {
        program
            .criteria
            .get(criterion)
            .is_none_or(|criterion| matches!(criterion.entities, EntitySource::Ground))
    };
    let ground = problem.families.iter().filter(|family| is_ground(family.criterion));
    let blocks = ground.filter_map(|family| match &family.shape {
        FamilyShape::Blocks(blocks) => Some(blocks),
        FamilyShape::Tuples { .. } => None,
    });
    let blocks = blocks.collect_vec();
    let axes = || blocks.iter().flat_map(|blocks| blocks.iter().flatten());
    let runs = problem.layout.test_cases.iter().map(|&(_, run)| run);
    runs.filter(|run| !blocks.is_empty() && !axes().any(|axis| axis.contains(run))).collect()
}
