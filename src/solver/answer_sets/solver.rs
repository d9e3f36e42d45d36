//! The solver for an answer set space: native search first, with clingo as the fallback.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::encoded_program::EncodedProgram;
use super::reduct::is_answer_set;
use super::repair::{BaseAssignment, RepairResult, RepairSearch};
use super::tuning::{
    EVALUATIONS_PER_CLINGO_CALL, MAX_RELAXATION_ROUNDS, NATIVE_CONFLICT_LIMIT,
    QUICK_CONFLICT_LIMIT, RULE_EVALUATION_WORK,
};
use crate::base::bits::BitSlice;
use crate::base::circuit::Lit;
use crate::base::limits::SOLVER_CONFLICTS;
use crate::grounding::asp::{self, AspLiteral, ClingoResult, is_literal_true};
use crate::problem::{Assumption, Feature, SolveResult, TestAssignment, TestDelta, TestSolver};

pub struct AnswerSetSolver<'a> {
    space: &'a EncodedProgram,
    repair: RepairSearch<'a>,
    /// The clingo solver, which is created on first use. Most models never need it.
    clingo: Option<asp::ClingoSolver>,
    assumptions: Vec<Lit>,
    /// The number of evaluations of the whole program. A clingo call counts as several.
    evaluation_count: u64,
}

impl<'a> AnswerSetSolver<'a> {
    pub fn new(space: &'a EncodedProgram) -> Self {
        let repair = RepairSearch::new(&space.encoding);
        Self { space, repair, clingo: None, assumptions: Vec::new(), evaluation_count: 0 }
    }

    pub fn find_first_test(&mut self) -> Result<TestAssignment, SolveResult> {
        let mut test =
            TestAssignment { bits: self.space.encoding.create_all_false_bits(), walk: None };
        let mut delta = TestDelta::default();
        let base = BaseAssignment { bits: &test.bits, is_valid: false, keep: &[] };
        match self.search(base, &[], false, &mut delta) {
            SolveResult::Sat => test.apply_delta(&delta),
            other => return Err(other),
        }
        Ok(test)
    }

    fn search(
        &mut self,
        base: BaseAssignment,
        assumptions: &[Assumption],
        quick: bool,
        delta: &mut TestDelta,
    ) -> SolveResult {
        let encoding = &self.space.encoding;
        let to_lit = |assumption: &Assumption| {
            encoding.features[assumption.feature as usize].negate_if(!assumption.holds)
        };
        self.assumptions.clear();
        self.assumptions.extend(assumptions.iter().map(to_lit));
        let conflict_limit = if quick { QUICK_CONFLICT_LIMIT } else { NATIVE_CONFLICT_LIMIT };
        match self.repair.search(base, &mut self.assumptions, conflict_limit, delta) {
            RepairResult::Sat if self.space.is_exact || self.is_stable(base, delta) => {
                SolveResult::Sat
            }
            RepairResult::Unsat(core) => {
                let source = |lit: Lit| {
                    let kept = encoding
                        .get_features(lit)
                        .iter()
                        .filter(|&&feature| base.keep.has_bit(feature));
                    let assumed =
                        assumptions.iter().copied().filter(|assumption| to_lit(assumption) == lit);
                    assumed.chain(kept.map(|&feature| feature.into())).next()
                };
                SolveResult::Unsat(core.into_iter().filter_map(source).collect())
            }
            RepairResult::Unknown if quick => SolveResult::Unknown,
            RepairResult::Unknown | RepairResult::Sat => {
                self.solve_with_clingo(base, assumptions, delta)
            }
        }
    }

    fn is_stable(&mut self, base: BaseAssignment, delta: &TestDelta) -> bool {
        self.evaluation_count += 1;
        let mut test = TestAssignment { bits: base.bits.into(), walk: None };
        test.apply_delta(delta);
        self.space.find_stable_lanes(&[test]) == 1
    }

    /// Solves with the true atoms of `base` as soft assumptions. After each UNSAT result, removes
    /// those in the core.
    fn solve_with_clingo(
        &mut self,
        base: BaseAssignment,
        assumptions: &[Assumption],
        delta: &mut TestDelta,
    ) -> SolveResult {
        let space = self.space;
        let clingo = self
            .clingo
            .get_or_insert_with(|| asp::ClingoSolver::new(&space.program.rules, SOLVER_CONFLICTS));
        let assumptions = assumptions
            .iter()
            .copied()
            .chain(base.keep.iter_ones().map(Assumption::from))
            .collect_vec();
        let to_literal = |assumption: &Assumption| {
            let literal = space.observed[assumption.feature as usize];
            if assumption.holds { literal } else { -literal }
        };
        let hard_assumptions = assumptions.iter().map(to_literal).collect_vec();
        let guessed = space.get_guessed_literals(base.bits);
        let mut soft_assumptions =
            guessed.filter(|&literal| base.is_valid && literal > 0).collect_vec();
        for round in 0.. {
            self.evaluation_count += EVALUATIONS_PER_CLINGO_CALL;
            if round == MAX_RELAXATION_ROUNDS {
                soft_assumptions.clear();
            }
            let core: FxHashSet<AspLiteral> = match clingo
                .solve(&[&hard_assumptions[..], &soft_assumptions].concat())
            {
                ClingoResult::Model(assignment) if !is_answer_set(&space.program, &assignment) => {
                    break;
                }
                ClingoResult::Model(assignment) => {
                    return self.convert_to_delta(base, &assignment, delta);
                }
                ClingoResult::Core(core) => core.into_iter().collect(),
                ClingoResult::Unknown => break,
            };
            let previous_count = soft_assumptions.len();
            soft_assumptions.retain(|literal| !core.contains(literal));
            if soft_assumptions.len() == previous_count {
                let conflicting = assumptions
                    .into_iter()
                    .filter(|assumption| core.contains(&to_literal(assumption)));
                return SolveResult::Unsat(conflicting.collect());
            }
        }
        SolveResult::Unknown
    }

    /// Writes to `delta` the change from `base` to clingo's `assignment`. Propagation assigns the
    /// gates.
    fn convert_to_delta(
        &mut self,
        base: BaseAssignment,
        assignment: &[bool],
        delta: &mut TestDelta,
    ) -> SolveResult {
        let observed = self.space.observed.iter().zip(&self.space.observed_lits);
        let mut lits = observed
            .map(|(&literal, lit)| lit.negate_if(!is_literal_true(assignment, literal)))
            .collect();
        match self.repair.search(
            BaseAssignment { keep: &[], ..base },
            &mut lits,
            u64::MAX / 2,
            delta,
        ) {
            RepairResult::Sat => SolveResult::Sat,
            _ => unreachable!("every answer set satisfies the completion of its program"),
        }
    }
}

impl TestSolver for AnswerSetSolver<'_> {
    fn solve_near(
        &mut self,
        base: &TestAssignment,
        assumptions: &[Assumption],
        keep: &[u64],
        quick: bool,
        delta: &mut TestDelta,
    ) -> SolveResult {
        self.search(
            BaseAssignment { bits: &base.bits, is_valid: true, keep },
            assumptions,
            quick,
            delta,
        )
    }

    fn collect_exclusions(&mut self, feature: Feature, excluded: &mut [u64]) {
        self.repair.collect_exclusions(feature, excluded);
    }

    fn get_work_units(&self) -> u64 {
        self.repair.get_work()
            + self.evaluation_count * RULE_EVALUATION_WORK * self.space.program.rules.len() as u64
    }
}
