//! The tests that every suite must contain, such as the jobs that a matrix's `include` adds.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::term::Term;
use crate::frontend::program::MandatoryTest;
use crate::problem::{Assumption, TestAssignment, TestLayout};

/// Returns, for each of `tests`, the assumptions that its values are present and that its absent
/// options have no value.
pub fn resolve_mandatory_tests(
    tests: &[MandatoryTest],
    layout: &TestLayout,
) -> Vec<Vec<Assumption>> {
    if tests.is_empty() {
        return Vec::new();
    }
    let features: FxHashMap<_, _> = layout.iter_value_keys().collect();
    let resolve_test = |test: &MandatoryTest| {
        let keys = test.row.cells.iter().map(|(option, value)| vec![option.clone(), value.clone()]);
        let present = keys.filter_map(|key| features.get(&key)).map(|&feature| feature.into());
        let absent_options: FxHashSet<&Term> = test.absent_options.iter().collect();
        let absent = (layout.columns.iter())
            .filter(|column| column.state.is_none() && absent_options.contains(&column.option))
            .flat_map(|column| column.features.clone());
        present.chain(absent.map(|feature| Assumption { feature, holds: false })).collect()
    };
    tests.iter().map(resolve_test).collect()
}

/// Returns those of `mandatory_tests` that none of `suite` matches.
pub fn find_missing_tests<'a>(
    mandatory_tests: &'a [MandatoryTest],
    layout: &TestLayout,
    suite: &[TestAssignment],
) -> Vec<&'a MandatoryTest> {
    let is_missing = |assumptions: &[Assumption]| {
        !suite.iter().any(|test| {
            assumptions
                .iter()
                .all(|assumption| test.has_feature(assumption.feature) == assumption.holds)
        })
    };
    let resolved = mandatory_tests.iter().zip(resolve_mandatory_tests(mandatory_tests, layout));
    resolved.filter(|(_, assumptions)| is_missing(assumptions)).map(|(test, _)| test).collect()
}
