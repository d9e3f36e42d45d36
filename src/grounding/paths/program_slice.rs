//! Finds and grounds the statements that given predicates depend on, and locates atoms in the
//! source.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::program::{Origin, Program, ProgramStatement, Signature};
use crate::grounding::asp::Grounding;

/// Returns, for each statement, whether a predicate in `roots` depends on it.
pub fn mark_dependencies<'a>(
    program: &'a Program,
    roots: impl IntoIterator<Item = &'a Signature>,
) -> Vec<bool> {
    let mut defining_statements: FxHashMap<&Signature, Vec<usize>> = FxHashMap::default();
    for (index, statement) in program.statements.iter().enumerate() {
        statement
            .defines
            .iter()
            .for_each(|defined| defining_statements.entry(defined).or_default().push(index));
    }
    let mut is_needed = vec![false; program.statements.len()];
    let mut pending: Vec<&Signature> = roots.into_iter().collect();
    while let Some(signature) = pending.pop() {
        for index in defining_statements.remove(signature).unwrap_or_default() {
            is_needed[index] = true;
            pending.extend(&program.statements[index].reads);
        }
    }
    is_needed
}

/// Grounds only the statements that `roots` depend on.
pub fn ground_dependencies(program: &Program, roots: &[Signature]) -> Result<Grounding> {
    let is_setting = |text: &str| text.starts_with("#const") || text.starts_with("#program");
    let statements = program.statements.iter().zip(mark_dependencies(program, roots));
    let statements =
        statements.filter(|(statement, is_needed)| *is_needed || is_setting(&statement.text));
    let statements = statements.map(|(statement, _)| statement.clone()).collect();
    crate::grounding::ground::ground_program_unchecked(&Program {
        statements,
        ..Program::default()
    })
}

/// Returns whether `signatures` contains one of `predicates`.
pub fn contains_any(signatures: &[Signature], predicates: &[(&str, usize)]) -> bool {
    signatures.iter().any(|signature| predicates.contains(&(&signature.name, signature.arity)))
}

pub fn find_defining_statements<'a>(
    program: &'a Program,
    predicates: &'a [(&str, usize)],
) -> impl Iterator<Item = &'a ProgramStatement> {
    program.statements.iter().filter(move |statement| contains_any(&statement.defines, predicates))
}

/// Returns the origin of the statement that most likely derived `atom`: one that contains its text,
/// or else the one that shares the most words with it.
pub fn find_atom_origin<'a>(program: &'a Program, atom: &Term) -> Option<&'a Origin> {
    let split_words = |text: &'_ str| -> FxHashSet<String> {
        text.split(|character: char| !character.is_alphanumeric() && character != '_')
            .map(str::to_owned)
            .collect()
    };
    let atom_text = atom.to_string();
    let (atom_words, signature) =
        (split_words(&atom_text), Signature::new(atom.name()?, atom.arguments().len()));
    let candidates = program.statements.iter().rev();
    let candidates = candidates
        .filter(|statement| statement.origin.is_some() && statement.defines.contains(&signature));
    let score_similarity = |statement: &&ProgramStatement| {
        let contains_atom = statement.text.replace(", ", ",").contains(&atom_text);
        (contains_atom, split_words(&statement.text).intersection(&atom_words).count())
    };
    candidates.max_by_key(score_similarity)?.origin.as_ref()
}

/// Labels `error` with the span of `origin`. Directive definitions are omitted, because the error
/// is in the user's graph.
pub fn locate_error(origin: Option<&Origin>, error: Error, label: &str) -> Error {
    origin.into_iter().fold(error, |error, origin| error.with_label(&origin.span, label))
}
