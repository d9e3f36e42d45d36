//! The template functions that implement the `configs` directives that annotate options.

use itertools::Itertools;
use minijinja::Value;
use minijinja::value::ValueKind;

use super::functions::{
    TemplateCall, TemplateFunction, build_empty_output, convert_to_term, unpack_arguments,
};
use super::option_annotations::RequirementCondition;
use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::program::{NameReference, ReferenceTarget, SeedRow, UNDETERMINED_RESULT};

pub const OPTION_FUNCTIONS: &[(&str, TemplateFunction)] = &[
    ("add_requirement", add_requirement),
    ("add_seed_test", add_seed_test),
    ("define_result", define_result),
    ("mark_invalid", mark_invalid),
    ("set_aliases", set_aliases),
    ("set_weights", set_weights),
];

/// `mark_invalid({option: [value, ...]})`: marks values as invalid, and declares the new ones.
fn mark_invalid(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (options,): (Value,) = unpack_arguments(values)?;
    for (option, values) in list_entries(call, &options, None, "`copies: [0, -1]`")? {
        for value in list_items(call, &values, &option)? {
            call.builder.annotations.mark_invalid(option.clone(), value, call.origin.clone());
        }
    }
    Ok(build_empty_output())
}

/// `set_weights({option: {value: weight}})`: sets the weight of each value.
fn set_weights(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    for (option, value, weight) in list_value_entries(call, values, "weight", "`os: {linux: 10}`")?
    {
        let Ok(Term::Number(weight @ 1..)) = convert_to_term(&weight) else {
            let message = format!("the weight of `{}` must be a positive integer", value.text());
            return Err(locate_at_term(call, Error::new(message), &value));
        };
        call.builder.program.hints.weights.push((option, value, weight as u32));
    }
    Ok(build_empty_output())
}

/// `set_aliases({option: {value: [alias, ...]}})`: sets the aliases of each value.
fn set_aliases(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let example = "`paper: {letter: [us-letter]}`";
    for (option, value, aliases) in list_value_entries(call, values, "alias list", example)? {
        let aliases = list_items(call, &aliases, &value)?;
        let names = std::iter::once(&value).chain(&aliases).map(Term::text).collect();
        call.builder.annotations.aliased_options.insert(option.clone(), call.origin.clone());
        let entries = &mut call.builder.program.hints.aliases;
        entries.retain(|entry| (&entry.0, &entry.1) != (&option, &value));
        entries.push((option, value, names));
    }
    Ok(build_empty_output())
}

/// `add_seed_test({option: value})`: starts the suite with a test that has these values.
fn add_seed_test(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (row,): (Value,) = unpack_arguments(values)?;
    let mut cells = Vec::new();
    for (option, value) in list_entries(call, &row, None, "`os: linux`")? {
        let value =
            convert_to_term(&value).map_err(|error| locate_at_term(call, error, &option))?;
        add_value_reference(call, &option, &value);
        cells.push((option, value));
    }
    call.builder.program.hints.seed_rows.push(SeedRow { cells, span: call.origin.span.clone() });
    Ok(build_empty_output())
}

/// `add_requirement(expr)`: adds an entity that a test covers if it satisfies `expr`.
fn add_requirement(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (value,): (Value,) = unpack_arguments(values)?;
    let expr = call.parse_expression(&value)?;
    let (text, option_names) = (value.to_string().trim().to_owned(), expr.list_option_names());
    let atom = call.builder.add_expression(expr, &call.origin)?;
    let condition = RequirementCondition { atom, option_names, origin: call.origin.clone() };
    let text = text.lines().map(str::trim).join(" ");
    call.builder.annotations.requirements.entry(text).or_insert(condition);
    Ok(build_empty_output())
}

/// `define_result(name, {value: expr}, default)`: declares an option that is in no tuple. Its value
/// is that of the first case whose expression holds, or else `default`.
fn define_result(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (name, cases, default): (Value, Value, Option<Value>) = unpack_arguments(values)?;
    let (name, origin) = (convert_to_term(&name)?, call.origin.clone());
    let mut rules = Vec::new();
    let mut result_values = Vec::new();
    // The atom that holds when an earlier case applies.
    let mut earlier_case = "#false".to_owned();
    for (value, text) in list_entries(call, &cases, None, "`cases: {rejected: 'age < 18'}`")? {
        let expr = call.parse_expression(&text)?;
        for input in expr.list_option_names() {
            call.builder.annotations.result_inputs.entry(input).or_insert_with(|| origin.clone());
        }
        let (atom, any_case) =
            (call.builder.add_expression(expr, &origin)?, call.builder.create_fresh_name("case"));
        rules.push(format!(":- {atom}, not {earlier_case}, not option({name}, {value})."));
        rules.push(format!("{any_case} :- {atom}. {any_case} :- {earlier_case}."));
        earlier_case = any_case;
        result_values.push(value);
    }
    check_result_name(call, &name)?;
    let default = default.as_ref().map(convert_to_term).transpose()?.unwrap_or_else(|| {
        let value = Term::from_text(UNDETERMINED_RESULT);
        call.builder.program.hints.implicit_values.push((name.clone(), value.clone()));
        value
    });
    rules.push(format!(":- not {earlier_case}, not option({name}, {default})."));
    let result_values = result_values.into_iter().chain([default]).unique().collect_vec();
    call.builder.declare_closed_option(&name, &result_values, origin.clone())?;
    call.builder.annotations.excluded_options.insert(name);
    call.builder.add_asp(&rules.join("\n"), origin)?;
    Ok(build_empty_output())
}

/// Fails if the result `name` is already declared, or if its definition could be cyclic.
fn check_result_name(call: &TemplateCall, name: &Term) -> Result<()> {
    let (annotations, text) = (&call.builder.annotations, name.text());
    let (error, other, label) = if let Some((_, origin)) = annotations.closed_options.get(name) {
        (Error::new(format!("`{text}` is declared twice")), origin, "first here")
    } else if let Some(origin) = annotations.result_inputs.get(name) {
        let error = Error::new(format!("a case reads the result `{text}` before it is defined"));
        (error.help("a case can read options and earlier results"), origin, "read by this result")
    } else {
        return Ok(());
    };
    Err(error
        .with_label(&call.origin.narrow_to_word(&text).span, "defined here")
        .with_label(&other.span, label))
}

/// Returns the entries of the argument `{option: {value: setting}}`, and records that each value
/// must be declared. `setting_name` and `example` are for error messages.
fn list_value_entries(
    call: &mut TemplateCall,
    values: &[Value],
    setting_name: &str,
    example: &str,
) -> Result<Vec<(Term, Term, Value)>> {
    let (options,): (Value,) = unpack_arguments(values)?;
    let mut entries = Vec::new();
    for (option, settings) in list_entries(call, &options, None, example)? {
        for (value, setting) in list_entries(call, &settings, Some(&option), example)? {
            if !call.builder.is_first_use(format!("{setting_name} {option} {value}")) {
                let pair = format!("{}={}", option.text(), value.text());
                let error = Error::new(format!("the {setting_name} of `{pair}` is given twice"));
                return Err(locate_at_term(call, error, &value));
            }
            add_value_reference(call, &option, &value);
            entries.push((option.clone(), value, setting));
        }
    }
    Ok(entries)
}

/// Returns the entries of `map`, which must be a non-empty map. `key` is its key in an outer map.
fn list_entries(
    call: &TemplateCall,
    map: &Value,
    key: Option<&Term>,
    example: &str,
) -> Result<Vec<(Term, Value)>> {
    let pairs = map.as_object().and_then(|object| object.try_iter_pairs());
    match pairs.filter(|_| map.kind() == ValueKind::Map && map.is_true()) {
        Some(pairs) => pairs.map(|(key, value)| Ok((convert_to_term(&key)?, value))).collect(),
        None => {
            let name = key.map_or(call.name.clone(), Term::text);
            let error = Error::new(format!("`{name}` needs at least one `name: value` entry"))
                .help(format!("write it as in {example}"));
            Err(error.with_label(&call.origin.narrow_to_word(&name).span, "here"))
        }
    }
}

/// Returns the items of `list`, which must be a non-empty list. `key` is its key in a map.
fn list_items(call: &TemplateCall, list: &Value, key: &Term) -> Result<Vec<Term>> {
    let is_list = matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable) && list.is_true();
    let items = list.try_iter().ok().filter(|_| is_list).ok_or_else(|| {
        Error::new(format!("`{}` needs a non-empty list", key.text()))
            .help("write `[a]` or `[a, b]`")
    });
    let terms = items.and_then(|items| items.map(|item| convert_to_term(&item)).collect());
    terms.map_err(|error| locate_at_term(call, error, key))
}

/// Records that `option` and its `value` must be declared.
fn add_value_reference(call: &mut TemplateCall, option: &Term, value: &Term) {
    for value in [None, Some(value.clone())] {
        call.builder.program.name_references.push(NameReference {
            target: ReferenceTarget::Option(vec![Some(option.clone()), value]),
            origin: call.origin.span.clone().into(),
        });
    }
}

fn locate_at_term(call: &TemplateCall, error: Error, term: &Term) -> Error {
    error.with_label(&call.origin.narrow_to_word(&term.text()).span, "here")
}
