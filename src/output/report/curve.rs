//! Computes cumulative coverage as a function of the number of tests.

use crate::base::bits::count_words;
use crate::base::call_context::check_interrupt;
use crate::base::formatting::compute_percentage;
use crate::generate::cover::CoverageMatrix;
use crate::problem::{FamilyShape, FeatureRange, Problem};

const MAX_POINT_COUNT: usize = 400;

/// Returns, for each test, the number of entities that no earlier test covers.
pub fn count_newly_covered_entities(
    problem: &Problem,
    cover: &CoverageMatrix,
    test_count: usize,
) -> Vec<u64> {
    let mut counter = GainCounter { cover, gains: vec![0; test_count] };
    let all_tests = vec![!0; count_words(test_count)];
    for family in &problem.families {
        match &family.shape {
            FamilyShape::Tuples { groups, strength } => {
                counter.count_combinations(groups, *strength, &all_tests)
            }
            FamilyShape::Blocks(blocks) => blocks
                .iter()
                .for_each(|axes| counter.count_combinations(axes, axes.len(), &all_tests)),
        }
    }
    counter.gains
}

/// Returns the test count and coverage percentage of evenly spaced prefixes of the suite.
pub fn sample_curve_points(gains: &[u64], entity_count: u64) -> Vec<(usize, f64)> {
    let stride = gains.len().div_ceil(MAX_POINT_COUNT).max(1);
    let prefixes = gains.chunks(stride).scan((0, 0), |(test_count, covered_count), chunk| {
        (*test_count, *covered_count) =
            (*test_count + chunk.len(), *covered_count + chunk.iter().sum::<u64>());
        Some((*test_count, compute_percentage(*covered_count, entity_count)))
    });
    std::iter::once((0, 0.0)).chain(prefixes).collect()
}

struct GainCounter<'a> {
    cover: &'a CoverageMatrix,
    gains: Vec<u64>,
}

impl GainCounter<'_> {
    /// Enumerates the feature combinations from `size` of `axes`. `test_set` is the bitset of the
    /// tests that have all features chosen so far.
    fn count_combinations(&mut self, axes: &[FeatureRange], size: usize, test_set: &[u64]) {
        check_interrupt();
        let mut remaining_tests = Vec::new();
        for (axis_index, axis) in axes.iter().enumerate().take(axes.len() + 1 - size) {
            for feature in axis.clone() {
                let intersection = test_set
                    .iter()
                    .zip(self.cover.get_slots(feature))
                    .map(|(first, second)| first & second);
                let Some((index, word)) =
                    intersection.clone().enumerate().find(|&(_, word)| word != 0)
                else {
                    continue;
                };
                if size == 1 {
                    self.gains[index * 64 + word.trailing_zeros() as usize] += 1;
                } else {
                    remaining_tests.clear();
                    remaining_tests.extend(intersection);
                    self.count_combinations(&axes[axis_index + 1..], size - 1, &remaining_tests);
                }
            }
        }
    }
}
