//! Excel's limits on a worksheet.

pub const MAX_ROW_COUNT: usize = 1_048_576;
pub const MAX_COLUMN_COUNT: usize = 16_384;
/// The maximum length of a cell, in UTF-16 code units.
pub const MAX_CELL_LENGTH: usize = 32_767;
