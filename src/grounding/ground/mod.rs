//! Grounds a program once, and splits the ground rules into the parts of a problem.

mod atoms;
mod choices;
mod columns;
mod declarations;
mod declared_options;
mod defaults;
mod domains;
mod entities;
mod expressions;
mod externals;
mod features;
mod messages;
mod problem;
mod products;
mod references;
mod short_inputs;
mod short_search;
mod short_tuples;
mod slice;
mod text;
mod typos;
mod uncertain_space;
mod uncertainty;

pub use declared_options::DeclaredOptions;
pub use expressions::check_expressions;
pub use problem::{build_array_problem, build_problem};
pub use short_tuples::ShortTuples;
pub use text::{ground_program, ground_program_unchecked};
