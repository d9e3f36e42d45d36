//! Splits the families into partitions that can be counted independently.

use std::ops::Range;

use super::tuning::BLOCKS_PER_PARTITION;
use crate::problem::{FamilyShape, Feature, FeatureRange, Problem, ProductBlocks};

pub struct Partitions<'a> {
    pub items: Vec<Partition>,
    families: Vec<IndexedFamily<'a>>,
}

pub struct Partition {
    pub family: usize,
    /// A range of block indices, or the range of the first feature of a tuple.
    range: Range<usize>,
}

/// A set of entities, defined by the candidates for each of their features in turn.
pub enum EntityProduct<'a> {
    Tuples { groups: &'a TupleGroups, first: FeatureRange },
    Block(&'a [FeatureRange]),
}

pub struct TupleGroups {
    start: Feature,
    /// For each feature from `start` on, the end of its group.
    ends: Vec<Feature>,
    /// For each position in a tuple, the end of the features that leave enough groups for the later
    /// positions.
    limits: Vec<Feature>,
}

enum IndexedFamily<'a> {
    Tuples(TupleGroups),
    Blocks(&'a ProductBlocks),
}

impl<'a> Partitions<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let (mut items, mut families) = (Vec::new(), Vec::new());
        for (family, entry) in problem.families.iter().enumerate() {
            let (indexed, full_range, step) = match &entry.shape {
                FamilyShape::Blocks(blocks) => {
                    (IndexedFamily::Blocks(blocks), 0..blocks.len(), BLOCKS_PER_PARTITION)
                }
                FamilyShape::Tuples { groups, strength } => {
                    let indexed = TupleGroups::new(groups, *strength);
                    let full_range = match indexed.limits.first() {
                        Some(&limit) => indexed.start as usize..limit as usize,
                        // Strength 0 has one empty tuple. A strength above the group count has no
                        // tuple.
                        None => 0..usize::from(*strength == 0),
                    };
                    (IndexedFamily::Tuples(indexed), full_range, if *strength > 2 { 1 } else { 64 })
                }
            };
            let starts = full_range.clone().step_by(step);
            items.extend(
                starts.map(|start| Partition {
                    family,
                    range: start..full_range.end.min(start + step),
                }),
            );
            families.push(indexed);
        }
        Self { items, families }
    }

    /// Returns the products in `partition`, each with its block index.
    pub fn iter_products(
        &self,
        partition: &Partition,
    ) -> impl Iterator<Item = (usize, EntityProduct<'_>)> {
        let family = &self.families[partition.family];
        let blocks =
            if matches!(family, IndexedFamily::Blocks(_)) { partition.range.clone() } else { 0..1 };
        let first = partition.range.start as Feature..partition.range.end as Feature;
        blocks.map(move |block| match family {
            IndexedFamily::Tuples(groups) => {
                (block, EntityProduct::Tuples { groups, first: first.clone() })
            }
            IndexedFamily::Blocks(blocks) => (block, EntityProduct::Block(&blocks[block])),
        })
    }
}

impl EntityProduct<'_> {
    /// Returns the number of features in each entity.
    pub fn count_features(&self) -> usize {
        match self {
            Self::Tuples { groups, .. } => groups.limits.len(),
            Self::Block(axes) => axes.len(),
        }
    }

    /// Returns the features that can follow `prefix`.
    pub fn get_candidates(&self, prefix: &[Feature]) -> FeatureRange {
        match (self, prefix.last()) {
            (Self::Block(axes), _) => axes[prefix.len()].clone(),
            (Self::Tuples { first, .. }, None) => first.clone(),
            (Self::Tuples { groups, .. }, Some(&last)) => groups.get_successors(last, prefix.len()),
        }
    }
}

impl TupleGroups {
    fn new(groups: &[FeatureRange], strength: usize) -> Self {
        let ends = groups.iter().flat_map(|group| group.clone().map(|_| group.end));
        let last_groups = groups
            .len()
            .checked_sub(strength)
            .map_or(&[][..], |extra_count| &groups[extra_count..]);
        Self {
            start: groups.first().map_or(0, |group| group.start),
            ends: ends.collect(),
            limits: last_groups.iter().map(|group| group.end).collect(),
        }
    }

    /// Returns the features that can be at `position` of a tuple, directly after `feature`.
    #[inline]
    pub fn get_successors(&self, feature: Feature, position: usize) -> FeatureRange {
        self.ends[(feature - self.start) as usize]..self.limits[position]
    }
}
