//! Chooses the values of a macro that builds may set, from the tests that the sources apply to it.

use indexmap::IndexMap;
use itertools::Itertools;

use super::integer::{CInteger, COperator};
use crate::base::term::Term;
use crate::frontend::expr::Comparison;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MacroTest {
    IsDefined,
    /// `MACRO + offset` is compared with `constant`. `accepted` specifies whether the test holds if
    /// the sum is less than, equal to or greater than `constant`.
    Compare {
        offset: CInteger,
        constant: CInteger,
        accepted: [bool; 3],
    },
}

/// The tests of one macro, each with its number among the tests of all macros.
#[derive(Default)]
pub struct MacroDomain {
    pub tests: IndexMap<MacroTest, usize>,
}

impl MacroTest {
    pub fn from_comparison(offset: CInteger, comparison: Comparison, constant: CInteger) -> Self {
        let accepted = [-1, 0, 1].map(|difference| comparison.is_satisfied_by(difference.cmp(&0)));
        Self::Compare { offset, constant, accepted }
    }

    /// Evaluates the test for a macro with `value`. `None` is undefined, which compares as 0.
    pub fn holds_for(self, value: Option<CInteger>) -> bool {
        let Self::Compare { offset, constant, accepted } = self else { return value.is_some() };
        let value = value.unwrap_or(CInteger::from_signed(0));
        let sum = value.apply_operator(COperator::Add, offset).expect("addition is total");
        let is_unsigned = sum.is_unsigned || constant.is_unsigned;
        let [left, right] = [sum, constant].map(|side| CInteger { is_unsigned, ..side }.to_i128());
        accepted[(left.cmp(&right) as i8 + 1) as usize]
    }
}

impl MacroDomain {
    /// Returns the option's values, each with the integer that it defines the macro as. The first
    /// leaves the macro undefined. Then there is one integer for each combination of test results.
    pub fn choose_values(&self) -> Vec<(Term, Option<CInteger>)> {
        // The results change only at these values.
        let (mut boundaries, mut sign_boundaries) = (Vec::new(), Vec::new());
        for test in self.tests.keys() {
            let &MacroTest::Compare { offset, constant, .. } = test else { continue };
            let bits = constant.bits.wrapping_sub(offset.bits);
            boundaries
                .push(CInteger { bits, is_unsigned: constant.is_unsigned && constant.bits < 0 });
            if constant.is_unsigned || offset.is_unsigned {
                sign_boundaries
                    .extend([bits, offset.bits.wrapping_neg()].map(CInteger::from_signed));
            }
        }
        if boundaries.is_empty() {
            let one = Some(CInteger::from_signed(1));
            return vec![(Term::constant("false"), None), (Term::constant("true"), one)];
        }
        let candidates = [boundaries, sign_boundaries].into_iter().flat_map(|boundaries| {
            [0, 1, -1].into_iter().cartesian_product(boundaries).map(|(step, boundary)| {
                let bits = boundary.bits.wrapping_add(step);
                CInteger { bits, is_unsigned: boundary.is_unsigned && bits < 0 }
            })
        });
        let values = candidates
            // C has no integer constant for the minimum signed value.
            .filter(|value| value.is_unsigned || value.bits != i64::MIN)
            .unique_by(|&value| {
                self.tests.keys().map(|test| test.holds_for(Some(value))).collect_vec()
            })
            .sorted_by_key(|value| value.to_i128())
            .map(|value| (Term::from_text(&value.to_string()), Some(value)));
        [(Term::constant("undefined"), None)].into_iter().chain(values).collect()
    }
}
