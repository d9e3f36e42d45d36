//! Finds the root source file of each crate that `cargo build` compiles for a package.

use std::path::PathBuf;

use itertools::Itertools;

use super::manifest::{CargoManifest, ManifestValue, list_elements};
use crate::base::error::Result;

/// A library, a binary or a build script. Its root file need not exist.
pub struct CargoTarget<'a> {
    pub root_path: PathBuf,
    /// The features that must all be enabled for Cargo to build the target.
    pub required_features: Vec<&'a str>,
}

/// Returns the path of the build script, unless the manifest disables it. The file need not exist.
pub fn find_build_script(manifest: &CargoManifest) -> Option<PathBuf> {
    let build = manifest.find_value(&["package", "build"]).map(ManifestValue::as_toml);
    let path = build.and_then(|value| value.as_str()).unwrap_or("build.rs");
    (build.and_then(|value| value.as_bool()) != Some(false)).then(|| manifest.resolve_path(path))
}

pub fn list_targets(manifest: &CargoManifest) -> Result<Vec<CargoTarget<'_>>> {
    let package = manifest.find_value(&["package"]).expect("the manifest has a package");
    let library_path = match manifest.find_value(&["lib"]) {
        Some(library) => Some(library.find_string("path")?.unwrap_or("src/lib.rs")),
        None => (package.find_boolean("autolib")? != Some(false)).then_some("src/lib.rs"),
    };
    let paths = library_path.map(|path| manifest.resolve_path(path)).into_iter();
    let mut targets = paths.chain(find_build_script(manifest)).map(CargoTarget::new).collect_vec();

    let mut discovered = discover_binaries(manifest)?;
    let declared = list_elements(manifest.find_value(&["bin"]))?;
    for binary in &declared {
        let name = binary.find_string("name")?;
        let index = discovered.iter().position(|(candidate, _)| Some(candidate.as_str()) == name);
        let inferred_path = index.map(|index| discovered.remove(index).1);
        let path = binary.find_string("path")?.map(|path| manifest.resolve_path(path));
        let Some(root_path) = path.or(inferred_path) else { continue };
        discovered.retain(|(_, path)| path.canonicalize().ok() != root_path.canonicalize().ok());
        let required = list_elements(binary.find_value("required-features"))?.into_iter();
        let required_features = required.map(ManifestValue::require_string).try_collect()?;
        targets.push(CargoTarget { root_path, required_features });
    }
    // In the 2015 edition, a declared binary disables target discovery. An inherited edition is not
    // read, so only an explicit later edition counts.
    let edition = package.find_value("edition").and_then(|value| value.as_toml().as_str());
    let is_discovery_default = declared.is_empty() || edition.is_some_and(|year| year != "2015");
    if package.find_boolean("autobins")?.unwrap_or(is_discovery_default) {
        targets.extend(discovered.into_iter().map(|(_, path)| CargoTarget::new(path)));
    }
    Ok(targets)
}

impl CargoTarget<'_> {
    fn new(root_path: PathBuf) -> Self {
        Self { root_path, required_features: Vec::new() }
    }
}

/// Returns the name and root file of each binary in Cargo's standard layout.
fn discover_binaries(manifest: &CargoManifest) -> Result<Vec<(String, PathBuf)>> {
    let package_name = manifest.find_package_name()?.unwrap_or_default();
    let mut binaries = vec![(package_name.to_owned(), manifest.resolve_path("src/main.rs"))];
    let entries = manifest.resolve_path("src/bin").read_dir().into_iter().flatten().flatten();
    for entry in entries.sorted_by_key(|entry| entry.file_name()) {
        match entry.file_name().to_string_lossy().as_ref() {
            name if name.starts_with('.') => {}
            name => binaries.push(match name.strip_suffix(".rs") {
                Some(stem) => (stem.to_owned(), entry.path()),
                None => (name.to_owned(), entry.path().join("main.rs")),
            }),
        }
    }
    binaries.retain(|(_, path)| path.is_file());
    Ok(binaries)
}
