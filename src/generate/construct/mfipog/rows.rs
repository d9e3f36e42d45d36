//! The array under construction. Each row is the bit set of its assigned values.

use std::ops::Range;

use super::columns::Value;
use crate::base::bits::{BitSlice, count_words, to_word_range};

#[derive(Clone)]
pub struct PartialRows {
    words_per_row: usize,
    bits: Vec<u64>,
    /// The number of assigned cells in each row.
    assigned_counts: Vec<u32>,
}

impl PartialRows {
    pub fn new(value_count: usize) -> Self {
        Self {
            words_per_row: count_words(value_count),
            bits: Vec::new(),
            assigned_counts: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.assigned_counts.len()
    }

    /// Appends a row of unassigned cells, and returns its index.
    pub fn add_row(&mut self) -> usize {
        self.bits.resize(self.bits.len() + self.words_per_row, 0);
        self.assigned_counts.push(0);
        self.len() - 1
    }

    #[inline]
    pub fn get_row(&self, row: usize) -> &[u64] {
        &self.bits[row * self.words_per_row..][..self.words_per_row]
    }

    /// Returns the value of `row` within a column's `values`, or `None` if the cell is unassigned.
    #[inline]
    pub fn get_value(&self, row: usize, values: &Range<Value>) -> Option<Value> {
        self.get_row(row).find_first_in(values)
    }

    pub fn count_assigned(&self, row: usize) -> usize {
        self.assigned_counts[row] as usize
    }

    pub fn to_reordered(&self, order: impl Iterator<Item = usize>) -> Self {
        let mut bits = Vec::with_capacity(self.bits.len());
        let mut assigned_counts = Vec::with_capacity(self.len());
        for row in order {
            bits.extend(self.get_row(row));
            assigned_counts.push(self.assigned_counts[row]);
        }
        Self { words_per_row: self.words_per_row, bits, assigned_counts }
    }

    pub fn clear(&mut self) {
        self.bits.clear();
        self.assigned_counts.clear();
    }

    /// Appends the rows of `source` from `self.len()` up to index `end`.
    pub fn extend_from(&mut self, source: &Self, end: usize) {
        self.bits.extend(&source.bits[self.bits.len()..end * self.words_per_row]);
        self.assigned_counts.extend(&source.assigned_counts[self.assigned_counts.len()..end]);
    }

    /// Merges the cells in `values` from `copy`, a copy of the first rows, and updates `copy` with
    /// the cells assigned here since. Returns the indices of the rows updated in `copy`.
    pub fn merge_copy(&mut self, copy: &mut Self, values: &Range<Value>) -> Vec<usize> {
        let (words_per_row, mut changed) = (self.words_per_row, Vec::new());
        let pairs = self
            .bits
            .chunks_exact_mut(words_per_row)
            .zip(copy.bits.chunks_exact_mut(words_per_row));
        let counts = self.assigned_counts.iter_mut().zip(&mut copy.assigned_counts);
        for (row, ((row_bits, copy_bits), (count, copy_count))) in pairs.zip(counts).enumerate() {
            for word in to_word_range(values) {
                *count += u32::from(copy_bits[word] & !row_bits[word] != 0);
                row_bits[word] |= copy_bits[word];
            }
            if count != copy_count {
                copy_bits.copy_from_slice(row_bits);
                *copy_count = *count;
                changed.push(row);
            }
        }
        changed
    }

    /// Assigns `value` to an unassigned cell of `row`.
    #[inline]
    pub fn assign_value(&mut self, row: usize, value: Value) {
        self.bits[row * self.words_per_row..].insert(value);
        self.assigned_counts[row] += 1;
    }
}
