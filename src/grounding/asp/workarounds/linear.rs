//! Converts terms to linear expressions, and collects the edits that hide them from clingo's bound
//! inference: `term ^ 0` has the value of an integer `term`, but is not linear.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ast::{
    AstAttribute, AstBinaryOperator, AstNode, AstType, AstUnaryOperator, ParsedStatement,
};
use super::bounds::{Inequality, VariableId};
use super::edits::TextEdit;

pub type IntegerConstants<'a> = FxHashMap<&'a str, i32>;

/// `constant + sum(coefficient * variable)`. The arithmetic wraps, as clingo's does.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct LinearExpression {
    coefficients: BTreeMap<VariableId, i32>,
    constant: i32,
}

/// A term with one alternative selected from each of its pools.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct UnpooledTerm {
    pub expression: LinearExpression,
    /// The conditions on the auxiliary variables that replace intervals and arithmetic.
    pub inequalities: Vec<Inequality>,
}

pub struct Linearizer<'a> {
    pub statement: &'a ParsedStatement<'a>,
    pub edits: Vec<TextEdit>,
    constants: &'a IntegerConstants<'a>,
    /// Variables and non-linear terms, by `VariableId`. A term that can have a different value at
    /// each occurrence is paired with a unique number, and any other with zero.
    variables: IndexSet<(Option<AstNode>, usize)>,
    /// The number of pools, intervals and anonymous variables so far.
    multivalued_count: usize,
}

impl LinearExpression {
    /// Returns the inequality `self - other >= min_difference`.
    pub fn build_inequality(&self, other: &Self, min_difference: i128) -> Inequality {
        let terms = self.clone().add(&other.clone().multiply_by(-1)).coefficients.into_iter();
        let terms = terms.filter(|&(_, coefficient)| coefficient != 0);
        Inequality {
            coefficients: terms.map(|(variable, factor)| (variable, factor.into())).collect(),
            constant: i128::from(self.constant) - i128::from(other.constant) - min_difference,
        }
    }

    fn from_constant(constant: i32) -> Self {
        Self { constant, ..Self::default() }
    }

    fn from_variable(variable: VariableId) -> Self {
        Self { coefficients: [(variable, 1)].into(), constant: 0 }
    }

    fn as_constant(&self) -> Option<i32> {
        self.coefficients.values().all(|&coefficient| coefficient == 0).then_some(self.constant)
    }

    fn add(mut self, other: &Self) -> Self {
        for (&variable, &coefficient) in &other.coefficients {
            let sum = self.coefficients.entry(variable).or_default();
            *sum = sum.wrapping_add(coefficient);
        }
        Self { constant: self.constant.wrapping_add(other.constant), ..self }
    }

    fn multiply_by(mut self, factor: i32) -> Self {
        self.coefficients.values_mut().for_each(|value| *value = value.wrapping_mul(factor));
        Self { constant: self.constant.wrapping_mul(factor), ..self }
    }

    /// Applies the unary `operator`. Returns `None` if the result is not linear.
    fn apply_unary(self, operator: AstUnaryOperator) -> Option<Self> {
        Some(match operator {
            AstUnaryOperator::Minus => self.multiply_by(-1),
            AstUnaryOperator::Complement => Self::from_constant(!self.as_constant()?),
            AstUnaryOperator::Absolute => Self::from_constant(self.as_constant()?.wrapping_abs()),
        })
    }

    /// Applies the binary `operator`. Returns `None` if the result is not linear, or is undefined.
    fn apply_binary(self, operator: AstBinaryOperator, other: Self) -> Option<Self> {
        use AstBinaryOperator::*;
        Some(match (operator, self.as_constant(), other.as_constant()) {
            (Add, ..) => self.add(&other),
            (Subtract, ..) => self.add(&other.multiply_by(-1)),
            (Multiply, _, Some(factor)) => self.multiply_by(factor),
            (Multiply, factor, None) => other.multiply_by(factor?),
            (Xor, left, right) => Self::from_constant(left? ^ right?),
            (Or, left, right) => Self::from_constant(left? | right?),
            (And, left, right) => Self::from_constant(left? & right?),
            (Divide, left, right) => Self::from_constant(left?.checked_div(right?)?),
            (Remainder, left, right) => Self::from_constant(left?.checked_rem(right?)?),
            (Power, left, right) => Self::from_constant(match u32::try_from(right?) {
                Ok(exponent) => left?.wrapping_pow(exponent),
                Err(_) => left.filter(|&base| base != 0).map(|_| 0)?,
            }),
        })
    }
}

impl<'a> Linearizer<'a> {
    pub fn new(statement: &'a ParsedStatement<'a>, constants: &'a IntegerConstants<'a>) -> Self {
        let (edits, variables) = Default::default();
        Self { statement, edits, constants, variables, multivalued_count: 0 }
    }

    /// Returns the value of `term`, if it is a single integer.
    pub fn evaluate_term(&mut self, term: &AstNode) -> Option<i32> {
        self.linearize_term(term).into_iter().exactly_one().ok()?.expression.as_constant()
    }

    pub fn get_variable_id(&mut self, term: &AstNode) -> VariableId {
        self.variables.insert_full((Some(term.clone()), 0)).0
    }

    pub fn linearize_term(&mut self, term: &AstNode) -> Vec<UnpooledTerm> {
        let previous_count = self.multivalued_count;
        let alternatives = match term.get_type() {
            Some(AstType::Pool) => return self.linearize_pool(term),
            Some(AstType::Interval) => return self.linearize_interval(term),
            Some(AstType::UnaryOperation) => self.linearize_unary(term),
            Some(AstType::BinaryOperation) => self.linearize_binary(term),
            _ => self.linearize_operand(term),
        };
        // An auxiliary variable replaces a term that is not linear.
        let is_multivalued = self.multivalued_count > previous_count;
        let alternatives = alternatives.into_iter().map(|(expression, inequalities)| {
            let expression = expression.unwrap_or_else(|| match is_multivalued {
                true => self.create_variable(),
                false => LinearExpression::from_variable(self.get_variable_id(term)),
            });
            UnpooledTerm { expression, inequalities }
        });
        alternatives.collect()
    }

    /// Returns the inequalities of each way to unpool `terms`, which are not operands of arithmetic.
    pub fn linearize_arguments(&mut self, terms: &[AstNode]) -> Vec<Vec<Inequality>> {
        let mut get_alternatives = |term| {
            let unpooled = self.linearize_term(term).into_iter();
            let alternatives = unpooled.map(|UnpooledTerm { expression, mut inequalities }| {
                // clingo assigns arithmetic to an auxiliary variable, and infers its bounds too.
                if expression.as_constant().is_none() && is_arithmetic(term) {
                    inequalities.push(expression.build_inequality(&self.create_variable(), 0));
                    inequalities.push(self.create_variable().build_inequality(&expression, 0));
                }
                inequalities
            });
            alternatives.unique().collect_vec()
        };
        let alternatives = terms.iter().map(&mut get_alternatives).collect_vec();
        alternatives.into_iter().multi_cartesian_product().map(|lists| lists.concat()).collect()
    }

    fn create_variable(&mut self) -> LinearExpression {
        LinearExpression::from_variable(self.variables.insert_full((None, self.variables.len())).0)
    }

    fn linearize_operand(&mut self, term: &AstNode) -> Vec<PartialTerm> {
        let (text, arguments) = (self.statement.get_text(term), term.get_children());
        self.multivalued_count += usize::from(text == "_");
        let is_symbol = term.get_type() == Some(AstType::SymbolicTerm);
        let value = is_symbol.then(|| term.get_integer().or(self.constants.get(text).copied()));
        let expression = value.flatten().map(LinearExpression::from_constant);
        let alternatives = self.linearize_arguments(&arguments).into_iter();
        alternatives.map(|inequalities| (expression.clone(), inequalities)).collect()
    }

    fn linearize_pool(&mut self, pool: &AstNode) -> Vec<UnpooledTerm> {
        self.multivalued_count += 1;
        let terms = pool.get_list(AstAttribute::Arguments);
        terms.iter().flat_map(|term| self.linearize_term(term)).collect()
    }

    fn linearize_unary(&mut self, term: &AstNode) -> Vec<PartialTerm> {
        let operator = AstUnaryOperator::from_code(term.get_number(AstAttribute::Operator));
        let operands = self.linearize_term(&term.get_child(AstAttribute::Argument)).into_iter();
        let apply = |UnpooledTerm { expression, inequalities }| {
            (operator.and_then(|operator| expression.apply_unary(operator)), inequalities)
        };
        operands.map(apply).collect()
    }

    fn linearize_binary(&mut self, term: &AstNode) -> Vec<PartialTerm> {
        let operator = AstBinaryOperator::from_code(term.get_number(AstAttribute::Operator));
        let left = self.linearize_term(&term.get_child(AstAttribute::Left));
        let right = self.linearize_term(&term.get_child(AstAttribute::Right));
        // With one constant operand the term may bind its variable, as in `p(X + 1)`.
        if has_variables(&left) && has_variables(&right) {
            self.hide_term(term);
        }
        let apply = |(left, right): (UnpooledTerm, UnpooledTerm)| {
            let result = operator
                .and_then(|operator| left.expression.apply_binary(operator, right.expression));
            (result, [left.inequalities, right.inequalities].concat())
        };
        left.into_iter().cartesian_product(right).map(apply).collect()
    }

    fn linearize_interval(&mut self, interval: &AstNode) -> Vec<UnpooledTerm> {
        self.multivalued_count += 1;
        let [lower, upper] = [AstAttribute::Left, AstAttribute::Right].map(|attribute| {
            let end = interval.get_child(attribute);
            let alternatives = self.linearize_term(&end);
            if has_variables(&alternatives) {
                self.hide_term(&end);
            }
            alternatives
        });
        let pairs = lower.iter().cartesian_product(&upper);
        if !has_variables(&lower) && !has_variables(&upper) {
            let ranges = pairs
                .clone()
                .map(|(low, high)| (low.expression.constant, high.expression.constant));
            if ranges.clone().any(|range| split_range(range).len() > 1) {
                // The original becomes a comment, which keeps its line breaks.
                let pool = format!("({}) %* ", ranges.flat_map(split_range).format("; "));
                self.edits.push(TextEdit::new(self.statement.get_range(interval), pool, " *%"));
            }
        }
        let expression = self.create_variable();
        let unpooled = pairs.map(|(lower, upper)| {
            let mut inequalities = [&lower.inequalities[..], &upper.inequalities].concat();
            inequalities.push(expression.build_inequality(&lower.expression, 0));
            inequalities.push(upper.expression.build_inequality(&expression, 0));
            UnpooledTerm { expression: expression.clone(), inequalities }
        });
        unpooled.collect()
    }

    fn hide_term(&mut self, term: &AstNode) {
        self.edits.push(TextEdit::new(self.statement.get_range(term), "((", ")^0)"));
    }
}

/// An `UnpooledTerm` whose expression is `None` if it is not linear.
type PartialTerm = (Option<LinearExpression>, Vec<Inequality>);

/// Returns terms that together have the values `lower..upper`. clingo overflows on an interval
/// whose width exceeds `i32::MAX`, and on one that it enumerates up to `i32::MAX`.
pub fn split_range((lower, upper): (i32, i32)) -> Vec<String> {
    if upper == i32::MAX && lower <= upper {
        [split_range((lower, upper - 1)), vec![upper.to_string()]].concat()
    } else if upper.checked_sub(lower).is_some() {
        vec![format!("{lower}..{upper}")]
    } else if lower < upper {
        vec![format!("{lower}..-1"), format!("0..{upper}")]
    } else {
        vec!["1..0".to_owned(); 2]
    }
}

fn has_variables(alternatives: &[UnpooledTerm]) -> bool {
    alternatives.iter().any(|term| !term.expression.coefficients.is_empty())
}

fn is_arithmetic(term: &AstNode) -> bool {
    match term.get_type() {
        Some(AstType::BinaryOperation) => true,
        Some(AstType::Pool | AstType::UnaryOperation) => {
            term.get_children().iter().any(is_arithmetic)
        }
        _ => false,
    }
}
