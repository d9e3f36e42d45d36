//! Maps each part of a test to its column index in a file's header.

use csv::StringRecord;
use itertools::Itertools;

use super::cells::{RowParser, SuiteField};
use crate::base::error::{Error, Result};
use crate::output::suite::escape::EscapeStyle;
use crate::output::suite::list::ListKind;

#[derive(Default)]
pub struct ColumnMapping {
    /// Column indices by `get_field_index`: first the lists, then the options.
    indices: Vec<Option<usize>>,
    /// The indices of the columns that are not in the model.
    pub extra_indices: Vec<usize>,
}

impl ColumnMapping {
    /// Matches `header` against the model's names. An error has no source location.
    pub fn new(header: &StringRecord, row_parser: &RowParser, style: EscapeStyle) -> Result<Self> {
        let mut columns = Self::default();
        let is_decoration =
            |name: &str| name.is_empty() || style.is_human_readable() && name == "#";
        // Exact names are matched first, so that an extra column `Path` does not shadow a column
        // `path`.
        let is_exact = |name: &str| row_parser.fields.get_exact(name.trim()).is_some();
        let names = header.iter().enumerate().filter(|(_, name)| !is_decoration(name.trim()));
        for (index, name) in names.sorted_by_key(|(_, name)| !is_exact(name)) {
            if !row_parser.fields.has_match(name) {
                columns.extra_indices.push(index);
                continue;
            }
            let field = row_parser.fields.require_match(name, "an option")?.target;
            if columns.get_index(field).is_none() {
                let indices = &mut columns.indices;
                indices.resize(indices.len().max(get_field_index(field) + 1), None);
                indices[get_field_index(field)] = Some(index);
            } else if !is_exact(name) && matches!(field, SuiteField::List(_)) {
                columns.extra_indices.push(index);
            } else {
                let error = Error::new(format!("duplicate column for `{}`", name.trim()));
                return Err(error.help("rename or remove one of them"));
            }
        }
        Ok(columns)
    }

    pub fn get_index(&self, field: SuiteField) -> Option<usize> {
        *self.indices.get(get_field_index(field))?
    }

    /// Returns the indices of the columns that are in the model.
    pub fn iter_known_indices(&self) -> impl Iterator<Item = usize> {
        self.indices.iter().flatten().copied()
    }
}

fn get_field_index(field: SuiteField) -> usize {
    match field {
        SuiteField::List(list) => list as usize,
        SuiteField::Option(column) => ListKind::ALL.len() + column,
    }
}
