//! The data types of a graph model, which its generator, criteria and formatters share.

use fastrand::Rng;
use itertools::Itertools;

use crate::random::case::{EntityKey, format_term};
use crate::random::sampling::{SPECIAL_NAMES, SamplingExt};

#[derive(Default)]
pub struct GraphModel {
    pub state_count: usize,
    pub edges: Vec<GraphModelEdge>,
    pub starts: Vec<usize>,
    pub ends: Vec<usize>,
    pub definitions: Vec<usize>,
    pub uses: Vec<usize>,
    /// The state of each input, whose values are 0 and 1.
    pub inputs: Vec<usize>,
    /// The index of an edge whose guard requires input 0 to be 1.
    pub guarded_edge: Option<usize>,
    /// Whether the last two inputs may not both be 0.
    pub is_constrained: bool,
    pub max_length: Option<usize>,
    pub max_visits: Option<usize>,
    pub path_constraint: Option<PathConstraint>,
    pub criteria: Vec<PathCriterion>,
    /// The short tuples of the path-aware criteria, with their input values.
    pub short_tuples: Vec<(EntityKey, InputValues)>,
    /// The short tuples of the edge and order criteria, as indices of edges or states.
    pub short_sequences: Vec<(PathCriterion, Vec<usize>)>,
}

pub struct GraphModelEdge {
    pub from: usize,
    pub to: usize,
    pub is_labelled: bool,
    /// Scripts over a counter `n`, which starts at 0.
    pub guard: Option<Guard>,
    pub action: Option<Action>,
}

pub type Guard = (&'static str, fn(u32) -> bool);
pub type Action = (&'static str, fn(u32) -> u32);

/// A user-defined constraint on the path.
#[derive(Clone, Copy)]
pub enum PathConstraint {
    Visit(usize),
    Take(usize, usize),
    Reach(usize, usize),
    VisitAt(usize, usize),
}

#[derive(Clone)]
pub struct GraphModelWalk {
    pub states: Vec<usize>,
    pub edges: Vec<usize>,
}

/// The value of each input, or `None` if its state is not visited.
pub type InputAssignment = Vec<Option<usize>>;

/// Pairs of an input and its value.
pub type InputValues = std::collections::BTreeSet<(usize, usize)>;

#[derive(Clone, Copy)]
pub enum PathCriterion {
    States,
    Edges(usize),
    Order(&'static str, usize),
    DefUse {
        is_clear: bool,
    },
    PathAware(&'static str, usize, usize),
    /// User-defined `entity` rules over `at` and `reaches`.
    UserDefined,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GraphFormat {
    Facts,
    Dot,
    GraphWalker,
}

pub struct GraphNames {
    pub states: Vec<String>,
    /// The label of each edge, or an empty string for an unlabelled edge.
    pub labels: Vec<String>,
}

const STATES: [&str; 9] = ["home", "Cart", "0", "1", "12", "log_in", "pay", "s2", "Done"];
const LABELS: [&str; 10] = ["go", "Back", "0", "e1", "e2", "7", "ok", "no", "retry", "up"];

impl GraphNames {
    pub fn generate(graph: &GraphModel, style_rng: &mut Rng) -> Self {
        // In DOT, a backslash or a line break is a formatting instruction.
        let special_names =
            SPECIAL_NAMES.into_iter().filter(|name| !name.contains(['\\', '\n'])).collect_vec();
        let has_special_names = graph.guarded_edge.is_none() && style_rng.is_one_in(3);
        let (states, labels): (&[&str], &[&str]) =
            if has_special_names { (&special_names, &special_names) } else { (&STATES, &LABELS) };
        let labels = graph.edges.iter().zip_eq(style_rng.sample_names(labels, graph.edges.len()));
        let labels =
            labels.map(|(edge, label)| if edge.is_labelled { label } else { String::new() });
        Self { labels: labels.collect(), states: style_rng.sample_names(states, graph.state_count) }
    }

    pub fn format_column_name(&self, graph: &GraphModel, input: usize) -> String {
        format!("{}.i{input}", self.states[graph.inputs[input]])
    }

    pub fn format_state(&self, state: usize) -> String {
        format_term(&self.states[state])
    }
}
