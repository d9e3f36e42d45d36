//! The graph that a model declares, with states and edges identified by index.

use indexmap::IndexSet;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};
use rustc_hash::FxBuildHasher;

use super::script::GraphScripts;
use crate::base::term::Term;
use crate::problem::GraphEdge;

/// A model's graph, with its start states, end states, bounds and scripts.
#[derive(Debug, Clone, Default)]
pub struct GraphStructure {
    pub states: IndexSet<Term, FxBuildHasher>,
    pub edges: Vec<GraphEdge>,
    /// For each state, the indices of its outgoing edges.
    pub outgoing_edges: Vec<Vec<u32>>,
    pub starts: Vec<u32>,
    /// The end states. If there are none, a path may end at any state.
    pub ends: Vec<u32>,
    pub objects: Vec<DataFlowObject>,
    /// For each state, whether an `option/3` atom declares an input of it.
    pub has_inputs: Vec<bool>,
    pub bounds: WalkBounds,
    pub scripts: GraphScripts,
}

/// An object of the def-use criteria, with the states that define and use it.
#[derive(Debug, Clone)]
pub struct DataFlowObject {
    pub name: Term,
    pub definitions: Vec<u32>,
    pub uses: Vec<u32>,
}

/// The bounds that `graphs.walks` sets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct WalkBounds {
    /// The maximum number of edges in a walk.
    pub max_length: Option<usize>,
    /// The maximum number of visits to each state.
    pub max_visits: Option<usize>,
}

impl GraphStructure {
    pub fn get_state(&self, state: u32) -> &Term {
        &self.states[state as usize]
    }

    pub fn find_state_index(&self, state: &Term) -> Option<u32> {
        self.states.get_index_of(state).map(|index| index as u32)
    }

    pub fn get_edge(&self, edge: u32) -> &GraphEdge {
        &self.edges[edge as usize]
    }

    /// Returns the arguments of `taken/3` for `edge`. A missing label is the empty string.
    pub fn get_edge_terms(&self, edge: u32) -> [Term; 3] {
        let GraphEdge { from, to, label } = self.get_edge(edge);
        let label = label.clone().unwrap_or_else(|| Term::String(String::new()));
        [self.get_state(*from).clone(), self.get_state(*to).clone(), label]
    }

    /// Returns the index of the edge whose source, target and label are `terms`.
    pub fn find_edge(&self, terms: &[Term]) -> Option<u32> {
        let outgoing_edges = &self.outgoing_edges[self.find_state_index(terms.first()?)? as usize];
        outgoing_edges.iter().copied().find(|&edge| self.get_edge_terms(edge) == terms)
    }

    pub fn can_end_at(&self, state: u32) -> bool {
        self.ends.is_empty() || self.ends.contains(&state)
    }

    /// Returns an upper bound on the edge count of a walk, or `None` if walks are unbounded.
    pub fn get_max_length(&self) -> Option<usize> {
        let length_from_visits = self
            .bounds
            .max_visits
            .map(|visits| self.states.len() + self.find_cyclic_states().len() * (visits - 1) - 1);
        length_from_visits.into_iter().chain(self.bounds.max_length).min()
    }

    /// Converts to a petgraph graph with the same node and edge indices.
    pub fn to_petgraph(&self) -> DiGraph<(), ()> {
        let mut graph = DiGraph::with_capacity(self.states.len(), self.edges.len());
        for _ in &self.states {
            graph.add_node(());
        }
        graph.extend_with_edges(self.edges.iter().map(|edge| (edge.from, edge.to)));
        graph
    }

    /// Returns the states that are on a cycle, in ascending order.
    pub fn find_cyclic_states(&self) -> Vec<u32> {
        let graph = self.to_petgraph();
        let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
        let cycles = components.filter(|component| {
            component.len() > 1 || graph.contains_edge(component[0], component[0])
        });
        let mut states: Vec<u32> = cycles.flatten().map(|node| node.index() as u32).collect();
        states.sort_unstable();
        states
    }

    /// Returns, for each state, the states reachable by one or more edges, in ascending order.
    pub fn compute_reachable_states(&self) -> Vec<Vec<u32>> {
        let graph = self.to_petgraph();
        let list_reachable = |state: NodeIndex| {
            let mut search = Dfs::empty(&graph);
            search.stack.extend(graph.neighbors(state));
            let mut states: Vec<u32> =
                search.iter(&graph).map(|node| node.index() as u32).collect();
            states.sort_unstable();
            states
        };
        graph.node_indices().map(list_reachable).collect()
    }

    /// Returns, for each state, the targets of its outgoing edges, in ascending order.
    pub fn compute_successors(&self) -> Vec<Vec<u32>> {
        let list_successors = |outgoing_edges: &Vec<u32>| {
            let mut states: Vec<u32> =
                outgoing_edges.iter().map(|&edge| self.get_edge(edge).to).collect();
            states.sort_unstable();
            states.dedup();
            states
        };
        self.outgoing_edges.iter().map(list_successors).collect()
    }
}
