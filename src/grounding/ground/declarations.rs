//! Checks the options, test cases and forbidden tuples that a model declares, once they are ground.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::program::{Origin, Program, ProgramStatement, RestrictionKind, Signature};
use crate::grounding::asp::Grounding;

pub fn check_declarations(program: &Program, grounding: &Grounding) -> Result<()> {
    let columns = collect_columns(program, grounding);
    check_empty_options(program, grounding, &columns)?;
    let options = columns.iter().filter(|(column, _)| !column.is_empty());
    check_spellings(options.clone().map(|(column, values)| (&column[..], values[0].1)))?;
    for values in columns.values() {
        check_spellings(
            values.iter().map(|(value, origin)| (std::slice::from_ref(value), *origin)),
        )?;
    }
    for (_, values) in options {
        if let [(value, origin)] = &values[..]
            && value.name() == Some("")
            && value.arguments().len() > 1
        {
            let error = Error::new(format!("this option has one value, the tuple `{value}`")).help(
                format!(
                    "separate values with semicolons: `({})`",
                    value.arguments().iter().format("; ")
                ),
            );
            return Err(locate_error(*origin, error, "", "declared here"));
        }
    }
    check_forbidden_tuples(program, grounding)
}

/// A value and the origin of its declaration.
type DeclaredValue<'a> = (Term, Option<&'a Origin>);

/// Returns the declared values of each option, keyed by its state, if any, and its name. Test cases
/// have the empty key.
fn collect_columns<'a>(
    program: &'a Program,
    grounding: &Grounding,
) -> IndexMap<Vec<Term>, Vec<DeclaredValue<'a>>> {
    let mut columns = IndexMap::<_, Vec<_>>::new();
    for atom in (2..=4).flat_map(|arity| grounding.get_atoms("__ucit_offer", arity)) {
        if let [Term::Number(number), column @ .., value] = atom.symbol.to_term().arguments() {
            let origin = program.declaration_origins.get(*number as usize);
            columns.entry(column.to_vec()).or_default().push((value.clone(), origin));
        }
    }
    columns
}

/// Fails if the conditions of a declaration can hold, but no declaration gives its option a value.
fn check_empty_options(
    program: &Program,
    grounding: &Grounding,
    columns: &IndexMap<Vec<Term>, Vec<DeclaredValue>>,
) -> Result<()> {
    for atom in (2..=3).flat_map(|arity| grounding.get_atoms("__ucit_expected", arity)) {
        // A compiled program has no declaration origins, and was checked when it was compiled.
        if let [Term::Number(number), column @ ..] = atom.symbol.to_term().arguments()
            && let Some(origin) = program.declaration_origins.get(*number as usize)
            && !columns.contains_key(column)
        {
            let name = column.iter().map(Term::text).join(".");
            let error = Error::new(format!("the option `{name}` has no value")).help(
                "its range is empty, or no value satisfies the rule body; to leave the option out, \
                 add a condition that does not involve the value, such as `n > 0`",
            );
            return Err(origin.locate_error(error, "declared here"));
        }
    }
    Ok(())
}

/// Fails if two different `names` have the same printed form, because a suite could not distinguish
/// them.
fn check_spellings<'a>(
    names: impl Iterator<Item = (&'a [Term], Option<&'a Origin>)>,
) -> Result<()> {
    let mut seen = FxHashMap::default();
    for (name, origin) in names {
        let format_name = || name.iter().map(Term::text).join(".");
        let &mut (other, other_origin) = seen.entry(format_name()).or_insert((name, origin));
        if other != name {
            let [first, second] = [other, name].map(|terms| terms.iter().join(", "));
            let message = format!(
                "`{first}` and `{second}` differ in ASP, but both print as {}",
                format_name()
            );
            let error = Error::new(message).help("spell it one way throughout");
            return Err(locate_error(
                other_origin,
                locate_error(origin, error, &second, "another way"),
                &first,
                "one way",
            ));
        }
    }
    Ok(())
}

fn check_forbidden_tuples(program: &Program, grounding: &Grounding) -> Result<()> {
    let is_forbidden =
        |name: &str| name.trim_start_matches("test_specific_") == "minimal_forbidden_tuple";
    for (name, arity) in grounding.list_predicates().iter().filter(|(name, _)| is_forbidden(name)) {
        let Some(atom) = grounding.get_atoms(name, *arity).into_iter().find(|atom| !atom.is_fact)
        else {
            continue;
        };
        let (term, predicate) = (atom.symbol.to_term(), Signature::new(name, *arity));
        let rules = program
            .statements
            .iter()
            .rev()
            .filter(|statement| statement.defines.contains(&predicate));
        // The grounder does not report which rule derived an atom, so the most similar rule is
        // cited.
        let score_similarity = |rule: &&ProgramStatement| {
            let matching_arguments = term
                .arguments()
                .iter()
                .filter(|argument| rule.text.contains(&argument.to_string()));
            (rule.restriction != Some(RestrictionKind::Fact), matching_arguments.count())
        };
        let error = Error::new(format!("a forbidden tuple must be a fact, but `{term}` depends on the test"))
            .help("in the body, use `declared_option` and `declared_test`; or write a constraint, `:- ...`");
        let origin = rules.max_by_key(score_similarity).and_then(|rule| rule.origin.as_ref());
        return Err(locate_error(origin, error, "", "derived here"));
    }
    Ok(())
}

fn locate_error(origin: Option<&Origin>, error: Error, word: &str, label: &str) -> Error {
    origin
        .into_iter()
        .fold(error, |error, origin| origin.narrow_to_word(word).locate_error(error, label))
}
