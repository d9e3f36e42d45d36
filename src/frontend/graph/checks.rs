//! Rejects a model with an unreachable end state, an invalid start script, or state inputs but no
//! graph.

use rustc_hash::FxHashSet;

use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::program::Program;
use crate::grounding::paths::program_slice::{
    find_atom_origin, find_defining_statements, locate_error,
};
use crate::problem::graph::definition::{GraphStructure, WalkBounds};
use crate::problem::graph::script_value::ScriptFailure;
use crate::problem::graph::state_graph::ExtendedStateGraph;
use crate::solver::walks::search::{WalkSearch, WalkSearchResult};

/// Checks that each end state is reachable, and that one is reachable within `max_length`.
pub fn check_end_states(
    program: &Program,
    graph: &GraphStructure,
    bound: Option<&Term>,
) -> Result<()> {
    let state_graph = ExtendedStateGraph::without_scripts(graph);
    let reachable: FxHashSet<u32> =
        state_graph.extended_states.iter().map(|extended_state| extended_state.state).collect();
    if let Some(&end) = graph.ends.iter().find(|end| !reachable.contains(end)) {
        let end = graph.get_state(end);
        let error = Error::new(format!(
            "the end state `{end}` is unreachable: no path leads there from a start state"
        ));
        return Err(locate_error(
            find_atom_origin(program, &Term::function("end_state", [end.clone()])),
            error,
            "declared here",
        ));
    }
    let search = WalkSearch {
        graph,
        state_graph: &state_graph,
        bounds: WalkBounds::default(),
        excluded_walks: &[],
    };
    match search.find_shortest_walk(&[], &mut state_graph.extended_states.len()) {
        WalkSearchResult::Found(walk)
            if graph.bounds.max_length.is_some_and(|max_length| max_length < walk.edges.len()) =>
        {
            let step_count = walk.edges.len();
            let error = Error::new(format!(
                "every end state is beyond your bound: the nearest is {step_count} steps from a start"
            ))
            .help(format!("raise `max_length` to at least {step_count}"));
            Err(locate_error(
                bound.and_then(|bound| find_atom_origin(program, bound)),
                error,
                "the bound",
            ))
        }
        _ => Ok(()),
    }
}

/// Rejects a start script that reads an unassigned variable, since no path could start there.
pub fn check_start_scripts(program: &Program, graph: &GraphStructure) -> Result<()> {
    let scripts = &graph.scripts;
    for &start in &graph.starts {
        let script = &scripts.start_scripts[start as usize];
        let result = scripts.run_script(script, &mut scripts.create_variables());
        if let Err(ScriptFailure::UnsetVariable(variable)) = result {
            let name = scripts.format_variable(variable);
            let message = format!("the variable `{name}` is read before an action assigns it");
            let error = Error::new(message).help("assign it first in the model's `actions`");
            let origin = find_atom_origin(
                program,
                &Term::function("state", [graph.get_state(start).clone()]),
            );
            return Err(locate_error(origin, error, "when a path starts here"));
        }
    }
    Ok(())
}

/// Rejects `option/3` in a model that has no graph directive.
pub fn check_no_state_inputs(program: &Program) -> Result<()> {
    let input = find_defining_statements(program, &[("__ucit_offer", 4)])
        .find_map(|statement| statement.origin.as_ref());
    match input {
        Some(origin) if find_defining_statements(program, &[("visited", 1)]).next().is_none() => {
            let error = Error::new("this is an input of a state, but no test has a path")
                .help("declare a graph and add a graph directive such as `## graphs.edges ##`, or write `option(O, V)`");
            Err(origin.locate_error(error, "`option` with three arguments"))
        }
        _ => Ok(()),
    }
}
