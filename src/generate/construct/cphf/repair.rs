//! Local search that changes one vector at a time until every column set is covered.
//!
//! Each step picks a column of an uncovered set. In each row, every set that no other row covers
//! excludes the hyperplane through its other vectors, so summing weights over those hyperplanes
//! scores all points at once. The best change is applied if it improves the score; otherwise the
//! uncovered set's weight increases.

use rustc_hash::FxHashMap;

use super::family::{FamilyRow, HashFamily};
use super::tuning::WEIGHT_DECAY_PERIOD;
use crate::base::call_context::check_interrupt;

/// A copy of a family's rows and uncovered sets.
pub struct FamilySnapshot {
    pub rows: Vec<FamilyRow>,
    pub uncovered: Vec<usize>,
}

impl FamilySnapshot {
    pub fn from_family(family: &HashFamily) -> Self {
        Self { rows: family.rows.clone(), uncovered: family.uncovered.clone() }
    }
}

/// Searches until every set is covered or `should_continue`, called with the work of each step,
/// returns `false`. Returns the state with the fewest uncovered sets.
pub fn repair_family(
    family: &mut HashFamily,
    random: &mut fastrand::Rng,
    mut should_continue: impl FnMut(usize) -> bool,
) -> FamilySnapshot {
    let (space, sets) = (family.geometry, family.sets);
    let mut best = FamilySnapshot::from_family(family);
    let mut extra_weights: FxHashMap<usize, u32> = FxHashMap::default();
    let mut point_weights = vec![0; space.count_points()];
    let (mut critical_sets, mut others, mut vectors, mut normal, mut sums) = Default::default();
    let mut work = 0;
    let mut increase_count = 0u64;
    while !family.uncovered.is_empty() && should_continue(std::mem::take(&mut work)) {
        check_interrupt();
        let target = family.uncovered[random.u64(..family.uncovered.len() as u64) as usize];
        let position = random.u32(..sets.size as u32) as usize;
        let column = sets.iter_members(target).nth(position).expect("a set has t members");
        family.find_critical_sets(column, &mut critical_sets);
        Vec::clear(&mut others);
        others.extend(
            critical_sets
                .iter()
                .flat_map(|&set| sets.iter_members(set).filter(|&member| member != column)),
        );
        let weight = |set: &usize| 1 + extra_weights.get(set).copied().unwrap_or(0);
        let lost = critical_sets.iter().filter(|&&set| family.masks[set] == 0);
        let current: u32 = lost.map(weight).sum();
        work += sets.count_per_column();

        // The cost, a random tie-breaker, the row and the point.
        let mut choice = (u32::MAX, 0, 0, 0);
        for row in 0..family.rows.len() {
            point_weights.fill(0);
            let mut unavoidable_weight = 0;
            for (set, others) in critical_sets.iter().zip(others.chunks_exact(sets.size - 1)) {
                if family.masks[*set] & !(1 << row) != 0 {
                    continue;
                }
                Vec::clear(&mut vectors);
                others.iter().for_each(|&other| vectors.extend(family.get_vector(row, other)));
                if space.compute_normal(&mut vectors, &mut normal) {
                    space.add_hyperplane_weight(
                        &normal,
                        weight(set),
                        &mut point_weights,
                        &mut sums,
                    );
                } else {
                    unavoidable_weight += weight(set);
                }
                work += sums.len() + 2 * sets.size.pow(3);
            }
            let min_weight = point_weights.iter().copied().min().unwrap_or(0);
            let start = random.u64(..point_weights.len() as u64) as usize;
            let point = (start..point_weights.len())
                .chain(0..start)
                .find(|&index| point_weights[index] == min_weight);
            choice = choice.min((
                min_weight + unavoidable_weight,
                random.u32(..),
                row,
                point.unwrap_or(start),
            ));
            work += point_weights.len() / 2;
        }

        let (cost, _, row, point) = choice;
        if cost < current {
            family.set_vector(row, column, &space.get_point(point), &critical_sets);
            work += 2 * sets.count_per_column();
            if family.uncovered.len() < best.uncovered.len() {
                best = FamilySnapshot::from_family(family);
            }
            continue;
        }
        *extra_weights.entry(target).or_default() += 1;
        increase_count += 1;
        if increase_count.is_multiple_of(WEIGHT_DECAY_PERIOD) {
            extra_weights.values_mut().for_each(|weight| *weight /= 2);
            extra_weights.retain(|_, weight| *weight > 0);
        }
    }
    best
}
