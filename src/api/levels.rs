//! The exponent notation for the column sizes of a covering array, such as `5^30 2^4`.

use std::str::FromStr;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::LEVELS_VALUES;
use crate::generate::construct;

/// The number of values in each column of a covering array, for
/// [`Model::from_levels`](crate::Model::from_levels).
///
/// ```
/// assert_eq!("3^2 2".parse::<ucit::Levels>()?.as_slice(), [3, 3, 2]);
/// # Ok::<(), ucit::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Levels(Vec<usize>);

impl Levels {
    /// Returns the number of values in each column.
    pub fn as_slice(&self) -> &[usize] {
        &self.0
    }

    /// Returns an error if even the smallest covering array of this `strength` would exceed the
    /// memory limit. Construction makes the same check, but loading such a model can be slow.
    pub fn check_memory_limit(&self, strength: usize) -> Result<()> {
        construct::check_memory_limit(&self.0, strength)
    }
}

impl FromStr for Levels {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut levels = Vec::new();
        let mut total_value_count = 0usize;
        for term in text.split([' ', '\t', ',']).filter(|term| !term.is_empty()) {
            let (base, exponent) = term.split_once('^').unwrap_or((term, "1"));
            let parse_positive = |digits: &str| {
                digits.parse::<usize>().ok().filter(|&number| number > 0).ok_or_else(|| {
                    Error::new(format!(
                        "`{term}` is not VALUES^COLUMNS with two positive numbers, as in 5^30"
                    ))
                })
            };
            let (value_count, column_count) = (parse_positive(base)?, parse_positive(exponent)?);
            total_value_count =
                total_value_count.saturating_add(value_count.saturating_mul(column_count));
            if total_value_count > LEVELS_VALUES.get() {
                return Err(Error::new(format!(
                    "the limit is {LEVELS_VALUES} values in all columns together; {}",
                    LEVELS_VALUES.format_raise_hint()
                ))
                .with_kind(ErrorKind::LimitExceeded(LEVELS_VALUES.name())));
            }
            levels.resize(levels.len() + column_count, value_count);
        }
        match levels.is_empty() {
            true => Err(Error::new("expected at least one column, as in 5^30")),
            false => Ok(Self(levels)),
        }
    }
}
