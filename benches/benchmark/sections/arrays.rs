//! Compares the sizes of uniform covering arrays with the best known sizes and with CAgen's.

use anyhow::Result;

use crate::case::{BenchmarkCase, parse_number, parse_shape};
use crate::comparison::{ComparedValue, summarize_sizes};
use crate::runner::BenchmarkRunner;
use crate::section::{BenchmarkSection, CONSTRUCT};

pub const ARRAYS: BenchmarkSection = BenchmarkSection {
    name: "arrays",
    title: "Sizes of unconstrained arrays",
    needs_data: true,
    run: compare_array_sizes,
};

fn compare_array_sizes(runner: &mut BenchmarkRunner) -> Result<()> {
    let best_records = runner.read_records("best_known_uniform")?;
    let (mut cases, mut cagen_sizes) = (Vec::new(), Vec::new());
    for record in runner.read_records("cagen_table1")? {
        let shape = parse_shape(&record);
        let best_record = best_records.iter().find(|best| parse_shape(best) == shape);
        let best_size = best_record.map_or(f64::NAN, |best| parse_number(best, "best_known_N"));
        let case = BenchmarkCase::from_shape(shape).with_reference_size(best_size);
        if runner.is_selected(&case.name) {
            cases.push(case);
            cagen_sizes.push(parse_number(&record, "rows"));
        }
    }
    let results = runner.compare_sizes("Against the best known sizes", CONSTRUCT, cases);
    let sizes = results.iter().zip(cagen_sizes).map(|((case, measurement), cagen_size)| {
        ComparedValue::new(&case.name, measurement.test_count, cagen_size)
    });
    runner.report.add_summary("Against CAgen's sizes", &summarize_sizes(sizes));
    Ok(())
}
