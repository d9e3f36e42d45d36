//! Expands the macros in an `#if` expression, for all builds at once.
//!
//! A macro whose definitions are all single operands becomes one operand with a value per build.
//! Any other macro is substituted as text, with one branch of the expansion per definition.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::definition::MacroState;
use super::directive::HeaderName;
use super::integer::CInteger;
use super::substitution::{self, PendingToken};
use super::syntax::{ConditionToken, ConditionTree};
use super::table::{MacroSlot, MacroTable};
use super::token::{CToken, CTokenKind, find_closing_parenthesis};
use super::values::{self, CValue, ValueCases};
use crate::base::call_context::check_interrupt;
use crate::base::circuit::Lit;
use crate::base::limits::{MACRO_CASES, MACRO_NESTING, PREPROCESSOR_STEPS};
use crate::frontend::decisions::ternary::Ternary;

/// Evaluates the expressions of one directive.
pub struct MacroExpander<'t, 'a, 'u> {
    pub table: &'t mut MacroTable<'a, 'u>,
    /// Whether a macro was substituted as text, which may regroup the operators around it.
    pub has_substituted: bool,
    /// The builds in which an empty macro leaves a syntax error, so that preprocessing fails.
    pub failure_wires: Vec<Lit>,
    evaluate_has_include: &'t dyn Fn(&HeaderName, &mut MacroTable) -> Ternary,
    /// The result of [`Self::evaluate_operand_macro`] for each macro so far.
    operand_cache: FxHashMap<Rc<str>, Option<ValueCases>>,
    depth: usize,
}

/// The expansion of an expression in the builds where `wire` holds.
#[derive(Clone)]
struct ExpansionBranch {
    wire: Lit,
    /// The unread tokens, in reverse order.
    input: Vec<PendingToken>,
    output: Vec<ConditionToken>,
    operands: Vec<ValueCases>,
    has_empty_macro: bool,
}

impl ExpansionBranch {
    fn push_operand(&mut self, cases: ValueCases) {
        self.output.push(ConditionToken::Operand(self.operands.len()));
        self.operands.push(cases);
    }

    /// Removes a parenthesized list from the input, and returns the tokens inside it.
    fn take_arguments(&mut self) -> Option<Vec<PendingToken>> {
        let end = find_closing_parenthesis(self.input.iter().rev().map(|pending| &pending.token))?;
        let tokens = self.input.drain(self.input.len() - end - 1..).rev();
        Some(tokens.take(end).skip(1).collect())
    }
}

impl<'t, 'a, 'u> MacroExpander<'t, 'a, 'u> {
    pub fn new(
        table: &'t mut MacroTable<'a, 'u>,
        evaluate_has_include: &'t dyn Fn(&HeaderName, &mut MacroTable) -> Ternary,
    ) -> Self {
        let (has_substituted, failure_wires, operand_cache, depth) = Default::default();
        Self { table, has_substituted, failure_wires, evaluate_has_include, operand_cache, depth }
    }

    pub fn evaluate_tokens(&mut self, tokens: &[CToken]) -> ValueCases {
        let input = tokens.iter().rev().map(PendingToken::from).collect();
        let (output, operands, has_empty_macro) = Default::default();
        let mut branches =
            vec![ExpansionBranch { wire: Lit::TRUE, input, output, operands, has_empty_macro }];
        let (mut cases, mut finished_count) = (Vec::new(), 0);
        while let Some(mut branch) = branches.pop() {
            check_interrupt();
            self.table.step_count += 1;
            if finished_count > MACRO_CASES || self.table.step_count > PREPROCESSOR_STEPS.get() {
                return CValue::Unknown.into_cases();
            }
            if let Some(token) = branch.input.pop() {
                self.expand_token(token, branch, &mut branches);
                continue;
            }
            finished_count += 1;
            let tree =
                ConditionTree::parse_tokens(branch.output.iter().map(|&token| (0, token, 0)));
            if tree.is_none() && branch.has_empty_macro && self.depth == 0 {
                self.failure_wires.push(branch.wire);
            }
            let results = match tree {
                Some(tree) => values::evaluate_tree(self.table, &tree, &branch.operands),
                None => CValue::Unknown.into_cases(),
            };
            for (value, wire) in results {
                cases.push((value, self.table.lowering.circuit.add_and([branch.wire, wire])));
            }
        }
        values::merge_cases(self.table, cases)
    }

    /// Processes `pending`, and pushes each continuation of `branch` onto `branches`.
    fn expand_token(
        &mut self,
        pending: PendingToken,
        mut branch: ExpansionBranch,
        branches: &mut Vec<ExpansionBranch>,
    ) {
        let token = &pending.token;
        if let Some(operator) = ConditionToken::from_operator(&token.text) {
            branch.output.push(operator);
            return branches.push(branch);
        }
        let to_cases = |integer: Option<CInteger>| {
            integer.map_or(CValue::Unknown, CValue::Integer).into_cases()
        };
        let is_call = branch.input.last().is_some_and(|next| next.token.has_text("("));
        let operand = match (token.kind, &*token.text) {
            (CTokenKind::Number, text) => Some(to_cases(CInteger::parse_number(text))),
            (CTokenKind::Character, text) => Some(to_cases(CInteger::parse_character(text))),
            (CTokenKind::Identifier, "defined" | "__has_include") => {
                let arguments =
                    branch.take_arguments().unwrap_or_else(|| Vec::from_iter(branch.input.pop()));
                let tokens = arguments.into_iter().map(|pending| pending.token).collect_vec();
                let truth = match (&*token.text, &tokens[..]) {
                    ("defined", [name]) if name.is_identifier() => self
                        .table
                        .evaluate_defined_operator(&MacroSlot::Macro(name.text.clone(), 0)),
                    _ => HeaderName::from_tokens(&tokens).map_or(Ternary::UNKNOWN, |header| {
                        let exists = (self.evaluate_has_include)(&header, self.table);
                        if !exists.is_known() {
                            self.table.record_unknown_reason(|| {
                                format!("no platform dump says whether `{}` exists", header.path)
                            });
                        }
                        exists
                    }),
                };
                Some(values::convert_truth(self.table, truth))
            }
            (CTokenKind::Identifier, _) if pending.is_expandable() => {
                if is_call {
                    None
                } else {
                    self.evaluate_operand_macro(&token.text)
                }
            }
            _ => Some(to_cases(None)),
        };
        match operand {
            Some(cases) => {
                branch.push_operand(cases);
                branches.push(branch);
            }
            None => self.substitute_macro(&pending, &branch, branches),
        }
    }

    /// Pushes one continuation of `branch` for each state of the macro `name`.
    fn substitute_macro(
        &mut self,
        name: &PendingToken,
        branch: &ExpansionBranch,
        branches: &mut Vec<ExpansionBranch>,
    ) {
        for (state, wire) in self.table.look_up_macro(&name.token.text) {
            let wire = self.table.lowering.circuit.add_and([branch.wire, wire]);
            if wire == Lit::FALSE {
                continue;
            }
            self.table.step_count += branch.input.len() + branch.output.len();
            let mut branch = ExpansionBranch { wire, ..branch.clone() };
            let is_object_like =
                matches!(&state, MacroState::Defined(body) if body.parameters.is_none());
            let arguments = if is_object_like { None } else { branch.take_arguments() };
            let replacement = match &state {
                MacroState::Defined(body) if is_object_like || arguments.is_some() => {
                    substitution::substitute_body(
                        name,
                        body,
                        arguments.as_deref().unwrap_or_default(),
                    )
                }
                _ => None,
            };
            match replacement {
                Some(tokens) => {
                    self.has_substituted = true;
                    branch.has_empty_macro |= tokens.is_empty();
                    branch.input.extend(tokens.into_iter().rev());
                }
                // A header that is not read may define the function-like macro.
                None if is_object_like || arguments.is_some() => {
                    let arguments = arguments.unwrap_or_default();
                    branch.push_operand(self.evaluate_call(&name.token.text, &state, &arguments));
                }
                None => branch
                    .push_operand(self.evaluate_unexpanded_identifier(&name.token.text, &state)),
            }
            branches.push(branch);
        }
    }

    /// Returns the value of a call to `name` that no body replaces. Only a compiler query has one.
    fn evaluate_call(
        &mut self,
        name: &str,
        state: &MacroState,
        arguments: &[PendingToken],
    ) -> ValueCases {
        let query =
            format!("{name}({})", arguments.iter().map(|pending| &pending.token.text).join(""));
        let results = match state {
            MacroState::Builtin => self.table.look_up_query(&query),
            _ => vec![(None, Lit::TRUE)],
        };
        if results.iter().any(|(value, _)| value.is_none()) {
            self.table.record_unknown_reason(|| match state {
                MacroState::Defined(_) => format!(
                    "`{name}` is variadic, has another argument count, or pastes a macro's argument"
                ),
                MacroState::Builtin | MacroState::Unknown => {
                    format!("no platform dump determines `{query}`")
                }
                _ => format!("the files do not define the function-like macro `{name}`"),
            });
        }
        let cases = results.into_iter();
        cases.map(|(value, wire)| (value.map_or(CValue::Unknown, CValue::Integer), wire)).collect()
    }

    /// Returns the value of the macro `name`, or `None` if a definition is not a single operand.
    fn evaluate_operand_macro(&mut self, name: &Rc<str>) -> Option<ValueCases> {
        if let Some(cached) = self.operand_cache.get(name) {
            return cached.clone();
        }
        if self.depth >= MACRO_NESTING {
            return Some(CValue::Unknown.into_cases());
        }
        // A recursive expansion of the macro reads this cache entry, which ends the recursion.
        self.operand_cache.insert(name.clone(), Some(CValue::Unknown.into_cases()));
        self.depth += 1;
        let mut cases = Some(Vec::new());
        for (state, state_wire) in self.table.look_up_macro(name) {
            let results = match &state {
                MacroState::Defined(body) if body.parameters.is_none() => {
                    self.is_single_operand(&body.tokens).then(|| self.evaluate_tokens(&body.tokens))
                }
                _ => Some(self.evaluate_unexpanded_identifier(name, &state)),
            };
            cases = cases.zip(results).map(|(mut cases, results)| {
                let circuit = &mut self.table.lowering.circuit;
                let results = results.into_iter();
                cases.extend(
                    results.map(|(value, wire)| (value, circuit.add_and([state_wire, wire]))),
                );
                cases
            });
        }
        self.depth -= 1;
        let cases = cases.map(|cases| values::merge_cases(self.table, cases));
        self.operand_cache.insert(name.clone(), cases.clone());
        cases
    }

    /// Returns whether `tokens` have the same value beside any operator.
    fn is_single_operand(&mut self, tokens: &[CToken]) -> bool {
        match tokens {
            [token] if token.is_identifier() => {
                ConditionToken::from_operator(&token.text).is_none()
                    && self.evaluate_operand_macro(&token.text).is_some()
            }
            [token] => token.kind != CTokenKind::Punctuator,
            _ => find_closing_parenthesis(tokens).is_some_and(|end| end + 1 == tokens.len()),
        }
    }

    /// Returns the value of the identifier `name` where no body replaces it.
    fn evaluate_unexpanded_identifier(&mut self, name: &Rc<str>, state: &MacroState) -> ValueCases {
        match state {
            MacroState::Free => CValue::Free(name.clone(), CInteger::from_signed(0)).into_cases(),
            MacroState::Builtin | MacroState::Unknown => {
                self.table.record_unknown_macro(name);
                CValue::Unknown.into_cases()
            }
            _ if &**name == "true" => {
                let truth = self.table.evaluate_true_keyword();
                values::convert_truth(self.table, truth)
            }
            _ => CValue::from_signed(0).into_cases(),
        }
    }
}
