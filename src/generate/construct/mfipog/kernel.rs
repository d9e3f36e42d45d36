//! The inner loops: computing each candidate's gain in a row, and marking tuples as covered.
//!
//! Plain FIPOG looks up one tuple per set of t - 1 old columns and candidate. Here a row's prefixes
//! are listed once, and `popcount(word & row)` then counts a whole window of columns. These
//! functions are inlined into the horizontal step and use its instruction set.

use super::offsets::WindowOffsets;
use super::table::TableShard;

/// Counts the uncovered tuples at `offsets` for each candidate, and sets its gain to
/// `combine(old_gain, count)`.
#[inline(always)]
pub fn compute_gains<'a>(
    shard: &TableShard,
    offsets: impl Iterator<Item = WindowOffsets<'a>> + Clone,
    gains: &mut [u64],
    combine: impl Fn(u64, u64) -> u64 + Copy,
) {
    let mut first = 0;
    while first < gains.len() {
        let (words, gains) = (shard.words.get(first..).unwrap_or_default(), &mut gains[first..]);
        first += match gains.len() {
            1 => count_lanes::<1>(words, offsets.clone(), gains, combine),
            2 => count_lanes::<2>(words, offsets.clone(), gains, combine),
            3 => count_lanes::<3>(words, offsets.clone(), gains, combine),
            4 => count_lanes::<4>(words, offsets.clone(), gains, combine),
            5 => count_lanes::<5>(words, offsets.clone(), gains, combine),
            6 => count_lanes::<6>(words, offsets.clone(), gains, combine),
            7 => count_lanes::<7>(words, offsets.clone(), gains, combine),
            9 => count_lanes::<9>(words, offsets.clone(), gains, combine),
            10 => count_lanes::<10>(words, offsets.clone(), gains, combine),
            8 | 11 => count_lanes::<8>(words, offsets.clone(), gains, combine),
            12..16 => count_lanes::<12>(words, offsets.clone(), gains, combine),
            _ => count_lanes::<16>(words, offsets.clone(), gains, combine),
        };
    }
}

/// Marks the tuples at `offsets` as covered for the candidate with index `candidate`.
#[inline(always)]
pub fn mark_covered<'a>(
    shard: &mut TableShard,
    offsets: impl Iterator<Item = WindowOffsets<'a>> + Clone,
    candidate: usize,
) {
    let mut covered_count = 0;
    for (plane, row_mask, prefixes) in offsets {
        let words = &mut shard.words[plane + candidate..];
        for &prefix in prefixes {
            let word = &mut words[prefix as usize];
            covered_count += u64::from((*word & row_mask).count_ones());
            *word &= !row_mask;
        }
    }
    shard.uncovered_count -= covered_count;
}

/// Reads `words` sequentially, which loads them into the cache faster than scattered reads.
pub fn prefetch_words(words: &[u64]) {
    std::hint::black_box(words.iter().step_by(8).fold(0, |any, word| any | word));
}

/// Updates the first `LANES` gains, and returns `LANES`.
#[inline(always)]
fn count_lanes<'a, const LANES: usize>(
    words: &[u64],
    offsets: impl Iterator<Item = WindowOffsets<'a>> + Clone,
    gains: &mut [u64],
    combine: impl Fn(u64, u64) -> u64,
) -> usize {
    let mut sums = [0; LANES];
    for (plane, row_mask, prefixes) in offsets {
        let plane = &words[plane..];
        for &prefix in prefixes {
            let cell = &plane[prefix as usize..prefix as usize + LANES];
            for (sum, word) in sums.iter_mut().zip(cell) {
                *sum += u64::from((word & row_mask).count_ones());
            }
        }
    }
    gains[..LANES].iter_mut().zip(sums).for_each(|(gain, sum)| *gain = combine(*gain, sum));
    LANES
}
