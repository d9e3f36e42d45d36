//! Parses the tabular formats: CSV, TSV, the terminal table and Markdown.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use csv::StringRecord;
use itertools::Itertools;

use super::cells::{self, InputCell, RowParser};
use super::columns::ColumnMapping;
use super::parsed::{ParsedRow, SuiteFileInfo};
use super::results;
use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};
use crate::output::suite::display_names::DisplayNames;
use crate::output::suite::escape::{EscapeStyle, TABLE_SEPARATOR};
use crate::output::suite::format::{DetectedDialect, SuiteFormat, find_line_ending};
use crate::output::suite::metadata::RowMetadata;
use crate::problem::Problem;

/// The maximum number of non-blank rows, from the start of the file, that are searched for the
/// header.
const MAX_ROWS_BEFORE_HEADER: usize = 100;

/// The table syntaxes, in order of preference. A single-column header matches all of them; tab is
/// first because TSV does not quote commas.
const TABLE_SYNTAXES: [TableSyntax; 5] = [
    TableSyntax { separator: '\t', style: EscapeStyle::Spreadsheet },
    TableSyntax { separator: ',', style: EscapeStyle::Spreadsheet },
    TableSyntax { separator: ';', style: EscapeStyle::Spreadsheet },
    TableSyntax { separator: TABLE_SEPARATOR, style: EscapeStyle::Terminal },
    TableSyntax { separator: '|', style: EscapeStyle::Markdown },
];

pub fn parse_tabular_suite(
    source: &Arc<Source>,
    problem: &Problem,
    spellings: &DisplayNames,
    visit: &mut dyn FnMut(ParsedRow),
) -> Result<SuiteFileInfo> {
    let HeaderRow { syntax, range: header_range, record: header, .. } =
        find_header(source, problem, spellings)?;
    let row_parser = RowParser::new(problem, spellings, syntax.style);
    let locate_in_header =
        |error: Error| error.with_label(&source.create_span(header_range.clone()), "the header");

    let mut columns =
        ColumnMapping::new(&header, &row_parser, syntax.style).map_err(locate_in_header)?;
    let extra_headers = columns.extra_indices.iter().map(|&index| &header[index]).collect_vec();
    let result_index = results::find_result_header(&extra_headers, |position| {
        RecordReader::new(&source.text, header_range.end, syntax)
            .has_cell(columns.extra_indices[position], results::resembles_result)
    })
    .map(|position| columns.extra_indices.remove(position));
    let extra = &columns.extra_indices;
    let id_index =
        extra.iter().find(|&&index| header[index].trim().eq_ignore_ascii_case("ucit_id")).copied();
    let file_info = SuiteFileInfo {
        extra_columns: extra.iter().map(|&index| header[index].to_owned()).collect(),
        missing_columns: row_parser.find_missing_fields(|field| columns.get_index(field).is_some()),
        dialect: DetectedDialect {
            format: (header.len() > 1).then_some(match syntax.separator {
                '\t' => SuiteFormat::Tsv,
                TABLE_SEPARATOR => SuiteFormat::Table,
                '|' => SuiteFormat::Markdown,
                _ => SuiteFormat::Csv,
            }),
            has_semicolons: syntax.separator == ';',
            line_ending: find_line_ending(&source.text[header_range.end..]),
        },
        has_results: result_index.is_some(),
        ..SuiteFileInfo::default()
    };
    let mut file_info = file_info.check_header_typos(|error, _| locate_in_header(error))?;
    let mut record_skipped_text = |range: Range<usize>| {
        file_info.skipped_text =
            file_info.skipped_text.take().or_else(|| find_first_text(source, range));
    };
    record_skipped_text(0..header_range.start);
    let unnamed_columns = header.iter().positions(|name| name.trim().is_empty()).collect_vec();
    let mut consumed_end = header_range.end;

    let mut records = RecordReader::new(&source.text, header_range.end, syntax);
    let mut record = StringRecord::new();
    while let Some(range) = records.read_record(&mut record) {
        let get_text = |index: usize| record.get(index).unwrap_or_default();
        // An unclosed quote would merge the following rows into this record.
        let raw = &source.text[range.clone()];
        if raw.matches('"').count() % 2 == 1 && raw.contains(['\n', '\r']) {
            let line = raw.find(['\n', '\r']).unwrap_or(raw.len());
            return Err(Error::new("a quote is not closed")
                .with_label(&source.create_span(range.start..range.start + line), "in this row")
                .help("enclose a cell that contains a double quote in double quotes, and double the inner quote"));
        }
        let is_blank = columns.iter_known_indices().all(|index| get_text(index).trim().is_empty());
        // A test whose cells are all empty is marked by its row number or by an empty quoted field.
        let is_marked = || match syntax.style {
            EscapeStyle::Spreadsheet => {
                source.text[range.clone()].trim_end_matches([',', ';', '\t']) == "\"\""
            }
            _ => record.iter().any(|cell| !cell.trim().is_empty()),
        };
        if is_blank && !(is_marked() && row_parser.allows_empty_row()) {
            continue;
        }
        if record.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
            let (cell_count, column_count) = (record.len(), header.len());
            return Err(Error::new(format!(
                "a row has {cell_count} cells, but the header has {column_count}"
            ))
            .with_label(&source.create_span(range), "this row")
            .help(format!("put quotes around a value that contains {:?}", syntax.separator)));
        }
        record_skipped_text(consumed_end..range.start);
        if unnamed_columns.iter().any(|&index| !get_text(index).trim().is_empty()) {
            record_skipped_text(range.clone());
        }
        consumed_end = range.end;
        let mut metadata = RowMetadata {
            id: id_index.map(|index| get_text(index).trim().to_owned()).filter(|id| !id.is_empty()),
            extra_cells: extra.iter().map(|&index| get_text(index).to_owned()).collect(),
            ..RowMetadata::default()
        };
        let cell = |field| {
            columns
                .get_index(field)
                .map_or(InputCell::Missing, |index| InputCell::Text(get_text(index)))
        };
        let assignment = row_parser.parse_row(cell, &mut metadata);
        // Concatenated files repeat the header, and text pasted from Markdown ends with a code
        // fence.
        if assignment.is_ok() || record != header && !get_text(0).starts_with("```") {
            metadata.result =
                results::parse_result(result_index.map_or("", get_text)).map_err(|error| {
                    error.with_label(&source.create_span(range.clone()), "this row")
                })?;
            visit(ParsedRow { range, assignment, metadata });
        }
    }
    record_skipped_text(consumed_end..source.text.len());
    file_info.inexact_matches = row_parser.describe_inexact_matches();
    Ok(file_info)
}

/// Returns the span from the first alphanumeric character in `range` to the end of its line.
fn find_first_text(source: &Arc<Source>, range: Range<usize>) -> Option<Span> {
    let start = range.start + source.text[range.clone()].find(char::is_alphanumeric)?;
    let length = source.text[start..range.end].find(['\n', '\r']);
    Some(source.create_span(start..length.map_or(range.end, |length| start + length)))
}

#[derive(Clone, Copy)]
struct TableSyntax {
    separator: char,
    style: EscapeStyle,
}

struct HeaderRow {
    syntax: TableSyntax,
    range: Range<usize>,
    record: StringRecord,
    match_count: usize,
}

/// Returns the number of the model's columns that the header of `source` names.
pub fn count_header_matches(
    source: &Arc<Source>,
    problem: &Problem,
    names: &DisplayNames,
) -> usize {
    find_header(source, problem, names).map_or(0, |header| header.match_count)
}

/// Returns the first row, in any syntax, that matches the largest number of the model's columns.
fn find_header(
    source: &Arc<Source>,
    problem: &Problem,
    spellings: &DisplayNames,
) -> Result<HeaderRow> {
    let mut best_header = None;
    let mut best_score = (0, 0, Reverse(0));
    let mut record = StringRecord::new();
    let first_line = source.text.lines().next().unwrap_or_default();
    // Separators that occur in the first line are tried first, because a complete header ends the
    // search.
    let search_order = (0..TABLE_SYNTAXES.len())
        .sorted_by_key(|&index| !first_line.contains(TABLE_SYNTAXES[index].separator));
    'syntaxes: for rank in search_order {
        let syntax = TABLE_SYNTAXES[rank];
        let fields = cells::build_field_dictionary(problem, spellings, syntax.style);
        let mut records = RecordReader::new(&source.text, 0, syntax);
        let mut row_count = 0;
        while let Some(range) =
            records.read_record(&mut record).filter(|_| row_count < MAX_ROWS_BEFORE_HEADER)
        {
            let filled = record.iter().filter(|cell| !cell.trim().is_empty());
            row_count += usize::from(filled.clone().next().is_some());
            let is_known = |cell: &&str| fields.has_match(cell);
            let known_count = filled.filter(is_known).count();
            let has_separator = usize::from(record.len() > 1);
            if known_count > 0 && (known_count, has_separator, Reverse(rank)) > best_score {
                best_score = (known_count, has_separator, Reverse(rank));
                best_header = Some(HeaderRow {
                    syntax,
                    range,
                    record: record.clone(),
                    match_count: known_count,
                });
            }
            if known_count >= spellings.headers.len().max(2) {
                break 'syntaxes;
            }
        }
    }
    best_header.ok_or_else(|| {
        let error = Error::new(format!("{} has no header that matches the model", source.name));
        let expected = RowParser::new(problem, spellings, EscapeStyle::Spreadsheet)
            .find_missing_fields(|_| false);
        let expected =
            expected.iter().take(4).join(",") + if expected.len() > 4 { ",..." } else { "" };
        let has_json = source.text.lines().any(|line| line.trim_start().starts_with(['{', '[']));
        let error = error.help(match has_json {
            true => "if it is JSON, remove the comment or code fence around it".to_owned(),
            false => format!("start it with a row of column names: {expected}"),
        });
        if first_line.is_empty() {
            error
        } else {
            error.with_label(&source.create_span(0..first_line.len()), "")
        }
    })
}

/// Reads the records of `text`, starting at byte `offset`.
struct RecordReader<'a> {
    text: &'a str,
    offset: usize,
    syntax: TableSyntax,
    csv: csv::Reader<&'a [u8]>,
}

impl<'a> RecordReader<'a> {
    fn new(text: &'a str, offset: usize, syntax: TableSyntax) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true);
        if syntax.style == EscapeStyle::Spreadsheet {
            builder.delimiter(syntax.separator as u8);
        }
        Self { text, offset, syntax, csv: builder.from_reader(&text.as_bytes()[offset..]) }
    }

    /// Returns whether any remaining record has a cell at `index` that satisfies `predicate`.
    fn has_cell(mut self, index: usize, predicate: fn(&str) -> bool) -> bool {
        let mut record = StringRecord::new();
        while self.read_record(&mut record).is_some() {
            if record.get(index).is_some_and(predicate) {
                return true;
            }
        }
        false
    }

    /// Fills `record` and returns its byte range, excluding line endings.
    fn read_record(&mut self, record: &mut StringRecord) -> Option<Range<usize>> {
        let range = if self.syntax.style == EscapeStyle::Spreadsheet {
            let start = self.csv.position().byte() as usize;
            let has_record =
                self.csv.read_record(record).expect("a flexible CSV reader accepts any UTF-8 text");
            has_record
                .then(|| self.offset + start..self.offset + self.csv.position().byte() as usize)?
        } else {
            self.read_table_row(record)?
        };
        let inner = self.text[range.clone()].trim_start_matches(['\r', '\n']);
        let start = range.end - inner.len();
        Some(start..start + inner.trim_end_matches(['\r', '\n']).len())
    }

    /// Reads the next table row, skipping horizontal rules and the text around the table.
    fn read_table_row(&mut self, record: &mut StringRecord) -> Option<Range<usize>> {
        loop {
            let line = self.text[self.offset..].split_inclusive(['\n', '\r']).next()?;
            self.offset += line.len();
            let is_rule = line.contains('-')
                && line
                    .chars()
                    .all(|character| "|-:".contains(character) || character.is_whitespace());
            if line.contains(self.syntax.separator) && !is_rule {
                record.clear();
                record.extend(line.split(self.syntax.separator).map(str::trim));
                return Some(self.offset - line.len()..self.offset);
            }
        }
    }
}
