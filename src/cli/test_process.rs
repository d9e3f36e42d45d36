//! Runs the command of one test in a process group of its own, and captures its output.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, PipeReader, Read};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;
use ucit::run::{Execution, Invocation, Termination};
use ucit::{Error, Result};

use super::shutdown;

/// The longest delay before a timeout, an interrupt or the exit of a silent process is noticed.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The time between SIGTERM and SIGKILL.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
/// This many bytes are kept from the start of the output, and as many from its end.
const MAX_OUTPUT_PART_BYTES: usize = 32 << 10;
/// The maximum capacity of a pipe on Linux, which bounds the unread output when a process exits.
const MAX_PIPE_BYTES: usize = 1 << 20;
/// The maximum length of an environment entry on Linux.
const MAX_VARIABLE_BYTES: usize = 128 << 10;
const TEST_FILE_VARIABLE: &str = "UCIT_TEST_FILE";

pub struct TestProcess {
    child: Child,
    start_time: Instant,
    output: OutputCapture,
    /// Holds the test if it is too long for an environment variable. Dropping it removes the file.
    _test_file: Option<NamedTempFile>,
}

/// Reads a pipe, and keeps the start and the end of its data.
struct OutputCapture {
    /// The pipe, or `None` after the end of its data.
    reader: Option<PipeReader>,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total_bytes: usize,
}

impl TestProcess {
    /// Returns an error if the program cannot start.
    pub fn spawn(invocation: &Invocation) -> Result<Self> {
        Self::try_spawn(invocation).map_err(|cause| {
            let program = &invocation.program;
            let error = Error::new(format!("cannot start `{program}`: {cause}"));
            match cause.kind() {
                ErrorKind::NotFound if program.contains([' ', '=']) => error
                    .help("no shell is used: give each word as an argument, or write sh -c '...'"),
                ErrorKind::NotFound
                    if !program.contains('/') && std::fs::exists(program).unwrap_or(false) =>
                {
                    error.help(format!("for the file in this directory, write ./{program}"))
                }
                _ => error,
            }
        })
    }

    /// Waits for the process, and then kills the rest of its group. Returns `None` if a termination
    /// signal to ucit may have caused the outcome.
    pub fn wait(mut self, timeout: Option<Duration>) -> io::Result<Option<Execution>> {
        let group = self.child.id();
        let (mut stop_time, mut expired_timeout) = (None, None);
        let mut sleep_time = Duration::from_micros(20);
        let status = loop {
            if let Some(status) = self.child.try_wait()? {
                break status;
            }
            if stop_time.is_none() {
                expired_timeout = timeout.filter(|&timeout| self.start_time.elapsed() >= timeout);
                if expired_timeout.is_some() || shutdown::get_received_signal().is_some() {
                    shutdown::signal_process_group(group, libc::SIGTERM);
                    stop_time = Some(Instant::now());
                }
            } else if stop_time.is_some_and(|time: Instant| time.elapsed() >= GRACE_PERIOD) {
                shutdown::signal_process_group(group, libc::SIGKILL);
            }
            if self.output.reader.is_some() {
                self.output.read_chunk(POLL_INTERVAL)?;
            } else {
                // A process usually exits within microseconds of closing its output.
                std::thread::sleep(sleep_time);
                sleep_time = POLL_INTERVAL.min(sleep_time * 2);
            }
        };
        let duration = self.start_time.elapsed();
        shutdown::signal_process_group(group, libc::SIGKILL);
        shutdown::lock_process_groups().retain(|&other| other != group);
        // The bound applies if a process that left the group keeps writing.
        let max_bytes = self.output.total_bytes + MAX_PIPE_BYTES;
        while self.output.total_bytes < max_bytes && self.output.read_chunk(Duration::ZERO)? {}
        let termination = match (expired_timeout, status.code()) {
            (Some(timeout), _) => Termination::Timeout(timeout),
            (None, Some(code)) if stop_time.is_none() => Termination::Exit(code),
            _ if shutdown::get_received_signal().is_some() => return Ok(None),
            _ => Termination::Signal(status.signal().unwrap_or_default()),
        };
        Ok(Some(Execution { termination, output: self.output.into_text(), duration }))
    }

    fn try_spawn(invocation: &Invocation) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let mut command = Command::new(&invocation.program);
        command.args(&invocation.arguments).process_group(0).env_remove(TEST_FILE_VARIABLE);
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let mut test_file = None;
        for (name, value) in &invocation.variables {
            match value {
                Some(json)
                    if name == Invocation::TEST_VARIABLE
                        && name.len() + json.len() + 2 > MAX_VARIABLE_BYTES =>
                {
                    let path = test_file.insert(NamedTempFile::new()?).path();
                    std::fs::write(path, json)?;
                    command.env_remove(name).env(TEST_FILE_VARIABLE, path)
                }
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        // The guard prevents ucit from exiting between the start and the registration.
        let mut groups = shutdown::lock_process_groups();
        let child = command.spawn()?;
        groups.push(child.id());
        let output = OutputCapture {
            reader: Some(reader),
            head: Vec::new(),
            tail: VecDeque::new(),
            total_bytes: 0,
        };
        Ok(Self { child, start_time: Instant::now(), output, _test_file: test_file })
    }
}

impl OutputCapture {
    /// Waits up to `timeout` for data, and returns whether any was read.
    fn read_chunk(&mut self, timeout: Duration) -> io::Result<bool> {
        let Some(reader) = &mut self.reader else { return Ok(false) };
        let mut request = libc::pollfd { fd: reader.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: `request` is one valid `pollfd`.
        if unsafe { libc::poll(&mut request, 1, timeout.as_millis() as libc::c_int) } <= 0 {
            return Ok(false);
        }
        let mut buffer = [0; 16 << 10];
        let length = reader.read(&mut buffer)?;
        if length == 0 {
            self.reader = None;
        }
        let (head, tail) =
            buffer[..length].split_at(length.min(MAX_OUTPUT_PART_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(MAX_OUTPUT_PART_BYTES));
        self.total_bytes += length;
        Ok(length > 0)
    }

    fn into_text(mut self) -> String {
        if let omitted_count @ 1.. = self.total_bytes - self.head.len() - self.tail.len() {
            self.head.extend(format!("\n[{omitted_count} bytes omitted]\n").bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}
