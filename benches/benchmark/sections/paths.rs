//! Compares path-aware suites with the thesis, whose table cells are means over one or more graphs.

use std::fs;

use anyhow::{Result, anyhow};
use itertools::Itertools;

use crate::case::{BenchmarkCase, parse_number};
use crate::comparison::{ComparedValue, compute_mean, summarize_sizes};
use crate::records::CsvRecord;
use crate::runner::BenchmarkRunner;
use crate::section::{BenchmarkSection, CONSTRUCT, COUNT_ENTITIES};

pub const PATHS: BenchmarkSection = BenchmarkSection {
    name: "paths",
    title: "Sizes for the thesis's path-aware study",
    needs_data: true,
    run: compare_path_sizes,
};

fn compare_path_sizes(runner: &mut BenchmarkRunner) -> Result<()> {
    let native = |order: &str| format!("graph_theory.path_aware_{order}_order");
    let sizes = measure_cells(runner, "`graphs.graph_theory`", CONSTRUCT, native)?;
    runner.report.add_summary("Against the thesis's table cells", &summarize_sizes(sizes));
    let template = |order: &str| format!("graphs.graphs.{order}_order_t1_tuple_t2");
    measure_cells(runner, "`graphs.graphs`", COUNT_ENTITIES, template)?;
    Ok(())
}

/// Runs `command_line` on every graph, checks the mean entity count of each table cell, and
/// returns the cells' mean sizes. `format_directive` maps an order to the criterion's directive.
fn measure_cells(
    runner: &mut BenchmarkRunner,
    title: &str,
    command_line: &str,
    format_directive: fn(&str) -> String,
) -> Result<Vec<ComparedValue>> {
    let mut cells = Vec::new();
    for record in runner.read_records("thesis_paths")? {
        cells.push((build_cases(runner, &record, &format_directive(&record["order"]))?, record));
    }
    let all_cases = cells.iter().flat_map(|(cases, _)| cases.clone());
    let results = runner.measure_cases(title, command_line, all_cases);
    let find_measurement = |case: &BenchmarkCase| {
        results.iter().find_map(|(other, run)| (other.name == case.name).then_some(run))
    };
    let mut sizes = Vec::new();
    for (cases, record) in &cells {
        let runs: Option<Vec<_>> = cases.iter().map(find_measurement).collect();
        let Some(runs) = runs else { continue };
        let name = format_case_name(&record["group"], record);
        let actual = compute_mean(runs.iter().map(|run| run.entity_count));
        let expected = parse_number(record, "thesis_entities");
        // The thesis rounds its means to integers.
        if (actual - expected).abs() >= 0.5 {
            runner.record_failure(&name, &anyhow!("expected {expected} entities, got {actual}"));
        }
        let size = compute_mean(runs.iter().map(|run| run.test_count));
        sizes.push(ComparedValue::new(&name, size, parse_number(record, "thesis_size")));
    }
    Ok(sizes)
}

/// Builds one case per graph of the table cell `record`, with `directive` as the criterion.
fn build_cases(
    runner: &mut BenchmarkRunner,
    record: &CsvRecord,
    directive: &str,
) -> Result<Vec<BenchmarkCase>> {
    let strength = &record["t"];
    let suffix = format!("_p{}_v{}.ucit", record["params"], record["values"]);
    let files = runner.list_data_files("models/thesis/graphs")?;
    let graphs = files.iter().filter_map(|(file, path)| {
        let group = file.strip_prefix("group")?.strip_suffix(&suffix)?;
        group.starts_with(&record["group"]).then_some((group, path))
    });
    let graphs = graphs.collect_vec();
    let entity_count =
        if graphs.len() == 1 { parse_number(record, "thesis_entities") } else { f64::NAN };
    let criterion = format!("\n## {directive} $<t1: {strength}, t2: {strength}>$ ##\n");
    let mut cases = Vec::new();
    for (group, path) in graphs {
        let text = fs::read_to_string(path)? + &criterion;
        let path = runner.write_file(&format!("{directive}-{strength}-{group}{suffix}"), &text)?;
        let case = BenchmarkCase::from_file(format_case_name(group, record), &path)
            .with_entity_count(entity_count)
            .with_reference_size(parse_number(record, "thesis_size"));
        cases.push(case);
    }
    Ok(cases)
}

fn format_case_name(group: &str, record: &CsvRecord) -> String {
    let [inputs, values, order, strength] =
        ["params", "values", "order", "t"].map(|column| &record[column]);
    format!("group{group} p{inputs} v{values} {order} t={strength}")
}
