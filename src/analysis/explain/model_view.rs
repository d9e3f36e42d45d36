//! The read-only view of a model that explanations and queries use.

use std::sync::OnceLock;

use super::relaxed::RelaxedModel;
use crate::frontend::program::Program;
use crate::output::suite::DisplayNames;
use crate::problem::Problem;
use crate::solver::walks::analysis::SharedGraphAnalysis;

/// The parts of a loaded model that explanations use.
#[derive(Clone, Copy)]
pub struct ModelView<'a> {
    pub program: &'a Program,
    pub paths: Option<&'a SharedGraphAnalysis>,
    pub problem: &'a Problem,
    pub spellings: &'a DisplayNames,
    /// The relaxed model. It is built on first use, because that costs as much as loading the model
    /// again.
    pub relaxed: &'a OnceLock<RelaxedModel>,
}
