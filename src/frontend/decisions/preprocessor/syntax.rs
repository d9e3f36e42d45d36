//! Parses the expression of an `#if` directive into a flat list of nodes.

use std::ops::Range;

use super::integer::COperator;
use super::token::{CToken, find_closing_parenthesis};
use crate::frontend::expr::Comparison;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/condition.rs"
);

/// The nodes of an expression in postfix order, so the root is last.
#[derive(Default)]
pub struct ConditionTree {
    pub nodes: Vec<ConditionNode>,
}

pub struct ConditionNode {
    pub kind: ConditionNodeKind,
    /// The range of token indices.
    pub range: Range<usize>,
}

/// Except in `Operand`, each number is an index into [`ConditionTree::nodes`].
#[derive(Clone, Copy)]
pub enum ConditionNodeKind {
    Operand(usize),
    Not(usize),
    Negate(usize),
    Complement(usize),
    And(usize, usize),
    Or(usize, usize),
    Binary(COperator, usize, usize),
    Conditional(usize, usize, usize),
}

#[derive(Debug, Clone, Copy)]
pub enum ConditionToken {
    /// An index into the caller's list of operands.
    Operand(usize),
    Equality(COperator),
    Relational(COperator),
    Shift(COperator),
    Multiplicative(COperator),
    Question,
    Colon,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Plus,
    Minus,
    Not,
    Complement,
    Open,
    Close,
}

impl ConditionToken {
    /// Returns the operator or parenthesis that `text` spells, including the C++ keywords.
    pub fn from_operator(text: &str) -> Option<Self> {
        Some(match text {
            "==" => Self::Equality(COperator::Compare(Comparison::Equal)),
            "!=" | "not_eq" => Self::Equality(COperator::Compare(Comparison::Unequal)),
            "<" => Self::Relational(COperator::Compare(Comparison::Less)),
            "<=" => Self::Relational(COperator::Compare(Comparison::AtMost)),
            ">" => Self::Relational(COperator::Compare(Comparison::Greater)),
            ">=" => Self::Relational(COperator::Compare(Comparison::AtLeast)),
            "<<" => Self::Shift(COperator::ShiftLeft),
            ">>" => Self::Shift(COperator::ShiftRight),
            "*" => Self::Multiplicative(COperator::Multiply),
            "/" => Self::Multiplicative(COperator::Divide),
            "%" => Self::Multiplicative(COperator::Remainder),
            "?" => Self::Question,
            ":" => Self::Colon,
            "||" | "or" => Self::Or,
            "&&" | "and" => Self::And,
            "|" | "bitor" => Self::BitOr,
            "^" | "xor" => Self::BitXor,
            "&" | "bitand" => Self::BitAnd,
            "+" => Self::Plus,
            "-" => Self::Minus,
            "!" | "not" => Self::Not,
            "~" | "compl" => Self::Complement,
            "(" => Self::Open,
            ")" => Self::Close,
            _ => return None,
        })
    }
}

impl ConditionTree {
    /// Parses `tokens`, each with its start and end index. Returns `None` on a syntax error.
    pub fn parse_tokens(
        tokens: impl IntoIterator<Item = (usize, ConditionToken, usize)>,
    ) -> Option<Self> {
        let mut tree = Self::default();
        grammar::ConditionalParser::new().parse(&mut tree, tokens.into_iter().map(Ok)).ok()?;
        Some(tree)
    }

    /// Parses `tokens` before macro expansion. A `defined` test or a macro call is one operand, and
    /// so is the whole expression if it has a syntax error, which expansion may still remove.
    pub fn from_unexpanded(tokens: &[CToken]) -> Self {
        let (mut grouped, mut start) = (Vec::new(), 0);
        while let Some(token) = tokens.get(start) {
            let operator = ConditionToken::from_operator(&token.text);
            let mut end = start + 1;
            if operator.is_none() && token.is_identifier() {
                end += match find_closing_parenthesis(&tokens[end..]) {
                    Some(index) => index + 1,
                    None => usize::from(token.has_text("defined") && end < tokens.len()),
                };
            }
            grouped.push((start, operator.unwrap_or(ConditionToken::Operand(start)), end));
            start = end;
        }
        Self::parse_tokens(grouped).unwrap_or_else(|| Self {
            nodes: vec![ConditionNode { kind: ConditionNodeKind::Operand(0), range: 0..start }],
        })
    }

    pub fn get_root(&self) -> usize {
        self.nodes.len() - 1
    }

    fn add_node(&mut self, kind: ConditionNodeKind, range: Range<usize>) -> usize {
        self.nodes.push(ConditionNode { kind, range });
        self.get_root()
    }
}
