//! Fuzz targets. Each passes its input to one parser, then builds the problem or renders the error.

use std::fs;

use miette::Severity;
use tempfile::TempDir;

use super::diagnostic::ColorMode;
use super::levels::Levels;
use crate::analysis::explain::ExplainQuery;
use crate::analysis::validation;
use crate::api::model::{Expansion, Model, Options};
use crate::base::budget::run_unsupervised;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::source::Source;
use crate::frontend::{expand, expr, syntax};

const OPTION_MODEL: &str = r#"option(os, (linux; "Windows 11"; "é,=")). option(n, -1..2). option(tls, (on; off)).
    option(log, (1; 1000; "3.10")) :- option(tls, on). :- option(os, linux), option(n, 2).
    test(t; u). test_specific_minimal_forbidden_tuple(t, n, 0)."#;
const GRAPH_MODEL: &str = r#"state(a; b; "c d"). start_state(a). end_state("c d"). option(b, x, (1; 2)).
    edge(a, b, go; a, b, run; b, a, back; b, "c d", "").  ## graphs.graphs.edges $<t: 2>$ ##"#;
const DECISION_MODEL: &str =
    "## decision_system $<'d.json'>$ ## ## decision_coverage $<1, mcdc>$ ##";
const PREPROCESSOR_MODEL: &str = "## preprocessor $<files: [a.c, a.h], opaque: true>$ ##
    ## decision_coverage $<1, mcdc>$ ##";

/// Returns whether `target` accepts `text`. A panic or a long run time is a bug.
///
/// For a target that reads two files, a form feed separates them in `text`.
pub fn run_fuzz_target(target: &str, text: &str) -> bool {
    let (first, second) = text.split_once('\u{c}').unwrap_or((text, ""));
    let limits = Limits::from_environment().expect("the limit variables are valid");
    let result = run_unsupervised(&limits, || match target {
        "syntax" => syntax::parse_model(&Source::new("m.ucit", text)).map(drop),
        "model" => load_model(&[("m.ucit", text)]).map(drop),
        "library" => fuzz_library(first, second),
        "expression" => fuzz_expression(text),
        "levels" => text.parse::<Levels>().map(drop),
        "query" => try_each_model(|model| ExplainQuery::parse(text, model.to_view()).map(drop)),
        "suite" => try_each_model(|model| fuzz_suite(model, text)),
        "casa" => load_imported_model(&[("m.model", first), ("m.constraints", second)]),
        "uvl" => load_imported_model(&[("m.uvl", first), ("part.uvl", second)]),
        "pict" | "acts" | "ctw" | "cnf" | "xml" | "dot" | "json" | "yml" => {
            load_imported_model(&[(&format!("m.{target}"), text)])
        }
        "cargo" => load_imported_model(&[("Cargo.toml", first), ("build.rs", second)]),
        "decisions" => load_imported_model(&[("m.ucit", DECISION_MODEL), ("d.json", text)]),
        "preprocessor" => {
            load_imported_model(&[("m.ucit", PREPROCESSOR_MODEL), ("a.c", first), ("a.h", second)])
        }
        _ => panic!("there is no target `{target}`"),
    });
    result.map_err(|error| render_error(&error)).is_ok()
}

fn render_error(error: &Error) -> String {
    error.render(Severity::Error, ColorMode::Plain)
}

fn write_temporary_files(files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir().expect("the directory can be created");
    for (name, text) in files {
        fs::write(directory.path().join(name), text).expect("a file can be written");
    }
    directory
}

/// Loads the model from `files`, whose first entry is the model file.
fn load_model(files: &[(&str, &str)]) -> Result<Model> {
    Model::load(write_temporary_files(files).path().join(files[0].0), &Options::default())
}

/// Loads files that contain no ASP, and asserts that no error is located in generated ASP.
fn load_imported_model(files: &[(&str, &str)]) -> Result<()> {
    load_model(files).map(drop).inspect_err(|error| {
        let is_generated =
            error.iter_spans().any(|span| span.source.name.starts_with("<generated"));
        assert!(!is_generated, "{}", render_error(error));
    })
}

fn fuzz_library(definitions: &str, model: &str) -> Result<()> {
    let directory = write_temporary_files(&[("own.ucit", definitions)]);
    let library_folders = vec![directory.path().to_owned()];
    expand::format_listing(&expand::list_directives(directory.path(), &library_folders)?);
    Expansion::parse("m.ucit", model, &Options { library_folders, ..Options::default() }).map(drop)
}

fn fuzz_expression(text: &str) -> Result<()> {
    let source = Source::new("expression", text);
    expr::parse_expr(&source.text, &source.create_span(0..source.text.len()))?;
    let quoted = text.replace('\\', "\\\\").replace('\'', "\\'");
    load_imported_model(&[("m.ucit", &format!("{OPTION_MODEL} ## constraint $<'{quoted}'>$ ##"))])
}

fn fuzz_suite(model: &Model, text: &str) -> Result<()> {
    let (audit, _) = validation::collect_countable_tests(model, &Source::new("suite", text), 2)?;
    audit.invalid.first().map_or(Ok(()), |row| Err(row.build_error(&mut model.create_explainer())?))
}

/// Succeeds if `read` succeeds on the option model or on the graph model.
fn try_each_model(read: impl Fn(&Model) -> Result<()>) -> Result<()> {
    thread_local! {
        static MODELS: [Model; 2] =
            [OPTION_MODEL, GRAPH_MODEL].map(|text| load_model(&[("m.ucit", text)]).expect("the model is valid"));
    }
    MODELS.with(|[table, graph]| {
        read(table).map_err(|error| render_error(&error)).or_else(|_| read(graph))
    })
}

#[test]
fn every_target_accepts_valid_input_and_rejects_invalid_input() {
    let graphwalker_model = r#"{"models": [{"startElementId": "a", "vertices": [{"id": "a"}, {"id": "b"}],
        "edges": [{"id": "e", "sourceVertexId": "a", "targetVertexId": "b"}]}]}"#;
    for (target, text) in [
        ("syntax", OPTION_MODEL),
        ("model", GRAPH_MODEL),
        ("library", "## define o $<n: int>$ ## option(o, 1..{{ n }}). ## end ##\u{c}## o $<2>$ ##"),
        ("expression", "os = linux -> n + 1 < 2"),
        ("levels", "3^4 2"),
        ("query", "os=linux, n=1"),
        ("suite", "os,n,tls,log\nlinux,1,off,"),
        ("casa", "2 2 2 2\u{c}1 2 - 0 - 2"),
        ("pict", "A: 1, 2\nB: x, y\nIF [A] = 1 THEN [B] = \"x\";"),
        ("acts", "[Parameter]\na (int): 1, 2\nb: x, y"),
        ("ctw", "Model m Parameters: a: Boolean b: [1..2]"),
        ("cnf", "p cnf 2 1\n1 -2 0"),
        ("uvl", "imports\n part\nfeatures\n a\n  or\n   part.b\u{c}features\n b"),
        ("xml", "<featureModel><struct><feature name='a'/></struct></featureModel>"),
        (
            "cargo",
            "[package]\nname = 'p'\n[features]\na = []\u{c}#[cfg(feature = \"a\")] compile_error!();",
        ),
        ("yml", "a: [1, {b: &c x}]\ninclude: [{a: 2, d: *c}]"),
        ("dot", "digraph { a -> b }"),
        ("json", graphwalker_model),
        ("decisions", r#"{"variables": ["a", "b"], "decisions": [{"decision": "a and b"}]}"#),
        ("preprocessor", "#include \"a.h\"\n\u{c}#if A > 1\n#endif\n"),
    ] {
        assert!(run_fuzz_target(target, text), "{target}");
        assert!(!run_fuzz_target(target, "#endif ("), "{target}");
    }
}
