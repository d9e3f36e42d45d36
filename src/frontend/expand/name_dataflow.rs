//! A dataflow analysis that follows literal names through the user's predicates to options and
//! states.
//!
//! In `bad(linx). :- option(os, V), bad(V).` the name flows from a head to `option`. In `runs(V) :-
//! option(os, V). :- runs(linx).` a body looks it up in a predicate that is derived from `option`.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{ConstantValues, evaluate_term};
use super::names::{is_declaration, is_restriction, is_selection};
use super::plain::get_signature;
use super::source_context::SourceContext;
use crate::base::term::Term;
use crate::frontend::program::{Origin, Signature};
use crate::frontend::syntax::{AspAtom, AspStatement, LiteralNode, StatementKind, TermKind};

#[derive(Default)]
pub struct NameDataflow {
    /// The flow from names in heads to the rules that read them.
    forward: FlowGraph,
    /// The flow from names in bodies to the rules that could derive them.
    backward: FlowGraph,
}

/// A predicate and the index of one of its arguments.
type ArgumentSlot = (Signature, usize);

#[derive(Default)]
struct FlowGraph {
    literal_names: IndexMap<(ArgumentSlot, Term), Origin>,
    /// For each slot, the slots from which a rule copies terms to it.
    predecessors: FxHashMap<ArgumentSlot, Vec<ArgumentSlot>>,
    /// The slots whose terms some rule matches against declared names.
    name_slots: FxHashSet<ArgumentSlot>,
    /// The slots whose terms some rule uses in another way.
    other_slots: FxHashSet<ArgumentSlot>,
    /// The predicates in `#show` statements.
    shown: FxHashSet<Signature>,
}

impl NameDataflow {
    pub fn record_statement(
        &mut self,
        statement: &AspStatement,
        context: &SourceContext,
        constants: &ConstantValues,
    ) {
        let heads: Vec<_> = statement.iter_defined_atoms().collect();
        let reads: Vec<_> =
            statement.iter_read_literals().flat_map(LiteralNode::iter_atoms).collect();
        let name_atoms = reads.iter().filter(|&&atom| matches_declared_names(atom));
        let name_atoms = name_atoms.chain(heads.iter().filter(|atom| is_restriction(atom.name)));
        let name_atoms: Vec<_> = name_atoms.copied().collect();
        self.forward.record_names(&heads, context, constants);
        self.forward.record_uses(&reads, &name_atoms, &heads, context);
        self.backward.record_names(&reads, context, constants);
        self.backward.record_uses(&heads, &name_atoms, &reads, context);
        if let StatementKind::Show(Some(shown)) = &statement.kind {
            self.forward
                .shown
                .extend(shown.to_signature().map(|(name, arity)| Signature { name, arity }));
        }
    }

    /// Returns the names that have no effect unless the model declares them.
    pub fn into_names(self) -> impl Iterator<Item = (Term, Origin)> {
        self.forward.into_names().chain(self.backward.into_names())
    }
}

impl FlowGraph {
    fn record_names(
        &mut self,
        atoms: &[AspAtom],
        context: &SourceContext,
        constants: &ConstantValues,
    ) {
        for atom in atoms.iter().filter(|&&atom| context.is_user_written() && is_helper(atom)) {
            for (position, argument) in atom.arguments.iter().enumerate() {
                for node in argument.list_alternatives() {
                    if let Some(word) = evaluate_term(node, constants).filter(is_word)
                        && let Some(origin) = context.get_origin(&node.range)
                    {
                        self.literal_names
                            .entry(((get_signature(*atom), position), word))
                            .or_insert(origin);
                    }
                }
            }
        }
    }

    /// Records whether one rule matches each argument of `atoms` against `name_atoms`, copies it to
    /// `target_atoms`, or does neither.
    fn record_uses(
        &mut self,
        atoms: &[AspAtom],
        name_atoms: &[AspAtom],
        target_atoms: &[AspAtom],
        context: &SourceContext,
    ) {
        for atom in atoms.iter().filter(|&&atom| is_helper(atom)) {
            for (position, argument) in atom.arguments.iter().enumerate() {
                let (slot, text) =
                    ((get_signature(*atom), position), context.get_text(&argument.range));
                if text == "_" {
                    continue;
                }
                let find_slots = |atom: &AspAtom| {
                    let is_variable = matches!(argument.kind, TermKind::Variable);
                    let positions = 0..atom.arguments.len();
                    let matching = positions
                        .filter(|&index| context.get_text(&atom.arguments[index].range) == text);
                    matching
                        .filter(|_| is_variable)
                        .map(|index| (get_signature(*atom), index))
                        .collect::<Vec<_>>()
                };
                let successors =
                    target_atoms.iter().filter(|&&atom| is_helper(atom)).flat_map(find_slots);
                let successors: Vec<_> = successors.collect();
                if name_atoms.iter().flat_map(find_slots).next().is_some() {
                    self.name_slots.insert(slot);
                } else if successors.is_empty() {
                    self.other_slots.insert(slot);
                } else {
                    successors.into_iter().for_each(|successor| {
                        self.predecessors.entry(successor).or_default().push(slot.clone())
                    });
                }
            }
        }
    }

    fn into_names(mut self) -> impl Iterator<Item = (Term, Origin)> {
        for shown in &self.shown {
            self.other_slots.extend((0..shown.arity).map(|position| (shown.clone(), position)));
        }
        for slots in [&mut self.name_slots, &mut self.other_slots] {
            let mut pending: Vec<_> = slots.iter().cloned().collect();
            while let Some(slot) = pending.pop() {
                let predecessors = self.predecessors.get(&slot).into_iter().flatten();
                pending.extend(
                    predecessors.filter(|&predecessor| slots.insert(predecessor.clone())).cloned(),
                );
            }
        }
        self.literal_names.into_iter().filter_map(move |((slot, word), origin)| {
            (self.name_slots.contains(&slot) && !self.other_slots.contains(&slot))
                .then_some((word, origin))
        })
    }
}

/// Returns whether `atom` in a body can hold only for names that the model declares.
fn matches_declared_names(atom: AspAtom) -> bool {
    is_selection(atom)
        || matches!(
            (atom.name, atom.arguments.len()),
            ("declared_option" | "taken", 2 | 3) | ("declared_test" | "visited", 1)
        )
}

fn is_helper(atom: AspAtom) -> bool {
    !is_declaration(atom)
        && !matches_declared_names(atom)
        && !matches!(atom.name, "entity" | "testcase")
}

fn is_word(term: &Term) -> bool {
    !matches!(term, Term::Number(_)) && term.arguments().is_empty()
}
