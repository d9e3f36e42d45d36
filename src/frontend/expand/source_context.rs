//! The provenance of the text that is being compiled.

use std::ops::Range;
use std::sync::Arc;

use super::library::BUILT_IN_PREFIX;
use crate::base::error::Error;
use crate::base::source::Source;
use crate::frontend::program::Origin;

#[derive(Clone, Copy)]
pub enum SourceContext<'a> {
    /// One of the model's files.
    ModelFile(&'a Arc<Source>),
    /// The output of a template.
    TemplateOutput(&'a Arc<Source>, &'a Origin),
    /// Text that Rust code generated. It is not checked for typos.
    Internal(&'a Arc<Source>, Option<&'a Origin>),
}

impl<'a> SourceContext<'a> {
    pub fn source(&self) -> &'a Arc<Source> {
        let (Self::ModelFile(source) | Self::TemplateOutput(source, _) | Self::Internal(source, _)) =
            self;
        source
    }

    pub fn get_text(&self, range: &Range<usize>) -> &'a str {
        &self.source().text[range.clone()]
    }

    /// Returns the origin in the user's files of `range`.
    pub fn get_origin(&self, range: &Range<usize>) -> Option<Origin> {
        match *self {
            Self::ModelFile(source) => Some(source.create_span(range.clone()).into()),
            Self::TemplateOutput(_, origin) => Some(origin.clone()),
            Self::Internal(_, origin) => origin.cloned(),
        }
    }

    /// Returns whether a user wrote the text, in the model or in a template that is not built in.
    pub fn is_user_written(&self) -> bool {
        match self {
            Self::ModelFile(_) => true,
            Self::TemplateOutput(_, origin) => !is_built_in(origin),
            Self::Internal(..) => false,
        }
    }

    pub fn locate_error(&self, error: Error, range: &Range<usize>, label: &str) -> Error {
        self.add_expansion_trace(error.with_label(&self.source().create_span(range.clone()), label))
    }

    /// Adds labels for the call and its definitions to an `error` in generated text.
    pub fn add_expansion_trace(&self, error: Error) -> Error {
        let (Self::TemplateOutput(_, origin) | Self::Internal(_, Some(origin))) = self else {
            return error;
        };
        let error = error.with_primary_label(&origin.span, "while expanding this");
        origin
            .definitions
            .iter()
            .fold(error, |error, span| error.with_label(span, "in this definition"))
    }
}

/// Returns whether the innermost template of `origin` is in a built-in library.
pub fn is_built_in(origin: &Origin) -> bool {
    origin.definitions.last().is_some_and(|span| span.source.name.starts_with(BUILT_IN_PREFIX))
}
