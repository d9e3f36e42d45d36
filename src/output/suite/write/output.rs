//! The data that a suite file is written from.

use crate::analysis::verify::Counts;
use crate::output::suite::display_names::DisplayNames;
use crate::output::suite::metadata::RowMetadata;
use crate::problem::{Problem, TestAssignment, TestResult};

pub struct SuiteOutput<'a> {
    pub problem: &'a Problem,
    pub spellings: &'a DisplayNames,
    pub tests: &'a [TestAssignment],
    /// The sorted indices of the don't-care columns of each test. Empty if there are none.
    pub free_columns: &'a [Vec<usize>],
    /// The metadata of the leading tests, which were read from a file.
    pub row_metadata: &'a [RowMetadata],
    /// The headers of `RowMetadata::extra_cells`. Only CSV and TSV write them.
    pub extra_headers: &'a [String],
    /// Whether to write `RowMetadata::result`.
    pub has_results: bool,
    pub entities: Counts,
    pub lower_bound: usize,
}

impl<'a> SuiteOutput<'a> {
    /// Creates the output for `tests`, with no metadata, don't-care cells or counts.
    pub fn new(
        problem: &'a Problem,
        spellings: &'a DisplayNames,
        tests: &'a [TestAssignment],
    ) -> Self {
        let (free, carried, note_headings) = Default::default();
        let (entities, lower_bound) = Default::default();
        Self {
            problem,
            spellings,
            tests,
            free_columns: free,
            row_metadata: carried,
            extra_headers: note_headings,
            has_results: false,
            entities,
            lower_bound,
        }
    }

    /// Returns the result of the test at index `row`, or `None` if it has not run.
    pub(super) fn get_result(&self, row: usize) -> Option<TestResult> {
        self.row_metadata.get(row)?.result
    }
}
