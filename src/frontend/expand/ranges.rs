//! Rejects, before grounding, a fact whose ranges alone exceed the limit on ground rules.

use itertools::Itertools;

use super::constants::{ConstantValues, evaluate_term};
use super::source_context::SourceContext;
use crate::base::error::Result;
use crate::base::limits::GROUND_RULES;
use crate::base::term::Term;
use crate::frontend::syntax::{AspStatement, StatementKind, TermKind, TermNode, TermOperator};

pub fn check_fact_size(
    statement: &AspStatement,
    context: &SourceContext,
    constants: &ConstantValues,
) -> Result<()> {
    let atoms =
        statement.iter_defined_atoms().filter(|_| matches!(statement.kind, StatementKind::Fact));
    for atom in atoms {
        let atom_count = count_combinations(atom.arguments, constants);
        let is_unconditional = || statement.head.iter().all(|part| part.conditions.is_empty());
        if atom_count > GROUND_RULES.get() && is_unconditional() {
            let error = GROUND_RULES.build_error(format!(
                "the model grounds to more than the limit of {GROUND_RULES} rules"
            ));
            let label = format!("this stands for {atom_count} atoms or more");
            return Err(context.locate_error(error, &atom.node.range, &label));
        }
    }
    Ok(())
}

fn count_combinations(arguments: &[TermNode], constants: &ConstantValues) -> usize {
    arguments.iter().map(|node| count_instances(node, constants)).fold(1, usize::saturating_mul)
}

/// Returns a lower bound on the number of ground instances of `node`. Alternatives may overlap, so
/// only the largest counts.
fn count_instances(node: &TermNode, constants: &ConstantValues) -> usize {
    let max_count = match &node.kind {
        TermKind::Function(_, pool) => {
            pool.iter().map(|list| count_combinations(list, constants)).max()
        }
        TermKind::Pool(nodes) => nodes.iter().map(|node| count_instances(node, constants)).max(),
        TermKind::Operation(operators, operands) => {
            count_range_values(operators, operands, constants)
        }
        _ => None,
    };
    max_count.unwrap_or(1)
}

/// Returns the number of integers in `low..high`, if each bound is a number or a constant.
fn count_range_values(
    operators: &[TermOperator],
    operands: &[TermNode],
    constants: &ConstantValues,
) -> Option<usize> {
    let (low, high) =
        operators.split(|&operator| operator == TermOperator::Interval).collect_tuple()?;
    let evaluate_bound =
        |signs: &[TermOperator], node| match (signs, evaluate_term(node, constants)?) {
            ([], Term::Number(number)) => Some(i64::from(number)),
            ([TermOperator::Negate], Term::Number(number)) => Some(-i64::from(number)),
            _ => None,
        };
    let width = evaluate_bound(high, operands.last()?)? - evaluate_bound(low, &operands[0])? + 1;
    Some(usize::try_from(width).unwrap_or(0))
}
