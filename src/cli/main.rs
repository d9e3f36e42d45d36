//! The `ucit` program. It is a crate of its own, so it can use only the library's public API.

mod arguments;
mod choices;
mod commands;
mod console;
mod exit;
mod input;
mod output;
mod pict_flags;
mod progress;
mod replacement;
#[cfg(unix)]
mod results_file;
#[cfg(unix)]
mod run_display;
mod shutdown;
#[cfg(unix)]
mod test_process;
mod watchdog;

use std::ffi::{c_int, c_void};
use std::time::Instant;

use clap::Parser;
use mimalloc::MiMalloc;
use ucit::host::{self, CALL_STACK_BYTES, MAX_THREAD_COUNT};
use ucit::{Error, Limits, Result};

use arguments::{Arguments, Command};
use exit::{ExitStatus, exit_out_of_memory, exit_with_result};

/// Only the binary refers to mimalloc, so a program that embeds the library keeps its own `malloc`.
#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// Runs the command in the process arguments, and exits.
fn main() -> ! {
    // SAFETY: the callback dereferences no pointer, and any thread may call it.
    unsafe { mimalloc::sys::mi_register_error(Some(handle_allocator_error), std::ptr::null_mut()) };
    let start_time = Instant::now();
    #[cfg(unix)]
    exit::install_overflow_handler();
    let setup_result = shutdown::install_signal_handlers()
        .map_err(|cause| Error::new(format!("cannot install the signal handlers: {cause}")));
    if let Err(error) = setup_result.and_then(|()| pict_flags::reject_pict_flags()) {
        exit_with_result(Err(error));
    }
    // With a stack of this size, the library allocates no additional stack.
    let worker = std::thread::Builder::new()
        .stack_size(CALL_STACK_BYTES)
        .spawn(move || exit_with_result(parse_and_run(start_time)));
    match worker.map(|worker| worker.join()) {
        Ok(Ok(never)) => never,
        Ok(Err(payload)) => std::panic::resume_unwind(payload),
        Err(cause) => exit_with_result(Err(Error::new(format!("cannot start a thread: {cause}")))),
    }
}

fn parse_and_run(start_time: Instant) -> Result<ExitStatus> {
    let limits = Limits::from_environment();
    // Parsing `--levels` needs the limits, but an invalid variable must not prevent `--help`.
    host::run_unsupervised(&limits.clone().unwrap_or_default(), || {
        let arguments = Arguments::parse();
        limits?;
        run_command(&arguments, start_time)
    })
}

fn run_command(arguments: &Arguments, start_time: Instant) -> Result<ExitStatus> {
    let time_limit = match &arguments.command {
        Command::Construct(arguments) => arguments.search.time_limit,
        _ => None,
    };
    watchdog::spawn_watchdog(start_time, time_limit)?;
    build_thread_pool(arguments.threads.map_or(0, usize::from))?;
    commands::dispatch_command(&arguments.command, start_time)
}

/// Builds the global pool, with one thread per core if `thread_count` is 0. The current thread is a
/// member, so that it executes tasks instead of blocking.
fn build_thread_pool(thread_count: usize) -> Result<()> {
    if thread_count > MAX_THREAD_COUNT {
        let message = format!("--threads is {thread_count}, but the limit is {MAX_THREAD_COUNT}");
        return Err(Error::new(message));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).use_current_thread();
    pool.build_global().map_err(|cause| Error::new(format!("cannot start the threads: {cause}")))
}

/// Reports a failed allocation, in Rust or in clingo, which would otherwise abort the process.
extern "C" fn handle_allocator_error(error_code: c_int, _: *mut c_void) {
    if error_code == libc::ENOMEM {
        exit_out_of_memory();
    }
}
