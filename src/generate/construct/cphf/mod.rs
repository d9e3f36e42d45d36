//! Algebraic covering arrays, for models without constraints.
//!
//! A covering perfect hash family (CPHF) assigns each column, in each of its n rows, a vector of
//! length t over a field of q elements, such that any t columns are independent in some row. Each
//! row expands to q^t tests, which contain all tuples of the columns that are independent in it. In
//! a column with fewer than q values, the surplus symbols are don't-cares.

mod binary;
mod cells;
mod closed_form;
mod direct;
mod expansion;
mod family;
mod field;
mod geometry;
mod patch;
mod repair;
mod search;
mod sets;
mod tuning;

use std::sync::atomic::AtomicBool;

use super::sizes::count_largest_combinations;
use crate::analysis::verify::CoverageCertificate;
use crate::base::limits::{ARRAY_TESTS, FAMILY_VALUES};
use crate::generate::settings::Effort;
use crate::problem::{Problem, TestAssignment};
use cells::CellArray;
use direct::OrthogonalProduct;
use search::FamilyParameters;

pub struct AlgebraicArray {
    pub tests: Vec<TestAssignment>,
    /// A certificate with which coverage can be verified without counting tuples.
    pub certificate: Option<CoverageCertificate>,
}

/// Returns the estimated number of tests, or `None` if `problem` is not an unconstrained covering
/// array or exceeds the limits.
pub fn estimate_size(problem: &Problem) -> Option<usize> {
    let (levels, strength) = problem.as_unconstrained_array()?;
    Some(ConstructionMethod::choose(&levels, strength)?.estimate_test_count(&levels, strength))
}

/// Returns a complete suite, or `None` if `estimate_size` is `None` or `stop` is set before one
/// exists.
pub fn construct_array(
    problem: &Problem,
    effort: Effort,
    seed: u64,
    stop: &AtomicBool,
) -> Option<AlgebraicArray> {
    let (levels, strength) = problem.as_unconstrained_array()?;
    let (cells, certificate) = match ConstructionMethod::choose(&levels, strength)? {
        ConstructionMethod::Sums => (direct::build_sum_array(&levels, strength), None),
        ConstructionMethod::StrengthOne(max_level) => {
            (direct::build_strength_one_array(&levels, max_level), None)
        }
        ConstructionMethod::Binary(rows) => {
            let mut cells = CellArray::new(&levels, strength);
            rows.into_iter()
                .for_each(|row| _ = cells.try_push_row(row.into_iter().map(usize::from)));
            (cells, None)
        }
        ConstructionMethod::Pairs(product) => (product.build_cells(&levels), None),
        ConstructionMethod::Family(parameters) => {
            let (cells, certificate) = parameters.build_array(&levels, effort, seed, stop)?;
            (cells, Some(certificate))
        }
    };
    Some(AlgebraicArray { tests: cells.to_tests(problem, seed), certificate })
}

enum ConstructionMethod {
    Sums,
    StrengthOne(usize),
    Binary(binary::BinaryRows),
    Pairs(OrthogonalProduct),
    Family(FamilyParameters),
}

impl ConstructionMethod {
    fn choose(levels: &[usize], strength: usize) -> Option<Self> {
        let max_level =
            levels.iter().copied().max().filter(|&max_level| max_level <= FAMILY_VALUES)?;
        if strength == 0
            || strength > levels.len()
            || count_largest_combinations(levels, strength) > ARRAY_TESTS
        {
            return None;
        }
        let column_count = levels.len();
        let binary = || {
            (max_level <= 2)
                .then(|| binary::build_smallest_array(column_count, strength))?
                .map(Self::Binary)
        };
        match strength {
            1 => Some(Self::StrengthOne(max_level)),
            _ if column_count <= strength + 1 => Some(Self::Sums),
            2 if max_level > 2 => {
                Some(Self::Pairs(OrthogonalProduct::find_smallest(max_level, column_count)))
            }
            2 => binary(),
            _ => {
                let family =
                    FamilyParameters::choose(max_level, column_count, strength).map(Self::Family);
                let methods = binary().into_iter().chain(family);
                methods.min_by_key(|method| method.estimate_test_count(levels, strength))
            }
        }
    }

    fn estimate_test_count(&self, levels: &[usize], strength: usize) -> usize {
        match self {
            Self::Sums | Self::StrengthOne(_) => count_largest_combinations(levels, strength),
            Self::Binary(rows) => rows.len(),
            Self::Pairs(product) => product.count_rows(),
            Self::Family(parameters) => parameters.estimate_test_count(),
        }
    }
}
