//! The vertical step: inserts the remaining uncovered tuples into unassigned cells or new rows.
//!
//! Rows with unassigned cells are grouped into buckets by their value in the new column. A bucket
//! stores, for each old value, the set of its rows that contain it, and for each column, the set of
//! rows where it is unassigned. Intersecting t - 1 such sets gives the rows that are compatible
//! with a tuple.

use std::ops::Range;

use super::columns::{ColumnOrder, Value};
use super::constraints::ConstraintChecker;
use super::rows::PartialRows;
use super::tuning::UNASSIGNED_SEARCH_BLOCKS;
use crate::base::bits::{BitSlice, iter_word_ones};

const BLOCK_BITS: usize = 256;

/// A bit set of `BLOCK_BITS` positions in a bucket.
type PositionBlock = [u64; BLOCK_BITS / 64];

pub struct RowBuckets<'a> {
    columns: &'a ColumnOrder,
    column: usize,
    /// One bucket per value of the new column, and a last bucket for rows where it is unassigned.
    buckets: Vec<RowBucket>,
    /// For each old value of the current tuple, its column and its slot in that column's index.
    keys: Vec<(usize, usize)>,
    /// For each compatible row, the number of cells that the tuple would newly assign, and the
    /// row's position.
    candidate_rows: Vec<(usize, usize)>,
    compatible: Vec<u64>,
}

#[derive(Default)]
struct RowBucket {
    rows: Vec<u32>,
    /// The positions in `rows` that still belong to this bucket.
    present: Vec<PositionBlock>,
    /// One index per old column, built on first use.
    indices: Vec<BucketColumnIndex>,
}

#[derive(Default, Clone)]
struct BucketColumnIndex {
    /// The number of bucket positions that the index includes.
    indexed_count: usize,
    /// The set of positions where the column is unassigned, then the set for each value. Each set
    /// has `stride` blocks.
    blocks: Vec<PositionBlock>,
    stride: usize,
}

impl<'a> RowBuckets<'a> {
    pub fn new(
        columns: &'a ColumnOrder,
        column: usize,
        rows: &PartialRows,
        strength: usize,
    ) -> Self {
        let values = columns.get_values(column);
        let mut buckets: Vec<RowBucket> =
            (0..=values.len()).map(|_| RowBucket::default()).collect();
        for row in (0..rows.len()).filter(|&row| rows.count_assigned(row) <= column) {
            match rows.get_value(row, &values) {
                Some(value) => buckets[(value - values.start) as usize].add_row(row),
                // A row with all old cells assigned would have received a value in the horizontal
                // step if it could cover a tuple.
                None if rows.count_assigned(row) == column && strength > 1 => {}
                None => buckets[values.len()].add_row(row),
            }
        }
        Self {
            columns,
            column,
            buckets,
            keys: Vec::new(),
            candidate_rows: Vec::new(),
            compatible: Vec::new(),
        }
    }

    /// Covers `tuple`, whose last value belongs to the new column, unless `checker` finds it
    /// untestable.
    pub fn insert_tuple(
        &mut self,
        rows: &mut PartialRows,
        tuple: &[Value],
        checker: &mut impl ConstraintChecker,
    ) {
        if !checker.begin_tuple(tuple) {
            return;
        }
        let columns = self.columns;
        let (&candidate, old_values) = tuple.split_last().expect("a tuple has a value");
        let value_bucket = (candidate - columns.get_values(self.column).start) as usize;
        let unassigned_bucket = self.buckets.len() - 1;
        let slot = |value: Value| (value - columns.get_sibling_values(value).start) as usize + 1;
        self.keys.clear();
        self.keys.extend(old_values.iter().map(|&value| (columns.get_column(value), slot(value))));

        self.buckets[value_bucket].update_indices(columns, rows, &self.keys);
        self.collect_candidate_rows(value_bucket, 0..self.buckets[value_bucket].present.len());
        // Inserting an earlier tuple may have covered this one.
        if self.candidate_rows.iter().any(|&(new_cell_count, _)| new_cell_count == 0) {
            return;
        }
        let row = if let Some(position) = self.select_row(value_bucket, rows, tuple, checker) {
            self.buckets[value_bucket].record_assignment(position, &self.keys)
        } else {
            self.buckets[unassigned_bucket].update_indices(columns, rows, &self.keys);
            let blocks = self.buckets[unassigned_bucket].present.len();
            let found = (0..blocks).step_by(UNASSIGNED_SEARCH_BLOCKS).find_map(|first| {
                checker.should_try_more_rows().then(|| {
                    self.collect_candidate_rows(
                        unassigned_bucket,
                        first..blocks.min(first + UNASSIGNED_SEARCH_BLOCKS),
                    )
                })?;
                self.select_row(unassigned_bucket, rows, tuple, checker)
            });
            let row = match found {
                Some(position) => self.buckets[unassigned_bucket].remove_row(position),
                None if checker.try_add_row() => rows.add_row(),
                None => return,
            };
            self.buckets[value_bucket].add_row(row);
            row
        };
        for &value in tuple {
            if !rows.get_row(row).has_bit(value) {
                rows.assign_value(row, value);
            }
        }
    }

    /// Fills `candidate_rows` with the rows in `blocks` of `bucket` that are compatible with the
    /// current tuple.
    fn collect_candidate_rows(&mut self, bucket: usize, blocks: Range<usize>) {
        let (bucket, first) = (&self.buckets[bucket], blocks.start * BLOCK_BITS / 64);
        bucket.find_compatible_positions(blocks, &self.keys, &mut self.compatible);
        self.candidate_rows.clear();
        for (index, &word) in self.compatible.iter().enumerate() {
            for position in iter_word_ones(first + index, word) {
                let mut new_cell_count = 0;
                for &(column, _) in &self.keys {
                    new_cell_count += usize::from(
                        bucket.indices[column].get_positions(0).as_flattened().has_bit(position),
                    );
                }
                self.candidate_rows.push((new_cell_count, position as usize));
            }
        }
    }

    /// Returns the position of the candidate row that accepts `tuple` with the fewest newly
    /// assigned cells.
    fn select_row(
        &mut self,
        bucket: usize,
        rows: &PartialRows,
        tuple: &[Value],
        checker: &mut impl ConstraintChecker,
    ) -> Option<usize> {
        for required_count in 0..=self.keys.len() {
            for &(_, position) in self
                .candidate_rows
                .iter()
                .filter(|&&(new_cell_count, _)| new_cell_count == required_count)
            {
                if !checker.should_try_more_rows() {
                    return None;
                } else if checker.try_assign_tuple(
                    rows,
                    self.buckets[bucket].rows[position] as usize,
                    tuple,
                ) {
                    return Some(position);
                }
            }
        }
        None
    }
}

impl RowBucket {
    fn add_row(&mut self, row: usize) {
        let position = self.rows.len();
        self.present.resize(position / BLOCK_BITS + 1, PositionBlock::default());
        self.present.as_flattened_mut().insert(position as u32);
        self.rows.push(row as u32);
    }

    fn remove_row(&mut self, position: usize) -> usize {
        self.present.as_flattened_mut().remove(position as u32);
        self.rows[position] as usize
    }

    /// Updates the indices for assigning `keys` to the row at `position`, and returns its row
    /// index.
    fn record_assignment(&mut self, position: usize, keys: &[(usize, usize)]) -> usize {
        for &(column, slot) in keys {
            let BucketColumnIndex { blocks, stride, .. } = &mut self.indices[column];
            blocks.as_flattened_mut().remove(position as u32);
            blocks[slot * *stride..].as_flattened_mut().insert(position as u32);
        }
        self.rows[position] as usize
    }

    /// Adds to the index of each column in `keys` the rows appended since its last update.
    fn update_indices(
        &mut self,
        columns: &ColumnOrder,
        rows: &PartialRows,
        keys: &[(usize, usize)],
    ) {
        for &(column, _) in keys {
            if self.indices.len() <= column {
                self.indices.resize(column + 1, BucketColumnIndex::default());
            }
            let index = &mut self.indices[column];
            if index.indexed_count == self.rows.len() {
                continue;
            }
            let values = columns.get_values(column);
            if index.stride < self.present.len() {
                let stride = self.present.len().next_power_of_two();
                let blocks = vec![PositionBlock::default(); stride * (values.len() + 1)];
                *index = BucketColumnIndex { indexed_count: 0, blocks, stride };
            }
            for (position, &row) in self.rows.iter().enumerate().skip(index.indexed_count) {
                let value = rows.get_value(row as usize, &values);
                let slot = value.map_or(0, |value| (value - values.start) as usize + 1);
                index.blocks[slot * index.stride..].as_flattened_mut().insert(position as u32);
            }
            index.indexed_count = self.rows.len();
        }
    }

    /// Sets `compatible` to the positions in `blocks` where each cell in `keys` matches or is
    /// unassigned.
    fn find_compatible_positions(
        &self,
        blocks: Range<usize>,
        keys: &[(usize, usize)],
        compatible: &mut Vec<u64>,
    ) {
        compatible.clear();
        compatible.extend_from_slice(self.present[blocks.clone()].as_flattened());
        for &(column, slot) in keys {
            let get_positions =
                |slot| self.indices[column].get_positions(slot)[blocks.clone()].as_flattened();
            for (word, (free, matching)) in
                compatible.iter_mut().zip(get_positions(0).iter().zip(get_positions(slot)))
            {
                *word &= free | matching;
            }
        }
    }
}

impl BucketColumnIndex {
    #[inline]
    fn get_positions(&self, slot: usize) -> &[PositionBlock] {
        &self.blocks[slot * self.stride..]
    }
}
