//! Properties of every model: its suite is complete, and the other commands are consistent with it.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use itertools::Itertools;
use serde_json::json;

use super::case::{EntityKey, JsonRow, RandomCase};
use super::checker::SuiteChecker;
use super::generate::SeededModel;
use super::run_options::RandomRunOptions;
use super::runner::{JsonEntityCounts, JsonSuite, ModelRunner};
use super::sampling::SamplingExt;
use super::{clingo, reference_clingo};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SeedOutcome {
    Complete,
    /// The model has no testable entity, and ucit reports that.
    Empty,
    Failed,
}

/// A suite that has been checked to be complete. It is the input of each property.
struct CheckedSuite<'a> {
    seeded_model: &'a SeededModel,
    runner: ModelRunner<'a>,
    checker: SuiteChecker<'a>,
    run_options: RandomRunOptions,
    json: String,
    suite: JsonSuite,
    testable: BTreeSet<EntityKey>,
}

type Property = fn(&CheckedSuite, &mut Rng);

const PROPERTIES: [Property; 9] = [
    check_thread_count_independence,
    check_enumerate_output,
    check_expanded_program_with_clingo,
    check_expanded_program_with_ucit,
    check_renaming_invariance,
    check_format_round_trip,
    check_extend_preserves_rows,
    check_max_tests,
    check_verify_on_mutated_suite,
];

/// Constructs a suite with random options, and panics if it is wrong. For one case in four, also
/// checks a random property.
pub fn check_case(seeded_model: &SeededModel, case: &RandomCase, rng: &mut Rng) -> SeedOutcome {
    let property = rng.is_one_in(4).then(|| rng.choose(&PROPERTIES));
    let mut run_options = RandomRunOptions::generate(case, rng);
    if property.is_none() {
        run_options.time_limit = rng.is_one_in(30).then_some(Duration::from_millis(10));
        run_options.settings.dont_care = rng.is_one_in(5);
    }
    let runner = ModelRunner::new(case);
    let json = match runner.construct_json(&run_options) {
        Ok(json) => json,
        Err(error) => {
            let reason_matches =
                ["the model has no test", "beyond your bound"].map(|reason| error.contains(reason));
            assert!(
                case.is_empty() && reason_matches.contains(&true),
                "construct {run_options}: {error}"
            );
            return SeedOutcome::Empty;
        }
    };
    let suite = JsonSuite::new(&json, &run_options);
    let checker = SuiteChecker::new(case, &suite);
    let testable = checker.assert_complete(&suite, run_options.settings.index);
    let checked =
        CheckedSuite { seeded_model, runner, checker, run_options, json, suite, testable };
    if seeded_model.is_handwritten_asp() {
        check_with_current_clingo(&checked);
    }
    property.inspect(|property| property(&checked, rng));
    SeedOutcome::Complete
}

impl CheckedSuite<'_> {
    fn write_suite(&self, name: &str, rows: &[JsonRow]) {
        let mut file = json!({"format": 1, "tests": rows});
        // An option that is missing from every row would be read as don't-care rather than as
        // absent.
        for (index, row) in rows.iter().enumerate() {
            for option in self.runner.case.values.keys() {
                file["tests"][index]["options"][option] = json!(row.options.get(option));
            }
        }
        self.runner.scratch.write_file(name, file.to_string());
    }

    #[track_caller]
    fn assert_listing_matches(&self, listing: &str) {
        let parse_listing = clingo::parse_listing(listing);
        assert_eq!(parse_listing.iter().sorted().collect_vec(), self.testable.iter().collect_vec());
    }
}

fn check_thread_count_independence(checked: &CheckedSuite, _: &mut Rng) {
    let line =
        format!("{} --format json", RandomRunOptions { threads: 4, ..checked.run_options.clone() });
    assert_eq!(
        checked.runner.get_output("construct", &line),
        checked.json,
        "{}",
        checked.suite.command
    );
}

fn check_enumerate_output(checked: &CheckedSuite, rng: &mut Rng) {
    if rng.is_one_in(4) {
        let count = checked.runner.get_output("enumerate", "--count");
        assert_eq!(count.trim(), checked.testable.len().to_string());
    } else {
        checked.assert_listing_matches(&checked.runner.get_output("enumerate", ""));
    }
}

fn check_expanded_program_with_clingo(checked: &CheckedSuite, _: &mut Rng) {
    if !checked.seeded_model.is_handwritten_asp() {
        check_with_current_clingo(checked);
    }
    // The linked clingo, without ucit's workarounds, gives wrong results on the arithmetic models.
    if checked.runner.case.is_plain_asp() && checked.seeded_model.kind != "arithmetic" {
        assert_eq!(
            clingo::find_testable_entities(&checked.runner.get_output("expand", "")),
            checked.testable
        );
    }
}

fn check_with_current_clingo(checked: &CheckedSuite) {
    let process = reference_clingo::get_process().filter(|_| checked.runner.case.is_plain_asp());
    if let Some(process) = process {
        let program = clingo::show_entities(&checked.runner.get_output("expand", ""));
        let atoms = process.lock().unwrap().find_brave_consequences(&program);
        let entities = atoms.unwrap().into_iter().filter(|atom| atom.starts_with("entity"));
        checked.assert_listing_matches(&entities.format("\n").to_string());
    }
}

fn check_expanded_program_with_ucit(checked: &CheckedSuite, _: &mut Rng) {
    if checked.runner.case.is_plain_asp() {
        checked.runner.scratch.write_file("compiled.ucit", checked.runner.get_output("expand", ""));
        let run = checked.runner.run_with_arguments(["enumerate", "compiled.ucit"]);
        assert_eq!(run.status, 0, "{}", run.stderr);
        checked.assert_listing_matches(&run.stdout);
    }
}

fn check_renaming_invariance(checked: &CheckedSuite, rng: &mut Rng) {
    let variant = checked.seeded_model.generate_case(rng);
    let run_options = RandomRunOptions::generate(&variant, rng);
    let suite = ModelRunner::new(&variant).construct_with_library(&run_options);
    let testable =
        SuiteChecker::new(&variant, &suite).assert_complete(&suite, run_options.settings.index);
    assert_eq!(testable.len(), checked.testable.len(), "the variant is\n{variant}");
}

fn check_format_round_trip(checked: &CheckedSuite, rng: &mut Rng) {
    let format = rng.choose(&["csv", "tsv", "github", "markdown", "table"]);
    checked.runner.scratch.write_file("first", &checked.json);
    checked
        .runner
        .get_output("construct", &format!("--fast --extend first --format {format} -o second"));
    let reread_suite = checked.runner.construct_with_command("--fast --extend second");
    assert_eq!(
        reread_suite.tests,
        checked.suite.tests,
        "{}",
        checked.runner.scratch.read_file("second")
    );
}

fn check_extend_preserves_rows(checked: &CheckedSuite, rng: &mut Rng) {
    let count = rng.usize(1..=checked.suite.tests.len().min(6));
    let mut seed_rows = rng.choose_multiple(checked.suite.tests.iter().cloned(), count);
    rng.shuffle(&mut seed_rows);
    for (option, value) in seed_rows.iter_mut().flat_map(|row| &mut row.options) {
        if rng.is_one_in(4) && checked.checker.allows_dont_care(option) {
            *value = "*".to_owned();
        }
    }
    checked.write_suite("kept", &seed_rows);
    let run_options = RandomRunOptions::generate(checked.runner.case, rng);
    let suite = checked.runner.construct_with_command(&format!("{run_options} --extend kept"));
    assert_eq!(
        checked.checker.assert_complete(&suite, run_options.settings.index),
        checked.testable
    );
    for (old, new) in seed_rows.iter().zip_eq(&suite.tests[..count]) {
        let mut stated = old.options.iter().filter(|(_, value)| *value != "*");
        let is_preserved = stated.all(|(option, value)| new.options.get(option) == Some(value))
            && new.options.keys().all(|option| old.options.contains_key(option))
            && (&old.path, &old.edges, &old.atoms) == (&new.path, &new.edges, &new.atoms);
        assert!(is_preserved, "{}: {old:?} became {new:?}", suite.command);
    }
}

fn check_max_tests(checked: &CheckedSuite, rng: &mut Rng) {
    let max_tests = rng.usize(1..=checked.suite.tests.len());
    let mut run_options = checked.run_options.clone();
    (run_options.settings.max_tests, run_options.settings.index) = (Some(max_tests), 1);
    let suite = checked.runner.construct_with_library(&run_options);
    assert!(suite.tests.len() <= max_tests, "{}", suite.command);
    let covered =
        checked.checker.collect_entities(&suite.tests, &suite.command).iter().unique().count();
    let expected = JsonEntityCounts { testable: checked.testable.len(), covered, undecided: 0 };
    assert_eq!(suite.entities, expected, "{}", suite.command);
}

fn check_verify_on_mutated_suite(checked: &CheckedSuite, rng: &mut Rng) {
    let mut rows = checked.suite.tests.clone();
    if rows.len() > 1 {
        rows.remove(rng.usize(..rows.len()));
    }
    // `runs` may list a subset of the runnable test cases, so mutating such a row may leave it
    // valid.
    for row in rows.iter_mut().filter(|row| row.runs.is_none()) {
        if let Some((option, value)) = rng.choice(&mut row.options).filter(|_| rng.bool()) {
            value.clone_from(rng.choice(&checked.runner.case.values[option]).unwrap());
        }
    }
    checked.write_suite("damaged", &rows);
    let row_entities = rows.iter().map(|row| checked.checker.compute_entities(row)).collect_vec();
    let invalid =
        row_entities.iter().positions(Option::is_none).map(|index| index + 1).collect_vec();
    let covered = row_entities.iter().flatten().flatten().unique().count();
    let run = checked.runner.run("verify", "damaged --format json");
    let is_complete = invalid.is_empty() && covered == checked.testable.len();
    assert_eq!(run.status, i32::from(!is_complete), "{rows:?}\n{}", run.stderr);
    let actual = run.parse_json();
    let actual =
        [&actual["invalid"], &actual["entities"]["covered"], &actual["entities"]["testable"]];
    assert_eq!(json!(actual), json!([invalid, covered, checked.testable.len()]), "{rows:?}");
}
