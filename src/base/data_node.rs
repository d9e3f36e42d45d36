//! A tree of typed scalars, lists and maps with source locations, from YAML or a directive.

use std::sync::Arc;

use indexmap::IndexMap;

use super::error::{Error, Result};
use super::source::Span;
use super::typed_value::{TypedValue, format_value_name};

/// Cloning a node is cheap, so a YAML alias does not copy what it refers to.
#[derive(Debug, Clone)]
pub struct DataNode {
    pub content: NodeContent,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub enum NodeContent {
    Scalar(Arc<TypedValue>),
    /// An infinite number or NaN, which JSON cannot represent.
    NonFiniteNumber,
    List(Arc<[DataNode]>),
    Map(Arc<[(DataNode, DataNode)]>),
}

pub struct MapEntry<'a> {
    pub key: String,
    pub key_span: &'a Span,
    pub value: &'a DataNode,
}

/// The entries of a map in source order, by lower-case key.
pub type MapEntries<'a> = IndexMap<String, MapEntry<'a>>;

impl NodeContent {
    /// Resolves an unquoted scalar by the core schema of YAML 1.2, in which `on` and `no` are
    /// strings and `3.10` is the number 3.1.
    pub fn from_plain_scalar(text: &str) -> Self {
        /// Every integer of smaller magnitude is exact as an `f64`.
        const MAX_EXACT_INTEGER: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let value = match (text, parse_number(text)) {
            ("" | "~" | "null" | "Null" | "NULL", _) => TypedValue::Null,
            ("true" | "True" | "TRUE", _) => true.into(),
            ("false" | "False" | "FALSE", _) => false.into(),
            (".nan" | ".NaN" | ".NAN", _) => return Self::NonFiniteNumber,
            _ if matches!(unsigned, ".inf" | ".Inf" | ".INF") => return Self::NonFiniteNumber,
            (_, Some(number)) if !number.is_finite() => return Self::NonFiniteNumber,
            (_, Some(number)) if number.fract() == 0.0 && number.abs() <= MAX_EXACT_INTEGER => {
                (number as i64).into()
            }
            (_, Some(number)) => number.into(),
            (_, None) => text.into(),
        };
        Self::Scalar(value.into())
    }

    pub fn from_string(text: &str) -> Self {
        Self::Scalar(Arc::new(text.into()))
    }

    pub fn as_scalar(&self) -> Option<&TypedValue> {
        match self {
            Self::Scalar(value) => Some(value),
            _ => None,
        }
    }
}

impl DataNode {
    /// Returns the items of a list. For any other node, returns an error that refers to it as
    /// `description`.
    pub fn require_list(&self, description: &str) -> Result<&[DataNode]> {
        match &self.content {
            NodeContent::List(items) => Ok(items),
            _ => Err(self.build_error(format!("{description} must be a list"))),
        }
    }

    /// Returns the entries of a map. For any other node, returns an error that refers to it as
    /// `description`. As on GitHub, keys that differ only in letter case are duplicates, and there
    /// are no merge keys.
    pub fn require_map(&self, description: &str) -> Result<MapEntries<'_>> {
        let NodeContent::Map(pairs) = &self.content else {
            return Err(self.build_error(format!("{description} must be a map of keys and values")));
        };
        let mut entries = MapEntries::new();
        for (key_node, value) in pairs.iter() {
            let key = key_node.content.as_scalar().filter(|key| !key.is_null());
            let key = key.map(format_value_name).filter(|key| !key.is_empty());
            let key =
                key.ok_or_else(|| key_node.build_error("a key must be a non-empty string"))?;
            if key == "<<" {
                let error = key_node.build_error("GitHub does not support the merge key `<<`");
                return Err(error.help("repeat the keys, or use an alias as a whole value"));
            }
            let entry = MapEntry { key, key_span: &key_node.span, value };
            if let Some(earlier) = entries.insert(entry.key.to_lowercase(), entry) {
                return Err(Error::new(format!("duplicate key `{}`", earlier.key))
                    .with_label(&key_node.span, "again here")
                    .with_label(earlier.key_span, "first here"));
            }
        }
        Ok(entries)
    }

    pub fn to_typed_value(&self) -> Result<TypedValue> {
        match &self.content {
            NodeContent::Scalar(value) => Ok(TypedValue::clone(value)),
            NodeContent::NonFiniteNumber => {
                Err(self.build_error("this number is not finite").help("if it is text, quote it"))
            }
            NodeContent::List(items) => items.iter().map(Self::to_typed_value).collect(),
            NodeContent::Map(_) => (self.require_map("a record")?.into_values())
                .map(|entry| Ok((entry.key, entry.value.to_typed_value()?)))
                .collect(),
        }
    }

    pub fn build_error(&self, message: impl Into<String>) -> Error {
        Error::new(message).with_label(&self.span, "here")
    }
}

/// Parses a decimal number, or a 32-bit integer with the prefix `0x` or `0o`.
pub fn parse_number(text: &str) -> Option<f64> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix).filter(|digits| !digits.starts_with('+')) {
            return u32::from_str_radix(digits, radix).ok().map(|bits| f64::from(bits as i32));
        }
    }
    let is_decimal = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    is_decimal.then(|| text.parse().ok())?
}
