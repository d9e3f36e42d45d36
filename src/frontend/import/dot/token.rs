//! The tokens of DOT.

use logos::{Lexer, Logos};

#[derive(Debug, Clone, PartialEq, Logos)]
#[logos(skip r"\s+")]
#[logos(skip(r"(//|#)[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum DotToken {
    #[regex(r"[A-Za-z_[^\x00-\x7f\s]][A-Za-z0-9_[^\x00-\x7f\s]]*", |lexer| lexer.slice().to_owned())]
    #[regex(r"-?(\.[0-9]+|[0-9]+(\.[0-9]*)?)", lex_numeral)]
    #[token("\"", lex_quoted_string)]
    #[token("<", lex_html_string)]
    Text(String),
    #[token("strict", ignore(case))]
    Strict,
    #[token("digraph", ignore(case))]
    Digraph,
    #[token("graph", ignore(case))]
    Graph,
    #[token("subgraph", ignore(case))]
    Subgraph,
    #[token("node", ignore(case))]
    Node,
    #[token("edge", ignore(case))]
    Edge,
    #[token("->")]
    Arrow,
    #[token("{")]
    Open,
    #[token("}")]
    Close,
    #[token("[")]
    OpenList,
    #[token("]")]
    CloseList,
    #[token("=")]
    Equals,
    #[token(";")]
    Semicolon,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("+")]
    Plus,
}

/// Rejects `2fa`, which Graphviz would split into two nodes.
fn lex_numeral(lexer: &mut Lexer<'_, DotToken>) -> Option<String> {
    let has_suffix = lexer
        .remainder()
        .starts_with(|character: char| character.is_alphabetic() || "_.".contains(character));
    (!has_suffix).then(|| lexer.slice().to_owned())
}

fn lex_quoted_string(lexer: &mut Lexer<'_, DotToken>) -> Option<String> {
    let (rest, mut is_escaped) = (lexer.remainder(), false);
    let end = rest.find(|character| {
        let is_closing = character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        is_closing
    })?;
    lexer.bump(end + 1);
    // A pair of backslashes is retained, and does not escape the following character.
    let text = rest[..end].replace("\r\n", "\n");
    let parts = text.split("\\\\").map(|part| part.replace("\\\n", "").replace("\\\"", "\""));
    Some(parts.collect::<Vec<_>>().join("\\\\"))
}

fn lex_html_string(lexer: &mut Lexer<'_, DotToken>) -> Option<String> {
    let (rest, mut depth) = (lexer.remainder(), 1usize);
    let end = rest.find(|character| {
        depth = depth + usize::from(character == '<') - usize::from(character == '>');
        depth == 0
    })?;
    lexer.bump(end + 1);
    Some(rest[..end].replace("\r\n", "\n"))
}
