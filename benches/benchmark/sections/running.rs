//! Measures the time that `ucit run` adds to each test, against starting the same command directly.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::process::run_once;
use crate::runner::BenchmarkRunner;
use crate::section::BenchmarkSection;

pub const RUNNING: BenchmarkSection = BenchmarkSection {
    name: "running",
    title: "Overhead of `ucit run` per test",
    needs_data: false,
    run: measure_overhead,
};

/// Models of 10, 100 and 1,000 options, as arguments of `--levels`.
const LEVELS: [&str; 3] = ["30^10", "12^100", "7^1000"];
const TIMEOUT: Duration = Duration::from_secs(300);

fn measure_overhead(runner: &mut BenchmarkRunner) -> Result<()> {
    runner.report.start_table(
        "`run --fast --results FILE --junit FILE -- true {p0}`, including construction",
    );
    let mut max_overhead = 0.0_f64;
    for levels in LEVELS {
        if !runner.is_selected(levels) {
            continue;
        }
        let results_path = runner.temp_directory().join(format!("results-{levels}.csv"));
        let mut command = runner.build_command(&runner.executable);
        command.args(["run", "--fast", "--format", "json", "--levels", levels]);
        command
            .arg("--results")
            .arg(results_path)
            .arg("--junit")
            .arg(runner.temp_directory().join("junit.xml"));
        let output_path = runner.get_output_path();
        let process = run_once(command.args(["--", "true", "{p0}"]), &output_path, TIMEOUT)?
            .require_status(0)?;
        let summary: serde_json::Value = serde_json::from_slice(&std::fs::read(output_path)?)?;
        let run_count = summary["runs"].as_u64().context("the summary has no `runs`")?;
        let total = 1e3 * process.seconds / run_count as f64;
        let baseline = measure_direct_start(run_count)?;
        max_overhead = max_overhead.max(total - baseline);
        runner.report.add_row(vec![
            ("Case", levels.to_owned()),
            ("Tests", run_count.to_string()),
            ("Per test", format!("{total:.2} ms")),
            ("Command alone", format!("{baseline:.2} ms")),
            ("Overhead", format!("{:.2} ms", total - baseline)),
        ]);
    }
    runner.report.add_summary("Largest overhead per test", &format!("{max_overhead:.2} ms"));
    Ok(())
}

/// Returns the mean wall time of `true` over `run_count` runs, in milliseconds.
fn measure_direct_start(run_count: u64) -> Result<f64> {
    let start_time = Instant::now();
    for _ in 0..run_count {
        ensure!(Command::new("true").status()?.success(), "`true` failed");
    }
    Ok(1e3 * start_time.elapsed().as_secs_f64() / run_count as f64)
}
