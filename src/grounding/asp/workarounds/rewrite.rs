//! Applies the workarounds to a program, and undoes their effect on clingo's messages.

use std::borrow::Cow;

use super::choice_variables::{RENAMED_VARIABLE_PREFIX, rename_choice_variables};
use super::comparisons::replace_bound_inference;
use super::constants::ConstantTable;
use super::edits::{LocationMap, TextEdit, apply_edits};
use super::scanner::{ScannedStatement, convert_numbers_to_decimal, split_statements};

pub struct RewrittenProgram<'a> {
    pub text: Cow<'a, str>,
    /// One map for each pass, the last pass first.
    location_maps: [LocationMap; 2],
}

/// Applies every workaround to `text`. The caller must hold the guard of `lock_clingo`.
pub fn rewrite_program(text: &str) -> RewrittenProgram<'_> {
    let mut text = convert_numbers_to_decimal(text);
    // Variables are renamed first, because the second pass copies their names.
    let edits = collect_edits(&text, |statement| rename_choice_variables(statement.text));
    let first_map = apply_edits(&mut text, &edits);

    let constants = ConstantTable::new(&text);
    let edits = collect_edits(&text, |statement| {
        let mut edits = constants.rename_conflicts(statement.text);
        if statement.may_have_bounds(!constants.is_empty()) {
            edits.extend(replace_bound_inference(statement.text, &constants));
        }
        edits
    });
    let second_map = apply_edits(&mut text, &edits);
    RewrittenProgram { text, location_maps: [second_map, first_map] }
}

impl RewrittenProgram<'_> {
    /// Returns clingo's `message` with the locations and variable names of the original text.
    pub fn restore_message(&self, message: &str) -> String {
        let message = message.replace(RENAMED_VARIABLE_PREFIX, "");
        self.location_maps.iter().fold(message, |message, map| map.restore_locations(&message))
    }
}

/// Returns the edits of each statement of `text`, with ranges relative to `text`.
fn collect_edits(
    text: &str,
    find_edits: impl Fn(&ScannedStatement) -> Vec<TextEdit>,
) -> Vec<TextEdit> {
    let edits = split_statements(text).flat_map(|statement| {
        find_edits(&statement).into_iter().map(move |edit| edit.with_offset(statement.offset))
    });
    edits.collect()
}
