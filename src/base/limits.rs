//! The limits on input size, time and memory. Each default is far above what real models need.
//!
//! Each call can change a [`Limit`]. The `usize` constants are fixed: they protect the stack or the
//! range of an integer type, or bound one search.

use std::fmt;
use std::time::Duration;

use crate::base::call_context::{LimitOverrides, read_context};
use crate::base::error::{Error, ErrorKind, Result};

const VARIABLE_PREFIX: &str = "UCIT_LIMIT_";

/// A configurable limit. It is displayed as its value in the current call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit {
    name: &'static str,
    default: usize,
}

/// A value for each [`Limit`], for [`Budget::limits`](crate::Budget::limits).
#[derive(Debug, Clone, Default)]
pub struct Limits(pub(crate) LimitOverrides);

macro_rules! limits {
    ($($(#[$comment:meta])* $name:ident = $default:expr;)*) => {
        $(pub const $name: Limit = Limit { name: stringify!($name), default: $default };)*

        impl Limit {
            $($(#[$comment])* pub const $name: Self = $name;)*

            /// Every configurable limit.
            pub const ALL: &[Self] = &[$($name),*];
        }
    };
}

limits! {
    /// The maximum size of one model file, in MiB. A suite file is limited by `MEMORY_MIB` instead.
    FILE_MIB = 256;

    /// The maximum decompressed size of an xlsx workbook, and of the text of its cells, in MiB.
    WORKBOOK_MIB = 512;

    /// The maximum number of instructions that all templates of one model execute.
    TEMPLATE_STEPS = 50_000_000;

    /// The maximum output of all templates of one model, in MiB.
    TEMPLATE_MIB = 64;

    /// The maximum number of directive calls in one model, including those that templates make.
    DIRECTIVE_CALLS = 1_000_000;

    /// The maximum number of rules, facts and other statements in a ground program.
    GROUND_RULES = 10_000_000;

    /// The maximum CPU time of one grounding, in seconds.
    GROUND_SECONDS = 60;

    /// The maximum CPU time between two output statements of a grounding, in seconds.
    IDLE_SECONDS = 5;

    /// The maximum number of entities of all criteria, including untestable ones.
    ENTITIES = 100_000_000_000;

    /// The maximum number of option sets in a criterion other than all t-tuples of one set.
    OPTION_SETS = 20_000_000;

    /// The maximum growth of resident memory during a call, in MiB.
    MEMORY_MIB = 8_192;

    /// The minimum time that the command line allows for the initial suite, in seconds, if
    /// `--time-limit` is shorter.
    GRACE_SECONDS = 5;

    /// The maximum number of operand value pairs in one arithmetic operation of an expression.
    ARITHMETIC_PAIRS = 10_000_000;

    /// The maximum number of values that a range, size or count in an imported file declares.
    IMPORTED_VALUES = 2_000_000;

    /// The maximum total number of values in the columns of `--levels`.
    LEVELS_VALUES = 1_000_000;

    /// The maximum number of nodes that the aliases of one YAML file expand to.
    ALIAS_NODES = 50_000;

    /// The maximum number of steps for determining the jobs of one GitHub matrix.
    MATRIX_STEPS = 100_000_000;

    /// The maximum number of edges in a DOT file, after expanding subgraphs.
    DRAWN_EDGES = 5_000_000;

    /// The maximum number of state or edge sequences in one graph criterion.
    PATH_FACTS = 2_000_000;

    /// The maximum product of path length and edge count when a path is encoded in ASP.
    UNROLLED_STEPS = 2_000_000;

    /// The maximum number of directive evaluations and macro expansions in one `preprocessor` call.
    PREPROCESSOR_STEPS = 50_000_000;
}

/// The maximum number of conflicts in one clingo query, after which the result is undecided.
pub const SOLVER_CONFLICTS: u32 = 1_000_000;

/// The maximum value of `--index` in a construction. The coverage counter allocates a bit plane for
/// each count up to it.
pub const COVERAGE_INDEX: usize = 1_000_000;

/// The maximum value of `--threads`.
pub const THREADS: usize = 1_024;

/// The maximum bracket nesting depth in an ASP term or in a directive's arguments.
pub const MODEL_NESTING: usize = 200;

/// The maximum nesting depth of lists and maps in a YAML file, after the expansion of aliases.
pub const YAML_NESTING: usize = 100;

/// The maximum nesting depth of XML elements that have content. roxmltree enforces this limit.
pub const XML_NESTING: usize = 65_536;

/// The maximum nesting depth of a ground value or entity.
pub const TERM_DEPTH: usize = 2_000;

/// The maximum number of subterms of a ground value or entity. clingo shares equal subterms, so n
/// rule instances can build a term with 2^n of them.
pub const TERM_SIZE: usize = 1_000_000;

/// The maximum number of operators in one ASP term, because clingo recurses once per operator.
pub const TERM_OPERATORS: usize = 2_000;

/// The maximum length of an unquoted name such as `a-b-c`, because each prefix is looked up.
pub const HYPHENATED_BYTES: usize = 256;

/// The maximum nesting depth of file includes and of directive calls.
pub const EXPANSION_DEPTH: usize = 64;

/// The maximum length of a `range` in a template. MiniJinja enforces this value.
pub const TEMPLATE_RANGE: usize = 100_000;

/// The maximum arity of a criterion's predicate.
pub const CRITERION_ARITY: usize = 100_000;

/// The maximum product of the t largest domain sizes, which is a lower bound on the array size.
pub const ARRAY_TESTS: usize = 100_000_000;

/// The maximum number of 64-bit words in mFIPOG's table for one column, whose indices are 32-bit.
pub const ARRAY_TABLE_WORDS: usize = 2_000_000_000;

/// The maximum domain size of an option in an algebraic array.
pub const FAMILY_VALUES: usize = 2048;

/// The maximum number of column t-sets in the search for a hash family. Each takes four bytes.
pub const FAMILY_COLUMN_SETS: usize = 200_000_000;

/// The maximum number of extended states (a state with its variable values). Entities that need
/// further ones are undecided.
pub const EXTENDED_STATES: usize = 200_000;

/// The maximum number of nodes in one walk search, after which the result is undecided.
pub const WALK_SEARCH_NODES: usize = 2_000_000;

/// The maximum branching depth on conflicts between a walk and the other rules.
pub const WALK_BRANCH_DEPTH: usize = 500;

/// The maximum macro expansion depth. A condition that exceeds it cannot be modelled.
pub const MACRO_NESTING: usize = 64;

/// The maximum number of values of one `#if` subexpression. A condition that exceeds it cannot be
/// modelled.
pub const MACRO_CASES: usize = 1_000;

/// The maximum nesting depth of C `#include` directives.
pub const INCLUDE_NESTING: usize = 200;

/// The maximum number of times that `mod` or `include!` includes one source file of a Cargo package.
pub const RUST_FILE_INCLUSIONS: usize = 1_000;

/// The help text of an error about a nesting limit.
pub const STACK_LIMIT_HELP: &str = "this limit protects the stack, and cannot be raised";

impl Limits {
    /// Returns the defaults, overridden by the `UCIT_LIMIT_<NAME>` environment variables. Returns an
    /// error if such a variable has an unknown name, or a value that is not a whole number.
    pub fn from_environment() -> Result<Self> {
        let mut limits = Self(LimitOverrides { is_from_environment: true, ..Default::default() });
        for (variable, value) in std::env::vars_os() {
            let (variable, value) = (variable.to_string_lossy(), value.to_string_lossy());
            let Some(name) = variable.strip_prefix(VARIABLE_PREFIX) else { continue };
            let limit = Limit::from_name(name).ok_or_else(|| {
                Error::new(format!("the environment variable {variable} names no limit"))
                    .with_suggestion(&variable, Limit::ALL.iter().map(Limit::get_variable_name))
            })?;
            let number = value.parse().map_err(|_| {
                Error::new(format!("{variable} must be a whole number, not `{value}`"))
            })?;
            limits = limits.with(limit, number);
        }
        Ok(limits)
    }

    /// Returns these limits with `limit` set to `value`.
    #[must_use]
    pub fn with(mut self, limit: Limit, value: usize) -> Self {
        self.0.values_by_name.insert(limit.name, value);
        self
    }

    /// Returns the value of `limit`.
    pub fn get(&self, limit: Limit) -> usize {
        limit.get_value_in(&self.0)
    }

    /// Returns the limits of the current call.
    pub(crate) fn from_current_call() -> Self {
        Self(read_context(|context| context.limits.clone()).unwrap_or_default())
    }
}

impl Limit {
    /// Returns the limit whose [`Self::name`] is `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|limit| limit.name == name)
    }

    /// The name of this limit's constant, such as `GROUND_RULES`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns the value in the current call.
    pub(crate) fn get(&self) -> usize {
        read_context(|context| self.get_value_in(&context.limits)).unwrap_or(self.default)
    }

    /// Converts a limit in mebibytes.
    pub(crate) fn get_bytes(&self) -> usize {
        self.get().saturating_mul(1 << 20)
    }

    /// Converts a limit in seconds.
    pub(crate) fn get_duration(&self) -> Duration {
        Duration::from_secs(self.get() as u64)
    }

    pub(crate) fn format_raise_hint(&self) -> String {
        if read_context(|context| context.limits.is_from_environment) == Some(true) {
            format!("to raise the limit, set the environment variable {}", self.get_variable_name())
        } else {
            format!("to raise the limit, set {} in the limits of the call", self.name)
        }
    }

    pub(crate) fn build_error(&self, message: String) -> Error {
        let error = Error::new(message).with_kind(ErrorKind::LimitExceeded(self.name));
        error.help(self.format_raise_hint())
    }

    /// `advice` says how to stay within the limit.
    pub(crate) fn build_error_with_advice(&self, message: String, advice: &str) -> Error {
        self.build_error(message).help(format!("{advice}\n{}", self.format_raise_hint()))
    }

    fn get_value_in(&self, overrides: &LimitOverrides) -> usize {
        overrides.values_by_name.get(self.name).copied().unwrap_or(self.default)
    }

    fn get_variable_name(&self) -> String {
        format!("{VARIABLE_PREFIX}{}", self.name)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn documentation_lists_every_default() {
        let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/limits.md"))
            .unwrap();
        let page = page.replace(',', "");
        for limit in super::Limit::ALL {
            let row = format!("| `{}` | {} |", limit.get_variable_name(), limit.default);
            assert!(page.contains(&row), "{row}");
        }
    }
}
