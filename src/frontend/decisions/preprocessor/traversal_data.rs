//! The input and the result of a traversal of a code base.

use std::rc::Rc;

use indexmap::IndexMap;

use super::condition::UnknownConditions;
use super::files::{CodeBase, TranslationUnitKind};
use super::keywords::KeywordNames;
use super::undecided::UndecidedReasons;
use super::usage::MacroUsage;
use crate::base::circuit::Lit;
use crate::base::source::Span;
use crate::frontend::decisions::outcomes::OutcomeTable;

/// The inputs that do not depend on the platform.
pub struct TraversalInput<'a> {
    pub code_base: &'a CodeBase,
    pub usage: &'a MacroUsage,
    pub translation_units: Vec<(usize, TranslationUnitKind)>,
    pub unknown_conditions: UnknownConditions,
    /// The wire that is true if headers that no source file includes are compiled. It can be true
    /// only in the relaxed model of `explain`.
    pub unused_header_wire: Lit,
    pub keyword_names: KeywordNames,
}

#[derive(Default)]
pub struct TraversalResult {
    pub outcomes: OutcomeTable,
    pub undecided_reasons: UndecidedReasons,
    /// The locations at which a build can fail, by file index and byte offset.
    pub failures: IndexMap<(usize, usize), PreprocessingFailure>,
}

pub struct PreprocessingFailure {
    pub span: Span,
    /// The line fails in the builds where any of these holds.
    pub wires: Vec<Lit>,
    /// The header that a platform lacks, if the line is an `#include`.
    pub missing_header: Option<Rc<str>>,
}
