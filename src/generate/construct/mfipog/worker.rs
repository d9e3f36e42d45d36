//! One shard's part of the horizontal step: marks the previous batch's tuples and scores the next
//! batch.

use super::batch::RowBatch;
use super::kernel::{compute_gains, mark_covered, prefetch_words};
use super::offsets::TableOffsets;
use super::table::{TableLayout, TableShard};

/// The state of one shard. It is aligned to its own cache lines, to prevent false sharing between
/// threads.
#[repr(align(128))]
pub struct ShardWorker {
    pub shard: TableShard,
    /// For each row of the batch, the gain of each candidate.
    pub gains: Vec<u64>,
    offsets: TableOffsets,
}

impl ShardWorker {
    pub fn new(shard: TableShard, gain_count: usize) -> Self {
        Self { shard, gains: vec![0; gain_count], offsets: TableOffsets::default() }
    }

    /// Processes batches of one row, each against the whole shard.
    #[inline(always)]
    pub fn process_single_row(&mut self, plan: &TableLayout, decided: &RowBatch, next: &RowBatch) {
        let Self { shard, gains, offsets } = self;
        let is_pairs = plan.ranks.is_empty();
        match decided.chosen[..] {
            [Some(candidate)] if is_pairs => {
                mark_covered(
                    shard,
                    decided.profiles[0].iter_pair_windows(plan.candidate_count),
                    candidate,
                );
            }
            // `offsets` is still valid from scoring this row.
            [Some(candidate)] => mark_covered(shard, offsets.iter_windows(), candidate),
            _ => {}
        }
        if next.rows.is_empty() {
            return;
        }
        if is_pairs {
            compute_gains(
                shard,
                next.profiles[0].iter_pair_windows(plan.candidate_count),
                gains,
                |_, sum| sum,
            );
        } else {
            offsets.compute_offsets(plan, shard, &next.profiles[0]);
            compute_gains(shard, offsets.iter_windows(), gains, |_, sum| sum);
        }
    }

    /// Processes larger batches, grouped by the last value of the prefix. Each group's words stay
    /// in the L1 or L2 cache while all rows with that value are processed.
    #[inline(always)]
    pub fn process_batch(
        &mut self,
        plan: &TableLayout,
        decided: &RowBatch,
        next: &RowBatch,
        should_prefetch: bool,
    ) {
        let Self { shard, gains, .. } = self;
        gains.fill(0);
        let mut starts = Vec::new();
        for last_value in shard.last_values.clone() {
            starts.clear();
            for words in shard.find_words_ending_with(plan, last_value) {
                starts.push(words.start);
                if should_prefetch {
                    prefetch_words(&shard.words[words]);
                }
            }
            for (slot, position) in decided.find_rows_with(last_value) {
                if let Some(candidate) = decided.chosen[slot] {
                    mark_covered(
                        shard,
                        decided.profiles[slot].iter_windows_at(position, &starts),
                        candidate,
                    );
                }
            }
            for (slot, position) in next.find_rows_with(last_value) {
                let gains = &mut gains[slot * plan.candidate_count..][..plan.candidate_count];
                compute_gains(
                    shard,
                    next.profiles[slot].iter_windows_at(position, &starts),
                    gains,
                    |gain, sum| gain + sum,
                );
            }
        }
    }
}
