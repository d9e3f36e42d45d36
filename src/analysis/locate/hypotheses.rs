//! Infers a small set of suspects that explains every failure, and weights their competitors.

use std::cmp::Reverse;

use itertools::Itertools;

use super::evidence::Evidence;
use super::factors::{Factor, FactorSet, contains_all};
use super::tuning::{FACTOR_PENALTY, FAILURE_WEIGHT, MAX_CANDIDATES};
use crate::base::bits::{BitSlice, count_words};

pub struct Hypothesis {
    pub factors: FactorSet,
    /// The indices of the failing observations that contain this hypothesis and no other, in order
    /// of increasing suspect count. Never empty.
    pub witnesses: Vec<usize>,
    /// The suspects of the first witness, or a sample of them, with probabilities that sum to 1.
    pub candidates: Vec<(FactorSet, f64)>,
}

/// For each factor, the bit set of the failures that contain it.
struct FailureIndex {
    word_count: usize,
    words: Vec<u64>,
}

impl Hypothesis {
    /// Estimates the probability that this cause makes a test with `factor_bits` fail.
    pub fn estimate_failure_probability(&self, factor_bits: &[u64]) -> f64 {
        let contained = self.candidates.iter().filter(|(set, _)| contains_all(factor_bits, set));
        contained.map(|(_, probability)| probability).sum()
    }
}

/// Returns a greedy, irredundant set cover of the failures that have suspects.
pub fn infer_hypotheses(evidence: &Evidence) -> Vec<Hypothesis> {
    let failures = evidence.iter_observations().enumerate();
    let failures = failures
        .filter(|(_, observation)| !observation.suspects.sets.is_empty())
        .sorted_by_key(|(_, observation)| observation.suspects.sets.len())
        .collect_vec();
    let index =
        FailureIndex::new(&failures.iter().map(|failure| &*failure.1.test.factors).collect_vec());
    let mut all_failures = vec![0; index.word_count];
    (0..failures.len() as u32).for_each(|failure| all_failures[..].insert(failure));
    let find_uncovered = |sets: &mut dyn Iterator<Item = &FactorSet>| {
        let mut uncovered = all_failures.clone();
        sets.for_each(|set| index.remove_containing(set, &mut uncovered));
        uncovered
    };

    let mut cover: Vec<FactorSet> = Vec::new();
    let mut uncovered = all_failures.clone();
    while let Some(failure) = uncovered.find_first_in(&(0..failures.len() as u32)) {
        let best = failures[failure as usize].1.suspects.sets.iter().min_by_key(|set| {
            let count_in = |failures| Reverse(index.count_containing(set, failures));
            (count_in(&uncovered), set.len(), count_in(&all_failures), *set)
        });
        let best = best.expect("each listed failure has a suspect");
        index.remove_containing(best, &mut uncovered);
        cover.push(best.clone());
    }
    let find_private_failures = |cover: &[FactorSet], own: &FactorSet| {
        find_uncovered(&mut cover.iter().filter(|&set| set != own))
    };
    for set in cover.clone() {
        if find_private_failures(&cover, &set).iter().all(|&word| word == 0) {
            cover.retain(|other| *other != set);
        }
    }

    let build_hypothesis = |factors: &FactorSet| {
        let private = find_private_failures(&cover, factors);
        let witnesses =
            private.iter_ones().map(|failure| failures[failure as usize].0).collect_vec();
        let suspects = &evidence.get_observation(witnesses[0]).suspects.sets;
        let weights = suspects.iter().map(|set| {
            let missed_count = witnesses.len() - index.count_containing(set, &private);
            FAILURE_WEIGHT.powi(-(missed_count as i32)) / FACTOR_PENALTY.powi(set.len() as i32)
        });
        let candidates = sample_candidates(suspects, &weights.collect_vec());
        Hypothesis { factors: factors.clone(), witnesses, candidates }
    };
    cover.iter().map(build_hypothesis).collect()
}

/// Normalizes `weights`, and reduces a long list of `suspects` by systematic sampling.
fn sample_candidates(suspects: &[FactorSet], weights: &[f64]) -> Vec<(FactorSet, f64)> {
    let total: f64 = weights.iter().sum();
    let probabilities = suspects.iter().zip(weights.iter().map(|weight| weight / total));
    if suspects.len() <= MAX_CANDIDATES {
        return probabilities.map(|(set, probability)| (set.clone(), probability)).collect();
    }
    let mut position = 0.5;
    let sample = probabilities.filter_map(|(set, probability)| {
        position += probability * MAX_CANDIDATES as f64;
        let hit_count = f64::floor(position);
        position -= hit_count;
        (hit_count > 0.0).then(|| (set.clone(), hit_count / MAX_CANDIDATES as f64))
    });
    sample.collect()
}

impl FailureIndex {
    fn new(failures: &[&[u64]]) -> Self {
        let word_count = count_words(failures.len());
        let factor_count = failures.first().map_or(0, |factors| factors.len() * 64);
        let mut words = vec![0; factor_count * word_count];
        for (failure, factors) in (0..).zip(failures) {
            for factor in factors.iter_ones() {
                words[factor as usize * word_count..].insert(failure);
            }
        }
        Self { word_count, words }
    }

    /// Returns the word at `word_index` of the bit set of the failures that contain `set`.
    fn get_word(&self, set: &[Factor], word_index: usize) -> u64 {
        let words =
            set.iter().map(|&factor| self.words[factor as usize * self.word_count + word_index]);
        words.fold(!0, |intersection, word| intersection & word)
    }

    fn count_containing(&self, set: &[Factor], failures: &[u64]) -> usize {
        let words = failures.iter().enumerate();
        words.map(|(index, word)| (word & self.get_word(set, index)).count_ones() as usize).sum()
    }

    fn remove_containing(&self, set: &[Factor], failures: &mut [u64]) {
        for (index, word) in failures.iter_mut().enumerate() {
            *word &= !self.get_word(set, index);
        }
    }
}
