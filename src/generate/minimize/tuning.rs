//! Tuning constants of the minimizer. One work unit takes 1 to 2 ns.
//!
//! Each comment ends with the origin of the value, as defined in `CONTRIBUTING.md`.

// Budgets

/// The work budget of a run without a time limit. Resource bound: about one second.
pub const DEFAULT_WORK_BUDGET: u64 = 600_000_000;

/// The search stops after `STALL_WORK_FACTOR * initialization_work + MIN_STALL_WORK` work units
/// without improvement. Heuristic.
pub const STALL_WORK_FACTOR: u64 = 4_000;

/// The constant term of the stall limit. See `STALL_WORK_FACTOR`.
pub const MIN_STALL_WORK: u64 = DEFAULT_WORK_BUDGET / 30;

/// The maximum product of tests and features. Resource bound: 256 MiB per thread.
pub const MAX_LOSS_TABLE_CELLS: usize = 64 << 20;

/// The number of steps between checks of the clock and of other threads' results. Heuristic.
pub const STEPS_PER_ROUND: usize = 16;

/// The work of one update to the weight tables. Cost estimate.
pub const TABLE_UPDATE_WORK: u64 = 14;

/// The work of copying one test. Cost estimate.
pub const TEST_COPY_WORK: u64 = 40;

// Moves

/// One step in `MULTI_FLIP_PERIOD` also considers tests that lack several features of the entity.
/// Heuristic.
pub const MULTI_FLIP_PERIOD: u8 = 12;

/// The number of best-estimated moves whose exact delta the solver computes. Heuristic.
pub const MAX_SOLVED_CANDIDATES: usize = 6;

// Weights

/// An entity's weight increases by 1 plus the loss of its best move divided by this. Heuristic.
pub const WEIGHT_INCREASE_DIVISOR: i64 = 4;

/// Weights decay after this many steps per weighted entity. Heuristic.
pub const DECAY_STEPS_PER_ENTITY: usize = 50;

/// The maximum weight of an entity. Resource bound: sums of weights must fit 32 bits.
pub const MAX_WEIGHT: i32 = 1 << 16;

/// Weights also decay at this many weighted entities, because a stalled search adds them without
/// bound. Resource bound.
pub const MAX_WEIGHTED_ENTITIES: usize = 100_000;

// Restarts and decay

/// A thread that is behind the best suite restarts after this many times its initialization work
/// without improvement. Heuristic.
pub const RESTART_WORK_FACTOR: u64 = 8;

/// Added to the number of weighted entities, so that decay is not too frequent with few. Heuristic.
pub const DECAY_ENTITY_OFFSET: usize = 10;
