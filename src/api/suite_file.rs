//! The content of an existing suite, and the diagnostics from reading it against a model.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::summary::format_name_list;
use crate::analysis::validation::InvalidRow;
use crate::api::model::Model;
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::limits::MEMORY_MIB;
use crate::base::source::Source;
use crate::frontend::import::is_workflow;
use crate::output::suite::xlsx::{SuiteSheet, SuiteWorkbook, has_workbook_signature};
use crate::output::suite::{SuiteDialect, SuiteFileInfo, SuiteFormat};

/// The unparsed content of a suite in any [format](crate::SuiteFormat). Cloning it is cheap.
#[derive(Debug, Clone)]
pub struct SuiteFile {
    content: SuiteContent,
}

#[derive(Debug, Clone)]
enum SuiteContent {
    Text(Arc<Source>),
    Workbook(Arc<SuiteWorkbook>),
}

/// A row of a suite that matches no valid test of the model.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct InvalidTest {
    /// The one-based number of the test in its file.
    pub number: usize,
    /// The cause, located at the row and at the rules that it violates.
    pub reason: Error,
}

impl SuiteFile {
    /// Wraps `text`. Messages refer to it as `name`.
    pub fn new(name: &str, text: &str) -> Self {
        Self { content: SuiteContent::Text(Source::new(name, text)) }
    }

    /// Reads the file at `path`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(path.as_ref(), file::read_bytes(path.as_ref(), &MEMORY_MIB)?)
    }

    /// Reads `reader` to its end. Messages refer to the text as `name`.
    pub fn read(name: &str, reader: impl Read) -> Result<Self> {
        Self::from_bytes(name.as_ref(), file::read_limited(name.as_ref(), reader, 0, &MEMORY_MIB)?)
    }

    /// Returns an error if `path` is a GitHub workflow, which a suite must not replace.
    pub fn check_replaceable(path: &Path) -> Result<()> {
        let is_yaml =
            SuiteFormat::from_extension(path) == Some(SuiteFormat::Yaml) && path.is_file();
        if is_yaml && std::fs::read_to_string(path).is_ok_and(|text| is_workflow(&text)) {
            let message = format!("writing over {} would lose the workflow in it", path.display());
            return Err(
                Error::new(message).help("give -o another file, and copy that under `matrix:`")
            );
        }
        Ok(())
    }

    /// Returns the name that messages use.
    pub fn name(&self) -> &str {
        match &self.content {
            SuiteContent::Text(source) => &source.name,
            SuiteContent::Workbook(workbook) => workbook.file_name(),
        }
    }

    /// Returns the text to parse. For a workbook, that is the sheet that matches `model`, as CSV.
    pub(crate) fn to_source(&self, model: &Model) -> Result<Arc<Source>> {
        Ok(self.select_sheet(model)?.0)
    }

    /// Like [`Self::to_source`], and also returns the sheet if the file is a workbook.
    pub(super) fn select_sheet(&self, model: &Model) -> Result<(Arc<Source>, Option<SuiteSheet>)> {
        match &self.content {
            SuiteContent::Text(source) => Ok((Arc::clone(source), None)),
            SuiteContent::Workbook(workbook) => {
                let sheet = workbook.select_sheet(&model.problem, &model.spellings)?;
                Ok((Arc::clone(&sheet.source), Some(sheet)))
            }
        }
    }

    fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let content = match has_workbook_signature(&bytes) {
            true => {
                SuiteContent::Workbook(SuiteWorkbook::new(&path.to_string_lossy(), bytes)?.into())
            }
            false => SuiteContent::Text(file::decode_utf8(path, bytes)?),
        };
        Ok(Self { content })
    }
}

impl SuiteDialect {
    /// Returns the dialect that the extension of `path` selects, or CSV for an unknown extension.
    /// An extension of an unsupported format, such as `.ods`, is an error.
    pub fn from_output_path(path: &Path) -> Result<Self> {
        const UNSUPPORTED_EXTENSIONS: [&str; 5] = ["xls", "ods", "xml", "html", "toml"];
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if UNSUPPORTED_EXTENSIONS.contains(&extension.as_str()) {
            return Err(Error::new(format!("ucit does not write .{extension} files")).help(
                "end the name in .csv, .tsv, .json, .yml, .md or .xlsx, or choose the content with --format",
            ));
        }
        Ok(SuiteFormat::from_extension(path).unwrap_or(SuiteFormat::Csv).into())
    }
}

/// Finds the cause of each of the first `max_count` of `rows`, or of all if that is `None`.
pub fn explain_invalid_rows(
    model: &Model,
    rows: &[InvalidRow],
    max_count: Option<usize>,
) -> Result<Vec<InvalidTest>> {
    let mut explainer = model.create_explainer();
    let rows = rows.iter().take(max_count.unwrap_or(usize::MAX));
    rows.map(|row| Ok(InvalidTest { number: row.number, reason: row.build_error(&mut explainer)? }))
        .collect()
}

/// Returns one line for each way in which the columns or names of a file differ from the model's.
pub fn format_header_warnings(
    file_name: &str,
    headers: &SuiteFileInfo,
    sheet: Option<&SuiteSheet>,
) -> Vec<String> {
    let differences = [
        ("has columns that the model does not:", &headers.extra_columns),
        ("has no column for these, so they count as free:", &headers.missing_columns),
        ("spells some names differently; read", &headers.inexact_matches),
    ];
    let differences = differences.into_iter().filter(|(_, names)| !names.is_empty());
    let lines = differences
        .map(|(message, names)| format!("{file_name} {message} {}", format_name_list(names)));
    sheet.and_then(SuiteSheet::format_selection_warning).into_iter().chain(lines).collect()
}
