//! Tests the structure of the programs that expansion and import produce.

use itertools::Itertools;

use super::support::{parse_program, parse_program_named};
use crate::base::source::Source;
use crate::frontend::expr::{self, ExprLowering};
use crate::frontend::program::EntitySource;

#[test]
fn long_and_deeply_nested_expressions_use_bounded_stack_and_few_rules() {
    const LENGTH: usize = 20_000;
    let chain = |operator| (0..LENGTH).map(|index| format!("a{}", index % 50)).join(operator);
    let nested = format!("{}a{}", "not (b or ".repeat(LENGTH), ")".repeat(LENGTH));
    for text in [chain(" and "), chain(" -> "), chain(" xor "), chain(" + ") + " > 0", nested] {
        let source = Source::new("chain", text.clone());
        let mut lowering = ExprLowering::default();
        lowering
            .lower_expr(&expr::parse_expr(&text, &source.create_span(0..text.len())).unwrap())
            .unwrap();
        let size: usize = lowering.take_rules().iter().map(String::len).sum();
        assert!((1_000..100 * text.len()).contains(&size), "{size} bytes");
    }
}

#[test]
fn a_clause_is_one_rule_and_a_common_subexpression_is_shared() {
    let clause = (0..2_000).map(|value| format!("n != {value}")).join(" || ");
    let values = (0..2_000).join(", ");
    let shared = "(a && n = 1 || n = 2) ";
    let text = format!(
        "[Parameter]\na (boolean): true, false\nn (int): {values}\n[Constraint]\n{clause}\n{}",
        [shared; 500].join("|| ")
    );
    let program = parse_program_named("m.acts", &text);
    let sizes = program.ground_rules.rules.iter().map(|rule| rule.body.len()).collect_vec();
    assert_eq!(sizes, [2_000, 2, 2]);
}

#[test]
fn tuples_are_ground_only_when_a_rule_needs_them() {
    let is_product = |rule: &str| {
        let program =
            parse_program(&format!("option(a, 0..1). option(b, (x; y)). ## t_tuple ## {rule}"));
        let grounding = crate::grounding::ground::ground_program(&program).unwrap();
        let is_product = matches!(program.criteria[0].entities, EntitySource::Product(_));
        assert_eq!(grounding.get_atoms("t_tuple", 4).is_empty(), is_product, "{rule}");
        is_product
    };
    assert!(is_product(""));
    assert!(is_product("entity(pair, A, B, C, D) :- t_tuple(A, B, C, D)."));
    assert!(!is_product("entity(C, D, A, B) :- t_tuple(A, B, C, D)."));
    assert!(!is_product("entity(A, B, C, B) :- t_tuple(A, B, C, B)."));
}

#[test]
fn weights_and_aliases_become_hints() {
    let hints = parse_program_named("m.pict", "A: x | y (3), ~z | w\nB: 1, 2\n").hints;
    assert_eq!(
        hints.weights.iter().map(|(_, value, weight)| (value.text(), *weight)).collect_vec(),
        [("x".to_owned(), 3)]
    );
    assert_eq!(hints.aliases.iter().map(|alias| alias.2.join("|")).collect_vec(), ["x|y", "~z|~w"]);
}
