//! Parses the argument of `ucit explain`: values, states, edges and test cases, or one entity name.

use itertools::Itertools;

use super::describe::EntityFormatter;
use super::entities;
use super::model_view::ModelView;
use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::output::suite;
use crate::problem::graph::definition::GraphStructure;
use crate::problem::{Entity, Feature};
use crate::solver::walks::analysis::SharedGraphAnalysis;

#[derive(Debug, Clone, Default)]
pub struct ExplainQuery {
    /// The features that must all be true in one test.
    pub features: Vec<Feature>,
    /// Whether the query has a part that no rule derives, and that therefore has no feature.
    pub has_underivable_part: bool,
    pub(super) entity: Option<Entity>,
    /// The atoms of the states and edges in the query.
    pub(super) atoms: Vec<Term>,
}

/// Returns the atoms of the states and edges that `text` may name. The program must watch them to
/// answer the query.
pub fn parse_path_atoms(text: &str, graph: &GraphStructure) -> Vec<Term> {
    split_query(text)
        .into_iter()
        .filter_map(|part| parse_path_part(part, graph)?.ok())
        .flatten()
        .collect()
}

impl ExplainQuery {
    pub fn parse(text: &str, subject: ModelView) -> Result<Self> {
        let text = text.trim().trim_end_matches('.');
        let matches_criterion = |criterion: &str| {
            text.starts_with("entity(")
                || text
                    .strip_prefix(criterion)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
        };
        if subject.problem.criteria.iter().any(|criterion| matches_criterion(criterion)) {
            return Self::parse_entity(text, subject, matches_criterion);
        }
        let mut query = Self::default();
        // A value may contain a comma, so the whole text is tried before it is split.
        if query.add_part(text, subject).is_err() {
            split_query(text).into_iter().try_for_each(|part| query.add_part(part, subject))?;
        }
        query.features = query.features.iter().copied().unique().collect();
        Ok(query)
    }

    fn parse_entity(
        text: &str,
        subject: ModelView,
        matches_criterion: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        /// The maximum number of entity names that are candidates for a suggestion.
        const MAX_SUGGESTION_CANDIDATES: usize = 5_000;
        let describer = EntityFormatter::new(subject.problem, subject.spellings);
        let remove_whitespace = |text: &str| text.split_whitespace().collect::<String>();
        let expected = remove_whitespace(text);
        let mut names = Vec::new();
        for entity in entities::iter_criteria_entities(subject.problem, matches_criterion) {
            let name = match text.starts_with("entity(") {
                true => subject.problem.build_entity_term(&entity).to_string(),
                false => describer.format_entity(&entity),
            };
            if remove_whitespace(&name) == expected {
                return Ok(Self {
                    features: entity.features.clone(),
                    entity: Some(entity),
                    ..Self::default()
                });
            } else if names.len() < MAX_SUGGESTION_CANDIDATES {
                names.push(name);
            }
        }
        // An entity that the graph excludes is often not enumerated at all.
        if let Some(atom) = subject.paths.and_then(|paths| parse_excluded_entity(text, paths)) {
            return Ok(Self { has_underivable_part: true, atoms: vec![atom], ..Self::default() });
        }
        Err(Error::new(format!("the model has no entity `{text}`"))
            .help("`ucit enumerate` lists the entities, and with --untestable the others")
            .with_suggestion(text, names))
    }

    fn add_part(&mut self, part: &str, subject: ModelView) -> Result<()> {
        let ModelView { problem, spellings, paths, .. } = subject;
        let part = part.trim();
        let case =
            problem.layout.test_cases.iter().find(|(case, _)| case.text() == strip_quotes(part));
        if let Some(&(_, feature)) = case {
            self.features.push(feature);
        } else if let Some(atoms) = paths.and_then(|paths| parse_path_part(part, &paths.graph)) {
            for atom in atoms? {
                self.has_underivable_part |= !problem.watched_features.contains_key(&atom);
                self.features.extend(problem.watched_features.get(&atom));
                self.atoms.push(atom);
            }
        } else if let Some(&(_, feature)) =
            problem.layout.atoms.iter().find(|(atom, _)| atom.to_string() == part)
        {
            self.features.push(feature);
        } else {
            let value = |(offset, _)| {
                suite::find_feature(problem, spellings, &part[..offset], &part[offset + 1..])
            };
            let mut parses = part.match_indices('=').map(value).peekable();
            let first = parses
                .peek()
                .cloned()
                .unwrap_or_else(|| Err(build_unknown_part_error(part, subject)));
            self.features.push(parses.find(Result::is_ok).unwrap_or(first)?);
        }
        Ok(())
    }
}

/// Parses `criterion: a, b` or `entity(criterion, a, b)`, and returns the atom if the graph
/// excludes it.
fn parse_excluded_entity(text: &str, paths: &SharedGraphAnalysis) -> Option<Term> {
    let parts = match text.strip_prefix("entity(") {
        Some(rest) => rest.strip_suffix(')')?.to_owned(),
        None => text.replacen(':', ",", 1),
    };
    let term = |part: &str| {
        let state = paths.graph.states.iter().find(|state| state.text() == part);
        state.cloned().unwrap_or_else(|| Term::from_text(part))
    };
    let atom =
        Term::function("entity", split_query(&parts).into_iter().map(strip_quotes).map(term));
    paths.diagnose_entity(&atom).map(|_| atom)
}

fn build_unknown_part_error(part: &str, subject: ModelView) -> Error {
    let layout = &subject.problem.layout;
    let graph = layout.graph.iter();
    let labels =
        graph.clone().flat_map(|graph| &graph.edges).filter_map(|edge| edge.label.as_ref());
    let names = graph
        .flat_map(|graph| &graph.states)
        .chain(labels)
        .chain(layout.test_cases.iter().map(|run| &run.0));
    let criterion = subject.problem.criteria.first().map_or("entity", String::as_str);
    Error::new(format!("`{part}` is not a value, state, edge or test case of the model"))
        .help(format!("write OPTION=VALUE, or an entity as `{criterion}: ...` or `entity(...)`"))
        .with_suggestion(part, names.map(Term::text))
}

/// Parses a state, `a -> b` with an optional `(label)`, or a label into atoms. Returns `None` if
/// `part` is none of these.
fn parse_path_part(part: &str, graph: &GraphStructure) -> Option<Result<Vec<Term>>> {
    let part = strip_quotes(part);
    if let Some(state) = graph.states.iter().find(|state| state.text() == part) {
        return Some(Ok(vec![Term::function("visited", [state.clone()])]));
    }
    let edges = (0..graph.edges.len() as u32).map(|edge| graph.get_edge_terms(edge)).collect_vec();
    let format_endpoints = |edge: &[Term]| format!("{} -> {}", edge[0].text(), edge[1].text());
    let format_edge = |edge: &[Term]| match edge[2].text().as_str() {
        "" => format_endpoints(edge),
        label => format!("{} ({label})", format_endpoints(edge)),
    };
    let normalized = part.replace('→', "->").split("->").map(str::trim).join(" -> ");
    let mut matching_edges =
        edges.iter().filter(|edge| format_edge(&edge[..]) == normalized).collect_vec();
    if matching_edges.is_empty() {
        let is_match = |edge: &[Term]| {
            format_endpoints(edge) == normalized || !part.is_empty() && edge[2].text() == part
        };
        matching_edges = edges.iter().filter(|edge| is_match(&edge[..])).collect();
    }
    match &matching_edges[..] {
        [edge] => Some(Ok(vec![Term::function("taken", edge.to_vec())])),
        [] if normalized.contains(" -> ") && !part.contains('=') => {
            let error = Error::new(format!("the graph has no edge `{part}`"));
            Some(Err(error.with_suggestion(
                &normalized,
                edges.iter().map(|edge| format_endpoints(&edge[..])),
            )))
        }
        [] => None,
        several => {
            let names = several
                .iter()
                .take(5)
                .map(|edge| format!("`{}`", format_edge(&edge[..])))
                .join(", ");
            let error = Error::new(format!("`{part}` could be any of {} edges", several.len()));
            Some(Err(error.help(format!("name one, such as {names}"))))
        }
    }
}

fn strip_quotes(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}

/// Splits `text` at the commas that are outside brackets and double quotes.
fn split_query(text: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0usize, false);
    let is_separator = |character: char| {
        match character {
            '"' => is_quoted = !is_quoted,
            '(' | '[' | '{' if !is_quoted => depth += 1,
            ')' | ']' | '}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0 && !is_quoted
    };
    text.split(is_separator).collect()
}
