//! Tests of the Rust API, and of its agreement with the command line.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use itertools::Itertools;
use ucit::{
    ColorMode, DirectiveCatalog, Effort, Expansion, Explanation, Model, ModelBuilder, ModelFormat,
    Monitor, Options, Place, Progress, Settings, Severity, Starter, Suite, SuiteFile, SuiteFormat,
    Testability, VerifyOptions,
};

use crate::support::TestDirectory;

const BROWSERS: &str = "option(os, (linux; mac)). option(browser, (firefox; safari)).
    option(tls, (v12; v13)) :- option(os, mac).
    :- option(browser, safari), not option(os, mac).";

#[test]
fn output_equals_that_of_the_command_line() {
    let models = [
        ("m.ucit", BROWSERS),
        ("m.pict", "A: x | y (9), z\nB: 1, 2, 3\nC: 1, 2"),
        ("m.txt", "[Parameter]\nn (int): 1, 2, 3\nm (int): 1, 2\n[Test Set]\nn,m\n2,2\n"),
        ("m.dot", "digraph { a -> b [label=go]; b -> c; c -> b }"),
    ];
    for (name, text) in models {
        let (directory, model) = (TestDirectory::with_file(name, text), parse_model(name, text));
        let written = construct_suite(&model).to_text(SuiteFormat::Json).unwrap();
        assert_eq!(
            written,
            directory.capture_stdout(&format!("ucit construct {name} --format json"))
        );
        assert!(model.verify("suite", &written, 1).unwrap().passes());
    }
    let expansion = Expansion::parse("m.ucit", BROWSERS, &Options::default()).unwrap();
    let printed = TestDirectory::with_file("m.ucit", BROWSERS).capture_stdout("ucit expand m.ucit");
    assert_eq!(expansion.into_asp().unwrap(), printed);
}

#[test]
fn tests_are_read_by_name() {
    let model = parse_model("m.ucit", BROWSERS);
    for test in construct_suite(&model).tests() {
        assert_eq!(test.value("tls").is_some(), test.value("os") == Some("mac"));
    }
    let options = Options { format: Some(ModelFormat::Dot), ..Options::default() };
    let model = Model::parse("graph", "digraph { a -> b [label=go]; b -> c }", &options).unwrap();
    let [test] = construct_suite(&model).tests().collect_array().unwrap();
    assert_eq!((test.path.join(" "), test.edges.join(" ")), ("a b c".into(), "go ".into()));
}

#[test]
fn a_suite_is_verified_and_extended() {
    let model = parse_model("m.ucit", BROWSERS);
    let (valid, invalid) = ("os,browser,tls\nmac,safari,v13\n", "linux,safari,\n");
    let findings = model.verify("s.csv", &format!("{valid}{invalid}"), 1).unwrap();
    let total = findings.coverage.total;
    assert_eq!((findings.tests, total.covered, findings.coverage.missing.len()), (2, 3, 6));
    let [test] = &findings.invalid[..] else { panic!("{findings:?}") };
    let build_location = |file: &str, line| Place { file: file.to_owned(), line };
    assert_eq!(
        test.reason.places().collect_vec(),
        [build_location("s.csv", 3), build_location("m.ucit", 3)]
    );

    let extend = |text| model.extend("s.csv", text, &Settings::default(), &Monitor::default());
    let suite = extend(valid).unwrap();
    assert!(suite.coverage().is_complete());
    assert!(suite.to_text(SuiteFormat::Csv).unwrap().starts_with(valid));
    let error = extend("os,browser,tls\nlinux,safari,\n").unwrap_err();
    assert_eq!(error.to_string(), "test 1 is invalid: os=linux, browser=safari breaks m.ucit:3");
}

#[test]
fn a_stop_keeps_the_best_suite_so_far() {
    let model = Model::from_levels(&[3; 12], 2).unwrap();
    let mut settings = Settings::default();
    settings.effort = Effort::Until(Instant::now() + Duration::from_secs(1_000_000));
    let mut monitor = Monitor::default();
    let stop = monitor.stop.clone();
    monitor.on_progress = Some(Box::new(move |progress| {
        stop.fetch_or(matches!(progress, Progress::Complete { .. }), Ordering::Relaxed);
    }));
    let suite = model.construct(&settings, &monitor).unwrap();
    assert!(suite.coverage().is_complete() && suite.tests().len() > suite.lower_bound());
}

#[test]
fn a_count_of_zero_is_an_error() {
    let (model, mut settings) = (parse_model("m", BROWSERS), Settings::default());
    settings.index = 0;
    let options = Options { strength: Some(0), ..Options::default() };
    for (error, parameter) in [
        (Model::from_levels(&[], 2).unwrap_err(), "number of columns"),
        (Model::from_levels(&[2, 0], 2).unwrap_err(), "number of values"),
        (Model::from_levels(&[2, 2], 0).unwrap_err(), "strength"),
        (Model::parse("m", BROWSERS, &options).unwrap_err(), "strength"),
        (model.construct(&settings, &Monitor::default()).unwrap_err(), "`index`"),
        (model.verify("s", "os\nmac\n", 0).unwrap_err(), "`index`"),
    ] {
        let message = error.to_string();
        assert!(message.contains(parameter) && message.contains("at least 1"), "{message}");
    }
}

#[test]
fn a_suite_outlives_its_model_and_moves_between_threads() {
    let handle = std::thread::spawn(|| construct_suite(&parse_model("m.ucit", BROWSERS)));
    let suite = handle.join().unwrap();
    let text = suite.to_text(SuiteFormat::Csv).unwrap();
    assert!(suite.model().verify("s.csv", &text, 1).unwrap().passes());
    assert_eq!(suite.get_test(suite.tests().len()), None);
    let options = suite.model().list_options();
    assert_eq!((options[0].name.as_str(), options[0].values.join(" ")), ("os", "linux mac".into()));
}

#[test]
fn invalid_seed_tests_can_be_dropped() {
    let file = SuiteFile::new("s.csv", "os,browser,tls\nlinux,safari,\nmac,safari,v13\n");
    let mut seed_suite = parse_model("m.ucit", BROWSERS).read_seed_suite(&file).unwrap();
    assert_eq!(seed_suite.count_invalid_tests(), 1);
    seed_suite.drop_invalid_tests();
    assert_eq!(seed_suite.format_summary(), ["dropped 1 invalid test of s.csv"]);
    let suite = seed_suite.extend(&Settings::default(), &Monitor::default()).unwrap();
    assert_eq!(
        (suite.seed_test_count(), suite.get_test(0).unwrap().value("tls")),
        (1, Some("v13"))
    );
    assert!(suite.coverage().is_complete());
}

#[test]
fn verify_options_bound_the_explained_tests_and_the_missing_entities() {
    let model = Model::from_levels(&[11, 11], 2).unwrap();
    let file = SuiteFile::new("s.csv", "p0,p1\n0,77\n0,0\n77,0\n");
    for (list_all_missing, expected_count) in [(false, 100), (true, 120)] {
        let mut options = VerifyOptions::default();
        (options.max_explained_tests, options.list_all_missing) = (Some(0), list_all_missing);
        let findings = model.verify_file(&file, &options).unwrap();
        assert_eq!((findings.invalid.len(), &findings.invalid_numbers[..]), (0, &[1, 3][..]));
        let mut text = Vec::new();
        findings.write_text(&mut text).unwrap();
        assert_eq!(String::from_utf8(text).unwrap().lines().count(), expected_count);
    }
}

#[test]
fn explain_returns_a_test_or_the_excluding_lines() {
    let model = parse_model("m.ucit", BROWSERS);
    let Ok(Explanation::Testable { test, .. }) = model.explain("browser=safari") else { panic!() };
    assert_eq!(test.value("os"), Some("mac"));
    let query = "os=linux, browser=safari";
    let Ok(Explanation::Untestable(reason)) = model.explain(query) else { panic!() };
    assert_eq!(reason.places().map(|location| location.line).collect_vec(), [3]);
    let expected = TestDirectory::with_file("m.ucit", BROWSERS)
        .capture_stdout(&format!("ucit explain m.ucit '{query}'"));
    assert_eq!(reason.render(Severity::Advice, ColorMode::Plain) + "\n", expected);
    let groups = model.explain_untestable().unwrap().groups;
    assert!(groups.iter().any(|group| group.entities == [query]), "{groups:?}");
}

#[test]
fn explain_tracks_states_that_the_criterion_does_not_mention() {
    let model = parse_model("m.dot", "digraph { a -> b -> d; a -> c -> d }");
    let Ok(Explanation::Testable { test, .. }) = model.explain("c") else { panic!() };
    assert_eq!(test.path[..2], ["a", "c"]);
    assert!(matches!(model.explain("b, c"), Ok(Explanation::Untestable(_))));
}

#[test]
fn enumeration_returns_the_counts_or_the_break_value() {
    let model = parse_model("m.ucit", BROWSERS);
    let counts = model.enumerate_entities(|_, _| ControlFlow::<()>::Continue(()));
    assert_eq!(counts, ControlFlow::Continue(model.count_entities_by_criterion()));
    let first_untestable = model.enumerate_entities(|entity, testability| match testability {
        Testability::Untestable => ControlFlow::Break(entity.to_term().to_string()),
        _ => ControlFlow::Continue(()),
    });
    assert_eq!(first_untestable.break_value().unwrap(), "entity(t_tuple,browser,safari,os,linux)");
}

#[test]
fn reports_libraries_and_starters_equal_those_of_the_command_line() {
    let directory = TestDirectory::with_file("m.ucit", BROWSERS);
    directory.write_file("s.csv", "os,browser,tls\nmac,safari,v13\n");
    let file = SuiteFile::new("s.csv", &directory.read_file("s.csv"));
    let page = parse_model("m.ucit", BROWSERS).render_report("m.ucit", &file).unwrap();
    assert_eq!(page, directory.capture_stdout("ucit report m.ucit s.csv"));

    let catalog = DirectiveCatalog::new(directory.resolve_path(""), Vec::new());
    assert_eq!(catalog.format_help(None).unwrap(), directory.capture_stdout("ucit libraries"));
    assert!(
        catalog
            .list_directives()
            .unwrap()
            .iter()
            .any(|directive| directive.full_name.ends_with(".t_tuple"))
    );

    for starter in Starter::ALL {
        assert_ne!(
            starter.write_files(directory.resolve_path("api").join(starter.name)).unwrap().0.len(),
            0
        );
        directory.capture_stdout(&format!("ucit new {0} cli/{0}", starter.name));
    }
    directory.capture_stdout("diff -r api cli");
    assert_eq!(Starter::find("matrix"), Starter::find("options"));
}

#[test]
fn a_built_model_allows_exactly_the_rows_that_satisfy_its_constraints() {
    let systems = ["linux", "Windows 11", "a\"). b(\\ $<{{ x }}>$ %\n"];
    let mut builder = ModelBuilder::new();
    builder.add_option("operating system", systems).unwrap().add_option("n", -1..=2).unwrap();
    builder.add_option("tls", [true, false]).unwrap().set_strength(3).unwrap();
    builder.add_constraint("tls -> n >= 0").unwrap();
    builder.forbid_values([("operating system", systems[2]), ("tls", "false")]).unwrap();
    builder.add_predicate(&["n", "operating system"], |row| row != ["2", "Windows 11"]).unwrap();
    builder.require_test([("n", "1"), ("operating system", systems[2])]).unwrap();
    let suite = construct_suite(&builder.build().unwrap());

    let rows = suite.tests().map(|test| test.options.into_iter().map(|(_, value)| value).join("|"));
    let rows = rows.collect_vec();
    let expected = itertools::iproduct!(systems, -1..=2, [true, false])
        .filter(|&(os, n, tls)| if tls { n >= 0 } else { os != systems[2] })
        .filter(|&(os, n, _)| (os, n) != ("Windows 11", 2))
        .map(|(os, n, tls)| format!("{os}|{n}|{tls}"));
    assert_eq!(rows.iter().cloned().sorted().collect_vec(), expected.sorted().collect_vec());
    assert_eq!(rows[0], format!("{}|1|true", systems[2]));
}

#[test]
fn a_built_model_covers_a_subset_at_its_own_strength() {
    let mut builder = ModelBuilder::new();
    for name in ["a", "b", "c", "d"] {
        builder.add_option(name, 0..2).unwrap();
    }
    builder.add_subset(&["a", "c", "d"], 3).unwrap();
    assert_eq!(builder.build().unwrap().count_entities().testable, 6 * 4 + 8);
}

#[test]
fn builder_errors_name_their_cause() {
    type Declaration = fn(&mut ModelBuilder) -> ucit::Result<&mut ModelBuilder>;
    let cases: [(Declaration, &str); 12] = [
        (|builder| builder.add_option("a", [1]), "declared twice"),
        (|builder| builder.add_option("c", 0..0), "has no value"),
        (|builder| builder.add_option("c", ["\0"]), "NUL"),
        (|builder| builder.forbid_values([("c", "1")]), "`c`"),
        (|builder| builder.forbid_values([("a", "7")]), "`7` is not a value of `a`"),
        (|builder| builder.forbid_values([("a", "0"), ("a", "1")]), "listed twice"),
        (|builder| builder.require_test([]), "at least one option"),
        (|builder| builder.add_constraint("c = 1"), "`c`"),
        (|builder| builder.add_constraint("a = 7"), "`7`"),
        (|builder| builder.add_subset(&["a"], 0), "`strength`"),
        (|builder| builder.add_predicate(&["a"], |_| false), "no test"),
        (
            |builder| {
                builder.add_option("c", 0..1_000)?.add_option("d", 0..1_000)?;
                builder.add_predicate(&["a", "c", "d"], |_| true)
            },
            "more than 1000000",
        ),
    ];
    for (declare, expected) in cases {
        let mut builder = ModelBuilder::new();
        builder.add_option("a", 0..2).unwrap().add_option("b", 0..2).unwrap();
        let result = declare(&mut builder).map(drop).and_then(|()| builder.build());
        let message = result.expect_err(expected).to_string();
        assert!(message.contains(expected), "{expected}: {message}");
    }
}

#[test]
fn threads_share_a_model() {
    let model = parse_model("m.ucit", BROWSERS);
    let construct_csv = || construct_suite(&model).to_text(SuiteFormat::Csv).unwrap();
    std::thread::scope(|scope| {
        assert_eq!(scope.spawn(construct_csv).join().unwrap(), construct_csv())
    });
}

#[test]
fn threads_load_models_concurrently() {
    // Each thread adds new symbols to clingo's table, which is resized while other threads run.
    let load = |thread| {
        for round in 0..20 {
            let text =
                format!("option(f({thread}, {round}, g(1..300)), (h({thread}, {round}); 0)).");
            assert_eq!(parse_model("m.ucit", &text).count_entities().testable, 300 * 299 * 2);
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|thread| _ = scope.spawn(move || load(thread))));
}

#[test]
fn the_maximum_nesting_depth_loads_with_the_default_stack_size() {
    let nested = format!("p({}1{}).", "f(".repeat(190), ")".repeat(190));
    let sum = format!("q(X{}) :- option(a, X).", "+1".repeat(1_990));
    let model =
        parse_model("m.ucit", &format!("option(a, 1..2). {nested} {sum} #show p/1. #show q/1."));
    assert_eq!(construct_suite(&model).tests().len(), 2);
}

fn parse_model(name: &str, text: &str) -> Model {
    Model::parse(name, text, &Options::default()).unwrap()
}

fn construct_suite(model: &Model) -> Suite {
    model.construct(&Settings::default(), &Monitor::default()).unwrap()
}
