//! Compiles GraphWalker's guards and actions to postfix code, and rejects other JavaScript.

use std::ops::Range;

use lalrpop_util::ParseError;
use logos::{Lexer, Logos};

use crate::base::term::Term;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/script.rs"
);

/// The instructions of an `edge_script` tuple. A variable is named by a string.
pub type PostfixCode = Vec<Term>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScriptKind {
    /// A single expression, or an empty script.
    Guard,
    /// A sequence of assignments.
    Action,
}

/// Compiles `text` to postfix code. On failure, returns the byte range in `text` of the unsupported
/// syntax.
pub fn parse_script(text: &str, kind: ScriptKind) -> Result<PostfixCode, Range<usize>> {
    let mut tokens: Vec<(usize, ScriptToken, usize)> = Vec::new();
    for (token, range) in ScriptToken::lexer(text).spanned() {
        let token = token.map_err(|()| range.clone())?;
        // JavaScript ends a statement at a line break if the next line cannot continue it.
        if let Some((
            _,
            ScriptToken::Name(_)
            | ScriptToken::Value(_)
            | ScriptToken::Close
            | ScriptToken::Increment(_),
            end,
        )) = tokens.last()
            && matches!(
                token,
                ScriptToken::Name(_) | ScriptToken::Declare | ScriptToken::Increment(_)
            )
            && text[*end..range.start].contains('\n')
        {
            tokens.push((range.start, ScriptToken::End, range.start));
        }
        tokens.push((range.start, token, range.end));
    }
    let tokens = tokens.into_iter().map(Ok);
    let mut code = PostfixCode::new();
    let parsed = if kind == ScriptKind::Guard {
        grammar::GuardParser::new().parse(&mut code, tokens)
    } else {
        grammar::ActionsParser::new().parse(&mut code, tokens)
    };
    parsed.map(|()| code).map_err(|failure| match failure {
        ParseError::UnrecognizedToken { token: (start, _, end), .. } => start..end,
        _ => 0..text.len(),
    })
}

#[derive(Debug, Clone, PartialEq, Logos)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
enum ScriptToken {
    #[regex(r"[A-Za-z_$[^\x00-\x7f\s]][A-Za-z0-9_$[^\x00-\x7f\s]]*", |lexer| lexer.slice().to_owned())]
    Name(String),
    #[regex("0|[1-9][0-9]*", |lexer| lexer.slice().parse().ok().map(Term::Number))]
    #[regex("true|false|null", |lexer| Term::constant(lexer.slice()))]
    #[regex(r#""([^"\\\r\n]|\\.)*"|'([^'\\\r\n]|\\.)*'"#, lex_string)]
    Value(Term),
    #[regex("[=!]==?", |lexer| lexer.slice().to_owned())]
    Equality(String),
    #[regex("[<>]=?", |lexer| lexer.slice().to_owned())]
    Relational(String),
    #[regex("[*%]", |lexer| lexer.slice().to_owned())]
    Multiplicative(String),
    #[regex("[-+*%]=", |lexer| lexer.slice()[..1].to_owned())]
    CompoundAssign(String),
    #[token("++", |_| 1)]
    #[token("--", |_| -1)]
    Increment(i32),
    #[regex("var|let|const")]
    Declare,
    #[token("||")]
    Or,
    #[token("&&")]
    And,
    #[token("!")]
    Not,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("=")]
    Assign,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex("[;,]")]
    End,
}

/// Returns `None` for an unsupported escape sequence.
fn lex_string(lexer: &mut Lexer<'_, ScriptToken>) -> Option<Term> {
    let literal = lexer.slice();
    let (mut characters, mut text) = (literal[1..literal.len() - 1].chars(), String::new());
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next()? {
                'n' => '\n',
                't' => '\t',
                escaped => "\\'\"/".contains(escaped).then_some(escaped)?,
            },
            _ => character,
        });
    }
    Some(Term::function("text", [Term::String(text)]))
}

pub fn build_load(variable: &str) -> Term {
    Term::function("get", [Term::String(variable.to_owned())])
}

pub fn build_store(variable: &str) -> Term {
    Term::function("set", [Term::String(variable.to_owned())])
}

pub fn build_operator(symbol: &str) -> Term {
    Term::String(symbol.to_owned())
}

/// Returns the expression `guard`, or `true` if it is empty.
pub fn build_condition(guard: &[Term]) -> PostfixCode {
    if guard.is_empty() { vec![Term::constant("true")] } else { guard.to_vec() }
}

/// Compiles `++` or `--` as a subtraction, because `+` would concatenate a string.
fn build_increment(variable: &str, step: i32) -> [Term; 4] {
    [build_load(variable), Term::Number(-step), build_operator("-"), build_store(variable)]
}

/// Negates the last operand in `code`. If its last instruction is a number, it is that literal.
fn negate_operand(code: &mut PostfixCode) {
    match code.last_mut() {
        Some(Term::Number(number)) => *number = -*number,
        _ => code.extend([Term::Number(-1), build_operator("*")]),
    }
}
