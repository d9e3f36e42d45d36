//! Decides whether a hypothesis is confirmed, and otherwise builds a test that confirms or refutes
//! it.
//!
//! Confirmation has two conditions. First, each suspect of some failing test implies the
//! hypothesis, so the cause of that failure does too. Second, no few more specific causes explain
//! the same failures: for each small set of factors that intersects all of them, no valid test has
//! the hypothesis and lacks those factors.

use std::cmp::Reverse;

use itertools::Itertools;

use super::evidence::{Evidence, Observation};
use super::factors::{Factor, FactorSet, FactoredTest, contains_all};
use super::hypotheses::Hypothesis;
use super::test_finder::{DraftTest, SolverBudget, TestFinder};
use super::tuning::{
    MAX_EXAMINED_FAILURES, MAX_PREVIEW_SUSPECTS, MAX_SPECIFIC_CAUSE_QUERIES, MAX_SPECIFIC_CAUSES,
    MAX_WITNESSES,
};
use crate::base::bits::BitSlice;
use crate::problem::{TestAssignment, TestResult};

/// The state of one hypothesis.
pub struct Diagnosis {
    pub factors: FactorSet,
    /// The other factors of the suspects that the constraints make equivalent to `factors`.
    pub tied_factors: Vec<Factor>,
    /// The competing suspects, most probable first. Empty if `is_confirmed`.
    pub alternatives: Vec<FactorSet>,
    pub is_confirmed: bool,
    /// The number of failing tests that contain `factors`.
    pub failure_count: usize,
    /// A failing test that contains no other hypothesis.
    pub failing_test: TestAssignment,
}

pub struct HypothesisChecker<'a, 'f> {
    pub evidence: &'a Evidence,
    pub hypothesis: &'a Hypothesis,
    pub other_hypotheses: &'a [&'a Hypothesis],
    /// The tests whose results are outstanding.
    pub pending_tests: &'a [&'a FactoredTest],
    pub finder: &'a mut TestFinder<'f>,
}

/// The search for a few factors that intersect every witness, and for a test that lacks them.
struct SpecificCauseSearch<'a, 'f> {
    finder: &'a mut TestFinder<'f>,
    /// Each factor, with the bit mask of the witnesses that contain it.
    factor_masks: Vec<(Factor, u64)>,
    remaining_queries: usize,
}

impl<'a> HypothesisChecker<'a, '_> {
    pub fn build_diagnosis(&mut self) -> Diagnosis {
        let Hypothesis { factors, candidates, .. } = self.hypothesis;
        self.finder.has_unknown_result = false;
        let isolated = self.find_isolated_witness();
        let is_confirmed = isolated.is_some()
            && self.find_general_draft(true).is_none()
            && !self.finder.has_unknown_result;
        let witness =
            isolated.unwrap_or_else(|| self.evidence.get_observation(self.hypothesis.witnesses[0]));
        let mut is_equivalent = |set: &FactorSet| {
            self.finder.is_implication(&witness.test, set, factors)
                && self.finder.is_implication(&witness.test, factors, set)
        };
        let equivalents =
            witness.suspects.sets.iter().filter(|set| is_equivalent(set)).collect_vec();
        let tied_factors =
            equivalents.iter().copied().flatten().filter(|factor| !factors.contains(factor));
        let alternatives = candidates
            .iter()
            .filter(|(set, _)| !is_confirmed && set != factors && !equivalents.contains(&set))
            .sorted_by(|first, second| second.1.total_cmp(&first.1));
        let failures = self.evidence.iter_results(TestResult::Fail);
        Diagnosis {
            factors: factors.clone(),
            tied_factors: tied_factors.copied().sorted().dedup().collect(),
            alternatives: alternatives.map(|(set, _)| set.clone()).collect(),
            is_confirmed,
            failure_count: failures
                .filter(|failure| contains_all(&failure.test.factors, factors))
                .count(),
            failing_test: witness.test.assignment.clone(),
        }
    }

    /// Returns a test with the hypothesis that would pass if more specific causes were the true
    /// ones. It differs from the witnesses as much as possible. See `find_general_draft` for
    /// `checks_implications`.
    pub fn find_general_test(
        &mut self,
        checks_implications: bool,
        random: &mut fastrand::Rng,
    ) -> Option<FactoredTest> {
        let mut draft = self.find_general_draft(checks_implications)?;
        self.avoid_inconclusive_tests(&mut draft);
        let factors =
            self.collect_witness_factors().into_iter().flat_map(|factors| factors.iter_ones());
        let mut frequencies = factors.sorted_unstable().dedup_with_count().collect_vec();
        random.shuffle(&mut frequencies);
        frequencies.sort_by_key(|&(count, _)| Reverse(count));
        for (_, factor) in frequencies {
            self.finder.try_forbid(&mut draft, &[factor], SolverBudget::Quick);
        }
        Some(self.finder.evaluate_draft(&draft))
    }

    /// If no witness is isolated, returns a test that contains competing suspects and no
    /// hypothesis, or else one whose suspects all imply the hypothesis.
    pub fn find_isolating_test(&mut self, random: &mut fastrand::Rng) -> Option<FactoredTest> {
        if self.find_isolated_witness().is_some() {
            return None;
        }
        let witnesses = self.iter_witnesses().take(MAX_EXAMINED_FAILURES).collect_vec();
        let competitor_test =
            witnesses.iter().find_map(|witness| self.find_competitor_test(witness, random));
        competitor_test
            .or_else(|| witnesses.iter().find_map(|witness| self.remove_competitors(witness)))
    }

    fn iter_witnesses(&self) -> impl Iterator<Item = &'a Observation> + use<'a> {
        let evidence = self.evidence;
        self.hypothesis.witnesses.iter().map(move |&index| evidence.get_observation(index))
    }

    /// Returns the factors of the witnesses, and of the pending tests that may become witnesses.
    fn collect_witness_factors(&self) -> Vec<&'a [u64]> {
        let pending = self.pending_tests.iter().copied();
        let pending = pending.filter(|test| contains_all(&test.factors, &self.hypothesis.factors));
        self.iter_witnesses()
            .map(|witness| &witness.test)
            .chain(pending)
            .map(|test| &*test.factors)
            .collect()
    }

    /// Returns a witness whose suspects all imply the hypothesis.
    fn find_isolated_witness(&mut self) -> Option<&'a Observation> {
        self.iter_witnesses().find(|Observation { test, suspects, .. }| {
            !suspects.is_truncated
                && suspects.sets.iter().all(|set| self.implies_hypothesis(test, set))
        })
    }

    fn implies_hypothesis(&mut self, base: &FactoredTest, set: &FactorSet) -> bool {
        self.finder.is_implication(base, set, &self.hypothesis.factors)
    }

    /// Returns a draft of `witness` that keeps the other hypotheses forbidden.
    fn start_draft(&mut self, witness: &Observation) -> DraftTest {
        let mut draft = DraftTest::new(&witness.test);
        for other in self.other_hypotheses {
            self.finder.try_forbid(&mut draft, &other.factors, SolverBudget::Full);
        }
        draft
    }

    /// Keeps `draft` different from the skipped and flaky tests, where that is possible.
    fn avoid_inconclusive_tests(&mut self, draft: &mut DraftTest) {
        for observation in
            self.evidence.iter_observations().filter(|observation| observation.is_inconclusive())
        {
            self.finder.try_forbid(
                draft,
                &observation.test.factors.iter_ones().collect_vec(),
                SolverBudget::Quick,
            );
        }
    }

    /// Returns a test without any hypothesis that has as many suspects of `witness` as possible.
    fn find_competitor_test(
        &mut self,
        witness: &Observation,
        random: &mut fastrand::Rng,
    ) -> Option<FactoredTest> {
        let mut draft = self.start_draft(witness);
        self.finder
            .try_forbid(&mut draft, &self.hypothesis.factors, SolverBudget::Full)
            .then_some(())?;
        self.avoid_inconclusive_tests(&mut draft);
        let mut suspects = witness.suspects.sets.iter().collect_vec();
        random.shuffle(&mut suspects);
        let added = suspects
            .into_iter()
            .filter(|set| self.finder.try_require(&mut draft, set, SolverBudget::Full));
        (added.take(MAX_PREVIEW_SUSPECTS).count() > 0).then(|| self.finder.evaluate_draft(&draft))
    }

    /// Returns a variant of `witness` whose suspects all imply the hypothesis.
    fn remove_competitors(&mut self, witness: &Observation) -> Option<FactoredTest> {
        let mut draft = self.start_draft(witness);
        self.finder.try_require(&mut draft, &self.hypothesis.factors, SolverBudget::Full);
        self.avoid_inconclusive_tests(&mut draft);
        for _ in 0..MAX_PREVIEW_SUSPECTS {
            let test = self.finder.evaluate_draft(&draft);
            let suspects = self.evidence.list_suspects(&test.factors, MAX_PREVIEW_SUSPECTS);
            let Some(competitor) =
                suspects.sets.iter().find(|set| !self.implies_hypothesis(&test, set))
            else {
                return (!suspects.is_truncated).then_some(test);
            };
            self.finder.try_forbid(&mut draft, competitor, SolverBudget::Full).then_some(())?;
        }
        None
    }

    /// Returns a draft with the hypothesis that lacks a few factors which intersect every witness.
    ///
    /// One more specific cause is always considered, even beyond the strength. Several are
    /// considered if they fit within the strength: any extensions of a short hypothesis, and with
    /// `checks_implications` the suspects that imply the hypothesis through the constraints.
    fn find_general_draft(&mut self, checks_implications: bool) -> Option<DraftTest> {
        let mut draft =
            self.start_draft(self.evidence.get_observation(self.hypothesis.witnesses[0]));
        self.finder.try_require(&mut draft, &self.hypothesis.factors, SolverBudget::Full);
        let witnesses = self.collect_witness_factors();
        let is_common = |&factor: &Factor| witnesses.iter().all(|factors| factors.has_bit(factor));
        let mut common_factors = witnesses[0].iter_ones().filter(is_common);
        if common_factors
            .any(|factor| self.finder.try_forbid(&mut draft, &[factor], SolverBudget::Full))
        {
            return Some(draft);
        } else if witnesses.len() >= MAX_WITNESSES {
            return None;
        }

        let mut factors = vec![0; witnesses[0].len()];
        if self.hypothesis.factors.len() < self.evidence.strength {
            witnesses.iter().for_each(|witness| factors.union_with(witness));
        } else if checks_implications {
            for Observation { test, suspects, .. } in self.iter_witnesses() {
                for set in suspects.sets.iter().filter(|set| self.implies_hypothesis(test, set)) {
                    set.iter().for_each(|&factor| factors[..].insert(factor));
                }
            }
        }
        let build_mask = |factor| {
            witnesses
                .iter()
                .rev()
                .fold(0, |mask, factors| mask << 1 | u64::from(factors.has_bit(factor)))
        };
        let factor_masks = factors
            .iter_ones()
            .filter(|factor| !is_common(factor))
            .map(|factor| (factor, build_mask(factor)));
        let mut search = SpecificCauseSearch {
            finder: self.finder,
            factor_masks: factor_masks
                .sorted_by_key(|(_, mask)| Reverse(mask.count_ones()))
                .collect(),
            remaining_queries: MAX_SPECIFIC_CAUSE_QUERIES,
        };
        let all_witnesses = !0 >> (64 - witnesses.len());
        (2..=MAX_SPECIFIC_CAUSES)
            .find_map(|cause_count| search.extend_draft(&draft, all_witnesses, cause_count))
    }
}

impl SpecificCauseSearch<'_, '_> {
    /// Forbids up to `max_count` factors in `draft` that intersect each witness in the bit mask
    /// `witnesses`. If the query budget runs out, returns a draft that lacks only some of them.
    fn extend_draft(
        &mut self,
        draft: &DraftTest,
        witnesses: u64,
        max_count: usize,
    ) -> Option<DraftTest> {
        if witnesses == 0 || self.remaining_queries == 0 {
            return Some(draft.clone());
        }
        let required = if max_count == 1 { witnesses } else { 1 << witnesses.trailing_zeros() };
        (0..self.factor_masks.len()).find_map(|index| {
            let (factor, mask) = self.factor_masks[index];
            if mask & required != required {
                return None;
            }
            self.remaining_queries = self.remaining_queries.saturating_sub(1);
            let mut extended = draft.clone();
            self.finder.try_forbid(&mut extended, &[factor], SolverBudget::Full).then_some(())?;
            self.extend_draft(&extended, witnesses & !mask, max_count - 1)
        })
    }
}
