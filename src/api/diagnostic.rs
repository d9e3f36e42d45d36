//! Renders an error with source excerpts, truncating long lines.

use std::io;
use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError,
    MietteSpanContents, Severity, SourceCode, SourceSpan, SpanContents,
};

use crate::base::error::Error;
use crate::base::source::Source;

/// The maximum length of a displayed line. A longer line is truncated to the context around its
/// labels.
const MAX_LINE_BYTES: usize = 160;
const CONTEXT_BYTES_BEFORE: usize = 24;
const CONTEXT_BYTES_AFTER: usize = 48;
const MAX_LABEL_LINES: usize = 8;
const MAX_MESSAGE_CHARS: usize = 1500;

/// Whether rendered text contains ANSI colour codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColorMode {
    /// Text without escape codes.
    Plain,
    /// ANSI colour codes, for a terminal.
    Ansi,
}

impl Error {
    /// Returns the message, the labelled source lines and the help, as the command line prints them.
    pub fn render(&self, severity: Severity, color_mode: ColorMode) -> String {
        let theme = match color_mode {
            ColorMode::Plain => GraphicalTheme::unicode_nocolor(),
            ColorMode::Ansi => GraphicalTheme::unicode(),
        };
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
        let mut lines = Vec::new();
        for part in self.iter_parts() {
            let mut text = String::new();
            handler
                .render_report(&mut text, build_report(part, severity).as_ref())
                .expect("every label is within its source");
            // The excerpt of each additional file names that file, so its message is omitted.
            let skipped_count = usize::from(!lines.is_empty());
            let part_lines = text.trim_matches('\n').lines().skip(skipped_count);
            lines.extend(part_lines.map(|line| line.trim_end().to_owned()));
        }
        lines.join("\n")
    }

    /// Returns the error for a failed write to `path`.
    pub fn from_write_failure(path: &Path, cause: &io::Error) -> Self {
        Self::new(format!("cannot write {}: {cause}", path.display()))
    }
}

/// Converts the part of `error` that is in its primary source file.
fn build_report(error: &Error, severity: Severity) -> miette::Report {
    let mut diagnostic =
        MietteDiagnostic::new(truncate_message(&error.to_string())).with_severity(severity);
    diagnostic.help = Diagnostic::help(error).map(|help| truncate_message(&help.to_string()));
    let Some(span) = error.get_primary_span() else { return miette::Report::new(diagnostic) };
    let labels = error.labels().into_iter().flatten().collect_vec();
    let (source, labels) = TruncatedSource::new(&span.source, &labels);
    miette::Report::new(diagnostic.with_labels(labels)).with_source_code(source)
}

fn truncate_message(text: &str) -> String {
    crate::base::formatting::truncate_text(text, MAX_MESSAGE_CHARS)
}

/// A source with its long lines truncated. Line numbers are unchanged.
struct TruncatedSource {
    source: Source,
    /// For each label, its offset in `source` and its column in the original text.
    label_columns: Vec<(usize, usize)>,
}

impl TruncatedSource {
    /// Returns the truncated source, and `labels` with their offsets mapped into it.
    fn new(source: &Source, labels: &[LabeledSpan]) -> (Self, Vec<LabeledSpan>) {
        let ranges = labels.iter().map(|label| {
            let text = &source.text[label.offset()..label.offset() + label.len()];
            let length = text.split_inclusive('\n').take(MAX_LABEL_LINES).map(str::len).sum();
            label.offset()..label.offset() + text[..length].trim_end_matches(['\r', '\n']).len()
        });
        let ranges = ranges.collect_vec();
        let endpoints =
            ranges.iter().flat_map(|range| [range.start, range.end]).sorted().collect_vec();
        let (text, segments) = truncate_lines(&source.text, &endpoints);

        let map_offset = |offset: usize| {
            let (original_start, truncated_start) =
                segments[segments.partition_point(|&(start, _)| start <= offset) - 1];
            truncated_start + offset - original_start
        };
        let get_column = |offset: usize| {
            offset - source.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
        };
        let label_columns =
            ranges.iter().map(|range| (map_offset(range.start), get_column(range.start))).collect();
        let labels = labels.iter().zip(&ranges).map(|(label, range)| {
            let mapped_range = map_offset(range.start)..map_offset(range.end);
            LabeledSpan::new_with_span(label.label().map(truncate_message), mapped_range)
        });
        let source = Source { name: source.name.clone(), text };
        (Self { source, label_columns }, labels.collect())
    }
}

/// Truncates each long line of `original` to the context around the sorted offsets in `endpoints`.
/// Returns the new text, and the start of each retained segment in the original and the new text.
fn truncate_lines(original: &str, endpoints: &[usize]) -> (String, Vec<(usize, usize)>) {
    let (mut text, mut segments) = (String::new(), vec![(0, 0)]);
    let mut line_start = 0;
    for terminated_line in original.split_inclusive('\n') {
        let line = terminated_line.trim_end_matches(['\r', '\n']);
        let line_end = line_start + line.len();
        if line.len() <= MAX_LINE_BYTES {
            text.push_str(terminated_line);
        } else {
            let offsets =
                endpoints.iter().filter(|offset| (line_start..=line_end).contains(offset));
            let mut previous_end = 0;
            for window in find_context_windows(line, offsets.map(|offset| offset - line_start)) {
                text.push_str(if window.start > previous_end { "…" } else { "" });
                segments.push((line_start + window.start, text.len()));
                text.push_str(&line[window.clone()]);
                previous_end = window.end;
            }
            text.push_str(if previous_end < line.len() { "…" } else { "" });
            segments.push((line_end, text.len()));
            text.push_str(&terminated_line[line.len()..]);
        }
        line_start += terminated_line.len();
    }
    (text, segments)
}

/// Returns sorted, disjoint ranges of `line` around `offsets`, or its prefix if there are none.
fn find_context_windows(line: &str, offsets: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let floor_to_boundary = |offset: usize| {
        (0..=offset.min(line.len())).rfind(|&index| line.is_char_boundary(index)).unwrap_or(0)
    };
    let build_window = |offset: usize| {
        floor_to_boundary(offset.saturating_sub(CONTEXT_BYTES_BEFORE))
            ..floor_to_boundary(offset + CONTEXT_BYTES_AFTER)
    };
    let merge_windows = |first: Range<usize>, second: Range<usize>| {
        if second.start <= first.end { Ok(first.start..second.end) } else { Err((first, second)) }
    };
    let windows = offsets.map(build_window).coalesce(merge_windows).collect_vec();
    if windows.is_empty() { vec![build_window(CONTEXT_BYTES_BEFORE)] } else { windows }
}

impl SourceCode for TruncatedSource {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let contents = self.source.read_span(span, lines_before, lines_after)?;
        // miette takes the `file:line:column` header from a call without context lines.
        let label = (self.label_columns.iter())
            .find(|&&(offset, _)| offset == span.offset() && lines_before == 0);
        Ok(Box::new(MietteSpanContents::new_named(
            self.source.name.clone(),
            contents.data(),
            *contents.span(),
            contents.line(),
            label.map_or(contents.column(), |&(_, column)| column),
            // miette's own count starts at line 0, so it would render every line between two labels.
            contents.data().iter().filter(|&&byte| byte == b'\n').count(),
        )))
    }
}
