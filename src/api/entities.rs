//! Counts and enumerates the entities of a model.

use std::ops::ControlFlow;

use super::coverage::Coverage;
use super::summary::{format_criterion_lines, format_nonzero_counts};
use crate::analysis::enumerate::{self, Testability};
use crate::analysis::verify::{self, Counts};
use crate::api::model::Model;
use crate::base::term::Term;
use crate::problem::{Entity, Problem};
use crate::solver::testability::TestabilityChecker;

/// The numbers of testable, untestable and undecided entities. Every `covered` count is 0.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntityCounts {
    /// The sum over all criteria.
    pub total: Counts,
    /// The name and counts of each criterion.
    pub criteria: Vec<(String, Counts)>,
}

/// An entity during [`Model::enumerate_entities`]. Its name is built only on request.
#[derive(Clone, Copy)]
pub struct EntityRef<'a> {
    problem: &'a Problem,
    entity: &'a Entity,
}

impl Model {
    /// Returns the total of [`Self::count_entities_by_criterion`].
    pub fn count_entities(&self) -> Counts {
        self.count_entities_by_criterion().total
    }

    /// Decides the testability of every entity, and returns the counts.
    pub fn count_entities_by_criterion(&self) -> EntityCounts {
        EntityCounts::new(self, enumerate::count_entities(&self.problem).criteria)
    }

    /// Like [`Self::enumerate_entities`], but passes each entity as an `entity(...)` term.
    pub fn visit_entities(&self, mut visitor: impl FnMut(Term, Testability) -> ControlFlow<()>) {
        let _ =
            self.enumerate_entities(|entity, testability| visitor(entity.to_term(), testability));
    }

    /// Calls `visitor` with each entity, in order, without storing any. Returns the value with which
    /// `visitor` breaks, or the counts if it never does.
    pub fn enumerate_entities<B>(
        &self,
        mut visitor: impl FnMut(EntityRef<'_>, Testability) -> ControlFlow<B>,
    ) -> ControlFlow<B, EntityCounts> {
        let problem: &Problem = &self.problem;
        let mut criterion_counts = vec![Counts::default(); problem.criteria.len()];
        let mut break_value = None;
        let _ = enumerate::visit_entities(
            problem,
            &mut TestabilityChecker::new(problem),
            |entity, testability| {
                let counts = &mut criterion_counts[problem.families[entity.family].criterion];
                match testability {
                    Testability::Testable => counts.testable += 1,
                    Testability::Untestable => counts.untestable += 1,
                    Testability::Undecided => counts.undecided += 1,
                }
                visitor(EntityRef { problem, entity }, testability)
                    .map_break(|value| break_value = Some(value))
            },
        );
        match break_value {
            Some(value) => ControlFlow::Break(value),
            None => ControlFlow::Continue(EntityCounts::new(self, criterion_counts)),
        }
    }
}

impl EntityRef<'_> {
    /// Returns the `entity(...)` atom.
    pub fn to_term(self) -> Term {
        self.problem.build_entity_term(self.entity)
    }

    /// Appends the text of [`Self::to_term`] to `buffer`, without building the term.
    pub fn append_name(self, buffer: &mut String) {
        self.problem.format_entity(self.entity, buffer);
    }
}

impl EntityCounts {
    /// Returns one line per criterion, such as `t_tuple: 9 testable, 3 untestable`.
    pub fn format_summary(&self) -> Vec<String> {
        format_criterion_lines(&self.criteria, self.total, |counts| {
            let undecided = format_nonzero_counts(&[(counts.undecided, "undecided")]);
            format!("{} testable, {} untestable{undecided}", counts.testable, counts.untestable)
        })
    }

    fn new(model: &Model, mut criteria: Vec<Counts>) -> Self {
        criteria.iter_mut().for_each(|counts| counts.covered = 0);
        let Coverage { total, criteria, .. } =
            Coverage::new(model, &verify::CoverageResult { criteria, ..Default::default() });
        Self { total, criteria }
    }
}
