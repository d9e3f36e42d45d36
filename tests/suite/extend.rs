//! Tests the flags `--extend`, `--max-tests`, `--index` and `--dont-care`.

use itertools::Itertools;
use serde_json::json;

use crate::support::TestDirectory;

const BASE_MODEL: &str = "option(a, 1..3). option(b, 1..3). option(c, (x; y)).\n";

#[test]
fn new_value_adds_minimum_test_count() {
    let scratch = TestDirectory::with_file("m.ucit", BASE_MODEL);
    scratch.capture_stdout("ucit construct m.ucit -o s.csv");
    let before = scratch.read_file("s.csv");
    scratch.write_file("m.ucit", format!("{BASE_MODEL}option(a, 4)."));
    let run = scratch.expect_status(0, "ucit construct m.ucit --extend s.csv -o s.csv");
    assert!(run.stderr.starts_with("12 tests: 9 kept and 3 added (optimal)"), "{}", run.stderr);
    assert!(scratch.read_file("s.csv").starts_with(&before));
    scratch.capture_stdout("ucit verify m.ucit s.csv");
}

#[test]
fn new_option_is_assigned_and_ids_are_preserved() {
    let scratch = TestDirectory::with_file("m.ucit", BASE_MODEL);
    let before = scratch.expect_status(0, "ucit construct m.ucit --format json");
    scratch.write_file("s.json", &before.stdout);
    scratch.write_file(
        "m.ucit",
        format!("{BASE_MODEL}option(d, (p; q)). option(e, on) :- option(d, p)."),
    );
    let after = scratch
        .expect_status(0, "ucit construct m.ucit --extend s.json --format json")
        .parse_json();
    for (index, old) in before.parse_json()["tests"].as_array().unwrap().iter().enumerate() {
        let new = &after["tests"][index];
        assert_eq!(new["id"], old["id"]);
        assert!(["a", "b", "c"].iter().all(|name| new["options"][name] == old["options"][name]));
    }
    assert_eq!(after["entities"]["covered"], after["entities"]["testable"]);
    let tests = after["tests"].as_array().unwrap();
    assert!(tests[..9].iter().any(|test| test["options"]["e"] == "on"), "{after}");
}

#[test]
fn invalid_seed_test_fails_without_drop_invalid() {
    let scratch =
        TestDirectory::with_file("m.ucit", format!("{BASE_MODEL}:- option(a, 2), option(c, y).\n"));
    scratch.write_file("s.csv", "a,b,c\n1,1,x\n2,1,y\n3,*,y\n");
    insta::assert_snapshot!(scratch.expect_error("ucit construct m.ucit --extend s.csv"));
    let suite = scratch.capture_stdout("ucit construct m.ucit --extend s.csv --drop-invalid");
    let rows = suite.lines().collect_vec();
    assert!(rows[1] == "1,1,x" && rows[2].starts_with("3,") && rows[2].ends_with(",y"), "{suite}");
    let message =
        scratch.expect_error("ucit construct m.ucit --extend s.csv --drop-invalid --max-tests 1");
    assert!(message.contains("2 tests must be kept"), "{message}");
}

#[test]
fn extending_in_place_preserves_extra_columns() {
    let scratch = TestDirectory::with_file("m.ucit", BASE_MODEL);
    let suite = "ticket,a,b,c\n\"bug 7, again\",2,2,y\n";
    scratch.write_file("s.csv", suite);
    assert!(
        scratch
            .expect_error("ucit construct m.ucit --extend s.csv -o s.csv --format json")
            .contains("would lose")
    );
    assert_eq!(scratch.read_file("s.csv"), suite);
    scratch.capture_stdout("ucit construct m.ucit --extend s.csv -o ./s.csv");
    assert!(scratch.read_file("s.csv").starts_with("a,b,c,ticket\n2,2,y,\"bug 7, again\"\n"));
    assert!(scratch.expect_error("ucit construct m.ucit -o m.ucit").contains("is an input"));
}

#[test]
fn acts_test_set_rows_are_not_duplicated() {
    let model = "[Parameter]\na (int) : 1, 2, 3\nb (enum) : p, q\n[Constraint]\na = 3 => b = \"p\"\n[Test Set]\na,b\n2,q\n3,*\n";
    let scratch = TestDirectory::with_file("m.acts", model);
    let suite = scratch.capture_stdout("ucit construct m.acts");
    assert!(suite.starts_with("a,b\n2,q\n3,p\n"), "{suite}");
    scratch.write_file("s.csv", &suite);
    assert_eq!(scratch.capture_stdout("ucit construct m.acts --extend s.csv"), suite);
    scratch.write_file("m.acts", format!("{model}3,q\n"));
    assert!(scratch.expect_error("ucit construct m.acts").contains("breaks m.acts:5"));
}

#[test]
fn aliases_cycle_and_are_preserved_by_extend() {
    let scratch = TestDirectory::with_file("m.pict", "Os: Win | Windows, Mac\nSize: 1, 2, 3\n");
    let suite = scratch.capture_stdout("ucit construct m.pict");
    assert!(suite.contains("Win,") && suite.contains("Windows,"), "{suite}");
    scratch.write_file("s.csv", "Os,Size\nWindows,2\nWindows,3\n");
    let extended = scratch.capture_stdout("ucit construct m.pict --extend s.csv");
    assert!(
        extended.starts_with(&scratch.read_file("s.csv")) && extended.lines().count() == 7,
        "{extended}"
    );
}

#[test]
fn max_tests_reports_missing_entities() {
    let scratch = TestDirectory::with_file("m.ucit", BASE_MODEL);
    let run = scratch.expect_status(0, "ucit construct m.ucit --max-tests 3 --fast -o s.json");
    assert_eq!(
        run.stderr,
        "3 tests (full coverage needs at least 9)\nt_tuple: 9 of 21 covered (42.8%), 12 missing\n"
    );
    let findings = scratch.expect_status(1, "ucit verify m.ucit s.json --format json").parse_json();
    assert_eq!(
        findings["entities"],
        json!({"testable": 21, "covered": 9, "untestable": 0, "undecided": 0})
    );
}

#[test]
fn a_higher_index_counts_distinct_tests() {
    let scratch = TestDirectory::with_file("m.ucit", BASE_MODEL);
    scratch.capture_stdout(
        "ucit construct m.ucit --index 2 -o twice.csv && ucit verify m.ucit twice.csv --index 2",
    );
    scratch
        .capture_stdout("ucit construct m.ucit -o once.csv && cat once.csv once.csv > copies.csv");
    scratch.expect_status(1, "ucit verify m.ucit copies.csv --index 2");
}

#[test]
fn dont_care_cell_accepts_any_value() {
    let scratch = TestDirectory::with_file("m.ucit", BASE_MODEL);
    let suite = scratch.capture_stdout("ucit construct m.ucit --dont-care");
    assert!(suite.contains('*'), "{suite}");
    for value in ["*", "x", "y"] {
        scratch.write_file("s.csv", suite.replace('*', value));
        scratch.capture_stdout("ucit verify m.ucit s.csv");
    }
}

#[test]
fn extending_in_place_rejects_text_outside_tests() {
    let scratch = TestDirectory::with_file("m.ucit", BASE_MODEL);
    let files = [
        ("s.csv", "Keep me\na,b,c\n1,1,x\n"),
        ("s.csv", "a,b,c,note\n1,1,x,\n,,,Keep me\n2,1,x,\n"),
        ("s.csv", "a,b,c,\n1,1,x,Keep me\n"),
        ("s.md", "|a|b|c|\n|-|-|-|\n|1|1|x|\n\nKeep me\n"),
        ("s.json", r#"{"name": "Keep me", "include": [{"a": 1}]}"#),
    ];
    for (name, text) in files {
        scratch.write_file(name, text);
        let command = format!("ucit construct m.ucit --fast --extend {name}");
        let message = scratch.expect_error(&format!("{command} -o {name}"));
        assert!(message.contains("would lose") && message.contains("Keep me"), "{message}");
        assert_eq!(scratch.read_file(name), text);
        scratch.capture_stdout(&format!("{command} -o new-{name}"));
        scratch.capture_stdout(&format!(
            "ucit construct m.ucit --fast --extend new-{name} -o new-{name}"
        ));
    }
}

#[test]
fn output_never_overwrites_model_files() {
    let model = "#include \"more.ucit\".\n## preprocessor $<'a.c'>$ ##\n";
    let scratch = TestDirectory::with_file("m/system_model.ucit", model);
    scratch.write_file("m/coverage_criterion.ucit", "## decision_coverage ##\n");
    scratch.write_file("m/more.ucit", BASE_MODEL);
    scratch.write_file("m/a.c", "#ifdef A\nint a;\n#endif\n");
    scratch.capture_stdout("ucit construct m --fast -o m/s.csv");
    for file in ["system_model.ucit", "coverage_criterion.ucit", "more.ucit", "a.c"] {
        for command in ["construct m", "report m m/s.csv"] {
            let message = scratch.expect_error(&format!("ucit {command} -o m/{file}"));
            assert!(message.contains("is an input"), "{message}");
        }
    }
}

#[test]
fn partial_rows_that_could_be_one_test_count_once() {
    let scratch = TestDirectory::new();
    let count_covered = |rows: &str| {
        scratch.write_file("s.csv", format!("p0,p1,p2\n{rows}"));
        let run = scratch.run_shell("ucit verify --levels 2^3 -t 1 --index 2 s.csv --format json");
        run.parse_json()["entities"]["covered"].clone()
    };
    assert_eq!(count_covered("0,*,*\n0,*,*\n"), 0);
    assert_eq!(count_covered("0,0,*\n0,0,0\n"), 0);
    assert_eq!(count_covered("0,0,*\n0,1,*\n"), 1);
    scratch.capture_stdout(
        "ucit construct --levels '3^2 2' --index 2 -t 1 --dont-care --fast -o s.csv",
    );
    scratch.capture_stdout("ucit verify --levels '3^2 2' --index 2 -t 1 s.csv");
}

#[test]
fn walks_with_equal_coverage_are_distinct_tests() {
    let graph = "state(a; b). start_state(a). edge(a, b). edge(b, a). ## graphs.edges $<t: 1>$ ##";
    let scratch = TestDirectory::with_file("m.ucit", graph);
    scratch.write_file("s.csv", "@path\na -> b -> a\na -> b\n");
    assert_eq!(
        scratch.expect_status(1, "ucit verify m.ucit s.csv --index 2").stdout,
        "missing: edges: b -> a\n"
    );
    // With `max_length: 4`, only three walks take the edge `b -> a`.
    scratch.write_file("bounded.ucit", format!("{graph} ## graphs.walks $<max_length: 4>$ ##"));
    for (model, expected_count) in [("m.ucit", 4), ("bounded.ucit", 3)] {
        let suite = scratch.capture_stdout(&format!("ucit construct {model} --index 4 --fast"));
        assert_eq!(
            suite.lines().unique().filter(|row| row.contains(r#"""b"",""a"""#)).count(),
            expected_count
        );
    }
}

#[test]
fn duplicate_seed_test_counts_once() {
    let scratch = TestDirectory::with_file("s.csv", "p0,p1\n0,0\n0,0\n1,1\n1,1\n");
    for engine in ["auto", "asp", "mfipog"] {
        let command =
            format!("ucit construct --levels 2^2 -t 1 --index 2 --extend s.csv --engine {engine}");
        let suite = scratch.capture_stdout(&command);
        assert!(
            suite.starts_with(&scratch.read_file("s.csv")) && suite.lines().count() == 7,
            "{suite}"
        );
    }
}

#[test]
fn extending_a_file_in_place_preserves_its_dialect() {
    let scratch = TestDirectory::with_file("m.ucit", "option(a, (\"-g\"; y)). option(b, 1).");
    for (name, before, added) in [
        ("s.csv", "\u{feff}a;b;note\r\ny;1;\"two\nlines\"\r\n", "'-g;1;\r\n"),
        ("s.csv", "a\tb\ry\t1\r", "'-g\t1\r"),
        ("s.txt", "a\tb\ny\t1\n", "-g\t1\n"),
    ] {
        scratch.write_file(name, before);
        scratch.capture_stdout(&format!("ucit construct m.ucit --extend {name} -o {name}"));
        assert_eq!(scratch.read_file(name), format!("{before}{added}"));
    }
    scratch.capture_stdout("ucit construct m.ucit --format github -o s.json");
    let matrix = scratch.read_file("s.json");
    scratch.capture_stdout("ucit construct m.ucit --extend s.json -o s.json");
    assert_eq!(scratch.read_file("s.json"), matrix);
}
