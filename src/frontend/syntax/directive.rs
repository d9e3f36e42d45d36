//! Parses directive calls and definitions, which start with `##`.

use std::ops::Range;

use lalrpop_util::ParseError;
use logos::Logos;

use super::comments::measure_line_comment;
use super::error::{SyntaxError, build_nesting_error};
use super::punctuation::check_punctuation;
use crate::base::limits::MODEL_NESTING;

lalrpop_util::lalrpop_mod!(grammar, "/directive.rs");

pub enum ParsedDirective {
    Call(DirectiveCall),
    Definition(DirectiveDefinition),
}

/// A directive call: `## name $<arguments>$ ##`.
#[derive(Debug, Clone)]
pub struct DirectiveCall {
    pub range: Range<usize>,
    pub name: Range<usize>,
    pub arguments: Vec<DirectiveArgument>,
}

/// A directive definition: `## define name $<parameters>$ ## body ## end ##`.
#[derive(Debug, Clone)]
pub struct DirectiveDefinition {
    pub header: DirectiveCall,
    pub body: Range<usize>,
}

/// `key: value` in a call; `name: type = default` in a definition.
#[derive(Debug, Clone)]
pub struct DirectiveArgument {
    pub range: Range<usize>,
    pub key: Option<ArgumentWord>,
    pub value: ArgumentValue,
    pub default: Option<ArgumentValue>,
}

#[derive(Debug, Clone)]
pub enum ArgumentValue {
    Word(ArgumentWord),
    List(Range<usize>, Vec<ArgumentValue>),
    Map(Range<usize>, Vec<(ArgumentWord, ArgumentValue)>),
}

/// A scalar argument: a number, an unquoted word or a string.
#[derive(Debug, Clone)]
pub struct ArgumentWord {
    pub range: Range<usize>,
    pub text: String,
    pub is_quoted: bool,
}

#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"\s+")]
pub enum DirectiveToken {
    #[token("$<")]
    OpenAngle,
    #[token(">$")]
    CloseAngle,
    #[token("${")]
    OpenSingle,
    #[token("${{")]
    OpenDouble,
    #[token("}$")]
    CloseSingle,
    #[token("{")]
    OpenMap,
    #[token("}")]
    CloseMap,
    #[token("[")]
    OpenList,
    #[token("]")]
    CloseList,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("=")]
    Equal,
    #[token("%")]
    Comment,
    #[token("##")]
    Hashes,
    #[regex(r#"[^\s,:\[\]{}'"$<>=#%][^\s,:\[\]{}'"$<>=]*"#)]
    Word,
    #[regex(r#""([^\\"]|\\[^\x00])*"|'([^\\']|\\[^\x00])*'"#)]
    String,
}

impl ArgumentValue {
    pub fn range(&self) -> Range<usize> {
        match self {
            Self::Word(ArgumentWord { range, .. }) | Self::List(range, _) | Self::Map(range, _) => {
                range.clone()
            }
        }
    }

    /// Returns whether the value is the unquoted word `keyword`.
    pub fn is_keyword(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word) if !word.is_quoted && word.text == keyword)
    }
}

/// Parses the directive whose `##` is at byte `start`. Returns its token and its end offset.
pub fn parse_directive(text: &str, start: usize) -> Result<(ParsedDirective, usize), SyntaxError> {
    let first_name = find_name_range(text, start + 2);
    let is_definition = &text[first_name.clone()] == "define";
    let name = if is_definition { find_name_range(text, first_name.end) } else { first_name };
    if name.is_empty() {
        return Err(SyntaxError::new(start..start + 2, "syntax error: this directive has no name")
            .with_help(
                "a directive reads `## name $<key: value>$ ##`, and a comment starts with `%`",
            ));
    }
    if &text[name.clone()] == "end" {
        return Err(SyntaxError::new(name, "this `## end ##` has no `## define`"));
    }
    let (mut arguments, mut end) = (Vec::new(), name.end);
    if text[end..].trim_start().starts_with('$') {
        (arguments, end) = parse_arguments(text, end)?;
    }
    let Some(end) = skip_closing_hashes(text, end) else {
        return Err(SyntaxError::new(start..end, "syntax error: a directive must end with `##`")
            .with_label("expected `##` after this")
            .with_help("a directive reads `## name $<key: value>$ ##`"));
    };
    let header = DirectiveCall { range: start..end, name, arguments };
    if !is_definition {
        return Ok((ParsedDirective::Call(header), end));
    }
    let Some(closing) = find_definition_end(text, end) else {
        return Err(SyntaxError::new(header.range, "this definition has no `## end ##`"));
    };
    let definition = DirectiveDefinition { header, body: end..closing.start };
    Ok((ParsedDirective::Definition(definition), closing.end))
}

fn find_name_range(text: &str, offset: usize) -> Range<usize> {
    let rest = text[offset..].trim_start();
    let remainder = rest.trim_start_matches(|character: char| {
        character.is_alphanumeric() || "_.-".contains(character)
    });
    text.len() - rest.len()..text.len() - remainder.len()
}

fn skip_closing_hashes(text: &str, offset: usize) -> Option<usize> {
    Some(text.len() - text[offset..].trim_start().strip_prefix("##")?.len())
}

/// Returns the range of the `## end ##` that closes the body at `start`, or `None` if there is none
/// before the next definition.
fn find_definition_end(text: &str, start: usize) -> Option<Range<usize>> {
    for (relative_offset, _) in text[start..].match_indices("##") {
        let offset = start + relative_offset;
        let name = find_name_range(text, offset + 2);
        if !matches!(&text[name.clone()], "end" | "define") {
            continue;
        }
        let line = text[start..offset].rsplit('\n').next().unwrap_or_default();
        if !is_inside_comment_or_string(line) {
            return Some(
                offset..skip_closing_hashes(text, name.end).filter(|_| &text[name] == "end")?,
            );
        }
    }
    None
}

/// Returns whether the template line prefix `line` ends inside an ASP comment or string.
fn is_inside_comment_or_string(line: &str) -> bool {
    let mut rest = line;
    while let Some(offset) = rest.find(['{', '"', '%']) {
        let (closing, length) = match &rest.as_bytes()[offset..] {
            [b'{', b'%', ..] => ("%}", 2),
            [b'{', b'{', ..] => ("}}", 2),
            [b'%', b'*', ..] => ("*%", 2),
            [b'%', b'}', ..] | [b'{', ..] => ("", 1),
            [b'"', ..] => ("\"", 1),
            _ => return true,
        };
        match rest[offset + length..].split_once(closing) {
            Some((_, remainder)) => rest = remainder,
            None => return true,
        }
    }
    false
}

fn parse_arguments(
    text: &str,
    start: usize,
) -> Result<(Vec<DirectiveArgument>, usize), SyntaxError> {
    const QUOTING_HELP: &str =
        "put quotes around text that holds spaces or punctuation, as in 'Windows 11'";
    let mut lexer = DirectiveToken::lexer(text);
    lexer.bump(start);
    let (mut tokens, mut depth) = (Vec::new(), 0usize);
    while let Some(token) = lexer.next() {
        let range = lexer.span();
        let token = token.map_err(|()| {
            SyntaxError::from_unexpected_character(text, range.start).with_help(QUOTING_HELP)
        })?;
        match token {
            DirectiveToken::Comment => {
                lexer.bump(measure_line_comment(text, range.end)?);
                continue;
            }
            DirectiveToken::OpenMap | DirectiveToken::OpenList if depth == MODEL_NESTING => {
                return Err(build_nesting_error(range));
            }
            DirectiveToken::OpenMap | DirectiveToken::OpenList => depth += 1,
            DirectiveToken::CloseMap | DirectiveToken::CloseList => depth = depth.saturating_sub(1),
            _ => {}
        }
        tokens.push((range.start, token, range.end));
        if matches!(
            token,
            DirectiveToken::CloseAngle | DirectiveToken::CloseSingle | DirectiveToken::Hashes
        ) {
            break;
        }
    }
    let words = tokens.iter().filter(|(_, token, _)| *token == DirectiveToken::Word);
    check_punctuation(text, words.map(|&(start, _, end)| start..end))?;
    let last_range = tokens.last().map_or(start..start, |&(start, _, end)| start..end);
    match grammar::ArgumentsParser::new().parse(text, tokens.into_iter().map(Ok)) {
        Ok(arguments) => Ok((arguments, last_range.end)),
        Err(ParseError::UnrecognizedToken { token: (start, token, end), .. })
            if token != DirectiveToken::Hashes =>
        {
            let message = format!("syntax error: unexpected `{}`", &text[start..end]);
            Err(SyntaxError::new(start..end, message).with_help(match token {
                DirectiveToken::Word | DirectiveToken::String => {
                    "separate arguments and items with commas, and quote text that holds spaces"
                }
                DirectiveToken::Colon | DirectiveToken::Equal => QUOTING_HELP,
                _ => "arguments read `$<key: value, list: [a, b], map: {a: 1}>$`",
            }))
        }
        Err(_) => Err(SyntaxError::new(last_range, "syntax error: these arguments are not closed")
            .with_help("`$<` ends with `>$`, and `${` with `}$`")),
    }
}
