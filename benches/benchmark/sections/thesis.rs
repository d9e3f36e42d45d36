//! Compares suite sizes for Apache, MySQL and xterm with those in the thesis.

use anyhow::Result;

use crate::case::{BenchmarkCase, parse_number};
use crate::catalog::get_file_stem;
use crate::runner::BenchmarkRunner;
use crate::section::{BenchmarkSection, CONSTRUCT};
use crate::xterm;

pub const THESIS: BenchmarkSection = BenchmarkSection {
    name: "thesis",
    title: "Sizes for the thesis's configuration studies",
    needs_data: true,
    run: compare_study_sizes,
};

fn compare_study_sizes(runner: &mut BenchmarkRunner) -> Result<()> {
    let mut cases = Vec::new();
    for record in runner.read_records("thesis_configs")? {
        let file = &record["model"];
        let mut path = runner.resolve_data_path(&format!("models/thesis/{file}"));
        if file.ends_with(".json") {
            path = xterm::convert_study(&path, runner.temp_directory())?;
        }
        let case = BenchmarkCase::from_file(get_file_stem(file), &path)
            .with_strength(&record["t"])
            .with_entity_count(parse_number(&record, "testable"))
            .with_reference_size(parse_number(&record, "thesis_size"));
        cases.push(case);
    }
    runner.compare_sizes("Apache, MySQL and xterm", CONSTRUCT, cases);
    Ok(())
}
