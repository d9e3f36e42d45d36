//! Tests `configs.load`, and the directives that are equivalent to the features of imported files.

use super::support::{construct_rows, create_model, format_calls, list_entities, list_valid_rows};
use crate::support::TestDirectory;

const PICT: &str =
    "n: 1, 2, ~0\npaper: a4 (5), letter | us-letter\nsides: one, two\nink: black, red
$cost: low, high\n{ n, paper, sides } @ 3
IF [paper] = \"letter\" THEN [sides] = \"one\";
IF [ink] = \"red\" THEN [$cost] = \"high\" ELSE [$cost] = \"low\";\n";
const ACTS: &str = "[Parameter]\nn (int): 1, 2, 3\ntls (boolean): true, false\nos (enum): bsd, mac
[Constraint]\nn > 2 => tls\n[Test Set]\nn,tls,os\n2,*,mac\n";

#[test]
fn a_loaded_file_gives_the_same_suite_as_the_file_itself() {
    let directory = TestDirectory::with_file("data/m.constraints", "1\n2\n- 0 - 2\n");
    for (name, text) in [
        ("m.pict", PICT),
        ("m.acts", ACTS),
        (
            "m.ctw",
            "Model M Parameters: a: [1 .. 3] b: Boolean c: {x y} Constraints: # a > 1 => b #",
        ),
        ("m.cnf", "p cnf 3 2\n1 -2 0\n2 3 0\n"),
        ("m.model", "3\n4\n2 2 2 3\n"),
    ] {
        directory.write_file(&format!("data/{name}"), text);
        directory.write_file("m.ucit", format_calls(&format!("load 'data/{name}'")));
        for flags in ["--fast", "--fast -t 1"] {
            let [loaded, direct] = ["m.ucit", &format!("data/{name}")].map(|model| {
                directory.expect_status(0, &format!("ucit construct {model} {flags}"))
            });
            assert_eq!((loaded.stdout, loaded.stderr), (direct.stdout, direct.stderr), "{name}");
        }
    }
}

#[test]
fn directives_express_a_pict_model() {
    let directory = create_model(
        "options n: [1, 2], paper: [a4, letter], sides: [one, two], ink: [black, red]
         invalid n: ['~0']
         weights paper: {a4: 5}
         aliases paper: {letter: [us-letter]}
         result name: '$cost', cases: {high: 'ink = red'}, default: low
         constraint 'paper = letter -> sides = one'
         t_tuple
         t_tuple t: 3, options: [n, paper, sides]",
    );
    directory.write_file("m.pict", PICT);
    assert_eq!(list_entities(&directory, "m.ucit"), list_entities(&directory, "m.pict"));
    for (writer, reader) in [("m.ucit", "m.pict"), ("m.pict", "m.ucit")] {
        directory.capture_stdout(&format!("ucit construct {writer} --fast > suite.csv"));
        assert!(directory.read_file("suite.csv").contains("us-letter"));
        directory.capture_stdout(&format!("ucit verify {reader} suite.csv"));
    }
}

#[test]
fn a_seed_test_starts_the_suite_like_an_acts_test_set() {
    let directory =
        create_model("options n: 1..3, os: [bsd, mac]\nseed_test os: mac, n: 2\nseed_test n: 3");
    directory.capture_stdout("ucit expand m.ucit > compiled.ucit");
    for model in ["m.ucit", "compiled.ucit"] {
        let rows = construct_rows(&directory, model);
        assert!(rows.len() == 6 && rows[0] == "2,mac" && rows[1].starts_with("3,"), "{rows:?}");
    }
}

#[test]
fn multiple_files_and_user_rules_form_one_model() {
    let directory = create_model(
        "options size: [1, 2]
         load 'a.cnf'
         load 'b.model', format: pict, allow_unknown_values: true
         constraint 'x1 -> size = 2'
         constraint 'x2 <-> Os = mac'",
    );
    directory.write_file("a.cnf", "p cnf 2 1\n1 2 0\n");
    directory.write_file("b.model", "Os: bsd, mac, sun\n[Os] NOT IN {\"sun\", \"vms\"};\n");
    let expected = ["1,false,true,mac", "2,false,true,mac", "2,true,false,bsd", "2,true,true,mac"];
    assert_eq!(list_valid_rows(&directory), expected);
}

#[test]
fn a_criterion_replaces_the_default_but_not_a_sub_model() {
    let directory = create_model("load 'm.pict'\nt_tuple t: 1");
    directory.write_file("m.pict", "a: 1, 2\nb: 1, 2\nc: 1, 2\n{ a, b } @ 2\n");
    assert_eq!(list_entities(&directory, "m.ucit").len(), 6 + 4);
}

#[test]
fn an_explanation_cites_both_files() {
    let directory = create_model("load 'm.acts'\nconstraint 'os = mac -> not tls'");
    directory.write_file("m.acts", ACTS);
    let result = directory.run_shell("ucit explain m.ucit 'n=3, os=mac'");
    let message = result.stdout + &result.stderr;
    assert!(message.contains("m.acts:6:") && message.contains("m.ucit:2:"), "{message}");
}

#[test]
fn a_constraint_can_exclude_the_cargo_build_without_features() {
    let directory = create_model("load 'Cargo.toml', package: tls\nconstraint 'ring or openssl'");
    directory.write_file("Cargo.toml", "[workspace]\nmembers = [\"tls\"]\n");
    let features = "[features]\ndefault = [\"ring\"]\nring = []\nopenssl = []\n";
    directory.write_file("tls/Cargo.toml", format!("[package]\nname = \"tls\"\n{features}"));
    directory.write_file("tls/src/lib.rs", "");
    let rows = construct_rows(&directory, "m.ucit --fast");
    assert_eq!((rows.len(), &*rows[0]), (3, "true,false"));
    assert_eq!(list_valid_rows(&directory), ["false,true", "true,false", "true,true"]);
}
