//! Hash families with a closed-form construction.

use super::family::FamilyRow;
use super::field::FieldElement;
use super::geometry::ProjectiveSpace;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClosedFormFamily {
    /// One row of points in general position, which expands to Bush's orthogonal array.
    Arc,
    /// Two rows for t = 3: the plane in the order of a Singer cycle, forwards and backwards
    /// (Raaphorst, Moura and Stevens).
    Plane,
    /// Three rows for t = 4 and an odd order: half of an ovoid, taken at three different strides.
    Ovoid,
}

impl ClosedFormFamily {
    /// Returns the family with the fewest rows that has at least `column_count` columns, if any.
    pub fn find(order: usize, strength: usize, column_count: usize) -> Option<Self> {
        let is_odd = order % 2 == 1;
        if column_count <= order + 1 + usize::from(strength == 3 && !is_odd) {
            Some(Self::Arc)
        } else if strength == 3 && column_count <= order * order + order + 1 {
            Some(Self::Plane)
        } else if strength == 4 && is_odd && column_count <= (order * order).div_ceil(2) {
            Some(Self::Ovoid)
        } else {
            None
        }
    }

    pub fn row_count(self) -> usize {
        match self {
            Self::Arc => 1,
            Self::Plane => 2,
            Self::Ovoid => 3,
        }
    }

    pub fn build_rows(self, space: &ProjectiveSpace, column_count: usize) -> Vec<FamilyRow> {
        let (order, length) = (space.field.order, space.length);
        let strides = match self {
            Self::Arc => return vec![build_arc_row(space, column_count)],
            Self::Plane => vec![1, space.count_points() - 1],
            Self::Ovoid => vec![order + 1, 2 * (order + 1), 4 * (order + 1)],
        };
        let powers = space.field.compute_generator_powers(length);
        let power = |exponent: usize| &powers[exponent * length % powers.len()..][..length];
        let row = |stride: &usize| {
            (0..column_count).flat_map(|column| power(column * stride)).copied().collect()
        };
        strides.iter().map(row).collect()
    }
}

/// Returns the curve (1, x, x², ...), its point at infinity, and its nucleus if the plane has even
/// order.
fn build_arc_row(space: &ProjectiveSpace, column_count: usize) -> FamilyRow {
    let (field, length) = (&space.field, space.length);
    let curve = (0..field.order as FieldElement).flat_map(|x| {
        std::iter::successors(Some(1), move |&power| Some(field.multiply(power, x))).take(length)
    });
    let unit = |one: usize| (0..length).map(move |position| FieldElement::from(position == one));
    curve.chain(unit(length - 1)).chain(unit(1)).take(column_count * length).collect()
}
