//! ASP statements and their source locations.

use std::fmt;

use crate::base::error::Error;
use crate::base::source::Span;

/// One ASP statement, with its final dot.
#[derive(Debug, Clone, Default)]
pub struct ProgramStatement {
    pub text: String,
    /// The source location, or `None` for a rule that ucit adds to every model.
    pub origin: Option<Origin>,
    pub defines: Vec<Signature>,
    pub reads: Vec<Signature>,
    /// The kind of restriction, if the rule only removes tests or coverage. An explanation can cite
    /// such a rule.
    pub restriction: Option<RestrictionKind>,
}

/// The source location of a rule.
#[derive(Debug, Clone)]
pub struct Origin {
    /// The statement or directive call that the user wrote.
    pub span: Span,
    /// The directive definitions whose templates generated the rule, outermost first.
    pub definitions: Vec<Span>,
}

/// The syntactic form of a restricting statement, which determines how a literal is appended to its
/// body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RestrictionKind {
    Fact,
    Rule,
    /// A fact that a front end assumes, with the reason that `explain` gives for its effect.
    Assumption(&'static str),
}

/// A predicate: its name and arity.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Signature {
    pub name: String,
    pub arity: usize,
}

impl Origin {
    /// Adds labels to `error`: `label` at the user's span, and one at each enclosing definition.
    pub fn locate_error(&self, error: Error, label: &str) -> Error {
        let error = error.with_label(&self.span, label);
        self.definitions
            .iter()
            .fold(error, |error, span| error.with_label(span, "in this definition"))
    }

    /// Narrows the span to the first whole-word occurrence of `word`, or keeps it if there is none.
    pub fn narrow_to_word(&self, word: &str) -> Self {
        let text = self.span.text();
        let is_word_character = |character: char| character.is_alphanumeric() || character == '_';
        let word_offset = text.match_indices(word).map(|(offset, _)| offset).find(|&offset| {
            !word.is_empty()
                && !text[..offset].ends_with(is_word_character)
                && !text[offset + word.len()..].starts_with(is_word_character)
        });
        let mut narrowed = self.clone();
        if let Some(offset) = word_offset {
            let start = self.span.range.start + offset;
            narrowed.span.range = start..start + word.len();
        }
        narrowed
    }
}

impl From<Span> for Origin {
    fn from(span: Span) -> Self {
        Self { span, definitions: Vec::new() }
    }
}

impl Signature {
    pub fn new(name: &str, arity: usize) -> Self {
        Self { name: name.to_owned(), arity }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.name, self.arity)
    }
}
