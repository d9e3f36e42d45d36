//! Converts between Excel workbooks and CSV, so that both share one renderer and one parser.

mod archive;
mod cell_text;
mod limits;
mod read;
mod write;

pub use archive::has_workbook_signature;
pub use read::{SuiteSheet, SuiteWorkbook};
pub use write::{build_workbook, check_sheet_size};
