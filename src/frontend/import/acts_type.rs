//! The parameter types that the text and XML forms of ACTS share.

use super::parameter::ImportedValue;
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::base::term::Term;

#[derive(Clone, Copy)]
pub enum ActsType {
    Integer,
    Enum,
    Boolean,
}

impl ActsType {
    /// Returns the value `text`, or an error at `span` if it does not have this type.
    pub fn parse_value(self, text: &str, span: &Span) -> Result<ImportedValue> {
        let value = ImportedValue::new(text);
        let expected = match self {
            Self::Integer if !matches!(value.term, Term::Number(_)) => "a plain 32-bit integer",
            Self::Boolean if text.to_lowercase().parse::<bool>().is_err() => "true or false",
            _ => return Ok(value),
        };
        Err(Error::new(format!("expected {expected}, found `{text}`")).with_label(span, "here"))
    }
}
