//! Loads a model directory, and checks that every `.ucit` file in it is read.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;

use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::source::Source;

const MODEL_FILE_NAMES: [&str; 3] =
    ["system_model.ucit", "coverage_criterion.ucit", "test_space.ucit"];

/// Reads the files of [`MODEL_FILE_NAMES`] that exist in the directory `path`.
pub fn read_model_files(path: &Path) -> Result<Vec<Arc<Source>>> {
    let file_names = list_entries(path)?
        .iter()
        .filter_map(|entry| Some(entry.file_name()?.to_string_lossy().into_owned()))
        .collect_vec();
    let mut sources = Vec::new();
    for name in MODEL_FILE_NAMES {
        let is_similar = |other: &&String| {
            strsim::osa_distance(&other.to_lowercase(), name) <= 3
                && !other.starts_with(name)
                && !other.starts_with(['.', '#'])
        };
        if file_names.iter().any(|other| other == name) {
            sources.push(file::read_model_file(&path.join(name))?);
        } else if let Some(similar_name) = file_names.iter().find(is_similar) {
            return Err(Error::new(format!(
                "{} would not be read",
                path.join(similar_name).display()
            ))
            .help(format!("did you mean to call it `{name}`?")));
        } else if sources.is_empty() {
            return Err(Error::new(format!("the directory {} has no {name}", path.display()))
                .help("a model is a directory with that file in it, or one .ucit file"));
        }
    }
    Ok(sources)
}

/// Fails if `directory` has a `.ucit` file that is not in `read_paths`, because its rules would be
/// ignored.
pub fn reject_unread_files(directory: &Path, read_paths: &IndexSet<PathBuf>) -> Result<()> {
    let is_unread = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".ucit")
            && !name.starts_with('.')
            && path.is_file()
            && path.canonicalize().is_ok_and(|path| !read_paths.contains(&path))
    };
    let Some(unread) = list_entries(directory)?.into_iter().find(is_unread) else { return Ok(()) };
    Err(Error::new(format!("{} would not be read", unread.display())).help(format!(
        "name it in an `#include` of {}, or move it out of the directory",
        MODEL_FILE_NAMES[0]
    )))
}

pub fn build_directory_error(directory: &Path, cause: io::ErrorKind) -> Error {
    match cause {
        io::ErrorKind::NotFound => {
            Error::new(format!("there is no directory {}", directory.display()))
        }
        _ => Error::new(format!("cannot read the directory {}: {cause}", directory.display())),
    }
}

/// Returns the entries of `directory`, sorted by name.
fn list_entries(directory: &Path) -> Result<Vec<PathBuf>> {
    let paths: io::Result<Vec<_>> =
        directory.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    Ok(paths
        .map_err(|cause| build_directory_error(directory, cause.kind()))?
        .into_iter()
        .sorted()
        .collect())
}
