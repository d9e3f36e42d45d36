//! Checks that every name in a model's rules is declared.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::typos::TypoIndex;
use crate::base::error::{Error, Result};
use crate::base::formatting::format_count;
use crate::base::term::Term;
use crate::frontend::program::{NameReference, Origin, Program, ReferenceTarget, Signature};
use crate::grounding::asp::Grounding;

pub fn check_references(program: &Program, grounding: &Grounding) -> Result<()> {
    let (prefix_cache, typo_index, predicates) = Default::default();
    let checker = ReferenceChecker { program, grounding, prefix_cache, typo_index, predicates };
    program.name_references.iter().try_for_each(|mention| checker.check_reference(mention))
}

struct ReferenceChecker<'a> {
    program: &'a Program,
    grounding: &'a Grounding,
    prefix_cache: RefCell<FxHashMap<Signature, ArgumentPrefixes>>,
    typo_index: OnceCell<TypoIndex>,
    predicates: OnceCell<FxHashSet<&'a Signature>>,
}

const TESTS: PredicateKey = ("declared_test", 1);
const OPTIONS: [PredicateKey; 2] = [("declared_option", 2), ("declared_option", 3)];
const STATES: PredicateKey = ("state", 1);
const EDGES: [PredicateKey; 2] = [("edge", 2), ("edge", 3)];
const OBJECTS: PredicateKey = ("object", 1);
/// A model without a graph may define these predicates itself.
const PATHS: [PredicateKey; 3] = [("visited", 1), ("taken", 2), ("taken", 3)];

/// A predicate's name and arity.
type PredicateKey<'a> = (&'a str, usize);
/// The argument lists of a predicate's atoms, and all their prefixes.
type ArgumentPrefixes = Rc<FxHashSet<Vec<Term>>>;

impl ReferenceChecker<'_> {
    fn check_reference(
        &self,
        NameReference { target: subject, origin }: &NameReference,
    ) -> Result<()> {
        match subject {
            ReferenceTarget::Predicate(predicate) => self.check_predicate(predicate, origin),
            ReferenceTarget::Option(pattern) => self.check_option(pattern, origin),
            ReferenceTarget::SingletonVariable(name) => self.check_singleton_variable(name, origin),
            ReferenceTarget::Test(test) => self.check_name(TESTS, test, origin, "test case"),
            // A model without states has no graph, so these predicates are the user's own.
            ReferenceTarget::State(..)
            | ReferenceTarget::Label(..)
            | ReferenceTarget::Edge(..)
            | ReferenceTarget::Object(_)
                if self.get_prefixes(STATES).is_empty() =>
            {
                Ok(())
            }
            ReferenceTarget::State(state, predicate) => self.check_state(state, predicate, origin),
            ReferenceTarget::Label(label, predicate) => self.check_label(label, predicate, origin),
            ReferenceTarget::Edge(edge, predicate) => self.check_edge(edge, predicate, origin),
            ReferenceTarget::IndirectName(word) => self.check_indirect_name(word, origin),
            ReferenceTarget::Object(object) => self.check_name(OBJECTS, object, origin, "object"),
            ReferenceTarget::Strength(member, strength) => {
                self.check_strength(member, *strength, origin)
            }
        }
    }

    /// Fails if `strength` exceeds the group count of `member`. Reducing it would change the arity
    /// that a rule reads.
    fn check_strength(&self, member: &str, strength: usize, origin: &Origin) -> Result<()> {
        let members = self.grounding.get_atoms(member, 2);
        let groups = members.iter().map(|atom| atom.symbol.get_arguments()[0]).unique().count();
        if groups == 0 || strength <= groups {
            return Ok(());
        }
        let options = format_count(groups, "option");
        let error = Error::new(format!("a strength of {strength} gives no tuples over {options}"))
            .help(format!(
                "lower the strength to {groups}, with {} fewer arguments here",
                2 * (strength - groups)
            ));
        Err(origin.locate_error(error, "this fixes the number of arguments"))
    }

    fn check_predicate(&self, predicate: &Signature, origin: &Origin) -> Result<()> {
        let defined = self.predicates.get_or_init(|| {
            self.program.statements.iter().flat_map(|statement| &statement.defines).collect()
        });
        if defined.contains(predicate) {
            return Ok(());
        }
        let Signature { name, arity } = predicate;
        let error = Error::new(format!("nothing defines `{predicate}`"));
        let other_arity = defined
            .iter()
            .filter(|other| other.name == *name)
            .min_by_key(|other| (other.arity.abs_diff(*arity), other.arity));
        let error = match (name.as_str(), other_arity) {
            (_, Some(other)) => error.help(format!(
                "the model has `{other}`; check the number of arguments, and any strength"
            )),
            ("option" | "declared_option", _) => {
                error.help("declare options, as in `option(os, (linux; mac)).`")
            }
            ("test" | "declared_test", _) => error.help("declare test cases, as in `test(smoke).`"),
            ("decision_outcome", _) => {
                error.help("declare decisions with `ucit.decision_system` or `ucit.preprocessor`")
            }
            ("visited" | "taken" | "reaches" | "at" | "step", _) => {
                error.help("a graph directive, such as `## graphs.edges ##`, brings in the path")
            }
            _ => error
                .help(format!(
                    "it could never hold; if that is intended, add `#defined {predicate}.`"
                ))
                .with_suggestion(
                    name,
                    defined.iter().map(|other| &other.name).filter(|name| !name.starts_with("__")),
                ),
        };
        Err(origin.narrow_to_word(name).locate_error(error, "used here"))
    }

    /// Checks the last ground term of `pattern`, given the terms before it.
    fn check_option(&self, pattern: &[Option<Term>], origin: &Origin) -> Result<()> {
        let declared = self.get_prefixes(OPTIONS[pattern.len() - 2]);
        let Some((index, Some(term))) =
            pattern.iter().enumerate().rfind(|(_, term)| term.is_some())
        else {
            return Ok(());
        };
        let preceding = &pattern[..index];
        let prefix: Option<Vec<Term>> = pattern[..=index].iter().cloned().collect();
        let is_match = |row: &&Vec<Term>| {
            row.len() == index + 1
                && preceding.iter().zip(*row).all(|(expected, term)| {
                    expected.as_ref().is_none_or(|expected| expected == term)
                })
        };
        let candidates = || declared.iter().filter(is_match).map(|row| &row[index]);
        if prefix.is_some_and(|prefix| declared.contains(&prefix)) || candidates().contains(term) {
            return Ok(());
        }
        let owner = preceding.iter().flatten().map(Term::text).join(".");
        let message = match (pattern.len() - index, owner.is_empty()) {
            (1, true) => format!("no option has the value `{term}`"),
            (1, false) => format!("`{owner}` has no value `{term}`"),
            (2, true) => format!("the option `{term}` is not declared"),
            (2, false) => format!("the state `{owner}` has no option `{term}`"),
            _ => format!("no option is declared for the state `{term}`"),
        };
        Err(build_undeclared_error(message, term, candidates(), origin))
    }

    /// Rejects a variable that is spelled like a value: `option(os, Linux)` matches every value.
    fn check_singleton_variable(&self, name: &str, origin: &Origin) -> Result<()> {
        let keys = OPTIONS.map(|key| (self.get_prefixes(key), key.1 - 1));
        let values =
            keys.iter().flat_map(|(rows, last)| rows.iter().filter_map(|row| row.get(*last)));
        let Some(value) = values.filter(|value| value.text().eq_ignore_ascii_case(name)).min()
        else {
            return Ok(());
        };
        let error = Error::new(format!("`{name}` is a variable, and would match every value"))
            .help(format!("write `{value}` for the value, or `_` for any"));
        Err(origin.narrow_to_word(name).locate_error(error, "starts with a capital"))
    }

    fn check_state(&self, state: &Term, predicate: &Signature, origin: &Origin) -> Result<()> {
        let Err(mut error) = self.check_name(STATES, state, origin, "state") else { return Ok(()) };
        if matches!(predicate.name.as_str(), "def" | "use") {
            if self.get_prefixes(OBJECTS).contains(std::slice::from_ref(state)) {
                error = error
                    .help(format!("`{}` takes the state first, then the object", predicate.name));
            }
            return Err(error);
        }
        // A model may define `at` or `step` itself.
        let atoms = self.grounding.get_atoms(&predicate.name, predicate.arity);
        let is_user_defined =
            atoms.iter().any(|atom| atom.symbol.to_term().arguments().contains(state));
        if is_user_defined { Ok(()) } else { Err(error) }
    }

    fn check_label(&self, label: &Term, predicate: &Signature, origin: &Origin) -> Result<()> {
        // A model may define `taken` or `step` itself.
        let keys = [("edge", 3), (predicate.name.as_str(), predicate.arity)];
        let atoms =
            keys.into_iter().flat_map(|(name, arity)| self.grounding.get_atoms(name, arity));
        let labels = atoms.filter_map(|atom| atom.symbol.to_term().arguments().last().cloned());
        let labels = labels.unique().collect_vec();
        if labels.contains(label) {
            return Ok(());
        }
        Err(build_undeclared_error(
            format!("no edge has the label `{label}`"),
            label,
            labels.iter(),
            origin,
        ))
    }

    fn check_edge(&self, edge: &[Term], predicate: &Signature, origin: &Origin) -> Result<()> {
        let contains_edge = |key, edge: &[Term]| self.get_prefixes(key).contains(edge);
        let is_unlabelled = edge.get(2).is_none_or(|label| label.text().is_empty());
        if contains_edge(EDGES[1], edge) || is_unlabelled && contains_edge(EDGES[0], &edge[..2]) {
            return Ok(());
        }
        // A model may define `taken` or `step` itself.
        let first_argument = usize::from(predicate.name == "step");
        let user_atoms = self.get_prefixes((&predicate.name, predicate.arity));
        if user_atoms.iter().any(|row| row[first_argument..] == *edge) {
            return Ok(());
        }
        let label =
            edge.get(2).map(|label| format!(" with the label `{label}`")).unwrap_or_default();
        let error = Error::new(format!("no edge{label} leads from `{}` to `{}`", edge[0], edge[1]));
        let error = match EDGES.iter().any(|&key| contains_edge(key, &edge[..2])) {
            true => error.help("write `_` for any label"),
            false => error.help(format!(
                "`reaches({}, {})` holds when a path goes there in any number of steps",
                edge[0], edge[1]
            )),
        };
        Err(origin.locate_error(error, "this can never hold"))
    }

    /// Checks that `word` is not a misspelled name. A user's table may contain names that the model
    /// does not declare, so only a probable typo is an error.
    fn check_indirect_name(&self, word: &Term, origin: &Origin) -> Result<()> {
        let typo_index = self.typo_index.get_or_init(|| {
            let keys = [TESTS, STATES].into_iter().chain(OPTIONS).chain(EDGES).chain(PATHS);
            let declared = keys.map(|key| self.get_prefixes(key)).collect_vec();
            TypoIndex::new(
                declared.iter().flat_map(|rows| rows.iter().filter_map(|row| row.last())),
            )
        });
        let Some(correction) = typo_index.find_correction(word) else { return Ok(()) };
        let error = Error::new(format!("`{word}` is not declared, so no rule can match it"))
            .help(format!("did you mean `{correction}`? If not, remove it"));
        Err(origin.narrow_to_word(&word.text()).locate_error(error, "not declared"))
    }

    fn check_name(
        &self,
        key: PredicateKey,
        term: &Term,
        origin: &Origin,
        kind: &str,
    ) -> Result<()> {
        let declared = self.get_prefixes(key);
        if declared.contains(std::slice::from_ref(term)) {
            return Ok(());
        }
        Err(build_undeclared_error(
            format!("the {kind} `{term}` is not declared"),
            term,
            declared.iter().flatten(),
            origin,
        ))
    }

    fn get_prefixes(&self, (name, arity): PredicateKey) -> ArgumentPrefixes {
        let mut cache = self.prefix_cache.borrow_mut();
        let rows = cache.entry(Signature::new(name, arity)).or_insert_with(|| {
            let atoms =
                self.grounding.get_atoms(name, arity).into_iter().map(|atom| atom.symbol.to_term());
            let list_prefixes =
                |atom: Term| (1..=arity).map(move |end| atom.arguments()[..end].to_vec());
            Rc::new(atoms.flat_map(list_prefixes).collect())
        });
        rows.clone()
    }
}

fn build_undeclared_error<'a>(
    message: String,
    term: &Term,
    declared: impl Iterator<Item = &'a Term>,
    origin: &Origin,
) -> Error {
    const MAX_LISTED_NAMES: usize = 12;
    let declared = declared.sorted().dedup().collect_vec();
    let mut error = Error::new(message);
    if (1..=MAX_LISTED_NAMES).contains(&declared.len()) {
        error = error.help(format!("expected one of: {}", declared.iter().format(", ")));
    }
    let error = match declared.iter().find(|other| other.text() == term.text()) {
        Some(other) => {
            error.help(format!("it is declared as `{other}`, which ASP takes for another name"))
        }
        None => error.with_suggestion(&term.to_string(), declared.iter().map(ToString::to_string)),
    };
    origin.narrow_to_word(&term.text()).locate_error(error, "not declared")
}
