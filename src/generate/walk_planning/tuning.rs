//! Tuning constants of the walk planners.
//!
//! Each comment ends with the origin of the value, as defined in `CONTRIBUTING.md`.

/// The maximum number of patterns for which the exact search is attempted. Resource bound.
pub const MAX_EXACT_PATTERNS: usize = 24;

/// The node limit of the exact search. Resource bound: with more, the general engines are faster.
pub const MAX_EXACT_NODES: usize = 60_000;

/// The arc limit of the flow network. Resource bound: with more, the general engines are faster.
pub const MAX_POSTMAN_ARCS: usize = 2_000_000;

/// The maximum number of steps and search nodes examined to shorten all walks. Resource bound.
pub const MAX_SHORTENING_WORK: usize = 20_000_000;

/// The number of loop removals, and of bypasses, tried at one position. Heuristic.
pub const MAX_SHORTCUT_ATTEMPTS: usize = 6;

/// The maximum number of extended states explored to find bypasses. Heuristic.
pub const MAX_BYPASS_STATES: usize = 256;
