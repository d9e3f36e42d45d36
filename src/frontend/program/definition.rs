//! The program type, which expansion and import produce and grounding consumes.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;

use super::{
    Criterion, EntitySource, NameReference, Origin, ProgramStatement, REQUIREMENT_CRITERION,
    Requirement, Signature, SuiteHints, TupleProduct,
};
use crate::base::source::Span;
use crate::base::term::Term;
use crate::frontend::expr::Expr;

/// A rule that reads one of these atoms applies to certain path encodings, and is dropped under the
/// others.
pub const ENCODING_MARKERS: [(&str, usize); 3] =
    [("acyclic_path", 0), ("cyclic_path", 0), ("unrolled_path", 0)];

#[derive(Debug, Clone, Default)]
pub struct Program {
    pub statements: Vec<ProgramStatement>,
    /// Rules that are already ground. They bypass the grounder, which is slow on very many rules.
    pub ground_rules: GroundRules,
    pub criteria: Vec<Criterion>,
    /// The products that also cover their short tuples, each with an index into `criteria`.
    pub tuple_criteria: Vec<(usize, TupleProduct)>,
    /// Atoms whose truth value a later stage reads. Each becomes a feature, and none is printed.
    pub watched_atoms: Vec<Term>,
    /// The expressions that statements were generated from. Their names can be checked only after
    /// grounding.
    pub expressions: Vec<Expr>,
    /// The origin of each `__ucit_offer(N, ...)` declaration, indexed by `N`.
    pub declaration_origins: Vec<Origin>,
    /// Names that the user's rules refer to, which must be declared.
    pub name_references: Vec<NameReference>,
    pub native_calls: Vec<NativeCall>,
    pub relabellings: Vec<Relabelling>,
    pub hints: SuiteHints,
    pub requirements: Vec<Requirement>,
    /// The option and value of each invalid value.
    pub invalid_values: Vec<(Term, Term)>,
    /// The files that directives read. They need not be the origin of any rule.
    pub data_files: Vec<PathBuf>,
}

/// A call from a template to Rust code, written `native(...)`.
#[derive(Debug, Clone)]
pub struct NativeCall {
    pub name: String,
    pub arguments: IndexMap<String, Term>,
    pub origin: Origin,
}

/// A criterion's predicate whose only reader is a rule that copies it to `entity`.
#[derive(Debug, Clone)]
pub struct Relabelling {
    /// An index into the criteria. Predicates with the same tag share one.
    pub criterion: usize,
    pub predicate: Signature,
    /// The index of the copying rule among the statements.
    pub statement: usize,
}

/// Variable-free rules. Statements may define the atoms that they read, but never read their heads.
#[derive(Debug, Clone, Default)]
pub struct GroundRules {
    /// Atom `n` is `atoms[n - 1]`. An entry of `None` is an auxiliary atom.
    pub atoms: Vec<Option<Term>>,
    pub rules: Vec<GroundRule>,
}

#[derive(Debug, Clone)]
pub struct GroundRule {
    /// An auxiliary atom, or `None` for a constraint.
    pub head: Option<u32>,
    /// The body literals, in which `-n` denotes `not n`.
    pub body: Vec<i32>,
    /// The source text of a constraint.
    pub span: Option<Span>,
}

impl Program {
    /// Returns the index of the criterion whose entities are the requirements, if there are any.
    pub fn find_requirement_criterion(&self) -> Option<usize> {
        self.requirements.first()?;
        self.criteria.iter().position(|criterion| {
            matches!(criterion.entities, EntitySource::Ground)
                && criterion.tag == [Term::constant(REQUIREMENT_CRITERION)]
        })
    }

    /// Returns the paths of the files that the rules, criteria and data came from.
    pub fn list_source_files(&self) -> impl Iterator<Item = &Path> {
        let statements = self.statements.iter().map(|statement| &statement.origin);
        let origins = statements.chain(self.criteria.iter().map(|criterion| &criterion.origin));
        let spans =
            origins.flatten().flat_map(|origin| origin.definitions.iter().chain([&origin.span]));
        let spans = spans.chain(self.ground_rules.rules.iter().flat_map(|rule| &rule.span));
        let names = spans.map(|span| Path::new(&span.source.name));
        names.chain(self.data_files.iter().map(PathBuf::as_path)).unique()
    }
}
