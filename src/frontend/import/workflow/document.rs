//! Finds the matrix in a workflow, or in a file that contains only a matrix.

use itertools::Itertools;

use crate::base::data_node::{DataNode, MapEntry, NodeContent};
use crate::base::error::{Error, Result};

/// Returns whether `text` has the top-level key `jobs`, without parsing it.
pub fn is_workflow(text: &str) -> bool {
    let is_comment_or_empty =
        |rest: &str| rest.trim_start().chars().next().is_none_or(|first| first == '#');
    text.split(['\n', '\r']).filter_map(|line| line.strip_prefix("jobs:")).any(is_comment_or_empty)
}

/// Returns the matrix of the job `job_name`, or of the only job that has one. A `root` without
/// jobs is itself a matrix, possibly under the keys `strategy` and `matrix`.
pub fn find_matrix<'a>(root: &'a DataNode, job_name: Option<&str>) -> Result<&'a DataNode> {
    let entries = root.require_map("a workflow")?;
    // An axis can have any name, but its value is a list.
    let find_section = |key: &str| entries.get(key).filter(|entry| !is_list(entry.value));
    if let Some(jobs) = find_section("jobs") {
        select_job_matrix(jobs, job_name)
    } else if let Some(strategy) = find_section("strategy") {
        Ok(find_strategy_matrix(strategy.value)?.unwrap_or(root))
    } else if let Some(matrix) = find_section("matrix") {
        Ok(matrix.value)
    } else if entries.values().any(|entry| is_list(entry.value) || is_expression(entry.value)) {
        Ok(root)
    } else {
        let source = &root.span.source;
        Err(Error::new(format!("{} is neither a GitHub workflow nor a matrix", source.name))
            .help("a workflow has the key `jobs`; a matrix has a list for each key"))
    }
}

fn select_job_matrix<'a>(jobs: &MapEntry<'a>, job_name: Option<&str>) -> Result<&'a DataNode> {
    let entries = jobs.value.require_map("`jobs`")?;
    let mut candidates = Vec::new();
    for job in entries.values() {
        let job_entries = job.value.require_map(&format!("the job `{}`", job.key))?;
        if let Some(strategy) = job_entries.get("strategy") {
            candidates.extend(find_strategy_matrix(strategy.value)?.map(|matrix| (job, matrix)));
        }
    }
    let names = || candidates.iter().map(|(job, _)| &job.key);
    let help = || format!("select one with --job: {}", names().join(", "));
    let is_selected =
        |job: &MapEntry| job_name.is_none_or(|name| job.key.eq_ignore_ascii_case(name));
    let selected = candidates.iter().filter(|(job, _)| is_selected(job)).collect_vec();
    let error = match (&selected[..], job_name) {
        ([(_, matrix)], _) => return Ok(matrix),
        _ if candidates.is_empty() => Error::new("no job of this workflow has a `strategy.matrix`"),
        (_, None) => Error::new(format!("{} jobs have a matrix", selected.len())).help(help()),
        (_, Some(name)) => match entries.values().find(|job| is_selected(job)) {
            Some(job) => {
                let error = Error::new(format!("the job `{name}` has no `strategy.matrix`"));
                return Err(error.with_label(job.key_span, "here").help(help()));
            }
            None => Error::new(format!("there is no job `{name}`"))
                .help(help())
                .with_suggestion(name, names()),
        },
    };
    Err(error.with_label(jobs.key_span, "among these"))
}

/// Returns the matrix of `strategy`, or `strategy` itself if an expression computes it.
fn find_strategy_matrix(strategy: &DataNode) -> Result<Option<&DataNode>> {
    if is_expression(strategy) {
        return Ok(Some(strategy));
    }
    Ok(strategy.require_map("`strategy`")?.get("matrix").map(|entry| entry.value))
}

fn is_list(node: &DataNode) -> bool {
    matches!(node.content, NodeContent::List(_))
}

fn is_expression(node: &DataNode) -> bool {
    node.content.as_scalar().is_some() && find_expression(node).is_some()
}

/// Returns the first key or string under `node` that contains an expression.
pub fn find_expression(node: &DataNode) -> Option<&DataNode> {
    match &node.content {
        NodeContent::Scalar(value) => value.as_str()?.contains("${{").then_some(node),
        NodeContent::NonFiniteNumber => None,
        NodeContent::List(items) => items.iter().find_map(find_expression),
        NodeContent::Map(pairs) => {
            pairs.iter().flat_map(|(key, value)| [key, value]).find_map(find_expression)
        }
    }
}
