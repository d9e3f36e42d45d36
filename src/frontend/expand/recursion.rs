//! Rejects, before grounding, a rule with unbounded recursion such as `p(X + 1) :- p(X).`

use super::source_context::SourceContext;
use crate::base::error::Result;
use crate::base::limits::GROUND_RULES;
use crate::base::term::Term;
use crate::frontend::syntax::{
    AspAtom, AspStatement, LiteralNode, RuleElement, StatementKind, TermKind, TermNode,
    TermOperator,
};

pub fn check_recursion(statement: &AspStatement, context: &SourceContext) -> Result<()> {
    // A condition, a negation or an aggregate might bound the recursion.
    let is_positive_literal =
        |part: &RuleElement| part.as_plain().is_some_and(|literal| !literal.is_negated);
    let is_unconditional = statement.head.iter().all(|part| part.conditions.is_empty());
    if !matches!(statement.kind, StatementKind::Rule)
        || !is_unconditional
        || !statement.body.iter().all(is_positive_literal)
    {
        return Ok(());
    }
    let checker = RecursionChecker { statement, context };
    for head in statement.iter_defined_atoms() {
        let mut body = statement.iter_read_literals().flat_map(LiteralNode::iter_atoms);
        if let Some(variable) =
            body.find_map(|body_atom| checker.find_growing_variable(head, body_atom))
        {
            let name = context.get_text(&variable.range);
            let error = GROUND_RULES.build_error_with_advice(
                format!(
                    "unbounded recursion on `{name}`: grounding would exceed the limit of {GROUND_RULES} rules"
                ),
                &format!("give `{name}` a bound, as in `{name} < 10`"),
            );
            return Err(context.locate_error(
                error,
                &head.node.range,
                "each instance derives a new one",
            ));
        }
    }
    Ok(())
}

struct RecursionChecker<'a> {
    statement: &'a AspStatement,
    context: &'a SourceContext<'a>,
}

impl RecursionChecker<'_> {
    /// Returns a variable that grows from `body_atom` to `head`, if the other arguments are
    /// unchanged, so that `head` matches the body again.
    fn find_growing_variable<'n>(
        &self,
        head: AspAtom,
        body_atom: AspAtom<'n>,
    ) -> Option<&'n TermNode> {
        let get_sign_and_arity = |atom: &AspAtom<'_>| (atom.is_negative, atom.arguments.len());
        if head.name != body_atom.name
            || get_sign_and_arity(&head) != get_sign_and_arity(&body_atom)
        {
            return None;
        }
        let pairs = head.arguments.iter().zip(body_atom.arguments);
        let mut changed = pairs.filter(|(new, old)| self.get_text(new) != self.get_text(old));
        let (_, first) = changed.clone().next()?;
        changed
            .all(|(new, old)| self.is_unbounded(old) && self.is_growing(new, old))
            .then_some(first)
    }

    /// Returns whether `variable` is a variable that occurs only once in the body.
    fn is_unbounded(&self, variable: &TermNode) -> bool {
        let mut occurrence_count = 0;
        for term in self.statement.body.iter().flat_map(RuleElement::iter_nodes) {
            term.visit(&mut |node| {
                occurrence_count += usize::from(self.get_text(node) == self.get_text(variable))
            });
        }
        matches!(variable.kind, TermKind::Variable) && occurrence_count == 1
    }

    /// Returns whether `term` wraps `variable` in a function, or adds or subtracts a positive
    /// integer.
    fn is_growing(&self, term: &TermNode, variable: &TermNode) -> bool {
        let is_variable = |node: &TermNode| self.get_text(node) == self.get_text(variable);
        let is_step = |node: &TermNode| matches!(node.kind, TermKind::Literal(Term::Number(1..)));
        match &term.kind {
            TermKind::Function(..) => term.iter_children().any(is_variable),
            TermKind::Operation(operators, operands) => match (&operators[..], &operands[..]) {
                ([TermOperator::Add], [step, node]) if is_step(step) => is_variable(node),
                ([TermOperator::Add | TermOperator::Subtract], [node, step]) => {
                    is_variable(node) && is_step(step)
                }
                _ => false,
            },
            _ => false,
        }
    }

    fn get_text(&self, node: &TermNode) -> &str {
        self.context.get_text(&node.range)
    }
}
