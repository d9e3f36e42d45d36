//! Lists the factors of a model, each with its name and the syntax that tests for it.

use itertools::Itertools;

use super::search_model::iter_step_atoms;
use crate::analysis::locate::FactorTable;
use crate::api::model::Model;
use crate::base::term::Term;
use crate::problem::graph::pattern::WalkPattern;
use crate::problem::{Assumption, Column, Feature};

/// The words that an expression does not read as a name or value, in lower case.
const EXPRESSION_KEYWORDS: [&str; 7] = ["and", "or", "not", "xor", "implies", "iff", "in"];

pub struct FactorName {
    /// The text for users, such as `os=mac` or `cart -> checkout`.
    pub text: String,
    /// The names of the option and value, if the factor is a value.
    pub option: Option<(String, String)>,
    /// The body literal of an ASP rule that holds exactly with the factor.
    literal: String,
    /// The factor as an expression, if one exists that needs no escapes.
    expression: Option<String>,
}

/// Returns the factors of the search model `model`: values, absent options, steps, test cases and
/// atoms. Between equally good causes, an earlier factor is preferred.
pub fn list_factors(model: &Model) -> (FactorTable, Vec<FactorName>) {
    let (problem, spellings) = (&model.problem, &model.spellings);
    let mut factors: Vec<(Vec<Assumption>, FactorName)> = Vec::new();
    let create_factor = |assumption: Assumption, text: String, literal: String| {
        (vec![assumption], FactorName { text, option: None, literal, expression: None })
    };
    if let Some(paths) = &model.paths {
        let find_feature = |atom: &Term| problem.watched_features.get(atom).copied();
        let is_compound = |pattern: &WalkPattern| match pattern {
            WalkPattern::Order { states: steps, .. } | WalkPattern::Edges(steps) => steps.len() > 1,
            WalkPattern::DefClear { .. } => true,
        };
        let steps = iter_step_atoms(&paths.graph).map(|atom| (format_step(&atom), atom));
        let patterns = paths.atoms.iter().filter(|(_, pattern)| is_compound(pattern));
        for (text, atom) in steps.chain(patterns.map(|(atom, _)| (atom.to_string(), atom.clone())))
        {
            factors.extend(
                find_feature(&atom)
                    .map(|feature| create_factor(feature.into(), text, atom.to_string())),
            );
        }
    }
    for (column, header) in problem.layout.columns.iter().zip(&spellings.headers) {
        for (feature, value) in column.features.clone().zip(&column.values) {
            let value_name = spellings.get_primary_name(feature);
            let operands = format_operand(&column.option, '`').zip(format_operand(value, '"'));
            let name = FactorName {
                text: format!("{header}={value_name}"),
                option: Some((header.clone(), value_name.to_owned())),
                literal: format_option_atom(column, value),
                expression: operands
                    .filter(|_| model.paths.is_none())
                    .map(|(option, value)| format!("{option} = {value}")),
            };
            factors.push((vec![feature.into()], name));
        }
        // An input is absent exactly if its state is not visited, which is no step.
        if column.is_optional && column.state.is_none() {
            let literal = format!("not {}", format_option_atom(column, &"_"));
            let name = FactorName {
                text: format!("no {header}"),
                option: None,
                literal,
                expression: None,
            };
            factors.push((column.features.clone().map(negate_feature).collect(), name));
        }
    }
    for (case, feature) in &problem.layout.test_cases {
        factors.push(create_factor((*feature).into(), case.text(), format!("test({case})")));
    }
    for (atom, feature) in &problem.layout.atoms {
        factors.push(create_factor((*feature).into(), atom.to_string(), atom.to_string()));
    }
    for (atom, feature) in &problem.layout.atoms {
        factors.push(create_factor(
            negate_feature(*feature),
            format!("not {atom}"),
            format!("not {atom}"),
        ));
    }
    let (conditions, names): (Vec<_>, _) = factors.into_iter().unzip();
    (FactorTable::new(conditions.into_iter().collect(), problem.feature_count), names)
}

/// Returns the line of a model that excludes the tests with all of `factors`.
pub fn format_constraint(factors: &[&FactorName]) -> String {
    match factors.iter().map(|factor| factor.expression.as_deref()).collect::<Option<Vec<_>>>() {
        Some(parts) => format!("## configs.constraint $<'not ({})'>$ ##", parts.join(" and ")),
        None => format!(":- {}.", factors.iter().map(|factor| &factor.literal).join(", ")),
    }
}

fn negate_feature(feature: Feature) -> Assumption {
    Assumption { feature, holds: false }
}

fn format_option_atom(column: &Column, value: &dyn std::fmt::Display) -> String {
    format!("option({},{value})", column.state.iter().chain([&column.option]).join(","))
}

/// Formats a `visited` atom as its state, and a `taken` atom as `a -> b (label)`.
fn format_step(atom: &Term) -> String {
    match &atom.arguments().iter().map(Term::text).collect_vec()[..] {
        [source, target, label] if label.is_empty() => format!("{source} -> {target}"),
        [source, target, label] => format!("{source} -> {target} ({label})"),
        state => state.concat(),
    }
}

/// Returns `term` as an operand, between `quote` characters unless it is one word. Returns `None`
/// if its text would be read as another term, or has a character that is special in a directive.
fn format_operand(term: &Term, quote: char) -> Option<String> {
    let text = term.text();
    let is_word_character =
        |character: char| character.is_alphanumeric() || "_.".contains(character);
    let is_safe_character =
        |character: char| is_word_character(character) || " -+/:,=@".contains(character);
    if text.is_empty() || Term::from_text(&text) != *term || !text.chars().all(is_safe_character) {
        return None;
    }
    let is_word = text.chars().all(is_word_character)
        && !EXPRESSION_KEYWORDS.contains(&&*text.to_lowercase());
    Some(if is_word { text } else { format!("{quote}{text}{quote}") })
}
