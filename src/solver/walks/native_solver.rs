//! The solver of the native encoding, in which ASP chooses path facts freely.
//!
//! `WalkSearch` finds a walk, and the inner solver then looks for a test with exactly that walk's
//! facts. If its UNSAT core contains path facts, the search branches on which of them to negate.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::conflicts::PatternConflicts;
use super::goal::PatternGoal;
use super::path_space::{PathSpace, restrict_core};
use super::search::{WalkSearch, WalkSearchResult};
use super::tuning::{FACT_WORK, NODE_WORK};
use crate::base::bits::BitSlice;
use crate::base::limits;
use crate::problem::graph::pattern::IndexedWalk;
use crate::problem::{
    Assumption, Feature, SolveResult, TestAssignment, TestDelta, TestSolver, Walk,
};

pub struct WalkSolver<'a> {
    space: &'a PathSpace,
    inner: Box<dyn TestSolver + 'a>,
    /// A test of the inner space with few true path facts, from which implied facts are probed.
    baseline: Option<TestAssignment>,
    implied: FxHashMap<Assumption, Rc<[Assumption]>>,
    conflicts: Option<PatternConflicts>,
    work: u64,
}

/// The arguments and state of one call of `TestSolver::solve_near`.
struct WalkQuery<'a> {
    base: &'a TestAssignment,
    assumptions: &'a [Assumption],
    preferred_features: &'a [u64],
    /// Walks that the test must not take.
    excluded_walks: &'a [&'a Walk],
    /// Path facts with a required value, each with the assumption that implies it. A branching
    /// decision has `None`.
    required_facts: Vec<(Assumption, Option<Assumption>)>,
    /// The assumptions that contributed to any failure so far.
    core: Vec<Assumption>,
    budget: usize,
    quick: bool,
}

impl<'a> WalkSolver<'a> {
    pub fn new(space: &'a PathSpace) -> Self {
        Self {
            space,
            inner: space.inner.create_solver(),
            baseline: None,
            implied: FxHashMap::default(),
            conflicts: None,
            work: 0,
        }
    }

    /// Returns path facts that `assumption` implies. The list may be incomplete.
    pub fn find_implied_facts(&mut self, assumption: Assumption) -> Rc<[Assumption]> {
        if self.space.find_pattern(assumption.feature).is_some() {
            return Rc::new([assumption]);
        } else if let Some(cached) = self.implied.get(&assumption) {
            return Rc::clone(cached);
        }
        let (space, mut delta) = (self.space, TestDelta::default());
        let baseline = self.baseline.get_or_insert_with(|| {
            let mut baseline = space.inner_test.clone();
            let negated_facts =
                space.facts.iter().map(|&(feature, _)| Assumption { feature, holds: false });
            if self.inner.solve_near(&baseline, &negated_facts.collect_vec(), &[], true, &mut delta)
                == SolveResult::Sat
            {
                baseline.apply_delta(&delta);
            }
            baseline
        });
        let mut implied = Vec::new();
        delta.clear();
        if self.inner.solve_near(baseline, &[assumption], &[], true, &mut delta) == SolveResult::Sat
        {
            let flipped = delta
                .features
                .iter()
                .copied()
                .filter(|&feature| space.find_pattern(feature).is_some());
            for feature in flipped.collect_vec() {
                let unchanged = Assumption { feature, holds: baseline.has_feature(feature) };
                if let SolveResult::Unsat(_) =
                    self.inner.solve_near(baseline, &[assumption, unchanged], &[], true, &mut delta)
                {
                    implied.push(Assumption { feature, holds: !unchanged.holds });
                }
            }
        }
        Rc::clone(self.implied.entry(assumption).or_insert(implied.into()))
    }

    fn solve_query(&mut self, mut query: WalkQuery<'_>, delta: &mut TestDelta) -> SolveResult {
        query.budget = if query.quick {
            self.space.paths.get_quick_budget()
        } else {
            limits::WALK_SEARCH_NODES
        };
        for assumption in query
            .assumptions
            .iter()
            .copied()
            .chain(query.preferred_features.iter_ones().map(Assumption::from))
        {
            query.required_facts.extend(
                self.find_implied_facts(assumption).iter().map(|&fact| (fact, Some(assumption))),
            );
        }
        if self.try_solve_on_base_walk(&query, delta) {
            return SolveResult::Sat;
        }
        match self.solve_by_branching(&mut query, 0, delta) {
            SolveResult::Unsat(_) => {
                SolveResult::Unsat(query.core.into_iter().sorted().dedup().collect())
            }
            outcome => outcome,
        }
    }

    /// Returns true if the inner solver finds a test without changing a path fact, so that no walk
    /// search is needed.
    fn try_solve_on_base_walk(&mut self, query: &WalkQuery<'_>, delta: &mut TestDelta) -> bool {
        let WalkQuery {
            base, assumptions, preferred_features, excluded_walks, required_facts, ..
        } = query;
        delta.clear();
        base.walk.is_some()
            && excluded_walks.is_empty()
            && required_facts.iter().all(|(fact, _)| base.has_feature(fact.feature) == fact.holds)
            && self.inner.solve_near(base, assumptions, preferred_features, true, delta)
                == SolveResult::Sat
            && delta.features.iter().all(|&feature| self.space.find_pattern(feature).is_none())
    }

    /// Solves for a test whose path facts are exactly those of `walk`.
    fn solve_for_walk(
        &mut self,
        query: &WalkQuery<'_>,
        walk: &Walk,
        delta: &mut TestDelta,
    ) -> SolveResult {
        let indexed_walk = IndexedWalk::new(&self.space.paths.graph, walk);
        let facts = self.space.facts.iter().map(|(feature, pattern)| Assumption {
            feature: *feature,
            holds: indexed_walk.matches_pattern(pattern),
        });
        let assumptions = query.assumptions.iter().copied().chain(facts).collect_vec();
        self.work += FACT_WORK * (assumptions.len() + walk.edges.len()) as u64;
        delta.clear();
        let outcome = self.inner.solve_near(
            query.base,
            &assumptions,
            query.preferred_features,
            query.quick,
            delta,
        );
        if outcome == SolveResult::Sat {
            delta.walk = Some(Box::new(walk.clone()));
        }
        outcome
    }

    fn find_walk(&self, query: &mut WalkQuery<'_>) -> WalkSearchResult {
        let goal = |(fact, _): &(Assumption, _)| {
            Some(PatternGoal {
                pattern: self.space.find_pattern(fact.feature)?,
                must_match: fact.holds,
            })
        };
        let goals = query.required_facts.iter().filter_map(goal).collect_vec();
        let paths = &self.space.paths;
        if !query.excluded_walks.is_empty() {
            let search =
                WalkSearch { excluded_walks: query.excluded_walks, ..paths.create_search() };
            return search.find_shortest_walk(&goals, &mut query.budget);
        }
        let mut detour_budget = query.budget / 2;
        query.budget -= detour_budget;
        let detour =
            query.base.walk.as_ref().and_then(|base| {
                paths.create_search().find_detour(base, &goals, &mut detour_budget)
            });
        query.budget += detour_budget;
        detour.map_or_else(
            || paths.find_shortest_walk(&goals, &mut query.budget),
            WalkSearchResult::Found,
        )
    }

    /// Solves `query` by branching on path facts. An UNSAT result has an empty core; the core
    /// accumulates in `query.core`.
    fn solve_by_branching(
        &mut self,
        query: &mut WalkQuery<'_>,
        depth: usize,
        delta: &mut TestDelta,
    ) -> SolveResult {
        let (initial_budget, length) =
            (query.budget, query.base.walk.as_ref().map_or(0, |walk| walk.edges.len()));
        let result = self.find_walk(query);
        self.work += NODE_WORK
            * (initial_budget - query.budget + length + query.required_facts.len() + 10) as u64;
        let walk = match result {
            WalkSearchResult::Found(walk) => walk,
            WalkSearchResult::Unknown => return SolveResult::Unknown,
            WalkSearchResult::Infeasible(goals) => {
                query
                    .core
                    .extend(goals.into_iter().filter_map(|goal| query.required_facts[goal].1));
                return SolveResult::Unsat(Vec::new());
            }
        };
        let inner_core = match self.solve_for_walk(query, &walk, delta) {
            SolveResult::Unsat(inner_core) => inner_core,
            other => return other,
        };
        // A call of the inner solver costs about one search node per path fact.
        match query.budget.checked_sub(self.space.facts.len() + 1) {
            Some(remaining) if depth < limits::WALK_BRANCH_DEPTH => query.budget = remaining,
            _ => return SolveResult::Unknown,
        }
        let mut branch_facts = Vec::new();
        for assumption in inner_core {
            match query.required_facts.iter().find(|(required, _)| *required == assumption) {
                Some((_, origin)) => query.core.extend(*origin),
                None if self.space.find_pattern(assumption.feature).is_some() => {
                    branch_facts.push(assumption)
                }
                None => query.core.push(assumption),
            }
        }
        let (required_count, mut outcome) =
            (query.required_facts.len(), SolveResult::Unsat(Vec::new()));
        for fact in branch_facts {
            query.required_facts.push((Assumption { holds: !fact.holds, ..fact }, None));
            match self.solve_by_branching(query, depth + 1, delta) {
                SolveResult::Sat => return SolveResult::Sat,
                SolveResult::Unknown => outcome = SolveResult::Unknown,
                SolveResult::Unsat(_) => {}
            }
            query.required_facts.pop();
            query.required_facts.push((fact, None));
        }
        query.required_facts.truncate(required_count);
        outcome
    }
}

impl TestSolver for WalkSolver<'_> {
    fn solve_near(
        &mut self,
        base: &TestAssignment,
        assumptions: &[Assumption],
        preferred_features: &[u64],
        quick: bool,
        delta: &mut TestDelta,
    ) -> SolveResult {
        let mut query = WalkQuery::new(base, assumptions, preferred_features);
        query.quick = quick;
        self.solve_query(query, delta)
    }

    fn solve_excluding_walks(
        &mut self,
        base: &TestAssignment,
        excluded_walks: &[&Walk],
        assumptions: &[Assumption],
        delta: &mut TestDelta,
    ) -> SolveResult {
        self.solve_query(
            WalkQuery { excluded_walks, ..WalkQuery::new(base, assumptions, &[]) },
            delta,
        )
    }

    fn solve_on_walk(
        &mut self,
        base: &TestAssignment,
        walk: &Walk,
        assumptions: &[Assumption],
        delta: &mut TestDelta,
    ) -> SolveResult {
        if self.space.paths.diagnose_walk(walk).is_some() {
            return SolveResult::Unsat(Vec::new());
        }
        restrict_core(
            self.solve_for_walk(&WalkQuery::new(base, assumptions, &[]), walk, delta),
            assumptions,
        )
    }

    fn collect_exclusions(&mut self, feature: Feature, excluded: &mut [u64]) {
        self.inner.collect_exclusions(feature, excluded);
        let space = self.space;
        if let Some(pattern) = space.find_pattern(feature) {
            let conflicts = self
                .conflicts
                .get_or_insert_with(|| PatternConflicts::new(&space.paths.graph, &space.facts));
            conflicts
                .find_conflicting_features(&space.paths.graph, pattern)
                .for_each(|conflicting| excluded.insert(conflicting));
        }
    }

    fn get_work_units(&self) -> u64 {
        self.work + self.inner.get_work_units()
    }
}

impl<'a> WalkQuery<'a> {
    fn new(
        base: &'a TestAssignment,
        assumptions: &'a [Assumption],
        preferred_features: &'a [u64],
    ) -> Self {
        Self {
            base,
            assumptions,
            preferred_features,
            excluded_walks: &[],
            required_facts: Vec::new(),
            core: Vec::new(),
            budget: 0,
            quick: false,
        }
    }
}
