//! Translates `cfg` predicates and attributes into conditions on a package's features.

use std::ops::Not;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::token::RustTree;
use crate::base::circuit::{Circuit, Lit};

/// The options that `cargo build` never sets.
const UNSET_OPTIONS: [&str; 4] = ["test", "doc", "doctest", "docsrs"];

/// The built-in attributes that never remove their item. Any other one may be a macro that does.
const INERT_ATTRIBUTES: [&str; 13] = [
    "allow",
    "clippy",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "inline",
    "macro_use",
    "must_use",
    "rustfmt",
    "warn",
];

/// A three-valued condition, which may also depend on unknown inputs such as the target platform.
#[derive(Clone, Copy)]
pub struct CfgCondition {
    /// True for the feature sets under which the condition holds whatever the unknown inputs are.
    pub certain: Lit,
    /// True for every feature set under which the condition can hold.
    pub possible: Lit,
}

impl CfgCondition {
    pub const TRUE: Self = Self { certain: Lit::TRUE, possible: Lit::TRUE };
    pub const UNKNOWN: Self = Self { certain: Lit::FALSE, possible: Lit::TRUE };
}

impl Not for CfgCondition {
    type Output = Self;

    fn not(self) -> Self {
        Self { certain: !self.possible, possible: !self.certain }
    }
}

pub struct CfgTranslator<'a> {
    pub circuit: &'a mut Circuit,
    pub feature_literals: FxHashMap<&'a str, Lit>,
    /// Whether the build script may set `feature = "..."` for a feature that is not enabled.
    pub has_injected_features: bool,
}

impl CfgTranslator<'_> {
    pub fn add_and(&mut self, conditions: &[CfgCondition]) -> CfgCondition {
        CfgCondition {
            certain: self.circuit.add_and(conditions.iter().map(|condition| condition.certain)),
            possible: self.circuit.add_and(conditions.iter().map(|condition| condition.possible)),
        }
    }

    pub fn translate_feature(&self, name: &str) -> CfgCondition {
        let certain = self.feature_literals.get(name).copied().unwrap_or(Lit::FALSE);
        CfgCondition {
            certain,
            possible: if self.has_injected_features { Lit::TRUE } else { certain },
        }
    }

    pub fn translate_predicate(&mut self, predicate: &[RustTree]) -> CfgCondition {
        match predicate {
            [word] if word.text == "true" => CfgCondition::TRUE,
            [word] if word.text == "false" || UNSET_OPTIONS.contains(&word.text) => {
                !CfgCondition::TRUE
            }
            [key, equals, value] if key.text == "feature" && equals.text == "=" => value
                .as_plain_string()
                .map_or(CfgCondition::UNKNOWN, |name| self.translate_feature(name)),
            [operator, group] => {
                let operands = split_arguments(group).map(|trees| self.translate_predicate(trees));
                let operands = operands.collect_vec();
                match (operator.text, &operands[..]) {
                    ("all", _) => self.add_and(&operands),
                    ("any", _) => !self.add_and(&operands.into_iter().map(Not::not).collect_vec()),
                    ("not", &[operand]) => !operand,
                    // Matches the whole attribute `cfg(...)`.
                    ("cfg", &[operand]) => operand,
                    _ => CfgCondition::UNKNOWN,
                }
            }
            _ => CfgCondition::UNKNOWN,
        }
    }

    /// Returns the condition under which the outer or inner attribute with the content `attribute`
    /// does not remove its item.
    pub fn translate_attribute(
        &mut self,
        attribute: &[RustTree],
        style: AttributeStyle,
    ) -> CfgCondition {
        match attribute {
            [name, ..] if name.text == "cfg" => self.translate_predicate(attribute),
            [name, group] if name.text == "cfg_attr" => {
                let mut arguments = split_arguments(group);
                let predicate = self.translate_predicate(arguments.next().unwrap_or_default());
                let conditions =
                    arguments.map(|trees| self.translate_attribute(trees, style)).collect_vec();
                let is_removed = !self.add_and(&conditions);
                !self.add_and(&[predicate, is_removed])
            }
            // A conditional `path` selects a file that is not read.
            [name, ..] if name.text == "path" => CfgCondition::UNKNOWN,
            [name, ..] if INERT_ATTRIBUTES.contains(&name.text) => CfgCondition::TRUE,
            // Stable Rust allows no macro as an inner attribute.
            _ if style == AttributeStyle::Inner => CfgCondition::TRUE,
            _ => CfgCondition::UNKNOWN,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum AttributeStyle {
    /// An outer attribute, `#[...]`.
    Outer,
    /// An inner attribute, `#![...]`.
    Inner,
}

fn split_arguments<'t, 'a>(group: &'t RustTree<'a>) -> impl Iterator<Item = &'t [RustTree<'a>]> {
    group.children.split(|tree| tree.text == ",").filter(|trees| !trees.is_empty())
}
