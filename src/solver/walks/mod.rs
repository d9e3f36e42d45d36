//! Finds walks that match patterns, and solves for tests that take them.

pub mod analysis;
mod conflicts;
pub mod diagnosis;
pub mod goal;
pub mod native_solver;
pub mod path_space;
pub mod search;
pub mod solver;
mod tuning;
