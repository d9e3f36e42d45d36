//! Verifies clingo's models against the definition of an answer set.
//!
//! clingo can miss `#edge` cycles and report unsupported atoms. Where direct evaluation is
//! inconclusive, the minimality check gives clingo only choice rules and constraints, as for a SAT
//! solver.

use itertools::Itertools;

use super::evaluation::{LaneMask, evaluate_body};
use super::strata::StratifiedProgram;
use crate::base::limits::SOLVER_CONFLICTS;
use crate::grounding::asp::{
    AspLiteral, AspProgram, AspRule, AtomId, ClingoResult, ClingoSolver, is_literal_true,
};

pub fn is_answer_set(program: &StratifiedProgram, assignment: &[bool]) -> bool {
    let guess = assignment.iter().copied().map(LaneMask::from).collect_vec();
    program.evaluate_candidates(&guess, 1) == (1, guess)
        || program.has_disjunction
            && program.is_acyclic(|literal| is_literal_true(assignment, literal))
            && is_minimal_model(&program.rules, assignment)
}

/// Returns whether `assignment` satisfies `rules` and no proper subset of it satisfies their
/// reduct.
fn is_minimal_model(rules: &AspProgram, assignment: &[bool]) -> bool {
    let is_true = |literal: AspLiteral| is_literal_true(assignment, literal);
    let atoms = (1..rules.atom_limit() as AspLiteral).filter(|&atom| is_true(atom)).collect_vec();
    let mut subset_program = AspProgram::default();
    subset_program.reserve_atom(rules.atom_limit() as AtomId - 1);
    subset_program.push(AspRule { choice: true, head: &atoms, ..AspRule::default() });
    subset_program.push(AspRule { body: &atoms, ..AspRule::default() });
    for rule in
        rules.iter().filter(|&rule| evaluate_body(rule, 1, |literal| is_true(literal).into()) == 1)
    {
        let negated_heads =
            rule.head.iter().filter(|&&atom| is_true(atom)).map(|atom| -atom).collect_vec();
        if negated_heads.is_empty() && !rule.choice {
            return false;
        }
        let body = add_reduct_body(rule, assignment, &mut subset_program);
        // The body implies each true head of a choice rule, or at least one head of a disjunction.
        for heads in negated_heads.chunks(if rule.choice { 1 } else { negated_heads.len() }) {
            subset_program.push(AspRule { body: &[&[body], heads].concat(), ..AspRule::default() });
        }
    }
    matches!(ClingoSolver::new(&subset_program, SOLVER_CONFLICTS).solve(&[]), ClingoResult::Core(_))
}

/// Adds and returns a new atom for the body of `rule`, with its negative literals evaluated under
/// `assignment`.
fn add_reduct_body(
    rule: AspRule,
    assignment: &[bool],
    subset_program: &mut AspProgram,
) -> AspLiteral {
    let ones = vec![1; rule.body.len()];
    let (mut bound, weights) = rule.sum.unwrap_or((ones.len() as i32, &ones));
    let (mut body, mut kept_weights) = (Vec::new(), Vec::new());
    for (&literal, &weight) in
        rule.body.iter().zip(weights).filter(|pair| is_literal_true(assignment, *pair.0))
    {
        if literal > 0 {
            body.push(literal);
            kept_weights.push(weight);
        } else {
            bound = bound.saturating_sub(weight);
        }
    }
    let atom = subset_program.allocate_atom() as AspLiteral;
    let sum = rule.sum.map(|_| (bound.max(0), &kept_weights[..]));
    subset_program.push(AspRule { choice: false, head: &[atom], body: &body, sum });
    atom
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_answer_sets(rules: &[AspRule]) -> Vec<Vec<usize>> {
        let mut collected = AspProgram::default();
        rules.iter().for_each(|&rule| collected.push(rule));
        let (limit, program) = (collected.atom_limit(), StratifiedProgram::new(collected));
        let assignment =
            |atoms: &[usize]| (0..limit).map(|atom| atoms.contains(&atom)).collect_vec();
        (1..limit).powerset().filter(|atoms| is_answer_set(&program, &assignment(atoms))).collect()
    }

    #[test]
    fn a_head_cycle_requires_external_support() {
        // { 3 }.  1; 2 :- 3.  1 :- 2.  2 :- 2 { 1; not 4 }.
        let rules = [
            AspRule { choice: true, head: &[3], ..AspRule::default() },
            AspRule { head: &[1, 2], body: &[3], ..AspRule::default() },
            AspRule { head: &[1], body: &[2], ..AspRule::default() },
            AspRule { head: &[2], body: &[1, -4], sum: Some((2, &[1, 1])), ..AspRule::default() },
        ];
        assert_eq!(list_answer_sets(&rules), [vec![], vec![1, 2, 3]]);
    }

    #[test]
    fn a_choice_does_not_support_itself() {
        // { 1 }.  { 2 } :- 3.  3 :- 2.  3 :- 1.
        let rules = [
            AspRule { choice: true, head: &[1], ..AspRule::default() },
            AspRule { choice: true, head: &[2], body: &[3], sum: None },
            AspRule { head: &[3], body: &[2], ..AspRule::default() },
            AspRule { head: &[3], body: &[1], ..AspRule::default() },
        ];
        assert_eq!(list_answer_sets(&rules), [vec![], vec![1, 3], vec![1, 2, 3]]);
    }
}
