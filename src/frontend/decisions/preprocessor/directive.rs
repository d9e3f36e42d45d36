//! Extracts the preprocessor directives from one C or C++ file.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::syntax::ConditionTree;
use super::token::{self, CToken, CTokenKind};
use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};

pub struct ScannedFile {
    pub source: Arc<Source>,
    pub lines: Vec<DirectiveLine>,
    /// The first occurrence of each identifier outside directives.
    pub code_identifiers: FxHashMap<Rc<str>, Range<usize>>,
    /// The smallest byte range that contains all tokens outside directives.
    pub code_range: Option<Range<usize>>,
}

pub struct DirectiveLine {
    pub directive: CDirective,
    pub span: Span,
    pub line_number: usize,
}

pub enum CDirective {
    If(IfCondition),
    Elif(IfCondition),
    Else,
    Endif,
    Define(Rc<str>, Rc<MacroBody>),
    Undef(Rc<str>),
    Include(HeaderName),
    /// `#include NAME`, where the macro `NAME` expands to a header name.
    ComputedInclude(Rc<str>),
    Error,
    PragmaOnce,
    PushMacro(Rc<str>),
    PopMacro(Rc<str>),
    /// `#pragma ucit KEYWORD ARGUMENT`, which only a platform dump uses.
    PragmaUcit {
        keyword: Rc<str>,
        argument: Rc<str>,
    },
}

/// The condition of a block. `#ifdef` and `#ifndef` are rewritten with `defined`.
pub struct IfCondition {
    pub tokens: Vec<CToken>,
    pub tree: ConditionTree,
}

pub struct MacroBody {
    /// The parameter names, or `None` for an object-like macro. The last parameter of a variadic
    /// macro is `...`.
    pub parameters: Option<Vec<Rc<str>>>,
    pub tokens: Vec<CToken>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HeaderName {
    pub path: Rc<str>,
    pub is_quoted: bool,
}

impl MacroBody {
    /// Returns the body of an object-like macro that expands to `text`.
    pub fn from_text(text: &str) -> Rc<Self> {
        Rc::new(Self { parameters: None, tokens: token::tokenize_text(text) })
    }
}

impl HeaderName {
    /// Parses `"path"` or `<path>` at the start of `tokens`.
    pub fn from_tokens(tokens: &[CToken]) -> Option<Self> {
        let text = token::format_tokens(tokens);
        let is_quoted = text.starts_with('"');
        let (path, _) = text.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
        Some(Self { path: path.into(), is_quoted })
    }
}

impl IfCondition {
    /// Returns the macro `NAME` if the condition is exactly `!defined(NAME)`.
    pub fn get_negated_macro(&self) -> Option<&Rc<str>> {
        let mut tokens = self.tokens.iter().filter(|token| !matches!(&*token.text, "(" | ")"));
        let (not, defined, name) = (tokens.next()?, tokens.next()?, tokens.next()?);
        let is_match = not.has_text("!") && defined.has_text("defined") && tokens.next().is_none();
        is_match.then_some(&name.text)
    }
}

pub fn scan_source(source: &Arc<Source>) -> Result<ScannedFile> {
    let (mut lines, mut code_identifiers) = (Vec::new(), FxHashMap::default());
    let mut code_range: Option<Range<usize>> = None;
    let (mut line_offset, mut line_number) = (0, 1);
    token::visit_lines(&source.text, |tokens| {
        let range = tokens[0].range.start..tokens[tokens.len() - 1].range.end;
        if !matches!(&*tokens[0].text, "#" | "%:") {
            code_range.get_or_insert(range.clone()).end = range.end;
            for token in tokens.iter().filter(|token| token.is_identifier()) {
                code_identifiers.entry(token.text.clone()).or_insert(token.range.clone());
            }
        } else if let Some(directive) = parse_directive(&tokens[1..]) {
            line_number += source.text[line_offset..range.start].matches('\n').count();
            line_offset = range.start;
            lines.push(DirectiveLine { directive, span: source.create_span(range), line_number });
        }
    });
    check_nesting(&lines)?;
    Ok(ScannedFile { source: Arc::clone(source), lines, code_identifiers, code_range })
}

/// Parses the `tokens` after a `#`. Returns `None` for a directive that cannot affect a condition.
fn parse_directive(tokens: &[CToken]) -> Option<CDirective> {
    let (keyword, arguments) = tokens.split_first()?;
    let name = arguments.first().filter(|token| token.is_identifier()).map(|token| &token.text);
    let parse_condition = || {
        let tokens = match (&*keyword.text, name) {
            ("if" | "elif", _) => arguments.to_vec(),
            ("ifdef" | "elifdef", Some(name)) => token::tokenize_text(&format!("defined({name})")),
            (_, Some(name)) => token::tokenize_text(&format!("!defined({name})")),
            (_, None) => Vec::new(),
        };
        IfCondition { tree: ConditionTree::from_unexpanded(&tokens), tokens }
    };
    let get_string_argument = || {
        let string = arguments.iter().find(|token| token.kind == CTokenKind::String)?;
        Some(Rc::from(string.text.trim_matches('"')))
    };
    Some(match &*keyword.text {
        "if" | "ifdef" | "ifndef" => CDirective::If(parse_condition()),
        "elif" | "elifdef" | "elifndef" => CDirective::Elif(parse_condition()),
        "else" => CDirective::Else,
        "endif" => CDirective::Endif,
        "define" => CDirective::Define(name?.clone(), Rc::new(parse_macro_body(&arguments[1..])?)),
        "undef" => CDirective::Undef(name?.clone()),
        "include" | "import" => match name {
            Some(name) => CDirective::ComputedInclude(name.clone()),
            None => CDirective::Include(HeaderName::from_tokens(arguments)?),
        },
        "error" => CDirective::Error,
        "pragma" => match &**name? {
            "once" => CDirective::PragmaOnce,
            "push_macro" => CDirective::PushMacro(get_string_argument()?),
            "pop_macro" => CDirective::PopMacro(get_string_argument()?),
            "ucit" => CDirective::PragmaUcit {
                keyword: arguments.get(1)?.text.clone(),
                argument: get_string_argument()?,
            },
            _ => return None,
        },
        _ => return None,
    })
}

/// Parses the `tokens` after the macro name in a `#define`.
fn parse_macro_body(tokens: &[CToken]) -> Option<MacroBody> {
    if !tokens.first().is_some_and(|token| token.has_text("(") && !token.follows_whitespace) {
        return Some(MacroBody { parameters: None, tokens: tokens.to_vec() });
    }
    let end = token::find_closing_parenthesis(tokens)?;
    let parameters = tokens[1..end].iter().filter(|token| !token.has_text(","));
    let parameters = Some(parameters.map(|token| token.text.clone()).collect());
    Some(MacroBody { parameters, tokens: tokens[end + 1..].to_vec() })
}

/// Checks that each `#if` has a condition and an `#endif`, and that `#else` is its last block.
fn check_nesting(lines: &[DirectiveLine]) -> Result<()> {
    let mut open_blocks: Vec<&DirectiveLine> = Vec::new();
    for line in lines {
        let build_error = |problem: &str| {
            let keyword = &token::tokenize_text(line.span.text())[1].text;
            Error::new(format!("`#{keyword}` {problem}")).with_label(&line.span, "here")
        };
        match &line.directive {
            CDirective::If(condition) if condition.tokens.is_empty() && open_blocks.is_empty() => {
                return Err(build_error("has no condition or macro name"));
            }
            CDirective::If(_) => open_blocks.push(line),
            CDirective::Elif(_) | CDirective::Else | CDirective::Endif => {
                let previous =
                    open_blocks.pop().ok_or_else(|| build_error("has no matching `#if`"))?;
                if matches!(line.directive, CDirective::Endif) {
                    continue;
                }
                if matches!(previous.directive, CDirective::Else) {
                    return Err(
                        build_error("follows an `#else`").with_label(&previous.span, "the `#else`")
                    );
                }
                open_blocks.push(line);
            }
            _ => {}
        }
    }
    open_blocks.pop().map_or(Ok(()), |line| {
        Err(Error::new("conditional block has no matching `#endif`").with_label(&line.span, "here"))
    })
}
