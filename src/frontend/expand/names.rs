//! The predicate names that ucit interprets.

use crate::base::error::Error;
use crate::frontend::syntax::AspAtom;

pub const FORBIDDEN_TUPLE: &str = "minimal_forbidden_tuple";
pub const TEST_FORBIDDEN_TUPLE: &str = "test_specific_minimal_forbidden_tuple";
pub const BLOCKED_TEST: &str = "blocked_test";
/// The prefix of the names that only ucit may generate.
pub const RESERVED_PREFIX: &str = "__ucit_";

/// Returns whether a head with the predicate `name` can only remove tests or coverage.
pub fn is_restriction(name: &str) -> bool {
    matches!(name, FORBIDDEN_TUPLE | TEST_FORBIDDEN_TUPLE | BLOCKED_TEST)
}

/// Returns whether `atom` is `option` or `test`, which declares a value in a plain head and reads
/// the selected value in a body.
pub fn is_selection(atom: AspAtom) -> bool {
    !atom.is_negative
        && matches!((atom.name, atom.arguments.len()), ("option", 2 | 3) | ("test", 1))
}

/// Returns whether `atom` in a head declares part of the model: an option, test case, restriction
/// or graph element.
pub fn is_declaration(atom: AspAtom) -> bool {
    let name = atom.name;
    !atom.is_negative
        && (is_restriction(name)
            || name == "option"
            || matches!(
                (name, atom.arguments.len()),
                ("test" | "state" | "start_state" | "end_state" | "object", 1)
                    | ("edge", 2 | 3)
                    | ("def" | "use", 2)
            ))
}

pub fn build_reserved_name_error() -> Error {
    Error::new(format!("names that start with `{RESERVED_PREFIX}` are reserved"))
        .help("choose another name; in a template, `fresh(\"hint\")` makes a private one")
}
