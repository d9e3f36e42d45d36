//! A hash family, with the set of rows that cover each set of t columns.

use multiversion::multiversion;

use super::field::FieldElement;
use super::geometry::ProjectiveSpace;
use super::sets::ColumnSets;
use crate::base::call_context::check_interrupt;

/// The concatenated vectors of all columns.
pub type FamilyRow = Vec<FieldElement>;

/// A bit set of family rows.
pub type RowMask = u32;

#[derive(Clone)]
pub struct HashFamily<'a> {
    pub geometry: &'a ProjectiveSpace,
    pub sets: &'a ColumnSets,
    pub rows: Vec<FamilyRow>,
    /// For each column set, the rows in which its vectors are linearly independent.
    pub masks: Vec<RowMask>,
    /// The indices of the column sets whose mask is zero.
    pub uncovered: Vec<usize>,
    /// For each enumeration depth, the vectors projected modulo those chosen so far.
    images: Vec<Vec<FieldElement>>,
    slopes: Vec<FieldElement>,
}

/// The slope assigned to the zero vector.
const NO_SLOPE: FieldElement = FieldElement::MAX;

impl<'a> HashFamily<'a> {
    pub fn new(geometry: &'a ProjectiveSpace, sets: &'a ColumnSets) -> Self {
        let (masks, images) = (vec![0; sets.count()], vec![Vec::new(); sets.size - 2]);
        let (rows, uncovered, slopes) = Default::default();
        Self { geometry, sets, rows, masks, uncovered, images, slopes }
    }

    pub fn get_vector(&self, row: usize, column: usize) -> &[FieldElement] {
        &self.rows[row][column * self.sets.size..][..self.sets.size]
    }

    pub fn add_rows(&mut self, rows: impl IntoIterator<Item = FamilyRow>) {
        for row in rows {
            self.rows.push(row);
            for column in self.sets.size - 1..self.sets.column_count {
                update_masks(self, self.rows.len() - 1, column, column);
            }
        }
        self.update_uncovered_sets();
    }

    /// Removes the row that is the only cover of the fewest column sets.
    pub fn remove_least_useful_row(&mut self) {
        let last = self.rows.len() - 1;
        let mut unique_counts = [0usize; RowMask::BITS as usize];
        let single =
            self.masks.iter().filter(|&&mask| mask & mask.wrapping_sub(1) == 0 && mask > 0);
        single.for_each(|mask| unique_counts[mask.trailing_zeros() as usize] += 1);
        let removed = (0..=last).min_by_key(|&row| unique_counts[row]).unwrap_or(last);
        self.rows.swap_remove(removed);
        for mask in &mut self.masks {
            *mask = (*mask & !(1 << removed) | (*mask >> last) << removed) & !(1 << last);
        }
        self.update_uncovered_sets();
    }

    /// Fills `found` with the sets that contain `column` and that at most one row covers.
    pub fn find_critical_sets(&self, column: usize, found: &mut Vec<usize>) {
        found.clear();
        collect_critical_sets(self, column, found);
    }

    /// Replaces the vector at `row` and `column`. `critical_sets` must be the result of
    /// `find_critical_sets` for `column`.
    pub fn set_vector(
        &mut self,
        row: usize,
        column: usize,
        vector: &[FieldElement],
        critical_sets: &[usize],
    ) {
        check_interrupt();
        let newly_uncovered = critical_sets.iter().filter(|&&set| self.masks[set] == 1 << row);
        self.uncovered.extend(newly_uncovered);
        self.rows[row][column * vector.len()..][..vector.len()].copy_from_slice(vector);
        update_masks(self, row, column, self.sets.column_count);
        self.uncovered.retain(|&set| self.masks[set] == 0);
    }

    fn update_uncovered_sets(&mut self) {
        self.uncovered = (0..self.masks.len()).filter(|&set| self.masks[set] == 0).collect();
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn collect_critical_sets(family: &HashFamily, column: usize, found: &mut Vec<usize>) {
    let is_critical = |mask: RowMask| mask & mask.wrapping_sub(1) == 0;
    family.sets.for_each_containing(column, family.sets.column_count, |_, _, group| {
        let Some(group) = group else { return };
        let contiguous = &family.masks[group.contiguous.clone()];
        if contiguous.iter().fold(false, |any, &mask| any | is_critical(mask)) {
            found.extend(group.contiguous.clone().filter(|&set| is_critical(family.masks[set])));
        }
        found.extend(
            group
                .iter_scattered_sets()
                .map(|(_, set)| set)
                .filter(|&set| is_critical(family.masks[set])),
        );
    });
}

/// Recomputes the bit of `row` in the mask of each set that consists of `column` and columns below
/// `end`.
///
/// Modulo all but two of a set's vectors, those two lie in a plane, where they are independent if
/// their slopes differ. Most of the elimination is therefore shared, and each set costs one
/// comparison.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn update_masks(family: &mut HashFamily, row: usize, column: usize, end: usize) {
    let HashFamily { geometry, sets, rows, masks, images, slopes, .. } = family;
    let (field, length) = (&geometry.field, sets.size);
    let find_slopes = |plane: &[FieldElement], slopes: &mut Vec<FieldElement>| {
        slopes.clear();
        slopes.extend(plane.as_chunks().0.iter().map(|&[x, y]| {
            let vertical = if y == 0 { NO_SLOPE } else { field.order as FieldElement };
            std::hint::select_unpredictable(x == 0, vertical, field.divide_negated(y, x))
        }));
    };
    let vectors = &rows[row];
    geometry.project_vectors(
        &vectors[..end * length],
        &vectors[column * length..][..length],
        &mut images[0],
    );
    if length == 3 {
        find_slopes(&images[0], slopes);
    }
    sets.for_each_containing(column, end, |depth, other, group| {
        let Some(group) = group else {
            let (earlier, later) = images.split_at_mut(depth + 1);
            let length = length - 1 - depth;
            let (lesser, pivot) = earlier[depth].split_at(other * length);
            geometry.project_vectors(lesser, &pivot[..length], &mut later[0]);
            if length == 3 {
                find_slopes(&later[0], slopes);
            }
            return;
        };
        let slope = slopes[other];
        let bit = RowMask::from(slope != NO_SLOPE) << row;
        let update = |mask: &mut RowMask, other_slope: FieldElement| {
            let independent = (other_slope != slope) & (other_slope != NO_SLOPE);
            *mask = *mask & !(1 << row) | if independent { bit } else { 0 };
        };
        masks[group.contiguous.clone()]
            .iter_mut()
            .zip(&*slopes)
            .for_each(|(mask, &other_slope)| update(mask, other_slope));
        group
            .iter_scattered_sets()
            .for_each(|(other_slope, set)| update(&mut masks[set], slopes[other_slope]));
    });
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::super::field::FiniteField;
    use super::*;

    #[test]
    fn masks_match_naive_elimination_at_every_boundary() {
        let mut random = fastrand::Rng::with_seed(0);
        for (columns, length) in (3..=36)
            .map(|column_count| (column_count, 3))
            .chain((4..=19).map(|column_count| (column_count, 4)))
        {
            let (geometry, sets) = (
                ProjectiveSpace { field: FiniteField::new(4), length },
                ColumnSets::new(columns, length),
            );
            let mut point = || geometry.get_point(random.usize(..geometry.count_points()));
            let (mut family, mut critical_sets) = (HashFamily::new(&geometry, &sets), Vec::new());
            family.add_rows([(); 2].map(|()| (0..columns).flat_map(|_| point()).collect()));
            let column = columns / 2;
            family.find_critical_sets(column, &mut critical_sets);
            let is_critical = |&set: &usize| {
                family.masks[set] != 0b11 && sets.iter_members(set).contains(&column)
            };
            assert!(
                critical_sets.iter().copied().sorted().eq((0..sets.count()).filter(is_critical))
            );
            family.set_vector(1, column, &point(), &critical_sets);
            for (set, row) in (0..sets.count()).cartesian_product(0..2) {
                let vectors = sets
                    .iter_members(set)
                    .flat_map(|column| family.get_vector(row, column))
                    .copied();
                let (mut vectors, mut normal) = (vectors.collect_vec(), Vec::new());
                let (last, others) = vectors.split_at_mut(length);
                let spans = geometry.compute_normal(others, &mut normal);
                let terms = last.iter().zip(&normal).map(|(&a, &b)| geometry.field.multiply(a, b));
                let is_outside = terms.fold(0, |sum, term| geometry.field.add(sum, term)) != 0;
                assert_eq!(family.masks[set] >> row & 1 == 1, spans && is_outside);
            }
        }
    }
}
