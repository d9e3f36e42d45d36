//! Translates the Boolean connectives of an expression into a circuit, for every lowering.

use super::tree::{Comparison, Connective, Expr, ExprId, ExprKind};
use crate::base::circuit::{Circuit, Lit};
use crate::base::error::Result;

/// The wire of each node that is used as a condition.
pub struct ConditionWires(Vec<Option<Lit>>);

impl ConditionWires {
    /// Returns the wire of node `id`. Panics if that node is not used as a condition.
    pub fn get_wire(&self, id: ExprId) -> Lit {
        self.0[id].expect("a condition gets its wire before its parent")
    }

    pub fn get_root_wire(&self) -> Lit {
        self.get_wire(self.0.len() - 1)
    }
}

/// Builds the gates for the connectives of `expr`. `translate_condition` returns the wire of each
/// condition that is not a connective.
pub fn build_condition_wires(
    expr: &Expr,
    circuit: &mut Circuit,
    mut translate_condition: impl FnMut(ExprId, &mut Circuit, &ConditionWires) -> Result<Lit>,
) -> Result<ConditionWires> {
    let mut is_condition: Vec<bool> = expr.iter_ids().map(|id| expr.is_condition(id)).collect();
    is_condition[expr.get_root()] = true;
    for id in expr.iter_ids() {
        if let ExprKind::Not(inner) = *expr.get_kind(id) {
            is_condition[inner] = true;
        } else if let Some((_, left, right)) = expr.as_connective(id) {
            (is_condition[left], is_condition[right]) = (true, true);
        }
    }
    let mut wires = ConditionWires(vec![None; is_condition.len()]);
    for id in expr.iter_ids().filter(|&id| is_condition[id]) {
        let wire = match (expr.get_kind(id), expr.as_connective(id)) {
            (ExprKind::Not(inner), _) => !wires.get_wire(*inner),
            (_, Some((connective, left, right))) => {
                let (left, right) = (wires.get_wire(left), wires.get_wire(right));
                match connective {
                    Connective::And => circuit.add_and([left, right]),
                    Connective::Or => circuit.add_or([left, right]),
                    Connective::Implies => circuit.add_or([!left, right]),
                    Connective::Iff => circuit.add_equivalence(left, right),
                    Connective::Xor => !circuit.add_equivalence(left, right),
                }
            }
            _ => translate_condition(id, circuit, &wires)?,
        };
        wires.0[id] = Some(wire);
    }
    Ok(wires)
}

impl Expr {
    /// Returns the connective and operands of node `id`. `=` and `!=` count as connectives when
    /// they compare a condition with a Boolean operand.
    pub fn as_connective(&self, id: ExprId) -> Option<(Connective, ExprId, ExprId)> {
        let is_boolean = |id| match self.get_kind(id) {
            ExprKind::Word(_) | ExprKind::Name(_) => true,
            _ => self.is_condition(id),
        };
        match *self.get_kind(id) {
            ExprKind::Logic(connective, left, right) => Some((connective, left, right)),
            ExprKind::Compare(comparison, left, right)
                if !comparison.is_ordering()
                    && (self.is_condition(left) || self.is_condition(right))
                    && is_boolean(left)
                    && is_boolean(right) =>
            {
                let is_equal = comparison == Comparison::Equal;
                Some((if is_equal { Connective::Iff } else { Connective::Xor }, left, right))
            }
            _ => None,
        }
    }
}
