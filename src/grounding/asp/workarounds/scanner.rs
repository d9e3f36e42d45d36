//! Splits ASP text into statements in one fast pass, so that only a few of them need to be parsed.

use std::borrow::Cow;
use std::ops::Range;

use logos::{Lexer, Logos, Skip};

/// The tokens that the workarounds distinguish.
#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n]+")]
pub enum Lexeme {
    #[token("%", skip_comment)]
    #[token("#!", skip_comment)]
    #[regex(r#""([^\\"\n]|\\["\\n])*""#)]
    #[regex(r"#[a-z]+", priority = 1)]
    #[regex(r":-?|[(),;{}]")]
    Other,
    #[token("#const")]
    Const,
    #[token("not")]
    Not,
    #[regex(r"[_']*[a-z]['A-Za-z0-9_]*")]
    Name,
    #[regex(r"_|[_']*[A-Z]['A-Za-z0-9_]*")]
    Variable,
    #[regex(r"[0-9]+|0x[0-9A-Fa-f]+|0o[0-7]+|0b[01]+")]
    Number,
    #[regex(r"[<>=]|!=")]
    Comparison,
    #[token("-")]
    Minus,
    #[regex(r"[+*]")]
    Operator,
    #[token("..")]
    Interval,
    #[token(".")]
    Dot,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
}

/// One statement, including a suffix such as `[true]`.
pub struct ScannedStatement<'a> {
    pub text: &'a str,
    /// The byte offset of `text` in the program.
    pub offset: usize,
    /// A bit for each `Lexeme` that occurs, except for numbers that are whole arguments.
    lexeme_bits: u16,
}

impl ScannedStatement<'_> {
    pub fn contains(&self, lexeme: Lexeme) -> bool {
        self.lexeme_bits >> lexeme as u16 & 1 == 1
    }

    /// Returns `false` if clingo cannot infer a bound for any variable of the statement.
    pub fn may_have_bounds(&self, has_constants: bool) -> bool {
        let numeric = [Lexeme::Number, Lexeme::Minus, Lexeme::Operator];
        self.contains(Lexeme::Interval)
            || self.contains(Lexeme::Comparison)
                && self.contains(Lexeme::Variable)
                && (has_constants || numeric.into_iter().any(|lexeme| self.contains(lexeme)))
    }
}

pub fn scan_lexemes(text: &str) -> impl Iterator<Item = (Lexeme, Range<usize>)> {
    Lexeme::lexer(text).spanned().map(|(lexeme, range)| (lexeme.unwrap_or(Lexeme::Other), range))
}

pub fn split_statements(text: &str) -> impl Iterator<Item = ScannedStatement<'_>> {
    let mut lexemes = scan_lexemes(text).peekable();
    std::iter::from_fn(move || {
        let (offset, mut lexeme_bits) = (lexemes.peek()?.1.start, 0);
        loop {
            let (lexeme, range) = lexemes.next()?;
            if lexeme != Lexeme::Number || !is_whole_argument(text, &range) {
                lexeme_bits |= 1 << lexeme as u16;
            }
            if matches!(lexeme, Lexeme::Dot | Lexeme::CloseBracket)
                && !matches!(lexemes.peek(), Some((Lexeme::OpenBracket, _)))
            {
                let text = &text[offset..range.end];
                return Some(ScannedStatement { text, offset, lexeme_bits });
            }
        }
    })
}

/// Returns `true` if `range` is one of several arguments, as in `p(1, X)`, and so bounds nothing.
fn is_whole_argument(text: &str, range: &Range<usize>) -> bool {
    let previous = text[..range.start].trim_end_matches(' ').chars().next_back();
    let next = text[range.end..].trim_start_matches(' ').chars().next();
    matches!((previous, next), (Some('(' | ','), Some(',')) | (Some(','), Some(')')))
}

/// Rewrites hexadecimal and octal numbers, since clingo 5.6.2 misreads the digits `B` to `F` and
/// rejects the octal digit `0`. Each is padded to its original length, so locations do not change.
pub fn convert_numbers_to_decimal(text: &str) -> Cow<'_, str> {
    let mut converted = Cow::Borrowed(text);
    if !text.contains("0x") && !text.contains("0o") {
        return converted;
    }
    for (_, range) in scan_lexemes(text).filter(|(lexeme, _)| *lexeme == Lexeme::Number) {
        let (digits, radix) = match text[range.clone()].split_at_checked(2) {
            Some(("0x", digits)) => (digits, 16),
            Some(("0o", digits)) => (digits, 8),
            _ => continue,
        };
        if let Ok(number) = u32::from_str_radix(digits, radix) {
            let padded = number.to_string().into_bytes().into_iter().chain(std::iter::repeat(b' '));
            let padded: String = padded.take(range.len()).map(char::from).collect();
            converted.to_mut().replace_range(range, &padded);
        }
    }
    converted
}

/// Skips a line comment or a block comment. Block comments nest, and may contain line comments.
fn skip_comment(lexer: &mut Lexer<'_, Lexeme>) -> Skip {
    let comment = &lexer.source().as_bytes()[lexer.span().start..];
    let (mut rest, mut depth) = (comment, 0);
    loop {
        let length = match rest {
            [] => break,
            [b'%', b'*', ..] => {
                depth += 1;
                2
            }
            [b'*', b'%', ..] => {
                depth -= 1;
                2
            }
            [first, ..] if *first == b'%' || depth == 0 => {
                rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len())
            }
            _ => 1,
        };
        rest = &rest[length..];
        if depth == 0 {
            break;
        }
    }
    lexer.bump(comment.len() - rest.len() - lexer.span().len());
    Skip
}
