//! The syntax error that the lexers and parsers share.

use std::ops::Range;

use crate::base::limits::{MODEL_NESTING, STACK_LIMIT_HELP};

pub const QUOTING_HELP: &str = "a value that is not a lower-case word or an integer needs double quotes, \
                       as in \"3.10\" or \"Windows 11\"";

/// A syntax error whose range is not yet associated with a `Source`.
#[derive(Debug, Clone)]
pub struct SyntaxError {
    pub range: Range<usize>,
    pub message: String,
    pub label: &'static str,
    pub extra_labels: Vec<(Range<usize>, &'static str)>,
    pub help: Option<&'static str>,
}

impl SyntaxError {
    pub fn new(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { range, message: message.into(), label: "here", extra_labels: Vec::new(), help: None }
    }

    pub fn with_label(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    pub fn with_help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    /// Returns the error for the character at byte `start`, which starts no token.
    pub fn from_unexpected_character(text: &str, start: usize) -> Self {
        let character = text[start..].chars().next().unwrap_or_default();
        let message = format!("syntax error: unexpected `{}`", character.escape_debug());
        Self::new(start..start + character.len_utf8(), message.replace("\\'", "'"))
    }
}

pub fn build_nesting_error(range: Range<usize>) -> SyntaxError {
    SyntaxError::new(range, format!("brackets nest deeper than the limit of {MODEL_NESTING}"))
        .with_help(STACK_LIMIT_HELP)
}
