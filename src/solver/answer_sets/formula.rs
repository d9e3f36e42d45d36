//! Clauses and at-most-one constraints, and their simplification by removing fixed and equivalent
//! variables.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::tuning::{MAX_PAIRWISE_GROUP, SIMPLIFICATION_ROUNDS};
use crate::base::circuit::Lit;
use crate::base::jagged_array::JaggedArray;

#[derive(Default)]
pub struct CnfFormula {
    pub variable_count: usize,
    pub clauses: JaggedArray<Lit>,
    /// For each clause, the output of the gate that it defines, which is the preferred literal for
    /// satisfying it.
    pub outputs: Vec<Option<Lit>>,
    pub at_most_one: JaggedArray<Lit>,
}

impl CnfFormula {
    pub fn add_clause(&mut self, lits: impl IntoIterator<Item = Lit>, output: Option<Lit>) {
        let mut lits = lits.into_iter().filter(|&lit| lit != Lit::FALSE).collect_vec();
        lits.sort_unstable();
        lits.dedup();
        if lits.first() != Some(&Lit::TRUE) && !lits.windows(2).any(|pair| pair[0] == !pair[1]) {
            self.clauses.push(lits);
            self.outputs.push(output);
        }
    }

    pub fn add_at_most_one(&mut self, lits: &[Lit]) {
        let lits = lits.iter().copied().filter(|&lit| lit != Lit::FALSE).collect_vec();
        // A group with a constant or a repeated variable has implications that only propagate as
        // clauses.
        let is_degenerate = |lit: &Lit| {
            lit.variable() == 0
                || lits.iter().filter(|other| other.variable() == lit.variable()).count() > 1
        };
        let is_plain = lits.iter().map(|lit| lit.variable()).chain([0]).all_unique();
        if is_plain && lits.len() > MAX_PAIRWISE_GROUP {
            self.at_most_one.push(lits);
        } else if let Some(position) =
            lits.iter().position(is_degenerate).or(lits.first().map(|_| 0))
        {
            let rest = [&lits[..position], &lits[position + 1..]].concat();
            rest.iter().for_each(|&other| self.add_clause([!lits[position], !other], None));
            if lits[position] != Lit::TRUE {
                self.add_at_most_one(&rest);
            }
        }
    }

    pub fn iter_literals(&self) -> impl Iterator<Item = Lit> {
        self.clauses.iter().chain(self.at_most_one.iter()).flatten().copied()
    }

    /// Simplifies the formula, renumbers its variables densely, and rewrites `observed` to match.
    pub fn simplify(mut self, observed: &mut [Lit]) -> Self {
        for _ in 0..SIMPLIFICATION_ROUNDS {
            let Some(substitutes) = self.find_substitutes() else { break };
            self = self.apply_substitutes(&substitutes, observed);
        }
        let mut is_used = vec![false; self.variable_count];
        let used = self.iter_literals().chain(observed.iter().copied()).chain([Lit::TRUE]);
        used.for_each(|lit| is_used[lit.variable()] = true);
        let mut count = 0;
        let dense = is_used.iter().map(|&used| {
            count += usize::from(used);
            Lit::from_variable(count - 1)
        });
        let dense = dense.collect_vec();
        Self { variable_count: count, ..self.apply_substitutes(&dense, observed) }
    }

    /// Returns, for each variable, the smallest literal that unit and binary clauses make it
    /// equivalent to, or `None` if no variable has one.
    fn find_substitutes(&self) -> Option<Vec<Lit>> {
        let mut implications = DiGraph::<(), ()>::new();
        (0..self.variable_count * 2).for_each(|_| _ = implications.add_node(()));
        let mut imply = |from: Lit, to: Lit| {
            implications.extend_with_edges([(from.0, to.0), ((!to).0, (!from).0)]);
        };
        for clause in self.clauses.iter() {
            match *clause {
                [only] => imply(Lit::TRUE, only),
                [first, second] => imply(!first, second),
                _ => {}
            }
        }
        let mut substitutes = (0..self.variable_count).map(Lit::from_variable).collect_vec();
        let mut replace = |lit: Lit, substitute: Lit| {
            if substitute.variable() < substitutes[lit.variable()].variable() {
                substitutes[lit.variable()] = substitute.negate_if(lit.is_negated());
            }
        };
        for equal in kosaraju_scc(&implications) {
            let equal = equal.iter().map(|node| Lit(node.index() as u32));
            let earliest = equal.clone().min().unwrap_or_default();
            equal.for_each(|lit| replace(lit, earliest));
        }
        // If a literal and its negation are both implied, either substitution leaves an empty
        // clause.
        let mut fixed = petgraph::visit::Dfs::new(&implications, Lit::TRUE.0.into());
        while let Some(node) = fixed.next(&implications) {
            replace(Lit(node.index() as u32), Lit::TRUE);
        }
        let has_changes = substitutes
            .iter()
            .enumerate()
            .any(|(variable, &lit)| lit != Lit::from_variable(variable));
        has_changes.then_some(substitutes)
    }

    fn apply_substitutes(&self, substitutes: &[Lit], observed: &mut [Lit]) -> Self {
        let rewrite = |lit: Lit| substitutes[lit.variable()].negate_if(lit.is_negated());
        observed.iter_mut().for_each(|lit| *lit = rewrite(*lit));
        let mut result = Self { variable_count: self.variable_count, ..Self::default() };
        for (clause, output) in self.clauses.iter().zip(&self.outputs) {
            result.add_clause(clause.iter().copied().map(rewrite), output.map(rewrite));
        }
        for group in self.at_most_one.iter() {
            result.add_at_most_one(&group.iter().copied().map(rewrite).collect_vec());
        }
        result
    }
}
