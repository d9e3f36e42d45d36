//! Reads CTWedge models: typed parameters, then constraints delimited by `#`.

use std::sync::Arc;

use itertools::Itertools;
use logos::Logos;

use super::parameter::ImportedValue;
use super::parameter_model::{ParameterModel, check_value_count};
use super::source_slice::SourceSlice;
use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};
use crate::frontend::expand::ProgramBuilder;
use crate::frontend::expr::{self, Expr, ExprDialect};

#[derive(Debug, Clone, Copy, PartialEq, Logos)]
#[logos(skip r"\s+")]
enum CtwedgeToken {
    #[regex(r"//[^\n\r]*", allow_greedy = true)]
    #[regex(r"/\*([^*]|\*+[^*/])*\*+/")]
    Comment,
    #[regex(r"-?[\w$]+(\.[\w$]+)*")]
    Word,
    #[regex(r#""([^"\\]|\\.)*""#)]
    #[regex(r#"'([^'\\]|\\.)*'"#)]
    Quoted,
    #[token("..")]
    #[regex(r#"[[:punct:]&&[^"'$_]]"#)]
    Punctuation,
}

pub fn read_ctwedge_model(source: &Arc<Source>, builder: &mut ProgramBuilder) -> Result<()> {
    let mut reader = CtwedgeReader::new(source)?;
    if reader.consume_token("Model") {
        reader.read_name("the model's name")?;
    }
    reader.expect_token("Parameters")?;
    reader.expect_token(":")?;
    let mut model = ParameterModel::default();
    while reader.peek_token().is_some() && !reader.consume_token("Constraints") {
        let start = reader.peek_token().unwrap_or(reader.last);
        let name = reader.read_name("a parameter")?;
        reader.expect_token(":")?;
        let values = reader.read_values()?;
        model.declare_parameter(name, values, start.join_spans(reader.last))?;
        reader.consume_token(";");
    }
    reader.consume_token(":");
    model.add_expression_constraints(std::iter::from_fn(|| {
        reader.peek_token().map(|_| reader.read_constraint())
    }))?;
    model.add_to(builder, source)
}

struct CtwedgeReader<'a> {
    tokens: std::iter::Peekable<std::vec::IntoIter<(CtwedgeToken, SourceSlice<'a>)>>,
    last: SourceSlice<'a>,
    /// The source text with its comments replaced by spaces.
    code: String,
}

impl<'a> CtwedgeReader<'a> {
    fn new(source: &'a Arc<Source>) -> Result<Self> {
        let file = SourceSlice::new(source);
        let (mut tokens, mut code) = (Vec::new(), source.text.clone());
        for (token, range) in CtwedgeToken::lexer(file.text).spanned() {
            match token {
                Ok(CtwedgeToken::Comment) => {
                    code.replace_range(range.clone(), &" ".repeat(range.len()))
                }
                Ok(token) => tokens.push((token, file.with_text(&file.text[range]))),
                Err(()) => {
                    let first = file.text[range.start..].chars().next().unwrap_or(' ');
                    let span = source.create_span(range.start..range.start + first.len_utf8());
                    let message = match first {
                        '"' | '\'' | '/' => "unterminated string or comment".to_owned(),
                        other => format!("unexpected `{}`", other.escape_debug()),
                    };
                    return Err(Error::new(message).with_label(&span, "here"));
                }
            }
        }
        Ok(Self { tokens: tokens.into_iter().peekable(), last: file, code })
    }

    fn read_values(&mut self) -> Result<Vec<ImportedValue>> {
        if self.consume_token("Boolean") || self.consume_token("boolean") {
            return Ok(["true", "false"].map(ImportedValue::new).into());
        } else if self.consume_token("[") {
            return self.read_range();
        } else if !self.consume_token("{") {
            return Err(self.build_syntax_error("`Boolean`, `{ values }` or `[low .. high]`"));
        }
        let mut values = Vec::new();
        while values.is_empty() || !self.consume_token("}") {
            values.push(ImportedValue::new(self.read_name("a value")?));
            self.consume_token(",");
        }
        Ok(values)
    }

    fn read_range(&mut self) -> Result<Vec<ImportedValue>> {
        let open = self.last;
        let low = self.read_integer()?;
        self.expect_token("..")?;
        let high = self.read_integer()?;
        self.expect_token("]")?;
        // `step` followed by `:` is the name of the next parameter and not a keyword.
        let after_step =
            self.code[self.last.get_start_offset() + 1..].trim_start().strip_prefix("step");
        let is_parameter_name =
            after_step.is_some_and(|suffix| suffix.trim_start().starts_with(':'));
        let step =
            if !is_parameter_name && self.consume_token("step") { self.read_integer()? } else { 1 };
        let span = open.join_spans(self.last);
        if low > high || step < 1 {
            return Err(Error::new(format!(
                "invalid range {low} .. {high} with step {step}; expected low <= high and step >= 1"
            ))
            .with_label(&span, "here"));
        }
        check_value_count((high.abs_diff(low) / step as u32) as usize + 1, &span)?;
        Ok((low..=high)
            .step_by(step as usize)
            .map(|number| ImportedValue::new(&number.to_string()))
            .collect_vec())
    }

    fn read_constraint(&mut self) -> Result<(Expr, Span)> {
        self.expect_token("#")?;
        let open = self.last;
        let Some((_, close)) = self.tokens.find(|(_, slice)| slice.text == "#") else {
            return Err(open.build_error("this constraint has no closing `#`"));
        };
        let span = open.join_spans(close);
        let inner = span.source.create_span(open.get_start_offset() + 1..close.get_start_offset());
        Ok((
            expr::parse_dialect_expr(
                ExprDialect::Ctwedge,
                &self.code[inner.range.clone()],
                &inner,
            )?,
            span,
        ))
    }

    fn read_integer(&mut self) -> Result<i32> {
        self.read_name("an integer")?;
        self.last.parse_number("a 32-bit integer")
    }

    fn read_name(&mut self, expected: &str) -> Result<&'a str> {
        let Some((token, slice)) =
            self.tokens.next_if(|(token, _)| *token != CtwedgeToken::Punctuation)
        else {
            return Err(self.build_syntax_error(expected));
        };
        self.last = slice;
        Ok(if token == CtwedgeToken::Quoted {
            &slice.text[1..slice.text.len() - 1]
        } else {
            slice.text
        })
    }

    fn peek_token(&mut self) -> Option<SourceSlice<'a>> {
        self.tokens.peek().map(|(_, slice)| *slice)
    }

    fn consume_token(&mut self, text: &str) -> bool {
        let consumed = self.tokens.next_if(|(_, slice)| slice.text == text);
        consumed.map(|(_, slice)| self.last = slice).is_some()
    }

    fn expect_token(&mut self, text: &str) -> Result<()> {
        if self.consume_token(text) {
            Ok(())
        } else {
            Err(self.build_syntax_error(&format!("`{text}`")))
        }
    }

    fn build_syntax_error(&mut self, expected: &str) -> Error {
        match self.peek_token() {
            Some(found) => {
                found.build_error(format!("expected {expected}, found `{}`", found.text))
            }
            None => {
                self.last.build_error(format!("expected {expected}, found the end of the file"))
            }
        }
    }
}
