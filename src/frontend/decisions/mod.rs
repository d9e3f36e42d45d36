//! Reads decisions from JSON or from `#if` nests, and defines the outcomes for `decision_coverage`.

mod outcomes;
mod preprocessor;
mod system;
mod ternary;

pub use preprocessor::{UNDECIDED_PREDICATE, adapt_c_starter, load_c_sources};
pub use system::load_decision_system;
