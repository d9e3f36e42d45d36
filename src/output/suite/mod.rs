//! Suite files: writes tests in every format, and parses them back, including edited files.

mod absence;
mod defines;
mod display_names;
mod escape;
mod format;
mod github;
mod id;
mod list;
mod metadata;
mod read;
mod row_checker;
mod write;
pub mod xlsx;

pub use defines::{check_macro_names, list_define_flags, quote_shell_word};
pub use display_names::DisplayNames;
pub use format::{SuiteDialect, SuiteFormat};
pub use github::get_matrix_value;
pub use id::TestIdHasher;
pub use list::ListKind;
pub use metadata::RowMetadata;
pub use read::{ParsedRow, SuiteFileInfo, find_feature, parse_result, parse_suite};
pub use row_checker::{PartialAssignment, RowChecker, RowRejection};
pub use write::SuiteOutput;
