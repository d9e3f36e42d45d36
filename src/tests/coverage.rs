//! Compares both coverage counters with a naive count over each entity and test.

use std::collections::HashMap;
use std::ops::ControlFlow;

use crate::analysis::verify::{self, Counts, EntityStatus, MAX_LISTED_ENTITIES};
use crate::base::bits::BitSlice;
use crate::generate::cover::{CoverageMatrix, CoverageScanner, EntityIndex, ScanScope};
use crate::grounding::ground;
use crate::problem::{
    Entity, EntityFamily, FamilyShape, Feature, FeatureRange, Problem, ProductBlocks,
    TestAssignment,
};
use crate::solver::testability::TestabilityChecker;
use itertools::Itertools;

#[test]
fn every_status_agrees_with_a_naive_count() {
    let mut statuses = Vec::new();
    for seed in 0..80 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let problem = generate_problem(random);
        let tests = generate_tests(&problem, random);
        let index = if problem.feature_count < 30 { random.usize(1..4) } else { 1 };
        let expected = list_entities(&problem).into_iter().map(|entity| {
            let status = compute_status(&problem, &tests, &entity.features, index);
            (entity, status)
        });
        let expected: HashMap<Entity, EntityStatus> = expected.collect();

        let mut visited = HashMap::new();
        let checker = &mut TestabilityChecker::new(&problem);
        let _ = verify::visit_entities(&problem, &tests, checker, index, |entity, status| {
            assert_eq!(visited.insert(entity.clone(), status), None, "seed {seed}");
            ControlFlow::Continue(())
        });
        assert!(visited == expected, "seed {seed}");

        let coverage = verify::measure_coverage(
            &problem,
            &tests,
            &mut TestabilityChecker::new(&problem),
            index,
        );
        for (criterion, counts) in coverage.criteria.iter().enumerate() {
            let of_criterion = expected.iter().filter(|(entity, _)| entity.family % 2 == criterion);
            let count = |status| {
                of_criterion.clone().filter(|&(_, &actual)| actual == status).count() as u64
            };
            let (covered, untestable) =
                (count(EntityStatus::Covered), count(EntityStatus::Untestable));
            let testable = covered + count(EntityStatus::Missing);
            assert_eq!(*counts, Counts { testable, covered, untestable, undecided: 0 }, "{seed}");
        }
        let lists = [
            (EntityStatus::Missing, coverage.missing),
            (EntityStatus::Untestable, coverage.untestable),
        ];
        for (status, listed) in lists {
            let all = expected.values().filter(|&&actual| actual == status).count();
            assert_eq!(listed.iter().unique().count(), all.min(MAX_LISTED_ENTITIES), "seed {seed}");
            assert!(listed.iter().all(|entity| expected[entity] == status), "seed {seed}");
        }
        statuses.extend(expected.into_values());
    }
    for status in [EntityStatus::Covered, EntityStatus::Missing, EntityStatus::Untestable] {
        assert!(statuses.iter().filter(|&&actual| actual == status).count() > 1000);
    }
}

#[test]
fn one_missing_tuple_is_found_among_many_tests() {
    let problem = ground::build_array_problem(&[7, 6, 5, 9, 8], 4).unwrap();
    let columns = problem.layout.columns.iter().map(|column| column.features.clone());
    let gap = [3, 9, 20, 30];
    let all = columns.multi_cartesian_product().map(|features| create_test(&problem, &features));
    let tests = all.filter(|test| !test.has_all_features(&gap)).collect_vec();
    let coverage =
        verify::measure_coverage(&problem, &tests, &mut TestabilityChecker::new(&problem), 1);
    assert_eq!(coverage.missing, [Entity { family: 0, block: 0, features: gap.to_vec() }]);
}

#[test]
fn verification_agrees_with_naive_count_at_every_boundary() {
    for_each_boundary(|problem, tests| {
        let is_covered =
            |entity: &&Entity| tests.iter().any(|test| test.has_all_features(&entity.features));
        let entities = list_entities(problem);
        let (testable, covered) = (entities.len(), entities.iter().filter(is_covered).count());
        let found =
            verify::measure_coverage(problem, tests, &mut TestabilityChecker::new(problem), 1)
                .sum_counts();
        assert_eq!((found.testable, found.covered), (testable as u64, covered as u64));
    });
}

#[test]
fn coverage_scanner_agrees_with_naive_count_at_every_boundary() {
    for_each_boundary(|problem, tests| {
        let (entity_index, matrix) =
            (EntityIndex::new(problem), CoverageMatrix::new(problem.feature_count, 1, tests));
        let (last, row) = (tests.len() - 1, &tests[tests.len() - 1].bits[..]);
        let containing = row.iter_ones_in(0..problem.feature_count as Feature).last();
        let single_test = ScanScope {
            within: Some(row),
            excluded_slot: Some(last),
            includes_tight: true,
            ..ScanScope::default()
        };
        let all = ScanScope::default();
        for scope in [
            all,
            ScanScope { includes_tight: true, containing, ..all },
            single_test,
            ScanScope { containing, ..single_test },
        ] {
            let counted = &tests[..scope.excluded_slot.unwrap_or(tests.len())];
            let expected =
                list_entities(problem).into_iter().filter_map(|Entity { features, .. }| {
                    let is_within =
                        scope.within.is_none() || tests[last].has_all_features(&features);
                    let is_containing =
                        scope.containing.is_none_or(|fixed| features.contains(&fixed));
                    let covering_count = counted
                        .iter()
                        .filter(|test| test.has_all_features(&features))
                        .take(2)
                        .count();
                    let is_shown = is_within
                        && is_containing
                        && covering_count <= usize::from(scope.includes_tight);
                    is_shown.then(|| (features.into_iter().sorted().collect_vec(), covering_count))
                });
            let mut found = Vec::new();
            CoverageScanner::default().scan(&entity_index, &matrix, scope, |batch| {
                found.extend(
                    batch.decode_entities(batch.undercovered).map(|entity| (entity.to_vec(), 0)),
                );
                for entity in batch.decode_entities(batch.tight) {
                    let covering_tests =
                        batch.covering_slots.iter().map(|&slot| &tests[slot as usize]);
                    found.push((
                        entity.to_vec(),
                        covering_tests.filter(|test| test.has_all_features(&entity)).count(),
                    ));
                }
                true
            });
            assert!(found.into_iter().sorted().eq(expected.sorted()));
        }
    });
}

/// Calls `check` with feature and test counts on both sides of word and vector boundaries.
fn for_each_boundary(check: impl Fn(&Problem, &[TestAssignment])) {
    let around = |ends: [usize; 4]| ends.into_iter().flat_map(|end| end - 1..=end + 1);
    let (features, tests) = (around([64, 128, 192, 256]), around([64, 128, 256, 512]));
    let mut random = fastrand::Rng::with_seed(0);
    for (features, tests) in features.map(|count| (count, 40)).chain(tests.map(|count| (70, count)))
    {
        let wide = (features - 5) / 2;
        let mut problem =
            ground::build_array_problem(&[2, wide, 3, features - 5 - wide], 2).unwrap();
        let tests = (0..tests).map(|_| generate_test(&problem, &mut random)).collect_vec();
        let groups =
            problem.layout.columns.iter().map(|column| column.features.clone()).collect_vec();
        let blocks = FamilyShape::Blocks(groups.iter().cloned().combinations(2).collect());
        let tuples = |strength| FamilyShape::Tuples { groups: groups.clone(), strength };
        for shape in [tuples(2), tuples(3), blocks] {
            problem.families[0].shape = shape;
            check(&problem, &tests);
        }
    }
}

/// Returns unconstrained columns, with families whose ranges need not align with the columns.
fn generate_problem(random: &mut fastrand::Rng) -> Problem {
    let (columns, largest) = [(3, 3), (7, 4), (24, 6), (100, 7), (4, 150)][random.usize(..5)];
    let levels = (0..columns).map(|_| random.usize(1..=largest)).collect_vec();
    let mut problem = ground::build_array_problem(&levels, 2).unwrap();
    let features = problem.feature_count as Feature;
    let longest = [(12, 5), (24, 4), (50, 3)].iter().find(|(limit, _)| features <= *limit);
    let longest = longest.map_or(2, |&(_, length)| length);
    let ranges = |random: &mut fastrand::Rng, count: usize| -> Vec<FeatureRange> {
        let cuts = (0..=count).map(|_| random.u32(..=features)).sorted();
        cuts.tuple_windows().map(|(start, end)| start..end).collect()
    };
    let names = problem.families[0].namer.clone();
    let family = |family_index: usize| {
        let (length, count) = (random.usize(..=longest), random.usize(..12));
        let shape = match random.u8(..3) {
            0 => FamilyShape::Tuples { groups: ranges(random, count), strength: length },
            1 => {
                let columns = problem.layout.columns.iter();
                FamilyShape::Tuples {
                    groups: columns.map(|column| column.features.clone()).collect(),
                    strength: length,
                }
            }
            _ => {
                let mut blocks = ProductBlocks::default();
                (0..3).for_each(|_| blocks.push(ranges(random, length).into_iter().rev()));
                FamilyShape::Blocks(blocks)
            }
        };
        EntityFamily {
            criterion: family_index % 2,
            shape,
            namer: names.clone(),
            is_supplementary: false,
        }
    };
    problem.families = (0..2).map(family).collect();
    problem.criteria = vec!["one".into(), "other".into()];
    problem
}

fn generate_tests(problem: &Problem, random: &mut fastrand::Rng) -> Vec<TestAssignment> {
    let limit = if problem.feature_count < 60 { 5 } else { 3 };
    let count = [0, 5, 30, 65, 200][random.usize(..limit)];
    (0..count).map(|_| generate_test(problem, random)).collect()
}

fn generate_test(problem: &Problem, random: &mut fastrand::Rng) -> TestAssignment {
    let picks = problem.layout.columns.iter().map(|column| random.u32(column.features.clone()));
    create_test(problem, &picks.collect_vec())
}

fn create_test(problem: &Problem, features: &[Feature]) -> TestAssignment {
    let mut test = problem.initial_test.clone();
    (0..problem.feature_count as Feature).for_each(|feature| test.bits.remove(feature));
    features.iter().for_each(|&feature| test.bits.insert(feature));
    test
}

fn list_entities(problem: &Problem) -> Vec<Entity> {
    let mut entities = Vec::new();
    for (family, EntityFamily { shape, .. }) in problem.families.iter().enumerate() {
        let products: Vec<(usize, Vec<FeatureRange>)> = match shape {
            FamilyShape::Blocks(blocks) => blocks.iter().map(<[_]>::to_vec).enumerate().collect(),
            FamilyShape::Tuples { groups, strength } => {
                groups.iter().cloned().combinations(*strength).map(|ranges| (0, ranges)).collect()
            }
        };
        for (block, ranges) in products {
            let tuples = ranges.into_iter().multi_cartesian_product();
            entities.extend(tuples.map(|features| Entity { family, block, features }));
        }
    }
    entities
}

fn compute_status(
    problem: &Problem,
    tests: &[TestAssignment],
    features: &[Feature],
    index: usize,
) -> EntityStatus {
    let completion_counts = problem.layout.columns.iter().map(|column| {
        match features.iter().filter(|feature| column.features.contains(feature)).count() {
            0 => column.features.len(),
            fixed => usize::from(fixed == 1),
        }
    });
    let needed = completion_counts
        .fold(1, |completion_counts, factor| index.min(completion_counts * factor));
    let covering_count =
        tests.iter().filter(|test| test.has_all_features(features)).unique().take(needed).count();
    match needed {
        0 => EntityStatus::Untestable,
        _ if covering_count == needed => EntityStatus::Covered,
        _ => EntityStatus::Missing,
    }
}
