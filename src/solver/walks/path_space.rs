//! The state of a graph model's space: the ASP space, and the features that describe each test's
//! path.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::analysis::SharedGraphAnalysis;
use crate::problem::graph::path_encoding::{PathEncoding, build_start_atom, build_step_atom};
use crate::problem::graph::pattern::WalkPattern;
use crate::problem::{Assumption, Feature, Problem, SolveResult, TestAssignment, TestSpace, Walk};

pub struct PathSpace {
    pub inner: Arc<dyn TestSpace>,
    /// A test of `inner`. In the native encoding, its path facts need not match any walk.
    pub inner_test: TestAssignment,
    pub paths: SharedGraphAnalysis,
    /// The path facts of the native encoding, sorted by feature.
    pub facts: Vec<(Feature, WalkPattern)>,
    /// Caches the walks planned without seed tests, which several stages request.
    pub initial_plan: OnceLock<Option<Vec<Walk>>>,
    /// The feature of each start state in an ASP encoding.
    starts: Vec<(u32, Feature)>,
    /// The feature of each position and edge. On an acyclic graph every position is 0.
    steps: FxHashMap<(usize, u32), Feature>,
}

impl PathSpace {
    pub fn new(problem: &Problem, paths: &SharedGraphAnalysis) -> Self {
        let feature = |atom| problem.watched_features.get(&atom).copied();
        let graph = &paths.graph;
        let facts = paths.atoms.iter().filter(|_| paths.encoding == PathEncoding::Native);
        let facts = facts.filter_map(|(atom, pattern)| {
            Some((*problem.watched_features.get(atom)?, pattern.clone()))
        });
        let starts = graph
            .starts
            .iter()
            .filter_map(|&state| Some((state, feature(build_start_atom(graph, state))?)));
        let steps =
            paths.steps.iter().filter_map(|&step| Some((step, feature(build_step_atom(step))?)));
        Self {
            inner: Arc::clone(&problem.space),
            inner_test: problem.initial_test.clone(),
            facts: facts.sorted_by_key(|fact| fact.0).collect(),
            starts: starts.collect(),
            steps: steps.collect(),
            paths: paths.clone(),
            initial_plan: OnceLock::new(),
        }
    }

    /// Returns the pattern of `feature`, if it is a path fact of the native encoding.
    pub fn find_pattern(&self, feature: Feature) -> Option<&WalkPattern> {
        let index = self.facts.binary_search_by_key(&feature, |fact| fact.0).ok()?;
        Some(&self.facts[index].1)
    }

    /// Returns the walk that `test` takes.
    pub fn extract_walk(&self, test: &TestAssignment) -> Option<Walk> {
        if self.paths.encoding == PathEncoding::Native {
            return test.walk.as_deref().cloned();
        }
        let graph = &self.paths.graph;
        let start = self.starts.iter().find(|start| test.has_feature(start.1))?.0;
        let (mut state, mut edges) = (start, Vec::new());
        while let Some(&edge) = graph.outgoing_edges[state as usize].iter().find(|&&edge| {
            self.get_step_feature(edges.len(), edge)
                .is_some_and(|feature| test.has_feature(feature))
        }) {
            edges.push(edge);
            state = graph.get_edge(edge).to;
        }
        Some(Walk { start, edges })
    }

    fn get_step_feature(&self, position: usize, edge: u32) -> Option<Feature> {
        let position = if self.paths.encoding == PathEncoding::Acyclic { 0 } else { position };
        self.steps.get(&(position, edge)).copied()
    }

    /// Returns the assumptions that make an ASP encoding take exactly `walk`.
    pub fn build_walk_assumptions(&self, walk: &Walk) -> Option<Vec<Assumption>> {
        let graph = &self.paths.graph;
        let start = self.starts.iter().find(|start| start.0 == walk.start).map(|start| start.1);
        let steps = walk
            .edges
            .iter()
            .enumerate()
            .map(|(position, &edge)| self.get_step_feature(position, edge));
        let mut assumptions: Vec<Assumption> = steps
            .chain([start])
            .map(|feature| feature.map(Assumption::from))
            .collect::<Option<_>>()?;
        let continuations =
            graph.outgoing_edges[walk.iter_states(&graph.edges).last()? as usize].iter();
        let continuations =
            continuations.filter_map(|&edge| self.get_step_feature(walk.edges.len(), edge));
        assumptions.extend(continuations.map(|feature| Assumption { feature, holds: false }));
        Some(assumptions)
    }
}

/// Removes from an UNSAT core the assumptions that encode the path, which are those not in
/// `assumptions`.
pub fn restrict_core(mut outcome: SolveResult, assumptions: &[Assumption]) -> SolveResult {
    if let SolveResult::Unsat(core) = &mut outcome {
        core.retain(|assumption| assumptions.contains(assumption));
    }
    outcome
}
