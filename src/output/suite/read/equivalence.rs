//! Decides when a cell that differs from a name of the model can only mean that name.
//!
//! [`normalize_text`] selects candidate names with a permissive comparison, so that ambiguity is
//! detected. [`is_equivalent`] then accepts only the differences that cannot change the meaning.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// The maximum length of a number that is compared by value. Longer numbers could differ in digits
/// that an `f64` does not preserve.
const MAX_NUMBER_LENGTH: usize = 15;
/// The minimum length of a word whose letter case is ignored. In shorter words it is often
/// significant: `x` and `X`, `mW` and `MW`.
const MIN_CASELESS_WORD_LENGTH: usize = 3;
const SHORT_CASELESS_WORDS: [&str; 3] = ["on", "no", "ok"];

/// The differences between a cell and a name that a match accepts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MatchPolicy {
    /// Column headers and JSON keys: letter case is ignored, except in flags such as `-S`.
    Header,
    /// Values: letter case is ignored in plain words only.
    Value,
    /// Values in CSV and TSV, where a spreadsheet also rewrites `3.10` as `3.1` and `007` as `7`.
    SpreadsheetValue,
}

/// Returns the lookup key of `text`: lowercase, unquoted, with numbers in canonical form.
pub fn normalize_text(text: &str) -> String {
    let lowercase = normalize_encoding(text.trim()).to_lowercase();
    format_canonical_number(&lowercase.replacen(',', ".", 1)).unwrap_or(lowercase)
}

/// Returns whether `cell` can only mean `name`, given that both have the same [`normalize_text`]
/// key.
pub fn is_equivalent(cell: &str, name: &str, policy: MatchPolicy) -> bool {
    let (cell, name) = (normalize_encoding(cell.trim()), normalize_encoding(name));
    if cell == name {
        true
    } else if format_canonical_number(&name).is_some() {
        is_same_number(&cell.replacen(',', ".", 1), &name, policy)
    } else if policy == MatchPolicy::Header {
        !name.starts_with(['-', '+', '/'])
    } else {
        is_caseless(&name) && cell.split(' ').zip(name.split(' ')).all(is_case_variant)
    }
}

/// Returns `25000` for `25,000`, `25.000` or `25 000`.
pub fn remove_thousands_separators(text: &str) -> Option<String> {
    let separator = text.chars().find(|character| ",. \u{a0}\u{202f}".contains(*character))?;
    let groups = text.split(separator).collect_vec();
    let leading_digits = groups[0].strip_prefix('-').unwrap_or(groups[0]);
    let is_grouped = (1..=3).contains(&leading_digits.len())
        && !leading_digits.starts_with(['0', '+'])
        && groups[1..].iter().all(|group| group.len() == 3);
    Some(groups.concat()).filter(|digits| is_grouped && digits.parse::<i64>().is_ok())
}

/// Returns whether `name` is a number with a fractional part, such as `2.5`.
pub fn is_decimal(name: &str) -> bool {
    name.contains('.') && format_canonical_number(name).is_some()
}

/// Removes one pair of enclosing quotes, replaces no-break spaces and applies Unicode NFC.
fn normalize_encoding(text: &str) -> String {
    let unquote = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    let unquoted = unquote('"').or_else(|| unquote('\'')).unwrap_or(text);
    unquoted.replace(['\u{a0}', '\u{202f}'], " ").nfc().collect()
}

fn format_canonical_number(text: &str) -> Option<String> {
    let number = text.parse::<f64>().ok()?;
    (number.is_finite() && text.len() <= MAX_NUMBER_LENGTH).then(|| number.to_string())
}

fn is_same_number(cell: &str, name: &str, policy: MatchPolicy) -> bool {
    // A spreadsheet writes `2.5E+04`. Without the sign, `1E5` could be a hexadecimal id.
    let is_scientific = cell.contains("E+") || cell.contains("E-");
    // Three zeros are excluded, because `1.000` and `1,000` also denote one thousand.
    let strip_zero_fraction = |text| {
        [".0", ".00"].iter().find_map(|zeros| str::strip_suffix(text, zeros)).unwrap_or(text)
    };
    strip_zero_fraction(cell) == strip_zero_fraction(name)
        || policy == MatchPolicy::SpreadsheetValue
            && format_canonical_number(name)
                .is_some_and(|canonical| canonical == cell || is_scientific)
}

/// Returns whether `name` consists of ordinary words, as opposed to a flag, path, unit or format
/// string.
fn is_caseless(name: &str) -> bool {
    let is_word_character =
        |character: char| character.is_alphanumeric() || " -_.".contains(character);
    let letter_count = name.chars().filter(|character| character.is_alphabetic()).count();
    name.starts_with(char::is_alphabetic)
        && name.chars().all(is_word_character)
        && (letter_count >= MIN_CASELESS_WORD_LENGTH
            || SHORT_CASELESS_WORDS.iter().any(|word| name.eq_ignore_ascii_case(word)))
}

/// Returns whether `cell` is `name` in lowercase, in uppercase, or with a different first letter
/// case. Other differences can be significant: `Mbps` and `MBps`.
fn is_case_variant((cell, name): (&str, &str)) -> bool {
    cell == name.to_lowercase()
        || cell == name.to_uppercase()
        || cell.chars().skip(1).eq(name.chars().skip(1))
}
