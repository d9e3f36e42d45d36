//! The node and edge attributes that affect paths. Attribute names are case-sensitive.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use crate::base::error::{Error, Result};
use crate::base::source::Source;

/// A DOT identifier (a name or a value) and its byte range.
pub type DotId = (String, Range<usize>);
/// Attribute names and values. A later entry overrides an earlier one with the same name.
pub type AttributeList = Vec<(String, DotId)>;

/// The attributes of a node. A field is `None` if its attribute was not assigned.
#[derive(Default, Clone, Copy)]
pub struct NodeAttributes {
    pub is_entry: Option<bool>,
    pub is_exit: Option<bool>,
    pub is_double_circle: Option<bool>,
}

/// The attributes of an edge. A field is `None` if its attribute was not assigned.
#[derive(Default, Clone)]
pub struct EdgeAttributes {
    pub label: Option<Rc<str>>,
    pub direction: Option<EdgeDirection>,
    pub is_invisible: Option<bool>,
}

/// The value of `dir`: the endpoints at which an edge has an arrowhead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EdgeDirection {
    Forward,
    Back,
    Both,
    Undirected,
}

impl NodeAttributes {
    pub fn from_list(attributes: &AttributeList, source: &Arc<Source>) -> Result<Self> {
        const BOOLEANS: [(&str, bool); 7] = [
            ("true", true),
            ("yes", true),
            ("1", true),
            ("false", false),
            ("no", false),
            ("0", false),
            ("", false),
        ];
        let mut parsed = Self::default();
        for attribute @ (name, (value, _)) in attributes {
            let parse_boolean =
                || parse_value(&BOOLEANS, &value.trim().to_lowercase(), attribute, source);
            match name.as_str() {
                "entry" => parsed.is_entry = Some(parse_boolean()?),
                "exit" => parsed.is_exit = Some(parse_boolean()?),
                "shape" => {
                    parsed.is_double_circle = Some(value.eq_ignore_ascii_case("doublecircle"));
                }
                _ => {}
            }
        }
        Ok(parsed)
    }

    /// Takes each unassigned attribute from `defaults`.
    pub fn with_defaults(self, defaults: &Self) -> Self {
        Self {
            is_entry: self.is_entry.or(defaults.is_entry),
            is_exit: self.is_exit.or(defaults.is_exit),
            is_double_circle: self.is_double_circle.or(defaults.is_double_circle),
        }
    }
}

impl EdgeAttributes {
    pub fn from_list(attributes: &AttributeList, source: &Arc<Source>) -> Result<Self> {
        const DIRECTIONS: [(&str, EdgeDirection); 5] = [
            ("forward", EdgeDirection::Forward),
            ("back", EdgeDirection::Back),
            ("both", EdgeDirection::Both),
            ("none", EdgeDirection::Undirected),
            ("", EdgeDirection::Forward),
        ];
        let mut parsed = Self::default();
        for attribute @ (name, (value, _)) in attributes {
            match name.as_str() {
                "label" => parsed.label = Some(value.as_str().into()),
                // Graphviz draws `dir=Back` as a forward edge, so that spelling is ambiguous.
                "dir" => {
                    parsed.direction = Some(parse_value(&DIRECTIONS, value, attribute, source)?);
                }
                "style" => {
                    let mut styles = value.split(',').map(str::trim);
                    parsed.is_invisible =
                        Some(styles.any(|style| matches!(style, "invis" | "invisible")));
                }
                _ => {}
            }
        }
        Ok(parsed)
    }

    /// Takes each unassigned attribute from `defaults`.
    pub fn with_defaults(self, defaults: &Self) -> Self {
        Self {
            label: self.label.or_else(|| defaults.label.clone()),
            direction: self.direction.or(defaults.direction),
            is_invisible: self.is_invisible.or(defaults.is_invisible),
        }
    }
}

/// Looks up `spelling` in `choices`. The empty string restores Graphviz's built-in default.
fn parse_value<T: Copy>(
    choices: &[(&str, T)],
    spelling: &str,
    (name, (value, range)): &(String, DotId),
    source: &Arc<Source>,
) -> Result<T> {
    let choice = choices.iter().find(|(expected, _)| *expected == spelling);
    choice.map(|&(_, parsed)| parsed).ok_or_else(|| {
        let expected = choices.iter().map(|choice| choice.0).filter(|text| !text.is_empty());
        Error::new(format!("invalid value `{value}` for the attribute `{name}`"))
            .with_label(&source.create_span(range.clone()), "here")
            .help(format!("expected one of {}", expected.format(", ")))
    })
}
