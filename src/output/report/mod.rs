//! Renders a self-contained HTML report for a suite.

mod curve;
mod drawing;
mod pairs;

use std::sync::Arc;

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use crate::analysis::explain::{CauseGroup, Explainer};
use crate::analysis::validation::{self, ValidRow};
use crate::analysis::verify::{self, Counts};
use crate::api::model::Model;
use crate::base::error::{Error, Result};
use crate::base::formatting::truncate_text;
use crate::base::source::{Source, Span};
use crate::generate::cover::CoverageMatrix;
use crate::output::suite::ListKind;
use crate::problem::TestResult;
use crate::solver::testability::TestabilityChecker;

/// Size limits that keep the page responsive in a browser. The page reports how many items it
/// omits.
const MAX_CELLS: usize = 100_000;
const MAX_FINDINGS: usize = 500;
const MAX_EXCERPT_LENGTH: usize = 300;

/// Renders the report for the suite in `source`. `title` is the model's name.
pub fn render_report(model: &Model, title: &str, source: &Arc<Source>) -> Result<String> {
    let problem = &model.problem;
    let audit =
        validation::validate_for_coverage(model, source, |row, guaranteed| (row, guaranteed))?;
    let is_counted = |row: &ValidRow| audit.file_info.counts_as_coverage(row.metadata.result);
    let (rows, guaranteed): (Vec<_>, Vec<_>) = audit.valid.into_iter().unzip();
    let guaranteed = rows.iter().zip(guaranteed).filter(|(row, _)| is_counted(row));
    let guaranteed = guaranteed.map(|(_, features)| features).collect_vec();
    let mut oracle = TestabilityChecker::new(problem);
    let coverage = verify::measure_coverage(problem, &guaranteed, &mut oracle, 1);
    let total = coverage.sum_counts();
    let cover = CoverageMatrix::new(problem.feature_count, 1, &guaranteed);
    let mut gains =
        curve::count_newly_covered_entities(problem, &cover, guaranteed.len()).into_iter();
    let gains = rows.iter().map(|row| is_counted(row).then(|| gains.next()).flatten().unwrap_or(0));
    let gains = gains.collect_vec();

    let mut explainer = model.create_explainer();
    let invalid = audit.invalid.iter().take(MAX_FINDINGS).map(|test| {
        let error = test.build_error(&mut explainer)?;
        Ok(json!({"text": error.to_string(), "lines": error.iter_spans().map(serialize_excerpt).collect_vec()}))
    });
    let invalid: Vec<Value> = invalid.collect::<Result<_, Error>>()?;
    let groups = if total.untestable > 0 {
        explainer.group_untestable_entities(MAX_FINDINGS)?.0
    } else {
        Vec::new()
    };
    let describe = |entities: &[_]| {
        entities.iter().map(|entity| explainer.describer.format_entity(entity)).collect_vec()
    };

    let shown_row_count = rows.len().min(MAX_CELLS / (4 + problem.layout.columns.len()));
    let walks = rows
        .iter()
        .filter(|row| is_counted(row))
        .filter_map(|row| problem.space.decode_walk(&row.test))
        .collect_vec();
    let graph = problem.layout.graph.as_ref().zip(model.paths.as_ref());
    let lists = ListKind::for_human_readable_layout(&problem.layout);
    let criteria = model.sum_by_criterion(&coverage.criteria);
    let context = json!({
        "style": include_str!("page.css"),
        "script": include_str!("page.js"),
        "title": title,
        "suite": source.name,
        "tests": rows.len() + audit.invalid.len(),
        "total": serialize_counts("", &total),
        "criteria": criteria.iter().map(|(name, counts)| serialize_counts(name, counts)).collect_vec(),
        "curve": curve::sample_curve_points(&gains, total.testable + total.undecided),
        "valid": rows.len(),
        "results": audit.results,
        "result_summary": audit.results.map(|results| results.to_string()),
        "headings": model.spellings.headers,
        "lists": lists.iter().map(|list| list.as_str()).collect_vec(),
        "rows": rows.iter().zip(&gains).take(shown_row_count).map(|(row, gain)| serialize_row(model, &lists, row, *gain)).collect_vec(),
        "invalid": invalid,
        "invalid_count": audit.invalid.len(),
        "missing": describe(&coverage.missing),
        "undecided": describe(&coverage.undecided),
        "causes": groups.iter().map(|group| serialize_cause(&explainer, group)).collect_vec(),
        "explained": groups.iter().map(|group| group.entities.len()).sum::<usize>(),
        "map": pairs::build_heatmap(model, &explainer.describer, &cover, &mut oracle),
        "graph": graph.map(|(graph, paths)| drawing::lay_out_graph(graph, &paths.graph.starts, &walks)),
    });
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // The `.html` extension of the template name enables HTML escaping of every value.
    let template = include_str!("page.html");
    let page = environment.render_named_str("page.html", template, Serde(context));
    Ok(page.expect("the context defines every template variable"))
}

fn serialize_counts(name: &str, counts: &Counts) -> Value {
    let mut fields = json!(counts);
    fields["name"] = name.into();
    fields["missing"] = counts.missing().into();
    fields["percent"] = counts.percent().to_string().into();
    fields
}

fn serialize_row(model: &Model, lists: &[ListKind], row: &ValidRow, gain: u64) -> Value {
    let problem = &model.problem;
    let cells = problem.layout.columns.iter().enumerate().map(|(index, column)| {
        let value = column.find_value(&row.test);
        if row.assignment.free_columns.contains(&index) {
            None
        } else {
            Some(value.map_or("", |feature| model.spellings.get_primary_name(feature)))
        }
    });
    let list = |&list: &ListKind| list.format_human_readable(problem, &row.test, str::to_owned);
    let walk = problem.space.decode_walk(&row.test);
    json!({
        "number": row.number, "gain": gain, "cells": cells.collect_vec(),
        "result": row.metadata.result.map(TestResult::as_str),
        "lists": lists.iter().map(list).collect_vec(),
        "walk": walk.map(|walk| std::iter::once(walk.start).chain(walk.edges).join(" ")),
    })
}

fn serialize_cause(explainer: &Explainer, group: &CauseGroup) -> Value {
    json!({
        "text": group.cause.reason,
        "lines": group.cause.lines.iter().map(|(span, _)| serialize_excerpt(span)).collect_vec(),
        "entities": group.entities.iter().map(|entity| explainer.describer.format_entity(entity)).collect_vec(),
    })
}

fn serialize_excerpt(span: &Span) -> Value {
    json!({"location": span.to_string(), "text": truncate_text(span.text(), MAX_EXCERPT_LENGTH)})
}
