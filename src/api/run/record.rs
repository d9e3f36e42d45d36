//! The record of a test's run: each execution of its command, and its result.

use std::fmt;
use std::time::Duration;

use crate::api::test_values::Test;
use crate::problem::TestResult;

/// The exit status for a test that is skipped, as in `git bisect run`.
const SKIP_STATUS: i32 = 125;

/// The way in which a test's command terminated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Termination {
    /// The command exited with this status.
    Exit(i32),
    /// The command was terminated by the signal with this number.
    Signal(i32),
    /// The command was terminated after this timeout.
    Timeout(Duration),
}

/// One run of a test's command.
#[derive(Debug, Clone)]
pub struct Execution {
    /// The way in which the command terminated.
    pub termination: Termination,
    /// The command's standard output and standard error, interleaved.
    pub output: String,
    /// The wall time of the command.
    pub duration: Duration,
}

/// A test that has a result.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TestRecord {
    /// The one-based position in the suite, or in the order of running when locating faults.
    pub number: usize,
    /// The test that was executed.
    pub test: Test,
    /// The id of the test, as in a JSON suite.
    pub id: String,
    /// The values of the test on one line, truncated if it is long.
    pub description: String,
    /// The result of all executions together.
    pub result: TestResult,
    /// The executions in order, without the output of passing ones. Empty for a resumed result.
    pub executions: Vec<Execution>,
}

impl Termination {
    /// Converts to a result: status 0 is a pass, status 125 a skip, and any other termination a
    /// failure.
    pub fn to_result(self) -> TestResult {
        match self {
            Self::Exit(0) => TestResult::Pass,
            Self::Exit(SKIP_STATUS) => TestResult::Skip,
            _ => TestResult::Fail,
        }
    }
}

impl fmt::Display for Termination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(status) => write!(formatter, "exit status {status}"),
            Self::Signal(number) => write!(formatter, "terminated by signal {number}"),
            Self::Timeout(timeout) => write!(formatter, "timed out after {timeout:?}"),
        }
    }
}

impl TestRecord {
    /// Returns the first execution that failed.
    pub fn find_failure(&self) -> Option<&Execution> {
        self.executions
            .iter()
            .find(|execution| execution.termination.to_result() == TestResult::Fail)
    }
}

/// Formats as `FAIL test 3 (exit status 1): os=mac, tls=on`.
impl fmt::Display for TestRecord {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} test {}", self.result.as_str().to_uppercase(), self.number)?;
        match (self.find_failure(), self.executions.is_empty()) {
            (Some(failure), _) => write!(formatter, " ({})", failure.termination)?,
            (None, true) => write!(formatter, " (in an earlier run)")?,
            (None, false) => {}
        }
        write!(formatter, ": {}", self.description)
    }
}
