//! The batch of entities that a scan passes to its sink.

use std::ops::ControlFlow;

use crate::problem::Feature;

/// Up to 64 entities that differ only in their last feature.
pub struct EntityWord<'a> {
    pub block: usize,
    pub prefix: &'a [Feature],
    /// The index of the feature word that contains the last feature, or `None` for an entity
    /// without features.
    pub word: Option<usize>,
    pub entities: u64,
    /// The subset of `entities` that too few tests cover.
    pub uncovered: u64,
}

pub type EntityWordSink<'a> = dyn FnMut(&EntityWord) -> ControlFlow<()> + 'a;

impl EntityWord<'_> {
    pub fn decode_features(&self, bit: u32) -> impl Iterator<Item = Feature> {
        self.prefix.iter().copied().chain(self.word.map(|word| word as u32 * 64 + bit))
    }
}
