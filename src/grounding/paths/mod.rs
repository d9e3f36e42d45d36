//! The ASP encodings of a path.

pub mod program_slice;
pub mod rules;
