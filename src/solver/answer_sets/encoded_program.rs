//! A ground program together with its clause encoding.

use itertools::Itertools;

use super::completion::build_completion;
use super::encoding::{IndexedFormula, find_independent_groups};
use super::evaluation::{LANES, LaneMask, get_true_lanes};
use super::strata::StratifiedProgram;
use crate::base::bits::BitSlice;
use crate::base::circuit::Lit;
use crate::grounding::asp::AspLiteral;
use crate::problem::{Feature, FeatureRange, TestAssignment};

pub struct EncodedProgram {
    pub program: StratifiedProgram,
    /// Each feature's literal, followed by the guessed atoms, which determine an answer set.
    pub observed: Vec<AspLiteral>,
    /// The clause literal for each entry of `observed`.
    pub observed_lits: Vec<Lit>,
    pub encoding: IndexedFormula,
    pub is_exact: bool,
    pub groups: Vec<Option<u32>>,
    /// The columns, if all are unconstrained and the model has no other features.
    pub free_columns: Option<Vec<FeatureRange>>,
}

impl EncodedProgram {
    pub fn new(
        program: StratifiedProgram,
        features: &[AspLiteral],
        columns: &[FeatureRange],
    ) -> Self {
        let guessed = program.is_guessed.iter().positions(|&is_guessed| is_guessed);
        let observed =
            features.iter().copied().chain(guessed.map(|atom| atom as AspLiteral)).collect_vec();
        let (formula, mut observed_lits, is_exact) = build_completion(&program, &observed);
        let formula = formula.simplify(&mut observed_lits);
        let features = observed_lits[..features.len()].to_vec();
        let groups = if is_exact {
            find_independent_groups(&formula, &features, columns)
        } else {
            vec![Some(0); features.len()]
        };
        let free_columns = groups.iter().all(Option::is_none).then(|| columns.to_vec());
        let encoding = IndexedFormula::new(&formula, features);
        Self { program, observed, observed_lits, encoding, is_exact, groups, free_columns }
    }

    pub fn get_feature_literals(&self) -> &[AspLiteral] {
        &self.observed[..self.groups.len()]
    }

    /// Returns the guessed atoms, each negated if it is false in `bits`.
    pub fn get_guessed_literals(&self, bits: &[u64]) -> impl Iterator<Item = AspLiteral> {
        let pairs = self.observed.iter().zip(&self.observed_lits).skip(self.groups.len());
        pairs.map(
            |(&literal, &lit)| if self.encoding.is_true(bits, lit) { literal } else { -literal },
        )
    }

    /// Returns the mask of those `tests`, at most 64, that direct evaluation proves to be answer
    /// sets.
    pub fn find_stable_lanes(&self, tests: &[TestAssignment]) -> LaneMask {
        let mut guess = vec![0; self.program.rules.atom_limit()];
        let mut stated = vec![0; self.groups.len()];
        for (lane, test) in tests.iter().enumerate() {
            for literal in self.get_guessed_literals(&test.bits) {
                guess[literal.unsigned_abs() as usize] |= LaneMask::from(literal > 0) << lane;
            }
            test.bits
                .iter_ones_in(0..stated.len() as Feature)
                .for_each(|feature| stated[feature as usize] |= 1 << lane);
        }
        let (stable, assignment) =
            self.program.evaluate_candidates(&guess, !0 >> (LANES - tests.len()));
        let features = self.get_feature_literals().iter().zip(stated);
        features.fold(stable, |lanes, (&literal, stated)| {
            lanes & !(get_true_lanes(&assignment, literal) ^ stated)
        })
    }
}
