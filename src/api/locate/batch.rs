//! Follow-up tests as a suite file whose results are to be filled in.

use std::path::Path;

use crate::api::model::Model;
use crate::api::test_values::Test;
use crate::base::error::{Error, Result};
use crate::base::formatting::format_count;
use crate::output::suite::{SuiteDialect, SuiteFormat, SuiteOutput};
use crate::problem::TestAssignment;

/// Tests that can run in any order. See [`Locator::next_batch`](crate::Locator::next_batch).
#[derive(Debug)]
pub struct TestBatch {
    model: Model,
    tests: Vec<TestAssignment>,
}

impl TestBatch {
    pub(super) fn new(model: &Model, tests: &[Test]) -> Self {
        Self {
            model: model.clone(),
            tests: tests.iter().map(|test| test.get_assignment().clone()).collect(),
        }
    }

    /// Returns the number of tests.
    pub fn count_tests(&self) -> usize {
        self.tests.len()
    }

    /// Returns the tests as a suite file, with an empty result for each unless it is a table.
    pub fn to_bytes(&self, dialect: impl Into<SuiteDialect>) -> Result<Vec<u8>> {
        let dialect = dialect.into();
        self.model.check_suite_format(dialect)?;
        let output = SuiteOutput {
            has_results: dialect.format != SuiteFormat::Table,
            ..SuiteOutput::new(&self.model.problem, &self.model.spellings, &self.tests)
        };
        let mut bytes = Vec::new();
        output
            .write(dialect, &mut bytes)
            .map_err(|cause| Error::new(format!("cannot write the tests: {cause}")))?;
        Ok(bytes)
    }

    /// Returns the last line of `ucit locate`. `path` is the file that the tests were written to.
    pub fn format_summary(&self, path: Option<&Path>) -> String {
        let tests = format_count(self.tests.len(), "test");
        match path {
            _ if self.tests.is_empty() => "no further test is needed".to_owned(),
            Some(path) => format!(
                "next: run the {tests} in {}, and add that file to this command",
                path.display()
            ),
            None => format!("next: {tests} to run, which -o FILE writes"),
        }
    }
}
