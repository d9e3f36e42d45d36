//! Tests the import of PICT, ACTS, CTWedge, CASA and DIMACS files.

mod acts_xml;
mod cargo;
mod feature_models;
mod pict_features;
mod typos;

use itertools::Itertools;

use crate::support::TestDirectory;

/// Returns every valid row, sorted, of a model with at most nine parameters.
fn get_valid_rows(name: &str, text: &str) -> Vec<String> {
    construct_all_rows(&TestDirectory::with_file(name, text), name)
}

fn construct_all_rows(scratch: &TestDirectory, name: &str) -> Vec<String> {
    let suite = scratch.capture_stdout(&format!("ucit construct {name} -t 9"));
    suite.lines().skip(1).map(str::to_owned).sorted().collect()
}

fn count_entities(scratch: &TestDirectory, arguments: &str) -> usize {
    scratch.capture_stdout(&format!("ucit enumerate --count {arguments}")).trim().parse().unwrap()
}

fn collect_errors(name: &str, texts: &[&str]) -> String {
    let get_error =
        |text| TestDirectory::with_file(name, text).expect_error(&format!("ucit construct {name}"));
    texts.iter().map(get_error).join("")
}

#[test]
fn one_model_has_the_same_rows_in_every_format() {
    let expected = ["0,0", "0,1", "0,2", "1,2"];
    assert_eq!(get_valid_rows("m.pict", "a: 0, 1\nb: 0, 1, 2\nIF [a] = 1 THEN [b] > 1;"), expected);
    assert_eq!(get_valid_rows("m.txt", "a: 0, 1\nb: 0, 1, 2\nNOT [a] = 1 OR [b] = 2;"), expected);
    assert_eq!(
        get_valid_rows(
            "m.txt",
            "[Parameter]\na(int):0,1\nb (int) : [0], 1, 2\n[Constraint]\nC1: a = 1 => b * 2 > 2 && b != 7"
        ),
        expected
    );
    assert_eq!(
        get_valid_rows(
            "m.ctw",
            "Model M /* # */ Parameters: a: {0 1}; b: [0..2]\nConstraints: # a == 1 // #\n -> b >= 2 #"
        ),
        expected
    );
    let casa = TestDirectory::with_file("m_2way.model", "2\n2\n2 3\n");
    casa.write_file("m.constraints", "1\n2\n- 1  + 4\n");
    assert_eq!(construct_all_rows(&casa, "m_2way.model"), expected);
}

#[test]
fn pict_constraints_have_pict_semantics() {
    let parameters = "Port: 80, 443 (5)\nTo: <port>, 1e3\nWay: ws, WSS\n";
    for (constraint, expected) in [
        ("[port] >= [TO];", 6),
        ("[Port] <> [To];", 8),
        ("[To] = 1000;", 4),
        ("[Way] = \"wss\"; [Port] IN {80}; # two on a line", 3),
        ("[Way] NOT LIKE \"w?\";", 6),
        ("[Way] > \"ws\";", 6),
        (
            "if [Port] = 80\n# a comment; inside\nthen [To] not in {80, 443} else [Way] like \"*SS\";",
            5,
        ),
        ("NOT [Port] = 80 AND [To] > 80 OR [Way] = \"ws\";", 8),
    ] {
        assert_eq!(
            get_valid_rows("m.pict", &format!("{parameters}{constraint}")).len(),
            expected,
            "{constraint}"
        );
    }
}

#[test]
fn pict_statements_are_classified_in_any_order() {
    let text =
        "[If mode] = \"a[0]\" OR [Not set] = \"C#\";\nIf mode: a[0], <none>\nNot set: C#, f(x)\n";
    assert_eq!(get_valid_rows("m.pict", text), ["<none>,C#", "a[0],C#", "a[0],f(x)"]);
}

#[test]
fn versions_are_matched_as_text_and_decimals_are_ordered_numerically() {
    assert_eq!(get_valid_rows("m.pict", "V: 3.1, 3.9, 3.10\n[V] IN {3.10, 3.9};"), ["3.10", "3.9"]);
    assert_eq!(
        get_valid_rows("m.pict", "R: -0.5, 0.25, 0.5, 0.75\n[R] > 0.25 OR [R] < -0.1;").len(),
        3
    );
}

#[test]
fn bom_line_endings_and_non_ascii_text_do_not_change_the_rows() {
    let clean = "Größe: klein, groß\n色: 赤, 青\n{ größe, 色 } @ 2\nIF [GRÖSSE] = \"groß\" THEN [色] = \"赤\";\n";
    assert_eq!(get_valid_rows("m.pict", clean), ["groß,赤", "klein,赤", "klein,青"]);
    for line_ending in ["\r\n", "\r"] {
        assert_eq!(
            get_valid_rows("m.pict", &format!("\u{feff}{}", clean.replace('\n', line_ending))),
            get_valid_rows("m.pict", clean)
        );
    }
    let latin1 = TestDirectory::with_file("m.pict", b"A: x, y\nB: caf\xe9, tea\n");
    assert!(latin1.expect_error("ucit construct m.pict").contains("line 2 is not UTF-8"));
}

#[test]
fn an_invalid_value_masks_its_test() {
    let scratch = TestDirectory::with_file("m.pict", "A: ~0, 1, 2\nB: x, y, ~z\nC: p, q\n");
    scratch.write_file(
        "m.acts",
        "[Parameter]\nA (int): 1, 2 ; 0\nB (enum): x, y ; z\nC (enum): p, q\n",
    );
    scratch.write_file("m.ucit", scratch.capture_stdout("ucit expand m.pict"));
    for (model, expected) in
        [("m.pict", 20), ("m.acts", 20), ("m.ucit", 20), ("m.pict -t 1", 8), ("m.pict -t 3", 16)]
    {
        assert_eq!(count_entities(&scratch, model), expected, "{model}");
    }
    let suite = scratch.capture_stdout("ucit construct m.pict");
    assert!(suite.lines().all(|row| row.matches('~').count() <= 1), "{suite}");
    let valid = suite.lines().skip(1).filter(|row| !row.contains('~'));
    let pairs = valid.flat_map(|row| row.split(',').combinations(2)).unique();
    assert_eq!(pairs.count(), 12, "{suite}");
    assert_eq!(
        get_valid_rows("m.pict", "A: ~0, 1\nB: x, y\nIF IsNegative(A) THEN [B] = \"x\";"),
        ["1,x", "1,y", "~0,x"]
    );
}

#[test]
fn groups_add_their_tuples_once() {
    let parameters = "A: 1, 2\nB: 1, 2\nC: 1, 2\nD: 1, 2\n";
    for (extra_lines, expected) in [
        ("{ A, B, C } @ 3", 24 + 8),
        ("{ a, b }\n{ B, C } @ 5", 24),
        ("E: 1, ~2\n{ A, B, E } @ 3\n{ A, E }", 24 + 16 + 8),
    ] {
        let scratch = TestDirectory::with_file("m.pict", format!("{parameters}{extra_lines}"));
        assert_eq!(count_entities(&scratch, "m.pict"), expected, "{extra_lines}");
    }
}

#[test]
fn an_acts_test_set_seeds_the_suite() {
    let acts = "[Parameter]\nn (int): 1, 2, 3\nb (boolean): TRUE, FALSE\n[Constraint]\nn = 3 => b = true\n[Test Set]\nb,n\nfalse,2\n*,3\n";
    let suite = TestDirectory::with_file("m.acts", acts).capture_stdout("ucit construct m.acts");
    assert_eq!(suite.lines().take(3).collect_vec(), ["n,b", "2,FALSE", "3,TRUE"]);
}

#[test]
fn ctwedge_implication_is_left_associative() {
    let text = "Model M Parameters: a: Boolean b: Boolean step: {\"two words\"} c: Boolean Constraints: # a => b => c #";
    assert_eq!(get_valid_rows("m.ctw", text).len(), 5);
}

#[test]
fn dimacs_names_its_columns_and_lets_clauses_span_lines() {
    let scratch = TestDirectory::with_file(
        "m.cnf",
        "c made by hand\nc 1 tls bool\nc 3$ tls\np cnf 3 2\n-1\n2 0 -3 0\n%\n0\n",
    );
    assert!(scratch.capture_stdout("ucit construct m.cnf").starts_with("tls,x2,tls_3\n"));
    assert_eq!(
        construct_all_rows(&scratch, "m.cnf"),
        ["false,false,false", "false,true,false", "true,true,false"]
    );
}

#[test]
fn pict_errors_have_locations() {
    insta::assert_snapshot!(collect_errors(
        "m.pict",
        &[
            "Os: linux, mac\n[Oss] = \"mac\";",
            "Os: linux, mac\n[Os] = \"linxu\";",
            "Os: linux, ~mac\n[Os] = \"~mac\";",
            "Os: linux, mac\n[Os] LIKE \"w*\";",
            "Os: linux, mac\n[Os] = \"mac\"",
            "Os: linux, mac\nIF Os IN {\"mac\", \"linux\"} THEN Os = \"mac\";",
            "Os: linux, mac,,",
            "Call: f(1), f(2)",
            "Os: linux\nOS: mac",
            "Os: ~linux",
            "Size: 1, 2\nOther: <Sise>",
            "Size: 1, N/A\n[Size] > 0;",
            "Size: 1, 2\n[Size] + 1 > 2;",
            "V: 3.9, 3.11, 3.12\n[V] >= 3.11;",
            "V: 1.2.9, 1.2.10\n[V] > \"1.2.9\";",
            "$Result: a, b",
            "Size @ 3: 1, 2",
            "Size: 1, 2\n{ Size, Colour } @ 2",
            "# nothing\n",
        ]
    ));
}

#[test]
fn acts_and_ctwedge_errors_have_locations() {
    let acts = collect_errors(
        "m.acts",
        &[
            "[Parameter]\nn (int): 1, 2\n[Constraint]\nn != one",
            "[Parameter]\nn (int): 1, 2.5",
            "[Parameter]\nn (double): 1.5",
            "[Parameter]\na (boolean): true, false\n[Constraint]\na => a => a",
            "[Parameter]\nn (int): 1, 2\n[Constrant]\nn != 1",
            "[Parameter]\nsize (int): 1, 2\n[Relation]\nR: (sise, 1)",
            "[Parameter]\nn (int): 1, 2\n[Test Set]\nn\n3",
            "[System]\nn (int): 1, 2",
        ],
    );
    let ctwedge = collect_errors(
        "m.ctw",
        &[
            "Model M Parameters: a: Boolean Constraints: # a",
            "Model M Parameters: a: {on off} Constraints: # a = of #",
            "Model M Parameters: a: [0 .. 2000000000]",
            "Model M Parameters: a: [3 .. 1]",
            "Model M Parameters: a: {x, y",
        ],
    );
    insta::assert_snapshot!(acts + &ctwedge);
}

#[test]
fn casa_and_dimacs_errors_have_locations() {
    let casa = TestDirectory::with_file("m.model", "2 2 2 2");
    casa.write_file("m.constraints", "1 2 - 0 - 4");
    let texts = ["p cnf 2 2\n1 2 0\n", "p cnf 2 1\n1 3 0\n", "1 2 0\n", "p cnf 4000000000 0\n"];
    insta::assert_snapshot!(
        casa.expect_error("ucit construct m.model")
            + &collect_errors("m.model", &["2 3 2 2", "2 1 2 2"])
            + &collect_errors("m.cnf", &texts)
    );
}

#[test]
fn a_casa_constraints_file_is_found_in_any_case_and_rejected_if_misspelled() {
    let create_files = |name: &str| {
        let scratch = TestDirectory::with_file("M.MODEL", "2 2 2 2");
        scratch.write_file(name, "1 2 - 0 - 2");
        scratch
    };
    assert_eq!(count_entities(&create_files("M.CONSTRAINTS"), "M.MODEL"), 3);
    assert_eq!(count_entities(&create_files("M2.constraints"), "M.MODEL"), 4);
    for name in ["M.constraint", "m.constraints.txt"] {
        let message = create_files(name).expect_error("ucit construct M.MODEL");
        assert!(message.contains(&format!("{name} would not be read")), "{message}");
    }
}

#[test]
fn verify_cites_the_masking_rule_for_two_invalid_values() {
    let scratch = TestDirectory::with_file("m.pict", "A: 1, ~x\nB: 1, ~y\n");
    scratch.write_file("s.csv", "A,B\n~x,~y\n");
    let message = scratch.expect_status(1, "ucit verify m.pict s.csv").stderr;
    assert!(message.contains("A test contains at most one invalid value"), "{message}");
}

#[test]
fn other_separators_and_wrapped_lists_are_errors() {
    assert_eq!(get_valid_rows("m.pict", "A, 1, 2\nB, x\n"), ["1,x", "2,x"]);
    for (name, text, reason) in [
        ("m.pict", "A: 1, 2\n   3, 4\nB: x, y", "this line has no `:`"),
        ("m.pict", "Printers, second draft\nA: 1, 2", "this line has no `:`"),
        ("m.pict", "// note: old\nA: 1, 2", "a comment starts with `#`"),
        ("m.pict", "A: 1; 2; 3\nB: x, y", "separate values with `,`"),
        ("m.pict", "A:\t1\t2\nB: x, y", "separate values with `,`"),
        ("m.acts", "[Parameter]\na (int): 1; 2; 3", "separate values with `,`"),
    ] {
        assert!(collect_errors(name, &[text]).contains(reason), "{text}");
    }
    let truncated = TestDirectory::with_file("m.model", "2 2 2 2");
    truncated.write_file("m.constraints", "");
    assert!(truncated.expect_error("ucit construct m.model").contains("m.constraints is empty"));
}

#[test]
fn a_nul_character_is_an_error_at_its_location() {
    let message = collect_errors("m.pict", &["A: 1, 2\nB\0: 1, 2\n"]);
    assert!(message.contains("m.pict:2:2") && !message.contains("generated"), "{message}");
}
