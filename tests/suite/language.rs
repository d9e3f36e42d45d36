//! Tests the semantics of models: the vocabulary, defaults, files, constants and compiled programs.

use crate::support::{TestDirectory, get_repository_root};

const TWO_OPTIONS: &str = "option(a, 0..1). option(b, (x; y)).\n";

/// Returns the sorted testable entities of the model in `arguments`, and asserts that its compiled
/// form has the same ones.
#[track_caller]
fn list_entities_in(scratch: &TestDirectory, arguments: &str) -> Vec<String> {
    let run_enumerate = |model: &str| {
        let mut lines: Vec<_> = scratch
            .capture_stdout(&format!("ucit enumerate {model}"))
            .lines()
            .map(str::to_owned)
            .collect();
        lines.sort();
        lines
    };
    let entities = run_enumerate(arguments);
    scratch.capture_stdout(&format!("ucit expand {arguments} > compiled.ucit"));
    assert_eq!(run_enumerate("compiled.ucit"), entities, "{}", scratch.read_file("compiled.ucit"));
    entities
}

#[track_caller]
pub fn list_entities(model: &str, options: &str) -> Vec<String> {
    list_entities_in(
        &TestDirectory::with_file("model.ucit", model),
        &format!("model.ucit {options}"),
    )
}

#[track_caller]
pub fn count_entities(model: &str) -> usize {
    list_entities(model, "").len()
}

#[test]
fn the_examples_have_their_known_counts() {
    let expected_counts = [
        ("apache", [311, 2266]),
        ("mysql", [307, 2176]),
        ("apache_tests", [4702, 32264]),
        ("mysql_tests", [7449, 47381]),
    ];
    for (name, counts) in expected_counts {
        for (strength, count) in [2, 3].into_iter().zip(counts) {
            let path = get_repository_root().join(format!("examples/{name}.ucit"));
            let command = format!("ucit enumerate --count -t {strength} '{}'", path.display());
            assert_eq!(
                TestDirectory::new().capture_stdout(&command).trim(),
                count.to_string(),
                "{command}"
            );
        }
    }
}

#[test]
fn the_default_criterion_follows_the_strength() {
    let model = format!("{TWO_OPTIONS} option(c, 1..3).");
    let counts = ["-t 1", "", "-t 3", "-t 9"].map(|strength| list_entities(&model, strength).len());
    assert_eq!(counts, [7, 16, 12, 12]);
}

#[test]
fn a_conditional_option_is_absent_from_other_tests() {
    let model = "option(tls, (on; off)). option(version, (v12; v13)) :- option(tls, on).";
    assert_eq!(count_entities(model), 3);
    let suite = TestDirectory::with_file("m.ucit", model)
        .capture_stdout("ucit construct m.ucit -t 1 | sort");
    assert_eq!(suite, "off,\non,v12\non,v13\ntls,version\n");
}

#[test]
fn declared_options_hold_in_every_test() {
    let declarations = [
        "option(c, 1..2) :- option(a, 1).",
        "option(c, 1..2) :- not option(a, 0).",
        "option(c, V + 1) :- option(a, V), option(b, x).",
        "wanted(1..2) :- option(a, 1). option(c, V) :- wanted(V).",
        "{ option(c, 1..2) } = 1 :- option(a, 1).",
    ];
    for declaration in declarations {
        let model = format!(
            "{TWO_OPTIONS} {declaration} entity(V) :- declared_option(c, V), option(a, 0), option(b, y)."
        );
        assert_eq!(count_entities(&model), 2, "{declaration}");
    }
}

#[test]
fn forbidden_tuples_have_any_length_and_order() {
    let model = format!("{TWO_OPTIONS} option(c, 0..1).");
    let count_with_forbidden = |tuple: &str| {
        list_entities(&format!("{model} minimal_forbidden_tuple({tuple})."), "-t 3").len()
    };
    assert_eq!(["b, x", "c, 0, a, 1", "c, 0, b, y, a, 1"].map(count_with_forbidden), [4, 6, 7]);
    let derived = "minimal_forbidden_tuple(a, V, c, V) :- declared_option(a, V).";
    assert_eq!(list_entities(&format!("{model} {derived}"), "-t 3").len(), 4);
}

#[test]
fn a_blocked_test_case_covers_no_entity() {
    let plain =
        "test(t; u). test_specific_minimal_forbidden_tuple(t, a, 0, b, x). ## test_tuple ##";
    let with_directives =
        "## test $<t, requires: 'a = 1 or b = y'>$ ## ## test $<u>$ ## ## test_tuple ##";
    let expected = list_entities(&format!("{TWO_OPTIONS}{plain}"), "");
    assert_eq!(expected.len(), 7);
    assert_eq!(list_entities(&format!("{TWO_OPTIONS}{with_directives}"), ""), expected);
}

#[test]
fn an_input_of_a_state_is_selected_only_if_the_state_is_visited() {
    let model = "{ visited(login) }. option(login, user, (admin; guest)).
                 entity(V) :- option(login, user, V).
                 entity(stray) :- option(login, user, _), not visited(login).
                 entity(none) :- visited(login), not option(login, user, _).";
    assert_eq!(count_entities(model), 2);
}

#[test]
fn only_answer_sets_with_a_testcase_atom_are_tests() {
    assert_eq!(count_entities(&format!("{TWO_OPTIONS} testcase :- option(a, 1).")), 2);
    assert_eq!(
        count_entities(&format!(
            "{TWO_OPTIONS} testcase(V, 1) :- option(a, V), option(b, x). testcase :- option(a, 1)."
        )),
        3
    );
}

#[test]
fn criteria_accumulate_unless_a_rule_reads_one() {
    let model = format!("{TWO_OPTIONS} option(c, 0..1). ## t_tuple $<1>$ ##");
    assert_eq!(count_entities(&format!("{model} entity(mine) :- option(a, 0).")), 7);
    assert_eq!(count_entities(&format!("{model} ## t_tuple $<2, options: [a, c]>$ ##")), 10);
    assert_eq!(count_entities(&format!("{model} entity(V) :- t_tuple(b, V).")), 2);
    assert_eq!(count_entities(&format!("{model} #show t_tuple/2.")), 6);
    assert_eq!(count_entities(&format!("{model} entity(O, V) :- t_tuple(O, V). entity(a, 0).")), 6);
    assert_eq!(
        count_entities(&format!("{model} entity(O, V) :- t_tuple(O, V). :- entity(a, 0).")),
        5
    );
}

#[test]
fn all_argument_syntaxes_are_equivalent() {
    let calls = [
        "$<tuple: {a: 1, b: x}>$",
        "$<{'a': \"1\", b: 'x',},>$",
        "${'tuple':{'a':1,'b':'x'}}$",
        "${{'tuple':{'a':1,'b':'x'}}}$",
        "$< % why\n tuple:\n {a: 1, b: x}\n>$",
    ];
    let expected = list_entities(&format!("{TWO_OPTIONS} :- option(a, 1), option(b, x)."), "");
    for call in calls {
        assert_eq!(
            list_entities(&format!("{TWO_OPTIONS} ## minimal_forbidden_tuple {call} ##"), ""),
            expected
        );
    }
}

#[test]
fn values_are_printed_as_their_source_text() {
    let model = r#"## options $<v: [3.10, log-bin, 'Windows 11', 日本語, C#, 007, -3, not, 9999999999, 'x"). p("', C++]>$ ##"#;
    let suite = TestDirectory::with_file("m.ucit", model)
        .expect_status(0, "ucit construct m.ucit --format json")
        .parse_json();
    let tests = suite["tests"].as_array().unwrap().iter();
    let mut values: Vec<_> = tests.map(|test| test["options"]["v"].as_str().unwrap()).collect();
    values.sort();
    let expected = [
        "-3",
        "007",
        "3.10",
        "9999999999",
        "C#",
        "C++",
        "Windows 11",
        "log-bin",
        "not",
        "x\"). p(\"",
        "日本語",
    ];
    assert_eq!(values, expected);
}

#[test]
fn hashes_in_comments_and_strings_are_not_directives() {
    let model = "% ## nothing ##\n%* ## nor %* this *% ## *%\noption(a, \"## b ##\"; a, c).";
    assert_eq!(count_entities(model), 2);
}

#[test]
fn the_command_line_overrides_constants() {
    let model =
        "#const n = 2. #const k = 1. option(a, 1..n). option(b, 1..m). ## t_tuple $<t: k>$ ##";
    assert_eq!(list_entities(model, "-c m=3").len(), 5);
    assert_eq!(list_entities(model, "-c m=3 -c n=4 -c k=2").len(), 12);
}

#[test]
fn an_option_that_a_constant_disables_is_not_a_typo() {
    let model = format!(
        "#const gpu = 0. {TWO_OPTIONS} option(c, (p; q)) :- gpu = 1. :- option(c, p), option(a, 0)."
    );
    assert_eq!([count_entities(&model), list_entities(&model, "-c gpu=1").len()], [4, 11]);
}

#[test]
fn a_directory_is_one_model_and_each_file_is_read_once() {
    let scratch = TestDirectory::with_file(
        "m/system_model.ucit",
        "#include \"parts/one.lp\". #include \"test_space.ucit\".",
    );
    scratch.write_file(
        "m/parts/one.lp",
        "\u{feff}#const n = 2.\r\noption(a, 1..n).\r\n#include \"../parts/two.lp\".\r\n",
    );
    scratch.write_file(
        "m/parts/two.lp",
        "#include \"one.lp\". option(b, 1..3). #program unused(k). :- p(k).",
    );
    scratch.write_file("m/coverage_criterion.ucit", "entity(V) :- option(b, V).");
    scratch.write_file("m/test_space.ucit", "#const top = 3. testcase :- not option(b, top).");
    assert_eq!(list_entities_in(&scratch, "m").len(), 2);
}

#[test]
fn an_unread_file_in_the_model_directory_is_an_error() {
    let scratch =
        TestDirectory::with_file("m/system_model.ucit", "option(a, 1..2). option(b, 1..2).");
    scratch.write_file("m/rules.ucit", ":- option(a, 1), option(b, 1).");
    assert!(scratch.expect_error("ucit construct m").contains("m/rules.ucit would not be read"));
    scratch.write_file("m/test_space.ucit", "#include \"rules.ucit\".");
    assert_eq!(list_entities_in(&scratch, "m").len(), 3);
}

#[test]
fn a_test_case_that_can_never_run_is_reported() {
    let model = "option(a, 1..2). option(b, 1..2). test(t1; t2).
        test_specific_minimal_forbidden_tuple(t2, a, 1..2). ## configs.test_tuple ##";
    let summary =
        TestDirectory::with_file("m.ucit", model).expect_status(0, "ucit construct m.ucit").stderr;
    assert!(summary.contains("1 test case can never run: t2"), "{summary}");
}

#[test]
fn other_clingo_syntax_is_accepted() {
    let program = r#"
        #const n = 2. [default]
        p(1..n; -3; "s"; (); (1,); (a, b); f(); #inf; #sup; 0x1F; 0b11; 0o7; |-4; 5|; 2**3; ~1; 1^2?3&4; 7\2).
        q' | -r ; s : p(1). a, b :- p(X), 1 < X <= 2, X != 3, X <> 4, X == 2.
        1 <= #sum+ { 1, X : c(X) : p(X), X = 1 } <= 2. { d; e : #true } 1. not d :- #false.
        :- not not 5 #count { X : p(X); : a } < 3, not { a : b; not d } >= 0, p(_), c(_X) : p(_X); b.
        g(M) :- M = #min { X : p(X) }, #max { 1 } > 0. h :- .
        #external x(1..2) : p(1). [true]  #external y.  #defined z/1.  #defined -z/0.
        #heuristic d : a. [1@2, sign]  #project d/0.  #project e : a.  #edge (1, 2; 2, 3) : d.
        #show. #show d/0. #show -r/0. #show (X, 1) : c(X). #show 7.
        #program step(t). later(t). #program base.
        #! a comment too
        entity(d) :- d, x(2), not z(1), default(override). entity(e) :- e. entity(y) :- y. default(override).
    "#;
    assert_eq!(count_entities(program), 2);
}

#[test]
fn a_compiled_program_preserves_weights_aliases_and_seed_rows() {
    let models = [
        ("m.pict", "A: x | \"y\" (9), z\nB: 1, 2, 3\nC: 1, 2, 3\nD: on, off (20)"),
        ("m.acts", "[Parameter]\nn (int): -1, 2, 3\nm (int): 1, 2\n[Test Set]\nm,n\n2,3\n*,-1\n"),
    ];
    for (name, text) in models {
        let scratch = TestDirectory::with_file(name, text);
        let compiled = scratch.capture_stdout(&format!("ucit expand {name}"));
        scratch.write_file("compiled.ucit", &compiled);
        let suite = |model: &str| scratch.capture_stdout(&format!("ucit construct {model} --fast"));
        assert_eq!(suite("compiled.ucit"), suite(name));
        for (fact, expected_message) in [
            ("__ucit_kept(nothing, 1).", "nothing"),
            ("__ucit_kept(n).", "not a fact as"),
            ("__ucit_aliases(n, 2).", "not a fact as"),
            ("__ucit_weight(n, 2, 3) :- option(m, 1).", "not a fact as"),
        ] {
            scratch.write_file("edited.ucit", format!("{compiled}{fact}"));
            assert!(
                scratch.expect_error("ucit construct edited.ucit").contains(expected_message),
                "{fact}"
            );
        }
    }
}

#[test]
fn a_range_in_a_list_must_be_quoted_as_a_name() {
    let scratch = TestDirectory::with_file("m.ucit", "## options $<n: [1..4, 10]>$ ##");
    assert!(scratch.expect_error("ucit construct m.ucit").contains("one value and not a range"));
    assert_eq!(count_entities("## options $<age: ['0..17', '18..64'], n: 1..4>$ ##"), 8);
}

#[test]
fn the_error_for_a_graph_without_a_criterion_suggests_one() {
    let scratch =
        TestDirectory::with_file("m.ucit", "## graphs.graph $<states: {a: {go: b}, b: {}}>$ ##");
    assert!(scratch.expect_error("ucit construct m.ucit").contains("graphs.edges"));
}
