//! The interface through which engines search for valid tests.

use super::{Assumption, Feature, TestAssignment, TestDelta, Walk};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SolveResult {
    Sat,
    /// Unsatisfiable, with a core: a subset of the assumptions and fixed features that no test
    /// satisfies.
    Unsat(Vec<Assumption>),
    /// The search reached a limit without a result.
    Unknown,
}

pub trait TestSolver {
    /// Searches near the valid test `base` for a test that satisfies `assumptions` and keeps
    /// `fixed_features`, a possibly empty bit set of features of `base`. On success, `delta`
    /// transforms `base` into that test. If `is_quick` is set, the search has a small budget.
    fn solve_near(
        &mut self,
        base: &TestAssignment,
        assumptions: &[Assumption],
        fixed_features: &[u64],
        is_quick: bool,
        delta: &mut TestDelta,
    ) -> SolveResult;

    /// Like `solve_near`, for a test whose path is exactly the given walk.
    fn solve_on_walk(
        &mut self,
        _base: &TestAssignment,
        _walk: &Walk,
        _assumptions: &[Assumption],
        _: &mut TestDelta,
    ) -> SolveResult {
        SolveResult::Unsat(Vec::new())
    }

    /// Like `solve_near`, for a test whose path is none of the given walks. Only a space whose
    /// features do not determine the path has to implement it.
    fn solve_excluding_walks(
        &mut self,
        _base: &TestAssignment,
        _: &[&Walk],
        _assumptions: &[Assumption],
        _: &mut TestDelta,
    ) -> SolveResult {
        SolveResult::Unsat(Vec::new())
    }

    /// Calls `solve_on_walk` if `walk` is given, and otherwise `solve_near` with the full budget.
    fn solve_assumptions(
        &mut self,
        base: &TestAssignment,
        walk: Option<&Walk>,
        assumptions: &[Assumption],
        delta: &mut TestDelta,
    ) -> SolveResult {
        delta.clear();
        match walk {
            Some(walk) => self.solve_on_walk(base, walk, assumptions, delta),
            None => self.solve_near(base, assumptions, &[], false, delta),
        }
    }

    /// Adds to `excluded` the features that propagation shows never to hold with `feature`. That
    /// includes `feature` itself if it is found to be dead.
    fn collect_exclusions(&mut self, feature: Feature, excluded: &mut [u64]);

    /// Returns the work done so far, in machine-independent units of about a nanosecond.
    fn get_work_units(&self) -> u64;
}
