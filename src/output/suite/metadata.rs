//! The data that `--extend` preserves from a row, besides the test.

use crate::problem::{Feature, TestResult};

/// The parts of a row that do not belong to its test.
#[derive(Debug, Clone, Default)]
pub struct RowMetadata {
    pub id: Option<String>,
    /// The result of the test, or `None` if the test has not run or the file has no results.
    pub result: Option<TestResult>,
    /// The index of the alias that the row used, for each value that has several aliases.
    pub aliases: Vec<(Feature, usize)>,
    /// The cells of the columns that are not in the model.
    pub extra_cells: Vec<String>,
}

impl RowMetadata {
    /// Whether the test ran and did not pass, so that it does not count as covering its entities.
    pub fn is_masked(&self) -> bool {
        self.result.is_some_and(|result| result != TestResult::Pass)
    }
}
