//! Exit statuses, and the exits for an error, an allocation failure and an arithmetic trap.

use std::io::{Write, stderr};

use ucit::{Result, Severity};

use super::{console, shutdown};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExitStatus {
    Success = 0,
    /// A test is invalid or has failed, or an entity is missing or undecided.
    CheckFailed = 1,
    InvalidInput = 2,
}

impl ExitStatus {
    pub fn from_check(has_passed: bool) -> Self {
        if has_passed { Self::Success } else { Self::CheckFailed }
    }
}

/// Prints the error, if `result` is one, and exits.
pub fn exit_with_result(result: Result<ExitStatus>) -> ! {
    let status = result.unwrap_or_else(|error| {
        console::print_diagnostic(&error, Severity::Error);
        ExitStatus::InvalidInput
    });
    shutdown::exit_process(status as i32)
}

/// Prints a message and exits without allocating, so that the allocator can call it.
pub fn exit_out_of_memory() -> ! {
    const MESSAGE: &str = "  × out of memory: an allocation failed
  help: raise the system's limit, such as `ulimit -v`, lower the strength, or look for a very wide range\n";
    let _ = stderr().write_all(MESSAGE.as_bytes());
    shutdown::exit_immediately(ExitStatus::InvalidInput as i32)
}

/// Turns SIGFPE into an error: clingo's grounder divides without checking for overflow.
#[cfg(unix)]
pub fn install_overflow_handler() {
    let report_overflow = || exit_with_result(Err(ucit::host::build_division_overflow_error()));
    // SAFETY: Rust checks its own divisions, so the signal comes from clingo's arithmetic. That
    // thread holds no lock that the handler takes, and the handler never returns.
    unsafe { signal_hook_registry::register_signal_unchecked(libc::SIGFPE, report_overflow) }
        .expect("any process may handle SIGFPE");
}
