//! Reads PICT models: parameters, sub-models and constraints, in any order.

mod constraints;
mod declarations;
mod ordering;
mod parameter;
mod results;
mod statements;

use std::sync::Arc;

use itertools::Itertools;

use self::constraints::{PictConstraint, build_unknown_values_error};
use self::parameter::PictParameters;
use self::statements::PictStatement;
use super::options::ImportOptions;
use super::parameter::ParameterGroup;
use super::parameter_model::ParameterModel;
use super::source_slice::SourceSlice;
use crate::base::error::Result;
use crate::base::source::Source;
use crate::frontend::expand::ProgramBuilder;
use crate::frontend::expr::{self, ExprDialect};

pub fn read_pict_model(
    source: &Arc<Source>,
    options: ImportOptions,
    builder: &mut ProgramBuilder,
) -> Result<()> {
    let statements = statements::split_statements(source)?;
    let declarations = statements.iter().filter_map(|statement| match *statement {
        PictStatement::Parameter { name, values } => Some((name, values)),
        _ => None,
    });
    let all_names = declarations.clone().map(|(name, _)| name.text).collect_vec();
    let (mut model, mut parameters) = (ParameterModel::default(), PictParameters::new());
    for (name, values) in declarations {
        declarations::declare_parameter(&mut model, &mut parameters, name, values, &all_names)?;
    }

    let (mut unknown_values, mut result_constraints) = (Vec::new(), Vec::new());
    for statement in statements {
        match statement {
            PictStatement::Parameter { .. } => {}
            PictStatement::SubModel(line) => {
                let group = parse_sub_model(&model, &parameters, line)?;
                model.groups.push(group);
            }
            PictStatement::Constraint { code, span } => {
                let constraint = PictConstraint {
                    expr: expr::parse_dialect_expr(ExprDialect::Pict, &code, &span)?,
                    span,
                };
                let wire = constraint.translate_constraint(
                    &parameters,
                    &mut model.circuit,
                    &mut unknown_values,
                )?;
                if constraint.find_result_indices(&parameters).is_empty() {
                    model.add_constraint(wire, constraint.span);
                } else {
                    result_constraints.push((constraint, wire));
                }
            }
        }
    }
    unknown_values.retain(|unknown| !options.allow_unknown_values || unknown.is_type_mismatch);
    if !unknown_values.is_empty() {
        return Err(build_unknown_values_error(&unknown_values));
    }
    results::define_results(&mut model, parameters, &result_constraints)?;
    model.add_to(builder, source)
}

/// Parses `{ name, name } @ strength`.
fn parse_sub_model(
    model: &ParameterModel,
    parameters: &PictParameters,
    line: SourceSlice<'_>,
) -> Result<ParameterGroup> {
    let Some((names, suffix)) = line.with_text(&line.text[1..]).split_once('}') else {
        return Err(line.build_error("this sub-model has no closing `}`"));
    };
    let strength = match suffix.text.strip_prefix('@') {
        Some(strength) => Some(suffix.with_text(strength).parse_strength()?),
        None if suffix.text.is_empty() => None,
        None => return Err(suffix.build_error("only `@` and a strength may follow a sub-model")),
    };
    let find_index = |name: SourceSlice<'_>| {
        let index = parameters.get_index_of(&name.text.to_uppercase());
        index.ok_or_else(|| model.build_unknown_parameter_error(name))
    };
    let parameter_indices = names.split(',').map(find_index).try_collect()?;
    Ok(ParameterGroup { parameter_indices, strength, span: line.to_span() })
}
