//! Tests DOT and GraphWalker files, as models and through `graphs.load`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::graphs::measure_suite;
use crate::support::TestDirectory;

/// Builds a GraphWalker model that starts with its first edge. Each edge is written `name source
/// target; guard; actions`, with `-` for no source.
fn build_model(name: &str, actions: &str, edges: &[&str]) -> Value {
    let edges = edges.iter().map(|edge| {
        let mut parts = edge.splitn(3, ';').chain(["", ""]);
        let (head, guard, actions) = parts.next_tuple().unwrap();
        let (name, from, to) = head.split_whitespace().collect_tuple().unwrap();
        let from = (from != "-").then_some(from);
        json!({"id": name, "sourceVertexId": from, "targetVertexId": to, "guard": guard, "actions": [actions]})
    });
    let edges = edges.collect_vec();
    let ends = edges.iter().flat_map(|edge| [&edge["sourceVertexId"], &edge["targetVertexId"]]);
    let vertices = ends
        .filter_map(Value::as_str)
        .unique()
        .map(|id| json!({"id": id, "sharedState": id.starts_with("shared").then_some(id)}));
    let vertices = vertices.collect_vec();
    json!({"name": name, "startElementId": edges[0]["id"], "actions": [actions], "vertices": vertices, "edges": edges})
}

fn write_models(models: &[Value]) -> TestDirectory {
    TestDirectory::with_file(
        "m.json",
        serde_json::to_string_pretty(&json!({"models": models})).unwrap(),
    )
}

fn construct_labels(scratch: &TestDirectory, model: &str) -> Vec<String> {
    let suite = scratch
        .expect_status(0, &format!("ucit construct {model} --fast --format json"))
        .parse_json();
    let join_labels = |test: &Value| {
        test["edges"].as_array().unwrap().iter().map(|label| label.as_str().unwrap()).join(" ")
    };
    suite["tests"].as_array().unwrap().iter().map(join_labels).sorted().collect()
}

/// Returns the testable edges of `dot`, each as its source, target and label without separators.
fn list_dot_edges(dot: &str) -> String {
    let listing = TestDirectory::with_file("m.dot", dot).capture_stdout("ucit enumerate m.dot");
    let edges =
        listing.lines().map(|line| line["entity(edges".len()..].replace(['"', ',', ')'], ""));
    edges.sorted().join(" ")
}

/// Returns the labels of the testable edges of a GraphWalker file with these `models`.
fn list_testable_labels(models: &[Value]) -> String {
    let listing = write_models(models).capture_stdout("ucit enumerate m.json");
    let labels =
        listing.lines().map(|line| line.rsplit(',').next().unwrap().replace(['"', ')'], ""));
    labels.sorted().join(" ")
}

#[test]
fn dot_parsing_matches_graphviz() {
    let dot = "\u{feff}/* a */ DiGraph \"g\" {\r\n # b\r\n rankdir=LR; node [shape=doublecircle]; zu; node [shape=box]
        \"Tür\" [entry=true, label=<<b>x</b>>] // c
        subgraph cluster { edge [label=\"g\" + \"o\"]; \"Tür\":p:n -> {1 -2.5} }
        1 -> \"say \\\"hi\\\"\" -> zu [color=red][label=on]
        -2.5 -> zu; -2.5 -> zu }";
    let listing = TestDirectory::with_file("m.dot", dot).capture_stdout("ucit enumerate m.dot");
    insta::assert_snapshot!(listing.lines().sorted().join("\n"));
    assert_eq!(measure_suite(&TestDirectory::with_file("m.gv", dot), "m.gv"), [3, 7, 6]);
    let strict = TestDirectory::with_file("m.dot", "strict digraph { a -> b [label=x]; a -> b }");
    assert_eq!(construct_labels(&strict, "m.dot"), ["x"]);
}

#[test]
fn a_loaded_graph_accepts_inputs_and_guards() {
    let scratch = TestDirectory::with_file(
        "app.dot",
        "digraph { in -> home [label=ok]; in -> in [label=no] in [entry=true] }",
    );
    scratch.write_file(
        "m.ucit",
        "## graphs.load $<'app.dot'>$ ## ## graphs.inputs $<in: {pin: [good, bad]}>$ ##
        ## graphs.guard $<in, home, 'in.pin = good'>$ ## ## graphs.guard $<in, in, 'in.pin = bad'>$ ##
        ## graphs.edges $<1>$ ##",
    );
    assert_eq!(construct_labels(&scratch, "m.ucit"), ["no", "ok"]);
}

#[test]
fn guards_and_actions_are_evaluated_along_each_walk() {
    let edges = [
        "begin - idle",
        "coin idle idle; credit < 4 && !paid; credit += 2",
        "buy idle done; credit >= 3; paid = true\n credit = credit - 3",
        "change done idle; credit % 2 == 1; --credit",
        "leave idle out; paid && credit === 0",
        "never idle out; credit == 3 || paid === 1",
    ];
    let scratch = write_models(&[build_model("vend", "var credit = 0; paid = false;", &edges)]);
    assert_eq!(construct_labels(&scratch, "m.json"), ["begin coin coin buy change leave"]);
    // The result is the same when a rule requires an ASP encoding of the walk.
    let bounded = "## graphs.load $<'m.json'>$ ## ## graphs.walks $<max_length: 7>$ ##
        entity(L) :- taken(_, _, L).";
    scratch.write_file("m.ucit", bounded);
    assert_eq!(measure_suite(&scratch, "m.ucit"), [1, 6, 5]);
}

#[test]
fn a_counter_guard_is_untestable_only_when_proved() {
    let growing = ["up a a;; n++", "far a b; n > 3", "never a b; n < 0"];
    assert_eq!(
        measure_suite(&write_models(&[build_model("m", "n = 0", &growing)]), "m.json"),
        [1, 5, 2]
    );
    let doubling =
        write_models(&[build_model("m", "n = 1", &["up a a;; n *= 2", "odd a b; n == 3"])]);
    let suite = doubling.expect_status(1, "ucit construct m.json --format json").parse_json();
    assert_eq!(
        suite["entities"],
        json!({"testable": 1, "covered": 1, "untestable": 0, "undecided": 1})
    );
}

#[test]
fn models_share_states_but_not_variables() {
    let mut first =
        build_model("one", "global.key = false", &["in - shared1", "home shared2 end; global.key"]);
    let mut second = build_model(
        "two",
        "n = 5",
        &["over shared1 mid; n == 5; global.key = true", "back mid shared2"],
    );
    second["startElementId"] = Value::Null;
    first["vertices"][0]["name"] = json!("left");
    second["vertices"][0]["name"] = json!("right");
    assert_eq!(
        construct_labels(&write_models(&[first.clone(), second.clone()]), "m.json"),
        ["in over back home"]
    );
    let mut counting = second;
    counting["vertices"][0]["actions"] = json!(["n--"]);
    counting["edges"][0]["guard"] = json!("n == 3");
    let jumps = "in jump:shared1 jump:shared1 jump:shared1 over back home";
    assert_eq!(construct_labels(&write_models(&[first, counting]), "m.json"), [jumps]);
}

#[test]
fn the_start_edge_is_taken_first_and_blocked_elements_are_omitted() {
    let mut content = build_model("m", "", &["go a b", "stay a a", "back b a", "gone b c"]);
    content["vertices"][2]["properties"] = json!({"blocked": true});
    assert_eq!(construct_labels(&write_models(&[content]), "m.json"), ["go back stay"]);
}

#[test]
fn invalid_files_report_located_errors() {
    let dots = [
        "graph { a -- b }",
        "digraph { a -> }",
        "digraph { a -> \"b }",
        "digraph { a -> b",
        "digraph { a -> 2fa }",
        "digraph { a -> b -> a }",
    ];
    let dots =
        dots.map(|dot| TestDirectory::with_file("m.dot", dot).expect_error("ucit construct m.dot"));
    let mut dangling = build_model("m", "", &["go a b"]);
    dangling["edges"][0]["targetVertexId"] = json!("c");
    let scripts =
        ["go a b; Math.random() > 0", "go a b;; n = [1]", "go a b;; n /= 2", "go a b; nn > 0"];
    let models =
        scripts.map(|edge| build_model("m", "n = 0", &[edge])).into_iter().chain([dangling]);
    let mut scratches = models.map(|model| write_models(&[model])).collect_vec();
    scratches.extend(
        ["{\"models\": [}", "{\"tests\": []}"].map(|text| TestDirectory::with_file("m.json", text)),
    );
    let jsons = scratches.iter().map(|scratch| scratch.expect_error("ucit construct m.json"));
    insta::assert_snapshot!(dots.into_iter().chain(jsons).join("\n"));
}

#[test]
fn a_duplicate_edge_gets_an_unused_suffix() {
    let edges = ["go", "go", "go#2"].map(|label| format!("a -> b [label=\"{label}\"];")).concat();
    let scratch = TestDirectory::with_file("g.dot", format!("digraph {{ {edges} }}"));
    assert_eq!(scratch.capture_stdout("ucit enumerate g.dot --count"), "3\n");
}

#[test]
fn graph_names_must_be_declared_and_print_distinctly() {
    let graph = "state(a; b). edge(a, b, go). edge(a, b). ## graphs.edges $<t: 1>$ ##";
    let write_model =
        |extra_rules: &str| TestDirectory::with_file("m.ucit", format!("{graph}\n{extra_rules}"));
    for (extra_rules, expected_cause) in [
        ("state(\"b\"). edge(a, \"b\").", "print alike"),
        ("edge(a, b, \"go\").", "print alike"),
        (":- taken(a, b, og).", "no edge has the label `og`"),
        (":- step(0, a, b, og).", "no edge has the label `og`"),
    ] {
        let message = write_model(extra_rules).expect_error("ucit construct m.ucit");
        assert!(message.contains(expected_cause), "{message}");
    }
    for extra_rules in [":- taken(a, b, go).", ":- step(0, a, b, \"\")."] {
        assert_eq!(write_model(extra_rules).capture_stdout("ucit enumerate m.ucit --count"), "1\n");
    }
}

#[test]
fn a_dot_edge_follows_its_dir_attribute() {
    for (statements, expected) in [
        ("s -> a; t -> a [dir=back]", "at sa"),
        ("s -> a; a -> b [dir=both, label=x]; b -> b [dir=both]; b -> t", "abx bax bb bt sa"),
        ("edge [dir=back]; a -> s; { t -> a }; s -> t [dir=forward]", "at sa st"),
        ("s -> t; t -> s [style=invis, dir=none]", "st"),
    ] {
        assert_eq!(
            list_dot_edges(&format!("digraph {{ {statements} }}")),
            expected,
            "{statements}"
        );
    }
    assert_eq!(list_dot_edges("strict digraph { t -> s; t -> s [dir=back] }"), "st");
}

#[test]
fn an_ambiguous_dot_file_is_rejected() {
    for (statements, reason) in [
        ("a -> b [dir=none]", "has no direction"),
        ("a -> b [dir=backward]", "forward, back, both, none"),
        ("a -> b [dir=Back]", "invalid value `Back`"),
        ("a -> b; a [entry=ture]", "invalid value `ture`"),
        ("\"a\0\" -> b", "NUL character"),
        (&format!("{}a -> b{}", "{".repeat(201), "}".repeat(201)), "the limit of 200"),
    ] {
        let scratch = TestDirectory::with_file("m.dot", format!("digraph {{ {statements} }}"));
        let message = scratch.expect_error("ucit construct m.dot");
        assert!(message.contains(reason) && message.contains("m.dot:1"), "{message}");
    }
}

#[test]
fn an_error_in_a_script_with_escapes_reports_its_line() {
    let text = r#"{"models": [{"name": "n \u003c 3", "vertices": [{"id": "a"}], "edges": [
        {"id": "e", "sourceVertexId": "a", "targetVertexId": "a", "guard": "n \u003c 3"}]}]}"#;
    assert!(
        TestDirectory::with_file("m.json", text)
            .expect_error("ucit construct m.json")
            .contains("m.json:2:")
    );
    let nul = TestDirectory::with_file("m.json", text.replace("003c", "0000"));
    assert!(nul.expect_error("ucit construct m.json").contains("NUL character"));
}

#[test]
fn dot_subgraphs_keys_and_attributes_follow_graphviz() {
    for (statements, expected) in [
        ("subgraph x { a } subgraph x { b } s -> subgraph x { c }", "sa sb sc"),
        ("subgraph x { { a } } s -> subgraph x {}", "sa"),
        ("s [entry=1]; subgraph y { subgraph x { a } } s -> subgraph x { b }", "sb"),
        ("a [entry=1]; subgraph x { a } -> subgraph x { b }", "aa ab ba bb"),
        ("subgraph x { edge [label=p] } edge [dir=back]; subgraph x { a -> s }", "sap"),
        ("s -> a [key=k]; s -> a [key=k, label=p]; s -> a [key=j]", "sa sap"),
        ("edge [label=p]; s -> a [key=k]; edge [label=q]; s -> a [key=k]", "sap"),
        ("edge [key=k]; s -> a; s -> a", "sa sa#2"),
        ("s -> a [Label=p, DIR=back, Style=invis]; s -> b [style=Invis]", "sa sb"),
        ("s [entry=1]; s -> a; { b } [entry=true]; c [Entry=true]; { b c } -> a", "sa"),
    ] {
        assert_eq!(
            list_dot_edges(&format!("digraph {{ {statements} }}")),
            expected,
            "{statements}"
        );
    }
    for statements in [
        "edge [label=p]; s -> a; edge [label=q]; s -> a",
        "s -> a [label=p]; s -> a [key=k, label=q]",
    ] {
        assert_eq!(list_dot_edges(&format!("strict digraph {{ {statements} }}")), "sap");
    }
}

#[test]
fn each_model_that_contains_its_start_element_starts_a_path() {
    let shop = build_model("shop", "", &["open - a", "add a b"]);
    let mut admin = build_model("admin", "", &["login - c", "list c d", "orphan - d"]);
    assert_eq!(
        construct_labels(&write_models(&[shop.clone(), admin.clone()]), "m.json"),
        ["login list", "open add"]
    );
    admin["startElementId"] = json!("c");
    assert_eq!(list_testable_labels(&[shop.clone(), admin.clone()]), "add list open");
    admin["startElementId"] = json!("typo");
    assert!(
        write_models(&[shop, admin])
            .expect_error("ucit construct m.json")
            .contains("`typo` is missing")
    );

    let mut search = build_model("search", "", &["find shared hits"]);
    search["startElementId"] = json!("open");
    let main = build_model("main", "", &["open - shared"]);
    assert_eq!(construct_labels(&write_models(&[search, main]), "m.json"), ["open find"]);
}

#[test]
fn a_start_edge_needs_neither_a_source_nor_a_true_guard() {
    let mut content = build_model("m", "n = 0", &["go - a; n > 0", "on a b"]);
    content["edges"][0]["sourceVertexId"] = json!("Start");
    assert_eq!(construct_labels(&write_models(&[content]), "m.json"), ["go on"]);
    let cycle = write_models(&[build_model("m", "n = 0", &["go a b; n > 0", "back b a"])]);
    assert_eq!(cycle.capture_stdout("ucit enumerate m.json -t 2 --count"), "1\n");
}

#[test]
fn separate_files_join_by_shared_state_and_not_by_name() {
    let entry = build_model("entry", "", &["enter gate shared; global.open"]);
    let mut desk = build_model("desk", "global.open = true", &["pass shared gate"]);
    desk["startElementId"] = json!("enter");
    let scratch = write_models(&[entry]);
    scratch.write_file("desk.json", json!({"models": [desk]}).to_string());
    let loads = ["desk", "m", "desk"].map(|name| format!("## graphs.load $<'{name}.json'>$ ##\n"));
    scratch.write_file("m.ucit", loads.concat() + "## graphs.edges $<t: 2>$ ##");
    let expected = "entity(edges,\"entry/gate\",shared,enter,shared,\"desk/gate\",pass)\n";
    assert_eq!(scratch.capture_stdout("ucit enumerate m.ucit"), expected);
}

#[test]
fn a_walk_does_not_reverse_a_jump_while_an_edge_is_enabled() {
    let mut first = build_model("one", "", &["in - shared"]);
    first["vertices"][0]["name"] = json!("left");
    let mut second =
        build_model("two", "n = 0", &["out shared end; n < 2", "late shared end; n == 2"]);
    second["startElementId"] = Value::Null;
    second["vertices"][0]["actions"] = json!(["n++"]);
    assert_eq!(list_testable_labels(&[first, second]), "in jump:shared out");
}

#[test]
fn strings_and_null_follow_javascript() {
    let actions = r#"s = 'tea'; e = ""; d = "7"; i = d; i++; none = null; q = 'it\'s'"#;
    let true_guards = [
        r#"s == "tea" && s !== 'pot' && q === "it's""#,
        "!e && !!s && !none",
        "s + 1 + true + none === 'tea1truenull'",
        "d == 7 && d !== 7 && d * 2 === 14 && i === 8 && e == 0",
        "s < 'tee' && '10' < '9' && '10' > 9",
        "none == null && none != 0 && none >= 0",
        "s != 0 && !(s < 1) && !(s >= 1)",
    ];
    for guard in true_guards {
        let edges = ["in - a", &format!("yes a b; {guard}"), &format!("no a b; !({guard})")];
        assert_eq!(list_testable_labels(&[build_model("m", actions, &edges)]), "in yes", "{guard}");
    }
    let doubling =
        write_models(&[build_model("m", "s = 'x'", &["up a a;; s += s", "odd a b; s == 'xxx'"])]);
    let suite = doubling.expect_status(1, "ucit construct m.json --format json").parse_json();
    assert_eq!(suite["entities"]["undecided"], 1);
}

#[test]
fn explain_names_a_variable_that_is_read_before_assignment() {
    for edge in ["use a b; n > 0", "use a b; true; n++"] {
        let scratch = write_models(&[build_model("m", "", &["in - a", edge, "set a c;; n = 1"])]);
        let explanation = scratch.capture_stdout("ucit explain m.json");
        assert!(explanation.contains("`n` is read before an action assigns it"), "{explanation}");
        assert!(!explanation.contains("guard is false"), "{explanation}");
    }
    let message =
        write_models(&[build_model("m", "n++", &["in - a"])]).expect_error("ucit construct m.json");
    assert!(message.contains("`n` is read before") && message.contains("m.json:"), "{message}");
}
