//! Pre-renders every possible cell once, so that rendering a row only copies strings.

use rustc_hash::FxHashSet;
use serde::Serialize;
use smallvec::SmallVec;
use unicode_width::UnicodeWidthStr;

use super::cell::RenderedCell;
use super::output::SuiteOutput;
use crate::base::bits::BitSlice;
use crate::base::typed_value::{erase_types, format_flow_style, format_value_name, is_compound};
use crate::base::yaml::format_yaml_string;
use crate::output::suite::escape::{DONT_CARE, EscapeStyle, TABLE_SEPARATOR, quote_field};
use crate::output::suite::format::{SuiteDialect, SuiteFormat};
use crate::output::suite::id::TestIdHasher;
use crate::output::suite::list::ListKind;
use crate::output::suite::{absence, github};
use crate::problem::{Feature, TestAssignment};

/// The maximum width to which a list extends its column.
const MAX_LIST_WIDTH: usize = 80;
pub(super) const RESULT_HEADER: &str = "@result";

pub(super) struct RowRenderer<'a> {
    pub suite: &'a SuiteOutput<'a>,
    pub format: SuiteFormat,
    pub style: EscapeStyle,
    pub separator: String,
    pub line_ending: &'static str,
    pub lists: Vec<ListKind>,
    /// Display widths for the aligned formats: one per option, one per list, then the result's.
    pub widths: Vec<usize>,
    /// The pre-rendered cell of each alias, indexed by feature, with its trailing separator.
    pub values: Vec<SmallVec<[RenderedCell; 1]>>,
    absent_cells: Vec<RenderedCell>,
    /// The don't-care cell of each column; `None` if the option has the value `*`.
    dont_care_cells: Vec<Option<RenderedCell>>,
    pub ids: TestIdHasher<'a>,
    pub preserved_ids: Vec<Option<&'a str>>,
}

impl<'a> RowRenderer<'a> {
    pub fn new(suite: &'a SuiteOutput<'a>, dialect: SuiteDialect) -> Self {
        let SuiteDialect { format, style, line_ending, .. } = dialect;
        let separator = match format {
            SuiteFormat::Table => format!(" {TABLE_SEPARATOR} "),
            SuiteFormat::Markdown => " | ".to_owned(),
            SuiteFormat::Csv | SuiteFormat::Tsv => dialect.delimiter.to_string(),
            SuiteFormat::Json | SuiteFormat::Yaml => ", ".to_owned(),
            SuiteFormat::Github => ",".to_owned(),
            SuiteFormat::Defines | SuiteFormat::Features | SuiteFormat::Xlsx => {
                unreachable!("this format has its own writer")
            }
        };
        let layout = &suite.problem.layout;
        let lists = if style.is_human_readable() {
            ListKind::for_human_readable_layout(layout)
        } else {
            ListKind::for_layout(layout)
        };
        // A row that was copied and edited keeps the original's id, so only the first occurrence is
        // reused.
        let mut seen_ids = FxHashSet::default();
        let carried = suite.row_metadata.iter();
        let preserved_ids = carried.map(|row| row.id.as_deref().filter(|&id| seen_ids.insert(id)));
        let mut renderer = Self {
            suite,
            format,
            style,
            separator,
            line_ending,
            lists,
            widths: Vec::new(),
            values: (0..layout.count_values()).map(|_| SmallVec::new()).collect(),
            absent_cells: Vec::new(),
            dont_care_cells: Vec::new(),
            ids: TestIdHasher::new(suite.problem, suite.spellings),
            preserved_ids: preserved_ids.collect(),
        };
        if style.is_human_readable() {
            renderer.widths = renderer.compute_column_widths();
        }
        for column in 0..suite.spellings.headers.len() {
            renderer.prerender_column(column);
        }
        renderer
    }

    fn compute_column_widths(&self) -> Vec<usize> {
        let columns = self.suite.spellings.headers.iter().enumerate().map(|(column, header)| {
            let names = self.get_value_names(column).iter().flatten();
            names
                .map(|name| self.style.escape_cell(name).width())
                .fold(self.style.escape_cell(header).width(), usize::max)
        });
        let lists = self.lists.iter().map(|&list| {
            let widths = self.suite.tests.iter().map(|test| self.format_list(list, test).width());
            widths.fold(1 + list.as_str().len(), usize::max).min(MAX_LIST_WIDTH)
        });
        columns.chain(lists).chain(self.suite.has_results.then_some(RESULT_HEADER.len())).collect()
    }

    fn get_value_names(&self, column: usize) -> &'a [Vec<String>] {
        self.suite.spellings.get_value_names(&self.suite.problem.layout.columns[column])
    }

    fn prerender_column(&mut self, column: usize) {
        let header = &self.suite.spellings.headers[column];
        let build_cell = |text: &str| {
            RenderedCell::new(self.format_cell(column, header, &self.format_scalar(text)))
        };
        let names = self.get_value_names(column);
        let build_value_cell =
            |feature, name: &String| match self.format_typed_value(feature, name, names) {
                Some(content) => RenderedCell::new(self.format_cell(column, header, &content)),
                _ if self.style == EscapeStyle::Script
                    && name.is_empty()
                    && !absence::can_be_absent(self.suite.problem, column) =>
                {
                    build_cell("")
                }
                _ => build_cell(&self.style.escape_cell(name)),
            };
        let features = self.suite.problem.layout.columns[column].features.clone();
        let values: Vec<SmallVec<_>> = (features.zip(names))
            .map(|(feature, aliases)| {
                aliases.iter().map(|name| build_value_cell(feature, name)).collect()
            })
            .collect();
        let is_json = self.style == EscapeStyle::Verbatim;
        let absent_cell = if is_json { RenderedCell::new(String::new()) } else { build_cell("") };
        let has_asterisk_value = names.iter().flatten().any(|name| name == DONT_CARE);
        let free = (!has_asterisk_value).then(|| build_cell(DONT_CARE));
        let first_feature = self.suite.problem.layout.columns[column].features.start as usize;
        self.values.splice(first_feature..first_feature + values.len(), values);
        self.absent_cells.push(absent_cell);
        self.dont_care_cells.push(free);
    }

    /// Returns the value `feature` with its type or nesting, or `None` if the format prints `name`.
    fn format_typed_value(
        &self,
        feature: Feature,
        name: &str,
        option_names: &[Vec<String>],
    ) -> Option<String> {
        let typed_value = self.suite.spellings.get_typed_value(feature);
        let get_matrix_value = || github::get_matrix_value(name, typed_value, option_names);
        match self.format {
            SuiteFormat::Github => Some(to_json(&get_matrix_value())),
            SuiteFormat::Yaml => Some(format_flow_style(&get_matrix_value(), &format_yaml_string)),
            // A record that has another name differs from a second record only in its types.
            SuiteFormat::Json => typed_value
                .filter(|value| is_compound(value) && format_value_name(value) == name)
                .map(|value| to_json(&erase_types(value))),
            _ => None,
        }
    }

    fn format_scalar(&self, text: &str) -> String {
        if self.style == EscapeStyle::Verbatim { to_json(&text) } else { text.to_owned() }
    }

    /// Formats `content` for the column at `position`, adding its key, quotes or padding, and the
    /// separator.
    pub fn format_cell(&self, position: usize, key: &str, content: &str) -> String {
        let separator = &self.separator;
        match self.format {
            SuiteFormat::Json => format!("{}: {content}{separator}", to_json(&key)),
            SuiteFormat::Github => format!("{}:{content}{separator}", to_json(&key)),
            SuiteFormat::Yaml => format!("{}: {content}{separator}", format_yaml_string(key)),
            SuiteFormat::Csv => quote_field(content, ',') + separator,
            SuiteFormat::Tsv => quote_field(content, '\t') + separator,
            SuiteFormat::Defines | SuiteFormat::Features | SuiteFormat::Xlsx => {
                unreachable!("this format has its own writer")
            }
            SuiteFormat::Table | SuiteFormat::Markdown => {
                let padding = " ".repeat(self.widths[position].saturating_sub(content.width()));
                format!("{content}{padding}{separator}")
            }
        }
    }

    fn format_list(&self, list: ListKind, test: &TestAssignment) -> String {
        if !self.style.is_human_readable() {
            return to_json(&list.collect_items(self.suite.problem, test));
        }
        let text = list.format_human_readable(self.suite.problem, test, |item| {
            self.style.escape_list_item(item)
        });
        // An empty cell would be read back as an unspecified list.
        if text.is_empty() { "[]".to_owned() } else { text }
    }

    pub fn remove_trailing_separator(&self, text: &mut String) {
        if text.ends_with(&self.separator) {
            text.truncate(text.len() - self.separator.len());
        }
    }

    pub fn get_free_columns(&self, row: usize) -> &[usize] {
        // A GitHub job needs a concrete value for every option.
        let free_columns = self.suite.free_columns.get(row).filter(|_| !self.format.is_matrix());
        free_columns.map_or(&[], Vec::as_slice)
    }

    /// Appends the option cells of `row`. `occurrence_counts` counts the outputs of each value, to
    /// cycle through its aliases.
    pub fn append_options(&self, text: &mut String, row: usize, occurrence_counts: &mut [usize]) {
        let bits = &self.suite.tests[row].bits;
        let mut free = self.get_free_columns(row).iter().peekable();
        for (index, column) in self.suite.problem.layout.columns.iter().enumerate() {
            let dont_care_cell =
                free.next_if_eq(&&index).and_then(|_| self.dont_care_cells[index].as_ref());
            let cell = match (dont_care_cell, bits.find_first_in(&column.features)) {
                (Some(cell), _) => cell,
                (None, None) => &self.absent_cells[index],
                (None, Some(feature)) => match &self.values[feature as usize][..] {
                    [cell] => cell,
                    cells => {
                        let aliases = self.suite.row_metadata.get(row).map(|row| &row.aliases);
                        let original_alias = aliases
                            .into_iter()
                            .flatten()
                            .find(|(aliased_feature, _)| *aliased_feature == feature);
                        let occurrence_count = &mut occurrence_counts[feature as usize];
                        *occurrence_count += 1;
                        &cells[original_alias
                            .map_or((*occurrence_count - 1) % cells.len(), |&(_, alias)| alias)]
                    }
                },
            };
            cell.append_to(text);
        }
    }

    pub fn append_lists(&self, text: &mut String, row: usize, key_prefix: &str) {
        for (index, &list) in self.lists.iter().enumerate() {
            let content = self.format_list(list, &self.suite.tests[row]);
            let key = format!("{key_prefix}{}", list.as_str());
            text.push_str(&self.format_cell(self.absent_cells.len() + index, &key, &content));
        }
    }
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings and lists of strings always serialize")
}
