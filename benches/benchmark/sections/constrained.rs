//! Compares suite sizes and entity counts of constrained third-party models with recorded values.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;

use crate::case::{BenchmarkCase, parse_number};
use crate::catalog::{ModelCatalog, get_acts_path, get_file_stem};
use crate::runner::BenchmarkRunner;
use crate::section::{BenchmarkSection, CONSTRUCT, CONSTRUCT_FAST, COUNT_ENTITIES};

pub const CASA: BenchmarkSection = BenchmarkSection {
    name: "casa",
    title: "Sizes for the CASA and IBM models",
    needs_data: true,
    run: compare_casa_sizes,
};
pub const FEATURES: BenchmarkSection = BenchmarkSection {
    name: "features",
    title: "Sizes for feature models",
    needs_data: true,
    run: compare_feature_model_sizes,
};
pub const COMPETITION: BenchmarkSection = BenchmarkSection {
    name: "competition",
    title: "Sizes for the models of the 2023 competition",
    needs_data: true,
    run: compare_competition_sizes,
};
pub const MINIMIZER: BenchmarkSection = BenchmarkSection {
    name: "minimizer",
    title: "Local search against FastCA and CAmpactor",
    needs_data: true,
    run: compare_minimizer_sizes,
};
pub const COUNTS: BenchmarkSection = BenchmarkSection {
    name: "counts",
    title: "Entity counts under constraints",
    needs_data: true,
    run: check_entity_counts,
};

/// CTWedge files with syntax errors (`OR =true`; an unmatched bracket). Their ACTS versions are used.
const MALFORMED_FILES: [&str; 2] =
    ["iwct2023/ctwedge/INDUSTRIAL_4.ctw", "iwct2023/ctwedge/INDUSTRIAL_7.ctw"];

const STRENGTH_3_MODELS: [&str; 4] = ["apache", "gcc", "spinv", "bugzilla"];
const TIME_LIMITED_FEATURE_MODELS: [&str; 3] = ["busybox_1_28_0", "ecos-icse11", "freebsd-icse11"];

/// The smallest recorded suite size per case name.
struct ReferenceSizes(HashMap<String, f64>);

impl ReferenceSizes {
    /// Reads `sources`: each is a record name, then its model, strength and size column names.
    fn from_records(runner: &BenchmarkRunner, sources: &[[&str; 4]]) -> Result<Self> {
        let mut sizes = HashMap::new();
        for &[name, model_column, strength_column, size_column] in sources {
            for record in runner.read_records(name)? {
                let model = get_file_stem(&record[model_column]);
                let case_name = format!("{model} t={}", record[strength_column]);
                let size = sizes.entry(case_name).or_insert(f64::NAN);
                *size = parse_number(&record, size_column).min(*size);
            }
        }
        Ok(Self(sizes))
    }

    fn annotate_case(&self, case: BenchmarkCase) -> BenchmarkCase {
        let size = self.0.get(&case.name).copied().unwrap_or(f64::NAN);
        case.with_reference_size(size)
    }
}

fn compare_casa_sizes(runner: &mut BenchmarkRunner) -> Result<()> {
    let catalog = ModelCatalog::from_runner(runner)?;
    let sources = [
        ["best_casa_ibm", "instance", "t", "best_size_seen"],
        ["best_high_strength", "model", "strength", "best_size"],
    ];
    let references = ReferenceSizes::from_records(runner, &sources)?;
    let files = catalog.list_files("casa/").chain(catalog.list_files("ibm/"));
    let cases = files.map(|file| references.annotate_case(catalog.build_case(file, "2")));
    runner.compare_sizes("Strength 2", &runner.format_time_limited_command(1), cases);

    let cases: Vec<_> =
        STRENGTH_3_MODELS.iter().map(|name| catalog.find_case(name, "3")).try_collect()?;
    let cases = cases.into_iter().map(|case| references.annotate_case(case));
    runner.compare_sizes("Strength 3", &runner.format_time_limited_command(10), cases);
    Ok(())
}

fn compare_feature_model_sizes(runner: &mut BenchmarkRunner) -> Result<()> {
    let catalog = ModelCatalog::from_runner(runner)?;
    let source = ["best_features", "instance", "t", "best_size_seen"];
    let references = ReferenceSizes::from_records(runner, &[source])?;
    let sammy_records = runner.read_records("product_lines")?;
    let mut cases = Vec::new();
    for file in catalog.list_files("features/") {
        let mut case = references.annotate_case(catalog.build_case(file, "2").with_timeout(330));
        // Sammy's models have other names, and most have other variables. Its size is comparable
        // only if the number of testable pairs is the same.
        for record in &sammy_records {
            if Some(parse_number(record, "testable_pairs") as u64) == case.expected_entity_count {
                case.reference_size = case.reference_size.min(parse_number(record, "best_size"));
            }
        }
        cases.push(case);
    }
    runner.compare_sizes("Without minimization", CONSTRUCT_FAST, cases.clone());
    cases.retain(|case| TIME_LIMITED_FEATURE_MODELS.iter().any(|name| case.name.starts_with(name)));
    runner.compare_sizes("With minimization", &runner.format_time_limited_command(60), cases);
    Ok(())
}

fn compare_competition_sizes(runner: &mut BenchmarkRunner) -> Result<()> {
    const DIRECTORY: &str = "iwct2023/ctwedge";
    let catalog = ModelCatalog::from_runner(runner)?;
    let source = ["best_iwct2023", "model", "t", "best_size"];
    let references = ReferenceSizes::from_records(runner, &[source])?;
    let files = runner.list_data_files(&format!("models/{DIRECTORY}"))?;
    let cases = ["2", "3"].into_iter().cartesian_product(&files).map(|(strength, (name, _))| {
        let mut file = format!("{DIRECTORY}/{name}");
        if MALFORMED_FILES.contains(&file.as_str()) {
            file = get_acts_path(&file);
        }
        references.annotate_case(catalog.build_case(&file, strength).with_timeout(30))
    });
    let cases = cases.filter(|case| case.reference_size.is_finite());
    runner.compare_sizes("Against the best entry", CONSTRUCT, cases);
    Ok(())
}

fn compare_minimizer_sizes(runner: &mut BenchmarkRunner) -> Result<()> {
    let catalog = ModelCatalog::from_runner(runner)?;
    let mut records = runner.read_peer_records(&["fastca", "campactor"])?;
    // Unconstrained arrays such as `2^100` start from an algebraic construction, so their sizes
    // do not measure local search.
    records.retain(|record| !record["instance"].contains('^'));
    records.sort_by_key(|record| parse_number(record, "rows") as u64);
    let mut cases = Vec::new();
    for record in records.iter().unique_by(|record| (&record["instance"], &record["t"])) {
        let case = catalog.find_case(&record["instance"], &record["t"])?;
        cases.push(case.with_reference_size(parse_number(record, "rows")));
    }
    let command_line = runner.format_time_limited_command(2);
    runner.compare_sizes("Against their sizes after 10 s", &command_line, cases);
    Ok(())
}

fn check_entity_counts(runner: &mut BenchmarkRunner) -> Result<()> {
    let catalog = ModelCatalog::from_runner(runner)?;
    let mut cases = Vec::new();
    for record in &catalog.records {
        let (file, strength) = (&record["model"], &record["strength"]);
        let ctwedge_file = file.replace("/acts/", "/ctwedge/").replace(".txt", ".ctw");
        let files = [file, &ctwedge_file].into_iter().dedup();
        for file in files.filter(|file| !MALFORMED_FILES.contains(&file.as_str())) {
            let case = catalog.build_case(file, strength).with_timeout(330);
            cases.push(BenchmarkCase { name: format!("{file} t={strength}"), ..case });
        }
    }
    let results = runner.measure_cases("Recorded counts", COUNT_ENTITIES, cases);
    let match_count = results.iter().filter(|(_, run)| run.entity_count.is_finite()).count();
    let summary = format!("{match_count} of {}", results.len());
    runner.report.add_summary("Counts equal to the SAT solver's", &summary);
    Ok(())
}
