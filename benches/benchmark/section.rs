//! The definition of a benchmark section, and the command lines that sections share.

use anyhow::Result;

use crate::runner::BenchmarkRunner;

pub const CONSTRUCT: &str = "construct";
pub const CONSTRUCT_FAST: &str = "construct --fast";
pub const COUNT_ENTITIES: &str = "enumerate --count";

pub struct BenchmarkSection {
    /// Selects the section on the command line, and names its output file.
    pub name: &'static str,
    pub title: &'static str,
    /// Whether the section reads third-party models or records from the data directory.
    pub needs_data: bool,
    /// Measures the cases, and adds tables and summaries to the runner's report.
    pub run: fn(&mut BenchmarkRunner) -> Result<()>,
}
