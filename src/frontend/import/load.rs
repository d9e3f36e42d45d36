//! Loads another tool's option model into a `.ucit` model.

use miette::Diagnostic;
use minijinja::Value;

use super::dispatch::add_option_model;
use super::format::ModelFormat;
use super::options::ImportOptions;
use crate::base::error::{Error, Result};
use crate::frontend::expand::{FileArgument, TemplateCall, unpack_arguments};

/// Implements the template function of `configs.load`.
pub fn load_options(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (file, format_name, package, job, allow_unknown_values): (
        Value,
        Option<&str>,
        Option<&str>,
        Option<&str>,
        bool,
    ) = unpack_arguments(values)?;
    let file = file.downcast_object_ref::<FileArgument>();
    let source = &file.ok_or_else(|| Error::new("`load_options` takes a `file` argument"))?.source;
    let options = ImportOptions { strength: None, allow_unknown_values, package, job };
    let named_format = format_name.map(|name| {
        parse_format(name)
            .map_err(|error| error.with_label(&call.origin.narrow_to_word(name).span, "here"))
    });
    let mut add_model = |format| {
        if package.is_some() && format != ModelFormat::Cargo {
            return Err(Error::new("`package` applies only to a Cargo manifest"));
        } else if job.is_some() && format != ModelFormat::Github {
            return Err(Error::new("`job` applies only to a GitHub workflow"));
        }
        add_option_model(source, format, options, &mut call.builder)
    };
    let result = match named_format.transpose()? {
        Some(format) => add_model(format),
        None => ModelFormat::select(source).and_then(|format| {
            add_model(format).map_err(|error| format.diagnose_failure(source, error))
        }),
    };
    result
        .map_err(|error| translate_flag_help(error).with_label(&call.origin.span, "loaded here"))?;
    Ok(Value::from_safe_string(String::new()))
}

fn parse_format(name: &str) -> Result<ModelFormat> {
    let names = ModelFormat::ALL.iter().map(|format| format.get_name()).collect::<Vec<_>>();
    ModelFormat::ALL.iter().copied().find(|format| format.get_name() == name).ok_or_else(|| {
        Error::new(format!("unknown format `{name}`"))
            .help(format!("the formats are {}", names.join(", ")))
            .with_suggestion(name, names)
    })
}

/// Replaces each command-line flag in the help of `error` with its argument of `configs.load`.
fn translate_flag_help(error: Error) -> Error {
    const ARGUMENTS: [(&str, &str); 4] = [
        ("--from ", "format: "),
        ("with --job", "with `job`"),
        ("--package ", "package: "),
        ("--allow-unknown-values", "allow_unknown_values: true"),
    ];
    let Some(help) = Diagnostic::help(&error).map(|help| help.to_string()) else { return error };
    error.help(ARGUMENTS.iter().fold(help, |help, (flag, argument)| help.replace(flag, argument)))
}
