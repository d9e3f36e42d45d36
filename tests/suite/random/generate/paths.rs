//! Reference implementations of the path criteria.

use fastrand::Rng;
use itertools::Itertools;

use super::graph_model::{
    GraphModel, GraphModelWalk, GraphNames, InputAssignment, InputValues, PathCriterion,
};
use crate::random::case::{EntityKey, format_entity_key};
use crate::random::sampling::SamplingExt;

impl PathCriterion {
    /// Generates a random criterion. `UserDefined` requires `is_finite`: bounded walks or an
    /// acyclic graph.
    pub fn generate(is_finite: bool, rng: &mut Rng) -> Self {
        let kind = rng.choose(&["any", "consecutive", "nonconsecutive"]);
        match rng.u8(u8::from(!is_finite)..13) {
            0 => Self::UserDefined,
            1 => Self::States,
            2 | 3 => Self::Edges(rng.usize(1..4)),
            4..=6 => Self::Order(kind, rng.choose(&[1, 2, 2, 2, 3, 3])),
            7..=9 => Self::DefUse { is_clear: !rng.is_one_in(3) },
            _ => {
                let pairs = [(1, 2), (2, 1), (2, 2), (2, 2), (2, 3), (3, 2), (3, 3), (4, 2)];
                let (t1, t2) = rng.choose(&pairs);
                Self::PathAware(kind, t1, t2)
            }
        }
    }

    /// Formats the directive, from either `graphs` or `graph_theory`.
    pub fn format_text(self, style_rng: &mut Rng) -> String {
        let (asp_directive, native) = match self {
            Self::UserDefined => {
                return "## graphs.walks ## entity(place, I, S) :- at(I, S). \
                        entity(before, A, B) :- reaches(A, B)."
                    .to_owned();
            }
            Self::States => ("states".to_owned(), None),
            Self::Edges(t) => (format!("edges $<{t}>$"), None),
            Self::Order(kind, t) => {
                (format!("{kind}_order $<{t}>$"), Some(format!("{kind}_order $<{t}>$")))
            }
            Self::DefUse { is_clear: false } => ("def_use_pair_def".to_owned(), None),
            Self::DefUse { is_clear: true } => {
                ("multi_path_def_clear_path_def".to_owned(), Some("def_use_pairs".to_owned()))
            }
            Self::PathAware(kind, t1, t2) => (
                format!("{kind}_order_t1_tuple_t2 $<{t1}, {t2}>$"),
                Some(format!("path_aware_{kind}_order $<{t1}, {t2}>$")),
            ),
        };
        match native.filter(|_| style_rng.bool()) {
            Some(native) => format!("## graph_theory.{native} ##"),
            None => format!("## graphs.graphs.{asp_directive} ##"),
        }
    }

    /// Returns the input values of one state or one path that are fewer than `t2` and in no entity.
    pub fn find_short_tuples(
        self,
        graph: &GraphModel,
        tests: &[(GraphModelWalk, Vec<InputAssignment>)],
        names: &GraphNames,
    ) -> Vec<(EntityKey, InputValues)> {
        let Self::PathAware(kind, t1, t2) = self else { return Vec::new() };
        let (mut entities, mut paths, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
        for (walk, assignments) in tests {
            let tuples = list_input_tuples(graph, &walk.states, kind, t1, t2);
            for values in assignments {
                let select = |inputs: Vec<usize>| -> InputValues {
                    inputs.into_iter().filter_map(|input| Some((input, values[input]?))).collect()
                };
                let list_inputs =
                    |state| graph.inputs.iter().positions(|owner| owner == state).collect();
                entities.extend(tuples.iter().cloned().map(select));
                candidates.extend(walk.states.iter().map(list_inputs).map(select));
                paths.extend((t1 > 1).then(|| select((0..values.len()).collect())));
            }
        }
        let paths = paths.into_iter().unique().collect_vec();
        let is_maximal = |values: &&InputValues| {
            paths.iter().all(|other| other == *values || !other.is_superset(values))
        };
        let short_paths = paths
            .iter()
            .filter(is_maximal)
            .filter(|values| values.len() < t2)
            .cloned()
            .collect_vec();
        let candidates = candidates.iter().chain(&short_paths).unique().filter(|&values| {
            (1..t2).contains(&values.len())
                && entities
                    .iter()
                    .chain(&short_paths)
                    .all(|other| other == values || !other.is_superset(values))
        });
        let format_entity = |values: &InputValues| {
            let triples = values.iter().map(|&(input, value)| {
                [names.states[graph.inputs[input]].clone(), format!("i{input}"), value.to_string()]
            });
            let triples = triples.sorted_by_key(|triple| ucit::Term::from_text(&triple[0]));
            format_entity_key(
                [format!("{kind}_order_{t1}_tuple_{t2}")].into_iter().chain(triples.flatten()),
            )
        };
        candidates.map(|values| (format_entity(values), values.clone())).collect()
    }

    /// Returns the sequences of fewer than `t` edges or states in `walks` that no entity and no
    /// longer such sequence contains.
    pub fn find_short_sequences(self, walks: &[GraphModelWalk]) -> Vec<Vec<usize>> {
        let (Self::Edges(t) | Self::Order(_, t)) = self else { return Vec::new() };
        let list_sequences = |length: usize| {
            let sequences = walks.iter().flat_map(|walk| match self {
                Self::Order(kind, _) if length == t || kind == "consecutive" => {
                    list_orders(&walk.states, kind, length).collect_vec()
                }
                Self::Order(..) => list_orders(&walk.states, "any", length).collect(),
                _ => walk.edges.windows(length).map(<[_]>::to_vec).collect(),
            });
            sequences.unique().collect_vec()
        };
        let sequences = (1..=t).flat_map(list_sequences).collect_vec();
        let is_short = |sequence: &&Vec<usize>| {
            let mut longer = sequences.iter().filter(|other| other.len() > sequence.len());
            sequence.len() < t && !longer.any(|other| self.contains_sequence(other, sequence))
        };
        sequences.iter().filter(is_short).cloned().collect()
    }

    /// Returns the entity of the short tuple `sequence`, if `walk` covers it.
    pub fn match_short_sequence(
        self,
        sequence: &[usize],
        graph: &GraphModel,
        walk: &GraphModelWalk,
        names: &GraphNames,
    ) -> Option<EntityKey> {
        if let Self::Order(kind, _) = self {
            let states = sequence.iter().map(|&state| names.states[state].clone());
            let key = format_entity_key([format!("{kind}_order")].into_iter().chain(states));
            return self.contains_sequence(&walk.states, sequence).then_some(key);
        }
        let part = GraphModelWalk { states: Vec::new(), edges: sequence.to_vec() };
        let keys = Self::Edges(sequence.len()).compute_entities(graph, &part, &[Vec::new()], names);
        keys.concat().pop().filter(|_| self.contains_sequence(&walk.edges, sequence))
    }

    fn contains_sequence(self, whole: &[usize], part: &[usize]) -> bool {
        if let Self::Edges(_) | Self::Order("consecutive", _) = self {
            return whole.windows(part.len()).any(|window| window == part);
        }
        let mut remaining = whole.iter();
        part.iter().all(|element| remaining.any(|other| other == element))
    }

    /// Returns the entities that `walk` covers with each assignment in `inputs`.
    pub fn compute_entities(
        self,
        graph: &GraphModel,
        walk: &GraphModelWalk,
        inputs: &[InputAssignment],
        names: &GraphNames,
    ) -> Vec<Vec<EntityKey>> {
        let states = &walk.states;
        let name = |&state: &usize| &names.states[state][..];
        let build_state_entity = |tag: &str, states: &[usize]| {
            format_entity_key(
                [tag].into_iter().chain(states.iter().map(|state| name(state) as &str)),
            )
        };
        let entities: Vec<EntityKey> = match self {
            Self::States => {
                states.iter().map(|&state| build_state_entity("states", &[state])).collect()
            }
            Self::Edges(t) => {
                let format_arguments = |&index: &usize| {
                    [
                        name(&graph.edges[index].from),
                        name(&graph.edges[index].to),
                        &names.labels[index],
                    ]
                };
                let windows = walk.edges.windows(t);
                windows
                    .map(|edges| {
                        format_entity_key(
                            ["edges"].into_iter().chain(edges.iter().flat_map(format_arguments)),
                        )
                    })
                    .collect()
            }
            Self::Order(kind, t) => {
                let tag = format!("{kind}_order");
                list_orders(states, kind, t).map(|order| build_state_entity(&tag, &order)).collect()
            }
            Self::DefUse { is_clear } => {
                let pair = |ends: Vec<usize>| {
                    let [first, between @ .., last] = &states[ends[0]..=ends[1]] else {
                        return None;
                    };
                    let is_redefined =
                        is_clear && between.iter().any(|state| graph.definitions.contains(state));
                    (graph.definitions.contains(first)
                        && graph.uses.contains(last)
                        && !is_redefined)
                        .then(|| format_entity_key(["def_use_pair", name(first), name(last), "x"]))
                };
                (0..states.len()).combinations(2).filter_map(pair).collect()
            }
            Self::UserDefined => {
                let positions = states.iter().enumerate();
                let positions = positions.map(|(index, state)| {
                    format_entity_key(["place", &index.to_string(), name(state)])
                });
                positions
                    .chain(
                        list_orders(states, "any", 2)
                            .map(|order| build_state_entity("before", &order)),
                    )
                    .collect()
            }
            Self::PathAware(kind, t1, t2) => {
                let tag = format!("{kind}_order_{t1}_tuple_{t2}");
                let tuples = list_input_tuples(graph, states, kind, t1, t2);
                let format_arguments = |tuple: &Vec<usize>, values: &InputAssignment| {
                    let triples = tuple.iter().flat_map(|&input| {
                        let value = ["0", "1"][values[input].unwrap()];
                        [name(&graph.inputs[input]), ["i0", "i1", "i2", "i3"][input], value]
                    });
                    format_entity_key([&tag[..]].into_iter().chain(triples))
                };
                let list_entities =
                    |values| tuples.iter().map(|tuple| format_arguments(tuple, values)).collect();
                return inputs.iter().map(list_entities).collect();
            }
        };
        vec![entities.into_iter().unique().collect(); inputs.len()]
    }
}

fn list_orders(states: &[usize], kind: &str, t: usize) -> impl Iterator<Item = Vec<usize>> {
    let matches_kind = move |positions: &Vec<usize>| {
        kind == "any" || (positions[t - 1] - positions[0] < t) == (kind == "consecutive")
    };
    let order = |positions: Vec<usize>| positions.iter().map(|&index| states[index]).collect_vec();
    (0..states.len()).combinations(t).filter(matches_kind).map(order).unique()
}

/// Returns each combination of `t2` inputs within one state or one order of `t1` states.
fn list_input_tuples(
    graph: &GraphModel,
    states: &[usize],
    kind: &str,
    t1: usize,
    t2: usize,
) -> Vec<Vec<usize>> {
    let list_inputs = |state: usize| graph.inputs.iter().positions(move |&owner| owner == state);
    let spans = list_orders(states, kind, t1).chain(list_orders(states, "any", 1));
    let spans = spans.map(|span| span.into_iter().flat_map(list_inputs).collect_vec()).unique();
    let is_ordered =
        |pair: Vec<&usize>| graph.inputs[*pair[0]] != graph.inputs[*pair[1]] || pair[0] < pair[1];
    let tuples = spans.flat_map(|inputs| inputs.into_iter().combinations(t2)).unique();
    tuples.filter(|tuple| tuple.iter().combinations(2).all(is_ordered)).collect()
}
