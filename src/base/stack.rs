//! Extends the stack of the current thread, so that recursion is safe on a thread of any size.

/// The stack size for one API call, in which clingo and the parsers recurse on nested input. Only
/// the pages that are used take memory.
pub const CALL_STACK_BYTES: usize = 256 << 20;

/// Runs `work` with at least half of [`CALL_STACK_BYTES`] of free stack.
pub fn run_with_call_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(CALL_STACK_BYTES / 2, CALL_STACK_BYTES, work)
}

/// Runs one level of a recursion that can be reached outside [`run_with_call_stack`], as on a rayon
/// worker. Allocates a further 4 MiB of stack if less than 128 KiB is free.
#[inline]
pub fn run_recursive_step<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, step)
}
