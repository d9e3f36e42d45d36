//! The outcomes of decisions for each kind of coverage, and the rules that derive them in a test.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::ternary::Ternary;
use crate::base::circuit::Circuit;
use crate::base::error::Result;
use crate::base::term::Term;
use crate::frontend::expand::ProgramBuilder;
use crate::frontend::expr::Connective;
use crate::frontend::program::Origin;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CoverageKind {
    Block,
    Decision,
    Condition,
    Mcdc,
}

/// Maps a coverage kind, virtual parameter and outcome to the conditions that each imply it.
#[derive(Default)]
pub struct OutcomeTable(IndexMap<(CoverageKind, Term, Term), Vec<Ternary>>);

/// The outcomes that count once the fact `assumption` is removed, which only `explain` does.
pub struct RelaxedOutcomes {
    pub outcomes: OutcomeTable,
    pub assumption: String,
}

/// A node in the Boolean structure of a decision. Operands are node indices.
pub enum DecisionNode {
    Not(usize),
    Connective(Connective, usize, usize),
    /// An atomic condition, with its source text.
    Condition(String),
    Constant,
}

/// One evaluation of a decision.
pub struct DecisionEvaluation<'a> {
    /// The name of the outermost enclosing decision, which is the virtual parameter.
    pub parameter: &'a Term,
    pub name: &'a Term,
    pub reached: Ternary,
    pub root: usize,
    pub get_node: &'a dyn Fn(usize) -> DecisionNode,
    pub get_truth: &'a dyn Fn(usize) -> Ternary,
}

impl OutcomeTable {
    pub fn add_outcome(
        &mut self,
        kinds: &[CoverageKind],
        parameter: &Term,
        outcome: Term,
        condition: Ternary,
    ) {
        for &kind in kinds {
            let conditions = self.0.entry((kind, parameter.clone(), outcome.clone())).or_default();
            if conditions.last() != Some(&condition) {
                conditions.push(condition);
            }
        }
    }

    /// Adds both truth values of each atomic condition. For MC/DC, no other operand may mask it.
    pub fn add_conditions(&mut self, decision: &DecisionEvaluation<'_>, circuit: &mut Circuit) {
        let &DecisionEvaluation { parameter, name, reached, root, get_node, get_truth } = decision;
        let (mut pending, mut condition_number) = (vec![(root, reached)], 0);
        while let Some((node, unmasked)) = pending.pop() {
            match get_node(node) {
                DecisionNode::Constant => {}
                DecisionNode::Not(operand) => pending.push((operand, unmasked)),
                DecisionNode::Connective(connective, left, right) => {
                    let [left_unmasked, right_unmasked] = match connective {
                        Connective::And => [get_truth(right), get_truth(left)],
                        Connective::Or => [!get_truth(right), !get_truth(left)],
                        Connective::Implies => [!get_truth(right), get_truth(left)],
                        Connective::Xor | Connective::Iff => [Ternary::TRUE; 2],
                    };
                    pending.push((right, unmasked.and(right_unmasked, circuit)));
                    pending.push((left, unmasked.and(left_unmasked, circuit)));
                }
                DecisionNode::Condition(text) => {
                    condition_number += 1;
                    for (value, has_value) in [(true, get_truth(node)), (false, !get_truth(node))] {
                        let arguments = [
                            name.clone(),
                            Term::Number(condition_number),
                            Term::String(text.clone()),
                            build_boolean_term(value),
                        ];
                        let outcome = Term::function("condition", arguments);
                        for (kind, precondition) in
                            [(CoverageKind::Condition, reached), (CoverageKind::Mcdc, unmasked)]
                        {
                            let condition = precondition.and(has_value, circuit);
                            self.add_outcome(&[kind], parameter, outcome.clone(), condition);
                        }
                    }
                }
            }
        }
    }

    /// Adds the rules for `block_outcome/2` and the other kinds to `builder`. An outcome holds only
    /// where its condition is certain. Where that is unknown, `__ucit_possible(Outcome)` holds.
    pub fn write_rules(
        self,
        relaxed: Option<RelaxedOutcomes>,
        builder: &mut ProgramBuilder,
        origin: &Origin,
    ) -> Result<()> {
        // The grounder drops an atom that it proves false, but a dead outcome must remain an entity.
        let mut rules = vec!["#external __ucit_never. #external __ucit_unknown.".to_owned()];
        // Outcomes are facts and heads have a variable, since the grounder is quadratic in ground heads.
        let table = builder.create_fresh_name("outcome");
        rules.push(format!("#defined {table}/5. #defined {table}/1."));
        for name in CoverageKind::ALL.map(CoverageKind::get_predicate) {
            let build_body = |mode: &str| format!("{table}({mode}, {name}, P, V, N), {table}(N)");
            rules.push(format!("{name}(P, V) :- {}.", build_body("certain")));
            rules.push(format!("{name}(P, V) :- {table}(certain, {name}, P, V, _), __ucit_never."));
            rules.push(format!("__ucit_possible({name}(P, V)) :- {}.", build_body("possible")));
            // With a second rule, an uncertain outcome is never an alias that shares its feature.
            rules.push(format!(
                "{name}(P, V) :- {table}(possible, {name}, P, V, _), __ucit_unknown."
            ));
            if let Some(RelaxedOutcomes { assumption, .. }) = &relaxed {
                rules.push(format!("{name}(P, V) :- {}, not {assumption}.", build_body("relaxed")));
            }
        }
        let mut atoms = IndexSet::new();
        for (key @ (kind, parameter, outcome), conditions) in &self.0 {
            let circuit = &mut builder.lowering.circuit;
            let Ternary { certain, possible } = Ternary::from_disjunction(conditions, circuit);
            let relaxed_wire = (relaxed.as_ref().and_then(|relaxed| relaxed.outcomes.0.get(key)))
                .map(|conditions| Ternary::from_disjunction(conditions, circuit).possible);
            let modes = [
                ("certain", Some(certain)),
                ("possible", Some(possible).filter(|&wire| wire != certain)),
                ("relaxed", relaxed_wire.filter(|&wire| wire != possible)),
            ];
            for (mode, wire) in modes {
                let Some(wire) = wire else { continue };
                let (index, _) = atoms.insert_full(builder.lowering.define_atom(wire));
                let name = kind.get_predicate();
                rules.push(format!("{table}({mode}, {name}, {parameter}, {outcome}, {index})."));
            }
        }
        let atoms = atoms.iter().enumerate();
        rules.extend(atoms.map(|(index, atom)| format!("{table}(N) :- {atom}, N = {index}.")));
        let rules = builder.lowering.take_rules().into_iter().chain(rules).join("\n");
        builder.add_asp(&rules, origin.clone())
    }
}

impl CoverageKind {
    pub const ALL: [Self; 4] = [Self::Block, Self::Decision, Self::Condition, Self::Mcdc];

    fn get_predicate(self) -> &'static str {
        match self {
            Self::Block => "block_outcome",
            Self::Decision => "decision_outcome",
            Self::Condition => "condition_outcome",
            Self::Mcdc => "mcdc_outcome",
        }
    }
}

/// Returns the term `branch(name, value)`.
pub fn build_branch_term(name: &Term, value: bool) -> Term {
    Term::function("branch", [name.clone(), build_boolean_term(value)])
}

fn build_boolean_term(value: bool) -> Term {
    Term::constant(&value.to_string())
}
