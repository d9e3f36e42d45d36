//! Reads the facts that name the default value of an option, or the only value of a C macro.

use rustc_hash::FxHashSet;

use super::atoms::AtomTable;
use crate::problem::{Feature, TestLayout};

/// Reads the facts `__ucit_fixed_macro(Name, Value)`.
pub fn find_fixed_macros(atoms: &AtomTable) -> Vec<(String, String)> {
    let facts = atoms.list_arguments("__ucit_fixed_macro", 2).into_iter();
    facts.map(|(arguments, _)| (arguments[0].text(), arguments[1].text())).collect()
}

/// Reads the facts `__ucit_default(Option, Value)`.
pub fn find_default_values(atoms: &AtomTable, layout: &TestLayout) -> Vec<Feature> {
    let facts = atoms.list_arguments("__ucit_default", 2).into_iter();
    let keys: FxHashSet<_> = facts.map(|(arguments, _)| arguments).collect();
    if keys.is_empty() {
        return Vec::new();
    }
    layout
        .iter_value_keys()
        .filter(|(key, _)| keys.contains(key))
        .map(|(_, feature)| feature)
        .collect()
}
