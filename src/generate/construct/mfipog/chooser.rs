//! Chooses the new column's value for each row from the candidates' gains.

use std::hint::select_unpredictable;

use crate::base::limits::ARRAY_TESTS;

// The new column is no wider than any other, so candidate indices fit the bit fields of a priority.
const _: () = assert!(ARRAY_TESTS < 1 << 30);
const USE_COUNT_UNIT: u64 = 1 << 16;

pub struct ValueChooser {
    /// The tie-breaking priority of each candidate: its use count if
    /// `prefers_used` is set.
    priorities: Vec<u64>,
    prefers_used: bool,
    /// The index after the last chosen candidate. The first candidate at or after it wins any
    /// remaining tie.
    next_candidate: u16,
}

impl ValueChooser {
    pub fn new(candidate_count: usize, first: usize, prefers_used: bool) -> Self {
        Self { priorities: vec![0; candidate_count], prefers_used, next_candidate: first as u16 }
    }

    /// Returns the candidate with the highest positive gain for which `accept` returns `true`, or
    /// `None` to leave the cell unassigned.
    #[inline(always)]
    pub fn choose_candidate(
        &mut self,
        gains: &mut [u64],
        mut accept: impl FnMut(u32, u64) -> bool,
    ) -> Option<usize> {
        loop {
            let max_gain = gains.iter().fold(0, |max_gain, &gain| max_gain.max(gain as i64)) as u64;
            if max_gain == 0 {
                return None;
            }
            // The low bits count down from `next_candidate` and wrap, so the largest key encodes
            // its candidate.
            let last = u64::from(self.next_candidate.wrapping_sub(1));
            let mut max_key = 0;
            for (candidate, (&gain, &priority)) in gains.iter().zip(&self.priorities).enumerate() {
                let key = priority | (last.wrapping_sub(candidate as u64) % USE_COUNT_UNIT);
                max_key = max_key.max(select_unpredictable(gain == max_gain, key as i64, 0));
            }
            let best = (last as u16).wrapping_sub(max_key as u16);
            if accept(best.into(), max_gain) {
                self.priorities[usize::from(best)] += u64::from(self.prefers_used) * USE_COUNT_UNIT;
                self.next_candidate = best + 1;
                return Some(best.into());
            }
            gains[usize::from(best)] = 0;
        }
    }
}
