//! Tests GitHub workflows as models and as suites.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::TestDirectory;

const MATRIX: &str = "\
platform: [{os: linux, bits: 64}, {os: linux, bits: 32}, {os: windows, bits: 64}]
node: [20, 22, lts/*]
tls: [true, false]
exclude:
  - {platform: {bits: 32}, node: 22}
include:
  - {tls: true, port: 443}
  - {platform: {os: mac}, flags: [a, 1]}
";

fn wrap_in_workflow(matrix: &str) -> String {
    let matrix = matrix.lines().map(|line| format!("        {line}\n")).join("");
    format!(
        "name: é\non: push\njobs:\n  lint: {{}}\n  test:\n    strategy:\n      matrix:\n{matrix}"
    )
}

/// Returns the jobs that `ucit construct` writes for `arguments`, without their ids.
fn construct_jobs(directory: &TestDirectory, arguments: &str) -> Vec<Value> {
    let line = format!("ucit construct {arguments} --fast --format github");
    let mut matrix = directory.expect_status(0, &line).parse_json();
    let mut jobs: Vec<Value> = serde_json::from_value(matrix["include"].take()).unwrap();
    jobs.iter_mut().for_each(|job| drop(job.as_object_mut().unwrap().remove("ucit_id")));
    jobs
}

#[track_caller]
fn assert_same_jobs(actual: &[Value], expected: &[Value]) {
    assert_eq!(actual.iter().counts(), expected.iter().counts());
}

/// Asserts that `matrix` has exactly the `expected` jobs, both as a model and as a suite.
#[track_caller]
fn assert_jobs(matrix: &str, expected: Value) {
    let directory = TestDirectory::with_file("w.yml", wrap_in_workflow(matrix));
    let expected = expected.as_array().unwrap();
    assert_same_jobs(&construct_jobs(&directory, "w.yml -t 9"), expected);
    assert_same_jobs(&construct_jobs(&directory, "w.yml -t 1 --extend w.yml"), expected);
}

#[test]
fn include_extends_matching_jobs_and_adds_the_other_entries() {
    assert_jobs(
        "os: [a, b]\ncc: [x, y]\ninclude:\n- {mode: all}\n- {cc: x, mode: some}\n- {os: a, lto: 1}\n\
         - {os: c}\n- {os: c, cc: x}",
        json!([
            {"os": "a", "cc": "x", "mode": "some", "lto": 1},
            {"os": "a", "cc": "y", "mode": "all", "lto": 1},
            {"os": "b", "cc": "x", "mode": "some"},
            {"os": "b", "cc": "y", "mode": "all"},
            {"os": "c"},
            {"os": "c", "cc": "x"},
        ]),
    );
    assert_jobs(
        "include: [{a: 1}, {a: 1, b: 2}, {c: ''}]",
        json!([{"a": 1}, {"a": 1, "b": 2}, {"c": ""}]),
    );
}

#[test]
fn include_adds_a_job_if_several_exclusions_together_remove_its_matches() {
    assert_jobs(
        "os: [a, b]\ncc: [x, y]\nexclude: [{os: a, cc: x}, {os: a, cc: y}, {os: b, cc: y}]\n\
         include: [{os: a, n: 1}, {os: b, cc: y}]",
        json!([{"os": "b", "cc": "x"}, {"os": "a", "n": 1}, {"os": "b", "cc": "y"}]),
    );
}

#[test]
fn entries_match_partially_and_with_the_coercions_of_github() {
    assert_jobs(
        "v: [3.1, Linux, false, {os: a, n: 1}, {os: b, n: 1}, [1, 2], kept]\n\
         exclude: [{v: '3.10'}, {V: linux}, {v: ''}, {v: {OS: a}}, {v: [1]}, {v: stale}]",
        json!([{"v": {"os": "b", "n": 1}}, {"v": "kept"}]),
    );
}

#[test]
fn scalars_and_aliases_follow_yaml_1_2() {
    assert_jobs(
        "v: [3.10, &s '3.10', on, No, TRUE, 'true', ~, 0x10, 010, !!str 7, 1_0]\ninclude: [{v: new, w: *s}]",
        json!([
            {"v": 3.1}, {"v": "3.10"}, {"v": "on"}, {"v": "No"}, {"v": true}, {"v": "true"}, {"v": null},
            {"v": 16}, {"v": 10}, {"v": "7"}, {"v": "1_0"}, {"v": "new", "w": "3.10"},
        ]),
    );
}

#[test]
fn every_format_reads_back_records_and_typed_values() {
    let matrix = format!(
        "options: [1, '1', {{a: 1}}, {{a: '1'}}, null, '', 'no', \"é\\u2028\\\"\"]\n{MATRIX}"
    );
    let directory = TestDirectory::with_file("m.yml", matrix);
    let expected = construct_jobs(&directory, "m.yml");
    for format in ["csv", "tsv", "json", "github", "yaml", "markdown", "table"] {
        directory.capture_stdout(&format!("ucit construct m.yml --fast --format {format} > suite"));
        assert_eq!(construct_jobs(&directory, "m.yml --extend suite"), expected, "{format}");
    }
}

#[test]
fn expanded_program_and_matrix_directive_are_equivalent_to_the_workflow() {
    let directory = TestDirectory::with_file("w.yml", wrap_in_workflow(MATRIX));
    directory.capture_stdout("ucit expand w.yml -t 3 > expanded.ucit");
    directory.write_file(
        "m.ucit",
        "## matrix $<{platform: [{os: linux, bits: 64}, {os: linux, bits: 32}, {os: windows, bits: 64}],
            node: [20, 22, 'lts/*'], tls: [true, false], exclude: [{platform: {bits: 32}, node: 22}],
            include: [{tls: true, port: 443}, {platform: {os: mac}, flags: [a, 1]}]}>$ ##",
    );
    directory.write_file("load.ucit", "## configs.load $<'w.yml', job: test>$ ##");
    let expected = construct_jobs(&directory, "w.yml -t 3");
    assert_eq!(expected.len(), 17);
    for model in ["expanded.ucit", "m.ucit -t 3", "load.ucit -t 3"] {
        assert_same_jobs(&construct_jobs(&directory, model), &expected);
    }
}

#[test]
fn matrix_directive_keeps_versions_and_covers_other_options() {
    let directory = TestDirectory::with_file(
        "m.ucit",
        "## matrix $<{v: [3.10, '7', 8], include: [{v: 8, n: null}]}>$ ## ## options $<w: [a]>$ ##",
    );
    let expected = [
        json!({"v": "3.10", "w": "a"}),
        json!({"v": "7", "w": "a"}),
        json!({"v": 8, "n": null, "w": "a"}),
    ];
    assert_same_jobs(&construct_jobs(&directory, "m.ucit"), &expected);
    assert!(directory.capture_stdout("ucit enumerate m.ucit").contains("v,8,w,a"));
}

#[test]
fn verify_measures_the_selected_job_and_requires_added_jobs() {
    let directory = TestDirectory::with_file("m.yml", "a: [1, 2]\nb: [x, y]\ninclude: [{a: 3}]");
    directory.write_file(
        "w.yml",
        "jobs:\n  half: {strategy: {matrix: {a: [1], b: [x, y], include: [{a: 3}]}}}\n  \
         axes: {strategy: {matrix: {a: [1, 2], b: [x, y]}}}\n  \
         wrong: {strategy: {matrix: {include: [{a: 3, b: x}]}}}",
    );
    let verify = |job| directory.expect_status(1, &format!("ucit verify m.yml w.yml --job {job}"));
    let missing = verify("half").stdout;
    assert_eq!(missing.lines().sorted().collect_vec(), ["missing: a=2, b=x", "missing: a=2, b=y"]);
    assert_eq!(verify("axes").stdout, "missing: added job: a=3\n");
    assert!(verify("wrong").stderr.contains("w.yml:4:"));
    assert!(directory.expect_error("ucit verify m.yml w.yml").contains("--job: half, axes, wrong"));
}

#[test]
fn output_never_replaces_a_workflow_or_the_comments_of_a_matrix() {
    let directory = TestDirectory::with_file("m.yml", MATRIX);
    directory.capture_stdout("ucit construct m.yml --fast -o jobs.yml");
    let jobs = directory.read_file("jobs.yml");
    directory.capture_stdout("ucit construct m.yml --fast --extend jobs.yml -o jobs.yml");
    assert_eq!(directory.read_file("jobs.yml"), jobs);
    for (text, arguments) in [
        (wrap_in_workflow(MATRIX), "--format yaml"),
        (MATRIX.to_owned(), "--extend out.yml"),
        (format!("{jobs}# note\n"), "--extend out.yml"),
    ] {
        directory.write_file("out.yml", &text);
        let message =
            directory.expect_error(&format!("ucit construct m.yml {arguments} -o out.yml"));
        assert!(message.contains("would lose"), "{message}");
        assert_eq!(directory.read_file("out.yml"), text);
    }
}

#[test]
fn yaml_format_rejects_text_that_github_would_evaluate() {
    let directory = TestDirectory::with_file("m.ucit", "option(a, (b; \"${{ github.sha }}\")).");
    assert!(
        directory.expect_error("ucit construct m.ucit --format yaml").contains("would evaluate")
    );
}

#[test]
fn matrix_with_too_many_combinations_to_list_is_a_model_but_not_a_suite() {
    let axes = (0..40).map(|index| format!("a{index}: [0, 1]\n")).join("");
    let directory = TestDirectory::with_file(
        "m.yml",
        axes + "exclude: [{a0: 0, a39: 0}]\ninclude: [{a0: 0, a39: 0}]",
    );
    assert_eq!(construct_jobs(&directory, "m.yml")[0], json!({"a0": 0, "a39": 0}));
    assert!(directory.expect_error("ucit verify m.yml m.yml").contains("UCIT_LIMIT_MATRIX_STEPS"));
}

#[test]
fn exponential_alias_expansion_and_deep_nesting_exceed_a_limit() {
    let define_level = |level: usize| {
        format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9))
    };
    let bomb = format!("a0: &a0 [x]\n{}", (1..30).map(define_level).join(""));
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a, ".repeat(100));
    let deep = (1..200).map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1)).join("");
    for (text, expected) in [
        (bomb, "UCIT_LIMIT_ALIAS_NODES"),
        (wide, "UCIT_LIMIT_ALIAS_NODES"),
        (format!("a0: &a0 x\n{deep}"), "nest deeper"),
        (format!("a:\n{}x", "- ".repeat(200)), "nest deeper"),
    ] {
        let message = TestDirectory::with_file("m.yml", text).expect_error("ucit construct m.yml");
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn errors_name_a_no_break_space_and_a_computed_list_of_jobs() {
    for (text, expected) in [
        ("name:\u{a0}a\non: push", "no-break space"),
        ("include: ${{ inputs.jobs }}", "an expression builds"),
    ] {
        let message = TestDirectory::with_file("w.yml", text).expect_error("ucit construct w.yml");
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn matrix_key_named_result_is_not_a_test_result() {
    let directory = TestDirectory::with_file("m.yml", "a: [1, 2]");
    directory.write_file("s.yml", "a: [1, 2]\ninclude: [{result: failure}]");
    assert!(
        directory.expect_status(0, "ucit verify m.yml s.yml").stderr.contains("does not: result")
    );
}

#[test]
fn invalid_workflows_report_located_errors() {
    let texts = [
        "# é\nos: ${{ fromJSON(needs.plan.outputs.os) }}\nnode: [20]",
        "os: [é, '${{ inputs.os }}']",
        "jobs:\n  a:\n    strategy: ${{ inputs.strategy }}",
        "jobs:\n  a: {runs-on: x}",
        "os: [a, b]\nnode: 20",
        "os: []",
        "os: [a]\nOS: [b]",
        "arch: [a]\nexclude:\n  - arhc: a",
        "os: [a]\nexclude: [{}]",
        "os: [a]\nexclude: [{os: a}]",
        "include:\n  - &base {a: 1}\n  - <<: *base",
        "os: &os [*os]",
        "os: [*missing]",
        "commit: [1234e567]",
        "os: [a, b\nnode: [1]",
        "os: [a]\n---\nos: [b]",
        "services:\n  web: {image: x}",
        "# nothing",
    ];
    let get_error =
        |text| TestDirectory::with_file("w.yml", text).expect_error("ucit construct w.yml");
    insta::assert_snapshot!(texts.into_iter().map(get_error).join(""));
}
