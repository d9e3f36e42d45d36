//! Selects the batch size, shard count and pipelining of the horizontal step.
//!
//! A table that exceeds the cache is read once per batch of rows. If a row or batch takes enough
//! work, threads process the table's shards in parallel.
//!
//! Without batches, two columns are pipelined with one synchronization per column: the next column
//! starts on a copy of the first rows while the current column finishes the rest. The vertical step
//! rarely modifies those rows, and the next column rescores any that it did.
//!
//! Batching and pipelining affect the resulting array, so they depend only on the model and never
//! on the thread count.

use super::table::TableLayout;
use super::tuning::{
    EXTERNAL_THREAD_FACTOR, MAX_BATCH_SIZE, MAX_CACHED_WORDS, MIN_BATCHED_COLUMN_SETS,
    PREFIXES_PER_PREFETCH_ROW, ROW_OVERHEAD_WORK, SHARDS_PER_THREAD, SYNCHRONIZATION_WORK,
    TUPLES_PER_BATCH_ROW, VERTICAL_TUPLE_WORK,
};
use crate::generate::construct::sizes::compute_binomial;

#[derive(Clone, Copy)]
pub struct ColumnSchedule {
    pub batch_size: usize,
    pub shard_count: usize,
    /// Whether a batch accesses enough of the table to prefetch it sequentially.
    pub should_prefetch: bool,
    pub is_threaded: bool,
    /// Whether the column may start before the previous one finishes. Two large tables would not
    /// fit the cache.
    is_pipelined: bool,
    work_per_row: f64,
}

impl ColumnSchedule {
    pub fn new(plan: &TableLayout, is_free: bool) -> Self {
        let depth = plan.ranks.len();
        let prefixes = |window: &std::ops::Range<_>| {
            compute_binomial(plan.columns.get_column(window.end - 1), depth)
        };
        let work_per_row = ROW_OVERHEAD_WORK
            + plan.windows.iter().map(prefixes).sum::<f64>() * (plan.candidate_count + 4) as f64;
        let mut schedule = Self {
            batch_size: 1,
            shard_count: 1,
            should_prefetch: false,
            is_threaded: false,
            is_pipelined: is_free,
            work_per_row,
        };
        if depth == 0 {
            return schedule;
        }
        if plan.count_words() > MAX_CACHED_WORDS
            && compute_binomial(plan.column, depth + 1) >= MIN_BATCHED_COLUMN_SETS
        {
            let smallest = (plan.column - depth - 1..=plan.column)
                .map(|column| plan.columns.get_values(column));
            let tuples = smallest.map(|values| values.len()).fold(1, usize::saturating_mul);
            schedule.batch_size = (tuples / TUPLES_PER_BATCH_ROW).clamp(1, MAX_BATCH_SIZE);
            let prefixes =
                tuples / plan.candidate_count / plan.columns.get_values(plan.column - 1).len();
            schedule.should_prefetch = PREFIXES_PER_PREFETCH_ROW * schedule.batch_size >= prefixes
                && schedule.batch_size > 1;
        }
        // Pipelined columns utilize two threads with far fewer synchronizations.
        schedule.is_pipelined =
            is_free && plan.count_words() <= MAX_CACHED_WORDS && schedule.batch_size == 1;
        let concurrent_columns = if schedule.is_pipelined { 2 } else { 1 };
        let thread_count = (rayon::current_num_threads() / concurrent_columns)
            .min((schedule.batch_size as f64 * work_per_row / get_synchronization_work()) as usize);
        schedule.is_threaded = thread_count > 1;
        let shards_per_thread =
            if schedule.is_threaded && schedule.batch_size > 1 { SHARDS_PER_THREAD } else { 1 };
        schedule.shard_count = (thread_count * shards_per_thread).max(1);
        schedule
    }

    /// Returns the number of rows on which the column `next` should start early. Meanwhile this
    /// column processes the remaining rows and a vertical step of about `uncovered_count` tuples.
    pub fn count_head_rows(&self, next: &Self, row_count: usize, uncovered_count: usize) -> usize {
        let total_work =
            row_count as f64 * self.work_per_row + uncovered_count as f64 * VERTICAL_TUPLE_WORK;
        let head_row_count = ((total_work / (self.work_per_row + next.work_per_row)) as usize)
            .min(row_count * 2 / 3);
        let is_profitable = head_row_count as f64 * self.work_per_row > SYNCHRONIZATION_WORK / 2.0;
        if is_profitable && self.batch_size == 1 && next.is_pipelined { head_row_count } else { 0 }
    }
}

fn get_synchronization_work() -> f64 {
    SYNCHRONIZATION_WORK
        * if rayon::current_thread_index().is_some() { 1.0 } else { EXTERNAL_THREAD_FACTOR }
}
