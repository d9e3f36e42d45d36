//! Evaluates a fully expanded `#if` expression for all builds at once.

use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::domain::MacroTest;
use super::integer::{CInteger, COperator};
use super::syntax::{ConditionNodeKind, ConditionTree};
use super::table::MacroTable;
use crate::base::circuit::Lit;
use crate::base::limits::MACRO_CASES;
use crate::frontend::decisions::ternary::Ternary;
use crate::frontend::expr::Comparison;

const ZERO: CInteger = CInteger::from_signed(0);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum CValue {
    Integer(CInteger),
    /// The value that the build gives to a macro, plus an offset.
    Free(Rc<str>, CInteger),
    Unknown,
}

/// Values whose wires are mutually exclusive, and of which one holds in each build.
pub type ValueCases = Vec<(CValue, Lit)>;

impl CValue {
    pub fn from_signed(value: i64) -> Self {
        Self::Integer(CInteger::from_signed(value))
    }

    pub fn into_cases(self) -> ValueCases {
        vec![(self, Lit::TRUE)]
    }
}

/// Evaluates `tree`, whose operand nodes are indices into `operands`.
pub fn evaluate_tree(
    table: &mut MacroTable,
    tree: &ConditionTree,
    operands: &[ValueCases],
) -> ValueCases {
    let mut values: Vec<ValueCases> = Vec::new();
    for node in &tree.nodes {
        let cases = match node.kind {
            ConditionNodeKind::Operand(index) => operands[index].clone(),
            ConditionNodeKind::Not(operand) => {
                let truth = evaluate_truth(table, &values[operand]);
                convert_truth(table, !truth)
            }
            ConditionNodeKind::Negate(operand) => {
                let zero = CValue::from_signed(0).into_cases();
                apply_operator(table, COperator::Subtract, &zero, &values[operand])
            }
            ConditionNodeKind::Complement(operand) => {
                let all_bits = CValue::from_signed(-1).into_cases();
                apply_operator(table, COperator::BitXor, &all_bits, &values[operand])
            }
            ConditionNodeKind::And(left, right) | ConditionNodeKind::Or(left, right) => {
                let [left, right] = [left, right].map(|side| evaluate_truth(table, &values[side]));
                let truth = match node.kind {
                    ConditionNodeKind::And(..) => left.and(right, &mut table.lowering.circuit),
                    _ => left.or(right, &mut table.lowering.circuit),
                };
                convert_truth(table, truth)
            }
            ConditionNodeKind::Binary(operator, left, right) => {
                apply_operator(table, operator, &values[left], &values[right])
            }
            ConditionNodeKind::Conditional(condition, if_true, if_false) => {
                let truth = evaluate_truth(table, &values[condition]);
                select_value(table, truth, &values[if_true], &values[if_false])
            }
        };
        values.push(cases);
    }
    values.pop().expect("a tree has a root")
}

/// Returns whether the value is nonzero.
pub fn evaluate_truth(table: &mut MacroTable, cases: &ValueCases) -> Ternary {
    compare_values(table, Comparison::Unequal, cases, &CValue::from_signed(0).into_cases())
}

/// Converts `truth` to the integer 1 or 0.
pub fn convert_truth(table: &mut MacroTable, truth: Ternary) -> ValueCases {
    let cases = vec![
        (CValue::from_signed(1), truth.certain),
        (CValue::from_signed(0), !truth.possible),
        (CValue::Unknown, truth.build_unknown_wire(&mut table.lowering.circuit)),
    ];
    merge_cases(table, cases)
}

/// Joins the cases that have equal values. More than `MACRO_CASES` values give an unknown value.
pub fn merge_cases(table: &mut MacroTable, cases: ValueCases) -> ValueCases {
    table.step_count += cases.len();
    let mut wires = IndexMap::<CValue, Vec<Lit>>::new();
    for (value, wire) in cases.into_iter().filter(|&(_, wire)| wire != Lit::FALSE) {
        wires.entry(value).or_default().push(wire);
    }
    if wires.len() > MACRO_CASES {
        return CValue::Unknown.into_cases();
    }
    if wires.len() == 1 {
        return wires.into_keys().map(|value| (value, Lit::TRUE)).collect();
    }
    wires.into_iter().map(|(value, wires)| (value, table.lowering.circuit.add_or(wires))).collect()
}

fn compare_values(
    table: &mut MacroTable,
    comparison: Comparison,
    left: &ValueCases,
    right: &ValueCases,
) -> Ternary {
    table.step_count += left.len() * right.len();
    let mut terms = Vec::new();
    for ((x, x_wire), (y, y_wire)) in left.iter().cartesian_product(right) {
        let mut test_macro = |name, offset, comparison, constant| {
            let test = MacroTest::from_comparison(offset, comparison, constant);
            table.options.evaluate_test(name, test, table.lowering)
        };
        let truth = match (x, y) {
            (CValue::Integer(x), &CValue::Integer(y)) => Lit::TRUE
                .with_polarity(x.apply_operator(COperator::Compare(comparison), y) != Some(ZERO))
                .into(),
            (CValue::Free(name, offset), &CValue::Integer(constant)) => {
                test_macro(name, *offset, comparison, constant)
            }
            (&CValue::Integer(constant), CValue::Free(name, offset)) => {
                test_macro(name, *offset, comparison.swap_operands(), constant)
            }
            (CValue::Free(..), _) if x == y => Lit::TRUE
                .with_polarity(comparison.is_satisfied_by(std::cmp::Ordering::Equal))
                .into(),
            _ => {
                record_free_operand(table, [x, y]);
                Ternary::UNKNOWN
            }
        };
        if truth != Ternary::FALSE {
            let circuit = &mut table.lowering.circuit;
            terms.push(truth.and(circuit.add_and([*x_wire, *y_wire]).into(), circuit));
        }
    }
    Ternary::from_disjunction(&terms, &mut table.lowering.circuit)
}

fn apply_operator(
    table: &mut MacroTable,
    operator: COperator,
    left: &ValueCases,
    right: &ValueCases,
) -> ValueCases {
    if let COperator::Compare(comparison) = operator {
        let truth = compare_values(table, comparison, left, right);
        return convert_truth(table, truth);
    }
    let cases = left.iter().cartesian_product(right).map(|((x, x_wire), (y, y_wire))| {
        let value = match (x, operator, y) {
            (CValue::Integer(x), _, &CValue::Integer(y)) => {
                x.apply_operator(operator, y).map(CValue::Integer)
            }
            (
                CValue::Free(name, offset),
                COperator::Add | COperator::Subtract,
                &CValue::Integer(term),
            )
            | (&CValue::Integer(term), COperator::Add, CValue::Free(name, offset)) => {
                offset.apply_operator(operator, term).map(|sum| CValue::Free(name.clone(), sum))
            }
            _ => {
                record_free_operand(table, [x, y]);
                None
            }
        };
        (value.unwrap_or(CValue::Unknown), table.lowering.circuit.add_and([*x_wire, *y_wire]))
    });
    let cases = cases.collect();
    merge_cases(table, cases)
}

/// Records that an operation on `operands` is unknown because a build chooses the value of one.
fn record_free_operand(table: &mut MacroTable, operands: [&CValue; 2]) {
    if let [CValue::Free(name, _), CValue::Free(..) | CValue::Integer(_)]
    | [CValue::Integer(_), CValue::Free(name, _)] = operands
    {
        table.record_unknown_reason(|| {
            format!(
                "`{name}` is not just compared with a constant, so `macros` must list its values"
            )
        });
    }
}

/// Evaluates `truth ? if_true : if_false`, which is unsigned if either alternative is.
fn select_value(
    table: &mut MacroTable,
    truth: Ternary,
    if_true: &ValueCases,
    if_false: &ValueCases,
) -> ValueCases {
    let mut cases = vec![(CValue::Unknown, truth.build_unknown_wire(&mut table.lowering.circuit))];
    for (wire, selected, other) in
        [(truth.certain, if_true, if_false), (!truth.possible, if_false, if_true)]
    {
        // Adding a zero of the other alternative's type performs the conversion.
        let zeros = other.iter().map(|(value, wire)| match value {
            CValue::Integer(integer) | CValue::Free(_, integer) => {
                (CValue::Integer(CInteger { bits: 0, ..*integer }), *wire)
            }
            CValue::Unknown => (CValue::Unknown, *wire),
        });
        let zeros = merge_cases(table, zeros.collect());
        for (value, value_wire) in apply_operator(table, COperator::Add, selected, &zeros) {
            cases.push((value, table.lowering.circuit.add_and([wire, value_wire])));
        }
    }
    merge_cases(table, cases)
}
