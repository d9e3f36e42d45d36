//! Finds minimal unsatisfiable subsets of assumptions.

use rustc_hash::FxHashSet;

use crate::problem::{
    Assumption, Problem, SolveResult, TestAssignment, TestDelta, TestSolver, Walk,
};
use crate::solver::testability::minimize_core;

pub struct CoreFinder<'a> {
    base: &'a TestAssignment,
    solver: Box<dyn TestSolver + 'a>,
    delta: TestDelta,
}

impl<'a> CoreFinder<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self {
            base: &problem.initial_test,
            solver: problem.space.create_solver(),
            delta: TestDelta::default(),
        }
    }

    /// Returns a minimal subsequence of `candidates` that is unsatisfiable with `fixed` and `walk`,
    /// or `None` if `candidates` is not proven unsatisfiable.
    pub fn find_minimal_core(
        &mut self,
        candidates: &[Assumption],
        fixed: &[Assumption],
        walk: Option<&Walk>,
    ) -> Option<Vec<Assumption>> {
        let core = self.find_core(candidates, fixed, walk)?;
        Some(minimize_core(core, 0, |subset| self.find_core(&subset, fixed, walk)))
    }

    fn find_core(
        &mut self,
        candidates: &[Assumption],
        fixed: &[Assumption],
        walk: Option<&Walk>,
    ) -> Option<Vec<Assumption>> {
        let assumptions = [fixed, candidates].concat();
        let SolveResult::Unsat(core) =
            self.solver.solve_assumptions(self.base, walk, &assumptions, &mut self.delta)
        else {
            return None;
        };
        let core: FxHashSet<Assumption> = core.into_iter().collect();
        Some(candidates.iter().copied().filter(|assumption| core.contains(assumption)).collect())
    }
}
