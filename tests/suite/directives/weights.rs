//! Tests the directive `configs.weights`, and PICT's weights.

use itertools::Itertools;

use super::support::{construct_rows, create_model};
use crate::support::TestDirectory;

/// 36 tests are needed, and each value of `os` needs 6 of them.
const OPTIONS: &str = "options os: [linux, mac, windows], a: 1..6, b: 1..6";

fn count_rows(rows: &[String], prefix: &str) -> usize {
    rows.iter().filter(|row| row.starts_with(prefix)).count()
}

#[test]
fn no_free_cell_has_a_lower_weight_value_in_any_engine() {
    let unweighted = create_model(OPTIONS);
    let directory = create_model(&format!("{OPTIONS}\nweights os: {{mac: 50}}"));
    directory.write_file("m.pict", "os: linux, mac (50), windows\na: 1, 2, 3, 4, 5, 6\nb: <a>\n");
    directory.capture_stdout("ucit expand m.ucit > compiled.ucit");
    let engines = ["auto", "greedy", "mfipog", "cphf", "asp"].map(|engine| ("m.ucit", engine));
    for (model, engine) in
        engines.into_iter().chain([("m.pict", "auto"), ("compiled.ucit", "auto")])
    {
        for effort in ["", "--fast"] {
            let flags = format!("--engine {engine} {effort}");
            let rows = construct_rows(&directory, &format!("{model} {flags}"));
            assert_eq!(rows.len(), construct_rows(&unweighted, &format!("m.ucit {flags}")).len());
            let rows = rows.iter().map(|row| row.split(',').collect_vec()).collect_vec();
            for row in rows.iter().filter(|row| row[0] != "mac") {
                let has_unique_pair = |column: usize| {
                    let has_pair =
                        |other: &&Vec<_>| (other[0], other[column]) == (row[0], row[column]);
                    rows.iter().filter(has_pair).count() == 1
                };
                assert!(has_unique_pair(1) || has_unique_pair(2), "{model} {flags}: {row:?}");
            }
        }
    }
}

#[test]
fn frequencies_are_proportional_where_the_coverage_allows() {
    let directory = create_model(
        "options os: [linux, mac, windows], a: 1..60\nt_tuple t: 1\nweights os: {linux: 3, mac: 2}",
    );
    let rows = construct_rows(&directory, "m.ucit");
    assert_eq!(["linux", "mac", "windows"].map(|os| count_rows(&rows, os)), [30, 20, 10]);
}

#[test]
fn the_highest_weight_value_is_the_most_frequent_in_a_suite_without_free_cells() {
    // The five rows of an optimal array have each value two or three times.
    for value in ["0", "1"] {
        let directory = create_model(&format!(
            "options a: 0..1, b: 0..1, c: 0..1, d: 0..1\nweights a: {{{value}: 9}}"
        ));
        let rows = construct_rows(&directory, "m.ucit");
        assert_eq!((rows.len(), count_rows(&rows, value)), (5, 3));
    }
}

#[test]
fn a_weight_respects_constraints_results_and_seed_tests() {
    let directory = create_model(
        "options os: [linux, mac], a: 1..10
         result name: is_mac, cases: {yes: 'os = mac'}, default: no
         t_tuple t: 1
         constraint 'os = mac -> a > 2'
         seed_test os: linux, a: 5
         seed_test a: 6
         weights os: {mac: 100}",
    );
    let rows = construct_rows(&directory, "m.ucit");
    assert_eq!(rows[..2], ["linux,5,no", "mac,6,yes"]);
    assert_eq!((rows.len(), count_rows(&rows, "mac")), (10, 7));
}

#[test]
fn weights_do_not_change_the_rows_of_an_extended_suite() {
    let directory = TestDirectory::with_file("m.pict", "os: linux, mac (9)\na: 1, 2\n");
    directory.write_file("old.csv", "os,a\nlinux,1\nlinux,2\nlinux,1\n");
    let rows = construct_rows(&directory, "m.pict --extend old.csv");
    assert_eq!(rows[..3], ["linux,1", "linux,2", "linux,1"]);
}
