//! Tests models and suites stored by released versions, which every later version must be able to
//! read.

use itertools::Itertools;

use super::case::{ExternalCase, resolve_case_path};
use crate::support::list_files;

#[test]
#[ignore = "needs UCIT_CASES"]
fn every_released_suite_is_read_completely_with_no_invalid_test() {
    let paths = list_files(&resolve_case_path("cases/released"));
    let suites = paths.iter().filter(|path| path.extension() != Some("ucit".as_ref()));
    let suites = suites.collect_vec();
    assert!(!suites.is_empty());
    for suite in suites {
        let (stem, _) = suite.file_name().unwrap().to_str().unwrap().split_once('.').unwrap();
        let sibling = |extension| suite.with_file_name(format!("{stem}.{extension}"));
        let model = ExternalCase::new(&sibling("ucit"), &[]);
        let arguments = [suite.to_str().unwrap(), "--format", "json"];
        // Status 1 is allowed, because a later version may find more entities to cover.
        let result = model.run(&[0, 1], "verify", &arguments).unwrap().parse_json();
        assert_eq!(result["invalid"].as_array(), Some(&Vec::new()), "{suite:?}");
        let row_count = csv::Reader::from_path(sibling("csv")).unwrap().records().count();
        assert_eq!(result["tests"], row_count, "{suite:?}");
    }
}
