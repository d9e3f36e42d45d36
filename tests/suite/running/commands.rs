//! Tests how a test's values are passed to its command: placeholders, literal braces and
//! environment variables.

use itertools::Itertools;

use crate::support::TestDirectory;

/// Runs `arguments` after a script that logs each argument in brackets, and returns the sorted log.
fn log_arguments(directory: &TestDirectory, model: &str, arguments: &str) -> Vec<String> {
    directory.write_file("log", "");
    directory
        .write_file("log.sh", "for word; do printf '[%s]' \"$word\"; done >> log; echo >> log");
    directory.capture_stdout(&format!("ucit run {model} -- sh log.sh {arguments}"));
    directory.read_file("log").lines().map(str::to_owned).sorted().collect()
}

fn create_shell_syntax_model() -> TestDirectory {
    let model = r#"option(text, ("; rm x"; "$(touch y)"; "{os}"; "")). option(os, linux)."#;
    TestDirectory::with_file("model.ucit", model)
}

#[test]
fn value_reaches_the_command_as_text_in_one_argument() {
    assert_eq!(
        log_arguments(&create_shell_syntax_model(), "model.ucit", "{text} a{text}{os}"),
        [
            "[$(touch y)][a$(touch y)linux]",
            "[; rm x][a; rm xlinux]",
            "[][alinux]",
            "[{os}][a{os}linux]"
        ]
    );
}

#[test]
fn value_cannot_become_a_program_or_shell_code() {
    let directory = create_shell_syntax_model();
    for command in ["sh -c 'echo {text}'", "env /bin/bash -o pipefail -ec 'echo \"{text}\"'"] {
        let message = directory.expect_error(&format!("ucit run model.ucit -- {command}"));
        assert!(message.contains("the shell would parse the value"), "{message}");
    }
    directory.capture_stdout("ucit run model.ucit -- sh -c 'echo {os} \"$1\"' sh {text}");
    assert!(!directory.resolve_path("y").exists());
    assert!(directory.expect_error("ucit run model.ucit -- {os}").contains("has a placeholder"));
}

#[test]
fn braces_outside_placeholders_are_literal() {
    let arguments =
        r#"{} '${HOME}' '{print $1}' '{a,b}' 'x{3}' '{{p0}}' '{{.Id}}' '{"a":{p0}}' } {"#;
    assert_eq!(
        log_arguments(&TestDirectory::new(), "--levels 1^2", arguments),
        [r#"[{}][${HOME}][{print $1}][{a,b}][x{3}][{p0}][{{.Id}}][{"a":0}][}][{]"#]
    );
}

#[test]
fn mistyped_placeholder_is_an_error() {
    let directory = TestDirectory::with_file("model.pict", "browser: a, b\nFile system: c, d\n");
    for (typo, name) in
        [("browsr", "browser"), ("Browser", "browser"), ("File sytem", "File system")]
    {
        let message = directory.expect_error(&format!("ucit run model.pict -- echo '{{{typo}}}'"));
        assert!(message.contains(&format!("did you mean `{name}`?")), "{message}");
    }
    assert!(directory.expect_error("ucit run model.pict -- awk {print}").contains("{{print}}"));
}

#[test]
fn environment_holds_each_value_and_the_test_as_in_a_json_suite() {
    let directory = TestDirectory::with_file("model.pict", "File system: ext4, zfs\ntest: a\n");
    let suite = directory.capture_stdout("ucit construct model.pict --format json");
    directory.write_file("t.sh", "echo \"$UCIT_TEST\" >> tests; echo $UCIT_FILE_SYSTEM >> values");
    directory.capture_stdout("ucit run model.pict -- sh t.sh");
    let tests = directory.read_file("tests");
    assert!(suite.contains(&format!("[\n    {}\n  ]", tests.lines().join(",\n    "))), "{tests}");
    assert_eq!(directory.read_file("values").lines().sorted().join(" "), "ext4 zfs");
}

#[test]
fn test_too_long_for_a_variable_is_passed_in_a_file() {
    let options = (0..150).map(|index| format!("option(o{index}, \"{}\").", "x".repeat(1000)));
    let directory = TestDirectory::with_file("model.ucit", options.collect::<String>());
    directory
        .capture_stdout(r#"ucit run model.ucit -t 1 -- sh -c 'grep -q o149 "$UCIT_TEST_FILE"'"#);
}

#[test]
fn lists_become_one_argument_per_item() {
    let directory = TestDirectory::with_file("graph.dot", "digraph { a -> \"b c\" }");
    assert_eq!(log_arguments(&directory, "graph.dot", "{path} ={path}"), ["[a][b c][=a 'b c']"]);
    directory.write_file("model.ucit", "option(\"A\", (true; false)). option(\"N\", 2).");
    assert_eq!(log_arguments(&directory, "model.ucit", "{defines}"), ["[-DA][-DN=2]", "[-DN=2]"]);
}

#[test]
fn field_of_a_record_has_a_placeholder() {
    let model =
        "## configs.options $<host: [{os: linux, bits: 32}, {os: mac, bits: 64}], db: [a]>$ ##";
    let directory = TestDirectory::with_file("model.ucit", model);
    assert_eq!(
        log_arguments(&directory, "model.ucit", "{host.os}-{host.bits}"),
        ["[linux-32]", "[mac-64]"]
    );
}

#[test]
fn cargo_features_are_one_argument() {
    let manifest = "[package]\nname = 'p'\n[features]\na = []\nb = ['a']\n";
    let directory = TestDirectory::with_file("Cargo.toml", manifest);
    assert_eq!(log_arguments(&directory, "Cargo.toml", "{features}"), ["[]", "[a,b]", "[a]"]);
}

#[test]
fn command_that_cannot_start_is_a_usage_error() {
    let directory = TestDirectory::with_file("not-executable", "");
    for program in ["./missing", "./not-executable"] {
        let line = format!("ucit run --levels 2^2 --results r.csv -- {program}");
        assert!(directory.expect_error(&line).contains("cannot start"));
        assert_eq!(directory.read_file("r.csv"), "p0,p1,@result\n");
    }
}
