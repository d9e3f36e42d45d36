//! Loads a matrix as a model, from a YAML file or from the directive `configs.matrix`.

use std::sync::Arc;

use minijinja::Value;

use super::document::find_matrix;
use super::matrix::JobMatrix;
use super::rules::add_matrix;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::yaml::parse_yaml;
use crate::frontend::expand::{DataArgument, ProgramBuilder, TemplateCall, unpack_arguments};

pub fn read_workflow_model(
    source: &Arc<Source>,
    job_name: Option<&str>,
    builder: &mut ProgramBuilder,
) -> Result<()> {
    let matrix = JobMatrix::from_node(find_matrix(&parse_yaml(source)?.root, job_name)?)?;
    add_matrix(builder, &matrix)
}

/// Implements the template function `declare_matrix(matrix)`, whose `matrix` has the type `data`.
pub fn declare_matrix(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let (argument,): (Value,) = unpack_arguments(values)?;
    let DataArgument(node) = argument
        .downcast_object_ref()
        .ok_or_else(|| Error::new("`declare_matrix` needs a parameter of type `data`"))?;
    add_matrix(&mut call.builder, &JobMatrix::from_node(node)?)?;
    Ok(Value::from_safe_string(String::new()))
}
