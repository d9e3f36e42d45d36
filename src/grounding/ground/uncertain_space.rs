//! A test space in which the truth value of a feature can be unknown.
//!
//! Such a feature holds where it is certain. A second feature, its upper bound, holds wherever it
//! is possible. A query is unsatisfiable only if it stays so with the upper bounds; else it is
//! unknown.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::base::bits::BitSlice;
use crate::grounding::asp::{AspLiteral, AspProgram};
use crate::problem::{
    Assumption, Feature, SolveResult, TestAssignment, TestDelta, TestSolver, TestSpace,
};

pub struct UncertainSpace {
    pub inner: Arc<dyn TestSpace>,
    /// Maps each uncertain feature to its upper bound.
    pub upper_bounds: FxHashMap<Feature, Feature>,
}

struct UncertainSolver<'a> {
    inner: Box<dyn TestSolver + 'a>,
    upper_bounds: &'a FxHashMap<Feature, Feature>,
}

impl TestSpace for UncertainSpace {
    fn create_solver(&self) -> Box<dyn TestSolver + '_> {
        Box::new(UncertainSolver {
            inner: self.inner.create_solver(),
            upper_bounds: &self.upper_bounds,
        })
    }

    fn is_valid_test(&self, test: &TestAssignment) -> bool {
        self.inner.is_valid_test(test)
    }

    fn find_invalid_test(&self, tests: &[TestAssignment]) -> Option<usize> {
        self.inner.find_invalid_test(tests)
    }

    fn get_component(&self, feature: Feature) -> Option<u32> {
        self.inner.get_component(feature)
    }

    fn get_ground_program(&self) -> Option<(&AspProgram, &[AspLiteral])> {
        self.inner.get_ground_program()
    }
}

impl UncertainSolver<'_> {
    fn relax_assumption(&self, assumption: Assumption) -> Assumption {
        let upper_bound = self.upper_bounds.get(&assumption.feature).filter(|_| assumption.holds);
        upper_bound.map_or(assumption, |&feature| feature.into())
    }
}

impl TestSolver for UncertainSolver<'_> {
    fn solve_near(
        &mut self,
        base: &TestAssignment,
        assumptions: &[Assumption],
        keep: &[u64],
        quick: bool,
        change: &mut TestDelta,
    ) -> SolveResult {
        let result = self.inner.solve_near(base, assumptions, keep, quick, change);
        let SolveResult::Unsat(core) = &result else { return result };
        if core.iter().all(|&item| self.relax_assumption(item) == item) {
            return result;
        }
        // Callers record a core as untestable, and it may contain fixed features.
        let assumptions = assumptions.iter().chain(core).copied().unique().collect_vec();
        let relaxed = assumptions.iter().map(|&item| self.relax_assumption(item)).collect_vec();
        match self.inner.solve_near(base, &relaxed, &[], quick, &mut TestDelta::default()) {
            SolveResult::Unsat(core) => {
                let pairs =
                    assumptions.iter().zip(&relaxed).filter(|(_, item)| core.contains(item));
                SolveResult::Unsat(pairs.map(|(&assumption, _)| assumption).collect())
            }
            _ => SolveResult::Unknown,
        }
    }

    fn collect_exclusions(&mut self, feature: Feature, excluded: &mut [u64]) {
        self.inner.collect_exclusions(self.relax_assumption(feature.into()).feature, excluded);
        for (&uncertain, &upper_bound) in self.upper_bounds {
            if excluded.has_bit(upper_bound) {
                excluded.insert(uncertain);
            } else {
                excluded.remove(uncertain);
            }
        }
    }

    fn get_work_units(&self) -> u64 {
        self.inner.get_work_units()
    }
}
