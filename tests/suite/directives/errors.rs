//! Tests the error message for each invalid use of a `configs` directive.

use itertools::Itertools;

use super::support::create_model;

#[test]
fn each_invalid_call_has_a_located_error() {
    let cases = [
        "minimal_forbidden_tuple {os: [], n: 1}",
        "minimal_forbidden_tuple {os: [mac, linx], n: 1}",
        "constraint 'os < 1.5'",
        "options v: [3.8, 3.9]\nconstraint 'v < 3.10'",
        "options v: [1.2.3]\nconstraint 'v > -1.5'",
        "invalid",
        "invalid n: 0",
        "invalid oss: [dos]",
        "invalid n: [1, 2]",
        "weights os: 3",
        "weights oss: {mac: 2}",
        "weights os: {linx: 2}",
        "weights os: {mac: 0}",
        "weights os: {mac: 2}\nweights os: {mac: 3}",
        "aliases os: {mac: [linux]}",
        "aliases os: {mac: darwin}",
        "seed_test os: bsd",
        "seed_test os: [mac]",
        "seed_test os: mac, n: 2\nconstraint 'os = mac -> n = 1'",
        "require 'os = macos'",
        "require 'os = mac and n = 2'\nconstraint 'os = mac -> n = 1'",
        "require 'os = mac and os = linux'",
        "require 'n > 2'",
        "result name: r, cases: {}",
        "result name: r, cases: {a: 'm = 1'}",
        "result name: r, cases: {a: 'r = a'}",
        "result name: os, cases: {a: 'n = 1'}",
        "result r, {a: 'n = 1'}\nresult r, {b: 'n = 2'}",
        "result r, {a: 'n = 1'}\ninvalid r: [b]",
        "load 'absent.pict'",
        "load 'a.pict', format: pcit",
        "load 'a.pict'\noptions k: [3]",
        "load 'a.pict'\ninvalid k: [0]",
        "load 'unknown.pict'",
        "load 'a.pict', package: core",
        "load 'a.data'",
        "load 'a.dot'",
        "load 'm.ucit'",
    ];
    let mut messages = cases.iter().map(|calls| {
        let directory = create_model(&format!("options os: [linux, mac], n: 1..2\n{calls}"));
        directory.write_file("a.pict", "k: 1, 2\n");
        directory.write_file("a.data", "k: 1, 2\n");
        directory.write_file("unknown.pict", "k: 1, 2\n[k] <> 3;\n");
        directory.write_file("a.dot", "digraph { a -> b }\n");
        let message = directory.expect_error("ucit construct m.ucit --fast");
        assert!(message.contains("m.ucit:"), "{message}");
        // The excerpt of a library depends on its line numbers.
        message.lines().take_while(|line| !line.contains("<built-in>")).join("\n") + "\n"
    });
    insta::assert_snapshot!(messages.join("\n"));
}
