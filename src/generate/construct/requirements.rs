//! Gives requirements priority over the other entities in a suite of limited size.
//!
//! A separate suite covers only the requirements. Its tests become seed tests, in which just the
//! features of those requirements are fixed.

use itertools::Itertools;

use crate::generate::settings::{Effort, Engine, Monitor, SeedTest, Settings};
use crate::problem::{Assumption, Problem, TestAssignment};

/// Returns the settings for the suite of the requirements. It is minimized unless `monitor` has
/// stopped the run, because a redundant test could displace a requirement.
pub fn build_requirement_settings(settings: &Settings, monitor: &Monitor) -> Settings {
    let Settings { seed, seed_tests, max_tests, index, .. } = settings.clone();
    let engine = Engine::Greedy;
    let effort = if monitor.is_stopped() { Effort::Fast } else { Effort::Counted };
    Settings { engine, effort, seed, seed_tests, max_tests, index, ..Settings::default() }
}

/// Returns `settings` with `tests` as its seed tests. `tests` start with the previous seed tests,
/// and keep the entities of `requirements` that they cover.
pub fn pin_requirements(
    requirements: &Problem,
    tests: Vec<TestAssignment>,
    settings: &Settings,
) -> Settings {
    let create_seed_test = |(slot, test)| {
        let previous: Option<&SeedTest> = settings.seed_tests.get(slot);
        let fixed = previous.map(|previous| previous.fixed_assumptions.clone());
        SeedTest { test, fixed_assumptions: fixed.unwrap_or_default() }
    };
    let mut seed_tests = tests.into_iter().enumerate().map(create_seed_test).collect_vec();
    let blocks = requirements.families.iter().flat_map(|family| family.shape.iter_blocks());
    for entity in blocks.flat_map(|ranges| ranges.into_iter().multi_cartesian_product()) {
        let covering = seed_tests.iter_mut().filter(|seed| seed.test.has_all_features(&entity));
        for seed_test in covering.take(settings.index) {
            seed_test.fixed_assumptions.extend(entity.iter().copied().map(Assumption::from));
        }
    }
    Settings { seed_tests, ..settings.clone() }
}
