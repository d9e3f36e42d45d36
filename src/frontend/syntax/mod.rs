//! Parses the text of a model or library into statements, directive calls and definitions.

mod comments;
mod directive;
mod error;
mod lexer;
mod punctuation;
mod tree;

use std::ops::Range;
use std::sync::Arc;

use lalrpop_util::{ParseError, lalrpop_mod};

pub use directive::{
    ArgumentValue, ArgumentWord, DirectiveArgument, DirectiveCall, DirectiveDefinition,
};
pub use tree::{
    AspAtom, AspStatement, ComparisonKind, LiteralNode, RuleElement, StatementKind, TermKind,
    TermNode, TermOperator,
};

use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::source::Source;
use error::{QUOTING_HELP, SyntaxError};
use lexer::AspToken;

lalrpop_mod!(
    #[allow(clippy::type_complexity)]
    model_grammar,
    "/model.rs"
);

#[derive(Debug, Clone)]
pub enum ModelItem {
    Statement(AspStatement),
    Call(DirectiveCall),
    Definition(DirectiveDefinition),
}

impl ModelItem {
    /// Returns the byte range of the statement or call, or of the header of a definition.
    pub fn range(&self) -> Range<usize> {
        match self {
            Self::Statement(statement) => statement.range.clone(),
            Self::Call(call) | Self::Definition(DirectiveDefinition { header: call, .. }) => {
                call.range.clone()
            }
        }
    }
}

pub fn parse_model(source: &Arc<Source>) -> Result<Vec<ModelItem>> {
    let text = &source.text;
    file::reject_nul(source)?;
    model_grammar::ItemsParser::new().parse(text, lexer::tokenize(text)).map_err(|error| {
        let syntax_error = convert_parse_error(text, error);
        let error = Error::new(syntax_error.message)
            .with_label(&source.create_span(syntax_error.range), syntax_error.label);
        let labels = syntax_error.extra_labels.into_iter();
        let error = labels.fold(error, |error, (range, label)| {
            error.with_label(&source.create_span(range), label)
        });
        syntax_error.help.into_iter().fold(error, Error::help)
    })
}

fn convert_parse_error(text: &str, error: ParseError<usize, AspToken, SyntaxError>) -> SyntaxError {
    let (range, token, expected) = match error {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedToken { token: (start, token, end), expected } => {
            (start..end, Some(token), expected)
        }
        ParseError::UnrecognizedEof { location, expected } => (location..location, None, expected),
        ParseError::ExtraToken { token: (start, token, end) } => (start..end, Some(token), vec![]),
        ParseError::InvalidToken { location } => (location..location, None, vec![]),
    };
    let is_expected = |terminal: &str| expected.contains(&format!("\"{terminal}\""));
    let previous = lexer::tokenize(&text[..range.start]).flatten().last();
    let build_error = |message, help| SyntaxError::new(range.clone(), message).with_help(help);
    match (token, previous) {
        (Some(AspToken::Optimization), _) => build_error(
            "a model cannot hold optimisation statements or weak constraints",
            "they would hide every test that is not optimal; to rule tests out, write `:- ...`",
        ),
        (Some(AspToken::Script | AspToken::At), _) => build_error(
            "a model cannot run code: `#script` and `@` terms are refused",
            "compute the values in ASP, or in a template of your own with `## define`",
        ),
        (Some(AspToken::Theory | AspToken::Ampersand), _) => build_error(
            "a model cannot hold theory atoms",
            "nothing here would give them a meaning; use plain ASP or `configs.constraint`",
        ),
        (Some(AspToken::Order), Some((_, AspToken::Include, _))) => build_error(
            "clingo's built-in scripts cannot be included",
            "`#include \"file\".` reads a file of your own",
        ),
        (token, Some((start, _, end)))
            if is_expected(".") && (token.is_none() || text[end..range.start].contains('\n')) =>
        {
            SyntaxError::new(start..end, "syntax error: a statement must end with a dot")
                .with_label("expected `.` after this")
        }
        (None, previous) => SyntaxError::new(
            previous.map_or(range, |(start, _, end)| start..end),
            "syntax error: the text ends in the middle of a statement",
        ),
        (Some(AspToken::Call(_) | AspToken::Definition(_)), _) => {
            SyntaxError::new(range, "syntax error: a directive cannot stand inside a statement")
        }
        (Some(_), previous) => {
            let message = format!("syntax error: unexpected `{}`", &text[range.clone()]);
            let follows_value = matches!(
                previous,
                Some((_, AspToken::Name | AspToken::Number | AspToken::Variable, _))
            );
            let syntax_error = SyntaxError::new(range, message);
            match is_expected(")") {
                true if follows_value => {
                    syntax_error.with_label("expected `,` or `)`").with_help(QUOTING_HELP)
                }
                true => syntax_error.with_label("is a `)` missing?"),
                false => syntax_error,
            }
        }
    }
}
