//! A formula indexed for the repair search, and the mapping of its variables to the bits of a test.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::formula::CnfFormula;
use super::propagation::Trail;
use crate::base::bits::{BitSlice, count_words};
use crate::base::circuit::Lit;
use crate::base::jagged_array::JaggedArray;
use crate::problem::{Feature, FeatureRange, TestDelta};

pub struct IndexedFormula {
    pub features: Vec<Lit>,
    /// The trail after initial propagation, which each solver clones.
    pub trail: Trail,
    /// Clauses of three or more literals, sorted by last variable. Propagation satisfies shorter
    /// clauses.
    clauses: JaggedArray<Lit>,
    outputs: Vec<Option<Lit>>,
    clauses_by_lit: JaggedArray<u32>,
    features_by_lit: JaggedArray<Feature>,
    /// For each variable, the test bit that stores it, possibly negated. A feature's bit is used
    /// where possible, so that the values of an unconstrained column can be swapped without calling
    /// the solver.
    bit_by_variable: Vec<Lit>,
    word_count: usize,
}

impl IndexedFormula {
    pub fn new(formula: &CnfFormula, features: Vec<Lit>) -> Self {
        let lit_count = formula.variable_count * 2;
        let by_lit =
            || features.iter().enumerate().map(|(index, lit)| (lit.index(), index as Feature));
        let features_by_lit = JaggedArray::from_pairs(lit_count, by_lit);
        let mut next_bit = count_words(features.len()) * 64;
        let test_bit = |variable| {
            let lit = Lit::from_variable(variable);
            match (&features_by_lit[lit.index()], &features_by_lit[(!lit).index()]) {
                ([feature, ..], _) => Lit::from_variable(*feature as usize),
                (_, [feature, ..]) => !Lit::from_variable(*feature as usize),
                _ => {
                    next_bit += 1;
                    Lit::from_variable(next_bit - 1)
                }
            }
        };
        let bit_by_variable = (0..formula.variable_count).map(test_bit).collect();
        let long = formula.clauses.iter().zip(&formula.outputs).filter(|(lits, _)| lits.len() > 2);
        let (clauses, outputs): (Vec<_>, _) = long.sorted_by_key(|(lits, _)| lits.last()).unzip();
        let clauses: JaggedArray<Lit> =
            clauses.iter().map(|lits: &&[Lit]| lits.iter().copied()).collect();
        let occurrences = || {
            let clauses = clauses.iter().enumerate();
            clauses
                .flat_map(|(index, lits)| lits.iter().map(move |lit| (lit.index(), index as u32)))
        };
        Self {
            trail: Trail::new(formula),
            clauses_by_lit: JaggedArray::from_pairs(lit_count, occurrences),
            word_count: count_words(next_bit),
            features,
            clauses,
            outputs,
            features_by_lit,
            bit_by_variable,
        }
    }

    pub fn variable_count(&self) -> usize {
        self.bit_by_variable.len()
    }

    pub fn clause_count(&self) -> usize {
        self.clauses.len()
    }

    /// Returns the bits of the assignment in which every variable is false, which may be invalid.
    pub fn create_all_false_bits(&self) -> Box<[u64]> {
        let mut bits: Box<[u64]> = vec![0; self.word_count].into();
        for feature in self.features.iter().positions(|lit| lit.is_negated()) {
            bits.insert(feature as Feature);
        }
        bits
    }

    #[inline]
    pub fn is_true(&self, bits: &[u64], lit: Lit) -> bool {
        let test_bit = self.bit_by_variable[lit.variable()];
        bits.has_bit(test_bit.variable() as u32) ^ test_bit.is_negated() ^ lit.is_negated()
    }

    /// Appends to `delta` the bits that flip when `lit` becomes true.
    #[inline]
    pub fn record_flip(&self, lit: Lit, delta: &mut TestDelta) {
        let features = self.get_features(lit).iter().chain(self.get_features(!lit));
        features.for_each(|&feature| delta.features.push(feature));
        let test_bit = self.bit_by_variable[lit.variable()].variable();
        if test_bit >= self.features.len() {
            delta.state_bits.push(test_bit as u32);
        }
    }

    #[inline]
    pub fn get_features(&self, lit: Lit) -> &[Feature] {
        &self.features_by_lit[lit.index()]
    }

    #[inline]
    pub fn get_clauses_with(&self, lit: Lit) -> &[u32] {
        &self.clauses_by_lit[lit.index()]
    }

    #[inline]
    pub fn get_clause(&self, clause: u32) -> (&[Lit], Option<Lit>) {
        (&self.clauses[clause as usize], self.outputs[clause as usize])
    }
}

/// Returns each feature's connected component in `formula`, or `None` for a feature of an
/// unconstrained column.
pub fn find_independent_groups(
    formula: &CnfFormula,
    features: &[Lit],
    columns: &[FeatureRange],
) -> Vec<Option<u32>> {
    let variable_count = formula.variable_count;
    let mut components = UnionFind::<usize>::new(variable_count + features.len());
    let constraints = || formula.clauses.iter().chain(formula.at_most_one.iter());
    for (first, second) in constraints().flat_map(|lits| lits.iter().tuple_windows()) {
        components.union(first.variable(), second.variable());
    }
    for (feature, lit) in features.iter().enumerate().filter(|(_, lit)| lit.variable() != 0) {
        components.union(variable_count + feature, lit.variable());
    }
    for column in columns {
        let node = |feature: Feature| variable_count + feature as usize;
        column.clone().for_each(|feature| _ = components.union(node(column.start), node(feature)));
    }
    let labels = components.into_labeling();
    let mut members = vec![(0, 0); labels.len()];
    labels[..variable_count].iter().for_each(|&label| members[label].0 += 1);
    labels[variable_count..].iter().for_each(|&label| members[label].1 += 1);
    let mut rules = vec![Vec::new(); labels.len()];
    for clause in formula.clauses.iter().filter(|lits| !lits.is_empty()) {
        rules[labels[clause[0].variable()]].push((clause, false));
    }
    for group in formula.at_most_one.iter() {
        rules[labels[group[0].variable()]].push((group, true));
    }
    let mut groups = labels[variable_count..].iter().map(|&label| Some(label as u32)).collect_vec();
    for column in columns {
        let column = column.start as usize..column.end as usize;
        let label = labels[variable_count + column.start];
        if members[label].1 == column.len()
            && is_exactly_one(&features[column.clone()], members[label].0, &rules[label])
        {
            groups[column].fill(None);
        }
    }
    groups
}

/// Returns whether `rules` over `variable_count` variables state only that exactly one of `values`
/// is true.
fn is_exactly_one(values: &[Lit], variable_count: usize, rules: &[(&[Lit], bool)]) -> bool {
    match *values {
        [only] => only == Lit::TRUE,
        [first, second] => first == !second && variable_count == 1 && rules.is_empty(),
        _ => {
            let values = values.iter().copied().sorted().collect_vec();
            let is_value = |lit: Lit| values.binary_search(&lit).is_ok();
            let (mut has_one, mut has_group, mut pairs) = (false, false, Vec::new());
            for &(lits, is_group) in rules {
                let has_all_values = lits.iter().copied().sorted().eq(values.iter().copied());
                match *lits {
                    _ if has_all_values && is_group => has_group = true,
                    _ if has_all_values => has_one = true,
                    [first, second] if is_value(!first) && is_value(!second) => pairs.push(lits),
                    _ => return false,
                }
            }
            let all_pairs = values.len() * (values.len() - 1) / 2;
            has_one && (has_group || pairs.iter().unique().count() == all_pairs)
        }
    }
}
