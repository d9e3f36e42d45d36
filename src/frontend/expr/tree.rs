//! The expression tree, stored as a flat list of nodes so that it can be traversed without
//! recursion.

use std::cmp::Ordering;
use std::ops::Range;

use crate::base::error::Error;
use crate::base::source::Span;

/// The index of a node in its expression. Children precede their parent, and the root is last.
pub type ExprId = usize;

#[derive(Debug, Clone)]
pub struct Expr {
    pub(super) nodes: Vec<ExprNode>,
    pub(super) text: String,
    pub(super) span: Span,
    /// The offset of `text` in the source, or `None` if escapes make the two differ.
    pub(super) offset: Option<usize>,
}

#[derive(Debug, Clone)]
pub(super) struct ExprNode {
    pub kind: ExprKind,
    pub range: Range<usize>,
    /// Whether this is a subtraction without spaces, such as `ubuntu-latest`, which may be one
    /// word.
    pub is_hyphenated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ExprKind {
    Number(i32),
    /// An unquoted word, which may contain dots: an option, `state.option`, a value, `true` or
    /// `false`.
    Word(String),
    /// A quoted string.
    Text(String),
    /// An option name in backticks.
    Name(String),
    Not(ExprId),
    Logic(Connective, ExprId, ExprId),
    Compare(Comparison, ExprId, ExprId),
    In(ExprId, Vec<ExprId>),
    Negate(ExprId),
    Arithmetic(ArithmeticOperator, ExprId, ExprId),
    /// `name(arguments)`, or a dialect-specific operator with its spelling as the name.
    Call(String, Vec<ExprId>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Xor,
    Implies,
    Iff,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArithmeticOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Expr {
    pub fn get_root(&self) -> ExprId {
        self.nodes.len() - 1
    }

    /// Returns the indices of all nodes, children first.
    pub fn iter_ids(&self) -> Range<ExprId> {
        0..self.nodes.len()
    }

    pub fn get_kind(&self, id: ExprId) -> &ExprKind {
        &self.nodes[id].kind
    }

    /// Returns the text of node `id`.
    pub fn get_text(&self, id: ExprId) -> &str {
        &self.text[self.nodes[id].range.clone()]
    }

    /// Returns the source text of node `id` on one line.
    pub fn format_single_line(&self, id: ExprId) -> String {
        if self.offset.is_some() {
            self.get_span(id).to_single_line()
        } else {
            self.get_text(id).to_owned()
        }
    }

    pub fn get_span(&self, id: ExprId) -> Span {
        self.to_span(self.nodes[id].range.clone())
    }

    pub fn build_error(&self, id: ExprId, message: impl Into<String>) -> Error {
        Error::new(message).with_label(&self.get_span(id), "here")
    }

    /// Returns whether node `id` is syntactically Boolean.
    pub fn is_condition(&self, id: ExprId) -> bool {
        matches!(
            self.get_kind(id),
            ExprKind::Not(_) | ExprKind::Logic(..) | ExprKind::Compare(..) | ExprKind::In(..)
        )
    }

    /// Returns the arithmetic nodes of operand `id` in postfix order. Nodes that `is_leaf` accepts
    /// are not expanded.
    pub fn list_postfix_nodes(
        &self,
        id: ExprId,
        mut is_leaf: impl FnMut(ExprId) -> bool,
    ) -> Vec<ExprId> {
        let (mut order, mut pending) = (Vec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            order.push(id);
            match self.get_kind(id) {
                _ if is_leaf(id) => {}
                ExprKind::Negate(inner) => pending.push(*inner),
                ExprKind::Arithmetic(_, left, right) => pending.extend([*left, *right]),
                _ => {}
            }
        }
        order.reverse();
        order
    }

    pub(super) fn to_span(&self, range: Range<usize>) -> Span {
        match self.offset {
            Some(offset) => self.span.source.create_span(offset + range.start..offset + range.end),
            None => self.span.clone(),
        }
    }
}

impl Comparison {
    pub fn is_satisfied_by(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }

    /// Returns the equivalent comparison for swapped operands.
    pub fn swap_operands(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            symmetric => symmetric,
        }
    }

    /// Returns whether this is `<`, `<=`, `>` or `>=`.
    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal)
    }

    /// Returns the ASP spelling of the comparison.
    pub fn as_asp(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

impl ArithmeticOperator {
    /// Returns the result, or `None` on overflow or division by zero. Division rounds towards zero.
    pub fn apply_checked(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
        }
    }

    pub fn is_division(self) -> bool {
        matches!(self, Self::Divide | Self::Remainder)
    }

    /// Returns the ASP spelling of the operator.
    pub fn as_asp(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "\\",
        }
    }
}
