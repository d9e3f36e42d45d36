//! Evaluates a ground program by the definition of an answer set, for up to 64 candidates at once.
//!
//! It shares no code with the solver's clauses, so it can verify the solver's results.

use petgraph::algo::is_cyclic_directed;
use petgraph::graph::DiGraph;

use super::strata::StratifiedProgram;
use crate::base::bits::iter_word_ones;
use crate::grounding::asp::{AspLiteral, AspRule, AtomId};

/// A set of candidate assignments, one per bit.
pub type LaneMask = u64;

pub const LANES: usize = LaneMask::BITS as usize;

/// Returns the lanes in which `literal` is true under `assignment`.
#[inline]
pub fn get_true_lanes(assignment: &[LaneMask], literal: AspLiteral) -> LaneMask {
    let atom = assignment[literal.unsigned_abs() as usize];
    if literal < 0 { !atom } else { atom }
}

/// Returns the subset of `lanes` in which the body of `rule` is true.
#[inline]
pub fn evaluate_body(
    rule: AspRule<'_>,
    lanes: LaneMask,
    get_lanes: impl Fn(AspLiteral) -> LaneMask,
) -> LaneMask {
    let Some((bound, weights)) = rule.sum else {
        return rule.body.iter().fold(lanes, |lanes, &literal| lanes & get_lanes(literal));
    };
    let mut sums = [0; LANES];
    for (&literal, &weight) in rule.body.iter().zip(weights) {
        iter_word_ones(0, lanes & get_lanes(literal))
            .for_each(|lane| sums[lane as usize] += i64::from(weight));
    }
    filter_lanes(lanes, |lane| sums[lane as usize] >= i64::from(bound))
}

impl StratifiedProgram {
    /// Returns the subset of `lanes` in which `guess` extends to an answer set, and each atom's
    /// true lanes. An answer set is missed only if a disjunction has two true heads that derive
    /// each other.
    pub fn evaluate_candidates(
        &self,
        guess: &[LaneMask],
        mut lanes: LaneMask,
    ) -> (LaneMask, Vec<LaneMask>) {
        let mut assignment = vec![0; guess.len()];
        for (stratum, &is_recursive) in self.strata.iter().zip(&self.is_recursive) {
            loop {
                let mut newly_derived = 0;
                for &atom in stratum {
                    let derived = self.evaluate_derivation(
                        atom,
                        lanes & !assignment[atom as usize],
                        guess,
                        &assignment,
                    );
                    assignment[atom as usize] |= derived;
                    newly_derived |= derived;
                }
                if newly_derived == 0 || !is_recursive {
                    break;
                }
            }
        }
        for atom in (0..guess.len()).filter(|&atom| self.is_guessed[atom]) {
            lanes &= !(guess[atom] ^ assignment[atom]);
        }
        let get_lanes = |literal| get_true_lanes(&assignment, literal);
        for rule in self.get_constraints() {
            let head_false = rule.head.iter().fold(lanes, |lanes, &head| lanes & !get_lanes(head));
            lanes &= !evaluate_body(rule, head_false, get_lanes);
        }
        (
            filter_lanes(lanes, |lane| {
                self.is_acyclic(|literal| get_lanes(literal) >> lane & 1 == 1)
            }),
            assignment,
        )
    }

    /// Returns whether the `#edge` statements whose conditions satisfy `is_true` form an acyclic
    /// graph.
    pub fn is_acyclic(&self, is_true: impl Fn(AspLiteral) -> bool) -> bool {
        let edges = self.rules.acyclic_edges.iter();
        let edges =
            edges.filter(|(.., condition)| condition.iter().all(|&literal| is_true(literal)));
        let edges = edges.map(|edge| (edge.0 as u32, edge.1 as u32));
        !is_cyclic_directed(&DiGraph::<(), ()>::from_edges(edges))
    }

    /// Returns the subset of `lanes` in which a rule of the reduct derives `atom`.
    fn evaluate_derivation(
        &self,
        atom: AtomId,
        lanes: LaneMask,
        guess: &[LaneMask],
        assignment: &[LaneMask],
    ) -> LaneMask {
        let in_reduct = |literal: AspLiteral| {
            let by_guess = literal < 0 && self.is_guessed[literal.unsigned_abs() as usize];
            get_true_lanes(if by_guess { guess } else { assignment }, literal)
        };
        let mut remaining = lanes;
        for rule in self.get_defining_rules(atom) {
            if remaining == 0 {
                break;
            }
            let applies = if rule.choice {
                guess[atom as usize]
            } else {
                let others = rule.head.iter().filter(|&&head| head as AtomId != atom);
                others.fold(!0, |lanes, &head| lanes & !guess[head as usize])
            };
            remaining &= !evaluate_body(rule, remaining & applies, in_reduct);
        }
        lanes & !remaining
    }
}

/// Returns the subset of `lanes` that satisfies `predicate`.
#[inline]
fn filter_lanes(lanes: LaneMask, predicate: impl Fn(u32) -> bool) -> LaneMask {
    iter_word_ones(0, lanes)
        .fold(0, |selected, lane| selected | LaneMask::from(predicate(lane)) << lane)
}
