//! Tests graph models: suite sizes, path predicates, native directives and invalid input.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use itertools::Itertools;
use ucit::native::{Axis, Context, NativeDirective, Proposal};
use ucit::{Model, Options, Term, Testability};

use crate::support::TestDirectory;

const DIAMOND: &str = "state(a; b; c; d). edge(a, b). edge(a, c). edge(b, d). edge(c, d).\n";
const RING: &str = "state(a; b; c). start_state(a). edge(a, b). edge(b, c). edge(c, a).\n";

/// Constructs a complete suite, and returns its test count, total step count and testable entity
/// count.
#[track_caller]
pub fn measure_suite(scratch: &TestDirectory, arguments: &str) -> [u64; 3] {
    let suite =
        scratch.expect_status(0, &format!("ucit construct {arguments} --format json")).parse_json();
    let tests = suite["tests"].as_array().unwrap();
    let steps: usize = tests.iter().map(|test| test["path"].as_array().unwrap().len() - 1).sum();
    [tests.len() as u64, steps as u64, suite["entities"]["testable"].as_u64().unwrap()]
}

fn parse_model(text: &str) -> ucit::Result<Model> {
    Model::parse("m", text, &Options::default())
}

/// Returns the sorted entities that have `expected_testability`. Panics if any entity is undecided.
fn list_entity_names(model: &Model, expected_testability: Testability) -> Vec<String> {
    let mut entities = BTreeSet::new();
    model.visit_entities(|entity, testability| {
        assert_ne!(testability, Testability::Undecided);
        assert!(
            testability != expected_testability || entities.insert(entity),
            "an entity is listed twice"
        );
        ControlFlow::Continue(())
    });
    entities.iter().map(Term::to_string).collect()
}

fn measure_model(model: &str) -> [u64; 3] {
    measure_suite(&TestDirectory::with_file("m.ucit", model), "m.ucit --fast")
}

#[test]
fn edge_coverage_minimises_test_count_then_step_count() {
    assert_eq!(measure_model(&format!("{DIAMOND}## graphs.edges $<1>$ ##")), [2, 4, 4]);
    // 30 parallel edges on one cycle: 30 iterations of three steps, minus the last two steps.
    let fan = "state(a; b; c). start_state(a). edge(a, b, 1..30). edge(b, c). edge(c, a).\n";
    assert_eq!(measure_model(&format!("{fan}## graphs.edges $<1>$ ##")), [1, 88, 32]);
    assert_eq!(measure_model(&format!("{fan}end_state(a). ## graphs.edges $<1>$ ##")), [1, 90, 32]);
    // Each exit edge ends a test, and one of those tests also takes all the self-loops.
    let exits = "state(a; 1..5). start_state(a). edge(a, a, 1..30). edge(a, 1..5).\n";
    assert_eq!(measure_model(&format!("{exits}## graphs.edges $<1>$ ##")), [5, 35, 35]);
}

#[test]
fn a_bound_gives_several_short_tests() {
    let loops = "state(a; b). edge(a, b). edge(b, b, 1..30). ## graphs.edges $<1>$ ##\n";
    assert_eq!(
        measure_model(&format!("{loops}## graphs.walks $<max_length: 11>$ ##")),
        [3, 33, 31]
    );
    assert_eq!(measure_model(&format!("{loops}## graphs.walks $<max_visits: 7>$ ##")), [5, 35, 31]);
}

#[test]
fn the_asp_engine_requires_a_bound_on_a_cyclic_graph() {
    let scratch = TestDirectory::with_file("m.ucit", format!("{RING}## graphs.edges $<1>$ ##"));
    assert!(scratch.expect_error("ucit construct m.ucit --engine asp").contains("graphs.walks"));
    scratch
        .write_file("m.ucit", scratch.read_file("m.ucit") + "## graphs.walks $<max_length: 5>$ ##");
    assert_eq!(measure_suite(&scratch, "m.ucit --engine asp"), [1, 3, 3]);
}

#[test]
fn redundant_steps_are_removed() {
    let chain = "state(0..9). edge(N, N + 1) :- N = 0..8. option(2, x, 1..3).\n";
    for back in ["", "edge(5, 1)."] {
        let model = format!("{chain}{back} ## path_aware_any_order $<1, 1>$ ##");
        assert_eq!(measure_model(&model), [3, 6, 3]);
    }
}

#[test]
fn rules_read_the_path_by_position_and_label() {
    let rules = "entity(I, S) :- at(I, S), I > 1. entity(I, A, L) :- step(I, A, _, L), I = 1.\n";
    let acyclic =
        parse_model(&format!("{DIAMOND}edge(b, c, x). {rules}## graphs.walks ##")).unwrap();
    let expected = ["2,c", "2,d", "3,d", "1,b,x", "1,b,\"\"", "1,c,\"\""];
    assert_eq!(
        list_entity_names(&acyclic, Testability::Testable),
        expected.map(|name| format!("entity({name})"))
    );
    let bounded = "entity(S) :- reaches(S, S). ## graphs.walks $<max_length: 4>$ ##";
    let cyclic = parse_model(&format!("{RING}{bounded}")).unwrap();
    assert_eq!(list_entity_names(&cyclic, Testability::Testable), ["entity(a)", "entity(b)"]);
}

#[test]
fn a_rule_may_read_a_native_predicate_on_an_unbounded_graph() {
    let rules = "entity(A) :- any_order(A, A). :- any_order(c, c). ## graph_theory.any_order ##";
    let model = parse_model(&format!("{RING}{rules}")).unwrap();
    assert_eq!(list_entity_names(&model, Testability::Testable), ["entity(a)", "entity(b)"]);
    assert_eq!(list_entity_names(&model, Testability::Untestable), ["entity(c)"]);
}

#[test]
fn a_native_directive_can_be_called_at_two_strengths() {
    let twice = "## graph_theory.any_order $<2>$ ## ## graph_theory.any_order $<3>$ ##";
    assert_eq!(measure_model(&format!("{DIAMOND}{twice}")), [2, 4, 5 + 2]);
}

#[test]
fn the_expanded_program_has_the_same_entities() {
    let inputs = "option(a, x, 1..2). option(c, y, 1..2). ## graphs.walks $<max_length: 4>$ ##
        ## graphs.guard $<b, c, 'a.x = 1'>$ ## ## path_aware_nonconsecutive_order ##
        ## graphs.edges ##";
    for graph in [RING, &format!("{DIAMOND}edge(b, c).")] {
        let scratch = TestDirectory::with_file("m.ucit", format!("{graph}{inputs}"));
        scratch.capture_stdout("ucit expand m.ucit > plain.ucit");
        let list_entities = |model: &str| {
            let listing = scratch.capture_stdout(&format!("ucit enumerate {model}"));
            listing.lines().map(str::to_owned).sorted().collect_vec()
        };
        assert!(list_entities("m.ucit").len() > 3);
        assert_eq!(list_entities("m.ucit"), list_entities("plain.ucit"));
    }
}

#[test]
fn explain_distinguishes_unreachable_from_out_of_bounds() {
    let graph = "state(a; b; c; d; e; f). start_state(a). end_state(a).
        edge(a, b). edge(b, a). edge(b, c). edge(c, a). edge(d, a). edge(a, e).
        ## graphs.states ## ## graphs.walks $<max_length: 2>$ ##";
    insta::assert_snapshot!(
        TestDirectory::with_file("m.ucit", graph).capture_stdout("ucit explain m.ucit")
    );
}

#[test]
fn an_embedding_program_registers_its_own_directive() {
    /// Proposes each state with each value of one option.
    struct StateValueDirective;

    impl NativeDirective for StateValueDirective {
        fn propose(&self, context: &Context<'_>) -> ucit::Result<Proposal> {
            let (option, mut values) = (context.argument("option")?, context.atoms("option", 2)?);
            values.retain(|atom| atom.arguments()[0] == *option);
            let states = context.states().into_iter();
            let visits = states.map(|state| Term::function("visited", [state])).collect();
            let axes = [visits, values].map(|atoms| Axis { atoms, named: true }).to_vec();
            Ok(Proposal { axes, blocks: vec![vec![0, 1]] })
        }
    }

    let rest = r#"option(os, (mac; linux)). option(bits, (32; 64)).
        ## graphs.guard $<b, c, 'os = linux'>$ ##
        ## define states_by $<option: term>$ ##
        {{ criterion("states_by", 3) }}{{ native("states_by", predicate="states_by", arity=3, option=option) }}
        ## end ##
        ## states_by $<os>$ ##"#;
    let mut options = Options::default();
    options.natives.register("states_by", StateValueDirective);
    for (graph, testable) in [(RING, 5), ("state(a; b; c). edge(a, b). edge(b, c).", 5)] {
        let model = Model::parse("m", &format!("{graph}{rest}"), &options).unwrap();
        assert_eq!(list_entity_names(&model, Testability::Testable).len(), testable);
        assert_eq!(
            list_entity_names(&model, Testability::Untestable),
            ["entity(states_by,c,os,mac)"]
        );
    }
    let unregistered = parse_model(&format!("{RING}{rest}")).err().unwrap();
    assert_eq!(unregistered.to_string(), "no native directive is called `states_by`");
}

#[test]
fn a_rule_about_an_undeclared_edge_or_state_is_rejected() {
    let graph = "state(home; cart; paid). edge(home, cart, buy). edge(cart, paid). ## graphs.edges $<1>$ ##\n";
    let run = |rule: &str| {
        TestDirectory::with_file("m.ucit", format!("{graph}{rule}\n"))
            .run_shell("ucit enumerate m.ucit")
    };
    let invalid_rules = [
        ":- taken(home, paid).",
        ":- taken(cart, (paid; home), _).",
        ":- step(_, cart, paid, buy).",
        "avoid(piad). :- avoid(S), visited(S).",
    ];
    insta::assert_snapshot!(invalid_rules.map(|rule| run(rule).stderr).concat());
    for rule in [
        ":- taken(cart, paid, \"\").",
        "entity(on) :- taken((home; cart), (cart; paid)).",
        "#const n = 0. edge(home, paid) :- n > 0. :- taken(home, paid).",
        ":- not edge(home, paid), visited(paid).",
    ] {
        assert_eq!(run(rule).status, 0, "{rule}");
    }
}

#[test]
fn invalid_graphs_report_located_errors() {
    let cases = [
        (
            "undeclared_state",
            "state(home; cart).\nedge(home, cart).\nedge(cart, hone).\n## graphs.states ##"
                .to_owned(),
        ),
        (
            "undeclared_input_state",
            format!("{RING}option(a, x, 1).\noption(z, y, 1..2).\n## graphs.states ##"),
        ),
        ("no_start", "state(a; b). edge(a, b). edge(b, a).\n## graphs.states ##".to_owned()),
        ("two_sources", "state(a; b; c). edge((a; b), c).\n## graphs.states ##".to_owned()),
        ("no_graph", "option(x, 1..2).\n## graphs.states ##".to_owned()),
        ("unbounded_rule", format!("{RING}## graphs.states ##\n:- reaches(c, b).")),
        ("unreachable_end", format!("{RING}state(z).\nend_state(z).\n## graphs.states ##")),
        ("end_beyond_bound", format!("{RING}end_state(c).\n## graphs.walks $<max_length: 1>$ ##")),
        ("no_visits", format!("{RING}## graphs.walks $<max_visits: 0>$ ##")),
        ("input_without_graph", "option(login, user, (a; b)).".to_owned()),
        ("mixed_def_use", format!("{RING}## def_use_pair_def ##\n## def_use_pairs ##")),
        (
            "guard_without_edge",
            format!("{RING}option(x, 1..2).\n## graphs.guard $<a, c, 'x = 1'>$ ##"),
        ),
        (
            "varying_edge",
            format!("{RING}option(x, 1..2).\nedge(a, c) :- option(x, 1).\n## graphs.states ##"),
        ),
        ("own_visited", format!("{RING}visited(a).\n## graphs.states ##")),
    ];
    let refusal = |(name, model): &(&str, String)| {
        format!(
            "{name}\n{}",
            TestDirectory::with_file("m.ucit", model).expect_error("ucit construct m.ucit")
        )
    };
    insta::assert_snapshot!(cases.iter().map(refusal).join("\n"));
}
