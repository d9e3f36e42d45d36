//! Reads the `#if` nests of C and C++ files as a decision system whose variables are macros.
//!
//! The preprocessor runs once for all builds: each block and each `#define` has the condition under
//! which it is reached. Conditions are three-valued, so a block that depends on an expression that
//! cannot be modelled is never claimed as covered or as dead.

mod condition;
mod definition;
mod directive;
mod domain;
mod expansion;
mod files;
mod integer;
mod keywords;
mod options;
mod paths;
mod platform;
mod probe;
mod starter;
mod substitution;
mod syntax;
mod table;
mod token;
mod traversal;
mod traversal_data;
mod undecided;
mod usage;
mod values;

use std::path::PathBuf;

use itertools::Itertools;
use minijinja::Value;
use minijinja::value::Rest;

pub use self::starter::adapt_c_starter;
pub use self::undecided::UNDECIDED_PREDICATE;

use self::condition::UnknownConditions;
use self::definition::MacroState;
use self::files::{CodeBase, TranslationUnitKind};
use self::keywords::KeywordNames;
use self::options::BuildOptions;
use self::platform::PlatformDump;
use self::table::{MacroTable, TargetPlatforms};
use self::traversal::traverse_code_base;
use self::traversal_data::TraversalInput;
use self::usage::MacroUsage;
use super::outcomes::RelaxedOutcomes;
use crate::base::circuit::Lit;
use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::expand::{self, ProgramBuilder, TemplateCall};
use crate::frontend::program::Origin;

/// The option that selects among several platform dumps.
const PLATFORM_OPTION: &str = "platform";

/// Implements the template function `preprocessor(files, macros, opaque, includes, platform, vary)`.
pub fn load_c_sources(call: &mut TemplateCall, arguments: &[Value]) -> Result<Value> {
    let (patterns, macros, is_opaque, follows_includes, Rest(optional)): (
        Value,
        Value,
        bool,
        bool,
        Rest<Value>,
    ) = expand::unpack_arguments(arguments)?;
    let [dump_names, vary] = [0, 1].map(|index| {
        optional.get(index).filter(|value| !value.is_none()).map(options::to_string_list)
    });
    let (builder, origin) = (&mut call.builder, &call.origin);

    let dump_names = dump_names.unwrap_or_default();
    let model_directory = files::get_model_directory(origin);
    let dump_paths = dump_names.iter().map(|name| model_directory.join(name)).collect_vec();
    let dumps = read_dumps(&dump_names, &dump_paths, builder, origin)?;
    let given = options::parse_given_macros(&macros, origin)?;
    let mut code_base =
        CodeBase::read_files(&options::to_string_list(&patterns), &dump_paths, origin)?;
    let translation_units = if follows_includes {
        let states = given
            .iter()
            .flat_map(|(name, values)| values.iter().map(move |(_, state)| (name, state)));
        let bodies = states.filter_map(|(name, state)| match state {
            MacroState::Defined(body) => Some((name.clone(), body.clone())),
            _ => None,
        });
        code_base.resolve_includes(&bodies.collect_vec())?;
        code_base.find_translation_units()
    } else {
        (0..code_base.files.len()).map(|index| (index, TranslationUnitKind::Compiled)).collect()
    };
    let source_paths = code_base.files.values().map(|file| file.path.clone());
    builder.program.data_files.extend(source_paths.chain(dump_paths));

    let usage = MacroUsage::from_code_base(&code_base);
    let mut options = BuildOptions::new(&usage, given, vary, builder, origin)?;
    let unknown_conditions =
        if is_opaque { UnknownConditions::Opaque } else { UnknownConditions::Undecided };
    let is_unused = builder.create_fresh_name("header_is_unused");
    let unused_header_wire = !builder.lowering.add_input(vec![is_unused.clone()]);
    let reason = "no source file includes its header, and `files` does not name the header itself";
    options::add_assumption(&is_unused, reason, builder, origin.narrow_to_word("files"))?;
    let input = TraversalInput {
        code_base: &code_base,
        usage: &usage,
        translation_units,
        unknown_conditions,
        unused_header_wire,
        keyword_names: KeywordNames::from_code_base(&code_base),
    };
    let table =
        MacroTable::new(&mut options, &mut builder.lowering, TargetPlatforms::Given(&dumps));
    let result = traverse_code_base(&input, table)?;
    options.declare_options(builder, origin)?;
    builder.add_asp(&result.undecided_reasons.format_facts(), origin.clone())?;
    for failure in result.failures.into_values() {
        let wire = builder.lowering.circuit.add_or(failure.wires);
        let constraint = format!(":- {}.", builder.lowering.define_atom(wire));
        builder.add_asp(&constraint, failure.span.into())?;
    }

    // A second pass for an arbitrary platform distinguishes its blocks from dead ones.
    let mut relaxed = None;
    if !dumps.is_empty() {
        options.is_frozen = true;
        let table =
            MacroTable::new(&mut options, &mut builder.lowering, TargetPlatforms::Any(&dumps));
        let outcomes = traverse_code_base(&input, table)?.outcomes;
        let assumption = builder.create_fresh_name("platform");
        options::add_assumption(
            &assumption,
            "only another platform compiles it",
            builder,
            origin.narrow_to_word(PLATFORM_OPTION),
        )?;
        relaxed = Some(RelaxedOutcomes { outcomes, assumption });
    }
    result.outcomes.write_rules(relaxed, builder, origin)?;
    Ok(Value::from_safe_string(String::new()))
}

/// Reads each dump, with the wire that selects it. Several dumps become the option `platform`,
/// whose values are their file names without the extension.
fn read_dumps(
    names: &[String],
    paths: &[PathBuf],
    builder: &mut ProgramBuilder,
    origin: &Origin,
) -> Result<Vec<(PlatformDump, Lit)>> {
    let (mut dumps, mut values) = (Vec::new(), Vec::new());
    for (name, path) in names.iter().zip(paths) {
        let locate_error = |error| origin.narrow_to_word(name).locate_error(error, "named here");
        let value = Term::from_text(&path.file_stem().unwrap_or_default().to_string_lossy());
        if values.contains(&value) {
            let message = format!("two platform dumps have the name `{}`", value.text());
            return Err(locate_error(Error::new(message)));
        }
        let wire = match names {
            [_] => Lit::TRUE,
            _ => options::build_value_wire(PLATFORM_OPTION, &value, &mut builder.lowering),
        };
        dumps.push((PlatformDump::read_file(path).map_err(locate_error)?, wire));
        values.push(value);
    }
    if values.len() > 1 {
        options::declare_option(PLATFORM_OPTION, &values, values.first(), builder, origin)?;
    }
    Ok(dumps)
}
