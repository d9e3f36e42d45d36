//! Selects one package from a manifest and its workspace.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::manifest::{CargoManifest, ManifestValue, list_elements};
use crate::base::error::{Error, Result};
use crate::base::file;

const MANIFEST_NAME: &str = "Cargo.toml";
const MAX_LISTED_PACKAGES: usize = 30;

/// Returns the manifest of the package `package_name`. If that is `None`, returns `manifest` if it
/// has a package, and otherwise the only member of its workspace.
pub fn select_package(
    manifest: CargoManifest,
    package_name: Option<&str>,
) -> Result<CargoManifest> {
    let own_name = manifest.find_package_name()?;
    if own_name.is_some() && (package_name.is_none() || package_name == own_name) {
        return Ok(manifest);
    } else if own_name.is_none() && manifest.find_value(&["workspace"]).is_none() {
        let file_name = &manifest.source.name;
        return Err(Error::new(format!("{file_name} is not a Cargo manifest"))
            .help("it needs a `[package]` table with a `name`, or a `[workspace]` table"));
    }
    let root = find_workspace_root(&manifest)?.unwrap_or(manifest);
    let span = root.find_value(&["workspace"]).or(root.find_value(&["package", "name"]));
    let span = span.expect("the root has a workspace or a package").to_span();
    let (mut names, mut packages) = (Vec::new(), Vec::new());
    for member in load_members(root)? {
        if let Some(name) = member.find_package_name()? {
            names.push(name.to_owned());
            packages.push(member);
        }
    }
    let index = match package_name {
        Some(expected) => names.iter().position(|name| name == expected),
        None => (names.len() == 1).then_some(0),
    };
    index.map(|index| packages.swap_remove(index)).ok_or_else(|| {
        let suffix = if names.len() > MAX_LISTED_PACKAGES { ", ..." } else { "" };
        let listed = names.iter().sorted().take(MAX_LISTED_PACKAGES).join(", ");
        let help = format!("select one with `--package NAME`: {listed}{suffix}");
        match package_name {
            _ if names.is_empty() => Error::new("the workspace has no package"),
            Some(name) => Error::new(format!("there is no package `{name}`"))
                .help(help)
                .with_suggestion(name, &names),
            None => Error::new(format!("the workspace has {} packages", names.len())).help(help),
        }
        .with_label(&span, "here")
    })
}

/// Returns the root manifest of the workspace of `manifest`, unless that is `manifest` itself.
fn find_workspace_root(manifest: &CargoManifest) -> Result<Option<CargoManifest>> {
    if manifest.find_value(&["workspace"]).is_some() {
        return Ok(None);
    } else if let Some(value) = manifest.find_value(&["package", "workspace"]) {
        return load_manifest(&manifest.resolve_path(value.require_string()?), value).map(Some);
    }
    let directory = canonicalize_path(&manifest.resolve_path("."));
    for path in directory.ancestors().skip(1).map(|ancestor| ancestor.join(MANIFEST_NAME)) {
        if path.is_file() {
            let candidate = CargoManifest::parse(&file::read_model_file(&path)?)?;
            if candidate.find_value(&["workspace"]).is_some()
                && !is_excluded(&candidate, &directory)?
            {
                return Ok(Some(candidate));
            }
        }
    }
    Ok(None)
}

/// Returns `root` and the members of its workspace: those that `members` lists, and their path
/// dependencies under the root directory.
fn load_members(root: CargoManifest) -> Result<Vec<CargoManifest>> {
    if root.find_value(&["workspace"]).is_none() {
        return Ok(vec![root]);
    }
    let root_directory = canonicalize_path(&root.resolve_path("."));
    let mut visited = FxHashSet::from_iter([root_directory.clone()]);
    let mut load_member = |directory: &Path, reference: ManifestValue| {
        let canonical = canonicalize_path(directory);
        let is_new = !is_excluded(&root, &canonical)? && visited.insert(canonical);
        is_new.then(|| load_manifest(directory, reference)).transpose()
    };
    let mut pending = VecDeque::new();
    for pattern in list_elements(root.find_value(&["workspace", "members"]))? {
        for directory in expand_member_pattern(&root, pattern)? {
            pending.extend(load_member(&directory, pattern)?);
        }
    }
    let mut members = Vec::new();
    let mut current = Some(&root);
    while let Some(manifest) = current {
        for dependency in manifest.list_dependencies()? {
            let inherited = root.find_value(&["workspace", "dependencies", dependency.key]);
            let (owner, declaration) = match inherited {
                Some(value) if dependency.value.find_boolean("workspace")? == Some(true) => {
                    (&root, value)
                }
                _ => (manifest, dependency.value),
            };
            if let Some(path) = declaration.find_string("path")?
                && let directory = owner.resolve_path(path)
                && canonicalize_path(&directory).starts_with(&root_directory)
            {
                pending.extend(load_member(&directory, declaration)?);
            }
        }
        let member_count = members.len();
        members.extend(pending.pop_front());
        current = members.get(member_count);
    }
    members.push(root);
    Ok(members)
}

/// Returns the directories that the `members` element `pattern` matches.
fn expand_member_pattern(root: &CargoManifest, pattern: ManifestValue) -> Result<Vec<PathBuf>> {
    let text = pattern.require_string()?;
    if !text.contains(['*', '?', '[']) {
        return Ok(vec![root.resolve_path(text)]);
    }
    let escaped_root = glob::Pattern::escape(&root.resolve_path("").to_string_lossy());
    let build_error = |cause: &dyn std::fmt::Display| {
        Error::new(format!("cannot expand the pattern `{text}`: {cause}"))
            .with_label(&pattern.to_span(), "here")
    };
    let matches = glob::glob(&Path::new(&escaped_root).join(text).to_string_lossy())
        .map_err(|cause| build_error(&cause.msg))?;
    let directories = matches.filter_ok(|path| path.join(MANIFEST_NAME).is_file());
    directories.map(|path| path.map_err(|cause| build_error(&cause))).collect()
}

/// Returns whether the canonical `directory` is under a path of `exclude`, and under none of
/// `members`.
fn is_excluded(root: &CargoManifest, directory: &Path) -> Result<bool> {
    let is_listed = |key| -> Result<bool> {
        let mut is_listed = false;
        for element in list_elements(root.find_value(&["workspace", key]))? {
            let path = root.resolve_path(element.require_string()?);
            is_listed |= directory.starts_with(canonicalize_path(&path));
        }
        Ok(is_listed)
    };
    Ok(is_listed("exclude")? && !is_listed("members")?)
}

/// Loads the manifest in `directory`. A read error is located at `reference`, which names it.
fn load_manifest(directory: &Path, reference: ManifestValue) -> Result<CargoManifest> {
    let source = file::read_model_file(&directory.join(MANIFEST_NAME));
    CargoManifest::parse(
        &source.map_err(|error| error.with_label(&reference.to_span(), "referenced here"))?,
    )
}

/// Returns the canonical form of `path`, or `path` unchanged if it does not exist.
fn canonicalize_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
