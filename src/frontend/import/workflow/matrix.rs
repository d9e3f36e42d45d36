//! A job matrix: its axes, and which of their values each `include` and `exclude` entry matches.

use std::cell::Cell;

use indexmap::IndexMap;

use super::comparison::matches_pattern;
use super::document::find_expression;
use crate::base::data_node::{DataNode, MapEntry};
use crate::base::error::{Error, Result};
use crate::base::limits::MATRIX_STEPS;
use crate::base::source::Span;
use crate::base::typed_value::TypedValue;

/// The key under which the matrix formats write the id of a test.
pub const ID_KEY: &str = "ucit_id";
/// The step cost of storing one value of one job, as opposed to comparing it.
pub(super) const STORED_VALUE_STEPS: usize = 50;

pub struct JobMatrix {
    /// The keys by lower-case name: first the axes, and then the keys that only `include` has.
    pub(super) keys: IndexMap<String, MatrixKey>,
    pub(super) axis_count: usize,
    pub(super) exclusions: Vec<MatrixEntry>,
    pub(super) inclusions: Vec<MatrixEntry>,
    /// The span of the first key of the matrix.
    pub(super) span: Span,
    step_count: Cell<usize>,
}

pub(super) struct MatrixKey {
    pub name: String,
    /// The values of the axis, or an empty list if the key is not an axis.
    pub axis_values: Vec<TypedValue>,
    pub span: Span,
}

/// An item of `include` or `exclude`.
pub(super) struct MatrixEntry {
    /// Each value with the index of its key.
    pub values: Vec<(usize, TypedValue)>,
    /// One condition for each key in `values` that is an axis.
    pub conditions: Vec<AxisCondition>,
    pub span: Span,
}

pub(super) struct AxisCondition {
    pub axis_index: usize,
    /// Whether the entry matches each value of the axis.
    pub matches: Vec<bool>,
}

impl JobMatrix {
    /// Fails if GitHub would reject `node` as a matrix, or if it contains an expression.
    pub fn from_node(node: &DataNode) -> Result<Self> {
        if let Some(expression) = find_expression(node) {
            return Err(Error::new("an expression builds this matrix when the workflow runs")
                .with_label(&expression.span, "only GitHub can evaluate this")
                .help("copy the matrix to a file of its own, and write the values there"));
        }
        let mut sections = node.require_map("a matrix")?;
        let span = sections.first().map_or(&node.span, |(_, entry)| entry.key_span).clone();
        let [exclude, include] = ["exclude", "include"].map(|key| sections.shift_remove(key));
        let mut matrix = Self {
            axis_count: sections.len(),
            keys: (sections.into_iter())
                .map(|(key, entry)| Ok((key, parse_axis(entry)?)))
                .collect::<Result<_>>()?,
            exclusions: Vec::new(),
            inclusions: Vec::new(),
            span,
            step_count: Cell::new(0),
        };
        for item in list_items(exclude)? {
            matrix.check_exclusion_keys(item)?;
            let entry = matrix.parse_entry(item, "an item of `exclude`")?;
            matrix.exclusions.push(entry);
        }
        for item in list_items(include)? {
            let entry = matrix.parse_entry(item, "an item of `include`")?;
            matrix.inclusions.push(entry);
        }
        if matrix.keys.is_empty() {
            return Err(node.build_error("a matrix needs an axis or an item of `include`"));
        }
        Ok(matrix)
    }

    pub fn get_key_name(&self, key_index: usize) -> &str {
        &self.keys[key_index].name
    }

    pub(super) fn iter_axes(&self) -> impl Iterator<Item = &MatrixKey> {
        self.keys.values().take(self.axis_count)
    }

    /// Counts `step_count` more steps, and fails if the total exceeds the limit.
    pub(super) fn count_steps(&self, step_count: usize) -> Result<()> {
        self.step_count.set(self.step_count.get().saturating_add(step_count));
        if self.step_count.get() <= MATRIX_STEPS.get() {
            return Ok(());
        }
        let message =
            format!("finding the jobs of this matrix exceeds the limit of {MATRIX_STEPS} steps");
        Err(MATRIX_STEPS.build_error(message).with_label(&self.span, "the matrix starts here"))
    }

    fn check_exclusion_keys(&self, item: &DataNode) -> Result<()> {
        let entries = item.require_map("an item of `exclude`")?;
        match entries.iter().find(|(key, _)| !self.keys.contains_key(*key)) {
            None => Ok(()),
            Some((_, MapEntry { key, key_span, .. })) => Err(Error::new(format!(
                "`exclude` names `{key}`, which is not an axis of the matrix"
            ))
            .with_label(key_span, "here")
            .with_suggestion(key, self.iter_axes().map(|axis| &axis.name))),
        }
    }

    fn parse_entry(&mut self, item: &DataNode, description: &str) -> Result<MatrixEntry> {
        let (mut values, mut conditions) = (Vec::new(), Vec::new());
        for (lowercase_key, entry) in item.require_map(description)? {
            let value = entry.value.to_typed_value()?;
            let slot = self.keys.entry(lowercase_key);
            let key_index = slot.index();
            let span = entry.key_span.clone();
            slot.or_insert(MatrixKey { name: entry.key, axis_values: Vec::new(), span });
            if key_index < self.axis_count {
                let axis_values = &self.keys[key_index].axis_values;
                self.count_steps(axis_values.len())?;
                let matches =
                    axis_values.iter().map(|candidate| matches_pattern(candidate, &value));
                conditions
                    .push(AxisCondition { axis_index: key_index, matches: matches.collect() });
            }
            values.push((key_index, value));
        }
        if values.is_empty() {
            return Err(item.build_error(format!("{description} must have a key")));
        }
        Ok(MatrixEntry { values, conditions, span: item.span.clone() })
    }
}

fn parse_axis(MapEntry { key, key_span, value }: MapEntry) -> Result<MatrixKey> {
    let items = value.require_list(&format!("the axis `{key}`"))?;
    if items.is_empty() {
        return Err(value.build_error(format!("the axis `{key}` has no value")));
    }
    let axis_values = items.iter().map(DataNode::to_typed_value).collect::<Result<_>>()?;
    Ok(MatrixKey { name: key, axis_values, span: key_span.clone() })
}

fn list_items(section: Option<MapEntry<'_>>) -> Result<&[DataNode]> {
    section.map_or(Ok(&[]), |entry| entry.value.require_list(&format!("`{}`", entry.key)))
}
