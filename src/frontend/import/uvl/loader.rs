//! Parses a UVL file and, once each, the files that it imports.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::document::{UvlDocument, UvlImport};
use super::parser::parse_document;
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::limits::{EXPANSION_DEPTH, IMPORTED_VALUES};
use crate::base::source::Source;

pub struct UvlModule {
    pub document: UvlDocument,
    /// The module of each entry of `document.imports`.
    pub submodules: Vec<Rc<UvlModule>>,
    /// The number of features and formula items, with each import counted once per use.
    expanded_size: usize,
}

#[derive(Default)]
pub struct UvlLoader {
    /// The modules by path. `None` marks a file whose imports are still being loaded.
    modules: FxHashMap<PathBuf, Option<Rc<UvlModule>>>,
}

impl UvlLoader {
    /// Loads `source` and its imports. `depth` is the number of files that import `source`,
    /// directly or not.
    pub fn load_module(&mut self, source: &Arc<Source>, depth: usize) -> Result<UvlModule> {
        let document = parse_document(source)?;
        let (mut submodules, mut imported_size) = (Vec::new(), 0);
        for import in &document.imports {
            let submodule = self.load_import(import, depth)?;
            // A few small files that each import the next twice expand exponentially.
            imported_size += submodule.expanded_size;
            if imported_size > IMPORTED_VALUES.get() {
                let message = format!(
                    "the imports expand to more than the limit of {IMPORTED_VALUES} features, \
                     operands and operators"
                );
                return Err(IMPORTED_VALUES
                    .build_error(message)
                    .with_label(&import.path.span, "here"));
            }
            submodules.push(submodule);
        }
        let formula_size: usize = document.constraints.iter().map(|(items, _)| items.len()).sum();
        let expanded_size = document.features.len() + formula_size + imported_size;
        Ok(UvlModule { document, submodules, expanded_size })
    }

    fn load_import(&mut self, import: &UvlImport, depth: usize) -> Result<Rc<UvlModule>> {
        let span = &import.path.span;
        let relative_path = format!("{}.uvl", import.path.name.replace('.', "/"));
        let path = Path::new(&span.source.name).with_file_name(relative_path);
        let message = match self.modules.get(&path) {
            Some(Some(module)) => return Ok(Rc::clone(module)),
            Some(None) => format!("{} imports itself, directly or indirectly", path.display()),
            None if depth == EXPANSION_DEPTH => {
                format!("imports nest deeper than the limit of {EXPANSION_DEPTH}")
            }
            None => {
                self.modules.insert(path.clone(), None);
                let source = file::read_model_file(&path)
                    .map_err(|error| error.with_label(span, "imported here"))?;
                file::reject_nul(&source)?;
                let module = Rc::new(self.load_module(&source, depth + 1)?);
                self.modules.insert(path, Some(Rc::clone(&module)));
                return Ok(module);
            }
        };
        Err(Error::new(message).with_label(span, "here"))
    }
}
