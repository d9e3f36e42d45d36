//! Renames the local variables of a choice head that have the name of a local variable in the body.
//!
//! clingo moves the condition of `{ p(X) : q(X) }` into the body, where its `X` captures the
//! unrelated `X` of an aggregate or a conditional literal, and instances of the rule are lost.

use itertools::Itertools;

use super::ast::{AstAttribute, AstNode, AstType, ParsedStatement};
use super::edits::TextEdit;
use super::linear::{IntegerConstants, Linearizer};
use super::scopes::{collect_scopes, collect_variables};

/// A variable name may start with underscores and primes.
pub const RENAMED_VARIABLE_PREFIX: &str = "__''";

/// Returns the edits that rename the captured variables in the head of the statement `text`.
pub fn rename_choice_variables(text: &str) -> Vec<TextEdit> {
    let may_have_local_scope = |(_, body): (&str, &str)| body.contains(['{', ':']);
    if !text.starts_with(['{', '#']) || !text.split_once(":-").is_some_and(may_have_local_scope) {
        return Vec::new();
    }
    let (statement, constants) = (ParsedStatement::new(text), IntegerConstants::default());
    let Some(root) = statement.roots.first() else { return Vec::new() };
    let children = root.get_children();
    let elements =
        children.first().map_or_else(Vec::new, |head| head.get_list(AstAttribute::Elements));
    let scopes = collect_scopes(root, &mut Linearizer::new(&statement, &constants));
    let global_variables = collect_variables(&scopes.global.terms);
    // The local scopes of the head come first, one for each element.
    let body_scopes = scopes.locals.iter().skip(elements.len());
    let body_variables =
        collect_variables(&body_scopes.flat_map(|scope| scope.terms.clone()).collect_vec());
    let is_captured = |node: &AstNode| {
        node.get_type() == Some(AstType::Variable)
            && body_variables.contains(node)
            && !global_variables.contains(node)
            && statement.get_text(node) != "_"
    };
    let captured = elements.iter().flat_map(AstNode::get_descendants).filter(is_captured);
    captured
        .map(|node| TextEdit::new(statement.get_range(&node), RENAMED_VARIABLE_PREFIX, ""))
        .collect()
}
