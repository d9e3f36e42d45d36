//! Formats entities for users: `os=mac, browser=edge` for `entity(t_tuple,browser,edge,os,mac)`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::base::term::Term;
use crate::output::suite::DisplayNames;
use crate::problem::{Assumption, Column, Entity, Feature, Problem};

pub struct EntityFormatter<'a> {
    problem: &'a Problem,
    spellings: &'a DisplayNames,
    /// Features by their key: state (if any), option and value.
    values: FxHashMap<Vec<Term>, Feature>,
}

/// The default criterion, whose name is omitted from descriptions.
const DEFAULT_CRITERION: &str = "t_tuple";

impl<'a> EntityFormatter<'a> {
    pub fn new(problem: &'a Problem, spellings: &'a DisplayNames) -> Self {
        Self { problem, spellings, values: problem.layout.iter_value_keys().collect() }
    }

    pub fn format_entity(&self, entity: &Entity) -> String {
        let criterion = &self.problem.criteria[self.problem.families[entity.family].criterion];
        let name = self.problem.build_entity_term(entity);
        let mut rest = name.arguments();
        if rest.first().is_some_and(|tag| tag.text() == *criterion) {
            rest = &rest[1..];
        }
        // Each part is paired with its feature if it is an option value.
        let mut parts: Vec<(Option<Feature>, String)> = Vec::new();
        while let Some(first) = rest.first() {
            let value = [3, 2].into_iter().find_map(|key_length| {
                Some((key_length, *self.values.get(rest.get(..key_length)?)?))
            });
            parts.push(match value {
                Some((_, feature)) => (Some(feature), self.format_value(feature)),
                None => (None, first.text()),
            });
            rest = &rest[value.map_or(1, |(length, _)| length)..];
        }
        let has_only_values =
            !parts.is_empty() && parts.iter().all(|(feature, _)| feature.is_some());
        // In a graph model the order of the parts is significant, so they are not sorted.
        if self.problem.layout.graph.is_none() {
            parts
                .chunk_by_mut(|first, second| first.0.is_some() && second.0.is_some())
                .for_each(<[_]>::sort);
        }
        let parts = parts.into_iter().map(|(_, text)| text).collect_vec();
        if has_only_values && criterion == DEFAULT_CRITERION {
            return parts.join(", ");
        }
        let text = self.format_path(name.arguments()).unwrap_or_else(|| parts.join(", "));
        if text.is_empty() { criterion.clone() } else { format!("{criterion}: {text}") }
    }

    /// Formats the option value `feature` as `os=mac`.
    pub fn format_value(&self, feature: Feature) -> String {
        let header = &self.spellings.headers[self.problem.layout.find_column_index(feature)];
        format!("{header}={}", self.spellings.get_primary_name(feature))
    }

    /// Formats an assumption of a row, such as `os=mac` or `no version`.
    pub fn describe_assumption(&self, Assumption { feature, holds }: Assumption) -> String {
        let layout = &self.problem.layout;
        let list_item = layout
            .test_cases
            .iter()
            .chain(&layout.atoms)
            .find(|(_, candidate)| *candidate == feature);
        let name = list_item.map(|(term, _)| term.text()).unwrap_or_default();
        match (self.is_value(feature), holds) {
            (true, true) => self.format_value(feature),
            (true, false) => {
                format!(
                    "no {}",
                    self.spellings.headers[self.problem.layout.find_column_index(feature)]
                )
            }
            (false, true) => name,
            (false, false) => format!("no {name}"),
        }
    }

    pub fn is_value(&self, feature: Feature) -> bool {
        self.find_column(feature).is_some()
    }

    pub fn find_column(&self, feature: Feature) -> Option<&'a Column> {
        self.problem.layout.find_column(feature)
    }

    /// Formats `arguments` as `a -> b (label)` if they are the tag `edges` followed by triples of
    /// source, target and label.
    fn format_path(&self, arguments: &[Term]) -> Option<String> {
        self.problem.layout.graph.as_ref()?;
        let (tag, edges) = arguments.split_first()?;
        if tag.name() != Some("edges") || edges.is_empty() || edges.len() % 3 != 0 {
            return None;
        }
        let format_step = |edge: &[Term]| match edge[2].text().as_str() {
            "" => format!(" -> {}", edge[1].text()),
            label => format!(" -> {} ({label})", edge[1].text()),
        };
        Some(edges[0].text() + &edges.chunks(3).map(format_step).join(""))
    }
}
