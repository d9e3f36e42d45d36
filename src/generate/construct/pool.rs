//! A bounded buffer of uncovered entities, refilled from the entity index.

use rustc_hash::FxHashSet;

use crate::generate::cover::{
    Conjunction, CoverageMatrix, CoverageScanner, EntityIndex, ScanScope,
};
use crate::solver::testability::TestabilityChecker;

pub struct EntityPool {
    pub entities: Vec<Conjunction>,
    capacity: usize,
    /// Parts of the entity index that are not fully listed yet, in random order.
    parts: Vec<usize>,
    /// Entities that cannot gain coverage: undecided, or already covered by every valid test that
    /// contains them.
    skipped: FxHashSet<Conjunction>,
    scanner: CoverageScanner,
}

impl EntityPool {
    pub fn new(entity_index: &EntityIndex, capacity: usize, random: &mut fastrand::Rng) -> Self {
        let mut parts: Vec<usize> = (0..entity_index.count_parts()).collect();
        random.shuffle(&mut parts);
        let (entities, skipped, scanner) = Default::default();
        Self { entities, capacity, parts, skipped, scanner }
    }

    /// Returns whether `entities` contains every uncovered entity.
    pub fn is_exhaustive(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn skip_entity(&mut self, entity: Conjunction) {
        self.skipped.insert(entity);
    }

    /// Removes covered and untestable entities, and lists more if at most half of `capacity` is in
    /// use.
    pub fn refill_entities(
        &mut self,
        entity_index: &EntityIndex,
        matrix: &CoverageMatrix,
        checker: &TestabilityChecker,
        index: usize,
    ) {
        let Self { entities, capacity, parts, skipped, scanner } = self;
        let is_pending = |entity: &Conjunction| {
            !checker.is_known_untestable(entity) && !skipped.contains(entity)
        };
        entities.retain(|entity| {
            matrix.find_covering_slots(entity).nth(index - 1).is_none() && is_pending(entity)
        });
        if parts.is_empty() || entities.len() > *capacity / 2 {
            return;
        }
        // The last part may be partially listed already.
        let listed: FxHashSet<Conjunction> = entities.iter().cloned().collect();
        while let Some(&part) = parts.last() {
            scanner.scan(
                entity_index,
                matrix,
                ScanScope { part: Some(part), ..ScanScope::default() },
                |batch| {
                    let excluded = batch
                        .prefix
                        .iter()
                        .map(|&feature| checker.get_excluded_features(feature)[batch.word]);
                    let found = batch.decode_entities(
                        excluded.fold(batch.undercovered, |remaining, mask| remaining & !mask),
                    );
                    entities.extend(
                        found.filter(|entity| is_pending(entity) && !listed.contains(entity)),
                    );
                    entities.len() < *capacity
                },
            );
            if entities.len() >= *capacity {
                return;
            }
            parts.pop();
        }
    }
}
