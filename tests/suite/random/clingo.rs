//! Runs the linked clingo directly, as a reference.

use std::collections::BTreeSet;

use clingo::{Part, ShowType, SolveMode, Symbol};
use itertools::Itertools;

use super::case::{EntityKey, format_entity_key};

/// Returns the atoms of each answer set of `asp`.
pub fn find_answer_sets(asp: &str) -> Vec<Vec<Symbol>> {
    solve_program(asp, "auto", || ShowType::ATOMS)
}

/// Returns the entities that are true in at least one answer set of `asp`.
pub fn find_testable_entities(asp: &str) -> BTreeSet<EntityKey> {
    let mut estimates = solve_program(&show_entities(asp), "brave", || ShowType::SHOWN);
    estimates.pop().into_iter().flatten().filter_map(parse_entity).collect()
}

/// Returns `program` with a `#show` statement for the entities of each arity.
pub fn show_entities(program: &str) -> String {
    format!("{program}\n{}", (0..=13).map(|arity| format!("#show entity/{arity}.")).join(" "))
}

/// Parses the output of `ucit enumerate`.
pub fn parse_listing(listing: &str) -> Vec<EntityKey> {
    let _symbols = ucit::lock_clingo();
    listing.lines().map(|line| parse_entity(clingo::parse_term(line).unwrap()).unwrap()).collect()
}

pub fn parse_entity(atom: Symbol) -> Option<EntityKey> {
    let format_term =
        |term: &Symbol| term.string().map_or_else(|_| term.to_string(), str::to_owned);
    let arguments = atom.arguments().ok().filter(|_| atom.name().unwrap() == "entity")?;
    let arguments = arguments.iter().map(format_term).collect_vec();
    let (prefix, pairs) = arguments.split_at(match arguments.first().map_or("", String::as_str) {
        "test_tuple" => 2,
        "t_tuple" | "invalid_tuple" => 1,
        tag if tag.ends_with("_coverage") => 1,
        _ => arguments.len(),
    });
    Some(format_entity_key(prefix.iter().chain(pairs.chunks(2).sorted().flatten())))
}

fn solve_program(asp: &str, mode: &str, show: fn() -> ShowType) -> Vec<Vec<Symbol>> {
    let _symbols = ucit::lock_clingo();
    // clingo's equivalence preprocessing gives wrong results with `#edge` and disjunctions.
    let arguments = ["--models=0", "--eq=0", "--warn=none", &format!("--enum-mode={mode}")];
    let mut control = clingo::control(arguments.map(String::from).into()).unwrap();
    control.add("base", &[], asp).unwrap();
    control.ground(&[Part::new("base", Vec::new()).unwrap()]).unwrap();
    let mut search = control.solve(SolveMode::YIELD, &[]).unwrap();
    let mut answers = Vec::new();
    while let Some(model) = search.model().unwrap() {
        answers.push(model.symbols(show()).unwrap());
        search.resume().unwrap();
    }
    search.close().unwrap();
    answers
}
