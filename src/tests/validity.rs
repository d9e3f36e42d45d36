//! Tests the check that each test of a suite is an answer set.

use itertools::Itertools;

use super::support::build_problem;
use crate::base::bits::BitSlice;
use crate::solver::testability::{TestabilityChecker, TestabilityResult};

#[test]
fn one_invalid_test_is_found_at_any_index() {
    for rule in [
        ":- option(a, 2), option(b, 2).",
        ":- #sum { V, O : option(O, V) } > 3.",
        "p :- q. q :- p. q :- option(a, 0..1). p :- option(b, 0..1). :- not p.",
        "#edge (1, 2) : option(a, 2). #edge (2, 1) : option(b, 2).",
    ] {
        let problem = build_problem(&format!("option((a; b), 0..2). {rule}")).unwrap();
        let mut checker = TestabilityChecker::new(&problem);
        let rows =
            (0..3).cartesian_product(3..6).map(|(a, b)| match checker.check_testability(&[a, b]) {
                TestabilityResult::Testable(test) => Some(test),
                _ => None,
            });
        let valid = rows.flatten().collect_vec();
        assert_eq!(valid.len(), 8, "{rule}");
        let suite = valid.iter().cycle().take(130).cloned().collect_vec();
        assert_eq!(problem.space.find_invalid_test(&suite), None, "{rule}");

        // The last valid test has a = 2 and b = 1. These flips give b = 2, two values, and none.
        for (flips, index) in [&[4, 5][..], &[3], &[4]].into_iter().cartesian_product(0..130) {
            let mut suite = suite.clone();
            suite[index] = valid[7].clone();
            flips.iter().for_each(|&feature| suite[index].bits.flip(feature));
            assert_eq!(problem.space.find_invalid_test(&suite), Some(index), "{rule} {flips:?}");
        }
    }
}
