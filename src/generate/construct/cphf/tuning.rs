//! Tuning constants of the hash family search. `FamilyParameters::compute_load` defines the load.
//!
//! Each comment ends with the origin of the value, as defined in `CONTRIBUTING.md`.

/// The highest load of the first family, which a few steps per column are expected to repair.
/// Heuristic.
pub const INITIAL_LOAD: f64 = 1.5;

/// The highest load at which a repair is attempted under `Effort::Fast`. Measured.
pub const MAX_FAST_LOAD: f64 = 3.5;

/// The highest load at which a repair is attempted under `Effort::Counted`. Measured.
pub const MAX_DEFAULT_LOAD: f64 = 9.0;

/// The highest load at which a repair is attempted under a time limit. Measured.
pub const MAX_TIMED_LOAD: f64 = 12.0;

/// The first family gets another row after this many repair steps per column. Heuristic.
pub const INITIAL_STEPS_PER_COLUMN: usize = 40;

/// The work budget under `Effort::Fast`, per array cell and per column set. Measured.
pub const FAST_WORK_PER_CELL: usize = 32;

/// The total work budget under `Effort::Counted`. Resource bound.
pub const MAX_DEFAULT_WORK: usize = 250_000_000;

/// The work budget under `Effort::Counted` per column set, which keeps small arrays fast. Resource
/// bound.
pub const DEFAULT_WORK_PER_SET: usize = 20_000;

/// With more uncovered sets per column, patching adds more tests than a family row. Heuristic.
pub const MAX_PATCHED_SETS_PER_COLUMN: usize = 3;

/// All extra weights are halved after this many weight increases. Measured.
pub const WEIGHT_DECAY_PERIOD: u64 = 200;
