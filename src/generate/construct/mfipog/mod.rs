//! mFIPOG: builds a covering array one column at a time.
//!
//! It starts from all combinations of the t largest columns. For each further column, the
//! horizontal step assigns every row the value that covers the most tuples, and the vertical step
//! inserts the remaining tuples into unassigned cells or new rows. See Wagner, Leithner, Simos,
//! Kuhn and Kacker, "Developing multithreaded techniques and improved constraint handling for the
//! tool CAgen".

mod array;
mod batch;
mod chooser;
mod columns;
mod constraints;
mod fill;
mod forbidden;
mod horizontal;
mod kernel;
mod offsets;
mod overlap;
mod passes;
mod rows;
mod schedule;
mod table;
#[cfg(test)]
mod tests;
mod tuning;
mod vertical;
mod witnesses;
mod worker;

use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rayon::prelude::*;

use self::tuning::{ROWS_PER_TASK, SIZE_GROWTH_FACTOR};
use super::sizes::{compute_binomial, count_largest_combinations};
use crate::base::call_context::suspend_call;
use crate::base::error::{Error, Result};
use crate::base::limits::{ARRAY_TABLE_WORDS, ARRAY_TESTS};
use crate::problem::{Problem, TestAssignment};
use crate::solver::testability::TestabilityChecker;
use array::ArrayBuilder;
use columns::ColumnOrder;
use constraints::Unconstrained;
use rows::PartialRows;
use table::TableLayout;
use witnesses::WitnessChecker;

/// Returns a complete suite for a covering array problem, or a partial suite if `stop` is set.
pub fn construct_array(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    seed: u64,
    stop: &AtomicBool,
) -> Result<Vec<TestAssignment>> {
    let strength = problem.get_array_strength().expect("mFIPOG is only given covering arrays");
    let columns = ColumnOrder::new(problem, checker.exclusions(), strength);
    if strength == 0 || columns.len() < strength {
        return Ok(vec![problem.initial_test.clone()]);
    }
    check_limits(&columns, strength)?;
    let builder = ArrayBuilder { problem, columns: &columns, strength, seed, stop };
    let mut rows = PartialRows::new(columns.features.len());
    if problem.is_unconstrained() {
        // No solver is needed, so the whole construction can run inside the thread pool.
        let call = suspend_call();
        let _ = rayon::scope(|_| call.run_job(|| builder.build(&mut rows, &mut Unconstrained)));
        let row_indices = (0..rows.len()).into_par_iter().with_min_len(ROWS_PER_TASK);
        Ok(fill::convert_to_tests(
            &builder,
            &rows,
            row_indices.map(|_| problem.initial_test.clone()),
        ))
    } else {
        let mut witnesses = WitnessChecker::new(problem, &columns, checker);
        let _ = builder.build(&mut rows, &mut witnesses);
        Ok(fill::convert_to_tests(
            &builder,
            &rows,
            witnesses.tests.into_par_iter().with_min_len(ROWS_PER_TASK),
        ))
    }
}

/// Returns an estimate of the size of the unconstrained array, and a lower bound on it.
pub fn estimate_size(problem: &Problem) -> (f64, f64) {
    let strength = problem.get_array_strength().unwrap_or(0);
    let levels = problem.layout.iter_levels().sorted().rev().collect_vec();
    let min_size = count_largest_combinations(&levels, strength) as f64;
    // Each prefix of the columns is approximated by a uniform array with their geometric mean
    // level.
    let (mut log_level_sum, mut estimate) = (0.0, min_size);
    for (column, level) in levels.iter().enumerate() {
        log_level_sum += (*level as f64).ln();
        let tuple_count = (log_level_sum * strength as f64 / (column + 1) as f64).exp();
        let column_set_count = compute_binomial(column, strength.saturating_sub(1));
        estimate = estimate.max(SIZE_GROWTH_FACTOR * tuple_count * column_set_count.ln());
    }
    (estimate, min_size)
}

fn check_limits(columns: &ColumnOrder, strength: usize) -> Result<()> {
    let largest = (0..strength).map(|column| columns.get_values(column).len()).collect_vec();
    let count_words = |column| TableLayout::new(columns, column, strength).count_words();
    let message = if count_largest_combinations(&largest, strength) > ARRAY_TESTS {
        format!(
            "the {strength} largest options combine in more than the limit of {ARRAY_TESTS} ways"
        )
    } else if strength > 2
        && (strength..columns.len()).any(|column| count_words(column) > ARRAY_TABLE_WORDS)
    {
        format!("the tuples of one option take more than the limit of {ARRAY_TABLE_WORDS} words")
    } else {
        return Ok(());
    };
    Err(Error::new(message).help("lower the strength, or cover a subset of the options"))
}
