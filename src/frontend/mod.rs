//! The front end: translates `.ucit` models and the files of other tools to one ASP program.

pub mod decisions;
pub mod expand;
pub mod expr;
pub mod graph;
pub mod import;
pub mod program;
pub mod syntax;
