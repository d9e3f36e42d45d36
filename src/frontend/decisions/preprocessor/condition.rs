//! Evaluates the condition of one block, and each atomic condition in it.

use super::directive::IfCondition;
use super::expansion::MacroExpander;
use super::syntax::ConditionNodeKind;
use super::token::{CToken, format_tokens};
use super::values;
use crate::frontend::decisions::outcomes::DecisionNode;
use crate::frontend::decisions::ternary::Ternary;
use crate::frontend::expr::Connective;

/// How an atomic condition is treated in the builds where its value is unknown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownConditions {
    Undecided,
    /// The condition becomes a Boolean option, as `opaque: true` requests.
    Opaque,
}

pub struct ConditionTruthValues {
    pub whole: Ternary,
    /// The truth value of each node, by node index. Only the atomic conditions and the logical
    /// operators above them are set.
    pub nodes: Vec<Ternary>,
}

pub fn evaluate_condition(
    expander: &mut MacroExpander,
    condition: &IfCondition,
    unknown_conditions: UnknownConditions,
) -> ConditionTruthValues {
    let IfCondition { tokens, tree } = condition;
    let mut is_condition = vec![false; tree.nodes.len()];
    is_condition[tree.get_root()] = true;
    for (index, node) in tree.nodes.iter().enumerate().rev() {
        match node.kind {
            ConditionNodeKind::Not(operand) => is_condition[operand] = is_condition[index],
            ConditionNodeKind::And(left, right) | ConditionNodeKind::Or(left, right) => {
                (is_condition[left], is_condition[right]) =
                    (is_condition[index], is_condition[index]);
            }
            _ => {}
        }
    }
    let mut nodes: Vec<Ternary> = Vec::new();
    for (node, is_condition) in tree.nodes.iter().zip(is_condition) {
        let circuit = &mut expander.table.lowering.circuit;
        nodes.push(match node.kind {
            _ if !is_condition => Ternary::FALSE,
            ConditionNodeKind::Not(operand) => !nodes[operand],
            ConditionNodeKind::And(left, right) => nodes[left].and(nodes[right], circuit),
            ConditionNodeKind::Or(left, right) => nodes[left].or(nodes[right], circuit),
            _ => evaluate_atom(expander, &tokens[node.range.clone()], unknown_conditions),
        });
    }
    let mut whole = nodes[tree.get_root()];
    // After `#define A 1 || 0`, the condition `A && B` no longer has the structure of `tree`.
    if expander.has_substituted {
        expander.failure_wires.clear();
        let truth = evaluate_atom(expander, tokens, UnknownConditions::Undecided);
        let circuit = &mut expander.table.lowering.circuit;
        whole = match unknown_conditions {
            UnknownConditions::Undecided => truth,
            UnknownConditions::Opaque => {
                whole.and(truth.possible.into(), circuit).or(truth.certain.into(), circuit)
            }
        };
    }
    ConditionTruthValues { whole, nodes }
}

pub fn get_decision_node(condition: &IfCondition, index: usize) -> DecisionNode {
    let node = &condition.tree.nodes[index];
    match node.kind {
        ConditionNodeKind::Not(operand) => DecisionNode::Not(operand),
        ConditionNodeKind::And(left, right) => {
            DecisionNode::Connective(Connective::And, left, right)
        }
        ConditionNodeKind::Or(left, right) => DecisionNode::Connective(Connective::Or, left, right),
        _ => DecisionNode::Condition(format_tokens(&condition.tokens[node.range.clone()])),
    }
}

fn evaluate_atom(
    expander: &mut MacroExpander,
    tokens: &[CToken],
    unknown_conditions: UnknownConditions,
) -> Ternary {
    let cases = expander.evaluate_tokens(tokens);
    let table = &mut *expander.table;
    let truth = values::evaluate_truth(table, &cases);
    if truth.is_known() || unknown_conditions == UnknownConditions::Undecided {
        return truth;
    }
    let option = table.options.evaluate_opaque_condition(format_tokens(tokens), table.lowering);
    let circuit = &mut table.lowering.circuit;
    option.and(truth.possible.into(), circuit).or(truth.certain.into(), circuit)
}
