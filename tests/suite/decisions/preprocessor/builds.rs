//! Tests platforms, file selection, default values and undecided blocks.

use itertools::Itertools;

use super::{get_header, list_blocks, write_sources};
use crate::support::TestDirectory;

const PLATFORM_CODE: &str = "#ifdef _WIN32\n#ifdef USE_IOCP\n#endif\n#elif __GNUC__ >= 12\n#endif\n#ifdef TLS\n#if 0\n#endif\n#endif\n";

#[test]
fn a_dump_fixes_the_platform_macros() {
    let scratch = write_sources(PLATFORM_CODE, ", platform: 'host.h'");
    scratch.write_file("host.h", "#define __GNUC__ 12\n");
    assert_eq!(scratch.capture_stdout("ucit construct m.ucit"), "TLS\ntrue\n");
    assert_eq!(list_blocks(&scratch, "--untestable"), [1, 2, 7].into());
    let explanation = scratch.capture_stdout("ucit explain m.ucit");
    let expected = "each of these 2 entities is untestable: only another platform compiles it";
    assert!(explanation.contains(expected), "{explanation}");
}

#[test]
fn multiple_dumps_declare_a_platform_option() {
    let scratch = write_sources(PLATFORM_CODE, ", platform: ['linux.h', 'windows.h']");
    scratch.write_file("linux.h", "#define __GNUC__ 12\n");
    scratch.write_file("windows.h", "#define _WIN32 1\n");
    assert_eq!(get_header(&scratch), "platform,USE_IOCP,TLS");
    assert_eq!(list_blocks(&scratch, "--untestable"), [7].into());
}

#[test]
fn a_header_macro_is_defined_after_its_include_and_a_missing_header_is_avoided() {
    let code = "#ifdef INT_MAX\n#endif\n#include <limits.h>\n#if INT_MAX > 32767\n#endif\n\
        #ifdef GUI\n#include <gui.h>\n#endif\n#ifdef TLS\n#endif\n";
    let scratch = write_sources(code, ", platform: 'host.h'");
    let dump = "#pragma ucit compiler \"cc\"\n#define __INT_MAX__ 0x7fffffff\n\
        #pragma ucit missing \"gui.h\"\n#pragma ucit header \"limits.h\"\n#define INT_MAX __INT_MAX__\n";
    scratch.write_file("host.h", dump);
    assert_eq!(list_blocks(&scratch, "--untestable"), [1, 6].into());
}

#[test]
fn a_flag_macro_is_undefined_unless_a_block_requires_it() {
    let code = "#ifdef A\n#else\n#endif\n#ifdef B\n#endif\n#ifndef C\n#endif\n#if defined(D) || !defined(E)\n#endif\n#if LEVEL < 3\n#endif\n";
    for flags in ["", "--fast"] {
        let suite =
            write_sources(code, "").capture_stdout(&format!("ucit construct m.ucit {flags}"));
        let rows = suite.lines().skip(1).collect_vec();
        assert_eq!((rows.len(), suite.matches("true").count()), (2, 2), "{suite}");
        assert!(rows.iter().all(|row| row.ends_with("false,false,false,undefined")), "{suite}");
    }
}

#[test]
fn a_macro_that_requires_a_value_is_not_a_boolean_option() {
    let code = "#ifdef USER_H\n#include USER_H\n#endif\n#ifdef WORD\ntypedef WORD word;\n#endif\n#ifdef TLS\n#endif\n#ifdef EXTRA\n#endif\n";
    let scratch = write_sources(code, "");
    assert_eq!(get_header(&scratch), "TLS,EXTRA");
    assert!(scratch.capture_stdout("ucit explain m.ucit").contains("typedef WORD word;"));
    let arguments =
        r#", macros: {USER_H: [undefined, '"user.inc"'], WORD: long, EXTRA: undefined}"#;
    let scratch = write_sources(code, arguments);
    scratch.write_file("src/user.inc", "#define EXTRA\n");
    assert_eq!(list_blocks(&scratch, ""), [1, 4, 7, 9].into());
}

#[test]
fn only_the_macros_in_vary_are_options() {
    let code = "#ifdef USE_A\n#endif\n#if USE_B > 1\n#endif\n#if OTHER == 3\n#else\n#endif\n";
    let scratch = write_sources(code, ", vary: ['USE_*']");
    assert_eq!(get_header(&scratch), "USE_A,USE_B");
    assert_eq!(list_blocks(&scratch, "--untestable"), [5].into());
    assert!(scratch.capture_stdout("ucit explain m.ucit").contains("vary: ['USE_*']"));
}

#[test]
fn files_accepts_globs_and_exclusions() {
    let scratch = write_sources("#include \"../common.h\"\n#if A > LIMIT\n#endif\n", "");
    scratch.write_file("common.h", "#if 1\n#define LIMIT 3\n#endif\n");
    for (path, name) in [("src/b.c", "B"), ("src/deep/c.c", "C"), ("src/deep/c_test.c", "D")] {
        scratch.write_file(path, format!("#ifdef {name}\n#endif\n"));
    }
    for (patterns, expected_header) in [
        ("'src/*.c'", "A,B"),
        ("'src/**/?.c', '!src/b.c'", "A,C"),
        ("src, '!**/*_test.c'", "A,B,C"),
        ("src, '!src/deep'", "A,B"),
    ] {
        let coverage = "## decision_coverage $<t: 1, kind: block>$ ##";
        scratch.write_file(
            "m.ucit",
            format!("## preprocessor $<files: [{patterns}]>$ ##\n{coverage}"),
        );
        assert_eq!(get_header(&scratch), expected_header);
        assert_eq!(list_blocks(&scratch, ""), (1..=2).collect());
    }
    scratch.write_file("m.ucit", "## preprocessor $<files: [src, '!test']>$ ##");
    assert!(scratch.expect_error("ucit construct m.ucit").contains("`!test` matches no file"));
}

#[test]
fn a_condition_that_cannot_be_modelled_leaves_its_blocks_undecided() {
    let code = "#if CHECK(1, 2)\n#define CHECKED\n#if 0\n#endif\n#else\n#endif\n#ifndef CHECKED\n#endif\n#if defined(A) || (B & 4)\n#endif\n";
    let scratch = write_sources(code, "");
    let run = scratch.expect_status(1, "ucit construct m.ucit");
    assert!(run.stderr.contains("1 of 1 covered"), "{}", run.stderr);
    assert!(run.stderr.contains("1 untestable, 3 undecided"), "{}", run.stderr);
    assert!(run.stderr.contains(r#"block("src/a.c:7")"#), "{}", run.stderr);
    assert_eq!(list_blocks(&scratch, ""), [9].into());
}

#[test]
fn explain_names_each_undecided_block_and_its_cause() {
    let code = "#if CHECK(1)\n#define CHECKED\n#else\n#endif\n#ifdef CHECKED\n#endif\n#if B & 4\n#ifdef A\n#endif\n#endif\n#ifdef A\n#endif\n";
    let run = write_sources(code, "").expect_status(1, "ucit explain m.ucit");
    let output = run.stdout.replace('│', " ").split_whitespace().join(" ");
    for expected in [
        "src/a.c:1 cannot be modelled: the files do not define the function-like macro `CHECK`",
        "src/a.c:5 cannot be modelled: `CHECKED` is defined or undefined in an undecided block",
        "src/a.c:7 cannot be modelled: `B` is not just compared with a constant",
        r#"block("src/a.c:3")"#,
        r#"block("src/a.c:8")"#,
    ] {
        assert!(output.contains(expected), "{output}");
    }
    assert!(run.stderr.ends_with("5 undecided entities, 3 causes\n"), "{}", run.stderr);
}

#[test]
fn an_unused_header_is_undecided_only_if_an_unresolved_include_may_name_it() {
    let scratch = write_sources("#include <api.h>\n#ifdef A\n#endif\n", "");
    scratch.write_file("src/unused.h", "#ifdef B\n#endif\n");
    assert_eq!(scratch.capture_stdout("ucit construct m.ucit --format defines"), "-DA\n");
    assert!(scratch.capture_stdout("ucit explain m.ucit").contains("no source file includes"));
    scratch.write_file("src/deep/api.h", "#ifdef C\n#endif\n");
    let run = scratch.expect_status(1, "ucit explain m.ucit");
    assert!(run.stdout.contains("src/a.c:1 was not resolved"), "{}", run.stdout);
}

#[test]
fn compiler_queries_are_evaluated_from_the_dump() {
    let code = "#define HAS(x) __has_attribute(x)\n#if HAS(noreturn)\n#endif\n\
        #if __has_builtin(__builtin_no_such_function)\n#else\n#endif\n";
    let scratch = write_sources(code, ", platform: 'src/host.h'");
    scratch.capture_stdout("ucit new preprocessor src");
    assert_eq!(list_blocks(&scratch, ""), [2, 5].into());
    assert_eq!(list_blocks(&scratch, "--untestable"), [4].into());
}

#[test]
fn defines_gives_one_line_of_shell_words_per_build() {
    let code =
        "#if defined(TLS) && LEVEL == 2 && defined(NAME) && WIDTH\n#endif\n#ifndef OFF\n#endif\n";
    let scratch = write_sources(code, r#", macros: {NAME: [undefined, '"a b"'], WIDTH: 8}"#);
    let flags = scratch.capture_stdout("ucit construct m.ucit --format defines");
    assert_eq!(flags, "'-DNAME=\"a b\"' -DTLS -DLEVEL=2 -DWIDTH=8\n");
    let scratch = write_sources("#if CHECK(1)\n#endif\n", ", opaque: true");
    assert!(
        scratch.expect_error("ucit construct m.ucit --format defines").contains("not a macro name")
    );
}

#[test]
fn the_starter_describes_the_host_and_its_builds_pass_the_preprocessor() {
    let code = "#include <limits.h>\n#if INT_MAX > 127 && defined(__STDC__) && defined(WIDE)\nwide\n#endif\n\
        #ifdef GUI\n#include <no_such_header.h>\n#endif\n";
    let scratch = TestDirectory::with_file("project/main.c", code);
    scratch.capture_stdout("ucit new preprocessor project");
    assert!(!scratch.resolve_path("project/sample.c").exists());
    assert_eq!(scratch.capture_stdout("ucit construct project --format defines"), "-DWIDE\n");
    assert!(scratch.capture_stdout("cc -E -P -DWIDE project/main.c").contains("wide"));

    let run = scratch.expect_status(0, "CC=no-such-compiler ucit new preprocessor other");
    assert!(run.stderr.contains("cannot run the C compiler `no-such-compiler`"), "{}", run.stderr);
    let error = scratch.expect_error("CC=no-such-compiler ucit new preprocessor other");
    assert!(error.contains("cannot run the C compiler"), "{error}");
    assert_eq!(scratch.run_shell("ucit construct other").status, 0);
}

#[test]
fn no_build_compiles_a_keyword_that_the_platform_lacks() {
    let code = "#ifdef DLL\n#define EXPORT __declspec(dllexport)\n#else\n#define EXPORT\n#endif\n\
        #define API EXPORT\nAPI int f(void);\n#ifdef CALLS\n#define UNUSED __stdcall\n#endif\n\
        #ifdef WIDE\n__int64 x;\n#endif\n";
    let scratch = write_sources(code, ", platform: 'host.h'");
    let keywords = ["__declspec", "__stdcall", "__int64"];
    let pragmas = keywords.map(|keyword| format!("#pragma ucit unsupported \"{keyword}\"\n"));
    scratch.write_file("host.h", format!("#define __STDC__ 1\n{}", pragmas.concat()));
    assert_eq!(list_blocks(&scratch, "--untestable"), [1, 11].into());
    assert!(scratch.capture_stdout("ucit explain m.ucit").contains("API int f(void);"));
}
