//! Replaces clingo's bound inference in each statement where it could overflow or fail to
//! terminate.
//!
//! All comparisons of such a statement are hidden from clingo. A variable that only they bind, as
//! in `p(X) :- 1 <= X <= 5`, then gets an explicit interval with the bounds that are inferred here.

use itertools::Itertools;

use super::ast::{AstAttribute, AstNode, AstRelation, AstType, ParsedStatement};
use super::bounds::{Inequality, Inference, infer_bounds, is_safe_for_clingo};
use super::constants::ConstantTable;
use super::edits::TextEdit;
use super::linear::{Linearizer, split_range};
use super::scopes::{
    StatementScopes, VariableScope, VariableSet, collect_scopes, collect_variables, get_relation,
    split_comparison,
};

const EMPTY_RANGE: (i32, i32) = (1, 0);

/// A literal binds `outputs` once all of `inputs` are bound.
struct VariableBinder {
    inputs: VariableSet,
    outputs: VariableSet,
}

/// Returns the edits for the statement `text`, or none if clingo's inference is safe on it.
pub fn replace_bound_inference(text: &str, constants: &ConstantTable) -> Vec<TextEdit> {
    let statement = ParsedStatement::new(text);
    let mut linearizer = Linearizer::new(&statement, &constants.values);
    let all_scopes = statement.roots.iter().map(|root| collect_scopes(root, &mut linearizer));
    let all_scopes = all_scopes.collect_vec();
    let is_safe = |StatementScopes { global, locals }: &StatementScopes| {
        let local_variants = locals.iter().flat_map(|local| iterate_variants(&[global, local]));
        iterate_variants(&[global])
            .chain(local_variants)
            .all(|variant| is_safe_for_clingo(&variant))
    };
    if all_scopes.iter().all(is_safe) {
        return Vec::new();
    }
    for StatementScopes { global, locals } in &all_scopes {
        let global_variables = collect_variables(&global.terms);
        add_intervals(&[global], VariableSet::new(), &mut linearizer);
        for local in locals {
            add_intervals(&[global, local], global_variables.clone(), &mut linearizer);
        }
    }
    // The trees of one `#edge` statement share their body.
    linearizer.edits.into_iter().unique().collect()
}

/// Returns the inequalities of `scopes` for each combination of their alternatives.
fn iterate_variants<'a>(
    scopes: &[&'a VariableScope],
) -> impl Iterator<Item = Vec<&'a Inequality>> + use<'a> {
    let combinations =
        scopes.iter().flat_map(|scope| &scope.alternatives).multi_cartesian_product();
    combinations.map(|combination| combination.into_iter().flatten().collect())
}

/// Adds intervals to the last of `scopes`, narrowest first, until its variables are all bound.
fn add_intervals(scopes: &[&VariableScope], mut bound: VariableSet, linearizer: &mut Linearizer) {
    let (scope, statement) = (scopes[scopes.len() - 1], linearizer.statement);
    let Some(first_literal) = scope.literals.first() else { return };
    let mut variables = collect_variables(&scope.terms);
    variables.retain(|variable| statement.get_text(variable) != "_");
    let binders =
        scope.literals.iter().flat_map(|literal| find_binders(literal, &variables, statement));
    let binders = binders.collect_vec();
    let ranges = infer_ranges(scopes, &variables, linearizer);
    let candidates = variables.iter().zip(ranges);
    let candidates = candidates.filter_map(|(variable, range)| Some((variable, range?)));
    let get_width = |(lower, upper): (i32, i32)| i64::from(upper) - i64::from(lower);
    for (variable, range) in candidates.sorted_by_key(|&(_, range)| get_width(range)) {
        while let Some(binder) = (binders.iter())
            .find(|binder| !binder.outputs.is_subset(&bound) && binder.inputs.is_subset(&bound))
        {
            bound.extend(binder.outputs.iter().cloned());
        }
        if bound.insert(variable.clone()) {
            let (name, values) = (statement.get_text(variable), split_range(range).join("; "));
            let literal = format!("({name},) = (({values}),), ");
            linearizer.edits.push(TextEdit::new(statement.get_range(first_literal), literal, ""));
        }
    }
}

/// Returns for each of `variables` a range that contains its values in every variant of `scopes`.
fn infer_ranges(
    scopes: &[&VariableScope],
    variables: &VariableSet,
    linearizer: &mut Linearizer,
) -> Vec<Option<(i32, i32)>> {
    let ids = variables.iter().map(|variable| linearizer.get_variable_id(variable)).collect_vec();
    let mut ranges = vec![Some(EMPTY_RANGE); ids.len()];
    for variant in iterate_variants(scopes) {
        let (Inference::Converged(bounds) | Inference::Stopped(bounds)) = infer_bounds(&variant)
        else {
            continue;
        };
        for (range, &id) in ranges.iter_mut().zip(&ids) {
            *range = range.zip(bounds.get_range(id)).map(|(old, new)| match old {
                EMPTY_RANGE => new,
                _ => (old.0.min(new.0), old.1.max(new.1)),
            });
        }
    }
    ranges
}

/// Returns ways in which `literal` binds variables of its scope, `scope_variables`. An omission
/// only results in a redundant interval.
fn find_binders(
    literal: &AstNode,
    scope_variables: &VariableSet,
    statement: &ParsedStatement,
) -> Vec<VariableBinder> {
    if literal.get_type() != Some(AstType::Literal) || statement.count_negations(literal) > 0 {
        return Vec::new();
    }
    let build_binder = |pattern: &AstNode, sources: &[AstNode]| {
        let mut inputs = collect_variables(sources);
        inputs.retain(|variable| scope_variables.contains(variable));
        VariableBinder { inputs, outputs: collect_matched_variables(pattern) }
    };
    let atom = literal.get_child(AstAttribute::Atom);
    match atom.get_type() {
        Some(AstType::SymbolicAtom) => {
            vec![build_binder(&atom.get_child(AstAttribute::Symbol), &[])]
        }
        Some(AstType::Comparison) => {
            let (terms, relations) = split_comparison(&atom);
            let links = terms.iter().tuple_windows().zip(relations);
            let equations = links.filter(|(_, relation)| *relation == AstRelation::Equal);
            let pairs = equations.flat_map(|((left, right), _)| [(left, right), (right, left)]);
            // The inferred range of a variable can be far narrower than its constant interval.
            let pairs = pairs.filter(|(_, source)| {
                source.get_type() != Some(AstType::Interval)
                    || !collect_variables(std::slice::from_ref(source)).is_empty()
            });
            let binders = pairs.map(|(pattern, source)| {
                let source = std::slice::from_ref(source);
                VariableBinder { inputs: collect_variables(source), ..build_binder(pattern, &[]) }
            });
            binders.collect()
        }
        _ => {
            let (guards, elements): (Vec<_>, Vec<_>) = (atom.get_children().into_iter())
                .partition(|child| child.get_type() == Some(AstType::Guard));
            let guards = guards.iter().filter(|guard| get_relation(guard) == AstRelation::Equal);
            let terms = guards.map(|guard| guard.get_child(AstAttribute::Term));
            let terms = terms.filter(|term| term.get_type() == Some(AstType::Variable));
            terms.map(|term| build_binder(&term, &elements)).collect()
        }
    }
}

/// Returns the variables of `pattern` that are not within arithmetic or a pool.
fn collect_matched_variables(pattern: &AstNode) -> VariableSet {
    match pattern.get_type() {
        Some(AstType::Variable) => [pattern.clone()].into(),
        Some(AstType::Function) => {
            pattern.get_children().iter().flat_map(collect_matched_variables).collect()
        }
        _ => VariableSet::new(),
    }
}
