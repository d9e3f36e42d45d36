//! Compares a matrix value with a value in `include` or `exclude`, as GitHub's runner does.

use crate::base::data_node::parse_number;
use crate::base::typed_value::TypedValue;

/// Returns whether each scalar in `pattern` equals the value at the same path in `value`, where a
/// missing one is `null`. A pattern can therefore name only some fields of a record.
pub fn matches_pattern(value: &TypedValue, pattern: &TypedValue) -> bool {
    match pattern {
        TypedValue::Object(fields) => fields.iter().all(|(key, pattern)| {
            let mut candidates = value.as_object().into_iter().flatten();
            let field = candidates.find(|(name, _)| equals_ignoring_case(name, key));
            matches_pattern(field.map_or(&TypedValue::Null, |(_, field)| field), pattern)
        }),
        TypedValue::Array(items) => {
            items.iter().enumerate().all(|(index, pattern)| matches_pattern(&value[index], pattern))
        }
        // Scalars are compared like the `==` operator of GitHub's expressions.
        _ => match (value.as_str(), pattern.as_str()) {
            (Some(first), Some(second)) => equals_ignoring_case(first, second),
            _ => coerce_to_number(value)
                .is_some_and(|number| Some(number) == coerce_to_number(pattern)),
        },
    }
}

fn equals_ignoring_case(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|text| text.chars().flat_map(char::to_lowercase));
    first.eq(second)
}

fn coerce_to_number(value: &TypedValue) -> Option<f64> {
    match value {
        TypedValue::Null => Some(0.0),
        TypedValue::Bool(is_true) => Some(u8::from(*is_true).into()),
        TypedValue::String(text) if text.trim().is_empty() => Some(0.0),
        TypedValue::String(text) => parse_number(text.trim()),
        _ => value.as_f64(),
    }
}
