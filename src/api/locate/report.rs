//! The findings of fault localization, as data, text and JSON.

use std::io::{self, Write};

use serde_json::json;

use super::batch::TestBatch;
use super::cause::Cause;
use crate::api::summary::format_name_list;
use crate::api::test_values::Test;
use crate::base::formatting::format_count;
use crate::problem::ResultCounts;

/// The results of a [`Locator`](crate::Locator) so far.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LocateReport {
    /// The confirmed causes, and then the best suspects for the other failures. Each group is in
    /// order of decreasing failure count. Empty unless a test has passed.
    pub causes: Vec<Cause>,
    /// The failing tests in which each combination within the strength also occurs in a passing test.
    pub unexplained: Vec<Test>,
    /// The tests that both passed and failed.
    pub flaky: Vec<Test>,
    /// The number of distinct tests with each result.
    pub counts: ResultCounts,
    /// The number of recorded results, including repetitions.
    pub run_count: usize,
    /// The maximum size of a cause.
    pub strength: usize,
}

impl LocateReport {
    /// Whether a test failed and none passed, so that no combination can be a suspect.
    pub fn has_only_failures(&self) -> bool {
        self.counts.passed == 0 && self.counts.failed > 0
    }

    /// Writes each cause with its details, as `ucit locate` prints it to standard output.
    pub fn write_text(&self, mut writer: impl Write) -> io::Result<()> {
        self.causes
            .iter()
            .try_for_each(|cause| writer.write_all(Self::format_cause(cause).as_bytes()))
    }

    /// Returns the lines that [`Self::write_text`] writes for `cause`.
    pub fn format_cause(cause: &Cause) -> String {
        let label = if cause.is_confirmed { "cause" } else { "suspect" };
        let mut text = format!(
            "{label}: {cause} (in {})\n",
            format_count(cause.failure_count, "failing test")
        );
        if !cause.tied.is_empty() {
            text += &format!("  tied by constraints to: {}\n", format_name_list(&cause.tied));
        }
        text.extend(cause.alternatives.iter().map(|alternative| format!("  or: {alternative}\n")));
        if cause.is_confirmed {
            text += &format!("  exclude it with: {}\n", cause.constraint);
        }
        text
    }

    /// Writes the output of `ucit locate --format json`.
    pub fn write_json(&self, next_tests: &TestBatch, mut writer: impl Write) -> io::Result<()> {
        let document = json!({
            "runs": self.run_count,
            "passed": self.counts.passed,
            "failed": self.counts.failed,
            "skipped": self.counts.skipped,
            "flaky": self.counts.flaky,
            "causes": self.causes,
            "unexplained": self.unexplained.len(),
            "next_tests": next_tests.count_tests(),
        });
        writeln!(writer, "{document:#}")
    }

    /// Returns the lines about the failures that have no cause, for standard error.
    pub fn format_summary(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.has_only_failures() {
            lines.push(
                "no test passed, so no combination is a suspect; check the test command itself"
                    .to_owned(),
            );
        }
        if !self.unexplained.is_empty() {
            lines.push(format!(
                "no combination of up to {} explains {}; try -t {}, or look for flaky tests",
                format_count(self.strength, "value"),
                format_count(self.unexplained.len(), "failing test"),
                self.strength + 1
            ));
        }
        if !self.flaky.is_empty() {
            lines.push(format!(
                "{} did not count as evidence",
                format_count(self.flaky.len(), "flaky test")
            ));
        }
        lines
    }
}
