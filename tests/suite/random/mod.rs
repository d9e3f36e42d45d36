//! Tests on random models of every kind, whose suites are checked independently of ucit.
//!
//! A seed determines a model, its syntax, the options of `construct` and one additional property.

mod case;
mod checker;
mod clingo;
mod generate;
mod properties;
mod quality;
mod reference_clingo;
mod run_options;
mod runner;
mod sampling;

use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use generate::SeededModel;
use properties::SeedOutcome;

#[test]
fn every_suite_is_valid_and_complete() {
    let read_variable = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let model_count = read_variable("UCIT_RANDOM_MODELS").unwrap_or(1_000) as usize;
    let mut next_seed = read_variable("UCIT_FIRST_SEED").unwrap_or(0);
    reference_clingo::get_process();
    let (seen, mut outcomes) = (Mutex::default(), Vec::new());
    while outcomes.len() < model_count {
        let end = next_seed + (model_count - outcomes.len()).min(5_000) as u64;
        let seeds = Mutex::new(std::mem::replace(&mut next_seed, end)..end);
        let run_worker = || {
            let seeds = std::iter::from_fn(|| seeds.lock().unwrap().next());
            seeds.filter_map(|seed| test_seed(seed, &seen)).collect_vec()
        };
        std::thread::scope(|scope| {
            let workers =
                (0..rayon::current_num_threads()).map(|_| scope.spawn(run_worker)).collect_vec();
            outcomes.extend(workers.into_iter().flat_map(|worker| worker.join().unwrap()));
        });
        println!("{} models, before seed {next_seed}", outcomes.len());
    }
    print_report(&outcomes);
    let seeds = |expected| {
        outcomes.iter().filter(move |entry| entry.2 == expected).map(|entry| entry.1).sorted()
    };
    let failed = seeds(SeedOutcome::Failed).collect_vec();
    assert!(failed.is_empty(), "repeat with UCIT_RANDOM_MODELS=1 UCIT_FIRST_SEED={failed:?}");
    assert!(model_count < 100 || seeds(SeedOutcome::Complete).count() * 5 > model_count * 4);
}

/// Tests the model of `seed`, and returns its kind, `seed` and the outcome, or `None` if it is
/// skipped. `seen` contains the hashes of the models tested so far.
fn test_seed(seed: u64, seen: &Mutex<HashSet<u64>>) -> Option<(&'static str, u64, SeedOutcome)> {
    let (seeded_model, mut rng) = SeededModel::new(seed);
    let case = seeded_model.generate_case(&mut rng);
    // Models without testable entities are frequent, so three in four are skipped.
    let is_skipped = case.is_empty() && !seed.is_multiple_of(4);
    if is_skipped || !seen.lock().unwrap().insert(FxBuildHasher.hash_one(case.to_string())) {
        return None;
    }
    let check = AssertUnwindSafe(|| properties::check_case(&seeded_model, &case, &mut rng));
    let outcome = catch_unwind(check).unwrap_or_else(|_| {
        eprintln!("seed {seed} failed on this {} model:\n{case}", seeded_model.kind);
        SeedOutcome::Failed
    });
    Some((seeded_model.kind, seed, outcome))
}

fn print_report(outcomes: &[(&str, u64, SeedOutcome)]) {
    let mut counts = BTreeMap::<&str, [usize; 3]>::new();
    for &(kind, _, outcome) in outcomes {
        for name in [kind, "total"] {
            counts.entry(name).or_default()[outcome as usize] += 1;
        }
    }
    println!("kind           models complete    empty   failed");
    for (kind, counts) in counts {
        let total_count: usize = counts.iter().sum();
        println!("{kind:12} {total_count:8} {:8}", counts.iter().format(" "));
    }
}
