//! Reads the Boolean level of the Universal Variability Language, including imports.

mod composition;
mod document;
mod loader;
mod parser;
mod token;

pub use composition::read_uvl_model;
pub use parser::is_group_keyword;
