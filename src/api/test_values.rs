//! One test, as option names and value names.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::api::model::Model;
use crate::output::suite::{ListKind, RowMetadata};
use crate::problem;

/// One test, with the names that a suite file uses. A list that does not apply to the model is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Test {
    /// Each option that is present in the test, with its value, in declaration order.
    pub options: Vec<(String, String)>,
    /// With [`Settings::dont_care`](crate::Settings::dont_care), the options that can take any value.
    pub free: Vec<String>,
    /// The states of the test's path.
    pub path: Vec<String>,
    /// The label of each edge of the path, or an empty string for an unlabelled edge.
    pub edges: Vec<String>,
    /// The test cases that run in this test.
    pub runs: Vec<String>,
    /// The choice atoms that the other fields do not determine, and the atoms selected by `#show`.
    pub atoms: Vec<String>,
    /// The enabled features, for `cargo --no-default-features --features`. `None` unless the model
    /// comes from a Cargo manifest.
    pub features: Option<Vec<String>>,
    origin: TestOrigin,
}

/// The internal form of a [`Test`]. Comparisons ignore it, since the names determine the test.
#[derive(Clone, Default)]
struct TestOrigin {
    assignment: problem::TestAssignment,
    metadata: RowMetadata,
}

impl Test {
    /// Returns the value of `option`, or `None` if the option is absent from this test.
    pub fn value(&self, option: &str) -> Option<&str> {
        self.options.iter().find(|(name, _)| name == option).map(|(_, value)| value.as_str())
    }

    pub(crate) fn get_assignment(&self) -> &problem::TestAssignment {
        &self.origin.assignment
    }

    /// Returns the id, aliases and result that the test has in its suite file, if it has one.
    pub(super) fn get_metadata(&self) -> &RowMetadata {
        &self.origin.metadata
    }

    pub(super) fn with_metadata(mut self, metadata: &RowMetadata) -> Self {
        self.origin.metadata = metadata.clone();
        self
    }

    /// Creates the named form of a test. `free_columns` holds the indices of the don't-care
    /// columns.
    pub(super) fn new(
        model: &Model,
        test: &problem::TestAssignment,
        free_columns: &[usize],
    ) -> Self {
        let Model { problem, spellings, .. } = model;
        let columns = problem.layout.columns.iter().zip(&spellings.headers);
        let options = columns.filter_map(|(column, header)| {
            Some((header.clone(), spellings.get_primary_name(column.find_value(test)?).to_owned()))
        });
        let applicable_lists = ListKind::for_layout(&problem.layout);
        let get_items = |list: ListKind| match applicable_lists.contains(&list) {
            true => list.collect_items(problem, test),
            false => Vec::new(),
        };
        let features =
            model.cargo_features.iter().filter(|(feature, _)| test.has_feature(*feature));
        let features = features.map(|(_, name)| name.clone()).collect();
        Self {
            options: options.collect(),
            free: free_columns.iter().map(|&column| spellings.headers[column].clone()).collect(),
            path: get_items(ListKind::Path),
            edges: get_items(ListKind::Edges),
            runs: get_items(ListKind::Runs),
            atoms: get_items(ListKind::Atoms),
            features: model.has_cargo_features().then_some(features),
            origin: TestOrigin { assignment: test.clone(), metadata: RowMetadata::default() },
        }
    }
}

impl fmt::Debug for TestOrigin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

impl PartialEq for TestOrigin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for TestOrigin {}

impl PartialOrd for TestOrigin {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for TestOrigin {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for TestOrigin {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
