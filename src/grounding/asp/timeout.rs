//! Measures the running grounding of this process against the limits on its CPU time.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use cpu_time::ProcessTime;

use super::capture::{GROUNDED_STATEMENT_COUNT, NOT_GROUNDING};
use crate::base::error::Error;
use crate::base::limits::{GROUND_SECONDS, IDLE_SECONDS};

/// Detects a [`GroundingTimeout`]. It uses CPU time, so system load does not affect it.
#[derive(Debug)]
pub struct GroundingTimer {
    max_total_time: Duration,
    max_idle_time: Duration,
    last_sample: Option<GroundingSample>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GroundingTimeout {
    /// [`GROUND_SECONDS`] was exceeded.
    Total,
    /// [`IDLE_SECONDS`] was exceeded.
    Idle,
}

/// The progress of a grounding at one poll.
#[derive(Debug, Clone, Copy)]
struct GroundingSample {
    statement_count: usize,
    start_time: ProcessTime,
    last_progress_time: ProcessTime,
}

/// Returns the number of statements that the running grounding has output, if one is running.
pub fn get_grounding_progress() -> Option<usize> {
    Some(GROUNDED_STATEMENT_COUNT.load(Relaxed)).filter(|&statements| statements != NOT_GROUNDING)
}

impl GroundingTimer {
    /// Takes the limits from the current call.
    pub fn from_limits() -> Self {
        Self {
            max_total_time: GROUND_SECONDS.get_duration(),
            max_idle_time: IDLE_SECONDS.get_duration(),
            last_sample: None,
        }
    }

    /// Returns the limit that is exceeded now, if any. It is async-signal-safe.
    pub fn poll(&mut self) -> Option<GroundingTimeout> {
        let previous_sample = self.last_sample.take();
        let (statement_count, now) = (get_grounding_progress()?, ProcessTime::now());
        let new_sample =
            GroundingSample { statement_count, start_time: now, last_progress_time: now };
        let sample = self.last_sample.insert(match previous_sample {
            // Parsing precedes the first statement and takes linear time, so it is not idle time.
            Some(previous)
                if previous.statement_count == statement_count && statement_count > 0 =>
            {
                previous
            }
            Some(previous) if previous.statement_count <= statement_count => {
                GroundingSample { start_time: previous.start_time, ..new_sample }
            }
            _ => new_sample,
        });
        if now.duration_since(sample.last_progress_time) > self.max_idle_time {
            Some(GroundingTimeout::Idle)
        } else {
            (now.duration_since(sample.start_time) > self.max_total_time)
                .then_some(GroundingTimeout::Total)
        }
    }
}

impl GroundingTimeout {
    pub fn to_error(self) -> Error {
        let (limit, symptom) = match self {
            Self::Total => (GROUND_SECONDS, "takes"),
            Self::Idle => (IDLE_SECONDS, "yields no rule for"),
        };
        let message = format!("grounding {symptom} longer than the limit of {limit} s");
        let advice = "look for a rule whose body joins very many atoms, or a very wide range";
        limit.build_error_with_advice(message, advice)
    }
}
