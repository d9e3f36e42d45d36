//! Removes the rules that neither constrain the answer sets nor define a feature.

use itertools::Itertools;

use crate::grounding::asp::{AspLiteral, AspProgram, AspRule, AtomId};

/// Returns, for each atom, the number of its occurrences in rule bodies and `#edge` conditions.
pub fn count_readers(rules: &AspProgram) -> Vec<u32> {
    let mut readers = vec![0; rules.atom_limit()];
    let conditions = rules.acyclic_edges.iter().flat_map(|edge| &edge.2);
    for literal in rules.iter().flat_map(|rule| rule.body).chain(conditions) {
        readers[literal.unsigned_abs() as usize] += 1;
    }
    readers
}

/// Returns the remaining rules with densely renumbered atoms, and the original atom of each new
/// one. `features` is renumbered in place.
pub fn slice_rules(rules: &AspProgram, features: &mut [AspLiteral]) -> (AspProgram, Vec<AtomId>) {
    let definitions = rules.index_rules_by_head();
    let mut readers = count_readers(rules);
    let choices = rules.iter().filter(|rule| !rule.is_definite()).flat_map(|rule| rule.head);
    choices.chain(&*features).for_each(|literal| readers[literal.unsigned_abs() as usize] += 1);
    // An atom that only definite rules derive and that nothing reads cannot exclude an answer set.
    let mut is_removed = vec![false; rules.len()];
    let mut unread = readers.iter().positions(|&count| count == 0).collect_vec();
    while let Some(atom) = unread.pop() {
        for &index in &definitions[atom] {
            is_removed[index as usize] = true;
            for literal in rules.get(index as usize).body {
                let body_atom = literal.unsigned_abs() as usize;
                readers[body_atom] -= 1;
                if readers[body_atom] == 0 {
                    unread.push(body_atom);
                }
            }
        }
    }
    let retained_atoms =
        (1..readers.len()).filter(|&atom| readers[atom] > 0).map(|atom| atom as AtomId);
    let originals = std::iter::once(0).chain(retained_atoms).collect_vec();
    let mut renumbered = vec![0; readers.len()];
    for (new, &old) in originals.iter().enumerate() {
        renumbered[old as usize] = new as AspLiteral;
    }
    let renumber = |literals: &[AspLiteral]| {
        literals
            .iter()
            .map(|literal| renumbered[literal.unsigned_abs() as usize] * literal.signum())
            .collect_vec()
    };
    let mut space = AspProgram::default();
    space.reserve_atom(originals.len() as AtomId - 1);
    for (rule, _) in rules.iter().zip(is_removed).filter(|(_, is_removed)| !is_removed) {
        space.push(AspRule { head: &renumber(rule.head), body: &renumber(rule.body), ..rule });
    }
    let edges = rules.acyclic_edges.iter();
    space.acyclic_edges =
        edges.map(|(from, to, condition)| (*from, *to, renumber(condition))).collect();
    features.copy_from_slice(&renumber(features));
    (space, originals)
}
