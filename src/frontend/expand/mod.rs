//! Compiles a model's files to one ASP program: expands the directives and rewrites the vocabulary.

mod binding;
mod builder;
mod compiled;
mod constants;
mod criteria;
mod data_argument;
mod directives;
mod empty_options;
mod files;
mod functions;
mod library;
mod lints;
mod masking;
mod model_directory;
mod name_dataflow;
mod name_references;
mod names;
mod option_annotations;
mod option_functions;
mod ownership;
mod parameters;
mod plain;
mod ranges;
mod records;
mod recursion;
mod reference;
mod source_context;
mod template;
mod vocabulary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use binding::FileArgument;
pub use builder::ProgramBuilder;
pub use data_argument::DataArgument;
pub use functions::{TemplateCall, TemplateFunction, unpack_arguments};
pub use option_annotations::SubModel;
pub use plain::parse_statements;
pub use records::add_typed_values;
pub use reference::{format_help, format_listing, list_directives};

use crate::base::error::Result;
use crate::base::source::Source;
use crate::frontend::program::Program;
use crate::frontend::syntax::ModelItem;
use directives::DirectiveExpander;
use files::ModelFiles;
use library::{LibraryIndex, build_search_path};
use source_context::SourceContext;

#[derive(Default)]
pub struct CompileOptions<'a> {
    /// The strength for directives that set none.
    pub strength: Option<usize>,
    /// Names and ASP terms, which replace the model's own `#const`.
    pub constants: &'a [(String, String)],
    /// Library directories, searched in this order after the model's `libraries/` directory and
    /// before the built-in libraries.
    pub library_directories: &'a [PathBuf],
    /// Additional template functions.
    pub functions: &'a [(&'static str, TemplateFunction)],
}

/// Compiles a model that is one file.
pub fn compile_file(source: &Arc<Source>, options: &CompileOptions) -> Result<Program> {
    let model_directory = Path::new(&source.name).parent().unwrap_or(Path::new(""));
    compile_sources(
        std::slice::from_ref(source),
        None,
        &build_search_path(model_directory, options.library_directories),
        options,
    )
}

/// Compiles the model in the directory `path`.
pub fn compile_directory(path: &Path, options: &CompileOptions) -> Result<Program> {
    compile_sources(
        &model_directory::read_model_files(path)?,
        Some(path),
        &build_search_path(path, options.library_directories),
        options,
    )
}

/// Compiles `text`, which ucit generated and which can call only the built-in libraries.
pub fn compile_standalone(text: &str) -> Result<Program> {
    compile_sources(&[Source::new("-t", text)], None, &[], &CompileOptions::default())
}

fn compile_sources(
    sources: &[Arc<Source>],
    directory: Option<&Path>,
    libraries: &[PathBuf],
    options: &CompileOptions,
) -> Result<Program> {
    if let [source] = sources
        && compiled::is_compiled(source)
    {
        return compiled::load_compiled_program(source, options.strength, options.constants);
    }
    let files = ModelFiles::load(sources, options.constants)?;
    directory.map_or(Ok(()), |directory| {
        model_directory::reject_unread_files(directory, &files.read_paths)
    })?;
    let mut libraries = LibraryIndex::new(libraries)?;
    for (source, item) in &files.items {
        if let ModelItem::Definition(definition) = item {
            libraries.add_model_definition(source, definition)?;
        }
    }
    let mut builder = ProgramBuilder::new(options.strength);
    builder.constants = files.constants;
    let mut expander = DirectiveExpander::new(builder, libraries, options.functions);
    for (source, item) in &files.items {
        if !matches!(item, ModelItem::Definition(_)) {
            expander.expand_item(item, &SourceContext::ModelFile(source), None)?;
        }
    }
    expander.finish()
}
