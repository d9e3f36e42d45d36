//! Translates comparisons into circuits when the options and their values are known.
//!
//! Importers build their constraints with it, and the grounding stage type-checks a model's
//! expressions with it.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::dotted_ordering::{OperandValue, OrderingOperand, list_satisfying_pairs};
use super::logic::{ConditionWires, build_condition_wires};
use super::tree::{ArithmeticOperator, Comparison, Expr, ExprId, ExprKind};
use super::words::BOOLEAN_SPELLINGS;
use crate::base::call_context::check_interrupt;
use crate::base::circuit::{Circuit, Lit};
use crate::base::error::ErrorKind;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::term::Term;

/// An option's values, each with the wire that is true when a test selects it.
pub type OptionValueWires = IndexMap<Term, Lit, FxBuildHasher>;

#[derive(Debug, Default)]
pub struct OptionDomains {
    /// The domain of each option, keyed by its name or by its state and name.
    pub options: IndexMap<Vec<Term>, OptionValueWires, FxBuildHasher>,
    /// Whether to follow the imported formats: an undeclared integer is allowed, and Boolean
    /// literals ignore case.
    pub is_lenient: bool,
    /// The wires of the invalid values. Order and arithmetic ignore one that is not a number.
    pub invalid_wires: FxHashSet<Lit>,
}

/// The possible values of an integer operand, each with the wire that is true when it has that
/// value.
type IntegerDomain = BTreeMap<i32, Lit>;

impl OptionDomains {
    /// Returns the wire that is true when `expr` holds. Fails on an undeclared name or value, and
    /// on a type error.
    pub fn translate_expr(&self, expr: &Expr, circuit: &mut Circuit) -> Result<Lit> {
        let translate_condition = |id, circuit: &mut Circuit, wires: &ConditionWires| {
            ComparisonTranslator { domains: self, expr, circuit, wires }.translate_condition(id)
        };
        Ok(build_condition_wires(expr, circuit, translate_condition)?.get_root_wire())
    }

    /// Returns the pairs of operand values that satisfy the ordering comparison at node `id`, or
    /// `None` unless it compares options or literals of which one has a dotted number.
    pub(super) fn list_dotted_pairs(
        &self,
        expr: &Expr,
        id: ExprId,
    ) -> Result<Option<Vec<[OperandValue<'_>; 2]>>> {
        let &ExprKind::Compare(_, left, right) = expr.get_kind(id) else { return Ok(None) };
        let operands = [left, right].map(|id| match self.find_option(expr, id) {
            Some(domain) => Some(OrderingOperand::from_option(id, domain.iter())),
            None => OrderingOperand::from_literal(expr, id),
        });
        match operands {
            [Some(left), Some(right)] if left.has_dotted_number() || right.has_dotted_number() => {
                list_satisfying_pairs(expr, id, &[left, right], &self.invalid_wires).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn find_option(&self, expr: &Expr, id: ExprId) -> Option<&OptionValueWires> {
        expr.list_candidate_options(id).iter().find_map(|option| self.options.get(option))
    }
}

struct ComparisonTranslator<'a> {
    domains: &'a OptionDomains,
    expr: &'a Expr,
    circuit: &'a mut Circuit,
    wires: &'a ConditionWires,
}

impl<'a> ComparisonTranslator<'a> {
    fn translate_condition(&mut self, id: ExprId) -> Result<Lit> {
        if let Some(value) = self.expr.as_boolean_literal(id) {
            return Ok(Lit::TRUE.with_polarity(value));
        }
        match self.expr.get_kind(id) {
            &ExprKind::Compare(comparison, left, right) if comparison.is_ordering() => {
                let Some(pairs) = self.domains.list_dotted_pairs(self.expr, id)? else {
                    return self.translate_ordering(comparison, left, right);
                };
                let get_wire = |value: OperandValue| value.map_or(Lit::TRUE, |(_, wire)| wire);
                Ok(self
                    .build_disjunction_of_pairs(pairs.into_iter().map(|pair| pair.map(get_wire))))
            }
            &ExprKind::Compare(comparison, left, right) => Ok(self
                .translate_equality(left, right)?
                .with_polarity(comparison == Comparison::Equal)),
            ExprKind::In(operand, items) => self.translate_membership(*operand, items),
            _ => self.translate_boolean_option(id),
        }
    }

    fn translate_boolean_option(&mut self, id: ExprId) -> Result<Lit> {
        let text = self.expr.get_text(id);
        match self.find_option(id) {
            Some(domain) => build_boolean_wire(domain, self.circuit).ok_or_else(|| {
                let example = domain.keys().next().map(Term::to_string).unwrap_or_default();
                let error = self.expr.build_error(id, format!("`{text}` is not a Boolean option"));
                error.help(format!("compare it with a value, as in `{text} = {example}`"))
            }),
            None if self.expr.list_candidate_options(id).is_empty() => {
                Err(self.expr.build_error(id, "this is a value, where a condition is needed"))
            }
            None => Err(self.build_unknown_name_error(id)),
        }
    }

    fn translate_equality(&mut self, left: ExprId, right: ExprId) -> Result<Lit> {
        let first = self.find_option(left);
        if let Some(wire) = first.and_then(|domain| self.find_value(domain, right)) {
            return Ok(wire);
        }
        let second = self.find_option(right).filter(|_| !self.expr.is_quoted_value(right));
        if let Some(wire) = second.and_then(|domain| self.find_value(domain, left)) {
            return Ok(wire);
        }
        match (first, second) {
            (Some(first), Some(second)) => {
                self.translate_option_equality(first, second).ok_or_else(|| {
                    let [one, other] = [left, right].map(|id| self.expr.get_text(id));
                    let message =
                        format!("the options `{one}` and `{other}` have no value in common");
                    self.expr
                        .build_error(left, message)
                        .with_label(&self.expr.get_span(right), "and here")
                })
            }
            (Some(domain), None) if self.is_literal(right, domain) => {
                self.translate_missing_value(left, domain, right)
            }
            (None, Some(domain)) if self.is_literal(left, domain) => {
                self.translate_missing_value(right, domain, left)
            }
            _ if self.expr.is_quoted_value(right) => {
                self.evaluate_integers(left)?;
                Err(self.expr.build_error(right, "this is text, where an integer is needed"))
            }
            _ => {
                let (left, right) = (self.evaluate_integers(left)?, self.evaluate_integers(right)?);
                Ok(self.build_disjunction_of_pairs(
                    left.iter().filter_map(|(x, &wire)| Some([wire, *right.get(x)?])),
                ))
            }
        }
    }

    fn translate_option_equality(
        &mut self,
        first: &OptionValueWires,
        second: &OptionValueWires,
    ) -> Option<Lit> {
        let lenient = self.domains.is_lenient;
        if lenient
            && let [Some(a), Some(b)] =
                [first, second].map(|one| build_boolean_wire(one, self.circuit))
        {
            return Some(self.circuit.add_equivalence(a, b));
        }
        let pairs = first.iter().filter_map(|(value, &wire)| Some([wire, *second.get(value)?]));
        let pairs = pairs.collect_vec();
        (lenient || !pairs.is_empty()).then(|| self.build_disjunction_of_pairs(pairs))
    }

    fn translate_membership(&mut self, operand: ExprId, items: &[ExprId]) -> Result<Lit> {
        let mut wires = Vec::new();
        if let Some(domain) = self.find_option(operand) {
            for &item in items {
                let wire = self.find_value(domain, item);
                wires.push(
                    wire.map_or_else(|| self.translate_missing_value(operand, domain, item), Ok)?,
                );
            }
        } else {
            let integers = self.evaluate_integers(operand)?;
            for &item in items {
                let ExprKind::Number(number) = self.expr.get_kind(item) else {
                    return Err(self.expr.build_error(item, "this list can hold only integers"));
                };
                wires.extend(integers.get(number));
            }
        }
        Ok(self.circuit.add_or(wires))
    }

    fn translate_ordering(
        &mut self,
        comparison: Comparison,
        left: ExprId,
        right: ExprId,
    ) -> Result<Lit> {
        let (mut low, mut high) = (self.evaluate_integers(left)?, self.evaluate_integers(right)?);
        if matches!(comparison, Comparison::Greater | Comparison::AtLeast) {
            (low, high) = (high, low);
        }
        let min_difference =
            i64::from(matches!(comparison, Comparison::Less | Comparison::Greater));
        let is_ordered = |x: i32, y: i32| i64::from(x) + min_difference <= i64::from(y);
        if let Ok((&y, &wire)) = high.iter().exactly_one() {
            let below =
                self.circuit.add_or(low.iter().filter(|x| is_ordered(*x.0, y)).map(|x| *x.1));
            return Ok(self.circuit.add_and([below, wire]));
        }
        // In descending order, `above` accumulates the values of `high` that satisfy the
        // comparison, so the cost is linear in the two domain sizes.
        let (mut rest, mut above) = (high.iter().rev().peekable(), Lit::FALSE);
        let mut pairs = Vec::new();
        for (&x, &wire) in low.iter().rev() {
            let new_wires = rest.peeking_take_while(|y| is_ordered(x, *y.0)).map(|y| *y.1);
            above = self.circuit.add_or(new_wires.chain([above]));
            pairs.push([wire, above]);
        }
        Ok(self.build_disjunction_of_pairs(pairs))
    }

    fn evaluate_integers(&mut self, id: ExprId) -> Result<IntegerDomain> {
        let expr = self.expr;
        let is_option = |id| self.find_option(id).is_some();
        let mut stack: Vec<IntegerDomain> = Vec::new();
        for id in expr.list_postfix_nodes(id, is_option) {
            let mut pop_operand = || stack.pop().expect("operands come before their operator");
            let build_constant = |number| IntegerDomain::from([(number, Lit::TRUE)]);
            let integers = match (self.find_option(id), expr.get_kind(id)) {
                (Some(domain), _) => self.convert_to_integers(id, domain)?,
                (_, ExprKind::Number(number)) => build_constant(*number),
                (_, ExprKind::Negate(_)) => self.apply_operator(
                    id,
                    ArithmeticOperator::Subtract,
                    build_constant(0),
                    pop_operand(),
                )?,
                (_, ExprKind::Arithmetic(operator, ..)) => {
                    let right = pop_operand();
                    self.apply_operator(id, *operator, pop_operand(), right)?
                }
                _ if expr.is_condition(id) => {
                    [(0, !self.wires.get_wire(id)), (1, self.wires.get_wire(id))].into()
                }
                _ => return Err(self.build_unknown_name_error(id)),
            };
            stack.push(integers);
        }
        Ok(stack.pop().expect("an operand has a value"))
    }

    fn convert_to_integers(&self, id: ExprId, domain: &OptionValueWires) -> Result<IntegerDomain> {
        let to_integer = |(value, &wire): (&Term, &Lit)| match *value {
            Term::Number(number) if number != i32::MIN => Ok((number, wire)),
            _ => {
                let (name, value) = (self.expr.get_text(id), value.text());
                let message = format!("`{name}` can be `{value}`, which is not an integer");
                let help = "arithmetic needs integers, and order needs numbers; name the values that you mean";
                Err(self.expr.build_error(id, message).help(help))
            }
        };
        let is_operand = |(value, wire): &(&Term, &Lit)| {
            matches!(value, Term::Number(_)) || !self.domains.invalid_wires.contains(wire)
        };
        domain.iter().filter(is_operand).map(to_integer).collect()
    }

    /// Applies `operator` to every pair of values. A division by zero has no value, like an absent
    /// option.
    fn apply_operator(
        &mut self,
        id: ExprId,
        operator: ArithmeticOperator,
        left: IntegerDomain,
        right: IntegerDomain,
    ) -> Result<IntegerDomain> {
        check_interrupt();
        let limit = &limits::ARITHMETIC_PAIRS;
        if left.len() * right.len() > limit.get() {
            let message = format!("this operation passes the limit of {limit} pairs of values");
            let error = self.expr.build_error(id, message).help(limit.format_raise_hint());
            return Err(error.with_kind(ErrorKind::LimitExceeded(limit.name())));
        }
        let mut alternatives: BTreeMap<i32, Vec<[Lit; 2]>> = BTreeMap::new();
        for ((&x, &x_wire), (&y, &y_wire)) in left.iter().cartesian_product(&right) {
            let Some(result) = operator.apply_checked(x.into(), y.into()) else { continue };
            if result.abs() > i32::MAX.into() {
                let message = format!("this can reach {result}, which does not fit in 32 bits");
                return Err(self.expr.build_error(id, message));
            }
            alternatives.entry(result as i32).or_default().push([x_wire, y_wire]);
        }
        if alternatives.is_empty() {
            return Err(self.expr.build_error(id, "this always divides by zero"));
        }
        Ok(alternatives
            .into_iter()
            .map(|(result, pairs)| (result, self.build_disjunction_of_pairs(pairs)))
            .collect())
    }

    fn build_disjunction_of_pairs(&mut self, pairs: impl IntoIterator<Item = [Lit; 2]>) -> Lit {
        let alternatives = pairs.into_iter().map(|pair| self.circuit.add_and(pair)).collect_vec();
        self.circuit.add_or(alternatives)
    }

    fn find_option(&self, id: ExprId) -> Option<&'a OptionValueWires> {
        self.domains.find_option(self.expr, id)
    }

    fn find_value(&self, domain: &OptionValueWires, id: ExprId) -> Option<Lit> {
        let exact = self.expr.list_candidate_values(id).iter().find_map(|value| domain.get(value));
        let find_ignoring_case = || {
            let spelling =
                self.expr.as_boolean_literal(id).filter(|_| self.domains.is_lenient)?.to_string();
            Some(domain.iter().find(|(value, _)| value.text().eq_ignore_ascii_case(&spelling))?.1)
        };
        exact.or_else(find_ignoring_case).copied()
    }

    /// Returns whether node `id`, which is not an option, must be read as a value of `domain`.
    fn is_literal(&self, id: ExprId, domain: &OptionValueWires) -> bool {
        match self.expr.get_kind(id) {
            ExprKind::Arithmetic(..)
                if domain.keys().all(|value| matches!(value, Term::Number(_))) =>
            {
                false
            }
            _ => !self.expr.list_candidate_values(id).is_empty(),
        }
    }

    /// Handles `option = value` where `value` is not in `domain`: false for an integer in lenient
    /// mode, and otherwise an error.
    fn translate_missing_value(
        &self,
        option: ExprId,
        domain: &OptionValueWires,
        value: ExprId,
    ) -> Result<Lit> {
        let is_numeric = domain.keys().all(|value| matches!(value, Term::Number(_)));
        if self.domains.is_lenient
            && is_numeric
            && matches!(self.expr.get_kind(value), ExprKind::Number(_))
        {
            return Ok(Lit::FALSE);
        }
        let (name, spelling) = (self.expr.get_text(option), self.expr.get_spelling(value));
        let spelling = spelling.unwrap_or(self.expr.get_text(value));
        let error =
            self.expr.build_error(value, format!("`{spelling}` is not a value of `{name}`"));
        if domain.contains_key(&Term::String(spelling.to_owned())) {
            return Err(error.help(format!("it was declared as a string: write \"{spelling}\"")));
        }
        let iter_values = || domain.keys().map(Term::text);
        let value_list =
            iter_values().take(12).chain((domain.len() > 12).then(|| "...".into())).join(", ");
        let error = error.help(format!("its values are {value_list}"));
        Err(if is_numeric { error } else { error.with_suggestion(spelling, iter_values()) })
    }

    fn build_unknown_name_error(&self, id: ExprId) -> Error {
        let spelling = self.expr.get_spelling(id).unwrap_or_default();
        if spelling.parse::<f64>().is_ok()
            && spelling.contains(|digit: char| digit.is_ascii_digit())
        {
            let error = self.expr.build_error(id, format!("`{spelling}` is not a 32-bit integer"));
            return error.help(
                "arithmetic needs integers, and order needs numbers; name the values that you mean",
            );
        }
        let error = self.expr.build_error(id, format!("there is no option `{spelling}`"));
        if self.domains.options.contains_key(&[Term::String(spelling.to_owned())][..]) {
            return error.help(format!("it was declared as a string: write \"{spelling}\""));
        }
        let names = self.domains.options.keys().map(|name| name.iter().map(Term::text).join("."));
        // For a mistyped `log-bin`, base the suggestion on the whole hyphenated word and not on
        // `log`.
        let is_enclosing_word =
            |&word_id: &ExprId| self.expr.nodes[word_id].is_hyphenated && word_id > id;
        let start = self.expr.nodes[id].range.start;
        let word_id = self
            .expr
            .iter_ids()
            .filter(is_enclosing_word)
            .find(|&word_id| self.expr.nodes[word_id].range.contains(&start));
        error
            .with_suggestion(word_id.map_or(spelling, |word_id| self.expr.get_text(word_id)), names)
    }
}

/// Returns the wire that is true when a Boolean option is true, or `None` if `domain` is not
/// Boolean.
fn build_boolean_wire(domain: &OptionValueWires, circuit: &mut Circuit) -> Option<Lit> {
    let mut wires = Vec::new();
    for (value, &wire) in domain {
        let is_value = |word: &str| Term::from_text(word) == *value;
        let (true_word, _) = BOOLEAN_SPELLINGS
            .iter()
            .find(|(true_word, false_word)| is_value(true_word) || is_value(false_word))?;
        wires.extend(is_value(true_word).then_some(wire));
    }
    Some(circuit.add_or(wires))
}
