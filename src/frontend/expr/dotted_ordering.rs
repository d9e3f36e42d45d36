//! Tabulates a `<`, `<=`, `>` or `>=` whose operands include a dotted number.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::dotted::{DottedNumber, NumberOrder, is_dotted_number};
use super::tree::{Expr, ExprId, ExprKind};
use crate::base::circuit::Lit;
use crate::base::error::Result;
use crate::base::limits::ARITHMETIC_PAIRS;
use crate::base::term::Term;

/// A value of an option with the wire that is true when a test selects it, or `None` for a literal.
pub type OperandValue<'a> = Option<(&'a Term, Lit)>;

type NumericValues<'a> = Vec<(DottedNumber, OperandValue<'a>)>;

/// An operand of an ordering, with its values in declaration order.
pub(super) struct OrderingOperand<'a> {
    id: ExprId,
    values: Vec<(String, OperandValue<'a>)>,
}

impl<'a> OrderingOperand<'a> {
    pub fn from_option(id: ExprId, values: impl Iterator<Item = (&'a Term, &'a Lit)>) -> Self {
        let values = values.map(|(value, &wire)| (value.text(), Some((value, wire))));
        Self { id, values: values.collect() }
    }

    /// Returns `None` unless node `id` is a number.
    pub fn from_literal(expr: &Expr, id: ExprId) -> Option<Self> {
        let text = match expr.get_kind(id) {
            ExprKind::Number(number) => number.to_string(),
            ExprKind::Negate(inner) => format!("-{}", expr.get_spelling(*inner)?),
            _ => expr.get_spelling(id)?.to_owned(),
        };
        DottedNumber::parse(&text).map(|_| Self { id, values: vec![(text, None)] })
    }

    pub fn has_dotted_number(&self) -> bool {
        self.values.iter().any(|(text, _)| is_dotted_number(text))
    }

    /// Returns the numeric values, and the order in which the valid ones are listed.
    fn parse_numbers(
        &self,
        expr: &Expr,
        invalid_wires: &FxHashSet<Lit>,
    ) -> Result<(NumericValues<'a>, Option<NumberOrder>)> {
        let is_valid =
            |value: OperandValue| value.is_none_or(|(_, wire)| !invalid_wires.contains(&wire));
        let mut numbers = Vec::new();
        for (text, value) in &self.values {
            match DottedNumber::parse(text) {
                Some(number) => numbers.push((number, *value)),
                None if !is_valid(*value) => {}
                None => {
                    let name = expr.get_text(self.id);
                    let message = format!("`{name}` can be `{text}`, which is not a number");
                    let help = "only numbers have an order; name the values with `in {...}`";
                    return Err(expr.build_error(self.id, message).help(help));
                }
            }
        }
        let listed = numbers.iter().filter(|(_, value)| is_valid(*value)).map(|(number, _)| number);
        let order = NumberOrder::infer_order(&listed.collect_vec());
        Ok((numbers, order))
    }
}

impl Expr {
    /// Returns whether some word or string of the expression is a dotted number.
    pub fn has_dotted_literal(&self) -> bool {
        self.iter_ids().filter_map(|id| self.get_spelling(id)).any(is_dotted_number)
    }
}

/// Returns the pairs of values of `operands` that satisfy the comparison at node `id`.
pub(super) fn list_satisfying_pairs<'a>(
    expr: &Expr,
    id: ExprId,
    operands: &[OrderingOperand<'a>; 2],
    invalid_wires: &FxHashSet<Lit>,
) -> Result<Vec<[OperandValue<'a>; 2]>> {
    let &ExprKind::Compare(comparison, ..) = expr.get_kind(id) else {
        unreachable!("the operands are those of a comparison");
    };
    let (left, left_order) = operands[0].parse_numbers(expr, invalid_wires)?;
    let (right, right_order) = operands[1].parse_numbers(expr, invalid_wires)?;
    if left.len() * right.len() > ARITHMETIC_PAIRS.get() {
        let message =
            format!("this comparison exceeds the limit of {ARITHMETIC_PAIRS} pairs of values");
        return Err(ARITHMETIC_PAIRS.build_error(message).with_label(&expr.get_span(id), "here"));
    }
    let order = [left_order, right_order].into_iter().flatten().all_equal_value().ok();
    let mut pairs = Vec::new();
    for ((x, x_value), (y, y_value)) in left.iter().cartesian_product(&right) {
        let result = x.evaluate_comparison(comparison, y, order);
        if result.map_err(|error| error.with_label(&expr.get_span(id), "here"))? {
            pairs.push([*x_value, *y_value]);
        }
    }
    Ok(pairs)
}
