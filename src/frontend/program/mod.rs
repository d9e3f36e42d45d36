//! A model after expansion or import: one ASP program that records the source location of each
//! statement.

mod criterion;
mod definition;
mod hints;
mod reference;
mod requirement;
mod statement;
mod text;

pub use criterion::{Axis, Criterion, EntitySource, Proposal, TupleProduct};
pub use definition::{ENCODING_MARKERS, GroundRule, GroundRules, NativeCall, Program, Relabelling};
pub use hints::{MandatoryTest, SeedRow, SuiteHints, UNDETERMINED_RESULT};
pub use reference::{NameReference, ReferenceTarget};
pub use requirement::{REQUIREMENT_CRITERION, Requirement};
pub use statement::{Origin, ProgramStatement, RestrictionKind, Signature};
pub use text::{
    ALIASES_FACT, CARGO_FEATURES_FACT, COMPILED_HEADER, CRITERION_FACT, IMPLICIT_VALUE_FACT,
    MANDATORY_TEST_FACT, OPTIONAL_SEED_ROW_FACT, REQUIREMENT_FACT, SEED_ROW_FACT, TYPED_VALUE_FACT,
    WEIGHT_FACT,
};
