//! Tuning constants of the answer set solver. One work unit takes 1 to 2 ns.
//!
//! Each comment ends with the origin of the value, as defined in `CONTRIBUTING.md`.

// Encoding

/// The maximum number of decision diagram nodes for one sum. clingo enforces a larger sum. Resource
/// bound.
pub const MAX_SUM_NODES: usize = 100_000;

/// A disjunction inside a clause is inlined up to this length. Heuristic.
pub const MAX_MERGED_DISJUNCTION: usize = 4;

/// At-most-one groups up to this size become binary clauses, which exposes equivalent variables.
/// Heuristic.
pub const MAX_PAIRWISE_GROUP: usize = 3;

/// The maximum number of substitution rounds; propagation finds what later rounds would. Heuristic.
pub const SIMPLIFICATION_ROUNDS: usize = 4;

// Search

/// The conflict limit of a query that may return `Unknown`. Heuristic.
pub const QUICK_CONFLICT_LIMIT: u64 = 30;

/// A query that exceeds this many conflicts is passed to clingo, which is faster on hard instances.
/// Heuristic.
pub const NATIVE_CONFLICT_LIMIT: u64 = 1_000;

/// All learned clauses of three or more literals are deleted when they exceed this count.
/// Heuristic.
pub const MAX_LEARNED_CLAUSES: usize = 4_000;

/// The number of clingo calls with soft assumptions before all of them are dropped. Heuristic.
pub const MAX_RELAXATION_ROUNDS: usize = 16;

/// The work of evaluating one rule. Cost estimate.
pub const RULE_EVALUATION_WORK: u64 = 25;

/// The work of one clingo call, in evaluations of the whole program. Cost estimate.
pub const EVALUATIONS_PER_CLINGO_CALL: u64 = 20;
