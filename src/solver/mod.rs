//! Solvers that find a valid test with given features, or prove that none exists.

pub mod answer_sets;
pub mod testability;
pub mod walks;
