//! Iterates over entities and reports those that are undercovered or tight.

use std::ops::ControlFlow;

use multiversion::multiversion;

use super::count::PrefixCounter;
use super::entity_index::{EntityIndex, IndexedShape};
use super::matrix::{CHUNK_WORDS, CoverageMatrix};
use super::scope::{EntityBatch, ScanScope};
use crate::base::bits::{BitSlice, build_range_mask, to_word_range};
use crate::base::call_context::check_interrupt;
use crate::base::jagged_array::JaggedArray;
use crate::problem::{Feature, FeatureRange, ProductBlocks};

/// Reusable buffers for scans, and a work counter.
#[derive(Default)]
pub struct CoverageScanner {
    /// Deterministic work units, each about 1 to 2 ns.
    pub work: u64,
    within: Vec<u64>,
    prefix: Vec<Feature>,
    /// For each feature of `prefix`, the end of the range that it was chosen from.
    ends: Vec<Feature>,
    counter: PrefixCounter,
}

struct ActiveScan<'a, V> {
    scanner: &'a mut CoverageScanner,
    matrix: &'a CoverageMatrix,
    visit: V,
}

impl CoverageScanner {
    /// Calls `visit` on each batch of undercovered entities in `scope` until it returns `false`.
    pub fn scan(
        &mut self,
        entity_index: &EntityIndex,
        matrix: &CoverageMatrix,
        scope: ScanScope,
        visit: impl FnMut(&EntityBatch) -> bool,
    ) {
        check_interrupt();
        self.counter.reset(matrix, scope);
        let mut scan = ActiveScan { scanner: self, matrix, visit };
        let mut first_part = 0;
        let _ = entity_index.shapes.iter().try_for_each(|shape| {
            let part = scope.part.map(|part| part.wrapping_sub(first_part));
            first_part += shape.count_parts();
            match part.is_none_or(|part| part < shape.count_parts()) {
                true => scan_shape(&mut scan, shape, ScanScope { part, ..scope }),
                false => ControlFlow::Continue(()),
            }
        });
    }

    pub fn has_undercovered(
        &mut self,
        entity_index: &EntityIndex,
        matrix: &CoverageMatrix,
        scope: ScanScope,
    ) -> bool {
        let mut is_found = false;
        self.scan(entity_index, matrix, scope, |batch| {
            is_found |= batch.undercovered != 0;
            !is_found
        });
        is_found
    }

    /// Returns the number of undercovered entities in `scope`.
    pub fn count_undercovered(
        &mut self,
        entity_index: &EntityIndex,
        matrix: &CoverageMatrix,
        scope: ScanScope,
    ) -> u64 {
        let mut count = 0;
        self.scan(entity_index, matrix, scope, |batch| {
            count += u64::from(batch.undercovered.count_ones());
            true
        });
        count
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn scan_shape<V: FnMut(&EntityBatch) -> bool>(
    scan: &mut ActiveScan<V>,
    shape: &IndexedShape,
    scope: ScanScope,
) -> ControlFlow<()> {
    let CoverageScanner { within, prefix, .. } = &mut *scan.scanner;
    within.clear();
    let word_count = scan.matrix.chunks_per_row * CHUNK_WORDS;
    within.extend(scope.within.unwrap_or_default().iter().take(word_count));
    within.resize(word_count, if scope.within.is_some() { 0 } else { !0 });
    prefix.clear();
    if scope.containing.is_some_and(|fixed| !within.has_bit(fixed)) {
        return ControlFlow::Continue(());
    }
    match shape {
        IndexedShape::Tuples { features, group_by_feature, strength } => {
            scan.scan_tuples(features, group_by_feature, *strength, scope)
        }
        IndexedShape::Blocks { blocks, blocks_by_feature } => {
            scan.scan_blocks(blocks, blocks_by_feature, scope)
        }
    }
}

impl<V: FnMut(&EntityBatch) -> bool> ActiveScan<'_, V> {
    #[inline(always)]
    fn scan_tuples(
        &mut self,
        features: &FeatureRange,
        group_by_feature: &[FeatureRange],
        strength: usize,
        scope: ScanScope,
    ) -> ControlFlow<()> {
        let CoverageScanner { within, prefix, .. } = &mut *self.scanner;
        let group = |feature: Feature| &group_by_feature[(feature - features.start) as usize];
        let first = scope.part.map(|part| features.start + part as Feature);
        let (mut start, mut length) = (features.clone(), strength);
        match scope.containing.or(first) {
            None => {}
            Some(fixed) if !features.contains(&fixed) => return ControlFlow::Continue(()),
            Some(fixed) if first.is_some() || length == 1 => start = fixed..fixed + 1,
            Some(fixed) => {
                let fixed_group = group(fixed);
                to_word_range(fixed_group)
                    .for_each(|word| within[word] &= !build_range_mask(word, fixed_group));
                prefix.push(fixed);
                length -= 1;
            }
        }
        self.scan_product(start, length, |_, last| group(last).end..features.end)
    }

    #[inline(always)]
    fn scan_blocks(
        &mut self,
        blocks: &ProductBlocks,
        blocks_by_feature: &JaggedArray<u32>,
        scope: ScanScope,
    ) -> ControlFlow<()> {
        let members = scope.containing.map(|fixed| &blocks_by_feature[fixed as usize]);
        let indices = match (members, scope.part) {
            (Some(members), _) => 0..members.len(),
            (None, Some(block)) => block..block + 1,
            (None, None) => 0..blocks.len(),
        };
        self.scanner.prefix.extend(scope.containing);
        for index in indices {
            let ranges = &blocks[members.map_or(index, |members| members[index] as usize)];
            self.scanner.work += 6;
            if ranges[0].len() == 1 && !self.scanner.within.has_bit(ranges[0].start) {
                continue;
            }
            // The feature in `scope.containing` is already in the prefix and replaces its range.
            let position = |fixed| ranges.iter().position(|range| range.contains(&fixed));
            let skipped = scope.containing.and_then(position).unwrap_or(ranges.len());
            let range =
                |position: usize| ranges[position + usize::from(position >= skipped)].clone();
            match ranges.len() - usize::from(scope.containing.is_some()) {
                0 => {
                    let fixed = self.scanner.prefix.remove(0);
                    self.scan_product(fixed..fixed + 1, 1, |position, _| range(position))?;
                    self.scanner.prefix.push(fixed);
                }
                length => self.scan_product(range(0), length, |position, _| range(position))?,
            }
        }
        ControlFlow::Continue(())
    }

    /// Counts the entities that extend the prefix by `length` features. The first comes from
    /// `choices`, and each later one from `get_next_range(position, previous_feature)`.
    #[inline(always)]
    fn scan_product(
        &mut self,
        mut choices: FeatureRange,
        length: usize,
        get_next_range: impl Fn(usize, Feature) -> FeatureRange,
    ) -> ControlFlow<()> {
        let CoverageScanner { within, prefix, ends, counter, work } = &mut *self.scanner;
        ends.clear();
        loop {
            if ends.len() + 1 == length {
                counter.count_entities(
                    self.matrix,
                    prefix,
                    (&choices, within),
                    work,
                    &mut self.visit,
                )?;
            } else if let Some(feature) = within.find_first_in(&choices) {
                // The innermost levels are too short to justify the cost of a check.
                if length - ends.len() > 3 {
                    check_interrupt();
                }
                prefix.push(feature);
                ends.push(choices.end);
                choices = get_next_range(ends.len(), feature);
                *work += 6;
                continue;
            }
            let Some(end) = ends.pop() else { return ControlFlow::Continue(()) };
            choices = prefix.pop().expect("each end has its feature") + 1..end;
        }
    }
}
