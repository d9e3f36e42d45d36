//! Formats counts, durations, memory sizes and ratios for the report.

use itertools::Itertools;

/// The table cell for a value that was not measured.
pub const MISSING_VALUE: &str = "–";

/// Formats `count` with thousands separators, or with one decimal if it is fractional.
pub fn format_count(count: f64) -> String {
    if count.fract() != 0.0 {
        return replace_if_missing(count, format!("{count:.1}"));
    }
    let digits = format!("{count:.0}").chars().collect_vec();
    digits.rchunks(3).rev().map(String::from_iter).join(",")
}

pub fn format_seconds(seconds: f64) -> String {
    let (value, unit) = if seconds < 1.0 { (seconds * 1e3, "ms") } else { (seconds, "s") };
    replace_if_missing(seconds, format!("{} {unit}", format_rounded(value)))
}

pub fn format_megabytes(megabytes: f64) -> String {
    replace_if_missing(megabytes, format!("{} MB", format_count(megabytes.round())))
}

pub fn format_ratio(ratio: f64) -> String {
    replace_if_missing(ratio, format!("{}×", format_rounded(ratio)))
}

/// Formats `ratio - 1` as a signed percentage.
pub fn format_difference(ratio: f64) -> String {
    replace_if_missing(ratio, format!("{:+.1}%", (ratio - 1.0) * 100.0))
}

/// Rounds the non-negative `value` to about three significant digits.
fn format_rounded(value: f64) -> String {
    let scale = if value < 10.0 { 100.0 } else { 10.0 };
    if value < 100.0 {
        ((value * scale).round() / scale).to_string()
    } else {
        format_count(value.round())
    }
}

/// Returns `text` if `value` is finite, and `MISSING_VALUE` otherwise.
fn replace_if_missing(value: f64, text: String) -> String {
    if value.is_finite() { text } else { MISSING_VALUE.to_owned() }
}
