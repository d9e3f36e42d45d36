//! JSON parsing with source spans for errors and strings.

use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, Error as _};
use serde_json::value::RawValue;

use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};

/// A JSON string that retains its position in the source.
pub struct SpannedString<'a> {
    pub value: String,
    /// The source text of the string, including quotes and escapes.
    raw: &'a str,
}

/// Parses `source` from byte offset `start`. An error message begins with `message_prefix`.
pub fn parse_json<'a, T: Deserialize<'a>>(
    source: &'a Arc<Source>,
    start: usize,
    message_prefix: &str,
) -> Result<T> {
    let json = &source.text[start..];
    serde_json::from_str(json).map_err(|cause| {
        let lines = json.split_inclusive('\n').take(cause.line().saturating_sub(1));
        let limit = start + lines.map(str::len).sum::<usize>() + cause.column().max(1);
        let last =
            source.text.trim_end().char_indices().take_while(|&(offset, _)| offset < limit).last();
        let range = last.map_or(0..0, |(offset, last)| offset..offset + last.len_utf8());
        Error::new(format!("{message_prefix}: {}", strip_position(&cause)))
            .with_label(&source.create_span(range), "here")
    })
}

/// Parses the deferred value `raw`, converting an error so that the outer parser locates it.
pub fn parse_raw_value<'a, T: Deserialize<'a>, E: serde::de::Error>(
    raw: &'a RawValue,
) -> Result<T, E> {
    serde_json::from_str(raw.get()).map_err(|cause| E::custom(strip_position(&cause)))
}

impl SpannedString<'_> {
    /// Returns the span of the string's content. `source` must be the source that was parsed.
    pub fn get_span(&self, source: &Arc<Source>) -> Span {
        source.find_span(&self.raw[1..self.raw.len() - 1])
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for SpannedString<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?;
        let value: String = parse_raw_value(raw)?;
        if value.contains('\0') {
            return Err(D::Error::custom("a model cannot hold a NUL character"));
        }
        Ok(Self { value, raw: raw.get() })
    }
}

/// Returns the message of `cause` without its line and column.
fn strip_position(cause: &serde_json::Error) -> String {
    let message = cause.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(description, _)| description).to_owned()
}
