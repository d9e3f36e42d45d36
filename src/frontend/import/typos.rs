//! Detects typos that PICT and ACTS would read as names or values, since neither has quoting.
//!
//! Each check accepts the legitimate uses of its characters, such as `C#`, `#fff`, `issue #5`,
//! `http://host`, `--verbose` and `[0-5)`.

use itertools::Itertools;

use super::source_slice::SourceSlice;
use crate::base::error::{Error, Result};

/// The comment markers to look for. The first is the format's own.
pub type CommentMarkers = &'static [&'static str];

/// `--` is omitted because PICT values are often command lines.
pub const PICT_COMMENT_MARKERS: CommentMarkers = &["#", "//", "/*"];
pub const ACTS_COMMENT_MARKERS: CommentMarkers = &["--", "#", "//", "/*"];

/// Rejects a parameter `name` that starts with or contains a comment.
pub fn check_name(name: SourceSlice<'_>, markers: CommentMarkers) -> Result<()> {
    // `# of items` and `--flag` are plausible names, unless they use the format's own marker.
    let is_comment = ["//", "/*", "-- ", "; "].iter().any(|prefix| name.text.starts_with(prefix))
        || name.text.starts_with('#') && !name.text.starts_with("# of ");
    if is_comment {
        return Err(name.build_error(format!("a comment starts with `{}`", markers[0])));
    }
    // In `Item #: 1, 2` the marker ends the name.
    let mut comments = markers.iter().filter_map(|marker| find_comment(name, marker));
    match comments.find(|comment| comment.text.contains(' ') && comment.text != name.text) {
        Some(comment) if comment.text.starts_with(['/', '-']) => {
            Err(build_comment_error(comment, markers))
        }
        _ => Ok(()),
    }
}

/// Rejects a comma-separated `list` of values that has a comment or a misused separator.
pub fn check_value_list(list: SourceSlice<'_>, markers: CommentMarkers) -> Result<()> {
    let fields = list.split(',').collect_vec();
    for marker in markers {
        // A marker that occurs in several values is part of them, as in `red #f00, tan #da8`.
        let comments = fields.iter().filter_map(|&field| find_comment(field, marker));
        if let Ok(comment) = comments.exactly_one() {
            return Err(build_comment_error(comment, markers));
        }
    }
    if let [value] = fields[..] {
        check_single_value(value)?;
    }
    check_semicolons(list)?;
    check_delimiters(&fields)?;
    check_numbers(list)
}

pub fn build_comment_error(comment: SourceSlice<'_>, markers: CommentMarkers) -> Error {
    comment
        .build_error("trailing comments are not supported in this format")
        .help(format!("move the comment to a separate line that starts with `{}`", markers[0]))
}

/// Returns the suffix of `field` from the first `marker` that appears to start a comment.
fn find_comment<'a>(field: SourceSlice<'a>, marker: &str) -> Option<SourceSlice<'a>> {
    let (offset, _) = field.text.match_indices(marker).find(|&(offset, _)| {
        let (before, after) = (&field.text[..offset], &field.text[offset + marker.len()..]);
        let after = after.trim_start_matches(|character| marker.ends_with(character));
        let is_followed_by_space = after.starts_with(char::is_whitespace);
        if before.is_empty() {
            let is_phrase = after.starts_with(char::is_alphabetic) && after.contains(' ');
            is_followed_by_space || marker == "#" && is_phrase
        } else if before.ends_with(char::is_whitespace) {
            !after.starts_with(|character: char| character.is_ascii_digit())
        } else {
            // `Mac# desktop` has a comment, and `C# 12` does not.
            let last_word = before.rsplit(' ').next().unwrap_or(before);
            is_followed_by_space
                && last_word.len() > 1
                && !last_word.ends_with([':', '#', '/', '-'])
        }
    })?;
    Some(field.with_text(&field.text[offset..]))
}

/// Rejects the only `value` of a parameter if it appears to be a list, a range or a constraint.
fn check_single_value(value: SourceSlice<'_>) -> Result<()> {
    let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
    let words = value.text.split(' ').filter(|word| !word.is_empty()).collect_vec();
    let is_list = value.text.contains([';', '\t', '，', '、', '；'])
        || words.len() > 1 && words.iter().all(|word| is_number(word));
    let is_range = value.text.trim_matches(['[', ']']).split_once("..");
    let is_range = is_range.is_some_and(|(low, high)| is_number(low) && is_number(high));
    let help = if is_list {
        "separate values with `,`"
    } else if is_range {
        "ranges are not supported; list the values and separate them with `,`"
    } else if words.contains(&"=>") {
        "if this is a constraint, move it to the constraints"
    } else {
        return Ok(());
    };
    Err(value.build_error(format!("`{}` would be a single value", value.text)).help(help))
}

/// Rejects a lone `;` that terminates `list` or replaces a comma. `&amp;` and `;` are values.
fn check_semicolons(list: SourceSlice<'_>) -> Result<()> {
    let Ok(field) = list.split(',').filter(|field| field.text.contains(';')).exactly_one() else {
        return Ok(());
    };
    let is_word = |text: &str| {
        !text.is_empty()
            && text
                .chars()
                .all(|character| character.is_alphanumeric() || "._-".contains(character))
    };
    let (before, after) = field.text.split_once(';').unwrap_or_default();
    let is_terminator =
        after.is_empty() && list.text.ends_with(';') && !before.is_empty() && !before.contains('&');
    if is_terminator || is_word(before) && after.strip_prefix(' ').is_some_and(is_word) {
        let error =
            field.build_error(format!("the `;` would be part of the value `{}`", field.text));
        return Err(error.help("separate values with `,`, and end the line without `;`"));
    }
    Ok(())
}

/// Rejects a comma inside quotes or brackets, as in `"a, b"`, `[a, b]` and `f(a, b)`.
fn check_delimiters(fields: &[SourceSlice<'_>]) -> Result<()> {
    // A field of punctuation alone is a test input, such as `(`.
    let fields = || fields.iter().filter(|field| field.text.contains(char::is_alphanumeric));
    let count_open_brackets = |text: &str| {
        text.matches(['(', '[', '{']).count() as isize
            - text.matches([')', ']', '}']).count() as isize
    };
    let find_pair = |opens: &dyn Fn(&str) -> bool, closes: &dyn Fn(&str) -> bool| {
        let mut remaining_fields = fields();
        let first = remaining_fields.find(|field| opens(field.text))?;
        Some(first.join_spans(*remaining_fields.find(|field| closes(field.text))?))
    };
    let find_quotes = |quote: char| {
        let is_unpaired = |text: &str| text.matches(quote).count() == 1;
        find_pair(&|text| text.starts_with(quote) && is_unpaired(text), &|text| {
            text.ends_with(quote) && is_unpaired(text)
        })
    };
    let brackets =
        find_pair(&|text| count_open_brackets(text) > 0, &|text| count_open_brackets(text) < 0);
    match brackets.or_else(|| find_quotes('"')).or_else(|| find_quotes('\'')) {
        Some(span) => Err(Error::new("a `,` separates values even inside quotes or brackets")
            .with_label(&span, "here")
            .help("remove the quotes or brackets around a list, or the `,` inside a value")),
        None => Ok(()),
    }
}

/// Rejects thousands separators and decimal commas, as in `500, 1,000` and `0,5, 1,5`.
fn check_numbers(list: SourceSlice<'_>) -> Result<()> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let items = list.text.split(", ").map(|item| list.with_text(item)).collect_vec();
    let mut decimal_count = 0;
    for item in &items {
        let groups = item.text.trim_start_matches(['~', '-']).split(',').collect_vec();
        let [leading, trailing @ ..] = &groups[..] else { continue };
        if trailing.is_empty() || !groups.iter().all(|group| is_digits(group)) {
            continue;
        }
        let has_thousands = if items.len() > 1 {
            leading.len() <= 3 && trailing.iter().all(|group| group.len() == 3)
        } else {
            leading.len() < 3 && trailing.contains(&"000")
        };
        decimal_count += usize::from(trailing.len() == 1);
        if has_thousands || decimal_count > 1 {
            let error =
                item.build_error(format!("`{}` would be split into several values", item.text));
            return Err(error.help("write a number without `,`, or add a space after each `,`"));
        }
    }
    Ok(())
}
