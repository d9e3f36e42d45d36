//! Tests how the `preprocessor` directive converts C sources to options, blocks and builds.

mod builds;
mod random_nests;

use std::collections::BTreeSet;

use crate::support::TestDirectory;

/// Writes `code` to `src/a.c`, and a model that passes the further `arguments` to `preprocessor`.
fn write_sources(code: &str, arguments: &str) -> TestDirectory {
    let scratch = TestDirectory::with_file("src/a.c", code);
    let coverage = "## decision_coverage $<t: 1, kind: block>$ ##";
    scratch.write_file(
        "m.ucit",
        format!("## preprocessor $<files: [src]{arguments}>$ ##\n\n{coverage}"),
    );
    scratch
}

/// Returns the line numbers of the blocks that `ucit enumerate` lists with `flag`.
fn list_blocks(scratch: &TestDirectory, flag: &str) -> BTreeSet<usize> {
    let run = scratch.run_shell(&format!("ucit enumerate m.ucit {flag}"));
    assert!(run.status < 2, "{}", run.stderr);
    let parse_line_number =
        |entity: &str| entity.trim_end_matches(['"', ')']).rsplit(':').next().unwrap().parse();
    run.stdout.lines().map(|entity| parse_line_number(entity).unwrap()).collect()
}

fn get_header(scratch: &TestDirectory) -> String {
    scratch.capture_stdout("ucit construct m.ucit --fast").lines().next().unwrap().to_owned()
}

#[test]
fn an_unterminated_literal_ends_with_its_line() {
    let code = "#if 0\nit's /* not a comment\n\"nor /* this\n#endif\n#if A\n#endif\n";
    assert_eq!(list_blocks(&write_sources(code, ""), ""), [5].into());
}

#[test]
fn unsigned_type_propagates_through_macro_expansion() {
    let build_code = |one| {
        format!("#define ONE {one}\n#define SIZE (ONE)\n#if -1 < SIZE\n#endif\n#if A\n#endif\n")
    };
    assert_eq!(list_blocks(&write_sources(&build_code("1"), ""), ""), [3, 5].into());
    assert_eq!(list_blocks(&write_sources(&build_code("1U"), ""), ""), [5].into());
}

#[test]
fn directive_scanning_handles_comments_strings_and_line_continuations() {
    let code = "/*\n#if HIDDEN\n*/ char *s = \"/*\", q = '\"'; // it's \\\n#if CONTINUED\nauto r = R\"x(\n#if RAW\n)x\"; int n = 1'000;\n  #  if defined A && /* why\n */ \\\n !defined(B) // \u{e9}\n#elifdef B\n#endif\n#if 0\ndon't\n#if F(x)\n#endif\n#endif\n";
    for code in [code.to_owned(), code.replace('\n', "\r\n")] {
        let scratch = write_sources(&code, "");
        assert_eq!(get_header(&scratch), "A,B");
        assert_eq!(list_blocks(&scratch, ""), [8, 11].into());
        assert_eq!(list_blocks(&scratch, "--untestable"), [13, 15].into());
    }
}

#[test]
fn includes_are_resolved_and_include_guards_are_not_options() {
    let code = "#ifdef FAST\n#include \"b.h\"\n#endif\n#include <b.h>\n#if MODE == SLOW && defined(FAST)\n#endif\n#ifndef B_H\n#endif\n";
    let included = "// b\n#ifndef B_H\n#define B_H\n#include \"b.h\"\n#define SLOW (1 << 2)\n#undef MODE\n#ifdef FAST\n#define MODE 0x1\n#else\n#define MODE SLOW\n#endif\n#endif\n";
    let scratch = write_sources(code, "");
    scratch.write_file("src/b.h", included);
    assert_eq!(get_header(&scratch), "FAST");
    assert_eq!(list_blocks(&scratch, "--untestable"), [5, 7].into());
}

#[test]
fn macros_and_opaque_arguments_model_unknown_conditions() {
    let code = "#if (FLAGS & 4) && VERSION * 100 > 250\n#endif\n#if FLAGS & 8\n#endif\n#if __has_include(<x.h>)\n#endif\n";
    let scratch =
        write_sources(code, ", macros: {FLAGS: [undefined, 0x4], VERSION: 3}, opaque: true");
    assert_eq!(
        scratch.capture_stdout("ucit construct m.ucit"),
        "FLAGS,__has_include(<x.h>)\n0x4,true\n"
    );
    assert_eq!(list_blocks(&scratch, "--untestable"), [3].into());
}

#[test]
fn invalid_c_sources_report_located_errors() {
    let cases = [
        ("#if A\n#endif\n#endif\n", ""),
        ("#if A\n#ifdef B\n#endif\n", ""),
        ("#if A\n#else\n#elif B\n#endif\n", ""),
        ("#ifdef\n#endif\n", ""),
        ("#ifdef _WIN32\n#endif\n", ""),
        ("#if ULONG_MAX > 1\n#endif\n", ""),
        ("#if A\n#endif\n", ", macros: {A: undefind}"),
        ("#if LEVEL\n#endif\n", ", macros: {LEVLE: [1, 2]}"),
        ("#include \"a.c\"\n", ""),
    ];
    insta::assert_snapshot!(
        cases
            .map(|(code, arguments)| write_sources(code, arguments)
                .expect_error("ucit construct m.ucit"))
            .join("")
    );
}

#[test]
fn constant_conditions_follow_c_semantics() {
    let prelude = "#define SUM 1 + 2\n#define EITHER 1 || 0\n#define EMPTY\n#define TWICE(x) (2 * (x))\n\
        #define FIELD(name) LIMIT_##name\n#define LIMIT_MAX 7\n#define BIG (0x7fffffffffffffffL * 2UL + 1UL)\n";
    let conditions = [
        r"'a' == 97 && '\n' == 10 && '\0' == 0 && L'\x41' == 65",
        "(0 ? 1 : 2) == 2 && (1 ? -1 : 0u) > 0",
        "SUM * 3 == 7",
        "EITHER && 0",
        "EMPTY - 1 == -1",
        "TWICE(TWICE(SUM)) == 12 && FIELD(MAX) == 7",
        "BIG == 0xffffffffffffffff && (BIG >> 63) == 1 && BIG + 1 == 0 && -1 > 0u",
        "-1 >> 70 == -1 && -7 / 2 == -3 && ~0u > 1 && 3 > 2 > 0",
        "1 || 1 / 0",
        "!true && !false",
    ];
    let nests = conditions.map(|condition| format!("#if {condition}\n#else\n#endif\n")).concat();
    let scratch = write_sources(&format!("{prelude}{nests}#ifdef A\n#endif\n"), "");
    let else_lines = (0..conditions.len()).map(|index| 9 + 3 * index).collect();
    assert_eq!(list_blocks(&scratch, "--untestable"), else_lines);
    assert_eq!(get_header(&scratch), "A");
}

#[test]
fn true_is_one_in_cpp_and_after_stdbool() {
    let nest = "#if true\n#else\n#endif\n#ifdef A\n#endif\n";
    let scratch = write_sources(&format!("#include <stdbool.h>\n{nest}"), "");
    assert_eq!(list_blocks(&scratch, "--untestable"), [3].into());
    scratch.write_file("src/a.c", "");
    scratch.write_file("src/b.cpp", nest);
    assert_eq!(list_blocks(&scratch, "--untestable"), [2].into());
}

#[test]
fn a_header_that_sets_a_default_is_not_an_include_guard() {
    for content in ["", "int quiet;\n", "#include <assert.h>\n"] {
        let scratch = write_sources("#ifdef QUIET\n#else\n#endif\n", "");
        scratch.write_file("src/b.c", "#include \"quiet.h\"\n");
        scratch
            .write_file("src/quiet.h", format!("#ifndef QUIET\n#define QUIET\n{content}#endif\n"));
        assert_eq!(list_blocks(&scratch, "--untestable"), [].into(), "{content}");
    }
}

#[test]
fn pop_macro_restores_the_definition_that_push_macro_saved() {
    let code = "#define M 1\n#ifdef SAVE\n#pragma push_macro(\"M\")\n#endif\n#undef M\n#define M 2\n\
        #pragma pop_macro(\"M\")\n#if M == 1 && defined(SAVE)\n#elif M == 2 && !defined(SAVE)\n#else\n#endif\n";
    assert_eq!(list_blocks(&write_sources(code, ""), "--untestable"), [10].into());
}

#[test]
fn a_line_splice_may_split_any_token() {
    let code = "#if\\\ndef WI\\\r\nDE\n#endif\n/\\\n* comment\n#if HIDDEN\n*\\\n/\n%:if N =\\\n= 1\\\n2\n#endif\n";
    let scratch = write_sources(code, "");
    assert_eq!(scratch.capture_stdout("ucit construct m.ucit"), "WIDE,N\ntrue,12\n");
    assert_eq!(list_blocks(&scratch, ""), [1, 10].into());
}

#[test]
fn a_macro_gets_negative_and_64_bit_values_where_a_block_needs_them() {
    let code = "#if X < 0\n#if X > 5u\n#endif\n#endif\n#if Y == 0xffffffffffffffff\n#endif\n#if Z - 1 == 4294967295\n#endif\n";
    let suite = write_sources(code, "").capture_stdout("ucit construct m.ucit --format json");
    for cell in [r#""X": "-1""#, r#""Y": "18446744073709551615U""#, r#""Z": "4294967296""#] {
        assert!(suite.contains(cell), "{suite}");
    }
}

#[test]
fn a_header_that_only_a_dead_block_includes_is_not_covered() {
    let scratch = write_sources("#if 0\n#include \"b.h\"\n#endif\n#ifdef A\n#endif\n", "");
    scratch.write_file("src/b.h", "\n#ifdef B\n#endif\n");
    assert_eq!(list_blocks(&scratch, "--untestable"), [1, 2].into());
}
