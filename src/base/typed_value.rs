//! Values that have a type or fields, held as JSON, and the names under which suites print them.

use itertools::Itertools;
pub use serde_json::Value as TypedValue;

/// Returns the name of `value`: a string itself, or a form such as `{os: linux, bits: 64}`.
pub fn format_value_name(value: &TypedValue) -> String {
    let format_string = |text: &str| {
        let is_special = |character: char| "{}[],\"".contains(character) || character.is_control();
        let needs_quotes = text.is_empty()
            || text.trim() != text
            || text.contains(is_special)
            || text.contains(": ");
        if needs_quotes { TypedValue::from(text).to_string() } else { text.to_owned() }
    };
    value.as_str().map_or_else(|| format_flow_style(value, &format_string), str::to_owned)
}

/// Returns a distinct name for each of the distinct `values`. Values that would share a name, such
/// as `1` and `"1"`, are named by their JSON text.
pub fn format_distinct_names(values: &[&TypedValue]) -> Vec<String> {
    let mut names = values.iter().map(|value| format_value_name(value)).collect_vec();
    while !names.iter().all_unique() {
        let counts = names.iter().cloned().counts();
        for (name, value) in names.iter_mut().zip(values) {
            if counts[name.as_str()] > 1 {
                *name = value.to_string();
            }
        }
    }
    names
}

/// Formats `value` in YAML's flow style. `format_string` formats each key and string.
pub fn format_flow_style(value: &TypedValue, format_string: &dyn Fn(&str) -> String) -> String {
    let format_nested = |value| format_flow_style(value, format_string);
    match value {
        TypedValue::String(text) => format_string(text),
        TypedValue::Array(items) => format!("[{}]", items.iter().map(format_nested).join(", ")),
        TypedValue::Object(fields) => {
            let mut fields = fields
                .iter()
                .map(|(key, value)| format!("{}: {}", format_string(key), format_nested(value)));
            format!("{{{}}}", fields.join(", "))
        }
        scalar => scalar.to_string(),
    }
}

/// Returns `value` with every scalar in it replaced by its name, as a string.
pub fn erase_types(value: &TypedValue) -> TypedValue {
    match value {
        TypedValue::Array(items) => items.iter().map(erase_types).collect(),
        TypedValue::Object(fields) => {
            fields.iter().map(|(key, value)| (key.clone(), erase_types(value))).collect()
        }
        scalar => format_value_name(scalar).into(),
    }
}

/// Returns whether `value` is a record or a list.
pub fn is_compound(value: &TypedValue) -> bool {
    value.is_object() || value.is_array()
}
