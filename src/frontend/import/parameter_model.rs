//! Collects the parameters and constraints of an imported model, and adds them to a program.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::parameter::{ImportedParameter, ImportedValue, ParameterGroup};
use super::source_slice::SourceSlice;
use crate::base::circuit::{Circuit, Lit};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::base::term::Term;
use crate::frontend::expand::{ProgramBuilder, SubModel};
use crate::frontend::expr::{Expr, GateRules, OptionDomains};
use crate::frontend::program::{GroundRule, GroundRules, Origin, SuiteHints};

#[derive(Default)]
pub struct ParameterModel {
    pub circuit: Circuit,
    pub hints: SuiteHints,
    pub groups: Vec<ParameterGroup>,
    parameters: IndexMap<String, ImportedParameter, FxBuildHasher>,
    constraints: Vec<(Lit, Span)>,
}

impl ParameterModel {
    pub fn declare_parameter(
        &mut self,
        name: &str,
        values: Vec<ImportedValue>,
        span: Span,
    ) -> Result<&mut ImportedParameter> {
        let build_error = |message: String| Err(Error::new(message).with_label(&span, "here"));
        if let Some(earlier) = self.parameters.get(name) {
            let error = Error::new(format!("the parameter `{name}` is declared twice"));
            return Err(error
                .with_label(&span, "again here")
                .with_label(&earlier.span, "first here"));
        } else if name.is_empty() {
            return build_error("this parameter has no name".to_owned());
        } else if values.iter().all(|value| value.is_invalid) {
            return build_error(format!("`{name}` needs a value that is not marked as invalid"));
        }
        let mut seen = FxHashSet::default();
        if let Some(duplicate) = values.iter().find(|value| !seen.insert(&value.term)) {
            return build_error(format!(
                "`{name}` has the value `{}` twice",
                duplicate.term.text()
            ));
        }
        let mut wires = values.iter().map(|_| self.circuit.add_input()).collect_vec();
        // With complementary wires, `x = false` and `x != true` are the same condition.
        if let [first, second] = &mut wires[..] {
            *second = !*first;
        }
        let parameter = ImportedParameter {
            name: Term::from_text(name),
            values,
            wires,
            is_excluded_from_tuples: false,
            span,
        };
        Ok(self.parameters.entry(name.to_owned()).or_insert(parameter))
    }

    pub fn get_parameter(&self, index: usize) -> &ImportedParameter {
        &self.parameters[index]
    }

    pub fn exclude_from_tuples(&mut self, index: usize) {
        self.parameters[index].is_excluded_from_tuples = true;
    }

    pub fn find_parameter_index(&self, name: &str) -> Option<usize> {
        self.parameters.get_index_of(name)
    }

    pub fn count_parameters(&self) -> usize {
        self.parameters.len()
    }

    pub fn build_unknown_parameter_error(&self, name: SourceSlice<'_>) -> Error {
        let error = name.build_error(format!("unknown parameter `{}`", name.text));
        error.with_suggestion(name.text, self.parameters.keys())
    }

    pub fn add_constraint(&mut self, wire: Lit, span: Span) {
        self.constraints.push((wire, span));
    }

    /// Adds constraints that refer to parameters and values by their exact declared names.
    pub fn add_expression_constraints(
        &mut self,
        expressions: impl Iterator<Item = Result<(Expr, Span)>>,
    ) -> Result<()> {
        let options =
            self.parameters.values().map(|ImportedParameter { name, values, wires, .. }| {
                let terms = values.iter().map(|value| value.term.clone());
                (vec![name.clone()], terms.zip(wires.iter().copied()).collect())
            });
        let values = self.parameters.values().flat_map(|one| one.values.iter().zip(&one.wires));
        let invalid_wires = values.filter(|(value, _)| value.is_invalid).map(|(_, &wire)| wire);
        let (options, invalid_wires) = (options.collect(), invalid_wires.collect());
        let domains = OptionDomains { options, invalid_wires, is_lenient: true };
        for expression in expressions {
            let (expr, span) = expression?;
            let wire = domains.translate_expr(&expr, &mut self.circuit)?;
            self.add_constraint(wire, span);
        }
        Ok(())
    }

    /// Adds the model to `builder`, which may hold other options and rules.
    pub fn add_to(self, builder: &mut ProgramBuilder, source: &Source) -> Result<()> {
        if self.parameters.values().all(|parameter| parameter.is_excluded_from_tuples) {
            return Err(Error::new(format!("{} declares no input parameter", source.name)));
        }
        for ImportedParameter { name, values, is_excluded_from_tuples, span, .. } in
            self.parameters.values()
        {
            let (terms, origin) =
                (values.iter().map(|value| value.term.clone()), Origin::from(span.clone()));
            builder.declare_closed_option(name, &terms.collect_vec(), origin.clone())?;
            for value in values.iter().filter(|value| value.is_invalid) {
                builder.annotations.mark_invalid(name.clone(), value.term.clone(), origin.clone());
            }
            if *is_excluded_from_tuples {
                builder.annotations.excluded_options.insert(name.clone());
            }
        }
        for ParameterGroup { parameter_indices, strength, span } in &self.groups {
            let names =
                parameter_indices.iter().unique().map(|&index| &self.parameters[index].name);
            let (options, origin) = (names.cloned().collect(), span.clone().into());
            builder.annotations.sub_models.push(SubModel { options, strength: *strength, origin });
        }
        self.add_ground_rules(&mut builder.program.ground_rules);
        builder.program.hints.merge_imported_hints(self.hints);
        Ok(())
    }

    fn add_ground_rules(&self, ground_rules: &mut GroundRules) {
        let mut assignments = FxHashMap::default();
        for parameter in self.parameters.values() {
            for (value, &wire) in parameter.values.iter().zip(&parameter.wires) {
                assignments.insert(wire, (&parameter.name, &value.term));
            }
        }
        let mut atom_numbers = FxHashMap::default();
        let mut get_literal = |wire: Lit| {
            let is_positive = !wire.is_negated() || assignments.contains_key(&wire);
            let atom = wire.with_polarity(is_positive);
            let number = *atom_numbers.entry(atom).or_insert_with(|| {
                let name =
                    assignments.get(&atom).map(|&(name, value)| [name.clone(), value.clone()]);
                ground_rules.atoms.push(name.map(|pair| Term::function("option", pair)));
                ground_rules.atoms.len() as i32
            });
            if is_positive { number } else { -number }
        };
        let mut gate_rules = GateRules::default();
        for (wire, span) in &self.constraints {
            for violation in gate_rules.build_constraint_bodies(&self.circuit, *wire) {
                for (head, body) in gate_rules.define_gates(&self.circuit, &violation) {
                    let head = Some(get_literal(head) as u32);
                    let body = body.into_iter().map(&mut get_literal).collect();
                    ground_rules.rules.push(GroundRule { head, body, span: None });
                }
                let body = violation.into_iter().map(&mut get_literal).collect();
                ground_rules.rules.push(GroundRule { head: None, body, span: Some(span.clone()) });
            }
        }
    }
}

/// Rejects a `count` above the limit, because a range or size of a few bytes could exhaust memory.
pub fn check_value_count(count: usize, span: &Span) -> Result<()> {
    let limit = &limits::IMPORTED_VALUES;
    if count > limit.get() {
        let message = format!("this declares {count} values, which exceeds the limit of {limit}");
        return Err(limit.build_error(message).with_label(span, "here"));
    }
    Ok(())
}
