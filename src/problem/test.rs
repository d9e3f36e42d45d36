//! Tests, the differences between them, and assumptions about their features.

use super::{Feature, Walk};
use crate::base::bits::{BitSlice, count_words};

/// One answer set, as a bit set of features.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct TestAssignment {
    /// The features that hold. The words after the last feature word store the space's internal
    /// state.
    pub bits: Box<[u64]>,
    /// The path, in a space whose features do not determine it.
    pub walk: Option<Box<Walk>>,
}

/// The assumption that a feature holds, or that it does not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Assumption {
    pub feature: Feature,
    pub holds: bool,
}

/// The difference between two valid tests.
#[derive(Debug, Clone, Default)]
pub struct TestDelta {
    /// The features whose value flips, without duplicates.
    pub features: Vec<Feature>,
    /// The flipped bits of the space's internal state.
    pub state_bits: Vec<u32>,
    pub walk: Option<Box<Walk>>,
}

impl TestAssignment {
    pub fn has_feature(&self, feature: Feature) -> bool {
        self.bits.has_bit(feature)
    }

    pub fn has_all_features(&self, features: &[Feature]) -> bool {
        features.iter().all(|&feature| self.has_feature(feature))
    }

    /// Returns the key that distinguishes this test from others, without the space's internal
    /// state.
    pub fn to_key(&self, feature_count: usize) -> (&[u64], Option<&Walk>) {
        (&self.bits[..count_words(feature_count)], self.walk.as_deref())
    }

    pub fn apply_delta(&mut self, delta: &TestDelta) {
        delta.features.iter().chain(&delta.state_bits).for_each(|&bit| self.bits.flip(bit));
        if delta.walk.is_some() {
            self.walk.clone_from(&delta.walk);
        }
    }
}

impl From<Feature> for Assumption {
    fn from(feature: Feature) -> Self {
        Self { feature, holds: true }
    }
}

impl TestDelta {
    pub fn clear(&mut self) {
        self.features.clear();
        self.state_bits.clear();
        self.walk = None;
    }
}
