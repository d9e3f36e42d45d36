//! Evaluates `#const` definitions, and renames a constant that has the name of a negated atom.
//!
//! clingo 5.6.2 substitutes `#const a` in the atom `-a`, which yields another atom or a crash.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{AstAttribute, AstNode, AstType, ParsedStatement};
use super::edits::TextEdit;
use super::linear::{IntegerConstants, Linearizer};
use super::scanner::{Lexeme, scan_lexemes, split_statements};

const RENAMED_PREFIX: &str = "__ucit_const_";

#[derive(Default)]
pub struct ConstantTable<'a> {
    /// The constants that are integers.
    pub values: IntegerConstants<'a>,
    definitions: FxHashMap<&'a str, ParsedStatement<'a>>,
    /// The constants `a` for which the program has an atom `-a`.
    conflicts: FxHashSet<&'a str>,
}

impl<'a> ConstantTable<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut table = Self::default();
        if !text.contains("#const") {
            return table;
        }
        let mut statements_with_minus = Vec::new();
        for statement in split_statements(text) {
            if statement.contains(Lexeme::Const) {
                table.add_definition(statement.text);
            } else if statement.contains(Lexeme::Minus) {
                statements_with_minus.push(statement.text);
            }
        }
        table.evaluate_definitions();
        statements_with_minus.into_iter().for_each(|statement| table.add_conflicts(statement));
        table
    }

    pub fn is_empty(&self) -> bool {
        self.definitions.is_empty()
    }

    /// Returns the edits that rename the conflicting constants in the statement `text`.
    pub fn rename_conflicts(&self, text: &str) -> Vec<TextEdit> {
        if !self.conflicts.iter().any(|name| text.contains(name)) {
            return Vec::new();
        }
        let statement = ParsedStatement::new(text);
        let (mut ranges, mut stack) = (Vec::new(), statement.roots.clone());
        if let Some([(Lexeme::Const, _), (_, range)]) = scan_lexemes(text).next_array() {
            ranges.push(range);
        }
        while let Some(node) = stack.pop() {
            match node.get_type() {
                Some(AstType::SymbolicAtom) => {
                    stack.extend(get_predicates(node).iter().flat_map(AstNode::get_children));
                    continue;
                }
                Some(AstType::SymbolicTerm | AstType::Function) => {
                    ranges.push(statement.get_range(&node));
                }
                _ => {}
            }
            stack.extend(node.get_children());
        }
        ranges.retain(|range| self.conflicts.contains(trim_empty_arguments(&text[range.clone()])));
        ranges.into_iter().unique().map(|range| TextEdit::new(range, RENAMED_PREFIX, "")).collect()
    }

    fn add_definition(&mut self, text: &'a str) {
        let statement = ParsedStatement::new(text);
        if let (Some(root), Some((_, range))) = (statement.roots.first(), scan_lexemes(text).nth(1))
            && (root.get_number(AstAttribute::IsDefault) == 0
                || !self.definitions.contains_key(&text[range.clone()]))
        {
            self.definitions.insert(&text[range], statement);
        }
    }

    /// Evaluates each definition after those that it uses. A cyclic definition gets no value.
    fn evaluate_definitions(&mut self) {
        let mut visited = FxHashSet::default();
        let mut stack = self.definitions.keys().copied().collect_vec();
        while let Some(&name) = stack.last() {
            let statement = &self.definitions[name];
            let term = statement.roots[0].get_child(AstAttribute::Value);
            if visited.insert(name) {
                let used = term.get_descendants().map(|node| statement.get_text(&node));
                let used = used.filter(|name| self.definitions.contains_key(name));
                stack.extend(used.filter(|name| !visited.contains(name)));
                continue;
            }
            stack.pop();
            if let Some(value) = Linearizer::new(statement, &self.values).evaluate_term(&term) {
                self.values.insert(name, value);
            }
        }
    }

    fn add_conflicts(&mut self, text: &'a str) {
        let mut pairs = scan_lexemes(text).tuple_windows();
        if !pairs.any(|((first, _), (_, range))| {
            first == Lexeme::Minus && self.definitions.contains_key(&text[range])
        }) {
            return;
        }
        let statement = ParsedStatement::new(text);
        let nodes = statement.roots.iter().flat_map(AstNode::get_descendants);
        for atom in nodes.filter(|node| node.get_type() == Some(AstType::SymbolicAtom)) {
            let atom_text = statement.get_text(&atom.get_child(AstAttribute::Symbol));
            let name = atom_text.strip_prefix('-').map(trim_empty_arguments);
            self.conflicts.extend(name.filter(|name| self.definitions.contains_key(name)));
        }
    }
}

/// Returns the `Function` nodes of `atom` itself, without its sign: one for each pooled tuple.
fn get_predicates(atom: AstNode) -> Vec<AstNode> {
    match atom.get_type() {
        Some(AstType::Function) => vec![atom],
        _ => atom.get_children().into_iter().flat_map(get_predicates).collect(),
    }
}

/// Converts `a()` to `a`, which is the same term.
fn trim_empty_arguments(text: &str) -> &str {
    text.trim_end_matches(|next: char| "()".contains(next) || next.is_whitespace()).trim_start()
}
