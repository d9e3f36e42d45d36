//! Recognises the result column of a suite file, and parses its cells.

use crate::base::error::{Error, Result};
use crate::problem::TestResult;

/// The accepted words for each result, as testers and CI services write them.
const RESULT_WORDS: [(Option<TestResult>, &[&str]); 5] = [
    (Some(TestResult::Pass), &["pass", "passed", "ok", "success"]),
    (Some(TestResult::Fail), &["fail", "failed", "failure", "error", "timeout"]),
    (Some(TestResult::Skip), &["skip", "skipped", "blocked", "n/a"]),
    (Some(TestResult::Flaky), &["flaky"]),
    (None, &["", "not run", "untested", "cancelled"]),
];

/// Returns the position in `headers` of the result column. `headers` are those that name no option.
/// A plain `result` header can also name expected values or notes, so it qualifies only if
/// `has_result_cell` returns true for its position.
pub fn find_result_header(
    headers: &[impl AsRef<str>],
    has_result_cell: impl Fn(usize) -> bool,
) -> Option<usize> {
    let find_header = |name: &str| {
        // A spreadsheet user types `'@result`, since `@` starts a formula.
        let is_match =
            |header: &str| header.trim().trim_start_matches('\'').eq_ignore_ascii_case(name);
        headers.iter().position(|header| is_match(header.as_ref()))
    };
    find_header("@result")
        .or_else(|| find_header("ucit_result"))
        .or_else(|| find_header("result").filter(|&position| has_result_cell(position)))
}

/// Returns whether the first word of `cell` is a form of `pass`, `fail`, `skip` or `flaky`.
pub fn resembles_result(cell: &str) -> bool {
    let word = cell.trim().split(|character: char| !character.is_alphanumeric()).next();
    let word = word.unwrap_or_default().to_lowercase();
    parse_result(&word).ok().flatten().is_some_and(|result| word.starts_with(result.as_str()))
}

/// Returns `None` for a test that has not run. An error has no source location.
pub fn parse_result(cell: &str) -> Result<Option<TestResult>> {
    let cell = cell.trim();
    let is_match = |word: &&str| word.eq_ignore_ascii_case(cell);
    let entry = RESULT_WORDS.iter().find(|(_, words)| words.iter().any(is_match));
    entry.map(|&(result, _)| result).ok_or_else(|| {
        Error::new(format!("`{cell}` is not a test result"))
            .help("write pass, fail, skip or flaky, or nothing for a test that has not run")
    })
}
