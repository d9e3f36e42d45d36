//! Finds the atoms that a test must print in addition to its options, so that it identifies one
//! answer set.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::atoms::AtomTable;
use crate::base::term::Term;
use crate::grounding::asp::{AspLiteral, AtomId};
use crate::solver::answer_sets::StratifiedProgram;

/// Returns the choice atoms of `space` that are not in `printed`. `originals` maps each atom of
/// `space` to its ground atom.
pub fn find_unprinted_choices(
    atoms: &AtomTable,
    space: &StratifiedProgram,
    originals: &[AtomId],
    printed: &FxHashSet<AspLiteral>,
) -> Vec<(Term, AspLiteral)> {
    let is_unprinted = |atom: &AtomId| !printed.contains(&(*atom as AspLiteral));
    let is_choice = |atom: &AtomId| space.is_guessed[*atom as usize] && is_unprinted(atom);
    let strata = space.strata.iter().filter(|stratum| stratum.iter().any(is_choice)).collect_vec();
    let members = strata.iter().copied().flatten();
    let names = atoms.find_terms(&members.map(|&atom| originals[atom as usize]).collect());
    let get_name = |atom: &AtomId| names.get(&originals[*atom as usize]);
    let mut choices = Vec::new();
    for stratum in strata {
        // For `p(X) : q(X)` in a head, or `not 1 { a; b }` in a cycle, clingo chooses among
        // auxiliary atoms. The user's atoms in the same stratum then identify the choice.
        let is_hidden = stratum.iter().any(|atom| is_choice(atom) && get_name(atom).is_none());
        let identifying =
            stratum.iter().filter(|atom| is_choice(atom) || is_hidden && is_unprinted(atom));
        choices.extend(
            identifying.filter_map(|atom| Some((get_name(atom)?.clone(), *atom as AspLiteral))),
        );
    }
    choices.sort();
    choices
}
