//! Sorts tests by descending coverage gain, so that each prefix of the suite covers as much as
//! possible.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tuning::{
    FAST_ORDER_SAMPLE_SIZE, MAX_ORDER_CELLS, MIN_ORDER_ENTITIES_PER_TEST, ORDER_SAMPLE_SIZE,
};
use crate::base::call_context::check_interrupt;
use crate::base::jagged_array::JaggedArray;
use crate::generate::cover::IncidenceSample;
use crate::generate::settings::{Effort, Settings};
use crate::problem::{Problem, TestAssignment};

/// Reorders `tests` greedily by coverage gain. Seed tests keep their positions. A suite that is too
/// large for the entity sample keeps the engine's order.
pub fn sort_by_gain(problem: &Problem, tests: &mut Vec<TestAssignment>, settings: &Settings) {
    let is_fast = settings.effort == Effort::Fast && settings.max_tests.is_none();
    let sample_size = (MAX_ORDER_CELLS / tests.len().max(1)).min(if is_fast {
        FAST_ORDER_SAMPLE_SIZE
    } else {
        ORDER_SAMPLE_SIZE
    });
    if problem.count_entities() > sample_size as u128
        && sample_size < MIN_ORDER_ENTITIES_PER_TEST * tests.len()
    {
        return;
    }
    let IncidenceSample { covering_tests, .. } = IncidenceSample::new(problem, tests, sample_size);
    let entities_by_test = JaggedArray::from_pairs(tests.len(), || {
        let entities = covering_tests.iter().enumerate();
        entities.flat_map(|(entity, slots)| {
            slots.iter().map(move |&slot| (slot as usize, entity as u32))
        })
    });
    let mut missing_counts = vec![settings.index; covering_tests.len()];
    let mut order = Vec::with_capacity(tests.len());
    // Gains only decrease, so a stale gain is recomputed when it reaches the top of the heap.
    let initial_gain = |slot| {
        (
            if slot < settings.seed_tests.len() {
                usize::MAX
            } else {
                entities_by_test[slot].len()
            },
            Reverse(slot),
        )
    };
    let mut gains: BinaryHeap<_> = (0..tests.len()).map(initial_gain).collect();
    while let Some((stale_gain, Reverse(slot))) = gains.pop() {
        check_interrupt();
        let gain = entities_by_test[slot]
            .iter()
            .filter(|&&entity| missing_counts[entity as usize] > 0)
            .count();
        if gain < stale_gain && slot >= settings.seed_tests.len() {
            gains.push((gain, Reverse(slot)));
            continue;
        }
        for &entity in &entities_by_test[slot] {
            missing_counts[entity as usize] = missing_counts[entity as usize].saturating_sub(1);
        }
        order.push(slot);
    }
    *tests = order.into_iter().map(|slot| std::mem::take(&mut tests[slot])).collect();
}
