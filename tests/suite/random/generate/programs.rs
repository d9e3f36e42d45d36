//! Generates ASP with aggregates, loops and disjunctions. The expected answer sets come from
//! clingo, on an independent translation to plain ASP.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;
use ucit::Engine;

use crate::random::case::{EntityKey, JsonRow, ModelInput, RandomCase};
use crate::random::clingo;
use crate::random::sampling::SamplingExt;

/// The number of atoms `p(I)`, which may be chosen. The helper atoms `h(I)` are determined by them,
/// so no suite prints them.
const ATOM_COUNT: usize = 5;
const MAX_HELPER_COUNT: usize = 4;

pub fn generate_case(model_rng: &mut Rng, style_rng: &mut Rng) -> RandomCase {
    let mut generator = ProgramGenerator {
        rng: model_rng,
        model_lines: Vec::new(),
        plain_lines: Vec::new(),
        helper_count: 0,
    };
    let is_shown = generator.generate_program();
    let ProgramGenerator { model_lines, plain_lines, .. } = generator;
    let name = style_rng.choose(&["p(", "a(", "zone("]);
    let rename = |lines: Vec<String>| lines.join("\n").replace("P(", name);
    let tests = clingo::find_answer_sets(&rename(plain_lines)).into_iter().map(|atoms| {
        let entities = atoms.iter().copied().filter_map(clingo::parse_entity).collect_vec();
        (atoms.iter().map(ToString::to_string).collect::<BTreeSet<_>>(), entities)
    });
    let tests: Vec<(_, Vec<EntityKey>)> =
        tests.sorted().dedup_by(|left, right| left.0 == right.0).collect();
    let values = ["x", "y", "z", "w", "own"].map(|option| {
        let is_possible = |value: &String| {
            let atom = format!("option({option},{value})");
            tests.iter().any(|(atoms, _)| atoms.contains(&atom))
        };
        (option.to_owned(), (0..3).map(|value| value.to_string()).filter(is_possible).collect())
    });
    RandomCase {
        files: vec![("m.ucit", rename(style_rng.permute(model_lines)))],
        input: ModelInput::File("m.ucit", None),
        engines: vec![Engine::Asp],
        values: values.into(),
        tests: tests.iter().map(|test| test.1.clone()).collect(),
        compute_coverage: Box::new(move |row: &JsonRow, printed| {
            let option_atoms =
                row.options.iter().map(|(option, value)| format!("option({option},{value})"));
            let stated: BTreeSet<_> =
                option_atoms.chain(row.atoms.iter().flatten().cloned()).collect();
            let is_visible = |atom: &&String| {
                atom.starts_with("option(")
                    || printed.contains(*atom)
                    || is_shown && is_choice(atom, name)
            };
            let matches =
                tests.iter().filter(|(atoms, _)| atoms.iter().filter(is_visible).eq(&stated));
            Some(matches.exactly_one().ok()?.1.clone())
        }),
    }
}

fn is_choice(atom: &str, name: &str) -> bool {
    atom.trim_start_matches('-').starts_with(name) || atom.starts_with("e(")
}

struct ProgramGenerator<'a> {
    rng: &'a mut Rng,
    /// The statements of the ucit model, and their translation to plain ASP.
    model_lines: Vec<String>,
    plain_lines: Vec<String>,
    /// The number of helper atoms that a body may use so far.
    helper_count: usize,
}

impl ProgramGenerator<'_> {
    /// Generates the program. Returns `true` if it shows every atom that may be chosen.
    fn generate_program(&mut self) -> bool {
        self.add_options();
        for number in 0..self.rng.usize(3..10) {
            let rule = self.generate_rule(number);
            self.add_to_both_programs(rule);
        }
        self.add_helper_rules();
        if self.rng.is_one_in(4) {
            let rules = format!(
                "testcase :- {}. testcase(1) :- {}.",
                self.generate_body(1),
                self.generate_body(2)
            );
            self.add_to_both_programs(rules);
            self.plain_lines.push(":- not testcase, not testcase(1).".to_owned());
        }
        self.add_criteria();
        let is_shown = !self.rng.is_one_in(3);
        if is_shown {
            self.model_lines
                .push("#show P(I) : P(I). #show -P(I) : -P(I). #show e(I) : e(I).".to_owned());
        } else {
            // These entities put each atom in a complete suite, which shows whether it is printed.
            self.add_to_both_programs(
                "entity(has, I) :- P(I). entity(lacks, I) :- -P(I).".to_owned(),
            );
            self.add_to_both_programs("entity(set, I) :- e(I).".to_owned());
        }
        // Without this rule, clingo's grounder can drop rules in a program with a conditional
        // disjunction.
        self.plain_lines.push("P(I) :- P(I), never.".to_owned());
        self.model_lines.push("P(9) :- #false. -P(9) :- #false. e(9) :- #false.".to_owned());
        is_shown
    }

    fn add_to_both_programs(&mut self, line: String) {
        self.model_lines.push(line.clone());
        self.plain_lines.push(line);
    }

    fn add_options(&mut self) {
        self.model_lines.push("option(x, 0..1). option(y, 0..2).".to_owned());
        self.plain_lines.push("1 { option(x, 0..1) } 1. 1 { option(y, 0..2) } 1.".to_owned());
        if self.rng.bool() {
            let body = self.generate_body(2);
            self.model_lines.push(format!("option(z, 0..2) :- {body}."));
            self.plain_lines.push(format!("1 {{ option(z, 0..2) }} 1 :- {body}."));
        }
        if self.rng.is_one_in(5) {
            for values in ["0..1", "1..2"] {
                let body = self.generate_body(1);
                self.model_lines.push(format!("option(w, {values}) :- {body}."));
                self.plain_lines.push(format!("{{ option(w, {values}) }} :- {body}."));
                self.plain_lines.push(format!(":- not 1 {{ option(w, 0..2) }} 1, {body}."));
            }
        } else if self.rng.is_one_in(5) {
            let max_count = self.rng.u8(1..3);
            self.add_to_both_programs(format!(
                "{{ option(own, 0..2) }} {max_count}. entity(own, V) :- option(own, V)."
            ));
        }
    }

    fn generate_rule(&mut self, number: usize) -> String {
        let ([first, second, third], body) =
            ([(); 3].map(|()| self.generate_atom()), self.generate_body(2));
        let [from, to] = [(); 2].map(|()| self.rng.u8(..3));
        match self.rng.u8(..22) {
            0 => format!(":- {body}, {}.", self.generate_literal()),
            1 | 2 => format!("{{ {first}; {second} }} :- {body}."),
            3 => format!("1 {{ {first}; {second}; {third} }} {}.", self.rng.u8(1..3)),
            4 => format!("{first}; {second} :- {body}."),
            5 => format!("{first} :- not {second}, {body}. {second} :- not {first}."),
            6 => format!("{first} :- {second}. {second} :- {first}, {body}."),
            7 => format!("#edge ({from}, {to}) : {body}."),
            8 => format!("#edge ({from}, {to}) : {body}. #edge ({to}, {from}) : {first}."),
            9 => format!("-{first} :- {body}."),
            10 => {
                let value = self.rng.choose(&["free", "free", "true", "false"]);
                format!("#external e({number}). [{value}] {first} :- e({number}), {body}.")
            }
            11 => format!("{first}; {second} :- {body}. {first} :- {second}. {second} :- {first}."),
            12 => format!("P(I) : I = 0..2, option(y, V), I <= V :- {body}."),
            13 => format!(
                "2 <= #sum {{ 1, a : {first}; 2, b : {second}; 1, c : {third} }} <= 3 :- {body}."
            ),
            14 => format!(
                "{first} :- not {second}. {second} :- not {third}, {body}. {third} :- not {first}."
            ),
            15 => format!("{first}; not {second} :- {body}."),
            17 => format!(
                "#external e({number}). #edge ({from}, {to}) : not e({number}). #edge ({to}, {from}) : {body}."
            ),
            16 => format!("{{ {first} }}."),
            _ => format!("{first} :- {body}."),
        }
    }

    /// Adds the rules for the helper atoms. Negation and aggregates use only earlier helper atoms,
    /// so the helper rules are stratified.
    fn add_helper_rules(&mut self) {
        for helper in 0..self.rng.usize(..=MAX_HELPER_COUNT) {
            for _ in 0..self.rng.usize(1..3) {
                let rule = format!("h({helper}) :- {}.", self.generate_body(3));
                self.add_to_both_programs(rule);
            }
            if self.rng.is_one_in(4) {
                let [forward_literal, backward_literal] = [(); 2].map(|()| self.generate_literal());
                self.add_to_both_programs(format!(
                    "g({helper}) :- h({helper}), {forward_literal}. h({helper}) :- g({helper}), {backward_literal}."
                ));
            }
            self.helper_count += 1;
        }
        if self.rng.is_one_in(3) {
            let rule = format!(":- {}, {}.", self.generate_body(2), self.generate_literal());
            self.add_to_both_programs(rule);
        }
    }

    fn add_criteria(&mut self) {
        for _ in 0..self.rng.usize(1..7) {
            let rule = format!("entity({}) :- {}.", self.rng.u8(..5), self.generate_body(3));
            self.add_to_both_programs(rule);
        }
        if self.rng.bool() {
            let [shared, first_body, second_body] =
                [self.generate_literal(), self.generate_body(2), self.generate_body(2)];
            self.add_to_both_programs(format!(
                "entity(either) :- {shared}; {first_body}. entity(either) :- {shared}; {second_body}."
            ));
        }
        if self.rng.bool() {
            self.add_to_both_programs("entity(I, O, V) :- P(I), option(O, V).".to_owned());
        }
        if self.helper_count > 0 && self.rng.bool() {
            self.add_to_both_programs("entity(h, I, V) :- h(I), option(y, V).".to_owned());
        }
        if self.rng.is_one_in(3) {
            self.model_lines.push("## configs.t_tuple ##".to_owned());
            let pairs = "entity(t_tuple, A, U, B, V) :- option(A, U), option(B, V), A < B.";
            self.plain_lines.push(pairs.to_owned());
        }
    }

    fn generate_body(&mut self, max_count: usize) -> String {
        (0..self.rng.usize(1..=max_count)).map(|_| self.generate_body_element()).join("; ")
    }

    fn generate_body_element(&mut self) -> String {
        let relation = self.rng.choose(&["<", ">", ">=", "=", "!="]);
        let bound = self.rng.u8(..4);
        match self.rng.u8(..20) {
            0 | 1 => {
                let function = self.rng.choose(&["sum", "sum", "sum", "sum+", "min", "max"]);
                let min_weight = if function == "sum+" { 0 } else { -2 };
                let element = |index| {
                    format!("{}, {index} : {}", self.rng.i8(min_weight..4), self.generate_literal())
                };
                format!("#{function} {{ {} }} {relation} {bound}", (0..4).map(element).join("; "))
            }
            2 => format!("#count {{ I : P(I) }} {relation} {bound}"),
            3 => format!("not not {}", self.generate_atom()),
            4 => format!("{} : {}", self.generate_literal(), self.generate_literal()),
            5 => format!("not 1 {{ {}; {} }} 1", self.generate_literal(), self.generate_literal()),
            _ => self.generate_literal(),
        }
    }

    fn generate_literal(&mut self) -> String {
        let sign = if self.rng.is_one_in(3) { "not " } else { "" };
        match self.rng.u8(..7) {
            0 => format!("{sign}option(x, {})", self.rng.u8(..2)),
            1 => format!("{sign}option(y, {})", self.rng.u8(..3)),
            2 | 3 if self.helper_count > 0 => {
                format!("{sign}h({})", self.rng.usize(..self.helper_count))
            }
            _ => format!("{sign}{}", self.generate_atom()),
        }
    }

    fn generate_atom(&mut self) -> String {
        format!("P({})", self.rng.usize(..ATOM_COUNT))
    }
}
