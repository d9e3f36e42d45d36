//! Assigns feature numbers to the ground literals that are observed in tests.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::grounding::asp::AspLiteral;
use crate::problem::{Feature, FeatureRange};

/// One literal may have several features, because the features of a range must be contiguous.
#[derive(Default)]
pub struct FeatureTable {
    pub literals: Vec<AspLiteral>,
    first_features: FxHashMap<AspLiteral, Feature>,
}

impl FeatureTable {
    /// Adds one new feature for each of `literals`, and returns their range.
    pub fn add_range(&mut self, literals: impl IntoIterator<Item = AspLiteral>) -> FeatureRange {
        let start = self.literals.len() as Feature;
        for literal in literals {
            self.first_features.entry(literal).or_insert(self.literals.len() as Feature);
            self.literals.push(literal);
        }
        start..self.literals.len() as Feature
    }

    pub fn find_feature(&self, literal: AspLiteral) -> Option<Feature> {
        self.first_features.get(&literal).copied()
    }

    pub fn intern_literal(&mut self, literal: AspLiteral) -> Feature {
        self.find_feature(literal).unwrap_or_else(|| self.add_range([literal]).start)
    }

    /// If the features of `items` form a contiguous range, sorts `items` by feature and returns the
    /// range.
    pub fn find_range<T>(&self, items: &mut [(T, AspLiteral)]) -> Option<FeatureRange> {
        let features: Vec<_> =
            items.iter().map(|item| self.find_feature(item.1)).collect::<Option<_>>()?;
        let axis = *features.iter().min()?..features.iter().max()? + 1;
        (axis.len() == features.len() && features.iter().all_unique()).then(|| {
            items.sort_by_key(|item| self.find_feature(item.1));
            axis
        })
    }
}
