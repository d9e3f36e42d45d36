//! The content of a results file, to which a run appends and from which it resumes.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::test_text::build_metadata;
use crate::api::model::Model;
use crate::api::seed_suite::SeedSuite;
use crate::api::suite_file::SuiteFile;
use crate::api::summary::format_name_list;
use crate::api::test_values::Test;
use crate::base::error::{Error, Result};
use crate::output::suite::{RowMetadata, SuiteDialect, SuiteFormat, SuiteOutput, parse_result};
use crate::problem::{TestAssignment, TestResult};

/// The tests of a results file with their results. The caller does the writing: first
/// [`Self::format_file`], and then each text from [`Self::record_result`] before the trailer.
pub struct ResultLog {
    model: Model,
    dialect: SuiteDialect,
    extra_headers: Vec<String>,
    assignments: Vec<TestAssignment>,
    metadata: Vec<RowMetadata>,
    row_indices: FxHashMap<Test, Vec<usize>>,
    has_superseded_rows: bool,
}

impl ResultLog {
    /// Returns an empty log, in the format that the extension of `path` selects.
    pub fn new(model: &Model, path: &Path) -> Result<Self> {
        Self::with_dialect(model, SuiteDialect::from_output_path(path)?, path)
    }

    /// Reads the results of an earlier run from `path`. Returns an error if the file has no results
    /// or does not match `model` exactly. A last line that a crash truncated is ignored.
    pub fn resume(model: &Model, path: &Path) -> Result<Self> {
        let empty_log = Self::new(model, path)?;
        let file = SuiteFile::load(path)?;
        let source = file.to_source(model)?;
        let text = source.text.as_str();
        if text.trim().is_empty() {
            return Ok(empty_log);
        }
        let log = read_results(model, &file).and_then(|suite| Self::from_suite(suite, path));
        // The result column need not be the last, so a last row with a result is complete.
        let has_last_result =
            |log: &Self| log.metadata.last().is_some_and(|row| row.result.is_some());
        let intact_suite = remove_truncated_line(text)
            .filter(|_| !log.as_ref().is_ok_and(has_last_result))
            .and_then(|text| read_results(model, &SuiteFile::new(file.name(), text)).ok())
            .filter(|suite| suite.get_file_info().has_results);
        intact_suite.map_or(log, |suite| Self::from_suite(suite, path))
    }

    /// Returns a log that adds results to the file of `suite`, at `path`. Its dialect and its other
    /// columns are preserved.
    pub fn from_suite(mut suite: SeedSuite, path: &Path) -> Result<Self> {
        let dialect = suite.prepare_overwrite(path, None);
        let dialect = dialect
            .map_err(|error| Error::new(error.to_string()).help("give --results another file"))?;
        let mut log = Self::with_dialect(&suite.model, dialect, path)?;
        log.extra_headers = suite.get_file_info().extra_columns.clone();
        for test in suite.list_tests()? {
            log.add_row(&test, test.get_metadata().result);
        }
        log.has_superseded_rows = false;
        Ok(log)
    }

    /// Returns each test in order, with its result or `None` if it has not run.
    pub fn iter_rows(&self) -> impl Iterator<Item = (Test, Option<TestResult>)> {
        self.assignments.iter().zip(&self.metadata).map(|(assignment, metadata)| {
            (Test::new(&self.model, assignment, &[]).with_metadata(metadata), metadata.result)
        })
    }

    /// Records `result`, and returns the text to insert into the file before [`Self::get_trailer`].
    pub fn record_result(&mut self, test: &Test, result: TestResult) -> String {
        let needs_comma = self.dialect.format == SuiteFormat::Json && !self.assignments.is_empty();
        let metadata = [build_metadata(&self.model, test, Some(result))];
        let (_, row) = self.render_rows(std::slice::from_ref(test.get_assignment()), &metadata);
        self.add_row(test, Some(result));
        if needs_comma { format!(",{row}") } else { row }
    }

    /// Returns the text that ends the file: the closing brackets of JSON, or nothing.
    pub fn get_trailer(&self) -> &'static str {
        if self.dialect.format == SuiteFormat::Json { "\n  ]\n}\n" } else { "" }
    }

    /// Whether an appended row supersedes an earlier one, so that [`Self::format_file`] is shorter
    /// than the file.
    pub fn has_superseded_rows(&self) -> bool {
        self.has_superseded_rows
    }

    /// Returns the whole text of the file.
    pub fn format_file(&self) -> String {
        let (header, rows) = self.render_rows(&self.assignments, &self.metadata);
        header + &rows + self.get_trailer()
    }

    fn with_dialect(model: &Model, dialect: SuiteDialect, path: &Path) -> Result<Self> {
        if !matches!(dialect.format, SuiteFormat::Csv | SuiteFormat::Tsv | SuiteFormat::Json) {
            let message = format!("results cannot be appended to the format of {}", path.display());
            return Err(Error::new(message).help("give --results a .csv, .tsv or .json file"));
        }
        let (extra_headers, assignments, metadata, row_indices) = Default::default();
        let model = model.clone();
        Ok(Self {
            model,
            dialect,
            extra_headers,
            assignments,
            metadata,
            row_indices,
            has_superseded_rows: false,
        })
    }

    /// Records `result`. It is stored in an earlier row of `test` that has none, and `Flaky` also
    /// replaces a pass. Otherwise the row is appended.
    fn add_row(&mut self, test: &Test, result: Option<TestResult>) {
        let indices = self.row_indices.entry(test.clone()).or_default();
        let is_superseded = |&&index: &&usize| match self.metadata[index].result {
            None => result.is_some(),
            Some(earlier) => result == Some(TestResult::Flaky) && earlier == TestResult::Pass,
        };
        if let Some(&index) = indices.iter().find(is_superseded) {
            self.metadata[index].result = result;
            self.has_superseded_rows = true;
            return;
        }
        indices.push(self.assignments.len());
        self.assignments.push(test.get_assignment().clone());
        self.metadata.push(build_metadata(&self.model, test, result));
    }

    fn render_rows(
        &self,
        tests: &[TestAssignment],
        row_metadata: &[RowMetadata],
    ) -> (String, String) {
        let output = SuiteOutput {
            row_metadata,
            extra_headers: &self.extra_headers,
            has_results: true,
            ..SuiteOutput::new(&self.model.problem, &self.model.spellings, tests)
        };
        output.render_open_ended(self.dialect)
    }
}

/// Reads `file`, which must have exactly the columns of `model`, valid tests, and results.
fn read_results(model: &Model, file: &SuiteFile) -> Result<SeedSuite> {
    let build_error = |reason: String| {
        Error::new(format!("{} is not a results file of this model: {reason}", file.name()))
            .help("give --results another file; to record results in a suite's own file, also give it as SUITE")
    };
    let suite = model.read_seed_suite(file).map_err(|error| build_error(error.to_string()))?;
    let info = suite.get_file_info();
    let reason = if !info.missing_columns.is_empty() {
        format!("it has no column for {}", format_name_list(&info.missing_columns))
    } else if !info.extra_columns.is_empty() {
        format!("the model has no option {}", format_name_list(&info.extra_columns))
    } else if let Some(invalid_test) = suite.explain_invalid_tests(Some(1))?.pop() {
        invalid_test.reason.to_string()
    } else if !info.has_results && !suite.list_tests()?.is_empty() {
        "it has no result column".to_owned()
    } else {
        return Ok(suite);
    };
    Err(build_error(reason))
}

/// Returns `text` without its last line, if that has no line ending and does not end in a result.
fn remove_truncated_line(text: &str) -> Option<&str> {
    let (complete_lines, last_line) = text.split_at(text.rfind('\n')? + 1);
    let last_cell = last_line.rsplit([',', ';', '\t']).next()?;
    let is_complete = last_line.is_empty() || matches!(parse_result(last_cell), Ok(Some(_)));
    (!is_complete).then_some(complete_lines)
}
