//! Counts or visits all entities of a problem, given a suite.

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::classify::{EntityClassifier, find_excluded};
use super::entity_word::EntityWord;
use super::matrix::SuiteMatrix;
use super::partitions::{Partition, Partitions};
use super::result::{Counts, CoverageResult, EntityStatus, MAX_LISTED_ENTITIES};
use super::scan::PartitionScanner;
use crate::base::bits::iter_word_ones;
use crate::base::call_context::suspend_call;
use crate::problem::{Entity, Problem, TestAssignment};
use crate::solver::testability::TestabilityChecker;

/// Counts the entities that `tests` cover, using only their features. An entity is covered if
/// `index` distinct tests contain it, or if all valid tests that contain it are in `tests`.
pub fn measure_coverage(
    problem: &Problem,
    tests: &[TestAssignment],
    oracle: &mut TestabilityChecker,
    index: usize,
) -> CoverageResult {
    let matrix = SuiteMatrix::new(problem, tests, index);
    let partitions = Partitions::new(problem);
    let exclusions = oracle.exclusions();
    let count_without_solver = |partition: &Partition| {
        let mut scanner = PartitionScanner::new(&matrix, &partitions);
        let mut untestable = 0;
        let flow = scanner.scan_uncovered(partition, &mut |batch| {
            untestable += u64::from(batch.uncovered.count_ones());
            match batch.uncovered & !find_excluded(exclusions, batch) {
                0 => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            }
        });
        let covered = flow.is_continue().then(|| scanner.examined_count - untestable)?;
        Some(Counts { testable: covered, covered, untestable, undecided: 0 })
    };
    // The first partitions of a family of tuples are by far the largest, so each is one task.
    let call = suspend_call();
    let jobs = partitions.items.par_iter().with_max_len(1);
    let partition_counts: Vec<_> =
        jobs.map(|partition| call.run_job(|| count_without_solver(partition))).collect();
    drop(call);

    let mut coverage = CoverageResult::empty(problem);
    let mut classifier = EntityClassifier::new(problem, &matrix, oracle);
    for (partition, counts) in partitions.items.iter().zip(partition_counts) {
        let is_final = |counts: &Counts| {
            counts.untestable == 0 || coverage.untestable.len() == MAX_LISTED_ENTITIES
        };
        let counts = counts.filter(is_final).unwrap_or_else(|| {
            count_partition(
                &mut coverage,
                partition,
                PartitionScanner::new(&matrix, &partitions),
                &mut classifier,
            )
        });
        coverage.criteria[problem.families[partition.family].criterion] += counts;
    }
    coverage
}

/// Calls `visitor` with each entity and its status, in order, until it returns `Break`.
pub fn visit_entities(
    problem: &Problem,
    tests: &[TestAssignment],
    oracle: &mut TestabilityChecker,
    index: usize,
    mut visitor: impl FnMut(&Entity, EntityStatus) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let matrix = SuiteMatrix::new(problem, tests, index);
    let partitions = Partitions::new(problem);
    let mut scanner = PartitionScanner::new(&matrix, &partitions);
    let mut classifier = EntityClassifier::new(problem, &matrix, oracle);
    let mut entity = Entity { family: 0, block: 0, features: Vec::new() };
    partitions.items.iter().try_for_each(|partition| {
        scanner.scan_all(partition, &mut |batch| {
            let classified = classifier.classify_batch(batch);
            (entity.family, entity.block) = (partition.family, batch.block);
            iter_word_ones(0, batch.entities).try_for_each(|bit| {
                entity.features.clear();
                entity.features.extend(batch.decode_features(bit));
                visitor(&entity, classified.get_status(bit))
            })
        })
    })
}

/// Counts the entities of `partition` using the solver, and appends the uncovered ones to the
/// result's lists.
fn count_partition(
    coverage: &mut CoverageResult,
    partition: &Partition,
    mut scanner: PartitionScanner,
    classifier: &mut EntityClassifier,
) -> Counts {
    let mut counts = [0; 3];
    let _ = scanner.scan_uncovered(partition, &mut |batch: &EntityWord| {
        let classified = classifier.classify_batch(batch);
        let sets = [classified.missing, classified.untestable, classified.undecided];
        let lists = [&mut coverage.missing, &mut coverage.untestable, &mut coverage.undecided];
        for ((count, set), list) in counts.iter_mut().zip(sets).zip(lists) {
            *count += u64::from(set.count_ones());
            list.extend(iter_word_ones(0, set).take(MAX_LISTED_ENTITIES - list.len()).map(|bit| {
                Entity {
                    family: partition.family,
                    block: batch.block,
                    features: batch.decode_features(bit).collect(),
                }
            }));
        }
        ControlFlow::Continue(())
    });
    let [missing, untestable, undecided] = counts;
    let testable = scanner.examined_count - untestable - undecided;
    Counts { testable, covered: testable - missing, untestable, undecided }
}
