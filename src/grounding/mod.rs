//! Grounding: runs clingo on the program, and extracts the problem from the ground rules.

pub mod asp;
pub mod ground;
pub mod paths;
