//! Finds the entities that a set of tests covers too few times, without storing any entity.
//!
//! The tests that contain all but the last feature of an entity are the intersection of bit sets
//! over tests, from which every possible last feature is counted at once. The engines and the
//! minimizer use this module; the final verification has independent code.

mod count;
mod entity_index;
mod incidence;
mod matrix;
mod scan;
mod scope;

pub use entity_index::EntityIndex;
pub use incidence::IncidenceSample;
pub use matrix::{Conjunction, CoverageMatrix};
pub use scan::CoverageScanner;
pub use scope::{EntityBatch, ScanScope};
