//! The horizontal step: assigns each row the value of the new column that covers the most tuples.
//!
//! Each shard of the table scores a batch of rows, the summed scores select the values, and each
//! shard marks the covered tuples before it scores the next batch. With one thread per shard, these
//! are mFIPOG's just-in-time updates.

use std::iter::Copied;
use std::ops::Range;
use std::slice::Iter;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Either;
use multiversion::multiversion;
use rayon::prelude::*;

use super::batch::RowBatch;
use super::chooser::ValueChooser;
use super::columns::Value;
use super::constraints::ConstraintChecker;
use super::overlap::OverlapEstimator;
use super::rows::PartialRows;
use super::schedule::ColumnSchedule;
use super::table::{TableLayout, TableShard};
use super::worker::ShardWorker;
use crate::base::call_context::{check_interrupt, suspend_call};

/// The state of one column's horizontal step, which can be paused between rows.
pub struct HorizontalExtension<'a> {
    plan: TableLayout<'a>,
    pub schedule: ColumnSchedule,
    workers: Vec<ShardWorker>,
    chooser: ValueChooser,
    next_row: usize,
}

impl<'a> HorizontalExtension<'a> {
    /// Creates the step, reusing the allocations in `reusable_shards`.
    pub fn new(
        plan: TableLayout<'a>,
        schedule: ColumnSchedule,
        chooser: ValueChooser,
        mut reusable_shards: Vec<TableShard>,
    ) -> Self {
        let worker = |last_values| {
            ShardWorker::new(
                reusable_shards.pop().unwrap_or_default().with_last_values(last_values),
                schedule.batch_size * plan.candidate_count,
            )
        };
        let mut workers: Vec<ShardWorker> =
            plan.split_last_values(schedule.shard_count).into_iter().map(worker).collect();
        for_each_worker(schedule, &mut workers, |worker| worker.shard.reset(&plan));
        Self { plan, schedule, workers, chooser, next_row: 0 }
    }

    /// Processes the rows before index `end`, stopping early if every tuple is covered.
    pub fn advance_to(
        &mut self,
        rows: &mut PartialRows,
        end: usize,
        checker: &mut impl ConstraintChecker,
        stop: &AtomicBool,
    ) {
        extend_rows(self, rows, Either::Left(self.next_row..end), checker, stop);
        self.next_row = end;
    }

    /// Processes the rows in `changed` again, which were assigned more cells after they were
    /// scored.
    pub fn rescore_rows(
        &mut self,
        rows: &mut PartialRows,
        changed: &[usize],
        checker: &mut impl ConstraintChecker,
        stop: &AtomicBool,
    ) {
        if !changed.is_empty() {
            extend_rows(self, rows, Either::Right(changed.iter().copied()), checker, stop);
        }
    }

    /// Returns the table of uncovered tuples.
    pub fn into_table(self) -> (TableLayout<'a>, Vec<TableShard>) {
        (self.plan, self.workers.into_iter().map(|worker| worker.shard).collect())
    }
}

/// The main loop is one function, compiled for several instruction sets and dispatched at run time.
#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512vpopcntdq+avx2+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt"
))]
fn extend_rows<J: ConstraintChecker>(
    extension: &mut HorizontalExtension,
    rows: &mut PartialRows,
    mut row_indices: Either<Range<usize>, Copied<Iter<usize>>>,
    checker: &mut J,
    stop: &AtomicBool,
) {
    let HorizontalExtension { plan, schedule, workers, chooser, next_row } = extension;
    let (values, candidate_count) = (plan.columns.get_values(plan.column), plan.candidate_count);
    let (mut batch, mut decided) =
        (RowBatch::new(schedule.batch_size), RowBatch::new(schedule.batch_size));
    let mut sums = vec![0; schedule.batch_size * candidate_count];
    let mut overlap = (schedule.batch_size > 1).then(|| OverlapEstimator::new(plan));
    let (mut batch, mut decided) = (&mut batch, &mut decided);
    loop {
        check_interrupt();
        std::mem::swap(&mut batch, &mut decided);
        batch.refill_batch(plan, rows, row_indices.by_ref());
        match schedule.batch_size {
            1 => for_each_worker(*schedule, workers, |worker| {
                worker.process_single_row(plan, decided, batch)
            }),
            _ => for_each_worker(*schedule, workers, |worker| {
                worker.process_batch(plan, decided, batch, schedule.should_prefetch)
            }),
        }
        let is_covered = workers.iter().all(|worker| worker.shard.uncovered_count == 0);
        if batch.rows.is_empty() || is_covered || stop.load(Ordering::Relaxed) {
            return;
        }
        let gains = if let [only] = &mut workers[..] {
            &mut only.gains
        } else {
            sums.fill(0);
            for worker in workers.iter() {
                sums.iter_mut().zip(&worker.gains).for_each(|(sum, gain)| *sum += gain);
            }
            &mut sums
        };
        for (slot, &row) in batch.rows.iter().enumerate() {
            let gains = &mut gains[slot * candidate_count..][..candidate_count];
            if let Some(overlap) = &mut overlap {
                overlap.discount_gains(&batch.profiles[slot], &batch.chosen, gains);
            }
            let existing_value = if row < *next_row { rows.get_value(row, &values) } else { None };
            let mut choice = existing_value.map(|value| (value - values.start) as usize);
            if choice.is_none() {
                choice = chooser.choose_candidate(gains, |candidate, gain| {
                    checker.try_assign_value(rows, row, values.start + candidate, gain)
                });
                // A cell with only one possible value is assigned, so that later columns count the
                // tuples that it covers.
                choice = choice.or_else(|| {
                    Some((checker.find_forced_value(row, plan.column)? - values.start) as usize)
                });
                choice.inspect(|&candidate| {
                    rows.assign_value(row, values.start + candidate as Value)
                });
            }
            batch.chosen.push(choice);
        }
    }
}

#[inline(always)]
fn for_each_worker(
    schedule: ColumnSchedule,
    workers: &mut [ShardWorker],
    work: impl Fn(&mut ShardWorker) + Sync + Send,
) {
    if schedule.is_threaded {
        let _call = suspend_call();
        workers.par_iter_mut().with_max_len(1).for_each(work);
    } else {
        workers.iter_mut().for_each(work);
    }
}
