//! Reads ucit's JSON, a GitHub matrix, PICT's JSON, or a plain list of objects.
//!
//! serde_json validates the whole text first. Iterating over it value by value then gives each test
//! a byte range, preserves the spelling of numbers such as `3.10`, and keeps one parsed test in
//! memory at a time.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::IgnoredAny;

use super::cells::{InputCell, RowParser, SuiteField};
use super::parsed::{ParsedRow, SuiteFileInfo};
use super::results;
use super::typed_values::TypedValueIndex;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::source::{Source, Span};
use crate::output::suite::display_names::DisplayNames;
use crate::output::suite::escape::EscapeStyle;
use crate::output::suite::format::{
    DetectedDialect, JSON_FORMAT_VERSION, SuiteFormat, find_line_ending,
};
use crate::output::suite::list::ListKind;
use crate::output::suite::metadata::RowMetadata;
use crate::problem::Problem;

pub fn parse_json_suite(
    source: &Arc<Source>,
    problem: &Problem,
    spellings: &DisplayNames,
    visit: &mut dyn FnMut(ParsedRow),
) -> Result<SuiteFileInfo> {
    let mut parser = JsonSuiteParser {
        source,
        row_parser: RowParser::new(problem, spellings, EscapeStyle::Verbatim),
        typed_values: TypedValueIndex::default(),
        is_matrix: false,
    };
    let (tests, format, remark) = parser.find_tests()?;
    parser.typed_values = TypedValueIndex::new(&problem.layout, spellings, format);
    parser.is_matrix = format.is_matrix();
    if tests.first().is_some_and(|range| parser.parse_pict_members(range).is_some()) {
        parser.row_parser.allow_unmarked_negative_values();
    }
    // The meaning of a missing key depends on the other tests, so a first pass collects all keys.
    let mut present_fields = FxHashSet::default();
    // For each key that is not in the model, whether one of its values resembles a test result.
    let mut extra = IndexMap::<String, bool>::new();
    for range in &tests {
        let test = parser.parse_test(range)?;
        present_fields.extend(test.fields.into_keys());
        for (key, text) in test.extra {
            *extra.entry(key).or_default() |=
                text.is_some_and(|text| results::resembles_result(&text));
        }
    }
    let keys: Vec<_> = extra.keys().collect();
    // In a matrix, a plain `result` key belongs to the workflow.
    let result_key =
        results::find_result_header(&keys, |position| extra[position] && !parser.is_matrix)
            .and_then(|position| extra.shift_remove_index(position))
            .map(|(key, _)| key);
    let missing = parser.row_parser.find_missing_fields(|field| {
        let is_optional =
            matches!(field, SuiteField::Option(column) if parser.row_parser.can_be_absent(column));
        present_fields.contains(&field) || tests.is_empty() || is_optional && extra.is_empty()
    });
    if present_fields.is_empty() && !extra.is_empty() {
        let error = Error::new(format!("{} names none of the model's options", source.name));
        return Err(error.with_label(&source.create_span(tests[0].clone()), "the first test"));
    }
    let line_ending = find_line_ending(&source.text);
    let dialect = DetectedDialect { format: Some(format), has_semicolons: false, line_ending };
    let file_info = SuiteFileInfo {
        extra_columns: extra.into_keys().collect(),
        has_results: result_key.is_some(),
        missing_columns: missing,
        skipped_text: remark,
        dialect,
        ..SuiteFileInfo::default()
    };
    let mut file_info = file_info.check_header_typos(|error, key| {
        let has_key = |range: &&Range<usize>| source.text[(*range).clone()].contains(key);
        error.with_label(
            &source.create_span(tests.iter().find(has_key).unwrap_or(&tests[0]).clone()),
            "",
        )
    })?;
    for range in tests {
        let test = parser.parse_test(&range)?;
        let cell = |field| match test.fields.get(&field) {
            Some(Some(text)) => InputCell::Text(text),
            _ if present_fields.contains(&field) => InputCell::Empty,
            _ => InputCell::Unmentioned,
        };
        let mut metadata = RowMetadata { id: test.id.clone(), ..RowMetadata::default() };
        if let Some((_, Some(text))) =
            test.extra.iter().find(|(key, _)| Some(key) == result_key.as_ref())
        {
            metadata.result = results::parse_result(text).map_err(|error| {
                error.with_label(&source.create_span(range.clone()), "this test")
            })?;
        }
        let assignment = parser.row_parser.parse_row(cell, &mut metadata);
        visit(ParsedRow { range, assignment, metadata });
    }
    file_info.inexact_matches = parser.row_parser.describe_inexact_matches();
    Ok(file_info)
}

struct JsonSuiteParser<'a> {
    source: &'a Arc<Source>,
    row_parser: RowParser<'a>,
    typed_values: TypedValueIndex<'a>,
    /// Whether the file is a matrix, in which an object under the key `options` is an ordinary
    /// record.
    is_matrix: bool,
}

#[derive(Default)]
struct JsonTestObject {
    id: Option<String>,
    /// The text of each field, or `None` for JSON `null`.
    fields: FxHashMap<SuiteField, Option<String>>,
    /// The members that are not in the model.
    extra: Vec<(String, Option<String>)>,
}

impl JsonSuiteParser<'_> {
    /// Returns the byte range of each test, the format, and the first top-level member that ucit
    /// does not write.
    fn find_tests(&self) -> Result<(Vec<Range<usize>>, SuiteFormat, Option<Span>)> {
        let text = &self.source.text;
        let error_message = format!("{} is not valid JSON", self.source.name);
        json::parse_json::<IgnoredAny>(self.source, 0, &error_message)?;
        let root = text.len() - text.trim_start().len()..text.trim_end().len();
        if self.get_source_text(&root).starts_with('[') {
            return Ok((self.find_children(&root), SuiteFormat::Json, None));
        }
        let members = self.parse_members(&root);
        if let Some((_, version)) = members.iter().find(|(key, _)| key == "format")
            && self.parse_scalar(version).and_then(|text| text.parse().ok())
                != Some(JSON_FORMAT_VERSION as f64)
        {
            return Err(Error::new(format!(
                "this version of ucit reads suite format {JSON_FORMAT_VERSION}"
            ))
            .with_label(&self.source.create_span(version.clone()), "another format"));
        }
        match members.iter().find(|(key, _)| key == "tests" || key == "include") {
            Some((name, list)) if self.get_source_text(list).starts_with('[') => {
                let reserved_keys = [name.as_str(), "format", "entities", "lower_bound"];
                let remark = members.iter().find(|(key, _)| !reserved_keys.contains(&key.as_str()));
                let format =
                    if name == "include" { SuiteFormat::Github } else { SuiteFormat::Json };
                Ok((
                    self.find_children(list),
                    format,
                    remark.map(|(_, range)| self.source.create_span(range.clone())),
                ))
            }
            _ => Err(Error::new(format!("{} has no list of tests", self.source.name))
                .with_label(&self.source.create_span(root.start..root.start + 1), "this object")
                .help("put the tests under the key \"tests\"")),
        }
    }

    fn parse_test(&self, range: &Range<usize>) -> Result<JsonTestObject> {
        let locate =
            |error: Error| error.with_label(&self.source.create_span(range.clone()), "this test");
        let members = match self.get_source_text(range).starts_with('{') {
            true => Some(self.parse_members(range)),
            false => self.parse_pict_members(range),
        };
        let mut members =
            members.ok_or_else(|| locate(Error::new("a test must be a JSON object")))?;
        let is_options = |(key, value): &(String, _)| {
            key == "options" && !self.is_matrix && self.get_source_text(value).starts_with('{')
        };
        let mut object = JsonTestObject::default();
        // If there is an "options" object, the other keys are reserved by the format. Otherwise all
        // keys are option names.
        if let Some(position) = members.iter().position(is_options) {
            let options = self.parse_members(&members.remove(position).1);
            for (key, value) in std::mem::replace(&mut members, options) {
                match ListKind::ALL.into_iter().find(|list| list.as_str() == key) {
                    Some(list) => drop(
                        object.fields.insert(SuiteField::List(list), self.parse_scalar(&value)),
                    ),
                    None if key == "id" => object.id = self.parse_scalar(&value),
                    None => object.extra.push((key, self.parse_scalar(&value))),
                }
            }
        }
        for (key, value) in members {
            if !self.row_parser.fields.has_match(&key) {
                match key.as_str() {
                    "ucit_id" | "id" => object.id = self.parse_scalar(&value),
                    _ => object.extra.push((key, self.parse_scalar(&value))),
                }
                continue;
            }
            let field =
                self.row_parser.fields.require_match(&key, "an option").map_err(locate)?.target;
            let name = match field {
                SuiteField::Option(column) => {
                    self.typed_values.find_name(column, self.get_source_text(&value))
                }
                _ => None,
            };
            let text = name.map(str::to_owned).or_else(|| self.parse_scalar(&value));
            if object.fields.insert(field, text).is_some() {
                return Err(locate(Error::new(format!("duplicate key for `{key}`"))));
            }
        }
        Ok(object)
    }

    /// Parses a test of PICT's `/f:json`: a non-empty array of `{"key": ..., "value": ...}`.
    fn parse_pict_members(&self, range: &Range<usize>) -> Option<Vec<(String, Range<usize>)>> {
        let parse_pair = |pair: &Range<usize>| {
            let members =
                self.get_source_text(pair).starts_with('{').then(|| self.parse_members(pair))?;
            let find_member =
                |name| members.iter().find(|(key, _)| key == name).map(|(_, value)| value);
            let (key, value) = (find_member("key")?, find_member("value")?);
            self.parse_scalar(key).filter(|_| members.len() == 2).map(|key| (key, value.clone()))
        };
        let pairs = self.get_source_text(range).starts_with('[').then(|| self.find_children(range));
        pairs.filter(|pairs| !pairs.is_empty())?.iter().map(parse_pair).collect()
    }

    fn get_source_text(&self, range: &Range<usize>) -> &str {
        &self.source.text[range.clone()]
    }

    /// Returns the content of a string, `None` for `null`, and the source text of any other value.
    fn parse_scalar(&self, range: &Range<usize>) -> Option<String> {
        let raw = self.get_source_text(range);
        serde_json::from_str(raw).unwrap_or_else(|_| Some(raw.to_owned()))
    }

    /// Returns the byte ranges of an array's items, or of an object's alternating keys and values.
    fn find_children(&self, range: &Range<usize>) -> Vec<Range<usize>> {
        let mut rest = &self.source.text[range.start + 1..range.end];
        let mut children = Vec::new();
        loop {
            rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            let Some(Ok(_)) = values.next() else { return children };
            let start = range.end - rest.len();
            children.push(start..start + values.byte_offset());
            rest = &rest[values.byte_offset()..];
        }
    }

    fn parse_members(&self, range: &Range<usize>) -> Vec<(String, Range<usize>)> {
        let member = |pair: &[Range<usize>]| {
            (self.parse_scalar(&pair[0]).unwrap_or_default(), pair[1].clone())
        };
        self.find_children(range).chunks_exact(2).map(member).collect()
    }
}
