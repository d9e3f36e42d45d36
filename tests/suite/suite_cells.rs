//! Tests how cells are spelled for GitHub, scripts and spreadsheets, and which spellings are read.

use itertools::Itertools;
use serde_json::json;

use crate::suite_files::run_verify;
use crate::support::TestDirectory;

const FLAG_MODEL: &str = "## configs.options $<level: ['-O0', '-O2'], profile: ['--release', ''], tls: [true, false]>$ ##";

fn collect_distinct_cells(suite: &str, delimiter: char) -> Vec<&str> {
    suite.lines().skip(1).flat_map(|row| row.split(delimiter)).sorted().dedup().collect()
}

#[test]
fn a_spelling_that_could_be_another_value_is_invalid() {
    for (value, cell) in [
        ("1", "1,000"),
        ("1", "1.000"),
        ("1500\"; \"2.5", "1.500"),
        ("3.1", "3.10"),
        ("10", "010"),
        ("1000", "1e3"),
        ("1", "+1"),
        ("-s", "-S"),
        ("--all", "--ALL"),
        ("/tmp", "/TMP"),
        ("%d", "%D"),
        ("x", "X"),
        ("10m", "10M"),
        ("mW", "MW"),
        ("MBps", "Mbps"),
        ("5", "5'"),
        ("1.2", "~1.2"),
        ("~1.2", "1.2"),
        (" pad ", "pad"),
        ("a b", "a  b"),
    ] {
        let model = format!("option(a, (\"{value}\"; other)).");
        let findings = run_verify(&model, &format!("a\n\"{cell}\"\n"));
        assert_eq!(
            findings["reasons"],
            json!([format!("test 1 is invalid: `{cell}` is not a value of a")])
        );
    }
    // A JSON file has not been converted by a spreadsheet, and GitHub would install Python 3.1.
    assert_eq!(
        run_verify("option(python, \"3.10\").", "[{\"python\": 3.1}]")["invalid"],
        json!([1])
    );
}

#[test]
fn the_summary_lists_each_inexact_match() {
    let scratch =
        TestDirectory::with_file("m.ucit", "option(os, (linux; mac)). option(size, 25000).");
    scratch.write_file("s.csv", "os,size\nLinux,\"25,000\"\nmac,\"25,000\"\n");
    let expected = "s.csv spells some names differently; read `Linux` as `linux` (a value of os, 1 cell), \
                    `25,000` as `25000` (a value of size, 2 cells)\n";
    for command in ["ucit verify m.ucit s.csv", "ucit construct m.ucit --extend s.csv"] {
        let stderr = scratch.expect_status(0, command).stderr;
        assert!(stderr.starts_with(expected), "{stderr}");
    }
}

#[test]
fn a_github_matrix_has_booleans_and_no_dont_care_values() {
    let model = "option(a, 1..4). option(b, 1..4). option(tls, (true; false)). option(gui, (\"True\"; \"False\")).";
    let scratch = TestDirectory::with_file("m.ucit", model);
    assert!(scratch.capture_stdout("ucit construct m.ucit --dont-care").contains('*'));
    let run = scratch.expect_status(0, "ucit construct m.ucit --dont-care --format github");
    for job in run.parse_json()["include"].as_array().unwrap() {
        assert!(
            job["tls"].is_boolean() && job["gui"].is_boolean() && job["a"].is_string(),
            "{job}"
        );
    }
    assert!(!run.stdout.contains('*'), "{}", run.stdout);
    scratch.write_file("s.json", &run.stdout);
    assert!(
        scratch
            .expect_status(0, "ucit verify m.ucit s.json")
            .stderr
            .starts_with("16 tests, all valid")
    );
    let quoted = r#"{"include":[{"tls":"true"},{"tls":"false"}]}"#;
    assert_eq!(run_verify("option(tls, (true; false)).", quoted)["percent"], 100.0);
}

#[test]
fn a_github_matrix_has_at_most_256_jobs() {
    let scratch = TestDirectory::with_file("m.ucit", "option(a, 1..257).");
    let message = scratch.expect_error("ucit construct m.ucit --format github -o s.json");
    assert!(message.contains("257 tests") && message.contains("--max-tests 256"), "{message}");
    assert!(!scratch.resolve_path("s.json").exists());
    let matrix = scratch
        .expect_status(0, "ucit construct m.ucit --format github --max-tests 256")
        .parse_json();
    assert_eq!(matrix["include"].as_array().unwrap().len(), 256);
}

#[test]
fn flags_are_unescaped_for_scripts_and_escaped_for_spreadsheets() {
    let scratch = TestDirectory::with_file("m.ucit", FLAG_MODEL);
    let plain = ["", "--release", "-O0", "-O2", "false", "true"];
    let escaped = ["'", "'--release", "'-O0", "'-O2", "false", "true"];
    for (arguments, delimiter, expected) in [
        ("> s.csv", ',', plain),
        ("--format tsv > s.csv", '\t', plain),
        ("--format csv > s.csv", ',', escaped),
        ("-o s.csv", ',', escaped),
    ] {
        scratch.capture_stdout(&format!("ucit construct m.ucit {arguments}"));
        let suite = scratch.read_file("s.csv");
        assert_eq!(collect_distinct_cells(&suite, delimiter), expected);
        assert_eq!(run_verify(FLAG_MODEL, &suite)["percent"], 100.0);
        assert_eq!(run_verify(FLAG_MODEL, &suite.replace(',', "\t"))["percent"], 100.0);
    }
}

#[test]
fn script_output_escapes_function_calls_and_ambiguous_cells() {
    let model = r#"option(a, ("-SUM(1)"; "+cmd|x!A0"; "=A1"; "@x"; "x,=SUM(1)"; "'-g"; "-g")). { option(b, "") }."#;
    let suite = TestDirectory::with_file("m.ucit", model)
        .capture_stdout("ucit construct m.ucit --format tsv");
    let cells = collect_distinct_cells(&suite, '\t').into_iter().filter(|cell| !cell.is_empty());
    assert_eq!(
        cells.collect_vec(),
        ["\"x,=SUM(1)\"", "'", "''-g", "'+cmd|x!A0", "'-SUM(1)", "'=A1", "'@x", "-g"]
    );
    let only_empty = r#"option(a, (""; x))."#;
    let suite =
        TestDirectory::with_file("m.ucit", only_empty).capture_stdout("ucit construct m.ucit");
    assert_eq!(run_verify(only_empty, &suite)["percent"], 100.0);
}

#[test]
fn pict_output_is_read_with_its_asterisks_and_negative_values() {
    let scratch = TestDirectory::with_file("m.pict", "Glob: *, a\nCount: 1, ~0 | ~zero\n");
    let rows = [("*", "1"), ("a", "1"), ("*", "~0"), ("a", "~~zero")];
    let text = rows.map(|(glob, count)| format!("{glob}\t{count}\n")).concat();
    let pairs = rows.map(|(glob, count)| {
        json!([{"key": "Glob", "value": glob}, {"key": "Count", "value": count.replacen('~', "", 1)}])
    });
    for suite in [format!("Glob\tCount\n{text}"), format!("{:#}", json!(pairs))] {
        scratch.write_file("s", suite);
        let stderr = scratch.expect_status(0, "ucit verify m.pict s").stderr;
        assert!(stderr.starts_with("4 tests, all valid") && stderr.contains("4 of 4"), "{stderr}");
    }
}
