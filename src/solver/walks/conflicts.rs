//! Finds pairs of patterns that no single walk can match.
//!
//! A walk visits the strongly connected components in topological order, and takes at most one edge
//! out of each. The conflicts that follow give a lower bound on the number of tests.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::base::bits::{BitSlice, count_words};
use crate::problem::Feature;
use crate::problem::graph::definition::GraphStructure;
use crate::problem::graph::pattern::WalkPattern;

pub struct PatternConflicts {
    /// For each state, the index of its strongly connected component.
    state_components: Vec<u32>,
    /// For each component, the bit set of itself and the components reachable from it.
    reachable: Vec<Box<[u64]>>,
    features: IndexMap<ComponentLocation, Vec<Feature>, FxBuildHasher>,
}

/// A component (`from == to`), or the edge `bridge` between two components.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ComponentLocation {
    from: u32,
    to: u32,
    bridge: Option<u32>,
}

impl PatternConflicts {
    pub fn new(graph: &GraphStructure, facts: &[(Feature, WalkPattern)]) -> Self {
        let mut state_components = vec![0; graph.states.len()];
        let mut reachable: Vec<Box<[u64]>> = Vec::new();
        // `kosaraju_scc` returns the components in reverse topological order.
        for (component, nodes) in (0..).zip(petgraph::algo::kosaraju_scc(&graph.to_petgraph())) {
            nodes.iter().for_each(|node| state_components[node.index()] = component);
            let edges = nodes.iter().flat_map(|node| &graph.outgoing_edges[node.index()]);
            let successors = edges
                .map(|&edge| state_components[graph.get_edge(edge).to as usize])
                .filter(|&successor| successor != component);
            let mut descendants: Box<[u64]> = vec![0; count_words(component as usize + 1)].into();
            descendants.insert(component);
            for successor in successors {
                descendants.union_with(&reachable[successor as usize]);
            }
            reachable.push(descendants);
        }
        let mut conflicts = Self { state_components, reachable, features: IndexMap::default() };
        for (feature, pattern) in facts {
            for location in conflicts.list_locations(graph, pattern) {
                conflicts.features.entry(location).or_default().push(*feature);
            }
        }
        conflicts
    }

    pub fn find_conflicting_features(
        &self,
        graph: &GraphStructure,
        pattern: &WalkPattern,
    ) -> impl Iterator<Item = Feature> {
        let locations = self.list_locations(graph, pattern);
        let precedes = |first: &ComponentLocation, second: &ComponentLocation| {
            second.from <= first.to && self.reachable[first.to as usize].has_bit(second.from)
        };
        let conflicts = self.features.iter().filter(move |(other, _)| {
            locations.iter().any(|location| {
                location != *other && !precedes(location, other) && !precedes(other, location)
            })
        });
        conflicts.flat_map(|(_, features)| features.iter().copied())
    }

    fn list_locations(
        &self,
        graph: &GraphStructure,
        pattern: &WalkPattern,
    ) -> Vec<ComponentLocation> {
        let component = |state: u32| self.state_components[state as usize];
        let locate_state = |&state: &u32| ComponentLocation {
            from: component(state),
            to: component(state),
            bridge: None,
        };
        let locate_edge = |&edge: &u32| {
            let (from, to) =
                (component(graph.get_edge(edge).from), component(graph.get_edge(edge).to));
            ComponentLocation { from, to, bridge: (from != to).then_some(edge) }
        };
        match pattern {
            WalkPattern::Order { states, .. } => states.iter().map(locate_state).dedup().collect(),
            WalkPattern::Edges(edges) => edges.iter().map(locate_edge).dedup().collect(),
            WalkPattern::DefClear { from, to, .. } => {
                [from, to].into_iter().map(locate_state).dedup().collect()
            }
        }
    }
}
