//! Reads DIMACS CNF, the usual exchange format for feature models. Each variable is a Boolean option.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::parameter::ImportedValue;
use super::parameter_model::{ParameterModel, check_value_count};
use super::source_slice::SourceSlice;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::frontend::expand::ProgramBuilder;

const HEADER: &str = "p cnf VARIABLES CLAUSES";
const SHOW_PREFIX: [&str; 3] = ["c", "p", "show"];

pub fn read_dimacs_model(source: &Arc<Source>, builder: &mut ProgramBuilder) -> Result<()> {
    // Some collections end a file with a `%` line and an extra `0`.
    let lines = SourceSlice::new(source).split_lines().take_while(|line| line.text != "%");
    let (comments, lines): (Vec<_>, Vec<_>) = lines.partition(|line| line.text.starts_with('c'));
    let Some((&header, lines)) = lines.split_first() else {
        return Err(Error::new(format!("{} has no header line `{HEADER}`", source.name)));
    };
    let (variable_count, declared_clause_count) = match header.split_whitespace().collect_tuple() {
        Some((p, cnf, variable_count, declared_clause_count))
            if p.text == "p" && cnf.text == "cnf" =>
        {
            (
                variable_count.parse_number::<u32>("the number of variables")? as usize,
                declared_clause_count.parse_number::<usize>("the number of clauses")?,
            )
        }
        _ => return Err(header.build_error(format!("expected `{HEADER}`"))),
    };
    check_value_count(2 * variable_count, &header.to_span())?;

    let mut model = ParameterModel::default();
    let mut variable_wires = Vec::new();
    for (name, line) in assign_variable_names(variable_count, &comments) {
        let values = ["false", "true"].map(ImportedValue::new).into();
        variable_wires.push(
            model.declare_parameter(&name, values, line.unwrap_or(header).to_span())?.wires[1],
        );
    }

    let build_range_error = |token: SourceSlice<'_>, number: u64| {
        let label = format!("the header declares {variable_count} variables");
        token
            .build_error(format!("there is no variable {number}"))
            .with_label(&header.to_span(), label)
    };
    for index in find_hidden_variables(variable_count, &comments, build_range_error)? {
        model.exclude_from_tuples(index);
    }

    let mut tokens = lines.iter().flat_map(|line| line.split_whitespace()).peekable();
    let mut clause_count = 0;
    while let Some(&first) = tokens.peek() {
        let (mut clause, mut last) = (Vec::new(), first);
        for token in tokens.by_ref() {
            last = token;
            let literal: i64 = token.parse_number("a literal")?;
            let Some(index) = literal.unsigned_abs().checked_sub(1) else { break };
            let Some(variable_wire) = variable_wires.get(index as usize) else {
                return Err(build_range_error(token, index + 1));
            };
            clause.push(variable_wire.with_polarity(literal > 0));
        }
        let wire = model.circuit.add_or(clause);
        model.add_constraint(wire, first.join_spans(last));
        clause_count += 1;
    }
    if clause_count != declared_clause_count {
        let error = header.build_error(format!(
            "the header declares {declared_clause_count} clauses, but the file has {clause_count}"
        ));
        return Err(error.help("if the file is not truncated, correct the number"));
    }
    model.add_to(builder, source)
}

/// Returns the indices of the variables that no `c p show` line lists, or none if there is no such
/// line.
fn find_hidden_variables(
    variable_count: usize,
    comments: &[SourceSlice<'_>],
    build_range_error: impl Fn(SourceSlice<'_>, u64) -> Error,
) -> Result<Vec<usize>> {
    let is_show_line = |line: &&SourceSlice<'_>| {
        line.text.split_whitespace().take(SHOW_PREFIX.len()).eq(SHOW_PREFIX)
    };
    let lines = comments.iter().filter(is_show_line).collect_vec();
    let Some(first_line) = lines.first() else { return Ok(Vec::new()) };
    let mut is_shown = vec![false; variable_count];
    for token in lines.iter().flat_map(|line| line.split_whitespace().skip(SHOW_PREFIX.len())) {
        let number: u64 = token.parse_number("a variable number")?;
        if let Some(index) = number.checked_sub(1) {
            *is_shown.get_mut(index as usize).ok_or_else(|| build_range_error(token, number))? =
                true;
        }
    }
    if !is_shown.contains(&true) {
        return Err(first_line.build_error("`c p show` lists no variable, so there is no tuple"));
    }
    Ok(is_shown.into_iter().positions(|is_shown| !is_shown).collect())
}

/// Returns a unique name for each variable, with the comment `c NUMBER NAME` that defines it, if any.
fn assign_variable_names<'a>(
    variable_count: usize,
    comments: &[SourceSlice<'a>],
) -> Vec<(String, Option<SourceSlice<'a>>)> {
    let mut names = (1..=variable_count).map(|number| (format!("x{number}"), None)).collect_vec();
    for &comment in comments {
        // Converters mark auxiliary variables with `$`.
        if let Some((_, number, name)) = comment.split_whitespace().next_tuple()
            && let Ok(number) = number.text.trim_end_matches('$').parse::<usize>()
            && let Some(entry) = names.get_mut(number.wrapping_sub(1))
        {
            *entry = (name.text.to_owned(), Some(comment));
        }
    }
    let mut used_names = FxHashSet::default();
    for (index, (name, _)) in names.iter_mut().enumerate() {
        while !used_names.insert(name.clone()) {
            name.push_str(&format!("_{}", index + 1));
        }
    }
    names
}
