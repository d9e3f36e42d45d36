//! Compares the time to construct an initial suite with that of other tools on the same machine.

use anyhow::Result;
use itertools::Itertools;

use crate::case::{ArrayShape, BenchmarkCase, Measurement, parse_number, parse_shape};
use crate::catalog::ModelCatalog;
use crate::comparison::{ComparedValue, summarize_sizes, summarize_times};
use crate::formatting::{format_count, format_ratio, format_seconds};
use crate::peers::PEER_TIMEOUT;
use crate::records::CsvRecord;
use crate::runner::BenchmarkRunner;
use crate::section::{BenchmarkSection, CONSTRUCT_FAST};

pub const LIBRECA: BenchmarkSection = BenchmarkSection {
    name: "libreca",
    title: "Speed against LibreCA",
    needs_data: true,
    run: compare_with_libreca,
};
pub const PEERS: BenchmarkSection = BenchmarkSection {
    name: "peers",
    title: "Speed against PICT, coverwise, SamplingCA and CAmpactor",
    needs_data: true,
    run: compare_with_peers,
};
pub const BASELINE: BenchmarkSection = BenchmarkSection {
    name: "baseline",
    title: "Speed against scalar FIPOG, for machines without peer tools",
    needs_data: false,
    run: compare_with_baseline,
};

const SINGLE_THREAD_MFIPOG: &str = "construct --fast --engine mfipog --threads 1";

/// The minimum LibreCA run time that is not dominated by process startup.
const LONG_RUN_SECONDS: f64 = 0.1;

type PeerFunction = fn(&mut BenchmarkRunner, &BenchmarkCase, ArrayShape) -> Result<Measurement>;

/// The measurements of ucit and of a peer tool on one case.
struct PairedRun {
    case_name: String,
    ucit: Measurement,
    peer: Measurement,
}

impl PairedRun {
    fn new(case: &BenchmarkCase, ucit: Measurement, peer: Measurement) -> Self {
        Self { case_name: case.name.clone(), ucit, peer }
    }

    fn compare_times(&self) -> ComparedValue {
        ComparedValue::new(&self.case_name, self.ucit.seconds, self.peer.seconds)
    }

    fn compare_sizes(&self) -> ComparedValue {
        ComparedValue::new(&self.case_name, self.ucit.test_count, self.peer.test_count)
    }
}

fn compare_with_libreca(runner: &mut BenchmarkRunner) -> Result<()> {
    let mut records = runner.read_records("cagen_table1")?;
    records.retain(|record| parse_number(record, "st_time_ms") / 1e3 < PEER_TIMEOUT.as_secs_f64());
    let shapes = records.iter().map(parse_shape).chain(read_peer_shapes(runner, "libreca-s")?);
    let (mut mfipog_runs, mut auto_runs) = (Vec::new(), Vec::new());
    for shape in shapes.unique() {
        let case = BenchmarkCase::from_shape(shape);
        if runner.is_selected(&case.name) {
            eprintln!("measuring {}", case.name);
            let libreca = runner.measure_libreca(&case, shape)?;
            let [mfipog, auto] =
                runner.measure_interleaved([SINGLE_THREAD_MFIPOG, CONSTRUCT_FAST], &case);
            mfipog_runs.push(PairedRun::new(&case, mfipog, libreca.clone()));
            auto_runs.push(PairedRun::new(&case, auto, libreca));
        }
    }
    for (command_line, runs) in [(SINGLE_THREAD_MFIPOG, mfipog_runs), (CONSTRUCT_FAST, auto_runs)] {
        report_runs(runner, command_line, "LibreCA", &runs);
        let long_runs = runs.iter().filter(|run| run.peer.seconds >= LONG_RUN_SECONDS);
        let label = format!("The same, where LibreCA takes at least {LONG_RUN_SECONDS} s");
        runner
            .report
            .add_summary(&label, &summarize_times(long_runs.map(PairedRun::compare_times)));
    }
    Ok(())
}

fn compare_with_peers(runner: &mut BenchmarkRunner) -> Result<()> {
    let peers: [(&str, PeerFunction); 2] = [
        ("PICT", BenchmarkRunner::measure_pict),
        ("coverwise", BenchmarkRunner::measure_coverwise),
    ];
    for (name, measure_peer) in peers {
        let shapes = read_peer_shapes(runner, &name.to_lowercase())?;
        compare_on_arrays(runner, CONSTRUCT_FAST, &shapes, name, measure_peer)?;
    }
    let catalog = ModelCatalog::from_runner(runner)?;
    let campactor_records = runner.read_peer_records(&["campactor"])?;
    let (mut sampling_runs, mut campactor_runs) = (Vec::new(), Vec::new());
    for record in runner.read_peer_records(&["samplingca"])? {
        let case = catalog.find_case(&record["instance"], &record["t"])?;
        if !runner.is_selected(&case.name) {
            continue;
        }
        let ucit = runner.measure_case(CONSTRUCT_FAST, &case);
        let header = runner.read_output_header()?;
        let sampling = runner.measure_sampling_ca(&case, &header)?;
        let is_completed =
            |other: &CsvRecord| other["instance"] == record["instance"] && other["status"] == "ok";
        if sampling.test_count.is_finite() && campactor_records.iter().any(is_completed) {
            let mut campactor = runner.measure_campactor(&case, &header)?;
            campactor.seconds += sampling.seconds;
            campactor_runs.push(PairedRun::new(&case, ucit.clone(), campactor));
        }
        sampling_runs.push(PairedRun::new(&case, ucit, sampling));
    }
    report_runs(runner, CONSTRUCT_FAST, "SamplingCA", &sampling_runs);
    report_runs(runner, CONSTRUCT_FAST, "SamplingCA followed by CAmpactor", &campactor_runs);
    Ok(())
}

fn compare_with_baseline(runner: &mut BenchmarkRunner) -> Result<()> {
    const SHAPES: [ArrayShape; 6] =
        [[2, 50, 4], [5, 20, 4], [10, 30, 3], [2, 300, 3], [4, 150, 3], [6, 2000, 2]];
    let measure_peer = BenchmarkRunner::measure_scalar_fipog;
    compare_on_arrays(runner, SINGLE_THREAD_MFIPOG, &SHAPES, "scalar FIPOG", measure_peer)
}

fn compare_on_arrays(
    runner: &mut BenchmarkRunner,
    command_line: &str,
    shapes: &[ArrayShape],
    peer_name: &str,
    measure_peer: PeerFunction,
) -> Result<()> {
    let mut runs = Vec::new();
    for &shape in shapes {
        let case = BenchmarkCase::from_shape(shape);
        if runner.is_selected(&case.name) {
            let ucit = runner.measure_case(command_line, &case);
            runs.push(PairedRun::new(&case, ucit, measure_peer(runner, &case, shape)?));
        }
    }
    report_runs(runner, command_line, peer_name, &runs);
    Ok(())
}

/// Adds a table of `runs`, and summaries of their times and sizes.
fn report_runs(
    runner: &mut BenchmarkRunner,
    command_line: &str,
    peer_name: &str,
    runs: &[PairedRun],
) {
    let (title, report) = (format!("`{command_line}` against {peer_name}"), &mut runner.report);
    report.start_table(&title);
    for PairedRun { case_name, ucit, peer } in runs {
        report.add_row(vec![
            ("Case", case_name.clone()),
            ("Tests", format_count(ucit.test_count)),
            ("Time", format_seconds(ucit.seconds)),
            ("Peer tests", format_count(peer.test_count)),
            ("Peer time", format_seconds(peer.seconds)),
            ("Speedup", format_ratio(peer.seconds / ucit.seconds)),
            ("Engine", ucit.engine.clone()),
            ("Checked by", ucit.checked_by.to_owned()),
        ]);
    }
    let sizes = summarize_sizes(runs.iter().map(PairedRun::compare_sizes));
    report.add_summary(&format!("{title}, size"), &sizes);
    let times = summarize_times(runs.iter().map(PairedRun::compare_times));
    report.add_summary(&format!("{title}, time"), &times);
}

/// Returns the shapes of the arrays for which a run of `tool` is recorded to produce a suite.
fn read_peer_shapes(runner: &BenchmarkRunner, tool: &str) -> Result<Vec<ArrayShape>> {
    let parse_instance = |record: &CsvRecord| {
        let (value_count, column_count) = record["instance"].split_once('^')?;
        Some([value_count.parse().ok()?, column_count.parse().ok()?, record["t"].parse().ok()?])
    };
    Ok(runner.read_peer_records(&[tool])?.iter().filter_map(parse_instance).collect())
}
