//! The ASP facts of an imported graph.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::source::{Source, Span};
use crate::base::term::Term;
use crate::frontend::expand;
use crate::frontend::program::{Origin, Program, ProgramStatement, Signature};

/// The facts of a DOT or GraphWalker graph, each with its span in the imported file.
#[derive(Default)]
pub struct GraphFacts {
    pub statements: Vec<ProgramStatement>,
}

impl GraphFacts {
    /// Builds the model that covers each sequence of `strength` adjacent edges (default: 1).
    pub fn into_model(self, source: &Arc<Source>, strength: Option<usize>) -> Result<Program> {
        let criterion = format!("## graphs.graphs.edges $<t: {}>$ ##", strength.unwrap_or(1));
        let mut program = expand::compile_standalone(&criterion)?;
        let statement_origins =
            program.statements.iter_mut().map(|statement| &mut statement.origin);
        for origin in statement_origins
            .chain(program.criteria.iter_mut().map(|criterion| &mut criterion.origin))
            .flatten()
        {
            *origin = Origin::from(source.create_span(0..0));
        }
        program.statements.extend(self.statements);
        Ok(program)
    }

    pub fn add_fact(
        &mut self,
        predicate: &str,
        arguments: impl IntoIterator<Item = Term>,
        span: &Span,
    ) {
        let fact = Term::function(predicate, arguments);
        let defines = vec![Signature::new(predicate, fact.arguments().len())];
        self.statements.push(ProgramStatement {
            text: format!("{fact}."),
            origin: Some(span.clone().into()),
            defines,
            ..ProgramStatement::default()
        });
    }
}
