//! Runs the binary on one external case, and iterates over tables of expected results.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::records::{self, CsvRecord};
use crate::support::{CommandResult, PROGRAM, TestDirectory};

/// A model with its command-line arguments, and a temporary working directory.
pub struct ExternalCase {
    scratch: TestDirectory,
    arguments: Vec<String>,
}

impl ExternalCase {
    pub fn new(path: &Path, options: &[&str]) -> Self {
        let options = options.iter().map(|&option| option.to_owned());
        let arguments = options.chain([path.display().to_string()]).collect();
        Self { scratch: TestDirectory::new(), arguments }
    }

    /// Creates a model that calls the directive `reader` on `path`, and then `criterion`.
    pub fn from_directives(path: &Path, reader: &str, criterion: &str) -> Result<Self> {
        let case = Self::new("model.ucit".as_ref(), &[]);
        let name = path.file_name().context("the path has no file name")?.to_string_lossy();
        case.scratch.write_file(&name, std::fs::read(path)?);
        let text = format!("## {reader} $<file: '{name}'>$ ##\n## {criterion} ##\n");
        case.scratch.write_file("model.ucit", text);
        Ok(case)
    }

    /// Runs `command` on the model, and fails unless it exits with one of `statuses`.
    pub fn run(&self, statuses: &[i32], command: &str, options: &[&str]) -> Result<CommandResult> {
        let mut process = self.scratch.create_command(PROGRAM);
        let run =
            CommandResult::from(process.arg(command).args(&self.arguments).args(options).output()?);
        ensure!(statuses.contains(&run.status), "{command}: status {}\n{}", run.status, run.stderr);
        Ok(run)
    }

    /// Constructs a suite and returns its tests. Both `construct` and `verify` must report complete
    /// coverage, of the row's `testable` count unless that is empty.
    pub fn construct_verified_suite(
        &self,
        options: &[&str],
        row: &CsvRecord,
    ) -> Result<Vec<Value>> {
        let run = self.run(&[0], "construct", &[options, &["--format", "json"]].concat())?;
        self.scratch.write_file("suite.json", &run.stdout);
        let verified = self.run(&[0], "verify", &["suite.json", "--format", "json"])?.parse_json();
        let (mut suite, expected) = (run.parse_json(), &row["testable"]);
        for counts in [&suite["entities"], &verified["entities"]] {
            let is_expected =
                expected.is_empty() || counts["testable"] == expected.parse::<u64>()?;
            ensure!(is_expected && counts["covered"] == counts["testable"], "{counts}");
        }
        Ok(serde_json::from_value(suite["tests"].take())?)
    }

    /// Fails unless `construct` rejects the model with a message that contains all of `fragments`.
    pub fn expect_error(&self, fragments: &[&str]) -> Result<String> {
        let run = self.run(&[2], "construct", &[])?;
        ensure!(run.stdout.is_empty(), "standard output is not empty");
        let missing = fragments.iter().filter(|&part| !run.stderr.contains(part)).collect_vec();
        ensure!(missing.is_empty(), "the message lacks {missing:?}:\n{}", run.stderr);
        Ok(run.stderr)
    }
}

/// Returns the absolute path of `relative_path` under `UCIT_CASES`.
pub fn resolve_case_path(relative_path: &str) -> PathBuf {
    let directory = std::env::var_os("UCIT_CASES").expect("UCIT_CASES must name a directory");
    std::path::absolute(directory).unwrap().join(relative_path)
}

/// Calls `check` on every row of the CSV `file`, and reports all failures together.
pub fn check_each_row(file: &str, check: impl Fn(&CsvRecord) -> Result<()>) {
    let rows = records::read_records(&resolve_case_path(file)).unwrap();
    assert!(!rows.is_empty());
    let describe_failure = |row: &CsvRecord| {
        let error = check(row).err()?;
        Some(format!("{:?}\n{error:#}\n", row.iter().sorted().collect_vec()))
    };
    let failures = rows.iter().filter_map(describe_failure).join("\n");
    assert!(failures.is_empty(), "{failures}");
}
