//! Tests `ucit run`: results, retries, shards, reports and fault localization.

mod commands;
mod processes;
mod resuming;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::TestDirectory;

/// Runs all 8 tests of three binary options. `arguments` ends with the command.
fn run_as_json(directory: &TestDirectory, status: i32, arguments: &str) -> Value {
    let line = format!("ucit run --levels 2^3 -t 3 --format json {arguments}");
    directory.expect_status(status, &line).parse_json()
}

fn get_counts(summary: &Value) -> [u64; 6] {
    ["runs", "passed", "failed", "skipped", "flaky", "not_run"]
        .map(|key| summary[key].as_u64().unwrap())
}

#[test]
fn exit_status_of_the_command_decides_the_result() {
    let directory = TestDirectory::new();
    let script = "case {p0}{p1}{p2} in 00?) exit 125;; 111) exit 127;; 110) kill -KILL $$;; esac";
    let summary = run_as_json(&directory, 1, &format!("--jobs 3 -- sh -c '{script}'"));
    assert_eq!(get_counts(&summary), [8, 4, 2, 2, 0, 0]);
    assert_eq!(get_counts(&run_as_json(&directory, 0, "-- true")), [8, 8, 0, 0, 0, 0]);
}

#[test]
fn only_the_output_of_failures_is_printed() {
    let script = "echo out{p0}{p1}; echo err >&2; test {p0}{p1} != 10";
    let line = format!("ucit run --levels 2^2 -- sh -c '{script}'");
    let stdout = TestDirectory::new().expect_status(1, &line).stdout;
    assert!(stdout.contains("(exit status 1): p0=1, p1=0\n"), "{stdout}");
    assert!(stdout.ends_with("  | out10\n  | err\n") && stdout.lines().count() == 4, "{stdout}");
}

#[test]
fn test_that_passes_on_a_retry_is_flaky() {
    let directory = TestDirectory::new();
    let script = "case {p0}{p1}{p2} in 000) test -e seen || ! touch seen;; 111) false;; esac";
    let summary =
        run_as_json(&directory, 1, &format!("--retries 2 --results r.csv -- sh -c '{script}'"));
    assert_eq!(get_counts(&summary), [11, 6, 1, 0, 1, 0]);
    assert!(directory.read_file("r.csv").contains("0,0,0,flaky\n"));
}

#[test]
fn shards_partition_the_suite() {
    let directory = TestDirectory::new();
    for shard in 1..=3 {
        run_as_json(
            &directory,
            0,
            &format!("--shard {shard}/3 -- sh -c 'echo {{p0}}{{p1}}{{p2}} >> log'"),
        );
    }
    let log = directory.read_file("log");
    assert_eq!(log.lines().sorted().join(" "), "000 001 010 011 100 101 110 111");
    for shard in ["0/3", "4/3", "2"] {
        let message =
            directory.expect_error(&format!("ucit run --levels 2^3 --shard {shard} -- true"));
        assert!(message.contains("K from 1 to N"), "{message}");
    }
}

#[test]
fn run_stops_early_on_request_or_if_every_test_fails() {
    let directory = TestDirectory::new();
    assert_eq!(get_counts(&run_as_json(&directory, 1, "--fail-fast -- false")), [1, 0, 1, 0, 0, 7]);
    assert_eq!(
        get_counts(&run_as_json(&directory, 1, "--max-runs 3 --retries 1 -- false")),
        [3, 0, 2, 0, 0, 6]
    );
    let stderr = directory.expect_status(1, "ucit run --levels 5^2 -- false").stderr;
    assert!(stderr.contains("10 failed, 15 not run\nstopped early: every test fails"), "{stderr}");
    let stderr = directory.expect_status(1, "ucit run --levels 5^2 --keep-going -- false").stderr;
    assert!(stderr.contains("25 failed\nevery test fails"), "{stderr}");
}

#[test]
fn junit_report_is_well_formed_for_any_output() {
    let directory = TestDirectory::new();
    directory.write_file("t.sh", r"printf '\033[31m<a> & ]]>\001\377'; exit $(($1 * 124 + $2))");
    directory.expect_status(1, "ucit run --levels 2^2 --junit junit.xml -- sh t.sh {p0} {p1}");
    let text = directory.read_file("junit.xml");
    let document = roxmltree::Document::parse(&text).unwrap();
    let find_elements =
        |tag| document.descendants().filter(|node| node.has_tag_name(tag)).collect_vec();
    assert_eq!(["testcase", "failure", "skipped"].map(|tag| find_elements(tag).len()), [4, 2, 1]);
    assert_eq!(find_elements("failure")[0].text(), Some("<a> & ]]>\u{fffd}"));
    assert_eq!(find_elements("testsuite")[0].attribute("failures"), Some("2"));
}

#[test]
fn locate_names_each_cause_with_a_reproduction_and_a_constraint() {
    let options =
        "## configs.options $<a: [x, y, z], b: [x, y, z], c: [x, y], d: [x, y], e: [x, y]>$ ##\n";
    let directory = TestDirectory::with_file("model.ucit", options);
    directory.write_file("t.sh", "test $UCIT_A$UCIT_C != zy && test $UCIT_B$UCIT_E != yx");
    for jobs in [1, 3] {
        let line = format!("ucit run model.ucit --locate --jobs {jobs} --format json -- sh t.sh");
        let summary = directory.expect_status(1, &line).parse_json();
        let causes = summary["causes"].as_array().unwrap().iter();
        let causes = causes.map(|cause| json!([cause["options"], cause["confirmed"]]).to_string());
        assert_eq!(
            causes.sorted().collect_vec(),
            [r#"[{"a":"z","c":"y"},true]"#, r#"[{"b":"y","e":"x"},true]"#]
        );
    }
    let line = "ucit run model.ucit --locate --results r.csv -- sh t.sh";
    let stdout = directory.expect_status(1, line).stdout;
    let find_lines =
        |label| stdout.lines().filter_map(|line| line.strip_prefix(label)).collect_vec();
    assert_eq!(find_lines("  reproduce it with: ").len(), 2, "{stdout}");
    for command in find_lines("  reproduce it with: ") {
        directory.expect_status(1, command);
    }
    let resumed = directory.expect_status(1, line);
    assert!(resumed.stderr.contains("\n0 runs: "), "{}", resumed.stderr);
    directory.write_file(
        "fixed.ucit",
        options.to_owned() + &find_lines("  exclude it with: ").join("\n"),
    );
    directory.expect_status(0, "ucit run fixed.ucit -t 5 -- sh t.sh");
}
