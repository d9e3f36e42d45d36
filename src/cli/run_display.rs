//! Prints the progress of `ucit run`, its failures and their causes.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ucit::run::{CommandTemplate, TestRecord, TestRun};
use ucit::{LocateReport, Result, ResultCounts, Test, TestResult};

use super::arguments::{FindingsFormat, RunArguments};
use super::{console, output};

const REFRESH_INTERVAL: Duration = Duration::from_millis(120);

pub struct RunDisplay<'a> {
    template: &'a CommandTemplate,
    format: FindingsFormat,
    is_locating: bool,
    has_printed_output: bool,
    /// The progress bar, which is hidden unless standard error is a terminal.
    bar: ProgressBar,
}

impl<'a> RunDisplay<'a> {
    pub fn new(template: &'a CommandTemplate, arguments: &RunArguments) -> Self {
        let layout = match arguments.locate {
            true => "{spinner} {elapsed:>3} locating: {wide_msg}",
            false => "{spinner} {elapsed:>3} {bar:24} {pos}/{len} {wide_msg}",
        };
        let style = ProgressStyle::with_template(layout).expect("the template is valid");
        let bar = ProgressBar::new(1)
            .with_style(style.progress_chars("━╸ "))
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(REFRESH_INTERVAL);
        }
        Self {
            template,
            format: arguments.format,
            is_locating: arguments.locate,
            has_printed_output: false,
            bar,
        }
    }

    pub fn update_progress(&self, mut counts: ResultCounts) {
        let finished_count = counts.passed + counts.failed + counts.skipped + counts.flaky;
        self.bar.update(|state| {
            state.set_len((finished_count + std::mem::take(&mut counts.not_run)) as u64);
            state.set_pos(finished_count as u64);
        });
        self.bar.set_message(counts.to_string());
    }

    pub fn clear_progress(&self) {
        self.bar.finish_and_clear();
    }

    /// Prints a failing or flaky test. While locating, most failures repeat one cause, so only the
    /// first is printed in full.
    pub fn print_record(&mut self, record: &TestRecord) -> Result<()> {
        if !matches!(record.result, TestResult::Fail | TestResult::Flaky) {
            return Ok(());
        }
        let mut text = format!("{record}\n");
        if record.find_failure().is_some() && !(self.is_locating && self.has_printed_output) {
            let command = self.template.build_invocation(&record.test)?.format_arguments();
            text += &format!("  $ {command}\n{}", format_output(record));
            self.has_printed_output = true;
        }
        self.bar.suspend(|| match self.format {
            FindingsFormat::Text => output::print_text(&text),
            FindingsFormat::Json => {
                console::print_status(text.trim_end());
                Ok(())
            }
        })
    }

    /// Prints each cause and unexplained failure, with a command that reproduces it and its output.
    pub fn print_causes(&self, report: &LocateReport, run: &TestRun) -> Result<()> {
        let format_reproduction = |test: &Test| -> Result<String> {
            let command = self.template.build_invocation(test)?.format_shell_command();
            let record = run.iter_records().find(|record| record.test == *test);
            Ok(format!(
                "  reproduce it with: {command}\n{}",
                record.map(format_output).unwrap_or_default()
            ))
        };
        for cause in &report.causes {
            let reproduction = format_reproduction(&cause.failing_test)?;
            output::print_text(&format!("\n{}{reproduction}", LocateReport::format_cause(cause)))?;
        }
        for test in &report.unexplained {
            output::print_text(&format!("\nunexplained failure\n{}", format_reproduction(test)?))?;
        }
        Ok(())
    }
}

/// Returns the output of the first failure of `record`, indented.
fn format_output(record: &TestRecord) -> String {
    let lines = record.find_failure().into_iter().flat_map(|failure| failure.output.lines());
    lines.map(|line| format!("  | {line}").trim_end().to_owned() + "\n").collect()
}
