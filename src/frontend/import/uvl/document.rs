//! The contents of one UVL file, before its names are resolved.

use std::ops::Range;
use std::sync::Arc;

use super::token::QUOTING_HELP;
use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};
use crate::frontend::import::feature_model::FeatureGroupKind;

pub const BOOLEAN_LEVEL_HELP: &str =
    "ucit reads UVL's Boolean level; model the values as an `alternative` group of features";

pub struct UvlDocument {
    pub source: Arc<Source>,
    pub imports: Vec<UvlImport>,
    /// The features in source order, so the root is first.
    pub features: Vec<UvlFeature>,
    pub groups: Vec<UvlGroup>,
    /// The constraint formulas, each in postfix order and with its span.
    pub constraints: Vec<(Vec<UvlFormulaItem>, Span)>,
    /// The items so far of the constraint that is being parsed.
    pub pending_formula: Vec<UvlFormulaItem>,
}

/// A name such as `Intel` or `parts.cpu.Intel`.
pub struct UvlReference {
    /// The parts without their quotes, joined by dots.
    pub name: String,
    /// The length of `name` before its last part, without the dot. Zero if there is one part.
    qualifier_length: usize,
    pub span: Span,
}

pub struct UvlImport {
    pub path: UvlReference,
    pub alias: Option<UvlReference>,
}

pub struct UvlFeature {
    pub reference: UvlReference,
    pub is_abstract: bool,
}

/// `parent` and `children` are indices into `UvlDocument::features`.
pub struct UvlGroup {
    pub parent: usize,
    pub kind: FeatureGroupKind,
    pub children: Vec<usize>,
    pub span: Span,
}

pub enum UvlFormulaItem {
    Feature(UvlReference),
    Not,
    And,
    Or,
    Implies,
    Iff,
}

impl UvlReference {
    pub fn new(first: &str, rest: &[&str], span: Span) -> Self {
        let name = [&[first], rest].concat().join(".");
        let qualifier_length = rest.last().map_or(0, |last| name.len() - last.len() - 1);
        Self { name, qualifier_length, span }
    }

    /// Returns the qualifier and the last part, if the name has several parts.
    pub fn split_qualifier(&self) -> Option<(&str, &str)> {
        let (qualifier, rest) = self.name.split_at(self.qualifier_length);
        (!qualifier.is_empty()).then(|| (qualifier, &rest[1..]))
    }
}

impl UvlImport {
    /// Returns the name that qualifies the features of the imported model.
    pub fn get_qualifier(&self) -> &UvlReference {
        self.alias.as_ref().unwrap_or(&self.path)
    }
}

impl UvlDocument {
    pub fn new(source: &Arc<Source>) -> Self {
        let (imports, features, groups, constraints, pending_formula) = Default::default();
        Self { source: Arc::clone(source), imports, features, groups, constraints, pending_formula }
    }

    pub fn finish_constraint(&mut self, range: Range<usize>) {
        self.constraints
            .push((std::mem::take(&mut self.pending_formula), self.source.create_span(range)));
    }

    /// Checks the word before a feature's name. `range` covers both.
    pub fn check_feature_type(&self, type_name: &str, range: Range<usize>) -> Result<()> {
        let error = match type_name {
            "Boolean" => return Ok(()),
            "Integer" | "Real" | "String" => {
                Error::new(format!("features of type `{type_name}` are not supported"))
                    .help(BOOLEAN_LEVEL_HELP)
            }
            _ => Error::new("expected one feature name on this line").help(QUOTING_HELP),
        };
        Err(error.with_label(&self.source.create_span(range), "here"))
    }

    /// Returns whether `attributes`, each a key with the offsets of its value, mark a feature as
    /// abstract.
    pub fn read_abstract_attribute<'a>(
        &self,
        mut attributes: impl Iterator<Item = (&'a str, Option<(usize, usize)>)>,
    ) -> Result<bool> {
        let Some((_, value)) = attributes.find(|(key, _)| *key == "abstract") else {
            return Ok(false);
        };
        let Some((start, end)) = value else { return Ok(true) };
        let span = self.source.create_span(start..end);
        span.text().parse().map_err(|_| {
            let value = span.text();
            Error::new(format!("invalid value `{value}` for `abstract`; expected true or false"))
                .with_label(&span, "here")
        })
    }
}
