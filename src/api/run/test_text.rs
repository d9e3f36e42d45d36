//! Renders a single test: its id, its values, a description, and its row in a suite file.

use itertools::Itertools;

use crate::api::model::Model;
use crate::api::test_values::Test;
use crate::base::formatting::truncate_text;
use crate::output::suite::{ListKind, RowMetadata, SuiteFormat, SuiteOutput, TestIdHasher};
use crate::problem::{Feature, TestResult};

const MAX_DESCRIPTION_LENGTH: usize = 200;

/// Returns the id that `test` has in its file, or else the hash of its content.
pub fn get_test_id(model: &Model, test: &Test) -> String {
    test.get_metadata().id.clone().unwrap_or_else(|| {
        TestIdHasher::new(&model.problem, &model.spellings).compute_id(test.get_assignment(), &[])
    })
}

/// Returns the name of the value `feature`: the alias that the file of `test` uses, or the first.
pub fn get_value_name<'a>(model: &'a Model, test: &Test, feature: Feature) -> &'a str {
    let alias = test.get_metadata().aliases.iter().find(|&&(aliased, _)| aliased == feature);
    &model.spellings.values[feature as usize][alias.map_or(0, |&(_, alias)| alias)]
}

/// Returns the metadata of `test` with `result`, and with an alias for every value that has several,
/// so that a writer does not cycle through them.
pub fn build_metadata(model: &Model, test: &Test, result: Option<TestResult>) -> RowMetadata {
    let mut metadata = RowMetadata { result, ..test.get_metadata().clone() };
    let columns = model.problem.layout.columns.iter();
    let features = columns.filter_map(|column| column.find_value(test.get_assignment()));
    let aliased = features.filter(|&feature| model.spellings.values[feature as usize].len() > 1);
    // The writer uses the first entry of a feature, so the file's own aliases take precedence.
    metadata.aliases.extend(aliased.map(|feature| (feature, 0)));
    metadata
}

/// Returns the object that represents `test` in a JSON suite, with `result` if that is given.
pub fn format_test_json(model: &Model, test: &Test, result: Option<TestResult>) -> String {
    let tests = std::slice::from_ref(test.get_assignment());
    let output = SuiteOutput {
        row_metadata: &[RowMetadata { result, ..test.get_metadata().clone() }],
        has_results: result.is_some(),
        ..SuiteOutput::new(&model.problem, &model.spellings, tests)
    };
    output.render_open_ended(SuiteFormat::Json.into()).1.trim_start().to_owned()
}

/// Returns one line such as `start → login; os=mac, tls=on`, truncated if it is long.
pub fn describe_test(model: &Model, test: &Test) -> String {
    let lists = ListKind::for_human_readable_layout(&model.problem.layout).into_iter();
    let lists = lists.map(|list| {
        list.format_human_readable(&model.problem, test.get_assignment(), str::to_owned)
    });
    let options = match &test.features {
        Some(features) if features.is_empty() => "no features".to_owned(),
        Some(features) => format!("features {}", features.join(",")),
        None => test.options.iter().map(|(name, value)| format!("{name}={value}")).join(", "),
    };
    let text = lists.chain([options]).filter(|part| !part.is_empty()).join("; ");
    truncate_text(&text, MAX_DESCRIPTION_LENGTH).replace(char::is_control, " ")
}
