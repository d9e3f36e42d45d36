//! Suite files and the HTML report.

pub mod report;
pub mod suite;
