//! Tests that a randomly mutated model yields a program or a located error, and never a panic.

use std::path::Path;

use miette::GraphicalReportHandler;
use ucit::{Expansion, Options};

use crate::support::get_repository_root;

const FRAGMENTS: &[&str] = &[
    "##",
    "$<",
    ">$",
    "${{",
    "}}$",
    "{%",
    "%}",
    "{{",
    "}}",
    "%*",
    "*%",
    "%",
    "\"",
    "'",
    "\\",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ".",
    "..",
    ":-",
    ":",
    ";",
    ",",
    "|",
    "-",
    "=",
    "é",
    "日",
    "\r\n",
    "\0",
    " not ",
    "X",
    "_",
    "0",
    "#show ",
    "#const ",
    "## end ##",
    "## define x ##",
    "option",
    "test",
    "entity",
    "99999999999",
];

const RULES: &str = r#"#const n = 2. option(a, 1..n). option("é", (x; y)) :- option(a, 1), not p(1).
    { p(X) : X = 1..n } 1. test(t). test_specific_minimal_forbidden_tuple(t, a, 2). testcase :- test(t).
    :- #count { V : option(a, V) } > 1, p(1) : p(2). #show p/1. ## t_tuple ${{'t': 1}}$ ##
    entity(e, O, V) :- t_tuple(O, V). ## constraint $<'a = 1 or a in [2]'>$ ##"#;

#[test]
fn mutated_models_never_panic() {
    let read_example = |path: &str| {
        std::fs::read_to_string(get_repository_root().join(Path::new("examples").join(path)))
            .unwrap()
    };
    let library = read_example("sequences/libraries/sequences.ucit") + "## array $<[a, b, c]>$ ##";
    let originals = [RULES.to_owned(), read_example("mysql.ucit"), library];
    let round_count =
        std::env::var("UCIT_MUTATIONS").map_or(900, |round_count| round_count.parse().unwrap());
    let mut accepted_count = 0;
    for seed in 0..round_count {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text = mutate_text(rng.choice(&originals).unwrap(), &mut rng);
        let outcome = std::panic::catch_unwind(|| try_compile(&text));
        accepted_count += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}")));
    }
    assert!(
        (round_count / 50..round_count / 2).contains(&accepted_count),
        "{accepted_count} of {round_count} were accepted"
    );
}

fn try_compile(text: &str) -> bool {
    let program = Expansion::parse("m.ucit", text, &Options::default());
    let Err(error) = program.and_then(Expansion::into_asp) else {
        return true;
    };
    GraphicalReportHandler::new().render_report(&mut String::new(), &error).unwrap();
    assert!(error.places().next().is_some(), "`{error}` has no place");
    false
}

fn mutate_text(text: &str, rng: &mut fastrand::Rng) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..rng.u32(1..4) {
        let start = rng.u32(..characters.len() as u32) as usize;
        let end = characters.len().min(start + rng.u32(..6) as usize);
        let fragment = if rng.bool() { rng.choice(FRAGMENTS).unwrap() } else { &"" };
        characters.splice(start..end, fragment.chars());
    }
    characters.into_iter().collect()
}
