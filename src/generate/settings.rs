//! The settings of a construction, and the monitor that observes and stops it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::base::formatting::format_count;
use crate::problem::{Assumption, TestAssignment};

/// The parameters of a construction. Start from the default and set fields.
#[derive(Debug, Clone)]
pub struct Settings {
    /// The engine that constructs the initial suite.
    pub engine: Engine,
    /// The budget for minimising the initial suite.
    pub effort: Effort,
    /// The random seed. Without a time limit, equal models and settings give equal suites.
    pub seed: u64,
    /// Each test is optimised for a random sample of this many uncovered entities.
    pub max_entities: Option<usize>,
    /// The approximate number of uncovered entities that are listed and checked at a time.
    pub coverage_max_entities: Option<usize>,
    /// clingo's time limit per test, for [`Engine::Asp`] only. The default is a conflict limit.
    pub step_time_limit: Option<Duration>,
    /// The seed tests, which start the suite in this order.
    pub(crate) seed_tests: Vec<SeedTest>,
    /// The maximum suite size. Coverage is maximised within it.
    pub max_tests: Option<usize>,
    /// The number of distinct tests that must cover each entity.
    pub index: usize,
    /// Whether to find the don't-care cells, which can take any value.
    pub dont_care: bool,
    /// The work budget of the minimizer without a time limit, if it is not the default.
    pub(crate) work_budget: Option<u64>,
    /// One weight per feature, or empty. They determine the values of the free cells of the final
    /// suite.
    pub(crate) weights: Vec<u32>,
}

/// An algorithm that constructs the initial suite.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Engine {
    /// Selects an engine from the structure of the model.
    #[default]
    Auto,
    /// Constructs one test at a time, with clingo's optimiser.
    Asp,
    /// Constructs one test at a time, with a native search.
    Greedy,
    /// Constructs one column at a time. It applies to standard covering arrays.
    Mfipog,
    /// Uses covering perfect hash families. It applies to covering arrays without constraints.
    Cphf,
}

/// The budget for minimising the initial suite.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Effort {
    /// The initial suite is not minimised.
    Fast,
    /// A fixed number of search steps, so that the result is reproducible.
    #[default]
    Counted,
    /// Minimise until this deadline.
    Until(Instant),
}

/// A test that the suite must contain. Features that `fixed` does not constrain may change.
#[derive(Debug, Clone)]
pub struct SeedTest {
    pub test: TestAssignment,
    pub fixed_assumptions: Vec<Assumption>,
}

/// Receives the progress of a construction, and can stop it.
#[derive(Default)]
pub struct Monitor {
    /// The stop flag. Once it is set, the construction returns the best suite so far.
    pub stop: Arc<AtomicBool>,
    /// A callback that receives each progress update, from any thread.
    pub on_progress: Option<Box<dyn Fn(Progress) + Send + Sync>>,
}

/// The current state of a construction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// The initial suite is being constructed.
    Covering {
        /// The number of tests so far.
        tests: usize,
        /// The number of entities that those tests cover.
        covered: u64,
        /// The number of all entities, including untestable ones.
        entities: u64,
    },
    /// A complete suite exists, and is returned if the construction is stopped.
    Complete {
        /// The size of the best suite so far.
        tests: usize,
        /// A lower bound on the size of a complete suite.
        lower_bound: usize,
    },
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            engine: Engine::Auto,
            effort: Effort::Counted,
            seed: 0,
            max_entities: None,
            coverage_max_entities: None,
            step_time_limit: None,
            seed_tests: Vec::new(),
            max_tests: None,
            index: 1,
            dont_care: false,
            work_budget: None,
            weights: Vec::new(),
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Covering { tests, covered, entities } => {
                write!(
                    formatter,
                    "{covered} of {entities} entities in {}",
                    format_count(tests, "test")
                )
            }
            Self::Complete { tests, lower_bound } => {
                write!(formatter, "{}, lower bound {lower_bound}", format_count(tests, "test"))
            }
        }
    }
}

impl Monitor {
    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    pub(crate) fn report_progress(&self, progress: Progress) {
        self.on_progress.iter().for_each(|listener| listener(progress));
    }
}
