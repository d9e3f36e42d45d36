//! Checks the names, values and types in a program's expressions against its declarations.

use super::declared_options::DeclaredOptions;
use crate::base::circuit::Circuit;
use crate::base::error::Result;
use crate::frontend::program::Program;
use crate::grounding::asp::Grounding;

pub fn check_expressions(program: &Program, grounding: &Grounding) -> Result<()> {
    if program.expressions.is_empty() {
        return Ok(());
    }
    let mut circuit = Circuit::default();
    let domains = DeclaredOptions::collect(grounding).to_domains(program, grounding, &mut circuit);
    program
        .expressions
        .iter()
        .try_for_each(|expr| domains.translate_expr(expr, &mut circuit).map(drop))
}
