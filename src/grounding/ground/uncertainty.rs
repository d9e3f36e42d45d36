//! Reads the atoms `__ucit_possible(Atom)`, which hold wherever `Atom` may hold.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::atoms::AtomTable;
use super::features::FeatureTable;
use super::uncertain_space::UncertainSpace;
use crate::grounding::asp::AspLiteral;
use crate::problem::{Feature, Problem};

/// Adds a feature for the upper bound of each uncertain feature, and returns the map between them.
pub fn add_upper_bounds(
    atoms: &mut AtomTable,
    features: &mut FeatureTable,
) -> FxHashMap<Feature, Feature> {
    let bounds = atoms.list_arguments("__ucit_possible", 1).into_iter();
    let mut bounds: FxHashMap<AspLiteral, AspLiteral> = bounds
        .filter_map(|(arguments, bound)| Some((atoms.find_literal(&arguments[0])?, bound)))
        .collect();
    bounds.remove(&atoms.true_literal);
    let uncertain = (0..).zip(&features.literals);
    let uncertain =
        uncertain.filter_map(|(feature, literal)| Some((feature, *bounds.get(literal)?)));
    let uncertain = uncertain.collect_vec().into_iter();
    uncertain.map(|(feature, bound)| (feature, features.add_range([bound]).start)).collect()
}

/// Makes the solvers of `problem` report an entity as undecided if only its upper bound is testable.
pub fn apply_upper_bounds(problem: &mut Problem, upper_bounds: FxHashMap<Feature, Feature>) {
    if !upper_bounds.is_empty() {
        problem.space =
            Arc::new(UncertainSpace { inner: Arc::clone(&problem.space), upper_bounds });
    }
}
