//! The ground rules, and the mapping between their atoms and the user's terms.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::jagged_array::JaggedArray;
use crate::base::term::Term;
use crate::frontend::program::{GroundRules, Signature};
use crate::grounding::asp::{AspLiteral, AspProgram, AspRule, AtomId, Grounding, Symbol};

pub struct AtomTable<'a> {
    pub grounding: &'a Grounding,
    pub rules: AspProgram,
    /// A literal that is true in every answer set.
    pub true_literal: AspLiteral,
    /// For each ground atom, the indices of the rules that derive it. Atoms added later have no
    /// entry.
    definitions: JaggedArray<u32>,
    by_predicate: FxHashMap<Signature, FxHashMap<Symbol, AspLiteral>>,
}

impl<'a> AtomTable<'a> {
    pub fn new(grounding: &'a Grounding, mut rules: AspProgram, extra_rules: &GroundRules) -> Self {
        let truth = rules.allocate_atom() as AspLiteral;
        rules.push(AspRule { head: &[truth], ..AspRule::default() });
        let definitions = rules.index_rules_by_head();
        let mut atoms = Self {
            grounding,
            rules,
            true_literal: truth,
            definitions,
            by_predicate: <_>::default(),
        };
        atoms.add_rules(extra_rules);
        atoms
    }

    /// Returns the literal of `atom`, or `None` if it can never hold.
    pub fn find_literal(&mut self, atom: &Term) -> Option<AspLiteral> {
        let signature = Signature::new(atom.name()?, atom.arguments().len());
        if !self.by_predicate.contains_key(&signature) {
            let literals = self.iter_atoms(&signature.name, signature.arity).collect();
            self.by_predicate.insert(signature.clone(), literals);
        }
        self.by_predicate[&signature].get(&Symbol::new(atom)?).copied()
    }

    /// Returns the atoms of `name`/`arity` that some rule derives, with their literals.
    pub fn iter_atoms(
        &self,
        name: &str,
        arity: usize,
    ) -> impl Iterator<Item = (Symbol, AspLiteral)> + use<'_> {
        let named_atoms = self.grounding.get_atoms(name, arity).into_iter();
        named_atoms
            .map(|named_atom| {
                (
                    named_atom.symbol,
                    if named_atom.is_fact {
                        self.true_literal
                    } else {
                        named_atom.atom as AspLiteral
                    },
                )
            })
            .filter(|&(_, atom)| self.iter_defining_rules(atom as AtomId).len() > 0)
    }

    pub fn list_arguments(&self, name: &str, arity: usize) -> Vec<(Vec<Term>, AspLiteral)> {
        let arguments =
            |symbol: Symbol| symbol.get_arguments().into_iter().map(Symbol::to_term).collect();
        self.iter_atoms(name, arity).map(|(symbol, atom)| (arguments(symbol), atom)).collect()
    }

    pub fn iter_defining_rules(
        &self,
        atom: AtomId,
    ) -> impl ExactSizeIterator<Item = AspRule<'_>> + Clone {
        let is_ground = (atom as usize) < self.definitions.len();
        let indices = if is_ground { &self.definitions[atom as usize] } else { &[] };
        indices.iter().map(|&index| self.rules.get(index as usize))
    }

    /// Adds and returns a new atom that holds if one of `bodies` does.
    pub fn add_disjunction(&mut self, bodies: &[Vec<AspLiteral>]) -> AspLiteral {
        let atom = self.rules.allocate_atom() as AspLiteral;
        for body in bodies {
            self.rules.push(AspRule { head: &[atom], body, ..AspRule::default() });
        }
        atom
    }

    /// Replaces `a` by `b` for as long as `a :- b.` is the only rule that derives `a`.
    pub fn resolve_aliases(&self, mut literal: AspLiteral) -> AspLiteral {
        // The iteration count is bounded because aliases may form a cycle.
        for _ in 0..8 {
            match self.iter_defining_rules(literal.unsigned_abs()).exactly_one() {
                Ok(rule @ AspRule { body: &[target], sum: None, .. }) if rule.is_definite() => {
                    literal = target * literal.signum();
                }
                _ => break,
            }
        }
        literal
    }

    /// Returns each term of a `#show` statement, with a literal that holds when it is shown.
    pub fn collect_shown_terms(&mut self) -> Vec<(Term, AspLiteral)> {
        let shown =
            self.grounding.shown.iter().map(|(symbol, body)| (symbol.to_term(), body.clone()));
        let by_term = shown.sorted().chunk_by(|(term, _)| term.clone());
        let by_term = by_term.into_iter().map(|(term, bodies)| {
            (term, self.add_disjunction(&bodies.map(|(_, body)| body).collect_vec()))
        });
        by_term.collect()
    }

    /// Returns the terms of the `selected_atoms` whose predicates are visible to the user.
    pub fn find_terms(&self, selected_atoms: &FxHashSet<AtomId>) -> FxHashMap<AtomId, Term> {
        if selected_atoms.is_empty() {
            return FxHashMap::default();
        }
        let predicates = self.grounding.list_predicates();
        let visible = predicates.iter().filter(|(name, _)| !name.starts_with("__ucit_"));
        let atoms = visible.flat_map(|(name, arity)| self.grounding.get_atoms(name, *arity));
        atoms
            .filter(|named_atom| selected_atoms.contains(&named_atom.atom))
            .map(|named_atom| (named_atom.atom, named_atom.symbol.to_term()))
            .collect()
    }

    fn add_rules(&mut self, extra_rules: &GroundRules) {
        let resolve_atom = |atom: &Option<Term>| match atom {
            Some(term) => self.find_literal(term).unwrap_or(-self.true_literal),
            None => self.rules.allocate_atom() as AspLiteral,
        };
        let literals = extra_rules.atoms.iter().map(resolve_atom).collect_vec();
        let translate =
            |literal: i32| literals[literal.unsigned_abs() as usize - 1] * literal.signum();
        for rule in &extra_rules.rules {
            let head = rule.head.map(|head| translate(head as i32));
            let body = rule.body.iter().copied().map(translate).collect_vec();
            self.rules.push(AspRule { head: head.as_slice(), body: &body, ..AspRule::default() });
        }
    }
}
