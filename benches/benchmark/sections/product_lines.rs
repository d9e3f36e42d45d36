//! Measures first suites for generated UVL models and for real product lines.

use std::ops::Range;

use anyhow::Result;
use fastrand::Rng;

use crate::case::{BenchmarkCase, parse_number};
use crate::formatting::{format_count, format_megabytes, format_seconds};
use crate::generators::{SEED, format_lines};
use crate::runner::BenchmarkRunner;
use crate::section::{BenchmarkSection, CONSTRUCT_FAST};

pub const UVL: BenchmarkSection = BenchmarkSection {
    name: "uvl",
    title: "Generated UVL models",
    needs_data: false,
    run: measure_generated_models,
};

pub const PRODUCT_LINES: BenchmarkSection = BenchmarkSection {
    name: "product-lines",
    title: "Pairs of the concrete features of real product lines",
    needs_data: true,
    run: measure_product_lines,
};

/// The placement of `or`, `alternative` and cardinality groups. Nested groups multiply the suite's
/// size.
#[derive(Clone, Copy)]
enum ChoicePlacement {
    Leaves,
    EveryLevel,
}

const GENERATED_MODELS: [(&str, u32, ChoicePlacement); 4] = [
    ("600 features", 600, ChoicePlacement::Leaves),
    ("6,000 features", 6_000, ChoicePlacement::Leaves),
    ("600 features, nested choices", 600, ChoicePlacement::EveryLevel),
    ("1,500 features, nested choices", 1_500, ChoicePlacement::EveryLevel),
];
const FEATURES_PER_CONSTRAINT: u32 = 10;
const MAX_GROUP_SIZE: u32 = 8;
const GROUP_KEYWORDS: [&str; 8] =
    ["optional", "optional", "optional", "optional", "mandatory", "or", "alternative", "[1..2]"];
/// The number of leading `GROUP_KEYWORDS` that are `optional` or `mandatory`.
const NON_CHOICE_KEYWORD_COUNT: usize = 5;
/// The maximum pair count of a measured product line. Larger ones take minutes.
const MAX_PAIR_COUNT: f64 = 1e8;

fn measure_generated_models(runner: &mut BenchmarkRunner) -> Result<()> {
    runner.report.start_table(format!("`{CONSTRUCT_FAST}`"));
    for (name, feature_count, placement) in GENERATED_MODELS {
        if runner.is_selected(name) {
            let path = runner.write_file("model.uvl", &generate_uvl(feature_count, placement))?;
            let seconds = add_row(runner, &BenchmarkCase::from_file(name, &path));
            runner.report.add_summary(&format!("UVL model of {name}"), &format_seconds(seconds));
        }
    }
    Ok(())
}

fn measure_product_lines(runner: &mut BenchmarkRunner) -> Result<()> {
    runner.report.start_table(format!("`{CONSTRUCT_FAST}`"));
    for record in runner.read_records("product_lines")? {
        let (name, pair_count) = (&record["model"], parse_number(&record, "testable_pairs"));
        if runner.is_selected(name) && pair_count <= MAX_PAIR_COUNT {
            let path = runner.resolve_data_path("models/product_lines").join(name);
            add_row(runner, &BenchmarkCase::from_file(name, &path).with_entity_count(pair_count));
        }
    }
    Ok(())
}

/// Measures `case`, and returns its time in seconds.
fn add_row(runner: &mut BenchmarkRunner, case: &BenchmarkCase) -> f64 {
    let measurement = runner.measure_case(CONSTRUCT_FAST, case);
    runner.report.add_row(vec![
        ("Model", case.name.clone()),
        ("Entities", format_count(measurement.entity_count)),
        ("Tests", format_count(measurement.test_count)),
        ("Time", format_seconds(measurement.seconds)),
        ("Loading", format_seconds(measurement.load_seconds)),
        ("Memory", format_megabytes(measurement.megabytes)),
    ]);
    measurement.seconds
}

/// Returns a random tree with requires and excludes constraints. The root's children are optional,
/// so the root alone is always a valid configuration.
fn generate_uvl(feature_count: u32, placement: ChoicePlacement) -> String {
    let mut random = Rng::with_seed(SEED);
    let tree = generate_subtree(0..feature_count, placement, "\t", &mut random);
    let constraints = format_lines(0..feature_count / FEATURES_PER_CONSTRAINT, |_| {
        let [premise, conclusion] = [(); 2].map(|()| random.u32(1..feature_count));
        format!("\tF{premise} => {}F{conclusion}", if random.bool() { "!" } else { "" })
    });
    format!("features\n{tree}constraints\n{constraints}")
}

/// Returns the lines of `features`, the first of which is their root. Half of the inner features
/// are abstract.
fn generate_subtree(
    features: Range<u32>,
    placement: ChoicePlacement,
    indentation: &str,
    random: &mut Rng,
) -> String {
    let (root, descendant_count) = (features.start, features.len() as u32 - 1);
    if descendant_count == 0 {
        return format!("{indentation}F{root}\n");
    }
    let attributes = if random.bool() { " {abstract}" } else { "" };
    let child_count = random.u32(2..=MAX_GROUP_SIZE).min(descendant_count);
    let keyword_count = match placement {
        _ if root == 0 => 1,
        ChoicePlacement::Leaves if child_count < descendant_count => NON_CHOICE_KEYWORD_COUNT,
        _ => GROUP_KEYWORDS.len(),
    };
    let keyword = GROUP_KEYWORDS[random.usize(..keyword_count)];
    let get_child = |index: u32| root + 1 + descendant_count * index / child_count;
    let child_indentation = format!("{indentation}\t\t");
    let mut text = format!("{indentation}F{root}{attributes}\n{indentation}\t{keyword}\n");
    for index in 0..child_count {
        let subtree = get_child(index)..get_child(index + 1);
        text += &generate_subtree(subtree, placement, &child_indentation, random);
    }
    text
}
