//! The engine's columns: sorted by descending size, without dead values or redundant options.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use crate::base::bits::BitSlice;
use crate::problem::{Feature, Problem};
use crate::solver::testability::ExclusionTable;

/// A value of a column. Values are numbered consecutively across columns, in the engine's column
/// order.
pub type Value = u32;

pub struct ColumnOrder {
    /// The first value of each column, followed by the total value count.
    starts: Vec<Value>,
    /// The index of each column in the layout.
    pub sources: Vec<usize>,
    column_by_value: Vec<u32>,
    /// The feature of each value.
    pub features: Vec<Feature>,
}

impl ColumnOrder {
    pub fn new(problem: &Problem, exclusions: &ExclusionTable, strength: usize) -> Self {
        let layout = &problem.layout.columns;
        let is_live = |&feature: &Feature| !exclusions.dead_features().has_bit(feature);
        let live =
            layout.iter().map(|column| column.features.clone().filter(is_live).collect_vec());
        let live = live.collect_vec();
        let mut sources =
            (0..layout.len()).filter(|&source| !live[source].is_empty()).collect_vec();
        let excluded = |&value: &Feature| {
            let pairs =
                exclusions.get_excluded_features(value).iter().zip(exclusions.dead_features());
            pairs.map(|(excluded, dead)| (excluded & !dead).count_ones()).sum::<u32>()
        };
        // Mutually exclusive options behave like one large option, so they are also placed early.
        sources.sort_by_cached_key(|&source| {
            Reverse((live[source].len(), live[source].iter().map(excluded).max()))
        });

        let redundant = find_redundant_options(problem, exclusions, &live, &sources);
        let essential = |source: &usize| !redundant[*source];
        let mandatory =
            sources.iter().filter(|&source| essential(source) && !layout[*source].is_optional);
        // A tuple with a redundant option is implied by a shorter tuple, which must be extensible
        // to t columns.
        if mandatory.count() >= strength {
            sources.retain(essential);
        }

        let (mut starts, mut column_by_value, mut features) = (vec![0], Vec::new(), Vec::new());
        for (column, &source) in sources.iter().enumerate() {
            features.extend(&live[source]);
            column_by_value.resize(features.len(), column as u32);
            starts.push(features.len() as Value);
        }
        Self { starts, sources, column_by_value, features }
    }

    pub fn len(&self) -> usize {
        self.sources.len()
    }

    #[inline]
    pub fn get_values(&self, column: usize) -> Range<Value> {
        self.starts[column]..self.starts[column + 1]
    }

    #[inline]
    pub fn get_column(&self, value: Value) -> usize {
        self.column_by_value[value as usize] as usize
    }

    /// Returns all values of the column that contains `value`.
    #[inline]
    pub fn get_sibling_values(&self, value: Value) -> Range<Value> {
        self.get_values(self.get_column(value))
    }
}

/// Marks each option that has one live value, or whose value is determined by an unmarked option.
fn find_redundant_options(
    problem: &Problem,
    exclusions: &ExclusionTable,
    live: &[Vec<Feature>],
    order: &[usize],
) -> Vec<bool> {
    let layout = &problem.layout.columns;
    let end = layout.last().map_or(0, |column| column.features.end);
    let mut redundant = vec![false; layout.len()];
    let mut is_determinant = vec![false; layout.len()];
    for &determinant in order.iter().filter(|&&source| !layout[source].is_optional) {
        redundant[determinant] |= live[determinant].len() == 1;
        if redundant[determinant] {
            continue;
        }
        is_determinant[determinant] = true;
        let is_determined = |other: usize| {
            live[determinant].iter().all(|&value| {
                let excluded = exclusions.get_excluded_features(value);
                live[other].iter().filter(|&&feature| !excluded.has_bit(feature)).nth(1).is_none()
            })
        };
        let excluded = exclusions.get_excluded_features(live[determinant][0]).iter_ones_in(0..end);
        let affected = excluded
            .filter(|&feature| !exclusions.dead_features().has_bit(feature))
            .map(|feature| problem.layout.find_column_index(feature));
        for other in affected.dedup() {
            redundant[other] |=
                !is_determinant[other] && !layout[other].is_optional && is_determined(other);
        }
    }
    redundant
}
