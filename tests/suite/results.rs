//! Tests how results in suite files are parsed, and how `verify`, `report` and `--extend` count
//! them.

use serde_json::json;
use ucit::{Model, Monitor, Settings, SuiteFormat, TestResult};

use crate::support::TestDirectory;

/// An orthogonal array, so each test has three pairs that no other test has.
const RESULTS: &str = "p0,p1,p2,@result\n0,0,0,pass\n0,1,1,fail\n1,0,1,pass\n1,1,0,pass\n";

fn create_model() -> Model {
    Model::from_levels(&[2, 2, 2], 2).unwrap()
}

fn count_covered(text: &str) -> u64 {
    create_model().verify("results.csv", text, 1).unwrap().coverage.total.covered
}

#[test]
fn only_passing_tests_cover() {
    for result in ["fail", "FAILED", " skip ", "flaky", "", "not run"] {
        assert_eq!(count_covered(&RESULTS.replace("fail", result)), 9, "{result}");
    }
    assert_eq!(count_covered(&RESULTS.replace("fail", "OK")), 12);
    let directory = TestDirectory::with_file("results.csv", RESULTS);
    let run = directory.expect_status(1, "ucit verify --levels 2^3 results.csv --format json");
    assert_eq!(
        run.parse_json()["results"],
        json!({"passed": 3, "failed": 1, "skipped": 0, "flaky": 0, "not_run": 0})
    );
}

#[test]
fn result_column_is_found_under_each_header() {
    for header in ["result", "Result", "ucit_result", "'@result"] {
        let text = RESULTS.replace("@result", header);
        assert_eq!(count_covered(&text), 9, "{header}");
        assert_eq!(count_covered(&text.replace(',', ";").replace('\n', "\r\n")), 9, "{header}");
    }
    let flat = r#"[{"p0": 0, "p1": 0, "p2": 0, "result": "pass"}, {"p0": 1, "p1": 1, "p2": 1}]"#;
    assert_eq!(count_covered(flat), 3);
}

#[test]
fn plain_result_column_without_results_is_an_extra_column() {
    let text = RESULTS.replace('@', "").replace("pass", "ok").replace("fail", "password prompt");
    let findings = create_model().verify("suite.csv", &text, 1).unwrap();
    assert_eq!((findings.results, findings.coverage.total.covered), (None, 12));
}

#[test]
fn option_named_result_stays_an_option() {
    let directory = TestDirectory::with_file("model.pict", "a: 0, 1\nresult: pass, fail\n");
    directory.write_file("suite.csv", "a,result\n0,pass\n0,fail\n1,pass\n1,fail\n");
    directory.expect_status(0, "ucit verify model.pict suite.csv");
}

#[test]
fn unknown_result_is_a_located_error() {
    let text = RESULTS.replace('@', "").replace("fail", "fail (bug 12)");
    let error = create_model().verify("results.csv", &text, 1).unwrap_err();
    assert_eq!(error.to_string(), "`fail (bug 12)` is not a test result");
    assert_eq!(error.places().next().unwrap().line, 3);
}

#[test]
fn extend_covers_masked_entities_again_and_keeps_results_in_every_format() {
    let model = create_model();
    let (settings, monitor) = (Settings::default(), Monitor::default());
    let suite = model.extend("results.csv", RESULTS, &settings, &monitor).unwrap();
    assert_eq!(suite.get_result(1), Some(TestResult::Fail));
    let csv = suite.to_text(SuiteFormat::Csv).unwrap();
    assert!(csv.starts_with(RESULTS), "{csv}");
    assert_eq!(csv.matches("0,1,1").count(), 1, "the failing test is not added again");
    assert_eq!(count_covered(&csv.replace(",\n", ",pass\n")), 12);
    use SuiteFormat::{Csv, Github, Json, Markdown, Table, Tsv};
    for format in [Csv, Tsv, Json, Github, Markdown, Table] {
        let text = suite.to_text(format).unwrap();
        let again = model.extend("again", &text, &settings, &monitor).unwrap();
        assert_eq!(again.to_text(Csv).unwrap(), csv, "{text}");
    }
}

#[test]
fn result_of_a_row_with_free_cells_is_not_copied_to_the_completed_test() {
    let directory = TestDirectory::with_file("results.csv", RESULTS);
    let stdout = directory.capture_stdout("ucit construct --levels 2^4 --extend results.csv");
    assert!(!stdout.contains("pass"), "{stdout}");
    let message =
        directory.expect_error("ucit construct --levels 2^4 --extend results.csv -o results.csv");
    assert!(message.contains("would lose the results of 4 tests"), "{message}");
}

#[test]
fn report_shows_results_and_counts_only_passing_tests() {
    let directory = TestDirectory::with_file("results.csv", RESULTS);
    let page = directory.capture_stdout("ucit report --levels 2^3 results.csv");
    assert!(page.contains("covered: 9 of 12"));
    assert!(page.contains(r#"<td class="result">fail</td><td class="note">+0</td>"#));
}
