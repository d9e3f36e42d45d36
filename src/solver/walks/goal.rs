//! The goals of a walk search, and the automata that track them.

use crate::problem::graph::definition::GraphStructure;
use crate::problem::graph::pattern::{
    ACCEPTING_STATE, AutomatonState, INITIAL_STATE, IndexedWalk, WalkPattern,
};

/// A pattern that a walk must match or must avoid.
#[derive(Debug, Clone, Copy)]
pub struct PatternGoal<'a> {
    pub pattern: &'a WalkPattern,
    pub must_match: bool,
}

/// The active states of all tracked automata except `INITIAL_STATE`, as sorted `(goal index,
/// state)` pairs. Indices past the goals denote the excluded walks of which the current walk is a
/// prefix, each with its position.
pub type AutomatonStates = Vec<(u32, AutomatonState)>;

impl PatternGoal<'_> {
    pub fn is_met(&self, indexed_walk: &IndexedWalk<'_>) -> bool {
        indexed_walk.matches_pattern(self.pattern) == self.must_match
    }
}

/// Advances all automata by `arrival` (edge and state) and writes the result to `next_states`.
/// Returns false if the walk now matches a pattern that it must avoid.
pub fn advance_automata(
    graph: &GraphStructure,
    goals: &[PatternGoal<'_>],
    mut previous_states: &[(u32, AutomatonState)],
    arrival: (Option<u32>, u32),
    next_states: &mut AutomatonStates,
) -> bool {
    next_states.clear();
    for (index, goal) in (0..).zip(goals) {
        let goal_states;
        (goal_states, previous_states) = previous_states
            .split_at(previous_states.iter().take_while(|entry| entry.0 == index).count());
        let mut is_matched = goal_states == [(index, ACCEPTING_STATE)];
        let first_index = next_states.len();
        if !is_matched {
            for automaton_state in goal_states.iter().map(|entry| entry.1).chain([INITIAL_STATE]) {
                goal.pattern.advance_automaton(graph, automaton_state, arrival, |next| {
                    is_matched |= next == ACCEPTING_STATE;
                    next_states.push((index, next));
                });
            }
        }
        if is_matched && !goal.must_match {
            return false;
        } else if is_matched {
            next_states.truncate(first_index);
            next_states.push((index, ACCEPTING_STATE));
        }
    }
    next_states.sort_unstable();
    next_states.dedup();
    true
}
