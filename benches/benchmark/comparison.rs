//! Compares suite sizes and run times with a reference, counting wins, ties and losses.

use itertools::Itertools;

use crate::case::{BenchmarkCase, Measurement};
use crate::formatting::{
    format_count, format_difference, format_megabytes, format_ratio, format_seconds,
};
use crate::runner::BenchmarkRunner;

/// ucit's value and the reference value for one case. Lower is better.
pub struct ComparedValue {
    pub case_name: String,
    pub actual: f64,
    pub reference: f64,
}

pub type CaseResults = Vec<(BenchmarkCase, Measurement)>;

impl ComparedValue {
    pub fn new(case_name: &str, actual: f64, reference: f64) -> Self {
        Self { case_name: case_name.to_owned(), actual, reference }
    }

    fn compute_ratio(&self) -> f64 {
        self.actual / self.reference
    }
}

impl BenchmarkRunner {
    /// Runs `command_line` on the selected `cases`, and adds a table of the results.
    pub fn measure_cases(
        &mut self,
        title: &str,
        command_line: &str,
        cases: impl IntoIterator<Item = BenchmarkCase>,
    ) -> CaseResults {
        self.report.start_table(format!("{title}, `{command_line}`"));
        let cases = cases.into_iter().filter(|case| self.is_selected(&case.name)).collect_vec();
        let mut results = Vec::new();
        for case in cases {
            let measurement = self.measure_case(command_line, &case);
            self.report.add_row(vec![
                ("Case", case.name.clone()),
                ("Entities", format_count(measurement.entity_count)),
                ("Tests", format_count(measurement.test_count)),
                ("Reference", format_count(case.reference_size)),
                ("Lower bound", format_count(measurement.lower_bound)),
                ("Time", format_seconds(measurement.seconds)),
                ("Memory", format_megabytes(measurement.megabytes)),
                ("Engine", measurement.engine.clone()),
                ("Checked by", measurement.checked_by.to_owned()),
            ]);
            results.push((case, measurement));
        }
        results
    }

    /// Calls `measure_cases`, and summarizes the sizes against each case's `reference_size`.
    pub fn compare_sizes(
        &mut self,
        title: &str,
        command_line: &str,
        cases: impl IntoIterator<Item = BenchmarkCase>,
    ) -> CaseResults {
        let results = self.measure_cases(title, command_line, cases);
        let sizes = results.iter().map(|(case, measurement)| {
            ComparedValue::new(&case.name, measurement.test_count, case.reference_size)
        });
        let measurements = results.iter().map(|(_, measurement)| measurement);
        let optimal_count =
            measurements.clone().filter(|run| run.test_count == run.lower_bound).count();
        let max_seconds = measurements.map(|run| run.seconds).fold(f64::NAN, f64::max);
        let summary = format!(
            "{}; {optimal_count} of {} proved optimal; longest run {}",
            summarize_sizes(sizes),
            results.len(),
            format_seconds(max_seconds)
        );
        self.report.add_summary(&format!("{title}, `{command_line}`"), &summary);
        results
    }
}

/// Returns the win, tie and loss counts of `sizes`, the mean difference and the worst case.
pub fn summarize_sizes(sizes: impl IntoIterator<Item = ComparedValue>) -> String {
    summarize_values(sizes, |sizes, worst| {
        let smaller_count = sizes.iter().filter(|size| size.actual < size.reference).count();
        let larger_count = sizes.iter().filter(|size| size.actual > size.reference).count();
        format!(
            "{smaller_count} smaller, {} equal, {larger_count} larger; mean {}; worst {} ({} against {})",
            sizes.len() - smaller_count - larger_count,
            format_difference(compute_mean(sizes.iter().map(ComparedValue::compute_ratio))),
            worst.case_name,
            format_count(worst.actual),
            format_count(worst.reference)
        )
    })
}

/// Returns the geometric mean and range of the speedups in `times`, and the number of losses.
pub fn summarize_times(times: impl IntoIterator<Item = ComparedValue>) -> String {
    summarize_values(times, |times, worst| {
        let speedups = times.iter().map(|time| time.compute_ratio().recip());
        format!(
            "speedup {} (geometric mean), from {} to {}; slower on {}",
            format_ratio(compute_mean(speedups.clone().map(f64::ln)).exp()),
            format_ratio(worst.compute_ratio().recip()),
            format_ratio(speedups.fold(f64::NAN, f64::max)),
            times.iter().filter(|time| time.actual > time.reference).count()
        )
    })
}

pub fn compute_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = values.into_iter().collect_vec();
    values.iter().sum::<f64>() / values.len() as f64
}

/// Calls `describe` with the `values` that have both numbers and with the worst of them, and
/// prefixes the result with how many were compared.
fn summarize_values(
    values: impl IntoIterator<Item = ComparedValue>,
    describe: impl Fn(&[ComparedValue], &ComparedValue) -> String,
) -> String {
    let mut values = values.into_iter().collect_vec();
    let total_count = values.len();
    values.retain(|value| value.compute_ratio().is_finite());
    values.sort_by(|left, right| left.compute_ratio().total_cmp(&right.compute_ratio()));
    let prefix = format!("{} of {total_count} cases compared", values.len());
    match values.last() {
        Some(worst) => format!("{prefix}; {}", describe(&values, worst)),
        None => prefix,
    }
}
