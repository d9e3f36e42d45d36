//! Generates graphs with inputs, guards, variables and bounds, and enumerates their walks.

use fastrand::Rng;
use itertools::Itertools;
use ucit::Engine;

use super::graph_formats;
use super::graph_model::{
    Action, GraphFormat, GraphModel, GraphModelEdge, GraphModelWalk, GraphNames, Guard,
    InputAssignment, InputValues, PathConstraint, PathCriterion,
};
use crate::random::case::{EntityKey, JsonRow, RandomCase};
use crate::random::sampling::SamplingExt;

/// The number of walks to enumerate, shortest first. They may cover only some of the testable
/// entities, in which case the suite's own walks are the witnesses for the others.
const MAX_WALK_COUNT: usize = 60;
const MAX_WALK_LENGTH: usize = 7;

/// The first array is for a counter modulo 3, and the second for an unbounded counter.
const GUARDS: [[Guard; 4]; 2] = [
    [
        ("n == 1", |n| n == 1),
        ("n > 0 && n != 2", |n| n == 1),
        ("!(n >= 1) || n === 2", |n| n != 1),
        ("n % 2 == 0", |n| n != 1),
    ],
    [("n < 2", |n| n < 2), ("n > 2", |n| n > 2), ("n == 2", |n| n == 2), ("!n", |n| n == 0)],
];
const ACTIONS: [[Action; 3]; 2] = [
    [
        ("n = (n + 1) % 3", |n| (n + 1) % 3),
        ("n += 2; n %= 3", |n| (n + 2) % 3),
        ("n = 2 - n", |n| 2 - n),
    ],
    [("n++", |n| n + 1), ("n += 2", |n| n + 2), ("n = 1", |_| 1)],
];

pub fn generate_case(
    graph_format: GraphFormat,
    model_rng: &mut Rng,
    style_rng: &mut Rng,
) -> RandomCase {
    let is_standalone = graph_format != GraphFormat::Facts && model_rng.bool();
    let mut graph = GraphModel::generate(graph_format, model_rng);
    if is_standalone {
        graph.criteria.push(PathCriterion::Edges(model_rng.usize(1..4)));
    } else {
        graph.add_model_rules(model_rng);
    }
    let names = GraphNames::generate(&graph, style_rng);
    let (files, input) =
        graph_formats::format_model(&graph, &names, graph_format, is_standalone, style_rng);
    let tests = graph.enumerate_walks(MAX_WALK_COUNT, MAX_WALK_LENGTH).into_iter().map(|walk| {
        let inputs = graph.iter_valid_inputs(&walk).collect_vec();
        (walk, inputs)
    });
    let tests = tests.collect_vec();
    graph.short_sequences = graph.find_short_sequences();
    let criteria = graph.criteria.iter();
    graph.short_tuples = criteria
        .flat_map(|criterion| criterion.find_short_tuples(&graph, &tests, &names))
        .collect();
    let tests =
        tests.iter().flat_map(|(walk, inputs)| graph.compute_entities(walk, inputs, &names));
    let values = (0..graph.inputs.len()).map(|input| names.format_column_name(&graph, input));
    RandomCase {
        files,
        input,
        engines: if graph.is_finite() { vec![Engine::Asp] } else { Vec::new() },
        values: values.map(|column| (column, vec!["0".to_owned(), "1".to_owned()])).collect(),
        tests: tests.collect(),
        compute_coverage: Box::new(move |row, _| graph.compute_row_entities(row, &names)),
    }
}

impl GraphModel {
    fn generate(graph_format: GraphFormat, rng: &mut Rng) -> Self {
        let is_cyclic = !rng.is_one_in(3);
        let is_scripted = graph_format == GraphFormat::GraphWalker && !rng.is_one_in(4);
        let counter = rng.usize(..2);
        let states = if is_cyclic { rng.usize(2..6) } else { rng.usize(4..8) };
        let mut pairs = (1..states).map(|to| (to - 1 - rng.usize(..to.min(2)), to)).collect_vec();
        for _ in 0..rng.usize(1..4) {
            let from = rng.usize(..states - usize::from(!is_cyclic));
            pairs.push((from, rng.usize(if is_cyclic { 0 } else { from + 1 }..states)));
        }
        let edge = |(index, &(from, to)): (usize, &(usize, usize))| GraphModelEdge {
            from,
            to,
            is_labelled: graph_format == GraphFormat::GraphWalker
                || pairs[..index].contains(&(from, to))
                || rng.bool(),
            guard: (is_scripted && from > 0 && rng.bool()).then(|| rng.choose(&GUARDS[counter])),
            action: (is_scripted && !rng.is_one_in(3)).then(|| rng.choose(&ACTIONS[counter])),
        };
        let edges = pairs.iter().enumerate().map(edge).collect();
        let mut graph = Self { state_count: states, edges, starts: vec![0], ..Self::default() };
        if graph_format != GraphFormat::GraphWalker {
            graph.starts.extend(rng.is_one_in(3).then(|| rng.usize(1..states)));
            let count = rng.usize(..3);
            graph.ends = rng.sample(0..states, count);
        }
        graph
    }

    /// Adds bounds, criteria, inputs and constraints, which only a `.ucit` file can express.
    fn add_model_rules(&mut self, rng: &mut Rng) {
        let states = self.state_count;
        if rng.bool() {
            self.max_length = (!rng.is_one_in(3)).then(|| rng.usize(2..6));
            let needs_bound = self.max_length.is_none() || rng.is_one_in(3);
            self.max_visits = needs_bound.then(|| rng.usize(1..=if states < 4 { 2 } else { 1 }));
        }
        let is_finite = self.is_finite();
        let criteria =
            (0..rng.choose(&[1, 1, 1, 2])).map(|_| PathCriterion::generate(is_finite, rng));
        self.criteria = criteria.unique_by(std::mem::discriminant).collect();
        let needs_inputs =
            self.criteria.iter().any(|criterion| matches!(criterion, PathCriterion::PathAware(..)));
        let count = if needs_inputs { rng.usize(3..5) } else { rng.usize(..3) };
        self.inputs = (0..count).map(|_| rng.usize(..states)).collect();
        self.guarded_edge = (count > 0 && rng.bool()).then(|| rng.usize(..self.edges.len()));
        self.is_constrained = count > 1 && rng.bool();
        (self.definitions, self.uses) = (rng.sample(0..states, 3), rng.sample(0..states, 4));
        let GraphModelEdge { from, to, .. } = self.edges[rng.usize(..self.edges.len())];
        let [first_state, other] = [(); 2].map(|()| rng.usize(1..states));
        let constraints = [
            PathConstraint::Visit(first_state),
            PathConstraint::Take(from, to),
            PathConstraint::Reach(first_state, other),
            PathConstraint::VisitAt(first_state, other),
        ];
        self.path_constraint = (is_finite && rng.is_one_in(3)).then(|| rng.choose(&constraints));
    }

    fn is_finite(&self) -> bool {
        self.max_length.or(self.max_visits).is_some()
            || self.edges.iter().all(|edge| edge.from < edge.to)
    }

    fn iter_valid_inputs(&self, walk: &GraphModelWalk) -> impl Iterator<Item = InputAssignment> {
        let values =
            |state| if walk.states.contains(state) { vec![Some(0), Some(1)] } else { vec![None] };
        let inputs = self.inputs.iter().map(values).multi_cartesian_product();
        inputs.filter(move |inputs| self.is_valid_test(walk, inputs))
    }

    fn find_short_sequences(&self) -> Vec<(PathCriterion, Vec<usize>)> {
        let find_sequences = |&criterion: &PathCriterion| {
            if !matches!(criterion, PathCriterion::Edges(2..) | PathCriterion::Order(_, 2..)) {
                return Vec::new();
            }
            // A walk that extends a short one to an end may be longer than those that are listed.
            let mut walks = self.enumerate_walks(5 * MAX_WALK_COUNT, MAX_WALK_LENGTH + 3);
            walks.retain(|walk| self.iter_valid_inputs(walk).next().is_some());
            let sequences = criterion.find_short_sequences(&walks).into_iter();
            sequences.map(|sequence| (criterion, sequence)).collect()
        };
        self.criteria.iter().flat_map(find_sequences).collect()
    }

    /// Returns the shortest walks that are valid prefixes of a test.
    fn enumerate_walks(&self, max_count: usize, max_length: usize) -> Vec<GraphModelWalk> {
        let start = |&state: &usize| GraphModelWalk { states: vec![state], edges: Vec::new() };
        let (mut walks, mut next) = (self.starts.iter().map(start).collect_vec(), 0);
        while next < walks.len() && walks.len() < max_count && walks[next].edges.len() < max_length
        {
            for (number, edge) in self.edges.iter().enumerate() {
                let mut extended = walks[next].clone();
                extended.states.push(edge.to);
                extended.edges.push(number);
                walks.extend(self.is_valid_prefix(&extended).then_some(extended));
            }
            next += 1;
        }
        walks
    }

    fn is_valid_prefix(&self, GraphModelWalk { states, edges }: &GraphModelWalk) -> bool {
        let edges = || edges.iter().map(|&edge| &self.edges[edge]);
        let run_script = |n: u32, edge: &GraphModelEdge| {
            let next = edge.action.map_or(n, |action| action.1(n));
            edge.guard.is_none_or(|guard| guard.1(n)).then_some(next)
        };
        let visits = |state: &usize| states.iter().filter(|&other| other == state).count();
        let is_violated = |path_constraint| match path_constraint {
            PathConstraint::Visit(state) => states.contains(&state),
            PathConstraint::Take(from, to) => states.windows(2).any(|pair| pair == [from, to]),
            PathConstraint::Reach(from, to) => {
                states.iter().skip_while(|&&state| state != from).skip(1).contains(&to)
            }
            PathConstraint::VisitAt(position, state) => states.get(position) == Some(&state),
        };
        self.starts.contains(&states[0])
            && edges().map(|edge| (edge.from, edge.to)).eq(states.iter().copied().tuple_windows())
            && edges().try_fold(0, run_script).is_some()
            && self.max_length.is_none_or(|limit| edges().len() <= limit)
            && self.max_visits.is_none_or(|limit| states.iter().all(|state| visits(state) <= limit))
            && !self.path_constraint.is_some_and(is_violated)
    }

    fn is_valid_test(&self, walk: &GraphModelWalk, inputs: &InputAssignment) -> bool {
        self.is_valid_prefix(walk)
            && (self.ends.is_empty() || self.ends.contains(walk.states.last().unwrap()))
            && self
                .inputs
                .iter()
                .zip(inputs)
                .all(|(index, value)| walk.states.contains(index) == value.is_some())
            && self
                .guarded_edge
                .is_none_or(|edge| !walk.edges.contains(&edge) || inputs[0] == Some(1))
            && !(self.is_constrained && inputs.ends_with(&[Some(0); 2]))
    }

    /// Returns the entities that `walk` covers with each assignment in `inputs`.
    fn compute_entities(
        &self,
        walk: &GraphModelWalk,
        inputs: &[InputAssignment],
        names: &GraphNames,
    ) -> Vec<Vec<EntityKey>> {
        let mut entities = vec![Vec::new(); inputs.len()];
        for criterion in &self.criteria {
            let criterion_entities = criterion.compute_entities(self, walk, inputs, names);
            entities
                .iter_mut()
                .zip(criterion_entities)
                .for_each(|(list, added)| list.extend(added));
        }
        for (list, inputs) in entities.iter_mut().zip(inputs) {
            let is_covered = |(_, values): &&(EntityKey, InputValues)| {
                values.iter().all(|&(input, value)| inputs[input] == Some(value))
            };
            list.extend(self.short_tuples.iter().filter(is_covered).map(|tuple| tuple.0.clone()));
            list.extend(self.short_sequences.iter().filter_map(|(criterion, sequence)| {
                criterion.match_short_sequence(sequence, self, walk, names)
            }));
        }
        entities
    }

    fn compute_row_entities(&self, row: &JsonRow, names: &GraphNames) -> Option<Vec<EntityKey>> {
        let state = |name| names.states.iter().position(|state| state == name);
        let states: Vec<usize> = row.path.as_ref()?.iter().map(state).collect::<Option<_>>()?;
        let labels = row.edges.clone().unwrap_or(vec![String::new(); states.len() - 1]);
        let edge = |(ends, label): (&[usize], &String)| {
            let mut edges = self.edges.iter().zip(&names.labels);
            edges.position(|(edge, name)| [edge.from, edge.to] == ends && name == label)
        };
        let edges = states.windows(2).zip_eq(&labels).map(edge).collect::<Option<_>>()?;
        let value = |input| row.options.get(&names.format_column_name(self, input))?.parse().ok();
        let (walk, inputs) =
            (GraphModelWalk { states, edges }, (0..self.inputs.len()).map(value).collect());
        self.is_valid_test(&walk, &inputs)
            .then(|| self.compute_entities(&walk, &[inputs], names).concat())
    }
}
