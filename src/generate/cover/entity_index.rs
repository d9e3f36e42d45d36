//! The entities of a problem, indexed by the features that they contain.

use itertools::Itertools;

use crate::base::jagged_array::JaggedArray;
use crate::problem::{FamilyShape, Feature, FeatureRange, Problem, ProductBlocks};

pub struct EntityIndex {
    pub(super) shapes: Vec<IndexedShape>,
}

pub(super) enum IndexedShape {
    Tuples {
        features: FeatureRange,
        /// The group of each feature in `features`.
        group_by_feature: Vec<FeatureRange>,
        strength: usize,
    },
    Blocks {
        /// Each block's ranges are sorted by length: the shortest fails the scope test earliest,
        /// and the longest is counted bit-parallel.
        blocks: ProductBlocks,
        blocks_by_feature: JaggedArray<u32>,
    },
}

impl EntityIndex {
    pub fn new(problem: &Problem) -> Self {
        let shapes = problem.families.iter().map(|family| match &family.shape {
            FamilyShape::Tuples { groups, strength } => IndexedShape::Tuples {
                features: groups[0].start..groups[groups.len() - 1].end,
                group_by_feature: groups
                    .iter()
                    .flat_map(|group| group.clone().map(|_| group.clone()))
                    .collect(),
                strength: *strength,
            },
            FamilyShape::Blocks(blocks) => {
                let ordered = blocks
                    .iter()
                    .map(|ranges| ranges.iter().cloned().sorted_by_key(FeatureRange::len));
                IndexedShape::from_blocks(ordered.collect(), problem.feature_count)
            }
        });
        Self { shapes: shapes.collect() }
    }

    /// Builds an index of exactly the given `entities`.
    pub fn from_entities<'e>(
        entities: impl Iterator<Item = &'e [Feature]>,
        feature_count: usize,
    ) -> Self {
        let blocks =
            entities.map(|features| features.iter().map(|&feature| feature..feature + 1)).collect();
        Self { shapes: vec![IndexedShape::from_blocks(blocks, feature_count)] }
    }

    /// Returns the number of parts into which a full scan can be split.
    pub fn count_parts(&self) -> usize {
        self.shapes.iter().map(IndexedShape::count_parts).sum()
    }

    /// Returns whether some entity contains `feature`.
    pub fn contains_feature(&self, feature: Feature) -> bool {
        self.shapes.iter().any(|shape| match shape {
            IndexedShape::Tuples { features, .. } => features.contains(&feature),
            IndexedShape::Blocks { blocks_by_feature, .. } => {
                !blocks_by_feature[feature as usize].is_empty()
            }
        })
    }
}

impl IndexedShape {
    fn from_blocks(blocks: ProductBlocks, feature_count: usize) -> Self {
        let memberships = || {
            blocks.iter().enumerate().flat_map(|(block, ranges)| {
                ranges
                    .iter()
                    .cloned()
                    .flatten()
                    .map(move |feature| (feature as usize, block as u32))
            })
        };
        Self::Blocks {
            blocks_by_feature: JaggedArray::from_pairs(feature_count, memberships),
            blocks,
        }
    }

    /// Returns the number of parts. A part is one block, or all tuples that start with one feature.
    pub fn count_parts(&self) -> usize {
        match self {
            Self::Tuples { features, .. } => features.len(),
            Self::Blocks { blocks, .. } => blocks.len(),
        }
    }
}
