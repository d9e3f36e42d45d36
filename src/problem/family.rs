//! Families of entities, stored as products of feature ranges.

use std::sync::Arc;

use itertools::{Either, Itertools};

use super::{Feature, FeatureRange};
use crate::base::call_context::check_interrupt;
use crate::base::jagged_array::JaggedArray;
use crate::base::term::Term;

#[derive(Clone)]
pub struct EntityFamily {
    /// An index into `Problem::criteria`.
    pub criterion: usize,
    pub shape: FamilyShape,
    pub namer: EntityNamer,
    /// Whether the family contains short tuples, test cases or requirements, which the array
    /// engines cover after the t-tuples.
    pub is_supplementary: bool,
}

#[derive(Debug, Clone)]
pub enum FamilyShape {
    /// One feature from each of `strength` different groups. The groups are contiguous and
    /// ascending.
    Tuples {
        groups: Vec<FeatureRange>,
        strength: usize,
    },
    Blocks(ProductBlocks),
}

/// A list of products. An entity is one feature from each range of one block, whose ranges are
/// disjoint. Two entities with the same features are in different blocks.
pub type ProductBlocks = JaggedArray<FeatureRange>;

/// One entity, as reports identify it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Entity {
    pub family: usize,
    /// The block index, which is zero in a family of tuples.
    pub block: usize,
    /// One feature per range or group, in their order.
    pub features: Vec<Feature>,
}

/// Passes each argument of an entity's `entity(...)` atom to the callback.
pub type EntityNamer = Arc<dyn Fn(&Entity, &mut dyn FnMut(&Term)) + Send + Sync>;

impl FamilyShape {
    /// Returns the axes of each block. A family of tuples has one block per set of groups.
    pub fn iter_blocks(&self) -> impl Iterator<Item = Vec<FeatureRange>> {
        match self {
            Self::Tuples { groups, strength } => {
                Either::Left(groups.iter().cloned().combinations(*strength))
            }
            Self::Blocks(blocks) => Either::Right(blocks.iter().map(<[FeatureRange]>::to_vec)),
        }
    }

    /// Iterates over the entities, testable or not, of the family at index `family`.
    pub fn iter_entities(&self, family: usize) -> impl Iterator<Item = Entity> {
        self.iter_blocks().enumerate().flat_map(move |(index, axes)| {
            let block = if matches!(self, Self::Blocks(_)) { index } else { 0 };
            let products = axes.into_iter().multi_cartesian_product();
            products.map(move |features| Entity { family, block, features })
        })
    }

    /// Returns the number of entities, testable or not, with saturating arithmetic.
    pub fn count_entities(&self) -> u128 {
        match self {
            Self::Tuples { groups, strength } => {
                // `by_size[n]` is the number of n-tuples over the groups processed so far.
                let mut by_size = vec![0u128; strength + 1];
                by_size[0] = 1;
                for group in groups {
                    check_interrupt();
                    for size in (1..=*strength).rev() {
                        let extended = by_size[size - 1].saturating_mul(group.len() as u128);
                        by_size[size] = by_size[size].saturating_add(extended);
                    }
                }
                by_size[*strength]
            }
            Self::Blocks(blocks) => blocks
                .iter()
                .map(|axes| {
                    axes.iter().map(|axis| axis.len() as u128).fold(1, u128::saturating_mul)
                })
                .fold(0, u128::saturating_add),
        }
    }
}
