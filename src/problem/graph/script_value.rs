//! The values of script variables, with JavaScript's coercions and binary operators.

use std::cmp::Ordering;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ScriptValue {
    /// The value of a variable before its first assignment. Reading it throws in JavaScript.
    Unset,
    Null,
    Boolean(bool),
    Integer(i64),
    /// `Arc<String>` is one word, which keeps each value at 16 bytes.
    Text(Arc<String>),
}

/// The reason why a script did not run to completion.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScriptFailure {
    GuardFalse,
    /// The variable with this index was read before its first assignment.
    UnsetVariable(usize),
    /// `ScriptValue` cannot represent a result, so it is unknown whether the edge is enabled.
    Unrepresentable,
}

pub const COMPARISONS: [&str; 8] = ["<", "<=", ">", ">=", "==", "!=", "===", "!=="];
pub const OTHER_OPERATORS: [&str; 6] = ["+", "-", "*", "%", "&&", "||"];

/// The maximum length of a concatenated string, in bytes. It bounds the memory of a loop that
/// appends to a string.
const MAX_CONCATENATION_LENGTH: usize = 256;

type ScriptResult<T> = Result<T, ScriptFailure>;

impl ScriptValue {
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Unset | Self::Null => false,
            Self::Boolean(value) => *value,
            Self::Integer(value) => *value != 0,
            Self::Text(text) => !text.is_empty(),
        }
    }

    /// Converts the value to a number. Returns `None` for NaN.
    fn to_number(&self) -> ScriptResult<Option<i64>> {
        let text = match self {
            Self::Integer(value) => return Ok(Some(*value)),
            Self::Text(text) if !text.trim().is_empty() => text.trim(),
            Self::Text(_) => return Ok(Some(0)),
            _ => return Ok(Some(i64::from(self.is_truthy()))),
        };
        let may_be_numeric =
            text == "Infinity" || text.starts_with(|first| "+-.0123456789".contains(first));
        may_be_numeric.then(|| require_safe_integer(text.parse().ok())).transpose()
    }

    fn to_text(&self) -> String {
        match self {
            Self::Unset | Self::Null => "null".to_owned(),
            Self::Boolean(value) => value.to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Text(text) => text.to_string(),
        }
    }

    /// Compares `self` with `other`. Returns `None` if an operand converts to NaN.
    fn compare_to(&self, other: &Self) -> ScriptResult<Option<Ordering>> {
        if let (Self::Text(left), Self::Text(right)) = (self, other) {
            return Ok(Some(left.encode_utf16().cmp(right.encode_utf16())));
        }
        Ok(self.to_number()?.zip(other.to_number()?).map(|(left, right)| left.cmp(&right)))
    }

    fn is_loosely_equal(&self, other: &Self) -> ScriptResult<bool> {
        match (self, other) {
            (Self::Null, _) | (_, Self::Null) => Ok(self == other),
            _ => Ok(self.compare_to(other)? == Some(Ordering::Equal)),
        }
    }
}

/// Evaluates `left operator right`. `&&` and `||` ignore a failure in `right` if they short-circuit.
pub fn apply_operator(
    operator: &str,
    left: ScriptValue,
    right: ScriptResult<ScriptValue>,
) -> ScriptResult<ScriptValue> {
    if matches!(operator, "&&" | "||") {
        return if left.is_truthy() == (operator == "&&") { right } else { Ok(left) };
    }
    let right = right?;
    let calculate = |operation: fn(i64, i64) -> Option<i64>| {
        let operands = left.to_number()?.zip(right.to_number()?);
        require_safe_integer(operands.and_then(|(left, right)| operation(left, right)))
            .map(ScriptValue::Integer)
    };
    let has_text = matches!((&left, &right), (ScriptValue::Text(_), _) | (_, ScriptValue::Text(_)));
    Ok(ScriptValue::Boolean(match operator {
        "+" if has_text => {
            let text = Some(left.to_text() + &right.to_text());
            let text = text.filter(|text| text.len() <= MAX_CONCATENATION_LENGTH);
            return Ok(ScriptValue::Text(text.ok_or(ScriptFailure::Unrepresentable)?.into()));
        }
        "+" => return calculate(i64::checked_add),
        "-" => return calculate(i64::checked_sub),
        "*" => return calculate(i64::checked_mul),
        "%" => return calculate(i64::checked_rem),
        "<" => left.compare_to(&right)?.is_some_and(Ordering::is_lt),
        "<=" => left.compare_to(&right)?.is_some_and(Ordering::is_le),
        ">" => left.compare_to(&right)?.is_some_and(Ordering::is_gt),
        ">=" => left.compare_to(&right)?.is_some_and(Ordering::is_ge),
        "==" => left.is_loosely_equal(&right)?,
        "!=" => !left.is_loosely_equal(&right)?,
        "===" => left == right,
        _ => left != right,
    }))
}

/// Accepts the integers that a JavaScript number represents exactly.
fn require_safe_integer(number: Option<i64>) -> ScriptResult<i64> {
    number.filter(|number| number.unsigned_abs() < 1 << 53).ok_or(ScriptFailure::Unrepresentable)
}
