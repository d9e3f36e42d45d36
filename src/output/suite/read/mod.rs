//! Parses a suite file in any supported format, which is detected from the content.

mod cells;
mod columns;
mod dictionary;
mod equivalence;
mod grid;
mod json;
mod parsed;
mod results;
mod typed_values;
mod yaml;

use std::sync::Arc;

pub use grid::count_header_matches;
pub use parsed::{ParsedRow, SuiteFileInfo};
pub use results::parse_result;

use self::dictionary::NameDictionary;
use self::equivalence::MatchPolicy;
use super::display_names::DisplayNames;
use crate::base::error::Result;
use crate::base::source::Source;
use crate::problem::{Feature, Problem};

/// Calls `visit` for each row, in order. Fails if the file's syntax or header is invalid.
/// `job_name` selects the matrix if the file is a workflow.
pub fn parse_suite(
    source: &Arc<Source>,
    job_name: Option<&str>,
    problem: &Problem,
    spellings: &DisplayNames,
    visit: &mut dyn FnMut(ParsedRow),
) -> Result<SuiteFileInfo> {
    let text = source.text.trim_start();
    let is_first_header = |name: &String| starts_like_json(name) && text.starts_with(name);
    if starts_like_json(text) && !spellings.headers.iter().any(is_first_header) {
        json::parse_json_suite(source, problem, spellings, visit)
    } else if yaml::is_yaml_suite(source) {
        yaml::parse_yaml_suite(source, job_name, problem, spellings, visit)
    } else {
        grid::parse_tabular_suite(source, problem, spellings, visit)
    }
}

fn starts_like_json(text: &str) -> bool {
    let strip_bracket = |bracket| text.strip_prefix(bracket).unwrap_or_default().trim_start();
    strip_bracket('{').starts_with(['"', '}']) || strip_bracket('[').starts_with(['{', '[', ']'])
}

/// Returns the feature for `option` and `value`, which are matched like the names in a suite file.
pub fn find_feature(
    problem: &Problem,
    spellings: &DisplayNames,
    option: &str,
    value: &str,
) -> Result<Feature> {
    let options = NameDictionary::new(
        spellings.headers.iter().cloned().zip(0..),
        str::to_owned,
        MatchPolicy::Header,
    );
    let column: usize = options.require_match(option, "an option")?.target;
    let values = cells::build_value_dictionary(
        problem,
        spellings,
        column,
        super::escape::EscapeStyle::Verbatim,
    );
    Ok(values.require_match(value, &format!("a value of {}", spellings.headers[column]))?.target.0)
}
