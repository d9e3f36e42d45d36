//! Proves an algebraic array complete without counting its tuples. Every part of a certificate is
//! checked.
//!
//! A block gives each column a vector of length t over a finite field, and names a test for each
//! vector x of that length. If that test holds, in each column, the symbol of x's product with the
//! column's vector, then the block covers every set of t columns whose vectors are independent.
//! The few sets that no block covers are counted directly.

use itertools::Itertools;
use rayon::prelude::*;

use super::result::{Counts, CoverageResult};
use crate::base::call_context::{check_interrupt, suspend_call};
use crate::problem::{Column, Feature, Problem, TestAssignment};

#[derive(Debug, Clone)]
pub struct CoverageCertificate {
    /// The addition and multiplication tables of the field, in row-major order.
    pub sums: Vec<u16>,
    pub products: Vec<u16>,
    /// The value index of each field element. It applies to the columns that have such a value.
    pub symbols: Vec<usize>,
    pub blocks: Vec<CertificateBlock>,
}

#[derive(Debug, Clone)]
pub struct CertificateBlock {
    /// The vectors of all columns, concatenated.
    pub vectors: Vec<u16>,
    /// The test index of each vector, in lexicographic order. It may be `None` if the vector yields
    /// fewer than t values.
    pub tests: Vec<Option<u32>>,
}

/// Returns the coverage of `tests`, or `None` unless `certificate` proves that they cover every
/// tuple.
pub fn verify_certificate(
    problem: &Problem,
    tests: &[TestAssignment],
    certificate: &CoverageCertificate,
) -> Option<CoverageResult> {
    let problem = &*problem.to_array_problem();
    let strength = problem.get_array_strength().filter(|&strength| strength > 1)?;
    // A certificate does not apply to supplementary entities.
    let [family] = &problem.families[..] else { return None };
    let columns = &problem.layout.columns;
    let checker = CertificateChecker {
        certificate,
        order: certificate.symbols.len(),
        columns,
        strength,
        tests,
    };
    if !checker.is_well_formed() || !checker.is_field() {
        return None;
    }
    let expansions = certificate.blocks.iter().cartesian_product(0..checker.order).collect_vec();
    let call = suspend_call();
    let is_proved = expansions
        .into_par_iter()
        .all(|(block, first)| call.run_job(|| checker.is_expansion(block, first)))
        && (0..checker.columns.len())
            .into_par_iter()
            .all(|last| call.run_job(|| RankChecker::new(&checker).covers_extensions(last)));
    let testable = u64::try_from(family.shape.count_entities()).ok().filter(|_| is_proved)?;
    let mut coverage = CoverageResult::empty(problem);
    coverage.criteria[family.criterion] =
        Counts { testable, covered: testable, ..Counts::default() };
    Some(coverage)
}

struct CertificateChecker<'a> {
    certificate: &'a CoverageCertificate,
    order: usize,
    columns: &'a [Column],
    strength: usize,
    tests: &'a [TestAssignment],
}

/// Enumerates the column sets, and keeps for each block the linear forms that vanish on the
/// selected columns.
struct RankChecker<'a> {
    checker: &'a CertificateChecker<'a>,
    minus_one: u16,
    selected_columns: Vec<usize>,
    /// `forms[block][d]` is a basis of the forms that vanish on the first d chosen columns. It is
    /// empty if those are dependent.
    forms: Vec<Vec<Vec<u16>>>,
    /// For each block, the depth up to which `forms` is valid. Later blocks are updated lazily.
    valid_depths: Vec<usize>,
    dependent_columns: Vec<usize>,
}

impl CertificateChecker<'_> {
    #[inline]
    fn add(&self, a: u16, b: u16) -> u16 {
        self.certificate.sums[usize::from(a) * self.order + usize::from(b)]
    }

    #[inline]
    fn multiply(&self, a: u16, b: u16) -> u16 {
        self.certificate.products[usize::from(a) * self.order + usize::from(b)]
    }

    #[inline]
    fn dot_product(&self, left: &[u16], right: &[u16]) -> u16 {
        left.iter().zip(right).fold(0, |sum, (&a, &b)| self.add(sum, self.multiply(a, b)))
    }

    fn is_well_formed(&self) -> bool {
        let CoverageCertificate { sums, products, symbols, blocks } = self.certificate;
        let is_valid_table = |elements: &[u16], length: usize| {
            elements.len() == length
                && elements.iter().all(|&element| usize::from(element) < self.order)
        };
        let levels = || self.columns.iter().map(|column| column.features.len());
        (2..=usize::from(u16::MAX)).contains(&self.order)
            && [sums, products].iter().all(|table| is_valid_table(table, self.order * self.order))
            && levels().all(|level| level > 0)
            && (0..levels().max().unwrap_or(0)).all(|value| symbols.contains(&value))
            && blocks.iter().all(|block| {
                is_valid_table(&block.vectors, self.columns.len() * self.strength)
                    && self.order.checked_pow(self.strength as u32) == Some(block.tests.len())
            })
    }

    fn is_field(&self) -> bool {
        let elements = || 0..self.order as u16;
        let satisfies_axioms = |a, b, c| {
            self.add(self.add(a, b), c) == self.add(a, self.add(b, c))
                && self.multiply(self.multiply(a, b), c) == self.multiply(a, self.multiply(b, c))
                && self.multiply(a, self.add(b, c))
                    == self.add(self.multiply(a, b), self.multiply(a, c))
        };
        let commutes =
            |a, b| self.add(a, b) == self.add(b, a) && self.multiply(a, b) == self.multiply(b, a);
        elements().all(|a| {
            (self.add(a, 0), self.multiply(a, 1)) == (a, a)
                && elements().any(|b| self.add(a, b) == 0)
                && (a == 0 || elements().any(|b| self.multiply(a, b) == 1))
                && elements()
                    .all(|b| commutes(a, b) && elements().all(|c| satisfies_axioms(a, b, c)))
        })
    }

    /// Returns whether the tests of the vectors whose first element is `first` have the values that
    /// `block` implies.
    fn is_expansion(&self, block: &CertificateBlock, first: usize) -> bool {
        let line_count = block.tests.len() / self.order / self.order;
        let vectors = || block.vectors.chunks_exact(self.strength);
        let (mut prefix, mut partial) = (vec![0; self.strength - 1], Vec::new());
        (first * line_count..(first + 1) * line_count).all(|line_index| {
            prefix.iter_mut().rfold(line_index, |rest, digit| {
                *digit = (rest % self.order) as u16;
                rest / self.order
            });
            partial.clear();
            partial.extend(
                vectors()
                    .map(|vector| (self.dot_product(&prefix, vector), vector[self.strength - 1])),
            );
            (0..).zip(&block.tests[line_index * self.order..][..self.order]).all(
                |(last, test_index)| {
                    let cells = partial.iter().zip(self.columns).map(|(&(sum, entry), column)| {
                        let element = self.add(sum, self.multiply(last, entry));
                        (self.certificate.symbols[usize::from(element)], &column.features)
                    });
                    match test_index.and_then(|test_index| self.tests.get(test_index as usize)) {
                        Some(test) => cells.fold(true, |is_match, (value, column)| {
                            let feature = column.start + value.min(column.len() - 1) as Feature;
                            is_match & (test.has_feature(feature) | (value >= column.len()))
                        }),
                        None => {
                            cells.filter(|(value, column)| *value < column.len()).count()
                                < self.strength
                        }
                    }
                },
            )
        })
    }

    /// Returns whether the tests cover every tuple of the columns `column_set`.
    fn covers_column_set(&self, column_set: &[usize]) -> bool {
        let columns = column_set.iter().map(|&column| &self.columns[column]).collect_vec();
        let tuple_count =
            columns.iter().map(|column| column.features.len()).fold(1, usize::saturating_mul);
        if tuple_count > self.tests.len() {
            return false;
        }
        let mut seen = vec![false; tuple_count];
        for test in self.tests {
            let append_digit = |tuple_index: usize, column: &&Column| {
                Some(
                    tuple_index * column.features.len()
                        + (column.find_value(test)? - column.features.start) as usize,
                )
            };
            columns.iter().try_fold(0, append_digit).inspect(|&tuple| seen[tuple] = true);
        }
        !seen.contains(&false)
    }
}

impl<'a> RankChecker<'a> {
    fn new(checker: &'a CertificateChecker) -> Self {
        let length = checker.strength;
        let mut forms = vec![Vec::new(); length];
        forms[0] =
            (0..length * length).map(|index| u16::from(index / length == index % length)).collect();
        let block_count = checker.certificate.blocks.len();
        Self {
            checker,
            minus_one: (0..).find(|&element| checker.add(1, element) == 0).unwrap_or(0),
            selected_columns: Vec::new(),
            forms: vec![forms; block_count],
            valid_depths: vec![0; block_count],
            dependent_columns: Vec::new(),
        }
    }

    /// Returns whether the tests cover every column set that extends the selected columns by
    /// `column` and lower columns.
    fn covers_extensions(&mut self, column: usize) -> bool {
        self.valid_depths.iter_mut().for_each(|valid_depths| {
            *valid_depths = self.selected_columns.len().min(*valid_depths)
        });
        self.selected_columns.push(column);
        let is_covered = match self.checker.strength - self.selected_columns.len() {
            1 => self.covers_last_columns(column),
            remaining_count => {
                (remaining_count - 1..column).all(|next| self.covers_extensions(next))
            }
        };
        self.selected_columns.pop();
        is_covered
    }

    fn covers_last_columns(&mut self, end: usize) -> bool {
        check_interrupt();
        let checker = self.checker;
        self.dependent_columns.clear();
        self.dependent_columns.extend(0..end);
        for (block_index, block) in checker.certificate.blocks.iter().enumerate() {
            if self.dependent_columns.is_empty() {
                break;
            }
            self.update_forms(block_index);
            let form = &self.forms[block_index][self.selected_columns.len()];
            let mut retained_count = 0;
            for index in 0..self.dependent_columns.len() {
                let last = self.dependent_columns[index];
                self.dependent_columns[retained_count] = last;
                retained_count += usize::from(
                    checker.dot_product(form, &block.vectors[last * checker.strength..]) == 0,
                );
            }
            self.dependent_columns.truncate(retained_count);
        }
        self.dependent_columns
            .iter()
            .all(|&last| checker.covers_column_set(&[&self.selected_columns[..], &[last]].concat()))
    }

    fn update_forms(&mut self, block: usize) {
        let (checker, length) = (self.checker, self.checker.strength);
        for (depth, &column) in
            self.selected_columns.iter().enumerate().skip(self.valid_depths[block])
        {
            let vector = &checker.certificate.blocks[block].vectors[column * length..];
            let (earlier, later) = self.forms[block].split_at_mut(depth + 1);
            let forms = || earlier[depth].chunks_exact(length).enumerate();
            later[0].clear();
            let mut values = forms()
                .map(|(form_index, form)| (form_index, form, checker.dot_product(form, vector)));
            let Some((pivot_index, pivot, scale)) = values.find(|&(.., value)| value != 0) else {
                continue;
            };
            for (_, form) in forms().filter(|&(form_index, _)| form_index != pivot_index) {
                let factor = checker.multiply(self.minus_one, checker.dot_product(form, vector));
                let entry =
                    |(&a, &b)| checker.add(checker.multiply(scale, a), checker.multiply(factor, b));
                later[0].extend(form.iter().zip(pivot).map(entry));
            }
        }
        self.valid_depths[block] = self.selected_columns.len();
    }
}
