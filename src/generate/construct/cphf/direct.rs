//! Direct constructions, for at most t + 1 columns, for strength 1, and for strength 2.

use itertools::Itertools;

use super::cells::CellArray;
use super::field::{FieldElement, FiniteField, iter_field_orders};

/// Returns all combinations of the t largest columns. A remaining column gets their sum modulo its
/// level, which is optimal.
pub fn build_sum_array(levels: &[usize], strength: usize) -> CellArray<'_> {
    let smallest = levels.iter().position_min().filter(|_| levels.len() > strength);
    let range = |(column, &level)| 0..if Some(column) == smallest { 1 } else { level };
    let mut cells = CellArray::new(levels, strength);
    for mut row in levels.iter().enumerate().map(range).multi_cartesian_product() {
        smallest.inspect(|&column| row[column] = row.iter().sum::<usize>() % levels[column]);
        cells.try_push_row(row);
    }
    cells
}

/// Returns an array that contains every value of every column.
pub fn build_strength_one_array(levels: &[usize], max_level: usize) -> CellArray<'_> {
    let mut cells = CellArray::new(levels, 1);
    (0..max_level).for_each(|value| _ = cells.try_push_row(levels.iter().map(|_| value)));
    cells
}

/// A product of orthogonal arrays of strength 2.
///
/// A column is a sequence of slopes, one per factor, and a pair of columns is covered in a factor
/// where their slopes differ. The factors can share their constant rows if no column has two
/// infinite slopes.
#[derive(Clone, Copy)]
pub struct OrthogonalProduct {
    order: usize,
    factor_count: usize,
}

impl OrthogonalProduct {
    pub fn find_smallest(max_level: usize, column_count: usize) -> Self {
        let find_for_order = |order: usize| {
            let count_columns =
                |factor_count: usize| order.pow(factor_count as u32 - 1) * (order + factor_count);
            Self {
                order,
                factor_count: (1..)
                    .find(|&factor_count| count_columns(factor_count) >= column_count)
                    .unwrap_or(1),
            }
        };
        let orders =
            iter_field_orders(max_level).take_while_inclusive(|&order| order < 2 * max_level);
        orders.map(find_for_order).min_by_key(Self::count_rows).expect("there is a first order")
    }

    pub fn count_rows(&self) -> usize {
        self.factor_count * (self.order * self.order - self.order) + self.order
    }

    pub fn build_cells(self, levels: &[usize]) -> CellArray<'_> {
        let Self { order, factor_count } = self;
        let field = FiniteField::new(order);
        // The slope with index `order` is the infinite slope.
        let words = (0..factor_count).map(|_| 0..=order).multi_cartesian_product();
        let words = words.filter(|word| word.iter().filter(|&&slope| slope == order).count() < 2);
        let words = words.take(levels.len()).collect_vec();
        let mut cells = CellArray::new(levels, 2);
        for constant in 0..order {
            let element = |word: &Vec<usize>| if word.contains(&order) { 0 } else { constant };
            cells.try_push_row(
                words.iter().map(|word| to_symbol(element(word) as FieldElement, order)),
            );
        }
        for (factor, x, y) in
            itertools::iproduct!(0..factor_count, 1..order as FieldElement, 0..order)
        {
            let element = |slope| match slope == order {
                true => x,
                false => field.add(y as FieldElement, field.multiply(slope as FieldElement, x)),
            };
            cells.try_push_row(words.iter().map(|word| to_symbol(element(word[factor]), order)));
        }
        cells
    }
}

/// Maps a field element to a symbol. Zero becomes the last symbol, so that the all-zero row is
/// dropped when the columns have fewer than `order` values.
#[inline]
pub fn to_symbol(element: FieldElement, order: usize) -> usize {
    if element == 0 { order - 1 } else { element as usize - 1 }
}
