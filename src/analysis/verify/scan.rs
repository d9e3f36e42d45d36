//! Scans the entities of a partition, one word of last features at a time.

use std::ops::ControlFlow;

use super::entity_word::{EntityWord, EntityWordSink};
use super::matrix::SuiteMatrix;
use super::pairs::PairScanner;
use super::partitions::{EntityProduct, Partition, Partitions};
use crate::base::bits::{build_range_mask, iter_word_ones, to_word_range};
use crate::base::call_context::check_interrupt;
use crate::base::stack::run_recursive_step;
use crate::problem::Feature;

pub struct PartitionScanner<'a> {
    /// The number of entities scanned so far.
    pub examined_count: u64,
    matrix: &'a SuiteMatrix<'a>,
    partitions: &'a Partitions<'a>,
    skips_covered: bool,
    block: usize,
    prefix: Vec<Feature>,
    /// Reusable buffers for bit sets of tests.
    buffers: Vec<Vec<u64>>,
    pairs: PairScanner,
}

impl<'a> PartitionScanner<'a> {
    pub fn new(matrix: &'a SuiteMatrix, partitions: &'a Partitions) -> Self {
        let (prefix, buffers, pairs) = Default::default();
        Self {
            examined_count: 0,
            matrix,
            partitions,
            skips_covered: false,
            block: 0,
            prefix,
            buffers,
            pairs,
        }
    }

    /// Passes each batch with an uncovered entity to `sink`.
    pub fn scan_uncovered(
        &mut self,
        partition: &Partition,
        sink: &mut EntityWordSink,
    ) -> ControlFlow<()> {
        self.skips_covered = true;
        self.scan_partition(partition, sink)
    }

    /// Passes every batch to `sink`, in order.
    pub fn scan_all(
        &mut self,
        partition: &Partition,
        sink: &mut EntityWordSink,
    ) -> ControlFlow<()> {
        self.skips_covered = false;
        self.scan_partition(partition, sink)
    }

    fn scan_partition(
        &mut self,
        partition: &Partition,
        sink: &mut EntityWordSink,
    ) -> ControlFlow<()> {
        let all_tests = &self.matrix.all_tests;
        for (block, product) in self.partitions.iter_products(partition) {
            self.block = block;
            self.prefix.clear();
            if product.count_features() == 0 {
                let uncovered = self.matrix.tests.len() < self.matrix.index;
                self.emit_batch(None, 1, uncovered.into(), sink)?;
            } else {
                self.scan_extensions(&product, [all_tests, all_tests], sink)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Scans the entities that extend `self.prefix`. The intersection of `sets` is the set of tests
    /// that contain the prefix.
    fn scan_extensions(
        &mut self,
        product: &EntityProduct,
        sets: [&[u64]; 2],
        sink: &mut EntityWordSink,
    ) -> ControlFlow<()> {
        let matrix = self.matrix;
        let candidates = product.get_candidates(&self.prefix);
        let remaining_count = product.count_features() - self.prefix.len();
        if let EntityProduct::Tuples { groups, .. } = product
            && remaining_count == 2
            && self.skips_covered
            && matrix.index == 1
        {
            let prefix = &mut self.prefix;
            self.examined_count +=
                self.pairs.scan_uncovered(matrix, groups, prefix, candidates, sets, sink)?;
            return ControlFlow::Continue(());
        }

        let mut tests = self.buffers.pop().unwrap_or_default();
        tests.clear();
        tests.extend(sets[0].iter().zip(sets[1]).map(|(left, right)| left & right));
        if remaining_count == 1 {
            for word in to_word_range(&candidates) {
                let entities = build_range_mask(word, &candidates);
                let uncovered = iter_word_ones(word, entities)
                    .filter(|&last| {
                        !has_common_members(&tests, matrix.get_covering_set(last), matrix.index)
                    })
                    .fold(0, |set, last| set | 1 << (last % 64));
                self.emit_batch(Some(word), entities, uncovered, sink)?;
            }
        } else {
            check_interrupt();
            // An entity can have thousands of features, and each is one level of this recursion.
            run_recursive_step(|| {
                for feature in candidates {
                    self.prefix.push(feature);
                    self.scan_extensions(
                        product,
                        [&tests, matrix.get_covering_set(feature)],
                        sink,
                    )?;
                    self.prefix.pop();
                }
                ControlFlow::Continue(())
            })?;
        }
        self.buffers.push(tests);
        ControlFlow::Continue(())
    }

    fn emit_batch(
        &mut self,
        word: Option<usize>,
        entities: u64,
        uncovered: u64,
        sink: &mut EntityWordSink,
    ) -> ControlFlow<()> {
        self.examined_count += u64::from(entities.count_ones());
        if self.skips_covered && uncovered == 0 {
            return ControlFlow::Continue(());
        }
        sink(&EntityWord { block: self.block, prefix: &self.prefix, word, entities, uncovered })
    }
}

/// Returns whether the bit sets `left` and `right` have at least `min_count` members in common.
#[inline]
fn has_common_members(left: &[u64], right: &[u64], min_count: usize) -> bool {
    let mut common_count = 0;
    left.iter()
        .zip(right)
        .map(|(left, right)| left & right)
        .filter(|&intersection| intersection != 0)
        .any(|intersection| {
            common_count += intersection.count_ones() as usize;
            common_count >= min_count
        })
}
