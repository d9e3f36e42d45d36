//! Renders the formats that have a header and one line per test: CSV, TSV, table and Markdown.

use itertools::Itertools;

use super::renderer::{RESULT_HEADER, RowRenderer};
use crate::output::suite::format::SuiteFormat;
use crate::problem::TestResult;

impl RowRenderer<'_> {
    pub(super) fn render_header(&self) -> String {
        let options = self.suite.spellings.headers.iter().map(|name| self.style.escape_cell(name));
        let lists = self.lists.iter().map(|list| format!("@{}", list.as_str()));
        let result = self.suite.has_results.then(|| RESULT_HEADER.to_owned());
        let headers =
            options.chain(lists).chain(result).chain(self.get_extra_headers().iter().cloned());
        let mut text = String::new();
        self.start_line(&mut text, "#");
        text.extend(
            headers.enumerate().map(|(position, name)| self.format_cell(position, "", &name)),
        );
        self.end_line(&mut text);
        let widths =
            std::iter::once(self.get_row_number_width()).chain(self.widths.iter().copied());
        let build_rule =
            |stroke: &str, junction| widths.map(|width| stroke.repeat(width)).join(junction);
        match self.format {
            SuiteFormat::Table => format!("{text}{}{}", build_rule("─", "─┼─"), self.line_ending),
            SuiteFormat::Markdown => {
                format!("{text}| {} |{}", build_rule("-", " | "), self.line_ending)
            }
            _ => text,
        }
    }

    pub(super) fn append_line(
        &self,
        text: &mut String,
        row: usize,
        occurrence_counts: &mut [usize],
    ) {
        let start = text.len();
        self.start_line(text, row + 1);
        self.append_options(text, row, occurrence_counts);
        self.append_lists(text, row, "");
        if self.suite.has_results {
            let result = self.suite.get_result(row).map_or("", TestResult::as_str);
            text.push_str(&self.format_cell(self.widths.len().saturating_sub(1), "", result));
        }
        let notes =
            self.suite.row_metadata.get(row).map_or(&[][..], |carried| &carried.extra_cells);
        for position in 0..self.get_extra_headers().len() {
            text.push_str(&self.format_cell(0, "", notes.get(position).map_or("", String::as_str)));
        }
        // An empty quoted field distinguishes a row of empty cells from a blank line.
        if text[start..].trim_start_matches([',', ';', '\t']).is_empty() {
            text.insert_str(start, "\"\"");
        }
        self.end_line(text);
    }

    fn get_extra_headers(&self) -> &[String] {
        if self.style.is_human_readable() { &[] } else { self.suite.extra_headers }
    }

    fn get_row_number_width(&self) -> usize {
        self.suite.tests.len().to_string().len()
    }

    fn start_line(&self, text: &mut String, row_number: impl std::fmt::Display) {
        if self.style.is_human_readable() {
            let border = if self.format == SuiteFormat::Markdown { "| " } else { "" };
            let width = self.get_row_number_width();
            text.push_str(&format!("{border}{row_number:>width$}{}", self.separator));
        }
    }

    fn end_line(&self, text: &mut String) {
        if self.format != SuiteFormat::Markdown {
            self.remove_trailing_separator(text);
        }
        if self.style.is_human_readable() {
            text.truncate(text.trim_end_matches(' ').len());
        }
        text.push_str(self.line_ending);
    }
}
