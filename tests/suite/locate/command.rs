//! Tests `ucit locate` on results files.

use itertools::Itertools;
use serde_json::json;

use crate::support::TestDirectory;

const MODEL: &str = "option((a; b; c; d; e), (0; 1; 2)). :- option(a, 2), option(e, 2).";

/// Fills in the results of the CSV `suite`, whose causes are `a=0, b=1` and `c=2, e=0`.
fn add_results(suite: &str) -> String {
    let rows = suite.lines().skip(1).map(|line| {
        let cells = line.split(',').take(5).collect_vec();
        let is_failing = matches!(cells[..], ["0", "1", ..] | [_, _, "2", _, "0"]);
        format!("{},{}\n", cells.join(","), if is_failing { "fail" } else { "pass" })
    });
    format!("a,b,c,d,e,@result\n{}", rows.format(""))
}

#[test]
fn repeated_rounds_converge_on_the_causes() {
    let directory = TestDirectory::with_file("model.ucit", MODEL);
    directory.capture_stdout("ucit construct model.ucit --fast -o round0.csv");
    for round in 1..10 {
        let previous = format!("round{}.csv", round - 1);
        directory.write_file(&previous, add_results(&directory.read_file(&previous)));
        let command =
            format!("ucit locate model.ucit round*.csv -o round{round}.csv --format json");
        let report = directory.expect_status(1, &command).parse_json();
        if report["next_tests"] == 0 {
            let causes = report["causes"].as_array().unwrap().iter();
            assert!(causes.clone().all(|cause| cause["confirmed"] == true), "{report}");
            let options =
                causes.map(|cause| cause["options"].clone()).sorted_by_key(ToString::to_string);
            assert_eq!(
                options.collect_vec(),
                [json!({"a": "0", "b": "1"}), json!({"c": "2", "e": "0"})]
            );
            // The last file has no tests, and is accepted too.
            directory.expect_status(1, "ucit locate model.ucit round*.csv");
            return;
        }
    }
    panic!("no convergence in 9 rounds");
}

#[test]
fn files_without_usable_results_are_rejected() {
    let directory = TestDirectory::with_file("model.ucit", MODEL);
    for (text, expected) in [
        ("a,b,c,d,e\n0,0,0,0,0\n", "has no results"),
        ("a,b,c,d,@result\n0,0,0,0,fail\n", "is not a results file of this model"),
        ("a,b,c,d,e,@result\n2,0,0,0,2,fail\n", "test 1 is invalid"),
        ("a,b,c,d,e,@result\n0,*,0,0,0,fail\n", "not all of its values"),
    ] {
        directory.write_file("results.csv", text);
        let message = directory.expect_error("ucit locate model.ucit results.csv");
        assert!(message.contains(expected), "{message}");
    }
    let message = directory.expect_error("ucit locate model.ucit results.csv -o results.csv");
    assert!(message.contains("is an input of this command"), "{message}");
}

#[test]
fn test_with_both_results_is_flaky_and_confirms_nothing() {
    let directory = TestDirectory::with_file("model.ucit", MODEL);
    directory.write_file(
        "results.csv",
        "a,b,c,d,e,result\n0,0,0,0,0,pass\n0,0,0,0,1,fail\n0,0,0,0,1,pass\n",
    );
    let report =
        directory.expect_status(1, "ucit locate model.ucit results.csv --format json").parse_json();
    assert_eq!((&report["flaky"], &report["causes"]), (&json!(1), &json!([])));
}
