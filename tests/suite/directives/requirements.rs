//! Tests the directive `configs.require`.

use fastrand::Rng;
use itertools::Itertools;

use super::support::{construct_rows, create_model, format_calls, list_entities};
use crate::support::TestDirectory;

const OPTIONS: &str = "options a: 0..2, b: 0..2, c: 0..2, d: 0..2";

fn parse_row(line: &str) -> Vec<u32> {
    line.split(',').map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn a_requirement_adds_one_entity_to_those_of_the_default_criterion() {
    let directory = create_model(&format!(
        "{OPTIONS}\nrequire 'a + b + c + d = 8'\nrequire 'a + b + c + d = 8'\nrequire 'a = 0 and b = 0 and c = 0'"
    ));
    let entities = list_entities(&directory, "m.ucit");
    assert_eq!(entities.len(), 54 + 2);
    assert_eq!(entities[0], "entity(require,\"a + b + c + d = 8\")");
    for engine in ["auto", "greedy", "mfipog", "asp"] {
        let rows = construct_rows(&directory, &format!("m.ucit --fast --engine {engine}"));
        assert!(rows.contains(&"2,2,2,2".to_owned()), "{engine}: {rows:?}");
        assert!(rows.iter().any(|row| row.starts_with("0,0,0")), "{engine}: {rows:?}");
    }
}

#[test]
fn an_algebraic_array_counts_its_requirements() {
    let directory =
        create_model(&format!("{OPTIONS}\nrequire 'a = 0 and b = 1 and c = 0 and d = 0'"));
    let summary = directory.expect_status(0, "ucit construct m.ucit --fast --engine cphf").stderr;
    assert!(summary.contains("require: 1 of 1"), "{summary}");
}

#[test]
fn a_limited_suite_satisfies_as_many_requirements_as_brute_force() {
    let mut rng = Rng::with_seed(11);
    let all_rows = [0..3, 0..3, 0..3, 0..3].into_iter().multi_cartesian_product().collect_vec();
    for (max_tests, model, flags) in [
        (1, "m.ucit", ""),
        (2, "m.ucit", "--fast"),
        (1, "m.ucit", "--fast"),
        (2, "compiled.ucit", "--fast"),
    ] {
        // Each requirement is a value for two adjacent options.
        let requirements = (0..5)
            .map(|_| (rng.usize(0..3), [rng.u32(0..3), rng.u32(0..3)]))
            .unique()
            .collect_vec();
        let calls = requirements.iter().map(|&(index, [x, y])| {
            format!(
                "require '{} = {x} and {} = {y}'",
                ["a", "b", "c"][index],
                ["b", "c", "d"][index]
            )
        });
        let directory = create_model(&format!("{OPTIONS}\n{}", calls.format("\n")));
        directory.capture_stdout("ucit expand m.ucit > compiled.ucit");
        let count_satisfied = |rows: Vec<&Vec<u32>>| {
            let is_satisfied = |(index, values): &&(usize, [u32; 2])| {
                rows.iter().any(|row| row[*index..].starts_with(values))
            };
            requirements.iter().filter(is_satisfied).count()
        };
        let expected = all_rows.iter().combinations(max_tests).map(count_satisfied).max().unwrap();
        let lines = construct_rows(&directory, &format!("{model} --max-tests {max_tests} {flags}"));
        let rows = lines.iter().map(|line| parse_row(line)).collect_vec();
        assert_eq!(rows.len(), max_tests);
        assert_eq!(count_satisfied(rows.iter().collect()), expected, "{requirements:?}: {rows:?}");
    }
}

#[test]
fn a_requirement_uses_the_free_cells_of_a_seed_test() {
    let directory = create_model(&format!(
        "{OPTIONS}\nseed_test a: 2\nrequire 'b = 1 and c + d = 4'\nrequire 'a = 0 and b + c + d = 0'"
    ));
    assert_eq!(construct_rows(&directory, "m.ucit --max-tests 2"), ["2,1,2,2", "0,0,0,0"]);
}

#[test]
fn an_invalid_value_masks_a_requirement_that_does_not_name_its_option() {
    let directory = create_model(
        "options a: [1], b: [1, 2]\ninvalid a: [0]\nrequire 'b = 2'\nrequire 'a = 0 and b = 2'",
    );
    directory.write_file("suite.csv", "a,b\n0,2\n");
    let result = directory.expect_status(1, "ucit verify m.ucit suite.csv");
    let message = result.stdout + &result.stderr;
    assert!(message.contains("require: 1 of 2") && message.contains("require: b = 2"), "{message}");
}

#[test]
fn explain_and_report_show_a_requirement() {
    let directory = create_model(&format!("{OPTIONS}\nrequire 'a + b + c + d = 8'"));
    let result = directory.expect_status(0, "ucit explain m.ucit 'require: a + b + c + d = 8'");
    assert_eq!(result.stdout.lines().last().unwrap().matches('2').count(), 4, "{}", result.stdout);
    directory.write_file("suite.csv", "a,b,c,d\n0,0,0,0\n");
    directory.run_shell("ucit report m.ucit suite.csv -o report.html");
    assert!(directory.read_file("report.html").contains("require: a + b + c + d = 8"));
}

#[test]
fn a_requirement_can_read_the_input_of_a_state() {
    let graph = "state(a; b; c). start_state(a). end_state(c). edge(a, b). edge(b, c). edge(a, c).
                 option(b, user, (guest; admin; root)). ## graphs.states ##\n";
    let directory = TestDirectory::with_file(
        "m.ucit",
        graph.to_owned() + &format_calls("require 'b.user = admin'"),
    );
    assert!(construct_rows(&directory, "m.ucit --max-tests 1")[0].contains("admin"));
}
