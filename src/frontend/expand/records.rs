//! Records the types of values, and defines the predicates through which expressions read the
//! fields of records.

use itertools::Itertools;
use minijinja::Value;
use minijinja::value::ValueKind;

use super::builder::ProgramBuilder;
use crate::base::error::{Error, Result};
use crate::base::limits::{MODEL_NESTING, STACK_LIMIT_HELP};
use crate::base::term::Term;
use crate::base::typed_value::{TypedValue, format_value_name};
use crate::frontend::expr::{DECLARED_FIELD_PREDICATE, FIELD_PREDICATE};
use crate::frontend::program::Origin;

/// Associates each term of `option` in `values` with the typed value that it names.
pub fn add_typed_values(
    builder: &mut ProgramBuilder,
    option: &Term,
    values: impl IntoIterator<Item = (Term, TypedValue)>,
    origin: Origin,
) -> Result<()> {
    let mut rules = Vec::new();
    for (term, value) in values {
        for (path, field) in list_fields(&value) {
            let (path, field) =
                (Term::from_text(&path), Term::from_text(&format_value_name(field)));
            rules.push(format!("{DECLARED_FIELD_PREDICATE}({option}, {path}, {field})."));
            rules.push(format!(
                "{FIELD_PREDICATE}({option}, {path}, {field}) :- option({option}, {term})."
            ));
        }
        builder.program.hints.typed_values.push((option.clone(), term, value));
    }
    if rules.is_empty() { Ok(()) } else { builder.add_asp(&rules.join("\n"), origin) }
}

/// Returns each field of `value` that is not itself a record, with its dotted path.
fn list_fields(value: &TypedValue) -> Vec<(String, &TypedValue)> {
    let mut fields = Vec::new();
    for (key, field) in value.as_object().into_iter().flatten() {
        if field.is_object() {
            fields.extend(
                list_fields(field)
                    .into_iter()
                    .map(|(path, field)| (format!("{key}.{path}"), field)),
            );
        } else {
            fields.push((key.clone(), field));
        }
    }
    fields
}

/// Declares the records among the `values` of `option`, and returns `values` with each record
/// replaced by its name.
pub fn declare_records(
    builder: &mut ProgramBuilder,
    option: &Term,
    mut values: Vec<Value>,
    origin: &Origin,
) -> Result<Vec<Value>> {
    let mut records = Vec::new();
    for value in values.iter_mut().filter(|value| value.kind() == ValueKind::Map) {
        let record = convert_field(value, 0)?;
        let name = format_value_name(&record);
        records.push((Term::from_text(&name), record));
        *value = name.into();
    }
    // Records are equal regardless of the order of their fields.
    let distinct_records = records.iter().unique_by(|(term, _)| term);
    if let Some((term, _)) = distinct_records.duplicates_by(|(_, record)| record).next() {
        let message = format!("`{}` has the record `{}` twice", option.text(), term.text());
        return Err(origin
            .narrow_to_word(&option.text())
            .locate_error(Error::new(message), "here"));
    }
    add_typed_values(builder, option, records, origin.clone())?;
    Ok(values)
}

/// Converts a template value. As in an option's own values, only `true` and `false` are not strings.
fn convert_field(value: &Value, depth: usize) -> Result<TypedValue> {
    if depth > MODEL_NESTING {
        let message = format!("a record nests deeper than the limit of {MODEL_NESTING}");
        return Err(Error::new(message).help(STACK_LIMIT_HELP));
    }
    let items = || value.try_iter().into_iter().flatten();
    match value.kind() {
        ValueKind::Map => items()
            .map(|key| {
                Ok((
                    key.to_string(),
                    convert_field(&value.get_item(&key).unwrap_or_default(), depth + 1)?,
                ))
            })
            .collect(),
        ValueKind::Seq | ValueKind::Iterable => {
            items().map(|item| convert_field(&item, depth + 1)).collect()
        }
        _ => {
            let text = value.to_string();
            Ok(text.to_lowercase().parse::<bool>().map_or_else(|_| text.into(), TypedValue::from))
        }
    }
}
