//! Imports the features of a Cargo package as Boolean options. It runs no program.

mod cfg;
mod features;
mod manifest;
mod model;
mod scanner;
mod targets;
mod token;
mod workspace;

pub use model::read_cargo_model;
