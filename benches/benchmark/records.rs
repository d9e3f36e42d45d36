//! Reads the CSV files of expected values and published results.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};

/// One CSV row, as a map from column name to cell.
pub type CsvRecord = HashMap<String, String>;

pub fn read_records(path: &Path) -> Result<Vec<CsvRecord>> {
    csv::Reader::from_path(path)
        .and_then(|mut reader| reader.deserialize().collect())
        .with_context(|| format!("cannot read {}", path.display()))
}
