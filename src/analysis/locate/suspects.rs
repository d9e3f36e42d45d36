//! Lists the suspects of a test, which are the minimal hitting sets of its differences from the
//! passing tests.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::factors::{Factor, FactorSet};
use crate::base::bits::BitSlice;

/// Suspects in order of increasing size.
#[derive(Clone, Default)]
pub struct SuspectList {
    pub sets: Vec<FactorSet>,
    /// Whether the test may have further suspects.
    pub is_truncated: bool,
}

struct HittingSetSearch<'a> {
    differences: &'a [Vec<u64>],
    max_count: usize,
    prefix: FactorSet,
    sets: Vec<FactorSet>,
}

/// Returns up to `max_count` minimal sets of at most `strength` of `factors` that no member of
/// `passing_tests` contains. Without a passing test, the only suspect is the empty set.
pub fn list_suspects<'a>(
    factors: &[u64],
    passing_tests: impl Iterator<Item = &'a [u64]>,
    strength: usize,
    max_count: usize,
) -> SuspectList {
    let subtract =
        |passing: &[u64]| factors.iter().zip(passing).map(|(own, other)| own & !other).collect();
    let mut differences: Vec<Vec<u64>> = passing_tests.map(subtract).collect();
    if differences.is_empty() {
        return SuspectList { sets: vec![FactorSet::new()], is_truncated: false };
    }
    // Small differences first, for few branches and early empty intersections.
    differences.sort_by_cached_key(|words| words.iter().map(|word| word.count_ones()).sum::<u32>());
    let (prefix, sets) = Default::default();
    let mut search = HittingSetSearch { differences: &differences, max_count, prefix, sets };
    let all_differences = differences.iter().map(Vec::as_slice).collect_vec();
    let flow = (1..=strength)
        .try_for_each(|size| search.extend_prefix(&all_differences, factors.to_vec(), size));
    SuspectList { sets: search.sets, is_truncated: flow.is_break() }
}

impl HittingSetSearch<'_> {
    /// Lists the minimal sets that add `missing_count` of the `allowed` factors to the prefix.
    /// `remaining` are the differences that the prefix does not intersect.
    fn extend_prefix(
        &mut self,
        remaining: &[&[u64]],
        mut allowed: Vec<u64>,
        missing_count: usize,
    ) -> ControlFlow<()> {
        let Some(smallest) = remaining.first() else { return ControlFlow::Continue(()) };
        if missing_count == 1 {
            for (index, word) in allowed.iter_mut().enumerate() {
                for difference in remaining {
                    *word &= difference[index];
                    if *word == 0 {
                        break;
                    }
                }
            }
            return allowed.iter_ones().try_for_each(|factor| self.add_if_minimal(factor));
        }
        for factor in smallest.iter_ones() {
            if !allowed.has_bit(factor) {
                continue;
            }
            allowed[..].remove(factor);
            let rest = remaining.iter().copied().filter(|difference| !difference.has_bit(factor));
            self.prefix.push(factor);
            self.extend_prefix(&rest.collect_vec(), allowed.clone(), missing_count - 1)?;
            self.prefix.pop();
        }
        ControlFlow::Continue(())
    }

    fn add_if_minimal(&mut self, last: Factor) -> ControlFlow<()> {
        let mut set = self.prefix.clone();
        set.push(last);
        let is_necessary = |&factor: &Factor| {
            self.differences.iter().any(|difference| {
                set.iter().all(|&member| difference.has_bit(member) == (member == factor))
            })
        };
        if self.prefix.iter().all(is_necessary) {
            if self.sets.len() == self.max_count {
                return ControlFlow::Break(());
            }
            set.sort_unstable();
            self.sets.push(set);
        }
        ControlFlow::Continue(())
    }
}
