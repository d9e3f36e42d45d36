//! The graph of a model, and the paths that tests take through it.

use crate::base::term::Term;

#[derive(Debug, Clone, Default)]
pub struct GraphLayout {
    pub states: Vec<Term>,
    pub edges: Vec<GraphEdge>,
}

#[derive(Debug, Clone)]
pub struct GraphEdge {
    pub from: u32,
    pub to: u32,
    pub label: Option<Term>,
}

/// A path through the graph, as a state index and edge indices.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Walk {
    pub start: u32,
    pub edges: Vec<u32>,
}

impl Walk {
    /// Returns the visited states in order. `edges` are the edges of the graph.
    pub fn iter_states(&self, edges: &[GraphEdge]) -> impl Iterator<Item = u32> {
        std::iter::once(self.start).chain(self.edges.iter().map(|&edge| edges[edge as usize].to))
    }
}
