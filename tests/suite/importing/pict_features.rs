//! Tests PICT's aliases, empty and repeated values, unknown values and result parameters.

use itertools::Itertools;

use super::{count_entities, get_valid_rows};
use crate::support::TestDirectory;

#[test]
fn constraints_match_aliases_unless_a_primary_name_matches() {
    let parameters = "fs: ext4, apfs | apple, ntfs | EXT4\n";
    for (constraint, expected) in [
        ("[fs] = \"APPLE\";", "apfs"),
        ("[fs] LIKE \"app*\";", "apfs"),
        ("[fs] NOT IN {\"apple\", \"ntfs\"};", "ext4"),
        ("[fs] = \"ext4\";", "ext4"),
    ] {
        assert_eq!(get_valid_rows("m.pict", &format!("{parameters}{constraint}")), [expected]);
    }
}

#[test]
fn an_unquoted_number_matches_every_spelling_of_that_number() {
    for (literal, expected) in
        [("2", &["2", "2.00"][..]), ("\"2.00\"", &["2.00"]), ("2.10", &["2.10"])]
    {
        let model = format!("n: 2, 2.00, 2.1, 2.10\n[n] = {literal};");
        assert_eq!(get_valid_rows("m.pict", &model), expected);
    }
}

#[test]
fn lines_with_and_without_a_colon_can_be_mixed() {
    let rows = get_valid_rows("m.pict", "a: 1\nb, x, y\nc,u\n[b] = \"y\" OR [a] > 0;");
    assert_eq!(rows, ["1,x,u", "1,y,u"]);
}

#[test]
fn an_empty_value_is_covered_constrained_and_read_back() {
    for list in ["x, , y", ", x, y", "x, y,"] {
        let scratch = TestDirectory::with_file(
            "m.pict",
            format!("a: {list}\nb: 1, 2\nIF [a] = \"\" THEN [b] = 1;"),
        );
        assert_eq!(count_entities(&scratch, "m.pict"), 5, "{list}");
        scratch.capture_stdout("ucit construct m.pict -o s.csv");
        scratch.capture_stdout("ucit verify m.pict s.csv");
        scratch.write_file("s.tsv", "a\tb\nx\t1\nx\t2\ny\t1\ny\t2\n\t1\n");
        scratch.capture_stdout("ucit verify m.pict s.tsv");
    }
}

#[test]
fn a_repeated_value_is_one_value_with_the_summed_weight() {
    let scratch = TestDirectory::with_file("m.pict", "a: x (3), y\nb: <a>, z, x\n");
    scratch.write_file("merged.pict", "a: x (3), y\nb: x (4), y, z\n");
    assert_eq!(
        scratch.capture_stdout("ucit expand m.pict"),
        scratch.capture_stdout("ucit expand merged.pict")
    );
}

#[test]
fn unknown_values_are_listed_together_or_match_nothing() {
    let model = "db: pg, lite\nn: 1, 2\nIF [db] IN {\"db2\", \"lite\"} THEN [n] <> 7 AND [n] = 1;\n\
                 [db] NOT LIKE \"ora*\";";
    let scratch = TestDirectory::with_file("m.pict", model);
    let message = scratch.expect_error("ucit construct m.pict");
    for expected in ["3 unknown values", "`db2`", "`7`", "`ora*`", "--allow-unknown-values"] {
        assert!(message.contains(expected), "{message}");
    }
    let suite = scratch.capture_stdout("ucit construct m.pict --allow-unknown-values");
    assert_eq!(suite.lines().skip(1).sorted().collect_vec(), ["lite,1", "pg,1", "pg,2"]);
    for (constraint, expected) in
        [("[n] = \"one\";", "`one` is not"), ("[m] = 1;", "unknown parameter")]
    {
        scratch.write_file("m.pict", format!("n: 1, 2\n{constraint}"));
        let message = scratch.expect_error("ucit construct m.pict --allow-unknown-values");
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_result_is_determined_by_the_inputs_and_is_in_no_tuple() {
    let model = "age: 5, 30, 70, 99\n$fare: free, full, half\nday: mon, sun\n\
                 IF [age] < 10 THEN [$fare] = \"free\";\n\
                 IF [age] = 30 THEN [$FARE] = \"full\";\n\
                 IF [age] > 65 THEN [$fare] <> \"full\";\n\
                 IF [age] > 65 AND [day] = \"mon\" THEN [$fare] <> \"free\";\n\
                 IF [age] = 99 AND [day] = \"sun\" THEN [$fare] = \"full\";\n";
    let expected = [
        "30,full,mon",
        "30,full,sun",
        "5,free,mon",
        "5,free,sun",
        "70,?,sun",
        "70,half,mon",
        "99,half,mon",
    ];
    assert_eq!(get_valid_rows("m.pict", model), expected);
    let scratch = TestDirectory::with_file("m.pict", model);
    scratch.write_file("m.ucit", scratch.capture_stdout("ucit expand m.pict"));
    for (arguments, entity_count) in [("m.pict", 7), ("m.ucit", 7), ("m.pict -t 1", 6)] {
        assert_eq!(count_entities(&scratch, arguments), entity_count, "{arguments}");
    }
    scratch.write_file("s.csv", "age,$fare,day\n70,half,sun\n");
    assert!(scratch.expect_status(1, "ucit verify m.pict s.csv").stderr.contains("m.pict:2"));
}

#[test]
fn an_unused_undetermined_result_is_not_reported() {
    let model =
        "n: 1, 2\n$r: odd, even, zero\nIF [n] = 1 THEN [$r] = \"odd\" ELSE [$r] = \"even\";";
    let summary =
        TestDirectory::with_file("m.pict", model).expect_status(0, "ucit construct m.pict").stderr;
    assert!(summary.contains("$r=zero") && !summary.contains("$r=?"), "{summary}");
}

#[test]
fn results_can_depend_on_results_and_on_invalid_values() {
    let model = "n: ~0, 1\nm: x, y\n$ok: yes, no\n$code: 200, 400\n$note: a, b\n{ n, $ok }\n\
                 IF IsNegative() THEN [$ok] = \"no\" ELSE [$ok] = \"yes\";\n\
                 IF [$ok] = \"yes\" THEN [$code] = 200 ELSE [$code] = 400;";
    let expected = ["1,x,yes,200,?", "1,y,yes,200,?", "~0,x,no,400,?", "~0,y,no,400,?"];
    assert_eq!(get_valid_rows("m.pict", model), expected);
}
