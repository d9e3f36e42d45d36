//! The options of one run of `construct`, for the library and for the command line.

use std::fmt;
use std::time::{Duration, Instant};

use fastrand::Rng;
use ucit::{Effort, Engine, Settings};

use super::case::RandomCase;
use super::sampling::SamplingExt;

#[derive(Clone)]
pub struct RandomRunOptions {
    pub settings: Settings,
    pub threads: usize,
    /// The time limit, which overrides `settings.effort`.
    pub time_limit: Option<Duration>,
}

impl RandomRunOptions {
    /// Returns random options that give a deterministic run without don't-care cells.
    pub fn generate(case: &RandomCase, rng: &mut Rng) -> Self {
        let mut engines =
            [Engine::Auto, Engine::Auto, Engine::Auto, Engine::Greedy, Engine::Greedy].to_vec();
        engines.extend(&case.engines);
        let mut settings = Settings::default();
        settings.engine = rng.choose(&engines);
        settings.effort = if rng.is_one_in(5) { Effort::Counted } else { Effort::Fast };
        settings.seed = rng.u64(..1000);
        settings.index = if rng.is_one_in(8) { rng.usize(2..4) } else { 1 };
        if matches!(settings.engine, Engine::Asp | Engine::Greedy) {
            settings.max_entities = rng.is_one_in(4).then(|| rng.usize(1..40));
            settings.coverage_max_entities = rng.is_one_in(4).then(|| rng.usize(1..40));
        }
        Self { settings, threads: rng.choose(&[1, 1, 1, 2, 3, 5]), time_limit: None }
    }

    /// Returns the settings for a run that starts now.
    pub fn build_settings(&self) -> Settings {
        let mut settings = self.settings.clone();
        if let Some(limit) = self.time_limit {
            settings.effort = Effort::Until(Instant::now() + limit);
        }
        settings
    }
}

impl fmt::Display for RandomRunOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { settings, threads, time_limit } = self;
        let engine = format!("{:?}", settings.engine).to_lowercase();
        write!(
            formatter,
            "--engine {engine} --seed {} --index {} --threads {threads}",
            settings.seed, settings.index
        )?;
        let flags = [
            (settings.effort == Effort::Fast && time_limit.is_none()).then(|| "fast".to_owned()),
            time_limit.map(|limit| format!("time-limit {limit:?}")),
            settings.dont_care.then(|| "dont-care".to_owned()),
            settings.max_tests.map(|limit| format!("max-tests {limit}")),
            settings.max_entities.map(|limit| format!("max-entities {limit}")),
            settings.coverage_max_entities.map(|limit| format!("coverage-max-entities {limit}")),
        ];
        flags.into_iter().flatten().try_for_each(|flag| write!(formatter, " --{flag}"))
    }
}
