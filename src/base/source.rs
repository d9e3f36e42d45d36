//! Source files, and byte ranges in them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// The text of one file, with the name that diagnostics show for it.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// A byte range in a source file.
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        let mut text: String = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Arc::new(Self { name: name.into(), text })
    }

    pub fn create_span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span { source: Arc::clone(self), range }
    }

    /// Returns the span of `slice`, which must be a subslice of `self.text`.
    pub fn find_span(self: &Arc<Self>, slice: &str) -> Span {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        self.create_span(start..start + slice.len())
    }
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// Returns the text with line continuations removed and whitespace collapsed to single spaces.
    pub fn to_single_line(&self) -> String {
        self.text().split_whitespace().filter(|&word| word != "\\").collect::<Vec<_>>().join(" ")
    }

    /// Returns the 1-based number of the line on which the span starts.
    pub fn get_line_number(&self) -> usize {
        let before = &self.source.text.as_bytes()[..self.range.start];
        1 + before.iter().filter(|&&byte| byte == b'\n').count()
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.source.name, self.get_line_number())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
