//! Tests ordering comparisons on dotted numbers.

use itertools::{Itertools, iproduct};

use super::support::{create_model, list_valid_rows};
use crate::support::TestDirectory;

#[test]
fn the_listed_order_selects_versions_or_decimals() {
    for (values, constraint, expected) in [
        ("3.9, 3.10", "v >= 3.10", "3.10"),
        ("3.8, 3.9, 3.10, 3.11", "v < 3.10", "3.8 3.9"),
        ("3.12, 3.10, 3.9", "3.10 <= v", "3.10 3.12"),
        ("3.1, 3.10", "v > 3.1", "3.10"),
        ("2.7, 3.9, 3.10, 4.0", "v > 3 and v < 4", "3.10 3.9"),
        ("1.8, 11, 17", "v >= 11", "11 17"),
        ("1.10, 1.2.3, 1.9", "v > \"1.9\"", "1.10"),
        ("3.8, 3.9", "v < 3.10.0", "3.8 3.9"),
        ("0.25, 0.5, 0.75", "v > 0.3", "0.5 0.75"),
        ("0.1, 0.01, 0.001", "v < 0.05", "0.001 0.01"),
        ("0.25, -1.5, 0.5", "v > -0.5 and v < 0.3", "0.25"),
        ("2.5, 1.5, 3.5", "v <= 2.5", "1.5 2.5"),
        ("1, 2, 3", "v < 2.5", "1 2"),
    ] {
        // The constraint precedes the declaration, so the order cannot depend on the call order.
        let directory = create_model(&format!("constraint '{constraint}'\noptions v: [{values}]"));
        assert_eq!(list_valid_rows(&directory).join(" "), expected, "{values}: {constraint}");
    }
}

#[test]
fn two_options_compare_like_their_components() {
    let (old, new) = ([(2, 7), (3, 9), (3, 10)], [(3, 9), (3, 11), (4, 0)]);
    let format_version = |(major, minor): (u32, u32)| format!("{major}.{minor}");
    let [old_list, new_list] = [old, new].map(|list| list.map(format_version).join(", "));
    for symbol in ["<", "<=", ">", ">="] {
        let pairs = iproduct!(old, new).filter(|(x, y)| match x.cmp(y) {
            std::cmp::Ordering::Less => symbol.contains('<'),
            std::cmp::Ordering::Equal => symbol.contains('='),
            std::cmp::Ordering::Greater => symbol.contains('>'),
        });
        let expected = pairs.map(|(x, y)| [x, y].map(format_version).join(",")).sorted();
        let directory = create_model(&format!(
            "options old-api: [{old_list}], new: [{new_list}]\nconstraint 'old-api {symbol} new'"
        ));
        assert_eq!(list_valid_rows(&directory), expected.collect_vec(), "{symbol}");
    }
}

#[test]
fn rules_and_constants_can_declare_the_versions() {
    let directory = TestDirectory::with_file(
        "m.ucit",
        "#const latest = \"3.11\". option(os, (linux; mac)).
         option(v, \"3.9\") :- option(os, linux). option(v, \"3.10\") :- option(os, linux).
         option(v, V) :- option(os, linux), V = latest.
         ## configs.constraint $<'not v < 3.10'>$ ##",
    );
    assert_eq!(list_valid_rows(&directory), ["linux,3.10", "linux,3.11", "mac,"]);
}

#[test]
fn a_conditional_option_keeps_its_listed_order() {
    for declaration in [
        r#"option(v, ("3.9"; "3.11")) :- option(os, linux)."#,
        r#"version("3.9"; "3.11"). option(v, V) :- version(V), option(os, linux)."#,
    ] {
        let constraint = "## configs.constraint $<'not v < 3.10'>$ ##";
        let model = format!("option(os, (linux; mac)). {declaration}\n{constraint}");
        let directory = TestDirectory::with_file("m.ucit", model);
        assert_eq!(list_valid_rows(&directory), ["linux,3.11", "mac,"], "{declaration}");
    }
}

#[test]
fn an_invalid_value_does_not_affect_the_listed_order() {
    let directory =
        create_model("options v: [3.9, 3.10]\ninvalid v: [2.7, none]\nconstraint 'not v < 3.10'");
    assert_eq!(list_valid_rows(&directory), ["3.10", "none"]);
}

#[test]
fn a_result_that_depends_on_an_ambiguous_order_is_an_error() {
    for (values, constraint) in [
        ("3.8, 3.9", "v < 3.10"),
        ("3.10, 3.8, 3.11, 3.9", "v > 3.9"),
        ("3.10, 3.9", "v > 3.9"),
        ("0.5, 0.25", "v < 0.5"),
    ] {
        let directory = create_model(&format!("options v: [{values}]\nconstraint '{constraint}'"));
        let message = directory.expect_error("ucit construct m.ucit");
        assert!(message.contains("for versions") && message.contains("m.ucit:2:"), "{message}");
    }
}
