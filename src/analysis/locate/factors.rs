//! Factors: the observable properties of a test, of which a cause consists.

use smallvec::SmallVec;

use crate::base::bits::{BitSlice, count_words};
use crate::base::jagged_array::JaggedArray;
use crate::problem::{Assumption, TestAssignment, Walk};

/// An index into a `FactorTable`.
pub type Factor = u32;

/// A few factors, in ascending order.
pub type FactorSet = SmallVec<[Factor; 4]>;

/// Defines each factor as a conjunction of assumptions.
pub struct FactorTable {
    conditions: JaggedArray<Assumption>,
    feature_count: usize,
}

/// The features and path of a test, without the solver's internal state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TestKey {
    pub features: Box<[u64]>,
    walk: Option<Walk>,
}

/// A test and the bit set of its factors.
#[derive(Clone)]
pub struct FactoredTest {
    pub assignment: TestAssignment,
    pub key: TestKey,
    pub factors: Box<[u64]>,
}

impl FactorTable {
    pub fn new(conditions: JaggedArray<Assumption>, feature_count: usize) -> Self {
        Self { conditions, feature_count }
    }

    pub fn evaluate_test(&self, assignment: TestAssignment) -> FactoredTest {
        let mut factors: Box<[u64]> = vec![0; count_words(self.conditions.len())].into();
        for (factor, condition) in (0..).zip(self.conditions.iter()) {
            if satisfies_all(&assignment, condition) {
                factors.insert(factor);
            }
        }
        let (features, walk) = assignment.to_key(self.feature_count);
        let key = TestKey { features: features.into(), walk: walk.cloned() };
        FactoredTest { assignment, key, factors }
    }

    /// Returns the assumptions that hold exactly if all of `factors` do.
    pub fn build_condition(&self, factors: &[Factor]) -> Vec<Assumption> {
        factors.iter().flat_map(|&factor| &self.conditions[factor as usize]).copied().collect()
    }
}

pub fn satisfies_all(test: &TestAssignment, assumptions: &[Assumption]) -> bool {
    assumptions.iter().all(|assumption| test.has_feature(assumption.feature) == assumption.holds)
}

/// Returns whether the bit set `factor_bits` contains all of `factors`.
pub fn contains_all(factor_bits: &[u64], factors: &[Factor]) -> bool {
    factors.iter().all(|&factor| factor_bits.has_bit(factor))
}
