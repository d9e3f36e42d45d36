//! Loads the output of [`Program::to_asp`].

use std::sync::Arc;

use itertools::Itertools;

use super::builder::reject_unused_strength;
use super::plain::{convert_statement, parse_plain_asp};
use super::source_context::SourceContext;
use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};
use crate::base::term::Term;
use crate::frontend::program::{
    ALIASES_FACT, CARGO_FEATURES_FACT, COMPILED_HEADER, CRITERION_FACT, Criterion, EntitySource,
    IMPLICIT_VALUE_FACT, MANDATORY_TEST_FACT, MandatoryTest, NameReference, OPTIONAL_SEED_ROW_FACT,
    Program, REQUIREMENT_FACT, ReferenceTarget, Requirement, SEED_ROW_FACT, SeedRow,
    TYPED_VALUE_FACT, WEIGHT_FACT,
};
use crate::frontend::syntax::{AspStatement, StatementKind};

/// The predicates that store metadata which plain ASP cannot express.
const METADATA_PREDICATES: &[&str] = &[
    MANDATORY_TEST_FACT,
    TYPED_VALUE_FACT,
    CARGO_FEATURES_FACT,
    CRITERION_FACT,
    IMPLICIT_VALUE_FACT,
    REQUIREMENT_FACT,
    WEIGHT_FACT,
    ALIASES_FACT,
    SEED_ROW_FACT,
    OPTIONAL_SEED_ROW_FACT,
];

pub fn is_compiled(source: &Source) -> bool {
    source.text.lines().next().is_some_and(|line| line.trim_end() == COMPILED_HEADER)
}

pub fn load_compiled_program(
    source: &Arc<Source>,
    strength: Option<usize>,
    constants: &[(String, String)],
) -> Result<Program> {
    reject_unused_strength(strength)?;
    if !constants.is_empty() {
        return Err(Error::new("`-c` cannot change a compiled program")
            .help("pass it to `ucit expand`, with the model that this one came from"));
    }
    let context = SourceContext::ModelFile(source);
    let mut program = Program::default();
    for statement in parse_plain_asp(&context)? {
        if statement.iter_defined_atoms().any(|atom| METADATA_PREDICATES.contains(&atom.name)) {
            let span = source.create_span(statement.range.clone());
            load_metadata_fact(&statement, &span, &mut program).ok_or_else(|| {
                Error::new("this is not a fact as `ucit expand` writes it")
                    .with_label(&span, "here")
            })?;
        } else {
            program.statements.push(convert_statement(&statement, &context));
        }
    }
    Ok(program)
}

/// Stores one of the [`METADATA_PREDICATES`] facts in `program`. Returns `None` if `statement` is
/// malformed.
fn load_metadata_fact(statement: &AspStatement, span: &Span, program: &mut Program) -> Option<()> {
    let head =
        statement.get_plain_head().filter(|_| matches!(statement.kind, StatementKind::Fact))?;
    let fact = head.iter_atoms().exactly_one().ok()?.node.to_ground_term()?;
    let hints = &mut program.hints;
    let values = match (fact.name()?, fact.arguments()) {
        (CRITERION_FACT, [name, tag @ ..]) => {
            let (name, tag) = (name.text(), tag.to_vec());
            program.criteria.push(Criterion {
                name,
                tag,
                entities: EntitySource::Ground,
                origin: None,
            });
            &[]
        }
        (REQUIREMENT_FACT, [Term::String(text)]) => {
            program.requirements.push(Requirement { text: text.clone(), span: span.clone() });
            &[]
        }
        (IMPLICIT_VALUE_FACT, arguments @ [option, value]) => {
            hints.implicit_values.push((option.clone(), value.clone()));
            arguments
        }
        (WEIGHT_FACT, arguments @ [option, value, Term::Number(weight @ 0..)]) => {
            hints.weights.push((option.clone(), value.clone(), *weight as u32));
            &arguments[..2]
        }
        (ALIASES_FACT, arguments @ [option, value, names @ ..]) if !names.is_empty() => {
            hints.aliases.push((
                option.clone(),
                value.clone(),
                names.iter().map(Term::text).collect(),
            ));
            &arguments[..2]
        }
        (CARGO_FEATURES_FACT, options) => {
            hints.cargo_features.extend_from_slice(options);
            &[]
        }
        (name @ (SEED_ROW_FACT | OPTIONAL_SEED_ROW_FACT), cells)
            if cells.len().is_multiple_of(2) =>
        {
            let rows = if name == SEED_ROW_FACT {
                &mut hints.seed_rows
            } else {
                &mut hints.optional_seed_rows
            };
            rows.push(SeedRow {
                cells: cells.iter().cloned().tuples().collect(),
                span: span.clone(),
            });
            cells
        }
        (TYPED_VALUE_FACT, arguments @ [option, value, Term::String(json)]) => {
            hints.typed_values.push((option.clone(), value.clone(), json.parse().ok()?));
            &arguments[..2]
        }
        (MANDATORY_TEST_FACT, [absent, cells @ ..]) if cells.len().is_multiple_of(2) => {
            let row =
                SeedRow { cells: cells.iter().cloned().tuples().collect(), span: span.clone() };
            hints
                .mandatory_tests
                .push(MandatoryTest { row, absent_options: absent.arguments().to_vec() });
            cells
        }
        _ => return None,
    };
    program.name_references.extend(values.chunks(2).map(|pair| NameReference {
        target: ReferenceTarget::Option(pair.iter().cloned().map(Some).collect()),
        origin: span.clone().into(),
    }));
    Some(())
}
