//! ASP rules with arithmetic and comparison chains, which are evaluated here on every row.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use fastrand::Rng;
use itertools::Itertools;
use ucit::Engine;

use crate::random::case::{EntityKey, JsonRow, ModelInput, RandomCase, format_entity_key};
use crate::random::sampling::SamplingExt;

const OPTIONS: [&str; 3] = ["x", "y", "z"];
/// One variable for each option, then `W`, which only a comparison chain binds.
const VARIABLES: [&str; 4] = ["X", "Y", "Z", "W"];
const VALUES: [i64; 9] = [-3, 0, 1, 2, 5, 8, 15, 255, 1000];
const RELATIONS: [&str; 6] = ["<", "<=", ">", ">=", "=", "!="];
const ORDER_RELATIONS: [&str; 4] = ["<", "<=", ">", ">="];

/// No term overflows on `VALUES`, although clingo's inferred bounds for it may.
#[derive(Clone)]
enum ArithmeticTerm {
    Number(i64),
    Variable(usize),
    Operation(Box<Self>, &'static str, Box<Self>),
}

#[derive(Clone)]
struct ComparisonChain {
    is_negated: bool,
    first: ArithmeticTerm,
    links: Vec<(&'static str, ArithmeticTerm)>,
}

/// The position of the comparisons in a rule.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RuleForm {
    Entity,
    Constraint,
    Aggregate,
    ConditionalLiteral,
    /// A constraint whose last comparison is negated and moved to the head.
    ComparisonHead,
}

struct ArithmeticRule {
    form: RuleForm,
    /// The values of `W`.
    free_range: RangeInclusive<i64>,
    chains: Vec<ComparisonChain>,
}

pub fn generate_case(model_rng: &mut Rng, style_rng: &mut Rng) -> RandomCase {
    let domains = OPTIONS.map(|_| model_rng.sample(VALUES, 3));
    let rules =
        (0..model_rng.usize(1..5)).map(|_| ArithmeticRule::generate(model_rng)).collect_vec();
    let mut constants = BTreeSet::new();
    let mut lines = (rules.iter().enumerate())
        .map(|(index, rule)| rule.format(index, &mut constants, style_rng))
        .collect_vec();
    let options = OPTIONS.iter().zip(&domains);
    lines.extend(
        options.map(|(name, values)| format!("option({name}, ({})).", values.iter().format("; "))),
    );
    lines.push("entity(row, X, Y, Z) :- option(x, X), option(y, Y), option(z, Z).".to_owned());
    lines.extend(constants.iter().map(|value| format!("#const n{value} = {value}.")));

    let values = domains.iter().map(|values| values.iter().map(i64::to_string).collect());
    let rows = domains.iter().cloned().multi_cartesian_product();
    RandomCase {
        files: vec![("m.ucit", style_rng.permute(lines).join("\n"))],
        input: ModelInput::File("m.ucit", None),
        engines: vec![Engine::Asp],
        values: OPTIONS.map(String::from).into_iter().zip(values).collect(),
        tests: rows.filter_map(|row| compute_entities(&rules, &row)).collect(),
        compute_coverage: Box::new(move |row: &JsonRow, _| {
            let cells = OPTIONS.iter().zip(&domains).map(|(&name, values)| {
                row.options.get(name)?.parse().ok().filter(|value| values.contains(value))
            });
            compute_entities(&rules, &cells.collect::<Option<Vec<_>>>()?)
        }),
    }
}

/// Returns the entities that `row` covers, or `None` if it violates a constraint.
fn compute_entities(rules: &[ArithmeticRule], row: &[i64]) -> Option<Vec<EntityKey>> {
    let build_entity = |tag: String, numbers: &[i64]| {
        format_entity_key([tag].into_iter().chain(numbers.iter().map(i64::to_string)))
    };
    let mut entities = vec![build_entity("row".to_owned(), row)];
    for (index, rule) in rules.iter().enumerate() {
        let solutions = rule.free_range.clone().filter(|&free_value| {
            rule.chains.iter().all(|chain| chain.evaluate(&[row, &[free_value]].concat()))
        });
        let (solutions, tag) = (solutions.collect_vec(), format!("r{index}"));
        match (rule.form, solutions.is_empty()) {
            (RuleForm::Constraint | RuleForm::ComparisonHead, false) => return None,
            (RuleForm::Entity, _) => {
                entities.extend(
                    solutions.iter().map(|&value| build_entity(tag.clone(), &[row[0], value])),
                );
            }
            (RuleForm::Aggregate, false) | (RuleForm::ConditionalLiteral, true) => {
                entities.push(build_entity(tag, &row[..1]));
            }
            _ => {}
        }
    }
    Some(entities)
}

impl ArithmeticRule {
    /// Generates a random rule. It never combines wide bounds with a cycle of comparisons, on which
    /// current clingo is slow too.
    fn generate(rng: &mut Rng) -> Self {
        use ArithmeticTerm::{Number, Variable};
        let mut chains = Vec::new();
        match rng.u8(..3) {
            // Wide bounds, on which clingo's bound inference overflows.
            0 => {
                for variable in rng.sample(0..3, 2) {
                    let upper = rng.choose(&[1_000, 40_000, 2_000_000_000, i32::MAX.into()]);
                    let lower = Number(rng.choose(&[0, 1, -upper]));
                    let links = vec![("<=", Variable(variable)), ("<=", Number(upper))];
                    chains.push(ComparisonChain { is_negated: false, first: lower, links });
                }
                let [left, right] = [0, 1].map(|offset| {
                    let factor = Number(rng.choose(&[1, -2, 65_536, 100_000]));
                    factor.combine_terms("*", Variable(2 * offset + rng.usize(..2)))
                });
                let sum = left.combine_terms(rng.choose(&["+", "-"]), right);
                let link = (rng.choose(&ORDER_RELATIONS), Number(rng.choose(&[0, 255, 500_000])));
                chains.push(ComparisonChain {
                    is_negated: rng.bool(),
                    first: sum,
                    links: vec![link],
                });
            }
            // Possibly contradictory orderings, on which clingo's bound inference does not
            // terminate.
            1 => {
                let links = vec![(rng.choose(&ORDER_RELATIONS), Number(rng.choose(&VALUES)))];
                chains.push(ComparisonChain { is_negated: false, first: Variable(0), links });
                for _ in 0..2 {
                    chains
                        .push(ComparisonChain::generate(rng, &mut |rng| Variable(rng.usize(..3))));
                }
            }
            _ => {
                for _ in 0..rng.usize(1..4) {
                    chains.push(ComparisonChain::generate(rng, &mut ArithmeticTerm::generate));
                }
            }
        }
        let (lower, width) = (rng.i64(-2..3), rng.i64(0..4));
        let form = rng.choose(&[
            RuleForm::Entity,
            RuleForm::Entity,
            RuleForm::Constraint,
            RuleForm::Aggregate,
            RuleForm::ConditionalLiteral,
            RuleForm::ComparisonHead,
        ]);
        Self { form, free_range: lower..=lower + width, chains }
    }

    /// Adds each number that it writes as a `#const` name to `constants`.
    fn format(&self, index: usize, constants: &mut BTreeSet<i64>, rng: &mut Rng) -> String {
        let (mut chains, mut head) = (self.chains.clone(), String::new());
        if self.form == RuleForm::ComparisonHead {
            let last = chains.pop().unwrap();
            head = ComparisonChain { is_negated: !last.is_negated, ..last }.format(constants, rng);
        }
        let mut literals = chains.iter().map(|chain| chain.format(constants, rng)).collect_vec();
        let (lower, upper) = self.free_range.clone().into_inner();
        literals.push(match rng.u8(..4) {
            0 => format!("W = {lower}..{upper}"),
            1 => format!("W >= {lower}, not W > {upper}"),
            2 => format!("{lower} <= W <= ({lower}; {upper})"),
            _ => format!("{} < W < {}", lower - 1, upper + 1),
        });
        literals.extend(["option(y, Y)", "option(z, Z)"].map(String::from));
        let body = rng.permute(literals).join(rng.choose(&[", ", ",", ",\n  ", ", % X < 1.\n"]));
        match self.form {
            RuleForm::Entity => format!("entity(r{index}, X, W) :- option(x, X), {body}."),
            RuleForm::Constraint | RuleForm::ComparisonHead => {
                format!("{head} :- {body}, option(x, X).")
            }
            RuleForm::Aggregate => {
                format!("entity(r{index}, X) :- option(x, X), #count {{ Y, Z, W : {body} }} > 0.")
            }
            RuleForm::ConditionalLiteral => {
                format!("entity(r{index}, X) :- option(x, X); #false : {body}.")
            }
        }
    }
}

impl ComparisonChain {
    fn generate(rng: &mut Rng, generate_term: &mut dyn FnMut(&mut Rng) -> ArithmeticTerm) -> Self {
        let (is_negated, first) = (rng.is_one_in(4), generate_term(rng));
        let links = (0..rng.usize(1..3)).map(|_| (rng.choose(&RELATIONS), generate_term(rng)));
        Self { is_negated, first, links: links.collect() }
    }

    fn evaluate(&self, assignment: &[i64]) -> bool {
        let mut left = self.first.evaluate(assignment);
        let is_true = self.links.iter().all(|(relation, term)| {
            let right = term.evaluate(assignment);
            let ordering = std::mem::replace(&mut left, right).cmp(&right);
            let symbol = ["<", "=", ">"][(ordering as i8 + 1) as usize];
            if *relation == "!=" { ordering.is_ne() } else { relation.contains(symbol) }
        });
        is_true != self.is_negated
    }

    fn format(&self, constants: &mut BTreeSet<i64>, rng: &mut Rng) -> String {
        let sign = if self.is_negated { "not " } else { rng.choose(&["", "", "", "not not "]) };
        let mut text = sign.to_owned() + &self.first.format(constants, rng);
        for (relation, term) in &self.links {
            text += &format!(" {relation} {}", term.format(constants, rng));
        }
        text
    }
}

impl ArithmeticTerm {
    fn generate(rng: &mut Rng) -> Self {
        let [variable, other] = [(); 2].map(|()| Self::Variable(rng.usize(..VARIABLES.len())));
        let (number, divisor) = (Self::Number(rng.choose(&VALUES)), Self::Number(rng.i64(2..5)));
        match rng.u8(..8) {
            0 | 1 => number,
            2 | 3 => variable,
            4 => variable.combine_terms(rng.choose(&["+", "-", "*"]), other),
            5 => variable.combine_terms(rng.choose(&["/", "\\"]), divisor),
            6 => divisor.combine_terms("*", variable).combine_terms(rng.choose(&["+", "-"]), other),
            _ => variable.combine_terms(rng.choose(&["+", "-"]), number),
        }
    }

    fn combine_terms(self, operator: &'static str, right: Self) -> Self {
        Self::Operation(Box::new(self), operator, Box::new(right))
    }

    fn evaluate(&self, assignment: &[i64]) -> i64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(index) => assignment[*index],
            Self::Operation(left, operator, right) => {
                let (left, right) = (left.evaluate(assignment), right.evaluate(assignment));
                match *operator {
                    "+" => left + right,
                    "-" => left - right,
                    "*" => left * right,
                    "/" => left / right,
                    _ => left % right,
                }
            }
        }
    }

    fn format(&self, constants: &mut BTreeSet<i64>, rng: &mut Rng) -> String {
        match self {
            Self::Number(number) => {
                let (sign, magnitude) = (if *number < 0 { "-" } else { "" }, number.abs());
                match rng.u8(..8) {
                    0 => format!("{sign}0x{magnitude:X}"),
                    1 => format!("{sign}0o{magnitude:o}"),
                    2 => {
                        constants.insert(magnitude);
                        format!("{sign}n{magnitude}")
                    }
                    _ => number.to_string(),
                }
            }
            Self::Variable(index) => VARIABLES[*index].to_owned(),
            // Only products are nested, so the operators' precedence needs no parentheses.
            Self::Operation(left, operator, right) => {
                let text = format!(
                    "{} {operator} {}",
                    left.format(constants, rng),
                    right.format(constants, rng)
                );
                if rng.is_one_in(3) { format!("({text})") } else { text }
            }
        }
    }
}
