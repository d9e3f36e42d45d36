//! Encodes weighted sums as circuit gates.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::tuning::MAX_SUM_NODES;
use crate::base::circuit::{Circuit, Gate, Lit};

/// Returns a literal that is true if the weights of the true `inputs`, all non-negative, sum to at
/// least `bound`. Returns `None` if that needs more than `MAX_SUM_NODES` nodes.
pub fn encode_at_least(
    circuit: &mut Circuit,
    mut bound: i64,
    mut inputs: Vec<(Lit, i64)>,
) -> Option<Lit> {
    bound -= inputs.iter().filter(|input| input.0 == Lit::TRUE).map(|input| input.1).sum::<i64>();
    inputs.retain(|&(input, weight)| input.variable() != 0 && weight > 0);
    let lits = inputs.iter().map(|input| input.0);
    if bound <= 0 {
        Some(Lit::TRUE)
    } else if inputs.iter().all(|input| input.1 >= bound) {
        Some(circuit.add_or(lits))
    } else if bound == 2 && inputs.len() > 2 && inputs.iter().all(|input| input.1 == 1) {
        Some(circuit.add_gate(Gate::AtLeastTwo(lits.collect())))
    } else {
        encode_decision_diagram(circuit, bound, &inputs)
    }
}

/// Encodes the condition of `encode_at_least` as a decision diagram, with one node per input and
/// remaining bound.
pub fn encode_decision_diagram(
    circuit: &mut Circuit,
    bound: i64,
    inputs: &[(Lit, i64)],
) -> Option<Lit> {
    let mut remaining_weight: i64 = inputs.iter().map(|input| input.1).sum();
    let mut levels = vec![vec![bound]];
    let mut node_count = 0;
    for &(_, weight) in inputs {
        remaining_weight -= weight;
        let bounds = levels[levels.len() - 1].iter().flat_map(|&bound| [bound, bound - weight]);
        let undecided = bounds.filter(|bound| (1..=remaining_weight).contains(bound));
        levels.push(undecided.sorted().dedup().collect());
        node_count += levels[levels.len() - 1].len();
        if node_count > MAX_SUM_NODES {
            return None;
        }
    }
    let mut next_level = FxHashMap::<i64, Lit>::default();
    let get_node = |level: &FxHashMap<i64, Lit>, bound| {
        if bound <= 0 { Lit::TRUE } else { level.get(&bound).copied().unwrap_or(Lit::FALSE) }
    };
    for (&(input, weight), bounds) in inputs.iter().zip(&levels).rev() {
        let add_node = |&bound: &i64| {
            let with_input = circuit.add_and([input, get_node(&next_level, bound - weight)]);
            (bound, circuit.add_or([with_input, get_node(&next_level, bound)]))
        };
        next_level = bounds.iter().map(add_node).collect();
    }
    Some(get_node(&next_level, bound))
}
