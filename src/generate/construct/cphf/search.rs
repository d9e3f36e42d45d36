//! Searches for a hash family with few rows, and expands it to the smallest array that it yields.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use itertools::Itertools;
use rayon::prelude::*;

use super::cells::CellArray;
use super::closed_form::ClosedFormFamily;
use super::expansion::expand_family;
use super::family::{FamilyRow, HashFamily, RowMask};
use super::field::{FiniteField, iter_field_orders};
use super::geometry::{ProjectiveSpace, count_points};
use super::patch::patch_column_set;
use super::repair::{FamilySnapshot, repair_family};
use super::sets::ColumnSets;
use super::tuning::{
    DEFAULT_WORK_PER_SET, FAST_WORK_PER_CELL, INITIAL_LOAD, INITIAL_STEPS_PER_COLUMN,
    MAX_DEFAULT_LOAD, MAX_DEFAULT_WORK, MAX_FAST_LOAD, MAX_PATCHED_SETS_PER_COLUMN, MAX_TIMED_LOAD,
};
use crate::analysis::verify::CoverageCertificate;
use crate::base::call_context::suspend_call;
use crate::base::limits::{ARRAY_TESTS, FAMILY_COLUMN_SETS};
use crate::generate::settings::Effort;

/// The field order and dimensions of a hash family.
#[derive(Clone, Copy)]
pub struct FamilyParameters {
    order: usize,
    row_count: usize,
    strength: usize,
    column_count: usize,
    closed_form: Option<ClosedFormFamily>,
}

impl FamilyParameters {
    /// Returns the parameters with the smallest estimated array, or `None` if all exceed the
    /// limits.
    pub fn choose(max_level: usize, column_count: usize, strength: usize) -> Option<Self> {
        let parameters = |order: usize| {
            order.checked_pow(strength as u32).filter(|&size| size <= ARRAY_TESTS)?;
            let closed_form = ClosedFormFamily::find(order, strength, column_count);
            let mut parameters = Self { order, row_count: 2, strength, column_count, closed_form };
            let is_easy = |&rows: &usize| parameters.compute_load(rows) <= INITIAL_LOAD;
            // Four mask bits are reserved for rows that the search may add.
            let searched = (2..RowMask::BITS as usize - 4).find(is_easy);
            let searched = searched.filter(|_| parameters.is_searchable());
            parameters.row_count =
                closed_form.map(ClosedFormFamily::row_count).into_iter().chain(searched).min()?;
            parameters.closed_form =
                closed_form.filter(|closed_form| closed_form.row_count() == parameters.row_count);
            (parameters.count_tests() <= ARRAY_TESTS).then_some(parameters)
        };
        let orders =
            iter_field_orders(max_level).take_while_inclusive(|&order| order < 2 * max_level + 4);
        orders.filter_map(parameters).min_by_key(Self::estimate_test_count)
    }

    fn count_tests(&self) -> usize {
        self.row_count * (self.order.pow(self.strength as u32) - 1) + 1
    }

    /// Returns the number of tests that a `Fast` search is expected to reach.
    pub fn estimate_test_count(&self) -> usize {
        let is_likely =
            |&rows: &usize| self.is_searchable() && self.compute_load(rows) <= MAX_FAST_LOAD;
        Self { row_count: (2..self.row_count).find(is_likely).unwrap_or(self.row_count), ..*self }
            .count_tests()
    }

    /// Returns the array and its certificate, or `None` if `stop` is set before a covering family
    /// exists.
    pub fn build_array<'a>(
        &self,
        levels: &'a [usize],
        effort: Effort,
        seed: u64,
        stop: &AtomicBool,
    ) -> Option<(CellArray<'a>, CoverageCertificate)> {
        let space = ProjectiveSpace { field: FiniteField::new(self.order), length: self.strength };
        let sets = ColumnSets::new(self.column_count, self.strength);
        let closed_form =
            self.closed_form.map(|closed_form| closed_form.build_rows(&space, self.column_count));
        if let Some(rows) =
            closed_form.as_ref().filter(|rows| !self.can_remove_row(rows.len(), effort))
        {
            return Some(expand_family(&space, rows, levels));
        }

        let mut random = fastrand::Rng::with_seed(seed);
        let mut family = HashFamily::new(&space, &sets);
        let random_rows =
            || (0..self.row_count).map(|_| self.generate_random_row(&space, &mut random)).collect();
        family.add_rows(closed_form.unwrap_or_else(random_rows));
        let family = self.grow_until_covering(family, &mut random, stop)?;

        let finish = |snapshot: &FamilySnapshot| {
            let (mut cells, certificate) = expand_family(&space, &snapshot.rows, levels);
            for &set in &snapshot.uncovered {
                patch_column_set(&mut cells, &sets.iter_members(set).collect_vec());
            }
            (cells, certificate)
        };
        let (complete, partial) = self.remove_rows(family, effort, &mut random, stop);
        let unpatched_size = Self { row_count: complete.rows.len(), ..*self }.count_tests();
        let patchable = |partial: &FamilySnapshot| {
            partial.uncovered.len() <= MAX_PATCHED_SETS_PER_COLUMN * self.column_count
                && partial.uncovered.len() * unpatched_size * self.strength
                    <= self.get_work_budget(effort).min(MAX_DEFAULT_WORK)
                && !is_set(stop)
        };
        let patched = partial.filter(patchable).map(|partial| finish(&partial));
        Some(
            patched
                .filter(|(cells, _)| cells.len() + 1 < unpatched_size)
                .unwrap_or_else(|| finish(&complete)),
        )
    }

    /// Adds rows until a short search covers every set. Returns `None` if `stop` is set first.
    fn grow_until_covering<'a>(
        &self,
        mut family: HashFamily<'a>,
        random: &mut fastrand::Rng,
        stop: &AtomicBool,
    ) -> Option<HashFamily<'a>> {
        loop {
            let mut steps = 0..INITIAL_STEPS_PER_COLUMN * self.column_count;
            repair_family(&mut family, random, |_| steps.next().is_some() && !is_set(stop));
            if family.uncovered.is_empty() || family.rows.len() == RowMask::BITS as usize {
                return Some(family);
            } else if is_set(stop) {
                return None;
            }
            family.add_rows([self.generate_random_row(family.geometry, random)]);
        }
    }

    /// Removes rows while the family can be repaired. Returns the last complete family, and the
    /// best incomplete one with one row fewer.
    fn remove_rows(
        &self,
        mut family: HashFamily,
        effort: Effort,
        random: &mut fastrand::Rng,
        stop: &AtomicBool,
    ) -> (FamilySnapshot, Option<FamilySnapshot>) {
        let mut work = self.get_work_budget(effort);
        loop {
            let complete = FamilySnapshot::from_family(&family);
            if !self.can_remove_row(family.rows.len(), effort) || !family.uncovered.is_empty() {
                return (complete, None);
            }
            family.remove_least_useful_row();
            let snapshot = match effort {
                Effort::Until(deadline) => repair_in_parallel(&mut family, random, deadline, stop),
                _ => repair_family(&mut family, random, |done| {
                    work = work.saturating_sub(done);
                    work > 0 && !is_set(stop)
                }),
            };
            if !snapshot.uncovered.is_empty() {
                return (complete, Some(snapshot));
            }
        }
    }

    /// Returns the *load*: the expected number of uncovered sets per column in a random family of
    /// `rows` rows, divided by the logarithm of the point count. At load 1, some point is expected
    /// to cover all of them.
    fn compute_load(&self, rows: usize) -> f64 {
        let points = count_points(self.order, self.strength) as f64;
        let spanned = (1..self.strength).map(|length| count_points(self.order, length) as f64);
        let dependent = 1.0 - spanned.map(|inside| 1.0 - inside / points).product::<f64>();
        let sets = ColumnSets::new(self.column_count, self.strength).count_per_column() as f64;
        (0..rows).fold(sets, |uncovered, _| uncovered * dependent) / points.ln()
    }

    fn can_remove_row(&self, rows: usize, effort: Effort) -> bool {
        // A single row with more columns than an arc always needs patches, which rarely help
        // without a search.
        let (min_rows, max_load) = match effort {
            Effort::Fast => (2, MAX_FAST_LOAD),
            Effort::Counted => (1, MAX_DEFAULT_LOAD),
            Effort::Until(_) => (1, MAX_TIMED_LOAD),
        };
        rows > min_rows && self.is_searchable() && self.compute_load(rows - 1) <= max_load
    }

    fn is_searchable(&self) -> bool {
        ColumnSets::new(self.column_count, self.strength).count() <= FAMILY_COLUMN_SETS
    }

    fn get_work_budget(&self, effort: Effort) -> usize {
        let sets = ColumnSets::new(self.column_count, self.strength).count();
        let fast_work = FAST_WORK_PER_CELL * (sets + self.count_tests() * self.column_count);
        match effort {
            Effort::Fast => fast_work,
            Effort::Counted => MAX_DEFAULT_WORK.min(DEFAULT_WORK_PER_SET * sets).max(fast_work),
            Effort::Until(_) => usize::MAX,
        }
    }

    /// Returns a row of random points, which are distinct if there are enough points.
    fn generate_random_row(
        &self,
        space: &ProjectiveSpace,
        random: &mut fastrand::Rng,
    ) -> FamilyRow {
        let count = space.count_points();
        let mut points = Vec::new();
        while points.len() < self.column_count {
            let draws = std::iter::repeat_with(|| random.u64(..count as u64) as usize);
            points.extend(draws.unique().take(count.min(self.column_count - points.len())));
        }
        points.into_iter().flat_map(|point| space.get_point(point)).collect()
    }
}

/// Repairs a copy of `family` on each thread, until one succeeds or `deadline` passes.
fn repair_in_parallel(
    family: &mut HashFamily,
    random: &mut fastrand::Rng,
    deadline: Instant,
    stop: &AtomicBool,
) -> FamilySnapshot {
    let is_solved = AtomicBool::new(false);
    // The total size of the copies stays within the limit for one family.
    let workers = rayon::current_num_threads().min(FAMILY_COLUMN_SETS / family.masks.len());
    let workers = (0..workers).map(|_| (family.clone(), random.fork())).collect_vec();
    let run = |(mut family, mut random)| {
        let should_continue = |_| Instant::now() < deadline && !is_set(&is_solved) && !is_set(stop);
        let snapshot = repair_family(&mut family, &mut random, should_continue);
        is_solved.fetch_or(snapshot.uncovered.is_empty(), Ordering::Relaxed);
        (family, snapshot)
    };
    let call = suspend_call();
    let best = workers
        .into_par_iter()
        .map(|worker| call.run_job(|| run(worker)))
        .min_by_key(|(_, snapshot)| snapshot.uncovered.len());
    let (best_family, snapshot) = best.expect("there is a thread");
    *family = best_family;
    snapshot
}

fn is_set(flag: &AtomicBool) -> bool {
    flag.load(Ordering::Relaxed)
}
