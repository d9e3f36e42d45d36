//! The results of parsing a suite file.

use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::output::suite::format::DetectedDialect;
use crate::output::suite::metadata::RowMetadata;
use crate::output::suite::row_checker::PartialAssignment;
use crate::problem::TestResult;

/// One parsed row of a suite file.
#[derive(Debug)]
pub struct ParsedRow {
    /// The byte range of the row in the file.
    pub range: Range<usize>,
    /// An error without a source location if the row names something that is not in the model.
    pub assignment: Result<PartialAssignment>,
    pub metadata: RowMetadata,
}

/// File-level results of parsing: how the columns differ from the model's, and the dialect.
#[derive(Debug, Clone, Default)]
pub struct SuiteFileInfo {
    /// The headers of the columns that are not in the model.
    pub extra_columns: Vec<String>,
    /// The options and lists that have no column in the file, and so are don't-care.
    pub missing_columns: Vec<String>,
    /// The first text outside every test and column, such as a title.
    pub skipped_text: Option<Span>,
    /// One description per cell text that was read as a differently spelled name of the model.
    pub inexact_matches: Vec<String>,
    pub dialect: DetectedDialect,
    /// Whether the file has a result column.
    pub has_results: bool,
}

impl SuiteFileInfo {
    /// Returns whether a valid row with `result` covers its entities: with results, only if it
    /// passed.
    pub fn counts_as_coverage(&self, result: Option<TestResult>) -> bool {
        !self.has_results || result == Some(TestResult::Pass)
    }

    /// Fails if an extra column's header is similar to a missing one. That is probably a typo, and
    /// the column's values would be ignored.
    pub(super) fn check_header_typos(self, locate: impl Fn(Error, &str) -> Error) -> Result<Self> {
        for extra in &self.extra_columns {
            let is_similar = |name: &&String| {
                let distance = strsim::osa_distance(&extra.to_lowercase(), &name.to_lowercase());
                distance <= name.chars().count() / 4
            };
            if let Some(name) = self.missing_columns.iter().find(is_similar) {
                let error = Error::new(format!("the model has no option `{extra}`")).help(format!(
                    "did you mean `{name}`? If not, remove this column or add one for `{name}`"
                ));
                return Err(locate(error, extra));
            }
        }
        Ok(self)
    }
}
