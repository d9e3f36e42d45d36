//! The read-only inputs of the local search.

use crate::base::bits::{BitSlice, count_words};
use crate::generate::cover::EntityIndex;
use crate::generate::settings::Settings;
use crate::problem::{Assumption, Feature, FeatureRange, Problem};
use crate::solver::testability::ExclusionTable;

/// The read-only state shared by all searches on one suite.
pub struct SearchContext<'a> {
    pub problem: &'a Problem,
    pub exclusions: &'a ExclusionTable,
    pub entity_index: EntityIndex,
    pub index: usize,
    pub seed_features: Vec<FixedFeatures>,
    /// For each feature, the features of its column, or an empty range.
    pub sibling_values: Vec<FeatureRange>,
    pub is_free: Vec<bool>,
}

/// The features that a seed test must keep, and those that it must not gain.
pub struct FixedFeatures {
    pub required: Box<[u64]>,
    pub negative_assumptions: Vec<Assumption>,
}

impl<'a> SearchContext<'a> {
    pub fn new(problem: &'a Problem, exclusions: &'a ExclusionTable, settings: &Settings) -> Self {
        let seed_test = settings.seed_tests.iter().map(|seed_test| {
            let mut required: Box<[u64]> = vec![0; count_words(problem.feature_count)].into();
            seed_test
                .fixed_assumptions
                .iter()
                .filter(|assumption| assumption.holds)
                .for_each(|assumption| required.insert(assumption.feature));
            FixedFeatures {
                required,
                negative_assumptions: seed_test
                    .fixed_assumptions
                    .iter()
                    .copied()
                    .filter(|assumption| !assumption.holds)
                    .collect(),
            }
        });
        let features = 0..problem.feature_count as Feature;
        Self {
            entity_index: EntityIndex::new(problem),
            index: settings.index,
            seed_features: seed_test.collect(),
            sibling_values: problem.build_sibling_values(),
            is_free: features
                .map(|feature| problem.space.get_component(feature).is_none())
                .collect(),
            problem,
            exclusions,
        }
    }
}
