//! Tests the import of UVL and FeatureIDE feature models.

use std::fmt::Write;

use fastrand::Rng;
use itertools::Itertools;

use super::{collect_errors, count_entities, get_valid_rows};
use crate::support::TestDirectory;

/// Returns each valid configuration as a string of `0` and `1`, in the order of the features.
fn get_configurations(name: &str, text: &str) -> Vec<String> {
    let to_digits = |row: &String| row.replace("false", "0").replace("true", "1").replace(',', "");
    get_valid_rows(name, text).iter().map(to_digits).collect()
}

/// Returns the assignments of `feature_count` features that satisfy `is_valid`, in the same form.
fn enumerate_configurations(
    feature_count: usize,
    is_valid: impl Fn(&[bool]) -> bool,
) -> Vec<String> {
    let assignments = (0..feature_count).map(|_| [false, true]).multi_cartesian_product();
    let valid = assignments.filter(|assignment| is_valid(assignment));
    valid.map(|assignment| assignment.into_iter().map(u8::from).join("")).collect()
}

fn wrap_featureide(tree: &str, rules: &str) -> String {
    format!(
        "<featureModel>\n<struct>{tree}</struct>\n<constraints>{rules}</constraints>\n</featureModel>"
    )
}

/// A random tree over the features `f0`, `f1`, ..., which are numbered in preorder.
struct RandomTree {
    /// For each feature, its FeatureIDE tag and its children.
    groups: Vec<(&'static str, Vec<usize>)>,
    is_mandatory: Vec<bool>,
}

impl RandomTree {
    fn new(feature_count: usize, random: &mut Rng) -> Self {
        let tags = ["and", "or", "alt"];
        let mut groups =
            (0..feature_count).map(|_| (tags[random.usize(..3)], vec![])).collect_vec();
        let mut ancestors = vec![0];
        for feature in 1..feature_count {
            ancestors.truncate(random.usize(1..=ancestors.len()));
            groups[ancestors[ancestors.len() - 1]].1.push(feature);
            ancestors.push(feature);
        }
        Self { groups, is_mandatory: (0..feature_count).map(|_| random.bool()).collect() }
    }

    fn is_valid(&self, selected: &[bool]) -> bool {
        let is_group_valid = |(parent, (tag, children)): (usize, &(&str, Vec<usize>))| {
            let count = children.iter().filter(|&&child| selected[child]).count();
            match *tag {
                _ if !selected[parent] || children.is_empty() => count == 0,
                "or" => count >= 1,
                "alt" => count == 1,
                _ => children.iter().all(|&child| selected[child] || !self.is_mandatory[child]),
            }
        };
        selected[0] && self.groups.iter().enumerate().all(is_group_valid)
    }

    fn format_uvl(&self, feature: usize, indentation: &str) -> String {
        let (tag, children) = &self.groups[feature];
        let get_keyword = |child: &&usize| match *tag {
            "or" => "or",
            "alt" => "alternative",
            _ if self.is_mandatory[**child] => "mandatory",
            _ => "optional",
        };
        let mut text = format!("{indentation}f{feature}\n");
        for (keyword, members) in &children.iter().chunk_by(get_keyword) {
            writeln!(text, "{indentation}\t{keyword}").unwrap();
            text.extend(
                members.map(|&child| self.format_uvl(child, &format!("{indentation}\t\t"))),
            );
        }
        text
    }

    fn format_xml(&self, feature: usize) -> String {
        let ((tag, children), is_mandatory) = (&self.groups[feature], self.is_mandatory[feature]);
        let children = children.iter().map(|&child| self.format_xml(child)).join("");
        format!("<{tag} name='f{feature}' mandatory='{is_mandatory}'>{children}</{tag}>")
    }
}

#[test]
fn random_trees_have_the_expected_configurations_in_both_formats() {
    for seed in 0..20 {
        let tree = RandomTree::new(8, &mut Rng::with_seed(seed));
        let expected = enumerate_configurations(8, |selected| tree.is_valid(selected));
        let uvl = format!("features\n{}", tree.format_uvl(0, "\t"));
        assert_eq!(get_configurations("m.uvl", &uvl), expected, "{uvl}");
        let xml = wrap_featureide(&tree.format_xml(0), "");
        assert_eq!(get_configurations("m.xml", &xml), expected, "{xml}");
    }
}

#[test]
fn a_group_cardinality_bounds_the_children_of_a_selected_parent() {
    let ranges =
        (0..=6).flat_map(|min| (min..=6).map(move |max| (format!("{min}..{max}"), min, max)));
    for (bounds, min, max) in ranges.chain([("2".into(), 2, 2), ("3..*".into(), 3, 5)]) {
        let children = ["a", "b", "c", "d", "e"].map(|name| format!("     {name}\n")).concat();
        let text = format!("features\n root\n  optional\n   parent\n    [{bounds}]\n{children}");
        let expected = enumerate_configurations(7, |selected| {
            let count = selected[2..].iter().filter(|&&is_selected| is_selected).count();
            selected[0] && if selected[1] { (min..=max).contains(&count) } else { count == 0 }
        });
        assert_eq!(get_configurations("m.uvl", &text), expected, "{bounds}");
    }
}

#[test]
fn cross_tree_constraints_have_the_same_meaning_in_both_formats() {
    type FeaturePredicate = fn(bool, bool, bool) -> bool;
    let cases: [(&str, &str, FeaturePredicate); 6] = [
        ("!a & b | c", "<disj><conj><not>A</not>B</conj>C</disj>", |a, b, c| (!a && b) || c),
        ("a | b => c", "<imp><disj>AB</disj>C</imp>", |a, b, c| !(a || b) || c),
        ("a => b => c", "<imp><imp>AB</imp>C</imp>", |a, b, c| (a && !b) || c),
        ("a <=> b => c", "<eq>A<imp>BC</imp></eq>", |a, b, c| a == (!b || c)),
        ("!(a &\n\"b\" & c)", "<not><conj>ABC</conj></not>", |a, b, c| !(a && b && c)),
        ("!(a & b | a & c | b & c)", "<atmost1>ABC</atmost1>", |a, b, c| {
            u8::from(a) + u8::from(b) + u8::from(c) <= 1
        }),
    ];
    let tree = "<and name='r'><feature name='a'/><feature name='b'/><feature name='c'/></and>";
    for (formula, xml_formula, evaluate) in cases {
        let expected = enumerate_configurations(4, |selected| {
            selected[0] && evaluate(selected[1], selected[2], selected[3])
        });
        for (attributes, section) in [
            (String::new(), format!("constraints\n {formula}")),
            (format!("{{constraint {formula}}}"), String::new()),
            (format!("{{cost 2, constraints [r, {formula}]}}"), String::new()),
        ] {
            let uvl = format!("features\n r\n  optional\n   a {attributes}\n   b\n   c\n{section}");
            assert_eq!(get_configurations("m.uvl", &uvl), expected, "{uvl}");
        }
        let rule = ["A", "B", "C"].iter().fold(xml_formula.to_owned(), |rule, name| {
            rule.replace(name, &format!("<var>{}</var>", name.to_lowercase()))
        });
        let xml =
            wrap_featureide(tree, &format!("<rule><description>why</description>{rule}</rule>"));
        assert_eq!(get_configurations("m.xml", &xml), expected, "{xml}");
    }
}

#[test]
fn abstract_features_constrain_but_are_in_no_tuple() {
    let directory = TestDirectory::with_file(
        "m.uvl",
        "features\n Car {abstract}\n  optional\n   Radio {abstract false, notes {abstract}}\n   \
         Roof {abstract true}\n    alternative\n     Soft\n     Hard\n",
    );
    let tree = "<and name='Car' abstract='true'><feature name='Radio'/>\
        <alt name='Roof' abstract='true'><feature name='Soft'/><feature name='Hard'/></alt></and>";
    directory.write_file("m.xml", wrap_featureide(tree, ""));
    for name in ["m.uvl", "m.xml"] {
        // Of the 12 pairs of the three concrete features, only Soft with Hard is untestable.
        assert_eq!(count_entities(&directory, name), 11);
        let run = directory.expect_status(0, &format!("ucit construct {name} -o suite.csv"));
        assert!(!run.stderr.contains("never"), "{}", run.stderr);
        assert!(directory.read_file("suite.csv").starts_with("Car,Radio,Roof,Soft,Hard\n"));
        directory.capture_stdout(&format!("ucit verify {name} suite.csv"));
    }
}

#[test]
fn uvl_layout_comments_and_declarations_do_not_change_the_model() {
    let plain = "features\n r\n  or\n   a\n   b\nconstraints\n a => b\n";
    for text in [
        format!("\u{feff}{}", plain.replace('\n', " \r\n\r\n")),
        plain.replace('\n', "\r"),
        plain.lines().map(|line| format!("    {line}")).join("\n"),
        format!(
            "namespace shop.v2\ninclude\n\tBoolean.*\n\tArithmetic.aggregate-function\n{plain}"
        ),
        plain.replace("  or\n", "// note\n  or // note\n/* two\nlines */\n"),
        plain.replace("   a\n", "   Boolean \"a\" {\ntext '// {', sizes [1, -2.5],\n flag}\n"),
    ] {
        assert_eq!(get_configurations("m.uvl", &text), ["101", "111"], "{text}");
    }
}

#[test]
fn a_uvl_import_is_instantiated_once_per_alias() {
    let directory = TestDirectory::with_file(
        "m.uvl",
        "imports\n parts.disk as d\n parts.disk\nfeatures\n pc\n  mandatory\n   d.Disk\n  optional\n   \
         parts.disk.Disk\nconstraints\n parts.disk.Disk => d.raid.Raid",
    );
    directory.write_file(
        "parts/disk.uvl",
        "imports\n raid\nfeatures\n Disk\n  optional\n   ssd\n   raid.Raid\nconstraints\n raid.Raid => !ssd",
    );
    directory.write_file("parts/raid.uvl", "features\n Raid");
    let suite = directory.capture_stdout("ucit construct m.uvl -t 9");
    let header = "pc,d.Disk,d.ssd,d.raid.Raid,parts.disk.Disk,parts.disk.ssd,parts.disk.raid.Raid";
    assert_eq!(suite.lines().next(), Some(header));
    // A disk has three configurations, and a second disk fixes that of the first.
    assert_eq!(suite.lines().count() - 1, 3 + 3);
}

#[test]
fn invalid_uvl_imports_are_located_errors() {
    let directory = TestDirectory::with_file("part.uvl", "features\n Part\n  optional\n   Leaf");
    directory.write_file("cycle.uvl", "imports\n m\nfeatures\n Cycle");
    for level in 0..30 {
        let next = format!("level{}", level + 1);
        let text =
            format!("imports\n {next} as a\n {next} as b\nfeatures\n r\n  or\n   a.r\n   b.r");
        directory.write_file(&format!("level{level}.uvl"), text);
    }
    directory.write_file("level30.uvl", "features\n r");
    for (imports, child, expected) in [
        ("missing", "a", "cannot read missing.uvl"),
        ("cycle", "cycle.Cycle", "imports itself"),
        ("part", "a", "`part` is not in the feature tree"),
        ("part", "part.Leaf", "`Leaf` is not the root of `part`"),
        ("part", "prat.Part", "did you mean `part`"),
        ("part\n part", "part.Part", "two imports are named `part`"),
        ("level0", "level0.r", "UCIT_LIMIT_IMPORTED_VALUES"),
    ] {
        directory
            .write_file("m.uvl", format!("imports\n {imports}\nfeatures\n r\n  or\n   {child}"));
        let message = directory.expect_error("ucit construct m.uvl");
        assert!(message.contains(expected) && message.contains(".uvl:"), "{message}");
    }
}

#[test]
fn unsupported_and_invalid_uvl_is_a_located_error() {
    for (last_lines, expected) in [
        ("   Integer size", "features of type `Integer` are not supported"),
        ("   disk cardinality [1..4]", "feature cardinalities are not supported"),
        ("   b {constraint a.cost > 2}", "found the comparison `>`"),
        ("constraints\n a => a.cost + 1 < 4", "found the operator `+`"),
        ("constraints\n sum(cost) < 4", "found the aggregate function `sum`"),
        ("constraints\n 4 > a.cost", "found the constant `4`"),
        ("constraints\n A", "did you mean `a`"),
        ("constraints\n a &", "unexpected end of line"),
        ("constraints\n (a", "this ( is never closed"),
        ("constraints\na", "must be indented"),
        ("constraint", "did you mean `constraints`"),
        ("/* open", "this /* is never closed"),
        ("   Wi-Fi", "needs double quotes"),
        ("   Smart Link", "needs double quotes"),
        ("   “b”", "needs double quotes"),
        ("   b {abstract 1}", "invalid value `1` for `abstract`"),
        ("   a", "declared twice"),
        ("    b", "expected a group"),
        ("   or", "expected a feature"),
        ("  alternate", "did you mean `alternative`"),
        ("  or", "this group has no features"),
        ("  [2..1]", "invalid group cardinality"),
        (" second", "only one root"),
        ("\t\t\tb", "matches no enclosing level"),
    ] {
        let text = format!("features\n r\n  optional\n   a {{cost 1}}\n{last_lines}");
        let message = collect_errors("m.uvl", &[&text]);
        let line = format!(" {} │", text.lines().count());
        assert!(message.contains(expected) && message.contains(&line), "{text}\n{message}");
    }
}

#[test]
fn unsupported_and_invalid_featureide_xml_is_a_located_error() {
    let leaf = "<feature name='a'/>";
    for (tree, rules, expected) in [
        ("", "", "expected one root feature in <struct>, found 0"),
        ("<feature/>", "", "needs the attribute `name`"),
        ("<and name='a'><xor name='b'/></and>", "", "<xor> is not supported"),
        ("<feature name='a' abstrct='true'/>", "", "did you mean `abstract`"),
        ("<feature name='a' abstract='yes'/>", "", "invalid value `yes` for `abstract`"),
        ("<and name='a'><feature name='a'/></and>", "", "declared twice"),
        ("<and name='é'></or>", "", "invalid XML"),
        (leaf, "<rule><var>b</var></rule>", "unknown feature `b`"),
        (leaf, "<rule><imp><var>a</var></imp></rule>", "<imp> needs 2 operands, found 1"),
        (leaf, "<rule><var>a</var><var>a</var></rule>", "<rule> needs 1 operand, found 2"),
        (leaf, "<rule><choose1><var>a</var></choose1></rule>", "<choose1> is not supported"),
    ] {
        let message = collect_errors("m.xml", &[&wrap_featureide(tree, rules)]);
        assert!(message.contains(expected) && message.contains("m.xml:"), "{message}");
    }
    let message = collect_errors("m.xml", &["<project/>"]);
    assert!(message.contains("<project>") && message.contains("<featureModel>"), "{message}");
}

#[test]
fn xml_entities_and_nesting_are_limited() {
    let tree = "<and name='r'><feature name='a&amp;b'/></and>";
    let nest = |depth: usize| {
        let (opening, closing) = ("<not>".repeat(depth), "</not>".repeat(depth));
        wrap_featureide(tree, &format!("<rule>{opening}<var>a&#38;b</var>{closing}</rule>"))
    };
    assert_eq!(get_configurations("m.xml", &nest(65_532)), ["11"]);
    assert!(collect_errors("m.xml", &[&nest(65_533)]).contains("limit of 65536"));
    let with_entity = format!("<!DOCTYPE featureModel [<!ENTITY e 'x'>]>\n{}", nest(0));
    assert!(collect_errors("m.xml", &[&with_entity]).contains("limit on declared XML entities"));
}

#[test]
fn a_deeply_nested_uvl_constraint_needs_no_stack() {
    let (opening, closing) = ("!(".repeat(50_000), ")".repeat(50_000));
    let text = format!("features\n r\n  optional\n   a\nconstraints\n {opening}a{closing}");
    assert_eq!(get_configurations("m.uvl", &text), ["11"]);
}
