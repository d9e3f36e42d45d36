//! Tests `Locator`, with closures as the system under test.

use itertools::Itertools;
use ucit::{Effort, LocateReport, Locator, Model, Options, Settings, Test, TestResult};

use super::planted::{LocateScore, PlantedModel, add_noise, create_locator};

const OPTIONS: &str = "option((a; b; c; d; e; f), (0; 1; 2)).\n";
const GRAPH: &str = "
    state(home; login; cart; pay; help). start_state(home).
    edge(home, login). edge(home, cart). edge(login, cart). edge(cart, pay, card). edge(cart, pay, cash).
    edge(home, help). edge(help, cart).
    option(login, user, (guest; admin)).
    ## graphs.graphs.edges $<t: 1>$ ##\n";

fn parse_model(text: &str) -> Model {
    Model::parse("model.ucit", text, &Options::default())
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn start_locator(model: &Model, seed: u64, retries: usize) -> Locator {
    let mut settings = Settings::default();
    (settings.seed, settings.effort) = (seed, Effort::Fast);
    create_locator(model, &settings, retries).unwrap()
}

fn to_result(is_failing: bool) -> TestResult {
    if is_failing { TestResult::Fail } else { TestResult::Pass }
}

fn locate_causes(text: &str, is_failing: impl Fn(&Test) -> bool) -> LocateReport {
    start_locator(&parse_model(text), 0, 0).run(|test| to_result(is_failing(test))).unwrap()
}

fn has_values(test: &Test, values: &str) -> bool {
    let mut pairs = values.split(", ").filter_map(|pair| pair.split_once('='));
    pairs.all(|(option, value)| test.value(option) == Some(value))
}

/// Returns the sorted causes, with `?` after each unconfirmed one.
fn list_causes(report: &LocateReport) -> Vec<String> {
    let causes = report.causes.iter();
    causes
        .map(|cause| format!("{cause}{}", if cause.is_confirmed { "" } else { "?" }))
        .sorted()
        .collect()
}

/// Asserts that no test fails once the constraints of the causes are added to the model `text`.
fn assert_constraints_exclude_failures(
    text: &str,
    report: &LocateReport,
    is_failing: impl Fn(&Test) -> bool,
) {
    let constraints = report.causes.iter().map(|cause| &cause.constraint).join("\n");
    let report = locate_causes(&format!("{text}\n{constraints}"), is_failing);
    assert!(report.counts.failed == 0 && report.counts.passed > 0, "{constraints}");
}

#[test]
fn planted_causes_are_found_with_one_or_many_tests_in_flight() {
    for seed in 0..40 {
        let planted = PlantedModel::generate(seed);
        let mut locator = start_locator(&planted.load_model().unwrap(), seed, 0);
        let (job_count, mut running) = ([1, 4, 1000][seed as usize % 3], Vec::new());
        let mut random = fastrand::Rng::with_seed(seed);
        loop {
            running.extend(locator.next_tests(job_count - running.len()).unwrap());
            if running.is_empty() {
                break;
            }
            let test: Test = running.swap_remove(random.usize(..running.len()));
            locator.record_result(&test, planted.run_test(&test));
        }
        let (report, mut score) = (locator.report(), LocateScore::default());
        planted.score_report(&report, &mut score);
        let context = format!(
            "seed {seed}: {score:?} {:?} {:?}\n{}",
            list_causes(&report),
            planted.causes,
            planted.text
        );
        assert_eq!(
            [score.matched_count, score.reported_count],
            [score.planted_count; 2],
            "{context}"
        );
        assert_eq!(score.run_count, report.counts.passed + report.counts.failed, "{context}");
    }
}

#[test]
fn noise_with_retries_confirms_no_false_cause() {
    let (mut score, mut flaky_count) = (LocateScore::default(), 0);
    for seed in 0..15 {
        let (planted, mut random) = (PlantedModel::generate(seed), fastrand::Rng::with_seed(!seed));
        let mut locator = start_locator(&planted.load_model().unwrap(), seed, 2);
        let report = locator.run(|test| add_noise(planted.run_test(test), &mut random)).unwrap();
        planted.score_report(&report, &mut score);
        flaky_count += report.flaky.len();
    }
    assert!(flaky_count > 0 && score.confirmed_count > 0);
    assert_eq!(score.false_confirmed_count, 0, "{score:?}");
}

#[test]
fn overlapping_causes_are_separated_and_masked_pairs_are_covered() {
    let causes = ["a=0, b=1", "a=0, c=2", "d=1"];
    let mut passing_tests = Vec::new();
    let run_test = |test: &Test| {
        let is_failing = causes.iter().any(|cause| has_values(test, cause));
        passing_tests
            .extend((!is_failing).then(|| test.options.iter().map(|(_, value)| value).join(",")));
        to_result(is_failing)
    };
    let report = start_locator(&parse_model(OPTIONS), 0, 0).run(run_test).unwrap();
    assert_eq!(list_causes(&report), causes);
    let constraints = report.causes.iter().map(|cause| &cause.constraint).join("\n");
    let suite = format!("a,b,c,d,e,f\n{}\n", passing_tests.join("\n"));
    assert!(
        parse_model(&format!("{OPTIONS}{constraints}"))
            .verify("passed.csv", &suite, 1)
            .unwrap()
            .passes()
    );
}

#[test]
fn tied_values_are_reported_together() {
    let text = format!("{OPTIONS}## configs.constraint $<'a = 0 <-> f = 2'>$ ##");
    let report = locate_causes(&text, |test| has_values(test, "c=1, f=2"));
    assert_eq!(list_causes(&report), ["a=0, c=1"]);
    assert_eq!(report.causes[0].tied, ["f=2"]);
}

#[test]
fn failure_beyond_the_strength_is_unexplained() {
    let model = parse_model(OPTIONS);
    let first_test = start_locator(&model, 0, 0).next_tests(1).unwrap().remove(0);
    let report = locate_causes(OPTIONS, |test| test.options[..3] == first_test.options[..3]);
    assert_eq!(list_causes(&report), [""; 0]);
    assert!(report.unexplained.contains(&first_test));
    assert!(report.format_summary()[0].starts_with("no combination of up to 2 values explains"));
}

#[test]
fn search_stops_early_if_every_test_fails() {
    let report = locate_causes("option((a; b; c), 1..9).", |_| true);
    assert!(report.has_only_failures() && report.causes.is_empty());
    assert!(report.run_count <= 14, "{} runs of a suite of 81", report.run_count);
}

#[test]
fn passing_suite_needs_no_further_test() {
    let model = parse_model(OPTIONS);
    let suite_size = start_locator(&model, 0, 0).next_tests(usize::MAX).unwrap().len();
    assert_eq!(locate_causes(OPTIONS, |_| false).run_count, suite_size);
}

#[test]
fn skipped_and_flaky_tests_do_not_count_as_evidence() {
    for result in [TestResult::Skip, TestResult::Flaky] {
        let run_test = |test: &Test| {
            if has_values(test, "a=0, b=1") {
                result
            } else {
                to_result(has_values(test, "c=0, d=0"))
            }
        };
        let report = start_locator(&parse_model(OPTIONS), 0, 0).run(run_test).unwrap();
        assert_eq!(list_causes(&report), ["c=0, d=0"]);
        assert!(report.counts.skipped + report.counts.flaky > 0);
    }
}

#[test]
fn false_pass_is_detected_by_repetition() {
    let mut has_passed_falsely = false;
    let run_test = |test: &Test| {
        to_result(has_values(test, "a=0") && std::mem::replace(&mut has_passed_falsely, true))
    };
    let report = start_locator(&parse_model(OPTIONS), 0, 1).run(run_test).unwrap();
    assert_eq!((list_causes(&report), report.flaky.len()), (vec!["a=0".to_owned()], 1));
}

#[test]
fn constraint_lines_load_for_unusual_names() {
    let names = ["Windows 11", "ubuntu-22.04", "and", "it's", "a\\\\b", "3.10", "b", "true", "x.y"];
    for name in names {
        let text = format!("option(\"{name}\", (\"{name}\"; other)). option((p; q), (on; off)).");
        let is_failing = |test: &Test| {
            test.options.iter().all(|(_, value)| value != "other") && has_values(test, "p=on")
        };
        let report = locate_causes(&text, is_failing);
        assert_eq!(report.causes.len(), 1, "{name}");
        assert_constraints_exclude_failures(&text, &report, is_failing);
    }
}

#[test]
fn absent_option_can_be_part_of_a_cause() {
    let text = format!("{OPTIONS}option(g, (x; y)) :- option(a, 0).");
    let is_failing = |test: &Test| test.value("g").is_none() && has_values(test, "b=1");
    let report = locate_causes(&text, is_failing);
    assert_eq!(list_causes(&report), ["no g, b=1"]);
    assert_constraints_exclude_failures(&text, &report, is_failing);
}

#[test]
fn cause_in_a_graph_consists_of_steps_and_inputs() {
    let has_step =
        |test: &Test, step: &str| test.path.iter().chain(&test.edges).any(|name| name == step);
    // On a graph with cycles, a rule about the path needs a bound.
    let bound = "\n## graphs.walks $<max_length: 6>$ ##";
    for (text, bound) in [(GRAPH.to_owned(), ""), (format!("{GRAPH}edge(pay, home)."), bound)] {
        let is_failing = |test: &Test| has_step(test, "cash");
        let report = locate_causes(&text, is_failing);
        assert_eq!(list_causes(&report), ["cart -> pay (cash)"], "{text}");
        let text = text + bound;
        assert_constraints_exclude_failures(&text, &report, is_failing);

        let text = format!(
            "{text}\nentity(payment, U, L) :- option(login, user, U), taken(cart, pay, L)."
        );
        let is_failing =
            |test: &Test| has_step(test, "card") && has_values(test, "login.user=admin");
        let report = locate_causes(&text, is_failing);
        assert_eq!(list_causes(&report), ["cart -> pay (card), login.user=admin"], "{text}");
        assert_constraints_exclude_failures(&text, &report, is_failing);
    }
}

#[test]
fn test_of_another_model_is_an_error() {
    let other_test = start_locator(&parse_model("option((x; y), (0; 1))."), 0, 0)
        .next_tests(1)
        .unwrap()
        .remove(0);
    let mut locator = start_locator(&parse_model(OPTIONS), 0, 0);
    locator.record_result(&other_test, TestResult::Fail);
    assert_eq!(
        locator.next_tests(1).unwrap_err().to_string(),
        "a test was changed, or is from another model"
    );
}
