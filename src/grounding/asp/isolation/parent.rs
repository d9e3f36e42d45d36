//! Forks the child process, waits for its result, and kills it if the call is interrupted.

use std::io::{self, ErrorKind as IoErrorKind, Read};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::child::{ChildFailure, run_child};
use super::transfer::decode_result;
use crate::base::budget::build_memory_limit_error;
use crate::base::call_context::{abort_call, check_interrupt};
use crate::base::error::{Error, ErrorKind};
use crate::base::limits::GROUND_SECONDS;
use crate::grounding::asp::failure::build_division_overflow_error;
use crate::grounding::asp::grounder::GroundingResult;
use crate::grounding::asp::lock::lock_clingo;
use crate::grounding::asp::timeout::GroundingTimeout;

/// The interval at which the parent checks for an interruption.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The child measures CPU time, so it cannot detect that it is blocked. The parent kills it after
/// this multiple of `GROUND_SECONDS` in real time.
const REAL_TIME_FACTOR: u32 = 20;

/// Kills the child if it is still running, and reaps it, when dropped.
struct GrounderProcess {
    process_id: libc::pid_t,
    socket: UnixStream,
    has_finished: bool,
}

/// Like `ground_in_process`. Aborts the call if it is interrupted, or if the child fails.
pub fn ground_in_child(text: &str) -> GroundingResult {
    let output = GrounderProcess::spawn(text).and_then(GrounderProcess::read_output);
    let output = output.unwrap_or_else(|cause| {
        let message = format!("cannot run the grounder in a child process: {cause}");
        abort_call(Error::new(message).with_kind(ErrorKind::System))
    });
    match output.split_first_chunk() {
        Some((&length, bytes)) if usize::from_ne_bytes(length) == bytes.len() => {
            decode_result(bytes)
        }
        _ => abort_call(build_failure_error(&output)),
    }
}

fn build_failure_error(output: &[u8]) -> Error {
    let failure = if let &[byte] = output { ChildFailure::from_byte(byte) } else { None };
    match failure {
        Some(ChildFailure::TotalTimeout) => GroundingTimeout::Total.to_error(),
        Some(ChildFailure::IdleTimeout) => GroundingTimeout::Idle.to_error(),
        Some(ChildFailure::MemoryLimit) => build_memory_limit_error(),
        Some(ChildFailure::DivisionOverflow) => build_division_overflow_error(),
        None => Error::new("the grounder's process ended without a result")
            .with_kind(ErrorKind::System)
            .help("it may have run out of memory or stack: look for a very wide range, or a rule that nests terms very deeply"),
    }
}

impl GrounderProcess {
    fn spawn(text: &str) -> io::Result<Self> {
        // The lock gives the child a consistent symbol table. It also keeps the child of another
        // thread from inheriting `child_socket`, which is dropped first.
        let symbol_lock = lock_clingo();
        let (socket, child_socket) = UnixStream::pair()?;
        socket.set_read_timeout(Some(POLL_INTERVAL))?;
        let parent_id = std::process::id() as libc::pid_t;
        // SAFETY: the child runs only `run_child`, which is written for a multithreaded parent.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                drop(symbol_lock);
                // SAFETY: `fork` returned 0.
                unsafe { run_child(text, &child_socket, parent_id) }
            }
            process_id => Ok(Self { process_id, socket, has_finished: false }),
        }
    }

    fn read_output(mut self) -> io::Result<Vec<u8>> {
        let max_wait = GROUND_SECONDS.get_duration().max(Duration::from_secs(1));
        let mut remaining_wait = max_wait.saturating_mul(REAL_TIME_FACTOR);
        let (mut output, mut buffer) = (Vec::new(), vec![0; 1 << 16]);
        while !self.has_finished {
            check_interrupt();
            match self.socket.read(&mut buffer) {
                Ok(0) => self.has_finished = true,
                Ok(length) => output.extend_from_slice(&buffer[..length]),
                Err(cause) if cause.kind() == IoErrorKind::Interrupted => {}
                Err(cause) if cause.kind() == IoErrorKind::WouldBlock => {
                    // Counting polls excludes the time during which the host is suspended.
                    remaining_wait = remaining_wait
                        .checked_sub(POLL_INTERVAL)
                        .unwrap_or_else(|| abort_call(GroundingTimeout::Total.to_error()));
                }
                Err(cause) => return Err(cause),
            }
        }
        Ok(output)
    }
}

impl Drop for GrounderProcess {
    fn drop(&mut self) {
        // SAFETY: `process_id` is a child of this process, and the status pointer is optional.
        unsafe {
            // A host that ignores `SIGCHLD` has reaped a finished child, whose id may be reused.
            if !self.has_finished {
                libc::kill(self.process_id, libc::SIGKILL);
            }
            while libc::waitpid(self.process_id, std::ptr::null_mut(), 0) == -1
                && io::Error::last_os_error().kind() == IoErrorKind::Interrupted
            {}
        }
    }
}
