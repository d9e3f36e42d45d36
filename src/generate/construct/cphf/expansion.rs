//! Expands each row of a hash family into a block of tests, one per vector in GF(q)^t.

use itertools::Itertools;

use super::cells::CellArray;
use super::direct::to_symbol;
use super::family::FamilyRow;
use super::field::FieldElement;
use super::geometry::ProjectiveSpace;
use crate::analysis::verify::{CertificateBlock, CoverageCertificate};

/// Returns the array and its certificate. In the test for a vector, each column has the dot product
/// of that vector with the column's vector.
pub fn expand_family<'a>(
    geometry: &ProjectiveSpace,
    rows: &[FamilyRow],
    levels: &'a [usize],
) -> (CellArray<'a>, CoverageCertificate) {
    let (field, length) = (&geometry.field, geometry.length);
    let size = field.order.pow(length as u32);
    let mut cells = CellArray::new(levels, length);
    cells.values.reserve(rows.len() * size * levels.len());
    let symbols = (0..field.order as FieldElement)
        .map(|element| to_symbol(element, field.order))
        .collect_vec();
    let mut blocks: Vec<CertificateBlock> = Vec::new();
    for row in rows {
        let mut digits: Vec<FieldElement> = vec![0; length];
        // `sums[n]` is each column's dot product over the first n digits.
        let mut sums = vec![vec![0; levels.len()]; length + 1];
        let mut tests = Vec::with_capacity(size);
        loop {
            let test_index = cells.len() as u32;
            tests.push(match blocks.first() {
                Some(first) if tests.is_empty() => first.tests[0],
                _ => cells
                    .try_push_row(sums[length].iter().map(|&element| symbols[element as usize]))
                    .then_some(test_index),
            });
            let Some(incremented) =
                digits.iter().rposition(|&element| element as usize + 1 < field.order)
            else {
                break;
            };
            digits[incremented] += 1;
            digits[incremented + 1..].fill(0);
            let (leading, rest) = sums.split_at_mut(incremented + 1);
            let (changed, rest) = rest.split_first_mut().expect("there is a sum for each digit");
            let terms = leading[incremented].iter().zip(row.chunks_exact(length));
            for (sum, (&lead, vector)) in changed.iter_mut().zip(terms) {
                *sum = field.add(lead, field.multiply(digits[incremented], vector[incremented]));
            }
            rest.iter_mut().for_each(|sums| sums.copy_from_slice(changed));
        }
        blocks.push(CertificateBlock { vectors: row.clone(), tests });
    }
    let (sums, products) = (field.sums.clone(), field.products.clone());
    (cells, CoverageCertificate { sums, products, symbols, blocks })
}
