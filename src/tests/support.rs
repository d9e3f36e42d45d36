//! Helpers that run the stages of model loading on a text.

use crate::api::model::{Expansion, Options};
use crate::frontend::program::Program;
use crate::grounding::ground;
use crate::problem::Problem;

/// Returns the expanded program. The extension of `name` selects the format.
#[track_caller]
pub fn parse_program_named(name: &str, model: &str) -> Program {
    Expansion::parse(name, model, &Options::default()).unwrap().program
}

#[track_caller]
pub fn parse_program(model: &str) -> Program {
    parse_program_named("model.ucit", model)
}

/// Returns the problem of a model without a graph, or `None` if it has no valid test.
#[track_caller]
pub fn build_problem(model: &str) -> Option<Problem> {
    let program = parse_program(model);
    ground::build_problem(&program, ground::ground_program(&program).unwrap()).unwrap()
}
