//! Helpers that list the rows and entities of a model.

use itertools::Itertools;

use crate::support::TestDirectory;

/// Returns a directory that contains `m.ucit`, with one `configs` directive per line of `calls`.
/// A line has the form `name arguments`.
pub fn create_model(calls: &str) -> TestDirectory {
    TestDirectory::with_file("m.ucit", format_calls(calls))
}

pub fn format_calls(calls: &str) -> String {
    let format_call = |line: &str| {
        let (name, arguments) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        format!("## configs.{name} $<{arguments}>$ ##\n")
    };
    calls.lines().filter(|line| !line.trim().is_empty()).map(format_call).collect()
}

/// Returns the rows that `ucit construct arguments` prints, without the header.
#[track_caller]
pub fn construct_rows(directory: &TestDirectory, arguments: &str) -> Vec<String> {
    let suite = directory.capture_stdout(&format!("ucit construct {arguments}"));
    suite.lines().skip(1).map(str::to_owned).collect()
}

/// Returns every valid row of `m.ucit`, sorted, and asserts that its compiled form has the same.
#[track_caller]
pub fn list_valid_rows(directory: &TestDirectory) -> Vec<String> {
    directory.capture_stdout("ucit expand m.ucit -t 9 > compiled.ucit");
    let [rows, compiled_rows] = ["m.ucit -t 9 --fast", "compiled.ucit --fast"]
        .map(|arguments| construct_rows(directory, arguments).into_iter().sorted().collect_vec());
    assert_eq!(rows, compiled_rows);
    rows
}

/// Returns the sorted testable entities of the model in `arguments`, and asserts that its compiled
/// form has the same.
#[track_caller]
pub fn list_entities(directory: &TestDirectory, arguments: &str) -> Vec<String> {
    directory.capture_stdout(&format!("ucit expand {arguments} > compiled.ucit"));
    let [entities, compiled_entities] = [arguments, "compiled.ucit"].map(|arguments| {
        let output = directory.capture_stdout(&format!("ucit enumerate {arguments}"));
        output.lines().map(str::to_owned).sorted().collect_vec()
    });
    assert_eq!(entities, compiled_entities);
    entities
}
