//! Measures how time and memory grow with a tenfold input, for each command, format and directive.

use std::fs;

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::case::{BenchmarkCase, Measurement};
use crate::formatting::{format_count, format_megabytes, format_ratio, format_seconds};
use crate::generators::{GraphTopology, RandomGraph, RandomSystem, SEED, format_lines};
use crate::process;
use crate::runner::BenchmarkRunner;
use crate::section::{BenchmarkSection, CONSTRUCT, CONSTRUCT_FAST, COUNT_ENTITIES};

pub const SCALING: BenchmarkSection = BenchmarkSection {
    name: "scaling",
    title: "Growth of time and memory with a tenfold input",
    needs_data: false,
    run: measure_scaling,
};

const SCALE_FACTOR: u32 = 10;
/// The option or state count of the small input, by default and for jobs with superlinear output.
const BASE_SIZE: u32 = 20;
const REDUCED_BASE_SIZE: u32 = 6;
const TIMEOUT_SECONDS: u64 = 30;

/// A pseudo command line that selects construction through the Rust API.
const API: &str = "Rust API";

/// A file name, and a function from input size to file contents.
type InputFile = (&'static str, Box<dyn Fn(u32) -> String>);

/// The first of `files` is the model. If `files` is empty, the model is given by `--levels`.
struct ScalingJob {
    name: String,
    command_line: String,
    size: u32,
    files: Vec<InputFile>,
}

fn measure_scaling(runner: &mut BenchmarkRunner) -> Result<()> {
    let (mut job_count, mut superlinear_jobs) = (0, Vec::new());
    for (title, jobs) in [
        ("Commands", list_command_jobs()),
        ("Formats", list_format_jobs()),
        ("Directives", list_directive_jobs()),
    ] {
        runner.report.start_table(title);
        for job in jobs {
            if runner.is_selected(&job.name) {
                job_count += 1;
                if !measure_growth(runner, &job)? {
                    superlinear_jobs.push(job.name);
                }
            }
        }
    }
    let summary = format!("{} of {job_count} {superlinear_jobs:?}", superlinear_jobs.len());
    runner
        .report
        .add_summary("Jobs that fail, or whose cost grows faster than their size", &summary);
    Ok(())
}

fn list_command_jobs() -> Vec<ScalingJob> {
    let commands = [
        CONSTRUCT_FAST,
        CONSTRUCT,
        "construct --fast --engine greedy",
        "construct --fast --engine mfipog",
        "construct --fast --index 2",
        "construct --fast --dont-care",
        "construct --fast --max-tests 1000",
        "construct --fast --extend half.csv",
        "enumerate",
        COUNT_ENTITIES,
        "enumerate --untestable",
        "verify suite.csv",
        "report suite.csv",
        "explain",
        "explain o0=v0,o1=v0",
        "expand",
        API,
    ];
    let mut jobs = commands
        .map(|command_line| ScalingJob::from_command(command_line, BASE_SIZE))
        .into_iter()
        .collect_vec();
    jobs.push(ScalingJob::from_command("construct --fast --engine asp", REDUCED_BASE_SIZE / 2));
    let command_line = "construct --fast --engine cphf";
    jobs.push(ScalingJob {
        name: format!("`{command_line}`, `--levels`"),
        files: vec![],
        ..ScalingJob::from_command(command_line, BASE_SIZE)
    });
    jobs
}

fn list_format_jobs() -> Vec<ScalingJob> {
    let inputs = [
        ("PICT", vec![define_system_file("model.pict", RandomSystem::to_pict)]),
        ("ACTS", vec![define_system_file("model.acts", RandomSystem::to_acts)]),
        ("CTWedge", vec![define_system_file("model.ctw", RandomSystem::to_ctwedge)]),
        ("DIMACS", vec![define_system_file("model.cnf", RandomSystem::to_dimacs)]),
        (
            "CASA",
            vec![
                define_system_file("casa.model", |system| system.to_casa().0),
                define_system_file("casa.constraints", |system| system.to_casa().1),
            ],
        ),
        ("DOT", vec![define_graph_file("model.dot", GraphTopology::Cyclic, RandomGraph::to_dot)]),
        (
            "GraphWalker",
            vec![define_graph_file(
                "model.json",
                GraphTopology::Cyclic,
                RandomGraph::to_graphwalker,
            )],
        ),
    ];
    let inputs = inputs
        .map(|(format, files)| ScalingJob::from_model(format!("from {format}"), BASE_SIZE, files));
    let outputs =
        ["table", "csv", "tsv", "json", "markdown", "github", "yaml"].map(|format| ScalingJob {
            name: format!("to {format}"),
            ..ScalingJob::from_command(&format!("{CONSTRUCT_FAST} --format {format}"), BASE_SIZE)
        });
    inputs.into_iter().chain(outputs).collect()
}

fn list_directive_jobs() -> Vec<ScalingJob> {
    const MODEL: &str = "model.ucit";
    let define_constant_file =
        |text: String| -> InputFile { (MODEL, Box::new(move |_| text.clone())) };
    let mut jobs = Vec::new();
    let mut add_job = |name: &str, size, files| {
        jobs.push(ScalingJob::from_model(format!("`{name}`"), size, files))
    };

    let format_tuple = |[a, x, b, y]: [String; 4]| {
        format!("## minimal_forbidden_tuple $<tuple: {{{a}: {x}, {b}: {y}}}>$ ##")
    };
    let format_constraint =
        |[a, x, b, y]: [String; 4]| format!("## constraint $<'{a} = {x} -> {b} != {y}'>$ ##");
    add_job(
        "options, constraint",
        BASE_SIZE,
        vec![define_system_file(MODEL, move |source| source.to_directives(format_constraint))],
    );
    add_job(
        "minimal_forbidden_tuple",
        BASE_SIZE,
        vec![define_system_file(MODEL, move |source| source.to_directives(format_tuple))],
    );
    add_job(
        "t_tuple, t: 3",
        REDUCED_BASE_SIZE,
        vec![define_system_file(MODEL, |source| source.to_asp() + "## t_tuple $<t: 3>$ ##")],
    );
    add_job(
        "test, test_tuple",
        REDUCED_BASE_SIZE,
        vec![define_system_file(MODEL, |source| {
            source.to_asp_with_test_cases() + "## test_tuple ##"
        })],
    );
    add_job(
        "bool_var, bool_expr",
        BASE_SIZE,
        vec![define_system_file(MODEL, RandomSystem::to_bool_expressions)],
    );
    for kind in ["decision", "condition", "mcdc"] {
        let text = format!(
            "## decision_system $<file: 'decisions.json'>$ ##\n## decision_coverage $<kind: {kind}>$ ##"
        );
        let files = vec![
            define_constant_file(text),
            define_system_file("decisions.json", RandomSystem::to_decision_system),
        ];
        add_job(&format!("decision_system, decision_coverage, kind: {kind}"), BASE_SIZE, files);
    }
    let text = "## preprocessor $<file: 'source.c'>$ ##\n## decision_coverage ##";
    add_job(
        "preprocessor",
        BASE_SIZE,
        vec![
            define_constant_file(text.into()),
            define_system_file("source.c", RandomSystem::to_c_conditionals),
        ],
    );

    let text = "## load $<file: 'graph.dot'>$ ##\n## states ##";
    add_job(
        "load, states",
        BASE_SIZE,
        vec![
            define_constant_file(text.into()),
            define_graph_file("graph.dot", GraphTopology::Cyclic, RandomGraph::to_dot),
        ],
    );
    add_job(
        "graph, edges",
        BASE_SIZE,
        vec![define_graph_file(MODEL, GraphTopology::Cyclic, |source| {
            source.to_directive() + "## edges ##"
        })],
    );
    let format_guarded_model = |source: &RandomGraph| {
        source.to_asp() + &source.format_inputs() + &source.format_guards() + "## edges $<t: 1>$ ##"
    };
    add_job(
        "inputs, guard",
        BASE_SIZE,
        vec![define_graph_file(MODEL, GraphTopology::Cyclic, format_guarded_model)],
    );
    let format_bounded_model = |source: &RandomGraph| {
        source.to_asp() + "## walks $<max_visits: 2>$ ##\n## edges $<t: 1>$ ##"
    };
    add_job(
        "walks",
        BASE_SIZE,
        vec![define_graph_file(MODEL, GraphTopology::Cyclic, format_bounded_model)],
    );
    let mut add_criterion = |name: String, size, facts: fn(&RandomGraph) -> String| {
        let call = format!("## graphs.{name} ##");
        add_job(
            &name,
            size,
            vec![define_graph_file(MODEL, GraphTopology::Acyclic, move |source| {
                source.to_asp() + &facts(source) + &call
            })],
        );
    };
    for order in ["any", "consecutive", "nonconsecutive"] {
        add_criterion(format!("graphs.{order}_order"), BASE_SIZE, |_| String::new());
        add_criterion(format!("graph_theory.{order}_order"), BASE_SIZE, |_| String::new());
        add_criterion(
            format!("graphs.{order}_order_t1_tuple_t2"),
            REDUCED_BASE_SIZE,
            RandomGraph::format_inputs,
        );
        add_criterion(
            format!("graph_theory.path_aware_{order}_order"),
            REDUCED_BASE_SIZE,
            RandomGraph::format_inputs,
        );
    }
    for name in [
        "graphs.def_use_pair_def",
        "graphs.single_path_def_clear_path_def",
        "graphs.multi_path_def_clear_path_def",
        "graph_theory.def_use_pairs",
    ] {
        add_criterion(name.to_owned(), BASE_SIZE, |graph| graph.generate_data_flow(10, 5, SEED));
    }
    jobs
}

impl ScalingJob {
    fn from_command(command_line: &str, size: u32) -> Self {
        let name =
            if command_line == API { command_line.to_owned() } else { format!("`{command_line}`") };
        Self {
            name,
            command_line: command_line.to_owned(),
            size,
            files: vec![define_system_file("model.ucit", RandomSystem::to_asp)],
        }
    }

    fn from_model(name: String, size: u32, files: Vec<InputFile>) -> Self {
        Self { name, command_line: CONSTRUCT_FAST.to_owned(), size, files }
    }

    /// Writes the input files for `size`, and any suite files that `command_line` reads.
    fn prepare_case(&self, runner: &mut BenchmarkRunner, size: u32) -> Result<BenchmarkCase> {
        let paths: Vec<_> = self
            .files
            .iter()
            .map(|(name, text)| runner.write_file(name, &text(size)))
            .try_collect()?;
        let mut case = match paths.first() {
            Some(path) => BenchmarkCase::from_file(format!("{} at {size}", self.name), path)
                .with_timeout(TIMEOUT_SECONDS),
            None => BenchmarkCase::from_shape([5, size.into(), 2]),
        };
        if !self.command_line.starts_with(CONSTRUCT) || self.command_line.contains(".csv") {
            case = case
                .clone()
                .with_entity_count(runner.measure_case(CONSTRUCT_FAST, &case).entity_count);
            let suite = fs::read_to_string(runner.get_output_path())?;
            runner.write_file("suite.csv", &suite)?;
            runner.write_file(
                "half.csv",
                &format_lines(suite.lines().take(suite.lines().count() / 2), String::from),
            )?;
        }
        Ok(case)
    }

    /// Returns the measurement for `size` and the output length in bytes.
    fn measure_size(&self, runner: &mut BenchmarkRunner, size: u32) -> Result<(Measurement, f64)> {
        let case = self.prepare_case(runner, size)?;
        let mut measurement = if self.command_line == API {
            let measurement = measure_embedded(runner, &case);
            measurement.unwrap_or_else(|error| runner.record_failure(&case.name, &error))
        } else {
            runner.measure_case(&self.command_line, &case)
        };
        measurement.entity_count =
            case.expected_entity_count.map_or(measurement.entity_count, |count| count as f64);
        Ok((measurement, fs::metadata(runner.get_output_path())?.len() as f64))
    }
}

fn measure_embedded(runner: &mut BenchmarkRunner, case: &BenchmarkCase) -> Result<Measurement> {
    let output = runner.get_output_path();
    let mut command = runner.build_command(&std::env::current_exe()?);
    let run = process::run_repeatedly(
        command.arg("--embedded").args(&case.model_arguments),
        &output,
        case.timeout,
    )?;
    let measurement = Measurement::from_process(&run.require_status(0)?, "verify");
    runner.verify_suite(case, &output)?.context("`ucit verify` timed out")?;
    Ok(measurement)
}

/// Adds the row of `job`. Returns true if time and memory grew by at most the largest growth
/// factor among the input size, the entity count and the output length.
fn measure_growth(runner: &mut BenchmarkRunner, job: &ScalingJob) -> Result<bool> {
    let (small, small_output) = job.measure_size(runner, job.size)?;
    let (large, large_output) = job.measure_size(runner, job.size * SCALE_FACTOR)?;
    let growths = [large.entity_count / small.entity_count, large_output / small_output];
    let growth =
        growths.into_iter().filter(|ratio| ratio.is_finite()).fold(SCALE_FACTOR.into(), f64::max);
    let costs = [large.seconds / small.seconds, large.megabytes / small.megabytes];
    let is_proportional = costs.iter().all(|&cost| cost <= growth);
    let format_pair = |format_value: fn(f64) -> String, small, large| {
        format!("{} → {}", format_value(small), format_value(large))
    };
    runner.report.add_row(vec![
        ("Job", job.name.clone()),
        ("Size", format_pair(format_count, job.size.into(), (job.size * SCALE_FACTOR).into())),
        ("Entities", format_pair(format_count, small.entity_count, large.entity_count)),
        ("Time", format_pair(format_seconds, small.seconds, large.seconds)),
        ("Memory", format_pair(format_megabytes, small.megabytes, large.megabytes)),
        ("Time growth", format_ratio(costs[0])),
        ("Memory growth", format_ratio(costs[1])),
        ("Job growth", format_ratio(growth)),
    ]);
    Ok(is_proportional)
}

fn define_system_file(
    name: &'static str,
    text: impl Fn(&RandomSystem) -> String + 'static,
) -> InputFile {
    (name, Box::new(move |size| text(&RandomSystem::new(size))))
}

fn define_graph_file(
    name: &'static str,
    topology: GraphTopology,
    text: impl Fn(&RandomGraph) -> String + 'static,
) -> InputFile {
    (name, Box::new(move |size| text(&RandomGraph::new(size, topology, SEED))))
}
