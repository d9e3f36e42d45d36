//! Reads a YAML matrix or a whole workflow as the list of its jobs.
//!
//! The jobs are passed to the JSON reader as a `github` matrix, and its locations are mapped back.

use std::path::Path;
use std::sync::Arc;

use miette::Diagnostic;

use super::json::parse_json_suite;
use super::parsed::{ParsedRow, SuiteFileInfo};
use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};
use crate::base::typed_value::TypedValue;
use crate::base::yaml::{YamlDocument, parse_yaml};
use crate::frontend::import::{JobMatrix, find_matrix, is_workflow};
use crate::output::suite::display_names::DisplayNames;
use crate::output::suite::format::{SuiteFormat, find_line_ending};
use crate::problem::Problem;

/// Returns whether `source` starts with a YAML key, and is not a table under a title with a colon.
pub fn is_yaml_suite(source: &Source) -> bool {
    let is_content =
        |line: &&str| !line.is_empty() && !line.starts_with(['#', '%']) && !line.starts_with("---");
    let first_line = source.text.split(['\n', '\r']).map(str::trim).find(is_content);
    let Some((key, rest)) = first_line.and_then(|line| line.split_once(':')) else { return false };
    let is_key = !key.contains([',', '\t', '|', '│']) && (rest.is_empty() || rest.starts_with(' '));
    is_key
        && (["include", "matrix", "strategy"].contains(&key) && matches!(rest.trim(), "" | "[]")
            || SuiteFormat::from_extension(Path::new(&source.name)) == Some(SuiteFormat::Yaml)
            || is_workflow(&source.text))
}

pub fn parse_yaml_suite(
    source: &Arc<Source>,
    job_name: Option<&str>,
    problem: &Problem,
    names: &DisplayNames,
    visit: &mut dyn FnMut(ParsedRow),
) -> Result<SuiteFileInfo> {
    let document = parse_yaml(source)?;
    let matrix = JobMatrix::from_node(find_matrix(&document.root, job_name)?)?;
    let mut json = "{\"include\":[".to_owned();
    // The offset of each job in `json`, and its location in `source`.
    let mut locations: Vec<(usize, &Span)> = Vec::new();
    for job in matrix.list_jobs()? {
        json.extend((!locations.is_empty()).then_some(','));
        locations.push((json.len(), job.span));
        let members =
            job.values.into_iter().map(|(key, value)| (matrix.get_key_name(key), value.clone()));
        json += &members.collect::<TypedValue>().to_string();
    }
    let map_offset = |offset: usize| {
        locations[locations.partition_point(|&(start, _)| start <= offset).saturating_sub(1)].1
    };
    let json = Source::new(&source.name, json + "]}");
    let mut visit_job = |row: ParsedRow| {
        visit(ParsedRow { range: map_offset(row.range.start).range.clone(), ..row });
    };
    let mut file_info =
        parse_json_suite(&json, problem, names, &mut visit_job).map_err(|cause| {
            let mut error = Error::new(cause.to_string());
            if let Some(span) = cause.get_primary_span() {
                error = error.with_label(map_offset(span.range.start), "here");
            }
            Diagnostic::help(&cause).iter().fold(error, |error, help| error.help(help.to_string()))
        })?;
    file_info.dialect.format = Some(SuiteFormat::Yaml);
    file_info.dialect.line_ending = find_line_ending(&source.text);
    file_info.skipped_text = find_unpreserved_text(document)?;
    Ok(file_info)
}

/// Returns the first part of `document` that writing its jobs in the `yaml` format would lose.
fn find_unpreserved_text(document: YamlDocument) -> Result<Option<Span>> {
    let entries = document.root.require_map("a workflow")?;
    let other_entry = entries.values().find(|entry| entry.key != "include");
    Ok(other_entry.map(|entry| entry.key_span.clone()).or(document.first_comment))
}
