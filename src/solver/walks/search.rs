//! Finds walks that match some patterns and avoid others.
//!
//! A breadth-first search runs over the product of the extended states and the patterns' automata.
//! It tracks only the goals that an earlier attempt violated, so hundreds of goals usually need
//! only a few automata.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::goal::{AutomatonStates, PatternGoal, advance_automata};
use crate::base::call_context::check_interrupt;
use crate::problem::Walk;
use crate::problem::graph::definition::{GraphStructure, WalkBounds};
use crate::problem::graph::pattern::{ACCEPTING_STATE, AutomatonState, IndexedWalk, WalkPattern};
use crate::problem::graph::state_graph::ExtendedStateGraph;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WalkSearchResult {
    Found(Walk),
    /// No walk meets all of the goals with these indices.
    Infeasible(Vec<usize>),
    Unknown,
}

#[derive(Clone, Copy)]
pub struct WalkSearch<'a> {
    pub graph: &'a GraphStructure,
    pub state_graph: &'a ExtendedStateGraph,
    pub bounds: WalkBounds,
    /// Walks that [`Self::find_shortest_walk`] must not return.
    pub excluded_walks: &'a [&'a Walk],
}

/// The tree of a breadth-first search.
struct SearchTree<'a> {
    search: WalkSearch<'a>,
    goals: &'a [PatternGoal<'a>],
    automata: indexmap::IndexSet<AutomatonStates, FxBuildHasher>,
    /// The search nodes, keyed by extended state and index in `automata`.
    nodes: IndexMap<(u32, u32), SearchNode, FxBuildHasher>,
    buffer: AutomatonStates,
}

#[derive(Clone, Copy)]
struct SearchNode {
    /// The index of the parent node, and the edge from it.
    parent: Option<(usize, u32)>,
    /// The number of edges of the base walk that precede this node's root.
    prefix_length: usize,
    length: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum DetourEnd {
    Stop,
    RejoinOrStop,
}

impl WalkSearch<'_> {
    /// Returns a shortest walk that meets all `goals`. Each expanded node reduces `budget` in
    /// proportion to the number of tracked automata.
    pub fn find_shortest_walk(
        &self,
        goals: &[PatternGoal<'_>],
        budget: &mut usize,
    ) -> WalkSearchResult {
        let mut tracked: Vec<usize> = Vec::new();
        let mut visit_violations: Vec<WalkPattern> = Vec::new();
        loop {
            let avoided =
                visit_violations.iter().map(|pattern| PatternGoal { pattern, must_match: false });
            let active: Vec<PatternGoal<'_>> =
                tracked.iter().map(|&goal| goals[goal]).chain(avoided).collect();
            let walk = match self.search_breadth_first(&active, budget) {
                WalkSearchResult::Found(walk) => walk,
                WalkSearchResult::Infeasible(_) => return WalkSearchResult::Infeasible(tracked),
                WalkSearchResult::Unknown => return WalkSearchResult::Unknown,
            };
            let indexed_walk = IndexedWalk::new(self.graph, &walk);
            if let Some(unmet_index) = goals.iter().position(|goal| !goal.is_met(&indexed_walk)) {
                tracked.push(unmet_index);
            } else if let Some(violation) = self.find_visit_violation(&indexed_walk) {
                visit_violations.push(violation);
            } else {
                return WalkSearchResult::Found(walk);
            }
        }
    }

    /// Returns a walk that meets all `goals` and removes as few edges of `base` as one detour per
    /// goal allows. The search is incomplete: `None` does not prove that there is no such walk.
    pub fn find_detour(
        &self,
        base: &Walk,
        goals: &[PatternGoal<'_>],
        budget: &mut usize,
    ) -> Option<Walk> {
        const MAX_ATTEMPTS: usize = 4;
        let mut walk = base.clone();
        for _ in 0..=goals.len() {
            let indexed_walk = IndexedWalk::new(self.graph, &walk);
            let Some(unmet_index) = goals.iter().position(|goal| !goal.is_met(&indexed_walk))
            else {
                return Some(walk);
            };
            let is_met = |goal: &&PatternGoal<'_>| goal.is_met(&indexed_walk);
            let met_goals: Vec<&PatternGoal<'_>> = goals.iter().filter(is_met).collect();
            let mut active = vec![goals[unmet_index]];
            let mut visit_violations: Vec<WalkPattern> = Vec::new();
            walk = loop {
                let avoided = visit_violations
                    .iter()
                    .map(|pattern| PatternGoal { pattern, must_match: false });
                let tracked: Vec<PatternGoal<'_>> = active.iter().copied().chain(avoided).collect();
                // Only the first attempt may rejoin `base`, because the search does not check the
                // suffix.
                let can_rejoin = tracked.len() == 1 && tracked[0].must_match;
                let detour_end = if can_rejoin { DetourEnd::RejoinOrStop } else { DetourEnd::Stop };
                let modified = self.splice_detour(&walk, &tracked, detour_end, budget)?;
                let indexed_walk = IndexedWalk::new(self.graph, &modified);
                if let Some(violated) = met_goals.iter().find(|goal| !goal.is_met(&indexed_walk)) {
                    active.push(**violated);
                } else if let Some(violation) = self.find_visit_violation(&indexed_walk) {
                    visit_violations.push(violation);
                } else {
                    break modified;
                }
                if active.len() + visit_violations.len() > MAX_ATTEMPTS {
                    return None;
                }
            };
        }
        None
    }

    /// Returns whether `walk` has a valid start, edges and end, and is within the bounds.
    pub fn is_walk_allowed(&self, walk: &Walk) -> bool {
        let extended_states = self.state_graph.trace_walk(walk);
        extended_states.len() > walk.edges.len()
            && self
                .state_graph
                .get_extended_state(extended_states[walk.edges.len()])
                .distance_to_end
                == 0
            && walk.edges.len() <= self.get_max_length()
            && self.find_visit_violation(&IndexedWalk::new(self.graph, walk)).is_none()
    }

    pub fn get_max_length(&self) -> usize {
        self.bounds.max_length.unwrap_or(u32::MAX as usize - 1)
    }

    /// If the walk visits a state more than `max_visits` times, returns the pattern of `max_visits
    /// + 1` visits to it.
    fn find_visit_violation(&self, indexed_walk: &IndexedWalk<'_>) -> Option<WalkPattern> {
        let visits = self.bounds.max_visits?;
        Some(WalkPattern::from_visits(vec![
            indexed_walk.find_overvisited_state(visits)?;
            visits + 1
        ]))
    }

    fn search_breadth_first(
        &self,
        goals: &[PatternGoal<'_>],
        budget: &mut usize,
    ) -> WalkSearchResult {
        let mut tree = SearchTree::new(*self, goals);
        let mut starts = Vec::new();
        for &start in &self.state_graph.starts {
            if let Some(automata) = tree.advance_states(0, None, start) {
                tree.add_node(
                    (start, automata),
                    SearchNode { parent: None, prefix_length: 0, length: 0 },
                );
                starts.resize(tree.nodes.len(), self.state_graph.get_extended_state(start).state);
            }
        }
        let mut next = 0;
        while let Some((&(extended_state, automata), _)) = tree.nodes.get_index(next) {
            if self.state_graph.get_extended_state(extended_state).distance_to_end == 0
                && tree.is_accepting(automata)
            {
                let (root, edges) = tree.trace_edges_to(next);
                return WalkSearchResult::Found(Walk { start: starts[root], edges });
            }
            if tree.expand_node(next, budget).is_none() {
                return WalkSearchResult::Unknown;
            }
            next += 1;
        }
        if self.state_graph.is_complete {
            WalkSearchResult::Infeasible(Vec::new())
        } else {
            WalkSearchResult::Unknown
        }
    }

    /// Returns a walk that follows a prefix of `base`, meets `goals`, and then ends or, if
    /// `detour_end` allows it, rejoins `base`.
    fn splice_detour(
        &self,
        base: &Walk,
        goals: &[PatternGoal<'_>],
        detour_end: DetourEnd,
        budget: &mut usize,
    ) -> Option<Walk> {
        let (mut tree, extended_states) =
            (SearchTree::new(*self, goals), self.state_graph.trace_walk(base));
        let mut roots = Vec::new();
        let mut positions: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
        let mut automata = Some(0);
        for (position, &extended_state) in extended_states.iter().enumerate() {
            let edge = position.checked_sub(1).map(|before| base.edges[before]);
            automata =
                automata.and_then(|automata| tree.advance_states(automata, edge, extended_state));
            roots.extend(automata.map(|automata| (extended_state, automata)));
            positions.entry(extended_state).or_default().push(position);
        }
        for (prefix_length, &root) in roots.iter().enumerate().rev() {
            tree.add_node(root, SearchNode { parent: None, prefix_length, length: prefix_length });
        }
        // The cost is the number of edges removed from `base`, then the resulting length.
        let base_length = base.edges.len();
        let mut best: Option<((usize, usize), usize, Option<usize>)> = None;
        let mut next = 0;
        while let Some((&(extended_state, automata), &node)) = tree.nodes.get_index(next) {
            if best.is_some_and(|((dropped_count, length), ..)| {
                dropped_count == 0 && length <= base_length + node.length - node.prefix_length
            }) {
                break;
            }
            if tree.is_accepting(automata) {
                let later_position = positions
                    .get(&extended_state)
                    .filter(|_| detour_end == DetourEnd::RejoinOrStop)
                    .and_then(|positions| {
                        positions.get(
                            positions.partition_point(|&position| position < node.prefix_length),
                        )
                    });
                let rejoining = later_position.map(|&position| {
                    (
                        (position - node.prefix_length, node.length + base_length - position),
                        Some(position),
                    )
                });
                let can_end =
                    self.state_graph.get_extended_state(extended_state).distance_to_end == 0;
                let ending =
                    can_end.then_some(((base_length - node.prefix_length, node.length), None));
                for (cost, rejoin_position) in rejoining.into_iter().chain(ending) {
                    if cost.1 <= self.get_max_length()
                        && best.is_none_or(|(best_cost, ..)| cost < best_cost)
                    {
                        best = Some((cost, next, rejoin_position));
                    }
                }
            }
            if tree.expand_node(next, budget).is_none() {
                break;
            }
            next += 1;
        }
        let (_, last, rejoin_position) = best?;
        let (prefix_length, rest) =
            (tree.nodes[last].prefix_length, rejoin_position.unwrap_or(base_length));
        let edges =
            [&base.edges[..prefix_length], &tree.trace_edges_to(last).1, &base.edges[rest..]]
                .concat();
        Some(Walk { start: base.start, edges })
    }
}

impl<'a> SearchTree<'a> {
    fn new(search: WalkSearch<'a>, goals: &'a [PatternGoal<'a>]) -> Self {
        let automata = [AutomatonStates::new()].into_iter().collect();
        Self { search, goals, automata, nodes: IndexMap::default(), buffer: AutomatonStates::new() }
    }

    fn advance_states(
        &mut self,
        automata: u32,
        edge: Option<u32>,
        extended_state: u32,
    ) -> Option<u32> {
        let arrival = (edge, self.search.state_graph.get_extended_state(extended_state).state);
        let before = &self.automata[automata as usize];
        if !advance_automata(self.search.graph, self.goals, before, arrival, &mut self.buffer) {
            return None;
        }
        let goal_count = self.goals.len() as u32;
        let excluded_walks = self.search.excluded_walks;
        match edge {
            None => {
                let matching =
                    (goal_count..).zip(excluded_walks).filter(|(_, walk)| walk.start == arrival.1);
                self.buffer.extend(matching.map(|(entry, _)| (entry, 0)));
            }
            Some(edge) => {
                let is_continued = |&&(entry, position): &&(u32, AutomatonState)| {
                    entry >= goal_count
                        && excluded_walks[(entry - goal_count) as usize]
                            .edges
                            .get(position as usize)
                            == Some(&edge)
                };
                self.buffer.extend(
                    before
                        .iter()
                        .filter(is_continued)
                        .map(|&(entry, position)| (entry, position + 1)),
                );
            }
        }
        if *before == self.buffer {
            return Some(automata);
        }
        let existing = self.automata.get_index_of(&self.buffer);
        Some(existing.unwrap_or_else(|| self.automata.insert_full(self.buffer.clone()).0) as u32)
    }

    fn is_accepting(&self, automata: u32) -> bool {
        let automata = &self.automata[automata as usize];
        let is_excluded = |&(entry, position): &(u32, AutomatonState)| {
            let walk = (entry as usize).checked_sub(self.goals.len());
            walk.is_some_and(|walk| {
                self.search.excluded_walks[walk].edges.len() == position as usize
            })
        };
        let accepting = automata.iter().filter(|entry| entry.1 == ACCEPTING_STATE);
        accepting.count() == self.goals.iter().filter(|goal| goal.must_match).count()
            && !automata.iter().any(is_excluded)
    }

    /// Adds `node` if `key` is new and an end state is reachable within the maximum length.
    fn add_node(&mut self, key: (u32, u32), node: SearchNode) {
        if node.length + self.search.state_graph.get_extended_state(key.0).distance_to_end as usize
            <= self.search.get_max_length()
        {
            self.nodes.entry(key).or_insert(node);
        }
    }

    /// Adds the successors of the node at `index`. Returns `None` if `budget` is exhausted.
    fn expand_node(&mut self, index: usize, budget: &mut usize) -> Option<()> {
        check_interrupt();
        *budget = budget.checked_sub(1 + self.goals.len() / 2)?;
        let (&(extended_state, automata), &node) = self.nodes.get_index(index)?;
        for next in &self.search.state_graph.get_extended_state(extended_state).transitions {
            if let Some(automata) = self.advance_states(automata, Some(next.edge), next.to) {
                let parent = Some((index, next.edge));
                self.add_node(
                    (next.to, automata),
                    SearchNode { parent, length: node.length + 1, ..node },
                );
            }
        }
        Some(())
    }

    /// Returns the index of the root of the node at `index`, and the edges from that root.
    fn trace_edges_to(&self, mut index: usize) -> (usize, Vec<u32>) {
        let mut edges = Vec::new();
        while let Some((parent, edge)) = self.nodes[index].parent {
            edges.push(edge);
            index = parent;
        }
        edges.reverse();
        (index, edges)
    }
}
