//! The parts of a test that are lists: its path, edges, test cases and atoms.

use itertools::Itertools;

use super::escape::{EDGE_LABEL_PREFIX, PATH_ARROW};
use crate::base::term::Term;
use crate::problem::{GraphLayout, Problem, TestAssignment, TestLayout};

/// A list-valued part of a test, as opposed to an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ListKind {
    Path,
    Edges,
    Runs,
    Atoms,
}

impl ListKind {
    pub(super) const ALL: [Self; 4] = [Self::Path, Self::Edges, Self::Runs, Self::Atoms];

    /// Returns the kinds of list that tests of `layout` have.
    pub fn for_layout(layout: &TestLayout) -> Vec<Self> {
        let edges = layout.graph.iter().flat_map(|graph| &graph.edges);
        let has_edge_labels = edges.into_iter().any(|edge| edge.label.is_some());
        // A row needs at least one column, so an otherwise empty layout gets `Atoms`.
        let is_empty_layout =
            layout.columns.is_empty() && layout.graph.is_none() && layout.test_cases.is_empty();
        let is_present = |list: &Self| match list {
            Self::Path => layout.graph.is_some(),
            Self::Edges => has_edge_labels,
            Self::Runs => !layout.test_cases.is_empty(),
            Self::Atoms => !layout.atoms.is_empty() || is_empty_layout,
        };
        Self::ALL.into_iter().filter(is_present).collect()
    }

    /// Like `for_layout`, but without `Edges`: human-readable formats show edge labels inside the
    /// path.
    pub fn for_human_readable_layout(layout: &TestLayout) -> Vec<Self> {
        Self::for_layout(layout).into_iter().filter(|&list| list != Self::Edges).collect()
    }

    /// Formats this list of `test` as `a, b`, or a path as `start ─open→ login`.
    pub fn format_human_readable(
        self,
        problem: &Problem,
        test: &TestAssignment,
        format_item: impl Fn(&str) -> String,
    ) -> String {
        let mut items =
            self.collect_items(problem, test).into_iter().map(|item| format_item(&item));
        if self != Self::Path {
            return items.join(", ");
        }
        let arrows = Self::Edges.collect_items(problem, test).into_iter().map(|label| match label
            .as_str()
        {
            "" => PATH_ARROW.to_string(),
            label => format!("{EDGE_LABEL_PREFIX}{}{PATH_ARROW}", format_item(label)),
        });
        items.interleave(arrows).join(" ")
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Edges => "edges",
            Self::Runs => "runs",
            Self::Atoms => "atoms",
        }
    }

    /// Returns the items of this list in `test`. An unlabelled edge is an empty string.
    pub fn collect_items(self, problem: &Problem, test: &TestAssignment) -> Vec<String> {
        let layout = &problem.layout;
        let get_walk = || layout.graph.as_ref().zip(problem.space.decode_walk(test));
        let collect_true_terms = |terms: &[(Term, u32)], format_item: fn(&Term) -> String| {
            terms
                .iter()
                .filter(|(_, feature)| test.has_feature(*feature))
                .map(|(term, _)| format_item(term))
                .collect()
        };
        match self {
            Self::Path => get_walk().map_or_else(Vec::new, |(graph, walk)| {
                walk.iter_states(&graph.edges)
                    .map(|state| graph.states[state as usize].text())
                    .collect()
            }),
            Self::Edges => get_walk().map_or_else(Vec::new, |(graph, walk)| {
                walk.edges.iter().map(|&edge| get_edge_label(graph, edge)).collect()
            }),
            Self::Runs => collect_true_terms(&layout.test_cases, Term::text),
            // A string atom keeps its quotes, so that it is distinct from a constant with the same
            // text.
            Self::Atoms => collect_true_terms(&layout.atoms, Term::to_string),
        }
    }
}

pub(super) fn get_edge_label(graph: &GraphLayout, edge: u32) -> String {
    graph.edges[edge as usize].label.as_ref().map(Term::text).unwrap_or_default()
}
