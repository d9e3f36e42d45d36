//! The tests of a space that satisfy none of a list of forbidden conjunctions.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::factors::satisfies_all;
use super::tuning::{MAX_BRANCHES, MAX_QUICK_BRANCHES};
use crate::base::bits::BitSlice;
use crate::problem::{
    Assumption, Feature, Problem, SolveResult, TestAssignment, TestDelta, TestSolver, TestSpace,
    Walk,
};

pub struct RestrictedSpace {
    inner: Arc<dyn TestSpace>,
    forbidden: Vec<Vec<Assumption>>,
    /// The component of each feature, after merging those that `forbidden` refers to.
    components: Vec<Option<u32>>,
}

/// Solves with `inner`, and branches on the negations of each forbidden conjunction that the result
/// satisfies.
pub struct RestrictedSolver<'a> {
    inner: Box<dyn TestSolver + 'a>,
    pub forbidden: Vec<Vec<Assumption>>,
    /// Rotates the order of branches, so that no assumption is always negated first.
    branch_offset: usize,
}

/// The arguments and state of one call of `solve_near`.
struct RestrictedQuery<'a> {
    base: &'a TestAssignment,
    assumptions: Vec<Assumption>,
    fixed_features: &'a [u64],
    is_quick: bool,
    remaining_branches: usize,
}

impl RestrictedSpace {
    pub fn new(problem: &Problem, forbidden: Vec<Vec<Assumption>>) -> Self {
        let features = 0..problem.feature_count as Feature;
        let mut components =
            features.map(|feature| problem.space.get_component(feature)).collect_vec();
        let merged_component = components.iter().flatten().max().map_or(0, |last| last + 1);
        let mut affected = FxHashSet::default();
        for &Assumption { feature, .. } in forbidden.iter().flatten() {
            let column = problem.layout.find_column(feature);
            for sibling in column.map_or(feature..feature + 1, |column| column.features.clone()) {
                affected.extend(components[sibling as usize].replace(merged_component));
            }
        }
        for component in components.iter_mut().flatten().filter(|id| affected.contains(id)) {
            *component = merged_component;
        }
        Self { inner: Arc::clone(&problem.space), forbidden, components }
    }

    fn is_forbidden(&self, test: &TestAssignment) -> bool {
        self.forbidden.iter().any(|conjunction| satisfies_all(test, conjunction))
    }
}

impl TestSpace for RestrictedSpace {
    fn create_solver(&self) -> Box<dyn TestSolver + '_> {
        Box::new(RestrictedSolver::new(&*self.inner, self.forbidden.clone()))
    }

    fn is_valid_test(&self, test: &TestAssignment) -> bool {
        !self.is_forbidden(test) && self.inner.is_valid_test(test)
    }

    fn find_invalid_test(&self, tests: &[TestAssignment]) -> Option<usize> {
        let first_forbidden = tests.iter().position(|test| self.is_forbidden(test));
        first_forbidden.into_iter().chain(self.inner.find_invalid_test(tests)).min()
    }

    fn get_component(&self, feature: Feature) -> Option<u32> {
        self.components[feature as usize]
    }

    fn decode_walk(&self, test: &TestAssignment) -> Option<Walk> {
        self.inner.decode_walk(test)
    }

    fn shorten_walks(
        &self,
        problem: &Problem,
        tests: &mut [TestAssignment],
        seed_test_count: usize,
    ) {
        let mut shortened = tests.to_vec();
        self.inner.shorten_walks(problem, &mut shortened, seed_test_count);
        if !shortened.iter().any(|test| self.is_forbidden(test)) {
            tests.clone_from_slice(&shortened);
        }
    }
}

impl<'a> RestrictedSolver<'a> {
    pub fn new(space: &'a dyn TestSpace, forbidden: Vec<Vec<Assumption>>) -> Self {
        Self { inner: space.create_solver(), forbidden, branch_offset: 0 }
    }

    fn solve_query(&mut self, query: &mut RestrictedQuery, delta: &mut TestDelta) -> SolveResult {
        let RestrictedQuery { base, fixed_features, is_quick, .. } = *query;
        delta.clear();
        let result =
            self.inner.solve_near(base, &query.assumptions, fixed_features, is_quick, delta);
        if result != SolveResult::Sat {
            return result;
        }
        let is_satisfied = |&Assumption { feature, holds }: &Assumption| {
            (base.has_feature(feature) != delta.features.contains(&feature)) == holds
        };
        let violated =
            self.forbidden.iter().find(|conjunction| conjunction.iter().all(is_satisfied));
        let Some(mut violated) = violated.cloned() else { return SolveResult::Sat };
        self.branch_offset += 1;
        let offset = self.branch_offset.checked_rem(violated.len()).unwrap_or(0);
        violated.rotate_left(offset);

        let (mut core, mut is_unknown) = (Vec::new(), false);
        for assumption in violated {
            if query.assumptions.contains(&assumption) {
                core.push(assumption);
                continue;
            } else if query.remaining_branches == 0 {
                return SolveResult::Unknown;
            }
            query.remaining_branches -= 1;
            let negation = Assumption { holds: !assumption.holds, ..assumption };
            query.assumptions.push(negation);
            let result = self.solve_query(query, delta);
            query.assumptions.pop();
            match result {
                SolveResult::Unknown => is_unknown = true,
                SolveResult::Unsat(branch_core) if branch_core.contains(&negation) => {
                    core.extend(branch_core.into_iter().filter(|&member| member != negation));
                }
                // A core without the negation refutes the other branches too.
                SolveResult::Sat | SolveResult::Unsat(_) => return result,
            }
        }
        match is_unknown {
            true => SolveResult::Unknown,
            false => SolveResult::Unsat(core.into_iter().sorted().dedup().collect()),
        }
    }
}

impl TestSolver for RestrictedSolver<'_> {
    fn solve_near(
        &mut self,
        base: &TestAssignment,
        assumptions: &[Assumption],
        fixed_features: &[u64],
        is_quick: bool,
        delta: &mut TestDelta,
    ) -> SolveResult {
        let remaining_branches = if is_quick { MAX_QUICK_BRANCHES } else { MAX_BRANCHES };
        let assumptions = assumptions.to_vec();
        let mut query =
            RestrictedQuery { base, assumptions, fixed_features, is_quick, remaining_branches };
        self.solve_query(&mut query, delta)
    }

    fn collect_exclusions(&mut self, feature: Feature, excluded: &mut [u64]) {
        self.inner.collect_exclusions(feature, excluded);
        for conjunction in &self.forbidden {
            let others = conjunction.iter().filter(|&&assumption| assumption != feature.into());
            if let Ok(other) = others.exactly_one()
                && other.holds
            {
                excluded.insert(other.feature);
            }
        }
    }

    fn get_work_units(&self) -> u64 {
        self.inner.get_work_units()
    }
}
