//! The parameters, values and parameter groups of an imported model.

use crate::base::circuit::Lit;
use crate::base::source::Span;
use crate::base::term::Term;

pub struct ImportedParameter {
    pub name: Term,
    pub values: Vec<ImportedValue>,
    /// `wires[i]` is true when the parameter has the value `values[i]`.
    pub wires: Vec<Lit>,
    /// True for a result, an abstract feature, or a DIMACS variable that is not shown.
    pub is_excluded_from_tuples: bool,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub struct ImportedValue {
    pub term: Term,
    /// Whether the system under test should reject the value, which masks the test's other values.
    pub is_invalid: bool,
}

/// A subset of the parameters whose tuples are covered at a separate strength.
pub struct ParameterGroup {
    pub parameter_indices: Vec<usize>,
    /// The strength of the group, or `None` for the strength of the model.
    pub strength: Option<usize>,
    pub span: Span,
}

impl ImportedValue {
    pub fn new(text: &str) -> Self {
        Self { term: Term::from_text(text), is_invalid: false }
    }
}
