//! References to names in rules. They are checked because plain ASP reads a mistyped name as a new
//! one, and the rule then never applies.

use super::{Origin, Signature};
use crate::base::term::Term;

#[derive(Debug, Clone)]
pub struct NameReference {
    pub target: ReferenceTarget,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ReferenceTarget {
    Predicate(Signature),
    /// The arguments of an `option` atom, with `None` for each one that is not a ground term.
    Option(Vec<Option<Term>>),
    /// A variable in value position that occurs only once in its rule.
    SingletonVariable(String),
    Test(Term),
    /// A state, and the predicate in which it occurs.
    State(Term, Signature),
    /// An edge label, and the predicate in which it occurs.
    Label(Term, Signature),
    /// A source, a target and an optional label, and the predicate in which they occur.
    Edge(Vec<Term>, Signature),
    Object(Term),
    /// A name that flows to an option, test case or state only through the user's own predicates.
    IndirectName(Term),
    /// The member predicate and strength of a ground product, which needs at least that many
    /// groups.
    Strength(String, usize),
}
