//! Bit sets stored as slices of words, so that many sets can share one allocation.

use std::ops::Range;

/// Returns the number of 64-bit words needed for `bit_count` bits.
pub fn count_words(bit_count: usize) -> usize {
    bit_count.div_ceil(64)
}

pub trait BitSlice {
    fn has_bit(&self, bit: u32) -> bool;
    fn insert(&mut self, bit: u32);
    fn remove(&mut self, bit: u32);
    fn flip(&mut self, bit: u32);
    /// Inserts the members of `other`, which must not have more words than `self`.
    fn union_with(&mut self, other: &[u64]);
    fn iter_ones(&self) -> impl Iterator<Item = u32>;
    fn iter_ones_in(&self, range: Range<u32>) -> impl Iterator<Item = u32>;
    /// Returns the first 64 bits of the non-empty `range` as one word.
    fn extract_word(&self, range: &Range<u32>) -> u64;
    fn find_first_in(&self, range: &Range<u32>) -> Option<u32>;
}

impl BitSlice for [u64] {
    #[inline]
    fn has_bit(&self, bit: u32) -> bool {
        self[bit as usize / 64] >> (bit % 64) & 1 == 1
    }

    #[inline]
    fn insert(&mut self, bit: u32) {
        self[bit as usize / 64] |= 1 << (bit % 64);
    }

    #[inline]
    fn remove(&mut self, bit: u32) {
        self[bit as usize / 64] &= !(1 << (bit % 64));
    }

    #[inline]
    fn flip(&mut self, bit: u32) {
        self[bit as usize / 64] ^= 1 << (bit % 64);
    }

    #[inline]
    fn union_with(&mut self, other: &[u64]) {
        self.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
    }

    #[inline]
    fn iter_ones(&self) -> impl Iterator<Item = u32> {
        self.iter().enumerate().flat_map(|(index, &word)| iter_word_ones(index, word))
    }

    #[inline]
    fn iter_ones_in(&self, range: Range<u32>) -> impl Iterator<Item = u32> {
        to_word_range(&range).flat_map(move |index| {
            iter_word_ones(index, self[index] & build_range_mask(index, &range))
        })
    }

    #[inline]
    fn extract_word(&self, range: &Range<u32>) -> u64 {
        let word = |index: usize| u128::from(self.get(index).copied().unwrap_or(0));
        let index = range.start as usize / 64;
        let shifted = ((word(index + 1) << 64 | word(index)) >> (range.start % 64)) as u64;
        shifted & !0 >> 64u32.saturating_sub(range.end - range.start)
    }

    #[inline]
    fn find_first_in(&self, range: &Range<u32>) -> Option<u32> {
        let mut start = range.start;
        while start < range.end {
            match self[start as usize / 64] >> (start % 64) {
                0 => start = (start | 63) + 1,
                rest => return Some(start + rest.trailing_zeros()).filter(|&bit| bit < range.end),
            }
        }
        None
    }
}

/// Returns the positions of the set bits of `word`, which is the word at `index` in its set.
#[inline]
pub fn iter_word_ones(index: usize, mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| index as u32 * 64 + word.trailing_zeros());
        word &= word.wrapping_sub(1);
        bit
    })
}

/// Returns the indices of the words that `range` overlaps.
#[inline]
pub fn to_word_range(range: &Range<u32>) -> Range<usize> {
    if range.is_empty() { 0..0 } else { range.start as usize / 64..count_words(range.end as usize) }
}

/// Returns the bits of the word at `index` that lie in `range`, which must overlap that word.
#[inline]
pub fn build_range_mask(index: usize, range: &Range<u32>) -> u64 {
    let first = index as u32 * 64;
    (!0 << range.start.saturating_sub(first)) & (!0 >> (first + 64).saturating_sub(range.end))
}
