//! Tests that explanations cite a minimal set of the user's source lines.

use itertools::Itertools;
use ucit::{Model, Options};

use crate::support::TestDirectory;

const BROWSER_MODEL: &str = "\
option(os, (linux; mac; beos)).
option(browser, (chrome; safari)).
option(tls, (on; off)).
option(version, (v2; v3)) :- option(tls, on).
:- option(os, beos).
minimal_forbidden_tuple(os, linux, browser, safari).
## configs.constraint $<'os = mac -> tls = off'>$ ##
## configs.test $<name: sync, requires: 'tls = on'>$ ##
";

const GRAPH_MODEL: &str = "\
## graphs.graph $<
    states: {a: {go: b, skip: z}, b: [c, trap, admin], c: [d, a], d: [e], e: [z], admin: [z], trap: [], island: [z], z: []},
    start: a, end: [z]
>$ ##
## graphs.inputs $<a: {role: [guest, owner]}, island: {boat: [yes]}>$ ##
## graphs.guard $<from: b, to: admin, when: 'a.role = owner'>$ ##
## graphs.walks $<max_length: 4>$ ##
## graphs.any_order $<t: 2>$ ##
";

fn run_explain(model: &str, queries: &[&str]) -> String {
    let scratch = TestDirectory::with_file("m.ucit", model);
    queries
        .iter()
        .map(|query| scratch.capture_stdout(&format!("ucit explain m.ucit '{query}'")))
        .join("\n")
}

#[test]
fn untestable_values_cite_source_lines() {
    let queries = [
        "browser=safari, version=v3",
        "OS = Mac, sync",
        "os=mac,os=linux",
        "entity(t_tuple, os, beos, tls, on)",
    ];
    insta::assert_snapshot!(run_explain(BROWSER_MODEL, &queries));
}

#[test]
fn testable_query_prints_a_witness() {
    let output = run_explain(BROWSER_MODEL, &["version=v3"]);
    let cells = output.lines().last().unwrap().split('│').map(str::trim).collect_vec();
    assert_eq!(cells, ["1", "linux", "chrome", "on", "v3", "sync"], "{output}");
    assert!(run_explain(GRAPH_MODEL, &["b -> admin"]).contains("owner  │"));
}

#[test]
fn untestable_entities_are_grouped_by_cause() {
    let run =
        TestDirectory::with_file("m.ucit", BROWSER_MODEL).expect_status(0, "ucit explain m.ucit");
    insta::assert_snapshot!(run.stdout + &run.stderr);
}

#[test]
fn graph_causes_are_distinguished() {
    let queries = [
        "island",
        "island.boat=yes",
        "trap",
        "d -> e",
        "admin, a.role=guest",
        "go, skip",
        "any_order: admin, c",
    ];
    insta::assert_snapshot!(run_explain(GRAPH_MODEL, &queries));
}

#[test]
fn query_with_unknown_name_is_an_error() {
    let scratch = TestDirectory::with_file("shop.ucit", BROWSER_MODEL);
    scratch.write_file("screens.ucit", GRAPH_MODEL);
    let queries = [
        "shop.ucit browsr=chrome",
        "shop.ucit os=linx",
        "shop.ucit 'entity(x)'",
        "screens.ucit 'a -> d'",
        "screens.ucit admn",
    ];
    insta::assert_snapshot!(
        queries.map(|query| scratch.expect_error(&format!("ucit explain {query}"))).join("")
    );
}

#[test]
fn the_summary_names_values_that_never_appear() {
    let run =
        TestDirectory::with_file("m.ucit", BROWSER_MODEL).expect_status(0, "ucit construct m.ucit");
    assert!(run.stderr.ends_with("1 value can never appear: os=beos\n"), "{}", run.stderr);
}

#[test]
fn model_without_tests_or_entities_reports_its_cause() {
    let models = [
        "option(a, (1; 2)). option(b, (1; 2)).\n:- option(a, 1).\n:- option(b, 1).\n:- option(a, 2), option(b, _).\n",
        "option(a, (1; 2)).\ntestcase :- option(a, 1), option(a, 2).\n",
        "option(a, (1; 2)).\nodd :- not odd.\n",
        "",
        "option(a, (1; 2)).\nentity(both) :- option(a, 1), option(a, 2).\n",
        "option(a, (1; 2)).\n:- option(a, 1).\nentity(one) :- option(a, 1).\n",
    ];
    insta::assert_snapshot!(
        models
            .map(|model| TestDirectory::with_file("m.ucit", model)
                .expect_error("ucit construct m.ucit"))
            .join("\n")
    );
}

#[test]
fn conflicts_are_minimal_on_random_models() {
    const VARIABLE_COUNT: u32 = 5;
    let mut random = fastrand::Rng::with_seed(5);
    let mut conflict_count = 0;
    for _ in 0..40 {
        let mut value = || (random.u32(..VARIABLE_COUNT), random.u32(..2));
        let forbidden = (0..18).map(|_| [value(), value()]).collect_vec();
        let has_test = |lines: &[usize]| {
            let violates = |row: u32, line: usize| {
                forbidden[line - 1].iter().all(|&(variable, value)| row >> variable & 1 == value)
            };
            (0..1 << VARIABLE_COUNT).any(|row| !lines.iter().any(|&line| violates(row, line)))
        };
        let rules = forbidden
            .iter()
            .map(|[(a, x), (b, y)]| format!(":- option(p({a}), {x}), option(p({b}), {y}).\n"));
        let text = format!("{}option(p(0..{}), 0..1).", { rules }.join(""), VARIABLE_COUNT - 1);
        let Err(error) = Model::parse("m.ucit", &text, &Options::default()) else {
            assert!(has_test(&(1..=forbidden.len()).collect_vec()), "{text}");
            continue;
        };
        let lines = error.places().map(|location| location.line).collect_vec();
        assert!(!has_test(&lines), "{lines:?} is no conflict in\n{text}");
        for rest in lines.iter().copied().combinations(lines.len() - 1) {
            assert!(has_test(&rest), "{lines:?} is not minimal in\n{text}");
        }
        conflict_count += 1;
    }
    assert!(conflict_count >= 10);
}

#[test]
fn long_line_is_truncated_around_its_labels() {
    let padding = "fact(\"é\"). ".repeat(25_000);
    let model = format!(
        "option(a, (1; 2)).\n{padding}:- option(a, 1). {padding}:- option(a, 2). {padding}\n"
    );
    insta::assert_snapshot!(
        TestDirectory::with_file("m.ucit", model).expect_error("ucit construct m.ucit")
    );
}
