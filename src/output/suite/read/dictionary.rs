//! Looks up a cell among the model's names, exactly or by an equivalent spelling.

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::equivalence::{self, MatchPolicy};
use crate::base::error::Error;

/// Maps the names of one kind of item, such as an option's values, to their targets.
pub struct NameDictionary<T> {
    entries: Vec<(String, T)>,
    exact_index: FxHashMap<String, T>,
    /// Indices into `entries` by normalized name. Built on the first inexact lookup.
    normalized_index: OnceCell<FxHashMap<String, Vec<usize>>>,
    policy: MatchPolicy,
}

/// The result of a successful lookup.
pub struct NameMatch<'a, T> {
    pub target: T,
    /// The model's name, if the text spells it differently.
    pub inexact_name: Option<&'a str>,
}

pub enum LookupError {
    Unknown,
    /// The text resembles this name, but the difference could be significant.
    NotEquivalent(String),
    Ambiguous(String, String),
}

impl<T: Copy + PartialEq> NameDictionary<T> {
    /// Builds the dictionary. `escape` returns a name as the file's format writes it. That spelling
    /// takes precedence.
    pub fn new(
        entries: impl Iterator<Item = (String, T)>,
        escape: impl Fn(&str) -> String,
        policy: MatchPolicy,
    ) -> Self {
        let (exact_index, normalized_index) = Default::default();
        let mut dictionary = Self { entries: Vec::new(), exact_index, normalized_index, policy };
        let mut escaped_index = FxHashMap::default();
        for (name, target) in entries {
            escaped_index.entry(escape(&name)).or_insert(target);
            dictionary.insert(name, target);
        }
        dictionary.exact_index.extend(escaped_index);
        dictionary
    }

    pub fn insert(&mut self, name: String, target: T) {
        self.exact_index.insert(name.clone(), target);
        self.normalized_index.take();
        self.entries.push((name, target));
    }

    /// Accepts the result of `get_synonym` as an exact spelling, unless it is already one.
    pub fn add_synonyms(&mut self, get_synonym: impl Fn(&str, T) -> Option<String>) {
        for (name, target) in &self.entries {
            if let Some(synonym) = get_synonym(name, *target) {
                self.exact_index.entry(synonym).or_insert(*target);
            }
        }
    }

    #[inline]
    pub fn get_exact(&self, text: &str) -> Option<T> {
        self.exact_index.get(text).copied()
    }

    pub fn find_match(&self, text: &str) -> Result<NameMatch<'_, T>, LookupError> {
        if let Some(target) = self.get_exact(text).or_else(|| self.get_exact(text.trim())) {
            return Ok(NameMatch { target, inexact_name: None });
        }
        // `1.000` is one or one thousand depending on the locale, so both are candidates.
        let integer = equivalence::remove_thousands_separators(text.trim());
        let keys = [Some(equivalence::normalize_text(text)), integer.clone()];
        let normalized_index = self.normalized_index.get_or_init(|| {
            let keys = self.entries.iter().map(|(name, _)| equivalence::normalize_text(name));
            keys.zip(0..).into_group_map().into_iter().collect()
        });
        let indices = keys.iter().flatten().filter_map(|key| normalized_index.get(key)).flatten();
        let mut candidates = indices.map(|&index| &self.entries[index]);
        let (name, target) = candidates.next().ok_or(LookupError::Unknown)?;
        if let Some((other_name, _)) = candidates.find(|(_, other)| other != target) {
            return Err(LookupError::Ambiguous(name.clone(), other_name.clone()));
        }
        let is_equivalent = match integer {
            // Among decimals, `1.500` could be a value 1.5 that the model lacks.
            Some(integer) if integer == *name => {
                !self.entries.iter().any(|(name, _)| equivalence::is_decimal(name))
            }
            _ => equivalence::is_equivalent(text, name, self.policy),
        };
        if !is_equivalent {
            return Err(LookupError::NotEquivalent(name.clone()));
        }
        Ok(NameMatch { target: *target, inexact_name: Some(name) })
    }

    /// Returns whether `text` matches one name or several.
    pub fn has_match(&self, text: &str) -> bool {
        matches!(self.find_match(text), Ok(_) | Err(LookupError::Ambiguous(..)))
    }

    /// Like [`Self::find_match`], with an error message that calls the expected item `description`.
    pub fn require_match(&self, text: &str, description: &str) -> Result<NameMatch<'_, T>, Error> {
        self.find_match(text).map_err(|error| {
            let text = text.trim();
            let unknown = || Error::new(format!("`{text}` is not {description}"));
            match error {
                LookupError::Unknown => {
                    unknown().with_suggestion(text, self.entries.iter().map(|(name, _)| name))
                }
                LookupError::NotEquivalent(name) => unknown()
                    .help(format!("if it means `{name}`, write it exactly as the model does")),
                LookupError::Ambiguous(first, second) => {
                    Error::new(format!("`{text}` could be `{first}` or `{second}`"))
                        .help("write it exactly as the model does")
                }
            }
        })
    }
}
