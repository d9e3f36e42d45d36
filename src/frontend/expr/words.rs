//! The possible interpretations of a word, which both lowerings share.
//!
//! In `a = b`, the first of these interpretations that matches the declarations applies: `b` is a
//! value of the option `a`; `a` is a value of the option `b`; both are options.

use itertools::Itertools;

use super::tree::{Expr, ExprId, ExprKind};
use crate::base::term::Term;

/// The values that make an option Boolean, as (true, false).
pub(super) const BOOLEAN_SPELLINGS: [(&str, &str); 10] = [
    ("true", "false"),
    ("True", "False"),
    ("TRUE", "FALSE"),
    ("on", "off"),
    ("On", "Off"),
    ("ON", "OFF"),
    ("yes", "no"),
    ("Yes", "No"),
    ("YES", "NO"),
    ("1", "0"),
];

impl Expr {
    /// Returns the text of node `id` if it can be read as one word or string.
    pub fn get_spelling(&self, id: ExprId) -> Option<&str> {
        match self.get_kind(id) {
            ExprKind::Word(text) | ExprKind::Text(text) | ExprKind::Name(text) => Some(text),
            ExprKind::Number(_) | ExprKind::Call(..) => Some(self.get_text(id)),
            _ => self.nodes[id].is_hyphenated.then(|| self.get_text(id)),
        }
    }

    /// Returns the value of node `id` if it is the literal `true` or `false`.
    pub fn as_boolean_literal(&self, id: ExprId) -> Option<bool> {
        let ExprKind::Word(word) = self.get_kind(id) else { return None };
        [true, false].into_iter().find(|value| word.eq_ignore_ascii_case(&value.to_string()))
    }

    /// Returns the terms that node `id` can denote as a value.
    pub(super) fn list_candidate_values(&self, id: ExprId) -> Vec<Term> {
        if matches!(self.get_kind(id), ExprKind::Name(_)) {
            Vec::new()
        } else {
            self.list_candidate_terms(id)
        }
    }

    /// Returns the options that node `id` can denote. Each is a name, or a state and a name.
    pub(super) fn list_candidate_options(&self, id: ExprId) -> Vec<Vec<Term>> {
        if matches!(self.get_kind(id), ExprKind::Number(_)) {
            return Vec::new();
        }
        let mut options =
            self.list_candidate_terms(id).into_iter().map(|name| vec![name]).collect_vec();
        let spelling = self.get_spelling(id).unwrap_or_default();
        let dots = [spelling.find('.'), spelling.rfind('.')];
        for dot in dots.into_iter().flatten().dedup() {
            let [states, names] = [&spelling[..dot], &spelling[dot + 1..]]
                .map(|part| self.convert_to_terms(id, part));
            options.extend(
                states.into_iter().cartesian_product(names).map(|(state, name)| vec![state, name]),
            );
        }
        options
    }

    /// Returns the names of the options that the expression may read. A word in a list or on the
    /// right of `=` or `!=` is taken to be a value.
    pub fn list_option_names(&self) -> Vec<Term> {
        let mut is_value = vec![false; self.nodes.len()];
        for id in self.iter_ids() {
            match self.get_kind(id) {
                ExprKind::In(_, items) => items.iter().for_each(|&item| is_value[item] = true),
                &ExprKind::Compare(comparison, _, right) => {
                    is_value[right] = !comparison.is_ordering()
                }
                _ => {}
            }
        }
        let names = self.iter_ids().filter(|&id| !is_value[id]);
        let keys = names.flat_map(|id| self.list_candidate_options(id));
        keys.filter_map(|key| key.into_iter().next()).unique().collect()
    }

    /// Returns whether `right` is quoted text, which is never an option on the right of `=`, so
    /// that a mistyped value is reported.
    pub(super) fn is_quoted_value(&self, right: ExprId) -> bool {
        matches!(self.get_kind(right), ExprKind::Text(_))
    }

    fn list_candidate_terms(&self, id: ExprId) -> Vec<Term> {
        match self.get_kind(id) {
            ExprKind::Number(number) => vec![Term::Number(*number)],
            ExprKind::Call(name, arguments) => {
                let to_term = |&argument: &ExprId| match self.get_kind(argument) {
                    ExprKind::Call(..) => None,
                    ExprKind::Text(text) => Some(Term::String(text.clone())),
                    _ => self.get_spelling(argument).map(Term::from_text),
                };
                let is_function = matches!(Term::from_text(name), Term::Function(..));
                let arguments: Option<Vec<Term>> = arguments.iter().map(to_term).collect();
                let arguments = arguments.filter(|_| is_function);
                arguments.map(|arguments| Term::function(name, arguments)).into_iter().collect()
            }
            _ => self
                .get_spelling(id)
                .map(|text| self.convert_to_terms(id, text))
                .unwrap_or_default(),
        }
    }

    /// Returns the terms for `text`. Quoted text also matches a value that was declared as an ASP
    /// string.
    fn convert_to_terms(&self, id: ExprId, text: &str) -> Vec<Term> {
        let mut terms = vec![Term::from_text(text)];
        let is_quoted = matches!(self.get_kind(id), ExprKind::Text(_) | ExprKind::Name(_));
        if is_quoted && !matches!(terms[0], Term::String(_)) {
            terms.push(Term::String(text.to_owned()));
        }
        terms
    }
}
