//! Basic types that every stage uses: source text, errors, limits, terms and bit sets.

pub mod bits;
pub mod budget;
pub mod call_context;
pub mod circuit;
pub mod data_node;
pub mod error;
pub mod file;
pub mod formatting;
pub mod jagged_array;
pub mod json;
pub mod limits;
pub mod source;
pub mod stack;
pub mod term;
pub mod typed_value;
pub mod yaml;
