//! Reads a program's graph, and adds the rules that give each test a path through it.

use rustc_hash::FxHashMap;

use super::checks::{check_end_states, check_start_scripts};
use super::declarations::{GraphDeclarations, build_undeclared_state_error, read_declarations};
use super::native_calls::is_built_in;
use super::short_paths::add_candidate_rules;
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::base::term::Term;
use crate::frontend::program::{Program, ProgramStatement, Signature};
use crate::generate::walk_planning::planner::list_plannable_patterns;
use crate::grounding::paths::program_slice::{
    find_atom_origin, find_defining_statements, ground_dependencies, locate_error,
};
use crate::grounding::paths::rules::{
    ENCODED_MARKER, PATH_PREDICATES, add_choices, add_encoding_rules, add_statements,
    choose_encoding, drop_other_encodings, get_fact_signature,
};
use crate::problem::graph::definition::GraphStructure;
use crate::problem::graph::path_encoding::{PathEncoding, build_start_atom, build_step_atom};
use crate::problem::graph::path_fact::{PathFact, PathFactKind};
use crate::problem::graph::pattern::WalkPattern;
use crate::problem::graph::state_graph::ExtendedStateGraph;
use crate::solver::walks::analysis::GraphAnalysis;

/// If `requires_asp` is true, ASP chooses the path even where the native search could.
pub fn analyse_graph(program: &mut Program, requires_asp: bool) -> Result<GraphAnalysis> {
    let is_encoded = find_defining_statements(program, &[(ENCODED_MARKER, 0)]).next().is_some();
    if let Some(redefinition) =
        find_defining_statements(program, &PATH_PREDICATES).next().filter(|_| !is_encoded)
    {
        let error = Error::new(
            "a graph directive brings in `visited`, `taken`, `reaches`, `at` and `step`",
        )
        .help("remove your own definition, or use no graph directive");
        return Err(locate_error(
            redefinition.origin.as_ref(),
            error,
            "this defines one of them again",
        ));
    }
    let GraphDeclarations { mut graph, is_start_implied, mut facts, criteria, bounds, scripts } =
        read_declarations(program)?;
    let bounds_span =
        bounds.first().and_then(|bound| Some(find_atom_origin(program, bound)?.span.clone()));
    let script_spans = find_fact_spans(program, ("edge_script", 4), &scripts);
    let edge_atoms =
        scripts.keys().map(|&edge| (edge, Term::function("edge", graph.get_edge_terms(edge))));
    let edge_spans = find_fact_spans(program, ("edge", 3), &edge_atoms.collect());
    check_start_scripts(program, &graph)?;
    let is_user_testcase = |statement: &ProgramStatement| {
        statement.origin.is_some()
            && statement.defines.iter().any(|defined| defined.name == "testcase")
    };
    check_end_states(program, &graph, bounds.first())?;
    if program.statements.iter().any(is_user_testcase) {
        graph.ends.clear();
    }
    let encoding = choose_encoding(program, &graph, requires_asp || is_encoded)?;
    let state_graph = ExtendedStateGraph::new(&graph);
    if !is_encoded {
        drop_other_encodings(encoding, program);
        add_encoding_rules(encoding, program, &graph, &state_graph)?;
    }
    if is_start_implied {
        add_statements(program, &format!("start_state({}).", graph.get_state(graph.starts[0])))?;
    }
    facts.extend(PathFact::list_built_in_facts().into_iter().filter(|fact| {
        let signature = get_fact_signature(fact);
        program.statements.iter().any(|statement| statement.reads.contains(&signature))
            || program.native_calls.iter().any(|call| !is_built_in(call))
            || program.watched_atoms.iter().any(|atom| atom.name() == Some(&fact.predicate))
    }));
    facts.retain(|_| encoding == PathEncoding::Native);
    // Inputs may depend on path facts, and `input_facts` depend on the inputs, so they are added
    // last.
    let (input_facts, other_facts): (Vec<_>, Vec<_>) = facts.into_iter().partition(|fact| {
        matches!(fact.semantics, PathFactKind::Order { requires_inputs: true, .. })
    });
    let mut atoms = add_fact_choices(program, &graph, &other_facts)?;
    mark_input_states(program, &mut graph)?;
    atoms.extend(add_fact_choices(program, &graph, &input_facts)?);
    // An encoded program already has a rule for each short tuple.
    if !is_encoded {
        atoms.extend(add_candidate_rules(program, &graph, encoding, &criteria)?);
    }
    let steps = encoding.list_steps(&graph);
    program.watched_atoms.extend(atoms.iter().map(|(atom, _)| atom.clone()));
    program.watched_atoms.extend(steps.iter().map(|&step| build_step_atom(step)));
    if encoding != PathEncoding::Native {
        program
            .watched_atoms
            .extend((0..graph.states.len() as u32).map(|state| build_start_atom(&graph, state)));
    }
    let (unscripted_graph, planned_patterns) =
        (ExtendedStateGraph::without_scripts(&graph), list_plannable_patterns(&graph, &criteria));
    Ok(GraphAnalysis {
        graph,
        encoding,
        state_graph,
        unscripted_graph,
        steps,
        atoms,
        planned_patterns,
        criteria,
        bounds_span,
        edge_spans,
        script_spans,
    })
}

/// Maps each edge in `atoms` to the span of its atom. An importer writes each atom as one fact.
fn find_fact_spans(
    program: &Program,
    predicate: (&str, usize),
    atoms: &FxHashMap<u32, Term>,
) -> FxHashMap<u32, Span> {
    let predicates = [predicate];
    let facts = find_defining_statements(program, &predicates).filter(|_| !atoms.is_empty());
    let spans: FxHashMap<&str, &Span> =
        facts.filter_map(|fact| Some((&fact.text[..], &fact.origin.as_ref()?.span))).collect();
    let find_span = |atom: &Term| spans.get(&format!("{atom}.")[..]).map(|&span| span.clone());
    atoms.iter().filter_map(|(&edge, atom)| Some((edge, find_span(atom)?))).collect()
}

fn add_fact_choices(
    program: &mut Program,
    graph: &GraphStructure,
    facts: &[PathFact],
) -> Result<Vec<(Term, WalkPattern)>> {
    let mut atoms = Vec::new();
    for fact in facts {
        let choices = add_choices(program, graph, fact);
        let declaration =
            || Term::function("path_fact", [Term::String(fact.predicate.clone()), Term::Supremum]);
        atoms.extend(choices.map_err(|error| {
            locate_error(find_atom_origin(program, &declaration()), error, "asked for here")
        })?);
    }
    Ok(atoms)
}

fn mark_input_states(program: &Program, graph: &mut GraphStructure) -> Result<()> {
    let grounding = ground_dependencies(program, &[Signature::new("declared_option", 3)])?;
    for atom in grounding.get_atoms("declared_option", 3) {
        let arguments = atom.symbol.to_term().arguments().to_vec();
        let state = graph.find_state_index(&arguments[0]).ok_or_else(|| {
            let declaration =
                Term::function("__ucit_offer", [&[Term::Supremum], &arguments[..]].concat());
            let error = build_undeclared_state_error(graph, &arguments[0]);
            let origin = find_atom_origin(program, &declaration)
                .map(|origin| origin.narrow_to_word(&arguments[0].text()));
            locate_error(origin.as_ref(), error, "this gives it an input")
        })?;
        graph.has_inputs[state as usize] = true;
    }
    Ok(())
}
