//! Measures the peer tools found on `PATH`, and verifies their suites.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::case::{ArrayShape, BenchmarkCase, Measurement};
use crate::process;
use crate::runner::BenchmarkRunner;

pub const PEER_TIMEOUT: Duration = Duration::from_secs(60);

/// The file in the temporary directory to which a peer writes its suite.
const SUITE_FILE: &str = "peer.txt";
const STDOUT_FILE: &str = "peer.writer";

/// The format of a peer's output.
#[derive(Clone, Copy)]
enum PeerOutputFormat<'a> {
    Table,
    /// Rows of 0 and 1, without a header. The field is the CSV header to prepend.
    Bits(&'a str),
    /// A single line of JSON, with a list of objects under the key `tests`.
    Json,
}

/// Each `measure_*` method returns `Measurement::FAILED` if the peer is missing, fails or times out.
impl BenchmarkRunner {
    pub fn measure_libreca(
        &mut self,
        case: &BenchmarkCase,
        [value_count, column_count, strength]: ArrayShape,
    ) -> Result<Measurement> {
        self.write_file("peer.cocoa", &format_parameters(value_count, column_count, ";"))?;
        let line = format!("peer.cocoa -s {strength} -n -o {SUITE_FILE}");
        self.measure_peer("libreca-s", line.split(' '), case, SUITE_FILE, PeerOutputFormat::Table)
    }

    pub fn measure_pict(
        &mut self,
        case: &BenchmarkCase,
        [value_count, column_count, strength]: ArrayShape,
    ) -> Result<Measurement> {
        self.write_file("peer.pict", &format_parameters(value_count, column_count, ""))?;
        self.measure_peer(
            "pict",
            ["peer.pict", &format!("/o:{strength}")],
            case,
            STDOUT_FILE,
            PeerOutputFormat::Table,
        )
    }

    pub fn measure_coverwise(
        &mut self,
        case: &BenchmarkCase,
        [value_count, column_count, strength]: ArrayShape,
    ) -> Result<Measurement> {
        let domain = (0..value_count).map(|value| value.to_string()).collect_vec();
        let parameters =
            (0..column_count).map(|index| json!({"name": format!("p{index}"), "values": domain}));
        let model = json!({"parameters": Value::from_iter(parameters), "strength": strength});
        self.write_file("peer.json", &model.to_string())?;
        self.measure_peer(
            "coverwise",
            ["generate", "peer.json"],
            case,
            STDOUT_FILE,
            PeerOutputFormat::Json,
        )
    }

    pub fn measure_scalar_fipog(
        &mut self,
        case: &BenchmarkCase,
        shape: ArrayShape,
    ) -> Result<Measurement> {
        let line = format!("--baseline {}", shape.iter().format(" "));
        self.measure_executable(
            &std::env::current_exe()?,
            line.split(' '),
            case,
            STDOUT_FILE,
            PeerOutputFormat::Table,
        )
    }

    /// Returns the CSV header of ucit's last suite.
    pub fn read_output_header(&self) -> Result<String> {
        let header = BufReader::new(File::open(self.get_output_path())?).lines().next();
        Ok(header.context("the output of `ucit construct` is empty")??)
    }

    /// Measures SamplingCA on `case`. `header` is the CSV header for the variables of the DIMACS
    /// file of `case`.
    pub fn measure_sampling_ca(
        &mut self,
        case: &BenchmarkCase,
        header: &str,
    ) -> Result<Measurement> {
        let line = format!(
            "-seed 1 -use_formula_simplification 0 -output_testcase_path {SUITE_FILE} -input_cnf_path"
        );
        let arguments = line.split(' ').chain(case.model_arguments.last().map(String::as_str));
        self.measure_peer("SamplingCA", arguments, case, SUITE_FILE, PeerOutputFormat::Bits(header))
    }

    /// Minimizes the suite that the preceding `measure_sampling_ca` call wrote for `case`.
    pub fn measure_campactor(&mut self, case: &BenchmarkCase, header: &str) -> Result<Measurement> {
        let line = format!("--seed 1 --nosimplcnf --init_PCA_path {SUITE_FILE} -o compact.txt -i");
        let arguments = line.split(' ').chain(case.model_arguments.last().map(String::as_str));
        self.measure_peer(
            "CAmpactor",
            arguments,
            case,
            "compact.txt",
            PeerOutputFormat::Bits(header),
        )
    }

    fn measure_peer<'a>(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = &'a str>,
        case: &BenchmarkCase,
        suite: &str,
        layout: PeerOutputFormat,
    ) -> Result<Measurement> {
        match self.find_executable(name) {
            Some(program) => self.measure_executable(&program, arguments, case, suite, layout),
            None => Ok(Measurement::FAILED),
        }
    }

    fn measure_executable<'a>(
        &mut self,
        program: &Path,
        arguments: impl IntoIterator<Item = &'a str>,
        case: &BenchmarkCase,
        suite: &str,
        layout: PeerOutputFormat,
    ) -> Result<Measurement> {
        let mut command = self.build_command(program);
        let run = process::run_repeatedly(
            command.args(arguments),
            &self.temp_directory().join(STDOUT_FILE),
            PEER_TIMEOUT,
        )?;
        let measurement = run.require_status(0).and_then(|run| {
            let suite = self.convert_suite(suite, layout)?;
            let output = self.verify_suite(case, &suite)?.context("`ucit verify` timed writer")?;
            Ok(Measurement {
                test_count: output.test_count as f64,
                ..Measurement::from_process(&run, "verify")
            })
        });
        Ok(measurement.unwrap_or_else(|error| {
            eprintln!(
                "{} produced no verified suite for {}: {error:#}",
                program.display(),
                case.name
            );
            Measurement::FAILED
        }))
    }

    fn find_executable(&self, name: &str) -> Option<PathBuf> {
        let search_path = std::env::var_os("PATH").filter(|_| self.uses_peers)?;
        let mut paths = std::env::split_paths(&search_path).map(|directory| directory.join(name));
        fs::canonicalize(paths.find(|path| path.is_file())?).ok()
    }

    /// Converts the temporary file `suite` from `layout` to a format that `ucit verify` reads.
    fn convert_suite(&self, suite: &str, layout: PeerOutputFormat) -> Result<PathBuf> {
        let path = self.temp_directory().join("peer.csv");
        let mut writer = BufWriter::new(File::create(&path)?);
        if let PeerOutputFormat::Bits(header) = layout {
            writeln!(writer, "{header}")?;
        }
        for line in BufReader::new(File::open(self.temp_directory().join(suite))?).lines() {
            let line = line?;
            match layout {
                PeerOutputFormat::Table if line.starts_with('#') => {}
                PeerOutputFormat::Table => writeln!(writer, "{}", line.replace('\t', ","))?,
                PeerOutputFormat::Bits(_) => {
                    writeln!(
                        writer,
                        "{}",
                        line.split_whitespace().map(|bit| bit == "1").format(",")
                    )?;
                }
                PeerOutputFormat::Json => {
                    writeln!(writer, "{}", serde_json::from_str::<Value>(&line)?["tests"])?
                }
            }
        }
        writer.flush()?;
        Ok(path)
    }
}

fn format_parameters(value_count: u64, column_count: u64, terminator: &str) -> String {
    (0..column_count)
        .map(|column| format!("p{column}: {}{terminator}\n", (0..value_count).format(", ")))
        .collect()
}
