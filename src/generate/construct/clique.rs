//! A lower bound from a clique of testable entities that are pairwise incompatible.

use itertools::Itertools;

use super::tuning::{
    CLIQUE_CANDIDATES, CLIQUE_PHASE_WORK, CLIQUE_RANDOM_MOVE_PERIOD, CLIQUE_SAMPLE_SIZE,
    CLIQUE_SOLVED_CANDIDATES, CLIQUE_STEPS_PER_CANDIDATE, CLIQUE_TABU_TENURE,
};
use crate::base::bits::{BitSlice, count_words};
use crate::base::call_context::check_interrupt;
use crate::generate::cover::{
    Conjunction, CoverageMatrix, CoverageScanner, EntityIndex, ScanScope,
};
use crate::problem::{Assumption, Problem, SolveResult, TestAssignment, TestDelta};
use crate::solver::testability::TestabilityChecker;

/// Returns the size of the largest clique found by extending `initial_clique`.
pub fn find_clique_size(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    tests: &[TestAssignment],
    initial_clique: Vec<Conjunction>,
) -> usize {
    if problem.is_unconstrained() || initial_clique.len() > CLIQUE_CANDIDATES / 2 {
        return initial_clique.len();
    }
    let mut random = fastrand::Rng::with_seed(0);
    let matrix = CoverageMatrix::new(problem.feature_count, 1, tests);
    let initial_size = initial_clique.len();
    let exclusion_counts = |feature: &u32| {
        checker.get_excluded_features(*feature).iter().map(|word| word.count_ones()).sum::<u32>()
    };
    let exclusion_counts =
        (0..problem.feature_count as u32).map(|feature| exclusion_counts(&feature)).collect_vec();
    // An entity that excludes many features is likely to conflict with many other entities.
    let mut rare = sample_rare_entities(problem, &matrix, &mut random);
    rare.sort_by_cached_key(|entity| {
        let exclusion_count: u32 =
            entity.iter().map(|&feature| exclusion_counts[feature as usize]).sum();
        std::cmp::Reverse(random.u32(..=exclusion_count) + exclusion_count)
    });
    let entities =
        initial_clique.into_iter().chain(rare).unique().take(CLIQUE_CANDIDATES).collect_vec();
    let mut conflicts = find_propagated_conflicts(problem, checker, &entities);
    if entities.len() <= CLIQUE_SOLVED_CANDIDATES {
        add_solved_conflicts(problem, checker, &matrix, &entities, &mut conflicts);
    }
    run_tabu_search(&conflicts, initial_size, tests.len(), &mut random)
}

/// Returns entities that exactly one test covers or, for a small problem, all covered entities.
fn sample_rare_entities(
    problem: &Problem,
    matrix: &CoverageMatrix,
    random: &mut fastrand::Rng,
) -> Vec<Conjunction> {
    let entity_index = EntityIndex::new(problem);
    let mut parts = (0..entity_index.count_parts()).collect_vec();
    random.shuffle(&mut parts);
    let (mut scanner, mut rare) = (CoverageScanner::default(), Vec::new());
    let is_small = problem.count_entities() <= CLIQUE_SAMPLE_SIZE as u128 / 3;
    let empty_matrix = CoverageMatrix::new(problem.feature_count, 1, &[]);
    for part in parts {
        let scope = ScanScope { part: Some(part), includes_tight: true, ..ScanScope::default() };
        scanner.scan(
            &entity_index,
            if is_small { &empty_matrix } else { matrix },
            scope,
            |batch| {
                rare.extend(batch.decode_entities(if is_small {
                    batch.undercovered
                } else {
                    batch.tight
                }));
                rare.len() < CLIQUE_SAMPLE_SIZE
            },
        );
        if scanner.work > CLIQUE_PHASE_WORK || rare.len() >= CLIQUE_SAMPLE_SIZE {
            break;
        }
    }
    rare.retain(|entity| matrix.find_covering_slots(entity).next().is_some());
    rare
}

/// Returns, for each entity, the set of entities that contain a feature which it excludes by unit
/// propagation.
fn find_propagated_conflicts(
    problem: &Problem,
    checker: &TestabilityChecker,
    entities: &[Conjunction],
) -> Vec<Box<[u64]>> {
    let empty: Box<[u64]> = vec![0; count_words(entities.len())].into();

    let mut entities_by_feature = rustc_hash::FxHashMap::<u32, Box<[u64]>>::default();
    for (entity, entity_index) in entities.iter().zip(0..) {
        entity.iter().for_each(|&feature| {
            entities_by_feature.entry(feature).or_insert(empty.clone()).insert(entity_index)
        });
    }
    let sibling_values = problem.build_sibling_values();
    let conflicting = |&feature: &u32| {
        let mut conflicting = empty.clone();
        let sibling_values =
            sibling_values[feature as usize].clone().filter(|&sibling| sibling != feature);
        let excluded = checker.get_excluded_features(feature).iter_ones().chain(sibling_values);
        excluded
            .filter_map(|other| entities_by_feature.get(&other))
            .for_each(|entity_set| conflicting.union_with(entity_set));
        (feature, conflicting)
    };
    let conflicting: rustc_hash::FxHashMap<_, _> =
        entities_by_feature.keys().map(conflicting).collect();
    let conflict_set = |entity: &Conjunction| {
        let mut conflict_set = empty.clone();
        entity.iter().for_each(|feature| conflict_set.union_with(&conflicting[feature]));
        conflict_set
    };
    entities.iter().map(conflict_set).collect()
}

fn add_solved_conflicts(
    problem: &Problem,
    checker: &mut TestabilityChecker,
    matrix: &CoverageMatrix,
    entities: &[Conjunction],
    conflicts: &mut [Box<[u64]>],
) {
    let (solver, mut delta) = (checker.solver_mut(), TestDelta::default());
    let work_limit = solver.get_work_units() + CLIQUE_PHASE_WORK;
    for [first, second] in (0..entities.len()).array_combinations() {
        let union: Conjunction = entities[first].iter().chain(&entities[second]).copied().collect();
        if conflicts[first].has_bit(second as u32)
            || matrix.find_covering_slots(&union).next().is_some()
        {
            continue;
        }
        let assumptions = union.into_iter().map(Assumption::from).collect_vec();
        if let SolveResult::Unsat(_) =
            solver.solve_near(&problem.initial_test, &assumptions, &[], true, &mut delta)
        {
            conflicts[first].insert(second as u32);
            conflicts[second].insert(first as u32);
        }
        if solver.get_work_units() > work_limit {
            return;
        }
    }
}

/// Returns the largest clique size that tabu search reaches from the first `initial_size` entities.
/// Each step adds an entity and removes the members that are not adjacent to it.
fn run_tabu_search(
    conflicts: &[Box<[u64]>],
    initial_size: usize,
    upper_bound: usize,
    random: &mut fastrand::Rng,
) -> usize {
    let entity_count = conflicts.len();
    // For each entity, the number of clique members that it does not conflict with. A member does
    // not conflict with itself.
    let mut non_neighbor_counts = vec![0i32; entity_count];
    let update_counts = |non_neighbor_counts: &mut [i32], member: usize, increment: i32| {
        for (other, non_neighbor_count) in non_neighbor_counts.iter_mut().enumerate() {
            *non_neighbor_count += increment * i32::from(!conflicts[member].has_bit(other as u32));
        }
    };
    let mut clique = (0..initial_size).collect_vec();
    let mut tabu_until = vec![0; entity_count];
    for &member in &clique {
        update_counts(&mut non_neighbor_counts, member, 1);
        tabu_until[member] = usize::MAX;
    }
    let mut best_size = initial_size;
    for step in 0..(CLIQUE_PHASE_WORK as usize / (3 * entity_count.max(1)))
        .min(CLIQUE_STEPS_PER_CANDIDATE * entity_count)
    {
        check_interrupt();
        let non_tabu = (0..entity_count).filter(|&entity| tabu_until[entity] <= step);
        // An occasional random insertion moves the search off a plateau of the objective.
        let candidates = match random.u8(..CLIQUE_RANDOM_MOVE_PERIOD) {
            0 => non_tabu.collect(),
            _ => non_tabu.min_set_by_key(|&entity| non_neighbor_counts[entity]),
        };
        if candidates.is_empty() || best_size >= upper_bound {
            break;
        }
        let added = candidates[random.u32(..candidates.len() as u32) as usize];
        for removed in
            clique.extract_if(.., |&mut removed| !conflicts[added].has_bit(removed as u32))
        {
            update_counts(&mut non_neighbor_counts, removed, -1);
            tabu_until[removed] = step + CLIQUE_TABU_TENURE;
        }
        update_counts(&mut non_neighbor_counts, added, 1);
        tabu_until[added] = usize::MAX;
        clique.push(added);
        best_size = best_size.max(clique.len());
    }
    best_size
}
