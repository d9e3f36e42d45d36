//! Reads the tests and results of a results file for fault localization.

use crate::analysis::validation;
use crate::api::model::Model;
use crate::api::suite_file::{SuiteFile, explain_invalid_rows};
use crate::api::summary::format_name_list;
use crate::api::test_values::Test;
use crate::base::error::{Error, Result};
use crate::problem::TestResult;

/// Returns each test of `file` with its result, or `None` if it has not run. Returns an error
/// unless the file has results, and states every value of each test that has run.
pub fn read_results(model: &Model, file: &SuiteFile) -> Result<Vec<(Test, Option<TestResult>)>> {
    let source = file.to_source(model)?;
    let rows = validation::validate_for_coverage(model, &source, |row, _| row)?;
    let build_error = |reason: String| Error::new(format!("{} {reason}", file.name()));
    if !rows.file_info.missing_columns.is_empty() {
        let names = format_name_list(&rows.file_info.missing_columns);
        return Err(build_error(format!(
            "is not a results file of this model: it has no column for {names}"
        )));
    } else if let Some(invalid_test) = explain_invalid_rows(model, &rows.invalid, Some(1))?.pop() {
        return Err(invalid_test.reason);
    } else if !rows.file_info.has_results && !rows.valid.is_empty() {
        return Err(build_error("has no results".to_owned())
            .help("add a column `@result` with pass, fail or skip for each test"));
    }
    let convert_row = |row: validation::ValidRow| {
        let is_path_omitted = model.paths.is_some() && row.assignment.walk.is_none();
        if row.metadata.result.is_some()
            && (is_path_omitted || !row.assignment.free_columns.is_empty())
        {
            return Err(build_error(format!(
                "has a result for test {}, but not all of its values",
                row.number
            ))
            .help("replace each `*` or empty cell with what the test ran with"));
        }
        Ok((Test::new(model, &row.test, &[]), row.metadata.result))
    };
    rows.valid.into_iter().map(convert_row).collect()
}
