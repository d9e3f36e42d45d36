//! The model in which causes are searched. For a graph, it has a feature for each state and edge.

use std::sync::Arc;

use crate::analysis::explain::FeatureMapping;
use crate::api::model::{Expansion, Model};
use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::problem::graph::definition::GraphStructure;
use crate::problem::{Assumption, FamilyShape, Problem, SolveResult, TestAssignment, TestDelta};

/// The default strength of a model without tuples, and the maximum that its entities can imply.
const DEFAULT_STRENGTH: usize = 2;
const MAX_IMPLIED_STRENGTH: usize = 3;

/// Returns `model`, ground again with the atoms of all states and edges if it has a graph.
pub fn build_search_model(model: &Model) -> Result<Model> {
    let Some((expansion, paths)) = model.graph_expansion.as_deref().zip(model.paths.as_ref())
    else {
        return Ok(model.clone());
    };
    let mut expansion = Expansion::clone(expansion);
    expansion.program.watched_atoms.extend(iter_step_atoms(&paths.graph));
    expansion.ground_model()
}

/// Returns the `visited` atom of each state, and then the `taken` atom of each edge.
pub fn iter_step_atoms(graph: &GraphStructure) -> impl Iterator<Item = Term> {
    let states = graph.states.iter().map(|state| Term::function("visited", [state.clone()]));
    let edges = 0..graph.edges.len() as u32;
    states.chain(edges.map(|edge| Term::function("taken", graph.get_edge_terms(edge))))
}

/// Returns the number of features in the largest entities of `problem`.
pub fn infer_strength(problem: &Problem) -> usize {
    let families = problem.families.iter().filter(|family| !family.is_supplementary);
    let strengths = families.map(|family| match &family.shape {
        FamilyShape::Tuples { strength, .. } => *strength,
        FamilyShape::Blocks(blocks) => blocks
            .iter()
            .map(<[_]>::len)
            .fold(DEFAULT_STRENGTH, usize::max)
            .min(MAX_IMPLIED_STRENGTH),
    });
    let min_strength = if problem.get_array_strength().is_some() { 1 } else { DEFAULT_STRENGTH };
    strengths.fold(min_strength, usize::max)
}

/// Returns the tests of `target` that have the same paths, values and atoms as the `tests` of
/// `source`. One of the two models is the search model of the other.
pub fn translate_tests<'a>(
    source: &Model,
    target: &Model,
    tests: impl IntoIterator<Item = &'a TestAssignment>,
) -> Result<Vec<TestAssignment>> {
    let (source, target) = (&source.problem, &target.problem);
    if Arc::ptr_eq(source, target) {
        return Ok(tests.into_iter().cloned().collect());
    }
    let mapping = FeatureMapping::new(source, target);
    let (mut solver, mut delta) = (target.space.create_solver(), TestDelta::default());
    let translate_test = |test: &TestAssignment| {
        let values = source.layout.columns.iter().flat_map(|column| column.features.clone());
        let features = values.chain(source.layout.atoms.iter().map(|&(_, feature)| feature));
        let assumptions: Vec<_> = features
            .filter_map(|feature| {
                mapping
                    .translate_assumption(Assumption { feature, holds: test.has_feature(feature) })
            })
            .collect();
        let mut translated = target.initial_test.clone();
        let walk = source.space.decode_walk(test);
        if solver.solve_assumptions(&translated, walk.as_ref(), &assumptions, &mut delta)
            != SolveResult::Sat
        {
            return Err(Error::new("the search for the steps of a test reached its limit"));
        }
        translated.apply_delta(&delta);
        Ok(translated)
    };
    tests.into_iter().map(translate_test).collect()
}
