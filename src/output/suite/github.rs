//! The rules of a GitHub Actions matrix: its types, reserved keys and job limit.

use itertools::Itertools;

use super::display_names::DisplayNames;
use super::format::SuiteFormat;
use super::list::ListKind;
use crate::base::error::{Error, Result};
use crate::base::typed_value::TypedValue;
use crate::problem::TestLayout;

/// The maximum number of jobs that GitHub accepts in a matrix.
const MAX_JOB_COUNT: usize = 256;

/// Returns the JSON Boolean for the value `name`, given all value names of its option.
///
/// GitHub treats every non-empty string as true, so `False` must become a Boolean too. It stays a
/// string only if the option also has `false` or `FALSE`, which it must remain distinct from.
pub(super) fn find_boolean(name: &str, option_names: &[Vec<String>]) -> Option<&'static str> {
    let literal =
        ["true", "false"].into_iter().find(|literal| name.eq_ignore_ascii_case(literal))?;
    let is_case_variant = |other: &String| other != name && other.eq_ignore_ascii_case(name);
    (name == literal || !option_names.iter().flatten().any(is_case_variant)).then_some(literal)
}

/// Returns the value `name` with the type that it has in a matrix. `typed_value` is its content in
/// the model, if it has one, and `option_names` are all value names of its option.
pub fn get_matrix_value(
    name: &str,
    typed_value: Option<&TypedValue>,
    option_names: &[Vec<String>],
) -> TypedValue {
    match (typed_value, find_boolean(name, option_names)) {
        (Some(value), _) => value.clone(),
        (None, Some(literal)) => (literal == "true").into(),
        (None, None) => name.into(),
    }
}

/// Fails if a name contains `${{`, which GitHub would evaluate once it is pasted into a workflow.
fn reject_expressions(names: &DisplayNames) -> Result<()> {
    match names.values.iter().flatten().chain(&names.headers).find(|name| name.contains("${{")) {
        Some(name) => Err(Error::new(format!(
            "in a workflow, GitHub would evaluate `{name}` as an expression"
        ))
        .help("use --format github with `fromJSON`, which keeps it as text")),
        None => Ok(()),
    }
}

impl SuiteFormat {
    /// Returns whether the format is a GitHub matrix.
    pub(crate) fn is_matrix(self) -> bool {
        matches!(self, Self::Github | Self::Yaml)
    }

    /// Fails if an option name equals a reserved key or another option name. GitHub compares keys
    /// case-insensitively. For `Defines`, each name must be a macro name.
    pub(crate) fn check_names(self, layout: &TestLayout, spellings: &DisplayNames) -> Result<()> {
        if self == Self::Defines {
            return super::defines::check_macro_names(layout, spellings);
        }
        if !self.is_matrix() {
            return Ok(());
        } else if self == Self::Yaml {
            reject_expressions(spellings)?;
        }
        let reserved_keys =
            ListKind::for_layout(layout).into_iter().map(ListKind::as_str).chain(["id"]);
        let keys =
            reserved_keys.map(|name| format!("ucit_{name}")).chain(spellings.headers.clone());
        match keys.duplicates_by(|key| key.to_lowercase()).next() {
            Some(key) => Err(Error::new(format!(
                "option `{key}` duplicates a key of the github format, which ignores letter case"
            ))
            .help("rename the option, or choose another format")),
            None => Ok(()),
        }
    }

    /// Fails if the format cannot hold `test_count` tests.
    pub(crate) fn check_test_count(self, test_count: usize) -> Result<()> {
        if !self.is_matrix() || test_count <= MAX_JOB_COUNT {
            return Ok(());
        }
        Err(Error::new(format!(
            "the suite has {test_count} tests, but a GitHub matrix allows at most {MAX_JOB_COUNT} jobs"
        ))
        .help(format!("pass --max-tests {MAX_JOB_COUNT}, or lower the strength")))
    }
}
