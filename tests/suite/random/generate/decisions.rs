//! Generates nested decisions over Boolean variables, and computes their outcomes by evaluation.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};
use ucit::Engine;

use super::formulas::{self, Formula};
use crate::random::case::{EntityKey, JsonRow, ModelInput, RandomCase, format_entity_key};
use crate::random::sampling::SamplingExt;

struct GeneratedDecisionSystem {
    variables: Vec<String>,
    decisions: Vec<Decision>,
    constraint: Option<Formula<usize>>,
    kind: &'static str,
    strength: usize,
}

struct Decision {
    id: String,
    formula: Formula<usize>,
    /// The nested decisions of the false branch and of the true branch.
    branches: [Vec<Decision>; 2],
}

pub fn generate_case(model_rng: &mut Rng, style_rng: &mut Rng) -> RandomCase {
    let (variable_count, count) = (model_rng.usize(3..7), model_rng.usize(1..4));
    let system = GeneratedDecisionSystem {
        variables: style_rng
            .sample_names(&["a", "b", "c", "member", "x1", "is_open", "z"], variable_count),
        decisions: (0..count)
            .map(|index| Decision::generate(format!("d{index}"), variable_count, model_rng))
            .collect(),
        constraint: model_rng.is_one_in(3).then(|| generate_formula(variable_count, model_rng)),
        kind: model_rng.choose(&["decision", "condition", "mcdc"]),
        strength: model_rng.usize(1..=count.min(2)),
    };
    let values = ["true", "false"].map(String::from);
    RandomCase {
        files: system.format_files(style_rng),
        input: ModelInput::File("m.ucit", None),
        engines: vec![Engine::Asp],
        values: system.variables.iter().map(|name| (name.clone(), values.to_vec())).collect(),
        tests: (0..1 << variable_count).filter_map(|bits| system.compute_entities(bits)).collect(),
        compute_coverage: Box::new(move |row: &JsonRow, _| {
            let bit = |(index, name): (usize, &String)| {
                Some(usize::from(row.options.get(name)?.parse::<bool>().ok()?) << index)
            };
            system
                .compute_entities(system.variables.iter().enumerate().map(bit).sum::<Option<_>>()?)
        }),
    }
}

fn generate_formula(variable_count: usize, rng: &mut Rng) -> Formula<usize> {
    Formula::generate(2, formulas::UCIT[0], rng, &mut |rng| rng.usize(..variable_count))
}

impl Decision {
    fn generate(id: String, variable_count: usize, rng: &mut Rng) -> Self {
        let branches = ["e", "t"].map(|branch| {
            let is_nested = id.len() < 4 && rng.is_one_in(3);
            is_nested
                .then(|| Self::generate(id.clone() + branch, variable_count, rng))
                .into_iter()
                .collect()
        });
        Self { formula: generate_formula(variable_count, rng), id, branches }
    }
}

impl GeneratedDecisionSystem {
    fn format_files(&self, style_rng: &mut Rng) -> Vec<(&'static str, String)> {
        let decisions =
            self.decisions.iter().map(|decision| self.to_json(decision, style_rng)).collect_vec();
        let system = json!({
            "variables": style_rng.permute(&self.variables),
            "decisions": style_rng.permute(decisions),
        });
        let mut lines = vec![
            "## ucit.decision_system $<file: 'system.json'>$ ##".to_owned(),
            format!("## ucit.decision_coverage $<t: {}, kind: {}>$ ##", self.strength, self.kind),
        ];
        let constraint =
            self.constraint.iter().map(|formula| self.format_formula(formula, style_rng));
        lines.extend(constraint.map(|text| format!("## configs.constraint $<'{text}'>$ ##")));
        vec![("m.ucit", style_rng.permute(lines).join("\n")), ("system.json", system.to_string())]
    }

    fn to_json(&self, decision: &Decision, style_rng: &mut Rng) -> Value {
        let [otherwise, then] = (decision.branches.each_ref())
            .map(|nested| nested.iter().map(|inner| self.to_json(inner, style_rng)).collect_vec());
        let text = self.format_formula(&decision.formula, style_rng);
        json!({"id": decision.id, "decision": text, "then": then, "else": otherwise})
    }

    fn format_formula(&self, formula: &Formula<usize>, style_rng: &mut Rng) -> String {
        formula.format_text(style_rng.choose(&formulas::UCIT), &mut |&index| {
            self.variables[index].clone()
        })
    }

    /// Returns the outcomes of each outermost decision that has any. `bits` has one bit per
    /// variable.
    fn list_outcomes(&self, bits: usize) -> Option<Vec<Vec<[String; 2]>>> {
        let get_value = |&index: &usize| bits >> index & 1 == 1;
        if self.constraint.as_ref().is_some_and(|formula| !formula.evaluate(&get_value)) {
            return None;
        }
        let outcomes = self.decisions.iter().map(|decision| {
            let outcomes = self.compute_outcomes(decision, &get_value).into_iter();
            outcomes.map(|outcome| [decision.id.clone(), outcome]).collect_vec()
        });
        Some(outcomes.filter(|group| !group.is_empty()).collect())
    }

    fn compute_entities(&self, bits: usize) -> Option<Vec<EntityKey>> {
        let groups = self.list_outcomes(bits)?;
        let is_extensible = |tuple: &Vec<[String; 2]>| {
            let mut tests =
                (0..1 << self.variables.len()).filter_map(|bits| self.list_outcomes(bits));
            tests.any(|other| {
                other.len() > tuple.len()
                    && tuple.iter().all(|outcome| other.iter().flatten().contains(outcome))
            })
        };
        let tuples = groups.iter().cloned().combinations(self.strength.min(groups.len().max(1)));
        let tuples = tuples.flat_map(|chosen| chosen.into_iter().multi_cartesian_product());
        let tuples = tuples.filter(|tuple| tuple.len() == self.strength || !is_extensible(tuple));
        let tag = format!("{}_coverage", self.kind);
        Some(
            tuples
                .map(|tuple| format_entity_key([&tag].into_iter().chain(tuple.iter().flatten())))
                .collect(),
        )
    }

    fn compute_outcomes(
        &self,
        decision: &Decision,
        get_value: &impl Fn(&usize) -> bool,
    ) -> Vec<String> {
        let Decision { id, formula, branches } = decision;
        let result = formula.evaluate(get_value);
        let mut outcomes = Vec::new();
        if self.kind == "decision" {
            outcomes.push(format!("branch({id},{result})"));
        }
        for ((variable, is_decisive), number) in
            list_conditions(formula, get_value).into_iter().zip(1..)
        {
            if self.kind == "condition" || self.kind == "mcdc" && is_decisive {
                let (name, value) = (&self.variables[variable], get_value(&variable));
                outcomes.push(format!("condition({id},{number},\"{name}\",{value})"));
            }
        }
        let nested = branches[usize::from(result)].iter();
        outcomes.extend(nested.flat_map(|inner| self.compute_outcomes(inner, get_value)));
        outcomes
    }
}

/// Returns the variable of each condition, and whether flipping only that condition flips the
/// result.
fn list_conditions(
    formula: &Formula<usize>,
    get_value: &impl Fn(&usize) -> bool,
) -> Vec<(usize, bool)> {
    let mut leaves = Vec::new();
    formula.format_text(formulas::UCIT[0], &mut |leaf| {
        leaves.push((std::ptr::from_ref(leaf), *leaf));
        String::new()
    });
    let is_decisive = |changed| {
        formula.evaluate(&|leaf| get_value(leaf) != std::ptr::eq(leaf, changed))
            != formula.evaluate(get_value)
    };
    leaves.into_iter().map(|(leaf, variable)| (variable, is_decisive(leaf))).collect()
}
