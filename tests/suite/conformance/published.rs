//! Tests the figures and studies of the thesis, and models derived from public bug reports.

use anyhow::{Context, Result, ensure};

use super::case::{ExternalCase, check_each_row, resolve_case_path};
use super::xterm;
use crate::support::TestDirectory;

/// The fragments that the error for each invalid model must contain: its location and its cause.
const EXPECTED_ERRORS: [(&str, &[&str]); 6] = [
    ("fig4_9_as_printed", &["coverage_criterion.ucit:", "`.`"]),
    ("fig4_13_as_printed", &["system_model.ucit:", "state"]),
    ("latin1.pict", &["latin1.pict:", "UTF-8"]),
    ("version-numbers.pict", &["version-numbers.pict:6:", "3.10", "IN"]),
    ("contradiction.pict", &["no test", " 6 │", " 8 │", " 9 │", "10 │"]),
    ("typo-parameter.pict", &["typo-parameter.pict:5:", "Oss", "`Os`"]),
];

#[test]
#[ignore = "needs UCIT_CASES"]
fn thesis_figures_give_expected_counts_and_optimal_suites() {
    check_each_row("cases/thesis/expected.csv", |row| {
        let model = ExternalCase::new(&resolve_case_path("cases/thesis").join(&row["case"]), &[]);
        if row["testable"] == "error" {
            return check_expected_error(&model, &row["case"]);
        }
        for engine in ["asp", "greedy"] {
            model.construct_verified_suite(&["--fast", "--engine", engine], row)?;
        }
        let size = model.construct_verified_suite(&[], row)?.len();
        ensure!(size.to_string() == row["smallest_suite"], "{size} tests");
        Ok(())
    });
}

#[test]
#[ignore = "needs UCIT_CASES"]
fn user_files_give_expected_counts_and_errors() {
    check_each_row("cases/users/expected.csv", |row| {
        let (file, path) = (&row["file"], resolve_case_path("cases/users").join(&row["file"]));
        let model = match row["strength"].as_str() {
            "edge" => ExternalCase::new(&path, &[]),
            "edge-pair" => ExternalCase::from_directives(&path, "load", "edges $<t: 2>$")?,
            "block" => ExternalCase::from_directives(
                &path,
                "preprocessor",
                "decision_coverage $<t: 1, kind: block>$",
            )?,
            strength => ExternalCase::new(&path, &["-t", strength]),
        };
        if row["testable"] == "error" {
            return check_expected_error(&model, file);
        }
        let tests = model.construct_verified_suite(&[], row)?;
        let step_count: usize =
            tests.iter().filter_map(|test| Some(test["path"].as_array()?.len() - 1)).sum();
        for (prefix, actual) in
            [("minimum ", tests.len()), ("fewest tests ", tests.len()), ("edge steps ", step_count)]
        {
            let rest = row["note"].split_once(prefix).map(|(_, rest)| rest);
            let expected = rest.and_then(|rest| rest.split([' ', ',', ';']).next());
            ensure!(
                expected.is_none_or(|expected| expected == actual.to_string()),
                "{prefix}is {actual}"
            );
        }
        let named = row["note"].split_once("untestable: ").map_or("", |(_, names)| names);
        let listed = model.run(&[0], "enumerate", &["--untestable"])?.stdout;
        for name in named.split_whitespace().filter(|&name| name != "none") {
            ensure!(listed.contains(name), "{name} is not among the untestable:\n{listed}");
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs UCIT_CASES"]
fn an_extended_model_keeps_its_suite_and_adds_three_tests() -> Result<()> {
    let old = resolve_case_path("cases/users/grow-v1.suite.tsv");
    let model = ExternalCase::new(&resolve_case_path("cases/users/grow-v2.pict"), &[]);
    let run = model.run(&[0], "construct", &["--extend", &old.to_string_lossy()])?;
    ensure!(run.stderr.contains("11 kept and 3 added"), "{}", run.stderr);
    Ok(())
}

#[test]
#[ignore = "needs UCIT_CASES"]
fn every_engine_gives_the_counts_of_the_studies() {
    let scratch = TestDirectory::new();
    check_each_row("records/thesis_configs.csv", |row| {
        let (file, mut path) =
            (&row["model"], resolve_case_path("models/thesis").join(&row["model"]));
        let is_array = !file.contains("_tests") && !file.ends_with(".json");
        if file.ends_with(".json") {
            path = xterm::convert_study(&path, &scratch.resolve_path(""))?;
        }
        let model = ExternalCase::new(&path, &["-t", &row["t"]]);
        // A sample of the entities keeps each of clingo's optimisations short.
        let engines = [&["auto"][..], &["greedy"], &["asp", "--max-entities", "100"]];
        for engine in engines.into_iter().chain(is_array.then_some(&["mfipog"][..])) {
            let arguments = [&["--fast", "--engine"], engine].concat();
            model
                .construct_verified_suite(&arguments, row)
                .with_context(|| format!("with {}", engine[0]))?;
        }
        Ok(())
    });
}

fn check_expected_error(model: &ExternalCase, name: &str) -> Result<()> {
    let entry = EXPECTED_ERRORS.iter().find(|entry| entry.0 == name);
    model.expect_error(entry.context("no entry in EXPECTED_ERRORS")?.1).map(drop)
}
