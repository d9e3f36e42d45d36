//! The ASP lexer, which follows clingo's. A whole directive is one token.

use std::ops::Range;

use logos::{Lexer, Logos};

use super::comments::{measure_block_comment, measure_line_comment};
use super::directive::{DirectiveCall, DirectiveDefinition, ParsedDirective, parse_directive};
use super::error::{QUOTING_HELP, SyntaxError};

#[derive(Logos, Debug, Clone)]
#[logos(skip r"[ \t\r\n]+")]
pub enum AspToken {
    Call(Box<DirectiveCall>),
    Definition(Box<DirectiveDefinition>),
    #[token("##")]
    Hashes,
    #[token("%")]
    #[token("#!")]
    LineComment,
    #[token("%*")]
    BlockComment,
    #[regex(r"[_']*[a-z]['A-Za-z0-9_]*")]
    Name,
    #[regex(r"_|[_']*[A-Z]['A-Za-z0-9_]*")]
    Variable,
    #[regex(r"0|[1-9][0-9]*|0x[0-9A-Fa-f]+|0o[0-7]+|0b[01]+")]
    Number,
    #[regex(r#""([^\\"\n]|\\["\\n])*""#)]
    String,
    #[token("not")]
    Not,
    #[regex("#inf(imum)?")]
    Infimum,
    #[regex("#sup(remum)?")]
    Supremum,
    #[regex("#true|#false")]
    BooleanConstant,
    #[regex(r"#sum\+?|#count|#min|#max")]
    AggregateFunction,
    #[token("#show")]
    Show,
    #[token("#external")]
    External,
    #[regex("#heuristic|#project|#edge")]
    Hint,
    #[token("#defined")]
    Defined,
    #[token("#const")]
    Const,
    #[token("#include")]
    Include,
    #[token("#program")]
    Program,
    #[regex("#m(in|ax)imi[sz]e|:~")]
    Optimization,
    #[token("#script")]
    Script,
    #[token("#theory")]
    Theory,
    #[regex("#[A-Za-z0-9_]*", priority = 0)]
    UnknownKeyword,
    #[token(".")]
    Dot,
    #[token("..")]
    DoubleDot,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(":-")]
    If,
    #[token("|")]
    Bar,
    #[token("(")]
    OpenParenthesis,
    #[token(")")]
    CloseParenthesis,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[regex("==?")]
    Equal,
    #[regex("!=|<>")]
    NotEqual,
    #[regex("[<>]=?")]
    Order,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("~")]
    Tilde,
    #[token("/")]
    Slash,
    #[token("&")]
    Ampersand,
    #[regex(r"[\\^?]|\*\*?")]
    Arithmetic,
    #[token("@")]
    At,
}

pub fn tokenize(text: &str) -> impl Iterator<Item = Result<(usize, AspToken, usize), SyntaxError>> {
    let mut lexer = AspToken::lexer(text);
    let mut has_failed = false;
    std::iter::from_fn(move || {
        let next = if has_failed { None } else { read_next_token(&mut lexer).transpose() };
        has_failed = matches!(next, Some(Err(_)));
        next
    })
}

fn read_next_token(
    lexer: &mut Lexer<'_, AspToken>,
) -> Result<Option<(usize, AspToken, usize)>, SyntaxError> {
    let text = lexer.source();
    while let Some(token) = lexer.next() {
        let Range { start, end } = lexer.span();
        match token {
            Ok(AspToken::LineComment) => lexer.bump(measure_line_comment(text, end)?),
            Ok(AspToken::BlockComment) => {
                let build_unclosed_error =
                    || SyntaxError::new(start..end, "this comment has no closing `*%`");
                lexer.bump(
                    measure_block_comment(lexer.remainder()).ok_or_else(build_unclosed_error)?,
                );
            }
            Ok(AspToken::Hashes) => {
                let (directive, directive_end) = parse_directive(text, start)?;
                let token = match directive {
                    ParsedDirective::Call(call) => AspToken::Call(Box::new(call)),
                    ParsedDirective::Definition(definition) => {
                        AspToken::Definition(Box::new(definition))
                    }
                };
                lexer.bump(directive_end - end);
                return Ok(Some((start, token, directive_end)));
            }
            Ok(AspToken::UnknownKeyword) if end == start + 1 => {
                return Err(SyntaxError::from_unexpected_character(text, start)
                    .with_help("a comment starts with `%`, and a directive with `##`"));
            }
            Ok(token) => return Ok(Some((start, token, end))),
            Err(()) if text[start..].starts_with('"') => {
                return Err(SyntaxError::new(start..start + 1, "syntax error: malformed string")
                    .with_help(
                        r#"a string ends on its own line, and its escapes are \", \\ and \n"#,
                    ));
            }
            Err(()) => {
                return Err(
                    SyntaxError::from_unexpected_character(text, start).with_help(QUOTING_HELP)
                );
            }
        }
    }
    Ok(None)
}
