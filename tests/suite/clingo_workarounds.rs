//! Tests models on which the linked clingo gives wrong results without ucit's workarounds. See
//! `docs/clingo.md`.

use itertools::Itertools;

use crate::support::TestDirectory;

/// Asserts that the testable entities of `model` are `entity(A)` for each `A` in `expected`.
#[track_caller]
fn assert_entities(model: &str, expected: &str) {
    let scratch = TestDirectory::with_file("m.ucit", format!("option(unused, 0).\n{model}"));
    let listing = scratch.capture_stdout("ucit enumerate m.ucit");
    let expected = expected.split(' ').map(|arguments| format!("entity({arguments})"));
    assert_eq!(listing.lines().sorted().join(" "), expected.sorted().join(" "), "{model}");
}

#[test]
fn hexadecimal_and_octal_numbers_have_their_values() {
    assert_entities("entity(0xFF; 0xaB; -0xC; 0o10; 0o0; 0b101).", "255 171 -12 8 0 5");
    assert_entities("entity(0x7FFFFFFF; -0x80000000).", "2147483647 -2147483648");
    assert_entities("#const mask = 0xF0. entity(mask + 1).", "241");
    assert_entities("%* \" %* *% *% entity(\"0xFF%\"). entity(0xE). % \"", "\"0xFF%\" 14");
}

#[test]
fn wide_bounds_do_not_drop_a_rule() {
    let options = "option(a, (2; 300)). option(b, (0; 7)). #const big = 2000 * 1000.";
    for condition in [
        "0 <= A <= 2000000, 0 <= B <= 50000, 8192 * A + B > 70000",
        "0 <= A <= big, 8192 * A > 70000",
        "not A < 0, not not A < big, not 8192 * A <= 70000",
        "-2000000000 <= A <= 2000000000, A > B + 2",
        "A = -2000000000..2000000000, A != 2",
        "A = 3..2147483647",
        "0 <= A <= 2000000000, 0 <= B <= 2000000000, sum(A + B)",
        "A > 2, 2000000000 > -2000000000",
        "#count { C : option(a, C), 0 <= C <= big, 8192 * C > 70000 + B } > 0",
    ] {
        let rule = format!("entity(A) :- option(a, A), option(b, B), {condition}.");
        assert_entities(&format!("{options} sum(300). {rule}"), "300");
    }
}

#[test]
fn contradictory_orders_terminate() {
    let options = "option(a, 1..2). option(b, 1..2). entity(A) :- option(a, A).";
    for rule in [
        ":- option(a, A), option(b, B), A > 0, A < B, B < A.",
        ":- option(a, A), option(b, B), 0 < A < B < A < 2000000000.",
        ":- option(a, A), option(b, B), A > 0, A = B + 1, B = A + 1.",
        ":- option(a, A), option(b, B), A > 0, A = B + 1..9, B = A + 1..C, option(b, C).",
        "A >= B :- option(a, A), option(b, B), A > 0, B < A.",
        ":- option(a, A), A > 0, 1 { option(b, B) : A < B, B < A, B = 1..2; option(b, B) : 0 < B < A < B }.",
        "#edge (1, 1; 2, 2) : option(a, A), option(b, B), A > 0, A < B, B < A.",
    ] {
        assert_entities(&format!("{options} {rule}"), "1 2");
    }
}

#[test]
fn comparisons_still_bind_variables() {
    assert_entities("entity(X) :- 1 <= X <= 3.", "1 2 3");
    assert_entities("entity(X, Y) :- 0 < X < Y < 4.", "1,2 1,3 2,3");
    assert_entities("entity(X) :- 0 <= X <= 2000000, 8192 * X < 9000.", "0 1");
    assert_entities("entity(X) :- X = 0..2000000000, 8192 * X < 9000.", "0 1");
    assert_entities("entity(X) :- 2147483646 <= X <= 2147483647.", "2147483646 2147483647");
    assert_entities("entity(X) :- 0 < X < (2; 4), X < 2000000000.", "1 2 3");
    assert_entities("entity(Y) :- 0 < X < 3, Y = 1000000000 * X.", "1000000000 2000000000");
    assert_entities("entity(N) :- N = #count { X : -2000000000 < 0 < X < 4 }.", "3");
    assert_entities("entity(0). entity(X) :- 5 < X < 3.", "0");
}

#[test]
fn rewritten_comparisons_still_order_symbols() {
    assert_entities("v(1; b; \"c\"). entity(V) :- v(V), V > 2000000000.", "b \"c\"");
}

#[test]
fn errors_in_rewritten_rules_keep_their_location() {
    let model = "option(a, 0xFF).\n:- option(a, A), 0 < A < 2000000000, A + A < Limit, A > 1.";
    let message = TestDirectory::with_file("m.ucit", model).expect_error("ucit construct m.ucit");
    assert!(message.contains("`Limit` is unsafe") && message.contains("m.ucit:2:46"), "{message}");
}

#[test]
fn a_constant_does_not_replace_a_classically_negated_atom() {
    assert_entities("#const a = 1. -a. entity(a; -a) :- -a.", "1 -1");
    assert_entities("#const a = b. #const c = f(a). -a. { b }. entity(c) :- b, -a.", "f(b)");
    assert_entities("#const a = b. -a. { a }. entity(0). entity(1) :- a.", "0");
}

#[test]
fn assignment_aggregates_can_be_compared() {
    let model = "option(a, 0..1). p(1) :- option(a, 1).
        entity(A, B) :- A != B; A = #sum { 2 : p(1) }; B = #count { 1 : p(1); 2 : p(1); 3 }.";
    assert_entities(model, "0,1 2,3");
}

#[test]
fn a_choice_does_not_capture_a_local_variable_of_the_body() {
    for rule in [
        "{ p(X) : q(X) } :- #count { X : r(X) } = 2.",
        "{ p(X) : q(X), X > Y } :- r(Y), 1 { r(X) : X <= Y }.",
        "#count { X : p(X) : 4 < X < 6, X < 2000000000 } :- r(X) : X = 0..1.",
    ] {
        assert_entities(&format!("q(5). r(0..1). entity(X) :- p(X). {rule}"), "5");
    }
    let model = "option(a, 0).\n{ p(X) : X > 0 } :- #count { X : option(a, X) } = 1.";
    let message = TestDirectory::with_file("m.ucit", model).expect_error("ucit construct m.ucit");
    assert!(message.contains("`X` is unsafe") && message.contains("m.ucit:2:5"), "{message}");
}

#[test]
fn a_disjunction_with_head_cycles_keeps_its_answer_sets() {
    let model = "on; off. p(1); p(2); p(3); p(4); p(5) :- on. on :- p(4). on :- p(5).
        entity(I) :- p(I).";
    assert_entities(model, "1 2 3 4 5");
    let suite = TestDirectory::with_file("m.ucit", format!("option(unused, 0). {model}"))
        .expect_status(0, "ucit construct m.ucit --fast --engine asp --format json")
        .parse_json();
    assert_eq!(suite["entities"]["covered"], 5);
}
