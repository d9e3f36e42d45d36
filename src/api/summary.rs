//! Formatting shared by the summaries of suites, verification results and enumerations.

use itertools::Itertools;

use crate::analysis::verify::Counts;

/// The number of names that a summary line lists. The rest are only counted.
pub const MAX_LISTED_NAMES: usize = 20;

/// Returns one line per criterion, and a line for `total` if there are several criteria.
pub fn format_criterion_lines(
    criteria: &[(String, Counts)],
    total: Counts,
    format_counts: impl Fn(Counts) -> String,
) -> Vec<String> {
    let rows = criteria.iter().map(|(name, counts)| (name.as_str(), *counts));
    let rows = rows.chain((criteria.len() > 1).then_some(("in all", total)));
    rows.map(|(name, counts)| format!("{name}: {}", format_counts(counts))).collect()
}

/// Returns `, COUNT LABEL` for each nonzero count.
pub fn format_nonzero_counts(counts: &[(u64, &str)]) -> String {
    let nonzero_counts = counts.iter().filter(|(count, _)| *count > 0);
    nonzero_counts.map(|(count, label)| format!(", {count} {label}")).collect()
}

pub fn format_name_list(names: &[String]) -> String {
    let listed_names = names.iter().take(MAX_LISTED_NAMES).join(", ");
    match names.len().saturating_sub(MAX_LISTED_NAMES) {
        0 => listed_names,
        omitted_count => format!("{listed_names}, and {omitted_count} more"),
    }
}
