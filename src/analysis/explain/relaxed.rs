//! A relaxed model, in which each of the user's constraints can be disabled.
//!
//! Each constraint gets a choice atom, its selector, and applies only if that is true. An
//! unsatisfiable core of selectors then maps to source lines.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::source::Span;
use crate::base::term::Term;
use crate::frontend::graph;
use crate::frontend::program::{Program, ProgramStatement, RestrictionKind};
use crate::grounding::ground;
use crate::problem::{Feature, Problem};
use crate::solver::walks::analysis::SharedGraphAnalysis;

const SELECTOR_PREDICATE: &str = "__ucit_selected";
const DECLARATION_PREDICATE: &str = "__ucit_offer";

pub struct RelaxedModel {
    pub problem: Problem,
    /// The source line of each selector, in program order.
    pub lines: IndexMap<Feature, SelectorLine>,
}

#[derive(Debug, Clone)]
pub struct SelectorLine {
    pub span: Span,
    /// Whether the line is a conditional value declaration rather than a constraint.
    pub is_declaration: bool,
    /// The reason to give for the line, if it represents an assumption of a front end.
    pub reason: Option<&'static str>,
}

impl RelaxedModel {
    /// Returns `None` if there is no valid test even with every constraint disabled.
    pub fn new(program: &Program, paths: Option<&SharedGraphAnalysis>) -> Result<Option<Self>> {
        let declarations = collect_conditional_values(program)?;
        let mut program = program.clone();
        let mut lines = IndexMap::new();
        let mut get_selector = |span: &Span, is_declaration, reason| {
            let entry = lines.entry((Arc::as_ptr(&span.source), span.range.clone()));
            let index = entry.index();
            entry.or_insert_with(|| SelectorLine { span: span.clone(), is_declaration, reason });
            build_selector(index)
        };
        let mut added_rules = String::new();
        for statement in &mut program.statements {
            let Some(origin) = &statement.origin else { continue };
            if let Some(restriction) = statement.restriction {
                let reason = match restriction {
                    RestrictionKind::Assumption(reason) => Some(reason),
                    RestrictionKind::Fact | RestrictionKind::Rule => None,
                };
                statement.text = add_selector_guard(
                    &statement.text,
                    restriction,
                    &get_selector(&origin.span, false, reason),
                );
            } else if let Some(declarations) =
                parse_declaration_number(statement).and_then(|number| declarations.get(&number))
            {
                // When its selector is false, a declaration's values are free choices, regardless
                // of its condition.
                let selector = get_selector(&origin.span, true, None);
                statement.text =
                    add_selector_guard(&statement.text, RestrictionKind::Rule, &selector);
                added_rules +=
                    &format!("{{ {} }} :- not {selector}.\n", declarations.iter().format("; "));
            }
        }
        let ground_rules = &mut program.ground_rules;
        for rule in ground_rules.rules.iter_mut().filter(|rule| rule.head.is_none()) {
            if let Some(span) = &rule.span {
                ground_rules.atoms.push(Some(get_selector(span, false, None)));
                rule.body.push(ground_rules.atoms.len() as i32);
            }
        }
        added_rules += &format!("{{ {SELECTOR_PREDICATE}(0..{} - 1) }}.", lines.len());
        program
            .statements
            .push(ProgramStatement { text: added_rules, ..ProgramStatement::default() });
        program.watched_atoms.extend((0..lines.len()).map(build_selector));

        Ok(ground_problem(&program, paths)?.map(|problem| {
            let lines = lines.into_values().enumerate();
            let lines =
                lines.map(|(index, line)| (problem.watched_features[&build_selector(index)], line));
            Self { lines: lines.collect(), problem }
        }))
    }
}

/// Grounds `program` and builds its problem, skipping the checks that the unmodified program has
/// passed.
pub fn ground_problem(
    program: &Program,
    paths: Option<&SharedGraphAnalysis>,
) -> Result<Option<Problem>> {
    graph::build_problem(program, ground::ground_program_unchecked(program)?, paths)
}

fn build_selector(index: usize) -> Term {
    Term::function(SELECTOR_PREDICATE, [Term::Number(index as i32)])
}

fn add_selector_guard(statement: &str, restriction: RestrictionKind, selector: &Term) -> String {
    let statement = statement.trim_end().strip_suffix('.').expect("a statement ends with its dot");
    // The newline terminates a comment that may precede the final dot.
    match restriction {
        RestrictionKind::Fact | RestrictionKind::Assumption(_) => {
            format!("{statement}\n :- {selector}.")
        }
        RestrictionKind::Rule => format!("{statement}\n ; {selector}."),
    }
}

/// Returns the atoms of the conditionally declared values, by declaration number.
fn collect_conditional_values(program: &Program) -> Result<FxHashMap<i32, Vec<Term>>> {
    let mut declarations = FxHashMap::<i32, Vec<Term>>::default();
    if program.statements.iter().any(|statement| parse_declaration_number(statement).is_some()) {
        let grounding = ground::ground_program_unchecked(program)?;
        let atoms =
            [3, 4].into_iter().flat_map(|arity| grounding.get_atoms(DECLARATION_PREDICATE, arity));
        for declaration in atoms.filter(|atom| !atom.is_fact).map(|atom| atom.symbol.to_term()) {
            if let Term::Number(number) = declaration.arguments()[0] {
                declarations.entry(number).or_default().push(declaration);
            }
        }
    }
    Ok(declarations)
}

/// Returns the declaration number of `statement`, if it declares values and has a body.
fn parse_declaration_number(statement: &ProgramStatement) -> Option<i32> {
    let arguments =
        statement.text.trim_start().strip_prefix(DECLARATION_PREDICATE)?.strip_prefix('(')?;
    let number = arguments.split_once(',')?.0.trim().parse().ok()?;
    (!statement.reads.is_empty()).then_some(number)
}
