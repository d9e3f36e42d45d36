//! A generated model's files, and its expected semantics, computed independently of ucit.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use ucit::Engine;

pub struct RandomCase {
    pub files: Vec<(&'static str, String)>,
    pub input: ModelInput,
    /// The engines that support the model, in addition to `auto` and `greedy`.
    pub engines: Vec<Engine>,
    /// The values of each option.
    pub values: BTreeMap<String, Vec<String>>,
    /// The entities of each valid test, or of a subset of the tests if there are too many to list.
    pub tests: Vec<Vec<EntityKey>>,
    pub compute_coverage: CoverageFunction,
}

/// The form in which the model is passed on the command line.
pub enum ModelInput {
    /// A file name, and the value of `-t`, if any.
    File(&'static str, Option<usize>),
    Levels(Vec<usize>, usize),
}

/// Returns the entities that a row covers, or `None` if the row is invalid. The second argument is
/// the set of atoms that suites print.
pub type CoverageFunction = Box<dyn Fn(&JsonRow, &BTreeSet<String>) -> Option<Vec<EntityKey>>>;

/// The arguments of an `entity` atom as text, with the options sorted by name.
pub type EntityKey = String;

/// One test in the JSON suite format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct JsonRow {
    pub options: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edges: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub atoms: Option<BTreeSet<String>>,
}

pub fn format_entity_key<T: AsRef<str>>(arguments: impl IntoIterator<Item = T>) -> EntityKey {
    let mut entity = String::with_capacity(64);
    arguments.into_iter().for_each(|argument| entity.extend([argument.as_ref(), "·"]));
    entity
}

/// Returns an entity for each combination of `strength` option-value pairs from `assignments`.
pub fn build_tuples(prefix: &[&str], assignments: &[[&str; 2]], strength: usize) -> Vec<EntityKey> {
    let build_tuple = |assignments: Vec<&[&str; 2]>| {
        format_entity_key(prefix.iter().chain(assignments.into_iter().flatten()))
    };
    assignments.iter().sorted().combinations(strength).map(build_tuple).collect()
}

/// Returns the ASP term for `word`, quoted if necessary.
pub fn format_term(word: &str) -> String {
    let is_constant = word.starts_with(|first: char| first.is_ascii_lowercase())
        && word.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
    if is_constant || word.parse::<i32>().is_ok_and(|number| number.to_string() == word) {
        return word.to_owned();
    }
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

impl RandomCase {
    /// Returns `true` if no valid test covers an entity.
    pub fn is_empty(&self) -> bool {
        self.tests.iter().all(Vec::is_empty)
    }

    /// Returns `true` if `ucit expand` can express the whole model in plain ASP.
    pub fn is_plain_asp(&self) -> bool {
        self.engines.contains(&Engine::Asp)
    }
}

impl ModelInput {
    pub fn to_arguments(&self) -> Vec<String> {
        let (model, strength) = match self {
            Self::File(name, strength) => (name.to_string(), *strength),
            Self::Levels(levels, strength) => {
                (format!("--levels={}", levels.iter().join(" ")), Some(*strength))
            }
        };
        [model].into_iter().chain(strength.map(|strength| format!("-t{strength}"))).collect()
    }
}

impl fmt::Display for RandomCase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.iter().try_for_each(|(name, text)| writeln!(formatter, "--- {name}\n{text}"))?;
        writeln!(formatter, "--- {}", self.input.to_arguments().join(" "))
    }
}
