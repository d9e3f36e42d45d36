//! Tests that no model crashes a long-running host process, and that each call is limited by its
//! own budget.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;
use ucit::{
    Budget, ColorMode, Effort, Engine, ErrorKind, Limit, Limits, Model, ModelBuilder, Monitor,
    Options, Result, Settings, Severity, SuiteFormat,
};

use crate::support::TestDirectory;

const VALID_MODEL: &str = "option((a; b; c; d), 0..2). :- option(a, 0), option(b, 0).";
/// A join that outputs no rule, so clingo never calls the observer.
const ENDLESS_JOIN: &str = "n(1..2000). q :- n(A), n(B), n(C), n(D), A + B + C + D < 0.";
/// The default stack size of a Rust thread.
const STACK_BYTES: usize = 2 << 20;

#[test]
#[cfg(unix)]
fn failing_models_on_several_threads_do_not_crash_the_host() {
    let deep_term = "p(0, a). p(N + 1, f(X)) :- p(N, X), N < 2000.";
    let invalid_models = [
        ("option(a, 1..2".to_owned(), "syntax error"),
        ("option(a, X).".to_owned(), "unsafe"),
        (format!("p{}1{}.", "(".repeat(100_000), ")".repeat(100_000)), "limit of 200"),
        (
            format!("{VALID_MODEL} {deep_term} entity(c, X) :- p(2000, X), option(a, 1)."),
            "limit of 2000",
        ),
        (format!("{deep_term} option(o, (X; b)) :- p(2000, X)."), "limit of 2000"),
        (
            "p(0, a). p(N + 1, f(X, X)) :- p(N, X), N < 99. option(o, X) :- p(99, X).".to_owned(),
            "subterms",
        ),
        #[cfg(target_arch = "x86_64")]
        ("p(-2147483648 / -1).".to_owned(), "divides -2147483648 by -1"),
    ];
    let doubling_template = "## define d ## {% set n = namespace(s='x') %} {% for _ in range(60) %}
        {% set n.s = n.s ~ n.s %} {% endfor %} ## end ## ## d ##";
    let oversized_models = [
        (Limit::GROUND_RULES, 1_000, "p(0). q(X + 1) :- p(X). p(X) :- q(X)."),
        (Limit::GROUND_SECONDS, 0, ENDLESS_JOIN),
        (Limit::IDLE_SECONDS, 0, ENDLESS_JOIN),
        (Limit::MEMORY_MIB, 100, "q :- #count { X : X = 1..2000000000 } > 3."),
        (Limit::ENTITIES, 10, VALID_MODEL),
        (Limit::TEMPLATE_STEPS, 1_000_000, doubling_template),
    ];
    let expected_csv = TestDirectory::with_file("m.ucit", VALID_MODEL)
        .capture_stdout("ucit construct m.ucit --format csv");
    let assert_host_works = || {
        let model = parse_model(VALID_MODEL).unwrap();
        let suite = model.construct(&Settings::default(), &Monitor::default()).unwrap();
        assert_eq!(suite.to_text(SuiteFormat::Csv).unwrap(), expected_csv);
    };
    let limits =
        Limits::default().with(Limit::IDLE_SECONDS, 1_000).with(Limit::GROUND_SECONDS, 1_000);
    let endless_budget = Budget { limits, ..Budget::default() };

    thread::scope(|scope| {
        let endless_loads =
            [(); 2].map(|()| scope.spawn(|| endless_budget.run(|| parse_model(ENDLESS_JOIN))));
        let invalid_loads = invalid_models.iter().map(|(text, expected)| {
            scope.spawn(move || {
                let error = parse_model(text).expect_err(expected);
                assert_eq!(error.kind(), ErrorKind::InvalidInput, "{error}");
                assert!(error.to_string().contains(expected), "{expected}: {error}");
                assert_host_works();
            })
        });
        let oversized_loads = oversized_models.map(|(limit, value, text)| {
            scope.spawn(move || {
                let error = create_budget(limit, value).run(|| parse_model(text)).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::LimitExceeded(limit.name()), "{error}");
                assert_host_works();
            })
        });
        // These all finish while the non-terminating groundings are still running.
        let handles = invalid_loads.chain(oversized_loads).collect_vec();
        let failure_count = handles.into_iter().filter_map(|handle| handle.join().err()).count();
        endless_budget.cancel_flag.store(true, Relaxed);
        for handle in endless_loads {
            assert_eq!(handle.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
        }
        assert_eq!(failure_count, 0);
    });
    assert_host_works();
}

#[test]
fn a_deadline_interrupts_every_phase() {
    let large_array = Model::from_levels(&[2; 90], 6).unwrap();
    let constrained =
        parse_model("option(1..90, 0..1). :- option(1, 0), option(2, 0). ## t_tuple $<6>$ ##")
            .unwrap();
    // Proving that 14 pigeons do not fit in 13 holes takes clingo to its conflict limit.
    let pigeons = parse_model(
        "option(mode, (easy; hard)). option(x, 0..1). 1 { in(P, 1..13) } 1 :- P = 1..14, option(mode, hard).
        :- in(P, H), in(Q, H), P < Q.",
    )
    .unwrap();
    let header = (0..90).map(|column| format!("p{column}")).join(",");
    let suite_text = format!("{header}\n{}\n", ["0"; 90].join(","));
    let construct = |model: &Model, engine, effort| {
        let mut settings = Settings::default();
        (settings.engine, settings.effort) = (engine, effort);
        settings.coverage_max_entities = (engine == Engine::Asp).then_some(1_000);
        model.construct(&settings, &Monitor::default()).map(drop)
    };
    let small_array = Model::from_levels(&[3; 12], 2).unwrap();
    let unlimited = Effort::Until(Instant::now() + Duration::from_secs(1_000_000));
    let calls: [(&str, &dyn Fn() -> Result<()>); _] = [
        #[cfg(unix)]
        ("grounding", &|| parse_model(ENDLESS_JOIN).map(drop)),
        ("counting", &|| {
            constrained.count_entities();
            Ok(())
        }),
        ("enumeration", &|| {
            large_array.visit_entities(|_, _| ControlFlow::Continue(()));
            Ok(())
        }),
        ("testability", &|| pigeons.explain("mode=hard").map(drop)),
        ("verification", &|| large_array.verify("s.csv", &suite_text, 1).map(drop)),
        ("mfipog", &|| construct(&large_array, Engine::Mfipog, Effort::Fast)),
        ("greedy", &|| construct(&large_array, Engine::Greedy, Effort::Fast)),
        ("asp", &|| construct(&constrained, Engine::Asp, Effort::Fast)),
        ("cphf", &|| construct(&Model::from_levels(&[5; 90], 4)?, Engine::Cphf, unlimited)),
        ("minimization", &|| construct(&small_array, Engine::Auto, unlimited)),
    ];
    for (phase, call) in calls {
        let deadline = Some(Instant::now() + Duration::from_millis(200));
        let error = Budget { deadline, ..Budget::default() }.run(call).expect_err(phase);
        assert_eq!(error.kind(), ErrorKind::DeadlineExceeded, "{phase}: {error}");
    }
}

#[test]
fn a_cancelled_construction_returns_no_suite_and_leaves_the_model_usable() {
    let model = parse_model(VALID_MODEL).unwrap();
    let construct_csv = |monitor: &Monitor| {
        model.construct(&Settings::default(), monitor)?.to_text(SuiteFormat::Csv)
    };
    let expected = construct_csv(&Monitor::default()).unwrap();
    let (budget, mut monitor) = (Budget::default(), Monitor::default());
    let cancel_flag = budget.cancel_flag.clone();
    monitor.on_progress = Some(Box::new(move |_| cancel_flag.store(true, Relaxed)));
    assert_eq!(budget.run(|| construct_csv(&monitor)).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(construct_csv(&Monitor::default()).unwrap(), expected);
}

#[test]
fn the_memory_limit_interrupts_a_construction() {
    // The smallest possible suite fits in the limit, but mFIPOG's tables do not.
    let model = Model::from_levels(&[2; 90], 6).unwrap();
    let mut settings = Settings::default();
    settings.engine = Engine::Mfipog;
    let construct = || model.construct(&settings, &Monitor::default());
    let error = create_budget(Limit::MEMORY_MIB, 1).run(construct).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded("MEMORY_MIB"));
    assert!(error.to_string().contains("takes more memory"), "{error}");
}

#[test]
fn calls_that_share_a_pool_keep_their_own_budgets() {
    use rayon::prelude::*;

    let model = Model::from_levels(&[2; 24], 3).unwrap();
    let mut settings = Settings::default();
    settings.effort = Effort::Fast;
    let construct = || model.construct(&settings, &Monitor::default());
    let expected = construct().unwrap().to_text(SuiteFormat::Csv).unwrap();
    let load = || Model::from_levels(&[3; 3], 2);
    let run_call = |index: usize| match index % 3 {
        0 => {
            let budget = create_budget(Limit::ENTITIES, 10);
            let result = budget.run(|| {
                construct()?;
                assert_eq!(load().unwrap_err().kind(), ErrorKind::LimitExceeded("ENTITIES"));
                budget.cancel_flag.store(true, Relaxed);
                construct()
            });
            assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
        }
        1 => assert_eq!(load().unwrap().count_entities().testable, 27),
        _ => assert_eq!(construct().unwrap().to_text(SuiteFormat::Csv).unwrap(), expected),
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    pool.install(|| (0..30).into_par_iter().with_max_len(1).for_each(run_call));
}

#[test]
fn only_from_environment_reads_the_limit_variables() {
    if std::env::var_os("UCIT_LIMIT_ENTITIES").is_none() {
        // Setting a variable in a multithreaded process is unsound, so the test runs itself again.
        let output = std::process::Command::new(std::env::current_exe().unwrap())
            .arg("only_from_environment_reads_the_limit_variables")
            .env("UCIT_LIMIT_ENTITIES", "1")
            .output()
            .unwrap();
        return assert!(
            String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"),
            "{output:?}"
        );
    }
    parse_model(VALID_MODEL).unwrap();
    let budget = Budget { limits: Limits::from_environment().unwrap(), ..Budget::default() };
    let error = budget.run(|| parse_model(VALID_MODEL)).unwrap_err();
    assert!(error.render(Severity::Error, ColorMode::Plain).contains("UCIT_LIMIT_ENTITIES"));
}

#[test]
fn deep_terms_and_long_entities_fit_in_a_default_stack() {
    let deep_terms = "p(0, a). p(N + 1, f(X)) :- p(N, X), N < 1990. option(b, 0..1).
        option(o, (X; b)) :- p(1990, X).";
    let long_entity =
        "option(1..1000, 0..1). all :- option(O, 0) : O = 1..1000. entity(c, x) :- all.";
    for (text, stack_bytes) in [(deep_terms, STACK_BYTES), (long_entity, STACK_BYTES / 8)] {
        let use_model = move || {
            let model = parse_model(text).unwrap();
            let mut entities = Vec::new();
            model.visit_entities(|entity, _| {
                entities.push((entity.to_string(), entity.clone()));
                ControlFlow::Continue(())
            });
            assert_eq!(model.count_entities().testable, entities.len() as u64);
            let suite = model.construct(&Settings::default(), &Monitor::default()).unwrap();
            let csv = suite.to_text(SuiteFormat::Csv).unwrap();
            assert!(model.verify("s.csv", &csv, 1).unwrap().passes());
        };
        thread::Builder::new().stack_size(stack_bytes).spawn(use_model).unwrap().join().unwrap();
    }
}

#[test]
fn a_poisoned_clingo_lock_is_recovered() {
    let poison_lock = || {
        let _guard = ucit::lock_clingo();
        std::panic::resume_unwind(Box::new(()))
    };
    assert!(thread::spawn(poison_lock).join().is_err());
    assert_eq!(parse_model(VALID_MODEL).unwrap().count_entities().untestable, 1);
}

#[test]
fn extreme_settings_give_a_complete_suite() {
    let changes: [fn(&mut Settings); 6] = [
        |settings| settings.index = 100,
        |settings| settings.seed = u64::MAX,
        |settings| settings.max_tests = Some(usize::MAX),
        |settings| settings.max_entities = Some(usize::MAX),
        |settings| settings.coverage_max_entities = Some(usize::MAX),
        |settings| settings.effort = Effort::Until(Instant::now()),
    ];
    let monitor = Monitor { on_progress: Some(Box::new(drop)), ..Monitor::default() };
    for model in [parse_model(VALID_MODEL).unwrap(), Model::from_levels(&[2; 3], 2).unwrap()] {
        for (change, engine) in
            changes.iter().cartesian_product([Engine::Auto, Engine::Greedy, Engine::Asp])
        {
            let mut settings = Settings::default();
            (settings.engine, settings.dont_care) = (engine, true);
            change(&mut settings);
            let suite = model.construct(&settings, &monitor).unwrap();
            assert!(suite.coverage().is_complete(), "{settings:?}");
            let csv = suite.to_text(SuiteFormat::Csv).unwrap();
            assert!(model.verify("s.csv", &csv, settings.index).unwrap().passes(), "{settings:?}");
        }
    }
}

#[test]
fn extreme_arguments_give_an_error_that_names_the_cause() {
    let model = parse_model(VALID_MODEL).unwrap();
    let with_constant = |name: &str, value: &str| {
        let options =
            Options { constants: vec![(name.into(), value.into())], ..Options::default() };
        Model::parse("m.ucit", "#const n = 1. option(a, 0..n).", &options).map(drop)
    };
    let mut settings = Settings::default();
    settings.index = usize::MAX;
    let add_large_option = || ModelBuilder::new().add_option("a", 0..u64::MAX).map(drop);
    let results = [
        (Model::from_levels(&[usize::MAX; 2], 2).map(drop), "more values than the limit"),
        (model.construct(&settings, &Monitor::default()).map(drop), "`index`"),
        (with_constant("", "1"), "not a lower-case name"),
        (with_constant("n", "\0"), "not a lower-case name"),
        (parse_model("option(a, \"\0\").").map(drop), "NUL"),
        (Model::load("\0", &Options::default()).map(drop), "cannot read"),
        (model.explain("").map(drop), "is not a value"),
        (model.explain(&"f(".repeat(10_000)).map(drop), "is not a value"),
        (model.verify("s.json", &"[".repeat(100_000), 1).map(drop), "not valid JSON"),
        (model.verify("", "\0", 1).map(drop), "no header"),
        (ModelBuilder::new().add_constraint(&"(".repeat(10_000)).map(drop), "expression stops"),
        (create_budget(Limit::IMPORTED_VALUES, 9).run(add_large_option), "limit of 9"),
    ];
    for (result, expected) in results {
        let error = result.expect_err(expected);
        assert!(error.to_string().contains(expected), "{expected}: {error}");
        assert!(!error.render(Severity::Error, ColorMode::Plain).is_empty());
    }
}

fn parse_model(text: &str) -> Result<Model> {
    Model::parse("m.ucit", text, &Options::default())
}

fn create_budget(limit: Limit, value: usize) -> Budget {
    Budget { limits: Limits::default().with(limit, value), ..Budget::default() }
}
