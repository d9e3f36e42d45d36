//! Splits Rust source into token trees, without comments, and with each literal as one token.

use std::ops::Range;
use std::sync::Arc;

use logos::{Lexer, Logos};

use crate::base::error::{Error, Result};
use crate::base::limits::{MODEL_NESTING, STACK_LIMIT_HELP};
use crate::base::source::Source;

/// A token, or a group in delimiters.
pub struct RustTree<'a> {
    /// The token, or the opening delimiter of the group.
    pub text: &'a str,
    /// The byte range of the whole tree.
    pub range: Range<usize>,
    pub children: Vec<RustTree<'a>>,
}

#[derive(Logos, PartialEq)]
#[logos(skip r"[ \t\n\r\x0b\x0c]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
enum RustToken {
    #[token("/*", skip_block_comment)]
    BlockComment,
    #[regex(r"[(\[{]")]
    Open,
    #[regex(r"[)\]}]")]
    Close,
    #[regex(r"(r#)?[0-9A-Z_a-z\x{80}-\x{10FFFF}]+")]
    #[regex(r#""([^"\\]|\\[\x00-\x7f])*""#)]
    #[regex(r#"[bc]?r#*""#, skip_raw_string)]
    #[regex(r"'([^'\\]|\\[\x00-\x7f][0-9A-Fa-f_{}]*)'")]
    #[regex(r"::|=>|[!#$%&'*+,./:;<=>?@^|~-]")]
    Leaf,
}

impl<'a> RustTree<'a> {
    /// Returns the content of a string literal that has no escape sequence.
    pub fn as_plain_string(&self) -> Option<&'a str> {
        let raw = self.text.strip_prefix('r').map(|rest| rest.trim_matches('#'));
        let quoted = raw.or((!self.text.contains('\\')).then_some(self.text))?;
        quoted.strip_prefix('"')?.strip_suffix('"')
    }

    pub fn is_group(&self) -> bool {
        matches!(self.text, "(" | "[" | "{")
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_')
    }
}

pub fn parse_token_trees(source: &Arc<Source>) -> Result<Vec<RustTree<'_>>> {
    let build_error =
        |message: &str, range| Error::new(message).with_label(&source.create_span(range), "here");
    // Each open group holds its preceding siblings until it is closed.
    let (mut trees, mut open_groups) = (Vec::new(), Vec::<RustTree>::new());
    let mut lexer = RustToken::lexer(&source.text);
    while let Some(token) = lexer.next() {
        let (text, range) = (lexer.slice(), lexer.span());
        match token {
            Err(()) => {
                let message = "invalid Rust token, or unterminated literal or comment";
                return Err(build_error(message, range.start..range.start));
            }
            Ok(RustToken::BlockComment) => {}
            Ok(RustToken::Leaf) => trees.push(RustTree { text, range, children: Vec::new() }),
            Ok(RustToken::Open) if open_groups.len() == MODEL_NESTING => {
                let message = format!("delimiters are nested more than {MODEL_NESTING} deep");
                return Err(build_error(&message, range).help(STACK_LIMIT_HELP));
            }
            Ok(RustToken::Open) => {
                open_groups.push(RustTree { text, range, children: std::mem::take(&mut trees) });
            }
            Ok(RustToken::Close) => {
                let is_match = |group: &RustTree| {
                    matches!((group.text, text), ("(", ")") | ("[", "]") | ("{", "}"))
                };
                let Some(mut group) = open_groups.pop().filter(is_match) else {
                    return Err(build_error("unmatched closing delimiter", range));
                };
                std::mem::swap(&mut group.children, &mut trees);
                group.range.end = range.end;
                trees.push(group);
            }
        }
    }
    open_groups.pop().map_or(Ok(trees), |group| Err(build_error("unclosed delimiter", group.range)))
}

/// Returns false if the comment, which may contain others, is unterminated.
fn skip_block_comment(lexer: &mut Lexer<RustToken>) -> bool {
    let (bytes, mut length, mut depth) = (lexer.remainder().as_bytes(), 0, 1);
    while depth > 0 {
        match bytes.get(length..length + 2) {
            None => return false,
            Some(b"/*") => (length, depth) = (length + 2, depth + 1),
            Some(b"*/") => (length, depth) = (length + 2, depth - 1),
            Some(_) => length += 1,
        }
    }
    lexer.bump(length);
    true
}

/// Returns false if the string is unterminated.
fn skip_raw_string(lexer: &mut Lexer<RustToken>) -> bool {
    let terminator = format!("\"{}", "#".repeat(lexer.slice().matches('#').count()));
    let length = lexer.remainder().find(&terminator);
    length.map(|length| lexer.bump(length + terminator.len())).is_some()
}
