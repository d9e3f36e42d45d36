//! Builds the pair coverage heatmap: one row per value, or one per option in a large model.

use itertools::Itertools;
use serde::Serialize;

use crate::analysis::explain::EntityFormatter;
use crate::api::model::Model;
use crate::base::formatting::format_count;
use crate::generate::cover::CoverageMatrix;
use crate::problem::FeatureRange;
use crate::solver::testability::{TestabilityChecker, TestabilityResult};

/// The maximum number of heatmap rows, and of values in the options that they show.
const MAX_ROW_COUNT: usize = 60;
const MAX_VALUE_COUNT: usize = 1_500;

/// A lower triangular matrix: each row has one cell per heading of the preceding options.
#[derive(Serialize)]
pub struct PairHeatmap {
    by_value: bool,
    omitted_options: usize,
    headings: Vec<HeatmapHeader>,
    rows: Vec<HeatmapRow>,
}

#[derive(Serialize, Clone)]
struct HeatmapHeader {
    name: String,
    /// Whether this is the first value of its option.
    starts_option: bool,
}

#[derive(Serialize)]
struct HeatmapRow {
    heading: HeatmapHeader,
    cells: Vec<HeatmapCell>,
}

#[derive(Serialize)]
struct HeatmapCell {
    kind: &'static str,
    text: String,
    title: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum HeatmapGranularity {
    Value,
    Option,
}

pub fn build_heatmap(
    model: &Model,
    describer: &EntityFormatter,
    cover: &CoverageMatrix,
    oracle: &mut TestabilityChecker,
) -> Option<PairHeatmap> {
    let columns = &model.problem.layout.columns;
    let by_value = model.problem.layout.count_values() <= MAX_ROW_COUNT;
    let mut value_count = 0;
    let shown_columns = columns.iter().take(MAX_ROW_COUNT).take_while(|column| {
        value_count += column.values.len();
        value_count <= MAX_VALUE_COUNT
    });
    let shown_column_count = shown_columns.count();
    let build_axes = |column: usize| -> Vec<(HeatmapHeader, FeatureRange)> {
        let features = columns[column].features.clone();
        if !by_value {
            return vec![(
                HeatmapHeader {
                    name: model.spellings.headers[column].clone(),
                    starts_option: false,
                },
                features,
            )];
        }
        let heading = |value| HeatmapHeader {
            name: describer.format_value(value),
            starts_option: value == features.start,
        };
        features.clone().map(|value| (heading(value), value..value + 1)).collect()
    };
    let axes = (0..shown_column_count).map(build_axes).collect_vec();
    let granularity = if by_value { HeatmapGranularity::Value } else { HeatmapGranularity::Option };
    let mut rows = Vec::new();
    for (column, column_axes) in axes.iter().enumerate().skip(1) {
        for (heading, features) in column_axes {
            let cell = |(other, other_features): &(HeatmapHeader, FeatureRange)| {
                let name = format!("{}, {}", other.name, heading.name);
                build_cell(&name, other_features, features, granularity, cover, oracle)
            };
            rows.push(HeatmapRow {
                heading: heading.clone(),
                cells: axes[..column].iter().flatten().map(cell).collect(),
            });
        }
    }
    let headings = axes.split_last()?.1.iter().flatten().map(|axis| axis.0.clone()).collect();
    (!rows.is_empty()).then_some(PairHeatmap {
        by_value,
        omitted_options: columns.len() - shown_column_count,
        headings,
        rows,
    })
}

fn build_cell(
    name: &str,
    first_features: &FeatureRange,
    second_features: &FeatureRange,
    granularity: HeatmapGranularity,
    cover: &CoverageMatrix,
    oracle: &mut TestabilityChecker,
) -> HeatmapCell {
    let (mut test_count, mut covered_count, mut missing_count) = (0, 0, 0);
    for (first, second) in first_features.clone().cartesian_product(second_features.clone()) {
        let word_pairs = cover.get_slots(first).iter().zip(cover.get_slots(second));
        test_count = word_pairs.map(|(first, second)| (first & second).count_ones() as usize).sum();
        if test_count > 0 {
            covered_count += 1;
        } else if !matches!(
            oracle.check_testability(&[first, second]),
            TestabilityResult::Untestable(_)
        ) {
            missing_count += 1;
        }
    }
    let by_value = granularity == HeatmapGranularity::Value;
    let (kind, text, state) = match (covered_count, missing_count) {
        (0, 0) => ("never", String::new(), "impossible".to_owned()),
        (_, 0) if by_value => {
            ("full", test_count.to_string(), format!("in {}", format_count(test_count, "test")))
        }
        (_, 0) => {
            ("full", String::new(), format!("all {} covered", format_count(covered_count, "pair")))
        }
        _ if by_value => ("none", "0".to_owned(), "in no test".to_owned()),
        _ => {
            let kind = if covered_count == 0 { "none" } else { "some" };
            (
                kind,
                missing_count.to_string(),
                format!(
                    "{missing_count} of {} missing",
                    format_count(covered_count + missing_count, "pair")
                ),
            )
        }
    };
    HeatmapCell { kind, text, title: format!("{name}: {state}") }
}
