//! Plans all walks at once, as in the directed postman problem.

use std::cmp::Reverse;
use std::collections::VecDeque;

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::graph::DiGraph;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::circulation::{FlowArc, find_min_cost_circulation};
use super::exact::split_into_walks;
use super::tuning::MAX_POSTMAN_ARCS;
use crate::base::call_context::check_interrupt;
use crate::problem::Walk;
use crate::problem::graph::pattern::WalkPattern;
use crate::solver::walks::search::WalkSearch;

/// Returns walks that match every feasible contiguous pattern, and the maximum number of edges that
/// precede a pattern's last edge. It solves a minimum-cost circulation over junctions: extended
/// states with their last `history_length` edges. The result is optimal if one arc completes each
/// pattern, as for edges in a graph without variables. Bounds are ignored. Returns `None` if no
/// pattern is contiguous, or if the network exceeds `MAX_POSTMAN_ARCS`.
pub fn find_postman_tours(
    search: WalkSearch<'_>,
    patterns: &[&WalkPattern],
) -> Option<(Vec<Walk>, usize)> {
    let mut network = PostmanNetwork::new(search, patterns)?;
    network.mark_required_arcs();
    loop {
        let flows = find_min_cost_circulation(network.node_count, &network.arcs);
        if !network.connect_components(&flows) {
            let arrivals =
                network.find_euler_circuit(flows).filter_map(|arc| network.arrivals[arc]);
            return Some((split_into_walks(arrivals), network.history_length));
        }
    }
}

/// The node at which every walk starts and ends.
const ROOT: usize = 0;
/// The cost of one walk. It exceeds any step count, so that the walk count is minimised first.
const WALK_COST: i64 = 1 << 32;

#[derive(Default)]
struct PostmanNetwork {
    node_count: usize,
    /// The number of most recent edges that identify a junction.
    history_length: usize,
    arcs: Vec<FlowArc>,
    /// For each arc that extends a walk, its edge (`None` for a start) and the state that it
    /// enters.
    arrivals: Vec<Option<(Option<u32>, u32)>>,
    /// For each pattern, the indices of the arcs that complete it.
    completing_arcs: Vec<Vec<usize>>,
    outgoing_arcs: Vec<Vec<usize>>,
}

impl PostmanNetwork {
    fn new(search: WalkSearch<'_>, patterns: &[&WalkPattern]) -> Option<Self> {
        let WalkSearch { graph, state_graph, .. } = search;
        let mut patterns_by_edges: FxHashMap<&[u32], Vec<usize>> = FxHashMap::default();
        let mut patterns_by_states = patterns_by_edges.clone();
        for (index, pattern) in patterns.iter().enumerate() {
            match pattern {
                WalkPattern::Edges(edges) => {
                    patterns_by_edges.entry(edges).or_default().push(index)
                }
                WalkPattern::Order { kind, size, states }
                    if kind.is_contiguous(*size, states.len()) =>
                {
                    patterns_by_states.entry(states).or_default().push(index);
                }
                _ => {}
            }
        }
        let pattern_lengths = patterns_by_edges.keys().map(|edges| edges.len());
        let history_length = pattern_lengths
            .chain(patterns_by_states.keys().map(|states| states.len() - 1))
            .max()?
            .saturating_sub(1);
        let mut network = Self {
            history_length,
            completing_arcs: vec![Vec::new(); patterns.len()],
            ..Self::default()
        };
        // Junction j is entered at node 2j + 1 and left from node 2j + 2.
        let mut junctions: IndexSet<(u32, Vec<u32>), FxBuildHasher> = IndexSet::default();
        let can_reach_end = |extended_state: u32| {
            state_graph.get_extended_state(extended_state).distance_to_end != u32::MAX
        };
        for &start in state_graph.starts.iter().filter(|&&start| can_reach_end(start)) {
            let junction = junctions.insert_full((start, Vec::new())).0;
            let arrival = Some((None, state_graph.get_extended_state(start).state));
            network.add_arc((ROOT, 2 * junction + 1), WALK_COST, arrival, []);
        }
        let mut junction = 0;
        while let Some((extended_state, history)) = junctions.get_index(junction).cloned() {
            let (extended_state, exit) =
                (state_graph.get_extended_state(extended_state), 2 * junction + 2);
            network.add_arc(
                (exit - 1, exit),
                0,
                None,
                patterns_by_states.get(&[extended_state.state][..]),
            );
            if extended_state.distance_to_end == 0 {
                network.add_arc((exit, ROOT), 0, None, []);
            }
            for next in extended_state.transitions.iter().filter(|next| can_reach_end(next.to)) {
                let edges = [&history[..], &[next.edge]].concat();
                let state = state_graph.get_extended_state(next.to).state;
                let states = edges
                    .iter()
                    .map(|&edge| graph.get_edge(edge).from)
                    .chain([state])
                    .collect_vec();
                let completed = (0..edges.len()).flat_map(|skip| {
                    [patterns_by_edges.get(&edges[skip..]), patterns_by_states.get(&states[skip..])]
                });
                let next_history = edges[edges.len().saturating_sub(history_length)..].to_vec();
                let entry = 2 * junctions.insert_full((next.to, next_history)).0 + 1;
                network.add_arc(
                    (exit, entry),
                    1,
                    Some((Some(next.edge), state)),
                    completed.flatten(),
                );
            }
            if network.arcs.len() > MAX_POSTMAN_ARCS {
                return None;
            }
            junction += 1;
        }
        network.node_count = 2 * junctions.len() + 1;
        network.outgoing_arcs = vec![Vec::new(); network.node_count];
        for (index, arc) in network.arcs.iter().enumerate() {
            network.outgoing_arcs[arc.from].push(index);
        }
        Some(network)
    }

    fn add_arc<'a>(
        &mut self,
        (from, to): (usize, usize),
        cost: i64,
        arrival: Option<(Option<u32>, u32)>,
        completed: impl IntoIterator<Item = &'a Vec<usize>>,
    ) {
        check_interrupt();
        for &pattern in completed.into_iter().flatten() {
            self.completing_arcs[pattern].push(self.arcs.len());
        }
        self.arcs.push(FlowArc { from, to, cost, is_required: false });
        self.arrivals.push(arrival);
    }

    /// Marks one completing arc per pattern as required. It prefers the strongly connected
    /// component that can complete the most patterns, since one walk can match all of those.
    fn mark_required_arcs(&mut self) {
        let inner_arcs = self.arcs.iter().filter(|arc| arc.to != ROOT);
        let graph: DiGraph<(), ()> =
            DiGraph::from_edges(inner_arcs.map(|arc| (arc.from as u32, arc.to as u32)));
        let mut node_components = vec![0; self.node_count];
        for (component, nodes) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
            nodes.into_iter().for_each(|node| node_components[node.index()] = component);
        }
        let component = |arc: &FlowArc| {
            Some(node_components[arc.from])
                .filter(|&component| component == node_components[arc.to])
        };
        let mut pattern_counts = vec![0usize; self.node_count];
        for completing_arcs in &self.completing_arcs {
            let components = completing_arcs.iter().filter_map(|&arc| component(&self.arcs[arc]));
            components.unique().for_each(|component| pattern_counts[component] += 1);
        }
        for completing_arcs in
            self.completing_arcs.iter().sorted_by_key(|completing_arcs| completing_arcs.len())
        {
            let best = completing_arcs.iter().min_by_key(|&&arc| {
                let arc = &self.arcs[arc];
                Reverse((
                    arc.is_required,
                    component(arc).map(|component| (pattern_counts[component], Reverse(component))),
                ))
            });
            if let Some(&arc) = best {
                self.arcs[arc].is_required = true;
            }
        }
    }

    /// Marks as required a path from `ROOT` to each cycle of `flows` that is disconnected from it.
    /// Returns false if there is no such cycle.
    fn connect_components(&mut self, flows: &[usize]) -> bool {
        check_interrupt();
        let mut components = UnionFind::new(self.node_count);
        let mut has_flow = vec![false; self.node_count];
        for (arc, _) in self.arcs.iter().zip(flows).filter(|(_, flows)| **flows > 0) {
            components.union(arc.from, arc.to);
            has_flow[arc.from] = true;
        }
        // The nodes of a joined component go to the front of the queue, which keeps the connecting
        // paths short.
        let members = (0..self.node_count).into_group_map_by(|&node| components.find(node));
        let mut queue: VecDeque<usize> = members[&components.find(ROOT)].iter().copied().collect();
        let mut entered_by = vec![None; self.node_count];
        let mut is_visited = vec![false; self.node_count];
        queue.iter().for_each(|&node| is_visited[node] = true);
        let mut has_joined = false;
        while let Some(node) = queue.pop_front() {
            for &index in &self.outgoing_arcs[node] {
                let next = self.arcs[index].to;
                if std::mem::replace(&mut is_visited[next], true) {
                    continue;
                }
                entered_by[next] = Some(index);
                queue.push_back(next);
                if has_flow[next] {
                    let mut current = next;
                    while let Some(index) = entered_by[current].take() {
                        self.arcs[index].is_required = true;
                        current = self.arcs[index].from;
                    }
                    for &member in &members[&components.find(next)] {
                        is_visited[member] = true;
                        queue.push_front(member);
                    }
                    has_joined = true;
                }
            }
        }
        has_joined
    }

    /// Returns the arcs of an Euler circuit from `ROOT`, by Hierholzer's algorithm.
    fn find_euler_circuit(&self, mut flows: Vec<usize>) -> impl Iterator<Item = usize> {
        let mut next_arc_indices = vec![0; self.node_count];
        let (mut stack, mut circuit) = (Vec::<usize>::new(), Vec::new());
        loop {
            let node = stack.last().map_or(ROOT, |&arc| self.arcs[arc].to);
            match self.outgoing_arcs[node].get(next_arc_indices[node]) {
                Some(&arc) if flows[arc] == 0 => next_arc_indices[node] += 1,
                Some(&arc) => {
                    flows[arc] -= 1;
                    stack.push(arc);
                }
                None if stack.is_empty() => return circuit.into_iter().rev(),
                None => circuit.extend(stack.pop()),
            }
        }
    }
}
