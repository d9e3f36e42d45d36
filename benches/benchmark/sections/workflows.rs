//! Measures the time from a generated GitHub workflow to its `--fast` suite.

use anyhow::Result;
use itertools::Itertools;

use crate::case::BenchmarkCase;
use crate::formatting::{format_count, format_seconds};
use crate::generators::SEED;
use crate::runner::BenchmarkRunner;
use crate::section::{BenchmarkSection, CONSTRUCT_FAST};

pub const WORKFLOWS: BenchmarkSection = BenchmarkSection {
    name: "workflows",
    title: "A GitHub workflow to its `--fast` suite",
    needs_data: false,
    run: measure_workflows,
};

const TARGET_SECONDS: f64 = 0.05;
/// The axis count, and the number of values per axis, of each workflow.
const MATRIX_SHAPES: [(usize, usize); 3] = [(4, 3), (6, 4), (10, 5)];

fn measure_workflows(runner: &mut BenchmarkRunner) -> Result<()> {
    runner.report.start_table("Generated workflows");
    let (mut case_count, mut fast_count) = (0, 0);
    for (axis_count, value_count) in MATRIX_SHAPES {
        let name = format!("{axis_count} axes of {value_count} values");
        if !runner.is_selected(&name) {
            continue;
        }
        let text = generate_workflow(axis_count, value_count);
        let path = runner.write_file(&format!("workflow-{axis_count}.yml"), &text)?;
        let measurement =
            runner.measure_case(CONSTRUCT_FAST, &BenchmarkCase::from_file(&name, &path));
        case_count += 1;
        fast_count += usize::from(measurement.seconds <= TARGET_SECONDS);
        runner.report.add_row(vec![
            ("Matrix", name),
            ("Tests", format_count(measurement.test_count)),
            ("Time", format_seconds(measurement.seconds)),
        ]);
    }
    let label = format!("Workflows within {}", format_seconds(TARGET_SECONDS));
    runner.report.add_summary(&label, &format!("{fast_count} of {case_count}"));
    Ok(())
}

/// Returns a workflow whose first axis has records. For each axis it has one `exclude` entry, one
/// `include` entry that extends jobs, and one that adds a job.
fn generate_workflow(axis_count: usize, value_count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(SEED);
    let format_value = |axis: usize, value: usize| match axis {
        0 => format!("{{os: os{value}, bits: 64}}"),
        _ => format!("v{value}"),
    };
    let mut format_pair =
        |axis| format!("a{axis}: {}", format_value(axis, rng.usize(..value_count)));
    let (mut axes, mut exclusions, mut inclusions) = (Vec::new(), Vec::new(), Vec::new());
    for axis in 0..axis_count {
        let values = (0..value_count).map(|value| format_value(axis, value)).join(", ");
        axes.push(format!("a{axis}: [{values}]"));
        exclusions.push(format!(
            "- {{{}, {}}}",
            format_pair(axis),
            format_pair((axis + 1) % axis_count)
        ));
        inclusions.push(format!("- {{{}, port: {axis}}}", format_pair(axis)));
        inclusions.push(format!("- {{a{axis}: nightly, experimental: true}}"));
    }
    let matrix =
        [axes, vec!["exclude:".to_owned()], exclusions, vec!["include:".to_owned()], inclusions];
    let matrix = matrix.concat().iter().map(|line| format!("        {line}\n")).join("");
    format!("on: push\njobs:\n  test:\n    strategy:\n      matrix:\n{matrix}")
}
