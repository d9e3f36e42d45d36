//! Tests `configs.invalid`, and lists in a forbidden tuple.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;

use super::support::{construct_rows, create_model, format_calls, list_entities, list_valid_rows};
use crate::support::TestDirectory;

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

/// Returns the entities of `row` at `strength`, by the definition of masking. Negative values are
/// invalid.
fn list_covered_entities(row: &[i32], strength: usize) -> impl Iterator<Item = String> {
    let masking_index = row.iter().position(|&value| value < 0);
    (0..row.len()).combinations(strength).filter_map(move |mut indices| {
        let tag = if masking_index.is_some() { "invalid_tuple" } else { "t_tuple" };
        indices.sort_by_key(|&index| Some(index) != masking_index);
        let pairs = indices.iter().map(|&index| format!("{},{}", NAMES[index], row[index]));
        (masking_index.is_none_or(|index| index == indices[0]))
            .then(|| format!("entity({tag},{})", pairs.format(",")))
    })
}

#[test]
fn entities_and_suites_agree_with_brute_force() {
    let mut rng = Rng::with_seed(3);
    for strength in [1, 2, 2, 2, 3, 4] {
        let lowest_values = [-1, -rng.i32(0..3), -rng.i32(0..2), 0];
        let invalid = NAMES.iter().zip(lowest_values).filter(|(_, lowest)| *lowest < 0);
        let invalid = invalid.map(|(name, lowest)| format!("{name}: [{}]", (lowest..0).join(", ")));
        let (forbidden_a, forbidden_d) = (rng.i32(-1..2), rng.i32(0..2));
        // The invalid value of `a` is already declared, and the others are new.
        let directory = create_model(&format!(
            "invalid {}
             options a: -1..1, b: 0..1, c: 0..2, d: 0..1
             minimal_forbidden_tuple {{a: {forbidden_a}, c: [0, 2], d: [{forbidden_d}]}}",
            invalid.format(", ")
        ));
        let domains = lowest_values.into_iter().zip([1, 1, 2, 1]).map(|(low, high)| low..=high);
        let valid_rows = domains.multi_cartesian_product().filter(|row| {
            row.iter().filter(|&&value| value < 0).count() <= 1
                && !(row[0] == forbidden_a && [0, 2].contains(&row[2]) && row[3] == forbidden_d)
        });
        let valid_rows = valid_rows.collect_vec();
        let expected: BTreeSet<_> =
            valid_rows.iter().flat_map(|row| list_covered_entities(row, strength)).collect();
        let arguments = format!("m.ucit -t {strength}");
        assert_eq!(list_entities(&directory, &arguments), Vec::from_iter(expected.clone()));

        let mut covered = BTreeSet::new();
        for line in construct_rows(&directory, &format!("{arguments} --fast")) {
            let row: Vec<i32> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
            assert!(valid_rows.contains(&row), "{line}");
            covered.extend(list_covered_entities(&row, strength));
        }
        assert_eq!(covered, expected);
    }
}

#[test]
fn masking_applies_to_explicit_criteria_as_to_pict_sub_models() {
    let directory = create_model(
        "t_tuple t: 2
         t_tuple t: 3, options: [a, b, c]
         options a: [1, 2], b: [x, y], c: [p, q], d: [u, v]
         invalid a: ['~0'], d: ['~w']",
    );
    directory.write_file("m.pict", "a: 1, 2, ~0\nb: x, y\nc: p, q\nd: u, v, ~w\n{ a, b, c } @ 3\n");
    assert_eq!(list_entities(&directory, "m.ucit"), list_entities(&directory, "m.pict"));
}

#[test]
fn a_test_case_runs_with_each_invalid_value_that_it_allows() {
    let directory = create_model(
        "options a: [1], b: [x]\ninvalid a: [0]\ntest smoke\ntest slow, 'a > 0'\ntest_tuple t: 2",
    );
    let expected = [
        "entity(invalid_tuple,smoke,a,0,b,x)",
        "entity(test_tuple,slow,a,1,b,x)",
        "entity(test_tuple,smoke,a,1,b,x)",
    ];
    assert_eq!(list_entities(&directory, "m.ucit"), expected);
}

#[test]
fn a_conditional_option_has_its_invalid_value_only_where_it_is_present() {
    let rules = "option(tls, (on; off)). option(version, v13) :- option(tls, on).\n";
    let calls = format_calls("invalid version: [ssl2], tls: [maybe]");
    let directory = TestDirectory::with_file("m.ucit", format!("{rules}{calls}"));
    assert_eq!(list_valid_rows(&directory), ["maybe,", "off,", "on,ssl2", "on,v13"]);
}

#[test]
fn an_invalid_word_has_no_integer_value() {
    let directory = create_model("options n: 1..2\ninvalid n: [abc]\nconstraint 'not n > 1'");
    assert_eq!(list_valid_rows(&directory), ["1", "abc"]);
}

#[test]
fn verify_rejects_a_row_with_two_invalid_values() {
    let directory = create_model("options a: [1], b: [1]\ninvalid a: [0], b: [0]");
    directory.write_file("suite.csv", "a,b\n1,1\n0,1\n1,0\n0,0\n");
    let result = directory.expect_status(1, "ucit verify m.ucit suite.csv");
    let message = result.stdout + &result.stderr;
    assert!(message.contains("test 4") && message.contains("at most one invalid"), "{message}");
}
