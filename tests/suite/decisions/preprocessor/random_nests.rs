//! Compares the blocks of random nested `#if` directives with those in the output of `gcc -E`.

use std::collections::BTreeSet;
use std::process::Command;

use fastrand::Rng;
use itertools::Itertools;

use super::{list_blocks, write_sources};
use crate::support::TestDirectory;

const NAMES: [&str; 3] = ["A", "B", "C"];
/// The values that the reference builds give to each macro. An empty string leaves it undefined.
const REFERENCE_VALUES: [&str; 7] = ["", "-1", "0", "1", "2", "3", "97"];
const CONSTANTS: [&str; 9] = ["0", "1", "2", "-1", "1u", "2U", "'a'", "0x2", "0xffffffffffffffff"];
const PRELUDE: &str = "#define PLUS(x, y) x + y\n#define TWO 1 + 1\n";

/// The macros of one build, each with its value.
type MacroSettings = Vec<(String, String)>;

#[test]
fn covered_blocks_are_reached_and_dead_blocks_are_not() {
    if Command::new("gcc").arg("--version").output().is_err() {
        return eprintln!("skipped: gcc is not installed");
    }
    let reference_builds = NAMES
        .map(|name| REFERENCE_VALUES.map(|value| (name.to_owned(), value.to_owned())))
        .into_iter()
        .multi_cartesian_product()
        .collect_vec();
    let (mut live_count, mut dead_count) = (0, 0);
    for seed in 0..40 {
        let (mut rng, mut lines) =
            (Rng::with_seed(seed), PRELUDE.lines().map(String::from).collect());
        (0..3).for_each(|_| generate_nest(&mut rng, 2, &mut lines));
        let code = lines.join("\n") + "\n";
        let scratch = write_sources(&code, "");
        let reachable: BTreeSet<usize> = preprocess_builds(&scratch, &reference_builds)
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        let run = scratch.run_shell("ucit construct m.ucit --fast --format json");
        if run.status == 2 {
            assert!(reachable.is_empty(), "seed {seed}: {}\n{code}", run.stderr);
            continue;
        }
        let builds = parse_builds(&run.parse_json());
        let results = preprocess_builds(&scratch, &builds);
        assert!(results.iter().all(Option::is_some), "seed {seed}: #error in {builds:?}\n{code}");
        let reached: BTreeSet<usize> = results.into_iter().flatten().flatten().collect();
        let (live, dead) = (list_blocks(&scratch, ""), list_blocks(&scratch, "--untestable"));
        assert_eq!(run.status, 0, "seed {seed}: {}\n{code}", run.stderr);
        assert_eq!(live, reached, "seed {seed}: {builds:?}\n{code}");
        assert!(dead.is_disjoint(&reachable), "seed {seed}: {dead:?} are not all dead\n{code}");
        live_count += live.len();
        dead_count += dead.len();
    }
    assert!(live_count > 100 && dead_count > 30, "{live_count} live, {dead_count} dead");
}

/// Appends one conditional, from `#if` to `#endif`. Each block contains a marker with the line
/// number of its directive.
fn generate_nest(rng: &mut Rng, depth: u32, lines: &mut Vec<String>) {
    let keywords: &[&str] =
        [&["if"][..], &["if", "else"], &["if", "elif"], &["if", "elif", "else"]][rng.usize(..4)];
    for &keyword in keywords {
        let condition = if keyword == "else" { String::new() } else { generate_condition(rng, 2) };
        lines.push(format!("#{keyword} {condition}"));
        lines.push(format!("block {}", lines.len()));
        for _ in 0..2 {
            let name = NAMES[rng.usize(..NAMES.len())];
            match rng.u32(..24) {
                0 => lines.push("#error failed".to_owned()),
                1..4 => {
                    let body = ["0", "1", "2u", "(-1)", "1 + 1", "0 || 1"][rng.usize(..6)];
                    lines.extend([format!("#undef {name}"), format!("#define {name} {body}")]);
                }
                4 => lines.push(format!("#undef {name}")),
                5..8 => lines.push(format!("#pragma push_macro(\"{name}\")")),
                8..11 => lines.push(format!("#pragma pop_macro(\"{name}\")")),
                11..15 if depth > 0 => generate_nest(rng, depth - 1, lines),
                _ => {}
            }
        }
    }
    lines.push("#endif".to_owned());
}

fn generate_condition(rng: &mut Rng, depth: u32) -> String {
    let name = NAMES[rng.usize(..NAMES.len())];
    let [constant, other] = [(); 2].map(|()| CONSTANTS[rng.usize(..CONSTANTS.len())]);
    let comparison = ["<", "<=", "==", "!=", ">", ">="][rng.usize(..6)];
    let arithmetic = ["*", "-", "&", "^", "<<", ">>"][rng.usize(..6)];
    let kind = rng.u32(..if depth > 0 { 13 } else { 8 });
    let mut generate_operand = || generate_condition(rng, depth - 1);
    match kind {
        0 => format!("defined({name})"),
        1 => format!("!defined {name}"),
        2 => name.to_owned(),
        3 | 4 => format!("{name} {comparison} {constant}"),
        5 => format!("{constant} {comparison} PLUS({name}, 1)"),
        6 => format!("{name} {comparison} (TWO {arithmetic} {other})"),
        7 => format!("({constant} {arithmetic} {other}) {comparison} true"),
        8 | 9 => format!("{} && {}", generate_operand(), generate_operand()),
        10 => format!("{} || {}", generate_operand(), generate_operand()),
        11 => format!("!({})", generate_operand()),
        _ => format!("(({}) ? {constant} : {other}) {comparison} 1", generate_operand()),
    }
}

fn parse_builds(suite: &serde_json::Value) -> Vec<MacroSettings> {
    let parse_build = |test: &serde_json::Value| {
        let settings = NAMES.map(|name| {
            let value = match test["options"][name].as_str() {
                None | Some("false" | "undefined") => "",
                Some("true") => "1",
                Some(value) => value,
            };
            (name.to_owned(), value.to_owned())
        });
        settings.to_vec()
    };
    suite["tests"].as_array().unwrap().iter().map(parse_build).collect()
}

/// Returns the blocks that each build keeps, or `None` if it reaches an `#error`. All builds run in
/// one `gcc` process: each gets its own copy of the source, with its own macro names.
fn preprocess_builds(scratch: &TestDirectory, builds: &[MacroSettings]) -> Vec<Option<Vec<usize>>> {
    let code = scratch.read_file("src/a.c").replace("#error ", "");
    let copies = builds.iter().enumerate().map(|(index, build)| {
        let defined = build.iter().filter(|(_, value)| !value.is_empty());
        let text =
            defined.map(|(name, value)| format!("#define {name} {value}\n")).join("") + &code;
        let renamed = NAMES.iter().fold(text, |text, name| {
            text.replace(name, &format!("m{index}_{}", name.to_lowercase()))
        });
        format!("build\n{renamed}")
    });
    scratch.write_file("builds.c", copies.collect::<String>());
    let output = scratch.capture_stdout("gcc -std=gnu17 -E -P -w builds.c");
    let parse_markers = |text: &str| {
        let markers = text.lines().filter_map(|line| line.strip_prefix("block ")?.parse().ok());
        (!text.contains("failed")).then(|| markers.collect())
    };
    output.split("build\n").skip(1).map(parse_markers).collect()
}
