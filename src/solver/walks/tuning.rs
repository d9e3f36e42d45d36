//! Tuning constants of the walk solver. One work unit takes 1 to 2 ns.
//!
//! Each comment ends with the origin of the value, as defined in `CONTRIBUTING.md`.

/// The work of one search node. Cost estimate.
pub const NODE_WORK: u64 = 120;

/// The work of evaluating one pattern or indexing one edge. Cost estimate.
pub const FACT_WORK: u64 = 25;
