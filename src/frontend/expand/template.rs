//! Renders a definition's body with MiniJinja, within limits that all calls share.

use std::io;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior, Value};

use super::builder::ProgramBuilder;
use super::functions::{FUNCTIONS, TemplateCall, TemplateFunction, convert_to_term};
use super::library::{BUILT_IN_PREFIX, TemplateDefinition};
use super::names::{RESERVED_PREFIX, build_reserved_name_error};
use super::option_functions::OPTION_FUNCTIONS;
use crate::base::call_context::check_interrupt;
use crate::base::error::{Error, Result};
use crate::base::limits::{
    MODEL_NESTING, STACK_LIMIT_HELP, TEMPLATE_MIB, TEMPLATE_RANGE, TEMPLATE_STEPS,
};
use crate::base::source::Span;
use crate::frontend::program::Origin;

pub struct TemplateRenderer {
    functions: Vec<(&'static str, TemplateFunction)>,
    /// The template environment. It is created on the first call, because many models have no
    /// directives.
    environment: Option<Environment<'static>>,
    /// The state of the call that is being rendered, shared with the template functions.
    current_call: Arc<Mutex<Option<TemplateCall>>>,
    remaining_steps: u64,
    remaining_bytes: usize,
}

type JinjaResult<T> = Result<T, minijinja::Error>;

const UNPOISONED: &str = "no template function panics";

impl TemplateRenderer {
    pub fn new(functions: &[(&'static str, TemplateFunction)]) -> Self {
        Self {
            functions: FUNCTIONS.iter().chain(OPTION_FUNCTIONS).chain(functions).copied().collect(),
            environment: None,
            current_call: Arc::default(),
            remaining_steps: TEMPLATE_STEPS.get() as u64,
            remaining_bytes: TEMPLATE_MIB.get_bytes(),
        }
    }

    pub fn render(
        &mut self,
        definition: &TemplateDefinition,
        variables: Value,
        origin: &Origin,
        builder: &mut ProgramBuilder,
    ) -> Result<String> {
        let environment = self
            .environment
            .get_or_insert_with(|| create_environment(&self.functions, &self.current_call));
        let (name, body) = (&definition.full_name, &definition.body);
        let convert_error = |cause| convert_template_error(&cause, body, origin);
        if environment.get_template(name).is_err() {
            if let Some(offset) =
                body.text().find(RESERVED_PREFIX).map(|offset| body.range.start + offset)
                && !body.source.name.starts_with(BUILT_IN_PREFIX)
            {
                return Err(build_reserved_name_error().with_label(
                    &body.source.create_span(offset..offset + RESERVED_PREFIX.len()),
                    "here",
                ));
            }
            environment
                .add_template_owned(name.clone(), body.text().to_owned())
                .map_err(convert_error)?;
        }
        environment.set_fuel(Some(self.remaining_steps));
        let call = TemplateCall {
            builder: std::mem::take(builder),
            origin: origin.clone(),
            name: definition.get_short_name().to_owned(),
        };
        *self.current_call.lock().expect(UNPOISONED) = Some(call);

        let mut output = LimitedBuffer { bytes: Vec::new(), limit: self.remaining_bytes };
        let rendered = environment
            .get_template(name)
            .and_then(|template| template.render_captured_to(variables, &mut output));
        *builder = self
            .current_call
            .lock()
            .expect(UNPOISONED)
            .take()
            .expect("the call was just set")
            .builder;
        self.remaining_steps = rendered
            .map_err(convert_error)?
            .state()
            .fuel_levels()
            .map_or(0, |(_, remaining)| remaining);
        self.remaining_bytes -= output.bytes.len();
        Ok(String::from_utf8(output.bytes).expect("a template writes text"))
    }
}

fn create_environment(
    functions: &[(&'static str, TemplateFunction)],
    current_call: &Arc<Mutex<Option<TemplateCall>>>,
) -> Environment<'static> {
    let mut environment = Environment::new();
    // `{#` starts an ASP aggregate, so the comment delimiters contain NUL, which no model can
    // contain.
    let syntax = SyntaxConfig::builder()
        .comment_delimiters("\0<", ">\0")
        .keep_trailing_newline(true)
        .build();
    environment.set_syntax(syntax.expect("the delimiters differ"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_debug(true);
    // With auto-escaping enabled, the output of a macro or block is marked safe and is not quoted
    // again.
    environment.set_auto_escape_callback(|_| AutoEscape::Custom("asp".into()));
    environment.set_formatter(|out, _, value| Ok(out.write_str(&format_value(value, 0)?)?));
    environment.add_filter("terms", |items: &Value| {
        Ok(Value::from_safe_string(join_items(items, ", ")?)) as JinjaResult<_>
    });
    environment.add_filter("pool", |items: &Value| match join_items(items, "; ")? {
        pool if pool.is_empty() => Err(wrap_error(Error::new("`pool` needs a non-empty list"))),
        pool => Ok(Value::from_safe_string(format!("({pool})"))),
    });
    for &(name, function) in functions {
        let current_call = Arc::clone(current_call);
        environment.add_function(name, move |values: Rest<ValueOrKwargs>| {
            let mut call = current_call.lock().expect(UNPOISONED);
            let values = values.0.into_iter().map(ValueOrKwargs::into_value).collect_vec();
            function(call.as_mut().expect("functions run within a call"), &values)
                .map_err(wrap_error)
        });
    }
    environment
}

/// Formats `value` as ASP. Lists and maps use the syntax of directive arguments.
fn format_value(value: &Value, depth: usize) -> JinjaResult<String> {
    check_interrupt();
    if depth > MODEL_NESTING {
        return Err(wrap_error(
            Error::new(format!("a value nests deeper than the limit of {MODEL_NESTING}"))
                .help(STACK_LIMIT_HELP),
        ));
    }
    let format_nested = |value: &Value| format_value(value, depth + 1);
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => {
            let items: Vec<_> = value.try_iter()?.map(|item| format_nested(&item)).try_collect()?;
            Ok(format!("[{}]", items.join(", ")))
        }
        ValueKind::Map => {
            let format_entry = |key: Value| {
                Ok(format!("{}: {}", format_nested(&key)?, format_nested(&value.get_item(&key)?)?))
            };
            let entries: JinjaResult<Vec<_>> = value.try_iter()?.map(format_entry).collect();
            Ok(format!("{{{}}}", entries?.join(", ")))
        }
        _ => format_scalar(value),
    }
}

fn format_scalar(value: &Value) -> JinjaResult<String> {
    if value.is_safe() {
        Ok(value.to_string())
    } else {
        Ok(convert_to_term(value).map_err(wrap_error)?.to_string())
    }
}

fn join_items(items: &Value, separator: &str) -> JinjaResult<String> {
    if items.kind() == ValueKind::String {
        return Err(wrap_error(Error::new(format!("expected a list, not `{items}`"))));
    }
    let items: Vec<_> = items.try_iter()?.map(|item| format_scalar(&item)).try_collect()?;
    Ok(items.join(separator))
}

/// Wraps `error` in a MiniJinja error, from which `convert_template_error` extracts it.
fn wrap_error(error: Error) -> minijinja::Error {
    minijinja::Error::from(ErrorKind::InvalidOperation).with_source(error)
}

fn convert_template_error(cause: &minijinja::Error, body: &Span, origin: &Origin) -> Error {
    let wrapped =
        std::error::Error::source(cause).and_then(|source| source.downcast_ref::<Error>());
    let range = cause.range().filter(|range| body.text().get(range.clone()).is_some());
    let span = range.map(|range| {
        body.source.create_span(body.range.start + range.start..body.range.start + range.end)
    });
    let error = match (wrapped, cause.kind()) {
        (Some(error), _) if error.get_primary_span().is_some() => return error.clone(),
        (Some(error), _) => error.clone(),
        (_, ErrorKind::OutOfFuel) => TEMPLATE_STEPS
            .build_error(format!("templates run more steps than the limit of {TEMPLATE_STEPS}")),
        (_, ErrorKind::WriteFailure) => TEMPLATE_MIB
            .build_error(format!("templates write more than the limit of {TEMPLATE_MIB} MiB")),
        _ if cause.detail() == Some("range has too many elements") => Error::new(format!(
            "a range has more items than the limit of {TEMPLATE_RANGE}"
        ))
        .help("this limit cannot be raised; nest two loops, or write an ASP range such as `1..n`"),
        (_, ErrorKind::UndefinedError) => Error::new("the template uses an undefined variable"),
        (_, kind) => Error::new(format!(
            "template error: {}",
            cause.detail().map_or(kind.to_string(), str::to_owned)
        )),
    };
    let error = origin.locate_error(error, "while expanding this");
    span.into_iter().fold(error, |error, span| error.with_label(&span, "at this point"))
}

/// A buffer whose writes fail beyond `limit` bytes.
struct LimitedBuffer {
    bytes: Vec<u8>,
    limit: usize,
}

impl io::Write for LimitedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
