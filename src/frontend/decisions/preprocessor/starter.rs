//! Adapts the `preprocessor` starter to the directory that it is written to.

use std::path::Path;

use super::paths::{is_source_file, select_paths};
use super::probe::probe_platform;
use crate::base::error::Result;

const SAMPLE_FILE: &str = "sample.c";
const DUMP_FILE: &str = "host.h";

/// Edits the starter's `files`, each a name and its text. If `directory` has C files, the model
/// reads them instead of the sample. Also adds a dump of the compiler `$CC` or `cc`. If that fails,
/// the model has no `platform`, and the error is returned. `files` is usable in both cases.
pub fn adapt_c_starter(directory: &Path, files: &mut Vec<(String, String)>) -> Result<()> {
    let has_sources = |pattern: &str| {
        select_paths(directory, pattern)
            .is_ok_and(|selection| selection.paths.iter().any(|path| is_source_file(path)))
    };
    let sample_argument = format!("files: ['{SAMPLE_FILE}']");
    let patterns = if has_sources("src") {
        Some(if select_paths(directory, "include").is_ok() { "src, include" } else { "src" })
    } else if has_sources("*") {
        // Subdirectories usually hold tests, examples and other programs.
        Some("'*'")
    } else {
        select_paths(directory, ".").is_ok().then_some("'.'")
    };
    files.retain(|(name, _)| patterns.is_none() || name != SAMPLE_FILE);
    let mut arguments = patterns.map_or(sample_argument.clone(), |list| format!("files: [{list}]"));
    let compiler = std::env::var("CC").unwrap_or_else(|_| "cc".to_owned());
    let dump = probe_platform(directory, &compiler);
    if dump.is_ok() {
        arguments += &format!(", platform: '{DUMP_FILE}'");
    }
    for (_, text) in files.iter_mut() {
        *text = text.replace(&sample_argument, &arguments);
    }
    // An existing model is kept, so that the same command regenerates a deleted dump.
    files.retain(|(name, _)| !directory.join(name).exists());
    files.push((DUMP_FILE.to_owned(), dump?));
    Ok(())
}
