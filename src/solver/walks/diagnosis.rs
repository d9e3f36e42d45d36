//! Explains why a walk is invalid, or why no walk covers an entity.

use super::analysis::GraphAnalysis;
use super::goal::PatternGoal;
use super::search::{WalkSearch, WalkSearchResult};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::term::Term;
use crate::problem::Walk;
use crate::problem::graph::definition::{GraphStructure, WalkBounds};
use crate::problem::graph::path_fact::PathFact;
use crate::problem::graph::pattern::{IndexedWalk, WalkPattern};
use crate::problem::graph::script_value::ScriptFailure;
use crate::problem::graph::state_graph::ExtendedStateGraph;

/// The reason why the graph excludes a walk or an entity.
#[derive(Debug, Clone)]
pub struct PathDiagnosis {
    pub text: String,
    /// The source text that causes the exclusion, if there is a single one.
    pub span: Option<Span>,
}

impl GraphAnalysis {
    /// Returns the reason why `walk` is invalid for all inputs, or `None` if the graph allows it.
    pub fn diagnose_walk(&self, walk: &Walk) -> Option<PathDiagnosis> {
        let graph = &self.graph;
        let build_reason =
            |text: String, span: Option<&Span>| Some(PathDiagnosis { text, span: span.cloned() });
        let format_state = |state: u32| graph.get_state(state).text();
        let (scripts, mut state) = (&graph.scripts, walk.start);
        let mut variables = scripts.create_variables();
        if !graph.starts.contains(&state)
            || scripts.run_script(&scripts.start_scripts[state as usize], &mut variables).is_err()
        {
            return build_reason(format!("a path cannot start at `{}`", format_state(state)), None);
        }
        for (step_number, &edge) in (1..).zip(&walk.edges) {
            if graph.get_edge(edge).from != state {
                return build_reason(
                    format!("step {step_number} does not start at `{}`", format_state(state)),
                    None,
                );
            } else if let Err(failure) =
                scripts.run_script(&scripts.edge_scripts[edge as usize], &mut variables)
            {
                let step = format!("step {step_number}, from `{}`,", format_state(state));
                return match failure {
                    ScriptFailure::GuardFalse => build_reason(
                        format!("the guard of {step} does not hold"),
                        self.script_spans.get(&edge),
                    ),
                    ScriptFailure::UnsetVariable(variable) => {
                        let name = scripts.format_variable(variable);
                        build_reason(
                            format!(
                                "{step} reads the variable `{name}` before an action assigns it"
                            ),
                            self.edge_spans.get(&edge),
                        )
                    }
                    ScriptFailure::Unrepresentable => build_reason(
                        format!("{step} computes an unsupported number or an overlong string"),
                        self.edge_spans.get(&edge),
                    ),
                };
            }
            state = graph.get_edge(edge).to;
        }
        let overvisited = graph
            .bounds
            .max_visits
            .and_then(|visits| IndexedWalk::new(graph, walk).find_overvisited_state(visits));
        let text = match (overvisited, graph.bounds.max_length) {
            _ if !graph.can_end_at(state) => {
                return build_reason(
                    format!("the path stops at `{}`, which is no end state", format_state(state)),
                    None,
                );
            }
            (Some(state), _) => {
                format!(
                    "the path visits `{}` more often than `max_visits` allows",
                    format_state(state)
                )
            }
            (_, Some(length)) if walk.edges.len() > length => {
                format!("the path has {} steps, and `max_length` is {length}", walk.edges.len())
            }
            _ => return None,
        };
        build_reason(text, self.bounds_span.as_ref())
    }

    /// Returns the reason why no path satisfies `entity`, which is a `visited/1` atom, a `taken/3`
    /// atom or an entity of a graph criterion. Returns `None` if the graph allows it or the search
    /// is inconclusive.
    pub fn diagnose_entity(&self, entity: &Term) -> Option<PathDiagnosis> {
        let pattern = self.find_entity_pattern(entity)?;
        let goals = [PatternGoal { pattern: &pattern, must_match: true }];
        let is_infeasible = |graph: &GraphStructure, state_graph: &ExtendedStateGraph| {
            let search = WalkSearch {
                graph,
                state_graph,
                bounds: WalkBounds::default(),
                excluded_walks: &[],
            };
            matches!(
                search.find_shortest_walk(&goals, &mut { limits::WALK_SEARCH_NODES }),
                WalkSearchResult::Infeasible(_)
            )
        };
        let build_reason = |text: &str, span: Option<&Span>| {
            Some(PathDiagnosis { text: text.to_owned(), span: span.cloned() })
        };
        if !matches!(
            self.find_shortest_walk(&goals, &mut { limits::WALK_SEARCH_NODES }),
            WalkSearchResult::Infeasible(_)
        ) {
            return None;
        }
        let unbounded = GraphStructure { bounds: WalkBounds::default(), ..self.graph.clone() };
        let without_ends = GraphStructure { ends: Vec::new(), ..unbounded.clone() };
        if is_infeasible(&without_ends, &ExtendedStateGraph::without_scripts(&without_ends)) {
            build_reason("it is unreachable: no path from a start state has it", None)
        } else if is_infeasible(&unbounded, &self.unscripted_graph) {
            build_reason("no end state can be reached after it", None)
        } else if self.graph.bounds == WalkBounds::default()
            || is_infeasible(&unbounded, &ExtendedStateGraph::new(&unbounded))
        {
            Some(self.explain_script_failure(&pattern))
        } else {
            build_reason("it is beyond your bound on walks", self.bounds_span.as_ref())
        }
    }

    fn find_entity_pattern(&self, entity: &Term) -> Option<WalkPattern> {
        if let Some(fact) = PathFact::list_built_in_facts()
            .iter()
            .find(|fact| entity.name() == Some(&fact.predicate))
        {
            return fact.semantics.find_pattern(&self.graph, entity.arguments());
        }
        let (tag, arguments) = entity.arguments().split_first()?;
        let mut matching = self.criteria.iter().filter(|(name, _)| tag.name() == Some(name));
        matching.find_map(|(_, fact)| fact.semantics.find_pattern(&self.graph, arguments))
    }

    /// Describes why the scripts disable every walk that matches `pattern`.
    fn explain_script_failure(&self, pattern: &WalkPattern) -> PathDiagnosis {
        let edge = self.find_disabled_edge(pattern);
        let failures = edge.map_or(&[][..], |edge| &self.state_graph.failures[edge as usize]);
        let unset_variable = failures.iter().find_map(|failure| match failure {
            ScriptFailure::UnsetVariable(index) => Some(self.graph.scripts.format_variable(*index)),
            _ => None,
        });
        let (text, spans) = match unset_variable {
            None => ("a guard is false on every path that has it".to_owned(), &self.script_spans),
            Some(name) => {
                let has_false_guard = failures.contains(&ScriptFailure::GuardFalse);
                let alternative = if has_false_guard { ", or a guard is false" } else { "" };
                let text = format!("the variable `{name}` is read before an action assigns it");
                (text + alternative, &self.edge_spans)
            }
        };
        PathDiagnosis { text, span: edge.and_then(|edge| spans.get(&edge).cloned()) }
    }

    /// Returns the first edge whose script fails on the shortest walk that matches `pattern`.
    fn find_disabled_edge(&self, pattern: &WalkPattern) -> Option<u32> {
        let search = WalkSearch { state_graph: &self.unscripted_graph, ..self.create_search() };
        let WalkSearchResult::Found(walk) = search
            .find_shortest_walk(&[PatternGoal { pattern, must_match: true }], &mut {
                limits::WALK_SEARCH_NODES
            })
        else {
            return None;
        };
        walk.edges.get(self.state_graph.trace_walk(&walk).len().checked_sub(1)?).copied()
    }
}
