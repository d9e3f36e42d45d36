//! A cause of failures, in the names of the model.

use std::fmt;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::factor_names::{FactorName, format_constraint};
use crate::analysis::locate::{Diagnosis, Factor};
use crate::api::test_values::Test;

/// The number of competing suspects that a [`Cause`] lists.
const MAX_LISTED_ALTERNATIVES: usize = 5;

/// A minimal combination that failing tests contain and no passing test does. It displays as
/// `os=mac, tls=on`, and serializes as in `ucit locate --format json`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// The options of the combination with their values, in declaration order.
    #[serde(serialize_with = "serialize_pairs")]
    pub options: Vec<(String, String)>,
    /// The other parts of the combination: states, edges, test cases, atoms and absent options.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<String>,
    /// Whether nothing else within the strength explains some failing test.
    #[serde(rename = "confirmed")]
    pub is_confirmed: bool,
    /// The parts of other combinations that hold in exactly the same valid tests, so that no test
    /// can distinguish them from this one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tied: Vec<String>,
    /// The next most probable suspects of the same failure, if this one is not confirmed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<String>,
    /// The number of failing tests that contain the combination.
    #[serde(rename = "failures")]
    pub failure_count: usize,
    /// The line of a `.ucit` model that excludes the combination.
    pub constraint: String,
    /// A failing test that contains this cause and no other.
    #[serde(skip)]
    pub failing_test: Test,
}

impl Cause {
    pub(super) fn new(diagnosis: &Diagnosis, names: &[FactorName], failing_test: Test) -> Self {
        let get_name = |&factor: &Factor| &names[factor as usize];
        let list_texts = |factors: &[Factor]| {
            factors.iter().map(|factor| get_name(factor).text.clone()).collect_vec()
        };
        let parts = diagnosis.factors.iter().map(get_name).collect_vec();
        let conditions = parts.iter().filter(|part| part.option.is_none());
        let alternatives = diagnosis.alternatives.iter().take(MAX_LISTED_ALTERNATIVES);
        Self {
            options: parts.iter().filter_map(|part| part.option.clone()).collect(),
            conditions: conditions.map(|part| part.text.clone()).collect(),
            is_confirmed: diagnosis.is_confirmed,
            tied: list_texts(&diagnosis.tied_factors),
            alternatives: alternatives.map(|factors| list_texts(factors).join(", ")).collect(),
            failure_count: diagnosis.failure_count,
            constraint: format_constraint(&parts),
            failing_test,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.options.iter().map(|(option, value)| format!("{option}={value}"));
        formatter.pad(&self.conditions.iter().cloned().chain(values).join(", "))
    }
}

fn serialize_pairs<S: Serializer>(
    pairs: &[(String, String)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
