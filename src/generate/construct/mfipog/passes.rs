//! A row order in which narrow columns are fully covered early.
//!
//! The initial rows are sorted, which suits wide columns. But the last values of the first column
//! then appear only in the last rows, so every new column must read every row. A *pass* contains
//! each combination of t - 1 of the first t columns, so a column with few values is mostly covered
//! after a few passes.

use itertools::Itertools;

use super::columns::ColumnOrder;
use super::tuning::NARROW_COLUMN_RATIO;

/// Returns the first narrow column, if any. Column t is excluded: its values alternate in sorted
/// rows, which covers nearly all of its tuples.
pub fn find_first_narrow_column(columns: &ColumnOrder, strength: usize) -> Option<usize> {
    let width = |column| columns.get_values(column).len() as f64;
    (strength + 1..columns.len())
        .find(|&column| width(column) <= NARROW_COLUMN_RATIO * width(strength - 1))
}

/// Returns the indices `0..row_count` in pass order. The rows must start with all combinations of
/// the first t columns.
pub fn order_rows(
    columns: &ColumnOrder,
    strength: usize,
    row_count: usize,
) -> impl Iterator<Item = usize> {
    let width = |column| columns.get_values(column).len();
    let leading = (0..strength - 1).map(|column| 0..width(column)).multi_cartesian_product();
    let sums = leading.map(|values| values.iter().sum::<usize>()).collect_vec();
    let (pass_count, group_count) = (width(strength - 1), sums.len());
    let positions = (0..pass_count).cartesian_product(0..group_count);
    positions
        .map(move |(pass, group)| group * pass_count + (pass + sums[group]) % pass_count)
        .chain(pass_count * group_count..row_count)
}
