//! A condition that some test of the suite must satisfy.

use crate::base::source::Span;
use crate::base::term::Term;

/// The name and tag of the criterion that has one entity per requirement.
pub const REQUIREMENT_CRITERION: &str = "require";

#[derive(Debug, Clone)]
pub struct Requirement {
    /// The expression, on one line.
    pub text: String,
    pub span: Span,
}

impl Requirement {
    /// Returns the `entity` atom that holds in the tests that satisfy the requirement.
    pub fn to_entity(&self) -> Term {
        let arguments = [Term::constant(REQUIREMENT_CRITERION), Term::String(self.text.clone())];
        Term::function("entity", arguments)
    }
}
