//! Writes a workbook in which every cell is text.

use rust_xlsxwriter::utility::row_col_to_cell;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, IgnoreError, Workbook, XlsxError};

use super::cell_text::EMPTY_ROW_MARKER;
use super::limits::{MAX_CELL_LENGTH, MAX_COLUMN_COUNT, MAX_ROW_COUNT};
use crate::base::error::{Error, Result};

const DEFAULT_SHEET_NAME: &str = "Tests";
/// The number format that keeps edited cells as text too, so that `3.10` does not become 3.1.
const TEXT_FORMAT: &str = "@";
/// The number of rows from which column widths are computed, up to `MAX_COLUMN_PIXELS`.
const AUTOFIT_ROW_COUNT: u32 = 200;
const MAX_COLUMN_PIXELS: u32 = 600;

/// Fails if a worksheet cannot hold a header and `test_count` rows of `column_count` cells.
pub fn check_sheet_size(test_count: usize, column_count: usize) -> Result<()> {
    for (count, limit, noun) in
        [(test_count, MAX_ROW_COUNT - 1, "tests"), (column_count, MAX_COLUMN_COUNT, "columns")]
    {
        if count > limit {
            return Err(build_limit_error(format!(
                "the suite has {count} {noun}, but an Excel worksheet holds at most {limit}"
            )));
        }
    }
    Ok(())
}

/// Converts a suite in the default CSV dialect, whose first `option_count` columns are options, to
/// the bytes of an xlsx file. The same arguments give the same bytes.
pub fn build_workbook(
    csv: &[u8],
    option_count: usize,
    sheet_name: Option<&str>,
) -> Result<Vec<u8>> {
    let convert_error =
        |cause: XlsxError| Error::new(format!("cannot create the workbook: {cause}"));
    let mut workbook = Workbook::new();
    let creation_time = ExcelDateTime::from_ymd(2000, 1, 1).map_err(convert_error)?;
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&creation_time));
    let sheet = workbook.add_worksheet();
    sheet.set_name(sheet_name.unwrap_or(DEFAULT_SHEET_NAME)).map_err(convert_error)?;
    let cell_format = Format::new().set_num_format(TEXT_FORMAT);
    let header_format = cell_format.clone().set_bold();

    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(csv);
    let (mut last_row, mut last_column) = (0, 0);
    for (row, record) in (0..).zip(reader.records()) {
        let record = record.expect("a flexible CSV reader accepts any UTF-8 text");
        check_sheet_size(row as usize, record.len())?;
        (last_row, last_column) = (row, last_column.max(record.len() as u16 - 1));
        let is_empty_row = record.as_slice().is_empty();
        for (column, text) in (0..).zip(&record) {
            let text = match text {
                _ if is_empty_row && column == 0 => EMPTY_ROW_MARKER,
                // A header `'@path` is an option, whereas `@path` is a list.
                _ if usize::from(column) >= option_count || row == 0 && text.starts_with("'@") => {
                    text
                }
                _ => remove_formula_escape(text),
            };
            if text.len() > MAX_CELL_LENGTH && text.encode_utf16().count() > MAX_CELL_LENGTH {
                let (cell, length) = (row_col_to_cell(row, column), text.encode_utf16().count());
                return Err(build_limit_error(format!(
                    "cell {cell} has {length} characters, but Excel allows at most {MAX_CELL_LENGTH}"
                )));
            }
            let format = if row == 0 { &header_format } else { &cell_format };
            sheet.write_string_with_format(row, column, text, format).map_err(convert_error)?;
        }
    }
    sheet
        .set_column_range_format(0, last_column, &cell_format)
        .and_then(|sheet| {
            sheet.ignore_error_range(0, 0, last_row, last_column, IgnoreError::NumberStoredAsText)
        })
        .and_then(|sheet| sheet.set_freeze_panes(1, 0))
        .map_err(convert_error)?;
    sheet.set_autofit_max_row(AUTOFIT_ROW_COUNT).set_autofit_max_width(MAX_COLUMN_PIXELS).autofit();
    workbook.save_to_buffer().map_err(convert_error)
}

/// Removes the apostrophe with which CSV escapes a formula, because a text cell is never one.
fn remove_formula_escape(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text)
}

fn build_limit_error(message: String) -> Error {
    Error::new(message).help("write CSV or JSON instead")
}
