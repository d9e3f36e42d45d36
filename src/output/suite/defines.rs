//! The `defines` format: one line of C compiler flags per test, quoted for a POSIX shell.

use std::io::{self, Write};

use itertools::Itertools;

use super::display_names::DisplayNames;
use crate::base::error::{Error, Result};
use crate::problem::{TestAssignment, TestLayout};

/// Fails if an option name is not a C identifier, or if a value has a line break.
pub fn check_macro_names(layout: &TestLayout, spellings: &DisplayNames) -> Result<()> {
    for (column, name) in layout.columns.iter().zip(&spellings.headers) {
        let is_identifier = !name.starts_with(|first: char| first.is_ascii_digit())
            && name
                .chars()
                .all(|character| character.is_alphanumeric() || "_$".contains(character));
        let mut values = spellings.get_value_names(column).iter().flatten();
        let problem = if !is_identifier {
            "is not a macro name"
        } else if values.any(|value| value.contains(['\n', '\r'])) {
            "has a value with a line break"
        } else {
            continue;
        };
        let message = format!("option `{name}` {problem}, so the defines format cannot hold it");
        return Err(Error::new(message).help("choose another format"));
    }
    Ok(())
}

pub fn write_defines(
    layout: &TestLayout,
    spellings: &DisplayNames,
    tests: &[TestAssignment],
    writer: &mut dyn Write,
) -> io::Result<()> {
    tests.iter().try_for_each(|test| {
        let flags = list_define_flags(layout, spellings, test);
        writeln!(writer, "{}", flags.into_iter().map(quote_shell_word).format(" "))
    })
}

/// Returns the unquoted `-D` flags of `test`.
pub fn list_define_flags(
    layout: &TestLayout,
    spellings: &DisplayNames,
    test: &TestAssignment,
) -> Vec<String> {
    let cells = layout.columns.iter().zip(&spellings.headers).filter_map(|(column, name)| {
        // A macro named `platform` would replace that word throughout the sources.
        let name = if name == "platform" { "UCIT_PLATFORM" } else { name };
        Some((name, spellings.get_primary_name(column.find_value(test)?)))
    });
    let fixed = layout.fixed_macros.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let flags = cells.chain(fixed).filter_map(|(name, value)| match value {
        "false" | "undefined" => None,
        "true" | "defined" => Some(format!("-D{name}")),
        _ => Some(format!("-D{name}={value}")),
    });
    flags.collect()
}

/// Quotes `word` for a POSIX shell, unless it needs no quotes.
pub fn quote_shell_word(word: String) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "_-=+./,:".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
