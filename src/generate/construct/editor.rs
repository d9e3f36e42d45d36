//! Modifies individual tests of a constructed suite while preserving the coverage of every entity.

use crate::generate::cover::{CoverageMatrix, CoverageScanner, EntityIndex, ScanScope};
use crate::problem::{Feature, Problem, TestAssignment, TestDelta};

pub struct SuiteEditor<'a> {
    tests: &'a mut [TestAssignment],
    feature_count: usize,
    entity_index: EntityIndex,
    matrix: CoverageMatrix,
    scanner: CoverageScanner,
}

impl<'a> SuiteEditor<'a> {
    /// Creates an editor for `tests`. `index` is the number of distinct tests that must cover each
    /// entity.
    pub fn new(problem: &Problem, tests: &'a mut [TestAssignment], index: usize) -> Self {
        Self {
            feature_count: problem.feature_count,
            entity_index: EntityIndex::new(problem),
            matrix: CoverageMatrix::new(problem.feature_count, index, tests),
            scanner: CoverageScanner::default(),
            tests,
        }
    }

    pub fn tests(&self) -> &[TestAssignment] {
        self.tests
    }

    /// Returns whether some entity would be undercovered if test `slot` lost `feature`.
    pub fn is_critical(&mut self, slot: usize, feature: Feature) -> bool {
        let scope = ScanScope {
            within: Some(self.matrix.get_row(slot)),
            containing: Some(feature),
            excluded_slot: Some(slot),
            ..ScanScope::default()
        };
        self.scanner.has_undercovered(&self.entity_index, &self.matrix, scope)
    }

    /// Applies `delta` to test `slot` unless that loses coverage. Returns whether it was applied.
    pub fn try_apply_delta(&mut self, slot: usize, delta: &TestDelta) -> bool {
        for &feature in &delta.features {
            if self.tests[slot].has_feature(feature) && self.is_critical(slot, feature) {
                return false;
            }
        }
        let mut changed = self.tests[slot].clone();
        changed.apply_delta(delta);
        let key = changed.to_key(self.feature_count);
        // Duplicate tests count as one test.
        if self.matrix.index() > 1
            && self.tests.iter().any(|other| other.to_key(self.feature_count) == key)
        {
            return false;
        }
        delta.features.iter().for_each(|&feature| self.matrix.flip_feature(slot, feature));
        self.tests[slot] = changed;
        true
    }
}
