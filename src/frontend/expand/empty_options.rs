//! Generates the rules by which an option without values is detected after grounding.
//!
//! The body of a declaration has *value literals*, which generate or filter the values, and
//! *conditions*, which decide whether the option exists. In `option(size, V) :- size(V), V > 5, gpu.`
//! only `gpu` is a condition. `__ucit_expected(N, size) :- gpu.` then requires a value for `size`.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::source_context::SourceContext;
use crate::frontend::syntax::{
    AspAtom, ComparisonKind, LiteralNode, RuleElement, TermKind, TermNode, TermOperator,
};

type Variables<'a> = BTreeSet<&'a str>;

/// Returns the `__ucit_expected` rule for the `option` atom `head` of declaration number
/// `declaration_index`. Returns `None` if its values cannot be empty, or if the option's name
/// cannot be derived without a value.
pub fn build_expectation_rule(
    head: AspAtom,
    declaration_index: usize,
    body: &[RuleElement],
    context: &SourceContext,
) -> Option<String> {
    let (value, name) = head.arguments.split_last()?;
    let name_text = context.get_text(&(name.first()?.range.start..name.last()?.range.end));
    let name_variables = collect_variables(name, context);

    let mut value_variables = &collect_variables_outside_ranges([value], context) - &name_variables;
    let (mut conditions, mut value_literals) = (body.iter().collect_vec(), Vec::new());
    // Variables in the bounds of a range are not value variables, so `N > 0` in
    // `option(size, 1..N) :- limit(N), N > 0.` is a condition.
    let part_variables = |part: &RuleElement| collect_variables(part.iter_nodes(), context);
    while let Some(index) =
        conditions.iter().position(|part| !part_variables(part).is_disjoint(&value_variables))
    {
        let part = conditions.remove(index);
        value_variables.extend(
            &collect_variables_outside_ranges(part.iter_nodes(), context) - &name_variables,
        );
        value_literals.push(part);
    }
    if value_literals.is_empty() && !has_computed_range(value) {
        return None;
    }

    // A variable of the name may have been bound by a value literal, as in `table(O, V)`.
    let removed_variables = collect_variables_outside_ranges(
        value_literals.iter().flat_map(|part| part.iter_nodes()),
        context,
    );
    value_literals.sort_by_key(|part| part.range.start);
    for variable in name_variables.intersection(&removed_variables) {
        if !find_bound_variables(&conditions, context).contains(variable) {
            let is_generator = |part: &&&RuleElement| {
                part.iter_nodes().all(is_pattern)
                    && find_bound_variables(&[part], context).contains(variable)
            };
            conditions.push(value_literals.iter().find(is_generator)?);
        }
    }
    let conditions = conditions.iter().map(|part| context.get_text(&part.range)).format("; ");
    Some(format!("__ucit_expected({declaration_index}, {name_text}) :- {conditions}."))
}

/// Returns the variables that the positive atoms and the equations in `parts` are certain to bind.
fn find_bound_variables<'a>(parts: &[&RuleElement], context: &SourceContext<'a>) -> Variables<'a> {
    let literals =
        || parts.iter().filter_map(|part| part.as_plain()).filter(|literal| !literal.is_negated);
    let arguments = literals().flat_map(LiteralNode::iter_atoms).flat_map(|atom| atom.arguments);
    let mut bound = collect_variables(arguments.filter(|node| is_pattern(node)), context);
    let equations = literals().filter(|literal| literal.relation == Some(ComparisonKind::Equal));
    let assignments = equations
        .flat_map(|LiteralNode { terms, .. }| [(&terms[0], &terms[1]), (&terms[1], &terms[0])])
        .filter(|(target, _)| is_pattern(target))
        .map(|(target, source)| [target, source].map(|node| collect_variables([node], context)))
        .collect_vec();
    while let Some([targets, _]) = assignments
        .iter()
        .find(|[targets, sources]| sources.is_subset(&bound) && !targets.is_subset(&bound))
    {
        bound.extend(targets);
    }
    bound
}

/// Returns the named variables in `terms`.
fn collect_variables<'a, 'n>(
    terms: impl IntoIterator<Item = &'n TermNode>,
    context: &SourceContext<'a>,
) -> Variables<'a> {
    let mut nodes = Vec::new();
    terms.into_iter().for_each(|term| term.visit(&mut |node| nodes.push(node)));
    collect_variables_outside_ranges(
        nodes.into_iter().filter(|node| matches!(node.kind, TermKind::Variable)),
        context,
    )
}

/// Returns the named variables in `terms`, except those in the bounds of a range.
fn collect_variables_outside_ranges<'a, 'n>(
    terms: impl IntoIterator<Item = &'n TermNode>,
    context: &SourceContext<'a>,
) -> Variables<'a> {
    let (mut variables, mut pending) = (Variables::new(), terms.into_iter().collect_vec());
    while let Some(node) = pending.pop() {
        match &node.kind {
            TermKind::Variable => drop(variables.insert(context.get_text(&node.range))),
            TermKind::Operation(operators, _) if operators.contains(&TermOperator::Interval) => {}
            _ => pending.extend(node.iter_children()),
        }
    }
    variables.remove("_");
    variables
}

/// Returns whether matching `term` against a ground term binds all of its variables.
fn is_pattern(term: &TermNode) -> bool {
    match term.kind {
        TermKind::Operation(..) => term.to_ground_term().is_some(),
        _ => term.iter_children().all(is_pattern),
    }
}

/// Returns whether `term` contains a range with a bound that is not a literal.
fn has_computed_range(term: &TermNode) -> bool {
    match &term.kind {
        TermKind::Operation(operators, bounds) if operators.contains(&TermOperator::Interval) => {
            operators.len() > 1
                || bounds.iter().any(|bound| !matches!(bound.kind, TermKind::Literal(_)))
        }
        _ => term.iter_children().any(has_computed_range),
    }
}
