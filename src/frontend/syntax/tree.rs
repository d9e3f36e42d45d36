//! The syntax tree of ASP statements, with enough detail to find the predicates and terms that they
//! use.

use std::ops::Range;

use super::error::{SyntaxError, build_nesting_error};
use crate::base::limits::{MODEL_NESTING, STACK_LIMIT_HELP, TERM_OPERATORS};
use crate::base::term::Term;

#[derive(Debug, Clone)]
pub struct AspStatement {
    pub range: Range<usize>,
    pub kind: StatementKind,
    pub head: Vec<RuleElement>,
    pub body: Vec<RuleElement>,
}

#[derive(Debug, Clone)]
pub enum StatementKind {
    /// A rule without `:-`.
    Fact,
    Rule,
    Show(Option<TermNode>),
    External,
    /// `#heuristic`, `#project` or `#edge`.
    Hint,
    Defined(TermNode),
    Const(String, TermNode),
    Include(String),
    Program(TermNode),
}

/// A literal, a conditional literal or an aggregate.
#[derive(Debug, Clone)]
pub struct RuleElement {
    /// The byte range of a body element. It is empty in a head.
    pub range: Range<usize>,
    /// Whether the element is a single literal without a condition.
    pub is_plain: bool,
    pub is_aggregate: bool,
    /// The literals before any `:`. In a head, their atoms are defined.
    pub literals: Vec<LiteralNode>,
    pub conditions: Vec<LiteralNode>,
    /// An aggregate's bounds and tuples.
    pub terms: Vec<TermNode>,
}

/// An atom has one term, a comparison has several, and `#true` has none.
#[derive(Debug, Clone)]
pub struct LiteralNode {
    pub range: Range<usize>,
    pub is_negated: bool,
    pub terms: Vec<TermNode>,
    /// The relation, if the literal compares exactly two terms.
    pub relation: Option<ComparisonKind>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ComparisonKind {
    Equal,
    NotEqual,
    Order,
}

/// One alternative of an atom: `p(1; 2, 3)` has two.
#[derive(Debug, Clone, Copy)]
pub struct AspAtom<'a> {
    pub node: &'a TermNode,
    /// Whether the atom has classical negation.
    pub is_negative: bool,
    pub name: &'a str,
    pub arguments: &'a [TermNode],
}

/// A term in the syntax tree.
#[derive(Debug, Clone)]
pub struct TermNode {
    pub range: Range<usize>,
    pub kind: TermKind,
    depth: usize,
}

#[derive(Debug, Clone)]
pub enum TermKind {
    Literal(Term),
    Variable,
    /// A function name, which is empty for a tuple, and a pool of argument lists.
    Function(String, Vec<Vec<TermNode>>),
    /// One or more alternatives in parentheses.
    Pool(Vec<TermNode>),
    /// Operators and operands, each from left to right.
    Operation(Vec<TermOperator>, Vec<TermNode>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TermOperator {
    Negate,
    Interval,
    Add,
    Subtract,
    Divide,
    Other,
}

impl AspStatement {
    pub(super) fn new(kind: StatementKind, head: Vec<RuleElement>, body: Vec<RuleElement>) -> Self {
        Self { range: 0..0, kind, head, body }
    }

    /// Returns the head if it is a single positive atom, without a choice, disjunction or
    /// condition.
    pub fn get_plain_head(&self) -> Option<&LiteralNode> {
        match (&self.kind, &self.head[..]) {
            (StatementKind::Fact | StatementKind::Rule, [part]) => {
                part.as_plain().filter(|head| !head.is_negated)
            }
            _ => None,
        }
    }

    /// Returns whether the head is a disjunction. A single conditional literal counts as one.
    pub fn is_disjunctive(&self) -> bool {
        self.head.len() > 1 || self.head.iter().any(|part| !part.is_plain && !part.is_aggregate)
    }

    pub fn iter_defined_atoms(&self) -> impl Iterator<Item = AspAtom<'_>> {
        let literals = self.head.iter().flat_map(|part| &part.literals);
        literals.filter(|literal| !literal.is_negated).flat_map(LiteralNode::iter_atoms)
    }

    /// Iterates over the body's literals, and the head's conditions and negated literals.
    pub fn iter_read_literals(&self) -> impl Iterator<Item = &LiteralNode> {
        let head_literals = self.head.iter().flat_map(|part| {
            part.literals.iter().filter(|literal| literal.is_negated).chain(&part.conditions)
        });
        head_literals
            .chain(self.body.iter().flat_map(|part| part.literals.iter().chain(&part.conditions)))
    }

    /// Calls `visit` on every atom and term of the statement, inner ones included.
    pub fn visit_nodes<'a>(&'a self, visit: &mut impl FnMut(&'a TermNode)) {
        self.head
            .iter()
            .chain(&self.body)
            .flat_map(RuleElement::iter_nodes)
            .for_each(|term| term.visit(visit));
        if let StatementKind::Show(Some(term)) | StatementKind::Const(_, term) = &self.kind
            && term.to_signature().is_none()
        {
            term.visit(visit);
        }
    }
}

impl RuleElement {
    pub(super) fn from_literal(literal: LiteralNode) -> Self {
        Self { is_plain: true, ..Self::new_compound(vec![literal], Vec::new(), Vec::new()) }
    }

    pub(super) fn new_compound(
        literals: Vec<LiteralNode>,
        conditions: Vec<LiteralNode>,
        terms: Vec<TermNode>,
    ) -> Self {
        Self { range: 0..0, is_plain: false, is_aggregate: false, literals, conditions, terms }
    }

    pub(super) fn new_aggregate(
        elements: Vec<RuleElement>,
        bounds: impl Iterator<Item = TermNode>,
    ) -> Self {
        let mut aggregate = Self::new_compound(Vec::new(), Vec::new(), bounds.collect());
        aggregate.is_aggregate = true;
        for element in elements {
            aggregate.literals.extend(element.literals);
            aggregate.conditions.extend(element.conditions);
            aggregate.terms.extend(element.terms);
        }
        aggregate
    }

    /// Iterates over the element's top-level atoms and terms.
    pub fn iter_nodes(&self) -> impl Iterator<Item = &TermNode> {
        let literals = self.literals.iter().chain(&self.conditions);
        literals.flat_map(|literal| &literal.terms).chain(&self.terms)
    }

    pub fn as_plain(&self) -> Option<&LiteralNode> {
        self.literals.first().filter(|_| self.is_plain)
    }
}

impl LiteralNode {
    pub fn iter_atoms(&self) -> impl Iterator<Item = AspAtom<'_>> {
        self.terms.iter().filter(|_| self.terms.len() == 1).flat_map(TermNode::iter_atoms)
    }
}

impl TermNode {
    pub(super) fn new(range: Range<usize>, kind: TermKind) -> Result<Self, SyntaxError> {
        let mut node = Self { range, kind, depth: 0 };
        node.depth = node.iter_children().map(|child| child.depth + 1).max().unwrap_or(0);
        if node.depth > MODEL_NESTING {
            Err(build_nesting_error(node.range.start..node.range.start + 1))
        } else {
            Ok(node)
        }
    }

    /// Builds an operation from the operand `first` and the pairs of binary operator and operand in
    /// `rest`. Each operand comes with its unary operators.
    pub(super) fn from_operands(
        range: Range<usize>,
        (mut operators, first): (Vec<TermOperator>, TermNode),
        rest: Vec<(TermOperator, (Vec<TermOperator>, TermNode))>,
    ) -> Result<Self, SyntaxError> {
        if operators.is_empty() && rest.is_empty() {
            return Ok(first);
        }
        let mut operands = vec![first];
        for (binary, (unary, operand)) in rest {
            operators.push(binary);
            operators.extend(unary);
            operands.push(operand);
        }
        if operators.len() > TERM_OPERATORS {
            let message =
                format!("this term has more operators than the limit of {TERM_OPERATORS}");
            return Err(
                SyntaxError::new(range.start..range.start + 1, message).with_help(STACK_LIMIT_HELP)
            );
        }
        Self::new(range, TermKind::Operation(operators, operands))
    }

    pub fn iter_children(&self) -> impl Iterator<Item = &TermNode> {
        let lists = match &self.kind {
            TermKind::Literal(_) | TermKind::Variable => &[],
            TermKind::Function(_, pool) => &pool[..],
            TermKind::Pool(nodes) | TermKind::Operation(_, nodes) => std::slice::from_ref(nodes),
        };
        lists.iter().flatten()
    }

    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a TermNode)) {
        visit(self);
        self.iter_children().for_each(|child| child.visit(visit));
    }

    /// Returns the alternatives of a pool, or this term if it is not a pool.
    pub fn list_alternatives(&self) -> Vec<&TermNode> {
        match &self.kind {
            TermKind::Pool(nodes) => nodes.iter().flat_map(TermNode::list_alternatives).collect(),
            _ => vec![self],
        }
    }

    /// Returns the name if this term is a symbolic constant.
    pub fn as_constant(&self) -> Option<&str> {
        match &self.kind {
            TermKind::Function(name, pool)
                if !name.is_empty() && pool.iter().all(Vec::is_empty) =>
            {
                Some(name)
            }
            _ => None,
        }
    }

    /// Returns the ground term, or `None` if the node contains a variable, a pool or arithmetic.
    pub fn to_ground_term(&self) -> Option<Term> {
        match &self.kind {
            TermKind::Literal(term) => Some(term.clone()),
            TermKind::Function(name, pool) if pool.len() == 1 => {
                let arguments: Option<_> = pool[0].iter().map(TermNode::to_ground_term).collect();
                Some(Term::Function(name.clone(), arguments?))
            }
            TermKind::Pool(nodes) if nodes.len() == 1 => nodes[0].to_ground_term(),
            TermKind::Operation(operators, operands) if operators[..] == [TermOperator::Negate] => {
                match operands[0].to_ground_term()? {
                    Term::Number(number) => Some(Term::Number(number.wrapping_neg())),
                    Term::Function(name, arguments) if !name.starts_with('-') => {
                        Some(Term::Function(format!("-{name}"), arguments))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Parses the term as `name/arity`.
    pub fn to_signature(&self) -> Option<(String, usize)> {
        let TermKind::Operation(operators, operands) = &self.kind else { return None };
        let sign = match operators[..] {
            [TermOperator::Divide] => "",
            [TermOperator::Negate, TermOperator::Divide] => "-",
            _ => return None,
        };
        let Term::Number(arity) = operands[1].to_ground_term()? else { return None };
        Some((format!("{sign}{}", operands[0].as_constant()?), usize::try_from(arity).ok()?))
    }

    fn iter_atoms(&self) -> impl Iterator<Item = AspAtom<'_>> {
        let (is_negative, function) = match &self.kind {
            TermKind::Operation(operators, operands) if operators[..] == [TermOperator::Negate] => {
                (true, &operands[0])
            }
            _ => (false, self),
        };
        let (name, pool) = match &function.kind {
            TermKind::Function(name, pool) => (&name[..], &pool[..]),
            _ => ("", &[][..]),
        };
        pool.iter().map(move |arguments| AspAtom { node: self, is_negative, name, arguments })
    }
}

/// Parses the integer at `range` in `text`. Fails beyond 32 bits, where clingo would overflow
/// silently.
pub(super) fn parse_integer(text: &str, range: Range<usize>) -> Result<Term, SyntaxError> {
    let literal = &text[range.clone()];
    let (digits, radix) = match literal.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ => (literal, 10),
    };
    let max_magnitude = i32::MAX as u32 + u32::from(text[..range.start].ends_with('-'));
    match u32::from_str_radix(digits, radix) {
        Ok(number) if number <= max_magnitude => Ok(Term::Number(number as i32)),
        _ => Err(SyntaxError::new(range, format!("the integer {literal} does not fit in 32 bits"))
            .with_help("to use it as a value, put it in double quotes")),
    }
}

/// Removes the quotes and escapes from `quoted`. A backslash that starts no escape is kept.
pub(super) fn unquote_string(quoted: &str) -> String {
    let mut text = String::with_capacity(quoted.len());
    let mut characters = quoted[1..quoted.len() - 1].chars().peekable();
    while let Some(character) = characters.next() {
        let escaped =
            characters.next_if(|&escaped| character == '\\' && "\\'\"n".contains(escaped));
        match escaped {
            Some('n') => text.push('\n'),
            Some(escaped) => text.push(escaped),
            None if character == '\r' && characters.peek() == Some(&'\n') => {}
            None => text.push(character),
        }
    }
    text
}
