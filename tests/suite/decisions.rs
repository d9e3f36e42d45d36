//! Tests decision systems and their coverage kinds.

mod preprocessor;

use itertools::Itertools;

use crate::support::TestDirectory;

fn write_system(decisions: &str, coverage: &str) -> TestDirectory {
    let system = format!("## decision_system $<variables: [a, b, c], decisions: {decisions}>$ ##");
    TestDirectory::with_file("m.ucit", format!("## decision_coverage $<{coverage}>$ ##\n{system}"))
}

#[test]
fn each_kind_counts_its_outcomes() {
    let nested = "[{decision: a, then: [{decision: b}], else: [{decision: 'a and c'}]}, {outcomes: [b, 'not b', c]}]";
    for (decisions, coverage, testable_count) in [
        (nested, "t: 1", 5 + 3),
        (nested, "t: 2", 5 * 3 - 2),
        (nested, "t: 3", 5 * 3 - 2),
        (nested, "t: 1, kind: condition", 2 + 2 + 3 + 3),
        (nested, "t: 1, kind: mcdc", 2 + 2 + 1 + 3),
        ("[{decision: 'a or (a and b)'}]", "t: 1, kind: condition", 6),
        ("[{decision: 'a or (a and b)'}]", "t: 1, kind: mcdc", 3),
    ] {
        let count =
            write_system(decisions, coverage).capture_stdout("ucit enumerate m.ucit --count");
        assert_eq!(count.trim(), testable_count.to_string(), "{decisions} {coverage}");
    }
}

#[test]
fn in_an_mcdc_suite_each_condition_determines_both_results() {
    type Predicate = fn(&[bool]) -> bool;
    let decisions: [(&str, Predicate); 3] = [
        ("a and (b or not c)", |row| row[0] && (row[1] || !row[2])),
        ("(a -> b) -> c", |row| (row[0] && !row[1]) || row[2]),
        ("not (a xor b) or c", |row| row[0] == row[1] || row[2]),
    ];
    for (text, evaluate_row) in decisions {
        let suite = write_system(&format!("[{{decision: '{text}'}}]"), "t: 1, kind: mcdc")
            .capture_stdout("ucit construct m.ucit");
        let rows = suite
            .lines()
            .skip(1)
            .map(|row| row.split(',').map(|cell| cell == "true").collect_vec());
        let deciding = rows.cartesian_product(0..3).filter_map(|(row, index)| {
            let mut flipped = row.clone();
            flipped[index] ^= true;
            (evaluate_row(&row) != evaluate_row(&flipped)).then_some((index, row[index]))
        });
        assert_eq!(deciding.unique().count(), 6, "{text}\n{suite}");
    }
}

#[test]
fn ids_and_named_expressions_are_atoms() {
    let json = r#"{"variables": [{"name": "n", "values": [1, 2]}], "decisions": [{"id": "big", "decision": "(n == 2 and a)"}]}"#;
    let scratch = TestDirectory::with_file("d.json", json);
    scratch.write_file(
        "m.ucit",
        "## ucit.ucit.bool_var ${{'vars': ['a', 'b']}}$ ##
## decision_system ${'input_mode': 'import', 'file': 'd.json'}$ ##
## bool_expr $<name: onlyA, expr: 'a & ~b'>$ ##
entity(both) :- big, onlyA, parameter(global, b, false).",
    );
    assert_eq!(scratch.capture_stdout("ucit construct m.ucit"), "a,b,n\ntrue,false,2\n");
}

#[test]
fn a_number_in_a_decision_system_keeps_its_source_text() {
    let scratch = TestDirectory::with_file(
        "m.ucit",
        "## decision_system $<'d.json'>$ ## ## t_tuple $<1>$ ##",
    );
    let variables = r#""variables": [{"name": "python", "values": [3.1, 3.10]}]"#;
    scratch.write_file(
        "d.json",
        format!(r#"{{{variables}, "decisions": [{{"decision": "python = 3.10"}}]}}"#),
    );
    let suite = scratch.capture_stdout("ucit construct m.ucit");
    assert_eq!(suite.lines().sorted().collect_vec(), ["3.1", "3.10", "python"]);
}

#[test]
fn invalid_decision_systems_report_located_errors() {
    let get_error = |json: &str| {
        let scratch = TestDirectory::with_file("d.json", json);
        scratch.write_file(
            "m.ucit",
            "## decision_system $<'d.json'>$ ##\n## decision_coverage $<>$ ##",
        );
        scratch.expect_error("ucit construct m.ucit")
    };
    let texts = [
        r#"{"decisions": [{"decision": "a"},]}"#,
        r#"{"decisions": [{"decision": "a", "than": []}]}"#,
        r#"{"variables": [{"name": "a"}], "decisions": []}"#,
        r#"{"variables": ["alpha"], "decisions": [{"decision": "not alpah"}]}"#,
        r#"{"variables": ["a"], "decisions": [{"id": "d"}]}"#,
        r#"{"variables": ["a"], "decisions": [{"id": "d", "decision": "a"}, {"id": "d", "decision": "a"}]}"#,
    ];
    let kind_error =
        write_system("[{decision: a}]", "kind: mc").expect_error("ucit construct m.ucit");
    insta::assert_snapshot!(texts.map(get_error).join("") + &kind_error);
}
