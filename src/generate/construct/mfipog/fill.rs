//! Converts rows to tests by combining each row's witness with its unconstrained columns.

use rayon::prelude::*;

use super::array::ArrayBuilder;
use super::columns::Value;
use super::rows::PartialRows;
use crate::base::bits::BitSlice;
use crate::base::call_context::suspend_call;
use crate::problem::TestAssignment;

/// Returns one test per row. An unassigned cell gets a random value.
pub fn convert_to_tests(
    array: &ArrayBuilder,
    rows: &PartialRows,
    witnesses: impl IndexedParallelIterator<Item = TestAssignment>,
) -> Vec<TestAssignment> {
    let ArrayBuilder { problem, columns, .. } = array;
    let mut cleared = vec![0; problem.initial_test.bits.len()];
    let mut free_columns = Vec::new();
    for column in (0..columns.len()).filter(|&column| array.is_free(column)) {
        let values = columns.get_values(column);
        values.clone().for_each(|value| cleared[..].insert(columns.features[value as usize]));
        free_columns.push(values);
    }
    let convert_row = |(row, mut test): (usize, TestAssignment)| {
        let (cells, mut random) = (rows.get_row(row), array.create_rng(row));
        test.bits.iter_mut().zip(&cleared).for_each(|(word, cleared)| *word &= !cleared);
        for values in &free_columns {
            let value = cells
                .find_first_in(values)
                .unwrap_or_else(|| values.start + random.u64(..values.len() as u64) as Value);
            test.bits.insert(columns.features[value as usize]);
        }
        test
    };
    let _call = suspend_call();
    witnesses.enumerate().map(convert_row).collect()
}
