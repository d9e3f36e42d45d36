//! Patterns that a walk can match. If a walk matches one, so does every extension of that walk.
//!
//! A pattern is evaluated in two independent ways: on a complete walk, and by an automaton that a
//! search advances one edge at a time.

use super::definition::GraphStructure;
use crate::base::term::Term;
use crate::problem::Walk;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum WalkPattern {
    /// `states` occur, in this order, among `size` positions of the given `kind`.
    Order { kind: OrderKind, size: usize, states: Vec<u32> },
    /// These edges are taken consecutively.
    Edges(Vec<u32>),
    /// `to` is visited after `from`, with no other definition of `object` between them.
    DefClear { from: u32, to: u32, object: usize },
}

/// The constraint on the spacing of an order's positions in the path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum OrderKind {
    Any,
    Consecutive,
    /// The positions have at least one gap between them.
    Nonconsecutive,
}

/// A complete walk, with an index from each state to its positions.
pub struct IndexedWalk<'a> {
    graph: &'a GraphStructure,
    edges: &'a [u32],
    states: Vec<u32>,
    /// The positions of state `s` are `positions[offsets[s]..offsets[s + 1]]`, ascending.
    positions: Vec<usize>,
    offsets: Vec<usize>,
}

/// A state of a pattern's nondeterministic automaton.
pub type AutomatonState = u32;
/// No element is matched yet. The automaton can remain in this state on any input.
pub const INITIAL_STATE: AutomatonState = 0;
pub const ACCEPTING_STATE: AutomatonState = u32::MAX;

impl OrderKind {
    /// Returns whether `count` states among `size` positions of this kind are always adjacent.
    pub fn is_contiguous(self, size: usize, count: usize) -> bool {
        size == count && (self == Self::Consecutive || (self == Self::Any && size == 1))
    }

    pub fn from_term(term: &Term) -> Option<Self> {
        match term.text().as_str() {
            "any" => Some(Self::Any),
            "consecutive" => Some(Self::Consecutive),
            "nonconsecutive" => Some(Self::Nonconsecutive),
            _ => None,
        }
    }
}

impl WalkPattern {
    /// Returns the pattern that visits `states` in order, with any gaps.
    pub fn from_visits(states: Vec<u32>) -> Self {
        Self::Order { kind: OrderKind::Any, size: states.len(), states }
    }

    /// Calls `emit` with each successor of `automaton_state` when the walk enters `state` by
    /// `edge`, which is `None` at the start.
    pub fn advance_automaton(
        &self,
        graph: &GraphStructure,
        automaton_state: AutomatonState,
        (edge, state): (Option<u32>, u32),
        mut emit: impl FnMut(AutomatonState),
    ) {
        match self {
            Self::Order { kind, size, states } => {
                let size = *size as u32;
                let (gap_bit, rest) = (automaton_state & 1, automaton_state >> 1);
                let (matched_count, chosen_count) = (rest / size, rest % size);
                let encode_state = |matched_count: u32, chosen_count: u32, gap_bit: u32| {
                    (matched_count * size + chosen_count) << 1 | gap_bit
                };
                let needs_gap = *kind == OrderKind::Nonconsecutive;
                if chosen_count > 0 && *kind != OrderKind::Consecutive {
                    emit(encode_state(matched_count, chosen_count, u32::from(needs_gap)));
                }
                let is_match = states.get(matched_count as usize) == Some(&state);
                let has_free_position = size - chosen_count > states.len() as u32 - matched_count;
                for matched_count in [
                    is_match.then_some(matched_count + 1),
                    has_free_position.then_some(matched_count),
                ] {
                    match matched_count {
                        Some(matched_count) if chosen_count + 1 < size => {
                            emit(encode_state(matched_count, chosen_count + 1, gap_bit))
                        }
                        Some(_) if gap_bit == 1 || !needs_gap => emit(ACCEPTING_STATE),
                        _ => {}
                    }
                }
            }
            Self::Edges(edges) if edge == Some(edges[automaton_state as usize]) => {
                emit(if automaton_state as usize + 1 == edges.len() {
                    ACCEPTING_STATE
                } else {
                    automaton_state + 1
                });
            }
            Self::Edges(_) => {}
            Self::DefClear { from, to, object } => match automaton_state {
                INITIAL_STATE if state == *from => emit(1),
                INITIAL_STATE => {}
                _ if state == *to => emit(ACCEPTING_STATE),
                _ if graph.objects[*object].definitions.contains(&state) => {}
                _ => emit(1),
            },
        }
    }
}

impl<'a> IndexedWalk<'a> {
    pub fn new(graph: &'a GraphStructure, walk: &'a Walk) -> Self {
        let states: Vec<u32> = walk.iter_states(&graph.edges).collect();
        let mut offsets = vec![0; graph.states.len() + 1];
        states.iter().for_each(|&state| offsets[state as usize] += 1);
        for state in 1..offsets.len() {
            offsets[state] += offsets[state - 1];
        }
        let mut positions = vec![0; states.len()];
        for (position, &state) in states.iter().enumerate().rev() {
            offsets[state as usize] -= 1;
            positions[offsets[state as usize]] = position;
        }
        Self { graph, edges: &walk.edges, states, positions, offsets }
    }

    pub fn matches_pattern(&self, pattern: &WalkPattern) -> bool {
        match pattern {
            WalkPattern::Order { kind, size, states } => self.matches_order(*kind, *size, states),
            WalkPattern::Edges(edges) => {
                (self.get_positions(self.graph.get_edge(edges[0]).from).iter())
                    .any(|&position| self.edges[position..].starts_with(edges))
            }
            WalkPattern::DefClear { from, to, object } => {
                self.get_positions(*from).iter().any(|&position| {
                    let definitions = &self.graph.objects[*object].definitions;
                    self.find_next_visit(*to, position).is_some_and(|use_position| {
                        let is_not_between = |&other: &u32| {
                            self.find_next_visit(other, position)
                                .is_none_or(|redefinition| redefinition >= use_position)
                        };
                        definitions.iter().all(is_not_between)
                    })
                })
            }
        }
    }

    /// Returns a state that the walk visits more than `max_visits` times.
    pub fn find_overvisited_state(&self, max_visits: usize) -> Option<u32> {
        self.states.iter().copied().find(|&state| self.get_positions(state).len() > max_visits)
    }

    fn matches_order(&self, kind: OrderKind, size: usize, states: &[u32]) -> bool {
        let length = self.states.len();
        let find_earliest_end = |first: usize| {
            states[1..]
                .iter()
                .try_fold(first, |position, &state| self.find_next_visit(state, position))
        };
        let first_positions = self.get_positions(states[0]);
        if length < size
            || first_positions.first().and_then(|&first| find_earliest_end(first)).is_none()
        {
            return false;
        }
        let (first, last) =
            (first_positions[0], self.get_positions(states[states.len() - 1]).last().copied());
        match kind {
            OrderKind::Any => true,
            OrderKind::Consecutive => first_positions
                .iter()
                .any(|&first| find_earliest_end(first).is_some_and(|end| end - first < size)),
            OrderKind::Nonconsecutive if states.len() == size => {
                size > 1 && last >= Some(first + size)
            }
            // An additional position creates a gap, unless `states` fill all interior positions.
            OrderKind::Nonconsecutive => {
                length > size
                    && (length - 2 > states.len() || first == 0 || last == Some(length - 1))
            }
        }
    }

    fn get_positions(&self, state: u32) -> &[usize] {
        &self.positions[self.offsets[state as usize]..self.offsets[state as usize + 1]]
    }

    /// Returns the first position after `position` at which the walk visits `state`.
    fn find_next_visit(&self, state: u32, position: usize) -> Option<usize> {
        let positions = self.get_positions(state);
        positions.get(positions.partition_point(|&earlier| earlier <= position)).copied()
    }
}
