//! Splits source text into lines and fields that keep their source location.

use std::num::NonZeroUsize;
use std::str::FromStr;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};

/// A substring of `source.text`.
#[derive(Debug, Clone, Copy)]
pub struct SourceSlice<'a> {
    pub text: &'a str,
    source: &'a Arc<Source>,
}

impl<'a> SourceSlice<'a> {
    pub fn new(source: &'a Arc<Source>) -> Self {
        Self { text: &source.text, source }
    }

    /// Returns the slice for the trimmed `text`, which must be a substring of the same source.
    pub fn with_text(self, text: &'a str) -> Self {
        Self { text: text.trim(), ..self }
    }

    /// Returns the trimmed lines, without blank ones.
    pub fn split_lines(self) -> impl Iterator<Item = Self> {
        let lines = self.text.split(['\n', '\r']).map(move |line| self.with_text(line));
        lines.filter(|line| !line.text.is_empty())
    }

    pub fn split_whitespace(self) -> impl Iterator<Item = Self> {
        self.text.split_whitespace().map(move |word| self.with_text(word))
    }

    pub fn split(self, separator: char) -> impl Iterator<Item = Self> {
        self.text.split(separator).map(move |field| self.with_text(field))
    }

    pub fn split_once(self, separator: char) -> Option<(Self, Self)> {
        let (before, after) = self.text.split_once(separator)?;
        Some((self.with_text(before), self.with_text(after)))
    }

    /// Returns the inner text if the slice starts with `open` and ends with `close`.
    pub fn strip_delimiters(self, open: char, close: char) -> Option<Self> {
        Some(self.with_text(self.text.strip_prefix(open)?.strip_suffix(close)?))
    }

    /// Parses the text as a number. `expected` describes the number in the error message.
    pub fn parse_number<T: FromStr>(self, expected: &str) -> Result<T> {
        let build_error =
            |_| self.build_error(format!("expected {expected}, found `{}`", self.text));
        self.text.parse().map_err(build_error)
    }

    pub fn parse_strength(self) -> Result<usize> {
        self.parse_number("a strength of at least 1").map(NonZeroUsize::get)
    }

    pub fn get_start_offset(self) -> usize {
        self.to_span().range.start
    }

    pub fn to_span(self) -> Span {
        self.source.find_span(self.text)
    }

    /// Returns the span from the start of `self` to the end of `last`.
    pub fn join_spans(self, last: Self) -> Span {
        self.source.create_span(self.get_start_offset()..last.to_span().range.end)
    }

    pub fn build_error(self, message: impl Into<String>) -> Error {
        Error::new(message).with_label(&self.to_span(), "here")
    }
}
