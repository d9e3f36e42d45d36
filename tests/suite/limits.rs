//! Tests that the command line enforces each limit, and that the error names its variable.

use itertools::Itertools;

use crate::support::TestDirectory;

const OPTIONS: &str = "option((a; b; c), 0..2).\n";
/// A join that outputs no rule, so clingo never calls the observer.
const ENDLESS_JOIN: &str = "n(1..2000). q :- n(A), n(B), n(C), n(D), A + B + C + D < 0.";

/// Returns the error of `ucit ARGUMENTS` as one line. `limit` has the form `NAME=VALUE`.
#[track_caller]
fn capture_limit_error(directory: &TestDirectory, limit: &str, arguments: &str) -> String {
    let message = directory.expect_error(&format!("UCIT_LIMIT_{limit} ucit {arguments}"));
    message.split_whitespace().filter(|&word| word != "│").join(" ")
}

#[track_caller]
fn assert_limit_is_reported(directory: &TestDirectory, limit: &str, arguments: &str) {
    let message = capture_limit_error(directory, limit, arguments);
    let (name, value) = limit.split_once('=').unwrap();
    assert!(
        message.contains(&format!("set the environment variable UCIT_LIMIT_{name}")),
        "{message}"
    );
    assert!(message.contains(&format!(" {value}")), "{message}");
}

#[test]
fn a_lowered_limit_rejects_input_that_the_default_accepts() {
    let prepend_options = |rest: &str| format!("{OPTIONS}{rest}");
    let build_template_model =
        |body: &str| prepend_options(&format!("## define d ##{body}## end ## ## d ## ## d ##"));
    let cycle_graph = "state(a; b; c). start_state(a). end_state(c). edge(a, b; b, c; c, a).";
    let cases = [
        ("FILE_MIB=1", "m.ucit", prepend_options(&" ".repeat(1 << 20))),
        (
            "TEMPLATE_STEPS=150",
            "m.ucit",
            build_template_model("{% for a in range(99) %}{% endfor %}"),
        ),
        ("TEMPLATE_MIB=1", "m.ucit", build_template_model(&" ".repeat(600_000))),
        ("DIRECTIVE_CALLS=1", "m.ucit", build_template_model("")),
        ("GROUND_RULES=500", "m.ucit", prepend_options("p(1..500).")),
        ("ENTITIES=26", "m.ucit", prepend_options("")),
        ("OPTION_SETS=1", "m.ucit", prepend_options("test(t). ## test_tuple ##")),
        ("ARITHMETIC_PAIRS=8", "m.ucit", prepend_options("## constraint $<'a + b < 4'>$ ##")),
        ("PATH_FACTS=2", "m.ucit", format!("{cycle_graph} ## graphs.edges $<t: 2>$ ##")),
        (
            "UNROLLED_STEPS=5",
            "m.ucit",
            format!(
                "{cycle_graph} ## graphs.edges ## ## graphs.walks $<max_length: 6>$ ## :- at(5, c), at(4, a)."
            ),
        ),
        ("PREPROCESSOR_STEPS=1", "m.ucit", "## ucit.preprocessor $<\"a.c\">$ ##".to_owned()),
        ("DRAWN_EDGES=1", "m.dot", "digraph { a -> b -> c }".to_owned()),
        ("IMPORTED_VALUES=3", "m.cnf", "p cnf 4 1\n1 2 0\n".to_owned()),
        ("LEVELS_VALUES=8", "--levels=3^3", String::new()),
    ];
    for (limit, file, text) in cases {
        let directory = TestDirectory::with_file(file, text);
        directory.write_file("a.c", "#if A\nx\n#endif\n#if B\ny\n#endif\n");
        assert_limit_is_reported(&directory, limit, &format!("construct {file} --fast"));
        directory.capture_stdout(&format!("ucit construct {file} --fast"));
    }
}

#[test]
fn a_raised_limit_accepts_input_that_the_default_rejects() {
    let directory = TestDirectory::with_file("m.ucit", format!("{OPTIONS}{}", " ".repeat(1 << 20)));
    directory.capture_stdout(&format!(
        "UCIT_LIMIT_FILE_MIB={} ucit construct m.ucit --fast",
        usize::MAX
    ));
    let command_line = "ucit enumerate --levels 10^100 -t 5 | head -n 1";
    assert!(directory.run_shell(command_line).stderr.contains("UCIT_LIMIT_ENTITIES"));
    assert!(
        directory
            .capture_stdout(&format!("UCIT_LIMIT_ENTITIES=9000000000000 {command_line}"))
            .contains("p0")
    );
}

#[test]
fn an_invalid_limit_variable_is_an_error() {
    let directory = TestDirectory::new();
    let get_message = |limit| capture_limit_error(&directory, limit, "construct --levels 2^2");
    assert!(get_message("ENTITES=9").contains("did you mean `UCIT_LIMIT_ENTITIES`?"));
    assert!(get_message("MEMORY_MIB=8G").contains("must be a whole number"));
}

#[test]
fn a_nonterminating_grounding_is_aborted() {
    for (limit, command, model) in [
        ("GROUND_RULES=1000", "construct", "p(X) :- X = 1..2000000000."),
        ("GROUND_RULES=1000", "expand", "p(0). q(X + 1) :- p(X). p(X) :- q(X)."),
        ("GROUND_SECONDS=0", "enumerate", ENDLESS_JOIN),
        ("IDLE_SECONDS=0", "enumerate", ENDLESS_JOIN),
        ("MEMORY_MIB=40", "construct", "q :- #count { X : X = 1..2000000000 } > 3."),
    ] {
        assert_limit_is_reported(
            &TestDirectory::with_file("m.ucit", model),
            limit,
            &format!("{command} m.ucit"),
        );
    }
}

#[test]
fn an_oversized_range_is_reported_with_its_location() {
    for fact in ["p(1..2000000000).", "{ p(f(1..n), (a; -5..n)) }.", "option(o, 0..10000000)."] {
        let directory = TestDirectory::with_file("m.ucit", format!("#const n = 5000.\n{fact}"));
        let message = directory.expect_error("ucit construct m.ucit");
        assert!(message.contains("m.ucit:2:") && message.contains("GROUND_RULES"), "{message}");
    }
    let small_model =
        format!("{OPTIONS} p(1..2000000000) :- #false. q(X) :- X = 1..2000000000, X < 3.");
    TestDirectory::with_file("m.ucit", small_model).capture_stdout("ucit construct m.ucit --fast");
}

#[test]
fn unbounded_recursion_is_reported_with_its_location() {
    let build_model = |rule| format!("{OPTIONS} p(0). p(0, 1). q(0..3).\n{rule}");
    for rule in [
        "p(X+1) :- p(X).",
        "{ p(X - 2) } :- q(1), p(X).",
        "p(s(X)) :- p(X).",
        "p(1 + X, Y) :- p(X, Y), Y < 3.",
    ] {
        let message = TestDirectory::with_file("m.ucit", build_model(rule))
            .expect_error("ucit construct m.ucit");
        assert!(message.contains("m.ucit:3:") && message.contains("`X < 10`"), "{message}");
    }
    for rule in [
        "p(X + 1) :- p(X), X < 5.",
        "p(X + 1) :- p(X), q(X).",
        "{ p(X + 1) : X < 5 } :- p(X).",
        "p(X + 0) :- p(X).",
        "p(X * 1) :- p(X).",
        "p(1 - X) :- p(X).",
        "p(X + 1, 2) :- p(X, 1).",
        "p(X + 1, Y + 1) :- p(X, Y), Y < 5.",
        "r(X + 1) :- p(X).",
    ] {
        TestDirectory::with_file("m.ucit", build_model(rule))
            .capture_stdout("ucit construct m.ucit --fast");
    }
}

#[test]
fn the_file_size_limit_does_not_apply_to_suites() {
    let directory =
        TestDirectory::with_file("s.csv", format!("p0,note\n0,{}\n1,", "x".repeat(1 << 20)));
    for command in ["verify", "report", "construct --extend"] {
        directory
            .capture_stdout(&format!("UCIT_LIMIT_FILE_MIB=1 ucit {command} s.csv --levels 2 -t 1"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_allocation_failure_is_reported() {
    let directory =
        TestDirectory::with_file("m.ucit", format!("p({}).", ["(1; 2)"; 30].join(", ")));
    for model in ["--levels 10^12 -t 7", "m.ucit"] {
        let message = directory
            .expect_error(&format!("ulimit -v 700000; ucit construct {model} --fast --threads 1"));
        assert!(message.contains("out of memory"), "{message}");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_division_overflow_is_reported() {
    for fact in ["p(-2147483648 / -1).", "p(X \\ -1) :- X = 2147483647 + 1."] {
        let message =
            TestDirectory::with_file("m.ucit", fact).expect_error("ucit construct m.ucit");
        assert!(message.contains("divides -2147483648 by -1"), "{message}");
    }
}

#[test]
fn scripts_and_external_functions_are_rejected_in_every_source() {
    for code in ["#script (python) x #end.", "p(@f(1))."] {
        let directory = TestDirectory::with_file("code.lp", code);
        let (prefix, suffix) = code.split_at(3);
        directory.write_file("libraries/own.ucit", format!("## define own ##{code}## end ##"));
        directory.write_file("split_model/system_model.ucit", OPTIONS);
        directory.write_file("split_model/test_space.ucit", code);
        let mut messages = vec![directory.expect_error("ucit construct split_model")];
        for model in [
            "#include \"code.lp\".".to_owned(),
            "## own ##".to_owned(),
            format!("#program other. {code}"),
            format!("% ucit: compiled program, format 1\n{code}"),
            format!("## define d ##{{{{ ('{prefix}' ~ '{suffix}') | safe }}}}## end ## ## d ##"),
        ] {
            directory.write_file("m.ucit", model);
            messages.push(directory.expect_error("ucit construct m.ucit"));
        }
        for message in messages {
            assert!(message.contains("a model cannot run code"), "{message}");
        }
    }
    let directory = TestDirectory::with_file("m.ucit", "#const n = 1. option(o, 0..n).");
    for value in ["@f(1)", "1. #script (lua) x #end"] {
        let message = directory.expect_error(&format!("ucit construct m.ucit -c 'n={value}'"));
        assert!(message.contains("is not a lower-case name and an ASP term"), "{message}");
    }
}

#[test]
fn an_array_above_the_memory_limit_is_rejected_before_construction() {
    let directory = TestDirectory::with_file("m.ucit", "option((a; b; c; d), 1..100).");
    for model in ["--levels 100^4", "m.ucit"] {
        let message =
            capture_limit_error(&directory, "MEMORY_MIB=500", &format!("construct {model} -t 4"));
        assert!(message.contains("needs at least 100000000 tests"), "{message}");
        assert!(message.contains("UCIT_LIMIT_MEMORY_MIB"), "{message}");
    }
}

#[test]
fn a_ground_value_above_the_depth_limit_is_rejected() {
    let model = "p(0, a). p(N + 1, f(X)) :- p(N, X), N < 2000. option(o, (X; b)) :- p(2000, X).";
    let message = TestDirectory::with_file("m.ucit", model).expect_error("ucit construct m.ucit");
    assert!(message.contains("deeper than the limit of 2000"), "{message}");
}

#[test]
fn the_nesting_limit_is_reported_as_fixed() {
    let directory = TestDirectory::with_file(
        "m.ucit",
        format!("p{}1{}.", "(".repeat(100_000), ")".repeat(100_000)),
    );
    assert!(directory.expect_error("ucit construct m.ucit").contains("cannot be raised"));
}

#[test]
fn a_timeout_before_a_complete_suite_writes_nothing() {
    let directory = TestDirectory::with_file("m.ucit", ENDLESS_JOIN);
    directory.write_file("s.csv", "old");
    for model in ["m.ucit", "--levels 10^60 -t 4 --engine greedy"] {
        let arguments = format!("construct {model} --time-limit 200ms -o s.csv");
        let message = capture_limit_error(&directory, "GRACE_SECONDS=0", &arguments);
        assert!(message.contains("before there was a complete suite"), "{message}");
        assert_eq!(directory.capture_stdout("cat s.csv; ls -A"), "oldm.ucit\ns.csv\n");
    }
}

#[test]
fn a_timeout_after_a_complete_suite_writes_it() {
    let directory = TestDirectory::new();
    // The time for the initial suite depends on the machine, so the limit doubles in each round.
    let statuses = (0..8).map(|round| {
        let command_line =
            format!("ucit construct --levels 3^9 --time-limit {}ms -o s.csv", 200 << round);
        directory.run_shell(&format!("UCIT_LIMIT_GRACE_SECONDS=0 {command_line}")).status
    });
    assert_eq!(statuses.into_iter().find(|&status| status != 2), Some(0));
    directory.capture_stdout("ucit verify --levels 3^9 s.csv");
}

#[test]
#[cfg(unix)]
fn sigint_terminates_a_grounding() {
    use std::os::unix::process::ExitStatusExt;

    let directory = TestDirectory::new();
    directory.capture_stdout("mkfifo m.ucit");
    let mut child = directory
        .create_command("ucit")
        .args(["construct", "m.ucit", "-o", "s.csv"])
        .spawn()
        .unwrap();
    // The write blocks until ucit opens the FIFO, which is after it installs its signal handlers.
    directory.write_file("m.ucit", ENDLESS_JOIN);
    directory.capture_stdout(&format!("sleep 0.2; kill -INT {}", child.id()));
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(directory.capture_stdout("ls -A"), "m.ucit\n");
}
