//! The result of counting coverage.

use std::ops::AddAssign;

use serde::Serialize;

use crate::base::formatting::compute_percentage;
use crate::problem::{Entity, Problem};

/// The maximum number of entities of each status that a `CoverageResult` lists.
pub const MAX_LISTED_ENTITIES: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CoverageResult {
    /// The counts of each entry of `Problem::criteria`.
    pub criteria: Vec<Counts>,
    /// The first `MAX_LISTED_ENTITIES` missing entities. The next two lists have the same limit.
    pub missing: Vec<Entity>,
    pub untestable: Vec<Entity>,
    pub undecided: Vec<Entity>,
}

/// Entity counts. Each entity is testable, untestable or undecided.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// The number of entities that some valid test covers.
    pub testable: u64,
    /// The number of testable entities that the suite covers.
    pub covered: u64,
    /// The number of entities that provably no valid test covers.
    pub untestable: u64,
    /// The number of entities for which a solver reached its limit without a result.
    pub undecided: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntityStatus {
    Covered,
    /// The entity is testable and not covered.
    Missing,
    Untestable,
    Undecided,
}

impl CoverageResult {
    /// Returns the sum of the counts of all criteria.
    pub fn sum_counts(&self) -> Counts {
        let mut total = Counts::default();
        self.criteria.iter().for_each(|&counts| total += counts);
        total
    }

    /// Returns whether no entity is missing or undecided.
    pub fn is_complete(&self) -> bool {
        let total = self.sum_counts();
        total.missing() == 0 && total.undecided == 0
    }

    pub(super) fn empty(problem: &Problem) -> Self {
        Self { criteria: vec![Counts::default(); problem.criteria.len()], ..Self::default() }
    }
}

impl Counts {
    /// Returns the number of testable entities that are not covered.
    pub fn missing(&self) -> u64 {
        self.testable.saturating_sub(self.covered)
    }

    /// Returns the covered entities as a percentage of the testable and undecided ones. Only
    /// complete coverage gives 100.
    pub fn percent(&self) -> f64 {
        compute_percentage(self.covered, self.testable.saturating_add(self.undecided))
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.testable += other.testable;
        self.covered += other.covered;
        self.untestable += other.untestable;
        self.undecided += other.undecided;
    }
}
