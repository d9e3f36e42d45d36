//! Translates PICT constraints into a Boolean circuit.

use itertools::Itertools;
use miette::Diagnostic;

use super::ordering::{ValueOrdering, is_same_number};
use super::parameter::{PictParameter, PictParameters, is_result_name, parse_number};
use crate::base::circuit::{Circuit, Lit};
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::frontend::expr::{self, Comparison, Expr, ExprId, ExprKind};

pub struct PictConstraint {
    pub expr: Expr,
    pub span: Span,
}

/// A literal or `LIKE` pattern that matches no value of its parameter.
pub struct UnknownValue {
    message: String,
    suggestion: Option<String>,
    span: Span,
    /// Whether text is compared with a numeric parameter, which PICT also rejects.
    pub is_type_mismatch: bool,
}

impl PictConstraint {
    /// Returns the wire that is true when the constraint holds. An unknown value equals no value
    /// of its parameter, and is appended to `unknown_values`.
    pub fn translate_constraint(
        &self,
        parameters: &PictParameters,
        circuit: &mut Circuit,
        unknown_values: &mut Vec<UnknownValue>,
    ) -> Result<Lit> {
        let mut translator = TermTranslator { expr: &self.expr, parameters, unknown_values };
        let wires = expr::build_condition_wires(&self.expr, circuit, |id, circuit, _| {
            translator.translate_term(id, circuit)
        });
        Ok(wires?.get_root_wire())
    }

    /// Returns the indices of the result parameters that the constraint refers to.
    pub fn find_result_indices(&self, parameters: &PictParameters) -> Vec<usize> {
        let names = self.expr.iter_ids().filter_map(|id| match self.expr.get_kind(id) {
            ExprKind::Name(name) | ExprKind::Word(name) => Some(name.trim()),
            _ => None,
        });
        let result_names = names.filter(|name| is_result_name(name));
        result_names.filter_map(|name| parameters.get_index_of(&name.to_uppercase())).collect()
    }
}

/// Returns one error that locates all `unknown_values`.
pub fn build_unknown_values_error(unknown_values: &[UnknownValue]) -> Error {
    let message = match unknown_values {
        [only] => only.message.clone(),
        _ => format!("the constraints refer to {} unknown values", unknown_values.len()),
    };
    let error = unknown_values.iter().fold(Error::new(message), |error, unknown| {
        let description = (unknown_values.len() > 1).then_some(&unknown.message);
        let label = description.into_iter().chain(&unknown.suggestion).join("; ");
        error.with_label(&unknown.span, if label.is_empty() { "here" } else { &label })
    });
    if unknown_values.iter().all(|unknown| unknown.is_type_mismatch) {
        return error;
    }
    error.help("with `--allow-unknown-values`, an unknown value matches nothing, as in PICT")
}

struct TermTranslator<'a> {
    expr: &'a Expr,
    parameters: &'a PictParameters,
    unknown_values: &'a mut Vec<UnknownValue>,
}

impl<'a> TermTranslator<'a> {
    fn translate_term(&mut self, id: ExprId, circuit: &mut Circuit) -> Result<Lit> {
        match self.expr.get_kind(id) {
            &ExprKind::Compare(comparison, left, right) => {
                let parameter = self.get_operand_parameter(left)?;
                if matches!(self.expr.get_kind(right), ExprKind::Name(_)) {
                    let other = self.get_operand_parameter(right)?;
                    self.compare_parameters(id, comparison, parameter, other, circuit)
                } else if comparison.is_ordering() {
                    self.compare_with_literal(id, comparison, parameter, right, circuit)
                } else {
                    let wires = self.match_literal(parameter, right)?;
                    Ok(circuit.add_or(wires).with_polarity(comparison == Comparison::Equal))
                }
            }
            ExprKind::In(operand, items) => {
                let parameter = self.get_operand_parameter(*operand)?;
                let wires = items.iter().map(|&item| self.match_literal(parameter, item));
                Ok(circuit.add_or(wires.flatten_ok().collect::<Result<Vec<_>>>()?))
            }
            ExprKind::Call(name, arguments) => match (name.to_lowercase().as_str(), &arguments[..])
            {
                ("like", &[operand, pattern]) => {
                    Ok(circuit.add_or(self.match_pattern(operand, pattern)?))
                }
                (name @ ("isnegative" | "ispositive"), [] | [_]) => {
                    let parameters = match arguments.first() {
                        Some(&argument) => vec![self.get_named_parameter(argument)?],
                        None => self
                            .parameters
                            .values()
                            .filter(|parameter| !parameter.is_result())
                            .collect(),
                    };
                    let negative_wires = parameters
                        .iter()
                        .flat_map(|parameter| parameter.filter_wires(|value| value.is_negative));
                    Ok(circuit.add_or(negative_wires).with_polarity(name == "isnegative"))
                }
                _ => Err(self
                    .expr
                    .build_error(id, format!("the function `{name}` is not supported"))),
            },
            _ => {
                Err(self.expr.build_error(id, "expected a comparison, as in `[Size] = \"small\"`"))
            }
        }
    }

    /// Returns the wires of the values that equal the literal `id`. The literal 3.10 matches
    /// the value 3.1 only if there is no value 3.10, and a quoted number prefers its exact spelling.
    fn match_literal(&mut self, parameter: &PictParameter, id: ExprId) -> Result<Vec<Lit>> {
        let literal = self.get_literal(id)?;
        let (mut wires, number) = (parameter.find_wires(literal), parse_number(literal));
        if parameter.is_numeric && !matches!(self.expr.get_kind(id), ExprKind::Text(_)) {
            wires.extend(parameter.filter_wires(|value| is_same_number(&value.names[0], literal)));
        }
        if wires.is_empty() && parameter.is_numeric {
            wires = parameter.filter_wires(|value| parse_number(&value.names[0]) == number);
        }
        if wires.is_empty() {
            let unprefixed = literal.trim_start_matches('~');
            let suggestion = if parameter.find_wires(unprefixed).is_empty() {
                let error = Error::new("").with_suggestion(literal, parameter.iter_primary_names());
                Diagnostic::help(&error).map(|help| help.to_string())
            } else {
                Some(format!("write `{unprefixed}`, without the `~`"))
            };
            self.unknown_values.push(UnknownValue {
                message: format!("`{literal}` is not a value of `{}`", parameter.name),
                suggestion,
                span: self.expr.get_span(id),
                is_type_mismatch: number.is_none() && parameter.is_numeric,
            });
        }
        Ok(wires)
    }

    /// Returns the wires of the values whose primary name matches the pattern `id` or, if there
    /// are none, of the values with an alias that does.
    fn match_pattern(&mut self, operand: ExprId, id: ExprId) -> Result<Vec<Lit>> {
        let (parameter, literal) = (self.get_operand_parameter(operand)?, self.get_literal(id)?);
        let pattern = wildmatch::WildMatch::new(&literal.to_uppercase());
        let is_match = |name: &String| pattern.matches(&name.to_uppercase());
        let mut wires = parameter.filter_wires(|value| is_match(&value.names[0]));
        if wires.is_empty() {
            wires = parameter.filter_wires(|value| value.names.iter().any(is_match));
        }
        if wires.is_empty() {
            self.unknown_values.push(UnknownValue {
                message: format!("`{literal}` matches no value of `{}`", parameter.name),
                suggestion: None,
                span: self.expr.get_span(id),
                is_type_mismatch: parameter.is_numeric,
            });
        }
        Ok(wires)
    }

    fn compare_with_literal(
        &self,
        id: ExprId,
        comparison: Comparison,
        parameter: &PictParameter,
        literal_id: ExprId,
        circuit: &mut Circuit,
    ) -> Result<Lit> {
        let literal = self.get_literal(literal_id)?;
        let is_number = !matches!(self.expr.get_kind(literal_id), ExprKind::Text(_));
        if is_number != parameter.is_numeric {
            return Err(self.build_type_error(id, &[parameter]));
        }
        let ordering = ValueOrdering::new(&[parameter]);
        let wires = self.select_wires(id, parameter, |name| {
            ordering.evaluate_comparison(comparison, name, literal)
        });
        Ok(circuit.add_or(wires?))
    }

    fn compare_parameters(
        &self,
        id: ExprId,
        comparison: Comparison,
        left: &PictParameter,
        right: &PictParameter,
        circuit: &mut Circuit,
    ) -> Result<Lit> {
        if left.name == right.name {
            return Err(self
                .expr
                .build_error(id, format!("`{}` is compared with itself", left.name)));
        } else if comparison.is_ordering() && left.is_numeric != right.is_numeric {
            return Err(self.build_type_error(id, &[left, right]));
        }
        let ordering = ValueOrdering::new(&[left, right]);
        // `<>` is encoded as the negation of `=`, which has far fewer satisfying pairs.
        let encoded = if comparison.is_ordering() { comparison } else { Comparison::Equal };
        let mut disjuncts = Vec::new();
        for (left_name, &left_wire) in left.iter_primary_names().zip(&left.wires) {
            let right_wires = self.select_wires(id, right, |name| {
                ordering.evaluate_comparison(encoded, left_name, name)
            });
            let right_wire = circuit.add_or(right_wires?);
            disjuncts.push(circuit.add_and([left_wire, right_wire]));
        }
        Ok(circuit.add_or(disjuncts).with_polarity(encoded == comparison))
    }

    /// Returns the wires of the values whose primary name satisfies `predicate`, and locates an
    /// error from `predicate` at the term `id`.
    fn select_wires(
        &self,
        id: ExprId,
        parameter: &PictParameter,
        predicate: impl Fn(&str) -> Result<bool>,
    ) -> Result<Vec<Lit>> {
        let mut wires = Vec::new();
        for (name, &wire) in parameter.iter_primary_names().zip(&parameter.wires) {
            let is_selected = predicate(name)
                .map_err(|error| error.with_label(&self.expr.get_span(id), "here"))?;
            wires.extend(is_selected.then_some(wire));
        }
        Ok(wires)
    }

    fn build_type_error(&self, id: ExprId, parameters: &[&PictParameter]) -> Error {
        let error = self.expr.build_error(id, "a number cannot be ordered against text");
        let text_value = parameters.iter().find_map(|parameter| {
            let value = parameter.iter_primary_names().find(|name| parse_number(name).is_none())?;
            Some((&parameter.name, value))
        });
        error.help(match text_value {
            Some((name, value)) => {
                format!("`{name}` is text, since `{value}` is not a number; use IN")
            }
            None => "write the number without quotes".to_owned(),
        })
    }

    fn get_operand_parameter(&self, id: ExprId) -> Result<&'a PictParameter> {
        match self.expr.get_kind(id) {
            ExprKind::Name(_) => self.get_named_parameter(id),
            _ => Err(self.build_operand_error(id, "expected a parameter in square brackets")),
        }
    }

    fn get_named_parameter(&self, id: ExprId) -> Result<&'a PictParameter> {
        let name = self.expr.get_spelling(id).unwrap_or(self.expr.get_text(id)).trim();
        self.parameters.get(&name.to_uppercase()).ok_or_else(|| {
            let error = self.expr.build_error(id, format!("unknown parameter `{name}`"));
            error.with_suggestion(name, self.parameters.values().map(|parameter| &parameter.name))
        })
    }

    fn get_literal(&self, id: ExprId) -> Result<&'a str> {
        match self.expr.get_kind(id) {
            ExprKind::Text(text) => Ok(text),
            ExprKind::Word(word) if parse_number(word).is_some() => Ok(word),
            ExprKind::Number(_) => Ok(self.expr.get_text(id)),
            _ => Err(self.build_operand_error(id, "expected a number, or text in double quotes")),
        }
    }

    fn build_operand_error(&self, id: ExprId, default_message: &str) -> Error {
        let is_arithmetic =
            matches!(self.expr.get_kind(id), ExprKind::Arithmetic(..) | ExprKind::Negate(_));
        let message = if is_arithmetic {
            "PICT constraints do not support arithmetic"
        } else {
            default_message
        };
        self.expr.build_error(id, message)
    }
}
