//! Grounds in a forked child process.
//!
//! clingo's grounder has no interruption point inside a join, allocates and recurses without bound,
//! and traps on one division. A child can be killed, and its crash does not end the host.

mod child;
mod parent;
mod transfer;

pub use parent::ground_in_child;
