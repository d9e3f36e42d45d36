//! Compares the suites of tiny models with the results of an exhaustive search.

use fastrand::Rng;
use itertools::Itertools;

use super::case::{EntityKey, RandomCase};
use super::checker::SuiteChecker;
use super::generate;
use super::runner::ModelRunner;

#[test]
fn lower_bound_is_sound_and_default_run_is_optimal() {
    let (mut model_count, mut optimal_count) = (0, 0);
    for case in generate_cases(150) {
        let suite = ModelRunner::new(&case).construct_with_command("");
        SuiteChecker::new(&case, &suite).assert_complete(&suite, 1);
        let optimum = find_optimal_size(&case.tests, suite.tests.len());
        assert!(suite.lower_bound <= optimum, "{case}");
        model_count += 1;
        optimal_count += usize::from(suite.tests.len() == optimum);
    }
    assert!(optimal_count * 100 >= model_count * 95, "{optimal_count} of {model_count}");
}

#[test]
fn tests_are_sorted_by_coverage_gain() {
    for case in generate_cases(40) {
        let suite = ModelRunner::new(&case).construct_with_command("--fast --engine greedy");
        let checker = SuiteChecker::new(&case, &suite);
        let covered =
            |size| checker.collect_entities(&suite.tests[..size], "").iter().unique().count();
        let totals = (0..=suite.tests.len()).map(covered);
        let gains =
            totals.tuple_windows().map(|(previous, current)| current - previous).collect_vec();
        assert!(gains.is_sorted_by(|earlier, later| earlier >= later), "{gains:?}\n{case}");
    }
}

#[test]
fn max_tests_two_selects_the_best_pair() {
    for case in generate_cases(8) {
        let pairs = case.tests.iter().cartesian_product(&case.tests);
        let best = pairs.map(|(first, second)| first.iter().chain(second).unique().count()).max();
        let suite = ModelRunner::new(&case).construct_with_command("--max-tests 2");
        assert_eq!(Some(suite.entities.covered), best, "{case}");
    }
}

fn generate_cases(count: usize) -> impl Iterator<Item = RandomCase> {
    let cases = (0..).map(|seed| generate::generate_tiny_case(&mut Rng::with_seed(seed)));
    cases.filter(|case| !case.is_empty()).take(count)
}

/// Returns the size of the smallest complete suite, or `limit` if that is smaller.
fn find_optimal_size(tests: &[Vec<EntityKey>], limit: usize) -> usize {
    let get_covering_tests = |entity: &EntityKey| {
        tests
            .iter()
            .positions(|test| test.contains(entity))
            .fold(0u64, |bits, index| bits | 1 << index)
    };
    let uncovered = tests.iter().flatten().unique().map(get_covering_tests).unique().collect_vec();
    (1..limit).find(|&size| can_cover(&uncovered, size)).unwrap_or(limit)
}

/// Returns `true` if `size` tests can cover `uncovered`, which has a bit set of tests for each
/// entity.
fn can_cover(uncovered: &[u64], size: usize) -> bool {
    let by_rarity = uncovered.iter().copied().sorted_by_key(|set| set.count_ones()).collect_vec();
    let Some(&rarest) = by_rarity.first() else { return true };
    let mut used_tests = 0;
    let disjoint = by_rarity
        .iter()
        .filter(|&&set| (set & used_tests == 0).then(|| used_tests |= set).is_some());
    let mut tried_tests = 0;
    disjoint.count() <= size
        && (0..64).filter(|index| rarest >> index & 1 == 1).any(|index| {
            let rest =
                uncovered.iter().filter(|&set| set >> index & 1 == 0).map(|set| set & !tried_tests);
            let is_covered = can_cover(&rest.collect_vec(), size - 1);
            tried_tests |= 1 << index;
            is_covered
        })
}
