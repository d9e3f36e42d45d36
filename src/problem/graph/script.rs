//! Guards and actions, which run when an edge is taken.
//!
//! A script is a tuple in postfix order, with JavaScript's operators as strings:
//! `(get(n), 3, "<", require, get(n), 1, "+", set(n))` is the guard `n < 3` and the action `n += 1`.
//! A string literal is written `text("tea")`.

use indexmap::IndexSet;

use super::script_value::{
    COMPARISONS, OTHER_OPERATORS, ScriptFailure, ScriptValue, apply_operator,
};
use crate::base::term::Term;

/// The scripts of a graph. An edge or state without one has an empty script.
#[derive(Debug, Clone, Default)]
pub struct GraphScripts {
    pub edge_scripts: Vec<Vec<ScriptInstruction>>,
    /// The script of each start state, indexed by state. It runs before the first edge.
    pub start_scripts: Vec<Vec<ScriptInstruction>>,
    variable_names: IndexSet<Term>,
    /// For each variable, the integer above which no guard distinguishes its values.
    saturation_values: Vec<i64>,
    /// For each variable, whether a guard depends on it.
    affects_guard: Vec<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ScriptInstruction {
    Push(ScriptValue),
    Get(usize),
    Set(usize),
    Require,
    Not,
    Binary(&'static str),
}

use ScriptInstruction::{Binary, Get, Not, Push, Require, Set};

impl GraphScripts {
    pub fn new(state_count: usize, edge_count: usize) -> Self {
        Self {
            edge_scripts: vec![Vec::new(); edge_count],
            start_scripts: vec![Vec::new(); state_count],
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.iter().all(Vec::is_empty)
    }

    /// Returns `None` if `script` is not a well-formed postfix tuple.
    pub fn compile_script(&mut self, script: &Term) -> Option<Vec<ScriptInstruction>> {
        let mut stack_depth = 0usize;
        let mut instructions = Vec::new();
        for term in script.arguments() {
            let instruction = self.compile_instruction(term)?;
            stack_depth = match instruction {
                Push(_) | Get(_) => stack_depth + 1,
                Not => stack_depth.checked_sub(1)? + 1,
                Binary(_) => stack_depth.checked_sub(2)? + 1,
                Set(_) | Require => (stack_depth == 1).then_some(0)?,
            };
            instructions.push(instruction);
        }
        (stack_depth == 0 && script.name() == Some("")).then_some(instructions)
    }

    /// Computes `affects_guard` and `saturation_values`, so that a counter that only increases
    /// still gives finitely many extended states. Call it after all scripts are compiled.
    pub fn abstract_values(&mut self) {
        use ScriptValue::Integer;
        let mut affects_guard = vec![false; self.variable_names.len()];
        let statements: Vec<&[ScriptInstruction]> = self
            .iter()
            .flat_map(|script| script.split_inclusive(|last| matches!(last, Set(_) | Require)))
            .collect();
        let is_relevant =
            |statement: &[ScriptInstruction], affects_guard: &[bool]| match statement.last() {
                Some(Set(target)) => affects_guard[*target],
                _ => true,
            };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for statement in &statements {
                let is_relevant = is_relevant(statement, &affects_guard);
                for instruction in *statement {
                    if let (Get(variable), true) = (instruction, is_relevant) {
                        has_changed |= !std::mem::replace(&mut affects_guard[*variable], true);
                    }
                }
            }
        }
        let mut saturation_values = vec![1i64; self.variable_names.len()];
        for statement in statements.iter().filter(|code| is_relevant(code, &affects_guard)) {
            for (index, instruction) in statement.iter().enumerate() {
                let Get(variable) = *instruction else { continue };
                let min_saturation = match statement[index + 1..] {
                    [Push(Integer(0..)), Binary("+"), Set(target)]
                    | [Push(Integer(..=0)), Binary("-"), Set(target)]
                        if target == variable =>
                    {
                        1
                    }
                    [Push(Integer(bound)), Binary(operator), ..]
                        if COMPARISONS.contains(&operator) =>
                    {
                        bound + 1
                    }
                    [Not | Require, ..] => 1,
                    _ => i64::MAX,
                };
                saturation_values[variable] = saturation_values[variable].max(min_saturation);
            }
        }
        (self.saturation_values, self.affects_guard) = (saturation_values, affects_guard);
    }

    /// Returns the values of the variables before any script has run.
    pub fn create_variables(&self) -> Vec<ScriptValue> {
        vec![ScriptValue::Unset; self.variable_names.len()]
    }

    /// Returns the name of `variable` as the user wrote it, without a model's index as its scope.
    pub fn format_variable(&self, variable: usize) -> String {
        let name = self.variable_names[variable].text();
        match name.split_once('.') {
            Some((scope, unscoped)) if scope != "global" => unscoped.to_owned(),
            _ => name,
        }
    }

    pub fn run_script(
        &self,
        script: &[ScriptInstruction],
        variables: &mut [ScriptValue],
    ) -> Result<(), ScriptFailure> {
        // A failure is pushed like a value, because `&&` and `||` may short-circuit past it.
        let mut stack: Vec<Result<ScriptValue, ScriptFailure>> = Vec::new();
        for instruction in script {
            let mut pop = || stack.pop().expect("`compile_script` checked the stack depth");
            let result = match *instruction {
                Push(ref value) => Ok(value.clone()),
                Get(variable) => match &variables[variable] {
                    ScriptValue::Unset => Err(ScriptFailure::UnsetVariable(variable)),
                    value => Ok(value.clone()),
                },
                Not => pop().map(|value| ScriptValue::Boolean(!value.is_truthy())),
                Binary(operator) => {
                    let right = pop();
                    pop().and_then(|left| apply_operator(operator, left, right))
                }
                Require if pop()?.is_truthy() => continue,
                Require => return Err(ScriptFailure::GuardFalse),
                Set(variable) => {
                    variables[variable] = match pop() {
                        Ok(_) if !self.affects_guard[variable] => ScriptValue::Integer(1),
                        Ok(ScriptValue::Integer(value)) => {
                            ScriptValue::Integer(value.min(self.saturation_values[variable]))
                        }
                        other => other?,
                    };
                    continue;
                }
            };
            stack.push(result);
        }
        Ok(())
    }

    fn iter(&self) -> impl Iterator<Item = &Vec<ScriptInstruction>> {
        self.edge_scripts.iter().chain(&self.start_scripts)
    }

    fn compile_instruction(&mut self, term: &Term) -> Option<ScriptInstruction> {
        Some(match term {
            Term::Number(number) => Push(ScriptValue::Integer(i64::from(*number))),
            Term::String(text) if text == "!" => Not,
            Term::String(text) => Binary(
                COMPARISONS.into_iter().chain(OTHER_OPERATORS).find(|operator| operator == text)?,
            ),
            _ => match (term.name()?, term.arguments()) {
                ("true", []) => Push(ScriptValue::Boolean(true)),
                ("false", []) => Push(ScriptValue::Boolean(false)),
                ("null", []) => Push(ScriptValue::Null),
                ("text", [Term::String(text)]) => Push(ScriptValue::Text(text.clone().into())),
                ("require", []) => Require,
                ("get", [name]) => Get(self.variable_names.insert_full(name.clone()).0),
                ("set", [name]) => Set(self.variable_names.insert_full(name.clone()).0),
                _ => return None,
            },
        })
    }
}
