//! Runs every command of the README, the manual and `--help`.
//!
//! Each page gets a temporary directory with a copy of `examples/`, and its fenced blocks are processed in order:
//!
//! - In `sh`, each line must exit with 0, or with N if it ends in `# exits N`.
//! - In `console`, the same holds for each line after `$`, and the lines below must be what it
//!   prints. `UCIT_UPDATE_DOCS=1` rewrites them instead.
//! - A block marked `file=NAME` is written to that file, or under `examples/` must equal it.
//! - No other block may contain a command.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use crate::support::{TestDirectory, get_repository_root, list_files};

#[test]
fn every_documented_command_runs_and_prints_its_documented_output() {
    let checked: Vec<DocumentationPage> =
        list_pages().par_iter().map(|page| DocumentationPage::check_file(page)).collect();
    let failures = checked.iter().flat_map(|page| &page.failures).join("\n\n");
    assert!(failures.is_empty(), "{failures}");
    assert!(checked.iter().any(|page| page.command_count > 0), "no command was found");
}

#[test]
fn every_help_example_succeeds() {
    let scratch = TestDirectory::with_file(
        "model.ucit",
        "option(os, (linux; mac)). option(browser, (edge; safari)). option(tls, (on; off)).",
    );
    scratch.write_file("model.pict", "os: linux, mac\nbrowser: edge, safari\ntls: on, off");
    scratch.write_file("screens.dot", "digraph { cart -> checkout }");
    scratch.write_file("results.csv", "os,browser,tls,@result\nmac,edge,on,pass\n");
    scratch.capture_stdout("ucit construct model.ucit -t 3 -o suite.csv");
    let help = scratch.capture_stdout("ucit --help");
    let command_lines = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands = command_lines.map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|&command| command != "help").chain([""]) {
        let help = scratch.capture_stdout(&format!("ucit {command} --help"));
        let examples = help.lines().skip_while(|line| !line.starts_with("Example")).skip(1);
        let examples = examples
            .map_while(|line| line.trim().split("  ").next().filter(|line| !line.is_empty()))
            .collect_vec();
        assert!(!examples.is_empty(), "{command} has no example");
        for example in examples {
            scratch.capture_stdout(example);
        }
    }
}

#[test]
fn every_link_resolves_to_a_file_and_a_heading() {
    for page in list_pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_found = fs::read_to_string(target).is_ok_and(|text| {
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                anchor.is_empty() || headings.any(|heading| build_anchor(heading) == anchor)
            });
            assert!(is_found, "{}: {link}", page.display());
        }
    }
}

/// Commands that build the crate, which a test cannot run. `.ci/run` runs the first two.
const BUILD_COMMANDS: [&str; 3] = ["./dev test", "./dev install", "./dev bench"];

fn is_build_command(line: &str) -> bool {
    BUILD_COMMANDS.iter().any(|build| line.starts_with(build))
}

fn is_command(line: &str) -> bool {
    let mut words = line.split_whitespace().skip_while(|word| *word == "$" || word.contains('='));
    matches!(words.next(), Some("ucit" | "./dev" | "cargo")) && !is_build_command(line)
}

fn list_pages() -> Vec<PathBuf> {
    let mut pages = list_files(&get_repository_root().join("docs"));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(get_repository_root().join("README.md"));
    pages
}

fn build_anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|character: char| !character.is_alphanumeric() && !"-_".contains(character), "")
}

struct DocumentationPage {
    name: String,
    scratch: TestDirectory,
    command_count: usize,
    failures: Vec<String>,
}

impl DocumentationPage {
    fn check_file(path: &Path) -> Self {
        let to_relative =
            |path: &Path| path.strip_prefix(get_repository_root()).unwrap().display().to_string();
        let mut page = Self {
            name: to_relative(path),
            scratch: TestDirectory::new(),
            command_count: 0,
            failures: Vec::new(),
        };
        for example in list_files(&get_repository_root().join("examples")) {
            page.scratch.write_file(&to_relative(&example), fs::read(&example).unwrap());
        }
        let text = fs::read_to_string(path).unwrap();
        let mut updated = String::new();
        let mut lines = text.split_inclusive('\n');
        while let Some(line) = lines.next() {
            updated += line;
            if let Some(info) = line.trim_start().strip_prefix("```") {
                let block = lines.take_while_ref(|line| line.trim() != "```").join("");
                updated += &page.check_block(info.trim(), &block);
                updated += lines.next().expect("every block is closed");
            }
        }
        if updated != text && std::env::var_os("UCIT_UPDATE_DOCS").is_some() {
            fs::write(path, updated).unwrap();
        } else if let Some((documented, actual)) =
            text.lines().zip(updated.lines()).find(|(old, new)| old != new)
        {
            page.record_failure(format!(
                "documented:\n{documented}\nactual:\n{actual}\nUCIT_UPDATE_DOCS=1 rewrites it"
            ));
        }
        page
    }

    /// Executes a fenced block with the info string `info`, and returns its expected content.
    fn check_block(&mut self, info: &str, block: &str) -> String {
        if let Some(name) = info.split_whitespace().find_map(|word| word.strip_prefix("file=")) {
            if name.starts_with("examples/") {
                return self.scratch.read_file(name);
            }
            self.scratch.write_file(name, block);
        } else if info == "console" {
            return self.run_console_block(block);
        } else if info == "sh" {
            block.replace("\\\n", " ").lines().for_each(|line| drop(self.run_command(line.trim())));
        } else if block.lines().any(is_command) {
            self.record_failure(format!("a command in a `{info}` block is never run"));
        }
        block.to_owned()
    }

    fn run_console_block(&mut self, block: &str) -> String {
        let commands = block.lines().filter_map(|line| line.strip_prefix("$ "));
        commands.map(|command| format!("$ {command}\n{}", self.run_command(command))).collect()
    }

    /// Runs `line`, checks its exit status, and returns its interleaved standard output and error.
    fn run_command(&mut self, line: &str) -> String {
        if is_build_command(line) {
            return String::new();
        }
        let line = line.replace("./dev run --", "ucit");
        let expected =
            line.rsplit_once("# exits ").map_or(0, |(_, status)| status.parse().unwrap());
        let run = self.scratch.run_shell(&format!("exec 2>&1\n{line}"));
        self.command_count += 1;
        if run.status != expected {
            self.record_failure(format!("`{line}` exits with {}\n{}", run.status, run.stdout));
        }
        run.stdout
    }

    fn record_failure(&mut self, text: String) {
        self.failures.push(format!("{}: {text}", self.name));
    }
}
