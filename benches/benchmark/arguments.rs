//! The command-line arguments of the benchmark.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Parser;

/// Compare ucit with other tools and published results, and write the tables to target/benchmark/
#[derive(Parser)]
#[command(bin_name = "./dev bench --")]
pub struct BenchmarkArguments {
    /// A data directory with models/ and records/, then the sections to run [default: every
    /// section whose inputs are available]
    #[arg(value_name = "DIRECTORY | SECTION")]
    pub positionals: Vec<String>,
    /// Run only the cases whose name contains SUBSTRING
    #[arg(long, value_name = "SUBSTRING")]
    pub only: Option<String>,
    /// Do not run the peer tools found on PATH
    #[arg(long)]
    pub no_peers: bool,
    /// Measure this executable instead of the one just built
    #[arg(long, value_name = "FILE")]
    pub binary: Option<PathBuf>,
    /// Divide every time limit by N. The tables show the resulting limits
    #[arg(long, value_name = "N", default_value = "1")]
    pub shorten: NonZeroU32,
    /// Child-process mode: print a suite for this model through the Rust API
    #[arg(long, hide = true)]
    pub embedded: Option<PathBuf>,
    /// Child-process mode: print an array constructed by scalar FIPOG
    #[arg(long, hide = true, num_args = 3, value_names = ["VALUES", "COLUMNS", "STRENGTH"])]
    pub baseline: Vec<usize>,
    /// Ignored. `cargo bench` passes this flag to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}
