//! Reads CASA models: a file of parameter sizes, and a file of clauses over numbered values.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::parameter::ImportedValue;
use super::parameter_model::{ParameterModel, check_value_count};
use super::source_slice::SourceSlice;
use crate::base::circuit::Lit;
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::source::Source;
use crate::frontend::expand::ProgramBuilder;

const CONSTRAINTS_SUFFIX: &str = ".constraints";

pub fn read_casa_model(
    source: &Arc<Source>,
    path: &Path,
    builder: &mut ProgramBuilder,
) -> Result<()> {
    let mut model = ParameterModel::default();
    let mut tokens = CasaTokenReader::new(source);
    let file_strength = tokens.read_token("the strength")?.parse_strength()?;
    let mut value_wires = Vec::new();
    for index in 0..tokens.read_number("the number of parameters")? {
        let size = tokens.read_number("the number of values of a parameter")?;
        check_value_count(value_wires.len().saturating_add(size), &tokens.last.to_span())?;
        if size == 0 {
            return Err(tokens.last.build_error("a parameter must have at least 1 value"));
        }
        let values = (0..size).map(|value| ImportedValue::new(&value.to_string())).collect();
        value_wires.extend(
            model
                .declare_parameter(&format!("p{index}"), values, tokens.last.to_span())?
                .wires
                .iter()
                .copied(),
        );
    }
    tokens.expect_end("parameters")?;
    if let Some(path) = find_constraints_file(path)? {
        add_clauses(&mut model, &value_wires, &file::read_model_file(&path)?)?;
    }
    builder.annotations.default_strength = Some(file_strength);
    model.add_to(builder, source)
}

/// Returns the path of `x.constraints`, in any letter case, for a model named `x.model` or
/// `x_2way.model` (with any strength). A file with a slightly misspelled extension is an error.
fn find_constraints_file(model_path: &Path) -> Result<Option<PathBuf>> {
    let default_path = model_path.with_extension("constraints");
    if default_path.exists() {
        return Ok(Some(default_path));
    }
    let stem = model_path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem_without_strength = stem.strip_suffix("way").and_then(|stem| {
        stem.trim_end_matches(|character: char| character.is_ascii_digit()).strip_suffix(['_', '-'])
    });
    let entries = model_path.with_file_name(".").read_dir().into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name()).sorted().collect_vec();
    for stem in [Some(&stem[..]), stem_without_strength].into_iter().flatten() {
        let candidates = names.iter().filter_map(|name| {
            let suffix = name.to_string_lossy().to_lowercase().strip_prefix(stem)?.to_owned();
            Some((
                strsim::osa_distance(suffix.trim_end_matches(".txt"), CONSTRAINTS_SUFFIX),
                suffix,
                name,
            ))
        });
        match candidates.filter(|(_, suffix, _)| suffix.starts_with('.')).min() {
            Some((_, suffix, name)) if suffix == CONSTRAINTS_SUFFIX => {
                return Ok(Some(model_path.with_file_name(name)));
            }
            Some((..=2, _, name)) => {
                let similar_path = model_path.with_file_name(name);
                return Err(Error::new(format!("{} would not be read", similar_path.display()))
                    .help(format!(
                        "if it has the model's constraints, rename it to {}",
                        default_path.display()
                    )));
            }
            _ => {}
        }
    }
    Ok(None)
}

fn add_clauses(
    model: &mut ParameterModel,
    value_wires: &[Lit],
    source: &Arc<Source>,
) -> Result<()> {
    if source.text.trim().is_empty() {
        return Err(Error::new(format!("{} is empty", source.name))
            .help("if the model has no constraints, remove the file or write 0 in it"));
    }
    let mut tokens = CasaTokenReader::new(source);
    for _ in 0..tokens.read_number("the number of clauses")? {
        let length = tokens.read_number("the length of a clause")?;
        let first = tokens.last;
        let mut clause = Vec::new();
        for _ in 0..length {
            let sign = tokens.read_token("`+` or `-`")?;
            let number = match sign.text.strip_prefix(['+', '-']) {
                Some("") => tokens.read_token("the number of a value")?,
                Some(digits) => sign.with_text(digits),
                None => {
                    return Err(
                        sign.build_error(format!("expected `+` or `-`, found `{}`", sign.text))
                    );
                }
            };
            let Some(value_wire) =
                value_wires.get(number.parse_number::<usize>("the number of a value")?)
            else {
                let error = number.build_error(format!("there is no value {}", number.text));
                return Err(error
                    .help(format!("the model has {} values, numbered from 0", value_wires.len())));
            };
            clause.push(value_wire.with_polarity(sign.text.starts_with('+')));
        }
        let wire = model.circuit.add_or(clause);
        model.add_constraint(wire, first.join_spans(tokens.last));
    }
    tokens.expect_end("clauses")
}

struct CasaTokenReader<'a> {
    remaining: Box<dyn Iterator<Item = SourceSlice<'a>> + 'a>,
    last: SourceSlice<'a>,
}

impl<'a> CasaTokenReader<'a> {
    fn new(source: &'a Arc<Source>) -> Self {
        let file = SourceSlice::new(source);
        Self { remaining: Box::new(file.split_whitespace()), last: file }
    }

    fn read_token(&mut self, expected: &str) -> Result<SourceSlice<'a>> {
        let build_error =
            || self.last.build_error(format!("expected {expected}, found the end of the file"));
        self.last = self.remaining.next().ok_or_else(build_error)?;
        Ok(self.last)
    }

    fn read_number(&mut self, expected: &str) -> Result<usize> {
        self.read_token(expected)?.parse_number(expected)
    }

    fn expect_end(&mut self, item_name: &str) -> Result<()> {
        let build_error = |token: SourceSlice<'_>| {
            token.build_error(format!("the file has more {item_name} than its header declares"))
        };
        self.remaining.next().map(build_error).map_or(Ok(()), Err)
    }
}
