//! The public API: every operation of the command line, in terms of names instead of features.

mod builder;
mod coverage;
mod diagnostic;
mod entities;
mod explanation;
mod findings;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod inspection;
mod levels;
mod libraries;
mod locate;
mod masking;
pub mod model;
pub mod run;
mod seed_suite;
mod starter;
mod suite;
mod suite_file;
mod summary;
mod test_values;
mod watchdog;

pub use builder::ModelBuilder;
pub use coverage::Coverage;
pub use diagnostic::ColorMode;
pub use entities::{EntityCounts, EntityRef};
pub use explanation::{Explanation, UntestableEntities, UntestableGroup};
pub use findings::{Findings, VerifyOptions};
pub use inspection::OptionDomain;
pub use levels::Levels;
pub use libraries::{DirectiveCatalog, DirectiveDocumentation};
pub use locate::{Cause, LocateOptions, LocateReport, Locator, TestBatch};
pub use seed_suite::SeedSuite;
pub use starter::Starter;
pub use suite::{Suite, SuiteSerializer};
pub use suite_file::{InvalidTest, SuiteFile};
pub use test_values::Test;
pub use watchdog::{LimitViolation, MAX_THREAD_COUNT, ResourceWatchdog};
