//! The crate's error type: a message, source locations and a help text.

use std::fmt;
use std::sync::Arc;

use miette::{Diagnostic, LabeledSpan, MietteError, SourceCode, SourceSpan, SpanContents};

use crate::base::source::{Source, Span};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An input or usage error. As a [`miette::Diagnostic`], it renders the source lines that it refers
/// to.
#[derive(Debug, Clone)]
pub struct Error(Box<ErrorDetails>);

/// The category of an [`Error`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A model, a suite, a path or an argument cannot be used.
    #[default]
    InvalidInput,
    /// The [`Limit`](crate::Limit) with this name was exceeded.
    LimitExceeded(&'static str),
    /// [`Budget::cancel_flag`](crate::Budget::cancel_flag) was set.
    Cancelled,
    /// [`Budget::deadline`](crate::Budget::deadline) passed.
    DeadlineExceeded,
    /// The operating system failed to allocate memory, a thread or a process, or terminated the
    /// grounder's process.
    System,
}

/// A source line that an error refers to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// The path of the file, or the name that was given with the text.
    pub file: String,
    /// The 1-based line number.
    pub line: usize,
}

#[derive(Debug, Clone, Default)]
struct ErrorDetails {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    /// Labels in the primary source. Labels in other sources are stored in `related`.
    labels: Vec<(Span, String)>,
    related: Vec<Error>,
}

impl Error {
    /// Creates an error without a source location.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(ErrorDetails { message: message.into(), ..ErrorDetails::default() }))
    }

    /// Returns the category of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Adds a labelled span. The first span added is the primary one.
    pub(crate) fn with_label(mut self, span: &Span, label: impl Into<String>) -> Self {
        let same_file = |error: &Error| {
            error.get_primary_span().is_none_or(|main| Arc::ptr_eq(&main.source, &span.source))
        };
        let labelled = (span.clone(), label.into());
        if same_file(&self) {
            self.0.labels.push(labelled);
        } else if let Some(other) = self.0.related.iter_mut().find(|other| same_file(other)) {
            other.0.labels.push(labelled);
        } else {
            let other = Error::new(format!("see also {}", span.source.name));
            self.0.related.push(other.with_label(span, labelled.1));
        }
        self
    }

    /// Adds a labelled span as the primary one.
    pub(crate) fn with_primary_label(mut self, span: &Span, label: impl Into<String>) -> Self {
        let mut labels = std::mem::take(&mut self.0.labels);
        labels.extend(self.0.related.drain(..).flat_map(|other| other.0.labels));
        labels.into_iter().fold(self.with_label(span, label), |error, (span, label)| {
            error.with_label(&span, label)
        })
    }

    /// Sets the help text, which says how to fix the error.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Sets the help text to suggest the candidate with the smallest edit distance to `input`, if
    /// one is close enough.
    pub(crate) fn with_suggestion<S: AsRef<str>>(
        self,
        input: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> Self {
        let input = input.to_lowercase();
        let length = input.chars().count();
        let score = |name: S| {
            let lowered = name.as_ref().to_lowercase();
            let other = lowered.chars().count();
            // More than half of the longer name must match; otherwise all one-letter names would be
            // close.
            let max_distance = length.div_ceil(3).min(length.max(other).saturating_sub(1) / 2);
            let distance = (length.abs_diff(other) <= max_distance)
                .then(|| strsim::osa_distance(&input, &lowered))?;
            (distance <= max_distance).then(|| (distance, name.as_ref().to_owned()))
        };
        match candidates.into_iter().filter_map(score).min() {
            Some((_, name)) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// Returns this error, followed by one related error per other source file.
    pub(crate) fn iter_parts(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(&self.0.related)
    }

    /// Returns the location of every label, the primary one first.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.iter_spans()
            .map(|span| Place { file: span.source.name.clone(), line: span.get_line_number() })
    }

    pub(crate) fn iter_spans(&self) -> impl Iterator<Item = &Span> {
        self.iter_parts().flat_map(|part| &part.0.labels).map(|(span, _)| span)
    }

    pub(crate) fn get_primary_span(&self) -> Option<&Span> {
        self.0.labels.first().map(|(span, _)| span)
    }
}

/// Returns an error that names the parameter `name` if `count` is zero.
pub fn require_positive(name: &str, count: Option<usize>) -> Result<()> {
    match count {
        Some(0) => Err(Error::new(format!("{name} must be at least 1"))),
        _ => Ok(()),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.0.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&*self.get_primary_span()?.source)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.0.labels.iter().map(|(span, label)| {
            let label = (!label.is_empty()).then(|| label.clone());
            LabeledSpan::new_with_span(label, span.range.clone())
        })))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        Some(Box::new(self.0.related.iter().map(|error| error as &dyn Diagnostic)))
    }
}

impl SourceCode for Source {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let lines = self.text.read_span(span, before, after)?;
        Ok(Box::new(miette::MietteSpanContents::new_named(
            self.name.clone(),
            lines.data(),
            *lines.span(),
            lines.line(),
            lines.column(),
            lines.line_count(),
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::Error;

    #[test]
    fn only_a_name_within_the_edit_distance_is_suggested() {
        let cases = [
            ("linx", "linux", true),
            ("of", "off", true),
            ("X", "x", true),
            ("z", "a", false),
            ("7", "1", false),
            ("10", "1", false),
            ("v3", "v1", false),
            ("edge", "else", false),
        ];
        for (input, candidates, is_suggested) in cases {
            let help = Error::new("").with_suggestion(input, [candidates]).0.help;
            assert_eq!(help.is_some(), is_suggested, "{input}");
        }
    }
}
