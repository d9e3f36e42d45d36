//! Maps the features and entities of a problem to those of its relaxed problem, which has different
//! indices.

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::entities;
use crate::base::term::Term;
use crate::problem::{Assumption, Entity, Feature, Problem};

pub struct FeatureMapping<'a> {
    source: &'a Problem,
    target: &'a Problem,
    features: FxHashMap<Feature, Feature>,
    /// For each criterion, the target features by entity name. Built only if the entity indices
    /// differ.
    features_by_entity_name: Vec<OnceCell<FxHashMap<Term, Vec<Feature>>>>,
}

impl<'a> FeatureMapping<'a> {
    pub fn new(source: &'a Problem, target: &'a Problem) -> Self {
        let target_features: FxHashMap<Term, Feature> = iter_named_features(target).collect();
        let features = iter_named_features(source)
            .filter_map(|(name, feature)| Some((feature, *target_features.get(&name)?)));
        let features_by_entity_name = vec![OnceCell::new(); source.criteria.len()];
        Self { source, target, features: features.collect(), features_by_entity_name }
    }

    /// Translates an assumption about a value, a test case, a printed atom or a watched atom.
    pub fn translate_assumption(&self, assumption: Assumption) -> Option<Assumption> {
        Some(Assumption { feature: *self.features.get(&assumption.feature)?, ..assumption })
    }

    pub fn translate_entity(&self, entity: &Entity, name: &Term) -> Option<Vec<Assumption>> {
        let features = if entities::contains_entity(self.target, entity)
            && self.target.build_entity_term(entity) == *name
        {
            &entity.features
        } else {
            let criterion = self.source.families[entity.family].criterion;
            let build_index = || {
                let target_entities = entities::iter_criteria_entities(self.target, |other| {
                    other == self.source.criteria[criterion]
                });
                target_entities
                    .map(|entity| (self.target.build_entity_term(&entity), entity.features))
                    .collect()
            };
            self.features_by_entity_name[criterion].get_or_init(build_index).get(name)?
        };
        Some(features.iter().copied().map_into().collect())
    }
}

fn iter_named_features(problem: &Problem) -> impl Iterator<Item = (Term, Feature)> {
    let add_tag = |tag| {
        move |(term, feature): (&Term, &Feature)| (Term::function(tag, [term.clone()]), *feature)
    };
    let layout = &problem.layout;
    (layout.iter_value_keys().map(|(key, feature)| (Term::function("option", key), feature)))
        .chain(layout.test_cases.iter().map(|(term, feature)| (term, feature)).map(add_tag("test")))
        .chain(layout.atoms.iter().map(|(term, feature)| (term, feature)).map(add_tag("printed")))
        .chain(problem.watched_features.iter().sorted().map(add_tag("watched")))
}
