//! Finds the feature sets under which a crate's sources certainly reach a `compile_error!`.
//!
//! The scan follows the module tree from a crate root. It is conservative: code whose compilation
//! depends on anything but features, such as a platform or an unknown macro, adds no constraint.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::cfg::{AttributeStyle, CfgCondition, CfgTranslator};
use super::token::{RustTree, parse_token_trees};
use crate::base::circuit::Lit;
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::limits::RUST_FILE_INCLUSIONS;
use crate::base::source::{Source, Span};

/// The keywords that can continue an item or a statement after a group in braces.
const CONTINUATION_KEYWORDS: [&str; 5] = ["as", "else", "if", "in", "where"];

pub struct CompileErrorScanner<'a> {
    pub translator: CfgTranslator<'a>,
    /// Each `compile_error!`, with a literal that is true if the build reaches it.
    pub compile_errors: Vec<(Lit, Span)>,
    /// The number of scans of each file, by canonical path.
    pub scan_counts: IndexMap<PathBuf, usize>,
    pending_files: VecDeque<PendingRustFile>,
}

struct PendingRustFile {
    path: PathBuf,
    module_directory: PathBuf,
    condition: CfgCondition,
}

#[derive(Clone, Copy)]
struct RustScope<'a> {
    source: &'a Arc<Source>,
    /// The directory in which `mod name;` looks for its file.
    module_directory: &'a Path,
    /// The directory that a `path` attribute is relative to.
    attribute_directory: &'a Path,
    condition: CfgCondition,
}

impl<'a> CompileErrorScanner<'a> {
    pub fn new(translator: CfgTranslator<'a>) -> Self {
        let (compile_errors, scan_counts, pending_files) = Default::default();
        Self { translator, compile_errors, scan_counts, pending_files }
    }

    /// Scans the crate at `root_path`, which is compiled under `condition`.
    pub fn scan_crate(&mut self, root_path: PathBuf, condition: CfgCondition) -> Result<()> {
        self.enqueue_file(root_path, condition);
        while let Some(PendingRustFile { path, module_directory, condition }) =
            self.pending_files.pop_front()
        {
            // The file of a module may be generated, or omitted from a published package.
            let Some(canonical_path) = path.canonicalize().ok().filter(|path| path.is_file())
            else {
                continue;
            };
            let scan_count = self.scan_counts.entry(canonical_path).or_default();
            *scan_count += 1;
            if *scan_count > RUST_FILE_INCLUSIONS {
                let message = format!(
                    "{} is included more than {RUST_FILE_INCLUSIONS} times",
                    path.display()
                );
                return Err(Error::new(message).help("remove any cycle of `#[path]` or `include!`"));
            }
            let source = file::read_model_file(&path)?;
            let attribute_directory = &path.with_file_name("");
            let scope = RustScope {
                source: &source,
                module_directory: &module_directory,
                attribute_directory,
                condition,
            };
            self.scan_block(&parse_token_trees(&source)?, scope);
        }
        Ok(())
    }

    /// Adds a file whose submodules are in its own directory.
    fn enqueue_file(&mut self, path: PathBuf, condition: CfgCondition) {
        let module_directory = path.with_file_name("");
        self.pending_files.push_back(PendingRustFile { path, module_directory, condition });
    }

    /// Scans a sequence of items or statements. An attribute's condition applies at least to the
    /// end of its item; a wider scope can only weaken a constraint.
    fn scan_block(&mut self, mut trees: &[RustTree], mut block_scope: RustScope) {
        let (mut scope, mut path_attribute) = (block_scope, None);
        while let Some(first) = trees.first() {
            let is_compiled = scope.condition.certain != Lit::FALSE;
            let length = match trees {
                [hash, bang, group, ..]
                    if (hash.text, bang.text, group.text) == ("#", "!", "[") =>
                {
                    let condition =
                        self.translator.translate_attribute(&group.children, AttributeStyle::Inner);
                    block_scope = self.restrict_scope(block_scope, condition);
                    scope = self.restrict_scope(scope, condition);
                    3
                }
                [hash, group, ..] if (hash.text, group.text) == ("#", "[") => {
                    if let [name, _, value] = &group.children[..]
                        && name.text == "path"
                        && let Some(path) = value.as_plain_string()
                    {
                        path_attribute = Some(path);
                    } else {
                        let condition = self
                            .translator
                            .translate_attribute(&group.children, AttributeStyle::Outer);
                        scope = self.restrict_scope(scope, condition);
                    }
                    2
                }
                [keyword, name, body, ..] if keyword.text == "mod" => {
                    if is_compiled {
                        self.scan_module(
                            name.text.trim_start_matches("r#"),
                            body,
                            path_attribute,
                            scope,
                        );
                    }
                    3
                }
                // The body of a macro definition is not compiled at the definition site.
                [keyword, ..] if matches!(keyword.text, "macro_rules" | "macro") => {
                    scope.condition = CfgCondition::UNKNOWN;
                    1
                }
                [name, bang, group, ..]
                    if name.is_word() && bang.text == "!" && group.is_group() =>
                {
                    if is_compiled {
                        self.scan_macro_call(name, group, scope);
                    }
                    3
                }
                _ => {
                    if is_compiled && first.text == "{" {
                        self.scan_block(&first.children, scope);
                    }
                    1
                }
            };
            let last = &trees[length - 1];
            trees = &trees[length..];
            let starts_item = |next: &RustTree| {
                next.text == "#" || next.is_word() && !CONTINUATION_KEYWORDS.contains(&next.text)
            };
            if last.text == ";" || last.text == "{" && trees.first().is_some_and(starts_item) {
                (scope, path_attribute) = (block_scope, None);
            }
        }
    }

    fn restrict_scope<'s>(
        &mut self,
        scope: RustScope<'s>,
        condition: CfgCondition,
    ) -> RustScope<'s> {
        RustScope { condition: self.translator.add_and(&[scope.condition, condition]), ..scope }
    }

    /// Scans a module. `body` is a group in braces, or the semicolon of a module that has its own
    /// file.
    fn scan_module(
        &mut self,
        name: &str,
        body: &RustTree,
        path_attribute: Option<&str>,
        scope: RustScope,
    ) {
        let explicit_path = path_attribute.map(|path| scope.attribute_directory.join(path));
        let (module_directory, condition) = (scope.module_directory.join(name), scope.condition);
        match (body.text, explicit_path) {
            ("{", explicit_path) => {
                let directory = &explicit_path.unwrap_or(module_directory);
                let scope = RustScope {
                    module_directory: directory,
                    attribute_directory: directory,
                    ..scope
                };
                self.scan_block(&body.children, scope);
            }
            (_, Some(path)) => self.enqueue_file(path, condition),
            (_, None) => {
                let path =
                    Some(module_directory.with_extension("rs")).filter(|path| path.is_file());
                let path = path.unwrap_or_else(|| module_directory.join("mod.rs"));
                self.pending_files.push_back(PendingRustFile { path, module_directory, condition });
            }
        }
    }

    fn scan_macro_call(&mut self, name: &RustTree, group: &RustTree, scope: RustScope) {
        match (name.text, &group.children[..]) {
            ("compile_error", _) => {
                let span = scope.source.create_span(name.range.start..group.range.end);
                self.compile_errors.push((scope.condition.certain, span));
            }
            ("include", [argument]) => {
                if let Some(path) = argument.as_plain_string() {
                    self.enqueue_file(
                        Path::new(&scope.source.name).with_file_name("").join(path),
                        scope.condition,
                    );
                }
            }
            ("cfg_if", trees) => self.scan_branches(trees, scope, split_cfg_if_branch),
            ("cfg_select", trees) => self.scan_branches(trees, scope, split_cfg_select_branch),
            _ => {}
        }
    }

    /// Scans the branches in `trees`, of which the first whose predicate holds is compiled.
    fn scan_branches<'t>(
        &mut self,
        mut trees: &'t [RustTree<'t>],
        mut scope: RustScope,
        split_branch: BranchSplitter,
    ) {
        while let Some(CfgBranch { predicate, body, rest }) = split_branch(trees) {
            let condition = predicate
                .map_or(CfgCondition::TRUE, |trees| self.translator.translate_predicate(trees));
            let branch_scope = self.restrict_scope(scope, condition);
            self.scan_block(body, branch_scope);
            (trees, scope) = (rest, self.restrict_scope(scope, !condition));
        }
    }
}

/// The first branch of a `cfg_if!` or `cfg_select!`, and the trees after it.
struct CfgBranch<'t> {
    /// The predicate of the branch, or `None` for a final `else` or `_`.
    predicate: Option<&'t [RustTree<'t>]>,
    body: &'t [RustTree<'t>],
    rest: &'t [RustTree<'t>],
}

type BranchSplitter = for<'t> fn(&'t [RustTree<'t>]) -> Option<CfgBranch<'t>>;

fn split_cfg_if_branch<'t>(trees: &'t [RustTree<'t>]) -> Option<CfgBranch<'t>> {
    match &trees[usize::from(trees.first()?.text == "else")..] {
        [keyword, _, attribute, body, rest @ ..] if keyword.text == "if" => {
            Some(CfgBranch { predicate: Some(&attribute.children), body: &body.children, rest })
        }
        [body] => Some(CfgBranch { predicate: None, body: &body.children, rest: &[] }),
        _ => None,
    }
}

fn split_cfg_select_branch<'t>(trees: &'t [RustTree<'t>]) -> Option<CfgBranch<'t>> {
    let trees = &trees[usize::from(trees.first()?.text == ",")..];
    let (predicate, trees) = trees.split_at(trees.iter().position(|tree| tree.text == "=>")?);
    let (body, rest) = match &trees[1..] {
        [block, rest @ ..] if block.text == "{" => (&block.children[..], rest),
        trees => trees.split_at(trees.iter().take_while(|tree| tree.text != ",").count()),
    };
    let is_wildcard = matches!(predicate, [tree] if tree.text == "_");
    Some(CfgBranch { predicate: (!is_wildcard).then_some(predicate), body, rest })
}
