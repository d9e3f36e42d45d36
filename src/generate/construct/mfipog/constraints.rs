//! The constraint checks used by the horizontal and vertical steps.

use super::columns::Value;
use super::rows::PartialRows;

/// Checks assignments to rows against the model's constraints.
pub trait ConstraintChecker {
    /// Makes `tuple` the current tuple. Returns `false` if it is known to be untestable.
    fn begin_tuple(&mut self, tuple: &[Value]) -> bool;
    /// Returns whether `tuple` can be assigned to `row`. If so, the caller must assign it.
    fn try_assign_tuple(&mut self, rows: &PartialRows, row: usize, tuple: &[Value]) -> bool;
    /// Returns whether `value` of the new column should be assigned to `row`, given its `gain`. If
    /// so, the caller must assign it.
    fn try_assign_value(&mut self, rows: &PartialRows, row: usize, value: Value, gain: u64)
    -> bool;
    /// Returns whether the current tuple should be tried in further rows.
    fn should_try_more_rows(&mut self) -> bool;
    /// Returns whether the current tuple is testable. If so, the caller must add a row with it.
    fn try_add_row(&mut self) -> bool;
    /// Returns the value of `column` if it is the only one still possible in `row`.
    fn find_forced_value(&self, row: usize, column: usize) -> Option<Value>;
}

/// The checker for a model without constraints, which accepts every assignment.
pub struct Unconstrained;

impl ConstraintChecker for Unconstrained {
    fn begin_tuple(&mut self, _: &[Value]) -> bool {
        true
    }

    fn try_assign_tuple(&mut self, _: &PartialRows, _: usize, _: &[Value]) -> bool {
        true
    }

    fn try_assign_value(&mut self, _: &PartialRows, _: usize, _: Value, _: u64) -> bool {
        true
    }

    fn should_try_more_rows(&mut self) -> bool {
        true
    }

    fn try_add_row(&mut self) -> bool {
        true
    }

    fn find_forced_value(&self, _: usize, _: usize) -> Option<Value> {
        None
    }
}
