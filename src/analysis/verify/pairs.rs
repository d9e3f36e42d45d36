//! Finds the uncovered tuples that extend a prefix by two features.
//!
//! A tile has one bit per uncovered pair. Each test that contains the prefix clears its row from
//! the tile rows of its features. A tile of 64 features by one chunk fits in the L1 cache, and its
//! scan stops once it is all zero.

use std::hint::black_box;
use std::ops::ControlFlow;

use super::entity_word::{EntityWord, EntityWordSink};
use super::matrix::{CHUNK_WORDS, SuiteMatrix};
use super::partitions::TupleGroups;
use super::tuning::{MAX_CACHED_WORDS, MIN_BATCH_SIZE, PREFETCH_ROW_COUNT};
use crate::base::bits::{BitSlice, build_range_mask, iter_word_ones, to_word_range};
use crate::problem::{Feature, FeatureRange};

/// For each of up to 64 features, the features of one chunk that no test so far pairs it with.
type PairTile = [[u64; CHUNK_WORDS]; 64];

pub struct PairScanner {
    tile: Box<PairTile>,
    /// The first `collected_count` elements are indices of tests that contain the prefix.
    tests: Vec<u32>,
    collected_count: usize,
    /// The number of words of the test set that have been decoded into `tests`.
    words_read: usize,
}

impl Default for PairScanner {
    fn default() -> Self {
        Self {
            tile: Box::new([[0; CHUNK_WORDS]; 64]),
            tests: Vec::new(),
            collected_count: 0,
            words_read: 0,
        }
    }
}

impl PairScanner {
    /// Passes to `sink` the uncovered tuples that extend `prefix` by one of `candidates` and one
    /// further feature, and returns the number of tuples examined. The intersection of `sets` is
    /// the set of tests that contain `prefix`.
    pub fn scan_uncovered(
        &mut self,
        matrix: &SuiteMatrix,
        groups: &TupleGroups,
        prefix: &mut Vec<Feature>,
        candidates: FeatureRange,
        sets: [&[u64]; 2],
        sink: &mut EntityWordSink,
    ) -> ControlFlow<(), u64> {
        (self.collected_count, self.words_read) = (0, 0);
        let position = prefix.len() + 1;
        let mut examined_count = 0;
        let get_successors = |feature| groups.get_successors(feature, position);
        let mut end = candidates.end;
        while end > candidates.start {
            // A tile of whole groups has the same feature count in every test, which helps branch
            // prediction.
            let min_feature = candidates.start.max(end.saturating_sub(64));
            let boundary = if min_feature > candidates.start {
                get_successors(min_feature - 1).start
            } else {
                min_feature
            };
            let features = if boundary < end { boundary..end } else { min_feature..end };
            end = features.start;
            examined_count +=
                features.clone().map(|feature| get_successors(feature).len() as u64).sum::<u64>();
            let successors = get_successors(features.start);
            for chunk in to_word_range(&successors).step_by(CHUNK_WORDS) {
                let end_mask = get_suffix_mask(successors.end, chunk);
                for (feature, uncovered_row) in features.clone().zip(self.tile.iter_mut()) {
                    let start_mask = get_suffix_mask(get_successors(feature).start, chunk);
                    *uncovered_row = std::array::from_fn(|lane| start_mask[lane] & !end_mask[lane]);
                }
                for bit in iter_word_ones(
                    0,
                    clear_covered_pairs(self, matrix, sets, groups, features.clone(), chunk),
                ) {
                    let feature = features.start + bit;
                    prefix.push(feature);
                    let uncovered_row = (chunk..).zip(self.tile[bit as usize]);
                    for (word, uncovered) in uncovered_row.filter(|&(_, uncovered)| uncovered != 0)
                    {
                        let entities = build_range_mask(word, &get_successors(feature));
                        sink(&EntityWord {
                            block: 0,
                            prefix,
                            word: Some(word),
                            entities,
                            uncovered,
                        })?;
                    }
                    prefix.pop();
                }
            }
        }
        ControlFlow::Continue(examined_count)
    }

    /// Decodes the intersection of both sets into `self.tests` until it has `target_count` tests or
    /// is exhausted. The loops avoid data-dependent branches.
    #[inline(always)]
    fn collect_tests(&mut self, [left, right]: [&[u64]; 2], target_count: usize) {
        const WORDS_PER_PASS: usize = 64;
        let mut collected_count = self.collected_count;
        while collected_count < target_count && self.words_read < left.len() {
            let span = self.words_read..left.len().min(self.words_read + WORDS_PER_PASS);
            let (left, right) = (&left[span.clone()], &right[span.clone()]);
            self.tests.resize(self.tests.len().max(collected_count + (span.len() + 1) * 64), 0);
            let occupied = (0..span.len())
                .map(|offset| u64::from(left[offset] & right[offset] != 0) << offset);
            for offset in iter_word_ones(0, occupied.fold(0, |set, bit| set | bit)) {
                let mut intersection = left[offset as usize] & right[offset as usize];
                let first = (span.start as u32 + offset) * 64;
                let slots = self.tests[collected_count..].as_chunks_mut::<4>().0;
                collected_count += intersection.count_ones() as usize;
                for slots in slots {
                    for slot in slots {
                        *slot = first.wrapping_add(intersection.trailing_zeros());
                        intersection &= intersection.wrapping_sub(1);
                    }
                    if intersection == 0 {
                        break;
                    }
                }
            }
            self.words_read = span.end;
        }
        self.collected_count = collected_count;
    }
}

/// Returns the mask of the features from `first` on, in the chunk that starts at word `chunk`.
#[inline(always)]
fn get_suffix_mask(first: Feature, chunk: usize) -> [u64; CHUNK_WORDS] {
    static SUFFIX_MASKS: [[u64; CHUNK_WORDS]; CHUNK_WORDS * 64 + 1] = {
        let mut sets = [[0; CHUNK_WORDS]; CHUNK_WORDS * 64 + 1];
        let mut bit = CHUNK_WORDS * 64;
        while bit > 0 {
            bit -= 1;
            sets[bit] = sets[bit + 1];
            sets[bit][bit / 64] |= 1 << (bit % 64);
        }
        sets
    };
    SUFFIX_MASKS[(first as usize).saturating_sub(chunk * 64).min(CHUNK_WORDS * 64)]
}

/// Clears the covered pairs from the tile of `features`, and returns the bit set of the tile rows
/// that still have an uncovered pair.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn clear_covered_pairs(
    pairs: &mut PairScanner,
    matrix: &SuiteMatrix,
    sets: [&[u64]; 2],
    groups: &TupleGroups,
    features: FeatureRange,
    chunk: usize,
) -> u64 {
    let (word, shift) = (features.start as usize / 64, features.start % 64);
    let (rows, is_large) = (&matrix.rows[..], matrix.rows.len() > MAX_CACHED_WORDS);
    let (mut processed_count, mut open_row_count, mut active_row_count) =
        (0, features.len(), features.len());
    loop {
        let target_count = processed_count + MIN_BATCH_SIZE.max(processed_count / 3);
        pairs.collect_tests(sets, target_count);
        let (tile, feature_bits) = (&mut *pairs.tile, shift..shift + active_row_count as u32);
        let tests = &pairs.tests[processed_count..target_count.min(pairs.collected_count)];
        for (batch_index, &test) in tests.iter().enumerate() {
            if is_large && batch_index % PREFETCH_ROW_COUNT == 0 {
                // A loop that only loads lets the CPU overlap the cache misses.
                let upcoming = tests[batch_index..].iter().take(PREFETCH_ROW_COUNT);
                let starts = upcoming.map(|&test| test as usize * matrix.row_words);
                black_box(starts.fold(0, |any, start| {
                    any | rows[start + word] | rows[start + chunk + CHUNK_WORDS - 1]
                }));
            }
            let start = test as usize * matrix.row_words;
            let row: [u64; CHUNK_WORDS] = *rows[start + chunk..].first_chunk().expect("padded");
            let mut present = rows[start + word..][..2].extract_word(&feature_bits);
            while present != 0 {
                let uncovered_row = &mut tile[present.trailing_zeros() as usize];
                *uncovered_row = std::array::from_fn(|lane| uncovered_row[lane] & !row[lane]);
                present &= present - 1;
            }
        }
        let is_zero = |uncovered_row: &[u64; CHUNK_WORDS]| {
            uncovered_row.iter().fold(0, |any, word| any | word) == 0
        };
        // The last features have the fewest successors, so their rows become zero first.
        open_row_count -= tile[..open_row_count]
            .iter()
            .rev()
            .take_while(|uncovered_row| is_zero(uncovered_row))
            .count();
        if open_row_count == 0 || pairs.collected_count < target_count {
            return (0..open_row_count)
                .fold(0, |set, bit| set | u64::from(!is_zero(&tile[bit])) << bit);
        }
        let end = groups.get_successors(features.start + open_row_count as u32 - 1, 0).start;
        active_row_count = active_row_count.min((end - features.start) as usize);
        processed_count = target_count;
    }
}
