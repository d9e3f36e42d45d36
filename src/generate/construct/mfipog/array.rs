//! Extends an array from its first t columns to its last, pipelining adjacent columns.

use std::mem::take;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;

use super::chooser::ValueChooser;
use super::columns::ColumnOrder;
use super::constraints::{ConstraintChecker, Unconstrained};
use super::horizontal::HorizontalExtension;
use super::passes;
use super::rows::PartialRows;
use super::schedule::ColumnSchedule;
use super::table::{self, TableLayout, TableShard};
use super::vertical::RowBuckets;
use crate::base::call_context::{check_interrupt, suspend_call};
use crate::problem::Problem;

pub struct ArrayBuilder<'a> {
    pub problem: &'a Problem,
    pub columns: &'a ColumnOrder,
    pub strength: usize,
    pub seed: u64,
    pub stop: &'a AtomicBool,
}

impl<'a> ArrayBuilder<'a> {
    pub fn build(
        &self,
        rows: &mut PartialRows,
        checker: &mut impl ConstraintChecker,
    ) -> ControlFlow<()> {
        let Self { columns, strength, .. } = *self;
        // With constraints, the initial rows have gaps and each row is indexed with its witness, so
        // rows cannot be reordered.
        let first_narrow = passes::find_first_narrow_column(columns, strength)
            .filter(|_| self.problem.is_unconstrained());
        self.add_initial_rows(rows, checker)?;
        self.add_columns(strength..first_narrow.unwrap_or(columns.len()), rows, checker)?;
        if let Some(first_narrow) = first_narrow {
            *rows = rows.to_reordered(passes::order_rows(columns, strength, rows.len()));
            self.add_columns(first_narrow..columns.len(), rows, checker)?;
        }
        ControlFlow::Continue(())
    }

    /// Adds the columns in `new_columns`, in order.
    fn add_columns(
        &self,
        new_columns: Range<usize>,
        rows: &mut PartialRows,
        checker: &mut impl ConstraintChecker,
    ) -> ControlFlow<()> {
        if self.strength == 1 {
            return new_columns.into_iter().try_for_each(|column| {
                let mut buckets = RowBuckets::new(self.columns, column, rows, self.strength);
                self.columns
                    .get_values(column)
                    .for_each(|value| buckets.insert_tuple(rows, &[value], checker));
                check_stop(self.stop)
            });
        }
        // `prestarted` is the next column's horizontal step, begun on `head_rows`, a copy of the
        // first rows. Rows in `changed` were modified since that copy and are rescored.
        // `reusable_shards` holds the allocations of the previous table.
        let (mut prestarted, mut reusable_shards, mut changed) = (None, Vec::new(), Vec::new());
        let mut head_rows = PartialRows::new(self.columns.features.len());
        for column in new_columns.clone() {
            let is_fresh = prestarted.is_none();
            let uncovered_count = reusable_shards
                .iter()
                .map(|shard: &TableShard| shard.uncovered_count as usize)
                .sum();
            let mut extension = prestarted.take().unwrap_or_else(|| {
                self.create_extension(self.plan_column(column), take(&mut reusable_shards))
            });
            let next = (column + 1 < new_columns.end && self.is_free(column + 1))
                .then(|| self.plan_column(column + 1));
            let count_head_rows = |(_, next): &(_, _)| {
                extension.schedule.count_head_rows(next, rows.len(), uncovered_count)
            };
            let (end @ 1.., Some(next)) = (next.as_ref().map_or(0, count_head_rows), next) else {
                reusable_shards =
                    self.finish_column(extension, rows, &take(&mut changed), checker)?;
                continue;
            };
            if is_fresh {
                head_rows.clear();
            }
            let end = end.max(head_rows.len());
            extension.advance_to(rows, end, checker, self.stop);
            head_rows.extend_from(rows, end);
            let call = suspend_call();
            reusable_shards = rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    call.run_job(|| {
                        let next = prestarted.insert(self.create_extension(next, reusable_shards));
                        next.advance_to(&mut head_rows, end, &mut Unconstrained, self.stop);
                    })
                });
                call.run_job(|| self.finish_column(extension, rows, &changed, checker))
            })?;
            changed = rows.merge_copy(&mut head_rows, &self.columns.get_values(column + 1));
        }
        ControlFlow::Continue(())
    }

    /// Adds one row for each testable combination of the first t columns.
    fn add_initial_rows(
        &self,
        rows: &mut PartialRows,
        checker: &mut impl ConstraintChecker,
    ) -> ControlFlow<()> {
        let ranges = (0..self.strength).map(|column| self.columns.get_values(column)).collect_vec();
        let mut tuple = ranges.iter().map(|values| values.start).collect_vec();
        loop {
            if checker.begin_tuple(&tuple) && checker.try_add_row() {
                let row = rows.add_row();
                tuple.iter().for_each(|&value| rows.assign_value(row, value));
            }
            check_stop(self.stop)?;
            let Some(incremented) =
                (0..tuple.len()).rfind(|&position| tuple[position] + 1 < ranges[position].end)
            else {
                return ControlFlow::Continue(());
            };
            tuple[incremented] += 1;
            (incremented + 1..tuple.len())
                .for_each(|position| tuple[position] = ranges[position].start);
        }
    }

    fn plan_column(&self, column: usize) -> (TableLayout<'a>, ColumnSchedule) {
        let plan = TableLayout::new(self.columns, column, self.strength);
        let schedule = ColumnSchedule::new(&plan, self.is_free(column));
        (plan, schedule)
    }

    fn create_extension(
        &self,
        (plan, schedule): (TableLayout<'a>, ColumnSchedule),
        reusable_shards: Vec<TableShard>,
    ) -> HorizontalExtension<'a> {
        let chooser = self.create_chooser(plan.column);
        HorizontalExtension::new(plan, schedule, chooser, reusable_shards)
    }

    fn create_chooser(&self, column: usize) -> ValueChooser {
        let values = self.columns.get_values(column);
        let first = self.create_rng(column).u32(..values.len() as u32);
        // Preferring frequently chosen values leaves fewer uncovered tuples in uniform binary and
        // pairwise arrays, and at least as many in other arrays.
        let is_uniform = values.len() == self.columns.get_values(0).len();
        let prefers_used = is_uniform && (values.len() == 2 || self.strength == 2);
        ValueChooser::new(values.len(), first as usize, prefers_used)
    }

    /// Finishes the column's horizontal step, runs its vertical step, and returns the shards for
    /// reuse.
    fn finish_column(
        &self,
        mut extension: HorizontalExtension,
        rows: &mut PartialRows,
        changed: &[usize],
        checker: &mut impl ConstraintChecker,
    ) -> ControlFlow<(), Vec<TableShard>> {
        extension.rescore_rows(rows, changed, checker, self.stop);
        extension.advance_to(rows, rows.len(), checker, self.stop);
        let (plan, shards) = extension.into_table();
        let mut buckets = None;
        table::visit_uncovered(&plan, &shards, |tuple| {
            let buckets = buckets.get_or_insert_with(|| {
                RowBuckets::new(self.columns, plan.column, rows, self.strength)
            });
            buckets.insert_tuple(rows, tuple, checker);
            check_stop(self.stop)
        })?;
        check_stop(self.stop).map_continue(|()| shards)
    }

    /// Returns whether no constraint involves `column`.
    pub fn is_free(&self, column: usize) -> bool {
        self.problem
            .is_column_unconstrained(&self.problem.layout.columns[self.columns.sources[column]])
    }

    /// Returns a generator for the row or column index `stream`, independent of thread scheduling.
    pub fn create_rng(&self, stream: usize) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.seed.rotate_left(32) ^ stream as u64)
    }
}

fn check_stop(stop: &AtomicBool) -> ControlFlow<()> {
    check_interrupt();
    if stop.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
