//! Implements `ucit verify` and `ucit report`, which both check a suite against a model.

use ucit::{Engine, Model, Result, Severity, SuiteFile, VerifyOptions};

use crate::arguments::{FindingsFormat, ModelAndSuiteArguments, ReportArguments, VerifyArguments};
use crate::console::{self, MAX_EXPLAINED_TESTS};
use crate::exit::ExitStatus;
use crate::input;
use crate::output::{self, OutputDestination};

pub fn run_verify(arguments: &VerifyArguments) -> Result<ExitStatus> {
    let (model, suite_file) = load_inputs(&arguments.inputs)?;
    let mut options = VerifyOptions::default();
    options.index = arguments.index.get();
    options.max_explained_tests = Some(MAX_EXPLAINED_TESTS);
    options.list_all_missing = arguments.all;
    let findings = model.verify_file(&suite_file, &options)?;
    output::write_stdout(|writer| match arguments.format {
        FindingsFormat::Text => findings.write_text(writer),
        FindingsFormat::Json => findings.write_json(writer),
    })?;
    console::print_invalid_tests(
        &findings.invalid,
        findings.invalid_numbers.len(),
        Severity::Error,
    );
    console::print_summary(findings.format_summary());
    Ok(ExitStatus::from_check(findings.passes()))
}

pub fn run_report(arguments: &ReportArguments) -> Result<()> {
    let model_path = arguments.inputs.get_model_path();
    let input_paths = model_path.into_iter().chain([arguments.inputs.get_suite_path()]);
    let destination = OutputDestination::new(arguments.output.as_deref(), input_paths)?;
    let (model, suite_file) = load_inputs(&arguments.inputs)?;
    destination.check_not_input(model.list_source_files())?;
    let title = model_path.map_or("Covering array".into(), |path| path.to_string_lossy());
    let page = model.render_report(&title, &suite_file)?;
    destination.write(|writer| writer.write_all(page.as_bytes()))
}

/// Reads the suite first, so that a wrong path is reported before a slow model is loaded.
fn load_inputs(inputs: &ModelAndSuiteArguments) -> Result<(Model, SuiteFile)> {
    let suite_file = input::read_suite(inputs.get_suite_path())?;
    Ok((inputs.loading.load_model(inputs.get_model_path(), Engine::Auto)?, suite_file))
}
