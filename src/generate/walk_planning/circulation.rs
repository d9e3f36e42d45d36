//! The minimum-cost circulation with required arcs, which solves the directed postman problem.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::call_context::check_interrupt;

/// An arc with unlimited capacity. A required arc has a lower bound of 1.
#[derive(Debug, Clone, Copy)]
pub struct FlowArc {
    pub from: usize,
    pub to: usize,
    pub cost: i64,
    pub is_required: bool,
}

/// Returns the flow on each arc. Every required arc must be on a cycle.
///
/// Each required arc starts with one unit of flow, which gives nodes a surplus or a deficit. Each
/// round of Dijkstra's algorithm then adjusts the node potentials, and surplus is sent along arcs
/// of zero reduced cost.
pub fn find_min_cost_circulation(node_count: usize, arcs: &[FlowArc]) -> Vec<usize> {
    let mut network = FlowNetwork {
        arcs,
        extra_flow: vec![0; arcs.len()],
        surplus: vec![0; node_count],
        potential: vec![0; node_count],
        incident_arcs: vec![Vec::new(); node_count],
    };
    for (index, arc) in arcs.iter().enumerate() {
        network.incident_arcs[arc.from].push((index, true));
        network.incident_arcs[arc.to].push((index, false));
        network.surplus[arc.from] -= i64::from(arc.is_required);
        network.surplus[arc.to] += i64::from(arc.is_required);
    }
    while network.adjust_potentials() {
        while network.augment_flow() {}
    }
    arcs.iter()
        .zip(network.extra_flow)
        .map(|(arc, extra_flow)| extra_flow + usize::from(arc.is_required))
        .collect()
}

/// The index of an arc, and whether it is traversed forwards (adding flow) or backwards (cancelling
/// flow).
type ResidualArc = (usize, bool);

struct FlowNetwork<'a> {
    arcs: &'a [FlowArc],
    /// For each arc, the flow above its lower bound.
    extra_flow: Vec<usize>,
    surplus: Vec<i64>,
    potential: Vec<i64>,
    incident_arcs: Vec<Vec<ResidualArc>>,
}

impl FlowNetwork<'_> {
    /// Returns the head and reduced cost of a residual arc, or `None` if it has no capacity.
    fn follow_arc(&self, (index, is_forward): ResidualArc) -> Option<(usize, i64)> {
        let FlowArc { from, to, cost, .. } = self.arcs[index];
        let cost = cost + self.potential[from] - self.potential[to];
        if is_forward {
            Some((to, cost))
        } else {
            (self.extra_flow[index] > 0).then_some((from, -cost))
        }
    }

    /// Makes the reduced cost of the cheapest path from a surplus to a deficit zero. Returns false
    /// if there is no such path.
    fn adjust_potentials(&mut self) -> bool {
        check_interrupt();
        let mut distance = vec![i64::MAX; self.surplus.len()];
        let sources = (0..distance.len()).filter(|&node| self.surplus[node] > 0);
        let mut queue: BinaryHeap<_> = sources.map(|node| Reverse((0, node))).collect();
        while let Some(Reverse((path_cost, node))) = queue.pop() {
            if self.surplus[node] < 0 {
                for (potential, distance) in self.potential.iter_mut().zip(distance) {
                    *potential += distance.min(path_cost);
                }
                return true;
            } else if distance[node] == i64::MAX {
                distance[node] = path_cost;
                let neighbours = self.incident_arcs[node]
                    .iter()
                    .filter_map(|&residual_arc| self.follow_arc(residual_arc));
                queue.extend(neighbours.map(|(next, cost)| Reverse((path_cost + cost, next))));
            }
        }
        false
    }

    /// Sends surplus along zero-cost paths, by depth-first searches that share `next_arc_indices`.
    /// Returns false if no flow was sent.
    fn augment_flow(&mut self) -> bool {
        check_interrupt();
        let mut next_arc_indices = vec![0; self.surplus.len()];
        let mut is_on_path = vec![false; self.surplus.len()];
        let mut has_moved = false;
        for source in 0..self.surplus.len() {
            let mut path: Vec<(usize, ResidualArc)> = Vec::new();
            let mut node = source;
            while self.surplus[source] > 0 {
                if self.surplus[node] < 0 {
                    for (previous, (index, is_forward)) in path.drain(..) {
                        is_on_path[previous] = false;
                        self.extra_flow[index] = if is_forward {
                            self.extra_flow[index] + 1
                        } else {
                            self.extra_flow[index] - 1
                        };
                    }
                    self.surplus[source] -= 1;
                    self.surplus[node] += 1;
                    (node, has_moved) = (source, true);
                } else if let Some(&residual_arc) =
                    self.incident_arcs[node].get(next_arc_indices[node])
                {
                    match self.follow_arc(residual_arc) {
                        Some((next, 0)) if !is_on_path[next] && next != node => {
                            is_on_path[node] = true;
                            path.push((std::mem::replace(&mut node, next), residual_arc));
                        }
                        _ => next_arc_indices[node] += 1,
                    }
                } else if let Some((previous, _)) = path.pop() {
                    (node, is_on_path[previous]) = (previous, false);
                    next_arc_indices[node] += 1;
                } else {
                    break;
                }
            }
        }
        has_moved
    }
}
