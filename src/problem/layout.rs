//! The fields of a printed test, which together determine the test.

use itertools::Itertools;

use super::{Feature, FeatureRange, GraphLayout, TestAssignment};
use crate::base::bits::BitSlice;
use crate::base::term::Term;

#[derive(Debug, Clone, Default)]
pub struct TestLayout {
    /// One column per option, in declaration order. Together they have the first features, but not
    /// always in this order: the columns that tuples combine have the lowest ones.
    pub columns: Vec<Column>,
    /// The index into `columns` of each feature that is an option value.
    column_by_feature: Vec<u32>,
    pub graph: Option<GraphLayout>,
    /// Each test case, with the feature that holds if it can run.
    pub test_cases: Vec<(Term, Feature)>,
    /// The choice atoms that no other field determines, and the atoms of `#show` statements.
    pub atoms: Vec<(Term, Feature)>,
    /// The values that a test takes unless its coverage needs another one.
    pub default_values: Vec<Feature>,
    /// The name and value of each C macro that every test defines, and that therefore has no column.
    pub fixed_macros: Vec<(String, String)>,
}

/// An option. A test contains at most one of its features.
#[derive(Debug, Clone)]
pub struct Column {
    /// The state that this option is an input of.
    pub state: Option<Term>,
    pub option: Term,
    pub values: Vec<Term>,
    /// One feature per value.
    pub features: FeatureRange,
    /// Whether some test may have no value in this column.
    pub is_optional: bool,
}

impl TestLayout {
    pub fn new(columns: Vec<Column>) -> Self {
        let mut column_by_feature = vec![0; columns.iter().map(|column| column.values.len()).sum()];
        for (index, Column { features, .. }) in (0..).zip(&columns) {
            column_by_feature[features.start as usize..features.end as usize].fill(index);
        }
        Self { columns, column_by_feature, ..Self::default() }
    }

    /// Returns the number of values of all columns.
    pub fn count_values(&self) -> usize {
        self.column_by_feature.len()
    }

    /// Returns the columns in ascending order of their features.
    pub fn iter_columns_by_feature(&self) -> impl Iterator<Item = &Column> {
        self.column_by_feature.iter().dedup().map(|&index| &self.columns[index as usize])
    }

    /// Returns the value count of each column.
    pub fn iter_levels(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().map(|column| column.features.len())
    }

    /// Returns the index of the column of `feature`, or the column count if it is not an option
    /// value.
    pub fn find_column_index(&self, feature: Feature) -> usize {
        self.column_by_feature
            .get(feature as usize)
            .map_or(self.columns.len(), |&index| index as usize)
    }

    pub fn find_column(&self, feature: Feature) -> Option<&Column> {
        self.columns.get(self.find_column_index(feature))
    }

    /// Returns each option value as the arguments of its `option` atom and its feature.
    pub fn iter_value_keys(&self) -> impl Iterator<Item = (Vec<Term>, Feature)> {
        self.columns.iter().flat_map(|column| {
            column.values.iter().zip(column.features.clone()).map(|(value, feature)| {
                let key = column.state.iter().chain([&column.option, value]);
                (key.cloned().collect(), feature)
            })
        })
    }
}

impl Column {
    /// Returns the column header: `os`, or `login.user` for an input of a state.
    pub fn format_header(&self) -> String {
        match &self.state {
            Some(state) => format!("{}.{}", state.text(), self.option.text()),
            None => self.option.text(),
        }
    }

    /// Returns the feature of the value that `test` has in this column.
    #[inline]
    pub fn find_value(&self, test: &TestAssignment) -> Option<Feature> {
        test.bits.find_first_in(&self.features)
    }
}
