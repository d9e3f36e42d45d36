//! Chooses the solver of a graph model, and implements the one for the ASP encodings.

use super::native_solver::WalkSolver;
use super::path_space::{PathSpace, restrict_core};
use crate::problem::graph::path_encoding::PathEncoding;
use crate::problem::{
    Assumption, Feature, SolveResult, TestAssignment, TestDelta, TestSolver, Walk,
};

/// The solver of the ASP encodings, in which a test's features determine its path.
struct EncodedPathSolver<'a> {
    space: &'a PathSpace,
    inner: Box<dyn TestSolver + 'a>,
}

pub fn create_solver(space: &PathSpace) -> Box<dyn TestSolver + '_> {
    match space.paths.encoding {
        PathEncoding::Native => Box::new(WalkSolver::new(space)),
        _ => Box::new(EncodedPathSolver { space, inner: space.inner.create_solver() }),
    }
}

impl TestSolver for EncodedPathSolver<'_> {
    fn solve_near(
        &mut self,
        base: &TestAssignment,
        assumptions: &[Assumption],
        preferred_features: &[u64],
        quick: bool,
        delta: &mut TestDelta,
    ) -> SolveResult {
        self.inner.solve_near(base, assumptions, preferred_features, quick, delta)
    }

    fn solve_on_walk(
        &mut self,
        base: &TestAssignment,
        walk: &Walk,
        assumptions: &[Assumption],
        delta: &mut TestDelta,
    ) -> SolveResult {
        let is_allowed = self.space.paths.diagnose_walk(walk).is_none();
        match is_allowed.then(|| self.space.build_walk_assumptions(walk)).flatten() {
            // `assumptions` come first, so that successive walks reuse their propagation.
            Some(path) => restrict_core(
                self.inner.solve_near(base, &[assumptions, &path].concat(), &[], false, delta),
                assumptions,
            ),
            None => SolveResult::Unsat(Vec::new()),
        }
    }

    fn collect_exclusions(&mut self, feature: Feature, excluded: &mut [u64]) {
        self.inner.collect_exclusions(feature, excluded);
    }

    fn get_work_units(&self) -> u64 {
        self.inner.get_work_units()
    }
}
