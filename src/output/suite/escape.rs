//! Escapes a user's text so that it is never read as a formula, as markup or as format syntax.
//!
//! There is no unescaping: the reader escapes the model's names and looks up cells among them.

use std::fmt::Write;

/// The cell of an option whose value does not matter.
pub const DONT_CARE: &str = "*";
/// The separators of the human-readable formats: between cells, between states, and before an edge
/// label.
pub const TABLE_SEPARATOR: char = '│';
pub const PATH_ARROW: char = '→';
pub const EDGE_LABEL_PREFIX: char = '─';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EscapeStyle {
    /// JSON, whose serializer does all the escaping.
    Verbatim,
    /// CSV or TSV in which no cell is a formula.
    Spreadsheet,
    /// Like `Spreadsheet`, except that plain flags and `*` are not escaped.
    Script,
    Terminal,
    Markdown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TextPosition {
    Cell,
    ListItem,
}

impl EscapeStyle {
    /// Escapes a column header or a value.
    pub fn escape_cell(self, text: &str) -> String {
        // Leading apostrophes are ignored here, so that two distinct texts never get the same
        // spelling.
        let unprefixed = text.trim_start_matches('\'').trim();
        let is_reserved = unprefixed.is_empty() || unprefixed == DONT_CARE;
        let needs_apostrophe = match self {
            Self::Verbatim => false,
            Self::Script if text == DONT_CARE || is_plain_flag(text) => false,
            Self::Spreadsheet | Self::Script => is_reserved || is_formula(unprefixed),
            Self::Terminal | Self::Markdown => {
                is_reserved || unprefixed == "#" || unprefixed.starts_with('@')
            }
        };
        if needs_apostrophe {
            self.escape_characters(&format!("'{text}"), TextPosition::Cell)
        } else {
            self.escape_characters(text, TextPosition::Cell)
        }
    }

    /// Escapes one list item. The machine-readable formats write lists as JSON instead.
    pub fn escape_list_item(self, text: &str) -> String {
        let unprefixed = text.trim_start_matches('\'');
        let needs_apostrophe = self.is_human_readable()
            && (unprefixed.is_empty() || unprefixed == DONT_CARE || unprefixed.starts_with('['));
        if needs_apostrophe {
            self.escape_characters(&format!("'{text}"), TextPosition::ListItem)
        } else {
            self.escape_characters(text, TextPosition::ListItem)
        }
    }

    pub fn is_human_readable(self) -> bool {
        matches!(self, Self::Terminal | Self::Markdown)
    }

    fn escape_characters(self, text: &str, position: TextPosition) -> String {
        if !self.is_human_readable() {
            return text.to_owned();
        }
        let mut escaped = String::with_capacity(text.len());
        for (offset, character) in text.char_indices() {
            let (before, after) = (&text[..offset], &text[offset + character.len_utf8()..]);
            let is_invisible = character.is_control()
                || character.is_whitespace() && (before.is_empty() || after.is_empty());
            let is_separator = match character {
                TABLE_SEPARATOR => true,
                '|' => self == Self::Markdown,
                '&' => self == Self::Markdown || after.starts_with('#'),
                PATH_ARROW | EDGE_LABEL_PREFIX => position == TextPosition::ListItem,
                ',' => position == TextPosition::ListItem && after.starts_with(' '),
                _ => false,
            };
            let is_inside_word =
                before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
            if is_invisible || is_separator {
                write!(escaped, "&#{};", character as u32)
                    .expect("writing to a String cannot fail");
                continue;
            }
            if self == Self::Markdown
                && ("\\`*[]<>~$".contains(character) || character == '_' && !is_inside_word)
            {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        escaped
    }
}

/// Encloses a CSV or TSV `cell` in double quotes if it contains a special character.
pub fn quote_field(cell: &str, separator: char) -> String {
    // A spreadsheet may use a delimiter other than `separator`, which would start a new cell inside
    // this one.
    let special_characters: &[char] =
        if separator == '\t' { &['\t', '\r', '\n'] } else { &[',', ';', '"', '\t', '\r', '\n'] };
    // TSV leaves commas and semicolons unquoted for scripts, unless a function call follows one.
    let hides_call = cell
        .split([',', ';'])
        .skip(1)
        .any(|part| is_formula(part.trim_start_matches(['"', ' '])) && part.contains(['(', '|']));
    if hides_call || cell.contains(special_characters) || cell.starts_with('"') {
        format!("\"{}\"", cell.replace('"', "\"\""))
    } else {
        cell.to_owned()
    }
}

fn is_formula(text: &str) -> bool {
    let is_negative_number = text.strip_prefix('-').is_some_and(|digits| {
        digits.starts_with(|first: char| first.is_ascii_digit()) && digits.parse::<f64>().is_ok()
    });
    text.starts_with(['=', '+', '-', '@']) && !is_negative_number
}

/// Returns whether `text` is a flag such as `-O2` or `--std=c++17`. A spreadsheet may evaluate it,
/// but cannot call a function (`(`), start a program (`|`) or open another file (`!`, `[`, `'`,
/// `#`).
fn is_plain_flag(text: &str) -> bool {
    let is_inert =
        |character: char| character.is_alphanumeric() || " -+_=.,:;/*%~@$^<>".contains(character);
    text.starts_with(['-', '+']) && text.chars().all(is_inert)
}
