//! Shared test helpers, which run the `ucit` binary in a temporary directory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_ucit");

/// A temporary directory that is removed when it is dropped. Paths in messages are relative to it.
pub struct TestDirectory(tempfile::TempDir);

/// The exit status and output of a command.
#[derive(Debug)]
pub struct CommandResult {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Returns all files under `directory`, recursively, sorted by name.
pub fn list_files(directory: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(directory).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

impl TestDirectory {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Creates a temporary directory that contains the file `name` with `content`.
    pub fn with_file(name: &str, content: impl AsRef<[u8]>) -> Self {
        let scratch = Self::new();
        scratch.write_file(name, content);
        scratch
    }

    pub fn resolve_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.resolve_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.resolve_path(name)).unwrap()
    }

    /// Creates a command for `program` that runs in this directory, with `ucit` on its `PATH`.
    pub fn create_command(&self, program: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let first = Path::new(PROGRAM).parent().unwrap().to_owned();
        let path =
            std::env::join_paths([first].into_iter().chain(std::env::split_paths(&inherited)));
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("PATH", path.unwrap()).env_remove("UCIT_PATH");
        command
    }

    /// Runs the shell command `line`, such as `ucit construct model.ucit -t 3`.
    pub fn run_shell(&self, line: &str) -> CommandResult {
        self.create_command("sh").args(["-c", line]).output().unwrap().into()
    }

    /// Like [`Self::run_shell`], but asserts that the exit status is `status`.
    #[track_caller]
    pub fn expect_status(&self, status: i32, line: &str) -> CommandResult {
        let run = self.run_shell(line);
        assert_eq!(run.status, status, "{line}\n{}{}", run.stdout, run.stderr);
        run
    }

    /// Runs `line`, asserts that it succeeds, and returns its standard output.
    #[track_caller]
    pub fn capture_stdout(&self, line: &str) -> String {
        self.expect_status(0, line).stdout
    }

    /// Runs `line`, asserts that it exits with status 2 and no standard output, and returns its
    /// standard error.
    #[track_caller]
    pub fn expect_error(&self, line: &str) -> String {
        let run = self.expect_status(2, line);
        assert_eq!(run.stdout, "", "{line}");
        run.stderr
    }
}

impl From<Output> for CommandResult {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().expect("no signal ended it"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl CommandResult {
    pub fn parse_json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
