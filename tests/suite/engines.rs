//! Tests engine selection on the command line.

use itertools::Itertools;

use crate::support::TestDirectory;

#[test]
fn wide_models_with_fixed_equivalent_and_conditional_options_are_completed() {
    let mut random = fastrand::Rng::with_seed(2);
    for (options, strength) in [(90, 2), (90, 2), (40, 3), (12, 4)] {
        // Every rule is satisfied if all options are 0, so the model has a valid test.
        let mut lines = vec![
            format!("option(1..{options}, 0..1). option(1..3, 2). option(fixed, 0..1)."),
            "option(twin, 0..2). option(extra, 0..1) :- option(2, 1).".into(),
            ":- option(fixed, 1). :- option(1, V), not option(twin, V).".into(),
        ];
        for _ in 0..options / 2 {
            let length = random.usize(2..5);
            let picked = random.choose_multiple(1..=options, length).into_iter().enumerate();
            let value = |index| u8::from(index == 0 || random.bool());
            let values = (0..length).map(value).collect_vec();
            let mut body =
                picked.map(|(index, option)| format!("option({option}, {})", values[index]));
            lines.push(format!(":- {}.", body.join(", ")));
        }
        let scratch = TestDirectory::with_file("model.ucit", lines.join("\n"));
        let entities = |engine| {
            let line = format!("model.ucit -t {strength} --fast --format json --engine {engine}");
            scratch.expect_status(0, &format!("ucit construct {line}")).parse_json()["entities"]
                .clone()
        };
        let own = entities("mfipog");
        assert_eq!(own["covered"], own["testable"]);
        assert_eq!(own, entities("greedy"));
    }
}

#[test]
fn an_inapplicable_engine_reports_the_reason() {
    let refusal = |line| TestDirectory::new().expect_error(line);
    let line = "ucit construct --levels 3^5 --engine cphf --max-entities 5";
    assert!(refusal(line).contains("does not make one test at a time"));
    assert!(refusal("ucit construct --levels '3000 2^4' --engine cphf").contains("2048 values"));
    let line = "UCIT_LIMIT_MEMORY_MIB=999999 ucit construct --levels 2^30 -t 30";
    assert!(refusal(line).contains("limit of 100000000"));
}
