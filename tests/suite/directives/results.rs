//! Tests the directive `configs.result`.

use itertools::{Itertools, iproduct};

use super::support::{create_model, list_entities, list_valid_rows};

const OPTIONS: &str = "options age: [5, 30, 70], member: [yes, no]";
const FARE: &str = "result name: fare, cases: {free: 'age < 18', half: 'member or age > 65'}";

#[test]
fn the_first_matching_case_determines_the_result() {
    let directory = create_model(&format!(
        "{OPTIONS}\n{FARE}, default: full\nresult pays, {{no: 'fare = free'}}, yes"
    ));
    let expected = iproduct!([5, 30, 70], ["yes", "no"]).map(|(age, member)| {
        let results = match (age, member) {
            (..18, _) => "free,no",
            (66.., _) | (_, "yes") => "half,yes",
            _ => "full,yes",
        };
        format!("{age},{member},{results}")
    });
    assert_eq!(list_valid_rows(&directory), expected.sorted().collect_vec());
}

#[test]
fn without_a_default_the_value_is_a_question_mark() {
    let rows = list_valid_rows(&create_model(&format!("{OPTIONS}\n{FARE}")));
    assert_eq!(rows.iter().filter(|row| row.ends_with('?')).collect_vec(), ["30,no,?"]);

    let directory = create_model(&format!("{OPTIONS}\nresult fare, {{free: 'age > 0'}}"));
    directory.capture_stdout("ucit expand m.ucit > compiled.ucit");
    for model in ["m.ucit", "compiled.ucit"] {
        let summary = directory.expect_status(0, &format!("ucit construct {model} --fast")).stderr;
        assert!(!summary.contains("never"), "{summary}");
    }
}

#[test]
fn a_result_is_in_no_tuple_of_any_criterion() {
    for calls in ["", "t_tuple t: 3", "t_tuple options: [age, fare]", "test smoke\ntest_tuple"] {
        let with_result = create_model(&format!("{OPTIONS}\n{calls}\n{FARE}"));
        let without_result = create_model(&format!("{OPTIONS}\n{}", calls.replace(", fare", "")));
        assert_eq!(list_entities(&with_result, "m.ucit"), list_entities(&without_result, "m.ucit"));
    }
}

#[test]
fn verify_explain_and_report_support_result_options() {
    let directory = create_model(&format!("{OPTIONS}\n{FARE}, default: full"));
    directory.write_file("wrong.csv", "age,member,fare\n5,no,full\n");
    for line in ["ucit verify m.ucit wrong.csv", "ucit explain m.ucit 'age=5, fare=full'"] {
        let result = directory.run_shell(line);
        let message = result.stdout + &result.stderr;
        assert!(message.contains("m.ucit:2:"), "{message}");
    }
    directory.capture_stdout("ucit construct m.ucit --fast -o suite.csv");
    directory.capture_stdout("ucit report m.ucit suite.csv -o report.html");
    assert!(directory.read_file("report.html").contains("half"));
}
