//! Fault localization in terms of names: the state machine, its causes and its report.

mod batch;
mod cause;
mod factor_names;
mod locator;
mod report;
mod results;
mod search_model;

pub use batch::TestBatch;
pub use cause::Cause;
pub use locator::{LocateOptions, Locator};
pub use report::LocateReport;
