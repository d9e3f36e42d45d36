//! Tuning constants of mFIPOG. Work is measured in table words read.
//!
//! Each comment ends with the origin of the value, as defined in `CONTRIBUTING.md`.

// Size and row order

/// A uniform array has about `SIZE_GROWTH_FACTOR * v^t * ln(s)` rows, where s is the number of
/// column sets per column. Heuristic.
pub const SIZE_GROWTH_FACTOR: f64 = 0.7;

/// A column is narrow if it has at most this fraction of the values of column t. Measured: wider
/// columns add more rows in pass order than in sorted order.
pub const NARROW_COLUMN_RATIO: f64 = 0.6;

/// The number of blocks that the vertical step searches at a time among rows whose new column is
/// unassigned. Heuristic.
pub const UNASSIGNED_SEARCH_BLOCKS: usize = 8;

// Constraints

/// The maximum number of forbidden tuples stored per value; scanning more costs more than a solver
/// call. Heuristic.
pub const MAX_FORBIDDEN_PER_VALUE: usize = 128;

/// Longer forbidden tuples are not stored, because they rarely recur. Heuristic.
pub const MAX_FORBIDDEN_TUPLE_LENGTH: usize = 6;

/// After the solver rejects a tuple in this many rows, the tuple gets a new row. Heuristic.
pub const MAX_REJECTIONS_PER_TUPLE: usize = 64;

/// The horizontal step rejects a value that newly excludes more than this many features per covered
/// tuple. Measured: feature models are smallest from about 1 to 8, and other models are
/// insensitive.
pub const MAX_EXCLUSIONS_PER_GAIN: u64 = 4;

// Threads

/// The minimum work per thread that amortizes one synchronization inside the pool. Cost estimate.
pub const SYNCHRONIZATION_WORK: f64 = 60_000.0;

/// The factor on that work if the caller is outside the pool and sleeps while it waits. Cost
/// estimate.
pub const EXTERNAL_THREAD_FACTOR: f64 = 8.0;

/// The fixed work of one row in the horizontal step. Cost estimate.
pub const ROW_OVERHEAD_WORK: f64 = 200.0;

/// The work of inserting one tuple in the vertical step. Cost estimate.
pub const VERTICAL_TUPLE_WORK: f64 = 300.0;

/// Shards of equal size differ in work, so each thread gets several for load balancing. Heuristic.
pub const SHARDS_PER_THREAD: usize = 4;

/// The minimum number of rows that one parallel task converts to tests. Heuristic.
pub const ROWS_PER_TASK: usize = 512;

// Batches

/// The maximum size of a table that is read without batches. Resource bound: 2 MiB, the size of a
/// large L2 cache.
pub const MAX_CACHED_WORDS: usize = 1 << 18;

/// With fewer column sets, adjacent rows share too many tuples to be scored in one batch. Measured.
pub const MIN_BATCHED_COLUMN_SETS: f64 = 1000.0;

/// A batch has one row per this many tuples of t columns, so that few of its scores are stale.
/// Measured.
pub const TUPLES_PER_BATCH_ROW: usize = 32;

/// The maximum number of rows in a batch. Measured.
pub const MAX_BATCH_SIZE: usize = 512;

/// The table is prefetched if a batch has at least one row per this many prefixes of a column set.
/// Measured.
pub const PREFIXES_PER_PREFETCH_ROW: usize = 4;
