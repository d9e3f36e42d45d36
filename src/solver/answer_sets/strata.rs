//! A ground program stratified by its dependency graph.
//!
//! Given the values of the *guessed* atoms, every other atom is determined, one stratum at a time.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::base::jagged_array::JaggedArray;
use crate::grounding::asp::{AspLiteral, AspProgram, AspRule, AtomId};

pub struct StratifiedProgram {
    pub rules: AspProgram,
    pub definitions: JaggedArray<u32>,
    /// The strongly connected components of the dependency graph, dependencies first.
    pub strata: JaggedArray<AtomId>,
    pub is_recursive: Vec<bool>,
    /// For each atom, whether it is in a choice or disjunctive head, or is negated within its own
    /// stratum.
    pub is_guessed: Vec<bool>,
    pub has_disjunction: bool,
    /// Whether the program has no positive loop, so that its completion is exact.
    pub is_tight: bool,
    constraints: Vec<u32>,
}

impl StratifiedProgram {
    pub fn new(rules: AspProgram) -> Self {
        let dependencies = |keep: fn(AspLiteral) -> bool| {
            let mut graph = DiGraph::<(), ()>::from_edges(rules.iter().flat_map(|rule| {
                let body = rule.body.iter().filter(move |&&literal| keep(literal));
                body.flat_map(move |literal| {
                    rule.head.iter().map(move |&head| (head as AtomId, literal.unsigned_abs()))
                })
            }));
            while graph.node_count() < rules.atom_limit() {
                graph.add_node(());
            }
            graph
        };
        let strata: JaggedArray<AtomId> = kosaraju_scc(&dependencies(|_| true))
            .into_iter()
            .map(|stratum| stratum.into_iter().map(|node| node.index() as AtomId))
            .collect();
        let mut stratum_by_atom = vec![0; rules.atom_limit()];
        for (index, stratum) in strata.iter().enumerate() {
            stratum.iter().for_each(|&atom| stratum_by_atom[atom as usize] = index);
        }
        let mut is_recursive = vec![false; strata.len()];
        let mut is_guessed = vec![false; rules.atom_limit()];
        for rule in rules.iter() {
            for &head in rule.head {
                is_guessed[head as usize] |= !rule.is_definite();
                for &literal in rule.body {
                    let atom = literal.unsigned_abs() as usize;
                    if stratum_by_atom[atom] == stratum_by_atom[head as usize] {
                        is_recursive[stratum_by_atom[atom]] = true;
                        is_guessed[atom] |= literal < 0;
                    }
                }
            }
        }
        let is_tight = !is_recursive.contains(&true)
            || petgraph::algo::toposort(&dependencies(|literal| literal > 0), None).is_ok();
        let is_constraint = |&index: &u32| {
            let rule = rules.get(index as usize);
            !rule.choice && rule.head.len() != 1
        };

        Self {
            definitions: rules.index_rules_by_head(),
            has_disjunction: rules.has_disjunction(),
            constraints: (0..rules.len() as u32).filter(is_constraint).collect(),
            rules,
            strata,
            is_recursive,
            is_guessed,
            is_tight,
        }
    }

    pub fn get_defining_rules(&self, atom: AtomId) -> impl Iterator<Item = AspRule<'_>> {
        self.definitions[atom as usize].iter().map(|&index| self.rules.get(index as usize))
    }

    /// Returns the integrity constraints and disjunctive rules, which an assignment can violate.
    pub fn get_constraints(&self) -> impl Iterator<Item = AspRule<'_>> {
        self.constraints.iter().map(|&index| self.rules.get(index as usize))
    }
}
