//! Tests the import of Cargo manifests: features, workspaces and `compile_error!`.

use itertools::Itertools;
use ucit::{Model, Monitor, Options, Settings};

use crate::support::TestDirectory;

const PACKAGE: &str = "[package]\nname = \"demo\"\nedition = \"2021\"\n";
const ALL_BUILDS: [&str; 4] = ["", "a", "a,b", "b"];
const ERROR: &str = "compile_error!(\"no\");";

/// Returns every valid `--features` list, sorted. The strength exceeds the number of features.
fn list_builds(directory: &TestDirectory, arguments: &str) -> Vec<String> {
    let output = directory
        .capture_stdout(&format!("ucit construct {arguments} -t 8 --fast --format features"));
    output.lines().map(str::to_owned).sorted().dedup().collect()
}

fn create_package(tables: &str) -> TestDirectory {
    TestDirectory::with_file("Cargo.toml", format!("{PACKAGE}{tables}"))
}

/// Creates a package with the features `a` and `b`. In `files`, `A` and `B` are placeholders for
/// their `cfg` predicates, and `ERROR` for a `compile_error!`.
fn create_sources(tables: &str, files: &[(&str, &str)]) -> TestDirectory {
    let directory = create_package(&format!("{tables}\n[features]\na = []\nb = []\n"));
    for (name, text) in files {
        let text = text.replace('A', "feature = \"a\"").replace('B', "feature = \"b\"");
        directory.write_file(name, text.replace("ERROR", ERROR));
    }
    directory
}

#[test]
fn array_elements_enable_features_as_in_cargo() {
    let optional = "[dependencies]\nx = { version = '1', optional = true }";
    for (features, dependencies, expected) in [
        ("f = ['g']\ng = []", "", &["", "f,g", "g"][..]),
        ("f = ['g']\ng = ['f']", "", &["", "f,g"]),
        ("f = ['x']", optional, &["", "f,x", "x"]),
        ("f = ['x/y']", optional, &["", "f,x", "x"]),
        ("f = ['x?/y']", optional, &["", "f", "f,x", "x"]),
        ("f = ['dep:x', 'x/y']", optional, &["", "f"]),
        ("f = ['x/y']\nx = ['dep:x']", optional, &["", "f,x", "x"]),
        ("f = ['dep:x']\nx = ['dep:x']", optional, &["", "f", "f,x", "x"]),
        ("f = ['x/y']\nx = []", "[dependencies]\nx = '1'", &["", "f", "f,x", "x"]),
        ("f = ['x/y']", "[dev-dependencies]\nx = '1'", &["", "f"]),
        ("default = ['g']\nf = ['default']\ng = []", "", &["", "f,g", "g"]),
        ("", "[dependencies]\nnew = { package = 'old', optional = true }", &["", "new"]),
        ("", "[dependencies.x]\nworkspace = true\noptional = true", &["", "x"]),
        ("", "[target.'cfg(unix)'.build-dependencies]\nx.optional = true", &["", "x"]),
        ("'c++17' = ['2d']\n2d = []", "", &["", "2d", "c++17,2d"]),
    ] {
        let directory = create_package(&format!("[features]\n{features}\n{dependencies}"));
        assert_eq!(list_builds(&directory, "Cargo.toml"), expected, "{features} {dependencies}");
    }
}

#[test]
fn empty_and_default_feature_sets_start_the_suite_also_after_expansion() {
    let directory =
        create_package("[features]\ndefault = ['b']\na = []\nb = ['c-1']\nc-1 = []\nd = []");
    directory.capture_stdout("ucit expand Cargo.toml > expanded.ucit");
    for (model, other) in [("Cargo.toml", "expanded.ucit"), ("expanded.ucit", "Cargo.toml")] {
        let lists =
            directory.capture_stdout(&format!("ucit construct {model} --fast --format features"));
        assert!(lists.starts_with("\nb,c-1\n"), "{lists}");
        directory.capture_stdout(&format!(
            "ucit construct {model} --fast -o s.csv && ucit verify {other} s.csv"
        ));
        let extended = directory.capture_stdout(&format!("ucit construct {model} --extend s.csv"));
        assert_eq!(extended, directory.read_file("s.csv"));
    }
    let model = Model::load(directory.resolve_path("Cargo.toml"), &Options::default()).unwrap();
    let suite = model.construct(&Settings::default(), &Monitor::default()).unwrap();
    assert_eq!(suite.get_test(1).unwrap().features.unwrap(), ["b", "c-1"]);
    let message = directory.expect_error("ucit construct --levels 2^2 --format features");
    assert!(message.contains("Cargo manifest"), "{message}");
}

#[test]
fn a_loaded_manifest_lists_only_its_own_features() {
    let directory = create_sources("", &[]);
    let model =
        "## configs.load $<'Cargo.toml'>$ ## ## configs.options $<release: [true, false]>$ ##
        ## configs.constraint $<'a or b'>$ ##";
    directory.write_file("m.ucit", model);
    assert_eq!(list_builds(&directory, "m.ucit"), ["a", "a,b", "b"]);
}

#[test]
fn a_compile_error_forbids_the_feature_sets_that_certainly_reach_it() {
    let not_both = ["", "a", "b"];
    for (source, expected) in [
        ("#[cfg(all(A, B,))] ERROR", &not_both[..]),
        ("#[cfg(A)] /// text\n#[allow(x)] #[cfg(B)] ::core::compile_error! { \"no\" }", &not_both),
        ("#[cfg(not(any(A, B)))] ERROR", &["a", "a,b", "b"]),
        ("#[cfg(A)] pub(crate) mod m { #[cfg(B)] ERROR }", &not_both),
        ("mod m { #![cfg(A)] fn f() {} #[cfg(B)] ERROR }", &not_both),
        ("#[cfg(A)] fn f<T>() -> X<{ 1 }> where T: Y { #[cfg(B)] { ERROR } }", &not_both),
        ("#[cfg(A)] fn f() { #[cfg(B)] if x {} else { ERROR } }", &not_both),
        ("#[cfg(A)] fn f() {} #[derive(X)] struct S; #[cfg(B)] ERROR", &["", "a"]),
        ("#[cfg_attr(A, cfg(B))] mod m { #[cfg(A)] ERROR }", &not_both),
        ("#[cfg(any(A, windows))] ERROR", &["", "b"]),
        ("#[cfg(all(A, B, not(test), not(feature = \"removed\")))] ERROR", &not_both),
        ("cfg_if! { if #[cfg(A)] {} else if #[cfg(B)] { ERROR } else {} }", &["", "a", "a,b"]),
        ("cfg_if::cfg_if! { if #[cfg(A)] {} else { #[cfg(B)] ERROR } }", &["", "a", "a,b"]),
        ("cfg_select! { A => {} B => x(), _ => compile_error!(\"no\"), }", &["a", "a,b", "b"]),
        (
            "fn f<'x>(_: &'x u8) { ['\"', '\\'', '{', '\\u{7d}']; br#\"\"{\"#; } #[cfg(A)] ERROR",
            &["", "b"],
        ),
    ] {
        let directory = create_sources("", &[("src/lib.rs", source)]);
        assert_eq!(list_builds(&directory, "Cargo.toml"), expected, "{source}");
    }
}

#[test]
fn a_possibly_unreachable_compile_error_adds_no_constraint() {
    let source = [
        "// #[cfg(A)] ERROR",
        "/* /* */ #[cfg(A)] ERROR */",
        "const S: &str = r##\"\"# #[cfg(A)] ERROR \"##;",
        "const T: &str = \"\\\" compile_error!(); \";",
        "macro_rules! m { () => { #[cfg(A)] ERROR } }",
        "quote! { #[cfg(A)] ERROR }",
        "#[cfg(all(A, unix))] ERROR",
        "#[cfg(not(any(A, unix)))] ERROR",
        "#[cfg(windows)] mod w { #[cfg(A)] ERROR }",
        "#[cfg(test)] mod t { #[cfg(A)] ERROR }",
        "#[rustversion::before(1.50)] #[cfg(A)] ERROR",
        "cfg_if! { if #[cfg(unix)] {} else if #[cfg(A)] { ERROR } else { ERROR } }",
        "#[cfg_attr(unix, path = \"other.rs\")] mod conditional;",
        "mod missing;",
    ];
    let guarded = "#[cfg(A)] ERROR";
    let files = ["src/conditional.rs", "src/unused.rs", "tests/t.rs"].map(|name| (name, guarded));
    let directory =
        create_sources("", &[&files[..], &[("src/lib.rs", &source.join("\n"))]].concat());
    assert_eq!(list_builds(&directory, "Cargo.toml"), ALL_BUILDS);

    let script = "fn main() { println!(\"cargo:rustc-cfg=feature=\\\"a\\\"\"); }";
    let directory =
        create_sources("", &[("build.rs", script), ("src/lib.rs", "#[cfg(not(A))] ERROR")]);
    assert_eq!(list_builds(&directory, "Cargo.toml"), ALL_BUILDS);
}

#[test]
fn conditions_apply_across_files_and_targets() {
    let (inner, both) = ("#[cfg(B)] ERROR", "#[cfg(all(A, B))] ERROR");
    for (tables, files) in [
        (
            "",
            &[
                ("src/lib.rs", "#[cfg(A)] mod m;"),
                ("src/m.rs", "mod r#in;"),
                ("src/m/in/mod.rs", inner),
            ][..],
        ),
        (
            "",
            &[
                ("src/lib.rs", "mod m;"),
                ("src/m.rs", "#[cfg(A)] #[path = \"x.rs\"] mod n;"),
                ("src/x.rs", inner),
            ],
        ),
        ("", &[("src/lib.rs", "#[cfg(A)] mod m { mod n; }"), ("src/m/n.rs", inner)]),
        ("", &[("src/main.rs", "#[cfg(A)] include!(\"x.rs\");"), ("src/x.rs", inner)]),
        ("", &[("build.rs", both)]),
        ("build = false", &[("build.rs", inner), ("src/bin/x/main.rs", both)]),
        ("[lib]\npath = 'x.rs'", &[("src/lib.rs", inner), ("x.rs", both)]),
        ("[[bin]]\nname = 'demo'\nrequired-features = ['a']", &[("src/main.rs", inner)]),
        (
            "[[bin]]\nname = 'x'\npath = 'src/main.rs'\nrequired-features = ['a']",
            &[("src/main.rs", inner)],
        ),
    ] {
        assert_eq!(
            list_builds(&create_sources(tables, files), "Cargo.toml"),
            ["", "a", "b"],
            "{files:?}"
        );
    }
}

#[test]
fn a_workspace_member_is_selected_by_name() {
    let directory = TestDirectory::with_file(
        "Cargo.toml",
        "[workspace]\nmembers = ['crates/*', 'app']\nexclude = ['crates/old']\n\
         [workspace.dependencies]\nshared = { path = 'shared' }",
    );
    for (path, name, tables) in [
        ("crates/one", "one", ""),
        ("crates/old", "old", ""),
        ("app", "app", "[dependencies]\nshared.workspace = true"),
        ("shared", "shared", "[dependencies]\ndeep = { path = '../deep' }"),
        ("deep", "deep", ""),
    ] {
        let manifest = format!("[package]\nname = '{name}'\n[features]\nin_{name} = []\n{tables}");
        directory.write_file(&format!("{path}/Cargo.toml"), manifest);
    }
    directory.write_file("crates/README.md", "");
    for (manifest, name) in
        [("Cargo.toml", "one"), ("Cargo.toml", "deep"), ("app/Cargo.toml", "one")]
    {
        let builds = list_builds(&directory, &format!("{manifest} --package {name}"));
        assert_eq!(builds, ["".to_owned(), format!("in_{name}")]);
    }
    assert_eq!(list_builds(&directory, "app/Cargo.toml"), ["", "in_app"]);
    for (arguments, expected) in [
        ("Cargo.toml", "app, deep, one, shared"),
        ("Cargo.toml --package old", "there is no package `old`"),
        ("Cargo.toml --package shard", "did you mean `shared`?"),
        ("Cargo.toml --package one -o crates/one/Cargo.toml --format csv", "is an input"),
        ("- --from cargo < app/Cargo.toml", "standard input"),
        ("crates/README.md --from pict --package one", "--package"),
    ] {
        let message = directory.expect_error(&format!("ucit construct {arguments}"));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn errors_are_located() {
    for (tables, expected, line) in [
        ("[features]\na = [", "invalid TOML", 5),
        ("[features]\na = 'b'", "expected an array", 5),
        ("[features]\na = [1]", "expected a string", 5),
        ("[features]\njson = []\na = ['jsno']", "did you mean `json`?", 6),
        ("[features]\na = ['x/y']", "`x` is not a dependency", 5),
        ("[dependencies]\nx = '1'\n[features]\na = ['dep:x']", "requires `x` to be optional", 7),
        ("[features]\n'a,b' = []", "not a valid feature name", 5),
        ("[features]\ndefault = []", "has no feature to vary", 2),
    ] {
        let message = create_package(tables).expect_error("ucit construct Cargo.toml");
        assert!(
            message.contains(expected) && message.contains(&format!("Cargo.toml:{line}:")),
            "{message}"
        );
    }
    for (source, expected) in [
        ("\nfn f() {", "src/lib.rs:2:"),
        ("\n\nERROR", "src/lib.rs:3:"),
        ("#[path = \"lib.rs\"] mod m;", "is included more than"),
        (&"{".repeat(100_000), "nested more than"),
    ] {
        let message =
            create_sources("", &[("src/lib.rs", source)]).expect_error("ucit construct Cargo.toml");
        assert!(message.contains(expected), "{message}");
    }
}
