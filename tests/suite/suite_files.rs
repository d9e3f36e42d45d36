//! Tests suite files: round trips in every format, and the errors that `verify` reports.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::TestDirectory;

const FORMATS: [&str; 7] = ["csv", "tsv", "json", "github", "yaml", "markdown", "table"];

const BROWSER_MODEL: &str = "\
option(os, (linux; mac)).
option(browser, (chrome; safari)).
option(tls, (on; off)).
option(version, (\"1.10\"; \"2.0\")) :- option(tls, on).
:- option(os, linux), option(browser, safari).
";

const COMPLETE_SUITE: &str = "\
os,browser,tls,version
linux,chrome,on,1.10
linux,chrome,on,2.0
linux,chrome,off,
mac,safari,on,1.10
mac,safari,on,2.0
mac,safari,off,
mac,chrome,off,
";

const SPECIAL_CHARACTER_MODEL: &str = r##"
option("=a", ("=1+1"; "'=1+1"; "@home"; "-O2"; -3; "+x"; "*"; "'*"; ""; "'"; " "; " pad ")).
option("#", ("a,b"; "a;b"; "say \"hi\""; "\"q"; "two\nlines"; "a|b"; "a│b"; "&#124;"; "<b>_x_</b>")).
option("@runs", ("日本語"; "A"; "a"; "3.1"; "3.10"; "back\\slash")).
test(("t, u"; "[v]"; "*"; "a→b")).
{ extra(1, "x, y") }.
entity(E) :- extra(E, _).
## configs.t_tuple $<t: 1>$ ##
"##;

const GRAPH_MODEL: &str = r#"
## graphs.graph $<states: {home: {open: 'my → cart', peek: 'my → cart'}, 'my → cart': [home, done], done: []}, start: home, end: [done]>$ ##
## graphs.inputs $<'my → cart': {items: [1, 2]}>$ ##
## graphs.edges $<t: 2>$ ##
"#;

pub fn run_verify(model: &str, suite: &str) -> Value {
    let scratch = TestDirectory::with_file("m.ucit", model);
    scratch.write_file("s", suite);
    let run = scratch.run_shell("ucit verify m.ucit s --format json");
    assert!(run.status < 2, "{suite}\n{}", run.stderr);
    let findings = run.parse_json();
    assert_eq!(run.status == 0, findings["invalid"] == json!([]) && findings["percent"] == 100.0);
    findings
}

#[test]
fn every_format_round_trips() {
    let all_absent =
        "{ option(a, 1) }. { option(b, 1) }. entity(none) :- not option(a, 1), not option(b, 1).";
    for model in [BROWSER_MODEL, SPECIAL_CHARACTER_MODEL, GRAPH_MODEL, all_absent, "entity(only)."]
    {
        let scratch = TestDirectory::with_file("m.ucit", model);
        let original = scratch.capture_stdout("ucit construct m.ucit --fast --format json");
        for format in FORMATS {
            scratch.capture_stdout(&format!("ucit construct m.ucit --fast --format {format} -o s"));
            scratch.capture_stdout("ucit verify m.ucit s");
            let extended =
                scratch.expect_status(0, "ucit construct m.ucit --fast --extend s --format json");
            let original: Value = serde_json::from_str(&original).unwrap();
            assert_eq!(
                extended.parse_json()["tests"],
                original["tests"],
                "{}",
                scratch.read_file("s")
            );
        }
    }
}

#[test]
fn csv_escapes_formulas_and_markdown_escapes_markup() {
    let scratch = TestDirectory::with_file("m.ucit", SPECIAL_CHARACTER_MODEL);
    let csv = scratch.capture_stdout("ucit construct m.ucit --fast --format csv");
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    let cells =
        reader.records().flat_map(|row| row.unwrap().iter().map(str::to_owned).collect_vec());
    let formula_cells =
        cells.filter(|cell| cell.starts_with(['=', '+', '-', '@'])).unique().sorted();
    assert_eq!(formula_cells.collect_vec(), ["-3", "@atoms", "@runs"]);
    let markdown = scratch.capture_stdout("ucit construct m.ucit --fast --format markdown");
    assert!(markdown.lines().map(|line| line.matches('|').count()).all_equal(), "{markdown}");
    assert!(markdown.contains(r"\<b\>\_x\_\</b\>"), "{markdown}");
}

#[test]
fn id_depends_only_on_test_content() {
    let get_id = |model: &str| {
        let run = TestDirectory::with_file("m.ucit", model)
            .expect_status(0, "ucit construct m.ucit --format json");
        run.parse_json()["tests"][0]["id"].as_str().unwrap().to_owned()
    };
    let first = get_id("option(a, x). option(b, y).");
    assert_eq!(first, get_id("option(b, (z; y)). option(a, x). :- option(b, z)."));
    assert_ne!(first, get_id("option(a, y). option(b, x)."));
    // Users store ids, so the hash must never change.
    assert_eq!(first, "f33f23bd");
}

#[test]
fn file_dialects_parse_identically() {
    let reordered =
        COMPLETE_SUITE.lines().map(|line| line.split(',').collect_vec().iter().rev().join(","));
    let flat = COMPLETE_SUITE.lines().skip(1).map(|line| {
        let cells = ["os", "browser", "tls", "version"].iter().zip(line.split(','));
        let member = |(key, value): (&&str, &str)| match value {
            "" => format!("\"{key}\": null"),
            "1.10" | "2.0" => format!("\"{key}\": {value}"),
            _ => format!("\"{key}\": \"{value}\""),
        };
        format!("{{{}}}", cells.map(member).format(", "))
    });
    for suite in [
        format!("\u{feff}{}", COMPLETE_SUITE.replace('\n', "\r\n")),
        COMPLETE_SUITE.replace('\n', "\r"),
        COMPLETE_SUITE.replace("2.0", "2.00E+00"),
        COMPLETE_SUITE.replace(',', ";").replace("1.10", "1,1").replace("2.0", "2"),
        COMPLETE_SUITE.replace(',', "\t").replace("\t\n", "\n"),
        COMPLETE_SUITE.replace(',', " , ").to_uppercase(),
        format!("Tests for os,,,\n,,,\n# draft\n{}", COMPLETE_SUITE.replace('\n', "\n,,,\n\n")),
        COMPLETE_SUITE.lines().map(|line| format!("\"a, note\",{line},\n")).join(""),
        format!("{COMPLETE_SUITE}os,browser,tls,version\n"),
        { reordered }.join("\n"),
        format!("[{}]", { flat }.join(",\n")),
    ] {
        let findings = run_verify(BROWSER_MODEL, &suite);
        assert_eq!(
            (&findings["tests"], &findings["percent"]),
            (&json!(7), &json!(100.0)),
            "{suite}"
        );
        assert_eq!(findings["invalid"], json!([]), "{suite}");
    }
}

#[test]
fn ambiguous_cell_is_invalid() {
    let model = "option(size, (1; 1000; 25000; \"Zürich\"; \"Max\"; \"MAX\")).";
    let findings = run_verify(model, "size\n25 000\nZu\u{308}rich\nMax\n1.000\nmax\n");
    assert_eq!(findings["entities"]["covered"], 3);
    let reasons = [
        "test 4 is invalid: `1.000` could be `1` or `1000`",
        "test 5 is invalid: `max` could be `Max` or `MAX`",
    ];
    assert_eq!(findings["reasons"], json!(reasons));
}

#[test]
fn invalid_row_reports_its_cause() {
    for (row, reason) in [
        ("linux,safari,off,", "os=linux, browser=safari breaks m.ucit:5"),
        ("mac,chrome,off,2.0", "tls=off, version=2.0 breaks m.ucit:4"),
        ("mac,chrome,on,", "tls=on, no version breaks m.ucit:4"),
        ("mac,chrom,off,", "`chrom` is not a value of browser"),
    ] {
        let findings = run_verify(BROWSER_MODEL, &format!("{COMPLETE_SUITE}{row}\n"));
        assert_eq!(findings["invalid"], json!([8]), "{row}");
        assert_eq!(findings["reasons"], json!([format!("test 8 is invalid: {reason}")]));
    }
    let findings = run_verify(BROWSER_MODEL, &COMPLETE_SUITE.replace("mac,chrome,off,\n", ""));
    assert_eq!(
        (&findings["invalid"], &findings["missing"]),
        (&json!([]), &json!(["os=mac, browser=chrome"]))
    );
}

#[test]
fn invalid_path_reports_its_cause() {
    for (path, edges, reason) in [
        (json!(["home", "done"]), json!([""]), "there is no edge from home to done"),
        (json!(["home", "my → cart", "done"]), Value::Null, "there are several edges from home"),
        (json!(["home", "my → cart", "done"]), json!(["open"]), "3 states but 1 edges"),
        (
            json!(["home", "my → cart", "done"]),
            json!(["shut", ""]),
            "`shut` is not an edge from home",
        ),
        (json!(["home", "my → cart"]), json!(["open"]), "no end state"),
        (json!(["my → cart", "done"]), json!([""]), "cannot start"),
        (json!(["hme"]), json!([]), "`hme` is not a state"),
    ] {
        let test = json!({"options": {"my → cart.items": "1"}, "path": path, "edges": edges});
        let findings = run_verify(GRAPH_MODEL, &json!({"tests": [test]}).to_string());
        assert!(findings["reasons"][0].as_str().unwrap().contains(reason), "{findings}");
    }
}

#[test]
fn row_inputs_must_match_visited_states() {
    let model = "## graphs.graph $<states: {a: [b, c], b: [c], c: []}>$ ##
        ## graphs.inputs $<b: {key: [1, 2]}>$ ##
        ## graphs.states ##";
    let reasons = [
        "test 2 is invalid: its path does not visit b, so b.key must be empty",
        "test 3 is invalid: its path visits b, so b.key needs a value or `*`",
    ];
    let findings = run_verify(model, "Path,b.key\na -> b -> c,*\na -> c,1\na -> b -> c,\n");
    assert_eq!((&findings["reasons"], &findings["percent"]), (&json!(reasons), &json!(100.0)));
}

#[test]
fn partial_row_covers_entities_common_to_all_completions() {
    let count_covered = |row: &str| {
        run_verify(BROWSER_MODEL, &format!("os,browser,tls,version\n{row}\n"))["entities"]["covered"].clone()
    };
    assert_eq!(count_covered("mac,*,*,*"), 0);
    assert_eq!(count_covered("mac,,off,"), 1);
    // `safari` implies `os=mac`, and a version implies `tls=on`.
    assert_eq!(count_covered("*,safari,*,*"), 1);
    assert_eq!(count_covered("*,safari,*,2.0"), 6);
}

#[test]
fn only_scheduled_test_cases_count_as_covered() {
    let system = "option(a, (1; 2)). test((t; u)). test_specific_minimal_forbidden_tuple(u, a, 2).";
    let library = format!("{system}\n## configs.test_tuple $<t: 1>$ ##");
    assert_eq!(run_verify(&library, "a,@runs\n1,\"t, u\"\n2,t\n")["percent"], 100.0);
    assert_eq!(
        run_verify(&library, "a,@runs\n1,u\n2,t\n")["missing"],
        json!(["test_tuple: t, a=1"])
    );
    // The absence of `u` from the list must not imply `a=2`.
    assert_eq!(run_verify(&library, "a,@runs\n*,t\n")["entities"]["covered"], 0);
    assert_eq!(run_verify(&library, "a,@runs\n2,u\n")["invalid"], json!([1]));
    let custom_criterion = format!("{system} entity(T, V) :- test(T), option(a, V).");
    assert_eq!(
        run_verify(&custom_criterion, "a,@runs\n1,t\n2,t\n")["missing"],
        json!(["entity: u, 1"])
    );
    let reasons = &run_verify(&custom_criterion, "a,@runs\n1,u\n2,t\n")["reasons"];
    assert_eq!(reasons, &json!(["test 1 is invalid: it leaves out t, which can run here"]));
}

#[test]
fn an_atom_that_the_model_contradicts_makes_a_test_invalid() {
    let model =
        "option(a, (1; 2)). { p; q }.\n:- p, option(a, 2).\nentity(p) :- p. entity(q) :- q.";
    assert_eq!(run_verify(model, "a,@atoms\n1,\"p, q\"\n")["percent"], 100.0);
    assert_eq!(run_verify(model, "a,@atoms\n1,\n")["entities"]["covered"], 0);
    let reasons = &run_verify(model, "a,@atoms\n2,p\n")["reasons"];
    assert_eq!(reasons, &json!(["test 1 is invalid: a=2, p breaks m.ucit:2"]));
    let shown = "option(a, (1; 2)). big :- option(a, 2). #show big/0.";
    let reasons = &run_verify(shown, "a,@atoms\n1,big\n")["reasons"];
    assert_eq!(reasons, &json!(["test 1 is invalid: no test has a=1 with big"]));
}

#[test]
fn malformed_file_reports_its_cause() {
    let scratch = TestDirectory::with_file("m.ucit", BROWSER_MODEL);
    let messages = [
        "",
        "linux,chrome,off,\n",
        "os,browsr,tls,version\n",
        "os,browser,tls,OS\n",
        "os,browser,tls\nmac,chrome,on,2.0\n",
        "{\"tests\": [\n{\"options\": {\"os\": mac}}]}",
        "{\"format\": 2, \"tests\": []}",
        "{\"rows\": []}",
        "[[1]]",
    ];
    let messages = messages.map(|suite| {
        scratch.write_file("s", suite);
        scratch.expect_error("ucit verify m.ucit s")
    });
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn single_column_suite_round_trips() {
    let scratch = TestDirectory::with_file("g.dot", "digraph { a -> b -> c; a -> c }");
    for format in FORMATS {
        scratch.capture_stdout(&format!(
            "ucit construct g.dot --format {format} -o s && ucit verify g.dot s"
        ));
    }
}

#[test]
fn unclosed_quote_and_edges_without_path_are_errors() {
    let scratch = TestDirectory::with_file("m.ucit", "option(a, (x; y)).");
    scratch.write_file("s.csv", "a,note\nx,\ny,\"5 inch\nz,\n");
    assert!(scratch.expect_error("ucit verify m.ucit s.csv").contains("a quote is not closed"));
    scratch.write_file("s.csv", "a,note\nx,5\" disk\ny,\"two\nlines\"\n");
    scratch.capture_stdout("ucit verify m.ucit s.csv");

    scratch.write_file("g.dot", "digraph { a -> b [label=go] }");
    scratch.write_file("s.csv", "@edges\nstop\n");
    assert!(
        scratch.expect_status(1, "ucit verify g.dot s.csv").stderr.contains("edges but no path")
    );
}

#[test]
fn github_format_rejects_reserved_option_names() {
    let scratch = TestDirectory::with_file("m.ucit", "option(ucit_id, (x; y)).");
    assert!(scratch.expect_error("ucit construct m.ucit --format github").contains("`ucit_id`"));
    scratch.capture_stdout("ucit construct m.ucit -o s.json && ucit verify m.ucit s.json");
}

#[test]
fn suite_passed_as_model_is_reported() {
    let scratch = TestDirectory::with_file("m.ucit", BROWSER_MODEL);
    scratch.write_file("s.csv", COMPLETE_SUITE);
    assert!(scratch.expect_error("ucit verify s.csv m.ucit").contains("s.csv is a suite"));
}

#[test]
fn json_in_code_fence_is_reported() {
    let scratch = TestDirectory::with_file("s", "```json\n[{\"p0\": 0, \"p1\": 1}]\n```\n");
    assert!(scratch.expect_error("ucit verify --levels 2^2 s").contains("if it is JSON"));
}

#[test]
fn header_with_json_prefix_parses_as_header() {
    for name in ["{}", "[]", "[[x", r#"{\"a"#] {
        let scratch = TestDirectory::with_file(
            "m.ucit",
            format!("option(\"{name}\", 1..2). option(b, 1..2)."),
        );
        for format in FORMATS {
            scratch.capture_stdout(&format!("ucit construct m.ucit --format {format} -o suite"));
            scratch.capture_stdout("ucit verify m.ucit suite");
        }
    }
}
