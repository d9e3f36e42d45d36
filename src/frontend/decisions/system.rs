//! Reads a decision system: variables, and decisions that may nest or list their outcomes.

use std::sync::Arc;

use itertools::Itertools;
use minijinja::Value;
use minijinja::value::ValueKind;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::outcomes::{
    CoverageKind, DecisionEvaluation, DecisionNode, OutcomeTable, build_branch_term,
};
use crate::base::circuit::Lit;
use crate::base::error::{Error, Result};
use crate::base::json::{self, SpannedString};
use crate::base::source::{Source, Span};
use crate::base::term::Term;
use crate::frontend::expand::{self, FileArgument, TemplateCall};
use crate::frontend::expr::{self, ConditionWires, Expr, ExprKind};

/// Implements the template function `decision_system(file or map)`.
pub fn load_decision_system(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (argument,): (Value,) = expand::unpack_arguments(values)?;
    let file = argument.downcast_object_ref::<FileArgument>().map(|file| Arc::clone(&file.source));
    let is_file = file.is_some();
    let source = file.unwrap_or_else(|| {
        Source::new(
            "",
            argument.as_str().map_or_else(|| to_json(&argument).to_string(), str::to_owned),
        )
    });
    let system = json::parse_json(&source, 0, "invalid decision system")
        .map_err(|error| if is_file { error } else { Error::new(error.to_string()) })?;
    DecisionSystemReader::new(call, is_file.then_some(&source)).read_system(&system)?;
    Ok(Value::from_safe_string(String::new()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `variables` and `decisions`")]
struct DecisionSystem<'a> {
    #[serde(default, rename = "name")]
    _name: Option<String>,
    #[serde(default, borrow)]
    variables: Vec<DecisionVariable<'a>>,
    decisions: Vec<DecisionDeclaration<'a>>,
}

enum DecisionVariable<'a> {
    Boolean(SpannedString<'a>),
    Enumerated(EnumeratedVariable<'a>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a name, or an object with `name` and a list of `values`")]
struct EnumeratedVariable<'a> {
    #[serde(borrow)]
    name: SpannedString<'a>,
    /// The raw JSON text of each value, so that `3.10` stays distinct from `3.1`.
    values: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `decision` or `outcomes`")]
struct DecisionDeclaration<'a> {
    #[serde(borrow)]
    id: Option<SpannedString<'a>>,
    decision: Option<SpannedString<'a>>,
    outcomes: Option<Vec<SpannedString<'a>>>,
    #[serde(default)]
    then: Vec<DecisionDeclaration<'a>>,
    #[serde(default, rename = "else")]
    else_decisions: Vec<DecisionDeclaration<'a>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for DecisionVariable<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?;
        if raw.get().starts_with('"') {
            json::parse_raw_value(raw).map(Self::Boolean)
        } else {
            json::parse_raw_value(raw).map(Self::Enumerated)
        }
    }
}

struct DecisionSystemReader<'a> {
    call: &'a mut TemplateCall,
    source: Option<&'a Arc<Source>>,
    outcomes: OutcomeTable,
    unused_numbers: std::ops::RangeFrom<i32>,
}

impl<'a> DecisionSystemReader<'a> {
    fn new(call: &'a mut TemplateCall, source: Option<&'a Arc<Source>>) -> Self {
        Self { call, source, outcomes: OutcomeTable::default(), unused_numbers: 1.. }
    }

    fn read_system(mut self, system: &DecisionSystem<'_>) -> Result<()> {
        if system.decisions.is_empty() {
            return Err(Error::new("`decisions` is empty; expected at least one decision"));
        }
        system.variables.iter().try_for_each(|variable| self.add_variable(variable))?;
        system
            .decisions
            .iter()
            .try_for_each(|decision| self.add_decision(decision, None, Lit::TRUE))?;
        self.outcomes.write_rules(None, &mut self.call.builder, &self.call.origin)
    }

    fn add_variable(&mut self, variable: &DecisionVariable<'_>) -> Result<()> {
        let (name, values) = match variable {
            DecisionVariable::Boolean(name) => (name, vec!["true", "false"]),
            DecisionVariable::Enumerated(EnumeratedVariable { name, values }) => {
                (name, values.iter().map(|value| value.get()).collect())
            }
        };
        let span = self.get_span(name);
        let parse_value = |raw_text: &str| {
            match serde_json::from_str(raw_text) {
            Ok(Json::String(text)) if !text.is_empty() && !text.contains('\0') => {
                Ok(Term::from_text(&text))
            }
            Ok(Json::Bool(_) | Json::Number(_)) => Ok(Term::from_text(raw_text)),
            _ => Err(Error::new(format!("invalid value `{raw_text}` for variable `{}`; expected a non-empty string, a number or a Boolean", name.value)).with_label(&span, "declared here")),
        }
        };
        let values: Vec<Term> = values.into_iter().map(parse_value).try_collect()?;
        self.call.builder.declare_option(&Term::from_text(&name.value), &values, span.into())
    }

    fn add_decision(
        &mut self,
        decision: &DecisionDeclaration<'_>,
        outer_parameter: Option<&Term>,
        reached: Lit,
    ) -> Result<()> {
        let name = self.assign_name(decision)?;
        let parameter = outer_parameter.unwrap_or(&name);
        let is_flat = decision.then.is_empty() && decision.else_decisions.is_empty();
        match (&decision.decision, &decision.outcomes) {
            (Some(text), None) => {
                let (expr, wires) = self.lower_expression(text)?;
                let circuit = &mut self.call.builder.lowering.circuit;
                let evaluation = DecisionEvaluation {
                    parameter,
                    name: &name,
                    reached: reached.into(),
                    root: expr.get_root(),
                    get_node: &|id| get_decision_node(&expr, id),
                    get_truth: &|id| wires.get_wire(id).into(),
                };
                self.outcomes.add_conditions(&evaluation, circuit);
                let [true_branch, false_branch] = [true, false].map(|value| {
                    circuit.add_and([reached, wires.get_root_wire().with_polarity(value)])
                });
                if decision.id.is_some() && matches!(name, Term::Function(..)) {
                    let rule = format!(
                        "{name} :- {}.",
                        self.call.builder.lowering.define_atom(true_branch)
                    );
                    self.call.builder.add_asp(&rule, expr.get_span(expr.get_root()).into())?;
                }
                for (value, wire, nested) in [
                    (true, true_branch, &decision.then),
                    (false, false_branch, &decision.else_decisions),
                ] {
                    let kinds = [CoverageKind::Block, CoverageKind::Decision];
                    self.outcomes.add_outcome(
                        &kinds,
                        parameter,
                        build_branch_term(&name, value),
                        wire.into(),
                    );
                    nested
                        .iter()
                        .try_for_each(|child| self.add_decision(child, Some(parameter), wire))?;
                }
                Ok(())
            }
            (None, Some(outcome_texts)) if is_flat && !outcome_texts.is_empty() => {
                outcome_texts.iter().try_for_each(|text| {
                    let holds = self.lower_expression(text)?.1.get_root_wire();
                    let wire = self.call.builder.lowering.circuit.add_and([reached, holds]);
                    let outcome =
                        Term::function("outcome", [name.clone(), Term::String(text.value.clone())]);
                    self.outcomes.add_outcome(&CoverageKind::ALL, parameter, outcome, wire.into());
                    Ok(())
                })
            }
            _ => {
                let error = Error::new(format!(
                    "decision `{}` needs either `decision`, with optional `then` and `else`, or a list of `outcomes`",
                    name.text()
                ));
                let location = decision.id.iter().chain(&decision.decision).next();
                Err(location
                    .into_iter()
                    .fold(error, |error, text| error.with_label(&self.get_span(text), "here")))
            }
        }
    }

    /// Returns the `id` of `decision`, or else the next unused `d(N)`, which cannot equal any `id`.
    fn assign_name(&mut self, decision: &DecisionDeclaration<'_>) -> Result<Term> {
        let Some(id) = &decision.id else {
            let builder = &mut self.call.builder;
            let number = self
                .unused_numbers
                .find(|number| builder.is_first_use(format!("decision number {number}")));
            return Ok(Term::function("d", [Term::Number(number.unwrap_or_default())]));
        };
        if !self.call.builder.is_first_use(format!("decision id {}", id.value)) {
            let error = Error::new(format!("duplicate decision id `{}`", id.value));
            return Err(error.with_label(&self.get_span(id), "used again here"));
        }
        Ok(Term::from_text(&id.value))
    }

    fn lower_expression(&mut self, text: &SpannedString<'_>) -> Result<(Expr, ConditionWires)> {
        let expr = expr::parse_expr(&text.value, &self.get_span(text))?;
        let wires = self.call.builder.lowering.lower_conditions(&expr)?;
        self.call.builder.program.expressions.push(expr.clone());
        Ok((expr, wires))
    }

    fn get_span(&self, text: &SpannedString<'_>) -> Span {
        self.source.map_or_else(
            || self.call.origin.narrow_to_word(&text.value).span,
            |file| text.get_span(file),
        )
    }
}

fn get_decision_node(expr: &Expr, id: usize) -> DecisionNode {
    match (expr.get_kind(id), expr.as_connective(id)) {
        (&ExprKind::Not(operand), _) => DecisionNode::Not(operand),
        (_, Some((connective, left, right))) => DecisionNode::Connective(connective, left, right),
        _ if expr.as_boolean_literal(id).is_some() => DecisionNode::Constant,
        _ => DecisionNode::Condition(expr.format_single_line(id)),
    }
}

/// Converts a directive argument to JSON.
fn to_json(value: &Value) -> Json {
    let iter_items = || value.try_iter().into_iter().flatten();
    match value.kind() {
        ValueKind::Seq => iter_items().map(|item| to_json(&item)).collect(),
        ValueKind::Map => {
            let build_entry =
                |key: Value| (key.to_string(), to_json(&value.get_item(&key).unwrap_or_default()));
            iter_items().map(build_entry).collect()
        }
        _ => Json::String(value.to_string()),
    }
}
