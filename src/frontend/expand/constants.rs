//! The values of a model's `#const` names.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::base::term::Term;
use crate::frontend::syntax::TermNode;
use crate::grounding::asp;

/// The name of each `#const`, with its value if that is known.
pub type ConstantValues = IndexMap<String, Option<Term>>;

/// Evaluates `definitions`, which are (name, `#const` statement) pairs and may refer to each other.
/// An invalid one gets no value, and is reported when the whole model is ground.
pub fn evaluate_constants(definitions: &[(&str, &str)]) -> ConstantValues {
    let mut constants: ConstantValues =
        definitions.iter().map(|&(name, _)| (name.to_owned(), None)).collect();
    if constants.is_empty() {
        return constants;
    }
    let queries = constants.keys().map(|name| format!("value(\"{name}\", {name})."));
    let text = definitions.iter().map(|&(_, text)| text.to_owned()).chain(queries).join("\n");
    for atom in asp::ground_text(&text).iter().flat_map(|grounding| grounding.get_atoms("value", 2))
    {
        if let [name, value] = atom.symbol.to_term().arguments() {
            constants.insert(name.text(), Some(value.clone()));
        }
    }
    constants
}

/// Returns `node` with its constants substituted, or `None` if it is not ground or a constant's
/// value is unknown.
pub fn evaluate_term(node: &TermNode, constants: &ConstantValues) -> Option<Term> {
    substitute_constants(node.to_ground_term()?, constants)
}

fn substitute_constants(term: Term, constants: &ConstantValues) -> Option<Term> {
    let Term::Function(name, arguments) = term else { return Some(term) };
    match constants.get(name.trim_start_matches('-')).filter(|_| arguments.is_empty()) {
        Some(Some(Term::Number(number))) if name.starts_with('-') => {
            Some(Term::Number(number.wrapping_neg()))
        }
        Some(value) => value.clone().filter(|_| !name.starts_with('-')),
        None => {
            let arguments =
                arguments.into_iter().map(|argument| substitute_constants(argument, constants));
            Some(Term::Function(name, arguments.collect::<Option<_>>()?))
        }
    }
}
