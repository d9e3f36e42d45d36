//! Splits a PICT model into statements and classifies them, since the format has no section headers.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::source::{Source, Span};
use crate::frontend::import::source_slice::SourceSlice;

pub enum PictStatement<'a> {
    Parameter {
        name: SourceSlice<'a>,
        values: SourceSlice<'a>,
    },
    SubModel(SourceSlice<'a>),
    /// `code` is the text of `span` with its comments and final `;` replaced by spaces.
    Constraint {
        code: String,
        span: Span,
    },
}

pub fn split_statements(source: &Arc<Source>) -> Result<Vec<PictStatement<'_>>> {
    let (mut statements, mut parameter_lines) = (Vec::new(), Vec::new());
    let file = SourceSlice::new(source);
    let mut remaining = file.text.trim_start();
    while !remaining.is_empty() {
        let mut length = get_line_length(remaining);
        let line = file.with_text(&remaining[..length]);
        if line.text.starts_with('#') {
        } else if line.text.starts_with('{') {
            statements.push(PictStatement::SubModel(line));
        } else if line.text.starts_with("//") {
            return Err(line.build_error("a comment starts with `#`"));
        } else if is_constraint(line.text) {
            let code = scan_constraint(remaining).ok_or_else(|| {
                let error = line.build_error("unterminated constraint");
                error.help("it needs a final `;`, and each `\"` and `[` must be closed")
            })?;
            length = code.len();
            let span = file.with_text(&remaining[..length]).to_span();
            statements.push(PictStatement::Constraint { code, span });
        } else if let Some((name, values)) = line.split_once(':').or_else(|| line.split_once(',')) {
            parameter_lines.push(line);
            statements.push(PictStatement::Parameter { name, values });
        } else {
            return Err(line.build_error("expected a parameter, as in `Size: small, large`"));
        }
        remaining = remaining[length..].trim_start();
    }
    check_lines_without_colon(&source.text, &parameter_lines)?;
    Ok(statements)
}

/// PICT reads `name, value, value` as a parameter. Rejects such a line in `lines` if it appears to
/// be a title, the continuation of a list, or a declaration with a missing or mistyped colon.
fn check_lines_without_colon(text: &str, lines: &[SourceSlice<'_>]) -> Result<()> {
    let get_indentation = |line: SourceSlice<'_>| {
        let prefix = &text[..line.get_start_offset()];
        prefix.len() - prefix.trim_end_matches([' ', '\t']).len()
    };
    let uses_colons = lines.iter().any(|line| line.text.contains(':'));
    for (index, &line) in lines.iter().enumerate().filter(|(_, line)| !line.text.contains(':')) {
        let (name, values) = line.text.split_once(',').unwrap_or_default();
        let is_continuation = lines[..index].last().is_some_and(|&previous| {
            previous.text.ends_with(',') || get_indentation(line) > get_indentation(previous)
        });
        let is_title = values.starts_with(' ') && !values.contains(',');
        let is_name = name.split_whitespace().count() == 1 && name.trim().parse::<f64>().is_err();
        if name.contains(['=', ';', '：'])
            || uses_colons && (is_continuation || is_title || !is_name)
        {
            return Err(line
                .build_error(format!(
                    "this line has no `:`, so it would declare a parameter `{}`",
                    name.trim()
                ))
                .help("write `name: values` on a single line, and start a comment with `#`"));
        }
    }
    Ok(())
}

fn get_line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

fn is_constraint(line: &str) -> bool {
    let mut remaining = line;
    loop {
        remaining = remaining
            .trim_start_matches(|character: char| character == '(' || character.is_whitespace());
        let word_length = remaining.find(|character: char| !character.is_alphanumeric());
        let (word, after_word) = remaining.split_at(word_length.unwrap_or(remaining.len()));
        match word.to_ascii_uppercase().as_str() {
            "IF" | "NOT" => remaining = after_word,
            "ISNEGATIVE" | "ISPOSITIVE" if after_word.trim_start().starts_with('(') => return true,
            "" if remaining.is_empty() || remaining.starts_with(['[', '"']) => return true,
            // A constraint without square brackets must not be classified as a parameter.
            _ => {
                let has_keyword =
                    |keyword| line.split(' ').any(|word| word.eq_ignore_ascii_case(keyword));
                return (line.ends_with(';') && !line.contains(':'))
                    || (has_keyword("IF") && has_keyword("THEN") && remaining != line);
            }
        }
    }
}

/// Returns the prefix of `text` through the first `;` outside quotes, names and comments, with
/// that `;` and the comments replaced by spaces.
fn scan_constraint(text: &str) -> Option<String> {
    let mut code = String::new();
    let (mut closing_delimiter, mut is_escaped) = (None, false);
    while let Some(character) = text[code.len()..].chars().next() {
        match (closing_delimiter, character) {
            (None, ';') => return Some(code + " "),
            (None, '#') => {
                code.push_str(&" ".repeat(get_line_length(&text[code.len()..])));
                continue;
            }
            (None, '"') => closing_delimiter = Some('"'),
            (None, '[') => closing_delimiter = Some(']'),
            (Some(delimiter), _) if delimiter == character && !is_escaped => {
                closing_delimiter = None
            }
            _ => {}
        }
        is_escaped = character == '\\' && !is_escaped;
        code.push(character);
    }
    None
}
