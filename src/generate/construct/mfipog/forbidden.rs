//! Minimal forbidden tuples, indexed by value so that a check reads few of them.
//!
//! The one-directional map indexes a tuple by its last value. That suffices for the horizontal
//! step, because no row has a value in a later column. The vertical step also assigns earlier
//! cells, and needs the bi-directional map, which indexes a tuple by each of its values.

use super::columns::Value;
use super::tuning::MAX_FORBIDDEN_PER_VALUE;

pub struct ForbiddenTuples {
    /// For each value, the other values of each tuple that ends with it.
    one_directional: Vec<TupleList>,
    /// For each value, the other values of each tuple that contains it.
    bi_directional: Vec<TupleList>,
}

/// Forbidden tuples, ordered by most recent match.
type TupleList = Vec<Box<[Value]>>;

#[derive(Clone, Copy)]
pub enum ExtensionPhase {
    Horizontal,
    Vertical,
}

impl ForbiddenTuples {
    pub fn new(value_count: usize) -> Self {
        Self {
            one_directional: vec![TupleList::new(); value_count],
            bi_directional: vec![TupleList::new(); value_count],
        }
    }

    /// Inserts `tuple`, whose values must be ascending.
    pub fn insert(&mut self, tuple: &[Value]) {
        for (position, &value) in tuple.iter().enumerate() {
            let insert_into = |map: &mut [TupleList]| {
                let list = &mut map[value as usize];
                list.truncate(MAX_FORBIDDEN_PER_VALUE - 1);
                list.insert(0, [&tuple[..position], &tuple[position + 1..]].concat().into());
            };
            insert_into(&mut self.bi_directional);
            if position + 1 == tuple.len() {
                insert_into(&mut self.one_directional);
            }
        }
    }

    /// Returns whether `value` completes a forbidden tuple whose other values satisfy
    /// `row_contains`.
    pub fn completes_tuple(
        &mut self,
        phase: ExtensionPhase,
        value: Value,
        row_contains: impl Fn(Value) -> bool,
    ) -> bool {
        let list = match phase {
            ExtensionPhase::Horizontal => &mut self.one_directional[value as usize],
            ExtensionPhase::Vertical => &mut self.bi_directional[value as usize],
        };
        let found = list.iter().position(|rest| rest.iter().all(|&other| row_contains(other)));
        found.inspect(|&position| list[..=position].rotate_right(1)).is_some()
    }
}
