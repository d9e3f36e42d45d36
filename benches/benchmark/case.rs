//! The input and the result of one benchmark run.

use std::path::Path;
use std::time::Duration;

use crate::process::ProcessResult;
use crate::records::CsvRecord;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(90);

/// The value count, column count and strength of a uniform covering array.
pub type ArrayShape = [u64; 3];

#[derive(Clone)]
pub struct BenchmarkCase {
    pub name: String,
    /// The strength option, if any, followed by the model's path or `--levels`.
    pub model_arguments: Vec<String>,
    /// The expected number of testable entities, if known. Zero means an unsatisfiable model.
    pub expected_entity_count: Option<u64>,
    /// If true, the built-in check is accepted when `ucit verify` times out.
    pub is_array: bool,
    /// The suite size to compare with, or NaN if there is none.
    pub reference_size: f64,
    /// A run that exceeds this duration is killed and counts as failed.
    pub timeout: Duration,
}

/// The result of a run. A value that was not measured is NaN, as is every value of a failed run.
#[derive(Clone)]
pub struct Measurement {
    pub test_count: f64,
    pub lower_bound: f64,
    pub entity_count: f64,
    pub seconds: f64,
    pub megabytes: f64,
    /// The part of `seconds` spent on parsing and grounding, from `--timings`.
    pub load_seconds: f64,
    pub engine: String,
    pub checked_by: &'static str,
}

impl BenchmarkCase {
    pub fn from_file(name: impl Into<String>, path: &Path) -> Self {
        Self::new(name.into(), vec![path.display().to_string()])
    }

    pub fn from_shape([value_count, column_count, strength]: ArrayShape) -> Self {
        let levels = format!("{value_count}^{column_count}");
        let tuple_count = (0..strength)
            .fold(1, |count, index| count * (column_count - index) * value_count / (index + 1));
        let case = Self::new(levels.clone(), vec!["--levels".into(), levels]);
        Self {
            expected_entity_count: Some(tuple_count),
            is_array: true,
            ..case.with_strength(strength)
        }
    }

    pub fn with_strength(mut self, strength: impl ToString) -> Self {
        self.name += &format!(" t={}", strength.to_string());
        self.model_arguments.insert(0, format!("-t{}", strength.to_string()));
        self
    }

    /// Sets the expected entity count, or clears it if `count` is NaN.
    pub fn with_entity_count(self, count: f64) -> Self {
        Self { expected_entity_count: count.is_finite().then_some(count as u64), ..self }
    }

    pub fn with_reference_size(self, reference_size: f64) -> Self {
        Self { reference_size, ..self }
    }

    pub fn with_timeout(self, seconds: u64) -> Self {
        Self { timeout: Duration::from_secs(seconds), ..self }
    }

    fn new(name: String, model_arguments: Vec<String>) -> Self {
        Self {
            name,
            model_arguments,
            expected_entity_count: None,
            is_array: false,
            reference_size: f64::NAN,
            timeout: DEFAULT_TIMEOUT,
        }
    }
}

impl Measurement {
    pub const FAILED: Self = Self {
        test_count: f64::NAN,
        lower_bound: f64::NAN,
        entity_count: f64::NAN,
        seconds: f64::NAN,
        megabytes: f64::NAN,
        load_seconds: f64::NAN,
        engine: String::new(),
        checked_by: "**failed**",
    };

    /// Returns a measurement with only the time and peak memory of `result`.
    pub fn from_process(result: &ProcessResult, checked_by: &'static str) -> Self {
        Self { seconds: result.seconds, megabytes: result.megabytes, checked_by, ..Self::FAILED }
    }
}

/// Returns the number in `column` of `record`, or NaN if the cell is empty or not numeric.
pub fn parse_number(record: &CsvRecord, column: &str) -> f64 {
    record[column].parse().unwrap_or(f64::NAN)
}

/// Returns the shape in the `v`, `k` and `t` columns of `record`.
pub fn parse_shape(record: &CsvRecord) -> ArrayShape {
    ["v", "k", "t"].map(|column| parse_number(record, column) as u64)
}
