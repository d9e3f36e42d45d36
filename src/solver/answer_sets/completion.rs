//! Clark's completion of a ground program: an atom is true exactly if a rule supports it.
//!
//! Every answer set satisfies the resulting clauses. For a tight program without disjunction, only
//! answer sets do.

use itertools::Itertools;

use super::formula::CnfFormula;
use super::strata::StratifiedProgram;
use super::sums::{encode_at_least, encode_decision_diagram};
use super::tuning::MAX_MERGED_DISJUNCTION;
use crate::base::call_context::check_interrupt;
use crate::base::circuit::{Circuit, Gate, Lit};
use crate::grounding::asp::{AspLiteral, AspRule, AtomId};

/// Returns the clauses, the clause literal for each of `observed`, and whether the models of the
/// clauses are exactly the answer sets.
pub fn build_completion(
    program: &StratifiedProgram,
    observed: &[AspLiteral],
) -> (CnfFormula, Vec<Lit>, bool) {
    let mut completion = CompletionBuilder {
        program,
        circuit: Circuit::default(),
        has_opaque_sum: false,
        atoms: vec![Lit::FALSE; program.rules.atom_limit()],
        pending_clauses: Vec::new(),
        formula: CnfFormula::default(),
    };
    for (stratum, &is_recursive) in program.strata.iter().zip(&program.is_recursive) {
        if is_recursive {
            stratum.iter().for_each(|&atom| completion.add_input_atom(atom));
        }
        stratum.iter().for_each(|&atom| completion.define_atom(atom, is_recursive));
    }
    program.get_constraints().for_each(|rule| completion.add_constraint(rule));
    completion.flatten_pending_clauses();
    let observed = observed.iter().map(|&literal| completion.get_lit(literal)).collect_vec();
    completion.define_gates(&observed);
    let is_exact = program.is_tight
        && !program.has_disjunction
        && program.rules.acyclic_edges.is_empty()
        && !completion.has_opaque_sum;
    completion.formula.variable_count = completion.circuit.count_gates();
    (completion.formula, observed, is_exact)
}

struct CompletionBuilder<'a> {
    program: &'a StratifiedProgram,
    circuit: Circuit,
    /// Whether some sum was too large to encode, and is represented by a free input.
    has_opaque_sum: bool,
    atoms: Vec<Lit>,
    /// Clauses over gates that are not yet decomposed into simpler clauses.
    pending_clauses: Vec<Vec<Lit>>,
    formula: CnfFormula,
}

impl CompletionBuilder<'_> {
    fn get_lit(&self, literal: AspLiteral) -> Lit {
        self.atoms[literal.unsigned_abs() as usize].negate_if(literal < 0)
    }

    fn encode_body(&mut self, rule: AspRule<'_>) -> Lit {
        let inputs = rule.body.iter().map(|&literal| self.get_lit(literal)).collect_vec();
        match rule.sum {
            None => self.circuit.add_and(inputs),
            Some((bound, weights)) => {
                let weights = weights.iter().map(|&weight| i64::from(weight));
                let inputs = inputs.into_iter().zip(weights).collect();
                let sum = encode_at_least(&mut self.circuit, bound.into(), inputs);
                sum.unwrap_or_else(|| self.add_opaque_sum())
            }
        }
    }

    fn add_opaque_sum(&mut self) -> Lit {
        self.has_opaque_sum = true;
        self.circuit.add_input()
    }

    fn add_input_atom(&mut self, atom: AtomId) {
        self.atoms[atom as usize] = self.circuit.add_input();
    }

    fn define_atom(&mut self, atom: AtomId, is_guessed: bool) {
        check_interrupt();
        let (mut forcing, mut allowing) = (Vec::new(), Vec::new());
        for rule in self.program.get_defining_rules(atom) {
            let body = self.encode_body(rule);
            allowing.push(body);
            if rule.is_definite() {
                forcing.push(body);
            }
        }
        let (forced, allowed) = (self.circuit.add_or(forcing), self.circuit.add_or(allowing));
        if !is_guessed && forced == allowed {
            self.atoms[atom as usize] = forced;
            return;
        }
        if !is_guessed {
            self.add_input_atom(atom);
        }
        let atom = self.atoms[atom as usize];
        self.pending_clauses.extend([vec![!forced, atom], vec![!atom, allowed]]);
    }

    fn add_constraint(&mut self, rule: AspRule<'_>) {
        let mut clause = match rule.sum {
            None => rule.body.iter().map(|&literal| !self.get_lit(literal)).collect(),
            Some(_) => vec![!self.encode_body(rule)],
        };
        clause.extend(rule.head.iter().map(|&head| self.get_lit(head)));
        self.pending_clauses.push(clause);
    }

    /// Decomposes the pending clauses top-down, so that most of their gates need no variable.
    fn flatten_pending_clauses(&mut self) {
        let mut is_asserted = vec![false; self.circuit.count_gates() * 2];
        self.pending_clauses.reverse();
        while let Some(mut clause) = self.pending_clauses.pop() {
            clause.retain(|&lit| lit != Lit::FALSE);
            if clause.contains(&Lit::TRUE) {
                continue;
            }
            let [only] = clause[..] else {
                self.add_merged_clause(&clause);
                continue;
            };
            if std::mem::replace(&mut is_asserted[only.index()], true) {
                continue;
            }
            match (self.circuit.get_gate(only.variable()), only.is_negated()) {
                (Gate::And(inputs), false) => {
                    self.pending_clauses.extend(inputs.iter().map(|&input| vec![input]))
                }
                (Gate::And(inputs), true) => {
                    self.pending_clauses.push(inputs.iter().map(|&input| !input).collect())
                }
                (Gate::AtLeastTwo(inputs), true) => self.formula.add_at_most_one(inputs),
                _ => self.formula.add_clause([only], None),
            }
        }
    }

    fn add_merged_clause(&mut self, clause: &[Lit]) {
        let mut merged = Vec::with_capacity(clause.len());
        for &lit in clause {
            match self.circuit.get_gate(lit.variable()) {
                Gate::And(inputs)
                    if lit.is_negated()
                        && (inputs.len() <= MAX_MERGED_DISJUNCTION || clause.len() == 2) =>
                {
                    merged.extend(inputs.iter().map(|&input| !input));
                }
                _ => merged.push(lit),
            }
        }
        self.formula.add_clause(merged, None);
    }

    /// Adds the defining clauses of every gate that is reachable from a clause or from `observed`.
    fn define_gates(&mut self, observed: &[Lit]) {
        let mut is_defined = Vec::new();
        let mut pending =
            self.formula.iter_literals().chain(observed.iter().copied()).collect_vec();
        while let Some(lit) = pending.pop() {
            is_defined.resize(self.circuit.count_gates(), false);
            if std::mem::replace(&mut is_defined[lit.variable()], true) {
                continue;
            }
            let output = Lit::from_variable(lit.variable());
            let inputs = match self.circuit.get_gate(lit.variable()).clone() {
                Gate::Input(_) => continue,
                Gate::And(inputs) => inputs,
                Gate::AtLeastTwo(inputs) => {
                    let inputs = inputs.iter().map(|&input| (input, 1)).collect_vec();
                    let sum = encode_decision_diagram(&mut self.circuit, 2, &inputs);
                    [sum.unwrap_or_else(|| self.add_opaque_sum())].into()
                }
            };
            inputs.iter().for_each(|&input| self.formula.add_clause([!output, input], None));
            let negated_inputs = inputs.iter().map(|&input| !input);
            self.formula.add_clause(negated_inputs.chain([output]), Some(output));
            pending.extend(inputs);
        }
    }
}
