//! Resolves the ids and compiles the scripts of GraphWalker models.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{GraphWalkerElement, GraphWalkerModel, get_non_blank_text};
use super::graph::{CombinedEdge, CombinedGraph, CombinedState, NameCandidates};
use super::script::{self, PostfixCode, ScriptKind};
use crate::base::error::{Error, Result};
use crate::base::json::SpannedString;
use crate::base::source::{Source, Span};
use crate::base::term::Term;

/// A model and the file that contains it.
pub type SourcedModel<'a> = (&'a Arc<Source>, GraphWalkerModel<'a>);

/// A `model` parameter is an index in `models`.
struct GraphWalkerReader<'a> {
    models: &'a [SourcedModel<'a>],
    graph: CombinedGraph,
    /// The state of each vertex by model and id, or `None` if the vertex is blocked.
    vertex_states: IndexMap<(usize, &'a str), Option<usize>>,
    /// The source state of the edges that have no source vertex.
    entry_state: Option<usize>,
    assigned_variables: FxHashSet<Term>,
    /// Each variable that a script reads, with the script's model and text.
    variable_reads: Vec<(Term, usize, &'a SpannedString<'a>)>,
}

/// The model and state of each vertex, by the name of its shared state.
type SharedStates<'a> = IndexMap<&'a str, Vec<(usize, usize)>>;

pub fn build_graph<'a>(models: &'a [SourcedModel<'a>]) -> Result<CombinedGraph> {
    let mut reader = GraphWalkerReader {
        models,
        graph: CombinedGraph::default(),
        vertex_states: IndexMap::new(),
        entry_state: None,
        assigned_variables: FxHashSet::default(),
        variable_reads: Vec::new(),
    };
    for (index, (_, model)) in models.iter().enumerate() {
        let actions = reader.compile_actions(index, &model.actions)?;
        reader.graph.initialization.extend(actions);
    }
    let unmerged = reader.read_vertices()?;
    for (index, (_, model)) in models.iter().enumerate() {
        for edge in model.edges.iter().flatten().filter(|edge| !edge.is_blocked()) {
            reader.read_edge(index, edge)?;
        }
    }
    for (name, members) in unmerged {
        reader.graph.add_jumps(name, &members);
    }
    reader.check_start_elements()?;
    reader.check_variables()?;
    Ok(reader.graph)
}

impl<'a> GraphWalkerReader<'a> {
    fn get_span(&self, model: usize, text: &SpannedString) -> Span {
        text.get_span(self.models[model].0)
    }

    /// Returns whether `element` is the start element of `model`. GraphWalker looks up
    /// `startElementId` in its own model only.
    fn is_start_element(&self, model: usize, element: &GraphWalkerElement) -> bool {
        let start = &self.models[model].1.start_element_id;
        start.as_ref().is_some_and(|id| id.value == element.id.value)
    }

    fn list_names(&self, model: usize, element: &GraphWalkerElement) -> NameCandidates {
        let id = &element.id.value;
        let name = get_non_blank_text(&element.name).map_or(id, |name| &name.value);
        let model_name = get_non_blank_text(&self.models[model].1.name)
            .map_or_else(|| format!("model{}", model + 1), |name| name.value.clone());
        let qualified =
            if self.models.len() > 1 { format!("{model_name}/{name}") } else { name.clone() };
        [name.clone(), qualified.clone(), format!("{qualified}@{id}")]
    }

    /// Compiles `text`, and prefixes each variable with its scope: `global` or the model's index.
    fn compile_script(
        &mut self,
        model: usize,
        text: &'a SpannedString,
        kind: ScriptKind,
    ) -> Result<PostfixCode> {
        // GraphWalker deletes each `global.` and then runs the whole script in the global scope.
        let script = text.value.replace("global.", "");
        let scope = if script == text.value { model.to_string() } else { "global".to_owned() };
        let mut code = script::parse_script(&script, kind).map_err(|range| {
            Error::new(format!("unsupported JavaScript at `{}`", &script[range]))
                .with_label(&self.get_span(model, text), if kind == ScriptKind::Guard { "in this guard" } else { "in this action" })
                .help("guards and actions may use Booleans, integers, strings and null, with = += -= *= %= ++ -- ! && || == != < <= > >= + - * %")
        })?;
        for instruction in &mut code {
            let Term::Function(name, arguments) = instruction else { continue };
            let ("get" | "set", [variable]) = (name.as_str(), &mut arguments[..]) else { continue };
            *variable = Term::String(format!("{scope}.{}", variable.text()));
            if name == "set" {
                self.assigned_variables.insert(variable.clone());
            } else {
                self.variable_reads.push((variable.clone(), model, text));
            }
        }
        Ok(code)
    }

    fn compile_actions(
        &mut self,
        model: usize,
        actions: &'a Option<Vec<SpannedString>>,
    ) -> Result<PostfixCode> {
        let actions = actions.iter().flatten();
        actions
            .map(|action| self.compile_script(model, action, ScriptKind::Action))
            .flatten_ok()
            .collect()
    }

    /// Creates the states. The vertices of a shared state become one state, unless one of them has
    /// actions, which each jump to it must run. Returns the shared states that were not merged.
    fn read_vertices(&mut self) -> Result<SharedStates<'a>> {
        let mut vertices = Vec::new();
        for (model, (_, content)) in self.models.iter().enumerate() {
            for vertex in content.vertices.iter().flatten() {
                if self.vertex_states.insert((model, &vertex.id.value), None).is_some() {
                    let message = format!("two vertices have the id `{}`", vertex.id.value);
                    let span = self.get_span(model, &vertex.id);
                    return Err(Error::new(message).with_label(&span, "the second"));
                } else if !vertex.is_blocked() {
                    let name = get_non_blank_text(&vertex.shared_state).map(|name| &name.value[..]);
                    vertices.push((
                        model,
                        vertex,
                        name,
                        self.compile_actions(model, &vertex.actions)?,
                    ));
                }
            }
        }
        let groups = vertices
            .iter()
            .filter_map(|(model, _, name, actions)| Some(((*name)?, (*model, actions.is_empty()))));
        let mut groups = groups.into_group_map();
        groups.retain(|_, members| !members.iter().map(|member| member.0).all_equal());
        let (mut merged, mut unmerged) = (FxHashMap::default(), SharedStates::new());
        for (model, vertex, shared_name, actions) in vertices {
            let (names, mut state) = (self.list_names(model, vertex), self.graph.states.len());
            if let Some((&name, members)) = shared_name.and_then(|name| groups.get_key_value(name))
            {
                if members.iter().all(|&(_, has_no_actions)| has_no_actions) {
                    state = *merged.entry(name).or_insert(state);
                } else {
                    unmerged.entry(name).or_default().push((model, state));
                }
                let existing = self.graph.states.get_mut(state);
                if let Some(existing) = existing.filter(|state| state.names[0] != names[0]) {
                    existing.names[0] = name.to_owned();
                }
            }
            if state == self.graph.states.len() {
                self.graph.states.push(CombinedState {
                    names,
                    has_name: get_non_blank_text(&vertex.name).is_some(),
                    actions,
                    span: self.get_span(model, &vertex.id),
                    is_start_vertex: false,
                });
            }
            self.graph.states[state].is_start_vertex |= self.is_start_element(model, vertex);
            self.vertex_states.insert((model, &vertex.id.value), Some(state));
        }
        Ok(unmerged)
    }

    /// Returns the state of the vertex `id`, or `None` if the vertex is blocked.
    fn find_state(&self, model: usize, id: &SpannedString) -> Result<Option<usize>> {
        self.vertex_states.get(&(model, id.value.as_str())).copied().ok_or_else(|| {
            let ids = self.vertex_states.keys().filter(|key| key.0 == model).map(|key| key.1);
            Error::new(format!("this model has no vertex with the id `{}`", id.value))
                .with_label(&self.get_span(model, id), "here")
                .with_suggestion(&id.value, ids)
        })
    }

    fn read_edge(&mut self, model: usize, edge: &'a GraphWalkerElement) -> Result<()> {
        let span = self.get_span(model, &edge.id);
        let is_vertex = |id: &str| self.vertex_states.contains_key(&(model, id));
        let is_start_edge = self.is_start_element(model, edge) && !is_vertex(&edge.id.value);
        let target = get_non_blank_text(&edge.target_vertex_id).ok_or_else(|| {
            Error::new("this edge has no `targetVertexId`").with_label(&span, "here")
        })?;
        // GraphWalker reads an unknown source id as no source, which only a start edge can have.
        let source = get_non_blank_text(&edge.source_vertex_id)
            .filter(|source| !is_start_edge || is_vertex(&source.value));
        let from = source.map(|source| self.find_state(model, source)).transpose()?;
        let (Some(to), None | Some(Some(_))) = (self.find_state(model, target)?, from) else {
            return Ok(());
        };
        // The guard of a start edge is evaluated only when a walk returns to the edge's source.
        let guard = get_non_blank_text(&edge.guard).filter(|_| !is_start_edge || from.is_some());
        let edge = CombinedEdge {
            from: from.flatten().unwrap_or_else(|| self.get_entry_state(&span)),
            to,
            names: self.list_names(model, edge),
            guard: match guard {
                Some(guard) => self.compile_script(model, guard, ScriptKind::Guard)?,
                None => PostfixCode::new(),
            },
            actions: self.compile_actions(model, &edge.actions)?,
            span,
            guard_span: guard.map(|guard| self.get_span(model, guard)),
            is_start_edge,
        };
        self.graph.edges.push(edge);
        Ok(())
    }

    /// Returns `entry_state`, and creates it on the first call.
    fn get_entry_state(&mut self, span: &Span) -> usize {
        *self.entry_state.get_or_insert_with(|| {
            self.graph.states.push(CombinedState {
                names: ["start", "(start)", "(start)"].map(str::to_owned),
                has_name: false,
                actions: PostfixCode::new(),
                span: span.clone(),
                is_start_vertex: false,
            });
            self.graph.states.len() - 1
        })
    }

    /// GraphWalker ignores a `startElementId` that its model lacks, and its editor writes the same
    /// one into every model. Such an id is an error only if no model has a start, or if it is in no
    /// model and no shared state leads into its own model.
    fn check_start_elements(&self) -> Result<()> {
        let has_start = self.graph.states.iter().any(|state| state.is_start_vertex)
            || self.graph.edges.iter().any(|edge| edge.is_start_edge);
        for (index, (_, model)) in self.models.iter().enumerate() {
            let Some(id) = get_non_blank_text(&model.start_element_id) else { continue };
            let exists = || self.models.iter().any(|(_, model)| model.has_element(&id.value));
            if !has_start || !(model.has_shared_state() || exists()) {
                let message = format!("the start element `{}` is missing or blocked", id.value);
                return Err(Error::new(message).with_label(&self.get_span(index, id), "here"));
            }
        }
        Ok(())
    }

    /// Rejects a variable that a script reads and no script assigns.
    fn check_variables(&self) -> Result<()> {
        let mut reads = self.variable_reads.iter();
        let Some((variable, model, text)) =
            reads.find(|(variable, ..)| !self.assigned_variables.contains(variable))
        else {
            return Ok(());
        };
        let variable = variable.text();
        let (scope, name) = variable.split_once('.').unwrap_or_default();
        let names_in_scope = self.assigned_variables.iter().filter_map(|other| {
            Some(other.text().strip_prefix(scope)?.strip_prefix('.')?.to_owned())
        });
        Err(Error::new(format!("no action assigns the variable `{name}`"))
            .with_label(&self.get_span(*model, text), "it is read here")
            .help("assign it in the model's `actions`; each model has its own variables, and a script that contains `global.` reads only global ones")
            .with_suggestion(name, names_in_scope))
    }
}
