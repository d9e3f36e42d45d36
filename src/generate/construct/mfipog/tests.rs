//! Compares the bit-parallel horizontal step with a naive per-tuple implementation.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::chooser::ValueChooser;
use super::columns::Value;
use super::horizontal::HorizontalExtension;
use super::schedule::ColumnSchedule;
use super::table::TableShard;
use super::*;
use crate::base::bits::BitSlice;

type TupleSet = BTreeSet<Vec<Value>>;

/// Value counts on both sides of a word boundary, every lane count, and strengths up to the column
/// count.
const CASES: [(&[(usize, usize)], usize); 12] = [
    (&[(2, 32)], 3),
    (&[(2, 33)], 3),
    (&[(2, 34)], 4),
    (&[(2, 66)], 2),
    (&[(2, 9)], 8),
    (&[(3, 23)], 3),
    (&[(5, 2), (4, 3), (2, 4), (1, 2)], 5),
    (&[(70, 1), (63, 1), (9, 1), (6, 1)], 3),
    (&[(65, 2), (23, 1)], 2),
    (&[(13, 5), (11, 1)], 3),
    (&[(16, 4), (14, 1)], 3),
    (&[(10, 7), (9, 1)], 3),
];

#[test]
fn row_values_match_naive_count_at_every_boundary() {
    for_each_case(|columns, strength, rows| {
        let last = columns.len() - 1;
        let mut uncovered = list_all_tuples(columns, strength);
        let mut chooser = ValueChooser::new(columns.get_values(last).len(), 0, true);
        let expected = (0..rows.len()).map(|row| {
            let tuples = |candidate| list_row_tuples(rows.get_row(row), candidate, strength);
            let gain = |candidate| {
                tuples(candidate).filter(|tuple| uncovered.contains(tuple)).count() as u64
            };
            let choice = chooser
                .choose_candidate(&mut columns.get_values(last).map(gain).collect_vec(), |_, _| {
                    true
                });
            let value = columns.get_values(last).nth(choice?)?;
            tuples(value).for_each(|tuple| _ = uncovered.remove(&tuple));
            Some(value)
        });
        let expected = (expected.collect_vec(), uncovered);
        assert_eq!(run_horizontal_step(columns, strength, rows, 1, 1), expected);
        assert_eq!(run_horizontal_step(columns, strength, rows, 1, 5), expected);
    });
}

#[test]
fn uncovered_tuples_are_independent_of_shard_count() {
    for_each_case(|columns, strength, rows| {
        // Rows are never batched at strength 2.
        if strength == 2 {
            return;
        }
        let (values, remaining) = run_horizontal_step(columns, strength, rows, 7, 1);
        let mut uncovered = list_all_tuples(columns, strength);
        for (row, value) in
            values.iter().enumerate().filter_map(|(row, cell)| Some((row, (*cell)?)))
        {
            list_row_tuples(rows.get_row(row), value, strength)
                .for_each(|tuple| _ = uncovered.remove(&tuple));
        }
        assert_eq!(remaining, uncovered);
        assert_eq!(run_horizontal_step(columns, strength, rows, 7, 4), (values, remaining));
    });
}

#[test]
fn batch_gains_match_naive_count_at_every_boundary() {
    for_each_case(|columns, strength, rows| {
        if strength == 2 {
            return;
        }
        let plan = TableLayout::new(columns, columns.len() - 1, strength);
        let (values, half) = (columns.get_values(plan.column), rows.len() / 2);
        let [mut decided, mut next] = [half; 2].map(batch::RowBatch::new);
        decided.refill_batch(&plan, rows, 0..half);
        next.refill_batch(&plan, rows, half..rows.len());
        let mut uncovered = list_all_tuples(columns, strength);
        for (row, value) in (0..half).zip(values.clone().cycle()) {
            decided.chosen.push(Some((value - values.start) as usize));
            list_row_tuples(rows.get_row(row), value, strength)
                .for_each(|tuple| _ = uncovered.remove(&tuple));
        }
        let mut shard = TableShard::default().with_last_values(plan.split_last_values(1).remove(0));
        shard.reset(&plan);
        let mut worker = worker::ShardWorker::new(shard, half * values.len());
        worker.process_batch(&plan, &decided, &next, true);
        let gain = |(&row, value)| {
            list_row_tuples(rows.get_row(row), value, strength)
                .filter(|tuple| uncovered.contains(tuple))
                .count() as u64
        };
        assert_eq!(
            worker.gains,
            next.rows.iter().cartesian_product(values).map(gain).collect_vec()
        );
    });
}

#[test]
fn passes_partition_rows_and_contain_every_shorter_combination() {
    let levels = [6, 5, 4, 3, 2];
    let problem = crate::grounding::ground::build_array_problem(&levels, 3).unwrap();
    let columns = ColumnOrder::new(&problem, TestabilityChecker::new(&problem).exclusions(), 3);
    let order = passes::order_rows(&columns, 3, 123).collect_vec();
    assert!(order.iter().copied().sorted().eq(0..123));
    for pass in order[..120].chunks(30) {
        let rows = pass.iter().map(|row| [row / 20, row / 4 % 5, row % 4]);
        for (one, other) in [(0, 1), (0, 2), (1, 2)] {
            let pairs = rows.clone().map(|row| (row[one], row[other]));
            assert_eq!(pairs.unique().count(), levels[one] * levels[other]);
        }
    }
}

/// Calls `check` with random partial rows in which the last column is unassigned.
fn for_each_case(check: impl Fn(&ColumnOrder, usize, &PartialRows)) {
    let mut random = fastrand::Rng::with_seed(1);
    let cases = CASES.map(|(runs, strength)| {
        (runs.iter().flat_map(|&(level, count)| vec![level; count]).collect_vec(), strength)
    });
    // Every old value count near a word boundary, and every candidate count.
    let widths = (1..=3).flat_map(|words| words * 64 - 2..=words * 64 + 2);
    let widths = widths.map(|old_value_count| {
        [vec![5 + old_value_count % 5], vec![5; old_value_count / 5 - 1], vec![2]].concat()
    });
    let lanes = (2..=20).map(|candidates| vec![candidates; 4]);
    for (levels, strength) in cases.into_iter().chain(widths.chain(lanes).cartesian_product(2..=3))
    {
        let problem = crate::grounding::ground::build_array_problem(&levels, strength).unwrap();
        let columns =
            ColumnOrder::new(&problem, TestabilityChecker::new(&problem).exclusions(), strength);
        let mut rows = PartialRows::new(columns.features.len());
        for _ in 0..20 {
            let (row, density) = (rows.add_row(), random.u8(1..16));
            for column in 0..columns.len() - 1 {
                if random.u8(..10) < density {
                    rows.assign_value(row, random.u32(columns.get_values(column)));
                }
            }
        }
        check(&columns, strength, &rows);
    }
}

/// Returns the last column's value in each row, and the tuples that remain uncovered.
fn run_horizontal_step(
    columns: &ColumnOrder,
    strength: usize,
    rows: &PartialRows,
    batch_size: usize,
    shards: usize,
) -> (Vec<Option<Value>>, TupleSet) {
    let values = columns.get_values(columns.len() - 1);
    let plan = TableLayout::new(columns, columns.len() - 1, strength);
    let mut schedule = ColumnSchedule::new(&plan, true);
    schedule.batch_size = batch_size;
    schedule.shard_count = if strength > 2 { shards } else { 1 };
    schedule.is_threaded = shards > 1;
    let chooser = ValueChooser::new(values.len(), 0, true);
    let (mut extension, mut rows) =
        (HorizontalExtension::new(plan, schedule, chooser, Vec::new()), rows.clone());
    let end = rows.len();
    extension.advance_to(&mut rows, end, &mut Unconstrained, &AtomicBool::new(false));
    let (plan, shards) = extension.into_table();
    let mut remaining = TupleSet::new();
    let _ = table::visit_uncovered(&plan, &shards, |tuple| {
        assert!(remaining.insert(tuple.to_vec()));
        ControlFlow::Continue(())
    });
    ((0..end).map(|row| rows.get_value(row, &values)).collect(), remaining)
}

fn list_all_tuples(columns: &ColumnOrder, strength: usize) -> TupleSet {
    let last = columns.len() - 1;
    let sets = (0..last).combinations(strength - 1).map(|set| set.into_iter().chain([last]));
    sets.flat_map(|set| set.map(|column| columns.get_values(column)).multi_cartesian_product())
        .collect()
}

fn list_row_tuples(row: &[u64], last: Value, strength: usize) -> impl Iterator<Item = Vec<Value>> {
    row.iter_ones().combinations(strength - 1).update(move |tuple| tuple.push(last))
}
