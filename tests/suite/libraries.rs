//! Tests libraries: definitions, the search path, templates, predicate ownership and help.

use crate::language::{count_entities, list_entities};
use crate::support::{TestDirectory, get_repository_root, list_files};

/// Returns the text that `body` renders to in a definition with `parameters`, when called with
/// `arguments`.
#[track_caller]
fn render_template(parameters: &str, body: &str, arguments: &str) -> String {
    let model = format!(
        "## define d $<{parameters}>$ ##\nentity({body}).\n## end ##\n## d $<{arguments}>$ ##"
    );
    let scratch = TestDirectory::with_file("m.ucit", model);
    scratch.write_file("data.txt", "p\r\nq\r\n");
    let program = scratch.capture_stdout("ucit expand m.ucit");
    let entity =
        program.lines().find_map(|command| command.strip_prefix("entity(")?.strip_suffix(")."));
    entity.unwrap().to_owned()
}

#[test]
fn arguments_are_typed_and_have_defaults() {
    assert_eq!(render_template("a: int, b: int = 4", "{{ a + b }}", "3"), "7");
    assert_eq!(render_template("t: int, u: int = strength", "{{ t }}, {{ u }}", ""), "2, 2");
    assert_eq!(render_template("on: bool", "{{ not on }}", "on: True"), "false");
    assert_eq!(
        render_template("a: term, b: text", "{{ a }}, {{ b | length }}", "b: 123, a: 'A b'"),
        "\"A b\", 3"
    );
    assert_eq!(
        render_template("xs: list = [a, 'B']", "{{ xs | terms }}, {{ xs | pool }}", ""),
        "a, \"B\", (a; \"B\")"
    );
    assert_eq!(render_template("m: map", "{{ m.k[1] }}", "{k: [1, 2]}"), "2");
    assert_eq!(render_template("e: expr = none", "{{ e is none }}", ""), "true");
    assert_eq!(render_template("f: file", "{{ f.text | lines | terms }}", "data.txt"), "p, q");
    assert_eq!(
        render_template(
            "a: int, *xs: list, *m: map",
            "{{ xs | terms }}, {{ m | terms }}",
            "1, 2, k: 3, 4"
        ),
        "2, 4, k"
    );
}

#[test]
fn macro_output_is_asp_and_other_text_is_quoted() {
    assert_eq!(
        render_template("", "{% macro f(x) %}g({{ x }}){% endmacro %}{{ f('A') }}", ""),
        "g(\"A\")"
    );
    assert_eq!(
        render_template("", "{{ 'g(1)' }}, {{ 'g(1)' | safe }}, {{ 1.5 }}", ""),
        "\"g(1)\", g(1), \"1.5\""
    );
}

#[test]
fn a_template_may_contain_an_aggregate_and_its_end_delimiter() {
    let model =
        "## define d ##\n% ## end ##\n{#true; p}. entity(\"## end ##\") :- p.\n## end ## ## d ##";
    assert_eq!(count_entities(model), 1);
}

#[test]
fn once_and_fresh_isolate_calls() {
    let model = "## define d $<n: int>$ ##
        {% if once('first') %}entity(first, {{ n }}).{% endif %}
        {% set own = fresh('own') %}{{ own }}({{ n }}). entity({{ n }}, X) :- {{ own }}(X).
        ## end ## ## d $<1>$ ## ## d $<2>$ ##";
    assert_eq!(count_entities(model), 3);
}

#[test]
fn every_kind_of_value_passes_through_a_nested_call() {
    let nested =
        "## wrap $<{'my os': ['Mac OS', linux], n: [1, 2]}, '`my os` = linux -> n = 2'>$ ##
        ## define wrap $<m: map, e: expr>$ ##
        ## inner $<{{ m }}>$ ## ## configs.constraint $<{{ e }}>$ ##
        ## end ##
        ## define inner $<m: map>$ ##
        {% for key in m %}## configs.options $<{{ key }}: {{ m[key] }}>$ ##{% endfor %}
        ## end ##";
    let plain = "option(\"my os\", (\"Mac OS\"; linux)). option(n, 1..2). :- option(\"my os\", linux), option(n, 1).";
    assert_eq!(list_entities(nested, ""), list_entities(plain, ""));
}

#[test]
fn a_caller_that_reads_a_criterion_consumes_it() {
    let model = "option(a, 0..2). option(b, 0..2). ## diagonal ##
        ## define diagonal ##
        ## configs.t_tuple ## same(V) :- t_tuple(a, V, b, V). {{ criterion('same', 1) }}
        ## end ##";
    assert_eq!(count_entities(model), 3);
}

#[test]
fn earlier_directories_on_the_search_path_take_precedence() {
    let scratch = TestDirectory::with_file(
        "m/model.ucit",
        "## configs.configs.t_tuple ## option(built, in).",
    );
    let mut outputs = Vec::new();
    for directory in ["none", "path", "second", "first", "m/libraries"] {
        let definition = format!("## define t_tuple ## entity(\"{directory}\"). ## end ##");
        scratch.write_file(&format!("{directory}/configs/configs.ucit"), definition);
        let command = "mkdir -p first second; UCIT_PATH=missing:path ucit enumerate m/model.ucit -L first -L second";
        outputs.push(scratch.capture_stdout(command));
    }
    for (output, expected) in
        outputs.iter().zip(["built", "path", "second", "first", "m/libraries"])
    {
        assert!(output.contains(expected), "{outputs:?}");
    }
}

#[test]
fn a_short_name_prefers_a_users_directive_to_a_built_in_one() {
    let directory = TestDirectory::with_file("m.ucit", "## require ##");
    directory.write_file("libraries/team.ucit", "## define require ## entity(own). ## end ##");
    assert_eq!(directory.capture_stdout("ucit enumerate m.ucit"), "entity(own)\n");
}

#[test]
fn a_library_calls_its_own_definitions_first() {
    let scratch = TestDirectory::with_file(
        "m.ucit",
        "## define helper ## entity(model). ## end ## ## outer ##",
    );
    scratch.write_file(
        "libraries/a.ucit",
        "## define outer ## ## helper ## ## end ## ## define helper ## entity(own). ## end ##",
    );
    scratch.write_file("libraries/b.ucit", "## define helper ## entity(other). ## end ##");
    assert!(scratch.capture_stdout("ucit enumerate m.ucit").contains("own"));
}

#[test]
fn help_is_extracted_from_the_comment_above_a_definition() {
    let library = "% About the file.\n\n% Does this. And more.\n%\n% Details.\n## define first $<t: int, xs: list = [a]>$ ## ## end ##\n## define _hidden ## ## end ##\n## define bare ## ## end ##";
    let scratch = TestDirectory::with_file("team/mine.ucit", library);
    assert_eq!(
        scratch.capture_stdout("ucit libraries -L . team"),
        "team.mine\n  first  Does this.\n  bare\n"
    );
    let help = "## team.mine.first $<t: int = -t, xs: list = [a]>$ ##\n\nDoes this. And more.\n\nDetails.\n";
    assert_eq!(scratch.capture_stdout("ucit libraries -L . mine.first"), help);
    assert!(scratch.expect_error("ucit libraries -L . frist").contains("first"));
}

#[test]
fn the_built_in_libraries_work_as_user_libraries() {
    let (scratch, libraries) = (TestDirectory::new(), get_repository_root().join("libraries"));
    for file in list_files(&libraries) {
        let name = file.strip_prefix(&libraries).unwrap().display();
        let text = std::fs::read_to_string(&file).unwrap();
        scratch.write_file(&format!("copied/{name}"), &text);
        scratch.write_file(&format!("edited/{name}"), text + "% One more line.");
    }
    for starter in get_repository_root().join("starters").read_dir().unwrap() {
        let model = starter.unwrap().path();
        let run_enumerate = |arguments| {
            scratch.capture_stdout(&format!("ucit enumerate '{}' {arguments}", model.display()))
        };
        assert_eq!(["-L copied", "-L edited"].map(run_enumerate), ["", ""].map(run_enumerate));
    }
}

#[cfg(unix)]
#[test]
fn symlinks_in_a_library_directory_may_be_cyclic_or_dangling() {
    let scratch = TestDirectory::with_file("m.ucit", "## team.mine.one ##");
    scratch.write_file("elsewhere/mine.ucit", "## define one ## entity(1). ## end ##");
    scratch.capture_stdout(
        "mkdir libraries; cd libraries; ln -s ../elsewhere team; ln -s . loop; ln -s gone old.ucit",
    );
    assert_eq!(scratch.capture_stdout("ucit enumerate m.ucit"), "entity(1)\n");
    assert!(scratch.expect_error("ucit libraries old").contains("cannot read libraries/old.ucit"));
    assert!(scratch.expect_error("ucit libraries -L gone").contains("there is no directory gone"));
}

/// Returns a directory with `model` and the library `checks`, whose template starts with `prefix`.
fn create_library_model(prefix: &str, model: &str) -> TestDirectory {
    let scratch = TestDirectory::with_file(
        "m.ucit",
        format!("option(a, 1..3). option(b, 1..2).\n## checks.values ##\n{model}\n"),
    );
    scratch.write_file(
        "libraries/checks.ucit",
        format!(
            "## define values ##\n{prefix}\nskip(nothing).\nvalue(O, V) :- option(O, V), not skip(O).\n\
             {{{{ criterion('value', 2) }}}}\n## end ##\n## define more ## skip(b). ## end ##\n"
        ),
    );
    scratch.write_file(
        "libraries/other.ucit",
        "## define private ##\nskip(a).\n## end ##\n\
         ## define shared ## {{ extensible('skip', 1) }} skip(a). ## end ##\n\
         ## define pairs ## {{ tuples('pair', 'option', 2) }} ## end ##\n",
    );
    scratch
}

#[test]
fn a_predicate_with_two_owners_is_an_error() {
    let get_error =
        |prefix, model| create_library_model(prefix, model).expect_error("ucit construct m.ucit");
    insta::assert_snapshot!(
        [get_error("", "skip(a)."), get_error("", "## other.private ##")].concat()
    );
    for (prefix, model, predicate) in [
        ("", "{ skip(a) }.", "skip/1"),
        ("", "#external skip(a). [true]", "skip/1"),
        ("", "value(c, 1).", "value/2"),
        ("", "## define own ## skip(a). ## end ## ## own ##", "skip/1"),
        ("", "## other.shared ##", "skip/1"),
        ("", "## other.pairs ## pair(1, 2, 3, 4).", "pair/4"),
        ("{{ extensible('skip', 1) }}", "## other.private ##", "skip/1"),
        ("{{ 'fa' ~ 'st' }}.", "## bool_expr $<fast, 'a = 1'>$ ##", "fast/0"),
        ("## bool_expr $<fast, 'a = 1'>$ ##", "fast.", "fast/0"),
        ("", "state(s). states(t). ## graphs.states ##", "states/1"),
        ("", "state(s). any_order(s, s). ## graph_theory.any_order ##", "any_order/2"),
        ("", "state(s). path_leads_to(s, s). ## graphs.states ##", "path_leads_to/2"),
    ] {
        let message = get_error(prefix, model);
        assert!(
            message.contains(&format!("`{predicate}` is defined by both")),
            "{model}: {message}"
        );
    }
}

#[test]
fn predicates_may_be_read_and_extensible_ones_defined() {
    let extensible = "{{ extensible('skip', 1) }}";
    for (prefix, model, entity_count) in [
        ("", "skip(a, b). #show skip/2.", 5),
        ("", "entity(O) :- skip(O).", 6),
        ("", "## checks.more ##", 3),
        (extensible, "skip(a).", 2),
        (extensible, "## other.shared ##", 2),
        ("#defined fixed/1. :- fixed(V), not option(a, V).", "fixed(1).", 3),
        ("", "## bool_expr $<fast, 'a = 1'>$ ## fast :- option(a, 2). :- fast.", 3),
        ("", "## bool_var $<[c]>$ ## parameter(local, d, 1). #show parameter/3.", 7),
        ("", "## t_tuple $<1>$ ## t_tuple(c, 1).", 11),
    ] {
        let scratch = create_library_model(prefix, model);
        scratch.capture_stdout("ucit expand m.ucit > compiled.ucit");
        for name in ["m.ucit", "compiled.ucit"] {
            let entities = scratch.capture_stdout(&format!("ucit enumerate {name}"));
            assert_eq!(entities.lines().count(), entity_count, "{name}: {model}");
        }
    }
}

#[test]
fn the_short_name_load_reads_a_graph() {
    let directory =
        TestDirectory::with_file("model.ucit", "## load $<'g.dot'>$ ## ## edges $<t: 1>$ ##");
    directory.write_file("g.dot", "digraph { a -> b -> c }");
    assert_eq!(directory.capture_stdout("ucit enumerate model.ucit").lines().count(), 2);
}
