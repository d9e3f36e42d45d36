//! Computes the offsets of the table words that a row accesses.

use super::columns::Value;
use super::table::{TableLayout, TableShard};
use crate::base::bits::{BitSlice, count_words, iter_word_ones};

/// Prefix lists are copied in chunks of this many entries, which may write past their logical end.
const COPY_WIDTH: usize = 8;

/// The data about one row that its offsets in all shards are computed from.
#[derive(Default)]
pub struct RowProfile {
    /// The first `value_count` entries are the row's values.
    values: Vec<Value>,
    value_count: usize,
    /// The row's prefixes without their last value.
    partial_prefixes: PrefixList,
    scratch: PrefixList,
    /// For each window, the mask of the row's values in it, and the number of row values before the
    /// last of those.
    windows: Vec<(u64, usize)>,
    /// The row's bit set. At strength 2 it is used instead of the other fields.
    words: Vec<u64>,
}

/// The offsets of the words that one row accesses in one shard.
#[derive(Default)]
pub struct TableOffsets {
    prefixes: PrefixList,
    /// The plane offset, row mask and prefix count of each window.
    windows: Vec<(usize, u64, usize)>,
}

/// A window's plane offset, the mask of the row's values in it, and the offsets of the prefixes
/// that precede the last of those values.
pub type WindowOffsets<'a> = (usize, u64, &'a [u32]);

#[derive(Default)]
struct PrefixList {
    /// The offset of each prefix within a plane, ascending. Trailing entries are stale.
    ranks: Vec<u32>,
    /// `before[i]` is the number of prefixes that end before the i-th last value. Trailing entries
    /// are stale.
    before: Vec<u32>,
}

impl RowProfile {
    #[inline(always)]
    pub fn load_row(&mut self, plan: &TableLayout, row: &[u64]) {
        let depth = plan.ranks.len();
        if depth == 0 {
            self.words.clear();
            return self.words.extend_from_slice(&row[..plan.windows.len()]);
        }
        self.windows.resize(plan.windows.len(), (0, 0));
        self.value_count = 0;
        self.values.resize(plan.column + 1, 0);
        let (row_values, mut count) = (&mut self.values[..], 0);
        let old_value_count = plan.windows[0].end;
        for (index, &word) in row[..count_words(old_value_count as usize)].iter().enumerate() {
            for value in iter_word_ones(index, word) {
                row_values[count] = value;
                count += 1;
            }
        }
        // A rescored row may already have a value in the new column.
        count -=
            usize::from(row_values[..count].last().is_some_and(|&last| last >= old_value_count));
        if count <= depth {
            self.windows.clear();
            return;
        }
        self.value_count = count;
        for (position, ranks) in plan.ranks[..depth - 1].iter().enumerate() {
            if position > 0 {
                std::mem::swap(&mut self.partial_prefixes, &mut self.scratch);
            }
            // Each remaining position of the tuple needs a later value.
            let last_values = &row_values[..count - (depth - position)];
            self.partial_prefixes.build_from(
                (position > 0).then_some((&self.scratch, 0)),
                last_values,
                ranks,
                0,
            );
        }
        let mut remaining = self.value_count;
        for (entry, values) in self.windows.iter_mut().zip(&plan.windows) {
            let row_values = row.extract_word(values);
            *entry = (row_values, remaining.saturating_sub(1));
            remaining = remaining.saturating_sub(row_values.count_ones() as usize);
        }
    }

    /// Returns the window offsets at strength 2, where the prefix is empty and no `TableOffsets` is
    /// needed.
    #[inline(always)]
    pub fn iter_pair_windows(
        &self,
        candidates: usize,
    ) -> impl Iterator<Item = WindowOffsets<'_>> + Clone {
        let windows = self.words.iter().rev().enumerate();
        windows.map(move |(window, &row_mask)| (window * candidates, row_mask, &[0][..]))
    }

    /// Returns the values that the row's prefixes can end with.
    #[inline(always)]
    pub fn get_last_values(&self) -> &[Value] {
        &self.values[..self.value_count.saturating_sub(1)]
    }

    /// Returns the window offsets of the prefixes that end with the last value at `position`.
    /// `starts` holds their base offset in each plane.
    #[inline(always)]
    pub fn iter_windows_at<'a>(
        &'a self,
        position: usize,
        starts: &'a [usize],
    ) -> impl Iterator<Item = WindowOffsets<'a>> + Clone {
        let partial_prefixes = match self.partial_prefixes.before.get(position) {
            Some(&count) => &self.partial_prefixes.ranks[..count as usize],
            // At strength 3, the only partial prefix is the empty one.
            None => &[0],
        };
        let windows =
            self.windows.iter().zip(starts).take_while(move |((_, before), _)| {
                position < *before && !partial_prefixes.is_empty()
            });
        windows.map(move |(&(row_mask, _), &start)| (start, row_mask, partial_prefixes))
    }

    /// Returns the mask of the row's values in each window.
    #[inline(always)]
    pub fn iter_masks(&self) -> impl Iterator<Item = u64> {
        self.windows.iter().map(|&(row_mask, _)| row_mask)
    }
}

impl TableOffsets {
    #[inline(always)]
    pub fn compute_offsets(
        &mut self,
        plan: &TableLayout,
        shard: &TableShard,
        profile: &RowProfile,
    ) {
        self.windows.clear();
        let windows =
            profile.windows.iter().zip(&shard.planes).filter(|((row_mask, _), _)| *row_mask != 0);
        let ranks = &plan.ranks[plan.ranks.len() - 1];
        let last_values = profile.get_last_values();
        let find_position =
            |last_value: Value| last_values.partition_point(|&value| value < last_value);
        let shard_range = match shard.is_entire_table {
            true => 0..last_values.len(),
            false => find_position(shard.last_values.start)..find_position(shard.last_values.end),
        };
        if shard_range.is_empty() {
            return;
        }
        let partial_prefixes =
            (plan.ranks.len() > 1).then_some((&profile.partial_prefixes, shard_range.start));
        self.prefixes.build_from(
            partial_prefixes,
            &last_values[shard_range.clone()],
            ranks,
            shard.base,
        );
        for (&(row_mask, before), &plane) in windows {
            let length = self.prefixes.before
                [before.clamp(shard_range.start, shard_range.end) - shard_range.start]
                as usize;
            if length == 0 {
                break;
            }
            self.windows.push((plane, row_mask, length));
        }
    }

    #[inline(always)]
    pub fn iter_windows(&self) -> impl Iterator<Item = WindowOffsets<'_>> + Clone {
        self.windows
            .iter()
            .map(|&(plane, row_mask, length)| (plane, row_mask, &self.prefixes.ranks[..length]))
    }
}

impl PrefixList {
    /// Lists each of `partial_prefixes` extended by each later value in `last_values`. The `usize`
    /// is the number of values skipped before `last_values`. If `partial_prefixes` is `None`, each
    /// last value is a prefix by itself.
    #[inline(always)]
    fn build_from(
        &mut self,
        partial_prefixes: Option<(&Self, usize)>,
        last_values: &[Value],
        ranks: &[u32],
        base: u32,
    ) {
        let (count, rank) = (last_values.len(), |last: Value| ranks[last as usize] - base);
        if self.before.len() <= count {
            self.before.resize(count + 1, 0);
            self.ranks.resize(self.ranks.len().max(count + COPY_WIDTH), 0);
        }
        let before = &mut self.before[..count + 1];
        let Some((partial_prefixes, skipped)) = partial_prefixes else {
            let targets = &mut self.ranks[..count];
            for index in 0..count {
                targets[index] = rank(last_values[index]);
                before[index + 1] = index as u32 + 1;
            }
            return;
        };
        let counts = &partial_prefixes.before[skipped..][..count];
        // The last value has the most partial prefixes.
        let capacity =
            count * counts.last().map_or(0, |&max_count| max_count as usize) + COPY_WIDTH;
        if self.ranks.len() < capacity {
            self.ranks.resize(capacity, 0);
        }
        let (targets, sources) =
            (&mut self.ranks[..], partial_prefixes.ranks.as_chunks::<COPY_WIDTH>().0);
        let mut length = 0;
        for index in 0..count {
            let rank = rank(last_values[index]);
            let mut position = length as usize;
            for source in &sources[..(counts[index] as usize).div_ceil(COPY_WIDTH)] {
                let ranks = source.map(|partial_rank| rank.wrapping_add(partial_rank));
                targets[position..position + COPY_WIDTH].copy_from_slice(&ranks);
                position += COPY_WIDTH;
            }
            length += counts[index];
            before[index + 1] = length;
        }
    }
}
