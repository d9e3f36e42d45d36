//! The text of an explanation, with the source lines that it refers to.

use itertools::Itertools;

use super::relaxed::SelectorLine;
use crate::base::error::Error;
use crate::base::source::Span;
use crate::frontend::program::Program;
use crate::solver::walks::diagnosis::PathDiagnosis;

/// The reason why a row, value or entity is unsatisfiable.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct UnsatCause {
    /// A lowercase clause, to be appended to a message after a colon.
    pub reason: String,
    /// Source spans, each with a label.
    pub lines: Vec<(Span, String)>,
    /// Whether `lines` is a minimal set of rules that cause the conflict.
    pub is_minimal_core: bool,
}

impl UnsatCause {
    /// Adds `lines` to `error` as labels.
    pub fn add_labels(&self, error: Error) -> Error {
        self.lines.iter().fold(error, |error, (span, label)| error.with_label(span, label))
    }

    pub(super) fn from_reason(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), ..Self::default() }
    }

    pub(super) fn from_spans(reason: &str, spans: Vec<Span>, label: &str) -> Self {
        Self {
            lines: spans.into_iter().map(|span| (span, label.to_owned())).collect(),
            ..Self::from_reason(reason)
        }
    }

    pub(super) fn from_lines<'a>(lines: impl Iterator<Item = &'a SelectorLine>) -> Self {
        let label = |line: &SelectorLine| {
            if line.is_declaration {
                "offered only under this condition"
            } else {
                line.reason.unwrap_or_default()
            }
        };
        let lines = lines.collect_vec();
        if let [SelectorLine { span, reason: Some(reason), .. }] = lines[..] {
            return Self {
                is_minimal_core: true,
                ..Self::from_spans(reason, vec![span.clone()], "")
            };
        }
        let lines = lines.into_iter().map(|line| (line.span.clone(), label(line).to_owned()));
        let lines = lines
            .sorted_by_key(|(span, _)| (span.source.name.clone(), span.range.start))
            .collect_vec();
        let reason = match lines.len() {
            1 => "this line rules it out".to_owned(),
            count => format!("these {count} lines together rule it out"),
        };
        Self { reason, lines, is_minimal_core: true }
    }
}

impl From<PathDiagnosis> for UnsatCause {
    fn from(reason: PathDiagnosis) -> Self {
        Self::from_spans(&reason.text, reason.span.into_iter().collect(), "")
    }
}

/// The maximum number of lines in a cause that has no minimal core.
pub(super) const MAX_SHOWN_LINES: usize = 8;

/// Returns the spans of the first `MAX_SHOWN_LINES` user statements that define `predicate`.
pub(super) fn find_definitions(program: &Program, predicate: &str) -> Vec<Span> {
    let statements = program.statements.iter();
    let definitions = statements
        .filter(|statement| statement.defines.iter().any(|signature| signature.name == predicate));
    definitions
        .filter_map(|statement| Some(statement.origin.as_ref()?.span.clone()))
        .dedup()
        .take(MAX_SHOWN_LINES)
        .collect()
}
