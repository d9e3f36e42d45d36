//! Enforces the limits on time and memory from a separate thread.

use std::thread;
use std::time::{Duration, Instant};

use ucit::host::ResourceWatchdog;
use ucit::{Error, Result};

use super::{console, exit, shutdown};

const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// Spawns the watchdog thread. On the first limit violation, it stops the search if a complete
/// suite exists, and otherwise exits.
pub fn spawn_watchdog(start_time: Instant, time_limit: Option<Duration>) -> Result<()> {
    let mut watchdog = ResourceWatchdog::new(start_time, time_limit);
    let enforce_limits = move || {
        let violation = loop {
            thread::sleep(POLL_INTERVAL);
            if let Some(violation) = watchdog.poll() {
                break violation;
            }
        };
        // The guard is held until the process exits, so that no output can begin.
        let has_result = shutdown::lock_has_result();
        if !*has_result {
            exit::exit_with_result(Err(violation.error));
        }
        violation.stop_note.into_iter().for_each(console::print_status);
        shutdown::request_stop();
    };
    let handle = thread::Builder::new().spawn(enforce_limits);
    handle.map(drop).map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))
}
