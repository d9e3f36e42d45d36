//! Orders PICT values: as decimals if all values are numbers, and otherwise as upper-case text.

use std::cmp::Ordering;

use super::parameter::{PictParameter, parse_number};
use crate::base::error::{Error, Result};
use crate::frontend::expr::{Comparison, parse_version};

/// How the values of the parameters in one comparison are ordered.
#[derive(Clone, Copy)]
pub struct ValueOrdering {
    is_numeric: bool,
    may_be_versions: bool,
}

impl ValueOrdering {
    pub fn new(parameters: &[&PictParameter]) -> Self {
        let is_numeric = parameters.iter().all(|parameter| parameter.is_numeric);
        let may_be_versions =
            !is_numeric || parameters.iter().any(|parameter| is_version_list(parameter));
        Self { is_numeric, may_be_versions }
    }

    /// Evaluates `left comparison right`. Returns an error without a location if the operands may
    /// be versions and would give the opposite result as versions.
    pub fn evaluate_comparison(
        self,
        comparison: Comparison,
        left: &str,
        right: &str,
    ) -> Result<bool> {
        let order = match (parse_number(left), parse_number(right)) {
            (Some(left), Some(right)) if self.is_numeric => {
                left.partial_cmp(&right).unwrap_or(Ordering::Equal)
            }
            _ => left.to_uppercase().cmp(&right.to_uppercase()),
        };
        // A trailing zero, as in 3.10, suggests a version.
        let has_trailing_zero = |text: &str| text.contains('.') && text.ends_with('0');
        if (self.may_be_versions || has_trailing_zero(left) || has_trailing_zero(right))
            && let (Some(left_version), Some(right_version)) =
                (parse_version(left), parse_version(right))
            && comparison.is_satisfied_by(left_version.cmp(&right_version))
                != comparison.is_satisfied_by(order)
        {
            let kind = if self.is_numeric { "numbers" } else { "text" };
            let message = format!("{left} and {right} order differently as {kind} and as versions");
            return Err(Error::new(message).help("list the intended values with `IN { ... }`"));
        }
        Ok(comparison.is_satisfied_by(order))
    }
}

/// Returns whether `left` and `right` are equal as decimals and do not differ as versions. This is
/// true for 1 and 1.00, and false for 3.1 and 3.10.
pub fn is_same_number(left: &str, right: &str) -> bool {
    let versions = || parse_version(left).zip(parse_version(right));
    parse_number(left) == parse_number(right)
        && versions().is_none_or(|(left, right)| left == right)
}

/// Returns whether the values of `parameter` are sorted as versions but not as decimals.
fn is_version_list(parameter: &PictParameter) -> bool {
    let names = || parameter.iter_primary_names();
    let decimals_ascend = names().map(parse_number).is_sorted();
    let decimals_descend = names().rev().map(parse_number).is_sorted();
    let versions_ascend = names().map(parse_version).is_sorted();
    let versions_descend = names().rev().map(parse_version).is_sorted();
    !decimals_ascend && (versions_ascend || versions_descend && !decimals_descend)
}
