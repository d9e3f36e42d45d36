//! Searches for testable combinations of too few members for a tuple that no test can extend.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::base::bits::{BitSlice, count_words};
use crate::base::call_context::check_interrupt;
use crate::base::error::Result;
use crate::base::limits::OPTION_SETS;
use crate::problem::{
    Assumption, Feature, Problem, SolveResult, TestAssignment, TestDelta, TestSolver, TupleMember,
};

/// A solver that starts each query from its last solution.
pub struct IncrementalSolver<'a> {
    problem: &'a Problem,
    solver: Box<dyn TestSolver + 'a>,
    test: TestAssignment,
    change: TestDelta,
}

impl<'a> IncrementalSolver<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let (solver, test) = (problem.space.create_solver(), problem.initial_test.clone());
        Self { problem, solver, test, change: TestDelta::default() }
    }

    pub fn solve_features(&mut self, features: &[Feature]) -> SolveResult {
        if self.test.has_all_features(features) {
            return SolveResult::Sat;
        }
        self.solve(&features.iter().copied().map_into().collect_vec())
    }

    /// Whether every test is proved to contain a member of `group`.
    pub fn is_mandatory(&mut self, group: &[TupleMember]) -> bool {
        matches!(self.solve(&assume_no_member(group).collect_vec()), SolveResult::Unsat(_))
    }

    fn solve(&mut self, assumptions: &[Assumption]) -> SolveResult {
        let result = self.solver.solve_near(&self.test, assumptions, &[], false, &mut self.change);
        if result == SolveResult::Sat {
            self.test.apply_delta(&self.change);
        }
        result
    }
}

/// Returns each combination of members of fewer than `strength` different `groups` that can hold
/// with `lead`, but never with a member of a further group. A combination that the solver does not
/// decide is included. Members are in the order of their groups.
pub fn find_short_combinations<'g>(
    solver: &mut IncrementalSolver,
    groups: &'g [Vec<TupleMember>],
    lead: Option<Feature>,
    strength: usize,
) -> Result<Vec<Vec<&'g TupleMember>>> {
    let mut search = CombinationSearch {
        solver,
        groups,
        strength,
        features: lead.into_iter().collect(),
        members: Vec::new(),
        is_selected: vec![false; groups.len()],
        is_explored: vec![false; groups.len()],
        results: Vec::new(),
    };
    search.visit_combination()?;
    Ok(search.results)
}

/// A depth-first search that adds one member per level.
struct CombinationSearch<'s, 'a, 'g> {
    solver: &'s mut IncrementalSolver<'a>,
    groups: &'g [Vec<TupleMember>],
    strength: usize,
    /// The features of the lead and of `members`.
    features: Vec<Feature>,
    members: Vec<&'g TupleMember>,
    /// For each group, whether it has a member in `members`.
    is_selected: Vec<bool>,
    /// For each group, whether an earlier branch visits the combinations that contain it.
    is_explored: Vec<bool>,
    results: Vec<Vec<&'g TupleMember>>,
}

impl<'g> CombinationSearch<'_, '_, 'g> {
    fn visit_combination(&mut self) -> Result<()> {
        check_interrupt();
        let can_grow = self.members.len() + 1 < self.strength;
        if can_grow && let Some(required_groups) = self.find_required_groups() {
            return self.branch_on_groups(required_groups);
        }
        if matches!(self.solver.solve_features(&self.features), SolveResult::Unsat(_)) {
            return Ok(());
        }
        if !self.is_extensible() {
            return self.record_combination();
        }
        if can_grow { self.branch_on_groups(self.list_other_groups().collect()) } else { Ok(()) }
    }

    fn branch_on_groups(&mut self, mut group_indices: Vec<usize>) -> Result<()> {
        group_indices.retain(|&index| !self.is_explored[index]);
        for &index in &group_indices {
            (self.is_selected[index], self.is_explored[index]) = (true, true);
            for member in &self.groups[index] {
                self.features.push(member.feature);
                self.members.push(member);
                self.visit_combination()?;
                self.members.pop();
                self.features.pop();
            }
            self.is_selected[index] = false;
        }
        group_indices.iter().for_each(|&index| self.is_explored[index] = false);
        Ok(())
    }

    fn list_other_groups(&self) -> impl Iterator<Item = usize> {
        self.is_selected.iter().positions(|&is_selected| !is_selected)
    }

    /// If no test contains the combination without a further group, returns the groups of the
    /// unsatisfiable core. Every test with the combination contains a member of one of them.
    fn find_required_groups(&mut self) -> Option<Vec<usize>> {
        let absent =
            self.list_other_groups().flat_map(|index| assume_no_member(&self.groups[index]));
        let assumptions = self.features.iter().copied().map_into().chain(absent).collect_vec();
        let SolveResult::Unsat(core) = self.solver.solve(&assumptions) else { return None };
        let core = FxHashSet::from_iter(core);
        let is_in_core = |&index: &usize| {
            assume_no_member(&self.groups[index]).any(|absent| core.contains(&absent))
        };
        Some(self.list_other_groups().filter(is_in_core).collect())
    }

    /// Whether some test contains the combination and a member of a further group.
    fn is_extensible(&mut self) -> bool {
        let other_groups = self.groups.iter().zip(&self.is_selected).filter(|group| !*group.1);
        let mut candidates = other_groups.flat_map(|group| group.0).map(|member| member.feature);
        let IncrementalSolver { problem, solver, test, .. } = &mut *self.solver;
        if test.has_all_features(&self.features)
            && candidates.clone().any(|feature| test.has_feature(feature))
        {
            return true;
        }
        let mut excluded = vec![0; count_words(problem.feature_count)];
        self.features.iter().for_each(|&feature| solver.collect_exclusions(feature, &mut excluded));
        candidates.any(|feature| {
            !excluded.has_bit(feature) && {
                let extended = [&self.features[..], &[feature]].concat();
                self.solver.solve_features(&extended) == SolveResult::Sat
            }
        })
    }

    fn record_combination(&mut self) -> Result<()> {
        if self.results.len() >= OPTION_SETS.get() {
            return Err(OPTION_SETS.build_error_with_advice(
                format!(
                    "more than the limit of {OPTION_SETS} combinations have fewer than {} values",
                    self.strength
                ),
                "lower the strength",
            ));
        }
        if !self.features.is_empty() {
            self.results.push(self.members.iter().copied().sorted().collect());
        }
        Ok(())
    }
}

/// Returns the assumptions that no member of `group` holds.
fn assume_no_member(group: &[TupleMember]) -> impl Iterator<Item = Assumption> {
    group.iter().map(|member| Assumption { feature: member.feature, holds: false })
}
