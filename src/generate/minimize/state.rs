//! Incremental coverage state: the undercovered entities, and the weight that each test covers
//! uniquely.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tuning::{MAX_WEIGHT, MAX_WEIGHTED_ENTITIES, TABLE_UPDATE_WORK};
use crate::base::bits::{BitSlice, iter_word_ones};
use crate::generate::cover::{
    Conjunction, CoverageMatrix, CoverageScanner, EntityBatch, EntityIndex, ScanScope,
};
use crate::problem::Feature;

pub struct CoverageState<'a> {
    pub matrix: CoverageMatrix,
    pub scanner: CoverageScanner,
    entity_index: &'a EntityIndex,
    tables: WeightTables,
}

/// An entity that is covered by fewer tests than required.
pub struct UndercoveredEntity {
    pub features: Conjunction,
    weight: i32,
    missing_count: u32,
}

struct WeightTables {
    /// A random key per feature. An entity's key is the XOR of its features' keys.
    keys: Vec<u64>,
    undercovered: IndexMap<u64, UndercoveredEntity, FxBuildHasher>,
    /// For each feature, the key and features of each undercovered entity that contains it.
    undercovered_by_feature: Vec<Vec<(u64, Conjunction)>>,
    /// Weights above the default of 1, by entity key.
    weights: FxHashMap<u64, i32>,
    weighted: Vec<(u64, Conjunction)>,
    /// For each slot and feature, the total weight of the slot's critical entities that contain the
    /// feature. An entity is *critical* for a test if removing that test leaves it undercovered.
    loss: Vec<i32>,
    /// For each slot, the number of critical entities.
    critical_counts: Vec<i64>,
    /// For each slot, the total weight of its critical entities.
    critical_weights: Vec<i64>,
    undercovered_weight: i64,
    update_count: u64,
}

impl<'a> CoverageState<'a> {
    /// Initializes the tables, taking the entities that `matrix` covers as the coverage target.
    /// Returns `None` if `should_continue`, called with the work so far, returns `false`.
    pub fn new(
        entity_index: &'a EntityIndex,
        matrix: CoverageMatrix,
        (slot_count, feature_count): (usize, usize),
        should_continue: impl Fn(u64) -> bool,
    ) -> Option<Self> {
        let mut random = fastrand::Rng::with_seed(0);
        let mut tables = WeightTables {
            keys: (0..feature_count).map(|_| random.u64(..)).collect(),
            undercovered: IndexMap::default(),
            undercovered_by_feature: vec![Vec::new(); feature_count],
            weights: FxHashMap::default(),
            loss: vec![0; slot_count * feature_count],
            critical_counts: vec![0; slot_count],
            critical_weights: vec![0; slot_count],
            weighted: Vec::new(),
            undercovered_weight: 0,
            update_count: 0,
        };
        let mut scanner = CoverageScanner::default();
        for member in 0..entity_index.count_parts() {
            scanner.scan(
                entity_index,
                &matrix,
                ScanScope { part: Some(member), includes_tight: true, ..ScanScope::default() },
                |batch| {
                    tables.add_loss_to_covering_tests(
                        &matrix,
                        batch,
                        batch.undercovered | batch.tight,
                        1,
                    );
                    true
                },
            );
            if !should_continue(scanner.work + tables.update_count * TABLE_UPDATE_WORK) {
                return None;
            }
        }
        Some(Self { matrix, scanner, entity_index, tables })
    }

    pub fn get_work(&self) -> u64 {
        self.scanner.work + self.tables.update_count * TABLE_UPDATE_WORK
    }

    pub fn count_undercovered(&self) -> usize {
        self.tables.undercovered.len()
    }

    pub fn get_undercovered(&self, index: usize) -> &UndercoveredEntity {
        &self.tables.undercovered[index]
    }

    /// Returns the total weight of the undercovered entities that contain `feature` and are subsets
    /// of `bits`, and the number of entities examined.
    #[inline]
    pub fn compute_gain(&self, feature: Feature, bits: &[u64]) -> (i64, usize) {
        let (undercovered, mut gain) = (&self.tables.undercovered_by_feature[feature as usize], 0);
        for (key, features) in undercovered {
            // The fold avoids a branch per feature; the one branch on its result is predictable.
            if features.iter().fold(true, |is_subset, &member| is_subset & bits.has_bit(member)) {
                gain += i64::from(self.tables.undercovered[key].weight);
            }
        }
        (gain, undercovered.len())
    }

    #[inline]
    pub fn get_loss(&self, slot: usize, feature: Feature) -> i32 {
        self.tables.loss[slot * self.tables.keys.len() + feature as usize]
    }

    pub fn get_critical_count(&self, slot: usize) -> i64 {
        self.tables.critical_counts[slot]
    }

    pub fn get_critical_weight(&self, slot: usize) -> i64 {
        self.tables.critical_weights[slot]
    }

    pub fn count_weighted_entities(&self) -> usize {
        self.tables.weighted.len()
    }

    /// Returns the total weight of the undercovered entities.
    pub fn undercovered_weight(&self) -> i64 {
        self.tables.undercovered_weight
    }

    pub fn increase_weight(&mut self, entity: &Conjunction, increment: i32) {
        while self.count_weighted_entities() >= MAX_WEIGHTED_ENTITIES {
            self.decay_weights();
        }
        let key = entity.iter().fold(0, |key, &feature| key ^ self.tables.keys[feature as usize]);
        let weight = self.tables.weights.get(&key).copied().unwrap_or_else(|| {
            self.tables.weighted.push((key, entity.clone()));
            1
        });
        self.set_weight(key, entity, (weight + increment.min(MAX_WEIGHT)).min(MAX_WEIGHT));
    }

    /// Halves the excess of each weight over 1.
    pub fn decay_weights(&mut self) {
        let mut weighted = std::mem::take(&mut self.tables.weighted);
        weighted.retain(|(key, features)| {
            let weight = 1 + (self.tables.weights[key] - 1) / 2;
            self.set_weight(*key, features, weight);
            weight > 1
        });
        self.tables.weighted = weighted;
    }

    fn set_weight(&mut self, key: u64, features: &[Feature], weight: i32) {
        let WeightTables {
            undercovered,
            weights,
            loss,
            critical_weights,
            keys,
            update_count,
            undercovered_weight,
            ..
        } = &mut self.tables;
        let old_weight =
            if weight > 1 { weights.insert(key, weight) } else { weights.remove(&key) };
        let increment = weight - old_weight.unwrap_or(1);
        if let Some(undercovered) = undercovered.get_mut(&key) {
            undercovered.weight = weight;
            *undercovered_weight += i64::from(increment);
        }
        *update_count += 4;
        if self.matrix.find_covering_slots(features).nth(self.matrix.index()).is_none() {
            for slot in self.matrix.find_covering_slots(features) {
                critical_weights[slot as usize] += i64::from(increment);
                let loss = &mut loss[slot as usize * keys.len()..];
                features.iter().for_each(|&feature| loss[feature as usize] += increment);
            }
        }
    }

    pub fn remove_test(&mut self, slot: usize) {
        self.update_tables(slot, None, -1);
        self.matrix.deactivate(slot);
    }

    /// Flips the features in `flipped` in test `slot`. Removals come first, so that no intermediate
    /// row covers an entity that neither the old nor the new row covers.
    pub fn flip_features(&mut self, slot: usize, flipped: &[Feature]) {
        let (lost, gained): (Conjunction, Conjunction) = {
            let row = self.matrix.get_row(slot);
            let (lost, gained) = (flipped.iter().copied(), flipped.iter().copied());
            (
                lost.filter(|&feature| row.has_bit(feature)).collect(),
                gained.filter(|&feature| !row.has_bit(feature)).collect(),
            )
        };
        for feature in lost {
            self.update_tables(slot, Some(feature), -1);
            self.matrix.flip_feature(slot, feature);
        }
        for feature in gained {
            self.matrix.flip_feature(slot, feature);
            self.update_tables(slot, Some(feature), 1);
        }
    }

    /// Updates the tables for the entities of test `slot` that contain the feature `containing`, or
    /// for all of its entities. `sign` is 1 if they are gained and -1 if they are lost.
    fn update_tables(&mut self, slot: usize, containing: Option<Feature>, sign: i32) {
        let Self { matrix, scanner, entity_index, tables } = self;
        let scope = ScanScope {
            within: Some(matrix.get_row(slot)),
            containing,
            excluded_slot: Some(slot),
            part: None,
            includes_tight: true,
        };
        scanner.scan(entity_index, matrix, scope, |batch| {
            if batch.undercovered != 0 {
                tables.add_loss(slot, batch, batch.undercovered, sign);
                for last in iter_word_ones(batch.word, batch.undercovered) {
                    if sign > 0 {
                        tables.remove_missing_cover(batch, last)
                    } else {
                        tables.add_missing_cover(batch, last)
                    }
                }
            }
            if batch.tight != 0 {
                tables.add_loss_to_covering_tests(matrix, batch, batch.tight, -sign);
            }
            true
        });
    }
}

impl WeightTables {
    #[inline]
    fn compute_key(&self, batch: &EntityBatch, last: Feature) -> u64 {
        batch
            .prefix
            .iter()
            .fold(self.keys[last as usize], |key, &feature| key ^ self.keys[feature as usize])
    }

    #[inline]
    fn add_loss_to_covering_tests(
        &mut self,
        matrix: &CoverageMatrix,
        batch: &EntityBatch,
        mask: u64,
        sign: i32,
    ) {
        for &slot in batch.covering_slots {
            let covered = matrix.get_row(slot as usize)[batch.word] & mask;
            if covered != 0 {
                self.add_loss(slot as usize, batch, covered, sign);
            }
        }
        self.update_count += batch.covering_slots.len() as u64 / 8;
    }

    /// Records that the entities in `mask` became critical for test `slot` (`sign` 1) or ceased to
    /// be critical (`sign` -1).
    #[inline]
    fn add_loss(&mut self, slot: usize, batch: &EntityBatch, mask: u64, sign: i32) {
        let row_offset = slot * self.keys.len();
        let mut total = 0;
        for feature in iter_word_ones(batch.word, mask) {
            let weight = sign * self.weights.get(&self.compute_key(batch, feature)).unwrap_or(&1);
            self.loss[row_offset + feature as usize] += weight;
            total += weight;
        }
        batch.prefix.iter().for_each(|&feature| self.loss[row_offset + feature as usize] += total);
        self.critical_weights[slot] += i64::from(total);
        self.critical_counts[slot] += i64::from(sign) * i64::from(mask.count_ones());
        self.update_count += u64::from(mask.count_ones());
    }

    fn add_missing_cover(&mut self, batch: &EntityBatch, last: Feature) {
        let key = self.compute_key(batch, last);
        let create_entry = || {
            let features = batch.decode_entity(last);
            features.iter().for_each(|&feature| {
                self.undercovered_by_feature[feature as usize].push((key, features.clone()))
            });
            let weight = *self.weights.get(&key).unwrap_or(&1);
            self.undercovered_weight += i64::from(weight);
            UndercoveredEntity { features, weight, missing_count: 0 }
        };
        self.undercovered.entry(key).or_insert_with(create_entry).missing_count += 1;
        self.update_count += 3;
    }

    fn remove_missing_cover(&mut self, batch: &EntityBatch, last: Feature) {
        let key = self.compute_key(batch, last);
        let indexmap::map::Entry::Occupied(mut entry) = self.undercovered.entry(key) else {
            return;
        };
        entry.get_mut().missing_count -= 1;
        if entry.get().missing_count == 0 {
            self.undercovered_weight -= i64::from(entry.get().weight);
            for feature in entry.swap_remove().features {
                let keys = &mut self.undercovered_by_feature[feature as usize];
                self.update_count += 1 + keys.len() as u64 / 64;
                keys.iter().rposition(|other| other.0 == key).map(|index| keys.swap_remove(index));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn decay_evicts_small_weights_and_keeps_a_large_weight() {
        let problem = crate::grounding::ground::build_array_problem(&[400, 400], 2).unwrap();
        let entity_index = EntityIndex::new(&problem);
        let mut state =
            CoverageState::new(&entity_index, CoverageMatrix::new(800, 1, &[]), (0, 800), |_| true)
                .unwrap();
        let mut pairs = iproduct!(0..400, 400..800).map(|(a, b)| Conjunction::from_slice(&[a, b]));
        let heavy = pairs.next().unwrap();
        state.increase_weight(&heavy, 8);
        for pair in pairs {
            state.increase_weight(&pair, 1);
            assert!(state.count_weighted_entities() <= MAX_WEIGHTED_ENTITIES);
        }
        let (key, features) = &state.tables.weighted[0];
        assert_eq!((features, state.tables.weights[key]), (&heavy, 5));
        assert_eq!(state.tables.weights.len(), state.count_weighted_entities());
    }
}
