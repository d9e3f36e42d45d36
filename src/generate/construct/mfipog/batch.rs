//! A batch of rows that are all scored before a value is chosen for any of them.

use super::columns::Value;
use super::offsets::RowProfile;
use super::rows::PartialRows;
use super::table::TableLayout;
use crate::base::jagged_array::JaggedArray;

pub struct RowBatch {
    pub rows: Vec<usize>,
    /// One profile per row. Entries past `rows.len()` are stale.
    pub profiles: Vec<RowProfile>,
    /// The chosen candidate of each row processed so far.
    pub chosen: Vec<Option<usize>>,
    /// For each value, the batch slot of each row with prefixes that end in it, and the value's
    /// position in that row. Not built for a batch size of 1.
    rows_by_value: JaggedArray<(u32, u32)>,
}

impl RowBatch {
    pub fn new(size: usize) -> Self {
        let (rows, chosen, entries) = Default::default();
        Self {
            rows,
            profiles: (0..size).map(|_| RowProfile::default()).collect(),
            chosen,
            rows_by_value: entries,
        }
    }

    /// Loads rows from `row_indices` until the batch is full.
    #[inline(always)]
    pub fn refill_batch(
        &mut self,
        plan: &TableLayout,
        rows: &PartialRows,
        row_indices: impl Iterator<Item = usize>,
    ) {
        self.rows.clear();
        self.chosen.clear();
        for (profile, row) in self.profiles.iter_mut().zip(row_indices) {
            profile.load_row(plan, rows.get_row(row));
            self.rows.push(row);
        }
        if self.profiles.len() > 1 {
            self.build_index(plan);
        }
    }

    #[inline(always)]
    pub fn find_rows_with(&self, last_value: Value) -> impl Iterator<Item = (usize, usize)> {
        let entries =
            if self.rows.is_empty() { &[] } else { &self.rows_by_value[last_value as usize] };
        entries.iter().map(|&(slot, position)| (slot as usize, position as usize))
    }

    fn build_index(&mut self, plan: &TableLayout) {
        let pairs = || {
            self.profiles[..self.rows.len()].iter().zip(0..).flat_map(|(profile, slot)| {
                let last_values = profile.get_last_values().iter().zip(0..);
                last_values
                    .map(move |(&last_value, position)| (last_value as usize, (slot, position)))
            })
        };
        self.rows_by_value = JaggedArray::from_pairs(plan.windows[0].end as usize, pairs);
    }
}
