//! Reads a directed graph from Graphviz's DOT language.

mod attributes;
mod graph;
mod token;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use lalrpop_util::ParseError;
use logos::Logos;
use rustc_hash::FxHashMap;

use self::attributes::EdgeDirection;
use self::graph::{DotEdge, DotGraph};
use self::token::DotToken;
use super::graph_file::facts::GraphFacts;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::term::Term;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/dot.rs"
);

/// A source node, a target node and a label.
type LabelledEdge = (usize, usize, Rc<str>);

pub(super) fn read_graph(source: &Arc<Source>) -> Result<GraphFacts> {
    build_facts(&parse_graph(source)?)
}

fn parse_graph(source: &Arc<Source>) -> Result<DotGraph> {
    let build_token_error = |range: Range<usize>| {
        let span = source.create_span(range);
        match span.text() {
            delimiter @ ("\"" | "<") => Error::new(format!("this {delimiter} is never closed")),
            text => Error::new(format!("unexpected `{}` in this DOT graph", text.escape_debug())),
        }
        .with_label(&span, "here")
    };
    let tokens = DotToken::lexer(&source.text).spanned().map(|(token, range)| {
        Ok((range.start, token.map_err(|()| build_token_error(range.clone()))?, range.end))
    });
    let mut graph = DotGraph::new(source);
    grammar::FileParser::new().parse(&mut graph, tokens).map_err(|failure| match failure {
        ParseError::User { error } => error,
        ParseError::UnrecognizedToken { token: (start, _, end), .. }
        | ParseError::ExtraToken { token: (start, _, end) } => build_token_error(start..end),
        ParseError::UnrecognizedEof { location, .. } | ParseError::InvalidToken { location } => {
            Error::new("unexpected end of file in this DOT graph")
                .with_label(&source.create_span(location..location), "here")
        }
    })?;
    Ok(graph)
}

fn build_facts(graph: &DotGraph) -> Result<GraphFacts> {
    let mut facts = GraphFacts::default();
    let states = graph.nodes.keys().map(|name| Term::from_text(name)).collect_vec();
    for (state, (attributes, range)) in states.iter().zip(graph.nodes.values()) {
        let predicates = [
            ("state", true),
            ("start_state", attributes.is_entry == Some(true)),
            ("end_state", [attributes.is_exit, attributes.is_double_circle].contains(&Some(true))),
        ];
        for (predicate, _) in predicates.into_iter().filter(|(_, applies)| *applies) {
            facts.add_fact(predicate, [state.clone()], &graph.source.create_span(range.clone()));
        }
    }
    let edges = list_directed_edges(graph)?;
    let mut last_suffixes: FxHashMap<_, usize> =
        edges.iter().map(|(edge, _)| (edge.clone(), 0)).collect();
    for ((from, to, label), range) in edges {
        let format_label =
            |suffix| if suffix == 1 { label.clone() } else { format!("{label}#{suffix}").into() };
        let mut suffix = last_suffixes[&(from, to, label.clone())] + 1;
        // Skips each suffix that would reproduce a label written in the file.
        while suffix > 1 && last_suffixes.contains_key(&(from, to, format_label(suffix))) {
            suffix += 1;
        }
        last_suffixes.insert((from, to, label.clone()), suffix);
        let edge =
            [states[from].clone(), states[to].clone(), Term::from_text(&format_label(suffix))];
        facts.add_fact("edge", edge, &graph.source.create_span(range));
    }
    Ok(facts)
}

/// Returns one edge for each visible arrowhead, with the byte range of its statement.
fn list_directed_edges(graph: &DotGraph) -> Result<Vec<(LabelledEdge, Range<usize>)>> {
    let mut edges = Vec::new();
    for &DotEdge { tail, head, ref attributes, ref range } in &graph.edges {
        let endpoints: &[_] = match attributes.direction.unwrap_or(EdgeDirection::Forward) {
            _ if attributes.is_invisible == Some(true) => &[],
            EdgeDirection::Undirected => {
                return Err(Error::new("an edge with `dir=none` has no direction")
                    .with_label(&graph.source.create_span(range.clone()), "this edge")
                    .help("write `dir=both` for both directions, or `style=invis` for an edge that only affects the layout"));
            }
            EdgeDirection::Back => &[(head, tail)],
            EdgeDirection::Both if tail != head => &[(tail, head), (head, tail)],
            EdgeDirection::Forward | EdgeDirection::Both => &[(tail, head)],
        };
        let label = attributes.label.clone().unwrap_or_default();
        edges
            .extend(endpoints.iter().map(|&(from, to)| ((from, to, label.clone()), range.clone())));
    }
    Ok(edges)
}
