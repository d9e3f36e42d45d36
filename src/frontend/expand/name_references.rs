//! Collects the names that rules refer to, which are checked against the declarations after
//! grounding.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::constants::{ConstantValues, evaluate_term};
use super::name_dataflow::NameDataflow;
use super::names::{
    BLOCKED_TEST, FORBIDDEN_TUPLE, TEST_FORBIDDEN_TUPLE, is_restriction, is_selection,
};
use super::plain::get_signature;
use super::source_context::SourceContext;
use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::program::{
    ENCODING_MARKERS, EntitySource, NameReference, Origin, Program, ReferenceTarget, Signature,
};
use crate::frontend::syntax::{
    AspAtom, AspStatement, ComparisonKind, LiteralNode, TermKind, TermNode,
};

#[derive(Default)]
pub struct NameReferences {
    /// The first use of each name.
    used: IndexMap<ReferenceTarget, Origin>,
    /// The names that appear literally in declarations. They are not reported as typos, even if a
    /// `#const` disables the declaration.
    declared: FxHashSet<ReferenceTarget>,
    /// The first head of each of the user's predicates.
    heads: IndexMap<Signature, Origin>,
    /// The literal edges in the heads of rules with a body, with and without their labels.
    edges: FxHashSet<Vec<Term>>,
    dataflow: NameDataflow,
}

/// The predicates that ucit interprets in a head, with their arities. An empty list allows any
/// arity.
const VOCABULARY_PREDICATES: [(&str, &[usize]); 14] = [
    ("option", &[2, 3]),
    (FORBIDDEN_TUPLE, &[]),
    (TEST_FORBIDDEN_TUPLE, &[]),
    (BLOCKED_TEST, &[1]),
    ("testcase", &[]),
    ("entity", &[]),
    ("test", &[1]),
    ("state", &[1]),
    ("start_state", &[1]),
    ("end_state", &[1]),
    ("edge", &[2, 3]),
    ("object", &[1]),
    ("def", &[2]),
    ("use", &[2]),
];

impl NameReferences {
    pub fn record_statement(
        &mut self,
        statement: &AspStatement,
        context: &SourceContext,
        constants: &ConstantValues,
    ) {
        let extractor = ReferenceExtractor { statement, context, constants };
        self.dataflow.record_statement(statement, context, constants);
        for atom in statement.iter_defined_atoms() {
            if context.is_user_written() {
                self.heads
                    .entry(get_signature(atom))
                    .or_insert_with(|| extractor.get_origin(atom.node));
            }
            if is_selection(atom) {
                self.declared.extend(
                    extractor
                        .extract_references(atom, false)
                        .into_iter()
                        .map(|(subject, _)| subject),
                );
            } else if is_restriction(atom.name) || matches!(atom.name, "def" | "use") {
                self.add_references(&extractor, extractor.extract_references(atom, false));
            } else if atom.name == "edge" && !statement.body.is_empty() {
                let edges = extractor.extract_edges(atom.arguments);
                self.edges.extend(edges.into_iter().flat_map(|edge| [edge[..2].to_vec(), edge]));
            }
        }
        let iter_read_atoms = || statement.iter_read_literals().flat_map(LiteralNode::iter_atoms);
        let may_be_dropped = iter_read_atoms()
            .any(|atom| ENCODING_MARKERS.contains(&(atom.name, atom.arguments.len())));
        for atom in iter_read_atoms() {
            self.add_references(&extractor, extractor.extract_references(atom, true));
            // A rule may read forbidden tuples or end states even if the model defines none.
            let may_be_undefined = is_restriction(atom.name) || atom.name == "end_state";
            if context.is_user_written() && !may_be_undefined && !may_be_dropped {
                self.add_references(
                    &extractor,
                    vec![(ReferenceTarget::Predicate(get_signature(atom)), atom.node)],
                );
            }
        }
    }

    pub fn finish(self, program: &mut Program) -> Result<()> {
        let mut read: FxHashSet<_> =
            program.statements.iter().flat_map(|statement| statement.reads.clone()).collect();
        for criterion in &program.criteria {
            if let EntitySource::Product(product) = &criterion.entities {
                read.extend(product.list_read_predicates());
            }
        }
        let (used, unused): (Vec<_>, Vec<_>) =
            self.heads.iter().partition(|(head, _)| read.contains(head));
        for (head, origin) in unused {
            let find_similar =
                || used.iter().map(|(other, _)| other).find(|other| is_probable_typo(head, other));
            if let Some(intended) =
                self.find_intended_predicate(head).or_else(|| Some(find_similar()?.name.clone()))
            {
                let error = Error::new(format!("nothing reads `{head}`, so this has no effect"))
                    .help(format!(
                        "did you mean `{intended}`? If not, `#show {head}.` counts as a use"
                    ));
                return Err(origin.narrow_to_word(&head.name).locate_error(error, "defined here"));
            }
        }
        let declared = self.declared.iter().flat_map(|subject| match subject {
            ReferenceTarget::Option(pattern) => pattern.iter().flatten().collect(),
            ReferenceTarget::Test(test) => vec![test],
            _ => Vec::new(),
        });
        let words: FxHashSet<&Term> = declared.collect();
        let indirect_references = self
            .dataflow
            .into_names()
            .map(|(word, origin)| (ReferenceTarget::IndirectName(word), origin));
        let unknown =
            self.used.into_iter().chain(indirect_references).filter(|(subject, _)| match subject {
                ReferenceTarget::Edge(edge, _) => !self.edges.contains(edge),
                ReferenceTarget::IndirectName(word) => !words.contains(word),
                _ => !self.declared.contains(subject),
            });
        program
            .name_references
            .extend(unknown.map(|(subject, origin)| NameReference { target: subject, origin }));
        Ok(())
    }

    fn add_references(
        &mut self,
        extractor: &ReferenceExtractor,
        subjects: Vec<(ReferenceTarget, &TermNode)>,
    ) {
        for (subject, node) in subjects {
            self.used.entry(subject).or_insert_with(|| extractor.get_origin(node));
        }
    }

    /// Returns the vocabulary predicate that `head` is probably a misspelling of.
    fn find_intended_predicate(&self, head: &Signature) -> Option<String> {
        let similar_name = VOCABULARY_PREDICATES.iter().find_map(|&(name, arities)| {
            let has_valid_arity = arities.is_empty() || arities.contains(&head.arity);
            let is_in_use = || self.heads.keys().any(|other| other.name == name && other != head);
            let max_distance = 1 + name.len() / 10;
            match strsim::osa_distance(name, &head.name) {
                0 => (!has_valid_arity && is_in_use()).then(|| format!("{name}/{}", arities[0])),
                // A short name is within edit distance 1 of many valid words.
                distance
                    if distance <= max_distance
                        && has_valid_arity
                        && !head.name.starts_with('-') =>
                {
                    (name.len() > 5 || is_in_use()).then(|| name.to_owned())
                }
                _ => None,
            }
        });
        let looks_like_forbidden_tuple =
            head.name.contains("forbid") && !is_restriction(&head.name);
        similar_name.or_else(|| looks_like_forbidden_tuple.then(|| FORBIDDEN_TUPLE.to_owned()))
    }
}

/// Returns whether two of the user's predicates have edit distance 1, excluding pairs such as
/// `level1` and `level2`, `costA` and `costB`, or `color` and `colors`.
fn is_probable_typo(actual: &Signature, intended: &Signature) -> bool {
    let (first, second) = (actual.name.as_bytes(), intended.name.as_bytes());
    let is_comparable = |name: &[u8]| {
        name.len() >= 5 && !name.iter().any(|&byte| byte.is_ascii_digit() || byte == b'-')
    };
    let has_same_ends = first.first() == second.first() && first.last() == second.last();
    actual.arity == intended.arity
        && has_same_ends
        && is_comparable(first)
        && is_comparable(second)
        && strsim::osa_distance(&actual.name, &intended.name) == 1
}

struct ReferenceExtractor<'a> {
    statement: &'a AspStatement,
    context: &'a SourceContext<'a>,
    constants: &'a ConstantValues,
}

impl<'a> ReferenceExtractor<'a> {
    fn get_origin(&self, node: &TermNode) -> Origin {
        let origin =
            self.context.get_origin(&node.range).expect("only internal text lacks an origin");
        // In a built-in template, a wrong name can only have come from the call.
        if self.context.is_user_written() { origin } else { origin.span.into() }
    }

    /// Returns the names that the vocabulary atom `atom` refers to, each with its node for error
    /// locations.
    fn extract_references(
        &self,
        atom: AspAtom<'a>,
        is_read: bool,
    ) -> Vec<(ReferenceTarget, &'a TermNode)> {
        let mut subjects = Vec::new();
        let mut add_names = |node: &'a TermNode, subject: &dyn Fn(Term) -> ReferenceTarget| {
            subjects.extend(
                self.find_ground_terms(node).into_iter().map(|(term, node)| (subject(term), node)),
            );
        };
        let state = |term| ReferenceTarget::State(term, get_signature(atom));
        let mut options: Vec<&[TermNode]> = Vec::new();
        match (if atom.is_negative { "" } else { atom.name }, atom.arguments) {
            ("option" | "declared_option", arguments @ ([_, _] | [_, _, _])) => {
                options.push(arguments)
            }
            (FORBIDDEN_TUPLE, pairs) => options.extend(pairs.chunks_exact(2)),
            (TEST_FORBIDDEN_TUPLE, [test, pairs @ ..]) => {
                add_names(test, &ReferenceTarget::Test);
                options.extend(pairs.chunks_exact(2));
            }
            ("test" | "declared_test" | BLOCKED_TEST, [test]) => {
                add_names(test, &ReferenceTarget::Test)
            }
            ("object", [object]) => add_names(object, &ReferenceTarget::Object),
            ("def" | "use", [node, object]) => {
                add_names(node, &state);
                add_names(object, &ReferenceTarget::Object);
            }
            ("state" | "start_state" | "end_state" | "visited", [node]) | ("at", [_, node]) => {
                add_names(node, &state);
            }
            ("edge" | "taken", [from, to] | [from, to, _])
            | ("reaches", [from, to])
            | ("step", [_, from, to, _]) => {
                [from, to].into_iter().for_each(|node| add_names(node, &state))
            }
            _ => {}
        }
        if let ("taken", [_, _, label]) | ("step", [_, _, _, label]) = (atom.name, atom.arguments)
            && is_read
            && self.context.is_user_written()
        {
            add_names(label, &|term| ReferenceTarget::Label(term, get_signature(atom)));
        }
        if let ("taken", edge) | ("step", [_, edge @ ..]) = (atom.name, atom.arguments)
            && is_read
            && self.context.is_user_written()
        {
            let edges = self.extract_edges(edge).into_iter();
            subjects.extend(
                edges.map(|edge| (ReferenceTarget::Edge(edge, get_signature(atom)), atom.node)),
            );
        }
        for arguments in options {
            subjects.extend(self.extract_option_references(arguments));
            let value = &arguments[arguments.len() - 1];
            if is_read && self.is_singleton_variable(value) {
                subjects.push((
                    ReferenceTarget::SingletonVariable(
                        self.context.get_text(&value.range).to_owned(),
                    ),
                    value,
                ));
            }
        }
        subjects
    }

    /// Returns the edges whose endpoints in `arguments` are ground, each with its label if that is
    /// ground too. Returns none if several arguments are pools, because not every combination need
    /// exist.
    fn extract_edges(&self, arguments: &[TermNode]) -> Vec<Vec<Term>> {
        let terms = |argument: &TermNode| -> Option<Vec<Term>> {
            argument
                .list_alternatives()
                .into_iter()
                .map(|node| evaluate_term(node, self.constants))
                .collect()
        };
        let ground_terms = arguments.iter().map_while(terms).collect_vec();
        let pool_count = ground_terms.iter().filter(|terms| terms.len() > 1).count();
        if ground_terms.len() < 2 || arguments.len() > 3 || pool_count > 1 {
            return Vec::new();
        }
        ground_terms.into_iter().multi_cartesian_product().collect()
    }

    /// Returns one reference per ground term in `arguments`, qualified by the preceding arguments
    /// that have a single value.
    fn extract_option_references(
        &self,
        arguments: &'a [TermNode],
    ) -> Vec<(ReferenceTarget, &'a TermNode)> {
        let mut pattern = vec![None; arguments.len()];
        let mut subjects = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let ground_terms = self.find_ground_terms(argument);
            let is_single = ground_terms.len() == 1 && !matches!(argument.kind, TermKind::Variable);
            for (term, node) in ground_terms {
                pattern[index] = Some(term);
                subjects.push((ReferenceTarget::Option(pattern.clone()), node));
            }
            pattern[index].take_if(|_| !is_single);
        }
        subjects
    }

    /// Returns the ground terms in `argument`, or those that its variable is compared with by `=`
    /// or `!=`.
    fn find_ground_terms(&self, argument: &'a TermNode) -> Vec<(Term, &'a TermNode)> {
        let mut nodes = argument.list_alternatives();
        if matches!(argument.kind, TermKind::Variable) {
            nodes.clear();
            let variable = self.context.get_text(&argument.range);
            for literal in self.statement.iter_read_literals() {
                let (
                    Some(relation @ (ComparisonKind::Equal | ComparisonKind::NotEqual)),
                    [left, right],
                ) = (literal.relation, &literal.terms[..])
                else {
                    continue;
                };
                let sides = [(left, right), (right, left)].into_iter();
                let others =
                    sides.filter(|(side, _)| self.context.get_text(&side.range) == variable);
                // `V != 0` may guard a division, so an integer after `!=` is not a reference to a
                // value.
                let is_reference = |node: &&TermNode| {
                    relation == ComparisonKind::Equal
                        || !matches!(evaluate_term(node, self.constants), Some(Term::Number(_)))
                };
                nodes.extend(
                    others.flat_map(|(_, other)| other.list_alternatives()).filter(is_reference),
                );
            }
        }
        nodes
            .into_iter()
            .filter_map(|node| Some((evaluate_term(node, self.constants)?, node)))
            .collect()
    }

    fn is_singleton_variable(&self, node: &TermNode) -> bool {
        let name = self.context.get_text(&node.range);
        // Single-letter variables such as `V` and `V1` are not mistyped values.
        let is_word = || name.chars().filter(char::is_ascii_alphabetic).count() > 1;
        if !matches!(node.kind, TermKind::Variable) || !is_word() {
            return false;
        }
        let mut occurrence_count = 0;
        self.statement.visit_nodes(&mut |other| {
            occurrence_count += usize::from(self.context.get_text(&other.range) == name)
        });
        occurrence_count == 1
    }
}
