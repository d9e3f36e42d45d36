//! The features of a set of tests, as a bit matrix.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::base::bits::{BitSlice, count_words};
use crate::problem::{Feature, TestAssignment};

/// The features of one entity.
pub type Conjunction = smallvec::SmallVec<[Feature; 6]>;

/// The features processed by one 256-bit vector operation.
pub type FeatureChunk = [u64; CHUNK_WORDS];
pub const CHUNK_WORDS: usize = 4;

/// A test-by-feature bit matrix, stored both by row and by column. A test's row index, its *slot*,
/// never changes.
#[derive(Clone)]
pub struct CoverageMatrix {
    /// The number of tests that must cover each entity.
    pub(super) index: usize,
    feature_count: usize,
    pub(super) chunks_per_row: usize,
    pub(super) rows: Vec<FeatureChunk>,
    /// For each feature, the set of slots that contain it.
    pub(super) slots_by_feature: Vec<u64>,
    pub(super) active_slots: Vec<u64>,
}

impl CoverageMatrix {
    pub fn new(feature_count: usize, index: usize, tests: &[TestAssignment]) -> Self {
        let slot_words = count_words(tests.len()).max(1);
        let mut matrix = Self {
            index,
            feature_count,
            chunks_per_row: count_words(feature_count).div_ceil(CHUNK_WORDS).max(1),
            rows: Vec::new(),
            slots_by_feature: vec![0; feature_count * slot_words],
            active_slots: vec![0; slot_words],
        };
        tests.iter().for_each(|test| matrix.push(test));
        find_duplicate_tests(feature_count, index, tests).for_each(|slot| matrix.deactivate(slot));
        matrix
    }

    pub fn push(&mut self, test: &TestAssignment) {
        let slot = self.rows.len() / self.chunks_per_row;
        let word_count = self.active_slots.len();
        if slot == word_count * 64 {
            let widen = |set: &[u64]| [set, &vec![0; word_count.div_ceil(4)]].concat();
            self.slots_by_feature =
                self.slots_by_feature.chunks(word_count).flat_map(widen).collect();
            self.active_slots = widen(&self.active_slots);
        }
        self.rows.resize(self.rows.len() + self.chunks_per_row, FeatureChunk::default());
        self.active_slots[..].insert(slot as u32);
        test.bits
            .iter_ones_in(0..self.feature_count as Feature)
            .for_each(|feature| self.flip_feature(slot, feature));
    }

    pub fn deactivate(&mut self, slot: usize) {
        self.active_slots[..].remove(slot as u32);
    }

    pub fn flip_feature(&mut self, slot: usize, feature: Feature) {
        self.rows[slot * self.chunks_per_row..].as_flattened_mut().flip(feature);
        self.slots_by_feature[feature as usize * self.active_slots.len()..].flip(slot as u32);
    }

    #[inline]
    pub fn get_row(&self, slot: usize) -> &[u64] {
        self.rows[slot * self.chunks_per_row..][..self.chunks_per_row].as_flattened()
    }

    /// Returns the set of slots that contain `feature`, including inactive slots.
    #[inline]
    pub fn get_slots(&self, feature: Feature) -> &[u64] {
        &self.slots_by_feature[feature as usize * self.active_slots.len()..]
            [..self.active_slots.len()]
    }

    /// Returns the active slots that contain all of `features`.
    pub fn find_covering_slots(&self, features: &[Feature]) -> impl Iterator<Item = u32> {
        self.active_slots.iter().enumerate().flat_map(move |(word, &active)| {
            let slots = features
                .iter()
                .fold(active, |slots, &feature| slots & self.get_slots(feature)[word]);
            crate::base::bits::iter_word_ones(word, slots)
        })
    }

    /// Returns whether some active test has exactly the features in `bits`.
    pub fn contains_row(&self, bits: &[u64]) -> bool {
        let features: Vec<_> = bits.iter_ones_in(0..self.feature_count as Feature).collect();
        self.find_covering_slots(&features)
            .any(|slot| self.get_row(slot as usize).iter_ones().count() == features.len())
    }

    pub fn index(&self) -> usize {
        self.index
    }

    pub fn active_slots(&self) -> &[u64] {
        &self.active_slots
    }
}

/// Returns the slots of tests that equal an earlier test. They count only once if `index` exceeds
/// 1; otherwise the result is empty.
fn find_duplicate_tests(
    feature_count: usize,
    index: usize,
    tests: &[TestAssignment],
) -> impl Iterator<Item = usize> {
    let mut seen = FxHashSet::default();
    let compared = if index > 1 { tests } else { &[] };
    compared.iter().positions(move |test| !seen.insert(test.to_key(feature_count)))
}
