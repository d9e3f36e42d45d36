//! Splits a ground program into its space, its features and its entities.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::atoms::AtomTable;
use super::columns::{self, GroundColumn};
use super::domains::collect_tuple_domains;
use super::features::FeatureTable;
use super::{choices, defaults, entities, products, slice, uncertainty};
use crate::base::bits::{BitSlice, count_words};
use crate::base::error::{Error, Result};
use crate::base::limits::{ENTITIES, SOLVER_CONFLICTS};
use crate::base::term::Term;
use crate::frontend::program::Program;
use crate::grounding::asp::{AspLiteral, AspProgram, AspRule, Grounding};
use crate::problem::{Assumption, Column, Feature, Problem, SolveResult, TestDelta, TestLayout};
use crate::solver::answer_sets::{AnswerSetSpace, StratifiedProgram};

/// Returns the problem of a ground program, or `None` if it has no test.
pub fn build_problem(program: &Program, mut grounding: Grounding) -> Result<Option<Problem>> {
    let rules = std::mem::take(&mut grounding.rules);
    let mut atoms = AtomTable::new(&grounding, rules, &program.ground_rules);
    let mut columns = columns::find_columns(&atoms);
    let problem = split_program(program, &mut atoms, &columns)?;
    let Some(problem) = problem else { return Ok(None) };
    // An option from the user's own choice rule is a column only if no test has two of its values.
    let column_count = columns.len();
    let mut layout_columns = problem.layout.columns.iter();
    columns.retain(|column| {
        layout_columns.next().is_some_and(|layout_column| {
            column.is_declared || has_at_most_one_value(&problem, layout_column)
        })
    });
    if columns.len() == column_count {
        Ok(Some(problem))
    } else {
        split_program(program, &mut atoms, &columns)
    }
}

/// Returns the problem of an unconstrained covering array, with columns `p0..` and values `0..`.
pub fn build_array_problem(levels: &[usize], strength: usize) -> Result<Problem> {
    let (mut rules, mut features, mut columns) =
        <(AspProgram, FeatureTable, Vec<Column>)>::default();
    for (index, &level) in levels.iter().enumerate() {
        let values = (0..level).map(|_| rules.allocate_atom() as AspLiteral).collect_vec();
        let unpicked = values.iter().map(|value| -value).collect_vec();
        rules.push(AspRule { choice: true, head: &values, ..AspRule::default() });
        rules.push(AspRule { body: &unpicked, ..AspRule::default() });
        rules.push(AspRule {
            body: &values,
            sum: Some((2, &vec![1; level])),
            ..AspRule::default()
        });
        columns.push(Column {
            state: None,
            option: Term::constant(&format!("p{index}")),
            values: (0..level as i32).map(Term::Number).collect(),
            features: features.add_range(values),
            is_optional: false,
        });
    }
    let mut problem =
        build_space(StratifiedProgram::new(rules), &features, TestLayout::new(columns))?
            .ok_or_else(|| Error::new("a column has no values, so there is no test"))?;
    problem.criteria.push("t_tuple".to_owned());
    problem.families.extend(products::build_column_tuples(&problem.layout.columns, strength));
    check_entity_limit(problem)
}

fn split_program(
    program: &Program,
    atoms: &mut AtomTable,
    columns: &[GroundColumn],
) -> Result<Option<Problem>> {
    let mut features = FeatureTable::default();
    let tuple_members = products::find_largest_member_set(program, atoms);
    let mut layout = columns::build_layout(columns, &tuple_members, &mut features);
    let (cases, runs): (Vec<_>, Vec<_>) = atoms.list_arguments("test", 1).into_iter().unzip();
    let runs = features.add_range(runs);
    layout.test_cases = cases.into_iter().flatten().zip(runs.clone()).collect();
    let mut families = products::build_families(program, atoms, &mut features, &runs)?;
    let mut criteria = program.criteria.iter().map(|criterion| criterion.name.clone()).collect();
    families.extend(entities::build_families(
        program,
        atoms,
        &mut features,
        &layout,
        &mut criteria,
    ));
    families.sort_by_key(|family| family.criterion);
    let requirement_criterion = program.find_requirement_criterion();
    for family in &mut families {
        family.is_supplementary |= Some(family.criterion) == requirement_criterion;
    }
    let watched: FxHashMap<Term, Feature> = (program.watched_atoms.iter())
        .filter_map(|term| Some((term.clone(), features.intern_literal(atoms.find_literal(term)?))))
        .collect();
    let shown = atoms
        .collect_shown_terms()
        .into_iter()
        .map(|(term, literal)| (term, features.intern_literal(literal)));
    layout.atoms = shown.collect();
    let tuple_domains = collect_tuple_domains(program, atoms, &mut features, &layout);
    layout.default_values = defaults::find_default_values(atoms, &layout);
    layout.fixed_macros = defaults::find_fixed_macros(atoms);
    let upper_bounds = uncertainty::add_upper_bounds(atoms, &mut features);

    let (rules, originals) = slice::slice_rules(&atoms.rules, &mut features.literals);
    let strata = StratifiedProgram::new(rules);
    let printed = (layout.columns.iter().flat_map(|column| column.features.clone()))
        .chain(runs)
        .chain(watched.values().copied());
    let printed = printed.map(|feature| features.literals[feature as usize]).collect();
    for (term, atom) in choices::find_unprinted_choices(atoms, &strata, &originals, &printed) {
        layout.atoms.push((term, features.add_range([atom]).start));
    }
    // An atom that is both shown and chosen is printed once.
    layout.atoms.sort();
    layout.atoms.dedup_by(|later, earlier| later.0 == earlier.0);

    let Some(mut problem) = build_space(strata, &features, layout)? else { return Ok(None) };
    uncertainty::apply_upper_bounds(&mut problem, upper_bounds);
    check_entity_limit(Problem {
        families,
        criteria,
        requirement_criterion,
        watched_features: watched,
        tuple_domains,
        ..problem
    })
    .map(Some)
}

/// Returns a problem without entities, or `None` if `program` has no answer set.
fn build_space(
    program: StratifiedProgram,
    features: &FeatureTable,
    mut layout: TestLayout,
) -> Result<Option<Problem>> {
    let axes = layout.iter_columns_by_feature().map(|column| column.features.clone()).collect_vec();
    let space = Arc::new(AnswerSetSpace::new(program, &features.literals, &axes));
    let any_test = match space.find_any_test() {
        Ok(test) => test,
        Err(SolveResult::Unsat(_)) => return Ok(None),
        Err(_) => {
            return Err(Error::new(format!(
                "could not decide within {SOLVER_CONFLICTS} solver conflicts whether the model has a test"
            )));
        }
    };
    let mut problem = Problem {
        feature_count: features.literals.len(),
        space,
        initial_test: any_test,
        families: Vec::new(),
        criteria: Vec::new(),
        requirement_criterion: None,
        layout: TestLayout::default(),
        watched_features: FxHashMap::default(),
        tuple_domains: Default::default(),
    };
    let (mut solver, mut change) = (problem.space.create_solver(), TestDelta::default());
    for column in &mut layout.columns {
        let no_value = column.features.clone().map(|feature| Assumption { feature, holds: false });
        column.is_optional = problem.space.get_component(column.features.start).is_some()
            && !matches!(
                solver.solve_near(
                    &problem.initial_test,
                    &no_value.collect_vec(),
                    &[],
                    false,
                    &mut change
                ),
                SolveResult::Unsat(_)
            );
    }
    drop(solver);
    problem.layout = layout;
    Ok(Some(problem))
}

fn has_at_most_one_value(problem: &Problem, column: &Column) -> bool {
    let (mut solver, mut change) = (problem.space.create_solver(), TestDelta::default());
    column.features.clone().all(|first| {
        let mut excluded = vec![0; count_words(problem.feature_count)];
        solver.collect_exclusions(first, &mut excluded);
        (first + 1..column.features.end).filter(|&second| !excluded.has_bit(second)).all(|second| {
            let assumptions = [first.into(), second.into()];
            let result =
                solver.solve_near(&problem.initial_test, &assumptions, &[], false, &mut change);
            matches!(result, SolveResult::Unsat(_))
        })
    })
}

fn check_entity_limit(problem: Problem) -> Result<Problem> {
    let entity_count = problem.count_entities();
    if entity_count > ENTITIES.get() as u128 {
        return Err(ENTITIES.build_error_with_advice(
            format!("there are {entity_count:.1e} entities to cover, and the limit is {ENTITIES}"),
            "lower the strength, or cover a subset of the options at this strength",
        ));
    }
    Ok(problem)
}
