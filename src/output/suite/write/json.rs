//! Renders the formats that have one object per test: JSON, and a matrix as JSON or YAML.

use super::renderer::{RowRenderer, to_json};
use crate::analysis::verify::Counts;
use crate::output::suite::format::{JSON_FORMAT_VERSION, SuiteFormat};
use crate::problem::TestResult;

impl RowRenderer<'_> {
    pub(super) fn render_json_prefix(&self) -> String {
        match self.format {
            SuiteFormat::Json => {
                format!("{{\n  \"format\": {JSON_FORMAT_VERSION},\n  \"tests\": [")
            }
            SuiteFormat::Yaml => "include:".to_owned(),
            _ => "{\"include\":[".to_owned(),
        }
        .replace('\n', self.line_ending)
    }

    pub(super) fn append_object(
        &self,
        text: &mut String,
        row: usize,
        occurrence_counts: &mut [usize],
    ) {
        let id = match self.preserved_ids.get(row) {
            Some(Some(id)) => to_json(id),
            _ => to_json(&self.ids.compute_id(&self.suite.tests[row], self.get_free_columns(row))),
        };
        if row > 0 && self.format != SuiteFormat::Yaml {
            text.push(',');
        }
        if self.format.is_matrix() {
            if self.format == SuiteFormat::Yaml {
                text.extend([self.line_ending, "  - "]);
            }
            text.extend(["{", &self.format_cell(0, "ucit_id", &id)]);
            self.append_options(text, row, occurrence_counts);
            self.append_lists(text, row, "ucit_");
        } else {
            text.extend([self.line_ending, "    {\"id\": ", &id, ", \"options\": {"]);
            self.append_options(text, row, occurrence_counts);
            self.remove_trailing_separator(text);
            text.push_str("}, ");
            self.append_lists(text, row, "");
        }
        if self.suite.has_results {
            let key = if self.format == SuiteFormat::Json { "result" } else { "ucit_result" };
            let result = self.suite.get_result(row).map(TestResult::as_str);
            text.push_str(&self.format_cell(0, key, &to_json(&result)));
        }
        self.remove_trailing_separator(text);
        text.push('}');
    }

    pub(super) fn render_json_suffix(&self) -> String {
        let Counts { testable, covered, untestable, undecided } = self.suite.entities;
        match self.format {
            SuiteFormat::Json => format!(
                "\n  ],\n  \"entities\": {{\"testable\": {testable}, \"covered\": {covered}, \
                 \"untestable\": {untestable}, \"undecided\": {undecided}}},\n  \
                 \"lower_bound\": {}\n}}\n",
                self.suite.lower_bound
            ),
            SuiteFormat::Yaml => "\n".to_owned(),
            _ => "]}\n".to_owned(),
        }
        .replace('\n', self.line_ending)
    }
}
