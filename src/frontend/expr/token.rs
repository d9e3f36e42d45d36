//! The tokens of an expression, and how each dialect spells them.

use logos::{Lexer, Logos};

use super::tree::{ArithmeticOperator, Comparison, Connective};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ExprDialect {
    #[default]
    Ucit,
    Acts,
    Ctwedge,
    Pict,
}

#[derive(Debug, Clone, PartialEq, Logos)]
#[logos(extras = ExprDialect)]
#[logos(skip r"\s+")]
pub enum ExprToken {
    Word(String),
    #[token("\"", |lexer| read_quoted(lexer, '"'))]
    #[token("'", |lexer| read_quoted(lexer, '\''))]
    Text(String),
    #[token("`", |lexer| read_quoted(lexer, '`'))]
    Name(String),
    #[token("->", |_| Connective::Implies)]
    #[token("=>", |_| Connective::Implies)]
    #[token("==>", |_| Connective::Implies)]
    #[token("<->", |_| Connective::Iff)]
    #[token("<=>", |_| Connective::Iff)]
    Arrow(Connective),
    #[token("||")]
    #[token("|")]
    Or,
    #[token("^")]
    Xor,
    #[token("&&")]
    #[token("&")]
    And,
    /// A negation whose operand is a whole comparison.
    #[token("!")]
    #[token("~")]
    Not,
    /// A negation whose operand is the next primary expression.
    TightNot,
    #[token("=", |_| Comparison::Equal)]
    #[token("==", |_| Comparison::Equal)]
    #[token("===", |_| Comparison::Equal)]
    #[token("!=", |_| Comparison::Unequal)]
    #[token("!==", |_| Comparison::Unequal)]
    #[token("<>", |_| Comparison::Unequal)]
    Equality(Comparison),
    #[token("<", |_| Comparison::Less)]
    #[token("<=", |_| Comparison::AtMost)]
    #[token(">", |_| Comparison::Greater)]
    #[token(">=", |_| Comparison::AtLeast)]
    Order(Comparison),
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*", |_| ArithmeticOperator::Multiply)]
    #[token("/", |_| ArithmeticOperator::Divide)]
    #[token("%", |_| ArithmeticOperator::Remainder)]
    Multiplicative(ArithmeticOperator),
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("{")]
    #[token("[", read_bracket)]
    OpenList,
    #[token("}")]
    #[token("]")]
    CloseList,
    #[token(",")]
    Comma,
    /// `classify_word` returns every keyword and `Word`. logos requires the pattern on a variant
    /// without data.
    #[regex(r"[A-Za-z0-9_$.[^\x00-\x7f\s]]+", classify_word)]
    In,
    Like,
    If,
    Then,
    Else,
}

fn classify_word(lexer: &mut Lexer<'_, ExprToken>) -> ExprToken {
    use ExprDialect::{Acts, Ctwedge, Pict, Ucit};
    let (word, dialect) = (lexer.slice(), lexer.extras);
    let lowercase = (dialect == Pict).then(|| word.to_ascii_lowercase());
    match (lowercase.as_deref().unwrap_or(word), dialect) {
        (_, Acts) => ExprToken::Word(word.to_owned()),
        ("and", _) | ("AND", Ucit | Ctwedge) => ExprToken::And,
        ("or", _) | ("OR", Ucit | Ctwedge) => ExprToken::Or,
        ("not", _) | ("NOT", Ucit | Ctwedge) => ExprToken::Not,
        ("xor" | "XOR", Ucit) => ExprToken::Xor,
        ("implies", Ucit) => ExprToken::Arrow(Connective::Implies),
        ("iff", Ucit) => ExprToken::Arrow(Connective::Iff),
        ("in" | "IN", Ucit | Pict) => ExprToken::In,
        ("like", Pict) => ExprToken::Like,
        ("if", Pict) => ExprToken::If,
        ("then", Pict) => ExprToken::Then,
        ("else", Pict) => ExprToken::Else,
        _ => ExprToken::Word(word.to_owned()),
    }
}

fn read_bracket(lexer: &mut Lexer<'_, ExprToken>) -> Result<ExprToken, ()> {
    match lexer.extras {
        ExprDialect::Pict => read_quoted(lexer, ']').map(ExprToken::Name).ok_or(()),
        _ => Ok(ExprToken::OpenList),
    }
}

/// Reads the text up to the delimiter `close`. A backslash escapes only a closing delimiter or
/// another backslash.
fn read_quoted(lexer: &mut Lexer<'_, ExprToken>, close: char) -> Option<String> {
    let mut text = String::new();
    let mut rest = lexer.remainder().char_indices().peekable();
    while let Some((index, character)) = rest.next() {
        if character == close {
            lexer.bump(index + 1);
            return Some(text);
        }
        let is_escapable =
            |candidate: char| candidate == close || matches!(candidate, '\\' | '"' | ']');
        let escaped = rest.next_if(|&(_, candidate)| character == '\\' && is_escapable(candidate));
        text.push(escaped.map_or(character, |(_, candidate)| candidate));
    }
    None
}
