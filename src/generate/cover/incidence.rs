//! The covering tests of each entity: of all entities in a small problem, or of a sample in a large
//! one.

use itertools::Itertools;

use super::{Conjunction, CoverageMatrix, CoverageScanner, EntityIndex, ScanScope};
use crate::base::jagged_array::JaggedArray;
use crate::problem::{FamilyShape, Feature, Problem, TestAssignment};

/// The covering tests of each sampled entity. It contains only entities that at least one test
/// covers.
#[derive(Default)]
pub struct IncidenceSample {
    pub entities: JaggedArray<Feature>,
    pub covering_tests: JaggedArray<u32>,
}

impl IncidenceSample {
    /// Builds the sample from at most `max_entities` entities.
    pub fn new(problem: &Problem, tests: &[TestAssignment], max_entities: usize) -> Self {
        let matrix = CoverageMatrix::new(problem.feature_count, 1, tests);
        let mut incidence = Self::default();
        let mut slots = Vec::new();
        let mut record = |features: &[Feature]| {
            slots.extend(matrix.find_covering_slots(features));
            if !slots.is_empty() {
                incidence.entities.push(features.iter().copied());
                incidence.covering_tests.push(slots.drain(..));
            }
        };
        let total = problem.count_entities();
        if total <= max_entities as u128 {
            let empty_matrix = CoverageMatrix::new(problem.feature_count, 1, &[]);
            CoverageScanner::default().scan(
                &EntityIndex::new(problem),
                &empty_matrix,
                ScanScope::default(),
                |batch| {
                    batch
                        .decode_entities(batch.undercovered)
                        .for_each(|features| record(&features));
                    true
                },
            );
        } else {
            let mut random = fastrand::Rng::with_seed(0);
            for family in &problem.families {
                let sample_size = family.shape.count_entities() * max_entities as u128 / total;
                sample_entities(&family.shape, sample_size as usize, &mut random, &mut record);
            }
        }
        incidence
    }
}

fn sample_entities(
    shape: &FamilyShape,
    count: usize,
    random: &mut fastrand::Rng,
    mut visit: impl FnMut(&[Feature]),
) {
    match shape {
        FamilyShape::Tuples { groups, strength } => {
            let mut groups = groups.clone();
            for _ in 0..count {
                let pick = |position: usize| {
                    let other = random.u32(position as u32..groups.len() as u32);
                    groups.swap(position, other as usize);
                    random.u32(groups[position].clone())
                };
                visit(&(0..*strength).map(pick).collect::<Conjunction>());
            }
        }
        FamilyShape::Blocks(blocks) => {
            let sizes =
                blocks.iter().map(|ranges| ranges.iter().map(|range| range.len() as u64).product());
            let ends = sizes.scan(0, |end, size: u64| {
                *end += size;
                Some(*end)
            });
            let ends = ends.collect_vec();
            for _ in 0..count {
                let entity = random.u64(..ends[ends.len() - 1]);
                let ranges = blocks[ends.partition_point(|&end| end <= entity)].iter();
                visit(&ranges.map(|range| random.u32(range.clone())).collect::<Conjunction>());
            }
        }
    }
}
