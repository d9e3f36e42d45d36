//! Preferences that a model states about its suite. They affect neither validity nor
//! coverage.

use crate::base::source::Span;
use crate::base::term::Term;
use crate::base::typed_value::TypedValue;

/// The value of a result in a test for which the model does not determine it.
pub const UNDETERMINED_RESULT: &str = "?";

#[derive(Debug, Clone, Default)]
pub struct SuiteHints {
    /// Rows that the suite must start with.
    pub seed_rows: Vec<SeedRow>,
    /// Seed rows that the user did not write. A row that violates a constraint is omitted.
    pub optional_seed_rows: Vec<SeedRow>,
    /// Like `seed_rows`, except that a suite without one of these also fails verification.
    pub mandatory_tests: Vec<MandatoryTest>,
    /// Option, value, and the record or typed scalar that the value names.
    pub typed_values: Vec<(Term, Term, TypedValue)>,
    /// Option, value and weight, for each weight other than 1. A later entry takes precedence.
    pub weights: Vec<(Term, Term, u32)>,
    /// Option, value and the names that are printed for the value in rotation, its primary name
    /// first.
    pub aliases: Vec<(Term, Term, Vec<String>)>,
    /// An option and a value that the user did not declare, such as a result's `?`. Such a value
    /// is not reported if no test can have it.
    pub implicit_values: Vec<(Term, Term)>,
    /// The options that are features of a Cargo package.
    pub cargo_features: Vec<Term>,
}

#[derive(Debug, Clone)]
pub struct MandatoryTest {
    pub row: SeedRow,
    /// The options that have no value in the test.
    pub absent_options: Vec<Term>,
}

#[derive(Debug, Clone)]
pub struct SeedRow {
    /// Pairs of option and value. The other options are unconstrained.
    pub cells: Vec<(Term, Term)>,
    pub span: Span,
}

impl SuiteHints {
    /// Adds the hints of an imported file. Existing weights and aliases take precedence over them.
    pub fn merge_imported_hints(&mut self, imported: Self) {
        let Self {
            seed_rows,
            optional_seed_rows,
            weights,
            aliases,
            implicit_values,
            cargo_features,
            mandatory_tests,
            typed_values,
        } = imported;
        self.mandatory_tests.extend(mandatory_tests);
        self.typed_values.extend(typed_values);
        self.seed_rows.extend(seed_rows);
        self.optional_seed_rows.extend(optional_seed_rows);
        self.cargo_features.extend(cargo_features);
        self.weights.splice(..0, weights);
        self.aliases.splice(..0, aliases);
        self.implicit_values.extend(implicit_values);
    }
}
