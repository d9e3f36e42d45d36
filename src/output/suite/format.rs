//! The suite file formats, and the dialect in which one file is written.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::escape::EscapeStyle;

pub(super) const JSON_FORMAT_VERSION: u64 = 1;
pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The formats of a suite file. Each except `Defines` and `Features` can be read back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SuiteFormat {
    /// Aligned columns, for a terminal.
    Table,
    /// Comma-separated values with a header, escaped for spreadsheets.
    Csv,
    /// Tab-separated values with a header. Flags such as `-O2` are not escaped.
    Tsv,
    /// The tests with their ids, and the entity counts.
    Json,
    /// A Markdown table.
    Markdown,
    /// A matrix for GitHub Actions.
    Github,
    /// The same matrix as YAML, with one job per line.
    Yaml,
    /// One line of `-D` flags per test, for a C compiler.
    Defines,
    /// One comma-separated list of Cargo features per test, for a model from a Cargo manifest.
    Features,
    /// An Excel workbook with text cells. It is the only binary format.
    Xlsx,
}

impl SuiteFormat {
    /// Returns the format that the extension of `path` implies.
    pub(crate) fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" => Some(Self::Csv),
            "tsv" | "tab" => Some(Self::Tsv),
            "json" => Some(Self::Json),
            "yml" | "yaml" => Some(Self::Yaml),
            "md" | "markdown" => Some(Self::Markdown),
            "xlsx" => Some(Self::Xlsx),
            _ => None,
        }
    }
}

/// A format with its delimiter, escaping, line ending and byte-order mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SuiteDialect {
    /// The format of the file.
    pub format: SuiteFormat,
    /// The field delimiter of CSV and TSV.
    pub(super) delimiter: char,
    pub(super) style: EscapeStyle,
    pub(super) line_ending: &'static str,
    pub(super) has_bom: bool,
}

impl From<SuiteFormat> for SuiteDialect {
    fn from(format: SuiteFormat) -> Self {
        let style = match format {
            SuiteFormat::Table => EscapeStyle::Terminal,
            SuiteFormat::Markdown => EscapeStyle::Markdown,
            SuiteFormat::Csv | SuiteFormat::Xlsx => EscapeStyle::Spreadsheet,
            SuiteFormat::Tsv | SuiteFormat::Defines | SuiteFormat::Features => EscapeStyle::Script,
            SuiteFormat::Json | SuiteFormat::Github | SuiteFormat::Yaml => EscapeStyle::Verbatim,
        };
        let delimiter = if format == SuiteFormat::Tsv { '\t' } else { ',' };
        Self { format, delimiter, style, line_ending: "\n", has_bom: false }
    }
}

impl SuiteDialect {
    /// Returns the CSV dialect with the escaping of TSV, for a script that reads standard output.
    pub fn for_pipe() -> Self {
        Self { style: EscapeStyle::Script, ..SuiteFormat::Csv.into() }
    }
}

/// The properties of an input file that determine its dialect.
#[derive(Debug, Clone, Copy, Default)]
pub struct DetectedDialect {
    /// The detected format, or `None` for a single column, which is valid as both CSV and TSV.
    pub(super) format: Option<SuiteFormat>,
    pub(super) has_semicolons: bool,
    pub(super) line_ending: Option<&'static str>,
}

impl DetectedDialect {
    /// Returns the dialect for overwriting the input file at `path`. It is the file's own dialect,
    /// unless `requested_format` is a different format.
    pub fn for_overwriting(
        self,
        path: &Path,
        requested_format: Option<SuiteFormat>,
    ) -> SuiteDialect {
        let implied_format = SuiteFormat::from_extension(path);
        let is_tsv = requested_format.or(implied_format) == Some(SuiteFormat::Tsv);
        let format =
            self.format.unwrap_or(if is_tsv { SuiteFormat::Tsv } else { SuiteFormat::Csv });
        let mut dialect = SuiteDialect::from(requested_format.unwrap_or(format));
        if dialect.format != format {
            return dialect;
        }
        if self.has_semicolons {
            dialect.delimiter = ';';
        }
        if format == SuiteFormat::Tsv && implied_format == Some(SuiteFormat::Csv) {
            dialect.style = EscapeStyle::Spreadsheet;
        }
        // `Source` strips the byte-order mark, so it is read from the file.
        let mut prefix = [0; BYTE_ORDER_MARK.len()];
        dialect.has_bom =
            File::open(path).and_then(|mut file| file.read_exact(&mut prefix)).is_ok()
                && prefix == BYTE_ORDER_MARK.as_bytes();
        dialect.line_ending = self.line_ending.unwrap_or(dialect.line_ending);
        dialect
    }
}

/// Returns the first line ending in `text`.
pub(super) fn find_line_ending(text: &str) -> Option<&'static str> {
    let rest = &text[text.find(['\r', '\n'])?..];
    ["\r\n", "\r", "\n"].into_iter().find(|ending| rest.starts_with(ending))
}
