//! Path facts: predicates whose atoms each represent one pattern in the test's path.
//!
//! A library declares one as `path_fact("predicate", Kind)` and defines it in ASP for the two ASP
//! encodings. The native encoding needs only the `PathFactKind`.

use std::collections::VecDeque;

use itertools::Itertools;

use super::definition::GraphStructure;
use super::pattern::{OrderKind, WalkPattern};
use crate::base::error::Result;
use crate::base::limits;

use crate::base::term::Term;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PathFact {
    pub predicate: String,
    pub semantics: PathFactKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathFactKind {
    /// `order(Kind, Size, Count, "states")`: `count` states occur, in order, among `size`
    /// positions. With `"inputs"` as the last argument, only states that have inputs are
    /// candidates.
    Order { kind: OrderKind, size: usize, count: usize, requires_inputs: bool },
    /// `edges(Count)`: adjacent edges, each as source, target and label.
    Edges(usize),
    /// `def_use("clear")` or `def_use("any")`: a definition, a later use, and their object.
    DefUse { is_def_clear: bool },
}

impl PathFactKind {
    pub fn from_term(term: &Term) -> Option<Self> {
        let parse_positive = |term: &Term| match term {
            Term::Number(number @ 1..) => Some(*number as usize),
            _ => None,
        };
        match (term.name()?, term.arguments()) {
            ("order", [kind, size, count, state_filter]) => Some(Self::Order {
                kind: OrderKind::from_term(kind)?,
                size: parse_positive(size)?,
                count: parse_positive(count)
                    .filter(|&count| Some(count) <= parse_positive(size))?,
                requires_inputs: state_filter.text() == "inputs",
            }),
            ("edges", [count]) => Some(Self::Edges(parse_positive(count)?)),
            ("def_use", [mode]) => Some(Self::DefUse { is_def_clear: mode.text() == "clear" }),
            _ => None,
        }
    }

    /// Returns the pattern of the atom with these `arguments`, or `None` if one is not in `graph`.
    pub fn find_pattern(self, graph: &GraphStructure, arguments: &[Term]) -> Option<WalkPattern> {
        let find_states = |terms: &[Term]| {
            terms.iter().map(|term| graph.find_state_index(term)).collect::<Option<Vec<_>>>()
        };
        match (self, arguments) {
            _ if arguments.len() != self.arity() => None,
            (Self::Order { kind, size, .. }, _) => {
                Some(WalkPattern::Order { kind, size, states: find_states(arguments)? })
            }
            (Self::Edges(_), _) => arguments
                .chunks(3)
                .map(|edge| graph.find_edge(edge))
                .collect::<Option<_>>()
                .map(WalkPattern::Edges),
            (Self::DefUse { is_def_clear: false }, _) => {
                Some(WalkPattern::from_visits(find_states(&arguments[..2])?))
            }
            (Self::DefUse { is_def_clear: true }, _) => Some(WalkPattern::DefClear {
                from: graph.find_state_index(&arguments[0])?,
                to: graph.find_state_index(&arguments[1])?,
                object: graph.objects.iter().position(|object| object.name == arguments[2])?,
            }),
        }
    }

    pub fn arity(self) -> usize {
        match self {
            Self::Order { count, .. } => count,
            Self::Edges(count) => 3 * count,
            Self::DefUse { .. } => 3,
        }
    }
}

impl PathFact {
    /// Returns `visited/1` and `taken/3`, which generated rules and explanations read in every
    /// encoding.
    pub fn list_built_in_facts() -> [Self; 2] {
        let visited =
            PathFactKind::Order { kind: OrderKind::Any, size: 1, count: 1, requires_inputs: false };
        [("visited", visited), ("taken", PathFactKind::Edges(1))]
            .map(|(name, semantics)| Self { predicate: name.to_owned(), semantics })
    }

    /// Returns each atom that the edges permit, ignoring scripts and bounds, with its pattern.
    pub fn list_candidates(&self, graph: &GraphStructure) -> Result<Vec<(Term, WalkPattern)>> {
        let build_atom = |arguments: Vec<Term>| Term::function(&self.predicate, arguments);
        let to_terms = |states: &[u32]| {
            states.iter().map(|&state| graph.get_state(state).clone()).collect_vec()
        };
        Ok(match self.semantics {
            PathFactKind::Order { kind, size, count, requires_inputs } => {
                list_state_sequences(graph, kind, size, count, requires_inputs)?
                    .into_iter()
                    .map(|states| {
                        (build_atom(to_terms(&states)), WalkPattern::Order { kind, size, states })
                    })
                    .collect()
            }
            PathFactKind::Edges(count) => {
                let list_successors = |sequence: &[u32]| {
                    graph.outgoing_edges[graph.get_edge(sequence[sequence.len() - 1]).to as usize]
                        .clone()
                };
                let to_arguments = |edges: &[u32]| {
                    edges.iter().flat_map(|&edge| graph.get_edge_terms(edge)).collect()
                };
                let sequences =
                    enumerate_sequences(0..graph.edges.len() as u32, count, list_successors)?;
                sequences
                    .into_iter()
                    .map(|edges| (build_atom(to_arguments(&edges)), WalkPattern::Edges(edges)))
                    .collect()
            }
            PathFactKind::DefUse { is_def_clear } => {
                let (successors, mut results) = (graph.compute_successors(), Vec::new());
                for (object, data_flow) in graph.objects.iter().enumerate() {
                    let barriers = if is_def_clear { &data_flow.definitions[..] } else { &[] };
                    for &from in &data_flow.definitions {
                        let distances = compute_distances(&successors, from, barriers);
                        for &to in
                            data_flow.uses.iter().filter(|&&to| distances[to as usize].is_some())
                        {
                            let pattern = match is_def_clear {
                                true => WalkPattern::DefClear { from, to, object },
                                false => WalkPattern::from_visits(vec![from, to]),
                            };
                            let arguments =
                                [to_terms(&[from, to]), vec![data_flow.name.clone()]].concat();
                            results.push((build_atom(arguments), pattern));
                        }
                    }
                }
                results
            }
        })
    }
}

/// Returns the sequences of `count` states that can occur among `size` positions of this `kind`.
pub fn list_state_sequences(
    graph: &GraphStructure,
    kind: OrderKind,
    size: usize,
    count: usize,
    requires_inputs: bool,
) -> Result<Vec<Vec<u32>>> {
    let is_eligible = |state: &u32| !requires_inputs || graph.has_inputs[*state as usize];
    let first_elements = (0..graph.states.len() as u32).filter(is_eligible);
    if count == 1 {
        let is_possible = kind != OrderKind::Nonconsecutive || size > 1;
        return Ok(first_elements.filter(|_| is_possible).map(|state| vec![state]).collect());
    }
    let successors = graph.compute_successors();
    let get_last = |sequence: &[u32]| sequence[sequence.len() - 1] as usize;
    if kind == OrderKind::Consecutive && count == size {
        return enumerate_sequences(first_elements, count, |sequence| {
            successors[get_last(sequence)].iter().copied().filter(is_eligible).collect()
        });
    }
    let reachable = graph.compute_reachable_states();
    let mut results = enumerate_sequences(first_elements, count, |sequence| {
        reachable[get_last(sequence)].iter().copied().filter(is_eligible).collect()
    })?;
    match kind {
        OrderKind::Consecutive => {
            let sources = results.iter().flatten().copied().unique();
            let distances_from: rustc_hash::FxHashMap<_, _> =
                sources.map(|from| (from, compute_distances(&successors, from, &[]))).collect();
            results.retain(|sequence| {
                let gaps = sequence
                    .windows(2)
                    .filter_map(|pair| distances_from[&pair[0]][pair[1] as usize]);
                gaps.sum::<usize>() < size
            });
        }
        OrderKind::Nonconsecutive if count == size => results.retain(|sequence| {
            sequence.windows(2).any(|pair| {
                let mut intermediates = successors[pair[0] as usize].iter();
                intermediates
                    .any(|&state| reachable[state as usize].binary_search(&pair[1]).is_ok())
            })
        }),
        _ => {}
    }
    Ok(results)
}

/// Returns each sequence of `length` elements in which `list_successors` gives the next element.
pub fn enumerate_sequences(
    first_elements: impl Iterator<Item = u32>,
    length: usize,
    list_successors: impl Fn(&[u32]) -> Vec<u32>,
) -> Result<Vec<Vec<u32>>> {
    let mut sequences = first_elements.map(|first| vec![first]).collect_vec();
    for _ in 1..length {
        let extended = sequences.iter().flat_map(|sequence| {
            list_successors(sequence).into_iter().map(|next| [&sequence[..], &[next]].concat())
        });
        sequences = extended.take(limits::PATH_FACTS.get().saturating_add(1)).collect();
        if sequences.len() > limits::PATH_FACTS.get() {
            let limit = &limits::PATH_FACTS;
            return Err(limit.build_error_with_advice(
                format!(
                    "this graph has more than {limit} sequences of that length, which is the limit"
                ),
                "lower the strength",
            ));
        }
    }
    Ok(sequences)
}

/// Returns the length of the shortest non-empty walk from `from` to each state that has no
/// intermediate state in `barriers`.
fn compute_distances(successors: &[Vec<u32>], from: u32, barriers: &[u32]) -> Vec<Option<usize>> {
    let mut distances = vec![None; successors.len()];
    let mut queue = VecDeque::from([(from, 0)]);
    while let Some((state, distance)) = queue.pop_front() {
        for &target in &successors[state as usize] {
            if distances[target as usize].is_none() {
                distances[target as usize] = Some(distance + 1);
                queue.extend((!barriers.contains(&target)).then_some((target, distance + 1)));
            }
        }
    }
    distances
}
