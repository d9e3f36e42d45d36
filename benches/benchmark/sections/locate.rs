//! Measures fault localization through the Rust API. Every test run counts, including the suite.

#[path = "../../../tests/suite/locate/planted.rs"]
mod planted;

use std::collections::BTreeSet;
use std::fs;
use std::time::Instant;

use anyhow::{Context, Result};
use itertools::Itertools;
use ucit::{
    Effort, LocateOptions, LocateReport, Locator, Model, Monitor, Options, Settings, Test,
    TestResult,
};

use self::planted::{LocateScore, PlantedModel, add_noise, create_locator};
use crate::formatting::format_seconds;
use crate::runner::BenchmarkRunner;
use crate::section::BenchmarkSection;

pub const LOCATE: BenchmarkSection = BenchmarkSection {
    name: "locate",
    title: "Fault localization",
    needs_data: true,
    run: measure_localization,
};

const SEED_COUNT: u64 = 10;
const RANDOM_MODEL_COUNT: u64 = 1_000;

/// The subjects of MixTgTe with their true causes, which are the negations of their constraints.
const SUBJECTS: [(&str, &[&str]); 5] = [
    (
        "aircraft",
        &[
            "High=false, Shoulder=false, Low=false",
            "Metal=false, Wood=false, Cloth=false, Plastic=false",
        ],
    ),
    (
        "gcc",
        &[
            "oo1=oo12, oo2=true, file=false",
            "oo1=oo12, oo4=true, file=false",
            "oo1=oo13, oo2=true, file=false",
            "oo1=oo13, oo4=true, file=false",
        ],
    ),
    (
        "hsqldb",
        &["p3=true", "p6=false, p9=first, p10=insensitive", "p6=false, p9=first, p10=sensitive"],
    ),
    ("jflex", &["p2=v20, p3=v31"]),
    ("tomcat", &["p1=true, p4=b1", "p1=true, p4=b3", "p9=false"]),
];

fn measure_localization(runner: &mut BenchmarkRunner) -> Result<()> {
    measure_subjects(runner)?;
    runner.report.start_table("Random models with constraints and 1 to 4 planted causes");
    for (name, retries) in [("random", 0), ("noisy", 2)] {
        if runner.is_selected(name) {
            measure_random_models(runner, name, retries)?;
        }
    }
    runner.report.start_table("One cause in a large model");
    if runner.is_selected("1000 options") {
        measure_large_model(runner, "1000 options", &Model::from_levels(&[2; 1000], 2)?)?;
    }
    if runner.is_selected("busybox") {
        let path = runner.resolve_data_path("models/features/busybox_1_28_0.cnf");
        measure_large_model(runner, "busybox", &Model::load(path, &Options::default())?)?;
    }
    Ok(())
}

fn measure_subjects(runner: &mut BenchmarkRunner) -> Result<()> {
    runner.report.start_table(format!("Published subjects, mean of {SEED_COUNT} seeds"));
    let records = runner.read_records("fault_localization")?;
    let (mut total_runs, mut total_exact, mut search_count) = (0.0, 0, 0);
    for (name, causes) in SUBJECTS {
        let file_name = format!("{name}.ctw");
        if !runner.is_selected(&file_name) {
            continue;
        }
        let text =
            fs::read_to_string(runner.resolve_data_path(&format!("models/faults/{file_name}")))?;
        let (parameters, _) =
            text.split_once("Constraints:").context("the subject has no constraints")?;
        let strength = causes.iter().map(|cause| cause.split(", ").count()).max();
        let options = Options { strength, ..Options::default() };
        let model = Model::parse(&file_name, parameters, &options)?;
        let (mut run_count, mut exact_count) = (0, 0);
        for seed in 0..SEED_COUNT {
            let report = create_locator(&model, &build_settings(seed, Effort::Counted), 0)?
                .run(|test| run_test(test, causes))?;
            run_count += report.run_count;
            exact_count += u64::from(has_exact_causes(&report, causes));
        }
        let mean_runs = run_count as f64 / SEED_COUNT as f64;
        let record = records
            .iter()
            .find(|record| record["model"] == file_name && record["method"] == "MixTgTe");
        runner.report.add_row(vec![
            ("Subject", name.to_owned()),
            ("Runs", format!("{mean_runs:.1}")),
            ("Exact", format!("{exact_count} of {SEED_COUNT}")),
            ("MixTgTe runs", record.context("no record of MixTgTe")?["mean_total_tests"].clone()),
        ]);
        total_runs += mean_runs;
        total_exact += exact_count;
        search_count += SEED_COUNT;
    }
    let result = format!(
        "{total_runs:.1} runs in all; exactly the true causes in {total_exact} of {search_count} searches"
    );
    runner.report.add_summary("Published subjects", &result);
    Ok(())
}

/// With `retries` above 0, 2% of the results are flipped.
fn measure_random_models(runner: &mut BenchmarkRunner, name: &str, retries: usize) -> Result<()> {
    let mut score = LocateScore::default();
    for seed in 0..RANDOM_MODEL_COUNT {
        let (planted, mut random) = (PlantedModel::generate(seed), fastrand::Rng::with_seed(!seed));
        let report =
            create_locator(&planted.load_model()?, &build_settings(seed, Effort::Fast), retries)?
                .run(|test| match retries {
                0 => planted.run_test(test),
                _ => add_noise(planted.run_test(test), &mut random),
            })?;
        planted.score_report(&report, &mut score);
    }
    let format_share = |total: usize| format!("{:.4}", score.matched_count as f64 / total as f64);
    let (precision, recall) =
        (format_share(score.reported_count), format_share(score.planted_count));
    let false_confirmed = format!("{} of {}", score.false_confirmed_count, score.confirmed_count);
    let result =
        format!("precision {precision}, recall {recall}, {false_confirmed} confirmed causes false");
    runner.report.add_summary(&format!("{RANDOM_MODEL_COUNT} {name} models"), &result);
    runner.report.add_row(vec![
        ("Models", name.to_owned()),
        ("Precision", precision),
        ("Recall", recall),
        ("False confirmed", false_confirmed),
        ("Mean runs", format!("{:.1}", score.run_count as f64 / RANDOM_MODEL_COUNT as f64)),
    ]);
    Ok(())
}

/// Plants one or two values in which a random test of the suite differs from the next test.
fn measure_large_model(runner: &mut BenchmarkRunner, name: &str, model: &Model) -> Result<()> {
    let tests = model
        .construct(&build_settings(0, Effort::Counted), &Monitor::default())?
        .tests()
        .collect_vec();
    let (mut extra_runs, mut seconds, mut confirmed_count) = (Vec::new(), Vec::new(), 0);
    for seed in 0..SEED_COUNT {
        let mut random = fastrand::Rng::with_seed(seed);
        let index = random.usize(1..tests.len());
        let differences =
            tests[index - 1].options.iter().filter(|pair| !tests[index].options.contains(pair));
        let values = random.choose_multiple(differences, 1 + seed as usize % 2);
        let cause = values.iter().map(|(option, value)| format!("{option}={value}")).join(", ");
        let mut options = LocateOptions::default();
        options.seed = seed;
        let mut locator = Locator::new(model, tests.clone(), &options)?;
        loop {
            let start_time = Instant::now();
            let next_test = locator.next_tests(1)?.pop();
            next_test
                .iter()
                .for_each(|test| locator.record_result(test, run_test(test, &[&cause])));
            seconds.push(start_time.elapsed().as_secs_f64());
            if next_test.is_none() {
                break;
            }
        }
        let report = locator.report();
        extra_runs.push(report.run_count as i64 - tests.len() as i64);
        // The constraints may make another combination equivalent to the planted one.
        if let [found] = &report.causes[..] {
            let (found_text, is_confirmed) = (found.to_string(), found.is_confirmed);
            let is_planted = |part: &str| cause.split(", ").any(|planted| planted == part);
            let is_tied = found.tied.iter().any(|part| is_planted(part));
            confirmed_count +=
                usize::from(is_confirmed && (is_tied || found_text.split(", ").all(is_planted)));
        }
    }
    let max_extra_runs = extra_runs.iter().max().context("there is no seed")?;
    let mean_time = format_seconds(seconds.iter().sum::<f64>() / seconds.len() as f64);
    let max_time = format_seconds(seconds.iter().copied().fold(0.0, f64::max));
    let result = format!(
        "at most {max_extra_runs} runs beyond the suite; {mean_time} per decision, at most {max_time}"
    );
    runner.report.add_summary(name, &result);
    runner.report.add_row(vec![
        ("Model", name.to_owned()),
        ("Suite", tests.len().to_string()),
        ("Extra runs by seed", extra_runs.iter().join(" ")),
        ("Found", format!("{confirmed_count} of {SEED_COUNT}")),
        ("Mean decision", mean_time),
        ("Slowest decision", max_time),
    ]);
    Ok(())
}

fn build_settings(seed: u64, effort: Effort) -> Settings {
    let mut settings = Settings::default();
    (settings.seed, settings.effort) = (seed, effort);
    settings
}

/// Fails `test` if it contains one of `causes`, each of the form `a=1, b=2`.
fn run_test(test: &Test, causes: &[&str]) -> TestResult {
    let has_value = |part: &str| {
        part.split_once('=').is_some_and(|(option, value)| test.value(option) == Some(value))
    };
    match causes.iter().any(|cause| cause.split(", ").all(has_value)) {
        true => TestResult::Fail,
        false => TestResult::Pass,
    }
}

fn has_exact_causes(report: &LocateReport, expected: &[&str]) -> bool {
    let found: BTreeSet<String> = report.causes.iter().map(ToString::to_string).collect();
    report.causes.iter().all(|cause| cause.is_confirmed)
        && found.iter().eq(expected.iter().sorted())
}
