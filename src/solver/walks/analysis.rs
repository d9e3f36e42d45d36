//! The information about a model's paths that is available before grounding.

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::goal::PatternGoal;
use super::search::{WalkSearch, WalkSearchResult};
use crate::base::source::Span;
use crate::base::term::Term;
use crate::problem::graph::definition::GraphStructure;
use crate::problem::graph::path_encoding::{PathEncoding, PositionedEdge};
use crate::problem::graph::path_fact::PathFact;
use crate::problem::graph::pattern::WalkPattern;
use crate::problem::graph::state_graph::ExtendedStateGraph;

/// A shared handle to a `GraphAnalysis`.
#[derive(Clone)]
pub struct SharedGraphAnalysis(pub Arc<GraphAnalysis>);

pub struct GraphAnalysis {
    pub graph: GraphStructure,
    pub encoding: PathEncoding,
    pub state_graph: ExtendedStateGraph,
    /// The graph without scripts. It can prove a goal infeasible when `state_graph` is incomplete.
    pub unscripted_graph: ExtendedStateGraph,
    pub steps: Vec<PositionedEdge>,
    /// The path-fact atoms that the native encoding chooses freely, with their patterns.
    pub atoms: Vec<(Term, WalkPattern)>,
    /// The patterns of the criteria for which walks can be planned.
    pub planned_patterns: Vec<WalkPattern>,
    pub criteria: Vec<(String, PathFact)>,
    pub bounds_span: Option<Span>,
    /// The declaration of each edge that has a script.
    pub edge_spans: FxHashMap<u32, Span>,
    pub script_spans: FxHashMap<u32, Span>,
}

impl Deref for SharedGraphAnalysis {
    type Target = GraphAnalysis;

    fn deref(&self) -> &GraphAnalysis {
        &self.0
    }
}

impl GraphAnalysis {
    pub fn create_search(&self) -> WalkSearch<'_> {
        WalkSearch {
            graph: &self.graph,
            state_graph: &self.state_graph,
            bounds: self.graph.bounds,
            excluded_walks: &[],
        }
    }

    pub fn find_shortest_walk(
        &self,
        goals: &[PatternGoal<'_>],
        budget: &mut usize,
    ) -> WalkSearchResult {
        let unscripted_graph =
            WalkSearch { state_graph: &self.unscripted_graph, ..self.create_search() };
        match (!self.state_graph.is_complete)
            .then(|| unscripted_graph.find_shortest_walk(goals, budget))
        {
            Some(infeasible @ WalkSearchResult::Infeasible(_)) => infeasible,
            _ => self.create_search().find_shortest_walk(goals, budget),
        }
    }

    /// Returns the node budget of a search that may stop without a result.
    pub fn get_quick_budget(&self) -> usize {
        1000 + 16 * self.state_graph.extended_states.len()
    }
}
