//! Detects violations of the limits on time and memory, for a host that responds by exiting.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::base::budget::{build_memory_limit_error, get_resident_bytes};
use crate::base::call_context::{CallContext, enter_context};
use crate::base::error::{Error, ErrorKind};
use crate::base::limits::{self, GRACE_SECONDS, Limits, MEMORY_MIB};
use crate::grounding::asp::{self, GroundingTimer};

/// The largest thread pool that the engines support.
pub const MAX_THREAD_COUNT: usize = limits::THREADS;

/// Measures the whole process against the limits on time and memory.
///
/// A host that uses [`run_unsupervised`](crate::host::run_unsupervised) calls [`Self::poll`] from
/// a separate thread, and decides what to do about a violation.
#[derive(Debug)]
pub struct ResourceWatchdog {
    limits: Limits,
    start_time: Instant,
    max_duration: Option<Duration>,
    grounding_timer: GroundingTimer,
}

/// A limit that the process exceeded.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LimitViolation {
    /// The error to report if there is no complete suite yet.
    pub error: Error,
    /// The note to report, if any, when the search stops with a complete suite instead.
    pub stop_note: Option<String>,
}

impl ResourceWatchdog {
    /// Takes the limits from the enclosing `run_unsupervised`. `time_limit` counts from
    /// `start_time`, and is raised to `GRACE_SECONDS` if shorter.
    pub fn new(start_time: Instant, time_limit: Option<Duration>) -> Self {
        Self {
            limits: Limits::from_current_call(),
            start_time,
            max_duration: time_limit.map(|limit| limit.max(GRACE_SECONDS.get_duration())),
            grounding_timer: GroundingTimer::from_limits(),
        }
    }

    /// Returns a limit that is exceeded now, if any. Call it several times per second.
    pub fn poll(&mut self) -> Option<LimitViolation> {
        if self.max_duration.is_some_and(|duration| self.start_time.elapsed() > duration) {
            return Some(LimitViolation { error: build_timeout_error(), stop_note: None });
        }
        let context = CallContext { limits: self.limits.0.clone(), ..CallContext::default() };
        enter_context(Some(Arc::new(context)), || {
            let error = match self.grounding_timer.poll() {
                Some(timeout) => timeout.to_error(),
                None if get_resident_bytes() > MEMORY_MIB.get_bytes() => build_memory_limit_error(),
                None => return None,
            };
            let stop_note =
                format!("{error}, so the search stops; {}", MEMORY_MIB.format_raise_hint());
            Some(LimitViolation { error, stop_note: Some(stop_note) })
        })
    }
}

fn build_timeout_error() -> Error {
    let error = Error::new("the time limit ran out before there was a complete suite");
    error.with_kind(ErrorKind::DeadlineExceeded).help(match asp::get_grounding_progress() {
        Some(_) => "the model was still being ground: raise --time-limit, or look for a very large join or range",
        None => "raise --time-limit, or use --fast, which stops at the first suite however long that takes",
    })
}
