//! Finds the C and C++ files that a list of paths, glob patterns and exclusions selects.

use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use walkdir::WalkDir;
use wildmatch::WildMatch;

use crate::base::error::{Error, Result};

const CPP_SOURCE_EXTENSIONS: [&str; 4] = ["cc", "cpp", "cxx", "c++"];
const CPP_HEADER_EXTENSIONS: [&str; 6] = ["hh", "hpp", "hxx", "h++", "ipp", "tcc"];
const HEADER_EXTENSIONS: [&str; 3] = ["h", "inc", "inl"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CLanguage {
    C,
    Cpp,
}

/// The files that one entry of `files` selects.
pub struct PathSelection {
    /// The file or directory before the first wildcard.
    pub root: PathBuf,
    pub paths: Vec<PathBuf>,
}

/// Returns the files that `pattern` selects, relative to `base_directory`: one file of any type, or
/// the C and C++ files that are in a directory or match a glob. Hidden entries are skipped.
pub fn select_paths(base_directory: &Path, pattern: &str) -> Result<PathSelection> {
    let is_literal = base_directory.join(pattern).exists();
    let components = Path::new(pattern).components().collect_vec();
    let prefix_length = (components.iter())
        .position(|part| !is_literal && part.as_os_str().to_string_lossy().contains(['*', '?']))
        .unwrap_or(components.len());
    let (prefix, glob) = components.split_at(prefix_length);
    let glob = split_path(&PathBuf::from_iter(glob));
    let root = base_directory.join(PathBuf::from_iter(prefix));
    let root = if root.as_os_str().is_empty() { PathBuf::from(".") } else { root };
    let is_recursive = glob.is_empty() || glob.iter().any(|part| part == "**");
    let max_depth = if is_recursive { usize::MAX } else { glob.len() };
    let entries = WalkDir::new(&root).max_depth(max_depth).sort_by_file_name().into_iter();
    let mut paths = Vec::new();
    for entry in entries.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    }) {
        let entry = entry.map_err(|cause| {
            Error::new(format!("cannot read {pattern}: {}", std::io::Error::from(cause)))
        })?;
        let path = entry.path();
        let is_code = detect_language(path).is_some() || has_extension(path, &HEADER_EXTENSIONS);
        let relative_path = split_path(path.strip_prefix(&root).unwrap_or(path));
        let is_match = glob.is_empty() || is_glob_match(&glob, &relative_path);
        if path.is_file() && is_match && (is_code || entry.depth() == 0) {
            paths.push(entry.into_path());
        }
    }
    if paths.is_empty() {
        return Err(Error::new(format!("`{pattern}` matches no C or C++ file")));
    }
    Ok(PathSelection { root, paths })
}

/// Returns whether `pattern` matches `relative_path` or one of its parent directories.
pub fn is_excluded(pattern: &str, relative_path: &Path) -> bool {
    let mut glob = split_path(Path::new(pattern));
    glob.push("**".to_owned());
    is_glob_match(&glob, &split_path(relative_path))
}

/// Returns whether a compiler is run on `path`, as opposed to a header.
pub fn is_source_file(path: &Path) -> bool {
    has_extension(path, &["c"]) || has_extension(path, &CPP_SOURCE_EXTENSIONS)
}

/// Returns the language that the extension of `path` implies. A `.h` file implies none.
pub fn detect_language(path: &Path) -> Option<CLanguage> {
    if has_extension(path, &CPP_SOURCE_EXTENSIONS) || has_extension(path, &CPP_HEADER_EXTENSIONS) {
        return Some(CLanguage::Cpp);
    }
    has_extension(path, &["c"]).then_some(CLanguage::C)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|actual| extensions.iter().any(|known| actual.eq_ignore_ascii_case(known)))
}

fn split_path(path: &Path) -> Vec<String> {
    let components = path.components().filter(|&component| component != Component::CurDir);
    components.map(|component| component.as_os_str().to_string_lossy().into_owned()).collect()
}

/// Matches component by component. In `glob`, `**` matches any number of components.
fn is_glob_match(glob: &[String], path: &[String]) -> bool {
    // `is_matched[n]` is true if the glob components so far match the first `n` of `path`.
    let mut is_matched = (0..=path.len()).map(|length| length == 0).collect_vec();
    for part in glob {
        if part == "**" {
            (1..=path.len()).for_each(|length| is_matched[length] |= is_matched[length - 1]);
        } else {
            let matcher = WildMatch::new(part);
            let steps =
                is_matched.iter().zip(path).map(|(&was, name)| was && matcher.matches(name));
            is_matched = [false].into_iter().chain(steps).collect();
        }
    }
    is_matched[path.len()]
}
