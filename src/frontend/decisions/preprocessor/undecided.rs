//! Records why blocks may be undecided, as facts that `explain` reads.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;

use crate::base::term::Term;

/// `__ucit_undecided(Name, Reason)`: the directive `Name` depends on something that is not modelled.
pub const UNDECIDED_PREDICATE: &str = "__ucit_undecided";

/// The reason for an unknown value that has no more specific one.
pub const UNKNOWN_VALUE_REASON: &str = "it is malformed, divides by zero, has too many cases, or has \
    a constant that depends on the compiler";

#[derive(Default)]
pub struct UndecidedReasons {
    /// The reasons of the enclosing blocks and of the earlier conditions of their `#if` groups.
    pub stack: Vec<Rc<str>>,
    by_directive: IndexSet<(Term, Rc<str>)>,
}

impl UndecidedReasons {
    /// Assigns the reasons in `stack` to the directive `name`.
    pub fn record_directive(&mut self, name: &Term) {
        self.by_directive.extend(self.stack.iter().map(|reason| (name.clone(), reason.clone())));
    }

    pub fn format_facts(&self) -> String {
        let format_fact = |(name, reason): &(Term, Rc<str>)| {
            format!("{UNDECIDED_PREDICATE}({name}, {}).", Term::String(reason.to_string()))
        };
        self.by_directive.iter().map(format_fact).join("\n")
    }
}
