//! Parses PICT parameter declarations: values, aliases, weights and references.

use indexmap::IndexMap;
use itertools::Itertools;

use super::parameter::{PictParameter, PictParameters, PictValue, is_result_name};
use crate::base::error::Result;
use crate::base::term::Term;
use crate::frontend::import::parameter::ImportedValue;
use crate::frontend::import::parameter_model::{ParameterModel, check_value_count};
use crate::frontend::import::source_slice::SourceSlice;
use crate::frontend::import::typos::{self, PICT_COMMENT_MARKERS};
use crate::frontend::program::UNDETERMINED_RESULT;

/// Adds the parameter `name` with the values in `list` to `model` and `parameters`. `all_names`
/// has the name of every parameter in the file.
pub fn declare_parameter(
    model: &mut ParameterModel,
    parameters: &mut PictParameters,
    name: SourceSlice<'_>,
    list: SourceSlice<'_>,
    all_names: &[&str],
) -> Result<()> {
    if name.text.rsplit_once('@').is_some_and(|(_, order)| order.trim().parse::<u32>().is_ok()) {
        let error = name.build_error("a strength on one parameter, `name @ N`, is not supported");
        return Err(error.help("put the parameters in a sub-model: `{ A, B, C } @ 3`"));
    } else if list.text.is_empty() {
        let error = name.build_error(format!("the parameter `{}` has no values", name.text));
        return Err(error.help("list the values on the same line as the name"));
    }
    typos::check_name(name, PICT_COMMENT_MARKERS)?;
    typos::check_value_list(list, PICT_COMMENT_MARKERS)?;
    let values = parse_values(list, parameters, all_names)?;

    let key = name.text.to_uppercase();
    // Reusing the earlier spelling makes `model` report names that differ only in case as duplicates.
    let spelling = parameters.get(&key).map_or(name.text, |earlier| &earlier.name).to_owned();
    let (option, is_result) = (Term::from_text(&spelling), is_result_name(&spelling));
    let (mut imported_values, mut printed_names) = (Vec::new(), Vec::new());
    for value in &values {
        let prefix = if value.is_negative { "~" } else { "" };
        let names = value.names.iter().map(|name| format!("{prefix}{name}")).collect_vec();
        let term = Term::from_text(&names[0]);
        if let Some(weight) = value.weight.filter(|&weight| weight != 1) {
            model.hints.weights.push((option.clone(), term.clone(), weight));
        }
        printed_names.extend(names.clone());
        if names.len() > 1 {
            model.hints.aliases.push((option.clone(), term.clone(), names));
        }
        imported_values.push(ImportedValue { term, is_invalid: value.is_negative && !is_result });
    }
    let undetermined = ImportedValue::new(UNDETERMINED_RESULT);
    if is_result && imported_values.iter().all(|value| value.term != undetermined.term) {
        model.hints.implicit_values.push((option, undetermined.term.clone()));
        imported_values.push(undetermined);
    }
    let declared = model.declare_parameter(&spelling, imported_values, name.join_spans(list))?;
    declared.is_excluded_from_tuples = is_result;
    if let Some(duplicate) = printed_names.iter().duplicates().next() {
        return Err(list.build_error(format!("`{spelling}` has the alias `{duplicate}` twice")));
    }
    let wires = declared.wires[..values.len()].to_vec();
    parameters.insert(key, PictParameter::new(spelling, values, wires));
    Ok(())
}

/// Parses `list` and expands its references. A repeated value is merged, and its weights are added.
fn parse_values(
    list: SourceSlice<'_>,
    parameters: &PictParameters,
    all_names: &[&str],
) -> Result<Vec<PictValue>> {
    let mut values = IndexMap::<_, PictValue>::new();
    let mut value_count = 0;
    for field in list.split(',') {
        let field_values = match resolve_reference(field, parameters, all_names)? {
            Some(referenced) => referenced.values.clone(),
            None => vec![parse_value(field)],
        };
        value_count += field_values.len();
        check_value_count(value_count, &list.to_span())?;
        for value in field_values {
            let key = (value.names.clone(), value.is_negative);
            let Some(earlier) = values.get_mut(&key) else {
                values.insert(key, value);
                continue;
            };
            if field.text.is_empty() {
                let error = list.build_error("this list has more than one empty value");
                return Err(error.help("remove the extra commas"));
            } else if value.weight.is_some() && !field.text.starts_with('<') {
                let error =
                    field.build_error(format!("the value `{}` is repeated", value.names[0]));
                return Err(error.help("a final `(N)` is a weight and not part of the value"));
            }
            let weights = [earlier.weight, value.weight].map(|weight| weight.unwrap_or(1));
            earlier.weight = Some(weights[0].saturating_add(weights[1]));
        }
    }
    Ok(values.into_values().collect())
}

/// Returns the parameter that `field` refers to as `<name>`, or `None` if `field` is a value.
fn resolve_reference<'a>(
    field: SourceSlice<'_>,
    parameters: &'a PictParameters,
    all_names: &[&str],
) -> Result<Option<&'a PictParameter>> {
    let Some(reference) = field.strip_delimiters('<', '>') else { return Ok(None) };
    let key = reference.text.to_uppercase();
    if let Some(parameter) = parameters.get(&key) {
        return Ok(Some(parameter));
    }
    // `<none>` is an ordinary value, but a misspelled reference must not become one.
    let max_distance = usize::from(key.chars().count() > 2);
    let is_similar =
        |name: &&&str| strsim::osa_distance(&name.to_uppercase(), &key) <= max_distance;
    match all_names.iter().find(is_similar) {
        Some(similar_name) => Err(field
            .build_error(format!("no parameter `{}` is declared before this line", reference.text))
            .help(format!("did you mean `{similar_name}`? It must be declared first"))),
        None => Ok(None),
    }
}

/// Parses `~name | alias (weight)`.
fn parse_value(field: SourceSlice<'_>) -> PictValue {
    let split_weight = || {
        let (names, weight) = field.text.strip_suffix(')')?.rsplit_once('(')?;
        let weight = weight.trim().parse().ok().filter(|&weight| weight >= 1)?;
        Some((field.with_text(names), Some(weight)))
    };
    let (names, weight) = split_weight().unwrap_or((field, None));
    let is_negative = names.text.starts_with('~');
    let strip_prefix = |name: SourceSlice<'_>| match name.text.strip_prefix('~') {
        Some(unprefixed) if is_negative => unprefixed.trim().to_owned(),
        _ => name.text.to_owned(),
    };
    PictValue { names: names.split('|').map(strip_prefix).collect(), is_negative, weight }
}
