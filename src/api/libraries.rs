//! Lists and describes the directives of the available libraries.

use std::path::PathBuf;

use crate::base::budget::run_api_call;
use crate::base::error::Result;
use crate::frontend::expand;

/// The directives that a model can call. Each method reads the library files again, and omits
/// private directives, whose names start with `_`.
#[derive(Debug, Clone)]
pub struct DirectiveCatalog {
    model_directory: PathBuf,
    library_directories: Vec<PathBuf>,
}

/// The documentation of one directive.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DirectiveDocumentation {
    /// The name with its library path, such as `configs.configs.t_tuple`.
    pub full_name: String,
    /// A call that shows the type and default of each parameter.
    pub usage: String,
    /// The comment above the definition, as Markdown.
    pub description: String,
}

impl DirectiveCatalog {
    /// Selects the libraries in `libraries/` under `model_directory`, those in
    /// `library_directories`, and the built-in ones.
    pub fn new(model_directory: impl Into<PathBuf>, library_directories: Vec<PathBuf>) -> Self {
        Self { model_directory: model_directory.into(), library_directories }
    }

    /// Returns the documentation of each directive.
    pub fn list_directives(&self) -> Result<Vec<DirectiveDocumentation>> {
        run_api_call(|| {
            let directives =
                expand::list_directives(&self.model_directory, &self.library_directories)?;
            let entries = directives.into_iter().map(|directive| DirectiveDocumentation {
                full_name: directive.full_name,
                usage: directive.usage,
                description: directive.documentation,
            });
            Ok(entries.collect())
        })
    }

    /// Returns the output of `ucit libraries [NAME]`. `name` is a library, or a suffix of the full
    /// name of a directive. If `name` is `None`, the output has one line per directive.
    pub fn format_help(&self, name: Option<&str>) -> Result<String> {
        run_api_call(|| {
            let directives =
                expand::list_directives(&self.model_directory, &self.library_directories)?;
            name.map_or_else(
                || Ok(expand::format_listing(&directives)),
                |name| expand::format_help(&directives, name),
            )
        })
    }
}
