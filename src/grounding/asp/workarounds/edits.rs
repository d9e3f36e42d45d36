//! Inserts text into a program, and maps the locations in clingo's messages back to the original.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;

/// Encloses the bytes in `range`. Neither `prefix` nor `suffix` contains a line break.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TextEdit {
    range: Range<usize>,
    prefix: String,
    suffix: &'static str,
}

/// Maps locations in an edited text to the original. The insertions are sorted by location.
pub struct LocationMap {
    insertions: Vec<InsertedText>,
}

/// `line` and `column` are 1-based, and refer to the original text.
struct InsertedText {
    line: usize,
    column: usize,
    length: usize,
}

impl TextEdit {
    pub fn new(range: Range<usize>, prefix: impl Into<String>, suffix: &'static str) -> Self {
        Self { range, prefix: prefix.into(), suffix }
    }

    pub fn with_offset(self, offset: usize) -> Self {
        Self { range: self.range.start + offset..self.range.end + offset, ..self }
    }
}

/// Applies `edits` to `original`. Where edits nest, the inner one must come first.
pub fn apply_edits(original: &mut Cow<str>, edits: &[TextEdit]) -> LocationMap {
    if edits.is_empty() {
        return LocationMap { insertions: Vec::new() };
    }
    let suffixes = edits.iter().map(|edit| (edit.range.end, edit.suffix));
    let prefixes = edits.iter().rev().map(|edit| (edit.range.start, edit.prefix.as_str()));
    let (mut text, mut insertions) = (String::new(), Vec::new());
    let (mut copied_length, mut line, mut line_start) = (0, 1, 0);
    for (offset, inserted) in suffixes.chain(prefixes).sorted_by_key(|(offset, _)| *offset) {
        let unchanged = &original[copied_length..offset];
        for (index, _) in unchanged.match_indices('\n') {
            (line, line_start) = (line + 1, copied_length + index + 1);
        }
        text.extend([unchanged, inserted]);
        let column = offset - line_start + 1;
        insertions.push(InsertedText { line, column, length: inserted.len() });
        copied_length = offset;
    }
    text.push_str(&original[copied_length..]);
    *original = Cow::Owned(text);
    LocationMap { insertions }
}

impl LocationMap {
    /// Returns `message` with each `<block>:LOCATION: ` referring to the original text.
    pub fn restore_locations(&self, message: &str) -> String {
        let restore_line = |line: &str| {
            let (location, rest) = line.strip_prefix("<block>:")?.split_once(": ")?;
            Some(format!("<block>:{}: {rest}", self.restore_location(location)?))
        };
        let lines = message.split_inclusive('\n');
        lines.map(|line| restore_line(line).map_or(Cow::Borrowed(line), Cow::Owned)).collect()
    }

    /// Maps `location` to the original text. Its form is `LINE:COLUMN`, optionally followed by
    /// `-COLUMN` or `-LINE:COLUMN`.
    fn restore_location(&self, location: &str) -> Option<String> {
        let mut line = 0;
        let positions = location.split('-').map(|position| {
            if let Some((line_text, _)) = position.split_once(':') {
                line = line_text.parse().ok()?;
            }
            let column = position.rsplit(':').next()?.parse().ok()?;
            Some(format!("{line}:{}", self.restore_column(line, column)))
        });
        Some(positions.collect::<Option<Vec<_>>>()?.join("-"))
    }

    fn restore_column(&self, line: usize, mut column: usize) -> usize {
        let first_index = self.insertions.partition_point(|inserted| inserted.line < line);
        for inserted in &self.insertions[first_index..] {
            if inserted.line > line || inserted.column >= column {
                break;
            }
            column = column.saturating_sub(inserted.length).max(inserted.column);
        }
        column
    }
}
