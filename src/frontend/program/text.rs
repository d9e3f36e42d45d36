//! Formats a program as plain ASP text.

use itertools::Itertools;

use super::{Criterion, EntitySource, GroundRules, Program, Proposal, SuiteHints};
use crate::base::term::Term;
use crate::grounding::asp::Grounding;

/// The first line of a compiled program. The rest is read as plain ASP, without rewriting.
pub const COMPILED_HEADER: &str = "% ucit: compiled program, format 1";

/// `__ucit_criterion(Name, Tag...)` keeps a criterion's name in a compiled program.
pub const CRITERION_FACT: &str = "__ucit_criterion";
/// `__ucit_weight(Option, Value, Weight)` stores the weight of a value.
pub const WEIGHT_FACT: &str = "__ucit_weight";
/// `__ucit_aliases(Option, Value, Name...)` stores the names of a value.
pub const ALIASES_FACT: &str = "__ucit_aliases";
/// `__ucit_kept(Option, Value, ...)`, for each row that the suite must start with.
pub const SEED_ROW_FACT: &str = "__ucit_kept";
/// Like `SEED_ROW_FACT`, for a row that the suite omits if it is invalid.
pub const OPTIONAL_SEED_ROW_FACT: &str = "__ucit_kept_if_valid";
/// `__ucit_cargo_features(Option...)` lists the options that are Cargo features.
pub const CARGO_FEATURES_FACT: &str = "__ucit_cargo_features";
/// `__ucit_implicit(Option, Value)`, for a value that the user did not declare.
pub const IMPLICIT_VALUE_FACT: &str = "__ucit_implicit";
/// `__ucit_requirement(Text)`, for each entity `entity(require, Text)` that is a requirement.
pub const REQUIREMENT_FACT: &str = "__ucit_requirement";
/// `__ucit_mandatory(absent(Option...), Option, Value, ...)`, for each mandatory test.
pub const MANDATORY_TEST_FACT: &str = "__ucit_mandatory";
/// `__ucit_typed(Option, Value, Json)` stores the typed content of a value.
pub const TYPED_VALUE_FACT: &str = "__ucit_typed";

impl Program {
    /// Returns the program as text that has the same meaning in plain clingo and in ucit.
    /// `grounding` gives the group count of each product, which limits its strength.
    pub fn to_asp(&self, grounding: &Grounding) -> String {
        let statements = self.format_statements();

        let mut lines = format_ground_rules(&self.ground_rules);
        for Criterion { tag, entities, .. } in &self.criteria {
            match entities {
                EntitySource::Ground => {}
                EntitySource::TestCases => {
                    lines.push(format!("entity({}, T) :- test(T).", tag.iter().format(", ")));
                }
                EntitySource::Proposed(proposal) => {
                    lines.extend(format_proposal_rules(proposal, tag))
                }
                EntitySource::Product(product) => {
                    let mut product = product.clone();
                    let members = grounding.get_atoms(&product.member, 2);
                    let groups = members.iter().map(|member| member.symbol.get_arguments()[0]);
                    product.strength = product.strength.min(groups.unique().count().max(1));
                    lines.push(product.format_rule("entity", tag));
                }
            }
        }
        for criterion in self.criteria.iter().unique_by(|criterion| &criterion.tag) {
            let name = Term::String(criterion.name.clone());
            let arguments = std::iter::once(name).chain(criterion.tag.iter().cloned());
            lines.push(format!("{}.", Term::function(CRITERION_FACT, arguments)));
        }
        let texts = self.requirements.iter().map(|one| Term::String(one.text.clone()));
        lines.extend(texts.map(|text| format!("{REQUIREMENT_FACT}({text}).")));
        lines.extend(build_hint_facts(&self.hints).map(|fact| format!("{fact}.")));
        format!("{COMPILED_HEADER}\n{statements}{}\n", lines.join("\n"))
    }

    /// Returns the text of the statements, each followed by a line break.
    pub fn format_statements(&self) -> String {
        self.statements.iter().flat_map(|statement| [statement.text.as_str(), "\n"]).collect()
    }
}

fn build_hint_facts(hints: &SuiteHints) -> impl Iterator<Item = Term> {
    let weights = hints.weights.iter().map(|(option, value, weight)| {
        let weight = Term::Number(i32::try_from(*weight).unwrap_or(i32::MAX));
        Term::function(WEIGHT_FACT, [option.clone(), value.clone(), weight])
    });
    let aliases = hints.aliases.iter().map(|(option, value, names)| {
        let names = names.iter().cloned().map(Term::String);
        Term::function(ALIASES_FACT, [option.clone(), value.clone()].into_iter().chain(names))
    });
    let row_lists =
        [(SEED_ROW_FACT, &hints.seed_rows), (OPTIONAL_SEED_ROW_FACT, &hints.optional_seed_rows)];
    let seed_rows = row_lists.into_iter().flat_map(|(name, rows)| {
        rows.iter()
            .map(|row| Term::function(name, row.cells.iter().cloned().flat_map(<[Term; 2]>::from)))
    });
    let cargo_features = (!hints.cargo_features.is_empty())
        .then(|| Term::function(CARGO_FEATURES_FACT, hints.cargo_features.clone()));
    let implicit_values = (hints.implicit_values.iter().cloned())
        .map(|pair| Term::function(IMPLICIT_VALUE_FACT, <[Term; 2]>::from(pair)));
    let mandatory_tests = hints.mandatory_tests.iter().map(|test| {
        let absent = Term::function("absent", test.absent_options.iter().cloned());
        let cells = test.row.cells.iter().cloned().flat_map(<[Term; 2]>::from);
        Term::function(MANDATORY_TEST_FACT, std::iter::once(absent).chain(cells))
    });
    let typed_values = hints.typed_values.iter().map(|(option, value, typed_value)| {
        let json = Term::String(typed_value.to_string());
        Term::function(TYPED_VALUE_FACT, [option.clone(), value.clone(), json])
    });
    let value_facts =
        weights.chain(aliases).chain(cargo_features).chain(implicit_values).chain(typed_values);
    value_facts.chain(mandatory_tests).chain(seed_rows)
}

fn format_ground_rules(ground: &GroundRules) -> Vec<String> {
    let format_atom = |number: u32| match &ground.atoms[number as usize - 1] {
        Some(term) => term.to_string(),
        None => format!("__ucit_auxiliary({number})"),
    };
    let format_literal = |&literal: &i32| {
        format!("{}{}", if literal < 0 { "not " } else { "" }, format_atom(literal.unsigned_abs()))
    };
    let lines = ground.rules.iter().map(|rule| {
        let head = rule.head.map(|head| format_atom(head) + " ").unwrap_or_default();
        let body = if rule.body.is_empty() {
            "#true".to_owned()
        } else {
            rule.body.iter().map(format_literal).join(", ")
        };
        format!("{head}:- {body}.")
    });
    lines.collect()
}

fn format_proposal_rules(proposal: &Proposal, tag: &[Term]) -> Vec<String> {
    let mut lines = Vec::new();
    for block in &proposal.blocks {
        let axes = block.iter().map(|&axis| &proposal.axes[axis as usize]).collect_vec();
        for atoms in axes.iter().map(|axis| &axis.atoms).multi_cartesian_product() {
            let named = atoms.iter().zip(&axes).filter(|(_, axis)| axis.named);
            let arguments = tag.iter().chain(named.flat_map(|(atom, _)| atom.arguments()));
            let entity = Term::function("entity", arguments.cloned());
            lines.push(format!("{entity} :- {}.", atoms.iter().format(", ")));
        }
    }
    lines
}
