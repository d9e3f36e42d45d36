//! Chooses the encoding of the path, and adds its rules to the program.

use std::fmt::Write;

use itertools::Itertools;

use super::program_slice::{
    contains_any, find_atom_origin, find_defining_statements, locate_error, mark_dependencies,
};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::term::Term;
use crate::frontend::program::{
    ENCODING_MARKERS as MARKERS, EntitySource, Program, ProgramStatement, Signature,
};
use crate::problem::graph::definition::GraphStructure;
use crate::problem::graph::path_encoding::PathEncoding;
use crate::problem::graph::path_fact::PathFact;
use crate::problem::graph::pattern::WalkPattern;
use crate::problem::graph::state_graph::ExtendedStateGraph;

/// The path predicates that every graph directive defines.
pub const PATH_PREDICATES: [(&str, usize); 6] =
    [("visited", 1), ("taken", 2), ("taken", 3), ("reaches", 2), ("at", 2), ("step", 4)];

/// Marks a program that already contains an encoding, such as the output of `ucit expand`.
pub const ENCODED_MARKER: &str = "__ucit_path_encoded";

pub fn choose_encoding(
    program: &Program,
    graph: &GraphStructure,
    in_asp: bool,
) -> Result<PathEncoding> {
    let Some(&cyclic_state) = graph.find_cyclic_states().first() else {
        return Ok(PathEncoding::Acyclic);
    };
    let user_rule = program.statements.iter().find(|statement| {
        statement.origin.is_some()
            && !contains_any(&statement.reads, &MARKERS)
            && contains_any(&statement.reads, &PATH_PREDICATES)
    });
    if user_rule.is_none() && !in_asp {
        return Ok(PathEncoding::Native);
    }
    let (subject, origin, label) = match user_rule {
        Some(rule) => ("a rule about the path", rule.origin.as_ref(), "this rule reads the path"),
        None => (
            "a path in plain ASP",
            find_atom_origin(program, &Term::constant("path_model")),
            "this needs a path",
        ),
    };
    let error = match graph.get_max_length() {
        Some(max_length)
            if max_length.saturating_mul(graph.edges.len()) <= limits::UNROLLED_STEPS.get() =>
        {
            return Ok(PathEncoding::Unrolled);
        }
        Some(max_length) => {
            let (edge_count, limit) = (graph.edges.len(), &limits::UNROLLED_STEPS);
            let size = format!("{max_length} positions for each of {edge_count} edges");
            let message = format!("{subject} needs {size}, and the limit is {limit} in all");
            limit.build_error_with_advice(message, "lower `max_length`")
        }
        None => Error::new(format!(
            "{subject} needs a bound on walks, because the graph has a cycle through `{}`",
            graph.get_state(cyclic_state)
        ))
        .help(format!(
            "add a bound such as `## graphs.walks $<max_length: {}>$ ##`",
            2 * graph.states.len()
        )),
    };
    Err(locate_error(origin, error, label))
}

/// Removes the library rules that belong to other encodings.
pub fn drop_other_encodings(encoding: PathEncoding, program: &mut Program) {
    let other_markers: &[(&str, usize)] = match encoding {
        PathEncoding::Acyclic => &MARKERS[1..],
        PathEncoding::Unrolled => &MARKERS[..1],
        PathEncoding::Native => &[MARKERS[0], MARKERS[2]],
    };
    let statements = program.statements.iter_mut();
    statements
        .filter(|statement| contains_any(&statement.reads, other_markers))
        .for_each(|statement| *statement = ProgramStatement::default());
}

/// Adds the rules that choose a path.
pub fn add_encoding_rules(
    encoding: PathEncoding,
    program: &mut Program,
    graph: &GraphStructure,
    state_graph: &ExtendedStateGraph,
) -> Result<()> {
    let mut text = format!("{ENCODED_MARKER}.\n");
    match encoding {
        PathEncoding::Native => return add_statements(program, "cyclic_path."),
        PathEncoding::Acyclic => {
            text += include_str!("acyclic.lp");
            if let Some(length) = graph.bounds.max_length {
                text += &format!(":- #count {{ E : __ucit_step(0, E) }} > {length}.\n");
            }
        }
        PathEncoding::Unrolled => {
            text += include_str!("unrolled.lp");
            text += &format!("__ucit_position(0..{} - 1).\n", graph.get_max_length().unwrap_or(0));
            if let Some(visits) = graph.bounds.max_visits {
                text += &format!(":- #count {{ I : at(I, S) }} > {visits}, state(S).\n");
            }
        }
    }
    text += include_str!("common.lp");
    if !graph.ends.is_empty() {
        text += ":- __ucit_last(S), not end_state(S).\n";
    }
    let edges = (0..graph.edges.len() as u32)
        .map(|edge| format!("{edge},{}", graph.get_edge_terms(edge).iter().format(",")));
    add_facts(program, Signature::new("__ucit_edge", 4), edges);
    if !graph.scripts.is_empty() {
        text += include_str!("variables.lp");
        add_extended_states(program, graph, state_graph)?;
    }
    add_statements(program, &text)
}

/// Adds a choice rule for the candidate atoms of `fact`, and returns them with their patterns.
pub fn add_choices(
    program: &mut Program,
    graph: &GraphStructure,
    fact: &PathFact,
) -> Result<Vec<(Term, WalkPattern)>> {
    let candidates = fact.list_candidates(graph)?;
    let Signature { name, arity } = get_fact_signature(fact);
    let domain = format!("__ucit_may_{name}");
    let rows = candidates.iter().map(|(atom, _)| atom.arguments().iter().join(","));
    add_facts(program, Signature::new(&domain, arity), rows);
    let variables = (0..arity).map(|index| format!("X{index}")).join(",");
    add_statements(program, &format!("{{ {name}({variables}) }} :- {domain}({variables})."))?;
    Ok(candidates)
}

/// Removes the path rules that no other rule reads, such as those for positions on an acyclic
/// graph. Statements from index `first_added` on were generated by ucit. With `plain_asp`,
/// `visited/1` and `taken/3` are retained to display the path.
pub fn drop_unread_rules(program: &mut Program, first_added: usize, plain_asp: bool) {
    let is_optional = |index: usize, statement: &ProgramStatement| {
        (index >= first_added || contains_any(&statement.reads, &MARKERS))
            && !statement.defines.is_empty()
            && statement.defines.iter().all(|defined| {
                !["entity", "testcase", "option", ENCODED_MARKER].contains(&defined.name.as_str())
            })
    };
    let proposed = program.criteria.iter().filter_map(|criterion| match &criterion.entities {
        EntitySource::Proposed(proposal) => Some(proposal.axes.iter().flat_map(|axis| &axis.atoms)),
        _ => None,
    });
    let atoms = proposed.flatten().chain(&program.watched_atoms);
    let read_predicates =
        atoms.filter_map(|atom| Some((atom.name()?, atom.arguments().len()))).unique();
    let displayed = PathFact::list_built_in_facts()
        .into_iter()
        .filter(|_| plain_asp)
        .map(|fact| get_fact_signature(&fact));
    let read_predicates = read_predicates
        .map(|(name, arity)| Signature::new(name, arity))
        .chain(displayed)
        .collect_vec();
    let required = program
        .statements
        .iter()
        .enumerate()
        .filter(|(index, statement)| !is_optional(*index, statement));
    let is_needed = mark_dependencies(
        program,
        required.flat_map(|(_, statement)| &statement.reads).chain(&read_predicates),
    );
    for (index, statement) in program.statements.iter_mut().enumerate() {
        if !is_needed[index] && is_optional(index, statement) {
            *statement = ProgramStatement::default();
        }
    }
}

pub fn get_fact_signature(fact: &PathFact) -> Signature {
    Signature::new(&fact.predicate, fact.semantics.arity())
}

pub fn add_statements(program: &mut Program, text: &str) -> Result<()> {
    program.statements.extend(crate::frontend::expand::parse_statements(text, None)?);
    Ok(())
}

/// Adds one fact per element of `rows` as a single statement, which avoids parsing them.
pub fn add_facts(program: &mut Program, signature: Signature, rows: impl Iterator<Item = String>) {
    let Signature { name, arity } = &signature;
    let mut text = format!("#defined {name}/{arity}.");
    rows.for_each(|row| write!(text, "\n{name}({row}).").expect("writing to a String cannot fail"));
    program.statements.push(ProgramStatement {
        text,
        defines: vec![signature],
        ..ProgramStatement::default()
    });
}

fn add_extended_states(
    program: &mut Program,
    graph: &GraphStructure,
    state_graph: &ExtendedStateGraph,
) -> Result<()> {
    if !state_graph.is_complete {
        let limit = limits::EXTENDED_STATES;
        let error = Error::new(format!(
            "the variables take more than {limit} combinations of values, which is the limit"
        ));
        let origin = find_defining_statements(program, &[("edge_script", 4)])
            .find_map(|statement| statement.origin.as_ref());
        return Err(locate_error(
            origin,
            error.help("bound the walks with `graphs.walks`"),
            "variables are used here",
        ));
    }
    let starts = state_graph.starts.iter().map(|&start| {
        format!("{},{start}", graph.get_state(state_graph.get_extended_state(start).state))
    });
    add_facts(program, Signature::new("__ucit_first_situation", 2), starts);
    let transitions =
        state_graph.extended_states.iter().enumerate().flat_map(|(from, extended_state)| {
            extended_state
                .transitions
                .iter()
                .map(move |transition| format!("{from},{},{}", transition.edge, transition.to))
        });
    add_facts(program, Signature::new("__ucit_move", 3), transitions);
    Ok(())
}
