//! Features, the Boolean properties of a test.

use std::ops::Range;

/// The index of a feature, which is its bit position in a test.
pub type Feature = u32;

/// A range of features. Several of them may hold in one test.
pub type FeatureRange = Range<Feature>;
