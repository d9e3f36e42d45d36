//! Finds the declared name that is within edit distance 1 of a word.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::base::term::Term;

/// Declared names, indexed by their deletion variants.
pub struct TypoIndex(FxHashMap<String, BTreeSet<Term>>);

/// Only this many leading characters of a word are searched for a typo.
const MAX_SCANNED_CHARACTERS: usize = 40;

impl TypoIndex {
    pub fn new<'a>(names: impl Iterator<Item = &'a Term>) -> Self {
        let mut by_variant = FxHashMap::<_, BTreeSet<_>>::default();
        for name in names.unique() {
            for variant in list_deletion_variants(name) {
                by_variant.entry(variant).or_default().insert(name.clone());
            }
        }
        Self(by_variant)
    }

    /// Returns the name that `word` is probably a typo of, or `None` if there is none or `word` is
    /// itself a name.
    pub fn find_correction(&self, word: &Term) -> Option<&Term> {
        let candidates =
            list_deletion_variants(word).filter_map(|variant| self.0.get(&variant)).flatten();
        let matches = candidates.filter(|name| is_probable_typo(word, name)).collect_vec();
        matches.iter().copied().min().filter(|_| !matches.contains(&word))
    }
}

/// Returns `word` in lower case, and each variant of that with one character deleted. Words within
/// edit distance 1 share a variant.
fn list_deletion_variants(word: &Term) -> impl Iterator<Item = String> {
    let characters = word.text().to_lowercase().chars().collect_vec();
    (0..=characters.len().min(MAX_SCANNED_CHARACTERS)).map(move |deleted_position| {
        let retained =
            characters.iter().enumerate().filter(|(index, _)| index + 1 != deleted_position);
        retained.map(|(_, character)| character).collect()
    })
}

/// Returns whether the edit distance is at most 1. Names that differ in a digit (`ipv4`, `ipv6`) or
/// are very short (`mac`, `max`) count as distinct.
fn is_probable_typo(typed: &Term, declared: &Term) -> bool {
    let [typed, declared] = [typed, declared].map(|word| word.text().to_lowercase());
    let extract_digits = |word: &str| word.chars().filter(char::is_ascii_digit).collect_vec();
    typed == declared
        || typed.len().max(declared.len()) >= 4
            && extract_digits(&typed) == extract_digits(&declared)
            && strsim::osa_distance(&typed, &declared) == 1
}
