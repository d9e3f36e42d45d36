//! The functions that templates can call.

use indexmap::IndexMap;
use itertools::Itertools;
use minijinja::Value;
use minijinja::value::{ArgType, FunctionArgs, Kwargs, Rest, ValueKind, from_args};

use super::binding::ExprArgument;
use super::builder::ProgramBuilder;
use crate::base::error::{Error, Result};
use crate::base::limits::CRITERION_ARITY;
use crate::base::term::Term;
use crate::frontend::expr::{self, Expr};
use crate::frontend::program::{
    NameReference, NativeCall, Origin, ReferenceTarget, Signature, TupleProduct,
};

/// The state that template functions access while the template of a directive call is rendered.
pub struct TemplateCall {
    pub builder: ProgramBuilder,
    pub origin: Origin,
    /// The last part of the directive's name.
    pub name: String,
}

/// A template function. An error without a span is reported at the call and the definition.
pub type TemplateFunction = fn(&mut TemplateCall, &[Value]) -> Result<Value>;

pub const FUNCTIONS: &[(&str, TemplateFunction)] = &[
    ("criterion", add_criterion),
    ("error", raise_error),
    ("extensible", mark_extensible),
    ("fresh", create_fresh_name),
    ("holds", lower_expression),
    ("native", add_native_call),
    ("once", is_first_call),
    ("records", replace_records),
    ("tuples", add_tuple_criterion),
    ("variables", format_variables),
];

impl TemplateCall {
    /// Parses an `expr` argument, or a text such as an item of a list.
    pub fn parse_expression(&self, value: &Value) -> Result<Expr> {
        match value.downcast_object_ref::<ExprArgument>() {
            Some(argument) => expr::parse_expr(&argument.text, &argument.span),
            None => expr::parse_expr(&convert_to_term(value)?.text(), &self.origin.span),
        }
    }
}

/// Unpacks a template function's arguments into a tuple of Rust types.
pub fn unpack_arguments<'a, T: FunctionArgs<'a, Output = T>>(values: &'a [Value]) -> Result<T> {
    from_args(values).map_err(convert_argument_error)
}

/// Converts a string, number or Boolean `value` to an ASP term.
pub fn convert_to_term(value: &Value) -> Result<Term> {
    match value.kind() {
        ValueKind::Bool => Ok(Term::constant(if value.is_true() { "true" } else { "false" })),
        ValueKind::Number | ValueKind::String | ValueKind::Plain => {
            Ok(Term::from_text(&value.to_string()))
        }
        ValueKind::Seq | ValueKind::Iterable | ValueKind::Map => {
            Err(Error::new(format!("expected a word, number or string, not `{value}`")))
        }
        kind => Err(Error::new(format!("a value that is {kind} cannot be written as ASP"))),
    }
}

fn convert_argument_error(cause: minijinja::Error) -> Error {
    Error::new(format!("wrong arguments for a template function: {cause}"))
}

fn get_keyword_argument<'a, T: ArgType<'a, Output = T>>(
    kwargs: &'a Kwargs,
    key: &'a str,
) -> Result<Option<T>> {
    kwargs.get(key).map_err(convert_argument_error)
}

pub fn build_empty_output() -> Value {
    Value::from_safe_string(String::new())
}

fn validate_predicate_name(name: &str) -> Result<&str> {
    match Term::from_text(name.trim_start_matches('_')) {
        Term::Function(..) => Ok(name),
        _ => Err(Error::new(format!("`{name}` cannot be the name of a predicate"))),
    }
}

/// `criterion(predicate, arity, name=)`: makes the atoms of `predicate` entities.
fn add_criterion(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (predicate, arity, kwargs): (&str, usize, Kwargs) = unpack_arguments(values)?;
    let name = get_keyword_argument(&kwargs, "name")?.unwrap_or(call.name.as_str());
    kwargs.assert_all_used().map_err(convert_argument_error)?;
    let predicate = Signature::new(validate_predicate_name(predicate)?, arity);
    let subject = ReferenceTarget::Predicate(predicate.clone());
    if !super::source_context::is_built_in(&call.origin) {
        call.builder
            .program
            .name_references
            .push(NameReference { target: subject, origin: call.origin.clone() });
    }
    call.builder.criteria.register_predicate(name, predicate, call.origin.clone())?;
    Ok(build_empty_output())
}

/// `tuples(predicate, member, t, lead=, lead_arity=, name=)`: adds a criterion over every
/// combination of `t` atoms of `member` from different groups.
fn add_tuple_criterion(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (predicate, member, strength, kwargs): (&str, &str, usize, Kwargs) =
        unpack_arguments(values)?;
    let name = get_keyword_argument(&kwargs, "name")?.unwrap_or(call.name.as_str());
    let lead_arity = get_keyword_argument(&kwargs, "lead_arity")?.unwrap_or(1);
    let lead =
        get_keyword_argument::<&str>(&kwargs, "lead")?.map(validate_predicate_name).transpose()?;
    kwargs.assert_all_used().map_err(convert_argument_error)?;
    let lead = lead.map(|lead| Signature::new(lead, lead_arity));
    let member = validate_predicate_name(member)?.to_owned();
    // The model may add tuples to a built-in criterion, as to any other predicate of the vocabulary.
    if !super::source_context::is_built_in(&call.origin) {
        let lead_arity = lead.as_ref().map_or(0, |lead| lead.arity);
        let arity = lead_arity.saturating_add(strength.saturating_mul(2));
        call.builder.ownership.record_predicate(Signature::new(predicate, arity), &call.origin);
    }
    let product = TupleProduct { member, strength, lead };
    for read in product.list_read_predicates() {
        let mention =
            NameReference { target: ReferenceTarget::Predicate(read), origin: call.origin.clone() };
        call.builder.program.name_references.push(mention);
    }
    call.builder.criteria.register_product(
        name,
        validate_predicate_name(predicate)?,
        product,
        Some(call.origin.clone()),
    )?;
    Ok(build_empty_output())
}

/// `extensible(predicate, arity)`: allows the model, and other libraries that also call this, to
/// define the predicate. It may have no atoms.
fn mark_extensible(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (name, arity): (&str, usize) = unpack_arguments(values)?;
    let predicate = Signature::new(validate_predicate_name(name)?, arity);
    let declaration = format!("#defined {predicate}.");
    call.builder.ownership.mark_extensible(predicate, &call.origin);
    Ok(Value::from_safe_string(declaration))
}

/// `holds(expr)`: returns an atom that holds when `expr` does.
fn lower_expression(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (value,): (Value,) = unpack_arguments(values)?;
    let expr = call.parse_expression(&value)?;
    Ok(Value::from_safe_string(call.builder.add_expression(expr, &call.origin)?))
}

/// `records(option, values)`: returns `values` with each map replaced by the name of a record of
/// `option`, whose fields expressions can read.
fn replace_records(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (option, items): (Value, Vec<Value>) = unpack_arguments(values)?;
    let option = convert_to_term(&option)?;
    super::records::declare_records(&mut call.builder, &option, items, &call.origin)
        .map(Value::from)
}

/// `once(key, ...)`: returns true on the model's first call with these keys.
fn is_first_call(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (first, rest): (Value, Rest<Value>) = unpack_arguments(values)?;
    Ok(Value::from(call.builder.is_first_use(format!("{:?}", (first, rest.0)))))
}

/// `fresh(hint)`: returns a unique predicate name.
fn create_fresh_name(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (hint,): (Option<&str>,) = unpack_arguments(values)?;
    Ok(Value::from_safe_string(
        call.builder.create_fresh_name(validate_predicate_name(hint.unwrap_or("fresh"))?),
    ))
}

/// `error(message, help=, at=)`: fails with an error at the call, or at the word `at` in it.
fn raise_error(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (message, kwargs): (String, Kwargs) = unpack_arguments(values)?;
    let error = get_keyword_argument::<String>(&kwargs, "help")?
        .into_iter()
        .fold(Error::new(message), Error::help);
    let word = get_keyword_argument::<Value>(&kwargs, "at")?
        .map(|word| word.to_string())
        .unwrap_or_default();
    kwargs.assert_all_used().map_err(convert_argument_error)?;
    Err(call.origin.narrow_to_word(&word).locate_error(error, "here"))
}

/// `variables(count, stem, ...)`: returns numbered variables, such as `O1, V1, O2, V2` for `(2,
/// "O", "V")`.
fn format_variables(_: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (variable_count, stems): (usize, Rest<String>) = unpack_arguments(values)?;
    if variable_count.saturating_mul(stems.len().max(1)) > CRITERION_ARITY {
        return Err(Error::new(format!(
            "a rule has more variables than the limit of {CRITERION_ARITY}"
        )));
    }
    let names = (1..=variable_count)
        .cartesian_product(stems.iter())
        .map(|(index, stem)| format!("{stem}{index}"));
    Ok(Value::from_safe_string(names.format(", ").to_string()))
}

/// `native(name, key=value, ...)`: records a call of the native directive that is registered as
/// `name`.
fn add_native_call(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (name, kwargs): (String, Kwargs) = unpack_arguments(values)?;
    let argument = |key: &str| {
        Ok((
            key.to_owned(),
            convert_to_term(&kwargs.get::<Value>(key).map_err(convert_argument_error)?)?,
        ))
    };
    let arguments: IndexMap<_, _> = kwargs.args().map(argument).collect::<Result<_>>()?;
    if let (Some(predicate), Some(&Term::Number(arity @ 0..))) =
        (arguments.get("predicate"), arguments.get("arity"))
    {
        let predicate = Signature::new(&predicate.text(), arity as usize);
        call.builder.ownership.record_predicate(predicate, &call.origin);
    }
    call.builder.program.native_calls.push(NativeCall {
        name,
        arguments,
        origin: call.origin.clone(),
    });
    Ok(build_empty_output())
}
