//! Rejects an `#external` atom whose truth value would depend on the order of grounding.

use crate::base::error::{Error, Result};
use crate::frontend::program::{Program, Signature};
use crate::grounding::asp::Grounding;

/// Rejects an `#external` atom with conflicting definitions. clingo applies the last `#external`
/// value that it grounds. If the atom also has a rule, it applies the value only when
/// simplification removes that rule.
pub fn check_externals(program: &Program, grounding: &Grounding) -> Result<()> {
    if grounding.conflicting_externals.is_empty() {
        return Ok(());
    }
    for (name, arity) in grounding.list_predicates() {
        let mut atoms = grounding.get_atoms(&name, arity).into_iter();
        let Some(atom) = atoms.find(|candidate| {
            !candidate.is_fact && grounding.conflicting_externals.contains(&candidate.atom)
        }) else {
            continue;
        };
        let message = format!(
            "the external atom `{}` also has a rule or another mark",
            atom.symbol.to_term()
        );
        let error = Error::new(message).help(
            "in place of `[true]` write a fact, `a.`, and in place of `[free]` a choice, `{ a }.`",
        );
        let predicate = Signature { name, arity };
        let declarations = program.statements.iter().filter(|statement| {
            statement.text.starts_with("#external") && statement.defines.contains(&predicate)
        });
        let origins = declarations.filter_map(|statement| statement.origin.as_ref());
        return Err(origins.fold(error, |error, origin| origin.locate_error(error, "marked here")));
    }
    Ok(())
}
