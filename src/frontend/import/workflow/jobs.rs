//! Determines the jobs of a matrix by GitHub's rules.
//!
//! A combination of axis values is a job unless an `exclude` entry matches it. An `include` entry
//! gives its other keys to each such job that it matches, and a later entry overrides an earlier
//! one. An entry that matches none is added as a job of its own, which no other entry extends.

use indexmap::IndexMap;
use itertools::Itertools;

use super::matrix::{AxisCondition, JobMatrix, MatrixEntry, STORED_VALUE_STEPS};
use crate::base::error::Result;
use crate::base::source::Span;
use crate::base::typed_value::TypedValue;

pub struct MatrixJob<'a> {
    /// Each value with the index of its key.
    pub values: Vec<(usize, &'a TypedValue)>,
    /// The `include` entry of an added job, and otherwise the start of the matrix.
    pub span: &'a Span,
}

impl JobMatrix {
    /// Returns every job, in GitHub's order.
    pub fn list_jobs(&self) -> Result<Vec<MatrixJob<'_>>> {
        let (extensions, added_jobs) = self.partition_inclusions()?;
        let axis_sizes = self.iter_axes().map(|axis| axis.axis_values.len()).collect_vec();
        let entries = self.exclusions.iter().chain(extensions.iter().copied());
        let steps_per_job = self.keys.len() * STORED_VALUE_STEPS
            + entries.map(|entry| entry.values.len()).sum::<usize>();
        self.count_steps(axis_sizes.iter().copied().fold(steps_per_job, usize::saturating_mul))?;

        let mut jobs = Vec::new();
        for combination in axis_sizes.iter().map(|&size| 0..size).multi_cartesian_product() {
            let is_match = |entry: &MatrixEntry| {
                let mut conditions = entry.conditions.iter();
                conditions.all(|condition| condition.matches[combination[condition.axis_index]])
            };
            if combination.is_empty() || self.exclusions.iter().any(is_match) {
                continue;
            }
            let axis_values =
                self.iter_axes().zip(&combination).map(|(axis, &index)| &axis.axis_values[index]);
            let mut values: IndexMap<_, _> = axis_values.enumerate().collect();
            for entry in extensions.iter().filter(|entry| is_match(entry)) {
                values.extend(self.iter_extra_values(entry));
            }
            jobs.push(MatrixJob { values: values.into_iter().collect(), span: &self.span });
        }
        jobs.extend(added_jobs.into_iter().map(|entry| MatrixJob {
            values: entry.values.iter().map(|(key_index, value)| (*key_index, value)).collect(),
            span: &entry.span,
        }));
        Ok(jobs)
    }

    /// Returns the `include` entries that extend jobs, and those that are added as jobs.
    pub(super) fn partition_inclusions(&self) -> Result<(Vec<&MatrixEntry>, Vec<&MatrixEntry>)> {
        let (mut extensions, mut added_jobs) = (Vec::new(), Vec::new());
        for entry in &self.inclusions {
            let is_extension = self.has_combination(&entry.conditions)?;
            if is_extension { &mut extensions } else { &mut added_jobs }.push(entry);
        }
        Ok((extensions, added_jobs))
    }

    /// Returns the values of `entry` whose keys are not axes, each with the index of its key.
    pub(super) fn iter_extra_values<'a>(
        &self,
        entry: &'a MatrixEntry,
    ) -> impl Iterator<Item = (usize, &'a TypedValue)> {
        let values = entry.values.iter().map(|(key_index, value)| (*key_index, value));
        values.filter(|&(key_index, _)| key_index >= self.axis_count)
    }

    /// Returns whether some combination satisfies `conditions` and is not excluded. A model can have
    /// too many combinations to list, so this searches by splitting the domains of the axes.
    pub(super) fn has_combination(&self, conditions: &[AxisCondition]) -> Result<bool> {
        let build_domain = |size| (0..size).collect_vec();
        let mut domains =
            self.iter_axes().map(|axis| build_domain(axis.axis_values.len())).collect_vec();
        let value_count = domains.iter().map(Vec::len).sum::<usize>();
        let exclusion_conditions = self.exclusions.iter().flat_map(|entry| &entry.conditions);
        let comparison_count =
            exclusion_conditions.map(|condition| condition.matches.len()).sum::<usize>();
        self.count_steps(value_count + self.exclusions.len())?;
        for condition in conditions {
            domains[condition.axis_index].retain(|&index| condition.matches[index]);
        }
        if domains.is_empty() || domains.iter().any(Vec::is_empty) {
            return Ok(false);
        }
        let mut pending = vec![domains];
        while let Some(mut domains) = pending.pop() {
            self.count_steps(comparison_count)?;
            let applicable =
                self.exclusions.iter().filter_map(|entry| find_open_conditions(entry, &domains));
            let Some(open_conditions) = applicable.min_by_key(Vec::len) else { return Ok(true) };
            // Each branch violates one of these conditions and satisfies those before it.
            for condition in open_conditions {
                self.count_steps(value_count * size_of::<usize>())?;
                let mut branch = domains.clone();
                branch[condition.axis_index].retain(|&index| !condition.matches[index]);
                domains[condition.axis_index].retain(|&index| condition.matches[index]);
                pending.push(branch);
            }
        }
        Ok(false)
    }
}

/// Returns the conditions of `entry` that only some values in `domains` satisfy, or `None` if there
/// is a condition that none satisfies.
fn find_open_conditions<'a>(
    entry: &'a MatrixEntry,
    domains: &[Vec<usize>],
) -> Option<Vec<&'a AxisCondition>> {
    let mut open_conditions = Vec::new();
    for condition in &entry.conditions {
        let domain = &domains[condition.axis_index];
        match domain.iter().filter(|&&index| condition.matches[index]).count() {
            0 => return None,
            match_count if match_count < domain.len() => open_conditions.push(condition),
            _ => {}
        }
    }
    Some(open_conditions)
}
