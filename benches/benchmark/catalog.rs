//! Builds benchmark cases from the third-party models and their recorded entity counts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::case::{BenchmarkCase, parse_number};
use crate::records::CsvRecord;
use crate::runner::BenchmarkRunner;

pub struct ModelCatalog {
    /// The testable entity count per model and strength, computed with a SAT solver.
    pub records: Vec<CsvRecord>,
    models_directory: PathBuf,
}

impl ModelCatalog {
    pub fn from_runner(runner: &BenchmarkRunner) -> Result<Self> {
        let records = runner.read_records("testable")?;
        Ok(Self { records, models_directory: runner.resolve_data_path("models") })
    }

    /// Builds the case for `file`, a path relative to `models/`. A CTWedge model uses the entity
    /// count of the equivalent ACTS model.
    pub fn build_case(&self, file: &str, strength: &str) -> BenchmarkCase {
        let key = get_acts_path(file);
        let mut records = self.records.iter();
        let record =
            records.find(|record| record["model"] == key && record["strength"] == strength);
        BenchmarkCase::from_file(get_file_stem(file), &self.models_directory.join(file))
            .with_strength(strength)
            .with_entity_count(record.map_or(f64::NAN, |record| parse_number(record, "testable")))
    }

    /// Builds the case for the model whose file stem is `name`.
    pub fn find_case(&self, name: &str, strength: &str) -> Result<BenchmarkCase> {
        let file = self.list_files("").find(|file| get_file_stem(file) == name);
        let file =
            file.with_context(|| format!("no entity count is recorded for model `{name}`"))?;
        Ok(self.build_case(file, strength))
    }

    /// Returns the distinct model paths that start with `prefix`.
    pub fn list_files(&self, prefix: &str) -> impl Iterator<Item = &str> {
        let files = self.records.iter().map(|record| record["model"].as_str()).unique();
        files.filter(move |file| file.starts_with(prefix))
    }
}

pub fn get_acts_path(ctwedge_path: &str) -> String {
    ctwedge_path.replace("/ctwedge/", "/acts/").replace(".ctw", ".txt")
}

pub fn get_file_stem(file: &str) -> String {
    Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
