//! Runs current clingo, from its Python package, as a second reference beside the linked version.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex};

/// The first version with all of the fixes that `docs/clingo.md` lists.
const MIN_VERSION: [u32; 3] = [5, 8, 3];

/// A running `reference_clingo.py`. It exits when the test process closes its standard input.
pub struct ReferenceProcess {
    child: Child,
    responses: BufReader<ChildStdout>,
}

/// Returns the shared process, or `None` if current clingo is not installed.
///
/// Panics instead if `UCIT_REQUIRE_CLINGO` is set.
pub fn get_process() -> Option<&'static Mutex<ReferenceProcess>> {
    static PROCESS: LazyLock<Option<Mutex<ReferenceProcess>>> = LazyLock::new(|| {
        let process = ReferenceProcess::spawn();
        if process.is_none() {
            // The test harness would capture the output of `eprintln!`.
            let message = "\nSKIPPED: the random models are not compared with current clingo. \
                To install it: python3 -m pip install --upgrade --target target/tools/python clingo\n";
            std::io::stderr().write_all(message.as_bytes()).unwrap();
        }
        process.map(Mutex::new)
    });
    let is_required = std::env::var_os("UCIT_REQUIRE_CLINGO").is_some();
    assert!(PROCESS.is_some() || !is_required, "python3 cannot import clingo {MIN_VERSION:?}");
    PROCESS.as_ref()
}

impl ReferenceProcess {
    /// Returns the shown atoms that are true in at least one answer set of `program`, or clingo's
    /// error message.
    pub fn find_brave_consequences(&mut self, program: &str) -> Result<Vec<String>, String> {
        let request = serde_json::to_string(program).unwrap();
        writeln!(self.child.stdin.as_ref().unwrap(), "{request}").unwrap();
        let response = self.read_response();
        serde_json::from_str(&response).map_err(|_| response)
    }

    fn spawn() -> Option<Self> {
        let mut command = Command::new("python3");
        command.args(["-c", include_str!("reference_clingo.py")]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let mut process = Self { responses: BufReader::new(child.stdout.take()?), child };
        let version: [u32; 3] = serde_json::from_str(&process.read_response()).ok()?;
        (version >= MIN_VERSION).then_some(process)
    }

    fn read_response(&mut self) -> String {
        let mut line = String::new();
        self.responses.read_line(&mut line).unwrap();
        line
    }
}
