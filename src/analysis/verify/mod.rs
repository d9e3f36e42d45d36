//! Counts the coverage of a suite. It shares no counting or indexing code with any engine.
//!
//! The families are split into partitions, which are counted in parallel. A partition with an
//! entity that is neither covered nor known to be untestable is scanned again sequentially, with
//! the testability checker. Nothing is stored per entity.

mod certificate;
mod classify;
mod count;
mod entity_word;
mod matrix;
mod pairs;
mod partitions;
mod result;
mod scan;
mod tuning;
mod witnesses;

pub use certificate::{CertificateBlock, CoverageCertificate, verify_certificate};
pub use count::{measure_coverage, visit_entities};
pub use result::{Counts, CoverageResult, EntityStatus, MAX_LISTED_ENTITIES};
