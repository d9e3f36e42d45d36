//! Tests the published pair counts of real product lines, read from DIMACS and from FeatureIDE XML.

use std::ops::RangeBounds;

use anyhow::{Context, ensure};

use super::case::{ExternalCase, check_each_row, resolve_case_path};

const MAX_SMALL_PAIR_COUNT: u64 = 100_000;
/// The one model whose first suite takes too long for a test.
const SKIPPED_MODEL: &str = "Automotive02_V4.cnf";
const MODELS_WITH_XML: [&str; 3] = ["ChatClient.cnf", "Violet.cnf", "eCos-3-0_i386pc.cnf"];

#[test]
#[ignore = "needs UCIT_CASES"]
fn small_product_lines_give_the_published_counts() {
    check_product_lines(..=MAX_SMALL_PAIR_COUNT);
}

#[test]
#[ignore = "needs UCIT_CASES"]
fn large_product_lines_give_the_published_counts() {
    check_product_lines(MAX_SMALL_PAIR_COUNT + 1..);
}

fn check_product_lines(pair_counts: impl RangeBounds<u64>) {
    check_each_row("records/product_lines.csv", |row| {
        let (name, expected) = (row["model"].as_str(), &row["testable_pairs"]);
        if name == SKIPPED_MODEL || !pair_counts.contains(&expected.parse()?) {
            return Ok(());
        }
        let mut row = row.clone();
        row.insert("testable".to_owned(), expected.clone());
        let lower_bound: usize = row["best_lower_bound"].parse()?;
        let path = resolve_case_path("models/product_lines").join(name);
        for extension in ["cnf"].into_iter().chain(MODELS_WITH_XML.contains(&name).then_some("xml"))
        {
            let model = ExternalCase::new(&path.with_extension(extension), &[]);
            let tests = model.construct_verified_suite(&["--fast"], &row).context(extension)?;
            ensure!(tests.len() >= lower_bound, "{extension}: {} tests", tests.len());
        }
        Ok(())
    });
}
