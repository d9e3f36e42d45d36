//! Reads a graph from a program, checks it, and connects it to the ground problem.
//!
//! `prepare_program` adds the rules that choose a path and runs the native directives. After
//! grounding, `build_problem` attaches a path to each test.

mod analysis;
mod checks;
mod declarations;
pub mod native_calls;
mod native_criteria;
pub mod native_directive;
mod short_paths;

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::frontend::program::Program;
use crate::grounding::asp::Grounding;
use crate::grounding::ground;
use crate::grounding::paths::program_slice::find_defining_statements;
use crate::grounding::paths::rules::drop_unread_rules;
use crate::problem::graph::definition::GraphStructure;
use crate::problem::{GraphLayout, Problem, SolveResult, TestDelta, TestSpace};
use crate::solver::walks::analysis::SharedGraphAnalysis;
use crate::solver::walks::path_space::PathSpace;
use analysis::analyse_graph;
use checks::check_no_state_inputs;
use native_calls::{Natives, run_native_calls};

#[derive(Clone, Default)]
pub struct GraphOptions {
    pub natives: Natives,
    /// Whether the program must have the same meaning in plain clingo, in which case no native code
    /// is used.
    pub plain_asp: bool,
    /// Whether ASP chooses the path even where the native search could. The `asp` engine requires
    /// this.
    pub path_in_asp: bool,
}

/// Completes `program` for grounding. The analysis is `None` if it has no graph directive.
pub fn prepare_program(
    mut program: Program,
    options: &GraphOptions,
) -> Result<(Program, Option<SharedGraphAnalysis>)> {
    let first_added = program.statements.len();
    let paths = if find_defining_statements(&program, &[("path_model", 0)]).next().is_some() {
        Some(SharedGraphAnalysis(Arc::new(analyse_graph(
            &mut program,
            options.plain_asp || options.path_in_asp,
        )?)))
    } else {
        check_no_state_inputs(&program)?;
        None
    };
    run_native_calls(&mut program, paths.as_ref(), &options.natives, options.plain_asp)?;
    if paths.is_some() {
        drop_unread_rules(&mut program, first_added, options.plain_asp);
    }
    // Until here, removed statements were only emptied, because `relabellings` refer to statements
    // by index.
    program.relabellings.clear();
    program.statements.retain(|statement| !statement.text.is_empty());
    Ok((program, paths))
}

/// Builds the problem of a prepared `program`, with `paths` attached. Returns `None` if no valid
/// test exists.
pub fn build_problem(
    program: &Program,
    grounding: Grounding,
    paths: Option<&SharedGraphAnalysis>,
) -> Result<Option<Problem>> {
    match (ground::build_problem(program, grounding)?, paths) {
        (Some(mut problem), Some(paths)) => {
            problem.tuple_domains.sequences =
                short_paths::collect_domains(program, &problem, &paths.criteria);
            attach_paths(problem, paths)
        }
        (problem, _) => Ok(problem),
    }
}

fn attach_paths(mut problem: Problem, paths: &SharedGraphAnalysis) -> Result<Option<Problem>> {
    let space = PathSpace::new(&problem, paths);
    let mut delta = TestDelta::default();
    match space.create_solver().solve_near(&problem.initial_test, &[], &[], false, &mut delta) {
        SolveResult::Sat => problem.initial_test.apply_delta(&delta),
        SolveResult::Unsat(_) => return Ok(None),
        SolveResult::Unknown => {
            let limit = crate::base::limits::WALK_SEARCH_NODES;
            return Err(Error::new(format!(
                "a search of {limit} steps, which is the limit, found no valid path"
            ))
            .help("bound the walks with `graphs.walks`"));
        }
    }
    let GraphStructure { states, edges, .. } = &paths.graph;
    problem.layout.graph =
        Some(GraphLayout { states: states.iter().cloned().collect(), edges: edges.clone() });
    problem.space = Arc::new(space);
    Ok(Some(problem))
}
