//! Expands directive calls: renders each template and compiles what it writes.

use std::sync::Arc;

use super::binding::bind_arguments;
use super::builder::ProgramBuilder;
use super::functions::TemplateFunction;
use super::library::{LibraryIndex, TemplateDefinition};
use super::source_context::SourceContext;
use super::template::TemplateRenderer;
use crate::base::call_context::check_interrupt;
use crate::base::error::{Error, Result};
use crate::base::limits::{DIRECTIVE_CALLS, EXPANSION_DEPTH, STACK_LIMIT_HELP};
use crate::base::source::Source;
use crate::frontend::program::{Origin, Program};
use crate::frontend::syntax::{self, ModelItem, StatementKind};

pub struct DirectiveExpander {
    builder: ProgramBuilder,
    libraries: LibraryIndex,
    templates: TemplateRenderer,
    call_count: usize,
}

impl DirectiveExpander {
    pub fn new(
        builder: ProgramBuilder,
        libraries: LibraryIndex,
        functions: &[(&'static str, TemplateFunction)],
    ) -> Self {
        Self { builder, libraries, templates: TemplateRenderer::new(functions), call_count: 0 }
    }

    /// Compiles a statement or a call. `caller` is the definition whose template generated `item`.
    pub fn expand_item(
        &mut self,
        item: &ModelItem,
        context: &SourceContext,
        caller: Option<&TemplateDefinition>,
    ) -> Result<()> {
        match item {
            ModelItem::Call(call) => self.expand_call(call, context, caller),
            ModelItem::Statement(statement)
                if !matches!(
                    statement.kind,
                    StatementKind::Include(_) | StatementKind::Program(_)
                ) =>
            {
                self.builder.add_statement(statement, context)
            }
            _ => {
                let error =
                    Error::new("a template cannot write `#include`, `#program` or a definition");
                Err(context.locate_error(error, &item.range(), "here"))
            }
        }
    }

    pub fn finish(self) -> Result<Program> {
        self.builder.finish()
    }

    fn expand_call(
        &mut self,
        call: &syntax::DirectiveCall,
        context: &SourceContext,
        caller: Option<&TemplateDefinition>,
    ) -> Result<()> {
        let found = self.libraries.find_definition(context.get_text(&call.name), caller)?;
        let definition =
            found.map_err(|error| context.locate_error(error, &call.name, "called here"))?;
        let mut origin =
            context.get_origin(&call.range).expect("only internal text lacks an origin");
        origin.definitions.push(definition.header.clone());
        self.check_call_limits(&definition, &origin)?;

        let variables = bind_arguments(&definition, call, context, &origin, &mut self.builder)?;
        self.builder.ownership.push_call(&definition.full_name, &definition.body);
        let output = self.templates.render(&definition, variables, &origin, &mut self.builder)?;
        let source: Arc<Source> =
            Source::new(format!("<output of {}>", definition.full_name), output);
        let context = SourceContext::TemplateOutput(&source, &origin);
        let items =
            syntax::parse_model(&source).map_err(|error| context.add_expansion_trace(error))?;
        items.iter().try_for_each(|item| self.expand_item(item, &context, Some(&definition)))?;
        self.builder.ownership.pop_call();
        Ok(())
    }

    fn check_call_limits(
        &mut self,
        definition: &TemplateDefinition,
        origin: &Origin,
    ) -> Result<()> {
        check_interrupt();
        self.call_count += 1;
        let error = if origin.definitions.len() > EXPANSION_DEPTH {
            Error::new(format!(
                "directives call each other deeper than the limit of {EXPANSION_DEPTH}"
            ))
            .help(format!(
                "does `{}` call itself unconditionally?\n{STACK_LIMIT_HELP}",
                definition.get_short_name()
            ))
        } else if self.call_count > DIRECTIVE_CALLS.get() {
            DIRECTIVE_CALLS.build_error(format!(
                "the model makes more directive calls than the limit of {DIRECTIVE_CALLS}"
            ))
        } else {
            return Ok(());
        };
        Err(error
            .with_label(&origin.span, "while expanding this")
            .with_label(&definition.header, "in this definition"))
    }
}
