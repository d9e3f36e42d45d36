//! Explains why a row or an entity is unsatisfiable, in terms of the user's source lines.

mod cause;
mod conflict;
mod describe;
mod entities;
mod graph_causes;
mod mapping;
mod model_view;
mod no_test;
mod query;
mod relaxed;

use std::ops::ControlFlow;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use cause::UnsatCause;
pub use describe::EntityFormatter;
pub use mapping::FeatureMapping;
pub use model_view::ModelView;
pub use no_test::{build_no_entity_error, build_no_test_error};
pub use query::{ExplainQuery, parse_path_atoms};
pub use relaxed::RelaxedModel;

use crate::analysis::enumerate::{self, Testability};
use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::output::suite::PartialAssignment;
use crate::problem::{Assumption, Entity, Feature, Walk};
use crate::solver::testability::{TestabilityChecker, TestabilityResult};
use cause::find_definitions;
use conflict::CoreFinder;
use graph_causes::GraphCauseFinder;

/// The untestable entities that share a cause.
pub struct CauseGroup {
    pub cause: UnsatCause,
    pub entities: Vec<Entity>,
}

pub struct Explainer<'a> {
    subject: ModelView<'a>,
    pub describer: EntityFormatter<'a>,
    graph_cause_finder: Option<GraphCauseFinder<'a>>,
    relaxed_solver: Option<RelaxedSolver<'a>>,
}

struct RelaxedSolver<'a> {
    relaxed: &'a RelaxedModel,
    selectors: Vec<Assumption>,
    mapping: FeatureMapping<'a>,
    core_finder: CoreFinder<'a>,
}

impl<'a> Explainer<'a> {
    pub fn new(subject: ModelView<'a>) -> Self {
        Self {
            subject,
            describer: EntityFormatter::new(subject.problem, subject.spellings),
            graph_cause_finder: subject
                .paths
                .map(|paths| GraphCauseFinder::new(subject.program, paths)),
            relaxed_solver: None,
        }
    }

    /// Returns why no test matches `assignment`, and descriptions of its conflicting cells.
    pub fn explain_row(
        &mut self,
        assignment: &PartialAssignment,
    ) -> Result<(UnsatCause, Vec<String>)> {
        let walk = assignment.walk.as_ref();
        if let Some(reason) =
            self.subject.paths.zip(walk).and_then(|(paths, walk)| paths.diagnose_walk(walk))
        {
            return Ok((reason.into(), Vec::new()));
        }
        let relaxed_solver = self.get_relaxed_solver()?;
        let translated = assignment.assumptions.iter().filter_map(|&assumption| {
            Some((relaxed_solver.mapping.translate_assumption(assumption)?, assumption))
        });
        let original: IndexMap<Assumption, Assumption> = translated.collect();
        let assumptions = original.keys().copied().collect_vec();
        let (lines, conflicting) = match relaxed_solver.core_finder.find_minimal_core(
            &relaxed_solver.selectors,
            &assumptions,
            walk,
        ) {
            Some(lines) => {
                let conflicting = relaxed_solver
                    .core_finder
                    .find_minimal_core(&assumptions, &lines, walk)
                    .unwrap_or_default();
                (
                    Some(lines),
                    conflicting.iter().map(|assumption| original[assumption]).collect_vec(),
                )
            }
            None => (None, Vec::new()),
        };
        let input_reason = walk.and_then(|walk| {
            conflicting.iter().find_map(|&assumption| self.explain_input(assumption, walk))
        });
        let parts = conflicting
            .iter()
            .map(|&assumption| self.describer.describe_assumption(assumption))
            .unique()
            .collect_vec();
        let cause = match (self.build_cause(lines, &conflicting, None), input_reason) {
            (cause, Some(reason)) if !cause.is_minimal_core => UnsatCause::from_reason(reason),
            (cause, None) if !cause.is_minimal_core && !parts.is_empty() => {
                UnsatCause::from_reason(format!("no test has {}", parts.join(" with ")))
            }
            (cause, _) => cause,
        };
        Ok((cause, parts))
    }

    /// Fails if some requirement of the model is proved untestable.
    pub fn check_requirements(&mut self) -> Result<()> {
        let ModelView { program, problem, .. } = self.subject;
        let families = problem
            .families
            .iter()
            .positions(|family| Some(family.criterion) == problem.requirement_criterion);
        let entities =
            families.flat_map(|family| problem.families[family].shape.iter_entities(family));
        let entities: FxHashMap<Term, Entity> =
            entities.map(|entity| (problem.build_entity_term(&entity), entity)).collect();
        let mut checker = TestabilityChecker::new(problem);
        for requirement in &program.requirements {
            let cause = match entities.get(&requirement.to_entity()) {
                None => UnsatCause::from_reason("no combination of the declared values does"),
                Some(entity) => match checker.check_testability(&entity.features) {
                    TestabilityResult::Untestable(core) => self.explain_entity(entity, &core)?,
                    _ => continue,
                },
            };
            let message = format!("no test can satisfy `{}`: {}", requirement.text, cause.reason);
            let error = Error::new(message).with_label(&requirement.span, "required here");
            // Without a core, the cause cites only the criterion, which is the first requirement.
            return Err(if cause.is_minimal_core { cause.add_labels(error) } else { error });
        }
        Ok(())
    }

    /// Returns why no test satisfies `query`.
    pub fn explain_query(&mut self, query: &ExplainQuery) -> Result<UnsatCause> {
        if let Some(entity) = &query.entity {
            return self.explain_entity(entity, &entity.features);
        }
        match self.find_graph_cause(&query.atoms, &query.features) {
            Some(cause) => Ok(cause),
            None if query.has_underivable_part => Ok(UnsatCause::from_reason("no path has it")),
            None => self.explain_features(&query.features),
        }
    }

    /// Returns the first `max_count` untestable entities, grouped by cause, and the number of
    /// undecided entities that precede the last of them.
    pub fn group_untestable_entities(
        &mut self,
        max_count: usize,
    ) -> Result<(Vec<CauseGroup>, usize)> {
        let problem = self.subject.problem;
        let mut oracle = TestabilityChecker::new(problem);
        let (mut entities, mut undecided_count) = (Vec::new(), 0);
        let _ = enumerate::visit_entities(problem, &mut oracle, |entity, status| {
            if status == Testability::Untestable {
                entities.push(entity.clone());
            }
            undecided_count += usize::from(status == Testability::Undecided);
            if entities.len() < max_count {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        let mut groups = IndexMap::<_, CauseGroup>::new();
        let mut group_index_by_core = FxHashMap::default();
        for entity in entities {
            let core = match oracle.check_testability(&entity.features) {
                TestabilityResult::Untestable(core) => core,
                _ => entity.features.clone(),
            };
            let index = match group_index_by_core.get(&core) {
                Some(&index) => index,
                None => {
                    let cause = self.explain_entity(&entity, &core)?;
                    let locations = cause
                        .lines
                        .iter()
                        .map(|(span, _)| (span.source.name.clone(), span.range.clone()));
                    let entry = groups.entry((cause.reason.clone(), locations.collect_vec()));
                    let index = entry.index();
                    entry.or_insert(CauseGroup { cause, entities: Vec::new() });
                    // Only a core of option values is explained independently of its entity, so
                    // only such a cause is cached.
                    if core.iter().all(|&feature| self.describer.is_value(feature)) {
                        group_index_by_core.insert(core, index);
                    }
                    index
                }
            };
            groups[index].entities.push(entity);
        }
        Ok((groups.into_values().collect(), undecided_count))
    }

    /// If `assumption` concerns a state's input, returns why it is inconsistent with `walk`.
    fn explain_input(&self, assumption: Assumption, walk: &Walk) -> Option<String> {
        let (column, graph) =
            (self.describer.find_column(assumption.feature)?, &self.subject.paths?.graph);
        let state = column.state.as_ref()?;
        let is_visited = walk.iter_states(&graph.edges).contains(&graph.find_state_index(state)?);
        let (state, input) = (state.text(), column.format_header());
        match (is_visited, assumption.holds) {
            (false, true) => {
                Some(format!("its path does not visit {state}, so {input} must be empty"))
            }
            (true, false) => {
                Some(format!("its path visits {state}, so {input} needs a value or `*`"))
            }
            _ => None,
        }
    }

    /// Returns why `entity` is untestable. `core` is an untestable subset of its features.
    fn explain_entity(&mut self, entity: &Entity, core: &[Feature]) -> Result<UnsatCause> {
        let name = self.subject.problem.build_entity_term(entity);
        if let Some(cause) = self.find_graph_cause(std::slice::from_ref(&name), core) {
            return Ok(cause);
        }
        if core.iter().all(|&feature| self.describer.is_value(feature)) {
            return self.explain_features(core);
        }
        let relaxed_solver = self.get_relaxed_solver()?;
        let assumptions = relaxed_solver.mapping.translate_entity(entity, &name);
        let lines = assumptions.and_then(|assumptions| {
            relaxed_solver.core_finder.find_minimal_core(
                &relaxed_solver.selectors,
                &assumptions,
                None,
            )
        });
        Ok(self.build_cause(lines, &core.iter().copied().map_into().collect_vec(), Some(entity)))
    }

    fn explain_features(&mut self, features: &[Feature]) -> Result<UnsatCause> {
        let original: Vec<Assumption> = features.iter().copied().map_into().collect();
        let relaxed_solver = self.get_relaxed_solver()?;
        let assumptions = original
            .iter()
            .filter_map(|&assumption| relaxed_solver.mapping.translate_assumption(assumption))
            .collect_vec();
        let lines = relaxed_solver.core_finder.find_minimal_core(
            &relaxed_solver.selectors,
            &assumptions,
            None,
        );
        Ok(self.build_cause(lines, &original, None))
    }

    /// Returns why the graph alone excludes one of `atoms`, or the state of an input in `features`.
    fn find_graph_cause(&mut self, atoms: &[Term], features: &[Feature]) -> Option<UnsatCause> {
        let columns = features.iter().filter_map(|&feature| self.describer.find_column(feature));
        let states = columns.filter_map(|column| column.state.as_ref());
        self.graph_cause_finder.as_mut()?.find_cause(atoms, states)
    }

    /// Builds the cause. `lines` is the core of selectors, or `None` if the relaxed model was not
    /// proven unsatisfiable.
    fn build_cause(
        &self,
        lines: Option<Vec<Assumption>>,
        assumptions: &[Assumption],
        entity: Option<&Entity>,
    ) -> UnsatCause {
        let ModelView { program, problem, paths, .. } = self.subject;
        if let (Some(lines), Some(relaxed_solver)) = (&lines, &self.relaxed_solver)
            && !lines.is_empty()
        {
            return UnsatCause::from_lines(
                lines.iter().map(|assumption| &relaxed_solver.relaxed.lines[&assumption.feature]),
            );
        }
        let positive_assumptions = assumptions.iter().filter(|assumption| assumption.holds);
        let columns = positive_assumptions
            .filter_map(|assumption| self.describer.find_column(assumption.feature));
        if let Some(column) = columns.duplicates_by(|column| column.features.start).next() {
            return UnsatCause::from_reason(format!(
                "{} has only one value in each test",
                column.format_header()
            ));
        }
        let criterion = entity
            .and_then(|entity| program.criteria.get(problem.families[entity.family].criterion));
        let origin = criterion.and_then(|criterion| criterion.origin.as_ref());
        match (paths, origin) {
            _ if lines.is_none() => {
                UnsatCause::from_reason("the search for the conflicting lines reached its limit")
            }
            (Some(_), _) => {
                graph_causes::build_graph_cause("no path through the graph has all of it", program)
            }
            (None, Some(origin)) => UnsatCause::from_spans(
                "its conditions contradict each other, whatever the constraints",
                vec![origin.span.clone()],
                "the criterion",
            ),
            (None, None) => UnsatCause::from_spans(
                "the rules that derive it never hold, whatever the constraints",
                find_definitions(program, if entity.is_some() { "entity" } else { "option" }),
                "",
            ),
        }
    }

    fn get_relaxed_solver(&mut self) -> Result<&mut RelaxedSolver<'a>> {
        if self.relaxed_solver.is_none() {
            let ModelView { program, paths, problem, relaxed, .. } = self.subject;
            let build_relaxed = || {
                RelaxedModel::new(program, paths)?
                    .ok_or_else(|| build_no_test_error(program, paths))
            };
            // An error is not cached, because a later call can have higher limits.
            let relaxed = match relaxed.get() {
                Some(cached) => cached,
                None => build_relaxed().map(|built| relaxed.get_or_init(|| built))?,
            };
            self.relaxed_solver = Some(RelaxedSolver {
                relaxed,
                selectors: relaxed.lines.keys().copied().map_into().collect(),
                mapping: FeatureMapping::new(problem, &relaxed.problem),
                core_finder: CoreFinder::new(&relaxed.problem),
            });
        }
        Ok(self.relaxed_solver.as_mut().expect("`relaxed_solver` was initialized above"))
    }
}
