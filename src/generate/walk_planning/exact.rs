//! Finds walks that match a list of patterns, minimising the walk count and then the step count.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::tuning::MAX_EXACT_NODES;
use crate::problem::Walk;
use crate::problem::graph::pattern::{ACCEPTING_STATE, WalkPattern};
use crate::solver::walks::goal::{AutomatonStates, PatternGoal, advance_automata};
use crate::solver::walks::search::WalkSearch;

/// Returns optimal walks, by Dijkstra's algorithm over subsets of `patterns`, or `None` if that
/// needs more than `MAX_EXACT_NODES` nodes. Each pattern must be matched by some walk.
pub fn find_optimal_walks(search: WalkSearch<'_>, patterns: &[&WalkPattern]) -> Option<Vec<Walk>> {
    /// The extended state (`None` between walks), the automaton states, and the current walk's
    /// length (0 if unbounded).
    type TourKey = (Option<u32>, AutomatonStates, usize);
    /// The cost (walk count, step count), the index of the parent node, and the edge from it.
    type TourEntry = ((usize, usize), usize, Option<u32>);
    let WalkSearch { graph, state_graph, bounds, .. } = search;
    let goals =
        patterns.iter().map(|&pattern| PatternGoal { pattern, must_match: true }).collect_vec();
    let mut nodes: IndexMap<TourKey, TourEntry, FxBuildHasher> = IndexMap::default();
    nodes.insert((None, AutomatonStates::new(), 0), ((0, 0), 0, None));
    let mut queue = BinaryHeap::from([Reverse(((0, 0), 0))]);
    let mut index = loop {
        let Reverse(((walk_count, step_count), index)) = queue.pop()?;
        let ((extended_state, automata, length), entry) = nodes.get_index(index)?;
        if entry.0 < (walk_count, step_count) {
            continue;
        } else if extended_state.is_none() && automata.len() == goals.len() {
            break index;
        } else if nodes.len() > MAX_EXACT_NODES {
            return None;
        }
        let build_key = |edge: Option<u32>, to: u32, length: usize| {
            let mut next_automata = AutomatonStates::new();
            advance_automata(
                graph,
                &goals,
                automata,
                (edge, state_graph.get_extended_state(to).state),
                &mut next_automata,
            );
            (Some(to), next_automata, bounds.max_length.map_or(0, |_| length))
        };
        let mut successors: Vec<(TourKey, TourEntry)> = Vec::new();
        if let Some(extended_state) =
            extended_state.map(|extended_state| state_graph.get_extended_state(extended_state))
        {
            for transition in
                extended_state.transitions.iter().filter(|_| *length < search.get_max_length())
            {
                let edge = Some(transition.edge);
                successors.push((
                    build_key(edge, transition.to, length + 1),
                    ((walk_count, step_count + 1), index, edge),
                ));
            }
            if extended_state.distance_to_end == 0 {
                let accepting = automata
                    .iter()
                    .copied()
                    .filter(|goal_state| goal_state.1 == ACCEPTING_STATE)
                    .collect();
                successors.push(((None, accepting, 0), ((walk_count, step_count), index, None)));
            }
        } else {
            let entry = ((walk_count + 1, step_count), index, None);
            successors
                .extend(state_graph.starts.iter().map(|&start| (build_key(None, start, 0), entry)));
        }
        for (key, entry) in successors {
            if nodes.get(&key).is_none_or(|existing| entry.0 < existing.0) {
                queue.push(Reverse((entry.0, nodes.insert_full(key, entry).0)));
            }
        }
    };
    let mut arrivals = Vec::new();
    while index != 0 {
        let ((extended_state, ..), &(_, parent, edge)) = nodes.get_index(index)?;
        arrivals
            .extend(extended_state.map(|extended_state| {
                (edge, state_graph.get_extended_state(extended_state).state)
            }));
        index = parent;
    }
    Some(split_into_walks(arrivals.into_iter().rev()))
}

/// Splits `arrivals` (edge and state) into walks. An arrival without an edge starts a walk.
pub fn split_into_walks(arrivals: impl Iterator<Item = (Option<u32>, u32)>) -> Vec<Walk> {
    let mut walks: Vec<Walk> = Vec::new();
    for (edge, state) in arrivals {
        match (edge, walks.last_mut()) {
            (Some(edge), Some(walk)) => walk.edges.push(edge),
            _ => walks.push(Walk { start: state, edges: Vec::new() }),
        }
    }
    walks
}
