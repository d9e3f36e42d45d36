//! Covering array size formulas, shared by bounds, estimates and limits.

use itertools::Itertools;

/// Returns the product of the `strength` largest `levels`, saturating at `usize::MAX`. It is a
/// lower bound on the number of tests.
pub fn count_largest_combinations(levels: &[usize], strength: usize) -> usize {
    levels.iter().copied().k_largest(strength.min(levels.len())).fold(1, usize::saturating_mul)
}

/// Returns the optimal row count of a binary pairwise array. By Kleitman and Spencer, n rows admit
/// at most C(n - 1, ceil(n / 2)) columns.
pub fn count_binary_pairwise_rows(column_count: usize) -> usize {
    let is_sufficient = |&row_count: &usize| {
        compute_binomial(row_count - 1, row_count.div_ceil(2)) >= column_count as f64
    };
    (4..).find(is_sufficient).expect("the binomial grows without end")
}

/// Returns the binomial coefficient, which is exact while it fits the mantissa of an `f64`.
pub fn compute_binomial(set_size: usize, subset_size: usize) -> f64 {
    (0..subset_size).fold(1.0, |product, index| {
        product * set_size.saturating_sub(index) as f64 / (index + 1) as f64
    })
}
