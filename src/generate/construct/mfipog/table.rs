//! The bit table of the new column's uncovered tuples.
//!
//! A tuple is a *prefix* of t - 2 old values, one later old value, and a candidate of the new
//! column. Prefixes are ranked in the combinatorial number system. The later values are split into
//! windows of 64, and each window has a *plane* with one word per prefix and candidate. Windows are
//! aligned to the last column, so that the plane with the most prefixes is full. At strength 2 the
//! only prefix is empty, and the windows are the words of a row.

use std::ops::{ControlFlow, Range};

use super::columns::{ColumnOrder, Value};
use crate::base::bits::{build_range_mask, iter_word_ones};

/// The layout of the table for one new column.
pub struct TableLayout<'a> {
    pub columns: &'a ColumnOrder,
    /// The index of the new column.
    pub column: usize,
    pub candidate_count: usize,
    /// `ranks[d][value]` is the number of words of all prefixes of d + 1 values that end before
    /// `value`. A prefix's offset is the sum of its values' entries.
    pub ranks: Vec<Vec<u32>>,
    pub windows: Vec<Range<Value>>,
}

/// The part of the table whose prefixes end with a value in `last_values`.
#[derive(Default)]
pub struct TableShard {
    pub last_values: Range<Value>,
    pub is_entire_table: bool,
    /// The rank of the first prefix.
    pub base: u32,
    pub words: Vec<u64>,
    /// The offset of each window's plane in `words`, followed by `words.len()`.
    pub planes: Vec<usize>,
    pub uncovered_count: u64,
}

impl<'a> TableLayout<'a> {
    pub fn new(columns: &'a ColumnOrder, column: usize, strength: usize) -> Self {
        let candidate_count = columns.get_values(column).len();
        let old_value_count = columns.get_values(column).start;
        let mut ranks: Vec<Vec<u32>> = Vec::new();
        for _ in 2..strength {
            let mut next = vec![0u32];
            for value in 0..old_value_count {
                let first = columns.get_sibling_values(value).start as usize;
                let word_count =
                    ranks.last().map_or(candidate_count as u32, |shorter| shorter[first]);
                // Only entries that no complete prefix uses can saturate.
                next.push(next[value as usize].saturating_add(word_count));
            }
            ranks.push(next);
        }
        let end =
            if strength == 2 { old_value_count.next_multiple_of(64) } else { old_value_count };
        let windows =
            (1..=end).rev().step_by(64).map(|end| end.saturating_sub(64)..end.min(old_value_count));
        let windows = windows.collect();
        Self { columns, column, candidate_count, ranks, windows }
    }

    /// Splits the possible last values of a prefix into `shard_count` ranges of about equal work.
    pub fn split_last_values(&self, shard_count: usize) -> Vec<Range<Value>> {
        let end = self.get_prefix_end(&self.windows[0]);
        let size = |last_value| self.count_words_before(last_value);
        let last_values: Vec<Value> = if shard_count > 1 { (0..end).collect() } else { Vec::new() };
        let find_boundary = |part| {
            last_values
                .partition_point(|&last_value| size(last_value) * shard_count < size(end) * part)
                as Value
        };
        (1..=shard_count)
            .map(|part| {
                find_boundary(part - 1)..if part == shard_count { end } else { find_boundary(part) }
            })
            .collect()
    }

    /// Returns the number of words in the table, or 0 at strength 2.
    pub fn count_words(&self) -> usize {
        self.count_words_before(Value::MAX)
    }

    fn count_words_before(&self, last_value: Value) -> usize {
        self.windows
            .iter()
            .map(|window| self.get_rank(last_value.min(self.get_prefix_end(window))) as usize)
            .sum()
    }

    /// Returns the exclusive upper bound of the values that can precede a value in `window`.
    fn get_prefix_end(&self, window: &Range<Value>) -> Value {
        self.columns.get_sibling_values(window.end - 1).start
    }

    /// Returns the offset of the first prefix that ends with `last_value`.
    fn get_rank(&self, last_value: Value) -> u32 {
        self.ranks.last().map_or(0, |ranks| ranks[last_value as usize])
    }

    fn unrank_prefix(&self, mut rank: u32, prefix: &mut [Value]) {
        for (ranks, value) in self.ranks.iter().zip(prefix).rev() {
            *value = ranks.partition_point(|&first| first <= rank) as Value - 1;
            rank -= ranks[*value as usize];
        }
    }
}

impl TableShard {
    pub fn with_last_values(self, last_values: Range<Value>) -> Self {
        Self { last_values, ..self }
    }

    /// Marks every tuple of the shard as uncovered.
    pub fn reset(&mut self, plan: &TableLayout) {
        let last_values = self.last_values.clone();
        self.is_entire_table = last_values == (0..plan.get_prefix_end(&plan.windows[0]));
        self.base = plan.get_rank(last_values.start);
        self.words.clear();
        self.planes.clear();
        self.uncovered_count = 0;
        for window in &plan.windows {
            self.planes.push(self.words.len());
            if plan.ranks.is_empty() {
                self.append_words(plan.candidate_count, window, 0);
                continue;
            }
            for last_value in last_values.start..last_values.end.min(plan.get_prefix_end(window)) {
                let count = plan.get_rank(last_value + 1) - plan.get_rank(last_value);
                self.append_words(
                    count as usize,
                    window,
                    plan.columns.get_sibling_values(last_value).end,
                );
            }
        }
        self.planes.push(self.words.len());
    }

    /// Returns, for each plane that has any, the word range of the prefixes that end with
    /// `last_value`.
    #[inline(always)]
    pub fn find_words_ending_with(
        &self,
        plan: &TableLayout,
        last_value: Value,
    ) -> impl Iterator<Item = Range<usize>> {
        let [start, end] = [last_value, last_value + 1]
            .map(|last_value| (plan.get_rank(last_value) - self.base) as usize);
        let planes = self.planes.windows(2).take_while(move |plane| plane[0] + end <= plane[1]);
        planes.map(move |plane| plane[0] + start..plane[0] + end)
    }

    /// Appends `count` words whose set bits are the values of `window` from `first` onward.
    fn append_words(&mut self, count: usize, window: &Range<Value>, first: Value) {
        let word = build_range_mask(0, &(first.saturating_sub(window.start)..window.len() as u32));
        self.words.resize(self.words.len() + count, word);
        self.uncovered_count += count as u64 * u64::from(word.count_ones());
    }
}

/// Calls `visit` on each uncovered tuple, in an order that is independent of the shard boundaries.
pub fn visit_uncovered(
    plan: &TableLayout,
    shards: &[TableShard],
    mut visit: impl FnMut(&[Value]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let first = plan.columns.get_values(plan.column).start;
    let depth = plan.ranks.len();
    let mut tuple = vec![0; depth + 2];
    for (plane, window) in plan.windows.iter().enumerate() {
        for shard in shards.iter().filter(|shard| shard.uncovered_count > 0) {
            let words = &shard.words[shard.planes[plane]..shard.planes[plane + 1]];
            let occupied = words.chunks(64).enumerate().flat_map(|(index, chunk)| {
                iter_word_ones(
                    index,
                    chunk.iter().rfold(0, |set, &word| set << 1 | u64::from(word != 0)),
                )
            });
            for word_index in occupied {
                let offset = word_index % plan.candidate_count as u32;
                plan.unrank_prefix(shard.base + word_index - offset, &mut tuple);
                for last in iter_word_ones(0, words[word_index as usize]) {
                    (tuple[depth], tuple[depth + 1]) = (window.start + last, first + offset);
                    visit(&tuple)?;
                }
            }
        }
    }
    ControlFlow::Continue(())
}
