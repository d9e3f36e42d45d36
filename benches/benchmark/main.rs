//! Compares ucit with other tools and published results, and verifies every suite.

mod arguments;
mod baseline;
mod case;
mod catalog;
mod comparison;
mod embedded;
mod formatting;
mod generators;
mod peers;
mod process;
mod records;
mod report;
mod runner;
mod section;
mod sections;
mod xterm;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, FromArgMatches};
use itertools::Itertools;

use arguments::BenchmarkArguments;
use runner::BenchmarkRunner;
use section::BenchmarkSection;
use sections::SECTIONS;

fn main() -> Result<()> {
    let listing = SECTIONS.iter().map(|section| format!("  {:14}{}", section.name, section.title));
    let help = format!("Sections:\n{}", listing.format("\n"));
    let matches = BenchmarkArguments::command().after_help(help).get_matches();
    let arguments = BenchmarkArguments::from_arg_matches(&matches)?;
    if let Some(model_path) = &arguments.embedded {
        return embedded::construct_and_print(model_path);
    }
    if let [value_count, column_count, strength] = arguments.baseline[..] {
        return baseline::construct_and_print(value_count, column_count, strength);
    }
    let (data_directory, sections) = parse_positionals(&arguments.positionals)?;
    let output_directory = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("benchmark");
    let mut runner = BenchmarkRunner::new(&arguments, data_directory)?;
    for section in sections {
        println!("\n# {}", section.title);
        (section.run)(&mut runner).with_context(|| format!("in section `{}`", section.name))?;
        let report = std::mem::take(&mut runner.report);
        let path = output_directory.join(format!("{}.md", section.name));
        report.write_markdown(section.title, &path)?;
        println!("\n{}\nTables: {}", report.format_summaries(), path.display());
    }
    ensure!(runner.failures.is_empty(), "failed runs:\n{}", runner.failures.join("\n"));
    Ok(())
}

/// Returns the data directory, if the first of `positionals` is one, and the sections to run.
fn parse_positionals(
    positionals: &[String],
) -> Result<(Option<PathBuf>, Vec<&'static BenchmarkSection>)> {
    let find_section = |name: &String| SECTIONS.iter().find(|section| section.name == name);
    let (data_directory, names) = match positionals {
        [first, names @ ..] if find_section(first).is_none() => {
            let directory = Path::new(first);
            ensure!(
                directory.join("records").is_dir(),
                "`{first}` is neither a section nor a directory that contains records/; see --help"
            );
            (Some(directory.canonicalize()?), names)
        }
        _ => (None, positionals),
    };
    let can_run = |section: &&BenchmarkSection| data_directory.is_some() || !section.needs_data;
    let mut sections = Vec::new();
    for name in names {
        let section = find_section(name).with_context(|| format!("unknown section `{name}`"))?;
        ensure!(can_run(&section), "section `{name}` requires the DIRECTORY argument");
        sections.push(section);
    }
    if names.is_empty() {
        sections.extend(SECTIONS.iter().filter(can_run));
    }
    Ok((data_directory, sections))
}
