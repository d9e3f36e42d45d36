//! Wraps clingo's grounder and solver in plain data types. No other module uses the `clingo` crate.

mod capture;
mod disjunctions;
mod dispatch;
mod failure;
mod grounder;
#[cfg(unix)]
mod isolation;
mod lock;
mod rules;
mod solver;
mod symbol;
mod timeout;
mod workarounds;

pub use dispatch::ground_text;
pub use failure::build_division_overflow_error;
pub use grounder::{GrounderMessage, GrounderMessageKind, Grounding, NamedAtom};
pub use lock::lock_clingo;
pub use rules::{AspLiteral, AspProgram, AspRule, AtomId, is_literal_true};
pub use solver::{ClingoResult, ClingoSolver};
pub use symbol::Symbol;
pub use timeout::{GroundingTimer, get_grounding_progress};
