//! Lists the options of a model and the files that it was loaded from.

use std::path::Path;

use crate::api::model::Model;
use crate::output::suite::get_matrix_value;

/// An option and its values, with the names that a suite file uses.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct OptionDomain {
    /// The column header: `os`, or `login.user` for an input of a state.
    pub name: String,
    /// The possible values. A value that has aliases appears under its first name.
    pub values: Vec<String>,
}

impl Model {
    /// Returns the options in declaration order.
    pub fn list_options(&self) -> Vec<OptionDomain> {
        let columns = self.problem.layout.columns.iter().zip(&self.spellings.headers);
        let domains = columns.map(|(column, header)| {
            let values = column
                .features
                .clone()
                .map(|value| self.spellings.get_primary_name(value).to_owned());
            OptionDomain { name: header.clone(), values: values.collect() }
        });
        domains.collect()
    }

    /// Returns `value` of `option` as JSON, with the type and nesting that the `github` format gives
    /// it, or `None` if the model has no such value.
    pub fn format_value_json(&self, option: &str, value: &str) -> Option<String> {
        let column_index = self.spellings.headers.iter().position(|header| header == option)?;
        let column = &self.problem.layout.columns[column_index];
        let feature = column
            .features
            .clone()
            .find(|&feature| self.spellings.get_primary_name(feature) == value)?;
        let names = self.spellings.get_value_names(column);
        Some(get_matrix_value(value, self.spellings.get_typed_value(feature), names).to_string())
    }

    /// Returns the files that contributed to the model, including libraries and data files.
    pub fn list_source_files(&self) -> impl Iterator<Item = &Path> {
        // Built-in libraries and generated text have names that are not paths.
        self.program.list_source_files().filter(|path| path.is_file())
    }
}
