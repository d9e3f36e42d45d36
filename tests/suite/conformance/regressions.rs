//! Regression tests for small inputs on which a released version gave a wrong result or a spurious
//! error.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::case::{ExternalCase, check_each_row, resolve_case_path};
use super::records::{CsvRecord, read_records};
use crate::support::TestDirectory;

/// Cases for features that ucit does not have.
const UNSUPPORTED: &[&str] = &["open-counter.json", "retry.ucit", "lockout.ucit"];

#[test]
#[ignore = "needs UCIT_CASES"]
fn regression_cases_give_their_expected_results() {
    check_each_row("cases/regressions/expected.csv", |row| {
        if UNSUPPORTED.contains(&&*row["file"]) { Ok(()) } else { check_row(row) }
    });
}

fn check_row(row: &CsvRecord) -> Result<()> {
    let (file, strength) = (row["file"].as_str(), row["strength"].as_str());
    let path = resolve_case_path("cases/regressions").join(file);
    let options = if strength.is_empty() { Vec::new() } else { vec!["-t", strength] };
    let model = ExternalCase::new(&path, &options);
    let construct = |options| model.construct_verified_suite(options, row);
    match file {
        "chained-equality.ucit" => _ = model.expect_error(&["chained-equality.ucit:2:"])?,
        "trailing-comment.pict" => _ = model.expect_error(&["trailing-comment.pict:1:", "#"])?,
        "library-helper" => {
            _ = model.expect_error(&["system_model.ucit:", "team.ucit:3:", "`off/1`"])?
        }
        "empty-option.ucit" => _ = model.expect_error(&["empty-option.ucit:2:", "`size`"])?,
        "separators.ucit" => {
            model.expect_error(&[
                "separators.ucit:1:",
                "semicolon",
                "full-width",
                "typographic",
            ])?;
        }
        "pict-text.model" => {
            model.expect_error(&["--from pict"])?;
            ExternalCase::new(&path, &["--from", "pict"]).construct_verified_suite(&[], row)?;
        }
        "stale-value.pict" => {
            let message = model.expect_error(&["steam", "--allow-unknown-values"])?;
            ensure!(!message.contains("`ev`"), "{message}");
            ExternalCase::new(&path, &["--allow-unknown-values"])
                .construct_verified_suite(&[], row)?;
        }
        "c-default-flag/model.ucit" => {
            let untestable = model.run(&[0], "enumerate", &["--untestable"])?.stdout;
            ensure!(untestable.is_empty(), "{untestable}");
        }
        "c-push-macro/model.ucit" => {
            construct(&[])?;
            let entities = model.run(&[0], "enumerate", &[])?.stdout;
            ensure!(entities.contains("block(\"src/a.c:6\")"), "{entities}");
        }
        "c-spliced-name/model.ucit" => {
            let tests = construct(&[])?;
            let options = tests[0]["options"].as_object().context("the test has no options")?;
            ensure!(options.keys().eq(["FOO"]), "{options:?}");
        }
        "flags.ucit" => {
            construct(&[])?;
            let piped = model.run(&[0], "construct", &[])?.stdout;
            ensure!(piped.lines().any(|line| line.starts_with("-O2,")), "{piped}");
            let matrix = model.run(&[0], "construct", &["--format", "github"])?.parse_json();
            let jobs = matrix["include"].as_array().context("the matrix has no `include`")?;
            ensure!(!jobs.is_empty() && jobs.iter().all(|job| job["tls"].is_boolean()), "{matrix}");
        }
        "must-include/model.ucit" => {
            construct(&[])?;
            check_required_rows(&path)?;
        }
        "workflow.yml" => {
            construct(&[])?;
            let matrix = model.run(&[0], "construct", &["--format", "github"])?.parse_json();
            let jobs = matrix["include"].as_array().context("the matrix has no `include`")?;
            let has_right_port =
                |job: &Value| (job["database"] == "postgres") == (job["port"] == 5432);
            let mac_jobs = jobs.iter().filter(|job| job["platform"]["os"] == "macos-latest");
            ensure!(jobs.iter().all(has_right_port) && mac_jobs.count() == 1, "{matrix}");
        }
        "short-branch.ucit" => {
            ensure!(construct(&[])?.iter().any(|test| test["options"]["platform"] == "cli"));
        }
        "never-run.ucit" => {
            let tests = construct(&[])?;
            let runs = tests.iter().filter_map(|test| test["runs"].as_array()).flatten();
            let names = runs.filter_map(Value::as_str).sorted().dedup().collect_vec();
            ensure!(names == ["t", "u", "w", "z"], "{names:?}");
        }
        "thousands/model.ucit" => {
            construct(&[])?;
            let suite = path.with_file_name("suite.csv");
            let run = model.run(&[1, 2], "verify", &[&suite.to_string_lossy()])?;
            ensure!((run.stdout + &run.stderr).contains("1,000"));
        }
        _ => _ = construct(&[])?,
    }
    Ok(())
}

/// Adds each row of the `required.csv` beside `model_path` as a requirement, and checks that three
/// tests satisfy all of them.
fn check_required_rows(model_path: &Path) -> Result<()> {
    let mut rows = read_records(&model_path.with_file_name("required.csv"))?;
    rows.iter_mut().for_each(|row| row.retain(|_, value| value != "*"));
    let mut text = std::fs::read_to_string(model_path)?;
    for row in &rows {
        let mut cells = row.iter().sorted().map(|(option, value)| format!("{option} = {value}"));
        text += &format!("\n## configs.require $<'{}'>$ ##", cells.join(" and "));
    }
    let directory = TestDirectory::with_file("model.ucit", text);
    let model = ExternalCase::new(&directory.resolve_path("model.ucit"), &[]);
    let suite =
        model.run(&[0], "construct", &["--max-tests", "3", "--format", "json"])?.parse_json();
    let tests = suite["tests"].as_array().context("the suite has no tests")?;
    let is_satisfied = |row: &CsvRecord| {
        tests
            .iter()
            .any(|test| row.iter().all(|(option, value)| test["options"][option] == **value))
    };
    ensure!(tests.len() == 3 && rows.iter().all(is_satisfied), "{suite}");
    Ok(())
}
