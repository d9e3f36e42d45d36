//! Finds the value that a JSON record, list or typed scalar represents.

use rustc_hash::FxHashMap;

use crate::base::typed_value::{TypedValue, erase_types, is_compound};
use crate::output::suite::display_names::DisplayNames;
use crate::output::suite::format::SuiteFormat;
use crate::problem::TestLayout;

/// Two maps from a column index and a typed value to the name of that value.
#[derive(Default)]
pub struct TypedValueIndex<'a> {
    /// The values with their exact types. The map is empty unless the file's format preserves
    /// types.
    exact: FxHashMap<(usize, TypedValue), &'a str>,
    /// The records and lists, with their types erased.
    compound: FxHashMap<(usize, TypedValue), &'a str>,
}

impl<'a> TypedValueIndex<'a> {
    pub fn new(layout: &TestLayout, names: &'a DisplayNames, format: SuiteFormat) -> Self {
        let mut index = Self::default();
        for (column_index, column) in layout.columns.iter().enumerate() {
            for feature in column.features.clone() {
                let Some(value) = names.get_typed_value(feature) else { continue };
                let name = names.get_primary_name(feature);
                if format.is_matrix() {
                    index.exact.insert((column_index, value.clone()), name);
                }
                if is_compound(value) {
                    index.compound.entry((column_index, erase_types(value))).or_insert(name);
                }
            }
        }
        index
    }

    /// Returns the name of the value of the column that equals `json`, in any order of fields.
    pub fn find_name(&self, column_index: usize, json: &str) -> Option<&'a str> {
        if self.exact.is_empty() && self.compound.is_empty() {
            return None;
        }
        let key = (column_index, serde_json::from_str(json).ok()?);
        let find_compound = || self.compound.get(&(column_index, erase_types(&key.1)));
        self.exact.get(&key).or_else(find_compound).copied()
    }
}
