//! Tests programs on which the native solver falls back to clingo, or on which clingo's result must
//! be verified.

use crate::support::TestDirectory;

/// Returns the standard output and the standard error of `ucit enumerate` on `model`.
fn run_enumerate(model: &str) -> (String, String) {
    let run = TestDirectory::with_file("m.ucit", model).expect_status(0, "ucit enumerate m.ucit");
    (run.stdout, run.stderr)
}

#[test]
fn hard_query_falls_back_to_clingo() {
    let pigeonhole_model = "option(holes, (7; 8)).
        1 { in(P, 1..H) } 1 :- P = 1..8, option(holes, H).
        :- in(P, H), in(Q, H), P < Q.";
    assert_eq!(run_enumerate(pigeonhole_model).1, "t_tuple: 1 testable, 1 untestable\n");
}

#[test]
fn sum_too_large_to_encode_is_enforced() {
    let model = "{ take(1..40) }.
        weight(I, (I * I * I * 7919) \\ 100003) :- I = 1..40.
        :- #sum { W, I : take(I), weight(I, W) } > 900000.
        entity(all) :- take(I) : I = 1..40.
        entity(one, I) :- take(I).";
    assert_eq!(run_enumerate(model).1, "entity: 40 testable, 1 untestable\n");
}

#[test]
fn self_loop_edge_is_a_cycle() {
    let model = "option(y, 0..2).
        p(3) :- not option(y, 0), p(4). p(0) :- not option(y, 1).
        p(4) :- not p(2). p(2) :- not p(4). p(2) :- not p(2).
        #edge (0, 0) : #count { I : p(I) } >= 2, p(2).
        entity(V) :- option(y, V).";
    assert_eq!(run_enumerate(model).0, "entity(1)\n");
}

#[test]
fn atom_without_rules_is_false() {
    let model = "option(y, 0..1). entity(V) :- option(y, V). #external entity(off).";
    assert_eq!(run_enumerate(model).1, "entity: 2 testable, 0 untestable\n");
    let shown = TestDirectory::with_file("m.ucit", "option(y, 0). #show always.")
        .capture_stdout("ucit construct m.ucit");
    assert!(shown.contains("always"), "{shown}");
}

#[test]
fn a_choice_in_a_conditional_head_is_printed() {
    let model = "option(y, 0..1). p(I) : I = 0..1, option(y, V), I <= V. entity(I, V) :- p(I), option(y, V).";
    let suite = TestDirectory::with_file("m.ucit", model)
        .expect_status(0, "ucit construct m.ucit --format json")
        .parse_json();
    let tests = suite["tests"].as_array().unwrap().iter();
    let mut rows: Vec<_> =
        tests.map(|test| format!("{} {}", test["options"]["y"], test["atoms"])).collect();
    rows.sort();
    assert_eq!(rows, [r#""0" ["p(0)"]"#, r#""1" ["p(0)"]"#, r#""1" ["p(1)"]"#]);
}

#[test]
fn a_choice_between_negated_aggregates_is_printed() {
    let model = "option(y, 0..1). a :- not 1 { b; option(y, 1) }. b :- not 1 { a; option(y, 1) }.
        entity(a) :- a. entity(b) :- b.";
    let suite = TestDirectory::with_file("m.ucit", model)
        .capture_stdout("ucit construct m.ucit --format tsv");
    assert!(suite.contains("0\t[\"a\"]") && suite.contains("0\t[\"b\"]"), "{suite}");
}

#[test]
fn inapplicable_disjunction_removes_no_option() {
    let model = "option(y, 0..1). { p(4) } :- not p(2). option(z, 0..1) :- option(y, 0), p(4).
        p(I) : I = 0..2, option(y, V), I <= V :- p(1).
        entity(V) :- option(z, V).";
    assert_eq!(run_enumerate(model).1, "entity: 2 testable, 0 untestable\n");
}

#[test]
fn edge_condition_is_preserved_with_equivalent_atoms() {
    let model = "option(x, 0..1). option(y, 0..2). entity(V) :- option(x, V).
        #external off. #edge (1, 0) : not off.
        #edge (0, 1) : option(x, 0); both : not option(x, 0).
        both :- option(y, 1), option(y, 0).";
    assert_eq!(run_enumerate(model).1, "entity: 1 testable, 1 untestable\n");
}

#[test]
fn unfounded_disjunctive_heads_are_false() {
    // Only y = 0 supports the positive loop of a and b, so no other value is testable.
    let model = "option(x, 0..1). option(y, 0..2). entity(V) :- option(y, V).
        a; b :- option(y, 0). a :- b. b :- a.
        h(1) :- not b; #sum+ { 1, 0 : h(0); 3, 1 : a; 2, 2 : not option(y, 2); 2, 3 : not option(y, 1) } = 2.
        testcase :- not not a.
        testcase(1) :- #sum { -1, 0 : not h(0); 3, 1 : b; -2, 2 : option(y, 2); 1, 3 : not h(3) } = 3;
            #max { -1, 0 : not h(0); 0, 1 : h(1); 3, 2 : not h(1); 0, 3 : option(y, 2) } = 2.";
    assert_eq!(run_enumerate(model).0, "entity(0)\n");
}

#[test]
fn unfounded_choice_is_false() {
    // Only the first choice rule could support z(0), and its body and its bounds both exclude that.
    let model = "option(x, 0..1). entity(I, V) :- z(I), option(x, V).
        2 <= #sum { 1, a : z(2); 2, b : z(2); 1, c : z(0) } <= 3 :-
            not 1 { z(0); not option(x, 1) } 1; not not z(2).
        2 <= #sum { 1, a : z(2); 2, b : z(4); 1, c : z(0) } <= 3 :- z(0); not 1 { z(0); not z(3) } 1.";
    assert_eq!(run_enumerate(model).0, "entity(2,1)\n");
}
