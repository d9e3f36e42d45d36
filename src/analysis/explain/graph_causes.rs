//! Finds causes in the graph's structure, attributed to a single state where possible.

use rustc_hash::FxHashMap;

use super::cause::{MAX_SHOWN_LINES, UnsatCause, find_definitions};
use crate::base::term::Term;
use crate::frontend::program::Program;
use crate::grounding::paths::program_slice::find_atom_origin;
use crate::solver::walks::analysis::SharedGraphAnalysis;

pub struct GraphCauseFinder<'a> {
    program: &'a Program,
    paths: &'a SharedGraphAnalysis,
    cause_by_state: FxHashMap<Term, Option<UnsatCause>>,
}

impl<'a> GraphCauseFinder<'a> {
    pub fn new(program: &'a Program, paths: &'a SharedGraphAnalysis) -> Self {
        Self { program, paths, cause_by_state: FxHashMap::default() }
    }

    /// Returns why no path satisfies one of `atoms` or visits one of `states`.
    pub fn find_cause<'t>(
        &mut self,
        atoms: &[Term],
        states: impl Iterator<Item = &'t Term>,
    ) -> Option<UnsatCause> {
        let paths = self.paths;
        let Some((atom, reason)) =
            atoms.iter().find_map(|atom| Some((atom, paths.diagnose_entity(atom)?)))
        else {
            return { states }.find_map(|state| self.explain_state(state));
        };
        if reason.span.is_some() {
            return Some(reason.into());
        }
        // The first argument of an entity is its tag, which may equal a state's name.
        let arguments = &atom.arguments()[usize::from(atom.name() == Some("entity"))..];
        let mut named_states =
            arguments.iter().filter(|term| paths.graph.find_state_index(term).is_some());
        let state_cause = named_states.find_map(|state| self.explain_state(state));
        Some(state_cause.unwrap_or_else(|| build_graph_cause(&reason.text, self.program)))
    }

    fn explain_state(&mut self, state: &Term) -> Option<UnsatCause> {
        let (program, paths) = (self.program, self.paths);
        let compute_cause = || {
            let reason = paths.diagnose_entity(&Term::function("visited", [state.clone()]))?;
            let origin = find_atom_origin(program, &Term::function("state", [state.clone()]));
            let span = reason.span.or_else(|| Some(origin?.span.clone()));
            let text = format!("no test visits `{}`; {}", state.text(), reason.text);
            Some(UnsatCause::from_spans(&text, span.into_iter().collect(), ""))
        };
        self.cause_by_state.entry(state.clone()).or_insert_with(compute_cause).clone()
    }
}

/// Builds a cause that is not attributable to one edge. It shows the edge declarations if there are
/// fewer than `MAX_SHOWN_LINES`.
pub fn build_graph_cause(reason: &str, program: &Program) -> UnsatCause {
    let edges = find_definitions(program, "edge");
    let edges = if edges.len() < MAX_SHOWN_LINES { edges } else { Vec::new() };
    UnsatCause::from_spans(reason, edges, "")
}
