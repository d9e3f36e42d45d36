//! Binary covering arrays, built from quadratic residues and from smaller arrays.

use itertools::{Itertools, iproduct};

use crate::generate::construct::sizes::count_binary_pairwise_rows;

pub type BinaryRows = Vec<Vec<bool>>;

/// A Paley matrix: a cell is true if the sum of its row and column index is a quadratic residue
/// modulo `prime`.
#[derive(Clone, Copy)]
struct PaleyMatrix {
    prime: usize,
    /// Whether a row of ones is appended.
    is_bordered: bool,
    /// Whether a column of ones is appended, followed by the complement of every row.
    is_mirrored: bool,
}

/// The Paley matrices that are covering arrays, up to the size where mFIPOG is as small. Each entry
/// is the strength, `is_bordered`, `is_mirrored` and the primes.
const PALEY_PRIMES: [(usize, bool, bool, &[usize]); 6] = [
    (3, true, false, &[11]),
    (4, true, true, &[11, 19]),
    (4, false, true, &[23, 29, 31]),
    (4, false, false, &[67, 71, 79, 83, 89, 97, 101, 107, 109, 113, 127, 131, 137, 139, 149]),
    (5, true, true, &[67, 71, 79, 83]),
    (
        5,
        false,
        true,
        &[
            89, 97, 101, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157, 163, 167, 173, 179, 181,
            191, 193, 197, 199,
        ],
    ),
];

/// Returns the smallest array that these constructions give, or `None` if none applies.
pub fn build_smallest_array(column_count: usize, strength: usize) -> Option<BinaryRows> {
    let sufficient = PaleyMatrix::list_covering_matrices(strength)
        .find(|paley| paley.count_columns() >= column_count);
    let mut rows = match (sufficient, strength) {
        (Some(paley), _) => paley.build_rows(),
        (None, 2) => build_pairwise_array(column_count),
        (None, 3) => {
            let half = column_count.div_ceil(2);
            let doubled =
                double_columns(&build_smallest_array(half, 3)?, &build_pairwise_array(half));
            let squared = PaleyMatrix::list_covering_matrices(3)
                .find(|paley| paley.prime.pow(2) >= column_count);
            squared
                .map(PaleyMatrix::square_columns)
                .into_iter()
                .chain([doubled])
                .min_by_key(Vec::len)?
        }
        _ => return None,
    };
    // Truncating the surplus columns can make rows equal.
    rows.iter_mut().for_each(|row| row.truncate(column_count));
    Some(rows.into_iter().unique().collect())
}

/// Returns the optimal pairwise array of Kleitman and Spencer: a row of zeros, and a distinct half
/// of the rows set to one in each column.
fn build_pairwise_array(column_count: usize) -> BinaryRows {
    let row_count = count_binary_pairwise_rows(column_count);
    let ones = (1..row_count).combinations(row_count.div_ceil(2)).take(column_count).collect_vec();
    (0..row_count).map(|row| ones.iter().map(|ones| ones.contains(&row)).collect()).collect()
}

/// Returns Roux's strength-3 array with twice the columns. Each column is duplicated, unchanged in
/// the rows of `triples` and negated in the rows of `pairs`.
fn double_columns(triples: &BinaryRows, pairs: &BinaryRows) -> BinaryRows {
    let duplicate_cells =
        |row: &[bool], differ: bool| row.iter().flat_map(|&cell| [cell, cell != differ]).collect();
    let equal_half = triples.iter().map(|row| duplicate_cells(row, false));
    equal_half.chain(pairs.iter().map(|row| duplicate_cells(row, true))).collect()
}

impl PaleyMatrix {
    /// Returns the matrices that cover `strength`, by ascending row count.
    fn list_covering_matrices(strength: usize) -> impl Iterator<Item = Self> {
        let lists = PALEY_PRIMES.into_iter().filter(move |list| list.0 == strength);
        lists.flat_map(|(_, is_bordered, is_mirrored, primes)| {
            primes.iter().map(move |&prime| Self { prime, is_bordered, is_mirrored })
        })
    }

    fn count_columns(self) -> usize {
        self.prime + usize::from(self.is_mirrored)
    }

    fn build_rows(self) -> BinaryRows {
        let Self { prime, is_bordered, is_mirrored } = self;
        let mut is_square = vec![false; prime];
        (1..prime).for_each(|root| is_square[root * root % prime] = true);
        let cell = |x: usize, y: usize| x == prime || y == prime || is_square[(x + y) % prime];
        let halves = [false, true].into_iter().take(1 + usize::from(is_mirrored));
        iproduct!(halves, 0..prime + usize::from(is_bordered))
            .map(|(is_flipped, x)| {
                (0..self.count_columns()).map(|y| cell(x, y) != is_flipped).collect()
            })
            .collect()
    }

    /// Returns a strength-3 array with `prime²` columns. Each column is a line of the affine plane,
    /// and copies the column of one of its points in each of three blocks. Two lines coincide in at
    /// most one block, and a binary triple has at most two pairs of columns that must differ.
    fn square_columns(self) -> BinaryRows {
        let (prime, rows) = (self.prime, self.build_rows());
        let copy = |(block, row): (usize, &Vec<bool>)| {
            let lines = iproduct!(0..prime, 0..prime);
            lines.map(|(slope, start)| row[(start + block * slope) % prime]).collect()
        };
        iproduct!(0..3, &rows).map(copy).unique().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns whether `row_set` contains every value combination of every `depth` of `columns`.
    fn covers_all_tuples(row_set: [u128; 4], columns: &[[u128; 4]], depth: usize) -> bool {
        if depth == 0 {
            return row_set != [0; 4];
        }
        (0..columns.len()).all(|column| {
            split_rows(row_set, columns[column])
                .all(|half| covers_all_tuples(half, &columns[column + 1..], depth - 1))
        })
    }

    fn split_rows(row_set: [u128; 4], column: [u128; 4]) -> impl Iterator<Item = [u128; 4]> {
        let half =
            move |flip: u128| std::array::from_fn(|word| row_set[word] & (column[word] ^ flip));
        [0, !0].into_iter().map(half)
    }

    /// Returns the set of all rows, and for each column the set of rows with a one.
    fn to_row_sets(rows: &BinaryRows) -> ([u128; 4], Vec<[u128; 4]>) {
        let set = |holds: &dyn Fn(&Vec<bool>) -> bool| {
            let mut set = [0; 4];
            rows.iter().positions(holds).for_each(|row| set[row / 128] |= 1 << (row % 128));
            set
        };
        (set(&|_| true), (0..rows[0].len()).map(|column| set(&|row| row[column])).collect())
    }

    /// Translating the column indices or multiplying them by a residue only permutes the rows. So
    /// any two columns can be mapped to 0 and either 1 or a fixed non-residue.
    #[test]
    fn every_listed_matrix_covers_its_strength() {
        for strength in 3..=5 {
            for paley in PaleyMatrix::list_covering_matrices(strength) {
                let rows = paley.build_rows();
                let (all_rows, columns) = to_row_sets(&rows);
                let non_residue = (1..).find(|&column| !rows[0][column]).unwrap();
                for second in [1, non_residue] {
                    let mut others = columns[1..].to_vec();
                    let second = others.remove(second - 1);
                    let mut quarters = split_rows(all_rows, columns[0])
                        .flat_map(|row_set| split_rows(row_set, second));
                    let covers =
                        quarters.all(|row_set| covers_all_tuples(row_set, &others, strength - 2));
                    assert!(covers, "{} at strength {strength}", paley.prime);
                }
            }
        }
    }

    #[test]
    fn triples_are_covered_for_any_number_of_columns() {
        for count in (3..=130).chain([242, 243]) {
            let rows = build_smallest_array(count, 3).unwrap();
            let (all_rows, columns) = to_row_sets(&rows);
            assert!(columns.len() == count && rows.iter().all_unique(), "{count}");
            assert!(covers_all_tuples(all_rows, &columns, 3), "{count}");
        }
    }
}
