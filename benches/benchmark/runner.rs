//! Runs ucit on a case, and rejects the measurement if the suite or its entity count is wrong.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::Deserialize;
use tempfile::TempDir;

use crate::arguments::BenchmarkArguments;
use crate::case::{BenchmarkCase, Measurement};
use crate::process::{self, ProcessResult};
use crate::records::{self, CsvRecord};
use crate::report::SectionReport;

const ARRAY_VERIFY_TIMEOUT: Duration = Duration::from_secs(20);

/// The number of rounds in `measure_interleaved`.
const ROUND_COUNT: usize = 3;

pub struct BenchmarkRunner {
    pub report: SectionReport,
    pub failures: Vec<String>,
    pub uses_peers: bool,
    data_directory: Option<PathBuf>,
    pub executable: PathBuf,
    temp_directory: TempDir,
    name_filter: String,
    time_limit_divisor: u32,
    /// The verification results, keyed by model arguments and suite hash, so that identical suites
    /// are verified once.
    verify_cache: HashMap<(Vec<String>, u64), Option<VerifyOutput>>,
}

/// The JSON output of a successful `ucit verify`.
#[derive(Clone, Copy, Deserialize)]
pub struct VerifyOutput {
    #[serde(rename = "tests")]
    pub test_count: u64,
    entities: VerifiedEntityCounts,
}

#[derive(Clone, Copy, Deserialize)]
struct VerifiedEntityCounts {
    testable: u64,
}

impl BenchmarkRunner {
    pub fn new(arguments: &BenchmarkArguments, data_directory: Option<PathBuf>) -> Result<Self> {
        let executable = arguments.binary.as_deref().unwrap_or(env!("CARGO_BIN_EXE_ucit").as_ref());
        Ok(Self {
            report: SectionReport::default(),
            failures: Vec::new(),
            uses_peers: !arguments.no_peers,
            data_directory,
            executable: executable
                .canonicalize()
                .with_context(|| format!("cannot find executable {}", executable.display()))?,
            temp_directory: tempfile::tempdir()?,
            name_filter: arguments.only.clone().unwrap_or_default(),
            time_limit_divisor: arguments.shorten.get(),
            verify_cache: HashMap::new(),
        })
    }

    pub fn resolve_data_path(&self, relative_path: &str) -> PathBuf {
        self.data_directory.as_ref().expect("the section sets `needs_data`").join(relative_path)
    }

    /// Returns the name and path of each entry of `relative_path` in the data directory, sorted.
    pub fn list_data_files(&self, relative_path: &str) -> Result<Vec<(String, PathBuf)>> {
        let entries: Vec<_> = fs::read_dir(self.resolve_data_path(relative_path))?.try_collect()?;
        let files =
            entries.iter().map(|entry| (entry.file_name().to_string_lossy().into(), entry.path()));
        Ok(files.sorted().collect())
    }

    pub fn read_records(&self, name: &str) -> Result<Vec<CsvRecord>> {
        records::read_records(&self.resolve_data_path(&format!("records/{name}.csv")))
    }

    /// Returns the recorded runs in which one of `tools` produced a suite.
    pub fn read_peer_records(&self, tools: &[&str]) -> Result<Vec<CsvRecord>> {
        let mut records = self.read_records("peers_measured")?;
        records.retain(|record| tools.contains(&&*record["tool"]) && !record["rows"].is_empty());
        Ok(records)
    }

    pub fn temp_directory(&self) -> &Path {
        self.temp_directory.path()
    }

    /// Returns the file that receives the standard output of a measured ucit run.
    pub fn get_output_path(&self) -> PathBuf {
        self.temp_directory().join("output.csv")
    }

    /// Writes `text` to the temporary file `name`. Clears `verify_cache`, since `name` may be a model.
    pub fn write_file(&mut self, name: &str, text: &str) -> Result<PathBuf> {
        self.verify_cache.clear();
        let path = self.temp_directory().join(name);
        fs::write(&path, text)?;
        Ok(path)
    }

    pub fn is_selected(&self, case_name: &str) -> bool {
        case_name.contains(&self.name_filter)
    }

    /// Returns the `construct` command line with a time limit of `seconds`, divided by `--shorten`.
    pub fn format_time_limited_command(&self, seconds: u64) -> String {
        let limit = Duration::from_millis(seconds * 1000 / u64::from(self.time_limit_divisor));
        let limit = humantime::format_duration(limit).to_string().replace(' ', "");
        format!("construct --time-limit {limit}")
    }

    /// Returns a command for `executable` that runs in the temporary directory.
    pub fn build_command(&self, executable: &Path) -> Command {
        let mut command = Command::new(executable);
        command.current_dir(self.temp_directory()).env_remove("UCIT_PATH");
        command
    }

    /// Measures `command_line` on `case`. On an error, records it and returns `Measurement::FAILED`.
    pub fn measure_case(&mut self, command_line: &str, case: &BenchmarkCase) -> Measurement {
        let is_construct = command_line.starts_with("construct");
        let is_count = command_line.starts_with("enumerate") && command_line.contains("--count");
        let result = if (is_construct || is_count) && case.expected_entity_count == Some(0) {
            self.measure_unsatisfiable(command_line, case)
        } else if is_construct {
            self.measure_construct(command_line, case)
        } else if is_count {
            self.measure_count(command_line, case)
        } else {
            let result = self.run_ucit(command_line, case, 0);
            result.map(|result| Measurement::from_process(&result, "exit status"))
        };
        result.unwrap_or_else(|error| {
            self.record_failure(&format!("{}: {command_line}", case.name), &error)
        })
    }

    /// Returns the fastest measurement of each of `command_lines`. Short runs are repeated in
    /// interleaved rounds, so that a temporary system load affects all of them equally.
    pub fn measure_interleaved<const N: usize>(
        &mut self,
        command_lines: [&str; N],
        case: &BenchmarkCase,
    ) -> [Measurement; N] {
        let mut fastest = command_lines.map(|command_line| self.measure_case(command_line, case));
        for _ in 1..ROUND_COUNT {
            if !fastest.iter().all(|run| run.seconds < process::REPEAT_BUDGET_SECONDS) {
                break;
            }
            for (fastest, command_line) in fastest.iter_mut().zip(command_lines) {
                let measurement = self.measure_case(command_line, case);
                if measurement.seconds < fastest.seconds || measurement.seconds.is_nan() {
                    *fastest = measurement;
                }
            }
        }
        fastest
    }

    /// Prints `error`, makes the benchmark exit with a failure status, and returns `FAILED`.
    pub fn record_failure(&mut self, run_name: &str, error: &anyhow::Error) -> Measurement {
        eprintln!("FAILED {run_name}: {error:#}");
        self.failures.push(run_name.to_owned());
        Measurement::FAILED
    }

    /// Runs `ucit verify` on `suite_path`. Returns `None` if it times out and `case.is_array`.
    pub fn verify_suite(
        &mut self,
        case: &BenchmarkCase,
        suite_path: &Path,
    ) -> Result<Option<VerifyOutput>> {
        let key = (case.model_arguments.clone(), hash_file(suite_path)?);
        if let Some(&output) = self.verify_cache.get(&key) {
            return Ok(output);
        }
        let json_path = self.temp_directory().join("verify.json");
        let mut command = self.build_command(&self.executable);
        command.arg("verify").args(&case.model_arguments).arg(suite_path);
        let timeout = if case.is_array { ARRAY_VERIFY_TIMEOUT } else { case.timeout };
        let result = process::run_once(command.args(["--format", "json"]), &json_path, timeout)?;
        let output = if result.is_timed_out && case.is_array {
            None
        } else {
            result.require_status(0).context("`ucit verify` failed")?;
            Some(serde_json::from_str(&fs::read_to_string(json_path)?)?)
        };
        self.verify_cache.insert(key, output);
        Ok(output)
    }

    /// Runs `command_line` with the model arguments of `case` inserted after the subcommand.
    fn run_ucit(
        &self,
        command_line: &str,
        case: &BenchmarkCase,
        expected_status: i32,
    ) -> Result<ProcessResult> {
        let mut arguments = command_line.split_whitespace();
        let mut command = self.build_command(&self.executable);
        command.args(arguments.next()).args(&case.model_arguments).args(arguments);
        process::run_repeatedly(&mut command, &self.get_output_path(), case.timeout)?
            .require_status(expected_status)
    }

    fn measure_construct(
        &mut self,
        command_line: &str,
        case: &BenchmarkCase,
    ) -> Result<Measurement> {
        let result = self.run_ucit(&format!("{command_line} --timings"), case, 0)?;
        let mut measurement = parse_construct_summary(&result)
            .with_context(|| format!("cannot parse the summary in: {}", result.stderr))?;
        check_entity_count(case, measurement.entity_count)?;
        if let Some(output) = self.verify_suite(case, &self.get_output_path())? {
            let verified = (output.test_count as f64, output.entities.testable as f64);
            let reported = (measurement.test_count, measurement.entity_count);
            ensure!(
                verified == reported,
                "(tests, entities) is {reported:?} from `construct` but {verified:?} from `verify`"
            );
            measurement.checked_by = "verify";
        }
        Ok(measurement)
    }

    fn measure_unsatisfiable(
        &self,
        command_line: &str,
        case: &BenchmarkCase,
    ) -> Result<Measurement> {
        let result = self.run_ucit(command_line, case, 2)?;
        ensure!(
            result.stderr.contains("the model has no test:"),
            "expected an unsatisfiable-model error, got: {}",
            result.stderr
        );
        let measurement = Measurement::from_process(&result, "record (unsatisfiable)");
        Ok(Measurement { test_count: 0.0, entity_count: 0.0, ..measurement })
    }

    fn measure_count(&self, command_line: &str, case: &BenchmarkCase) -> Result<Measurement> {
        let result = self.run_ucit(command_line, case, 0)?;
        let entity_count = fs::read_to_string(self.get_output_path())?.trim().parse()?;
        check_entity_count(case, entity_count)?;
        let checked_by =
            if case.expected_entity_count.is_some() { "record" } else { "exit status" };
        Ok(Measurement { entity_count, ..Measurement::from_process(&result, checked_by) })
    }
}

fn check_entity_count(case: &BenchmarkCase, actual: f64) -> Result<()> {
    match case.expected_entity_count {
        Some(expected) if expected as f64 != actual => {
            bail!("expected {expected} testable entities, got {actual}")
        }
        _ => Ok(()),
    }
}

/// Parses the standard error of `construct --timings`.
fn parse_construct_summary(result: &ProcessResult) -> Option<Measurement> {
    let find_word_after = |text: &str, prefix: &str| {
        Some(text.split_once(prefix)?.1.split_whitespace().next()?.to_owned())
    };
    let find_number_after = |text, prefix| find_word_after(text, prefix)?.parse::<f64>().ok();
    let (size_line, test_count) = result
        .stderr
        .lines()
        .find_map(|line| Some((line, line.split_once(" test")?.0.parse::<f64>().ok()?)))?;
    let coverage_line = result.stderr.lines().rfind(|line| line.contains(" covered ("))?;
    let timings_line = result.stderr.lines().find(|line| line.starts_with("timings:"))?;
    Some(Measurement {
        test_count,
        lower_bound: find_number_after(size_line, "at least ").unwrap_or(test_count),
        entity_count: find_number_after(coverage_line, " of ")?,
        load_seconds: find_number_after(timings_line, "load ")?,
        engine: find_word_after(timings_line, "engine ")?,
        ..Measurement::from_process(result, "built-in check")
    })
}

/// Hashes `path` in chunks, because a child's reported peak memory is at least this process's.
fn hash_file(path: &Path) -> Result<u64> {
    let (mut reader, mut hasher) = (BufReader::new(File::open(path)?), DefaultHasher::new());
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.write(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hasher.finish())
}
