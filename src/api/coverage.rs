//! The coverage of a suite, by criterion name and entity name.

use super::summary::{format_criterion_lines, format_nonzero_counts};
use crate::analysis::verify::{self, Counts};
use crate::api::model::Model;
use crate::base::term::Term;

/// The coverage of a suite, counted independently of the engines.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The sum over all criteria.
    pub total: Counts,
    /// The name and counts of each criterion.
    pub criteria: Vec<(String, Counts)>,
    /// The first 100 entities that are testable and not covered.
    pub missing: Vec<Term>,
}

impl Coverage {
    /// Returns whether no entity is missing or undecided.
    pub fn is_complete(&self) -> bool {
        self.total.missing() == 0 && self.total.undecided == 0
    }

    /// Returns one line per criterion, such as `t_tuple: 6 of 9 covered (66.6%), 3 missing`.
    pub fn format_summary(&self) -> Vec<String> {
        format_criterion_lines(&self.criteria, self.total, |counts| {
            let Counts { testable, covered, untestable, undecided } = counts;
            let details = format_nonzero_counts(&[
                (counts.missing(), "missing"),
                (untestable, "untestable"),
                (undecided, "undecided"),
            ]);
            format!("{covered} of {testable} covered ({}%){details}", counts.percent())
        })
    }

    pub(super) fn new(model: &Model, coverage: &verify::CoverageResult) -> Self {
        let criteria = model.sum_by_criterion(&coverage.criteria).into_iter();
        let criteria = criteria.map(|(name, counts)| (name.to_owned(), counts)).collect();
        let missing =
            coverage.missing.iter().map(|entity| model.problem.build_entity_term(entity)).collect();
        Self { total: coverage.sum_counts(), criteria, missing }
    }
}
