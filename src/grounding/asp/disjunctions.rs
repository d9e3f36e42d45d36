//! Isolates the disjunctions of a ground program from each other, because clasp 3.3.9 can assign
//! two of them the same ID.
//!
//! When clasp splits one disjunction into several, a new one can get the ID of another that it has
//! yet to process. If those two share a head or a body, answer sets are lost.

use super::rules::{AspLiteral, AspProgram, AspRule};

/// The minimum head count of a disjunction that clasp can split. A split requires two head cycles,
/// and each cycle has at least two heads.
const MIN_SPLIT_HEAD_COUNT: usize = 4;

/// Returns an equivalent program in which each disjunction has its own auxiliary atoms for heads
/// and body, or `None` if no disjunction of `rules` can be split.
pub fn isolate_disjunctions(rules: &AspProgram) -> Option<AspProgram> {
    rules.iter().find(|rule| !rule.choice && rule.head.len() >= MIN_SPLIT_HEAD_COUNT)?;
    let mut isolated = AspProgram::default();
    isolated.acyclic_edges.clone_from(&rules.acyclic_edges);
    isolated.reserve_atom(rules.atom_limit() as u32 - 1);
    for rule in rules.iter() {
        if rule.choice || rule.head.len() < 2 {
            isolated.push(rule);
            continue;
        }
        let body = [isolated.allocate_atom() as AspLiteral];
        isolated.push(AspRule { head: &body, ..rule });
        let mut copies = Vec::new();
        for &atom in rule.head {
            let copy = isolated.allocate_atom() as AspLiteral;
            isolated.push(AspRule { head: &[atom], body: &[copy], ..AspRule::default() });
            isolated.push(AspRule { head: &[copy], body: &[atom], ..AspRule::default() });
            copies.push(copy);
        }
        isolated.push(AspRule { head: &copies, body: &body, ..AspRule::default() });
    }
    Some(isolated)
}
