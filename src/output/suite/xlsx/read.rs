//! Converts the worksheets of a workbook to CSV text, and selects the one that holds the suite.

use std::cmp::Reverse;
use std::io::Cursor;
use std::sync::Arc;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx, XlsxError};
use itertools::Itertools;
use rust_xlsxwriter::utility::row_col_to_cell;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::{build_read_error, build_size_error, check_archive, find_extra_content};
use super::cell_text::{EMPTY_ROW_MARKER, format_cell};
use super::limits::{MAX_COLUMN_COUNT, MAX_ROW_COUNT};
use crate::base::error::{Error, Result};
use crate::base::limits::WORKBOOK_MIB;
use crate::base::source::Source;
use crate::output::suite::display_names::DisplayNames;
use crate::output::suite::escape::quote_field;
use crate::output::suite::read::count_header_matches;
use crate::problem::Problem;

/// The bytes of an xlsx file whose decompressed size is within the limit.
#[derive(Debug)]
pub struct SuiteWorkbook {
    file_name: String,
    bytes: Vec<u8>,
}

/// The worksheet that holds a suite.
pub struct SuiteSheet {
    pub name: String,
    /// The cells as CSV, with one record per row, so that errors can show a row.
    pub source: Arc<Source>,
    workbook: Arc<SuiteWorkbook>,
    /// The names of the other sheets that are not empty.
    other_sheet_names: Vec<String>,
    /// The row and column of the first cell whose formatting may be significant.
    marked_cell: Option<CellPosition>,
}

/// A zero-based row and column.
type CellPosition = (u32, u32);

struct SheetConverter<'a> {
    file: &'a Arc<SuiteWorkbook>,
    workbook: Xlsx<Cursor<&'a [u8]>>,
    model_names: FxHashSet<&'a str>,
    /// The remaining size limit of the text, which shared strings and distant cells can make far
    /// larger than the XML.
    remaining_size: usize,
}

impl SuiteWorkbook {
    pub fn new(file_name: &str, bytes: Vec<u8>) -> Result<Self> {
        check_archive(file_name, &bytes)?;
        Ok(Self { file_name: file_name.to_owned(), bytes })
    }

    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// Returns the sheet whose header matches the most columns of the model. In a tie, a visible
    /// sheet takes precedence over a hidden one; any other tie is an error.
    pub fn select_sheet(
        self: &Arc<Self>,
        problem: &Problem,
        names: &DisplayNames,
    ) -> Result<SuiteSheet> {
        let file_name = &self.file_name;
        let workbook = Xlsx::new(Cursor::new(&self.bytes[..]));
        let workbook = workbook.map_err(|cause| build_read_error(file_name, cause))?;
        let descriptions = workbook.sheets_metadata().to_vec();
        let model_names =
            names.values.iter().flatten().chain(&names.headers).map(String::as_str).collect();
        let mut converter = SheetConverter {
            file: self,
            workbook,
            model_names,
            remaining_size: WORKBOOK_MIB.get_bytes(),
        };
        let mut sheets = Vec::new();
        for description in descriptions.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
            let source_name = match descriptions.len() {
                1 => file_name.clone(),
                _ => format!("{file_name}[{}]", description.name),
            };
            let sheet = converter.convert_sheet(&description.name, source_name)?;
            if !sheet.source.text.trim().is_empty() {
                let match_count = count_header_matches(&sheet.source, problem, names);
                sheets.push(((match_count, description.visible == SheetVisible::Visible), sheet));
            }
        }
        sheets.sort_by_key(|&(rank, _)| Reverse(rank));
        match &sheets[..] {
            [] => Err(Error::new(format!("{file_name} has no cell with a value"))),
            [(rank, first), (other_rank, second), ..] if rank == other_rank && rank.0 > 0 => {
                let (first, second) = (&first.name, &second.name);
                Err(Error::new(format!("the sheets `{first}` and `{second}` of {file_name} both have the model's columns"))
                    .help("hide or delete all but one of them"))
            }
            _ => {
                let (_, sheet) = sheets.remove(0);
                let other_sheet_names = sheets.into_iter().map(|(_, other)| other.name).collect();
                Ok(SuiteSheet { other_sheet_names, ..sheet })
            }
        }
    }
}

impl SuiteSheet {
    /// Returns a warning that names this sheet, if the workbook has others that were not read.
    pub fn format_selection_warning(&self) -> Option<String> {
        let (file_name, name) = (&self.workbook.file_name, &self.name);
        (!self.other_sheet_names.is_empty())
            .then(|| format!("{file_name} has several sheets; read only `{name}`"))
    }

    /// Fails if the workbook has content that is lost when only this sheet's values are written.
    pub fn check_overwrite(&self) -> Result<()> {
        let SuiteWorkbook { file_name, bytes } = &*self.workbook;
        let content = if let Some(name) = self.other_sheet_names.first() {
            format!("the sheet `{name}`")
        } else if let Some(description) = find_extra_content(file_name, bytes)? {
            format!("its {description}")
        } else if let Some((row, column)) = self.marked_cell {
            format!("the colour or emphasis of cell {}", row_col_to_cell(row, column as u16))
        } else {
            return Ok(());
        };
        Err(Error::new(format!("writing over {file_name} would lose {content}"))
            .help("give -o another file"))
    }
}

impl SheetConverter<'_> {
    fn convert_sheet(&mut self, name: &str, source_name: String) -> Result<SuiteSheet> {
        let (file_name, mut marked_cell, mut cells) = (&self.file.file_name, None, Vec::new());
        let convert_error = |cause: XlsxError| build_read_error(file_name, cause);
        let mut reader = self.workbook.worksheet_cells_reader(name).map_err(convert_error)?;
        while let Some((cell, style_index)) =
            reader.next_cell_with_style_id().map_err(convert_error)?
        {
            let (position, style) = (cell.get_position(), reader.styles().get(style_index));
            if position.0 as usize >= MAX_ROW_COUNT || position.1 as usize >= MAX_COLUMN_COUNT {
                return Err(build_read_error(file_name, "a cell is outside the largest worksheet"));
            }
            let number_format = style.and_then(|style| style.number_format.as_ref());
            let format_code = number_format.map_or("", |format| &format.format_code);
            let text = format_cell(cell.get_value(), format_code, &self.model_names);
            if marked_cell.is_none() && style.is_some_and(|style| is_marked(style, position)) {
                marked_cell = Some(position);
            }
            if !text.is_empty() {
                reserve_size(&mut self.remaining_size, text.len(), file_name)?;
                cells.push((position, text));
            }
        }
        drop(reader);
        // A formula that was never calculated must not be read as an empty cell.
        let mut reader = self.workbook.worksheet_cells_reader(name).map_err(convert_error)?;
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(convert_error)? {
            if cell.formula.is_some() && cell.value == DataRef::Empty {
                cells.push((cell.pos, "#UNCALCULATED".to_owned()));
            }
        }
        drop(reader);
        let regions = self.workbook.merge_cells_by_sheet_name(name).map_err(convert_error)?;
        let merged_last_rows = regions.iter().map(|region| (region.start, region.end.0)).collect();
        let source = Source::new(source_name, self.format_csv(cells, &merged_last_rows)?);
        Ok(SuiteSheet {
            name: name.to_owned(),
            source,
            workbook: Arc::clone(self.file),
            other_sheet_names: Vec::new(),
            marked_cell,
        })
    }

    /// Formats the cells as CSV. `merged_last_rows` maps the first cell of each merged region to
    /// its last row. That cell's text is repeated in the rows of the region.
    fn format_csv(
        &mut self,
        mut cells: Vec<(CellPosition, String)>,
        merged_last_rows: &FxHashMap<CellPosition, u32>,
    ) -> Result<String> {
        cells.sort_by_key(|&(position, _)| position);
        let column_count = cells.iter().map(|((_, column), _)| *column as usize + 1).max();
        // The latest text of each column, with the last row that it applies to.
        let mut columns = vec![(0, ""); column_count.unwrap_or(0)];
        let (mut csv, mut next_row) = (String::new(), 0);
        for row_cells in cells.chunk_by(|(first, _), (second, _)| first.0 == second.0) {
            let row = row_cells[0].0.0;
            for (position, text) in row_cells {
                let last_row =
                    merged_last_rows.get(position).map_or(row, |&last_row| last_row.max(row));
                columns[position.1 as usize] = (last_row, text);
            }
            let texts =
                columns.iter().map(|&(last_row, text)| if last_row < row { "" } else { text });
            let line = match row_cells {
                [((_, 0), text)] if text == EMPTY_ROW_MARKER => "\"\"".to_owned(),
                _ => texts.map(|text| quote_field(text, ',')).join(","),
            };
            let blank_line_count = (row - next_row) as usize;
            reserve_size(
                &mut self.remaining_size,
                blank_line_count + line.len(),
                &self.file.file_name,
            )?;
            csv.extend([&"\n".repeat(blank_line_count), &line, "\n"]);
            next_row = row + 1;
        }
        Ok(csv)
    }
}

fn reserve_size(remaining_size: &mut usize, size: usize, file_name: &str) -> Result<()> {
    *remaining_size =
        remaining_size.checked_sub(size).ok_or_else(|| build_size_error(file_name))?;
    Ok(())
}

/// Returns whether `style` highlights a cell, as testers do to record a result. ucit's header is
/// bold.
fn is_marked(style: &Style, (row, _): CellPosition) -> bool {
    let is_emphasized = style.font.as_ref().is_some_and(|font| {
        font.color.as_ref().is_some_and(|color| (color.red, color.green, color.blue) != (0, 0, 0))
            || font.has_strikethrough()
            || row > 0 && (font.is_bold() || font.is_italic() || font.has_underline())
    });
    is_emphasized || style.fill.as_ref().is_some_and(|fill| fill.is_visible())
}
