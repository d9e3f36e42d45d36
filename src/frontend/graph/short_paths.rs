//! Lists the sequences that may be short tuples of an edge or order criterion, and defines an atom
//! for each.
//!
//! A sequence that no entity contains occurs only in walks that are too short for an entity, so the
//! short walks yield all candidates. The solver selects among them after grounding.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::base::error::Result;
use crate::base::term::Term;
use crate::frontend::program::Program;
use crate::grounding::paths::rules::add_statements;
use crate::problem::graph::definition::GraphStructure;
use crate::problem::graph::path_encoding::PathEncoding;
use crate::problem::graph::path_fact::{PathFact, PathFactKind, enumerate_sequences};
use crate::problem::graph::pattern::{OrderKind, WalkPattern};
use crate::problem::{Problem, SequenceDomain};

/// Adds the rules for the candidates of `criteria` to `program`, and returns their atoms and
/// patterns. The arguments of an atom are those of its entity.
pub fn add_candidate_rules(
    program: &mut Program,
    graph: &GraphStructure,
    encoding: PathEncoding,
    criteria: &[(String, PathFact)],
) -> Result<Vec<(Term, WalkPattern)>> {
    let (mut atoms, mut rules) = (IndexMap::new(), Vec::new());
    for (name, fact) in criteria.iter().filter(|(name, _)| find_criterion(program, name).is_some())
    {
        for pattern in list_candidates(graph, fact.semantics)? {
            let arguments = list_arguments(graph, &pattern);
            // The criterion may also be called at the strength of this sequence.
            let is_entity = criteria.iter().any(|(other_name, other)| {
                other_name == name && other.semantics.arity() == arguments.len()
            });
            if is_entity {
                continue;
            }
            let atom = Term::function(&format_predicate(name), arguments);
            if encoding == PathEncoding::Native {
                rules.push(format!("{{ {atom} }}."));
            } else {
                let bodies = format_bodies(graph, encoding, &pattern, fact.semantics.arity());
                rules.extend(bodies.iter().map(|body| format!("{atom} :- {body}.")));
            }
            atoms.insert(atom, pattern);
        }
    }
    add_statements(program, &rules.join("\n"))?;
    Ok(atoms.into_iter().collect())
}

/// Returns the candidates of each of `criteria`, with their features in `problem`.
pub fn collect_domains(
    program: &Program,
    problem: &Problem,
    criteria: &[(String, PathFact)],
) -> Vec<SequenceDomain> {
    let build_domain = |(name, fact): &(String, PathFact)| {
        let predicate = format_predicate(name);
        let atoms = program.watched_atoms.iter().filter(|atom| atom.name() == Some(&predicate));
        let candidates =
            atoms.filter_map(|atom| Some((atom.clone(), *problem.watched_features.get(atom)?)));
        let (element_arity, is_contiguous) = match fact.semantics {
            PathFactKind::Order { kind, .. } => (1, kind == OrderKind::Consecutive),
            _ => (3, true),
        };
        let criterion = find_criterion(program, name)?;
        let tag = program.criteria[criterion].tag.clone();
        let candidates = candidates.collect();
        Some(SequenceDomain { criterion, tag, element_arity, is_contiguous, candidates })
    };
    criteria.iter().unique_by(|(name, _)| name).filter_map(build_domain).collect()
}

fn format_predicate(criterion_name: &str) -> String {
    format!("__ucit_short_{criterion_name}")
}

/// Returns the index of the criterion whose tag is `name`, or `None` if a user-defined rule
/// consumes that criterion.
fn find_criterion(program: &Program, name: &str) -> Option<usize> {
    program.criteria.iter().position(|criterion| criterion.tag == [Term::from_text(name)])
}

/// Returns the longest sequences below the strength of `fact` that some complete walk has outside
/// all of its entities. The solver checks scripts and bounds later.
fn list_candidates(graph: &GraphStructure, fact: PathFactKind) -> Result<Vec<WalkPattern>> {
    let mut patterns = Vec::new();
    match fact {
        PathFactKind::Edges(strength) => {
            let list_edges = |&state: &u32| graph.outgoing_edges[state as usize].clone();
            let get_end = |edges: &[u32]| graph.get_edge(edges[edges.len() - 1]).to;
            for length in 1..strength {
                let first_edges = graph.starts.iter().flat_map(list_edges);
                let walks =
                    enumerate_sequences(first_edges, length, |edges| list_edges(&get_end(edges)))?;
                let walks = walks.into_iter().filter(|edges| graph.can_end_at(get_end(edges)));
                patterns.extend(walks.map(WalkPattern::Edges));
            }
        }
        PathFactKind::Order { kind, size: strength @ 2.., .. } => {
            let successors = graph.compute_successors();
            let needs_gap = kind == OrderKind::Nonconsecutive;
            let kind = if needs_gap { OrderKind::Any } else { kind };
            for length in 1..strength + if needs_gap { 2 } else { 0 } {
                let walks = enumerate_sequences(graph.starts.iter().copied(), length, |states| {
                    successors[states[states.len() - 1] as usize].clone()
                })?;
                for states in walks.iter().filter(|states| graph.can_end_at(states[length - 1])) {
                    // Of `strength + 1` states, only the interior ones are in no order with a gap.
                    let states = if length > strength { &states[1..strength] } else { states };
                    let size = length.min(strength - 1);
                    let orders = states.iter().copied().combinations(size);
                    patterns.extend(orders.map(|states| WalkPattern::Order { kind, size, states }));
                }
            }
        }
        _ => {}
    }
    Ok(patterns.into_iter().unique().collect())
}

fn list_arguments(graph: &GraphStructure, pattern: &WalkPattern) -> Vec<Term> {
    match pattern {
        WalkPattern::Edges(edges) => {
            edges.iter().flat_map(|&edge| graph.get_edge_terms(edge)).collect()
        }
        WalkPattern::Order { states, .. } => {
            states.iter().map(|&state| graph.get_state(state).clone()).collect()
        }
        WalkPattern::DefClear { .. } => unreachable!("a def-use pair has no short tuples"),
    }
}

/// Returns rule bodies, one of which holds if a walk of at most `max_position` edges matches
/// `pattern`. A contiguous pattern must be the whole walk.
fn format_bodies(
    graph: &GraphStructure,
    encoding: PathEncoding,
    pattern: &WalkPattern,
    max_position: usize,
) -> Vec<String> {
    let (arguments, is_acyclic) =
        (list_arguments(graph, pattern), encoding == PathEncoding::Acyclic);
    let format_visits = |positions: Vec<usize>| {
        let visits = positions.iter().zip(&arguments);
        visits.map(|(position, state)| format!("at({position}, {state})")).join(", ")
    };
    let body = match pattern {
        WalkPattern::Order { kind: OrderKind::Any, .. } if is_acyclic => {
            arguments.iter().map(|state| format!("visited({state})")).join(", ")
        }
        WalkPattern::Order { kind: OrderKind::Any, size, .. } => {
            return (0..=max_position).combinations(*size).map(format_visits).collect();
        }
        WalkPattern::Order { .. } if is_acyclic => {
            let edges = arguments.windows(2).map(|ends| format!("taken({}, {})", ends[0], ends[1]));
            edges.chain([format!("visited({})", arguments[0])]).join(", ")
        }
        WalkPattern::Order { size, .. } => format_visits((0..*size).collect()),
        _ => {
            let edges = arguments.chunks(3).map(|edge| edge.iter().join(", ")).enumerate();
            let format_step = |(position, edge)| match is_acyclic {
                true => format!("taken({edge})"),
                false => format!("step({position}, {edge})"),
            };
            edges.map(format_step).join(", ")
        }
    };
    vec![body]
}
