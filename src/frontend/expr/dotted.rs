//! Orders dotted numbers, such as `3.10`, as versions or as decimals.
//!
//! The order in which an option lists its values selects the interpretation. If it selects none, a
//! comparison is valid only if both interpretations give the same result.

use std::cmp::Ordering;

use itertools::Itertools;

use super::tree::Comparison;
use crate::base::error::{Error, Result};

/// A number, with each interpretation that its spelling allows. It has at least one interpretation.
#[derive(Debug, Clone)]
pub struct DottedNumber {
    text: String,
    /// The value as a decimal, or `None` if the text has several dots.
    decimal: Option<f64>,
    /// The components as a version, or `None` if the number is negative.
    version: Option<Vec<u64>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NumberOrder {
    Version,
    Decimal,
}

/// Returns whether `text` is a number that contains a dot.
pub fn is_dotted_number(text: &str) -> bool {
    text.contains('.') && DottedNumber::parse(text).is_some()
}

/// Returns the components of a version without trailing zeros, so that `3.0` equals `3`.
pub fn parse_version(text: &str) -> Option<Vec<u64>> {
    let mut components: Vec<u64> =
        text.split('.').map(|component| component.parse().ok()).collect::<Option<_>>()?;
    while components.pop_if(|last| *last == 0).is_some() {}
    Some(components)
}

impl DottedNumber {
    /// Parses groups of digits that are separated by dots, with an optional minus sign.
    pub fn parse(text: &str) -> Option<Self> {
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        if !text.strip_prefix('-').unwrap_or(text).split('.').all(is_digits) {
            return None;
        }
        let (decimal, version) = (text.parse().ok(), parse_version(text));
        (decimal.is_some() || version.is_some()).then(|| Self {
            text: text.to_owned(),
            decimal,
            version,
        })
    }

    /// Evaluates `self comparison other`, in `order` if both interpretations are possible. An error
    /// has no location.
    pub fn evaluate_comparison(
        &self,
        comparison: Comparison,
        other: &Self,
        order: Option<NumberOrder>,
    ) -> Result<bool> {
        let [as_versions, as_decimals] = [NumberOrder::Version, NumberOrder::Decimal]
            .map(|order| Some(comparison.is_satisfied_by(self.compare_in_order(other, order)?)));
        let (left, symbol, right) = (&self.text, comparison.as_asp(), &other.text);
        match (as_versions, as_decimals, order) {
            (None, None, _) => Err(Error::new(format!(
                "`{left} {symbol} {right}` compares a version with a negative number"
            ))),
            (Some(result), None, _)
            | (Some(result), _, Some(NumberOrder::Version))
            | (None, Some(result), _)
            | (_, Some(result), Some(NumberOrder::Decimal)) => Ok(result),
            (Some(as_versions), Some(as_decimals), None) if as_versions == as_decimals => {
                Ok(as_versions)
            }
            (Some(as_versions), Some(as_decimals), None) => Err(Error::new(format!(
                "`{left} {symbol} {right}` is {as_versions} for versions and {as_decimals} for \
                 decimals, and the order of the listed values selects neither"
            ))
            .help(
                "list the values in ascending order, write a version with three components, as \
                 in `3.10.0`, or name the values with `in {...}`",
            )),
        }
    }

    fn compare_in_order(&self, other: &Self, order: NumberOrder) -> Option<Ordering> {
        match order {
            NumberOrder::Version => Some(self.version.as_ref()?.cmp(other.version.as_ref()?)),
            NumberOrder::Decimal => self.decimal?.partial_cmp(&other.decimal?),
        }
    }

    /// Returns whether the spelling is unusual for a decimal, as `3.10` is.
    fn has_redundant_zero(&self) -> bool {
        self.text
            .split_once('.')
            .is_some_and(|(_, digits)| digits.len() > 1 && digits.ends_with('0'))
    }
}

impl NumberOrder {
    /// Returns the order in which `numbers` are listed, or `None` if both or neither apply.
    pub fn infer_order(numbers: &[&DottedNumber]) -> Option<Self> {
        if numbers.iter().any(|number| number.decimal.is_none()) {
            return Some(Self::Version);
        } else if numbers.iter().any(|number| number.version.is_none()) {
            return Some(Self::Decimal);
        }
        // `Some(Less)` if the numbers ascend strictly, and `Some(Greater)` if they descend strictly.
        let [version_direction, decimal_direction] = [Self::Version, Self::Decimal].map(|order| {
            let mut steps = numbers.windows(2).map(|pair| pair[0].compare_in_order(pair[1], order));
            steps.all_equal_value().ok().flatten().filter(|direction| direction.is_ne())
        });
        let has_redundant_zero = numbers.iter().any(|number| number.has_redundant_zero());
        match (version_direction, decimal_direction) {
            (Some(_), None) => Some(Self::Version),
            (None, Some(_)) => Some(Self::Decimal),
            // With opposite directions the ascending one applies, unless the spelling suggests a
            // descending list of the other kind, as in `0.5, 0.25` or `3.10, 3.9`.
            (Some(Ordering::Less), Some(Ordering::Greater)) => {
                let are_fractions = numbers.iter().all(|number| number.decimal < Some(1.0));
                (has_redundant_zero || !are_fractions).then_some(Self::Version)
            }
            (Some(Ordering::Greater), Some(Ordering::Less)) => {
                (!has_redundant_zero).then_some(Self::Decimal)
            }
            _ => None,
        }
    }
}
