//! Selects the process in which a program is ground.

use super::grounder::{GroundingResult, ground_in_process};
use crate::base::call_context::check_interrupt;

/// Grounds the `base` part of the program `text`. On Unix this runs in a child process, unless the
/// host enforces the limits on time and memory itself.
pub fn ground_text(text: &str) -> GroundingResult {
    #[cfg(unix)]
    if crate::base::call_context::read_context(|context| context.is_host_supervised) != Some(true) {
        return super::isolation::ground_in_child(text);
    }
    let result = ground_in_process(text);
    // An interruption ends the grounding with an error that does not describe the program.
    check_interrupt();
    result
}
