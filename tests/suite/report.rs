//! Tests the HTML report, the templates of `ucit new`, and the library search path.

use itertools::Itertools;

use crate::support::{TestDirectory, get_repository_root};

fn render_report(model: &str, suite: &str) -> String {
    let scratch = TestDirectory::with_file("m.ucit", model);
    scratch.write_file("s.csv", suite);
    scratch.capture_stdout("ucit report m.ucit s.csv -o page.html");
    scratch.read_file("page.html")
}

#[test]
fn report_shows_covered_missing_and_untestable_entities() {
    let model = "option((a; b; c), (1; 2)).\n:- option(a, 2), option(b, 2).\n";
    let page = render_report(model, "a,b,c\n1,1,1\n2,2,1\n1,1,2\n2,*,*\n");
    let gains = page.split("<td class=\"note\">+").skip(1).map(|rest| &rest[..1]).collect_vec();
    assert_eq!(gains, ["3", "2", "1"]);
    for expected in [
        "covered: 6 of 11",
        "test 2 is invalid: a=2, b=2 breaks m.ucit:2",
        "title=\"a=1, b=1: in 2 tests\"",
        "title=\"a=1, b=2: in no test\"",
        "title=\"a=2, b=2: impossible\"",
        "<span>m.ucit:2</span><code>:- option(a, 2), option(b, 2).</code>",
    ] {
        assert!(page.contains(expected), "{expected} is not in\n{page}");
    }
}

#[test]
fn report_is_self_contained_and_escapes_html() {
    let model = r#"
## graphs.graph $<states: {'<img src=x>': {'</script><b>': '" onclick="x'}, '" onclick="x': []}>$ ##
## graphs.inputs $<'<img src=x>': {'<u>': ['<s>', '&amp;']}>$ ##
## graphs.edges $<t: 1>$ ##
"#;
    let page = render_report(
        model,
        &TestDirectory::with_file("m.ucit", model).capture_stdout("ucit construct m.ucit"),
    );
    assert!(page.contains("&lt;img src=x&gt;") && page.contains("data-walk=\"0 0\""), "{page}");
    assert_eq!(page.matches("</script>").count(), 1);
    for markup in ["<img", "<b>", "<u>", "<s>", "\" onclick", "href=", "http:", "https:", "@import"]
    {
        assert!(!page.contains(markup), "{markup} is in\n{page}");
    }
}

#[test]
fn every_starter_model_yields_a_complete_suite_and_a_report() {
    let scratch = TestDirectory::new();
    let help = scratch.capture_stdout("ucit new --help");
    let kinds = help.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split(':').next());
    let kinds = kinds.sorted().collect_vec();
    let directories = std::fs::read_dir(get_repository_root().join("starters")).unwrap();
    assert_eq!(kinds, directories.map(|entry| entry.unwrap().file_name()).sorted().collect_vec());
    for kind in kinds {
        scratch.capture_stdout(&format!(
            "ucit new {kind} {kind} && ucit construct {kind} --fast -o s.json"
        ));
        scratch.capture_stdout(&format!("ucit verify {kind} s.json && ucit report {kind} s.json"));
        assert!(
            scratch.expect_error(&format!("ucit new {kind} {kind}")).contains("exists already")
        );
    }
}

#[test]
fn library_path_is_read_from_flag_and_environment() {
    let library = "% Covers nothing but `word`.\n## define only $<word: term>$ ##\nentity({{ word }}, size).\n## end ##\n";
    let scratch = TestDirectory::with_file("mine/own.ucit", library);
    scratch.write_file("m.ucit", "#const size = 1.\n## only $<word: hello>$ ##");
    assert_eq!(scratch.capture_stdout("ucit enumerate m.ucit -L mine"), "entity(hello,1)\n");
    assert_eq!(
        scratch.capture_stdout("UCIT_PATH=gone::mine ucit enumerate m.ucit -c size=7"),
        "entity(hello,7)\n"
    );
    assert!(
        scratch
            .capture_stdout("UCIT_PATH=mine ucit libraries")
            .contains("only  Covers nothing but `word`.")
    );
    assert!(
        scratch
            .capture_stdout("ucit libraries only -L mine")
            .starts_with("## own.only $<word: term>$ ##")
    );
    scratch.expect_error("ucit enumerate m.ucit");
}
