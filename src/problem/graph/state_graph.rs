//! The graph of extended states: pairs of a state and the values of all variables.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::definition::GraphStructure;
use super::script::ScriptInstruction;
use super::script_value::{ScriptFailure, ScriptValue};
use crate::base::call_context::check_interrupt;
use crate::base::limits;
use crate::problem::Walk;

/// The extended states that are reachable within the bounds, in breadth-first order.
#[derive(Debug, Clone, Default)]
pub struct ExtendedStateGraph {
    pub extended_states: Vec<ExtendedState>,
    pub starts: Vec<u32>,
    /// False if a limit omitted some extended states. A failed search is then inconclusive.
    pub is_complete: bool,
    /// For each edge, the distinct ways in which its script failed.
    pub failures: Vec<Vec<ScriptFailure>>,
}

#[derive(Debug, Clone)]
pub struct ExtendedState {
    pub state: u32,
    pub transitions: Vec<StateTransition>,
    /// The minimum number of edges to a state where a path may end, or `u32::MAX`.
    pub distance_to_end: u32,
    /// The last edge of a shortest walk to this state, and its source. `None` for a start.
    predecessor: Option<StateTransition>,
}

#[derive(Debug, Clone, Copy)]
pub struct StateTransition {
    pub edge: u32,
    pub to: u32,
}

#[derive(PartialEq)]
enum ScriptMode {
    Run,
    Ignore,
}

impl ExtendedStateGraph {
    pub fn new(graph: &GraphStructure) -> Self {
        Self::explore_states(graph, ScriptMode::Run)
    }

    /// Ignores guards and actions, so the result allows a superset of the valid walks. It is always
    /// complete.
    pub fn without_scripts(graph: &GraphStructure) -> Self {
        Self::explore_states(graph, ScriptMode::Ignore)
    }

    pub fn get_extended_state(&self, extended_state: u32) -> &ExtendedState {
        &self.extended_states[extended_state as usize]
    }

    /// Returns the extended states along `walk`, up to its first disabled edge.
    pub fn trace_walk(&self, walk: &Walk) -> Vec<u32> {
        let start =
            self.starts.iter().find(|&&start| self.get_extended_state(start).state == walk.start);
        let mut edges = walk.edges.iter();
        std::iter::successors(start.copied(), |&extended_state| {
            let edge = *edges.next()?;
            self.get_extended_state(extended_state)
                .transitions
                .iter()
                .find(|transition| transition.edge == edge)
                .map(|transition| transition.to)
        })
        .collect()
    }

    /// Returns a shortest walk from a start to `extended_state`.
    pub fn find_walk_to(&self, mut extended_state: u32) -> Walk {
        let mut edges = Vec::new();
        while let Some(predecessor) = self.get_extended_state(extended_state).predecessor {
            edges.push(predecessor.edge);
            extended_state = predecessor.to;
        }
        edges.reverse();
        Walk { start: self.get_extended_state(extended_state).state, edges }
    }

    /// Returns the edges of a shortest walk from `extended_state` to a state where a path may end.
    pub fn find_edges_to_end(&self, mut extended_state: u32) -> Vec<u32> {
        let mut edges = Vec::new();
        while let Some(transition) =
            self.get_extended_state(extended_state).transitions.iter().find(|transition| {
                self.get_extended_state(transition.to).distance_to_end
                    < self.get_extended_state(extended_state).distance_to_end
            })
        {
            edges.push(transition.edge);
            extended_state = transition.to;
        }
        edges
    }

    fn explore_states(graph: &GraphStructure, mode: ScriptMode) -> Self {
        let runs_scripts = mode == ScriptMode::Run;
        let scripts = &graph.scripts;
        let max_state_count = limits::EXTENDED_STATES.max(graph.states.len());
        let mut is_complete = true;
        let mut failures = vec![Vec::new(); graph.edges.len()];
        let mut discovered: IndexSet<(u32, Vec<ScriptValue>), FxBuildHasher> = IndexSet::default();
        let mut add_state =
            |discovered: &mut IndexSet<_, _>, state: u32, edge: Option<u32>, mut values: Vec<_>| {
                let script: &[ScriptInstruction] = edge
                    .map_or(&scripts.start_scripts[state as usize], |edge| {
                        &scripts.edge_scripts[edge as usize]
                    });
                let result =
                    if runs_scripts { scripts.run_script(script, &mut values) } else { Ok(()) };
                let extended_state = (state, values);
                match result {
                    Err(failure) if failure != ScriptFailure::Unrepresentable => {
                        if let Some(edge) =
                            edge.filter(|&edge| !failures[edge as usize].contains(&failure))
                        {
                            failures[edge as usize].push(failure);
                        }
                        None
                    }
                    Ok(())
                        if discovered.len() < max_state_count
                            || discovered.contains(&extended_state) =>
                    {
                        Some(discovered.insert_full(extended_state).0 as u32)
                    }
                    _ => {
                        is_complete = false;
                        None
                    }
                }
            };
        let starts: Vec<u32> = (graph.starts.iter())
            .filter_map(|&state| {
                add_state(&mut discovered, state, None, scripts.create_variables())
            })
            .collect();
        let mut extended_states = Vec::new();
        let (mut depth, mut next_layer_start) = (0, discovered.len());
        let max_length = graph.get_max_length().filter(|_| runs_scripts).unwrap_or(usize::MAX);
        while let Some((state, values)) = discovered.get_index(extended_states.len()).cloned() {
            check_interrupt();
            if extended_states.len() == next_layer_start {
                (depth, next_layer_start) = (depth + 1, discovered.len());
            }
            let outgoing_edges =
                graph.outgoing_edges[state as usize].iter().filter(|_| depth < max_length);
            let transitions = outgoing_edges.filter_map(|&edge| {
                let to = add_state(
                    &mut discovered,
                    graph.get_edge(edge).to,
                    Some(edge),
                    values.clone(),
                )?;
                Some(StateTransition { edge, to })
            });
            extended_states.push(ExtendedState {
                state,
                transitions: transitions.collect(),
                distance_to_end: u32::MAX,
                predecessor: None,
            });
        }
        for from in 0..extended_states.len() {
            for StateTransition { edge, to } in extended_states[from].transitions.clone() {
                if to as usize >= starts.len() {
                    extended_states[to as usize]
                        .predecessor
                        .get_or_insert(StateTransition { edge, to: from as u32 });
                }
            }
        }
        compute_distances_to_end(graph, &mut extended_states);
        Self { extended_states, starts, is_complete, failures }
    }
}

fn compute_distances_to_end(graph: &GraphStructure, extended_states: &mut [ExtendedState]) {
    let mut predecessors = vec![Vec::new(); extended_states.len()];
    let mut queue = VecDeque::new();
    for (index, extended_state) in extended_states.iter_mut().enumerate() {
        extended_state
            .transitions
            .iter()
            .for_each(|transition| predecessors[transition.to as usize].push(index));
        if graph.can_end_at(extended_state.state) {
            extended_state.distance_to_end = 0;
            queue.push_back(index);
        }
    }
    while let Some(index) = queue.pop_front() {
        for &previous in &predecessors[index] {
            if extended_states[previous].distance_to_end == u32::MAX {
                extended_states[previous].distance_to_end =
                    extended_states[index].distance_to_end + 1;
                queue.push_back(previous);
            }
        }
    }
}
