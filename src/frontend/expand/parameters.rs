//! A definition's typed parameters.

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::term::Term;
use crate::frontend::syntax::{self, DirectiveArgument};

pub struct DirectiveParameter {
    pub name: String,
    pub kind: ParameterType,
    /// Whether it collects the remaining arguments: named ones for a map, positional ones for a
    /// list.
    pub is_variadic: bool,
    pub default: Option<syntax::ArgumentValue>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParameterType {
    Int,
    Bool,
    Term,
    Text,
    /// A single text or a list of texts.
    Texts,
    List,
    Map,
    Expr,
    File,
    Data,
}

impl DirectiveParameter {
    pub fn parse_all(source: &Arc<Source>, arguments: &[DirectiveArgument]) -> Result<Vec<Self>> {
        let mut parameters: Vec<Self> = Vec::new();
        for DirectiveArgument { range, key, value, default } in arguments {
            let build_error = |message: String| {
                Error::new(message).with_label(&source.create_span(range.clone()), "here")
            };
            let (Some(key), syntax::ArgumentValue::Word(kind)) = (key, value) else {
                return Err(build_error(
                    "a parameter has the form `name: type`, or `name: type = default`".into(),
                ));
            };
            let Some(kind) =
                ParameterType::ALL.into_iter().find(|candidate| candidate.as_str() == kind.text)
            else {
                let types = ParameterType::ALL.map(ParameterType::as_str);
                return Err(build_error(format!("unknown type `{}`", kind.text))
                    .help(format!("the types are {}", types.join(", ")))
                    .with_suggestion(&kind.text, types));
            };
            let name = key.text.trim_start_matches('*').to_owned();
            let is_variadic = name != key.text;
            if !matches!(Term::from_text(&name.to_lowercase()), Term::Function(..)) {
                return Err(build_error(format!(
                    "`{name}` cannot be the name of a template variable"
                )));
            }
            if is_variadic
                && (!matches!(kind, ParameterType::List | ParameterType::Map) || default.is_some())
            {
                return Err(build_error(
                    "a parameter with `*` is a list or a map, and has no default".into(),
                ));
            }
            if parameters.iter().any(|other| other.name == name) {
                return Err(build_error(format!("two parameters are called `{name}`")));
            }
            parameters.push(Self { name, kind, is_variadic, default: default.clone() });
        }
        Ok(parameters)
    }

    /// Returns whether the parameter defaults to the value of the `-t` option.
    pub fn defaults_to_strength(&self) -> bool {
        self.kind == ParameterType::Int
            && self
                .default
                .as_ref()
                .map_or(self.name == "t", |default| default.is_keyword("strength"))
    }
}

impl ParameterType {
    const ALL: [Self; 10] = [
        Self::Int,
        Self::Bool,
        Self::Term,
        Self::Text,
        Self::Texts,
        Self::List,
        Self::Map,
        Self::Expr,
        Self::File,
        Self::Data,
    ];

    pub fn as_str(self) -> &'static str {
        self.get_name_and_description().0
    }

    /// Returns the description of the type for error messages.
    pub fn get_description(self) -> &'static str {
        self.get_name_and_description().1
    }

    fn get_name_and_description(self) -> (&'static str, &'static str) {
        match self {
            Self::Int => ("int", "an integer"),
            Self::Bool => ("bool", "`true` or `false`"),
            Self::Term => ("term", "a word, number or string"),
            Self::Text => ("text", "a word or string"),
            Self::Texts => ("texts", "a word or string, or a list of them"),
            Self::List => ("list", "a list, as in `[a, b]`"),
            Self::Map => ("map", "a map, as in `{a: 1, b: 2}`"),
            Self::Expr => ("expr", "an expression in quotes"),
            Self::File => ("file", "the path of a file"),
            Self::Data => ("data", "a word, list or map"),
        }
    }
}
