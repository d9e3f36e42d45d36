//! Measures the time from a generated Cargo package to its suite.

use std::fmt::Write;
use std::fs;

use anyhow::Result;
use itertools::Itertools;

use crate::case::BenchmarkCase;
use crate::formatting::{format_count, format_seconds};
use crate::generators::SEED;
use crate::runner::BenchmarkRunner;
use crate::section::{BenchmarkSection, CONSTRUCT_FAST};

pub const MANIFEST: BenchmarkSection = BenchmarkSection {
    name: "manifest",
    title: "From a Cargo manifest to its suite",
    needs_data: false,
    run: measure_manifests,
};

const FEATURE_COUNTS: [usize; 3] = [20, 50, 200];
/// The number of functions in each feature's module, which gives about 16 kB.
const FUNCTIONS_PER_MODULE: usize = 100;

fn measure_manifests(runner: &mut BenchmarkRunner) -> Result<()> {
    runner.report.start_table(format!("`{CONSTRUCT_FAST}`"));
    fs::create_dir_all(runner.temp_directory().join("package/src"))?;
    for feature_count in FEATURE_COUNTS {
        let name = format!("{feature_count} features");
        if !runner.is_selected(&name) {
            continue;
        }
        let source_size = write_sources(runner, feature_count)?;
        let path = runner.write_file("package/Cargo.toml", &generate_manifest(feature_count)?)?;
        let result = runner.measure_case(CONSTRUCT_FAST, &BenchmarkCase::from_file(&name, &path));
        runner.report.add_row(vec![
            ("Package", name.clone()),
            ("Source bytes", format_count(source_size as f64)),
            ("Tests", format_count(result.test_count)),
            ("Time", format_seconds(result.seconds)),
            ("Loading", format_seconds(result.load_seconds)),
        ]);
        let label = format!("Time for a package with {name}");
        runner.report.add_summary(&label, &format_seconds(result.seconds));
    }
    Ok(())
}

/// Generates a manifest with `feature_count` features. Each feature enables up to two earlier ones,
/// and every fifth has an optional dependency.
fn generate_manifest(feature_count: usize) -> Result<String> {
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut features = "[features]\ndefault = [\"f0\", \"f1\"]\n".to_owned();
    let mut dependencies = "[dependencies]\n".to_owned();
    for index in 0..feature_count {
        let enabled_count = random.usize(..3).min(index);
        let mut elements =
            (0..enabled_count).map(|_| format!("f{}", random.usize(..index))).collect_vec();
        if index % 5 == 0 {
            elements.push(format!("dep:d{index}"));
            writeln!(dependencies, "d{index} = {{ version = \"1\", optional = true }}")?;
        }
        writeln!(features, "f{index} = {elements:?}")?;
    }
    Ok(format!("[package]\nname = \"generated\"\n{features}{dependencies}"))
}

/// Writes a module per feature, and a crate root in which the last two features exclude each other.
/// Returns the total size in bytes.
fn write_sources(runner: &mut BenchmarkRunner, feature_count: usize) -> Result<usize> {
    let (mut module, mut root) = (String::new(), String::new());
    for index in 0..FUNCTIONS_PER_MODULE {
        writeln!(module, "/// Returns the sum of `values`, plus {index}, as text with a label.")?;
        writeln!(module, "pub fn sum{index}(values: &[u32]) -> String {{")?;
        writeln!(module, "    format!(\"sum: {{}}\", values.iter().sum::<u32>() + {index})\n}}")?;
    }
    for index in 0..feature_count {
        writeln!(root, "#[cfg(feature = \"f{index}\")]\npub mod m{index};")?;
        runner.write_file(&format!("package/src/m{index}.rs"), &module)?;
    }
    let [first, second] = [feature_count - 2, feature_count - 1];
    writeln!(root, "#[cfg(all(feature = \"f{first}\", feature = \"f{second}\"))]")?;
    writeln!(root, "compile_error!(\"these features exclude each other\");")?;
    runner.write_file("package/src/lib.rs", &root)?;
    Ok(root.len() + feature_count * module.len())
}
