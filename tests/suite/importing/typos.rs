//! Tests that typos in PICT and ACTS files are rejected, and that similar valid values are
//! accepted.

use itertools::Itertools;

use super::{collect_errors, get_valid_rows};

#[test]
fn typos_in_a_value_list_are_errors_in_pict_and_acts() {
    for (list, expected) in [
        ("red, tan # indoor only, for now", "trailing comments"),
        ("red, tan #indoor", "trailing comments"),
        ("red, tan# indoor", "trailing comments"),
        ("red, tan, # indoor", "trailing comments"),
        ("red, tan, #indoor only", "trailing comments"),
        ("C#, F# ## managed", "trailing comments"),
        ("red, tan // indoor", "trailing comments"),
        ("red, tan /* indoor */", "trailing comments"),
        ("[red, tan]", "inside quotes or brackets"),
        ("f(1, 2), g", "inside quotes or brackets"),
        ("\"red, dark\", tan", "inside quotes or brackets"),
        ("1..5", "ranges are not supported"),
        ("1 2 3", "separate values with `,`"),
        ("500, 1,500", "`1,500` would be split"),
        ("1,000", "`1,000` would be split"),
        ("0,5, 1,25", "would be split"),
    ] {
        for (name, header) in [("m.pict", ""), ("m.acts", "[Parameter]\n")] {
            let message = collect_errors(name, &[&format!("{header}a: {list}\nb: x, y\n")]);
            assert!(message.contains(expected), "{name}: {list}: {message}");
        }
    }
}

#[test]
fn format_specific_typos_are_errors() {
    for (name, text, expected) in [
        ("m.pict", "a: x, y;", "`;` would be part of"),
        ("m.pict", "a: x; y, z", "`;` would be part of"),
        ("m.pict", "a:\nb: x, y", "`a` has no values"),
        ("m.pict", "-- note: old, slow\na: x, y", "a comment starts with `#`"),
        ("m.pict", "a: x, y,\nz, v, w", "has no `:`"),
        ("m.pict", "a: x, y\n  z, v, w", "has no `:`"),
        ("m.pict", "a: 1, 2\n3, 4, 5", "has no `:`"),
        ("m.pict", "a: x, y\nb u, v, w", "has no `:`"),
        ("m.pict", "a = x, y\nb = u, v", "has no `:`"),
        ("m.acts", "[Parameter]\na (enum): x, y -- old, slow", "trailing comments"),
        ("m.acts", "[Parameter]\na (enum): x, y ; z --old", "trailing comments"),
        ("m.acts", "[Parameter]\n# note: old, slow\na: x, y", "a comment starts with `--`"),
        ("m.acts", "[Parameter]\na: x, y\n[Constraint] -- note: none", "trailing comments"),
        ("m.acts", "[Parameter]\nn (int): 1, 5\n[Constraint]\nn > 0 -- 2", "trailing comments"),
        ("m.acts", "[Parameter]\nn (int): 1, 5\nC1: n = 1 => n = 5", "if this is a constraint"),
        ("m.acts", "[System]\nnamespace (enum): x, y\n[Parameter]\na: x, y", "only `Name:`"),
        ("m.acts", "[Parameter]\na (enum): x, y,", "has an empty value"),
    ] {
        let message = collect_errors(name, &[text]);
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn values_that_resemble_typos_are_accepted() {
    for list in [
        "C#, C# 12, F#",
        "#, #fff, issue #5",
        "red #f00, tan #da8",
        "http://host, //server/share, src/*",
        "--verbose, --level 3, none",
        "[0-5), (5-9], (, )",
        "100,200,300",
    ] {
        for (name, header) in [("m.pict", ""), ("m.acts", "[Parameter]\n")] {
            let rows = get_valid_rows(name, &format!("{header}a: {list}\n"));
            // The CSV writer may prefix `'` to a value that starts with `-`.
            let values = rows.iter().map(|row| row.trim_start_matches('\'')).sorted();
            let expected = list.split(',').map(str::trim).sorted();
            assert_eq!(values.collect_vec(), expected.collect_vec(), "{name}");
        }
    }
    assert_eq!(get_valid_rows("m.pict", "Item #: <, &amp;, git log -- x").len(), 3);
}
