//! Splits UVL text into logical lines of tokens.

use std::mem::take;
use std::sync::Arc;

use logos::Logos;

use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};

pub const QUOTING_HELP: &str = "a feature name that is a keyword, starts with a digit, or contains \
                                spaces or punctuation needs double quotes, as in \"Wi-Fi 6\"";

#[derive(Debug, Clone, Copy, PartialEq, Logos)]
#[logos(skip r"[ \t]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum UvlToken<'a> {
    // U+2000 to U+206F is punctuation, such as typographic quotes.
    #[regex(r"[A-Za-z_[^\x00-\x7f\s\u{2000}-\u{206f}]][A-Za-z0-9_#%?\\';[^\x00-\x7f\s\u{2000}-\u{206f}]]*")]
    Word(&'a str),
    #[regex(r#""[^"\r\n]+""#, |lexer| lexer.slice().trim_matches('"'))]
    QuotedName(&'a str),
    #[regex(r"-?([0-9]*\.)?[0-9]+")]
    Number(&'a str),
    #[regex(r"'[^'\r\n]*'")]
    Text,
    #[regex(r"==|!=|<=|>=|[<>+*/-]")]
    ArithmeticOperator(&'a str),
    #[token("as")]
    As,
    #[token("cardinality")]
    Cardinality,
    #[token("constraint")]
    Constraint,
    #[token("constraints")]
    Constraints,
    #[token("!")]
    Not,
    #[token("&")]
    And,
    #[token("|")]
    Or,
    #[token("=>")]
    Implies,
    #[token("<=>")]
    Iff,
    #[token("(")]
    OpenParenthesis,
    #[token(")")]
    CloseParenthesis,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(".")]
    Dot,
    #[token("..")]
    DoubleDot,
    #[token("/*")]
    UnclosedComment,
    #[regex(r"[\r\n]")]
    Newline,
}

/// A token with its start and end offsets.
pub type SpannedUvlToken<'a> = (usize, UvlToken<'a>, usize);

/// A non-empty line. A line break inside brackets does not end it.
pub struct UvlLine<'a> {
    pub indentation: &'a str,
    pub tokens: Vec<SpannedUvlToken<'a>>,
    pub span: Span,
}

impl<'a> UvlLine<'a> {
    pub fn iter_tokens(&self) -> impl Iterator<Item = Result<SpannedUvlToken<'a>>> {
        self.tokens.iter().copied().map(Ok)
    }

    pub fn build_error(&self, message: impl Into<String>) -> Error {
        Error::new(message).with_label(&self.span, "here")
    }
}

pub fn split_lines(source: &Arc<Source>) -> Result<Vec<UvlLine<'_>>> {
    use UvlToken::*;
    let (mut lines, mut tokens, mut open_brackets) = (Vec::new(), Vec::new(), Vec::new());
    let (text, mut line_start) = (source.text.as_str(), 0);
    let final_newline = (Ok(Newline), text.len()..text.len());
    for (token, range) in UvlToken::lexer(text).spanned().chain([final_newline]) {
        let token = token.map_err(|()| build_character_error(source, range.start))?;
        match token {
            OpenParenthesis | OpenBracket | OpenBrace => open_brackets.push(range.clone()),
            CloseParenthesis | CloseBracket | CloseBrace => _ = open_brackets.pop(),
            UnclosedComment => return Err(build_unclosed_error(&source.create_span(range))),
            _ => {}
        }
        if token != Newline {
            tokens.push((range.start, token, range.end));
        } else if open_brackets.is_empty() {
            if let (Some(first), Some(last)) = (tokens.first(), tokens.last()) {
                let (line, span) = (&text[line_start..], source.create_span(first.0..last.2));
                let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
                lines.push(UvlLine { indentation, tokens: take(&mut tokens), span });
            }
            line_start = range.end;
        }
    }
    open_brackets
        .pop()
        .map_or(Ok(lines), |range| Err(build_unclosed_error(&source.create_span(range))))
}

fn build_unclosed_error(opening: &Span) -> Error {
    Error::new(format!("this {} is never closed", opening.text())).with_label(opening, "here")
}

fn build_character_error(source: &Arc<Source>, offset: usize) -> Error {
    let character = source.text[offset..].chars().next().unwrap_or_default();
    let error = match character {
        '"' => Error::new("this quoted name is empty, or is never closed"),
        '\'' => return build_unclosed_error(&source.create_span(offset..offset + 1)),
        _ if character.is_whitespace() => {
            Error::new(format!("unexpected whitespace character {}", character.escape_unicode()))
                .help("use spaces or tabs")
        }
        _ => Error::new(format!("unexpected `{}`", character.escape_debug())).help(QUOTING_HELP),
    };
    error.with_label(&source.create_span(offset..offset + character.len_utf8()), "here")
}
