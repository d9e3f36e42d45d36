//! The parts of running a suite that need no process or terminal: commands, scheduling and results.

mod command;
mod junit;
mod placeholder;
mod record;
mod result_log;
mod schedule;
mod test_text;

pub use command::{CommandTemplate, Invocation};
pub use record::{Execution, Termination, TestRecord};
pub use result_log::ResultLog;
pub use schedule::{RunOptions, ScheduledTest, Shard, TestRun};
