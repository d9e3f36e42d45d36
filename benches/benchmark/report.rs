//! Collects the tables and summary lines of one section, and writes them as Markdown.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::formatting::MISSING_VALUE;

/// Pairs of column header and cell. The rows of one table have the same headers.
pub type ReportRow = Vec<(&'static str, String)>;

#[derive(Default)]
pub struct SectionReport {
    tables: Vec<ReportTable>,
    summaries: Vec<String>,
}

struct ReportTable {
    title: String,
    rows: Vec<ReportRow>,
}

impl SectionReport {
    pub fn start_table(&mut self, title: impl Into<String>) {
        self.tables.push(ReportTable { title: title.into(), rows: Vec::new() });
    }

    /// Appends `row` to the last table, and prints it as progress output.
    pub fn add_row(&mut self, row: ReportRow) {
        let table = self.tables.last_mut().expect("`start_table` is called before `add_row`");
        if table.rows.is_empty() {
            println!("## {}", table.title);
        }
        let cells = row[1..].iter().filter(|(_, cell)| cell != MISSING_VALUE && !cell.is_empty());
        let cells = cells.map(|(header, cell)| format!("{}: {cell}", header.to_lowercase()));
        println!("{:30} {}", row[0].1, cells.format(" | "));
        table.rows.push(row);
    }

    /// Adds a line of aggregate results, of the kind that `docs/benchmarks.md` quotes.
    pub fn add_summary(&mut self, label: &str, result: &str) {
        self.summaries.push(format!("- {label}: {result}\n"));
    }

    pub fn format_summaries(&self) -> String {
        self.summaries.concat()
    }

    pub fn write_markdown(&self, title: &str, path: &Path) -> Result<()> {
        let (hardware, summaries) = (describe_hardware(), self.format_summaries());
        let mut text = format!("# {title}\n\nHardware: {hardware}.\n\n{summaries}");
        for ReportTable { title, rows } in &self.tables {
            let Some(first_row) = rows.first() else { continue };
            let headers = first_row.iter().map(|(header, _)| header).join(" | ");
            text +=
                &format!("\n## {title}\n\n| {headers} |\n|{}\n", "---|".repeat(first_row.len()));
            for row in rows {
                text += &format!("| {} |\n", row.iter().map(|(_, cell)| cell).format(" | "));
            }
        }
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| fs::write(path, text))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

fn describe_hardware() -> String {
    let read_field = |file, name| {
        let text = fs::read_to_string(file).ok()?;
        Some(text.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim().to_owned())
    };
    let memory = read_field("/proc/meminfo", "MemTotal")
        .and_then(|total| total.trim_end_matches(" kB").parse::<f64>().ok())
        .map(|kibibytes| format!("{:.0} GB of memory", kibibytes * 1024.0 / 1e9));
    let cores = std::thread::available_parallelism().ok().map(|count| format!("{count} cores"));
    let platform = format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH);
    // A virtual machine reports one model name for CPU generations with different SIMD extensions.
    let flags = read_field("/proc/cpuinfo", "flags").unwrap_or_default();
    let simd = [("avx512_vpopcntdq", "AVX-512"), ("avx2", "AVX2")]
        .into_iter()
        .find_map(|(flag, name)| flags.contains(flag).then(|| name.to_owned()));
    let parts = [read_field("/proc/cpuinfo", "model name"), simd, cores, memory, Some(platform)];
    parts.iter().flatten().join(", ")
}
