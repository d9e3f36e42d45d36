//! Writes a platform dump by running the C compiler on each external header of a code base.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use itertools::Itertools;
use rayon::prelude::*;

use super::directive::{CDirective, HeaderName};
use super::files::scan_file;
use super::integer::CInteger;
use super::keywords::EXTENSION_KEYWORDS;
use super::paths::{CLanguage, detect_language, select_paths};
use super::platform::{is_builtin_name, is_reserved_name};
use super::token::{CToken, format_tokens};
use crate::base::call_context::suspend_call;
use crate::base::error::{Error, Result};

/// Headers that are probed for every code base, so that the dump stays valid when the sources start
/// to use them.
const COMMON_HEADERS: [&str; 5] = ["float.h", "limits.h", "stddef.h", "stdint.h", "stdio.h"];
/// The macro that a probe defines if it does not find its header.
const MISSING_MARKER: &str = "UCIT_HEADER_IS_MISSING";

/// Maps each macro name to its `#define` line.
type DefinitionLines = BTreeMap<String, String>;

/// The platform properties that the sources depend on.
#[derive(Default)]
struct PlatformQueries {
    headers: BTreeSet<String>,
    builtins: BTreeSet<String>,
    /// The identifiers that a condition or a macro passes as a single argument, as to `__has_builtin`.
    query_arguments: BTreeSet<String>,
    /// The name and value of each feature test macro that a source defines, such as `_GNU_SOURCE`.
    feature_macros: BTreeSet<(String, String)>,
    is_cpp: bool,
}

/// Returns the platform dump for the C files under `directory`. `compiler` is a program and its
/// arguments, separated by whitespace.
pub fn probe_platform(directory: &Path, compiler: &str) -> Result<String> {
    let queries = collect_queries(directory);
    let preprocess = |text: &str| dump_macros(compiler, queries.is_cpp, text);
    let predefined = preprocess("")?;
    let mut lines = vec![
        "/* The macros of a compiler and of its headers, written by `ucit new preprocessor`. */"
            .to_owned(),
        format!("#pragma ucit compiler {compiler:?}"),
    ];
    lines.extend(predefined.values().cloned());
    for name in &queries.builtins {
        if preprocess(&format!("#ifndef {name}\n#error\n#endif\n")).is_ok() {
            lines.push(format!("#pragma ucit builtin \"{name}\""));
            lines.extend(probe_query(compiler, &queries, name));
        }
    }
    let can_compile =
        |text: &str| run_compiler(compiler, queries.is_cpp, &["-fsyntax-only"], text).is_ok();
    if can_compile("int f(void);") {
        let rejected =
            EXTENSION_KEYWORDS.iter().filter(|(_, declaration)| !can_compile(declaration));
        lines
            .extend(rejected.map(|(keyword, _)| format!("#pragma ucit unsupported \"{keyword}\"")));
    }
    let _call = suspend_call();
    let sections = queries.headers.par_iter().map(|header| {
        let probe = format!(
            "#if __has_include(<{header}>)\n#include <{header}>\n#else\n#define {MISSING_MARKER}\n#endif\n"
        );
        // A header that does not preprocess in isolation gets no section in the dump, so its macros
        // are unknown.
        let Ok(mut macros) = preprocess(&probe) else { return Vec::new() };
        if macros.contains_key(MISSING_MARKER) {
            return vec![format!("#pragma ucit missing \"{header}\"")];
        }
        let mut unstable_names = BTreeSet::new();
        for (feature, value) in &queries.feature_macros {
            let Ok(variant) = preprocess(&format!("#define {feature} {value}\n{probe}")) else { continue };
            let names = macros.keys().chain(variant.keys()).filter(|name| *name != feature);
            unstable_names.extend(names.filter(|name| macros.get(*name) != variant.get(*name)).cloned());
        }
        macros.retain(|name, line| predefined.get(name) != Some(line) && !unstable_names.contains(name));
        let unknown = unstable_names.iter().map(|name| format!("#pragma ucit unknown \"{name}\""));
        let heading = format!("#pragma ucit header \"{header}\"");
        [heading].into_iter().chain(macros.into_values()).chain(unknown).collect()
    });
    lines.extend(sections.collect::<Vec<_>>().concat());
    Ok(lines.join("\n") + "\n")
}

/// Returns a dump line with the result of the built-in `name` for each argument in `queries`. There
/// is none if `name` does not accept identifiers.
fn probe_query(compiler: &str, queries: &PlatformQueries, name: &str) -> Vec<String> {
    if !name.starts_with("__has_") || name.starts_with("__has_include") {
        return Vec::new();
    }
    let calls = queries.query_arguments.iter().map(|argument| format!("{name}({argument})"));
    let text = calls.map(|call| format!("\"{call}\" {call}\n")).join("");
    let output = run_compiler(compiler, queries.is_cpp, &["-E", "-P"], &text).unwrap_or_default();
    let results = output.lines().filter_map(|line| {
        let (call, value) = line.trim().strip_prefix('"')?.split_once("\" ")?;
        CInteger::parse_number(value).map(|_| format!("#pragma ucit query \"{call}={value}\""))
    });
    results.collect()
}

/// Returns each identifier that `tokens` pass as the only argument of a call, other than `defined`.
fn list_call_arguments(tokens: &[CToken]) -> impl Iterator<Item = String> {
    tokens.iter().tuple_windows().filter_map(|(callee, open, argument, close)| {
        let is_call = callee.is_identifier() && !callee.has_text("defined") && open.has_text("(");
        (is_call && argument.is_identifier() && close.has_text(")"))
            .then(|| argument.text.to_string())
    })
}

/// Scans the C files under `directory`. Unreadable ones are skipped, since the model may exclude them.
fn collect_queries(directory: &Path) -> PlatformQueries {
    let paths = select_paths(directory, ".").map(|selection| selection.paths).unwrap_or_default();
    let has_language = |language| paths.iter().any(|path| detect_language(path) == Some(language));
    let is_cpp = has_language(CLanguage::Cpp) && !has_language(CLanguage::C);
    let mut queries = PlatformQueries { is_cpp, ..PlatformQueries::default() };
    let (mut headers, mut defined_names) = (Vec::new(), BTreeSet::new());
    for line in paths.iter().filter_map(|path| scan_file(path).ok()).flat_map(|file| file.lines) {
        if let CDirective::Define(name, body) = &line.directive {
            defined_names.insert(name.to_string());
            let calls = body.tokens.windows(4).filter(|call| is_builtin_name(&call[0].text));
            for call in calls {
                queries.builtins.insert(call[0].text.to_string());
                queries.query_arguments.extend(list_call_arguments(call));
            }
        }
        match line.directive {
            CDirective::Include(header) => headers.push(header),
            CDirective::If(condition) | CDirective::Elif(condition) => {
                queries.query_arguments.extend(list_call_arguments(&condition.tokens));
                for (index, token) in condition.tokens.iter().enumerate() {
                    queries
                        .builtins
                        .extend(is_builtin_name(&token.text).then(|| token.text.to_string()));
                    if token.has_text("__has_include") {
                        headers.extend(
                            condition.tokens.get(index + 2..).and_then(HeaderName::from_tokens),
                        );
                    }
                }
            }
            CDirective::Define(name, body)
                if is_reserved_name(&name)
                    && (name.contains("_SOURCE") || name.ends_with("_BITS")) =>
            {
                queries.feature_macros.insert((name.to_string(), format_tokens(&body.tokens)));
            }
            _ => {}
        }
    }
    // A query expands its argument, which a probe without the sources cannot do.
    queries.query_arguments.retain(|argument| !defined_names.contains(argument));
    // A header of the code base is never missing, even if the model does not list its directory.
    let local_paths = paths.iter().into_group_map_by(|path| path.file_name());
    let is_local = |header: &Path| {
        local_paths
            .get(&header.file_name())
            .into_iter()
            .flatten()
            .any(|path| path.ends_with(header))
    };
    let external =
        headers.iter().map(|header| &*header.path).filter(|path| !is_local(Path::new(path)));
    let external = external.filter(|path| !path.starts_with(['.', '/']));
    queries.headers = external.chain(COMMON_HEADERS).map(str::to_owned).collect();
    queries
}

/// Runs `compiler` with `flags` on `text`, and returns its standard output.
fn run_compiler(compiler: &str, is_cpp: bool, flags: &[&str], text: &str) -> Result<String> {
    let build_error = |cause: &dyn std::fmt::Display| {
        Error::new(format!(
            "cannot run the C compiler `{compiler}` to write a platform dump: {cause}"
        ))
        .help(
            "set the environment variable CC to a compiler that accepts `-dM -E`, run this \
                command again, and add `platform: 'host.h'` to the model",
        )
    };
    let mut words = compiler.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).args(flags).args(["-x", if is_cpp { "c++" } else { "c" }, "-"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = command.spawn().and_then(|mut child| {
        let mut stdin = child.stdin.take().expect("standard input is piped");
        std::thread::scope(|scope| {
            // A compiler that stops reading has failed, which its exit status shows.
            scope.spawn(move || _ = stdin.write_all(text.as_bytes()));
            child.wait_with_output()
        })
    });
    let output = output.map_err(|cause| build_error(&cause))?;
    if !output.status.success() {
        return Err(build_error(&String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Returns the macros that are defined at the end of `text`.
fn dump_macros(compiler: &str, is_cpp: bool, text: &str) -> Result<DefinitionLines> {
    let stdout = run_compiler(compiler, is_cpp, &["-dM", "-E"], text)?;
    let definitions = stdout.lines().filter_map(|line| {
        let name = line.strip_prefix("#define ")?.split([' ', '(']).next()?;
        Some((name.to_owned(), line.trim_end().to_owned()))
    });
    Ok(definitions.collect())
}
