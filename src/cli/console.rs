//! Prints status lines and diagnostics to standard error.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr};

use ucit::{ColorMode, Error, InvalidTest, Severity};

/// The number of invalid tests whose cause is computed and printed.
pub const MAX_EXPLAINED_TESTS: usize = 1_000;
/// The number of invalid tests that are printed with source excerpts. Each further test is printed
/// as one line.
const MAX_RENDERED_TESTS: usize = 10;

/// Prints one line in a single write. Errors are ignored, since standard error may be closed.
pub fn print_status(line: impl Display) {
    let _ = stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn print_summary(lines: Vec<String>) {
    lines.into_iter().for_each(print_status);
}

pub fn print_diagnostic(error: &Error, severity: Severity) {
    print_status(error.render(severity, detect_color_mode(&stderr())));
}

/// Prints `explained_tests`, which are the first of `invalid_count` invalid tests.
pub fn print_invalid_tests(
    explained_tests: &[InvalidTest],
    invalid_count: usize,
    severity: Severity,
) {
    for (index, InvalidTest { reason, .. }) in explained_tests.iter().enumerate() {
        if index < MAX_RENDERED_TESTS {
            print_diagnostic(reason, severity);
        } else if let Some(location) = reason.places().next() {
            print_status(format_args!("{}:{}: {reason}", location.file, location.line));
        }
    }
    if invalid_count > explained_tests.len() {
        print_status(format_args!(
            "and {} more are invalid",
            invalid_count - explained_tests.len()
        ));
    }
}

/// Enables colour if `stream` is a terminal and `NO_COLOR` is unset or empty.
pub fn detect_color_mode(stream: &impl IsTerminal) -> ColorMode {
    let is_allowed = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if is_allowed && stream.is_terminal() { ColorMode::Ansi } else { ColorMode::Plain }
}
