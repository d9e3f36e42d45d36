//! The input and the output of a coverage scan.

use super::matrix::Conjunction;
use crate::base::bits::iter_word_ones;
use crate::problem::Feature;

/// Restricts the entities that a scan visits and the tests that it counts.
#[derive(Clone, Copy, Default)]
pub struct ScanScope<'a> {
    /// If set, the scan visits only entities whose features are all in this set.
    pub within: Option<&'a [u64]>,
    /// If set, the scan visits only entities that contain this feature.
    pub containing: Option<Feature>,
    /// If set, the scan visits only this part of the entity index.
    pub part: Option<usize>,
    /// A slot that is excluded from the counts.
    pub excluded_slot: Option<usize>,
    /// Whether the scan also reports tight entities, and fills `EntityBatch::covering_slots`.
    pub includes_tight: bool,
}

/// Up to 64 entities that share `prefix`. The last feature of each is a bit in word `word`.
pub struct EntityBatch<'a> {
    pub prefix: &'a [Feature],
    /// Slots that contain `prefix`, including every slot that covers an undercovered or tight
    /// entity.
    pub covering_slots: &'a [u32],
    pub word: usize,
    /// Entities covered by fewer tests than required.
    pub undercovered: u64,
    /// Entities covered by exactly the required number of tests.
    pub tight: u64,
}

impl EntityBatch<'_> {
    /// Returns the sorted features of each entity whose last feature is a bit of `mask`.
    pub fn decode_entities(&self, mask: u64) -> impl Iterator<Item = Conjunction> {
        iter_word_ones(self.word, mask).map(|feature| self.decode_entity(feature))
    }

    pub fn decode_entity(&self, last: Feature) -> Conjunction {
        let mut features = Conjunction::from_slice(self.prefix);
        features.push(last);
        features.sort_unstable();
        features
    }
}
