//! The graph of a set of GraphWalker models: shared states, start elements and conversion to facts.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::script::{self, PostfixCode};
use crate::base::source::Span;
use crate::base::term::Term;
use crate::frontend::import::graph_file::facts::GraphFacts;

/// False until the walk has taken its start edge. A model's variables have a `.` in their name.
const HAS_STARTED: &str = "has_started";
/// The index of the state that the last edge left, if that edge was a jump, and otherwise -1.
const JUMP_SOURCE: &str = "jump_source";

/// The names of an element, from the shortest to the most qualified.
pub type NameCandidates = [String; 3];

#[derive(Default)]
pub struct CombinedGraph {
    pub states: Vec<CombinedState>,
    pub edges: Vec<CombinedEdge>,
    /// The `actions` of all models, which run before the first element.
    pub initialization: PostfixCode,
}

pub struct CombinedState {
    pub names: NameCandidates,
    pub has_name: bool,
    pub actions: PostfixCode,
    pub span: Span,
    /// Whether a model's `startElementId` is a vertex of this state.
    pub is_start_vertex: bool,
}

pub struct CombinedEdge {
    pub from: usize,
    pub to: usize,
    pub names: NameCandidates,
    /// An expression, or empty if the edge has no guard.
    pub guard: PostfixCode,
    pub actions: PostfixCode,
    pub span: Span,
    pub guard_span: Option<Span>,
    pub is_start_edge: bool,
}

impl CombinedGraph {
    /// Adds an edge between each two `members` (model index, state index) of the shared state
    /// `name` that are in different models.
    ///
    /// As in GraphWalker, a walk immediately jumps back only if no other edge is enabled, and it
    /// jumps to an unnamed vertex only if an edge is enabled there.
    pub fn add_jumps(&mut self, name: &str, members: &[(usize, usize)]) {
        let assign_source = |state: i32| [Term::Number(state), script::build_store(JUMP_SOURCE)];
        self.initialization.extend(assign_source(-1));
        let mut is_enabled: IndexMap<usize, PostfixCode> =
            members.iter().map(|&(_, state)| (state, vec![Term::constant("false")])).collect();
        for edge in &mut self.edges {
            let Some(disjunction) = is_enabled.get_mut(&edge.from) else { continue };
            disjunction.extend(script::build_condition(&edge.guard));
            disjunction.push(script::build_operator("||"));
            edge.actions.extend(assign_source(-1));
        }
        let pairs = members.iter().cartesian_product(members);
        for (&(_, from), &(_, to)) in pairs.filter(|(from, to)| from.0 != to.0) {
            let mut guard = vec![script::build_load(JUMP_SOURCE), Term::Number(to as i32)];
            guard.push(script::build_operator("!="));
            guard.extend(is_enabled[&from].clone());
            guard.extend(["!", "||"].map(script::build_operator));
            if !self.states[to].has_name {
                guard.extend(is_enabled[&to].clone());
                guard.push(script::build_operator("&&"));
            }
            self.edges.push(CombinedEdge {
                from,
                to,
                names: [(); 3].map(|()| format!("jump:{name}")),
                guard,
                actions: assign_source(from as i32).to_vec(),
                span: self.states[from].span.clone(),
                guard_span: None,
                is_start_edge: false,
            });
        }
    }

    pub fn into_facts(mut self) -> GraphFacts {
        let start_edges = self.edges.iter().filter(|edge| edge.is_start_edge);
        let edge_starts: IndexSet<usize> = start_edges.map(|edge| edge.from).collect();
        let first_actions = self.build_first_actions(&edge_starts);
        let mut facts = GraphFacts::default();
        let states = choose_names(self.states.iter().map(|state| ((0, 0), &state.names)).collect());
        for (index, (state, term)) in self.states.iter().zip(&states).enumerate() {
            facts.add_fact("state", [term.clone()], &state.span);
            if state.is_start_vertex || edge_starts.contains(&index) {
                facts.add_fact("start_state", [term.clone()], &state.span);
            }
            let code = [&self.initialization[..], &first_actions[index]].concat();
            if !code.is_empty() {
                let arguments = [term.clone(), Term::function("", code)];
                facts.add_fact("start_script", arguments, &state.span);
            }
        }
        let labels = choose_names(
            self.edges.iter().map(|edge| ((edge.from, edge.to), &edge.names)).collect(),
        );
        for (edge, label) in self.edges.iter().zip(labels) {
            let arguments = [states[edge.from].clone(), states[edge.to].clone(), label];
            facts.add_fact("edge", arguments.clone(), &edge.span);
            let mut code = edge.guard.clone();
            code.extend((!code.is_empty()).then(|| Term::constant("require")));
            code.extend(edge.actions.iter().chain(&self.states[edge.to].actions).cloned());
            if !code.is_empty() {
                let arguments = arguments.into_iter().chain([Term::function("", code)]);
                let span = edge.guard_span.as_ref().unwrap_or(&edge.span);
                facts.add_fact("edge_script", arguments, span);
            }
        }
        facts
    }

    /// Returns the actions that run when a walk starts at each state. `edge_starts` are the
    /// sources of the start edges: a walk from one of them takes a start edge first, without
    /// evaluating its guard, so this also rewrites the guards of the edges that leave them.
    fn build_first_actions(&mut self, edge_starts: &IndexSet<usize>) -> Vec<PostfixCode> {
        let assign = |value: &str| vec![Term::constant(value), script::build_store(HAS_STARTED)];
        let mut first_actions = self.states.iter().map(|state| state.actions.clone()).collect_vec();
        let mut initial_value = None;
        for &start in edge_starts {
            let is_start_vertex = self.states[start].is_start_vertex;
            let edges = self.edges.iter_mut().filter(|edge| edge.from == start).collect_vec();
            if !is_start_vertex {
                first_actions[start].clear();
            }
            let is_restricted = |edge: &CombinedEdge| !edge.is_start_edge && !is_start_vertex;
            let is_exempted = |edge: &CombinedEdge| edge.is_start_edge && !edge.guard.is_empty();
            if !edges.iter().any(|edge| is_restricted(edge) || is_exempted(edge)) {
                continue;
            }
            initial_value = Some(assign("true"));
            first_actions[start].extend(assign("false"));
            for edge in edges {
                let mut guard = vec![script::build_load(HAS_STARTED)];
                if is_restricted(edge) {
                    guard.extend(script::build_condition(&edge.guard));
                    guard.push(script::build_operator("&&"));
                    edge.guard = guard;
                    continue;
                } else if is_exempted(edge) {
                    guard.push(script::build_operator("!"));
                    guard.append(&mut edge.guard);
                    guard.push(script::build_operator("||"));
                    edge.guard = guard;
                }
                edge.actions.extend(assign("true"));
            }
        }
        self.initialization.extend(initial_value.into_iter().flatten());
        first_actions
    }
}

/// Returns, for each element, the shortest of its names that is unique within its group.
fn choose_names(elements: Vec<((usize, usize), &NameCandidates)>) -> Vec<Term> {
    let counts = elements
        .iter()
        .flat_map(|&(group, names)| names.iter().dedup().map(move |name| (group, name)))
        .counts();
    let choose_name = |(index, &(group, names)): (usize, &(_, &NameCandidates))| {
        let unique = names.iter().find(|name| counts[&(group, *name)] == 1).cloned();
        Term::from_text(&unique.unwrap_or_else(|| format!("{}#{}", names[2], index + 1)))
    };
    elements.iter().enumerate().map(choose_name).collect()
}
