//! Implements `TestSpace` for graph models, with the walk solvers and the planner.

use super::planner::plan_tests;
use super::shortening::shorten_walks;
use crate::grounding::asp::{AspLiteral, AspProgram};
use crate::problem::graph::path_encoding::PathEncoding;
use crate::problem::graph::pattern::IndexedWalk;
use crate::problem::{Feature, Problem, TestAssignment, TestSolver, TestSpace, Walk};
use crate::solver::walks::path_space::PathSpace;
use crate::solver::walks::solver::create_solver;

impl TestSpace for PathSpace {
    fn create_solver(&self) -> Box<dyn TestSolver + '_> {
        create_solver(self)
    }

    fn is_valid_test(&self, test: &TestAssignment) -> bool {
        let Some(walk) = self.decode_walk(test) else { return false };
        let indexed_walk = IndexedWalk::new(&self.paths.graph, &walk);
        self.paths.diagnose_walk(&walk).is_none()
            && self.facts.iter().all(|(feature, pattern)| {
                test.has_feature(*feature) == indexed_walk.matches_pattern(pattern)
            })
            && self.inner.is_valid_test(test)
    }

    fn get_component(&self, feature: Feature) -> Option<u32> {
        let group = self.inner.get_component(feature);
        // The walk makes features depend on each other that are independent in ASP.
        if self.paths.encoding == PathEncoding::Native { group.map(|_| 0) } else { group }
    }

    fn get_ground_program(&self) -> Option<(&AspProgram, &[AspLiteral])> {
        self.inner.get_ground_program().filter(|_| self.paths.encoding != PathEncoding::Native)
    }

    fn decode_walk(&self, test: &TestAssignment) -> Option<Walk> {
        self.extract_walk(test)
    }

    fn plan_tests(
        &self,
        problem: &Problem,
        seed_tests: &[TestAssignment],
        _seed: u64,
    ) -> Option<Vec<TestAssignment>> {
        plan_tests(self, problem, seed_tests)
    }

    fn shorten_walks(&self, problem: &Problem, tests: &mut [TestAssignment], seed_count: usize) {
        shorten_walks(self, problem, tests, seed_count);
    }
}
