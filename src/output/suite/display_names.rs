//! The names that a suite file uses for a model's options and values.

use rustc_hash::FxHashMap;

use crate::base::typed_value::TypedValue;
use crate::problem::{Column, Feature, TestLayout};

#[derive(Debug, Clone)]
pub struct DisplayNames {
    /// The header of each column.
    pub headers: Vec<String>,
    /// The aliases of each value, indexed by feature. Output cycles through them.
    pub values: Vec<Vec<String>>,
    /// The content of each value that is a record, or that its file gave a type.
    pub typed_values: FxHashMap<Feature, TypedValue>,
}

impl DisplayNames {
    pub fn new(layout: &TestLayout) -> Self {
        let values = layout.iter_columns_by_feature().flat_map(|column| &column.values);
        Self {
            headers: layout.columns.iter().map(|column| column.format_header()).collect(),
            values: values.map(|value| vec![value.text()]).collect(),
            typed_values: FxHashMap::default(),
        }
    }

    /// Returns the names of each value of `column`.
    pub fn get_value_names(&self, column: &Column) -> &[Vec<String>] {
        &self.values[column.features.start as usize..column.features.end as usize]
    }

    pub fn get_typed_value(&self, feature: Feature) -> Option<&TypedValue> {
        self.typed_values.get(&feature)
    }

    /// Returns the primary name of the value `feature`.
    pub fn get_primary_name(&self, feature: u32) -> &str {
        &self.values[feature as usize][0]
    }
}
