//! Converts the cells of one row into a partial assignment.

use std::cell::{OnceCell, RefCell};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::dictionary::NameDictionary;
use super::equivalence::MatchPolicy;
use crate::base::error::{Error, Result};
use crate::base::formatting::format_count;
use crate::base::term::Term;
use crate::output::suite::absence::{self, assume_false};
use crate::output::suite::display_names::DisplayNames;
use crate::output::suite::escape::{DONT_CARE, EDGE_LABEL_PREFIX, EscapeStyle, PATH_ARROW};
use crate::output::suite::github;
use crate::output::suite::list::{ListKind, get_edge_label};
use crate::output::suite::metadata::RowMetadata;
use crate::output::suite::row_checker::PartialAssignment;
use crate::problem::{Assumption, Feature, GraphLayout, Problem, Walk};

/// The part of a test that a column or JSON key holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SuiteField {
    Option(usize),
    List(ListKind),
}

#[derive(Debug, Clone, Copy)]
pub enum InputCell<'a> {
    Text(&'a str),
    /// The JSON value is `null`, or the object lacks a key that other objects have.
    Empty,
    /// The file has no column for the field.
    Missing,
    /// No object in the JSON file has the key: the option is absent from every test, or is new.
    Unmentioned,
}

pub struct RowParser<'a> {
    problem: &'a Problem,
    spellings: &'a DisplayNames,
    style: EscapeStyle,
    lists: Vec<ListKind>,
    pub fields: NameDictionary<SuiteField>,
    values: Vec<NameDictionary<(Feature, usize)>>,
    can_be_absent: Vec<OnceCell<bool>>,
    states: NameDictionary<u32>,
    edges_between: FxHashMap<(u32, u32), Vec<u32>>,
    runs: NameDictionary<Feature>,
    atoms: NameDictionary<Feature>,
    /// The number of occurrences of each inexact match, by cell text, name and description.
    inexact_match_counts: RefCell<IndexMap<[String; 3], usize>>,
}

/// Builds the dictionary from each value name of `column` to its feature and alias index.
pub fn build_value_dictionary(
    problem: &Problem,
    spellings: &DisplayNames,
    column: usize,
    style: EscapeStyle,
) -> NameDictionary<(Feature, usize)> {
    let column = &problem.layout.columns[column];
    let value_names = spellings.get_value_names(column);
    let entries = column.features.clone().zip(value_names).flat_map(|(feature, names)| {
        names.iter().enumerate().map(move |(alias, name)| (name.clone(), (feature, alias)))
    });
    let mut dictionary =
        NameDictionary::new(entries, |name| style.escape_cell(name), get_value_policy(style));
    if style == EscapeStyle::Verbatim {
        dictionary
            .add_synonyms(|name, _| github::find_boolean(name, value_names).map(str::to_owned));
    }
    // PICT prints the later aliases of a negative value `~a | ~b` with two tildes: `~~b`.
    dictionary.add_synonyms(|name, (_, alias)| {
        (alias > 0 && name.starts_with('~')).then(|| format!("~{name}"))
    });
    dictionary
}

fn get_value_policy(style: EscapeStyle) -> MatchPolicy {
    if style == EscapeStyle::Spreadsheet {
        MatchPolicy::SpreadsheetValue
    } else {
        MatchPolicy::Value
    }
}

/// Builds the dictionary of the column headers that are valid for `problem`.
pub fn build_field_dictionary(
    problem: &Problem,
    spellings: &DisplayNames,
    style: EscapeStyle,
) -> NameDictionary<SuiteField> {
    let options = spellings.headers.iter().cloned().zip((0..).map(SuiteField::Option));
    let mut fields =
        NameDictionary::new(options, |name| style.escape_cell(name), MatchPolicy::Header);
    for list in ListKind::for_layout(&problem.layout) {
        for prefix in ["@", "ucit_", ""] {
            // Only the `@` form cannot collide with an escaped option name; for the other forms, an
            // option takes precedence.
            let name = format!("{prefix}{}", list.as_str());
            if prefix == "@" && style != EscapeStyle::Verbatim || fields.find_match(&name).is_err()
            {
                fields.insert(name, SuiteField::List(list));
            }
        }
    }
    fields
}

impl<'a> RowParser<'a> {
    pub fn new(problem: &'a Problem, spellings: &'a DisplayNames, style: EscapeStyle) -> Self {
        let layout = &problem.layout;
        let escape_item = |name: &str| style.escape_list_item(name);
        let build_dictionary = |terms: &[(Term, Feature)], format_term: fn(&Term) -> String| {
            NameDictionary::new(
                terms.iter().map(|(term, feature)| (format_term(term), *feature)),
                escape_item,
                MatchPolicy::Value,
            )
        };
        let states = layout.graph.iter().flat_map(|graph| &graph.states);
        let mut edges_between = FxHashMap::<_, Vec<_>>::default();
        for (edge, index) in layout.graph.iter().flat_map(|graph| &graph.edges).zip(0..) {
            edges_between.entry((edge.from, edge.to)).or_default().push(index);
        }
        let columns = 0..layout.columns.len();
        Self {
            problem,
            spellings,
            style,
            lists: ListKind::for_layout(layout),
            fields: build_field_dictionary(problem, spellings, style),
            values: columns
                .map(|column| build_value_dictionary(problem, spellings, column, style))
                .collect(),
            can_be_absent: vec![OnceCell::new(); layout.columns.len()],
            states: NameDictionary::new(
                states.map(Term::text).zip(0..),
                escape_item,
                MatchPolicy::Value,
            ),
            edges_between,
            runs: build_dictionary(&layout.test_cases, Term::text),
            atoms: build_dictionary(&layout.atoms, Term::to_string),
            inexact_match_counts: RefCell::default(),
        }
    }

    /// Accepts `0` for the negative value `~0`, as PICT's JSON output spells it.
    pub fn allow_unmarked_negative_values(&mut self) {
        for dictionary in &mut self.values {
            dictionary.add_synonyms(|name, _| name.strip_prefix('~').map(str::to_owned));
        }
    }

    /// Describes each cell text so far that matched a differently spelled name.
    pub fn describe_inexact_matches(&self) -> Vec<String> {
        let counts = self.inexact_match_counts.borrow();
        counts
            .iter()
            .map(|([text, name, description], &count)| {
                format!("`{text}` as `{name}` ({description}, {})", format_count(count, "cell"))
            })
            .collect()
    }

    /// Returns the target of `text` in `dictionary`, and records the match if it is inexact.
    fn resolve_name<T: Copy + PartialEq>(
        &self,
        dictionary: &NameDictionary<T>,
        text: &str,
        description: &str,
    ) -> Result<T> {
        let name_match = dictionary.require_match(text, description)?;
        if let Some(name) = name_match.inexact_name {
            let key = [text.trim(), name, description].map(str::to_owned);
            *self.inexact_match_counts.borrow_mut().entry(key).or_default() += 1;
        }
        Ok(name_match.target)
    }

    /// Returns the features that the list in `text` names, sorted.
    fn parse_feature_list(
        &self,
        text: &str,
        dictionary: &NameDictionary<Feature>,
        description: &str,
    ) -> Result<Vec<Feature>> {
        let mut features: Vec<_> = parse_list(text)?
            .iter()
            .map(|item| self.resolve_name(dictionary, item, description))
            .try_collect()?;
        features.sort_unstable();
        Ok(features)
    }

    /// Returns the names of the options, and of the path, for which `has_field` is false.
    pub fn find_missing_fields(&self, has_field: impl Fn(SuiteField) -> bool) -> Vec<String> {
        let options = self.spellings.headers.iter().cloned().zip((0..).map(SuiteField::Option));
        let path = self.lists.iter().filter(|&&list| list == ListKind::Path);
        let path = path.map(|&list| (format!("@{}", list.as_str()), SuiteField::List(list)));
        options.chain(path).filter(|&(_, field)| !has_field(field)).map(|(name, _)| name).collect()
    }

    pub fn parse_row<'t>(
        &self,
        get_cell: impl Fn(SuiteField) -> InputCell<'t>,
        metadata: &mut RowMetadata,
    ) -> Result<PartialAssignment> {
        let layout = &self.problem.layout;
        let mut assignment = PartialAssignment {
            assumptions: Vec::with_capacity(layout.columns.len()),
            ..PartialAssignment::default()
        };
        for column in 0..layout.columns.len() {
            self.parse_option_cell(
                column,
                get_cell(SuiteField::Option(column)),
                &mut assignment,
                metadata,
            )?;
        }
        let get_list_text = |list| match get_cell(SuiteField::List(list)) {
            InputCell::Text(text) if !["", DONT_CARE].contains(&text.trim()) => Some(text.trim()),
            _ => None,
        };
        if let Some(graph) = &layout.graph {
            let walk = get_list_text(ListKind::Path)
                .map(|path| self.parse_walk(graph, path, get_list_text(ListKind::Edges)));
            assignment.walk = walk.transpose()?;
            if assignment.walk.is_none() && get_list_text(ListKind::Edges).is_some() {
                return Err(Error::new("it lists edges but no path")
                    .help("list the states too, in a column `@path`"));
            }
            assignment.has_omitted_lists |= assignment.walk.is_none();
        }
        if let Some(text) = get_list_text(ListKind::Runs) {
            let listed_features = self.parse_feature_list(text, &self.runs, "a test case")?;
            assignment
                .assumptions
                .extend(listed_features.iter().map(|&feature| Assumption::from(feature)));
            let cases = layout.test_cases.iter().map(|&(_, feature)| feature);
            assignment.unscheduled_cases =
                cases.filter(|run| listed_features.binary_search(run).is_err()).collect();
            assignment
                .default_assumptions
                .extend(assignment.unscheduled_cases.iter().map(|&feature| assume_false(feature)));
        } else {
            assignment.has_omitted_lists |= !layout.test_cases.is_empty();
        }
        if let Some(text) = get_list_text(ListKind::Atoms) {
            let listed_features =
                self.parse_feature_list(text, &self.atoms, "a printable atom of the model")?;
            assignment.assumptions.extend(layout.atoms.iter().map(|&(_, feature)| Assumption {
                feature,
                holds: listed_features.binary_search(&feature).is_ok(),
            }));
        } else {
            assignment.has_omitted_lists |= !layout.atoms.is_empty();
        }
        Ok(assignment)
    }

    #[inline(always)]
    fn parse_option_cell(
        &self,
        column: usize,
        cell: InputCell,
        assignment: &mut PartialAssignment,
        metadata: &mut RowMetadata,
    ) -> Result<()> {
        let values = &self.values[column];
        let assume_absent =
            || self.problem.layout.columns[column].features.clone().map(assume_false);
        // `*` is a value if the option has that value. So is blank text, if it is quoted in JSON
        // or cannot mean that the option is absent.
        let is_marker = |text: &str, marker: &str| {
            // Most cells start with a letter or digit, so this check avoids trimming them.
            !text.starts_with(|first: char| first.is_ascii_alphanumeric())
                && text.trim() == marker
                && !(values.get_exact(text).or_else(|| values.get_exact(marker)).is_some()
                    && (marker == DONT_CARE
                        || self.style == EscapeStyle::Verbatim
                        || !self.can_be_absent(column)))
        };
        match cell {
            InputCell::Text(text) if is_marker(text, DONT_CARE) => {
                assignment.free_columns.push(column)
            }
            InputCell::Text(text) if !is_marker(text, "") => {
                let (feature, alias) = match values.get_exact(text) {
                    Some(target) => target,
                    None => self.resolve_name(
                        values,
                        text,
                        &format!("a value of {}", self.spellings.headers[column]),
                    )?,
                };
                assignment.assumptions.push(feature.into());
                if self.spellings.values[feature as usize].len() > 1 {
                    metadata.aliases.push((feature, alias));
                }
            }
            InputCell::Text(_) | InputCell::Empty if self.can_be_absent(column) => {
                assignment.assumptions.extend(assume_absent())
            }
            InputCell::Unmentioned if self.can_be_absent(column) => {
                assignment.default_assumptions.extend(assume_absent())
            }
            _ => assignment.free_columns.push(column),
        }
        Ok(())
    }

    pub fn can_be_absent(&self, column: usize) -> bool {
        *self.can_be_absent[column].get_or_init(|| absence::can_be_absent(self.problem, column))
    }

    /// Returns whether a row of empty cells is a complete test: each option is absent or the empty
    /// value.
    pub fn allows_empty_row(&self) -> bool {
        let mut columns = self.values.iter().enumerate();
        columns.all(|(column, values)| values.get_exact("").is_some() || self.can_be_absent(column))
    }

    fn parse_walk(&self, graph: &GraphLayout, path: &str, edges: Option<&str>) -> Result<Walk> {
        let (states, mut labels): (Vec<String>, Vec<Option<String>>) = if path.starts_with('[') {
            parse_json_list(path)?.into_iter().map(|state| (state, None)).unzip()
        } else {
            let uses_ascii_arrows = !self.style.is_human_readable() && !path.contains(PATH_ARROW);
            let arrow = if uses_ascii_arrows { "->".to_owned() } else { PATH_ARROW.to_string() };
            let step = |step: &str| match step.split_once(EDGE_LABEL_PREFIX) {
                Some((state, label)) => (state.to_owned(), Some(label.to_owned())),
                None => (step.to_owned(), None),
            };
            path.split(&arrow).map(step).unzip()
        };
        let states: Vec<u32> = states
            .iter()
            .map(|state| self.resolve_name(&self.states, state, "a state"))
            .try_collect()?;
        let &start = states.first().ok_or_else(|| Error::new("the path is empty"))?;
        if let Some(edges) = edges {
            labels = parse_list(edges)?.into_iter().map(Some).collect();
            if labels.len() + 1 != states.len() {
                let (state_count, edge_count) = (states.len(), labels.len());
                return Err(Error::new(format!(
                    "the path has {state_count} states but {edge_count} edges"
                )));
            }
        }
        let steps = states.iter().tuple_windows().zip(labels);
        let edges = steps.map(|((&from, &to), label)| self.resolve_edge(graph, from, to, label));
        Ok(Walk { start, edges: edges.try_collect()? })
    }

    fn resolve_edge(
        &self,
        graph: &GraphLayout,
        from: u32,
        to: u32,
        given_label: Option<String>,
    ) -> Result<u32> {
        let name = |state: u32| graph.states[state as usize].text();
        let describe_endpoints = || format!("from {} to {}", name(from), name(to));
        let Some(edges) = self.edges_between.get(&(from, to)) else {
            return Err(Error::new(format!("there is no edge {}", describe_endpoints())));
        };
        let labelled_edges = || edges.iter().map(|&edge| (get_edge_label(graph, edge), edge));
        match (given_label, &edges[..]) {
            (None, &[only_edge]) => Ok(only_edge),
            (Some(given_label), _) => {
                let labels = NameDictionary::new(
                    labelled_edges(),
                    |label| self.style.escape_list_item(label),
                    MatchPolicy::Value,
                );
                self.resolve_name(
                    &labels,
                    &given_label,
                    &format!("an edge {}", describe_endpoints()),
                )
            }
            (None, _) => match labelled_edges().find(|(label, _)| label.is_empty()) {
                Some((_, edge)) => Ok(edge),
                None => {
                    Err(Error::new(format!("there are several edges {}", describe_endpoints()))
                        .help(
                            "give the labels of the path's edges as a list, in a column `@edges`",
                        ))
                }
            },
        }
    }
}

fn parse_list(text: &str) -> Result<Vec<String>> {
    if text.starts_with('[') {
        parse_json_list(text)
    } else {
        Ok(text.split(", ").map_into().collect())
    }
}

fn parse_json_list(text: &str) -> Result<Vec<String>> {
    let items: Vec<serde_json::Value> = serde_json::from_str(text)
        .map_err(|_| Error::new("a cell that starts with `[` is not a JSON list"))?;
    let text = |item| match item {
        serde_json::Value::String(text) => text,
        serde_json::Value::Null => String::new(),
        other => other.to_string(),
    };
    Ok(items.into_iter().map(text).collect())
}
