//! Tests records as the values of options.

use itertools::Itertools;
use serde_json::json;

use crate::support::TestDirectory;

const OPTIONS: &str = "## options $<host: [a, b], platform: [
    {os: linux, cpu: {bits: 64}, gpu: true}, {os: linux, cpu: {bits: 32}, gpu: false}, {os: mac, host: b}, other
]>$ ##";

fn create_model(constraint: &str) -> TestDirectory {
    TestDirectory::with_file("m.ucit", format!("{OPTIONS}\n## constraint $<'{constraint}'>$ ##"))
}

#[test]
fn expressions_read_fields_and_a_missing_field_has_no_value() {
    for (constraint, expected_count) in [
        ("platform.os = linux", 4),
        ("platform.os != linux", 4),
        ("platform.os in {mac}", 2),
        ("platform.cpu.bits * 2 > 64", 2),
        ("not platform.gpu", 6),
        ("platform.host = host", 1),
        ("platform = other or platform.os = mac", 4),
    ] {
        let count = create_model(constraint).capture_stdout("ucit enumerate m.ucit --count");
        assert_eq!(count.trim(), expected_count.to_string(), "{constraint}");
    }
}

#[test]
fn fields_compare_in_version_order() {
    let directory = TestDirectory::with_file(
        "m.ucit",
        "## options $<p: [{v: 3.9}, {v: 3.10}, {v: 3.11}]>$ ## ## constraint $<'p.v > 3.9'>$ ##",
    );
    let suite = directory.capture_stdout("ucit construct m.ucit");
    assert_eq!(suite.lines().sorted().collect_vec(), ["p", "{v: 3.10}", "{v: 3.11}"]);
}

#[test]
fn unknown_fields_and_values_and_repeated_records_are_errors() {
    for (constraint, expected) in [
        ("platform.oss = mac", "did you mean `platform.os`?"),
        ("platform.os = linx", "did you mean `linux`?"),
    ] {
        let message = create_model(constraint).expect_error("ucit construct m.ucit");
        assert!(message.contains(expected), "{message}");
    }
    let directory =
        TestDirectory::with_file("m.ucit", "## options $<p: [{a: 1, b: 2}, {b: 2, a: 1}]>$ ##");
    assert!(directory.expect_error("ucit construct m.ucit").contains("twice"));
}

#[test]
fn records_are_nested_in_json_and_yaml_and_named_elsewhere() {
    let directory = create_model("platform.gpu and host = a");
    let construct =
        |format| directory.expect_status(0, &format!("ucit construct m.ucit --format {format}"));
    assert_eq!(
        construct("json").parse_json()["tests"][0]["options"]["platform"],
        json!({"os": "linux", "cpu": {"bits": "64"}, "gpu": "true"})
    );
    assert_eq!(
        construct("github").parse_json()["include"][0]["platform"],
        json!({"os": "linux", "cpu": {"bits": "64"}, "gpu": true})
    );
    assert!(
        construct("yaml")
            .stdout
            .ends_with("host: a, platform: {os: linux, cpu: {bits: \"64\"}, gpu: true}}\n")
    );
    assert_eq!(
        construct("tsv").stdout.lines().collect_vec(),
        ["host\tplatform", "a\t{os: linux, cpu: {bits: 64}, gpu: true}"]
    );
    directory.write_file(
        "s.json",
        r#"[{"host": "a", "platform": {"gpu": true, "cpu": {"bits": 64}, "os": "linux"}}]"#,
    );
    directory.capture_stdout("ucit verify m.ucit s.json");
    let explanation =
        directory.run_shell("ucit explain m.ucit 'platform={os: mac, host: b}, host=a'");
    assert!((explanation.stdout + &explanation.stderr).contains("is untestable"));
}

#[test]
fn the_api_returns_a_value_as_json() {
    let model =
        ucit::Model::parse("m.yml", "a: [7, {b: null}]", &ucit::Options::default()).unwrap();
    assert_eq!(model.format_value_json("a", "7").unwrap(), "7");
    assert_eq!(model.format_value_json("a", "{b: null}").unwrap(), r#"{"b":null}"#);
    assert_eq!(model.format_value_json("a", "8"), None);
}
