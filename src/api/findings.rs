//! Verifies an existing suite, and formats the result as text, JSON or an HTML report.

use std::convert::Infallible;
use std::io::{self, Write};
use std::ops::ControlFlow;

use itertools::Itertools;
use serde_json::json;

use super::coverage::Coverage;
use super::suite_file::{InvalidTest, SuiteFile, explain_invalid_rows, format_header_warnings};
use crate::analysis::{mandatory_tests, validation, verify};
use crate::api::model::Model;
use crate::base::budget::run_api_call;
use crate::base::error::{Result, require_positive};
use crate::base::formatting::format_count;
use crate::output::report;
use crate::problem::{Entity, ResultCounts, TestAssignment};
use crate::solver::testability::TestabilityChecker;

/// The parameters of [`Model::verify_file`]. Start from the default and set fields.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// An entity is covered if this many distinct tests contain it, or all valid tests that can.
    /// The default is 1.
    pub index: usize,
    /// The maximum length of [`Findings::invalid`], since each cause takes a search. The default
    /// is unlimited.
    pub max_explained_tests: Option<usize>,
    /// Whether [`Findings::visit_missing`] yields every missing entity instead of the first 100.
    pub list_all_missing: bool,
}

/// The result of verifying a suite.
#[derive(Debug, Clone)]
pub struct Findings {
    /// The number of tests in the suite, valid or not.
    pub tests: usize,
    /// The invalid tests with their causes, up to [`VerifyOptions::max_explained_tests`].
    pub invalid: Vec<InvalidTest>,
    /// The one-based numbers of all invalid tests.
    pub invalid_numbers: Vec<usize>,
    /// The results of the valid tests, if the suite has results. Only passing tests then count
    /// towards coverage.
    pub results: Option<ResultCounts>,
    /// The coverage that the valid tests guarantee, however their free cells are filled.
    pub coverage: Coverage,
    /// One sentence for each way in which the file's columns or names differ from the model's.
    pub warnings: Vec<String>,
    /// A description of each job that a matrix's `include` adds and that the suite lacks.
    pub missing_tests: Vec<String>,
    model: Model,
    index: usize,
    listed_missing: Vec<Entity>,
    listed_undecided: Vec<Entity>,
    /// The valid tests, if the missing entities must be recomputed to list them all.
    tests_to_rescan: Option<Vec<TestAssignment>>,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        Self { index: 1, max_explained_tests: None, list_all_missing: false }
    }
}

impl Model {
    /// Calls [`Self::verify_file`] on `suite_text`, which messages refer to as `name`, with the
    /// given [`VerifyOptions::index`].
    pub fn verify(&self, name: &str, suite_text: &str, index: usize) -> Result<Findings> {
        let options = VerifyOptions { index, ..VerifyOptions::default() };
        self.verify_file(&SuiteFile::new(name, suite_text), &options)
    }

    /// Validates each test of `file`, and measures the coverage of the valid ones. Returns an error
    /// only if the file as a whole is malformed.
    pub fn verify_file(&self, file: &SuiteFile, options: &VerifyOptions) -> Result<Findings> {
        run_api_call(|| {
            let (problem, index) = (&self.problem, options.index);
            require_positive("`index`", Some(index))?;
            let (source, sheet) = file.select_sheet(self)?;
            let (rows, test_count) = validation::collect_countable_tests(self, &source, index)?;
            let coverage = verify::measure_coverage(
                problem,
                &rows.valid,
                &mut TestabilityChecker::new(problem),
                index,
            );
            let is_truncated = coverage.sum_counts().missing() > coverage.missing.len() as u64;
            let mandatory = &self.program.hints.mandatory_tests;
            let missing_tests =
                mandatory_tests::find_missing_tests(mandatory, &problem.layout, &rows.valid);
            let missing_tests = missing_tests.into_iter().map(|test| {
                let cells = test
                    .row
                    .cells
                    .iter()
                    .map(|(option, value)| format!("{}={}", option.text(), value.text()));
                format!("added job: {}", cells.format(", "))
            });
            Ok(Findings {
                missing_tests: missing_tests.collect(),
                tests: test_count,
                invalid: explain_invalid_rows(self, &rows.invalid, options.max_explained_tests)?,
                invalid_numbers: rows.invalid.iter().map(|row| row.number).collect(),
                results: rows.results,
                coverage: Coverage::new(self, &coverage),
                warnings: format_header_warnings(file.name(), &rows.file_info, sheet.as_ref()),
                model: self.clone(),
                index,
                listed_missing: coverage.missing,
                listed_undecided: coverage.undecided,
                tests_to_rescan: (is_truncated && options.list_all_missing).then_some(rows.valid),
            })
        })
    }

    /// Returns a self-contained HTML page about the suite in `file`. `title` names the model.
    pub fn render_report(&self, title: &str, file: &SuiteFile) -> Result<String> {
        run_api_call(|| report::render_report(self, title, &file.to_source(self)?))
    }
}

impl Findings {
    /// Returns whether every test is valid, no test is missing, and the coverage is complete.
    pub fn passes(&self) -> bool {
        self.invalid_numbers.is_empty()
            && self.missing_tests.is_empty()
            && self.coverage.is_complete()
    }

    /// Calls `visitor` with a description of each missing entity, such as `os=mac, tls=on`, until
    /// it returns an error. See [`VerifyOptions::list_all_missing`].
    pub fn visit_missing<E>(
        &self,
        mut visitor: impl FnMut(String) -> Result<(), E>,
    ) -> Result<(), E> {
        self.missing_tests.iter().cloned().try_for_each(&mut visitor)?;
        let describer = self.model.create_explainer().describer;
        let mut visit_entity = |entity: &Entity| visitor(describer.format_entity(entity));
        let Some(tests) = &self.tests_to_rescan else {
            return self.listed_missing.iter().try_for_each(visit_entity);
        };
        let (problem, mut result) = (&self.model.problem, Ok(()));
        let _ = verify::visit_entities(
            problem,
            tests,
            &mut TestabilityChecker::new(problem),
            self.index,
            |entity, status| {
                if status == verify::EntityStatus::Missing {
                    result = visit_entity(entity);
                }
                if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        result
    }

    /// Returns a description of each of the first 100 undecided entities.
    pub fn describe_undecided(&self) -> Vec<String> {
        let describer = self.model.create_explainer().describer;
        self.listed_undecided.iter().map(|entity| describer.format_entity(entity)).collect()
    }

    /// Writes one line per missing or undecided entity, as `ucit verify` does.
    pub fn write_text(&self, mut writer: impl Write) -> io::Result<()> {
        self.visit_missing(|name| writeln!(writer, "missing: {name}"))?;
        self.describe_undecided().iter().try_for_each(|name| writeln!(writer, "undecided: {name}"))
    }

    /// Writes the JSON object of `ucit verify --format json`.
    pub fn write_json(&self, mut writer: impl Write) -> io::Result<()> {
        let mut missing = Vec::new();
        let Ok(()) = self.visit_missing::<Infallible>(|name| {
            missing.push(name);
            Ok(())
        });
        let mut document = json!({
            "tests": self.tests,
            "entities": self.coverage.total,
            "percent": self.coverage.total.percent(),
            "invalid": self.invalid_numbers,
            "reasons": self.invalid.iter().map(|test| test.reason.to_string()).collect_vec(),
            "missing": missing,
        });
        if let Some(results) = self.results {
            document["results"] = json!(results);
        }
        writeln!(writer, "{document:#}")
    }

    /// Returns the lines that `ucit verify` prints to standard error after the invalid tests.
    pub fn format_summary(&self) -> Vec<String> {
        let mut lines = self.warnings.clone();
        let tests_line = match self.invalid_numbers.len() {
            0 => format!("{}, all valid", format_count(self.tests, "test")),
            invalid_count => {
                format!("{}, {invalid_count} invalid", format_count(self.tests, "test"))
            }
        };
        lines.push(match self.results {
            Some(results) => format!("{tests_line}: {results}; only passing tests cover"),
            None => tests_line,
        });
        lines.extend(self.coverage.format_summary());
        if let missing_count @ 1.. = self.missing_tests.len() {
            lines.push(format!(
                "the suite lacks {} that `include` adds",
                format_count(missing_count, "job")
            ));
        }
        let listed_count = verify::MAX_LISTED_ENTITIES;
        if self.tests_to_rescan.is_none() && self.coverage.total.missing() > listed_count as u64 {
            lines.push(format!(
                "the first {listed_count} missing are listed; --all lists every one"
            ));
        }
        lines
    }
}
