//! The points and hyperplanes of the projective space over vectors of length t.
//!
//! A point is a vector whose first non-zero entry is 1. The points of length d + 1 are indexed as
//! each point of length d followed by each element, and then (0, ..., 0, 1).

use super::field::{FieldElement, FiniteField};

pub struct ProjectiveSpace {
    pub field: FiniteField,
    pub length: usize,
}

/// Returns the number of projective points of `length` over the field of `order`.
pub fn count_points(order: usize, length: usize) -> usize {
    (0..length).fold(0, |count, _| count * order + 1)
}

impl ProjectiveSpace {
    pub fn count_points(&self) -> usize {
        count_points(self.field.order, self.length)
    }

    pub fn get_point(&self, mut index: usize) -> Vec<FieldElement> {
        let order = self.field.order;
        let mut vector = vec![0; self.length];
        for position in (0..self.length).rev() {
            if index + 1 == count_points(order, position + 1) {
                vector[position] = 1;
                break;
            }
            (index, vector[position]) = (index / order, (index % order) as FieldElement);
        }
        vector
    }

    /// Projects `vectors` to the quotient space by `pivot`, writing vectors that are one entry
    /// shorter to `images`. A set that includes `pivot` is independent exactly if the images of the
    /// others are.
    #[inline]
    pub fn project_vectors(
        &self,
        vectors: &[FieldElement],
        pivot: &[FieldElement],
        images: &mut Vec<FieldElement>,
    ) {
        let (field, length) = (&self.field, pivot.len());
        images.clear();
        images.resize(vectors.len() / length * (length - 1), 0);
        let Some(lead) = pivot.iter().position(|&entry| entry != 0) else { return };
        for (target, position) in (0..length).filter(|&position| position != lead).enumerate() {
            let factor = field.divide_negated(pivot[position], pivot[lead]);
            let multiples = &field.products[factor as usize * field.order..][..field.order];
            let pairs = images.chunks_exact_mut(length - 1).zip(vectors.chunks_exact(length));
            for (image, vector) in pairs {
                image[target] = field.add(vector[position], multiples[vector[lead] as usize]);
            }
        }
    }

    /// Writes the normal of the hyperplane spanned by t - 1 `vectors`, overwriting them. Returns
    /// `false` if they are linearly dependent.
    pub fn compute_normal(
        &self,
        vectors: &mut [FieldElement],
        normal: &mut Vec<FieldElement>,
    ) -> bool {
        let (field, length) = (&self.field, self.length);
        let mut leads = [0; 64];
        let mut unused = u64::MAX;
        for row in 0..length - 1 {
            let (pivot, later) = vectors[row * length..].split_at_mut(length);
            let Some(lead) = pivot.iter().position(|&entry| entry != 0) else { return false };
            for vector in later.chunks_exact_mut(length) {
                let factor = field.divide_negated(vector[lead], pivot[lead]);
                for (entry, &step) in vector.iter_mut().zip(&*pivot) {
                    *entry = field.add(*entry, field.multiply(factor, step));
                }
            }
            leads[row] = lead as u8;
            unused &= !(1 << lead);
        }
        normal.clear();
        normal.resize(length, 0);
        normal[unused.trailing_zeros() as usize] = 1;
        for (vector, &lead) in vectors.chunks_exact(length).zip(&leads).rev() {
            let terms = vector.iter().zip(&*normal).map(|(&a, &b)| field.multiply(a, b));
            let rest = terms.fold(0, |sum, term| field.add(sum, term));
            normal[lead as usize] = field.divide_negated(rest, vector[lead as usize]);
        }
        true
    }

    /// Adds `weight` to the entry in `point_weights` of each point on the hyperplane with this
    /// `normal`.
    pub fn add_hyperplane_weight(
        &self,
        normal: &[FieldElement],
        weight: u32,
        point_weights: &mut [u32],
        sums: &mut Vec<u16>,
    ) {
        let (field, order) = (&self.field, self.field.order);
        let (&last, rest) = normal.split_last().expect("vectors are not empty");
        // `normal` is scaled so that a point's last entry is the dot product of its other entries
        // with it.
        let scaled = |entry| if last == 0 { entry } else { field.divide_negated(entry, last) };
        sums.clear();
        let mut shorter = 0..0;
        for &entry in rest {
            let multiples = &field.products[scaled(entry) as usize * order..][..order];
            let start = sums.len();
            for index in shorter {
                let shifts = &field.sums[sums[index] as usize * order..][..order];
                sums.extend(multiples.iter().map(|&multiple| shifts[multiple as usize]));
            }
            sums.push(scaled(entry));
            shorter = start..sums.len();
        }
        let lines = point_weights.chunks_exact_mut(order).zip(&sums[shorter]);
        if last != 0 {
            lines.for_each(|(line, &sum)| line[sum as usize] += weight);
        } else {
            let within = lines.filter(|&(_, &sum)| sum == 0).flat_map(|(line, _)| line);
            within.for_each(|point_weight| *point_weight += weight);
            point_weights[point_weights.len() - 1] += weight;
        }
    }
}
