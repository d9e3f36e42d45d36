//! Adaptive fault localization: selects tests until the causes of all failures are known.
//!
//! A *factor* is an observable property of a test, such as an option's value or a step of its path.
//! A *suspect* is a minimal set of at most t factors that a failing test has and no passing test
//! has. A *hypothesis* is a member of a small set of suspects that explains every failure.
//! Hypotheses are inferred again after each result, so no step depends on an earlier guess.

mod confirmation;
mod evidence;
mod factors;
mod hypotheses;
mod localizer;
mod recovery;
mod restricted_space;
mod splitting;
mod suspects;
mod test_finder;
mod tuning;

pub use confirmation::Diagnosis;
pub use factors::{Factor, FactorTable};
pub use localizer::{FaultLocalizer, LocalizerSettings};
pub use recovery::{build_exact_condition, construct_missing_tests};
