//! Value parsers for the arguments that name an engine, a format or a starter.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use ucit::{Engine, ModelFormat, Starter, SuiteFormat};

/// Each engine with its name and help text.
const ENGINES: [(Engine, &str, &str); 5] = [
    (Engine::Auto, "auto", "Whichever suits the model"),
    (Engine::Asp, "asp", "One test at a time, by clingo's optimiser"),
    (Engine::Greedy, "greedy", "One test at a time, by a native search"),
    (Engine::Mfipog, "mfipog", "One column at a time, for standard covering arrays"),
    (Engine::Cphf, "cphf", "By algebra, for covering arrays without constraints"),
];

const SUITE_FORMATS: [(SuiteFormat, &str); 10] = [
    (SuiteFormat::Table, "table"),
    (SuiteFormat::Csv, "csv"),
    (SuiteFormat::Tsv, "tsv"),
    (SuiteFormat::Json, "json"),
    (SuiteFormat::Markdown, "markdown"),
    (SuiteFormat::Github, "github"),
    (SuiteFormat::Yaml, "yaml"),
    (SuiteFormat::Defines, "defines"),
    (SuiteFormat::Features, "features"),
    (SuiteFormat::Xlsx, "xlsx"),
];

pub fn get_engine_name(engine: Engine) -> &'static str {
    let entry = ENGINES.iter().find(|&&(candidate, ..)| candidate == engine);
    entry.expect("every engine has a name").1
}

pub fn build_engine_parser() -> impl TypedValueParser<Value = Engine> {
    build_parser(ENGINES.map(|(engine, name, help)| (engine, PossibleValue::new(name).help(help))))
}

pub fn build_suite_format_parser() -> impl TypedValueParser<Value = SuiteFormat> {
    build_parser(SUITE_FORMATS.map(|(format, name)| (format, PossibleValue::new(name))))
}

pub fn build_model_format_parser() -> impl TypedValueParser<Value = ModelFormat> {
    build_parser(
        ModelFormat::ALL.iter().map(|&format| (format, PossibleValue::new(format.get_name()))),
    )
}

pub fn build_starter_parser() -> impl TypedValueParser<Value = Starter> {
    build_parser(Starter::ALL.iter().map(|&starter| {
        (starter, PossibleValue::new(starter.name).aliases(starter.alias).help(starter.description))
    }))
}

fn build_parser<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (T, PossibleValue)>,
) -> impl TypedValueParser<Value = T> {
    let (values, names): (Vec<T>, Vec<PossibleValue>) = choices.into_iter().unzip();
    PossibleValuesParser::new(names.clone()).map(move |argument| {
        let index = names.iter().position(|name| name.matches(&argument, false));
        values[index.expect("clap accepts only the listed names")]
    })
}
