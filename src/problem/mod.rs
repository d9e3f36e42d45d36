//! The input of every engine: which tests are valid, and which entities each test covers.
//!
//! A *feature* is a Boolean property of a test, such as an option having a value, a test case being
//! runnable or a state being visited. A test is a set of features, and an entity is a conjunction
//! of a few features. Entities are stored as products of feature ranges, not individually.

mod definition;
mod domain;
mod family;
mod feature;
pub mod graph;
mod layout;
mod solver;
mod test;
mod test_result;
mod walk;

pub use definition::{Problem, TestSpace};
pub use domain::{PathAwareDomain, ProductDomain, SequenceDomain, TupleDomains, TupleMember};
pub use family::{Entity, EntityFamily, FamilyShape, ProductBlocks};
pub use feature::{Feature, FeatureRange};
pub use layout::{Column, TestLayout};
pub use solver::{SolveResult, TestSolver};
pub use test::{Assumption, TestAssignment, TestDelta};
pub use test_result::{ResultCounts, TestResult};
pub use walk::{GraphEdge, GraphLayout, Walk};
