//! Writes test records as JUnit XML, in the dialect of Maven Surefire that CI services read.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::record::TestRecord;
use crate::problem::TestResult;

/// Writes one `testsuite` element called `suite_name`.
pub fn write_junit(
    suite_name: &str,
    records: &[&TestRecord],
    output: impl Write,
) -> io::Result<()> {
    let count_records =
        |result| records.iter().filter(|record| record.result == result).count().to_string();
    let suite_name = remove_control_characters(suite_name);
    let attributes = [
        ("name", suite_name.clone()),
        ("tests", records.len().to_string()),
        ("failures", count_records(TestResult::Fail)),
        ("errors", "0".to_owned()),
        ("skipped", count_records(TestResult::Skip)),
        ("time", format_total_seconds(records)),
    ];
    let attributes = attributes.iter().map(|(name, value)| (*name, value.as_str()));
    let mut writer = Writer::new_with_indent(output, ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer.create_element("testsuites").write_inner_content(|writer| {
        let suite = writer.create_element("testsuite").with_attributes(attributes);
        suite
            .write_inner_content(|writer| {
                records.iter().try_for_each(|record| write_test_case(&suite_name, record, writer))
            })
            .map(drop)
    })?;
    writeln!(writer.into_inner())
}

fn write_test_case(
    class_name: &str,
    record: &TestRecord,
    writer: &mut Writer<impl Write>,
) -> io::Result<()> {
    let name = remove_control_characters(&format!("{} [{}]", record.description, record.id));
    let seconds = format_total_seconds(&[record]);
    let attributes = [("classname", class_name), ("name", &name), ("time", &seconds)];
    let test_case = writer.create_element("testcase").with_attributes(attributes);
    let tag = match record.result {
        TestResult::Pass => return test_case.write_empty().map(drop),
        TestResult::Fail => "failure",
        TestResult::Flaky => "flakyFailure",
        TestResult::Skip => "skipped",
    };
    let (message, output) = match record.find_failure().or(record.executions.first()) {
        Some(execution) => (execution.termination.to_string(), execution.output.as_str()),
        None => ("result of an earlier run".to_owned(), ""),
    };
    let write_detail = |writer: &mut Writer<_>| {
        let detail = writer.create_element(tag).with_attribute(("message", message.as_str()));
        detail.write_text_content(BytesText::new(&remove_control_characters(output))).map(drop)
    };
    test_case.write_inner_content(write_detail).map(drop)
}

fn format_total_seconds(records: &[&TestRecord]) -> String {
    let executions = records.iter().flat_map(|record| &record.executions);
    let total: std::time::Duration = executions.map(|execution| execution.duration).sum();
    format!("{:.3}", total.as_secs_f64())
}

/// Removes terminal colour sequences, and the characters that XML 1.0 cannot represent.
fn remove_control_characters(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let first_part = parts.next().unwrap_or_default();
    let parts = parts.map(|part| {
        part.split_once(|character| ('@'..='~').contains(&character)).map_or(part, |(_, rest)| rest)
    });
    let is_allowed =
        |character: &char| matches!(character, '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'..);
    std::iter::once(first_part).chain(parts).flat_map(str::chars).filter(is_allowed).collect()
}
