//! A ground program in the form that clingo's grounder outputs.

use crate::base::jagged_array::JaggedArray;

/// An atom number, starting at 1.
pub type AtomId = u32;
/// An atom number, negated for `not atom`.
pub type AspLiteral = i32;

#[derive(Debug, Clone, Default)]
pub struct AspProgram {
    /// One more than the largest atom.
    atom_limit: AtomId,
    layouts: Vec<RuleLayout>,
    /// The head, body, bound and weights of each rule, concatenated.
    numbers: Vec<i32>,
    /// The `#edge` statements `(from, to, condition)`. Those with a true condition must be acyclic.
    pub acyclic_edges: Vec<(i32, i32, Vec<AspLiteral>)>,
}

/// A ground rule. `head` is a choice if `choice` is set, and otherwise a disjunction. An empty
/// disjunction makes the rule a constraint.
#[derive(Debug, Clone, Copy, Default)]
pub struct AspRule<'a> {
    pub choice: bool,
    pub head: &'a [AspLiteral],
    pub body: &'a [AspLiteral],
    /// `(bound, weights)` of a weight rule, whose body is true if the weights of its true literals
    /// sum to at least `bound`.
    pub sum: Option<(i32, &'a [i32])>,
}

#[derive(Debug, Clone, Copy)]
struct RuleLayout {
    start: usize,
    head_length: u32,
    body_length: u32,
    choice: bool,
    is_weighted: bool,
}

/// Returns the truth value of `literal` under `assignment`, which is indexed by atom.
pub fn is_literal_true(assignment: &[bool], literal: AspLiteral) -> bool {
    assignment[literal.unsigned_abs() as usize] == (literal > 0)
}

impl AspRule<'_> {
    /// Returns `true` if the rule has the form `atom :- literals.`
    pub fn is_definite(&self) -> bool {
        !self.choice && self.head.len() == 1
    }
}

impl AspProgram {
    pub fn push(&mut self, rule: AspRule<'_>) {
        self.layouts.push(RuleLayout {
            start: self.numbers.len(),
            head_length: rule.head.len() as u32,
            body_length: rule.body.len() as u32,
            choice: rule.choice,
            is_weighted: rule.sum.is_some(),
        });
        for &literal in rule.head.iter().chain(rule.body) {
            self.numbers.push(literal);
            self.reserve_atom(literal.unsigned_abs());
        }
        if let Some((bound, weights)) = rule.sum {
            self.numbers.push(bound);
            self.numbers.extend(weights);
        }
    }

    pub fn get(&self, index: usize) -> AspRule<'_> {
        let layout = self.layouts[index];
        let (head, rest) = self.numbers[layout.start..].split_at(layout.head_length as usize);
        let (body, rest) = rest.split_at(layout.body_length as usize);
        let sum = layout.is_weighted.then(|| (rest[0], &rest[1..=body.len()]));
        AspRule { choice: layout.choice, head, body, sum }
    }

    pub fn len(&self) -> usize {
        self.layouts.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = AspRule<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn has_disjunction(&self) -> bool {
        self.iter().any(|rule| !rule.choice && rule.head.len() > 1)
    }

    /// Returns, for each atom, the indices of the rules that have it in their head.
    pub fn index_rules_by_head(&self) -> JaggedArray<u32> {
        let pairs = || {
            self.iter().enumerate().flat_map(|(index, rule)| {
                rule.head.iter().map(move |&atom| (atom as usize, index as u32))
            })
        };
        JaggedArray::from_pairs(self.atom_limit(), pairs)
    }

    /// Returns the length of a table that is indexed by atom.
    pub fn atom_limit(&self) -> usize {
        self.atom_limit.max(1) as usize
    }

    pub fn reserve_atom(&mut self, atom: AtomId) {
        self.atom_limit = self.atom_limit.max(atom + 1);
    }

    pub fn allocate_atom(&mut self) -> AtomId {
        let atom = self.atom_limit() as AtomId;
        self.reserve_atom(atom);
        atom
    }
}
