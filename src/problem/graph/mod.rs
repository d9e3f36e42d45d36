//! The data that the other graph modules share. It does not depend on programs or solvers.

pub mod definition;
pub mod path_encoding;
pub mod path_fact;
pub mod pattern;
pub mod script;
pub mod script_value;
pub mod state_graph;
