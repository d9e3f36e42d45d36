//! Collects a model's items from its files, applying `#include`, `#program` and `-c`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::compiled;
use super::constants::{ConstantValues, evaluate_constants};
use super::names::is_declaration;
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::limits::{EXPANSION_DEPTH, STACK_LIMIT_HELP};
use crate::base::source::{Source, Span};
use crate::frontend::syntax::{self, ArgumentValue, AspStatement, ModelItem, StatementKind};

#[derive(Default)]
pub struct ModelFiles {
    pub items: Vec<(Arc<Source>, ModelItem)>,
    pub constants: ConstantValues,
    /// The canonical paths of the files that were read. Each is read once, even if it is included
    /// several times.
    pub read_paths: IndexSet<PathBuf>,
}

/// Resolves `path` against the directory of `from`, or against the working directory if it exists
/// only there.
pub fn resolve_path(from: &Source, path: &str) -> PathBuf {
    let sibling = Path::new(&from.name).parent().unwrap_or(Path::new("")).join(path);
    if !sibling.exists() && Path::new(path).exists() { path.into() } else { sibling }
}

impl ModelFiles {
    pub fn load(sources: &[Arc<Source>], constants: &[(String, String)]) -> Result<Self> {
        let mut files = Self::default();
        for source in sources {
            if files.mark_as_read(Path::new(&source.name)) {
                files.read_source(source, None, 0)?;
            }
        }
        for (name, value) in constants {
            files.override_constant(name, value)?;
        }
        let definitions = files.items.iter().filter_map(|(source, item)| {
            Some((get_constant_name(item)?, &source.text[item.range()]))
        });
        files.constants = evaluate_constants(&definitions.collect_vec());
        Ok(files)
    }

    /// Appends the items of `source`. `outer_part` is the active `#program` statement, or `None`
    /// for `base`, which is the only part that is ground.
    fn read_source(
        &mut self,
        source: &Arc<Source>,
        outer_part: Option<Span>,
        depth: usize,
    ) -> Result<()> {
        if compiled::is_compiled(source) {
            return Err(Error::new("a compiled program cannot be part of a larger model")
                .with_label(&source.create_span(0..1), "this line marks it as compiled"));
        }
        let mut part = outer_part.clone();
        for item in syntax::parse_model(source)? {
            let span = source.create_span(item.range());
            let is_significant = match &item {
                ModelItem::Statement(statement) => match &statement.kind {
                    StatementKind::Program(name) => {
                        part = (name.as_constant() != Some("base")).then_some(span);
                        continue;
                    }
                    StatementKind::Include(path) => {
                        self.include_file(path, &span, part.clone(), depth)?;
                        part = outer_part.clone();
                        continue;
                    }
                    StatementKind::Const(..) | StatementKind::Defined(_) => None,
                    StatementKind::Show(shown)
                        if shown.as_ref().is_none_or(|term| term.to_signature().is_some()) =>
                    {
                        None
                    }
                    _ => Some(
                        is_model_statement(statement) || is_orphan_constraint(statement, &part),
                    ),
                },
                ModelItem::Call(_) => Some(true),
                ModelItem::Definition(_) => None,
            };
            match (&part, is_significant) {
                (None, _) | (_, None) => self.items.push((Arc::clone(source), item)),
                (Some(_), Some(false)) => {}
                (Some(part), Some(true)) => {
                    return Err(Error::new(
                        "this would be ignored: only the `base` part of a program is ground",
                    )
                    .with_label(&span, "never ground")
                    .with_label(part, "because it follows this")
                    .help("put `#program base.` before it"));
                }
            }
        }
        Ok(())
    }

    fn include_file(
        &mut self,
        path: &str,
        span: &Span,
        part: Option<Span>,
        depth: usize,
    ) -> Result<()> {
        let add_location = |error: Error| error.with_label(span, "included here");
        if depth == EXPANSION_DEPTH {
            return Err(add_location(
                Error::new(format!("includes nest deeper than the limit of {EXPANSION_DEPTH}"))
                    .help(STACK_LIMIT_HELP),
            ));
        }
        let path = resolve_path(&span.source, path);
        if !self.mark_as_read(&path) {
            return Ok(());
        }
        self.read_source(&file::read_model_file(&path).map_err(add_location)?, part, depth + 1)
    }

    /// Records `path` as read. Returns false if the same file was recorded before, under any name.
    fn mark_as_read(&mut self, path: &Path) -> bool {
        path.canonicalize().ok().is_none_or(|path| self.read_paths.insert(path))
    }

    fn override_constant(&mut self, name: &str, value: &str) -> Result<()> {
        let source = Source::new("-c", format!("#const {name}={value}. [override]"));
        let is_definition = |item: &ModelItem| get_constant_name(item) == Some(name);
        let Some(item) = syntax::parse_model(&source)
            .ok()
            .and_then(|items| items.into_iter().exactly_one().ok())
            .filter(is_definition)
        else {
            return Err(Error::new(format!(
                "`-c {name}={value}` is not a lower-case name and an ASP term"
            ))
            .help("text needs double quotes, as in -c 'os=\"Windows 11\"'"));
        };
        let words = self.collect_identifiers();
        if !words.contains(name) {
            return Err(Error::new(format!("nothing in this model uses the constant `{name}`"))
                .with_suggestion(name, words));
        }
        self.items.retain(|(_, item)| !is_definition(item));
        self.items.insert(0, (source, item));
        Ok(())
    }

    /// Returns every identifier in the model that a constant could replace.
    fn collect_identifiers(&self) -> IndexSet<String> {
        let mut words = IndexSet::new();
        for (source, item) in &self.items {
            match item {
                ModelItem::Statement(statement) => {
                    words.extend(get_constant_name(item).map(str::to_owned));
                    statement.visit_nodes(&mut |node| {
                        words.extend(node.as_constant().map(str::to_owned))
                    });
                }
                ModelItem::Call(call) => words.extend(call.arguments.iter().filter_map(
                    |argument| match &argument.value {
                        ArgumentValue::Word(word) => Some(word.text.clone()),
                        _ => None,
                    },
                )),
                ModelItem::Definition(definition) => {
                    let body = source.text[definition.body.clone()]
                        .split(|character: char| !character.is_alphanumeric() && character != '_');
                    words.extend(body.map(str::to_owned));
                }
            }
        }
        words
    }
}

fn get_constant_name(item: &ModelItem) -> Option<&str> {
    match item {
        ModelItem::Statement(AspStatement { kind: StatementKind::Const(name, _), .. }) => {
            Some(name)
        }
        _ => None,
    }
}

/// Returns whether `statement` is a constraint in a `part` without parameters, such as a misspelt
/// `base`. A part with parameters is meant for incremental solving in clingo.
fn is_orphan_constraint(statement: &AspStatement, part: &Option<Span>) -> bool {
    matches!(statement.kind, StatementKind::Rule)
        && statement.head.is_empty()
        && part.as_ref().is_some_and(|part| !part.text().contains('('))
}

/// Returns whether `statement` declares part of the model, defines tests or entities, or reads
/// `option`.
fn is_model_statement(statement: &AspStatement) -> bool {
    statement
        .iter_defined_atoms()
        .any(|atom| is_declaration(atom) || matches!(atom.name, "entity" | "testcase"))
        || statement
            .iter_read_literals()
            .flat_map(|literal| literal.iter_atoms())
            .any(|atom| atom.name == "option")
}
