//! Runs a program and measures its wall time and peak memory.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use wait4::Wait4;

/// A run is repeated until it has run `MAX_RUN_COUNT` times or for `REPEAT_BUDGET_SECONDS` in total.
const MAX_RUN_COUNT: usize = 7;
pub const REPEAT_BUDGET_SECONDS: f64 = 0.3;

pub struct ProcessResult {
    /// The exit status, or `None` if a signal terminated the process.
    pub status: Option<i32>,
    pub is_timed_out: bool,
    pub seconds: f64,
    pub megabytes: f64,
    pub stderr: String,
}

impl ProcessResult {
    pub fn require_status(self, expected: i32) -> Result<Self> {
        match self.status {
            Some(actual) if actual == expected => Ok(self),
            Some(actual) => {
                bail!("expected exit status {expected}, got {actual}: {}", self.stderr.trim_end())
            }
            None if self.is_timed_out => bail!("timed out after {:.0} s", self.seconds),
            None => bail!("terminated by a signal: {}", self.stderr.trim_end()),
        }
    }
}

/// Returns the fastest of repeated runs of `command`. Standard output is written to `output_path`.
pub fn run_repeatedly(
    command: &mut Command,
    output_path: &Path,
    timeout: Duration,
) -> Result<ProcessResult> {
    let mut fastest = run_once(command, output_path, timeout)?;
    let mut total_seconds = fastest.seconds;
    for _ in 1..MAX_RUN_COUNT {
        if total_seconds > REPEAT_BUDGET_SECONDS {
            break;
        }
        let run = run_once(command, output_path, timeout)?;
        if run.status != fastest.status {
            bail!("the exit status changed between runs: {}", run.stderr);
        }
        total_seconds += run.seconds;
        if run.seconds < fastest.seconds {
            fastest = run;
        }
    }
    Ok(fastest)
}

pub fn run_once(
    command: &mut Command,
    output_path: &Path,
    timeout: Duration,
) -> Result<ProcessResult> {
    let stderr_path = output_path.with_extension("stderr");
    command
        .stdin(Stdio::null())
        .stdout(File::create(output_path)?)
        .stderr(File::create(&stderr_path)?);
    // The watchdog thread is spawned first, so that its startup is not measured.
    let (pid_sender, pid_receiver) = channel::<u32>();
    let watchdog = std::thread::spawn(move || {
        let Ok(pid) = pid_receiver.recv() else { return Ok(false) };
        if pid_receiver.recv_timeout(timeout) != Err(RecvTimeoutError::Timeout) {
            return Ok(false);
        }
        Command::new("sh").args(["-c", &format!("kill -KILL {pid}")]).status().map(|_| true)
    });
    let start_time = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    pid_sender.send(child.id())?;
    let usage = child.wait4()?;
    let seconds = start_time.elapsed().as_secs_f64();
    drop(pid_sender);
    Ok(ProcessResult {
        status: usage.status.code(),
        is_timed_out: watchdog.join().expect("the watchdog does not panic")?,
        seconds,
        megabytes: usage.rusage.maxrss as f64 / 1e6,
        stderr: String::from_utf8_lossy(&fs::read(stderr_path)?).into_owned(),
    })
}
