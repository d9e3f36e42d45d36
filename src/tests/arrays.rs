//! Checks the covering array engines against a naive count and against known sizes.

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;

use crate::analysis::verify::{self, CoverageCertificate};
use crate::generate::construct::{self, cphf};
use crate::generate::settings::{Effort, Engine, Monitor, Settings};
use crate::grounding::ground;
use crate::problem::{Column, Problem, TestAssignment};
use itertools::Itertools;

use super::fipog::construct_with_fipog;
use super::support::build_problem;

#[test]
fn random_arrays_are_complete_by_naive_count() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let strength = random.usize(1..=4);
        let max_level = random.usize(1..=[0, 40, 17, 9, 4][strength]);
        let columns = random.usize(strength..=[0, 9, 40, 11, 8][strength]);
        let level = |_| if random.bool() { max_level } else { random.usize(1..=max_level) };
        let levels = (0..columns).map(level).collect_vec();
        for engine in [Engine::Mfipog, Engine::Cphf] {
            let settings = Settings { seed: random.u64(..), ..create_fast_settings(engine) };
            let rows = construct_rows(&levels, strength, &settings);
            assert!(
                covers_all_tuples(&levels, strength, &rows),
                "{levels:?} {strength} {settings:?}"
            );
        }
    }
}

#[test]
fn mfipog_size_is_close_to_scalar_fipog_size() {
    let mixed = vec![7, 6, 6, 5, 4, 4, 3, 3, 3, 2, 2];
    for (levels, strength) in [(vec![2; 20], 4), (vec![4; 14], 3), (vec![9; 25], 2), (mixed, 3)] {
        let reference = construct_with_fipog(&levels, strength);
        let filled = reference.iter().map(|row| row.iter().map(|cell| cell.unwrap_or(0)).collect());
        assert!(covers_all_tuples(&levels, strength, &filled.collect_vec()));
        let size = construct_rows(&levels, strength, &create_fast_settings(Engine::Mfipog)).len();
        assert!(size * 100 <= reference.len() * 105, "{levels:?}: {size}, {}", reference.len());
    }
}

#[test]
fn pipelined_array_is_independent_of_thread_count() {
    // With mixed levels, the vertical step assigns cells in rows that the next column has already
    // scored.
    for levels in [vec![5; 30], vec![14, 13, 12, 11, 9, 8, 7, 5, 5, 3, 2, 2]] {
        let construct_with_threads = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| construct_rows(&levels, 3, &create_fast_settings(Engine::Mfipog)))
        };
        assert!(
            construct_with_threads(1) == construct_with_threads(3)
                && covers_all_tuples(&levels, 3, &construct_with_threads(4))
        );
    }
}

#[test]
fn narrow_columns_add_no_test_to_the_combinations_of_the_wide_ones() {
    for levels in [[20, 15, 12, 9, 6, 4, 2, 2, 2], [16, 13, 11, 8, 6, 4, 2, 2, 2]] {
        let rows = construct_rows(&levels, 3, &create_fast_settings(Engine::Mfipog));
        assert_eq!(rows.len(), levels[..3].iter().product::<usize>());
        assert!(covers_all_tuples(&levels, 3, &rows));
    }
}

#[test]
fn mutually_exclusive_options_give_about_the_size_of_one_large_option() {
    // Two groups of twelve alternatives each, declared after many unconstrained options.
    let problem = build_problem(
        "option(free(1..40), (no; yes)). option(pick(1..2, 1..12), (no; yes)).
         :- G = 1..2, not 1 { option(pick(G, A), yes) : A = 1..12 } 1.",
    );
    let construction = construct::construct_suite(
        &problem.unwrap(),
        &create_fast_settings(Engine::Mfipog),
        &Monitor::default(),
    );
    let construction = construction.unwrap();
    assert!(
        construction.coverage.is_complete() && construction.tests.len() <= 150,
        "{}",
        construction.tests.len()
    );
}

#[test]
fn higher_weight_value_is_preferred_in_ties_and_unassigned_cells() {
    let mut weights = vec![1; 22];
    weights[21] = 20;
    let rows = construct_rows(
        &[10, 10, 2],
        2,
        &Settings { weights, ..create_fast_settings(Engine::Auto) },
    );
    assert_eq!(rows.len(), 100);
    assert!(rows.iter().filter(|row| row[2] == 1).count() > 70);
}

#[test]
fn algebraic_arrays_reach_known_sizes() {
    let cases = [
        // Orthogonal arrays over prime and extension fields, and sums over any alphabet.
        (7, 8, 2, 49),
        (9, 10, 3, 729),
        (8, 10, 3, 512),
        (4, 5, 3, 64),
        (6, 4, 3, 216),
        // Kleitman and Spencer: the largest column count for a size, and one more.
        (2, 35, 2, 8),
        (2, 36, 2, 9),
        // Paley matrices: plain, doubled, squared and mirrored.
        (2, 11, 3, 12),
        (2, 20, 3, 18),
        (2, 70, 3, 34),
        (2, 12, 4, 24),
        (2, 34, 4, 67),
        (2, 20, 5, 136),
        // Products of orthogonal arrays, and two and three rows from Singer cycles.
        (5, 35, 2, 45),
        (4, 21, 3, 127),
        (5, 31, 3, 249),
        (5, 13, 4, 1873),
    ];
    for (level, columns, strength, size) in cases {
        let levels = vec![level; columns];
        let rows = construct_rows(&levels, strength, &create_fast_settings(Engine::Cphf));
        assert!(rows.len() <= size, "{level}^{columns}: {}", rows.len());
        assert!(covers_all_tuples(&levels, strength, &rows), "{level}^{columns}");
    }
    // The engine does not check the three-row construction, so verify it on more fields.
    for order in [7usize, 9] {
        let problem =
            ground::build_array_problem(&vec![order; (order * order).div_ceil(2)], 4).unwrap();
        let (tests, certificate) = construct_certified_array(&problem);
        assert!(tests.len() <= 3 * order.pow(4) - 2);
        assert!(verify::verify_certificate(&problem, &tests, &certificate).is_some());
    }
}

#[test]
fn auto_engine_selects_smaller_array() {
    for (levels, strength) in [(vec![5; 20], 3), (vec![2; 20], 3), (vec![9, 3, 3, 2, 2, 2], 2)] {
        let size = |engine| construct_rows(&levels, strength, &create_fast_settings(engine)).len();
        assert_eq!(size(Engine::Auto), size(Engine::Mfipog).min(size(Engine::Cphf)));
    }
}

#[test]
fn corrupted_certificate_is_rejected() {
    let problem = ground::build_array_problem(&[4; 12], 3).unwrap();
    let (tests, certificate) = construct_certified_array(&problem);
    let coverage = verify::verify_certificate(&problem, &tests, &certificate).unwrap();
    assert_eq!(coverage.sum_counts().covered, 220 * 64);

    let is_rejected = |corrupt: &dyn Fn(&mut Vec<TestAssignment>, &mut CoverageCertificate)| {
        let (mut tests, mut certificate) = (tests.clone(), certificate.clone());
        corrupt(&mut tests, &mut certificate);
        verify::verify_certificate(&problem, &tests, &certificate).is_none()
    };
    assert!(is_rejected(&|tests, _| _ = tests.pop()));
    assert!(is_rejected(&|tests, _| tests[40] = tests[41].clone()));
    assert!(is_rejected(&|_, certificate| certificate.blocks[0].vectors[4] ^= 1));
    assert!(is_rejected(&|_, certificate| certificate.blocks[1].tests[9] = None));
    assert!(is_rejected(&|_, certificate| certificate.symbols[0] = 0));
    assert!(is_rejected(&|_, certificate| certificate.products[2 * 4 + 2] = 0));
    // A single block is a correct expansion, but leaves some column sets dependent.
    assert!(is_rejected(&|tests, certificate| {
        certificate.blocks.truncate(1);
        tests.truncate(64);
    }));
}

fn create_fast_settings(engine: Engine) -> Settings {
    Settings { engine, effort: Effort::Fast, ..Settings::default() }
}

fn construct_certified_array(problem: &Problem) -> (Vec<TestAssignment>, CoverageCertificate) {
    let array = cphf::construct_array(problem, Effort::Fast, 0, &AtomicBool::new(false)).unwrap();
    (array.tests, array.certificate.unwrap())
}

fn construct_rows(levels: &[usize], strength: usize, settings: &Settings) -> Vec<Vec<usize>> {
    let problem = ground::build_array_problem(levels, strength).unwrap();
    let construction = construct::construct_suite(&problem, settings, &Monitor::default()).unwrap();
    assert!(construction.coverage.is_complete());
    let get_value_index =
        |column: &Column, test| (column.find_value(test).unwrap() - column.features.start) as usize;
    let row =
        |test| problem.layout.columns.iter().map(|column| get_value_index(column, test)).collect();
    construction.tests.iter().map(row).collect()
}

fn covers_all_tuples(levels: &[usize], strength: usize, rows: &[Vec<usize>]) -> bool {
    (0..levels.len()).combinations(strength).all(|set| {
        let encode = |row: &Vec<usize>| {
            set.iter().fold(0, |sum, &column| sum * levels[column] + row[column])
        };
        let seen: HashSet<usize> = rows.iter().map(encode).collect();
        seen.len() == set.iter().map(|&column| levels[column]).product::<usize>()
    })
}
