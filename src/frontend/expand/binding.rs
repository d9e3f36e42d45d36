//! Binds a call's arguments to a definition's parameters, which become the template's variables.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use minijinja::Value;
use minijinja::value::{Object, ObjectRepr};

use super::builder::ProgramBuilder;
use super::data_argument::{DataArgument, convert_to_node};
use super::files::resolve_path;
use super::library::TemplateDefinition;
use super::parameters::{DirectiveParameter, ParameterType};
use super::source_context::SourceContext;
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::source::{Source, Span};
use crate::base::term::Term;
use crate::frontend::program::Origin;
use crate::frontend::syntax::{self, ArgumentWord, DirectiveArgument};

/// The template value of a parameter of type `file`.
#[derive(Debug)]
pub struct FileArgument {
    pub source: Arc<Source>,
}

/// The template value of a parameter of type `expr`.
#[derive(Debug)]
pub struct ExprArgument {
    pub text: String,
    /// The span of the source text that contains the expression.
    pub span: Span,
}

/// Returns the template variables for `call`. The last entry of `origin.definitions` is
/// `definition`.
pub fn bind_arguments(
    definition: &TemplateDefinition,
    call: &syntax::DirectiveCall,
    context: &SourceContext,
    origin: &Origin,
    builder: &mut ProgramBuilder,
) -> Result<Value> {
    let binder = ArgumentBinder { definition, context, origin };
    let arguments = binder.match_arguments(call)?;
    let mut variables = Vec::new();
    for (parameter, argument) in definition.parameters.iter().zip(arguments) {
        let value = match (argument, &parameter.default) {
            (Some(argument), _) => binder.convert_argument(parameter, &argument, builder)?,
            _ if parameter.defaults_to_strength() => Value::from(builder.use_default_strength()),
            (None, Some(default)) if default.is_keyword("none") => Value::from(()),
            (None, Some(default)) => {
                let context = SourceContext::ModelFile(&definition.header.source);
                ArgumentBinder { context: &context, ..binder }
                    .convert_argument(parameter, default, builder)?
            }
            (None, None) => {
                let error = Error::new(format!(
                    "`{}` needs the argument `{}`",
                    definition.get_short_name(),
                    parameter.name
                ));
                return Err(binder.locate_error(error, &call.range, "in this call"));
            }
        };
        variables.push((parameter.name.as_str(), value));
    }
    Ok(Value::from_pairs(variables))
}

#[derive(Clone, Copy)]
struct ArgumentBinder<'a> {
    definition: &'a TemplateDefinition,
    context: &'a SourceContext<'a>,
    origin: &'a Origin,
}

impl ArgumentBinder<'_> {
    /// Returns the argument of `call` for each parameter, or `None` where it is omitted.
    fn match_arguments(
        &self,
        call: &syntax::DirectiveCall,
    ) -> Result<Vec<Option<syntax::ArgumentValue>>> {
        let (parameters, directive) =
            (&self.definition.parameters, self.definition.get_short_name());
        let build_empty_value = |parameter: &DirectiveParameter| match parameter.kind {
            ParameterType::Map => syntax::ArgumentValue::Map(call.range.clone(), Vec::new()),
            _ => syntax::ArgumentValue::List(call.range.clone(), Vec::new()),
        };
        let mut arguments = parameters
            .iter()
            .map(|parameter| parameter.is_variadic.then(|| build_empty_value(parameter)))
            .collect_vec();
        let find_variadic = |kind| {
            parameters.iter().position(|parameter| parameter.is_variadic && parameter.kind == kind)
        };
        let mut positional = parameters.iter().positions(|parameter| !parameter.is_variadic);
        let iter_names = || parameters.iter().map(|parameter| &parameter.name);
        for DirectiveArgument { range, key, value, default } in &call.arguments {
            if default.is_some() {
                let error = Error::new("an argument has the form `name: value`")
                    .help("put an expression in quotes, as in 'os = linux'");
                return Err(self.locate_error(error, range, "`=` has no meaning here"));
            }
            let index = match key {
                Some(key) => parameters
                    .iter()
                    .position(|parameter| !parameter.is_variadic && parameter.name == key.text)
                    .or(find_variadic(ParameterType::Map)),
                None => positional.next().or(find_variadic(ParameterType::List)),
            };
            let Some(index) = index else {
                let usage = format!("it is called as `{}`", self.definition.format_usage());
                return Err(match key {
                    Some(key) => {
                        let error =
                            Error::new(format!("`{directive}` has no argument `{}`", key.text));
                        self.locate_error(
                            error.help(usage).with_suggestion(&key.text, iter_names()),
                            &key.range,
                            "unknown",
                        )
                    }
                    None => self.locate_error(
                        Error::new(format!("too many unnamed arguments for `{directive}`"))
                            .help(usage),
                        range,
                        "unexpected argument",
                    ),
                });
            };
            match (&mut arguments[index], key) {
                (slot @ None, _) => *slot = Some(value.clone()),
                (Some(syntax::ArgumentValue::Map(_, entries)), Some(key))
                    if parameters[index].is_variadic =>
                {
                    entries.push((key.clone(), value.clone()))
                }
                (Some(syntax::ArgumentValue::List(_, items)), None)
                    if parameters[index].is_variadic =>
                {
                    items.push(value.clone())
                }
                _ => {
                    let error = Error::new(format!("`{}` is given twice", parameters[index].name));
                    return Err(self.locate_error(error, range, "again here"));
                }
            }
        }
        Ok(arguments)
    }

    fn convert_argument(
        &self,
        parameter: &DirectiveParameter,
        argument: &syntax::ArgumentValue,
        builder: &mut ProgramBuilder,
    ) -> Result<Value> {
        let converted = match (parameter.kind, argument) {
            (ParameterType::List, syntax::ArgumentValue::List(..))
            | (ParameterType::Map, syntax::ArgumentValue::Map(..))
            | (ParameterType::Term, syntax::ArgumentValue::Word(_)) => {
                Some(self.convert_untyped_argument(argument)?)
            }
            (ParameterType::Data, _) => {
                // The conversion is called only for its error on mistyped punctuation.
                self.convert_untyped_argument(argument)?;
                let get_span = |range| match self.context {
                    SourceContext::ModelFile(source) => source.create_span(range),
                    _ => self.origin.span.clone(),
                };
                Some(Value::from_object(DataArgument(convert_to_node(argument, &get_span))))
            }
            (ParameterType::Int, syntax::ArgumentValue::Word(word)) => {
                let constant = builder.constants.get(&word.text).cloned().flatten();
                match constant.unwrap_or_else(|| Term::from_text(&word.text)) {
                    Term::Number(number) if number < 1 && parameter.defaults_to_strength() => {
                        return Err(self.locate_error(
                            Error::new("a strength must be at least 1"),
                            &word.range,
                            "here",
                        ));
                    }
                    Term::Number(number) => Some(Value::from(number)),
                    _ => None,
                }
            }
            (ParameterType::Bool, syntax::ArgumentValue::Word(word)) => {
                word.text.to_lowercase().parse::<bool>().ok().map(Value::from)
            }
            (ParameterType::Text, syntax::ArgumentValue::Word(word)) => {
                Some(Value::from(&word.text))
            }
            (ParameterType::Texts, syntax::ArgumentValue::Word(word)) => {
                Some(Value::from_iter([word.text.as_str()]))
            }
            (ParameterType::Texts, syntax::ArgumentValue::List(_, items)) => {
                self.check_list_punctuation(items)?;
                let texts = items.iter().map(|item| match item {
                    syntax::ArgumentValue::Word(word) => Some(Value::from(&word.text)),
                    _ => None,
                });
                texts.collect()
            }
            (ParameterType::Expr, syntax::ArgumentValue::Word(word)) => {
                Some(Value::from_object(ExprArgument {
                    text: word.text.clone(),
                    span: self.get_word_span(word),
                }))
            }
            (ParameterType::File, syntax::ArgumentValue::Word(word)) => {
                let source = file::read_model_file(&resolve_path(
                    &self.get_word_span(word).source,
                    &word.text,
                ));
                let source =
                    source.map_err(|error| self.locate_error(error, &word.range, "named here"))?;
                builder.program.data_files.push(source.name.clone().into());
                Some(Value::from_object(FileArgument { source }))
            }
            _ => None,
        };
        converted.ok_or_else(|| {
            let expected = parameter.kind.get_description();
            self.locate_error(
                Error::new(format!("`{}` must be {expected}", parameter.name)),
                &argument.range(),
                "wrong type",
            )
        })
    }

    fn convert_untyped_argument(&self, argument: &syntax::ArgumentValue) -> Result<Value> {
        let convert_scalar = |word: &ArgumentWord| match Term::from_text(&word.text) {
            Term::Number(number) => Value::from(number),
            _ => Value::from(&word.text),
        };
        match argument {
            syntax::ArgumentValue::Word(word) => Ok(convert_scalar(word)),
            syntax::ArgumentValue::List(_, items) => {
                items.iter().try_for_each(|item| self.reject_range_item(item))?;
                self.check_list_punctuation(items)?;
                items.iter().map(|item| self.convert_untyped_argument(item)).collect()
            }
            syntax::ArgumentValue::Map(_, entries) => {
                let mut map = IndexMap::new();
                for (key, value) in entries {
                    if map
                        .insert(convert_scalar(key), self.convert_untyped_argument(value)?)
                        .is_some()
                    {
                        return Err(self.locate_error(
                            Error::new(format!("`{}` is given twice", key.text)),
                            &key.range,
                            "again here",
                        ));
                    }
                }
                Ok(Value::from_pairs(map))
            }
        }
    }

    /// Rejects an unquoted range such as `1..4` in a list, where it would be a single value.
    fn reject_range_item(&self, item: &syntax::ArgumentValue) -> Result<()> {
        let syntax::ArgumentValue::Word(ArgumentWord { text, range, is_quoted: false }) = item
        else {
            return Ok(());
        };
        let is_number = |end: &str| end.parse::<i64>().is_ok();
        if !text.split_once("..").is_some_and(|(low, high)| is_number(low) && is_number(high)) {
            return Ok(());
        }
        let error = Error::new(format!("in a list, `{text}` would be one value and not a range"))
            .help(format!("list the numbers, or write the range without brackets; if it is a name, quote it: '{text}'"));
        Err(self.locate_error(error, range, "here"))
    }

    /// Rejects `[a|b]` and items in backticks. Both are valid unquoted in an `expr` argument.
    fn check_list_punctuation(&self, items: &[syntax::ArgumentValue]) -> Result<()> {
        for item in items {
            let syntax::ArgumentValue::Word(ArgumentWord { text, range, is_quoted: false }) = item
            else {
                continue;
            };
            let (description, label) = match items {
                [_] if text.contains('|') => ("a vertical bar", "separate items with `,`"),
                _ if text.starts_with('`') => ("backticks", "write ASCII `'` or `\"`"),
                _ => continue,
            };
            let error = Error::new(format!("unquoted text in a list has {description}"))
                .help(format!("if this is one value, put it in quotes: '{text}'"));
            return Err(self.locate_error(error, range, label));
        }
        Ok(())
    }

    /// Returns the source span of `word`, without its quotes.
    fn get_word_span(&self, word: &ArgumentWord) -> Span {
        let quote_length = usize::from(word.is_quoted);
        match self.context {
            SourceContext::ModelFile(source) => {
                source.create_span(word.range.start + quote_length..word.range.end - quote_length)
            }
            _ => self.origin.narrow_to_word(&word.text).span,
        }
    }

    fn locate_error(&self, error: Error, range: &std::ops::Range<usize>, label: &str) -> Error {
        self.context.locate_error(error, range, label)
    }
}

impl Object for FileArgument {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "name" => Some(Value::from(&self.source.name)),
            "text" => Some(Value::from(self.source.text.replace("\r\n", "\n"))),
            _ => None,
        }
    }

    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.source.name)
    }
}

impl Object for ExprArgument {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
