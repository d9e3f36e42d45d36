//! Checks the source tree against the rules in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use itertools::Itertools;

use crate::support::{get_repository_root, list_files};

/// The modules of `src/`, lowest first. Each may import only from earlier layers and from itself.
const LAYERS: &[&[&str]] = &[
    &["base"],
    &["grounding::asp"],
    // The engines, which do not depend on source text.
    &["problem"],
    &["generate::cover", "generate::settings", "solver::answer_sets", "solver::testability"],
    &["analysis::verify", "generate::minimize"],
    &["generate::construct"],
    &["analysis::enumerate", "analysis::locate"],
    // The translation from text to a problem.
    &["frontend::expr", "frontend::syntax"],
    &["frontend::program"],
    &["grounding::ground"],
    &["frontend::expand"],
    &["problem::graph"],
    &["solver::walks"],
    &["generate::walk_planning"],
    &["grounding::paths"],
    &["frontend::decisions", "frontend::graph", "frontend::import"],
    // Modules that depend on both the engines and the front end.
    &["output::suite"],
    &["analysis::explain", "analysis::mandatory_tests"],
    &["api::model"],
    &["analysis::validation"],
    &["output::report"],
    &["api"],
    &["cli"],
];

/// Code fragments that may appear only in the given module.
const RESTRICTED_FRAGMENTS: [(&str, &[&str]); 2] = [
    ("grounding::asp", &["clingo::", "clingo_sys::"]),
    ("cli", &["clap::", "print!", "println!", "dbg!", "stdout()", "stderr()", "process::exit"]),
];

/// The non-test code of each file under `src/`, by module path such as `base::bits`.
struct SourceTree(BTreeMap<String, String>);

#[test]
fn every_file_starts_with_a_module_comment() {
    let files = ["src", "tests", "benches"].into_iter().flat_map(read_rust_files);
    let mut missing = files.filter(|(_, text)| !text.starts_with("//! ")).map(|(name, _)| name);
    assert_eq!(missing.join(", "), "");
}

#[test]
fn modules_import_only_from_lower_layers() {
    let imports = SourceTree::read().collect_imports();
    let violations = imports.iter().filter(|(importer, imported)| {
        let [from, to] = [importer, imported].map(|module| find_layer(module));
        from != to && to.0 >= from.0
    });
    assert_eq!(format_imports(violations), "");
}

#[test]
fn no_two_files_import_each_other() {
    let imports = SourceTree::read().collect_imports();
    assert!(imports.len() > 1000, "only {} imports were found", imports.len());
    let mutual = imports.iter().filter(|(from, to)| imports.contains(&(to.clone(), from.clone())));
    assert_eq!(format_imports(mutual), "");
}

#[test]
fn only_asp_uses_clingo_and_only_cli_uses_the_terminal() {
    for (module, code) in SourceTree::read().0 {
        for (_, fragments) in
            RESTRICTED_FRAGMENTS.iter().filter(|(owner, _)| !is_within(&module, owner))
        {
            assert_eq!(fragments.iter().find(|&part| code.contains(part)), None, "in {module}");
        }
    }
}

#[test]
fn imports_are_resolved_to_the_defining_file() {
    let files = [
        ("a", "pub use b::X; fn f() { c::g(); }"),
        ("a::b", "use crate::{\n    d::{self, Y},\n};"),
        ("a::c", "use super::X;"),
        ("d", "fn h() { crate::a::c::g() }"),
    ];
    let tree = SourceTree(files.map(|(module, code)| (module.into(), code.into())).into());
    let expected = "a -> a::b\na -> a::c\na::b -> d\na::c -> a::b\nd -> a::c";
    assert_eq!(format_imports(tree.collect_imports().iter()), expected);
}

impl SourceTree {
    fn read() -> Self {
        let modules = read_rust_files("src").filter_map(|(name, text)| {
            let parts = name.trim_end_matches(".rs").split('/').skip(1);
            let parts = parts.filter(|&part| part != "mod" && part != "main").collect_vec();
            let code = text.split("#[cfg(test)]\nmod tests {").next()?;
            let code = code.lines().filter(|line| !line.trim_start().starts_with("//")).join("\n");
            (!parts.contains(&"tests") && parts != ["lib"]).then(|| (parts.join("::"), code))
        });
        Self(modules.collect())
    }

    /// Returns each pair of a module and another module that defines an item which it names.
    fn collect_imports(&self) -> BTreeSet<(String, String)> {
        let mut imports = BTreeSet::new();
        for (module, code) in &self.0 {
            let is_separator = |next: char| !next.is_alphanumeric() && !"_:".contains(next);
            let statements = code.split(';').filter(|statement| find_use_tree(statement).is_none());
            let words = statements.flat_map(|statement| statement.split(is_separator));
            let qualified = words.filter(|word| word.contains("::")).map(str::to_owned);
            for path in list_used_paths(code).into_iter().chain(qualified) {
                let imported = self.resolve_path(module, &path).filter(|other| other != module);
                imports.extend(imported.map(|imported| (module.clone(), imported)));
            }
        }
        imports
    }

    /// Returns the module that defines the item which `path` names in `module`, following `use`.
    fn resolve_path(&self, module: &str, path: &str) -> Option<String> {
        let (first, rest) = path.split_once("::").unwrap_or((path, ""));
        let child = format!("{module}::{first}").trim_start_matches("::").to_owned();
        match first {
            "crate" => self.resolve_path(if is_within(module, "cli") { "cli" } else { "" }, rest),
            "super" => {
                self.resolve_path(module.rsplit_once("::").map_or("", |parts| parts.0), rest)
            }
            "self" => self.resolve_path(module, rest),
            _ if self.0.contains_key(&child) => self.resolve_path(&child, rest),
            _ => {
                let used = list_used_paths(self.0.get(module)?);
                match used.iter().find(|used| used.ends_with(&format!("::{first}"))) {
                    Some(used) if !is_within(used, first) => {
                        self.resolve_path(module, &format!("{used}::{rest}"))
                    }
                    _ => Some(module.to_owned()),
                }
            }
        }
    }
}

/// Returns the layer index and the name of the most specific entry of `LAYERS` that contains `module`.
fn find_layer(module: &str) -> (usize, &'static str) {
    let entries = LAYERS
        .iter()
        .enumerate()
        .flat_map(|(index, names)| names.iter().map(move |&name| (index, name)));
    let entry =
        entries.filter(|(_, name)| is_within(module, name)).max_by_key(|(_, name)| name.len());
    entry.unwrap_or_else(|| panic!("{module} has no layer"))
}

fn is_within(module: &str, ancestor: &str) -> bool {
    module.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn list_used_paths(code: &str) -> Vec<String> {
    code.split(';').filter_map(find_use_tree).flat_map(expand_use_tree).collect()
}

/// Returns the text after `use` if `statement` is an import.
fn find_use_tree(statement: &str) -> Option<&str> {
    let (before, tree) = statement.rsplit_once("use ")?;
    let visibility = before.rsplit('\n').next()?.trim();
    ["", "pub", "pub(crate)", "pub(super)"].contains(&visibility).then_some(tree)
}

/// Flattens `a::{b, c::{self, D}}` to `a::b`, `a::c` and `a::c::D`.
fn expand_use_tree(tree: &str) -> Vec<String> {
    let (mut paths, mut prefixes) = (Vec::new(), Vec::new());
    for part in tree.split_inclusive(['{', '}', ',']) {
        let name = part.trim_end_matches(['{', '}', ',']).split_whitespace().next().unwrap_or("");
        if part.ends_with('{') {
            prefixes.push(name);
        } else if !name.is_empty() {
            paths.push((prefixes.concat() + name).trim_end_matches("::self").to_owned());
        }
        if part.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

fn format_imports<'a>(imports: impl Iterator<Item = &'a (String, String)>) -> String {
    imports.map(|(importer, imported)| format!("{importer} -> {imported}")).join("\n")
}

/// Returns the relative path and the text of each Rust file under `directory`.
fn read_rust_files(directory: &str) -> impl Iterator<Item = (String, String)> {
    list_files(&get_repository_root().join(directory)).into_iter().filter_map(|path| {
        let name = path.strip_prefix(get_repository_root()).unwrap().to_str()?.to_owned();
        name.ends_with(".rs").then(|| (name, fs::read_to_string(path).unwrap()))
    })
}
