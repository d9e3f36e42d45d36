//! Looks up definitions in the model, in library directories and in the built-in libraries.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use itertools::Itertools;
use walkdir::WalkDir;

use super::model_directory::build_directory_error;
use super::parameters::DirectiveParameter;
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::source::{Source, Span};
use crate::frontend::syntax::{self, ModelItem};

/// The prefix of the source name of a built-in library.
pub const BUILT_IN_PREFIX: &str = "<built-in>/";

static EMBEDDED_LIBRARIES: Dir = include_dir!("$CARGO_MANIFEST_DIR/libraries");

pub struct TemplateDefinition {
    /// `library.name`, or only the name for a definition in the model.
    pub full_name: String,
    pub header: Span,
    pub body: Span,
    pub parameters: Vec<DirectiveParameter>,
}

/// The definitions on the search path. A file is parsed when a call could first refer to it.
pub struct LibraryIndex {
    model_definitions: DefinitionMap,
    files: Vec<LibraryFile>,
}

struct LibraryFile {
    /// The file's path relative to its library directory, with dots as separators.
    name: String,
    location: LibraryLocation,
    definitions: Option<DefinitionMap>,
}

/// The definitions of one file or of the model, keyed by unqualified name.
type DefinitionMap = IndexMap<String, Rc<TemplateDefinition>>;

enum LibraryLocation {
    Disk(PathBuf),
    Embedded(&'static include_dir::File<'static>),
}

/// Returns `libraries/` in `model_directory` if it exists, followed by `directories`.
pub fn build_search_path(model_directory: &Path, directories: &[PathBuf]) -> Vec<PathBuf> {
    let local_directory =
        Some(model_directory.join("libraries")).filter(|directory| directory.is_dir());
    local_directory.into_iter().chain(directories.iter().cloned()).collect()
}

impl TemplateDefinition {
    pub fn get_short_name(&self) -> &str {
        self.full_name.rsplit('.').next().unwrap_or_default()
    }

    /// Formats a call with each parameter's type and default.
    pub fn format_usage(&self) -> String {
        let parameters = self.parameters.iter().map(|parameter| {
            let default = match &parameter.default {
                _ if parameter.defaults_to_strength() => " = -t".to_owned(),
                Some(default) => format!(" = {}", &self.header.source.text[default.range()]),
                None => String::new(),
            };
            format!(
                "{}{}: {}{default}",
                if parameter.is_variadic { "*" } else { "" },
                parameter.name,
                parameter.kind.as_str()
            )
        });
        match parameters.format(", ").to_string() {
            parameters if parameters.is_empty() => format!("## {} ##", self.full_name),
            parameters => format!("## {} $<{parameters}>$ ##", self.full_name),
        }
    }

    /// Returns the comment lines directly above the definition, without their `%`.
    pub fn extract_documentation(&self) -> String {
        let before =
            self.header.source.text[..self.header.range.start].trim_end_matches([' ', '\t']);
        let lines =
            before.lines().rev().map_while(|line| line.trim().strip_prefix('%')).collect_vec();
        lines.iter().rev().map(|line| line.strip_prefix(' ').unwrap_or(line)).join("\n")
    }
}

impl LibraryIndex {
    /// Indexes the libraries in `directories`, followed by the built-in ones.
    pub fn new(directories: &[PathBuf]) -> Result<Self> {
        let mut libraries = Self { model_definitions: DefinitionMap::new(), files: Vec::new() };
        for directory in directories {
            libraries.add_directory(directory)?;
        }
        libraries.add_embedded_directory(&EMBEDDED_LIBRARIES);
        Ok(libraries)
    }

    /// Adds one of the model's own definitions.
    pub fn add_model_definition(
        &mut self,
        source: &Arc<Source>,
        parsed: &syntax::DirectiveDefinition,
    ) -> Result<()> {
        add_definition(&mut self.model_definitions, "", source, parsed)
    }

    /// Returns the definition whose full name ends with `name`, preferring the file of `caller`.
    /// The outer error is for an invalid library. The inner error is for an unknown or ambiguous
    /// `name`, and has no span.
    pub fn find_definition(
        &mut self,
        name: &str,
        caller: Option<&TemplateDefinition>,
    ) -> Result<Result<Rc<TemplateDefinition>>> {
        let in_library = caller.and_then(|caller| caller.full_name.rsplit_once('.'));
        let mut found = match in_library {
            Some((library, _)) => self.find_by_full_name(&format!("{library}.{name}"))?,
            None => self.model_definitions.get(name).cloned(),
        };
        if found.is_none() {
            found = self.find_by_full_name(name)?;
        }
        if let Some(found) = found {
            return Ok(Ok(found));
        }
        let library = name.rsplit_once('.').map(|(library, _)| library);
        let short_name = name.rsplit('.').next().unwrap_or(name);
        let matches = self.collect_definitions(
            |file| library.is_none_or(|suffix| has_name_suffix(file, suffix)),
            Some(short_name),
        )?;
        // Search order for a short name: the user's libraries, the built-in ones, `configs` last.
        let matches = matches.into_iter().min_set_by_key(|definition| {
            let is_built_in = definition.header.source.name.starts_with(BUILT_IN_PREFIX);
            (is_built_in, is_built_in && definition.full_name.starts_with("configs."))
        });
        Ok(match &matches[..] {
            [definition] => Ok(Rc::clone(definition)),
            [] => {
                let known = self
                    .list_definitions()?
                    .into_iter()
                    .chain(self.model_definitions.values().cloned())
                    .collect_vec();
                let error = Error::new(format!("unknown directive `{name}`"))
                    .help("`ucit libraries` lists the directives");
                let same_name = known.iter().find(|known| known.get_short_name() == short_name);
                let error = same_name.into_iter().fold(error, |error, known| {
                    error.help(format!("did you mean `{}`?", known.full_name))
                });
                let suffixes = known.iter().flat_map(|known| iter_suffixes(&known.full_name));
                Err(error.with_suggestion(
                    name,
                    suffixes.filter(|suffix| {
                        same_name.is_none() || has_name_suffix(suffix, short_name)
                    }),
                ))
            }
            _ => {
                let names = matches
                    .iter()
                    .map(|candidate| format!("`{}`", candidate.full_name))
                    .join(" or ");
                Err(Error::new(format!("the directive `{name}` is ambiguous"))
                    .help(format!("write {names}")))
            }
        })
    }

    /// Returns all library definitions. Of two with the same full name, the earlier on the search
    /// path is kept.
    pub fn list_definitions(&mut self) -> Result<Vec<Rc<TemplateDefinition>>> {
        self.collect_definitions(|_| true, None)
    }

    fn find_by_full_name(&mut self, name: &str) -> Result<Option<Rc<TemplateDefinition>>> {
        let Some((library, short_name)) = name.rsplit_once('.') else { return Ok(None) };
        Ok(self.collect_definitions(|file| file == library, Some(short_name))?.pop())
    }

    /// Returns the definitions in the libraries that `should_search` accepts, only those called
    /// `name` if it is set.
    fn collect_definitions(
        &mut self,
        should_search: impl Fn(&str) -> bool,
        name: Option<&str>,
    ) -> Result<Vec<Rc<TemplateDefinition>>> {
        let mut found = Vec::new();
        for file in self.files.iter_mut().filter(|file| should_search(&file.name)) {
            if file.definitions.is_none() {
                file.definitions = Some(file.parse_definitions()?);
            }
            let known = file.definitions.iter();
            match name {
                Some(name) => found.extend(known.filter_map(|known| known.get(name))),
                None => found.extend(known.flat_map(IndexMap::values)),
            }
        }
        Ok(found.into_iter().unique_by(|candidate| &candidate.full_name).cloned().collect())
    }

    fn add_directory(&mut self, root: &Path) -> Result<()> {
        if root.is_file() {
            return Err(build_directory_error(root, io::ErrorKind::NotADirectory));
        }
        let is_hidden = |path: &Path| {
            path != root
                && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| !is_hidden(entry.path())) {
            let path = match entry {
                Ok(entry) => entry.into_path(),
                // A cyclic or dangling symlink is an error only if a call needs it.
                Err(cause) => {
                    match cause.path().filter(|path| *path != root && path.is_symlink()) {
                        Some(path) => path.to_owned(),
                        None => {
                            let directory = cause.path().unwrap_or(root).to_owned();
                            return Err(build_directory_error(
                                &directory,
                                io::Error::from(cause).kind(),
                            ));
                        }
                    }
                }
            };
            if !path.is_dir() && !is_hidden(&path) {
                self.add_file(
                    path.strip_prefix(root).unwrap_or(&path),
                    LibraryLocation::Disk(path.clone()),
                );
            }
        }
        Ok(())
    }

    fn add_embedded_directory(&mut self, directory: &'static Dir) {
        directory
            .files()
            .for_each(|file| self.add_file(file.path(), LibraryLocation::Embedded(file)));
        directory.dirs().for_each(|subdirectory| self.add_embedded_directory(subdirectory));
    }

    fn add_file(&mut self, relative: &Path, location: LibraryLocation) {
        if relative.extension().is_some_and(|extension| extension == "ucit") {
            let name =
                relative.with_extension("").iter().map(|part| part.to_string_lossy()).join(".");
            self.files.push(LibraryFile { name, location, definitions: None });
        }
    }
}

impl LibraryFile {
    fn parse_definitions(&self) -> Result<DefinitionMap> {
        let load_built_in = |file: &include_dir::File| {
            Source::new(
                format!("{BUILT_IN_PREFIX}{}", file.path().display()),
                String::from_utf8_lossy(file.contents()),
            )
        };
        let source = match &self.location {
            LibraryLocation::Embedded(file) => load_built_in(file),
            LibraryLocation::Disk(path) => {
                // An identical copy of a built-in library, as in ucit's own checkout, counts as
                // built in.
                let source = file::read_model_file(path)?;
                let embedded = EMBEDDED_LIBRARIES.get_file(self.name.replace('.', "/") + ".ucit");
                embedded
                    .map(load_built_in)
                    .filter(|embedded| embedded.text == source.text)
                    .unwrap_or(source)
            }
        };
        let mut definitions = DefinitionMap::new();
        for item in syntax::parse_model(&source)? {
            let ModelItem::Definition(parsed) = &item else {
                return Err(Error::new("a library holds only definitions and comments")
                    .with_label(&source.create_span(item.range()), "this would never be used")
                    .help("put it between `## define name ##` and `## end ##`"));
            };
            add_definition(&mut definitions, &format!("{}.", self.name), &source, parsed)?;
        }
        Ok(definitions)
    }
}

/// Returns whether `suffix` equals `full_name` or its last dot-separated components.
pub fn has_name_suffix(full_name: &str, suffix: &str) -> bool {
    iter_suffixes(full_name).any(|candidate| candidate == suffix)
}

fn iter_suffixes(full_name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(full_name), |name| Some(name.split_once('.')?.1))
}

fn add_definition(
    known: &mut DefinitionMap,
    prefix: &str,
    source: &Arc<Source>,
    parsed: &syntax::DirectiveDefinition,
) -> Result<()> {
    let name = source.create_span(parsed.header.name.clone());
    let full_name = format!("{prefix}{}", name.text());
    if name.text().contains('.') || name.text() == "define" {
        return Err(Error::new(format!("`{}` cannot be the name of a definition", name.text()))
            .with_label(&name, "here")
            .help("use one word; a library's own name comes from its file's path"));
    }
    if let Some(earlier) = known.get(name.text()) {
        return Err(Error::new(format!("`{full_name}` is defined twice"))
            .with_label(&name, "again here")
            .with_label(&earlier.header, "first here"));
    }
    let parameters = DirectiveParameter::parse_all(source, &parsed.header.arguments)?;
    let (header, body) =
        (source.create_span(parsed.header.range.clone()), source.create_span(parsed.body.clone()));
    known.insert(
        name.text().to_owned(),
        Rc::new(TemplateDefinition { full_name, header, body, parameters }),
    );
    Ok(())
}
