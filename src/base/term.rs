//! Ground ASP terms, and their formatting as ASP and as plain text.

use std::cmp::Ordering;
use std::fmt;

use itertools::Itertools;

use crate::base::stack::run_recursive_step;

/// A ground term or atom. Terms are ordered as clingo orders them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Term {
    /// `#inf`, which is less than any other term.
    Infimum,
    /// An integer.
    Number(i32),
    /// A string, without its quotes and escapes.
    String(String),
    /// A constant has no arguments and a tuple no name. A negated name starts with `-`.
    Function(String, Vec<Term>),
    /// `#sup`, which is greater than any other term.
    Supremum,
}

impl Term {
    /// Creates a constant, which is a function without arguments.
    pub fn constant(name: &str) -> Self {
        Self::function(name, [])
    }

    /// Creates the term `name(arguments...)`. `name` must be a valid ASP identifier.
    pub fn function(name: &str, arguments: impl IntoIterator<Item = Term>) -> Self {
        Self::Function(name.to_owned(), arguments.into_iter().collect())
    }

    /// Converts user text to a constant or integer if that formats back to `text`, and otherwise to
    /// a string.
    pub fn from_text(text: &str) -> Self {
        let stem = text.trim_start_matches('_');
        let is_constant = stem.starts_with(|first: char| first.is_ascii_lowercase())
            && stem.chars().all(|next| next.is_ascii_alphanumeric() || next == '_')
            && text != "not"
            && !text.starts_with("__ucit_");
        match text.parse::<i32>() {
            // clingo parses `i32::MIN` as the negation of an integer that overflows.
            Ok(number) if number != i32::MIN && number.to_string() == text => Self::Number(number),
            _ if is_constant => Self::constant(text),
            _ => Self::String(text.to_owned()),
        }
    }

    /// Returns the term as plain text, in which a string has no quotes or escapes.
    pub fn text(&self) -> String {
        match self {
            Self::String(text) => text.clone(),
            other => other.to_string(),
        }
    }

    /// Returns the name of a function or constant, or `None` for any other term.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Function(name, _) => Some(name),
            _ => None,
        }
    }

    /// Returns the arguments of a function, or an empty slice for any other term.
    pub fn arguments(&self) -> &[Term] {
        match self {
            Self::Function(_, arguments) => arguments,
            _ => &[],
        }
    }

    fn to_sort_key(&self) -> (u8, i32, bool, usize, &str, &[Term]) {
        match self {
            Self::Infimum => (0, 0, false, 0, "", &[]),
            Self::Number(number) => (1, *number, false, 0, "", &[]),
            Self::Function(name, arguments) => {
                let kind = if arguments.is_empty() { 2 } else { 4 };
                (kind, 0, name.starts_with('-'), arguments.len(), name, arguments)
            }
            Self::String(text) => (3, 0, false, 0, text, &[]),
            Self::Supremum => (5, 0, false, 0, "", &[]),
        }
    }
}

impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        self.to_sort_key().cmp(&other.to_sort_key())
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Formats the term as ASP. User text is always quoted and escaped.
impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Infimum => formatter.write_str("#inf"),
            Self::Supremum => formatter.write_str("#sup"),
            Self::Number(number) => write!(formatter, "{number}"),
            Self::String(text) => {
                let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
                write!(formatter, "\"{escaped}\"")
            }
            Self::Function(name, arguments) => {
                let is_tuple = name.is_empty() || name == "-";
                match &arguments[..] {
                    [] if !is_tuple => formatter.write_str(name),
                    [only] if is_tuple => {
                        run_recursive_step(|| write!(formatter, "{name}({only},)"))
                    }
                    _ => run_recursive_step(|| {
                        write!(formatter, "{name}({})", arguments.iter().format(","))
                    }),
                }
            }
        }
    }
}
