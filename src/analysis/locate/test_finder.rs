//! Builds valid tests incrementally, by requiring and forbidding sets of factors.

use super::factors::{Factor, FactorTable, FactoredTest, satisfies_all};
use super::restricted_space::RestrictedSolver;
use crate::problem::{Assumption, Problem, SolveResult, TestAssignment, TestDelta, TestSolver};

pub struct TestFinder<'a> {
    problem: &'a Problem,
    table: &'a FactorTable,
    solver: RestrictedSolver<'a>,
    delta: TestDelta,
    /// Whether a query with `SolverBudget::Full` has ended without a result.
    pub has_unknown_result: bool,
}

/// A valid test, and the conditions that every later version of it must meet.
#[derive(Clone)]
pub struct DraftTest {
    assignment: TestAssignment,
    assumptions: Vec<Assumption>,
    forbidden: Vec<Vec<Assumption>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SolverBudget {
    /// A small budget, for a soft constraint that may be dropped.
    Quick,
    Full,
}

impl DraftTest {
    pub fn new(base: &FactoredTest) -> Self {
        Self { assignment: base.assignment.clone(), assumptions: Vec::new(), forbidden: Vec::new() }
    }
}

impl<'a> TestFinder<'a> {
    pub fn new(problem: &'a Problem, table: &'a FactorTable) -> Self {
        let solver = RestrictedSolver::new(&*problem.space, Vec::new());
        Self { problem, table, solver, delta: TestDelta::default(), has_unknown_result: false }
    }

    /// Makes `draft` contain all of `factors`. Returns false and keeps `draft` if that fails.
    pub fn try_require(
        &mut self,
        draft: &mut DraftTest,
        factors: &[Factor],
        budget: SolverBudget,
    ) -> bool {
        self.try_assume(draft, &self.table.build_condition(factors), budget)
    }

    /// Makes `draft` lack one of `factors`. Returns false and keeps `draft` if that fails.
    pub fn try_forbid(
        &mut self,
        draft: &mut DraftTest,
        factors: &[Factor],
        budget: SolverBudget,
    ) -> bool {
        let condition = self.table.build_condition(factors);
        if let [Assumption { feature, holds }] = condition[..] {
            return self.try_assume(draft, &[Assumption { feature, holds: !holds }], budget);
        }
        let needs_repair = satisfies_all(&draft.assignment, &condition);
        draft.forbidden.push(condition);
        let is_feasible = !needs_repair || self.repair_draft(draft, budget);
        if !is_feasible {
            draft.forbidden.pop();
        }
        is_feasible
    }

    /// Returns whether every valid test with `premise` provably has `conclusion`. `base` must
    /// contain `premise`.
    pub fn is_implication(
        &mut self,
        base: &FactoredTest,
        premise: &[Factor],
        conclusion: &[Factor],
    ) -> bool {
        let mut draft = DraftTest::new(base);
        draft.assumptions = self.table.build_condition(premise);
        draft.forbidden.push(self.table.build_condition(conclusion));
        matches!(self.solve_draft(&mut draft, SolverBudget::Full), SolveResult::Unsat(_))
    }

    pub fn evaluate_draft(&self, draft: &DraftTest) -> FactoredTest {
        self.table.evaluate_test(draft.assignment.clone())
    }

    /// Checks `test` independently of the solver.
    pub fn is_valid_test(&self, test: &FactoredTest) -> bool {
        self.problem.space.is_valid_test(&test.assignment)
    }

    fn try_assume(
        &mut self,
        draft: &mut DraftTest,
        added: &[Assumption],
        budget: SolverBudget,
    ) -> bool {
        let previous_count = draft.assumptions.len();
        draft.assumptions.extend(added);
        let is_feasible =
            satisfies_all(&draft.assignment, added) || self.repair_draft(draft, budget);
        if !is_feasible {
            draft.assumptions.truncate(previous_count);
        }
        is_feasible
    }

    fn repair_draft(&mut self, draft: &mut DraftTest, budget: SolverBudget) -> bool {
        let result = self.solve_draft(draft, budget);
        self.has_unknown_result |= result == SolveResult::Unknown && budget == SolverBudget::Full;
        if result == SolveResult::Sat {
            draft.assignment.apply_delta(&self.delta);
        }
        result == SolveResult::Sat
    }

    fn solve_draft(&mut self, draft: &mut DraftTest, budget: SolverBudget) -> SolveResult {
        let is_quick = budget == SolverBudget::Quick;
        self.solver.forbidden = std::mem::take(&mut draft.forbidden);
        let result = self.solver.solve_near(
            &draft.assignment,
            &draft.assumptions,
            &[],
            is_quick,
            &mut self.delta,
        );
        draft.forbidden = std::mem::take(&mut self.solver.forbidden);
        result
    }
}
