//! Formatting of counts, percentages and long text for messages and reports.

/// Formats `count` with `noun` in the singular or plural: `1 test`, `2 tests`, `3 entities`.
pub fn format_count(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ies"),
        (_, None) => format!("{count} {noun}s"),
    }
}

/// Returns `part / whole` as a percentage, rounded down to one decimal so that 100 means complete.
pub fn compute_percentage(part: u64, whole: u64) -> f64 {
    let tenths = (u128::from(part) * 1000).checked_div(whole.into()).unwrap_or(1000);
    tenths as f64 / 10.0
}

/// Returns the first `max_chars` characters of `text`, followed by an ellipsis if it is longer.
pub fn truncate_text(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
