//! Parses one UVL file: its sections, the indentation of its tree, and each line by the grammar.

use std::sync::Arc;

use itertools::Itertools;
use lalrpop_util::ParseError;

use super::document::{BOOLEAN_LEVEL_HELP, UvlDocument, UvlGroup};
use super::token::{QUOTING_HELP, UvlLine, UvlToken, split_lines};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::frontend::import::feature_model::FeatureGroupKind;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/uvl.rs"
);

const SECTIONS: [&str; 5] = ["namespace", "include", "imports", "features", "constraints"];
const LANGUAGE_LEVELS: [&str; 3] = ["Boolean", "Arithmetic", "Type"];
const AGGREGATE_FUNCTIONS: [&str; 5] = ["sum", "avg", "len", "floor", "ceil"];
const GROUPS: [(&str, FeatureGroupKind); 4] = [
    ("mandatory", FeatureGroupKind::Mandatory),
    ("optional", FeatureGroupKind::OPTIONAL),
    ("or", FeatureGroupKind::OR),
    ("alternative", FeatureGroupKind::ALTERNATIVE),
];

/// A line of the feature tree, as an index into the document's features or groups.
#[derive(Clone, Copy)]
enum UvlTreeNode {
    Feature(usize),
    Group(usize),
}

pub fn parse_document(source: &Arc<Source>) -> Result<UvlDocument> {
    let mut document = UvlDocument::new(source);
    let lines = split_lines(source)?;
    // The whole file may be indented, as when it is copied from a page.
    let margin = lines.first().map_or(0, |line| line.indentation.len());
    for section in lines.chunk_by(|_, next| next.indentation.len() > margin) {
        let (header, body) = (&section[0], &section[1..]);
        match (header.span.text(), &header.tokens[..]) {
            (_, [(_, UvlToken::Word("namespace"), _), _, ..]) if body.is_empty() => {}
            // The constructs that a model uses are checked, not the levels that it declares.
            ("include", _) => body.iter().try_for_each(check_language_level)?,
            ("imports", _) => body.iter().try_for_each(|line| {
                let result =
                    grammar::ImportLineParser::new().parse(&mut document, line.iter_tokens());
                result.map_err(|failure| build_syntax_error(line, failure))
            })?,
            ("features", _) => parse_tree(&mut document, body)?,
            ("constraints", _) => body.iter().try_for_each(|line| {
                let result =
                    grammar::ConstraintLineParser::new().parse(&mut document, line.iter_tokens());
                result.map_err(|failure| build_constraint_error(line, failure))
            })?,
            (text, _) => {
                let expected = SECTIONS.join("`, `");
                return Err(header
                    .build_error(format!("expected a section: `{expected}`"))
                    .help("the lines within a section must be indented")
                    .with_suggestion(
                        text,
                        SECTIONS.into_iter().filter(|&section| section != text),
                    ));
            }
        }
    }
    if document.features.is_empty() {
        return Err(Error::new(format!("{} declares no feature", source.name)));
    }
    match document.groups.iter().find(|group| group.children.is_empty()) {
        Some(group) => Err(Error::new("this group has no features")
            .with_label(&group.span, "here")
            .help("indent the features of a group further than its keyword")),
        None => Ok(document),
    }
}

pub fn is_group_keyword(word: &str) -> bool {
    GROUPS.iter().any(|group| group.0 == word)
}

fn check_language_level(line: &UvlLine) -> Result<()> {
    match line.tokens[0].1 {
        UvlToken::Word(level) if LANGUAGE_LEVELS.contains(&level) => Ok(()),
        _ => Err(line
            .build_error(format!("expected a language level: `{}`", LANGUAGE_LEVELS.join("`, `")))),
    }
}

fn parse_tree(document: &mut UvlDocument, lines: &[UvlLine]) -> Result<()> {
    let mut ancestors: Vec<(&UvlLine, UvlTreeNode)> = Vec::new();
    for line in lines {
        pop_to_parent(&mut ancestors, line)?;
        let node = match (ancestors.last().map(|parent| parent.1), parse_group_kind(line)?) {
            (Some(UvlTreeNode::Feature(parent)), Some(kind)) => {
                let span = line.span.clone();
                document.groups.push(UvlGroup { parent, kind, children: Vec::new(), span });
                UvlTreeNode::Group(document.groups.len() - 1)
            }
            (Some(UvlTreeNode::Feature(_)), None) => {
                let keywords = GROUPS.map(|group| group.0);
                return Err(line
                    .build_error("expected a group below a feature")
                    .help(format!("the groups are `{}` and `[MIN..MAX]`", keywords.join("`, `")))
                    .with_suggestion(line.span.text(), keywords));
            }
            (_, Some(_)) => {
                let error = line.build_error("expected a feature, found a group");
                return Err(error.help("indent a group further than its parent feature"));
            }
            (None, None) if !document.features.is_empty() => {
                let error = line.build_error("a feature model can have only one root");
                return Err(
                    error.with_label(&document.features[0].reference.span, "the first root")
                );
            }
            (parent, None) => {
                let index = document.features.len();
                let result = grammar::FeatureLineParser::new().parse(document, line.iter_tokens());
                result.map_err(|failure| build_feature_error(line, failure))?;
                if let Some(UvlTreeNode::Group(group)) = parent {
                    document.groups[group].children.push(index);
                }
                UvlTreeNode::Feature(index)
            }
        };
        ancestors.push((line, node));
    }
    Ok(())
}

/// Removes the entries that are not ancestors of `line`. Indentation is compared as text, so that
/// the tree cannot depend on the width of a tab.
fn pop_to_parent(ancestors: &mut Vec<(&UvlLine, UvlTreeNode)>, line: &UvlLine) -> Result<()> {
    let is_child_of = |other: &UvlLine| {
        line.indentation.strip_prefix(other.indentation).is_some_and(|rest| !rest.is_empty())
    };
    let mut sibling = None;
    while let Some((other, _)) = ancestors.pop_if(|(other, _)| !is_child_of(other)) {
        sibling = Some(other);
    }
    match sibling {
        Some(sibling) if sibling.indentation != line.indentation => Err(line
            .build_error("the indentation of this line matches no enclosing level")
            .with_label(&sibling.span, "this line is indented differently")
            .help("indent the lines of one level alike, with either spaces or tabs")),
        _ => Ok(()),
    }
}

/// Returns the kind of the group that `line` starts, or `None` if it starts none.
fn parse_group_kind(line: &UvlLine) -> Result<Option<FeatureGroupKind>> {
    use UvlToken::*;
    let (min, max) = match line.tokens.iter().map(|token| token.1).collect_vec()[..] {
        [Word(word)] => {
            return Ok(GROUPS.iter().find(|group| group.0 == word).map(|group| group.1));
        }
        [OpenBracket, Number(count), CloseBracket] => (count.parse(), count.parse()),
        [OpenBracket, Number(min), DoubleDot, Number(max), CloseBracket] => {
            (min.parse(), max.parse())
        }
        [OpenBracket, Number(min), DoubleDot, ArithmeticOperator("*"), CloseBracket] => {
            (min.parse(), Ok(usize::MAX))
        }
        [OpenBracket, ..] => return Err(build_cardinality_error(line)),
        _ => return Ok(None),
    };
    match (min, max) {
        (Ok(min), Ok(max)) if min <= max => Ok(Some(FeatureGroupKind::Cardinality { min, max })),
        _ => Err(build_cardinality_error(line)),
    }
}

fn build_cardinality_error(line: &UvlLine) -> Error {
    line.build_error(format!("invalid group cardinality `{}`", line.span.text()))
        .help("expected `[COUNT]`, `[MIN..*]`, or `[MIN..MAX]` with 0 <= MIN <= MAX")
}

type UvlParseError<'a> = ParseError<usize, UvlToken<'a>, Error>;

fn build_feature_error(line: &UvlLine, failure: UvlParseError) -> Error {
    let ParseError::UnrecognizedToken { token: (start, token, _), .. } = failure else {
        return build_syntax_error(line, failure);
    };
    let mut preceding = line.tokens.iter().take_while(|other| other.0 < start);
    if preceding.any(|other| matches!(other.1, UvlToken::Constraint | UvlToken::Constraints)) {
        build_constraint_error(line, failure)
    } else if token == UvlToken::Cardinality {
        line.build_error("feature cardinalities are not supported")
            .help("declare each instance as a feature of its own")
    } else if line.tokens.iter().any(|other| other.0 < start && other.1 == UvlToken::OpenBrace) {
        build_syntax_error(line, failure)
    } else {
        build_syntax_error(line, failure).help(QUOTING_HELP)
    }
}

/// Names the construct of a higher language level, if the parser stopped at one.
fn build_constraint_error(line: &UvlLine, failure: UvlParseError) -> Error {
    let ParseError::UnrecognizedToken { token: (start, token, end), .. } = failure else {
        return build_syntax_error(line, failure);
    };
    let previous = line.tokens.iter().rfind(|other| other.0 < start);
    let (construct, range) = match (previous, token) {
        (Some(&(start, UvlToken::Word(name), end)), UvlToken::OpenParenthesis)
            if AGGREGATE_FUNCTIONS.contains(&name) =>
        {
            ("the aggregate function", start..end)
        }
        (_, UvlToken::ArithmeticOperator("+" | "-" | "*" | "/")) => ("the operator", start..end),
        (_, UvlToken::ArithmeticOperator(_)) => ("the comparison", start..end),
        (_, UvlToken::Number(_) | UvlToken::Text) => ("the constant", start..end),
        _ => return build_syntax_error(line, failure),
    };
    let span = line.span.source.create_span(range);
    Error::new(format!(
        "arithmetic constraints are not supported: found {construct} `{}`",
        span.text()
    ))
    .with_label(&span, "here")
    .help(format!("the operators are `!`, `&`, `|`, `=>` and `<=>`\n{BOOLEAN_LEVEL_HELP}"))
}

fn build_syntax_error(line: &UvlLine, failure: UvlParseError) -> Error {
    match failure {
        ParseError::User { error } => error,
        ParseError::UnrecognizedToken { token: (start, _, end), .. }
        | ParseError::ExtraToken { token: (start, _, end) } => {
            let span = line.span.source.create_span(start..end);
            Error::new(format!("unexpected `{}`", span.text())).with_label(&span, "here")
        }
        ParseError::UnrecognizedEof { .. } | ParseError::InvalidToken { .. } => {
            line.build_error("unexpected end of line")
        }
    }
}
