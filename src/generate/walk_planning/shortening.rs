//! Shortens each test's walk while preserving the entities that only that test covers.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::tuning::{MAX_BYPASS_STATES, MAX_SHORTCUT_ATTEMPTS, MAX_SHORTENING_WORK};
use crate::base::bits::BitSlice;
use crate::base::call_context::check_interrupt;
use crate::generate::cover::{CoverageMatrix, CoverageScanner, EntityIndex, ScanScope};
use crate::problem::graph::path_encoding::PathEncoding;
use crate::problem::graph::pattern::IndexedWalk;
use crate::problem::graph::state_graph::ExtendedStateGraph;
use crate::problem::{
    Assumption, Feature, Problem, SolveResult, TestAssignment, TestDelta, TestSpace, Walk,
};
use crate::solver::walks::goal::PatternGoal;
use crate::solver::walks::native_solver::WalkSolver;
use crate::solver::walks::path_space::PathSpace;
use crate::solver::walks::search::WalkSearchResult;

pub fn shorten_walks(
    space: &PathSpace,
    problem: &Problem,
    tests: &mut [TestAssignment],
    seed_count: usize,
) {
    let (paths, mut solver) = (&space.paths, space.create_solver());
    let mut walk_solver = (paths.encoding == PathEncoding::Native).then(|| WalkSolver::new(space));
    let (entity_index, mut scanner) = (EntityIndex::new(problem), CoverageScanner::default());
    let mut cover = CoverageMatrix::new(problem.feature_count, 1, tests);
    let budget_per_test = MAX_SHORTENING_WORK / (tests.len() - seed_count).max(1);
    for (index, test) in tests.iter_mut().enumerate().skip(seed_count) {
        let Some(mut walk) = space.decode_walk(test) else { continue };
        let assumptions = find_required_features(&entity_index, &cover, &mut scanner, index);
        let facts = walk_solver.iter_mut().flat_map(|walk_solver| {
            assumptions
                .iter()
                .flat_map(|&assumption| walk_solver.find_implied_facts(assumption).to_vec())
        });
        let goal = |fact: Assumption| {
            Some(PatternGoal { pattern: space.find_pattern(fact.feature)?, must_match: fact.holds })
        };
        let goals = facts.unique().filter_map(goal).collect_vec();
        let mut budget = budget_per_test;
        let mut try_replace_walk = |shorter: &Walk, budget: &mut usize| {
            *budget = budget
                .saturating_sub(shorter.edges.len() + assumptions.len() + paths.graph.states.len());
            let (indexed_walk, mut delta) =
                (IndexedWalk::new(&paths.graph, shorter), TestDelta::default());
            let is_valid = goals.iter().all(|goal| goal.is_met(&indexed_walk))
                && solver.solve_on_walk(test, shorter, &assumptions, &mut delta)
                    == SolveResult::Sat;
            if is_valid {
                test.apply_delta(&delta);
            }
            is_valid
        };
        let min_length = match paths
            .create_search()
            .find_shortest_walk(&goals, &mut paths.get_quick_budget().min(budget_per_test))
        {
            WalkSearchResult::Found(shortest)
                if shortest.edges.len() < walk.edges.len()
                    && try_replace_walk(&shortest, &mut budget) =>
            {
                walk = shortest;
                walk.edges.len()
            }
            WalkSearchResult::Found(shortest) => shortest.edges.len(),
            _ => 0,
        };
        let mut position = 0;
        while position < walk.edges.len() && walk.edges.len() > min_length && budget > 0 {
            let shortcuts = find_shortcuts(&paths.state_graph, &walk, position, &mut budget);
            let mut attempts =
                shortcuts.iter().map(|shortcut| shortcut.apply_to_walk(&walk, position));
            match attempts.find(|shorter| try_replace_walk(shorter, &mut budget)) {
                Some(shorter) => walk = shorter,
                None => position += 1,
            }
        }
        for feature in 0..problem.feature_count as Feature {
            if cover.get_row(index).has_bit(feature) != test.has_feature(feature) {
                cover.flip_feature(index, feature);
            }
        }
    }
}

/// Edges that replace the part of a walk between some position and `rejoin_position`.
struct WalkShortcut {
    edges: Vec<u32>,
    rejoin_position: usize,
    /// The new start state, if the shortcut begins at position 0.
    start: Option<u32>,
}

impl WalkShortcut {
    fn apply_to_walk(&self, walk: &Walk, position: usize) -> Walk {
        let edges =
            [&walk.edges[..position], &self.edges, &walk.edges[self.rejoin_position..]].concat();
        Walk { start: self.start.unwrap_or(walk.start), edges }
    }
}

/// Returns shortcuts that begin at `position`, sorted by the number of steps saved, descending.
fn find_shortcuts(
    state_graph: &ExtendedStateGraph,
    walk: &Walk,
    position: usize,
    budget: &mut usize,
) -> Vec<WalkShortcut> {
    check_interrupt();
    let extended_states = state_graph.trace_walk(walk);
    let Some(&current) = extended_states.get(position) else { return Vec::new() };
    let roots = if position == 0 { &state_graph.starts[..] } else { &[current] };
    let mut paths: IndexMap<u32, (u32, Vec<u32>), FxBuildHasher> =
        roots.iter().map(|&root| (root, (root, Vec::new()))).collect();
    let mut index = 0;
    while let Some((&extended_state, path)) =
        paths.get_index(index).filter(|_| paths.len() < MAX_BYPASS_STATES)
    {
        let (root, edges) = path.clone();
        for transition in &state_graph.get_extended_state(extended_state).transitions {
            paths
                .entry(transition.to)
                .or_insert_with(|| (root, [&edges[..], &[transition.edge]].concat()));
        }
        index += 1;
    }
    *budget = budget.saturating_sub(paths.len() + extended_states.len());
    let early_end = WalkShortcut {
        edges: state_graph.find_edges_to_end(current),
        rejoin_position: walk.edges.len(),
        start: None,
    };
    let rejoining = extended_states.iter().enumerate().skip(position + 1).filter_map(
        |(rejoin_position, extended_state)| {
            let (root, edges) = paths.get(extended_state)?;
            let start = (position == 0).then(|| state_graph.get_extended_state(*root).state);
            Some(WalkShortcut { edges: edges.clone(), rejoin_position, start })
        },
    );
    let shortening = std::iter::once(early_end)
        .chain(rejoining)
        .filter(|shortcut| position + shortcut.edges.len() < shortcut.rejoin_position);
    let (loops, bypasses): (Vec<_>, Vec<_>) =
        shortening.partition(|shortcut| shortcut.edges.is_empty());
    let nearest = loops
        .into_iter()
        .take(MAX_SHORTCUT_ATTEMPTS)
        .chain(bypasses.into_iter().take(MAX_SHORTCUT_ATTEMPTS));
    nearest
        .sorted_by_key(|shortcut| Reverse(shortcut.rejoin_position - shortcut.edges.len()))
        .collect()
}

/// Returns the features of the entities that only the test at `test_index` covers.
fn find_required_features(
    entity_index: &EntityIndex,
    cover: &CoverageMatrix,
    scanner: &mut CoverageScanner,
    test_index: usize,
) -> Vec<Assumption> {
    let mut required = vec![0; cover.get_row(test_index).len()];
    let scope = ScanScope {
        within: Some(cover.get_row(test_index)),
        excluded_slot: Some(test_index),
        ..ScanScope::default()
    };
    scanner.scan(entity_index, cover, scope, |run| {
        if run.undercovered != 0 {
            run.prefix.iter().for_each(|&feature| required[..].insert(feature));
            required[run.word] |= run.undercovered;
        }
        true
    });
    required.iter_ones().map(Assumption::from).collect()
}
