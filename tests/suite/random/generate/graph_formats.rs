//! Formats a graph model as ASP facts, DOT or GraphWalker JSON.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::json;

use super::graph_model::{
    GraphFormat, GraphModel, GraphModelEdge, GraphNames, PathConstraint, PathCriterion,
};
use crate::random::case::{ModelInput, format_term};
use crate::random::sampling::SamplingExt;

/// Returns the files of the model, and the command-line input that refers to them. If
/// `is_standalone` is set, the graph file is the whole model.
pub fn format_model(
    graph: &GraphModel,
    names: &GraphNames,
    graph_format: GraphFormat,
    is_standalone: bool,
    style_rng: &mut Rng,
) -> (Vec<(&'static str, String)>, ModelInput) {
    let file = match graph_format {
        GraphFormat::Facts => None,
        GraphFormat::Dot => Some(("g.dot", format_dot(graph, names, style_rng))),
        GraphFormat::GraphWalker => Some(("g.json", format_graphwalker(graph, names, style_rng))),
    };
    let mut lines = match (&file, &graph.criteria[..]) {
        (Some(file), [PathCriterion::Edges(t)]) if is_standalone => {
            return (vec![file.clone()], ModelInput::File(file.0, Some(*t)));
        }
        (Some((name, _)), _) => vec![format!("## graphs.load $<'{name}'>$ ##")],
        (None, _) => format_facts(graph, names),
    };
    lines.extend(format_rules(graph, names));
    lines.extend(graph.criteria.iter().map(|criterion| criterion.format_text(style_rng)));
    let model = ("m.ucit", style_rng.permute(lines).join("\n"));
    (file.into_iter().chain([model]).collect(), ModelInput::File("m.ucit", None))
}

fn format_facts(graph: &GraphModel, names: &GraphNames) -> Vec<String> {
    let mut lines = (0..graph.state_count)
        .map(|index| format!("state({}).", names.format_state(index)))
        .collect_vec();
    for (edge, label) in graph.edges.iter().zip(&names.labels) {
        let label =
            if edge.is_labelled { format!(", {}", format_term(label)) } else { String::new() };
        lines.push(format!(
            "edge({}, {}{label}).",
            names.format_state(edge.from),
            names.format_state(edge.to)
        ));
    }
    lines.extend(
        graph.starts.iter().map(|&index| format!("start_state({}).", names.format_state(index))),
    );
    lines.extend(
        graph.ends.iter().map(|&index| format!("end_state({}).", names.format_state(index))),
    );
    lines
}

fn format_rules(graph: &GraphModel, names: &GraphNames) -> Vec<String> {
    let state = |index: usize| names.format_state(index);
    let input = |input: usize| format!("{}, i{input}", state(graph.inputs[input]));
    let inputs = graph.inputs.len();
    let mut lines = vec!["object(x).".to_owned()];
    lines.extend(graph.definitions.iter().map(|&index| format!("def({}, x).", state(index))));
    lines.extend(graph.uses.iter().map(|&index| format!("use({}, x).", state(index))));
    lines.extend((0..inputs).map(|index| format!("option({}, 0..1).", input(index))));
    lines.extend(graph.guarded_edge.map(|index| {
        let (GraphModelEdge { from, to, .. }, column) =
            (&graph.edges[index], names.format_column_name(graph, 0));
        let (from, to, label) = (state(*from), state(*to), format_term(&names.labels[index]));
        format!("## graphs.guard $<{from}, {to}, '`{column}` = 1', label: {label}>$ ##")
    }));
    if graph.is_constrained {
        lines.push(format!(
            ":- option({}, 0), option({}, 0).",
            input(inputs - 2),
            input(inputs - 1)
        ));
    }
    for (name, bound) in [("max_length", graph.max_length), ("max_visits", graph.max_visits)] {
        lines.extend(bound.map(|bound| format!("## graphs.walks $<{name}: {bound}>$ ##")));
    }
    lines.extend(graph.path_constraint.map(|path_constraint| match path_constraint {
        PathConstraint::Visit(index) => format!(":- visited({}).", state(index)),
        PathConstraint::Take(from, to) => format!(":- taken({}, {}).", state(from), state(to)),
        PathConstraint::Reach(from, to) => format!(":- reaches({}, {}).", state(from), state(to)),
        PathConstraint::VisitAt(position, index) => format!(":- at({position}, {}).", state(index)),
    }));
    lines
}

fn format_dot(graph: &GraphModel, names: &GraphNames, style_rng: &mut Rng) -> String {
    let id = |name: &str| match name.chars().all(|next| next.is_ascii_alphabetic()) {
        true => name.to_owned(),
        false => format!("\"{}\"", name.replace('"', "\\\"")),
    };
    let state = |index: usize| id(&names.states[index]);
    let mut lines =
        graph.starts.iter().map(|&index| format!("{} [entry=true]", state(index))).collect_vec();
    let mut exit = || style_rng.choose(&["exit=true", "shape=doublecircle"]);
    lines.extend(graph.ends.iter().map(|&index| format!("{} [{}]", state(index), exit())));
    for (edge, label) in graph.edges.iter().zip(&names.labels) {
        let (from, to) = (state(edge.from), state(edge.to));
        lines.push(match (edge.is_labelled, style_rng.is_one_in(3)) {
            (false, false) => format!("{from} -> {to}"),
            (false, true) => format!("{from}:n -> {{ {to} }} [color=red]"),
            (true, false) => format!("{from} -> {to} [label={}]", id(label)),
            (true, true) => format!("subgraph {{ edge [label={}]; {from} -> {to} }}", id(label)),
        });
    }
    format!("digraph {{\n{}\n}}", style_rng.permute(lines).join(";\n"))
}

fn format_graphwalker(graph: &GraphModel, names: &GraphNames, style_rng: &mut Rng) -> String {
    let id = |state: usize| format!("v{state}");
    let vertices =
        names.states.iter().enumerate().map(|(index, name)| json!({"id": id(index), "name": name}));
    let edges = graph.edges.iter().zip(&names.labels).enumerate().map(|(index, (edge, name))| {
        json!({
            "id": format!("edge{index}"),
            "name": name,
            "sourceVertexId": id(edge.from),
            "targetVertexId": id(edge.to),
            "guard": edge.guard.map_or("", |guard| guard.0),
            "actions": edge.action.map(|action| action.0).as_slice(),
        })
    });
    let model = json!({
        "name": "model",
        "startElementId": id(graph.starts[0]),
        "actions": ["var n = 0;"],
        "vertices": style_rng.permute(vertices),
        "edges": style_rng.permute(edges),
    });
    json!({"models": [model]}).to_string()
}
