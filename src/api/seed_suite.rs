//! Extends an existing suite, optionally without its invalid tests or over its own file.

use std::path::Path;

use super::suite::Suite;
use super::suite_file::{InvalidTest, SuiteFile, explain_invalid_rows, format_header_warnings};
use super::test_values::Test;
use crate::analysis::validation::{self, SeedSuiteRow, SuiteValidation};
use crate::api::model::Model;
use crate::base::budget::run_api_call;
use crate::base::error::{Error, Result};
use crate::base::formatting::format_count;
use crate::generate::settings::{Monitor, Settings};
use crate::output::suite::xlsx::SuiteSheet;
use crate::output::suite::{SuiteDialect, SuiteFileInfo, SuiteFormat};

/// An existing suite that was validated against a model, and whose tests start a new suite.
///
/// ```
/// use ucit::{Model, Monitor, Settings, SuiteFile};
///
/// let model = Model::from_levels(&[2, 2], 2)?;
/// let mut seed_suite = model.read_seed_suite(&SuiteFile::new("old.csv", "p0,p1\n1,0\n1,7\n"))?;
/// assert_eq!(seed_suite.explain_invalid_tests(None)?[0].number, 2);
/// seed_suite.drop_invalid_tests();
/// let suite = seed_suite.extend(&Settings::default(), &Monitor::default())?;
/// assert_eq!((suite.seed_test_count(), suite.tests().len()), (1, 4));
/// # Ok::<(), ucit::Error>(())
/// ```
pub struct SeedSuite {
    pub(super) model: Model,
    file_name: String,
    rows: SuiteValidation<SeedSuiteRow>,
    dropped_count: usize,
    /// The headers of the columns that are not in the model and are written back.
    preserved_headers: Vec<String>,
    /// The worksheet that contains the suite, or `None` if the file is not a workbook.
    sheet: Option<SuiteSheet>,
    overwritten_sheet_name: Option<String>,
}

impl Model {
    /// Like [`Self::construct`], but starts with the tests in `suite_text`, which messages refer to
    /// as `name`. An invalid test is an error; [`Self::read_seed_suite`] allows dropping it.
    pub fn extend(
        &self,
        name: &str,
        suite_text: &str,
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Suite> {
        self.read_seed_suite(&SuiteFile::new(name, suite_text))?.extend(settings, monitor)
    }

    /// Validates each test of `file`. Returns an error only if the file as a whole is malformed.
    pub fn read_seed_suite(&self, file: &SuiteFile) -> Result<SeedSuite> {
        run_api_call(|| {
            let (source, sheet) = file.select_sheet(self)?;
            Ok(SeedSuite {
                model: self.clone(),
                file_name: file.name().to_owned(),
                rows: validation::read_seed_tests(self, &source)?,
                dropped_count: 0,
                preserved_headers: Vec::new(),
                sheet,
                overwritten_sheet_name: None,
            })
        })
    }
}

impl SeedSuite {
    /// Returns the number of invalid tests that were not dropped.
    pub fn count_invalid_tests(&self) -> usize {
        self.rows.invalid.len()
    }

    /// Finds the cause of each of the first `max_count` invalid tests, or of all if that is `None`.
    pub fn explain_invalid_tests(&self, max_count: Option<usize>) -> Result<Vec<InvalidTest>> {
        run_api_call(|| explain_invalid_rows(&self.model, &self.rows.invalid, max_count))
    }

    /// Returns an error that gives the number of invalid tests, if there are any.
    pub fn require_valid_tests(&self) -> Result<()> {
        if self.rows.invalid.is_empty() {
            return Ok(());
        }
        let tests = format_count(self.count_invalid_tests(), "test");
        Err(Error::new(format!("the model does not allow {tests} of {}", self.file_name))
            .help("correct the invalid tests, or remove them with --drop-invalid"))
    }

    /// Returns the tests in order, with valid values in their free cells. Returns the cause of the
    /// first invalid test as an error, unless [`Self::drop_invalid_tests`] was called.
    pub fn list_tests(&self) -> Result<Vec<Test>> {
        if let Some(invalid_test) = self.explain_invalid_tests(Some(1))?.pop() {
            return Err(invalid_test.reason);
        }
        let build_test = |row: &SeedSuiteRow| {
            Test::new(&self.model, &row.seed_test.test, &[]).with_metadata(&row.metadata)
        };
        Ok(self.rows.valid.iter().map(build_test).collect())
    }

    pub(super) fn get_file_info(&self) -> &SuiteFileInfo {
        &self.rows.file_info
    }

    /// Removes the invalid tests.
    pub fn drop_invalid_tests(&mut self) {
        self.dropped_count += std::mem::take(&mut self.rows.invalid).len();
    }

    /// Returns the lines that report dropped tests, and columns or names that differ from the model's.
    pub fn format_summary(&self) -> Vec<String> {
        let dropped_line = (self.dropped_count > 0).then(|| {
            format!(
                "dropped {} of {}",
                format_count(self.dropped_count, "invalid test"),
                self.file_name
            )
        });
        let warnings =
            format_header_warnings(&self.file_name, &self.rows.file_info, self.sheet.as_ref());
        let cleared_line =
            self.format_cleared_results().map(|results| format!("omitted {results}"));
        dropped_line.into_iter().chain(warnings).chain(cleared_line).collect()
    }

    /// Describes the results that do not apply once free cells are filled in, if there are any.
    fn format_cleared_results(&self) -> Option<String> {
        let count = self.rows.valid.iter().filter(|row| row.has_cleared_result).count();
        (count > 0)
            .then(|| format!("the results of {} with free cells", format_count(count, "test")))
    }

    /// Prepares for writing the extended suite over its own file at `path`, and returns the dialect
    /// to write: the file's own, unless `requested_format` differs. Columns that are not in the
    /// model are preserved. Returns an error if overwriting would lose any text of the file.
    pub fn prepare_overwrite(
        &mut self,
        path: &Path,
        requested_format: Option<SuiteFormat>,
    ) -> Result<SuiteDialect> {
        let (headers, file_name) = (&self.rows.file_info, &self.file_name);
        let dialect = match &self.sheet {
            Some(sheet) => {
                sheet.check_overwrite()?;
                self.overwritten_sheet_name = Some(sheet.name.clone());
                requested_format.unwrap_or(SuiteFormat::Xlsx).into()
            }
            None => headers.dialect.for_overwriting(path, requested_format),
        };
        if let Some(remark) = &headers.skipped_text {
            return Err(Error::new(format!("writing over {file_name} would lose some text"))
                .with_label(remark, "this belongs to no test and no column")
                .help("give -o another file"));
        }
        if let Some(results) = self.format_cleared_results() {
            return Err(Error::new(format!("writing over {file_name} would lose {results}")).help(
                "write to another file; filling in a free cell makes a test that has not run",
            ));
        }
        let has_extra_cells = match dialect.format {
            // Extra cells are not escaped, so the text of a workbook could become a formula.
            SuiteFormat::Csv | SuiteFormat::Tsv => self.sheet.is_none(),
            format => format == SuiteFormat::Xlsx,
        };
        let can_preserve_columns = has_extra_cells
            && self.rows.valid.iter().all(|row| !row.metadata.extra_cells.is_empty());
        if !headers.extra_columns.is_empty() && !can_preserve_columns {
            return Err(Error::new(format!("writing over {file_name} would lose those columns"))
                .help("give -o another file; only CSV, TSV and xlsx can keep them"));
        }
        self.preserved_headers.clone_from(&headers.extra_columns);
        Ok(dialect)
    }

    /// Constructs a suite that starts with these tests, in order. Returns the cause of the first
    /// invalid test as an error, unless [`Self::drop_invalid_tests`] was called. A test with a
    /// result other than a pass is kept but covers nothing, so its entities are covered again.
    pub fn extend(self, settings: &Settings, monitor: &Monitor) -> Result<Suite> {
        if let Some(invalid_test) = self.explain_invalid_tests(Some(1))?.pop() {
            return Err(invalid_test.reason);
        }
        let rows = self.rows.valid.into_iter().map(|row| (row.seed_test, row.metadata)).collect();
        let mut suite =
            Suite::construct(self.model, rows, self.preserved_headers, settings, monitor)?;
        suite.overwritten_sheet_name = self.overwritten_sheet_name;
        Ok(suite)
    }
}
