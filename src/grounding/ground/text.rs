//! Grounds a program's statements.

use super::messages::StatementLocator;
use super::{check_expressions, declarations, externals, references};
use crate::base::error::Result;
use crate::frontend::program::Program;
use crate::grounding::asp::{self, Grounding};

/// Grounds the statements, and checks that grounding dropped no value or rule.
pub fn ground_program(program: &Program) -> Result<Grounding> {
    let grounding = ground_program_unchecked(program)?;
    StatementLocator::new(program).check_undefined_arithmetic(&grounding.messages)?;
    references::check_references(program, &grounding)?;
    declarations::check_declarations(program, &grounding)?;
    externals::check_externals(program, &grounding)?;
    check_expressions(program, &grounding)?;
    Ok(grounding)
}

/// Grounds the statements and reports only clingo's errors. Use it for a partial or already checked
/// program.
pub fn ground_program_unchecked(program: &Program) -> Result<Grounding> {
    asp::ground_text(&program.format_statements())
        .map_err(|messages| StatementLocator::new(program).build_error(&messages))
}
