//! Tuning constants of the coverage verification.
//!
//! Each comment ends with the origin of the value, as defined in `CONTRIBUTING.md`.

/// The minimum number of tests between two checks for an all-zero tile. Heuristic.
pub const MIN_BATCH_SIZE: usize = 24;

/// The rows of a larger matrix are prefetched. Resource bound: 1 MiB, the size of an L2 cache.
pub const MAX_CACHED_WORDS: usize = 1 << 17;

/// The number of rows that are loaded before any of them is used. Heuristic.
pub const PREFETCH_ROW_COUNT: usize = 64;

/// The number of blocks that one parallel task verifies. Heuristic.
pub const BLOCKS_PER_PARTITION: usize = 1024;

/// The witness pool is cleared when it exceeds this many bits. Resource bound: 64 MiB.
pub const MAX_POOL_BITS: usize = 1 << 29;

/// The maximum number of random changes between consecutive witnesses. Heuristic.
pub const MAX_RANDOM_MOVES: usize = 64;
