//! The result of running one test.

use std::fmt;

/// The result of running a test. Only a passing test covers its entities.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TestResult {
    /// The test passed.
    Pass,
    /// The test failed or timed out.
    Fail,
    /// The test gave no pass or fail result.
    Skip,
    /// The test both passed and failed.
    Flaky,
}

impl TestResult {
    /// Returns the word that a suite file uses: `pass`, `fail`, `skip` or `flaky`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Skip => "skip",
            Self::Flaky => "flaky",
        }
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

/// The number of tests that have each result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ResultCounts {
    /// Tests with [`TestResult::Pass`].
    pub passed: usize,
    /// Tests with [`TestResult::Fail`].
    pub failed: usize,
    /// Tests with [`TestResult::Skip`].
    pub skipped: usize,
    /// Tests with [`TestResult::Flaky`].
    pub flaky: usize,
    /// Tests that have no result.
    pub not_run: usize,
}

impl ResultCounts {
    pub(crate) fn add_result(&mut self, result: Option<TestResult>) {
        *self.get_count_mut(result) += 1;
    }

    pub(crate) fn get_count_mut(&mut self, result: Option<TestResult>) -> &mut usize {
        match result {
            Some(TestResult::Pass) => &mut self.passed,
            Some(TestResult::Fail) => &mut self.failed,
            Some(TestResult::Skip) => &mut self.skipped,
            Some(TestResult::Flaky) => &mut self.flaky,
            None => &mut self.not_run,
        }
    }
}

/// Formats as `24 passed, 5 failed`, followed by the other counts that are not 0.
impl fmt::Display for ResultCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} passed, {} failed", self.passed, self.failed)?;
        [(self.flaky, "flaky"), (self.skipped, "skipped"), (self.not_run, "not run")]
            .into_iter()
            .filter(|&(count, _)| count > 0)
            .try_for_each(|(count, label)| write!(formatter, ", {count} {label}"))
    }
}
