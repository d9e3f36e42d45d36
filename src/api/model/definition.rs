//! The model type, and its construction from an expansion.

use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Expansion, Options};
use crate::analysis::explain::{self, Explainer, ModelView, RelaxedModel};
use crate::analysis::verify::{self, Counts, EntityStatus};
use crate::base::bits::BitSlice;
use crate::base::budget::run_api_call;
use crate::base::error::{Error, Result, require_positive};
use crate::base::limits::LEVELS_VALUES;
use crate::base::term::Term;
use crate::frontend::graph;
use crate::frontend::program::Program;
use crate::grounding::ground::{self, ShortTuples};
use crate::output::suite::DisplayNames;
use crate::problem::{FamilyShape, Feature, FeatureRange, Problem};
use crate::solver::testability::TestabilityChecker;
use crate::solver::walks::analysis::SharedGraphAnalysis;

/// A ground model that has at least one valid test. Clones are cheap, and share the same data.
#[derive(Clone)]
pub struct Model {
    pub(crate) program: Arc<Program>,
    pub(crate) paths: Option<SharedGraphAnalysis>,
    pub(crate) problem: Arc<Problem>,
    pub(crate) spellings: Arc<DisplayNames>,
    /// For a graph model, the input of grounding, which [`Self::explain`] grounds again.
    pub(crate) graph_expansion: Option<Arc<Expansion>>,
    /// The `true` value of each option that is a feature of a Cargo package, with its name.
    pub(crate) cargo_features: Arc<[(Feature, String)]>,
    /// The value of [`Options::job`], for reading a workflow as a suite.
    pub(crate) job: Option<String>,
    relaxed: Arc<OnceLock<RelaxedModel>>,
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Model")
            .field("criteria", &self.problem.criteria)
            .finish_non_exhaustive()
    }
}

impl Expansion {
    /// Grounds the program. Fails, with an explanation, if there is no valid test, no testable
    /// entity, or a requirement that no test satisfies.
    pub fn into_model(self) -> Result<Model> {
        run_api_call(|| {
            let mut predicates =
                self.program.statements.iter().flat_map(|statement| &statement.defines);
            let has_graph = predicates.any(|predicate| predicate.name == "path_model");
            let graph_expansion = has_graph.then(|| Arc::new(self.clone()));
            let model = Model { graph_expansion, ..self.ground_model()? };
            if !model.program.requirements.is_empty() {
                model.create_explainer().check_requirements()?;
            }
            model.require_testable_entity()?;
            Ok(model)
        })
    }

    /// Grounds the program, without requiring a testable entity.
    pub(crate) fn ground_model(self) -> Result<Model> {
        let (program, paths) = graph::prepare_program(self.program, &self.graph)?;
        let problem =
            graph::build_problem(&program, ground::ground_program(&program)?, paths.as_ref())?;
        let mut problem =
            problem.ok_or_else(|| explain::build_no_test_error(&program, paths.as_ref()))?;
        ShortTuples::find(&problem)?.add_to(&mut problem);
        Ok(Model { job: self.job, ..Model::new(program, paths, problem) })
    }
}

impl Model {
    /// Calls [`Expansion::load`] and then [`Expansion::into_model`].
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Expansion::load(path, options)?.into_model()
    }

    /// Calls [`Expansion::parse`] and then [`Expansion::into_model`].
    pub fn parse(name: &str, text: &str, options: &Options) -> Result<Self> {
        Expansion::parse(name, text, options)?.into_model()
    }

    /// Returns the model of an unconstrained covering array whose column `i` has `levels[i]`
    /// values. The columns are named `p0`, `p1` and so on, and values count from 0.
    pub fn from_levels(levels: &[usize], strength: usize) -> Result<Self> {
        run_api_call(|| {
            require_positive("the strength", Some(strength))?;
            require_positive("the number of columns", Some(levels.len()))?;
            require_positive("the number of values in a column", levels.iter().copied().min())?;
            if levels.iter().copied().fold(0, usize::saturating_add) > LEVELS_VALUES.get() {
                let message =
                    format!("the columns have more values than the limit of {LEVELS_VALUES}");
                return Err(LEVELS_VALUES.build_error(message));
            }
            Ok(Self::new(Program::default(), None, ground::build_array_problem(levels, strength)?))
        })
    }

    pub(crate) fn to_view(&self) -> ModelView<'_> {
        let Self { program, paths, problem, spellings, relaxed, .. } = self;
        ModelView { program, paths: paths.as_ref(), problem, spellings, relaxed }
    }

    pub(crate) fn create_explainer(&self) -> Explainer<'_> {
        Explainer::new(self.to_view())
    }

    /// Sums `counts` by criterion name, because a directive that is called twice gives two
    /// criteria.
    pub(crate) fn sum_by_criterion(&self, counts: &[Counts]) -> IndexMap<&str, Counts> {
        let mut by_name = IndexMap::<&str, Counts>::new();
        for (name, &counts) in self.problem.criteria.iter().zip(counts) {
            *by_name.entry(name).or_default() += counts;
        }
        by_name
    }

    /// Returns the weight of each feature, or an empty vector if the model has no weights.
    pub(crate) fn build_feature_weights(&self) -> Vec<u32> {
        let mut weights = Vec::new();
        for (feature, &weight) in resolve_hints(&self.problem, self.program.hints.weights.iter()) {
            weights.resize(self.problem.feature_count, 1);
            weights[feature as usize] = weight;
        }
        weights
    }

    fn new(program: Program, paths: Option<SharedGraphAnalysis>, problem: Problem) -> Self {
        let mut spellings = DisplayNames::new(&problem.layout);
        let aliases = program.hints.aliases.iter();
        for (feature, names) in resolve_hints(&problem, aliases) {
            spellings.values[feature as usize].clone_from(names);
        }
        let options = program.hints.cargo_features.iter();
        let hints: Vec<_> =
            options.map(|option| (option.clone(), Term::constant("true"), option.text())).collect();
        let cargo_features = resolve_hints(&problem, hints.iter()).into_iter();
        let cargo_features =
            cargo_features.map(|(feature, name)| (feature, name.clone())).collect();
        let typed_values = resolve_hints(&problem, program.hints.typed_values.iter()).into_iter();
        spellings.typed_values =
            typed_values.map(|(feature, value)| (feature, value.clone())).collect();
        let (program, problem, spellings) = (program.into(), problem.into(), spellings.into());
        Self {
            program,
            paths,
            problem,
            spellings,
            graph_expansion: None,
            cargo_features,
            job: None,
            relaxed: Arc::default(),
        }
    }

    fn require_testable_entity(&self) -> Result<()> {
        let problem = &self.problem;
        let is_present =
            |axis: &FeatureRange| problem.initial_test.bits.find_first_in(axis).is_some();
        let covers_an_entity = problem.families.iter().any(|family| match &family.shape {
            FamilyShape::Tuples { groups, strength } => {
                groups.iter().filter(|group| is_present(group)).count() >= *strength
            }
            FamilyShape::Blocks(blocks) => blocks.iter().any(|axes| axes.iter().all(is_present)),
        });
        let stop_unless_untestable = |_: &_, status| match status {
            EntityStatus::Untestable => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        if covers_an_entity
            || verify::visit_entities(
                problem,
                &[],
                &mut TestabilityChecker::new(problem),
                1,
                stop_unless_untestable,
            )
            .is_break()
        {
            return Ok(());
        }
        let mut explainer = self.create_explainer();
        let Some(group) = explainer.group_untestable_entities(1)?.0.pop() else {
            return Err(explain::build_no_entity_error(&self.program, problem));
        };
        let entity = explainer.describer.format_entity(&group.entities[0]);
        let error = Error::new(format!(
            "the model has no testable entity; the first is `{entity}`: {}",
            group.cause.reason
        ));
        Err(group.cause.add_labels(error).help("`ucit explain MODEL` gives the cause of each"))
    }
}

/// Resolves the option and value of each of `hints` to a feature.
fn resolve_hints<'a, T: 'a>(
    problem: &Problem,
    hints: impl ExactSizeIterator<Item = &'a (Term, Term, T)>,
) -> Vec<(Feature, &'a T)> {
    if hints.len() == 0 {
        return Vec::new();
    }
    let features: FxHashMap<_, _> = problem.layout.iter_value_keys().collect();
    let resolve_hint = |(option, value, hint): &'a (Term, Term, T)| {
        Some((*features.get(&vec![option.clone(), value.clone()])?, hint))
    };
    hints.filter_map(resolve_hint).collect()
}
