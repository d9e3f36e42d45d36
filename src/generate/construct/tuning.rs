//! Tuning constants of engine selection, the stepwise engines, lower bounds and test ordering.
//!
//! Each comment ends with the origin of the value, as defined in `CONTRIBUTING.md`.

// Engine selection

/// `auto` extends seed tests with the greedy engine, which adds fewer tests than an array engine,
/// up to this many entities. Resource bound: the greedy engine is too slow above it.
pub const MAX_GREEDY_EXTENSION_ENTITIES: u128 = 5_000_000;

/// No algebraic array is built if its estimated size exceeds mFIPOG's by this factor. Heuristic.
pub const MAX_ALGEBRAIC_SIZE_RATIO: f64 = 1.3;

/// mFIPOG is skipped if the algebraic array is at most this fraction of mFIPOG's estimated size.
/// Heuristic.
pub const ACCEPTED_UNIFORM_SIZE_RATIO: f64 = 0.92;

/// Like `ACCEPTED_UNIFORM_SIZE_RATIO`, for mixed levels. Measured: mFIPOG's size is overestimated
/// for mixed levels.
pub const ACCEPTED_MIXED_SIZE_RATIO: f64 = 0.7;

/// An algebraic array is assumed not to be smaller than its estimate by this factor. Heuristic.
pub const ESTIMATE_MARGIN: f64 = 1.2;

/// Up to this size an algebraic array can be minimized, so the minimizer gets half of a time limit.
/// Heuristic.
pub const MAX_MINIMIZABLE_ALGEBRAIC_TESTS: usize = 1_000;

/// Above this many entities, a certified algebraic array is not minimized. Measured: the minimizer
/// gains almost nothing there, and invalidates the certificate.
pub const MAX_MINIMIZED_ALGEBRAIC_ENTITIES: u128 = 100_000_000;

// Stepwise engines

/// clingo's conflict limit per test if there is no step time limit. Measured: on four models, 2,000
/// took four times as long for the same total number of tests.
pub const ASP_STEP_CONFLICTS: u32 = 500;

/// The number of uncovered entities that the greedy engine lists at once. Heuristic.
pub const GREEDY_POOL_CAPACITY: usize = 8_192;

/// Packing a test stops calling the solver after this many entities fail to fit. Heuristic.
pub const MAX_FAILED_INSERTIONS: usize = 64;

/// The maximum number of hill-climbing passes over the features of one test. Heuristic.
pub const HILL_CLIMB_ROUNDS: usize = 2;

/// The hill-climbing work budget per test. Resource bound: 10 to 20 ms.
pub const HILL_CLIMB_WORK: u64 = 10_000_000;

/// The hill-climbing work budget per test under `Effort::Fast`. Resource bound: 2 to 4 ms.
pub const FAST_HILL_CLIMB_WORK: u64 = 2_000_000;

// Lower bounds

/// The maximum number of column sets whose covered combinations are counted. Heuristic.
pub const BOUND_COLUMN_SETS: usize = 24;

/// The maximum product of tests and counted column sets; one set is always counted. Resource bound.
pub const BOUND_COUNTING_WORK: usize = 200_000;

/// The number of rarely covered entities that the clique search samples. Resource bound.
pub const CLIQUE_SAMPLE_SIZE: usize = 30_000;

/// The number of sampled entities in the conflict graph. Resource bound: its matrix takes 512 KiB.
pub const CLIQUE_CANDIDATES: usize = 2_048;

/// Up to this many candidates, the solver checks each pair that propagation leaves undecided.
/// Resource bound: 80,000 pairs.
pub const CLIQUE_SOLVED_CANDIDATES: usize = 400;

/// The work budget for each of sampling, solving and tabu search. Resource bound: 20 to 40 ms.
pub const CLIQUE_PHASE_WORK: u64 = 20_000_000;

// Don't-care cells

/// Cells that constrain each other become don't-cares only up to this many value combinations.
/// Resource bound: each needs a solver call.
pub const MAX_DONT_CARE_COMBINATIONS: usize = 64;

/// Under a deadline, the don't-care search gets the remaining time divided by this. Heuristic.
pub const DONT_CARE_TIME_DIVISOR: u32 = 4;

// Test order

/// Above this many entities, tests are ordered on a sample of this size. Resource bound.
pub const ORDER_SAMPLE_SIZE: usize = 200_000;

/// Like `ORDER_SAMPLE_SIZE`, under `Effort::Fast`. Resource bound.
pub const FAST_ORDER_SAMPLE_SIZE: usize = 4_000;

/// A sample with fewer entities per test is too noisy, and the engine's order is kept. Heuristic.
pub const MIN_ORDER_ENTITIES_PER_TEST: usize = 16;

/// The maximum product of sampled entities and tests. Resource bound.
pub const MAX_ORDER_CELLS: usize = 200_000_000;

/// The maximum number of passes that apply the weights. A change can free a cell that an earlier
/// pass visited. Resource bound.
pub const MAX_WEIGHTING_ROUNDS: usize = 8;
/// The maximum number of values that one weighting pass tries for a cell. Resource bound.
pub const MAX_REPLACEMENT_CANDIDATES: usize = 8;

// Sampling and tabu search for the lower bounds

/// The number of steps for which a removed entity cannot re-enter the clique. Heuristic.
pub const CLIQUE_TABU_TENURE: usize = 7;

/// One step in this many inserts a random entity. Heuristic.
pub const CLIQUE_RANDOM_MOVE_PERIOD: u8 = 64;

/// The maximum number of tabu search steps per candidate. Heuristic.
pub const CLIQUE_STEPS_PER_CANDIDATE: usize = 20;

/// Column sets are drawn from the t largest columns and this many more. Heuristic.
pub const BOUND_EXTRA_COLUMNS: usize = 4;

/// The number of column sets of a tuple family from which the largest are chosen. Heuristic.
pub const BOUND_CANDIDATE_SETS: usize = 4 * BOUND_COLUMN_SETS;

/// The maximum number of blocks of a family that are examined. Resource bound.
pub const BOUND_SAMPLED_BLOCKS: usize = BOUND_COUNTING_WORK / 20;
