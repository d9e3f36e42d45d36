//! Suite generation: the engines, their coverage counting, minimization and lower bounds.

pub mod construct;
pub mod cover;
pub mod minimize;
pub mod settings;
pub mod walk_planning;
