//! Converts plain ASP to program statements, with the predicates that each defines and reads.

use itertools::Itertools;

use super::names::is_restriction;
use super::source_context::SourceContext;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::frontend::program::{Origin, ProgramStatement, RestrictionKind, Signature};
use crate::frontend::syntax::{self, AspAtom, LiteralNode, ModelItem, StatementKind};

/// The source name of ASP that Rust code generated.
pub const GENERATED_SOURCE_NAME: &str = "<generated ASP>";

/// Parses `asp` into statements without rewriting them, for stages that extend a compiled program.
pub fn parse_statements(asp: &str, origin: Option<Origin>) -> Result<Vec<ProgramStatement>> {
    let source = Source::new(GENERATED_SOURCE_NAME, asp);
    let context = SourceContext::Internal(&source, origin.as_ref());
    Ok(parse_plain_asp(&context)?
        .iter()
        .map(|statement| convert_statement(statement, &context))
        .collect())
}

pub fn get_signature(atom: AspAtom) -> Signature {
    let sign = if atom.is_negative { "-" } else { "" };
    Signature { name: format!("{sign}{}", atom.name), arity: atom.arguments.len() }
}

/// Converts `parsed` to a program statement with unchanged text.
pub fn convert_statement(
    parsed: &syntax::AspStatement,
    context: &SourceContext,
) -> ProgramStatement {
    let mut defines = parsed.iter_defined_atoms().map(get_signature).collect_vec();
    let mut reads = parsed
        .iter_read_literals()
        .flat_map(LiteralNode::iter_atoms)
        .map(get_signature)
        .collect_vec();
    let to_signature = |node: &syntax::TermNode| {
        node.to_signature().map(|(name, arity)| Signature { name, arity })
    };
    match &parsed.kind {
        StatementKind::Show(Some(shown)) => reads.extend(to_signature(shown)),
        StatementKind::Defined(predicate) => defines.extend(to_signature(predicate)),
        _ => {}
    }
    let is_restricting = match parsed.get_plain_head() {
        Some(head) => head.iter_atoms().all(|atom| is_restriction(atom.name)),
        None => parsed.head.is_empty(),
    };
    let restriction = match parsed.kind {
        StatementKind::Fact if is_restricting => Some(RestrictionKind::Fact),
        StatementKind::Rule if is_restricting && !parsed.body.is_empty() => {
            Some(RestrictionKind::Rule)
        }
        _ => None,
    };
    for signatures in [&mut defines, &mut reads] {
        signatures.sort();
        signatures.dedup();
    }
    let (text, origin) =
        (context.get_text(&parsed.range).to_owned(), context.get_origin(&parsed.range));
    ProgramStatement { text, origin, defines, reads, restriction }
}

/// Parses the source of `context`. Fails on a directive or `#include`.
pub fn parse_plain_asp(context: &SourceContext) -> Result<Vec<syntax::AspStatement>> {
    let items = syntax::parse_model(context.source())
        .map_err(|error| context.add_expansion_trace(error))?;
    let to_statement = |item| match item {
        ModelItem::Statement(statement) if !matches!(statement.kind, StatementKind::Include(_)) => {
            Ok(statement)
        }
        _ => {
            let error = Error::new("a compiled program holds no directive or `#include`");
            Err(context.locate_error(error, &item.range(), "here"))
        }
    };
    items.into_iter().map(to_statement).collect()
}
