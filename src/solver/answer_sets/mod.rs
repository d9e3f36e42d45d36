//! The test space formed by the answer sets of a ground program.
//!
//! The rules are translated to clauses, on which a native search repairs tests locally. clingo is
//! the fallback if the clauses admit models that are not answer sets, or if the search exceeds its
//! conflict limit.

mod completion;
mod encoded_program;
mod encoding;
mod evaluation;
mod formula;
mod propagation;
mod reduct;
mod repair;
mod solver;
mod strata;
mod sums;
mod tuning;

use itertools::Itertools;
use rayon::prelude::*;

pub use self::strata::StratifiedProgram;

use self::encoded_program::EncodedProgram;
use self::evaluation::LANES;
use self::solver::AnswerSetSolver;
use crate::base::bits::BitSlice;
use crate::base::call_context::suspend_call;
use crate::base::limits::SOLVER_CONFLICTS;
use crate::grounding::asp::{self, AspLiteral, AspProgram, ClingoResult};
use crate::problem::{Feature, FeatureRange, SolveResult, TestAssignment, TestSolver, TestSpace};

pub struct AnswerSetSpace {
    encoded: EncodedProgram,
}

impl AnswerSetSpace {
    pub fn new(
        program: StratifiedProgram,
        features: &[AspLiteral],
        columns: &[FeatureRange],
    ) -> Self {
        Self { encoded: EncodedProgram::new(program, features, columns) }
    }

    /// Returns a valid test, or the solver result that explains why none was found.
    pub fn find_any_test(&self) -> Result<TestAssignment, SolveResult> {
        AnswerSetSolver::new(&self.encoded).find_first_test()
    }
}

impl TestSpace for AnswerSetSpace {
    fn create_solver(&self) -> Box<dyn TestSolver + '_> {
        Box::new(AnswerSetSolver::new(&self.encoded))
    }

    fn is_valid_test(&self, test: &TestAssignment) -> bool {
        if let Some(columns) = &self.encoded.free_columns {
            let mut values = test.bits.iter_ones_in(0..self.encoded.groups.len() as Feature);
            let is_picked = |column: &FeatureRange| {
                values.next().is_some_and(|feature| column.contains(&feature))
            };
            return columns.iter().all(is_picked) && values.next().is_none();
        }
        let check_with_clingo = || {
            let features = self.encoded.get_feature_literals().iter().enumerate();
            let stated =
                features.map(
                    |(feature, &lit)| if test.has_feature(feature as Feature) { lit } else { -lit },
                );
            let assumptions =
                stated.chain(self.encoded.get_guessed_literals(&test.bits)).collect_vec();
            let mut clingo = asp::ClingoSolver::new(&self.encoded.program.rules, SOLVER_CONFLICTS);
            let ClingoResult::Model(assignment) = clingo.solve(&assumptions) else { return false };
            reduct::is_answer_set(&self.encoded.program, &assignment)
        };
        self.encoded.find_stable_lanes(std::slice::from_ref(test)) == 1
            || (self.encoded.program.has_disjunction && check_with_clingo())
    }

    fn find_invalid_test(&self, tests: &[TestAssignment]) -> Option<usize> {
        let call = suspend_call();
        tests.par_chunks(LANES).enumerate().find_map_first(|(chunk_index, tests)| {
            call.run_job(|| {
                let stable = if self.encoded.free_columns.is_some() {
                    0
                } else {
                    self.encoded.find_stable_lanes(tests)
                };
                let is_invalid =
                    |&lane: &usize| stable >> lane & 1 == 0 && !self.is_valid_test(&tests[lane]);
                Some(chunk_index * LANES + (0..tests.len()).find(is_invalid)?)
            })
        })
    }

    fn get_component(&self, feature: Feature) -> Option<u32> {
        self.encoded.groups[feature as usize]
    }

    fn get_ground_program(&self) -> Option<(&AspProgram, &[AspLiteral])> {
        Some((&self.encoded.program.rules, self.encoded.get_feature_literals()))
    }
}
