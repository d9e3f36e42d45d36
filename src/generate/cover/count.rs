//! Counts the tests that contain a prefix of features together with each possible last feature.
//!
//! For a few last features, it intersects each one's test set with that of the prefix. For more, it
//! sums the rows of the tests that contain the prefix, 256 features at a time.

use std::ops::ControlFlow;

use super::matrix::{CHUNK_WORDS, CoverageMatrix, FeatureChunk};
use super::scope::{EntityBatch, ScanScope};
use crate::base::bits::{BitSlice, build_range_mask, iter_word_ones, to_word_range};
use crate::problem::{Feature, FeatureRange};

/// Maximum number of last features that are counted individually. With more, summing rows is
/// cheaper.
const MAX_INDIVIDUAL_FEATURES: u32 = 4;

#[derive(Default)]
pub struct PrefixCounter {
    /// The slots included in the count, and the subset of them that contains the prefix.
    active_slots: Vec<u64>,
    prefix_slots: Vec<u64>,
    covering_slots: Vec<u32>,
    planes: Vec<FeatureChunk>,
    includes_tight: bool,
}

impl PrefixCounter {
    pub fn reset(&mut self, matrix: &CoverageMatrix, scope: ScanScope) {
        self.includes_tight = scope.includes_tight;
        self.active_slots.clone_from(&matrix.active_slots);
        scope.excluded_slot.inspect(|&slot| self.active_slots[..].remove(slot as u32));
        self.prefix_slots.resize(self.active_slots.len(), 0);
    }

    /// Calls `visit` on the undercovered and tight entities that consist of `prefix` and a feature
    /// in both `range` and `within`.
    #[inline(always)]
    pub fn count_entities(
        &mut self,
        matrix: &CoverageMatrix,
        prefix: &[Feature],
        last_features @ (range, within): (&FeatureRange, &[u64]),
        work: &mut u64,
        visit: &mut impl FnMut(&EntityBatch) -> bool,
    ) -> ControlFlow<()> {
        let window = (range.len() <= 64)
            .then(|| if range.is_empty() { 0 } else { within.extract_word(range) });
        if window == Some(0) {
            return ControlFlow::Continue(());
        }
        let word_count = self.active_slots.len();
        for (word, (slots, &active_slots)) in
            self.prefix_slots.iter_mut().zip(&self.active_slots).enumerate()
        {
            let covering_slots = prefix
                .iter()
                .map(|&feature| matrix.slots_by_feature[feature as usize * word_count + word]);
            *slots =
                covering_slots.fold(active_slots, |slots, covering_slots| slots & covering_slots);
        }
        *work += 12 + word_count as u64;
        match window.filter(|last_features| last_features.count_ones() <= MAX_INDIVIDUAL_FEATURES) {
            Some(last_features) => {
                for last in iter_word_ones(0, last_features) {
                    *work += 2 + word_count as u64;
                    self.count_by_feature(matrix, prefix, range.start + last, visit)?;
                }
                ControlFlow::Continue(())
            }
            None => self.count_by_rows(matrix, prefix, last_features, work, visit),
        }
    }

    #[inline(always)]
    fn count_by_feature(
        &mut self,
        matrix: &CoverageMatrix,
        prefix: &[Feature],
        last: Feature,
        visit: &mut impl FnMut(&EntityBatch) -> bool,
    ) -> ControlFlow<()> {
        let intersection = self
            .prefix_slots
            .iter()
            .zip(matrix.get_slots(last))
            .map(|(slots, feature_slots)| slots & feature_slots);
        let (mut count, threshold) = (0, matrix.index + usize::from(self.includes_tight));
        for (word, slots) in intersection.clone().enumerate() {
            count += slots.count_ones() as usize;
            // Testing the threshold after every word would be an unpredictable branch.
            if word % 8 == 7 && count >= threshold {
                break;
            }
        }
        if count >= threshold {
            return ControlFlow::Continue(());
        } else if self.includes_tight {
            collect_members(intersection, &mut self.covering_slots);
        }
        let bit = 1 << (last % 64);
        let (undercovered, tight) = if count < matrix.index { (bit, 0) } else { (0, bit) };
        to_control_flow(visit(&EntityBatch {
            prefix,
            covering_slots: &self.covering_slots,
            word: last as usize / 64,
            undercovered,
            tight,
        }))
    }

    #[inline(always)]
    fn count_by_rows(
        &mut self,
        matrix: &CoverageMatrix,
        prefix: &[Feature],
        (range, within): (&FeatureRange, &[u64]),
        work: &mut u64,
        visit: &mut impl FnMut(&EntityBatch) -> bool,
    ) -> ControlFlow<()> {
        let Self { prefix_slots: slots, covering_slots, planes, includes_tight, .. } = self;
        collect_members(slots.iter().copied(), covering_slots);
        *work += covering_slots.len() as u64;
        let word_range = to_word_range(range);
        for chunk in word_range.start / CHUNK_WORDS..word_range.end.div_ceil(CHUNK_WORDS) {
            let first_word = chunk * CHUNK_WORDS;
            let mut candidates = FeatureChunk::default();
            for word in
                word_range.start.max(first_word)..word_range.end.min(first_word + CHUNK_WORDS)
            {
                candidates[word - first_word] = within[word] & build_range_mask(word, range);
            }
            let rows = (matrix.rows.get(chunk..).unwrap_or_default(), matrix.chunks_per_row);
            // A constant plane count keeps the common cases in registers.
            let [at_required, above_required] = match matrix.index + usize::from(*includes_tight) {
                1 => sum_rows(
                    &mut [FeatureChunk::default(); 1],
                    rows,
                    covering_slots,
                    candidates,
                    work,
                ),
                2 => sum_rows(
                    &mut [FeatureChunk::default(); 2],
                    rows,
                    covering_slots,
                    candidates,
                    work,
                ),
                count => {
                    planes.clear();
                    planes.resize(count, FeatureChunk::default());
                    sum_rows(planes, rows, covering_slots, candidates, work)
                }
            };
            let at_required = if *includes_tight { at_required } else { above_required };
            for lane in 0..CHUNK_WORDS {
                let reported = candidates[lane] & !above_required[lane];
                if reported != 0 {
                    let (undercovered, tight) =
                        (reported & !at_required[lane], reported & at_required[lane]);
                    to_control_flow(visit(&EntityBatch {
                        prefix,
                        covering_slots,
                        word: first_word + lane,
                        undercovered,
                        tight,
                    }))?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

#[inline(always)]
fn collect_members(set: impl Iterator<Item = u64>, members: &mut Vec<u32>) {
    members.clear();
    for (index, word) in set.enumerate() {
        for member in iter_word_ones(index, word) {
            members.push(member);
        }
    }
}

#[inline(always)]
fn to_control_flow(should_continue: bool) -> ControlFlow<()> {
    if should_continue { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

/// Sums the rows in `covering_slots`: plane `n` receives the features that more than `n` rows
/// contain. Returns the last two planes.
#[inline(always)]
fn sum_rows(
    planes: &mut [FeatureChunk],
    (rows, stride): (&[FeatureChunk], usize),
    covering_slots: &[u32],
    candidates: FeatureChunk,
    work: &mut u64,
) -> [FeatureChunk; 2] {
    let last_plane = planes.len() - 1;
    for batch in covering_slots.chunks(16) {
        for &slot in batch {
            let mut carry = rows[slot as usize * stride];
            let row = carry;
            for plane in planes.iter_mut() {
                for lane in 0..CHUNK_WORDS {
                    let next = plane[lane] & row[lane];
                    plane[lane] |= carry[lane];
                    carry[lane] = next;
                }
            }
        }
        *work += 4 + batch.len() as u64;
        if (0..CHUNK_WORDS)
            .fold(0, |pending, lane| pending | candidates[lane] & !planes[last_plane][lane])
            == 0
        {
            break;
        }
    }
    [planes[last_plane.saturating_sub(1)], planes[last_plane]]
}
