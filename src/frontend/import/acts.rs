//! Reads the text form of ACTS models, which is also CAgen's input format.

use std::sync::Arc;

use itertools::Itertools;

use super::acts_type::ActsType;
use super::parameter::{ImportedValue, ParameterGroup};
use super::parameter_model::ParameterModel;
use super::source_slice::SourceSlice;
use super::typos::{self, ACTS_COMMENT_MARKERS};
use crate::base::error::Result;
use crate::base::source::{Source, Span};
use crate::base::term::Term;
use crate::frontend::expand::ProgramBuilder;
use crate::frontend::expr::{self, Expr, ExprDialect};
use crate::frontend::program::SeedRow;

const SECTIONS: [&str; 5] = ["System", "Parameter", "Relation", "Constraint", "Test Set"];

pub fn has_sections(source: &Arc<Source>) -> bool {
    SourceSlice::new(source).split_lines().any(|line| {
        parse_section_header(line).is_some_and(|name| find_section_index(name).is_some())
    })
}

pub fn read_acts_model(source: &Arc<Source>, builder: &mut ProgramBuilder) -> Result<()> {
    let [system, declarations, relations, constraints, rows] = split_sections(source)?;
    let is_system_name = |line: &SourceSlice<'_>| {
        line.text
            .split([':', ','])
            .next()
            .is_some_and(|key| key.trim().eq_ignore_ascii_case("name"))
    };
    if let Some(line) = system.iter().find(|line| !is_system_name(line)) {
        let error = line.build_error("only `Name:` belongs in the [System] section");
        return Err(error.help("is a section header missing?"));
    }
    let mut model = ParameterModel::default();
    for line in declarations {
        declare_parameter(&mut model, line)?;
    }
    for line in relations {
        let group = parse_relation(&model, line)?;
        model.groups.push(group);
    }
    model.add_expression_constraints(constraints.into_iter().map(parse_constraint))?;
    model.hints.seed_rows = parse_test_set(&model, &rows)?;
    model.add_to(builder, source)
}

/// Returns the name in `[name]`. A file saved by a spreadsheet has trailing commas after it.
fn parse_section_header(line: SourceSlice<'_>) -> Option<SourceSlice<'_>> {
    line.with_text(line.text.trim_end_matches(',')).strip_delimiters('[', ']')
}

fn find_section_index(name: SourceSlice<'_>) -> Option<usize> {
    let singular = name.text.trim_end_matches(['s', 'S']);
    SECTIONS.iter().position(|section| section.eq_ignore_ascii_case(singular))
}

/// Returns the lines of each section, in the order of `SECTIONS`.
fn split_sections(source: &Arc<Source>) -> Result<[Vec<SourceSlice<'_>>; SECTIONS.len()]> {
    let mut sections: [Vec<SourceSlice<'_>>; SECTIONS.len()] = Default::default();
    let mut section_index = None;
    for line in SourceSlice::new(source).split_lines().filter(|line| !line.text.starts_with("--")) {
        if let Some(name) = parse_section_header(line) {
            section_index = Some(find_section_index(name).ok_or_else(|| {
                line.build_error(format!("the section [{}] is not supported", name.text))
                    .help(format!("the sections are [{}]", SECTIONS.join("], [")))
                    .with_suggestion(name.text, SECTIONS)
            })?);
        } else if let Some(section_index) = section_index {
            sections[section_index].push(line);
        } else {
            return Err(line.build_error("expected a section, such as [System] or [Parameter]"));
        }
    }
    Ok(sections)
}

/// Parses `name (type) : value, [base value] ; invalid value`, and adds the parameter to `model`.
fn declare_parameter(model: &mut ParameterModel, line: SourceSlice<'_>) -> Result<()> {
    let Some((declarator, lists)) = line.split_once(':') else {
        return Err(line.build_error("expected a parameter, as in `size (int) : 1, 2`"));
    };
    typos::check_name(declarator, ACTS_COMMENT_MARKERS)?;
    let (name, type_name) = declarator
        .split_once('(')
        .unwrap_or((declarator, declarator.with_text(&declarator.text[..0])));
    let value_type = match type_name.text.trim_end_matches(')').trim().to_lowercase().as_str() {
        "enum" | "" => ActsType::Enum,
        "int" | "integer" | "number" => ActsType::Integer,
        "boolean" | "bool" => ActsType::Boolean,
        other => {
            let error = type_name.build_error(format!("the type `{other}` is not supported"));
            return Err(error.help("the types are int, enum and boolean"));
        }
    };
    let mut values = Vec::new();
    if lists.split(';').skip(2).any(|list| !list.text.is_empty()) {
        let error = lists
            .build_error("a parameter can have only one `;`, which precedes the invalid values");
        return Err(error.help("separate values with `,`"));
    }
    let lists = lists.split(';').enumerate();
    for (index, list) in lists.filter(|(index, list)| *index == 0 || !list.text.is_empty()) {
        typos::check_value_list(list, ACTS_COMMENT_MARKERS)?;
        for field in list.split(',') {
            let field = field.strip_delimiters('[', ']').unwrap_or(field);
            if field.text.is_empty() {
                let error = line.build_error(format!("`{}` has an empty value", name.text));
                return Err(error.help("remove the extra comma, or give the value a name"));
            }
            let value = value_type.parse_value(field.text, &field.to_span())?;
            values.push(ImportedValue { is_invalid: index > 0, ..value });
        }
    }
    model.declare_parameter(name.text, values, line.to_span()).map(drop)
}

/// Parses `name : (parameter, parameter, strength)`.
fn parse_relation(model: &ParameterModel, line: SourceSlice<'_>) -> Result<ParameterGroup> {
    let list = line.split_once(':').map_or(line, |(_, list)| list).strip_delimiters('(', ')');
    let fields = list.iter().flat_map(|list| list.split(',')).collect_vec();
    let Some((strength, names @ [_, ..])) = fields.split_last() else {
        return Err(line.build_error("expected a relation, as in `R1 : (size, mode, tls, 3)`"));
    };
    let parameter_indices =
        names.iter().map(|&name| get_parameter_index(model, name)).try_collect()?;
    Ok(ParameterGroup {
        parameter_indices,
        strength: Some(strength.parse_strength()?),
        span: line.to_span(),
    })
}

fn parse_constraint(line: SourceSlice<'_>) -> Result<(Expr, Span)> {
    // Otherwise `x > 1 -- 2` would be parsed as `x > 1 - (-2)`.
    let mut unquoted_parts = line.text.split('"').step_by(2);
    if let Some(comment) = unquoted_parts.find_map(|part| Some(&part[part.find(" --")?..])) {
        return Err(typos::build_comment_error(line.with_text(comment), ACTS_COMMENT_MARKERS));
    }
    let is_label = |label: &str| {
        label.chars().all(|character| character.is_alphanumeric() || character == '_')
    };
    let labelled = line.split_once(':').filter(|(label, _)| is_label(label.text));
    let rule = labelled.map_or(line, |(_, rule)| rule);
    Ok((expr::parse_dialect_expr(ExprDialect::Acts, rule.text, &rule.to_span())?, line.to_span()))
}

fn parse_test_set(model: &ParameterModel, lines: &[SourceSlice<'_>]) -> Result<Vec<SeedRow>> {
    let is_name = |field: SourceSlice<'_>| model.find_parameter_index(field.text).is_some();
    let (columns, rows): (Vec<usize>, _) = match lines {
        [header, rows @ ..] if header.split(',').any(is_name) => {
            let columns: Vec<usize> =
                header.split(',').map(|name| get_parameter_index(model, name)).try_collect()?;
            if !columns.iter().all_unique() {
                return Err(header.build_error("this header names a parameter twice"));
            }
            (columns, rows)
        }
        rows => ((0..model.count_parameters()).collect(), rows),
    };
    let parse_row = |row: &SourceSlice<'_>| {
        let (cell_count, column_count) = (row.split(',').count(), columns.len());
        if cell_count != column_count {
            return Err(row
                .build_error(format!("this row has {cell_count} cells; expected {column_count}")));
        }
        let cells = row.split(',').zip(&columns).filter(|(cell, _)| !matches!(cell.text, "*" | ""));
        let cells = cells.map(|(cell, &column)| parse_cell(model, column, cell));
        Ok(SeedRow { cells: cells.try_collect()?, span: row.to_span() })
    };
    rows.iter().map(parse_row).collect()
}

fn parse_cell(
    model: &ParameterModel,
    column: usize,
    cell: SourceSlice<'_>,
) -> Result<(Term, Term)> {
    let parameter = model.get_parameter(column);
    let terms = || parameter.values.iter().map(|value| &value.term);
    let find_ignoring_case = || {
        let matches = terms().filter(|term| term.text().eq_ignore_ascii_case(cell.text));
        matches.exactly_one().ok()
    };
    match terms().find(|term| term.text() == cell.text).or_else(find_ignoring_case) {
        Some(value) => Ok((parameter.name.clone(), value.clone())),
        None => Err(cell
            .build_error(format!("`{}` is not a value of `{}`", cell.text, parameter.name.text()))
            .with_label(&parameter.span, "its values")),
    }
}

fn get_parameter_index(model: &ParameterModel, name: SourceSlice<'_>) -> Result<usize> {
    model.find_parameter_index(name.text).ok_or_else(|| model.build_unknown_parameter_error(name))
}
