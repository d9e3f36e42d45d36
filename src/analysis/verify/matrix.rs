//! A suite as a bit matrix, indexed both by test and by feature.

use itertools::Itertools;
use rayon::prelude::*;

use crate::base::bits::{BitSlice, count_words};
use crate::base::call_context::suspend_call;
use crate::problem::{FamilyShape, Feature, Problem, TestAssignment};

/// The number of words that a scan reads from a row at a time.
pub const CHUNK_WORDS: usize = 4;

pub struct SuiteMatrix<'a> {
    /// The number of tests that must cover each entity.
    pub index: usize,
    /// The tests, shuffled. Engines emit similar tests consecutively, which delays the early exit
    /// of a scan.
    pub tests: Vec<&'a TestAssignment>,
    /// The bit set of all tests.
    pub all_tests: Vec<u64>,
    /// For each test, `row_words` words with the features of the tuple families. One chunk of
    /// padding follows the last row.
    pub rows: Vec<u64>,
    pub row_words: usize,
    covering_sets: Vec<u64>,
}

impl<'a> SuiteMatrix<'a> {
    pub fn new(problem: &Problem, tests: &'a [TestAssignment], index: usize) -> Self {
        let features = 0..problem.feature_count as Feature;
        let mut tests: Vec<&TestAssignment> = if index > 1 {
            tests.iter().unique_by(|&test| test.to_key(features.len())).collect()
        } else {
            tests.iter().collect()
        };
        fastrand::Rng::with_seed(0).shuffle(&mut tests);

        let ends = problem.families.iter().filter_map(|family| match &family.shape {
            FamilyShape::Tuples { groups, .. } => groups.last().map(|group| group.end as usize),
            FamilyShape::Blocks(_) => None,
        });
        let row_words = count_words(ends.max().unwrap_or(0));
        let mut rows = vec![0; tests.len() * row_words + CHUNK_WORDS];
        if row_words > 0 {
            let _call = suspend_call();
            let pairs = rows.par_chunks_mut(row_words).zip(&tests).with_min_len(1 << 12);
            pairs.for_each(|(row, test)| row.copy_from_slice(&test.bits[..row_words]));
        }

        let mut all_tests = vec![0; count_words(tests.len())];
        let mut covering_sets = vec![0; features.len() * all_tests.len()];
        for (test_index, test) in tests.iter().enumerate() {
            all_tests[..].insert(test_index as u32);
            // Reading the contiguous copy has better cache locality than reading the tests.
            let is_full_row = row_words == count_words(features.len());
            let bits = if is_full_row { &rows[test_index * row_words..] } else { &test.bits[..] };
            bits.iter_ones_in(features.clone()).for_each(|feature| {
                covering_sets[feature as usize * all_tests.len() + test_index / 64] |=
                    1 << (test_index % 64);
            });
        }
        Self { index: index.max(1), tests, all_tests, rows, row_words, covering_sets }
    }

    /// Returns the tests that contain all of `features`.
    pub fn find_covering_tests(&self, features: &[Feature]) -> Vec<&'a TestAssignment> {
        let mut set = self.all_tests.clone();
        for &feature in features {
            set.iter_mut()
                .zip(self.get_covering_set(feature))
                .for_each(|(word, covering)| *word &= covering);
        }
        set.iter_ones().map(|test_index| self.tests[test_index as usize]).collect()
    }

    /// Returns the bit set of the tests that contain `feature`.
    #[inline]
    pub fn get_covering_set(&self, feature: Feature) -> &[u64] {
        &self.covering_sets[feature as usize * self.all_tests.len()..][..self.all_tests.len()]
    }
}
