//! Parses an expression: runs the grammar, builds the nodes and formats the syntax errors.

use std::ops::Range;

use lalrpop_util::ParseError;
use logos::Logos;

use super::token::{ExprDialect, ExprToken};
use super::tree::{ArithmeticOperator, Connective, Expr, ExprId, ExprKind, ExprNode};
use crate::base::error::{Error, Result};
use crate::base::limits::HYPHENATED_BYTES;
use crate::base::source::Span;
use crate::base::term::Term;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/expression.rs"
);

/// Parses `text`, which the user wrote somewhere within `span`.
pub fn parse_expr(text: &str, span: &Span) -> Result<Expr> {
    parse_dialect_expr(ExprDialect::Ucit, text, span)
}

pub fn parse_dialect_expr(dialect: ExprDialect, text: &str, span: &Span) -> Result<Expr> {
    let source_text = span.text();
    let offset = if source_text.len() == text.len() { Some(0) } else { source_text.find(text) };
    let offset = offset
        .filter(|&index| has_same_offsets(&source_text[index..], text))
        .map(|index| span.range.start + index);
    let empty_expr = Expr { nodes: Vec::new(), text: String::new(), span: span.clone(), offset };
    let mut tree =
        ExprBuilder { expr: Expr { text: text.to_owned(), ..empty_expr.clone() }, dialect };

    let mut expects_operand = false;
    let tokens = ExprToken::lexer_with_extras(text, dialect).spanned().map(|(token, range)| {
        let token = match token {
            Ok(ExprToken::Not) if expects_operand => ExprToken::TightNot,
            Ok(token) => token,
            Err(()) => {
                return Err(build_unexpected_character_error(
                    &text[range.start..],
                    &empty_expr.to_span(range),
                ));
            }
        };
        expects_operand = matches!(token, ExprToken::Equality(_) | ExprToken::TightNot);
        Ok((range.start, token, range.end))
    });
    match grammar::ExpressionParser::new().parse(&mut tree, tokens) {
        Ok(_) => Ok(tree.expr),
        Err(ParseError::User { error }) => Err(error),
        Err(
            ParseError::UnrecognizedToken { token: (start, _, end), .. }
            | ParseError::ExtraToken { token: (start, _, end) },
        ) => Err(Error::new(format!("unexpected `{}` in this expression", &text[start..end]))
            .with_label(&empty_expr.to_span(start..end), "here")),
        Err(ParseError::UnrecognizedEof { .. } | ParseError::InvalidToken { .. }) => {
            let end = text.trim_end().len();
            let last = text[..end].char_indices().next_back().map_or(0, |(index, _)| index);
            Err(Error::new("this expression stops before it is complete").with_label(
                &empty_expr.to_span(last..end),
                "an operand or a closing bracket should follow",
            ))
        }
    }
}

/// Returns whether byte offsets in `text` are valid in `source_text`. An importer may have replaced
/// comments with spaces.
fn has_same_offsets(source_text: &str, text: &str) -> bool {
    source_text.bytes().zip(text.bytes()).all(|(old, new)| old == new || new == b' ')
}

fn build_unexpected_character_error(rest: &str, span: &Span) -> Error {
    match rest.chars().next().unwrap_or(' ') {
        delimiter @ ('"' | '\'' | '`' | '[') => {
            Error::new(format!("this {delimiter} is never closed"))
        }
        other => Error::new(format!("unexpected `{}` in this expression", other.escape_debug())),
    }
    .with_label(span, "here")
}

/// Builds the tree for the grammar's actions.
pub(super) struct ExprBuilder {
    expr: Expr,
    dialect: ExprDialect,
}

/// An operand with its start and end offsets, which include its parentheses.
type SpannedOperand = (usize, ExprId, usize);

impl ExprBuilder {
    fn add_node(&mut self, kind: ExprKind, range: Range<usize>) -> ExprId {
        self.expr.nodes.push(ExprNode { kind, range, is_hyphenated: false });
        self.expr.get_root()
    }

    /// Adds a comparison, `in` or `like` node. Fails if an operand is one too and has no parentheses,
    /// unless the dialect defines such a chain.
    fn add_comparison(&mut self, kind: ExprKind, range: Range<usize>) -> Result<ExprId> {
        let allows_chain = match self.dialect {
            // CTWedge comparisons are left-associative, and only integers are ordered.
            ExprDialect::Ctwedge => {
                matches!(kind, ExprKind::Compare(comparison, ..) if !comparison.is_ordering())
            }
            ExprDialect::Ucit | ExprDialect::Acts | ExprDialect::Pict => false,
        };
        let id = self.add_node(kind, range.clone());
        // The range of a node excludes the parentheses around it.
        let is_chained = |operand: ExprId| {
            let operand_range = &self.expr.nodes[operand].range;
            let comparison = match *self.expr.get_kind(operand) {
                // `not in` and `not like` are two nodes with one range.
                ExprKind::Not(inner) if self.expr.nodes[inner].range == *operand_range => inner,
                _ => operand,
            };
            !self.get_compared_operands(comparison).is_empty()
                && (operand_range.start == range.start || operand_range.end == range.end)
        };
        if allows_chain || !self.get_compared_operands(id).into_iter().any(is_chained) {
            return Ok(id);
        }
        Err(self.expr.build_error(id, "comparisons do not chain").help(
            "write `a < b < c` as two comparisons, `a < b && b < c`; \
             to compare the result of a comparison, put it in parentheses: `(a = b) = c`",
        ))
    }

    /// Returns the operands of `id` if it is a comparison, `in` or `like` node.
    fn get_compared_operands(&self, id: ExprId) -> Vec<ExprId> {
        match self.expr.get_kind(id) {
            &ExprKind::Compare(_, left, right) => vec![left, right],
            &ExprKind::In(operand, _) => vec![operand],
            ExprKind::Call(name, operands)
                if name == "like" && self.dialect == ExprDialect::Pict =>
            {
                operands.clone()
            }
            _ => Vec::new(),
        }
    }

    fn add_call(&mut self, name: &str, arguments: Vec<ExprId>, range: Range<usize>) -> ExprId {
        self.add_node(ExprKind::Call(name.to_owned(), arguments), range)
    }

    fn add_word(&mut self, word: String, range: Range<usize>) -> ExprId {
        let is_numeric = word.starts_with(|first: char| first.is_ascii_digit() || first == '-');
        match is_numeric.then(|| Term::from_text(&word)) {
            Some(Term::Number(number)) => self.add_node(ExprKind::Number(number), range),
            _ => self.add_node(ExprKind::Word(word), range),
        }
    }

    /// Adds the negation of `inner`. The sign of a numeric literal becomes part of the literal.
    fn add_negation(&mut self, inner: ExprId, range: Range<usize>) -> ExprId {
        let text = self.expr.get_text(inner);
        let is_numeral =
            matches!(self.expr.get_kind(inner), ExprKind::Number(_) | ExprKind::Word(_))
                && text.starts_with(|first: char| first.is_ascii_digit() || first == '.');
        if !is_numeral || text == "0" {
            return self.add_node(ExprKind::Negate(inner), range);
        }
        let signed = format!("-{text}");
        self.expr.nodes.pop();
        self.add_word(signed, range)
    }

    fn add_subtraction(&mut self, left: ExprId, right: ExprId, range: Range<usize>) -> ExprId {
        let [first, second] = [left, right].map(|id| &self.expr.nodes[id]);
        let is_word =
            |node: &ExprNode| matches!(node.kind, ExprKind::Word(_) | ExprKind::Number(_));
        let is_hyphenated = self.dialect == ExprDialect::Ucit
            && (is_word(first) || first.is_hyphenated)
            && is_word(second)
            && range.len() <= HYPHENATED_BYTES
            && first.range.len() + 1 + second.range.len() == range.len();
        let id =
            self.add_node(ExprKind::Arithmetic(ArithmeticOperator::Subtract, left, right), range);
        if is_hyphenated {
            self.expr.nodes[left].is_hyphenated = false;
            self.expr.nodes[id].is_hyphenated = true;
        }
        id
    }

    fn add_if_then_else(
        &mut self,
        condition: ExprId,
        then_branch: ExprId,
        else_branch: Option<ExprId>,
        range: Range<usize>,
    ) -> ExprId {
        let then = self
            .add_node(ExprKind::Logic(Connective::Implies, condition, then_branch), range.clone());
        let Some(else_branch) = else_branch else { return then };
        let otherwise =
            self.add_node(ExprKind::Logic(Connective::Or, condition, else_branch), range.clone());
        self.add_node(ExprKind::Logic(Connective::And, then, otherwise), range)
    }

    /// Adds a chain of implications and equivalences, with the associativity of the dialect.
    fn add_arrow_chain(
        &mut self,
        start: usize,
        first: ExprId,
        rest: Vec<(Connective, SpannedOperand)>,
    ) -> Result<ExprId> {
        if self.dialect == ExprDialect::Acts
            && let [_, .., (_, (_, _, end))] = rest[..]
        {
            return Err(Error::new("a chain of `=>` can be read in two ways")
                .with_label(&self.expr.to_span(start..end), "here")
                .help("add brackets: `a => (b => c)` or `(a => b) => c`"));
        }
        if self.dialect != ExprDialect::Ucit {
            return Ok(rest.into_iter().fold(first, |left, (arrow, (_, right, end))| {
                self.add_node(ExprKind::Logic(arrow, left, right), start..end)
            }));
        }
        // Implication and equivalence are right-associative, and implication has higher precedence.
        let mut sides = vec![vec![(start, first, self.expr.nodes[first].range.end)]];
        for (arrow, operand) in rest {
            match sides.last_mut() {
                Some(side) if arrow == Connective::Implies => side.push(operand),
                _ => sides.push(vec![operand]),
            }
        }
        let sides =
            sides.into_iter().map(|side| self.fold_right(Connective::Implies, side)).collect();
        Ok(self.fold_right(Connective::Iff, sides).1)
    }

    fn fold_right(&mut self, arrow: Connective, operands: Vec<SpannedOperand>) -> SpannedOperand {
        let joined = operands.into_iter().rev().reduce(|(_, right, end), (start, left, _)| {
            (start, self.add_node(ExprKind::Logic(arrow, left, right), start..end), end)
        });
        joined.expect("a chain has an operand")
    }
}
