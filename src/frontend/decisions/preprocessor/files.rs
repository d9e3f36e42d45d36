//! Loads the selected C files and the headers that they include.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::directive::{self, CDirective, DirectiveLine, HeaderName, MacroBody, ScannedFile};
use super::paths;
use crate::base::call_context::check_interrupt;
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::limits::FILE_MIB;
use crate::base::source::Source;
use crate::frontend::program::Origin;

#[derive(Default)]
pub struct CodeBase {
    /// The loaded files, keyed by canonical path.
    pub files: IndexMap<PathBuf, CodeFile>,
    base_directory: PathBuf,
    include_directories: Vec<PathBuf>,
}

pub struct CodeFile {
    pub path: PathBuf,
    /// The path relative to the model, which names the file's blocks.
    pub name: String,
    pub scanned: ScannedFile,
    pub role: CodeFileRole,
    /// The index of the file that each header name resolves to. Unresolved names have no entry.
    pub includes: FxHashMap<HeaderName, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CodeFileRole {
    /// The file is selected by its own path.
    Named,
    /// The file is selected by a directory or a glob pattern.
    Matched,
    /// The file is included but not selected. Its definitions apply, and its blocks are not
    /// entities.
    Dependency,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TranslationUnitKind {
    Compiled,
    /// A header to which no `#include` of a source file resolves.
    UnusedHeader,
}

impl CodeBase {
    /// Reads the files that `patterns` select, except `dump_paths`. A leading `!` excludes files.
    pub fn read_files(
        patterns: &[String],
        dump_paths: &[PathBuf],
        origin: &Origin,
    ) -> Result<Self> {
        let base_directory = get_model_directory(origin);
        let mut code_base = Self { base_directory: base_directory.to_owned(), ..Self::default() };
        let exclusions = patterns.iter().filter_map(|text| text.strip_prefix('!')).collect_vec();
        let mut unused_exclusions = exclusions.clone();
        let dump_paths =
            dump_paths.iter().filter_map(|path| path.canonicalize().ok()).collect_vec();
        for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
            let selection = paths::select_paths(base_directory, pattern).map_err(|error| {
                origin.narrow_to_word(pattern).locate_error(error, "named here")
            })?;
            let is_directory = selection.root.is_dir();
            let role = if is_directory { CodeFileRole::Matched } else { CodeFileRole::Named };
            for path in selection.paths {
                let relative_path = path.strip_prefix(base_directory).unwrap_or(&path);
                let is_match = |exclusion: &&str| paths::is_excluded(exclusion, relative_path);
                unused_exclusions.retain(|exclusion| !is_match(exclusion));
                let is_dump = path.canonicalize().is_ok_and(|path| dump_paths.contains(&path));
                if !is_dump && !exclusions.iter().any(is_match) {
                    code_base.add_file(path, role)?;
                }
            }
            code_base.include_directories.extend(is_directory.then_some(selection.root));
        }
        if let Some(exclusion) = unused_exclusions.first() {
            let error =
                Error::new(format!("the exclusion `!{exclusion}` matches no file in `files`"))
                    .help("an exclusion is relative to the model; `!**/NAME` matches at any depth");
            return Err(origin.narrow_to_word(exclusion).locate_error(error, "here"));
        }
        if code_base.files.is_empty() {
            return Err(Error::new("`files` selects no C or C++ file"));
        }
        Ok(code_base)
    }

    /// Resolves each `#include`, and reads the headers that were not selected. `given_bodies` are
    /// the values in `macros`, which a computed include may expand to.
    pub fn resolve_includes(&mut self, given_bodies: &[(Rc<str>, Rc<MacroBody>)]) -> Result<()> {
        let (mut resolved_count, mut computed_includes) = (0, Vec::new());
        while resolved_count < self.files.len() {
            check_interrupt();
            let mut requests = Vec::new();
            for (index, file) in self.files.values().enumerate().skip(resolved_count) {
                for line in &file.scanned.lines {
                    match &line.directive {
                        CDirective::Include(header) => requests.push((index, header.clone())),
                        CDirective::ComputedInclude(name) => {
                            computed_includes.push((index, name.clone()));
                        }
                        _ => {}
                    }
                }
            }
            resolved_count = self.files.len();
            if !computed_includes.is_empty() {
                let given = given_bodies.iter().map(|(name, body)| (name, body));
                let bodies = self.iter_definitions().chain(given).into_group_map();
                for (index, name) in &computed_includes {
                    let bodies = bodies.get(name).into_iter().flatten();
                    let headers = bodies.filter_map(|body| HeaderName::from_tokens(&body.tokens));
                    requests.extend(headers.map(|header| (*index, header)));
                }
            }
            for (index, header) in requests {
                if let Some(path) = self.find_header(index, &header) {
                    let target = self.add_file(path, CodeFileRole::Dependency)?;
                    self.files[index].includes.insert(header, target);
                }
            }
        }
        Ok(())
    }

    /// Returns the path of `header`, as included by the file at `file_index`.
    pub fn find_header(&self, file_index: usize, header: &HeaderName) -> Option<PathBuf> {
        let own_directory = self.files[file_index].path.parent().filter(|_| header.is_quoted);
        let directories = self.include_directories.iter().map(PathBuf::as_path);
        let mut candidates = own_directory.into_iter().chain(directories);
        candidates
            .find_map(|directory| Some(directory.join(&*header.path)).filter(|path| path.is_file()))
    }

    /// Returns the index of each file that starts a translation unit.
    pub fn find_translation_units(&self) -> Vec<(usize, TranslationUnitKind)> {
        let is_source = |index: usize| paths::is_source_file(&self.files[index].path);
        let included: FxHashSet<usize> =
            self.files.values().flat_map(|file| file.includes.values().copied()).collect();
        let selected = (0..self.files.len())
            .filter(|&index| self.files[index].role != CodeFileRole::Dependency)
            .sorted_by_key(|index| included.contains(index))
            .sorted_by_key(|&index| !is_source(index))
            .collect_vec();
        let has_sources = selected.iter().any(|&index| is_source(index));
        let (mut units, mut reachable) = (Vec::new(), FxHashSet::default());
        for index in selected {
            if reachable.contains(&index) && !is_source(index) {
                continue;
            }
            let is_unused =
                has_sources && !is_source(index) && self.files[index].role != CodeFileRole::Named;
            let kind = if is_unused {
                TranslationUnitKind::UnusedHeader
            } else {
                TranslationUnitKind::Compiled
            };
            units.push((index, kind));
            let mut pending = vec![index];
            while let Some(next) = pending.pop() {
                if reachable.insert(next) {
                    pending.extend(self.files[next].includes.values());
                }
            }
        }
        units
    }

    pub fn iter_lines(&self) -> impl Iterator<Item = &DirectiveLine> {
        self.files.values().flat_map(|file| &file.scanned.lines)
    }

    /// Iterates over the name and body of each `#define`.
    pub fn iter_definitions(&self) -> impl Iterator<Item = (&Rc<str>, &Rc<MacroBody>)> {
        self.iter_lines().filter_map(|line| match &line.directive {
            CDirective::Define(name, body) => Some((name, body)),
            _ => None,
        })
    }

    /// Reads `path` unless it has been read before, and returns its index.
    fn add_file(&mut self, path: PathBuf, role: CodeFileRole) -> Result<usize> {
        let canonical_path = (path.canonicalize())
            .map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
        if let Some((index, _, file)) = self.files.get_full_mut(&canonical_path) {
            if role == CodeFileRole::Named {
                file.role = role;
            }
            return Ok(index);
        }
        let name = path.strip_prefix(&self.base_directory).unwrap_or(&path).display().to_string();
        let name = name.trim_start_matches("./").replace('\\', "/");
        let scanned = scan_file(&path)?;
        let file = CodeFile { path, name, scanned, role, includes: FxHashMap::default() };
        Ok(self.files.insert_full(canonical_path, file).0)
    }
}

pub fn get_model_directory(origin: &Origin) -> &Path {
    Path::new(&origin.span.source.name).parent().unwrap_or(Path::new(""))
}

pub fn scan_file(path: &Path) -> Result<ScannedFile> {
    let bytes = file::read_bytes(path, &FILE_MIB)?;
    // Comments are often in a legacy encoding, and only the directives matter.
    let text = String::from_utf8_lossy(&bytes);
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
    let source = Source::new(path.strip_prefix(".").unwrap_or(path).display().to_string(), text);
    file::reject_nul(&source)?;
    directive::scan_source(&source)
}
