//! Detects mistyped punctuation in the unquoted words of a directive, which would become part of a value.

use std::ops::Range;

use itertools::Itertools;

use super::error::SyntaxError;

/// The maximum number of labels in one error.
const MAX_LABELS: usize = 20;

/// A kind of mistyped punctuation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PunctuationTypo {
    description: &'static str,
    /// The label, which gives the correct spelling.
    correction: &'static str,
}

const ELLIPSIS: &str = "an ellipsis";
const ELLIPSIS_CORRECTION: &str = "list every value, or write a range such as `1..4`";

/// Characters that are a typo anywhere in an unquoted word, with a description and a correction.
const INVALID_CHARACTERS: [(&str, &str, &str); 9] = [
    (";；﹔؛\u{37e}", "a semicolon", "separate items with `,`"),
    ("，﹐", "a full-width comma", "write an ASCII `,`"),
    ("、､﹑،", "a non-ASCII comma", "write an ASCII `,`"),
    ("：﹕", "a full-width colon", "write an ASCII `:`"),
    ("［］｛｝【】", "a full-width bracket", "write ASCII `[ ]` or `{ }`"),
    ("“”„‟‘’‚‛«»‹›「」『』＂＇〝〞´", "typographic quotes", "write ASCII `'` or `\"`"),
    ("…", ELLIPSIS, ELLIPSIS_CORRECTION),
    ("\u{ad}\u{200b}\u{200e}\u{200f}\u{2060}\u{feff}", "an invisible character", "delete it"),
    ("\u{202a}\u{202b}\u{202c}\u{202d}\u{202e}", "an invisible character", "delete it"),
];

/// Returns one error that labels the typos in `words`, which are byte ranges in `text`.
pub fn check_punctuation(
    text: &str,
    words: impl Iterator<Item = Range<usize>>,
) -> Result<(), SyntaxError> {
    let typos = words.flat_map(|range| {
        let typos = find_typos(&text[range.clone()]);
        typos.into_iter().map(move |(typo_range, typo)| {
            (range.start + typo_range.start..range.start + typo_range.end, typo)
        })
    });
    let typos = typos.take(MAX_LABELS).collect_vec();
    let Some(((first_range, first), others)) = typos.split_first() else { return Ok(()) };
    let descriptions = typos.iter().map(|(_, typo)| typo.description).unique().join(", ");
    let mut error = SyntaxError::new(
        first_range.clone(),
        format!("syntax error: unquoted text has {descriptions}"),
    )
    .with_label(first.correction)
    .with_help("if the character is part of a value, put the value in quotes, as in 'a;b'");
    error.extra_labels =
        others.iter().map(|(range, typo)| (range.clone(), typo.correction)).collect();
    Err(error)
}

/// Returns the first typo of each kind in `word`, with its byte range.
fn find_typos(word: &str) -> Vec<(Range<usize>, PunctuationTypo)> {
    let mut typos = Vec::new();
    let mut add_typo = |range, description, correction| {
        let typo = PunctuationTypo { description, correction };
        if typos.iter().all(|(_, earlier)| *earlier != typo) {
            typos.push((range, typo));
        }
    };
    let may_be_invalid =
        |&(_, character): &(usize, char)| character == ';' || !character.is_ascii();
    for (index, character) in word.char_indices().filter(may_be_invalid) {
        let end = index + character.len_utf8();
        let is_apostrophe = character == '’'
            && word[..index].ends_with(char::is_alphabetic)
            && word[end..].starts_with(char::is_alphabetic);
        let entry =
            INVALID_CHARACTERS.iter().find(|(characters, ..)| characters.contains(character));
        if let Some(&(_, description, correction)) = entry.filter(|_| !is_apostrophe) {
            add_typo(index..end, description, correction);
        } else if index == 0 && "‐‑‒–—−－".contains(character) {
            add_typo(index..end, "a typographic dash", "write an ASCII `-`");
        }
    }
    if let Some(index) = word.find("...") {
        add_typo(index..index + 3, ELLIPSIS, ELLIPSIS_CORRECTION);
    }
    // A comma ends a word, so `[(a, b)]` and `[f(1, 2)]` would each give two values.
    if word.matches('(').count() != word.matches(')').count() {
        add_typo(0..word.len(), "an unmatched parenthesis", "a `,` or a space ends the value");
    }
    typos
}
