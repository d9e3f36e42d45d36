//! Splits C text into logical lines of preprocessing tokens, without comments and line splices.

use std::ops::Range;
use std::rc::Rc;

use logos::{Lexer, Logos};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Logos)]
pub enum CTokenKind {
    #[token("\n")]
    Newline,
    #[token("/*", |lexer| skip_past(lexer, "*/"))]
    #[regex(r"//[^\n]*", allow_greedy = true)]
    #[regex(r"[ \t\r\x0b\x0c]+")]
    Whitespace,
    // As in a compiler, an unterminated literal ends at the end of its line.
    #[regex(r#""([^"\\\n]|\\.)*"?"#)]
    #[regex(r#"(u8|[uUL])?R"[[:graph:]&&[^()\\]]{0,16}\("#, skip_raw_string)]
    String,
    #[regex(r"(u8|[uUL])?'([^'\\\n]|\\.)*'?")]
    Character,
    #[regex(r"[A-Za-z_$[^\x00-\x7f]][A-Za-z0-9_$[^\x00-\x7f]]*")]
    Identifier,
    #[regex(r"[0-9]('?[0-9A-Za-z_]|\.)*")]
    Number,
    #[regex(r"\|\||&&|<<|>>|[<>=!]=|##|%:|\.\.\.")]
    #[regex(r"[-+*/%<>=!&|^~?:#.,;(){}\[\]]")]
    Punctuator,
}

#[derive(Debug, Clone)]
pub struct CToken {
    pub kind: CTokenKind,
    pub text: Rc<str>,
    /// The byte range in the original text, including any line splices inside the token.
    pub range: Range<usize>,
    pub follows_whitespace: bool,
}

impl CToken {
    pub fn is_identifier(&self) -> bool {
        self.kind == CTokenKind::Identifier
    }

    pub fn has_text(&self, text: &str) -> bool {
        &*self.text == text
    }
}

/// Calls `visit_line` with the tokens of each non-empty logical line of `text`.
pub fn visit_lines(text: &str, mut visit_line: impl FnMut(&[CToken])) {
    let (spliced, splices) = remove_splices(text);
    let to_original_offset = |offset: usize| {
        let count = splices.partition_point(|&(splice_offset, _)| splice_offset <= offset);
        offset + splices[..count].last().map_or(0, |&(_, removed_bytes)| removed_bytes)
    };
    let (mut line, mut follows_whitespace) = (Vec::new(), false);
    for (kind, range) in CTokenKind::lexer(&spliced).spanned() {
        match kind.unwrap_or(CTokenKind::Punctuator) {
            CTokenKind::Whitespace => follows_whitespace = true,
            CTokenKind::Newline if line.is_empty() => {}
            CTokenKind::Newline => {
                visit_line(&line);
                line.clear();
            }
            kind => line.push(CToken {
                kind,
                text: spliced[range.clone()].into(),
                range: to_original_offset(range.start)..to_original_offset(range.end - 1) + 1,
                follows_whitespace: std::mem::take(&mut follows_whitespace),
            }),
        }
    }
    if !line.is_empty() {
        visit_line(&line);
    }
}

pub fn tokenize_text(text: &str) -> Vec<CToken> {
    let mut tokens = Vec::new();
    visit_lines(text, |line| tokens.extend_from_slice(line));
    tokens
}

/// Concatenates `tokens`, with one space wherever the source has whitespace or a comment.
pub fn format_tokens(tokens: &[CToken]) -> String {
    let mut text = String::new();
    for token in tokens {
        text.extend((token.follows_whitespace && !text.is_empty()).then_some(' '));
        text += &token.text;
    }
    text
}

/// Returns the index of the `)` that matches a `(` at the start of `tokens`.
pub fn find_closing_parenthesis<'a>(tokens: impl IntoIterator<Item = &'a CToken>) -> Option<usize> {
    let mut depth = 0;
    let index = tokens.into_iter().position(|token| {
        depth += i32::from(token.has_text("(")) - i32::from(token.has_text(")"));
        depth <= 0
    });
    index.filter(|&index| index > 0)
}

/// Removes each backslash that ends a line, together with the line break. Also returns, for each
/// splice, its offset in the result and the total number of bytes removed up to that offset.
fn remove_splices(text: &str) -> (String, Vec<(usize, usize)>) {
    let (mut spliced, mut splices) = (String::with_capacity(text.len()), Vec::new());
    let mut removed_bytes = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_end_matches([' ', '\t', '\r', '\n']).strip_suffix('\\');
        spliced += content.unwrap_or(line);
        if let Some(content) = content {
            removed_bytes += line.len() - content.len();
            splices.push((spliced.len(), removed_bytes));
        }
    }
    (spliced, splices)
}

fn skip_past(lexer: &mut Lexer<'_, CTokenKind>, terminator: &str) {
    let remainder = lexer.remainder();
    lexer
        .bump(remainder.find(terminator).map_or(remainder.len(), |start| start + terminator.len()));
}

fn skip_raw_string(lexer: &mut Lexer<'_, CTokenKind>) {
    let delimiter = lexer.slice().split_once('"').map_or("", |(_, rest)| &rest[..rest.len() - 1]);
    skip_past(lexer, &format!("){delimiter}\""));
}
