//! Explains why an entity is testable or untestable.

use std::ops::ControlFlow;

use indexmap::IndexMap;
use itertools::Itertools;

use super::test_values::Test;
use crate::analysis::enumerate::{self, Testability};
use crate::analysis::explain::{self, ExplainQuery, UnsatCause};
use crate::api::model::{Expansion, Model};
use crate::base::budget::run_api_call;
use crate::base::error::{Error, Result};
use crate::base::formatting::format_count;
use crate::frontend::decisions::UNDECIDED_PREDICATE;
use crate::frontend::program::Signature;
use crate::grounding::paths::program_slice::ground_dependencies;
use crate::output::suite::{self, SuiteFormat};
use crate::problem::{Assumption, SolveResult, TestDelta};
use crate::solver::testability::TestabilityChecker;

/// The answer to a query of [`Model::explain`].
#[derive(Debug, Clone)]
pub enum Explanation {
    /// A valid test satisfies the query.
    #[non_exhaustive]
    Testable {
        /// A valid test that satisfies the query.
        test: Box<Test>,
        /// The same test in [`SuiteFormat::Table`](crate::SuiteFormat::Table).
        table: String,
    },
    /// No valid test satisfies the query. The diagnostic gives the cause, and a minimal set of
    /// source lines.
    Untestable(Error),
    /// The solver reached its limit, or the query depends on a condition that cannot be modelled.
    Undecided,
}

/// The result of [`Model::explain_untestable`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct UntestableEntities {
    /// One group per cause.
    pub groups: Vec<UntestableGroup>,
    /// The number of entities that are neither proved testable nor proved untestable.
    pub undecided_count: usize,
    /// The undecided entities that depend on a condition that cannot be modelled, with one group
    /// per cause. For the other undecided entities, the solver reached its limit.
    pub undecided_groups: Vec<UntestableGroup>,
}

/// Untestable or undecided entities that have the same cause.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct UntestableGroup {
    /// The cause, with a minimal set of source lines.
    pub reason: Error,
    /// A description of each entity, such as `os=mac, browser=edge`.
    pub entities: Vec<String>,
}

impl Model {
    /// Finds a test that satisfies `query`, or the source lines that exclude one. `query` is an
    /// argument of `ucit explain`, such as `os=mac, browser=edge` or `cart -> pay`.
    ///
    /// A graph model is ground again, to track the states and edges in `query`.
    pub fn explain(&self, query: &str) -> Result<Explanation> {
        run_api_call(|| match &self.graph_expansion {
            Some(expansion) => Expansion::clone(expansion).explain(query),
            None => self.solve_query(query),
        })
    }

    /// Finds every untestable entity, grouped by cause.
    pub fn explain_untestable(&self) -> Result<UntestableEntities> {
        run_api_call(|| {
            let mut explainer = self.create_explainer();
            let (groups, undecided_count) = explainer.group_untestable_entities(usize::MAX)?;
            let groups = groups.into_iter().map(|group| {
                let entities =
                    group.entities.iter().map(|entity| explainer.describer.format_entity(entity));
                let entities = entities.collect_vec();
                UntestableGroup {
                    reason: build_diagnostic(&format_subject(&entities), &group.cause),
                    entities,
                }
            });
            let undecided_groups =
                if undecided_count > 0 { self.group_undecided_entities()? } else { Vec::new() };
            Ok(UntestableEntities { groups: groups.collect(), undecided_count, undecided_groups })
        })
    }

    /// Finds the undecided entities that name a C directive with a recorded reason.
    fn group_undecided_entities(&self) -> Result<Vec<UntestableGroup>> {
        let grounding =
            ground_dependencies(&self.program, &[Signature::new(UNDECIDED_PREDICATE, 2)])?;
        let facts = grounding.get_atoms(UNDECIDED_PREDICATE, 2).into_iter().map(|atom| {
            let fact = atom.symbol.to_term();
            (fact.arguments()[0].clone(), fact.arguments()[1].text())
        });
        let reasons_by_directive = facts.into_group_map();
        if reasons_by_directive.is_empty() {
            return Ok(Vec::new());
        }
        let (problem, describer) = (&*self.problem, self.create_explainer().describer);
        let mut groups = IndexMap::<String, Vec<String>>::new();
        let mut checker = TestabilityChecker::new(problem);
        let _ = enumerate::visit_entities(problem, &mut checker, |entity, testability| {
            if testability == Testability::Undecided {
                // The first argument of an outcome is the name of its directive.
                let name = problem.build_entity_term(entity);
                let directives =
                    name.arguments().iter().filter_map(|term| term.arguments().first());
                let reasons =
                    directives.filter_map(|directive| reasons_by_directive.get(directive));
                let reason = reasons.flatten().unique().join("; ");
                if !reason.is_empty() {
                    groups.entry(reason).or_default().push(describer.format_entity(entity));
                }
            }
            ControlFlow::Continue(())
        });
        let groups = groups.into_iter().map(|(reason, entities)| {
            let reason =
                Error::new(format!("{} is undecided: {reason}", format_subject(&entities)));
            UntestableGroup { reason, entities }
        });
        Ok(groups.collect())
    }

    fn solve_query(&self, query_text: &str) -> Result<Explanation> {
        let query = ExplainQuery::parse(query_text, self.to_view())?;
        let assumptions: Vec<Assumption> = query.features.iter().copied().map_into().collect();
        let (mut test, mut delta) = (self.problem.initial_test.clone(), TestDelta::default());
        Ok(
            match self.problem.space.create_solver().solve_assumptions(
                &test,
                None,
                &assumptions,
                &mut delta,
            ) {
                SolveResult::Sat if !query.has_underivable_part => {
                    test.apply_delta(&delta);
                    let mut table = Vec::new();
                    suite::SuiteOutput::new(
                        &self.problem,
                        &self.spellings,
                        std::slice::from_ref(&test),
                    )
                    .write(SuiteFormat::Table, &mut table)
                    .expect("writing to a vector cannot fail");
                    let table = String::from_utf8(table).expect("every format is UTF-8");
                    Explanation::Testable { test: Box::new(Test::new(self, &test, &[])), table }
                }
                SolveResult::Unknown => Explanation::Undecided,
                _ => Explanation::Untestable(build_diagnostic(
                    query_text,
                    &self.create_explainer().explain_query(&query)?,
                )),
            },
        )
    }
}

impl Expansion {
    /// Like [`Model::explain`], but grounds once and accepts a model with no testable entity.
    pub fn explain(mut self, query: &str) -> Result<Explanation> {
        run_api_call(|| {
            if let Some(paths) = self.analyze_paths()? {
                self.program.watched_atoms.extend(explain::parse_path_atoms(query, &paths.graph));
            }
            self.ground_model()?.solve_query(query)
        })
    }

    /// Like [`Model::explain_untestable`], but accepts a model with no testable entity.
    pub fn explain_untestable(self) -> Result<UntestableEntities> {
        run_api_call(|| self.ground_model()?.explain_untestable())
    }
}

impl UntestableEntities {
    /// Returns the lines that `ucit explain` prints to standard error.
    pub fn format_summary(&self) -> Vec<String> {
        let entity_count = self.groups.iter().map(|group| group.entities.len()).sum();
        let mut lines = vec![match (entity_count, self.undecided_count) {
            (0, 0) => "no entity is untestable".to_owned(),
            _ => format!(
                "{}, {}",
                format_count(entity_count, "untestable entity"),
                format_count(self.groups.len(), "cause")
            ),
        }];
        let explained_count = self.undecided_groups.iter().map(|group| group.entities.len()).sum();
        if explained_count > 0 {
            lines.push(format!(
                "{}, {}",
                format_count(explained_count, "undecided entity"),
                format_count(self.undecided_groups.len(), "cause")
            ));
        }
        if self.undecided_count > explained_count {
            lines.push(format!(
                "a limit left {} undecided",
                format_count(self.undecided_count - explained_count, "entity")
            ));
        }
        lines
    }
}

fn format_subject(entities: &[String]) -> String {
    match entities {
        [entity] => entity.clone(),
        _ => format!("each of these {} entities", entities.len()),
    }
}

fn build_diagnostic(subject: &str, cause: &UnsatCause) -> Error {
    cause.add_labels(Error::new(format!("{subject} is untestable: {}", cause.reason)))
}
