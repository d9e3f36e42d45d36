//! The representations of a path in a program, and the atoms that describe it.

use itertools::Itertools;

use super::definition::GraphStructure;
use crate::base::term::Term;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathEncoding {
    /// ASP chooses a set of edges.
    Acyclic,
    /// ASP chooses an edge for each position up to a bound.
    Unrolled,
    /// ASP chooses path facts freely, and a graph search finds a walk that matches them.
    Native,
}

/// A position in a walk, and the index of the edge taken there.
pub type PositionedEdge = (usize, u32);

impl PathEncoding {
    /// Returns the position and edge of each `__ucit_step` atom in this encoding.
    pub fn list_steps(self, graph: &GraphStructure) -> Vec<PositionedEdge> {
        let position_count = match self {
            Self::Acyclic => 1,
            Self::Unrolled => graph.get_max_length().unwrap_or(0),
            Self::Native => 0,
        };
        (0..position_count).cartesian_product(0..graph.edges.len() as u32).collect()
    }
}

pub fn build_start_atom(graph: &GraphStructure, state: u32) -> Term {
    Term::function("__ucit_start", [graph.get_state(state).clone()])
}

pub fn build_step_atom((position, edge): PositionedEdge) -> Term {
    Term::function("__ucit_step", [position as i32, edge as i32].map(Term::Number))
}
