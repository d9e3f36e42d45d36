//! An array of value indices in which some cells are don't-cares.

use rayon::prelude::*;

use super::field::FieldElement;
use crate::base::bits::BitSlice;
use crate::base::call_context::suspend_call;
use crate::problem::{Feature, Problem, TestAssignment};

pub const DONT_CARE: FieldElement = FieldElement::MAX;

pub struct CellArray<'a> {
    /// The number of values in each column.
    pub levels: &'a [usize],
    /// A row with fewer assigned cells than this covers no tuple.
    strength: usize,
    /// The cells in row-major order.
    pub values: Vec<FieldElement>,
}

impl<'a> CellArray<'a> {
    pub fn new(levels: &'a [usize], strength: usize) -> Self {
        Self { levels, strength, values: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.levels.len()
    }

    /// Appends a row unless it covers no tuple, and returns whether it was appended. A symbol
    /// beyond its column's level becomes `DONT_CARE`.
    #[inline]
    pub fn try_push_row(&mut self, symbols: impl IntoIterator<Item = usize>) -> bool {
        let start = self.values.len();
        let to_value =
            |(symbol, &level)| if symbol < level { symbol as FieldElement } else { DONT_CARE };
        self.values.extend(symbols.into_iter().zip(self.levels).map(to_value));
        let is_useful = self.values[start..].iter().filter(|&&value| value != DONT_CARE).count()
            >= self.strength;
        if !is_useful {
            self.values.truncate(start);
        }
        is_useful
    }

    /// Returns one test per row, with a random value in each don't-care cell.
    pub fn to_tests(&self, problem: &Problem, seed: u64) -> Vec<TestAssignment> {
        let mut template = problem.initial_test.clone();
        let columns = &problem.layout.columns;
        columns
            .iter()
            .flat_map(|column| column.features.clone())
            .for_each(|feature| template.bits.remove(feature));
        let _call = suspend_call();
        let rows = self.values.par_chunks(columns.len()).enumerate().with_min_len(1 << 12);
        let test = |(row_index, row): (usize, &[FieldElement])| {
            let mut random = fastrand::Rng::with_seed(seed ^ row_index as u64);
            let mut test = template.clone();
            for (column, &value) in columns.iter().zip(row) {
                test.bits.insert(match value {
                    DONT_CARE => random.u32(column.features.clone()),
                    _ => column.features.start + Feature::from(value),
                });
            }
            test
        };
        rows.map(test).collect()
    }
}
