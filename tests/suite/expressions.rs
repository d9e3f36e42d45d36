//! Tests the expression language: both lowerings against direct evaluation, name resolution and
//! errors.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::{Itertools, iproduct};

use crate::support::TestDirectory;

/// The values of `x`, `y`, `flag` and `mode`.
type OptionValues = (i32, i32, bool, &'static str);
type ExpressionCase<T> = (String, Box<dyn Fn(OptionValues) -> T>);

const MODES: [&str; 3] = ["fast", "slow", "idle"];

#[test]
fn both_lowerings_agree_with_direct_evaluation() {
    let mut rng = Rng::with_seed(7);
    let mut satisfiable_count = 0;
    for _ in 0..40 {
        let (text, holds) = generate_condition(&mut rng, 3);
        let rows = iproduct!(-2..=2, 0..=2, [true, false], MODES).filter(|&row| holds(row));
        let rows: BTreeSet<_> =
            rows.map(|(x, y, flag, mode)| format!("{x},{y},{flag},{mode}")).collect();
        let scratch = TestDirectory::with_file(
            "m.ucit",
            format_model("x: -2..2, y: 0..2, flag: [true, false], mode: [fast, slow, idle]", &text),
        );
        let parameters = "x: [-2 .. 2] y: [0 .. 2] flag: Boolean mode: {fast slow idle}";
        scratch.write_file(
            "m.ctw",
            format!("Model M Parameters: {parameters} Constraints: # {text} #"),
        );
        for file in ["m.ucit", "m.ctw"] {
            let run = scratch.run_shell(&format!("ucit construct {file} -t 4 --fast"));
            assert_eq!(
                run.stdout.lines().skip(1).map(str::to_owned).collect::<BTreeSet<_>>(),
                rows,
                "{file}: {text}\n{}",
                run.stderr
            );
            assert_eq!(
                run.stderr.contains("has no test"),
                rows.is_empty(),
                "{text}\n{}",
                run.stderr
            );
        }
        satisfiable_count += usize::from(!rows.is_empty());
    }
    assert!(satisfiable_count > 30);
}

#[test]
fn words_are_resolved_against_the_declarations() {
    let options =
        "os: [ubuntu-22.04, tls, 'Windows 11'], tls: [on, off], log-bin: [1, 2], n: [1, 2]";
    for (text, rows) in [
        ("os = ubuntu-22.04", 8),
        ("os = tls", 8),
        ("tls = os", 8),
        ("os not in [\"Windows 11\", tls]", 8),
        ("tls", 12),
        ("n\u{a0}=\u{3000}1", 12),
        ("!tls == (n = 1)", 12),
        ("log-bin = 1", 12),
        ("log-bin + 1 > n", 18),
        ("n-1 = 0", 12),
        ("`log-bin` = n and \"log-bin\" = 2", 6),
        ("(n = 1) + (os = tls) + (tls = on) >= 3", 2),
        ("n = 1 -> tls -> os = tls", 20),
        ("n = 1 xor tls iff false", 12),
    ] {
        let suite = TestDirectory::with_file("m.ucit", format_model(options, text))
            .capture_stdout("ucit construct m.ucit -t 4");
        assert_eq!(suite.lines().count() - 1, rows, "{text}");
    }
}

#[test]
fn an_absent_option_equals_no_value() {
    let model = |text| {
        format!(
            "option(a, (on; off)). option(v, (1; 2)) :- option(a, on).\n## configs.constraint $<'{text}'>$ ##\n## configs.t_tuple $<t: 1>$ ##"
        )
    };
    for (text, rows) in [("v != 1", ["off,", "on,2"]), ("v > 0", ["on,1", "on,2"])] {
        let suite =
            TestDirectory::with_file("m.ucit", model(text)).capture_stdout("ucit construct m.ucit");
        assert_eq!(suite.lines().skip(1).sorted().collect_vec(), rows, "{text}");
    }
}

#[test]
fn expression_errors_have_source_locations() {
    let mistakes = [
        "browsr = edge",
        "browser != egde",
        "browser in {edge, firefx}",
        "n = 7",
        "browser",
        "browser < 3",
        "python + 1 > 4",
        "n + 1.5 > 2",
        "browser = n",
        "1 < n < 3",
        "n * 2000000000 > 0",
        "n / 0 = 1",
        "n + 1",
        "(0 - 2147483647 - n) / (0 - n) = 1",
        "n-1 = \"n\"",
        "(n = 1",
        "n = = 1",
        "browser = \"edge",
    ];
    let options = "browser: [firefox, edge], python: ['3.9', '3.10'], n: 1..3";
    let get_error = |text| {
        TestDirectory::with_file("m.ucit", format_model(options, text))
            .expect_error("ucit construct m.ucit")
    };
    insta::assert_snapshot!(mistakes.map(get_error).join(""));
}

fn format_model(options: &str, constraint: &str) -> String {
    format!("## configs.options $<{options}>$ ##\n\n## configs.constraint $<'{constraint}'>$ ##\n")
}

fn generate_condition(rng: &mut Rng, depth: u32) -> ExpressionCase<bool> {
    match rng.u32(0..if depth == 0 { 4 } else { 12 }) {
        0 => ("flag".to_owned(), Box::new(|row| row.2)),
        1 => {
            let mode = MODES[rng.u32(0..3) as usize];
            (format!("mode = {mode}"), Box::new(move |row| row.3 == mode))
        }
        2 | 3 => {
            let ((left, x), (right, y)) = (generate_integer(rng, 2), generate_integer(rng, 1));
            let symbol = ["==", "!=", "<", "<=", ">", ">="][rng.u32(0..6) as usize];
            let holds = move |row| match (x(row), y(row), symbol) {
                (None, _, _) | (_, None, _) => symbol == "!=",
                (x, y, "==") => x == y,
                (x, y, "!=") => x != y,
                (x, y, "<") => x < y,
                (x, y, "<=") => x <= y,
                (x, y, ">") => x > y,
                (x, y, _) => x >= y,
            };
            (format!("{left} {symbol} {right}"), Box::new(holds))
        }
        4 => {
            let (text, holds) = generate_condition(rng, depth - 1);
            (format!("!({text})"), Box::new(move |row| !holds(row)))
        }
        _ => {
            let ((left, evaluate_left), (right, evaluate_right)) =
                (generate_condition(rng, depth - 1), generate_condition(rng, depth - 1));
            let symbol = ["&&", "||", "=>", "<=>"][rng.u32(0..4) as usize];
            let holds = move |row| match symbol {
                "&&" => evaluate_left(row) && evaluate_right(row),
                "||" => evaluate_left(row) || evaluate_right(row),
                "=>" => !evaluate_left(row) || evaluate_right(row),
                _ => evaluate_left(row) == evaluate_right(row),
            };
            (format!("({left}) {symbol} ({right})"), Box::new(holds))
        }
    }
}

/// Generates a random integer expression. Its evaluator returns `None` on division by zero.
fn generate_integer(rng: &mut Rng, depth: u32) -> ExpressionCase<Option<i32>> {
    match rng.u32(0..if depth == 0 { 3 } else { 6 }) {
        0 => ("x".to_owned(), Box::new(|row| Some(row.0))),
        1 => ("y".to_owned(), Box::new(|row| Some(row.1))),
        2 => {
            let number = rng.i32(1..=2);
            (number.to_string(), Box::new(move |_| Some(number)))
        }
        _ => {
            let ((left, x), (right, y)) =
                (generate_integer(rng, depth - 1), generate_integer(rng, 0));
            let symbol = ['+', '-', '*', '/', '%'][rng.u32(0..5) as usize];
            let value = move |row| match (x(row)?, y(row)?, symbol) {
                (x, y, '+') => Some(x + y),
                (x, y, '-') => Some(x - y),
                (x, y, '*') => Some(x * y),
                (x, y, '/') => x.checked_div(y),
                (x, y, _) => x.checked_rem(y),
            };
            (format!("({left} {symbol} {right})"), Box::new(value))
        }
    }
}

#[test]
fn conditions_beyond_the_ground_head_limit_keep_their_semantics() {
    let forbidden = (1..600).map(|value| format!("n = {value} and b")).join(" or ");
    let model = format!(
        "option(n, (0; 1; 599)). option(n, 2..598) :- option(b, off), option(b, on).
        option(b, (on; off)). ## constraint $<'not ({forbidden})'>$ ##"
    );
    let suite =
        TestDirectory::with_file("m.ucit", model).capture_stdout("ucit construct m.ucit --fast");
    assert_eq!(suite.lines().skip(1).sorted().join(" "), "0,off 0,on 1,off 599,off");
}

#[test]
fn comparison_chains_need_parentheses() {
    let options = "a: [true, false], b: [true, false], n: 0..2";
    let operators = ["=", "!=", "<", ">="];
    let chains =
        iproduct!(operators, operators).map(|(first, second)| format!("n {first} 1 {second} n"));
    let others = [
        "a = b = false",
        "(a) = b = (a)",
        "a = not b = a",
        "n in {1} = a",
        "n not in {1} != a",
        "a = b in {1}",
    ];
    for text in chains.chain(others.map(str::to_owned)) {
        let message = TestDirectory::with_file("m.ucit", format_model(options, &text))
            .expect_error("ucit construct m.ucit");
        assert!(message.contains("comparisons do not chain"), "{text}: {message}");
    }
    for (text, row_count) in
        [("(a = b) = false", 6), ("a = (n < 1)", 6), ("a = not b", 6), ("(n = 1) < (a = b)", 4)]
    {
        let suite = TestDirectory::with_file("m.ucit", format_model(options, text))
            .capture_stdout("ucit construct m.ucit -t 3");
        assert_eq!(suite.lines().count() - 1, row_count, "{text}");
    }
}

#[test]
fn only_dialects_that_define_comparison_chains_accept_them() {
    let ctwedge = |text| {
        format!("Model M Parameters: a: Boolean b: Boolean n: [0 .. 2] Constraints: # {text} #")
    };
    for (name, text) in [
        ("m.pict", "a: 0, 1\nb: 0, 1\n[a] = [b] = 0;".to_owned()),
        ("m.acts", "[Parameter]\na (boolean): true, false\nb (boolean): true, false\n[Constraint]\na = b = false".to_owned()),
        ("m.ctw", ctwedge("0 < n < 2")),
    ] {
        let message = TestDirectory::with_file(name, text).expect_error(&format!("ucit construct {name}"));
        assert!(message.contains("comparisons do not chain"), "{name}: {message}");
    }
    let suite = TestDirectory::with_file("m.ctw", ctwedge("n < 1 == a == b"))
        .capture_stdout("ucit construct m.ctw -t 3");
    assert_eq!(
        suite.lines().skip(1).sorted().join(" "),
        "false,false,0 false,true,1 false,true,2 true,false,1 true,false,2 true,true,0"
    );
}
