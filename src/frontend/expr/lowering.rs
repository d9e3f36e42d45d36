//! Lowers expressions to ASP when the options and their values are known only after grounding.
//!
//! Each operand gets a predicate that holds its value in the test, so a join has at most two atoms.
//! The rules do not detect undeclared names or type errors: `OptionDomains` reports those after
//! grounding.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::domains::OptionDomains;
use super::gate_rules::GateRules;
use super::logic::{ConditionWires, build_condition_wires};
use super::tree::{Comparison, Expr, ExprId, ExprKind};
use super::words::BOOLEAN_SPELLINGS;
use crate::base::circuit::{Circuit, Lit};
use crate::base::error::Result;
use crate::base::term::Term;

/// The number of gates with a ground head. Later gates get a variable, because in clingo 5.6 the
/// hashes of ground heads collide, so that n of them take n² steps.
const MAX_GROUND_HEADS: usize = 1_000;

/// `__ucit_field(Option, Path, Value)` holds for each field of the record that a test selects.
pub const FIELD_PREDICATE: &str = "__ucit_field";
/// Like `FIELD_PREDICATE`, but holds for each field of every declared record.
pub const DECLARED_FIELD_PREDICATE: &str = "__ucit_declared_field";

/// Lowers the expressions of one program, sharing common subexpressions.
#[derive(Debug, Default)]
pub struct ExprLowering {
    pub circuit: Circuit,
    writer: RuleWriter,
    /// Each expression that has ordering comparisons, with those comparisons.
    orderings: Vec<(Expr, Vec<LoweredOrdering>)>,
}

/// An ordering comparison, whose rule so far compares only integers.
#[derive(Debug)]
struct LoweredOrdering {
    id: ExprId,
    wire: Lit,
    /// The predicates that hold the values of the two operands.
    operands: [String; 2],
}

impl ExprLowering {
    /// Returns an atom that holds when `expr` does. [`Self::take_rules`] returns the rules that
    /// define it.
    pub fn lower_expr(&mut self, expr: &Expr) -> Result<String> {
        let wire = self.lower_conditions(expr)?.get_root_wire();
        Ok(self.define_atom(wire))
    }

    /// Returns the rules generated since the last call, each with its final dot.
    pub fn take_rules(&mut self) -> Vec<String> {
        std::mem::take(&mut self.writer.rules)
    }

    /// Returns the wire in `circuit` of each condition in `expr`.
    pub fn lower_conditions(&mut self, expr: &Expr) -> Result<ConditionWires> {
        let wires = build_condition_wires(expr, &mut self.circuit, |id, circuit, wires| {
            self.writer.lower_condition(expr, id, circuit, wires)
        })?;
        if !self.writer.orderings.is_empty() {
            self.orderings.push((expr.clone(), std::mem::take(&mut self.writer.orderings)));
        }
        Ok(wires)
    }

    /// Returns the expressions that have an ordering comparison.
    pub fn iter_ordering_expressions(&self) -> impl Iterator<Item = &Expr> {
        self.orderings.iter().map(|(expr, _)| expr)
    }

    /// Returns rules that let each ordering comparison hold, whatever its operands.
    pub fn format_ordering_choices(&self) -> String {
        let orderings = self.orderings.iter().flat_map(|(_, orderings)| orderings);
        orderings.map(|ordering| format!("{{ {} }}.", format_literal(ordering.wire))).join("\n")
    }

    /// Returns the rules for the comparisons of dotted numbers, which ASP cannot order.
    pub fn lower_dotted_orderings(&self, domains: &OptionDomains) -> Result<String> {
        let mut rules = Vec::new();
        for (expr, orderings) in &self.orderings {
            for LoweredOrdering { id, wire, operands } in orderings {
                for pair in domains.list_dotted_pairs(expr, *id)?.unwrap_or_default() {
                    let atoms = (operands.iter().zip(pair))
                        .filter_map(|(operand, value)| Some(format!("{operand}({})", value?.0)));
                    rules.push(format_rule(*wire, &atoms.chain(["#true".into()]).join(", ")));
                }
            }
        }
        Ok(rules.into_iter().unique().join("\n"))
    }

    /// Returns a wire that is true when one of the rule `bodies` holds.
    pub fn add_input(&mut self, bodies: Vec<String>) -> Lit {
        self.writer.intern_input(bodies, &mut self.circuit)
    }

    /// Returns a positive atom for `wire`, so that a template can put `not` before it.
    pub fn define_atom(&mut self, wire: Lit) -> String {
        let mut literal = self.writer.define_literal(wire, &mut self.circuit);
        if wire.is_negated() {
            literal = format_literal(self.add_input(vec![literal]));
        }
        literal
    }
}

#[derive(Debug, Default)]
struct RuleWriter {
    gate_rules: GateRules,
    rules: Vec<String>,
    /// The ordering comparisons of the current expression.
    orderings: Vec<LoweredOrdering>,
    inputs: FxHashMap<Vec<String>, Lit>,
    predicates: FxHashMap<Vec<(String, String)>, String>,
}

impl RuleWriter {
    fn lower_condition(
        &mut self,
        expr: &Expr,
        id: ExprId,
        circuit: &mut Circuit,
        wires: &ConditionWires,
    ) -> Result<Lit> {
        if let Some(truth) = expr.as_boolean_literal(id) {
            return Ok(Lit::TRUE.with_polarity(truth));
        }
        let mut is_positive = true;
        let bodies = match expr.get_kind(id) {
            &ExprKind::Compare(comparison, left, right) if comparison.is_ordering() => {
                let [left, right] =
                    [left, right].map(|id| self.lower_operand(expr, id, circuit, wires));
                let (x, y) = (format_integer_check("X"), format_integer_check("Y"));
                let body = format!("{left}(X), {right}(Y), {x}, {y}, X {} Y", comparison.as_asp());
                let wire = self.intern_input(vec![body], circuit);
                self.orderings.push(LoweredOrdering { id, wire, operands: [left, right] });
                return Ok(wire);
            }
            &ExprKind::Compare(comparison, left, right) => {
                is_positive = comparison == Comparison::Equal;
                self.lower_equality(expr, left, right, circuit, wires)
            }
            ExprKind::In(operand, items) => {
                let operand = self.lower_operand(expr, *operand, circuit, wires);
                let values = items.iter().flat_map(|&item| expr.list_candidate_values(item));
                values.map(|value| format!("{operand}({value})")).collect()
            }
            _ => {
                let operand = self.define_option_lookup("option", expr, id);
                let true_values = BOOLEAN_SPELLINGS.iter().map(|(truth, _)| Term::from_text(truth));
                vec![format!("{operand}(X), X = ({})", true_values.format("; "))]
            }
        };
        Ok(self.intern_input(bodies, circuit).with_polarity(is_positive))
    }

    /// Returns one rule body per interpretation of `left = right`. Each applies only if the earlier
    /// interpretations do not.
    fn lower_equality(
        &mut self,
        expr: &Expr,
        left: ExprId,
        right: ExprId,
        circuit: &mut Circuit,
        wires: &ConditionWires,
    ) -> Vec<String> {
        let (mut bodies, mut exclusions) = (Vec::new(), String::new());
        let is_value_only = expr.is_quoted_value(right);
        for (option, value) in [(left, right), (right, left)] {
            let values = expr.list_candidate_values(value);
            if values.is_empty() || expr.list_candidate_options(option).is_empty() {
                continue;
            }
            let picked = self.define_option_lookup("option", expr, option);
            bodies.extend(values.iter().map(|value| format!("{picked}({value}){exclusions}")));
            if is_value_only
                || matches!(expr.get_kind(right), ExprKind::Number(_)) && is_word(expr, left)
            {
                return bodies;
            }
            let declared = self.define_option_lookup("declared_option", expr, option);
            exclusions.extend(values.iter().map(|value| format!(", not {declared}({value})")));
        }
        let [left, right] = [left, right].map(|id| self.lower_operand(expr, id, circuit, wires));
        bodies.push(format!("{left}(X), {right}(X){exclusions}"));
        bodies
    }

    /// Returns a unary predicate that holds the value of operand `id`, and is empty if the operand
    /// has no value.
    fn lower_operand(
        &mut self,
        expr: &Expr,
        id: ExprId,
        circuit: &mut Circuit,
        wires: &ConditionWires,
    ) -> String {
        let mut stack: Vec<String> = Vec::new();
        for id in expr.list_postfix_nodes(id, |_| false) {
            let mut pop_operand = || stack.pop().expect("operands come before their operator");
            let mut cases = match expr.get_kind(id) {
                ExprKind::Number(number) => vec![(number.to_string(), "#true".to_owned())],
                ExprKind::Negate(_) => vec![(
                    "-X".into(),
                    format!("{}(X), {}", pop_operand(), format_integer_check("X")),
                )],
                ExprKind::Arithmetic(operator, ..) => {
                    let (right, left) = (pop_operand(), pop_operand());
                    let (x, y) = (format_integer_check("X"), format_integer_check("Y"));
                    // Dividing `i32::MIN` by -1 would crash the grounder.
                    let division_guard =
                        if operator.is_division() { ", Y != 0, X != -2147483647 - 1" } else { "" };
                    let body = format!("{left}(X), {right}(Y), {x}, {y}{division_guard}");
                    vec![(format!("X {} Y", operator.as_asp()), body)]
                }
                _ if expr.is_condition(id) => {
                    [("1", wires.get_wire(id)), ("0", !wires.get_wire(id))]
                        .map(|(value, wire)| (value.to_owned(), self.define_literal(wire, circuit)))
                        .into()
                }
                _ => {
                    stack.push(self.define_option_lookup("option", expr, id));
                    continue;
                }
            };
            if expr.nodes[id].is_hyphenated {
                let declared = self.define_option_lookup("declared_option", expr, id);
                cases[0].1.push_str(&format!(", not {declared}(_)"));
                cases.push((
                    "X".into(),
                    format!("{}(X)", self.define_option_lookup("option", expr, id)),
                ));
            }
            stack.push(self.intern_predicate(cases));
        }
        stack.pop().expect("an operand has a value")
    }

    /// Returns a unary predicate that holds the last argument of `table` for the option that node
    /// `id` names.
    fn define_option_lookup(&mut self, table: &str, expr: &Expr, id: ExprId) -> String {
        // The names are bound through variables, because a literal name in such an atom must be
        // declared.
        let fields = if table == "option" { FIELD_PREDICATE } else { DECLARED_FIELD_PREDICATE };
        let build_bodies = |option: Vec<Term>| match &option[..] {
            // `a.b` is an input of the state `a`, or a field of the option `a`.
            [owner, name] => [table, fields]
                .map(|predicate| format!("{predicate}(S, O, X), S = {owner}, O = {name}"))
                .into(),
            _ => vec![format!("{table}(O, X), O = {}", option[0])],
        };
        let bodies = expr.list_candidate_options(id).into_iter().flat_map(build_bodies);
        self.intern_predicate(bodies.map(|body| ("X".to_owned(), body)).collect())
    }

    /// Defines a unary predicate from (argument, body) `cases`, and returns its name.
    fn intern_predicate(&mut self, mut cases: Vec<(String, String)>) -> String {
        if cases.is_empty() {
            cases.push(("0".to_owned(), "#false".to_owned()));
        }
        let predicate_count = self.predicates.len();
        let name = self.predicates.entry(cases).or_insert_with_key(|cases| {
            let name = format!("__ucit_operand_{predicate_count}");
            let rules = cases.iter().map(|(value, body)| format!("{name}({value}) :- {body}."));
            self.rules.extend(rules);
            name
        });
        name.clone()
    }

    fn intern_input(&mut self, bodies: Vec<String>, circuit: &mut Circuit) -> Lit {
        if bodies.is_empty() {
            return Lit::FALSE;
        }
        *self.inputs.entry(bodies).or_insert_with_key(|bodies| {
            let wire = circuit.add_input();
            self.rules.extend(bodies.iter().map(|body| format_rule(wire, body)));
            wire
        })
    }

    fn define_literal(&mut self, wire: Lit, circuit: &mut Circuit) -> String {
        for (head, body) in self.gate_rules.define_gates(circuit, &[wire]) {
            let body = body.into_iter().map(format_literal).join(", ");
            self.rules.push(format_rule(head, if body.is_empty() { "#true" } else { &body }));
        }
        format_literal(wire)
    }
}

/// Returns the literals that hold if `variable` is an integer.
fn format_integer_check(variable: &str) -> String {
    // In clingo's term order, exactly the integers lie between `#inf` and `()`. With numeric
    // bounds, clingo would infer a range whose size overflows, and drop the rule.
    format!("{variable} > #inf, {variable} < ()")
}

fn is_word(expr: &Expr, id: ExprId) -> bool {
    matches!(expr.get_kind(id), ExprKind::Word(_) | ExprKind::Name(_) | ExprKind::Text(_))
}

/// Formats `wire` as a literal. Each gate has its own predicate, so that the grounder sees no
/// recursion through negation.
fn format_literal(wire: Lit) -> String {
    let sign = if wire.is_negated() { "not " } else { "" };
    let argument = if wire.variable() < MAX_GROUND_HEADS { "" } else { "(0)" };
    format!("{sign}__ucit_condition_{}{argument}", wire.variable())
}

fn format_rule(head: Lit, body: &str) -> String {
    match head.variable() {
        gate @ ..MAX_GROUND_HEADS => format!("__ucit_condition_{gate} :- {body}."),
        gate => format!("__ucit_condition_{gate}(Z) :- {body}, Z = 0."),
    }
}
