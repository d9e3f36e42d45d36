//! A language and solver for combinatorial testing.
//!
//! A [`Model`] defines which tests are valid and what they must cover. [`Model::construct`] builds
//! and verifies a small [`Suite`], and [`Model::verify`] checks an existing suite.
//!
//! ```
//! use ucit::{Model, Monitor, Options, Settings, SuiteFormat};
//!
//! let text = "
//!     option(os, (linux; mac)). option(browser, (firefox; safari)). option(tls, (on; off)).
//!     :- option(browser, safari), not option(os, mac).";
//! let model = Model::parse("browsers.ucit", text, &Options::default())?;
//! assert_eq!(model.count_entities().untestable, 1);
//!
//! let suite = model.construct(&Settings::default(), &Monitor::default())?;
//! assert!(suite.coverage().is_complete());
//! for test in suite.tests() {
//!     assert!(test.value("browser") != Some("safari") || test.value("os") == Some("mac"));
//! }
//!
//! let csv = suite.to_text(SuiteFormat::Csv)?;
//! assert!(model.verify("suite.csv", &csv, 1)?.passes());
//! # Ok::<(), ucit::Error>(())
//! ```
//!
//! [`ModelBuilder`] builds a model without text, and [`native`] adds a criterion that is written in
//! Rust. Work runs on rayon's current thread pool. A [`Budget`] sets the limits, deadline and
//! cancellation flag of a call.
//!
//! The default Cargo feature `cli` builds the `ucit` program. The library does not need it.

#![warn(missing_docs, unnameable_types)]

mod analysis;
mod api;
mod base;
mod frontend;
mod generate;
mod grounding;
mod output;
mod problem;
mod solver;
#[cfg(test)]
mod tests;

pub use analysis::enumerate::Testability;
pub use analysis::verify::Counts;
#[cfg(fuzzing)]
pub use api::fuzzing::run_fuzz_target;
pub use api::model::{Expansion, Model, Options};
pub use api::{Cause, LocateOptions, LocateReport, Locator, TestBatch};
pub use api::{
    ColorMode, Coverage, DirectiveCatalog, DirectiveDocumentation, EntityCounts, EntityRef,
    Explanation, Findings, InvalidTest, Levels, ModelBuilder, OptionDomain, SeedSuite, Starter,
    Suite, SuiteFile, SuiteSerializer, Test, UntestableEntities, UntestableGroup, VerifyOptions,
};
pub use base::budget::Budget;
pub use base::error::{Error, ErrorKind, Place, Result};
pub use base::limits::{Limit, Limits};
pub use base::term::Term;
pub use frontend::import::ModelFormat;
pub use generate::settings::{Effort, Engine, Monitor, Progress, Settings};
pub use grounding::asp::lock_clingo;
pub use miette::Severity;
pub use output::suite::{SuiteDialect, SuiteFormat};
pub use problem::{ResultCounts, TestResult};

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct ManualPage;

pub mod host {
    //! For a front end that owns its process, and exits when a limit on time or memory is exceeded.
    //! Other programs use [`Budget`](crate::Budget).

    pub use crate::api::{LimitViolation, MAX_THREAD_COUNT, ResourceWatchdog};
    pub use crate::base::budget::run_unsupervised;
    pub use crate::base::stack::CALL_STACK_BYTES;
    pub use crate::grounding::asp::build_division_overflow_error;
}

pub mod run {
    //! Runs a command for each test. The caller starts the processes and writes the files.

    pub use crate::api::run::{
        CommandTemplate, Execution, Invocation, ResultLog, RunOptions, ScheduledTest, Shard,
        Termination, TestRecord, TestRun,
    };
}

pub mod native {
    //! Criteria that are written in Rust. [`NativeDirective`] has an example.

    pub use crate::frontend::graph::native_calls::Natives;
    pub use crate::frontend::graph::native_directive::{Context, NativeDirective};
    pub use crate::frontend::program::{Axis, Proposal};
}
