//! Tuning constants of fault localization.
//!
//! Each comment ends with the origin of the value, as defined in `CONTRIBUTING.md`.

// Inference

/// The maximum number of suspects that are listed for one failing test. Resource bound.
pub const MAX_SUSPECTS: usize = 40_000;

/// A hypothesis keeps a weighted sample of this many competing suspects. Resource bound.
pub const MAX_CANDIDATES: usize = 256;

/// A suspect's weight is multiplied by this for each failure that it explains. Heuristic.
pub const FAILURE_WEIGHT: f64 = 8.0;

/// A suspect's weight is divided by this for each of its factors. Heuristic.
pub const FACTOR_PENALTY: f64 = 4.0;

// Test selection

/// A queued test is postponed if its estimated failure probability is at least this. Heuristic.
pub const MAX_FAILURE_PROBABILITY: f64 = 0.5;

/// While no test has passed, queued tests run until this many have failed. Heuristic.
pub const MAX_INITIAL_FAILURES: usize = 6;

/// The search ends after this many consecutive skipped, flaky or unexplained tests. Heuristic.
pub const MAX_INCONCLUSIVE_RESULTS: usize = 12;

/// A test that splits suspects must give at least this many bits of information. Heuristic.
pub const MIN_SPLIT_INFORMATION: f64 = 0.55;

/// The number of candidate tests for one split, times the number of suspects. Resource bound.
pub const SPLIT_WORK: usize = 768;

/// The maximum number of candidate tests for one split. Heuristic.
pub const MAX_SPLIT_ATTEMPTS: usize = 24;

/// The score, in bits, of doubling the number of suspects that a passing test would clear.
/// Heuristic.
pub const COVERAGE_SCORE: f64 = 0.1;

/// The maximum number of suspects that are listed for a test that has not run. Resource bound.
pub const MAX_PREVIEW_SUSPECTS: usize = 500;

/// The suite that covers masked entities is minimized only up to this many entities. Resource
/// bound.
pub const MAX_MINIMIZED_ENTITIES: u128 = 20_000;

/// The work budget for minimizing that suite. Resource bound: 10 to 20 ms.
pub const RECOVERY_WORK_BUDGET: u64 = 10_000_000;

// Confirmation

/// A hypothesis is checked against sets of up to this many more specific causes. Heuristic.
pub const MAX_SPECIFIC_CAUSES: usize = 4;

/// A hypothesis with this many failing tests is checked only against single more specific causes.
/// At most 64. Heuristic.
pub const MAX_WITNESSES: usize = 14;

/// The maximum number of solver queries in one search for more specific causes. Resource bound.
pub const MAX_SPECIFIC_CAUSE_QUERIES: usize = 2_000;

/// The number of failing tests of one hypothesis whose competing suspects are tested. Resource
/// bound.
pub const MAX_EXAMINED_FAILURES: usize = 4;

/// The maximum number of branches in one search for a test without forbidden combinations.
/// Resource bound.
pub const MAX_BRANCHES: usize = 2_000;

/// Like `MAX_BRANCHES`, for a query that may return `Unknown`. Resource bound.
pub const MAX_QUICK_BRANCHES: usize = 30;
