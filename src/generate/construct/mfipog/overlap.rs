//! Discounts a row's gains for tuples that earlier rows of the same batch cover.
//!
//! Without the discount, every row of a batch would choose the candidate that had the most
//! uncovered tuples when the batch was scored.

use super::offsets::RowProfile;
use super::table::TableLayout;
use crate::generate::construct::sizes::compute_binomial;

pub struct OverlapEstimator {
    /// `set_counts[n]` is the number of sets of t - 1 among n columns.
    set_counts: Vec<u64>,
    /// For each window, the value mask of each row of the batch so far.
    masks: Vec<Vec<u64>>,
    /// For each row, the number of columns in which it agrees with the current row.
    agreements: Vec<u64>,
    /// For each candidate, the number of the current row's column sets that earlier rows cover with
    /// it.
    covered_sets: Vec<u64>,
}

impl OverlapEstimator {
    pub fn new(plan: &TableLayout) -> Self {
        let set_counts = (0..=plan.column).map(|column_count| {
            compute_binomial(column_count, plan.ranks.len() + 1).round() as u64
        });
        Self {
            set_counts: set_counts.collect(),
            masks: vec![Vec::new(); plan.windows.len()],
            agreements: Vec::new(),
            covered_sets: vec![0; plan.candidate_count + 1],
        }
    }

    /// Scales each of `gains` by the number of column sets of `row` that are not yet covered with
    /// that candidate. `chosen` holds the choices for the earlier rows of the batch.
    #[inline(always)]
    pub fn discount_gains(
        &mut self,
        row: &RowProfile,
        chosen: &[Option<usize>],
        gains: &mut [u64],
    ) {
        let Self { set_counts, masks, agreements, covered_sets } = self;
        agreements.clear();
        agreements.resize(chosen.len() + 1, 0);
        for (masks, row_mask) in masks.iter_mut().zip(row.iter_masks().chain(std::iter::repeat(0)))
        {
            masks.truncate(chosen.len());
            masks.push(row_mask);
            for (agreement, other) in agreements.iter_mut().zip(&*masks) {
                *agreement += u64::from((row_mask & other).count_ones());
            }
        }
        covered_sets.fill(0);
        for (&agreement, candidate) in agreements.iter().zip(chosen) {
            covered_sets[candidate.unwrap_or(gains.len())] += set_counts[agreement as usize];
        }
        let total_sets = set_counts[agreements[chosen.len()] as usize];
        gains.iter_mut().zip(covered_sets).for_each(|(gain, covered_sets)| {
            *gain *= total_sets.saturating_sub(*covered_sets).max(1)
        });
    }
}
