//! Builds the errors for a model that has no valid test or no entity.

use itertools::Itertools;

use super::cause::{UnsatCause, find_definitions};
use super::conflict::CoreFinder;
use super::relaxed::{RelaxedModel, ground_problem};
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::frontend::program::{Program, ProgramStatement};
use crate::problem::{Assumption, Problem};
use crate::solver::walks::analysis::SharedGraphAnalysis;

/// The maximum number of candidate lines. Each costs one grounding, so no lines are reported for a
/// model with more.
const MAX_CANDIDATE_LINES: usize = 200;

/// Builds the error for a program that has no valid test.
pub fn build_no_test_error(program: &Program, paths: Option<&SharedGraphAnalysis>) -> Error {
    match find_cause(program, paths) {
        Ok(cause) => {
            cause.add_labels(Error::new(format!("the model has no test: {}", cause.reason)))
        }
        Err(error) => error,
    }
}

/// Builds the error for a problem that has no entities.
pub fn build_no_entity_error(program: &Program, problem: &Problem) -> Error {
    let origins = program.criteria.iter().filter_map(|criterion| criterion.origin.as_ref());
    let mut spans = origins.map(|origin| origin.span.clone()).collect_vec();
    if spans.is_empty() {
        spans = find_definitions(program, "entity");
    }
    if spans.is_empty() && problem.layout.columns.is_empty() {
        let help = match find_definitions(program, "edge").is_empty() {
            true => {
                "declare options or add a criterion; `ucit new` writes an example to start from"
            }
            false => "add a criterion for the graph, such as `## graphs.edges $<t: 1>$ ##`",
        };
        return Error::new("the model has no testable entity: it has no option and no criterion")
            .help(help);
    }
    let cause = UnsatCause::from_spans("", spans, "this yields no entity");
    cause.add_labels(Error::new("the model has no testable entity: its criteria ask for nothing"))
}

fn find_cause(program: &Program, paths: Option<&SharedGraphAnalysis>) -> Result<UnsatCause> {
    let Some(relaxed) = RelaxedModel::new(program, paths)? else {
        return Ok(find_unsatisfiable_statements(program, paths));
    };
    let selectors = relaxed.lines.keys().map(|&feature| Assumption::from(feature)).collect_vec();
    let Some(core) = CoreFinder::new(&relaxed.problem).find_minimal_core(&selectors, &[], None)
    else {
        return Ok(UnsatCause::from_reason(
            "the search for the rules that conflict reached its limit",
        ));
    };
    let reason = match core.len() {
        1 => "this rule can never be met".to_owned(),
        count => format!("these {count} rules contradict each other, and each is needed for that"),
    };
    Ok(UnsatCause {
        reason,
        ..UnsatCause::from_lines(core.iter().map(|assumption| &relaxed.lines[&assumption.feature]))
    })
}

/// Finds the cause when the model is unsatisfiable even without constraints, by deleting one
/// statement at a time.
fn find_unsatisfiable_statements(
    program: &Program,
    paths: Option<&SharedGraphAnalysis>,
) -> UnsatCause {
    let mut program = program.clone();
    program
        .statements
        .retain(|statement| statement.restriction.is_none() || statement.origin.is_none());
    program.ground_rules.rules.retain(|rule| rule.head.is_some());
    if paths.is_some() && matches!(ground_problem(&program, None), Ok(Some(_))) {
        let reason =
            "no path leads from a start state to an end state within the guards and bounds";
        return UnsatCause::from_spans(
            reason,
            find_definitions(&program, "end_state"),
            "a path must stop here",
        );
    }
    let span =
        |statement: &ProgramStatement| statement.origin.as_ref().map(|origin| origin.span.clone());
    let mut candidates: Vec<Span> = program.statements.iter().filter_map(span).dedup().collect();
    if candidates.len() > MAX_CANDIDATE_LINES {
        candidates.clear();
    }
    candidates.retain(|candidate| {
        let mut reduced_program = program.clone();
        reduced_program.statements.retain(|statement| span(statement).as_ref() != Some(candidate));
        let is_needed = !matches!(ground_problem(&reduced_program, None), Ok(None));
        if !is_needed {
            program = reduced_program;
        }
        is_needed
    });
    UnsatCause::from_spans(
        "it has no answer set, even without its constraints",
        candidates,
        "needed for that",
    )
}
