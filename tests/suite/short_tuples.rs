//! Tests that values and test cases that are in no t-tuple are covered by short tuples.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;

use crate::language::list_entities;
use crate::support::TestDirectory;

const PAYMENTS: &str = "option(method, (card; transfer; cash)).
    option(network, (visa; amex)) :- option(method, card).
    option(speed, (instant; normal)) :- option(method, transfer).\n";

const RARE_CASES: &str = "option((x; y), 0..1). option(z, 0..2).
    test(case(X, Y)) :- option(x, X), option(y, Y), option(z, 2).
    test(smoke). test(dead). blocked_test(dead) :- option(x, _).\n";

#[track_caller]
fn list_entities_with(model: &str, arguments: &str, word: &str) -> Vec<String> {
    list_entities(model, arguments).into_iter().filter(|entity| entity.contains(word)).collect()
}

#[test]
fn every_engine_covers_a_value_that_no_pair_contains() {
    let scratch = TestDirectory::with_file("m.ucit", PAYMENTS);
    for engine in ["auto", "mfipog", "greedy", "asp"] {
        let run =
            scratch.expect_status(0, &format!("ucit construct m.ucit --fast --engine {engine}"));
        assert!(run.stdout.contains("cash"), "{engine}: {}", run.stdout);
        assert!(run.stderr.contains("5 of 5 covered"), "{engine}: {}", run.stderr);
    }
}

#[test]
fn other_commands_support_short_tuples() {
    let scratch = TestDirectory::with_file("m.ucit", PAYMENTS);
    scratch.capture_stdout("ucit construct m.ucit --format csv | grep -v cash > old.csv");
    let run = scratch.expect_status(1, "ucit verify m.ucit old.csv");
    assert!((run.stdout + &run.stderr).contains("method=cash"));
    let run = scratch.expect_status(0, "ucit construct m.ucit --extend old.csv");
    assert!(run.stderr.contains("4 kept and 1 added"), "{}", run.stderr);
    assert!(
        scratch
            .capture_stdout("ucit explain m.ucit 'entity(t_tuple,method,cash)'")
            .contains("cash")
    );
}

#[test]
fn each_tuple_criterion_has_its_own_short_tuples() {
    let list = |rules: &str| list_entities_with(&format!("{PAYMENTS}{rules}"), "", "cash");
    assert_eq!(list(""), ["entity(t_tuple,method,cash)"]);
    assert_eq!(list("## t_tuple $<1>$ ## ## t_tuple $<2>$ ##"), ["entity(t_tuple,method,cash)"]);
    assert_eq!(list("## t_tuple $<2>$ ## ## t_tuple $<3>$ ##"), ["entity(t_tuple,method,cash)"]);
    assert_eq!(list("test(t). ## test_tuple ##"), ["entity(test_tuple,t,method,cash)"]);
    assert_eq!(list("## t_tuple ## t_tuple(a, b, c, d)."), ["entity(t_tuple,method,cash)"]);
    assert!(list("## t_tuple ## entity(A, B, C, D) :- t_tuple(A, B, C, D).").is_empty());
    let subset = "test(t). blocked_test(t) :- not option(method, cash).
        ## test_tuple $<t: 1, options: [network]>$ ##";
    assert_eq!(list_entities(&format!("{PAYMENTS}{subset}"), ""), ["entity(test_tuple,t)"]);
}

#[test]
fn a_block_that_excludes_all_others_is_covered() {
    let model = "## preprocessor $<file: 'a.c'>$ ## ## decision_coverage $<t: 2, kind: block>$ ##";
    let scratch = TestDirectory::with_file("m.ucit", model);
    let conditions = ["defined(A)", "!defined(A) && defined(B)", "!defined(A) && defined(C)"];
    scratch.write_file(
        "a.c",
        conditions.map(|condition| format!("#if {condition}\nx\n#endif\n")).concat(),
    );
    assert_eq!(scratch.capture_stdout("ucit enumerate m.ucit --count").trim(), "2");
}

#[test]
fn the_inputs_of_a_short_path_are_covered() {
    let graph = "state(s; a; b; c; d). start_state(s). end_state(b; d).
        edge(s, a). edge(a, b). edge(s, c). edge(c, d).
        option(a, x, 0..1). option(b, y, 0). option(d, z, 0..1).";
    for directive in ["any_order_t1_tuple_t2", "path_aware_any_order"] {
        let list = |t2, word| {
            list_entities_with(&format!("{graph} ## {directive} $<2, {t2}>$ ##"), "", word)
        };
        assert_eq!(list(2, "d,z"), [0, 1].map(|z| format!("entity(any_order_2_tuple_2,d,z,{z})")));
        assert_eq!(
            list(3, "a,x"),
            [0, 1].map(|x| format!("entity(any_order_2_tuple_3,a,x,{x},b,y,0)"))
        );
    }
}

#[test]
fn every_runnable_test_case_runs_under_the_default_criterion() {
    let cases = ["case(0,0)", "case(0,1)", "case(1,0)", "case(1,1)"];
    assert_eq!(list_entities_with(RARE_CASES, "", "test_case").len(), 5);
    let scratch = TestDirectory::with_file("m.ucit", RARE_CASES);
    for arguments in ["", "--fast", "--engine mfipog", "--engine greedy", "--engine asp"] {
        let suite =
            scratch.capture_stdout(&format!("ucit construct m.ucit --format json {arguments}"));
        assert!(cases.iter().all(|case| suite.contains(case)), "{arguments}: {suite}");
    }
}

/// Pairs of an option and its value.
type ValueTuple = BTreeSet<(usize, usize)>;

/// Returns a model of conditional options with two values each, and all its tests.
fn generate_model(random: &mut Rng) -> (String, Vec<ValueTuple>) {
    let (mut model, mut tests) = ("option(o0, 0..1).\n".to_owned(), vec![]);
    tests.extend([0, 1].map(|value| ValueTuple::from([(0, value)])));
    for option in 1..random.usize(3..8) {
        let (parent, value) = (random.usize(..option), random.usize(..2));
        model += &format!("option(o{option}, 0..1) :- option(o{parent}, {value}).\n");
        let extend = |test: ValueTuple| match test.contains(&(parent, value)) {
            true => [0, 1].map(|own| &test | &ValueTuple::from([(option, own)])).to_vec(),
            false => vec![test],
        };
        tests = tests.into_iter().flat_map(extend).collect();
    }
    (model, tests)
}

#[test]
fn entities_are_the_maximal_testable_combinations_of_up_to_t_values() {
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let (model, tests) = generate_model(random);
        let strength = random.usize(2..6);
        let subsets = tests.iter().flat_map(|test| test.iter().copied().powerset());
        let testable: BTreeSet<ValueTuple> =
            subsets.filter(|subset| subset.len() <= strength).map(ValueTuple::from_iter).collect();
        let is_maximal = |combination: &&ValueTuple| {
            testable.iter().all(|other| other == *combination || !other.is_superset(combination))
        };
        let expected = testable.iter().filter(is_maximal).map(|combination| {
            let mut values = combination.iter().map(|(option, value)| format!("o{option},{value}"));
            format!("entity(t_tuple,{})", values.join(","))
        });
        let actual = list_entities(&model, &format!("-t {strength}"));
        assert_eq!(actual, expected.sorted().collect_vec(), "-t {strength}\n{model}");
    }
}

/// `start` leads to `end` directly, and through `a` and `b`.
const SHORTCUT_GRAPH: &str = "state(start; a; b; end). start_state(start). end_state(end).
    edge(start, end). edge(start, a). edge(a, b). edge(b, end).\n";

#[test]
fn a_path_below_the_strength_is_covered_in_every_encoding() {
    // The loop at `a` selects the native encoding, and with `--engine asp` the unrolled one.
    let cycle = "edge(a, a). ## graphs.walks $<max_length: 4>$ ##";
    for (criterion, expected) in [
        ("graphs.graphs.edges $<2>$", r#"entity(edges,start,end,"")"#),
        ("graphs.graphs.consecutive_order $<3>$", "entity(consecutive_order,start,end)"),
        ("graph_theory.consecutive_order $<3>$", "entity(consecutive_order,start,end)"),
    ] {
        for (rules, engine) in [("", "auto"), (cycle, "auto"), (cycle, "asp")] {
            let model = format!("{SHORTCUT_GRAPH}{rules}\n## {criterion} ##");
            let scratch = TestDirectory::with_file("m.ucit", &model);
            let suite = scratch
                .capture_stdout(&format!("ucit construct m.ucit --engine {engine} --format table"));
            assert!(suite.contains("start → end"), "{model}\n{suite}");
            let entities =
                scratch.capture_stdout("ucit expand m.ucit > c.ucit && ucit enumerate c.ucit");
            assert!(entities.contains(expected), "{model}\n{entities}");
        }
    }
}

#[test]
fn a_state_that_no_order_contains_is_covered() {
    let graph = "state(s; a; b; c; e). end_state(e). edge(s, a; a, e; s, b; b, c; c, e).";
    for library in ["graphs.graphs", "graph_theory"] {
        for (criterion, expected) in [
            ("nonconsecutive_order $<2>$", "entity(nonconsecutive_order,a)"),
            ("any_order $<4>$", "entity(any_order,s,a,e)"),
        ] {
            let model = format!("{graph}\n## {library}.{criterion} ##");
            let scratch = TestDirectory::with_file("m.ucit", &model);
            let entities = scratch.capture_stdout("ucit enumerate m.ucit");
            let with_state = entities.lines().filter(|line| line.contains(",a")).collect_vec();
            assert_eq!(with_state, [expected], "{model}");
        }
    }
}
