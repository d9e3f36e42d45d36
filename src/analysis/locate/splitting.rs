//! Builds a test that contains about half of the suspects that compete with a hypothesis.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::evidence::Evidence;
use super::factors::{FactoredTest, contains_all};
use super::hypotheses::Hypothesis;
use super::test_finder::{DraftTest, SolverBudget, TestFinder};
use super::tuning::{
    COVERAGE_SCORE, MAX_PREVIEW_SUSPECTS, MAX_SPLIT_ATTEMPTS, MIN_SPLIT_INFORMATION, SPLIT_WORK,
};

pub struct SuspectSplitter<'a> {
    pub evidence: &'a Evidence,
    pub hypothesis: &'a Hypothesis,
    pub other_hypotheses: &'a [&'a Hypothesis],
    /// The tests whose results are outstanding.
    pub pending_tests: &'a [&'a FactoredTest],
    /// Tests with entities that still need a passing test, from which the search starts.
    pub bases: &'a [&'a FactoredTest],
}

impl SuspectSplitter<'_> {
    /// Returns a new test whose result would be informative, given the pending tests.
    pub fn find_test(
        &self,
        finder: &mut TestFinder,
        random: &mut fastrand::Rng,
    ) -> Option<FactoredTest> {
        let candidates = &self.hypothesis.candidates;
        let classes = self.classify_candidates();
        // No test is more informative than one that separates the most probable candidate of each
        // class, if that has most of the probability.
        let bound = classes.iter().map(|class| {
            let probabilities = || class.iter().map(|&index| candidates[index].1);
            let total: f64 = probabilities().sum();
            compute_information(probabilities().fold(total / 2.0, f64::max), total)
        });
        if bound.sum::<f64>() < MIN_SPLIT_INFORMATION {
            return None;
        }
        let mut best: Option<(f64, FactoredTest)> = None;
        for _ in 0..(SPLIT_WORK / candidates.len()).min(MAX_SPLIT_ATTEMPTS) {
            let base = self.bases[random.usize(..self.bases.len())];
            let Some(test) = self.balance_test(base, finder, random) else { continue };
            let information = classes.iter().map(|class| {
                let members = || class.iter().map(|&index| &candidates[index]);
                let contained = members().filter(|(set, _)| contains_all(&test.factors, set));
                compute_information(
                    contained.map(|member| member.1).sum(),
                    members().map(|member| member.1).sum(),
                )
            });
            let information: f64 = information.sum();
            if information < MIN_SPLIT_INFORMATION || self.evidence.has_observed(&test) {
                continue;
            }
            let cleared_count =
                self.evidence.list_suspects(&test.factors, MAX_PREVIEW_SUSPECTS).sets.len();
            let other_risks = self
                .other_hypotheses
                .iter()
                .map(|other| other.estimate_failure_probability(&test.factors));
            let score = information + COVERAGE_SCORE * (cleared_count as f64).log2()
                - other_risks.sum::<f64>();
            if best.as_ref().is_none_or(|(best_score, _)| score > *best_score) {
                best = Some((score, test));
            }
        }
        best.map(|(_, test)| test)
    }

    /// Groups the indices of the candidates that the pending tests do not separate.
    fn classify_candidates(&self) -> Vec<Vec<usize>> {
        let mut classes = FxHashMap::<Vec<bool>, Vec<usize>>::default();
        for (index, (set, _)) in self.hypothesis.candidates.iter().enumerate() {
            let signature = self.pending_tests.iter().map(|test| contains_all(&test.factors, set));
            classes.entry(signature.collect()).or_default().push(index);
        }
        classes.into_values().collect()
    }

    /// Adds random candidates to `base`, or removes them, until its failure probability is about
    /// one half.
    fn balance_test(
        &self,
        base: &FactoredTest,
        finder: &mut TestFinder,
        random: &mut fastrand::Rng,
    ) -> Option<FactoredTest> {
        let mut draft = DraftTest::new(base);
        for other in self.other_hypotheses {
            finder.try_forbid(&mut draft, &other.factors, SolverBudget::Quick).then_some(())?;
        }
        let measure_probability =
            |test: &FactoredTest| self.hypothesis.estimate_failure_probability(&test.factors);
        let mut test = finder.evaluate_draft(&draft);
        let mut probability = measure_probability(&test);
        let mut best = ((probability - 0.5).abs(), test.clone());
        let mut candidates = self.hypothesis.candidates.iter().map(|(set, _)| set).collect_vec();
        random.shuffle(&mut candidates);
        for set in candidates {
            let is_changed = match contains_all(&test.factors, set) {
                true => {
                    probability > 0.55 && finder.try_forbid(&mut draft, set, SolverBudget::Quick)
                }
                false => {
                    probability < 0.45 && finder.try_require(&mut draft, set, SolverBudget::Quick)
                }
            };
            if is_changed {
                test = finder.evaluate_draft(&draft);
                probability = measure_probability(&test);
                if (probability - 0.5).abs() < best.0 {
                    best = ((probability - 0.5).abs(), test.clone());
                }
            }
        }
        Some(best.1)
    }
}

/// Returns the entropy, in bits, of splitting the probability `total` into `part` and the rest,
/// multiplied by `total`.
fn compute_information(part: f64, total: f64) -> f64 {
    let parts = [part, total - part].into_iter().filter(|&probability| probability > 0.0);
    parts.map(|probability| probability * (total / probability).log2()).sum()
}
