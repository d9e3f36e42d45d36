//! Translates the gates of a circuit to ASP rules, inlining each gate that has one reader.

use rustc_hash::FxHashSet;

use crate::base::circuit::{Circuit, Gate, Lit};

/// Tracks which gates of one growing circuit already have a rule.
#[derive(Debug, Default)]
pub struct GateRules {
    /// For each gate, the number of gates that read it.
    reader_counts: Vec<u32>,
    is_defined: Vec<bool>,
}

impl GateRules {
    /// Returns the bodies of the constraints that together force `lit` to be true. A clause needs
    /// one constraint.
    pub fn build_constraint_bodies(&mut self, circuit: &Circuit, lit: Lit) -> Vec<Vec<Lit>> {
        self.register_new_gates(circuit);
        let conjuncts = flatten_conjunction(circuit, lit, |_| true);
        conjuncts.into_iter().map(|conjunct| self.build_rule_body(circuit, !conjunct)).collect()
    }

    /// Returns a (head, body) rule for each gate that `lits` depend on and that has no rule yet.
    pub fn define_gates(&mut self, circuit: &Circuit, lits: &[Lit]) -> Vec<(Lit, Vec<Lit>)> {
        self.register_new_gates(circuit);
        let (mut rules, mut pending) = (Vec::new(), lits.to_vec());
        while let Some(lit) = pending.pop() {
            let gate = lit.variable();
            if matches!(circuit.get_gate(gate), Gate::And(_)) && !self.is_defined[gate] {
                let head = Lit::from_variable(gate);
                let body = self.build_rule_body(circuit, head);
                self.is_defined[gate] = true;
                pending.extend(&body);
                rules.push((head, body));
            }
        }
        rules
    }

    fn build_rule_body(&self, circuit: &Circuit, lit: Lit) -> Vec<Lit> {
        flatten_conjunction(circuit, lit, |gate| {
            gate == lit.variable() || (self.reader_counts[gate] == 1 && !self.is_defined[gate])
        })
    }

    fn register_new_gates(&mut self, circuit: &Circuit) {
        for gate in self.reader_counts.len()..circuit.count_gates() {
            self.reader_counts.push(0);
            self.is_defined.push(false);
            if let Gate::And(inputs) = circuit.get_gate(gate) {
                inputs.iter().for_each(|input| self.reader_counts[input.variable()] += 1);
            }
        }
    }
}

/// Returns literals whose conjunction equals `lit`, inlining each gate that `should_inline` accepts.
fn flatten_conjunction(
    circuit: &Circuit,
    lit: Lit,
    should_inline: impl Fn(usize) -> bool,
) -> Vec<Lit> {
    let (mut conjuncts, mut pending, mut seen) = (Vec::new(), vec![lit], FxHashSet::default());
    while let Some(lit) = pending.pop() {
        match circuit.get_gate(lit.variable()) {
            Gate::And(inputs) if !lit.is_negated() && should_inline(lit.variable()) => {
                pending.extend(inputs.iter().rev().filter(|&&input| seen.insert(input)));
            }
            _ => conjuncts.push(lit),
        }
    }
    conjuncts
}
