//! Tests the error message for each kind of error in a model.

use crate::support::TestDirectory;

const OPTIONS: &str = "option(os, (linux; mac; \"bsd\")). option(browser, (edge; firefox)).\n";

/// Returns the error message for `prefix` followed by each of `models`. Text after `-->` is passed
/// as command-line arguments.
fn collect_error_messages(prefix: &str, models: &[&str]) -> String {
    let message = |case: &&str| {
        let (model, arguments) = case.split_once(" --> ").unwrap_or((case, ""));
        let scratch = TestDirectory::with_file("m.ucit", format!("{prefix}{model}\n"));
        format!(
            "=== {}\n{}",
            case.replace('\r', "<CR>"),
            scratch.expect_error(&format!("ucit construct m.ucit {arguments}"))
        )
    };
    models.iter().map(message).collect()
}

#[test]
fn syntax_errors_are_located() {
    insta::assert_snapshot!(collect_error_messages(
        "",
        &[
            "p :- q\nq.",
            "p(1",
            "option(python, 3.10).",
            "option(city, zürich).",
            "option(os, (a; b).",
            "p(\"open).",
            "# a comment",
            "%* open",
            "% old line ends\r:- p.",
            "#shwo p/1.",
            "p :- ## t_tuple ## q.",
            "p(\"é\"). q :- p(_),\n  3.",
            "option(os, Linux).",
            "q(1). option(a, 1) :- q(X),\n  X < Y, not q(Z).",
            "#const n = 1. #const n = 2. option(a, 1..n).",
        ]
    ));
}

#[test]
fn unsupported_input_is_rejected() {
    insta::assert_snapshot!(collect_error_messages(
        "",
        &[
            "#minimize { 1 : p }.",
            ":~ p. [1]",
            "#script (python)\nprint('no')\n#end.",
            "p(@f(1)).",
            ":- &sum { 1 } > 2.",
            "#include <incmode>.",
            "#include \"gone.lp\".",
            "p(__ucit_x).",
            "#program other. option(a, 1).",
            "option(a, 1..2). slow :- option(a, 1). #program bsae. :- slow.",
            "option(a, 1). ## t_tuple $<t: 2>$ ## --> -t 3",
            "#const size = 2. option(a, 1..size). --> -c sise=3",
            "#const n = 2. option(a, 1..n). --> -c 'n=1. p'",
        ]
    ));
}

#[test]
fn dropped_values_are_errors() {
    insta::assert_snapshot!(collect_error_messages(
        "",
        &[
            "option(os, (ubuntu-latest; mac)).",
            "option(day, 2022-11-28).",
            "option(size, 4294967296).",
            "option(size, (1; 9..3)).",
            "option(os, linux; mac).",
            "option(os, (linux, mac)).",
            "option(os, (linux; mac;)).",
            "option(os, (linux; \"linux\")).",
            "option(os, a).\noption(\"os\", b).",
            "#const mac = 3. option(os, (linux; mac)).",
            "size(1; big). option(twice, 2 * S) :- size(S).",
            "option(a, 1). optoin(b, 2).",
            "option(a, 1). test(t). tset(u).",
        ]
    ));
}

#[test]
fn dropped_constraints_are_errors() {
    insta::assert_snapshot!(collect_error_messages(
        OPTIONS,
        &[
            ":- option(browsr, edge).",
            ":- option(os, linx).",
            ":- option(os, bsd).",
            ":- option(os, Mac), option(browser, edge).",
            ":- option(os, V), V = (mac; windows).",
            ":- option(os, V), V = 3.",
            ":- option(os, mac-os).",
            "forbidden_tuple(os, mac).",
            ":- optin(os, mac).",
            "slow :- option(os, mac). :- slwo.",
            "broken :- option(os, mac). borken :- option(os, linux). :- broken.",
            "minimal_forbidden_tuple(os, mac, browser, egde).",
            "minimal_forbidden_tuple(os, mac, browser).",
            "minimal_forbiden_tuple(os, mac).",
            "minimal_forbidden_tuple(os, mac) :- option(browser, edge).",
            "test(smoke). test_specific_minimal_forbidden_tuple(smok, os, mac).",
            "## minimal_forbidden_tuple $<{os: mac, browser: egde}>$ ##",
            "## constraint $<'os = mak'>$ ##",
            "## t_tuple $<options: [os, browsr]>$ ##",
            "## t_tuple ## entity(A, B) :- t_tuple(A, B).",
            "## test_tuple ##",
            "state(a; b). { visited(S) } :- state(S). :- visited(c).",
            "state(a). object(x). def(x, a).",
            "state(a). object(x). use(a, y).",
        ]
    ));
}

#[test]
fn invalid_constants_and_strengths_are_errors() {
    insta::assert_snapshot!(collect_error_messages(
        OPTIONS,
        &[
            "#const banned = linx. :- option(os, banned).",
            "#const banned = mac. :- option(os, banned). --> -c banned=linx",
            "#const a = b. #const b = egde. minimal_forbidden_tuple(os, mac, browser, a).",
            "#const n = 2. #const m = n + 1. option(size, 1..n). :- option(size, V), V = m.",
            "#const n = 2. option(size, 1..n). --> -c n=0",
            "size(a, 2; b, 0). option(O, 1..N) :- size(O, N).",
            "#show entity/7. --> -t 3",
            "## t_tuple ## entity(V) :- t_tuple(_, V, _, _, _, _). entity(x). --> -t 3",
        ]
    ));
}

#[test]
fn valid_constants_are_accepted() {
    for (model, columns) in [
        ("#const banned = mac. :- option(os, banned).", "os,browser"),
        ("#const n = 0. option(size, 1..n) :- n > 0.", "os,browser"),
        ("#const n = 0. option(size, 1..n). option(size, none).", "os,browser,size"),
        ("#const n = 0. option(size, 1..2). :- option(size, V), V != n, V > 1.", "os,browser,size"),
    ] {
        let scratch = TestDirectory::with_file("m.ucit", format!("{OPTIONS}{model}"));
        assert_eq!(
            scratch.capture_stdout("ucit construct m.ucit --fast").lines().next(),
            Some(columns)
        );
    }
}

#[test]
fn invalid_helpers_ranges_and_externals_are_errors() {
    insta::assert_snapshot!(collect_error_messages(
        OPTIONS,
        &[
            "bad(os, linx). :- bad(O, V), option(O, V).",
            "bad(browsr, edge). :- bad(O, V), option(O, V).",
            "clash(mac, egde). minimal_forbidden_tuple(os, A, browser, B) :- clash(A, B).",
            "old(mac; bsd). shunned(V) :- old(V). :- shunned(V), option(os, V).",
            "runs(V) :- option(os, V). :- runs(lniux).",
            "test(smoke). slow(smok). blocked_test(T) :- slow(T), option(os, mac).",
            "#const n = 0. option(size, V) :- V = 1..n.",
            "size(a, 2; b, 0). option(O, s(V)) :- size(O, N), V = 1..N, V != 7.",
            "option(size, V) :- V = 9..3, option(os, mac).",
            "#external slow. [true] slow :- option(os, mac). :- slow.",
            "#external slow(1..2). [free]\n#external slow(2). :- slow(1).",
        ]
    ));
}

#[test]
fn valid_tables_ranges_and_externals_are_accepted() {
    for model in [
        "unix(linux; solaris; max). :- option(os, V), unix(V), option(browser, edge).",
        "word(linx). :- word(V), option(os, V). entity(V) :- word(V).",
        "word(linx). :- word(V), option(os, V). #show word/1.",
        "alias(linx, linux). :- alias(_, V), option(os, V), option(browser, edge).",
        "runs(V) :- option(os, V). runs(linx) :- option(os, mac). :- runs(linx).",
        "option(ip, ipv4). old(ipv6). :- old(V), option(ip, V).",
        "#const n = 0. option(os, linus) :- n > 0. bad(linus). :- bad(V), option(os, V).",
        "#const n = 0. option(size, V) :- V = 1..n, n > 0.",
        "option(size, V) :- V = 1..3, W = 2 * V, W < 5.",
        "option(O, V) :- O = (a; b), V = 1..2.",
        "#external slow(1..2). [free] slow(1). :- slow(2).",
        "#external slow. slow :- option(os, mac). :- slow.",
    ] {
        TestDirectory::with_file("m.ucit", format!("{OPTIONS}{model}"))
            .capture_stdout("ucit enumerate m.ucit");
    }
}

#[test]
fn invalid_calls_are_errors() {
    insta::assert_snapshot!(collect_error_messages(
        "",
        &[
            "## configs.t_tupel ##",
            "## other.t_tuple ##",
            "## t_tuple $<opitons: [a]>$ ##",
            "## t_tuple $<t: two>$ ##",
            "## t_tuple $<t: 0>$ ##",
            "## t_tuple $<t = 2>$ ##",
            "## t_tuple $<2, t: 3>$ ##",
            "## t_tuple $<2, [a], 3>$ ##",
            "## t_tuple $<t: 2 ##",
            "## t_tuple",
            "## configs.test ##",
            "## options $<os: [Windows 11]>$ ##",
            "## options $<os: [a], os: [b]>$ ##",
            "## options $<os: linux>$ ##",
        ]
    ));
}

#[test]
fn invalid_templates_are_errors() {
    insta::assert_snapshot!(collect_error_messages(
        "## d ##\n",
        &[
            "## define d ##\np({{ missing }}).\n## end ##",
            "## define d ##\n{% for %}\n## end ##",
            "## define d ##\np({{ 1 }} q).\n## end ##",
            "## define d ##\nentity(X).\n## end ##",
            "## define d ##\nentity :- typo.\n## end ##",
            "## define d ##\n{{ criterion('p', 1) }}\n## end ##",
            "## define d ##\n{{ error('no good', help='try this') }}\n## end ##",
            "## define d ##\n## t_tuple $<t: x>$ ##\n## end ##",
            "## define d ##\n## d ##\n## end ##",
            "## define d ##\n{% include 'm.ucit' %}\n## end ##",
            "## define d ##\n__ucit_p.\n## end ##",
            "## define d $<n: integer>$ ##\n## end ##",
            "## define d ##\np.",
            "## define d ## ## end ##\n## define d ## ## end ##",
        ]
    ));
}

#[test]
fn invalid_files_and_libraries_are_errors() {
    let scratch = TestDirectory::with_file("m/system_model.ucit", "## twin ##");
    scratch.write_file("m/libraries/a.ucit", "## define twin ## ## end ##");
    scratch.write_file("m/libraries/b.ucit", "## define twin ## ## end ##");
    let mut messages = scratch.expect_error("ucit construct m");
    scratch.write_file("m/libraries/b.ucit", "rule.");
    messages += &scratch.expect_error("ucit construct m");
    scratch.write_file("m/test-space.ucit", "testcase.");
    messages += &scratch.expect_error("ucit construct m");
    messages += &scratch.expect_error("ucit construct m/libraries");
    insta::assert_snapshot!(messages);
}

#[test]
fn limit_errors_name_the_exceeded_limit() {
    let template = |body: &str| format!("## define d ##{body}## end ## ## d ##");
    let models = [
        format!("p({}1{}).", "(".repeat(100_000), ")".repeat(100_000)),
        format!("p({}1{}).", "|".repeat(100_000), "|".repeat(100_000)),
        format!("p(1{}).", "+1".repeat(100_000)),
        format!("## options $<a: {}>$ ##", "[".repeat(100_000)),
        template("{% for a in range(99999) %}{% set b = 'ab' * 1000000 %}{% endfor %}"),
        template(&format!("{{% for a in range(99999) %}}{}{{% endfor %}}", " ".repeat(100_000))),
        template("{% for a in range(1000000000000) %}{% endfor %}"),
        template("{{ variables(1000000000000, 'X') }}"),
    ];
    for model in models {
        let error = ucit::Expansion::parse("m.ucit", &model, &Default::default()).err().unwrap();
        assert!(error.to_string().contains("the limit of"), "{}: {error}", &model[..40]);
    }
}

#[test]
fn an_option_without_values_is_an_error() {
    for model in [
        "n(1..3). option(size, V) :- n(V), V > 5.",
        "n(1..3). option(size, V) :- n(N), N > 5, V = 2 * N.",
        "n(1..3). option(size, s(V)) :- n(V), not n(V), option(os, mac).",
        "#defined n/1. option(size, V) :- n(V).",
        "n(size, 1; other, 9). option(O, V) :- n(O, V), V > 5.",
        "name(size; other). n(other, 1). option(O, V) :- name(O), n(O, V).",
        "n(other, 1). option(O, V) :- O = (size; other), n(O, V).",
        "n(mac, 1). option(size, V) :- option(os, S), n(S, V), V > 1.",
        "n(0). option(size, 1..N) :- n(N).",
        "n(1..3). option(size, V) :- V = #count { X : n(X) }, V > 5.",
    ] {
        let message = TestDirectory::with_file("m.ucit", format!("{OPTIONS}{model}"))
            .expect_error("ucit construct m.ucit");
        assert!(message.contains("the option `size` has no value"), "{model}: {message}");
        assert!(message.contains("m.ucit:2:"), "{model}: {message}");
    }
}

#[test]
fn a_condition_may_disable_an_option() {
    for (model, added_columns) in [
        ("n(1..3). option(size, V) :- n(V), V > 2, option(os, mac).", ",size"),
        ("n(1..3). option(size, V) :- n(V), V > 5. option(size, 0).", ",size"),
        ("#const gpu = 0. n(1..3). option(size, V) :- n(V), gpu = 1.", ""),
        ("#defined n/1. option(size, V) :- n(V), n(_).", ""),
        ("n(a, 1; b, 1). on(a). option(O, V) :- n(O, V), on(O).", ",a"),
        ("n(a, 1; b, 1). off(a). option(O, V) :- n(O, V), not off(O).", ",b"),
        ("n(a, 1; b, 0). option(O, V) :- n(O, N), N > 0, V = 1..N.", ",a"),
        ("n(a, 1; b, 0). option(O, 1..N) :- n(O, N), N > 0.", ",a"),
        ("n(1). option(O, V) :- n(V), O = V + 1.", ",2"),
        ("n(1, a). option(s(1..N), V) :- n(N, V).", ",s(1)"),
        ("n(1, a). m(1). option(size, V) :- n(N, V), m(1..N).", ",size"),
    ] {
        let suite = TestDirectory::with_file("m.ucit", format!("{OPTIONS}{model}"))
            .capture_stdout("ucit construct m.ucit --fast");
        assert_eq!(suite.lines().next().unwrap(), format!("os,browser{added_columns}"), "{model}");
    }
}

#[test]
fn mistyped_punctuation_is_an_error() {
    insta::assert_snapshot!(collect_error_messages(
        "",
        &[
            "## options $<db: [pg;lite], ui: [qt，gtk], v: [“1.0”, ‘2.0’]>$ ##",
            "## options $<os: [linux; mac]>$ ##",
            "## options $<os：［東京、大阪］>$ ##",
            "## options $<n: [−1, 2, ..., 9]>$ ##",
            "## options $<os: [(linux, mac)]>$ ##",
            "## options $<os: [linux|mac]>$ ##",
            "## options $<os: [`linux`, `mac`]>$ ##",
        ]
    ));
    let scratch = TestDirectory::with_file("m.ucit", "## options $<os: [linux\u{200b}, mac]>$ ##");
    assert!(scratch.expect_error("ucit construct m.ucit").contains("an invisible character"));
}

#[test]
fn quoted_punctuation_is_part_of_a_value() {
    let model =
        "## options $<v: ['a;b', 'c，d', \"“e”\", '...', '(', 'f|g', l’été, h(1), 1–2]>$ ##";
    assert_eq!(
        TestDirectory::with_file("m.ucit", model).capture_stdout("ucit enumerate m.ucit --count"),
        "9\n"
    );
}
