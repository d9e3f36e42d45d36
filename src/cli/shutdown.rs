//! Process termination: signal handling, and cleanup of the temporary file and child processes on every exit path.

use std::ffi::c_int;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};

/// The interval within which several signals count as one, because `timeout` signals the process
/// and then its group.
const DUPLICATE_SIGNAL_INTERVAL: Duration = Duration::from_millis(200);

/// The number of the last termination signal, or 0 if there was none.
static RECEIVED_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static STOP_FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static HAS_RESULT: Mutex<bool> = Mutex::new(false);
static TEMPORARY_PATH: Mutex<Option<PathBuf>> = Mutex::new(None);
static PROCESS_GROUPS: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// Handles SIGINT, SIGTERM and, on Unix, SIGHUP. After [`mark_result_available`], the first one
/// only sets the stop flag; any other terminates the process.
pub fn install_signal_handlers() -> io::Result<()> {
    let mut wait_for_signal = subscribe_to_signals()?;
    let handle_signals = move || {
        let mut first_signal_time = None;
        while let Some(number) = wait_for_signal() {
            let elapsed = first_signal_time.get_or_insert_with(Instant::now).elapsed();
            let has_result = lock_has_result();
            if !*has_result || elapsed > DUPLICATE_SIGNAL_INTERVAL {
                exit_process(128 + number);
            }
            request_stop();
        }
    };
    thread::Builder::new().spawn(handle_signals).map(drop)
}

/// Returns a function that blocks until the next termination signal, and returns its number.
#[cfg(unix)]
fn subscribe_to_signals() -> io::Result<impl FnMut() -> Option<c_int>> {
    use signal_hook::consts::{SIGHUP, SIGXFSZ};

    // SAFETY: `SIG_IGN` runs no code. A write past `ulimit -f` now returns an error.
    unsafe { libc::signal(SIGXFSZ, libc::SIG_IGN) };
    // SAFETY: `SIG_IGN` runs no code. The previous disposition is `SIG_IGN` under `nohup`.
    let ignores_hangup = unsafe { libc::signal(SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    let numbers: &[c_int] =
        if ignores_hangup { &[SIGINT, SIGTERM] } else { &[SIGINT, SIGTERM, SIGHUP] };
    let mut signals = signal_hook::iterator::Signals::new([0; 0])?;
    for &number in numbers {
        // Registered first, so that the number is stored before the handler thread wakes.
        signal_hook::flag::register_usize(number, RECEIVED_SIGNAL.clone(), number as usize)?;
        signals.add_signal(number)?;
    }
    Ok(move || signals.forever().next())
}

/// Polls a flag, because `signal_hook` has no blocking iterator on this platform.
#[cfg(not(unix))]
fn subscribe_to_signals() -> io::Result<impl FnMut() -> Option<c_int>> {
    const POLL_INTERVAL: Duration = Duration::from_millis(25);

    let is_pending = Arc::<AtomicBool>::default();
    for number in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, RECEIVED_SIGNAL.clone(), number as usize)?;
        signal_hook::flag::register(number, is_pending.clone())?;
    }
    Ok(move || {
        while !is_pending.swap(false, Ordering::SeqCst) {
            thread::sleep(POLL_INTERVAL);
        }
        get_received_signal()
    })
}

/// Records that a result exists: from now on, a limit or a first signal only stops the search.
pub fn mark_result_available() {
    let mut has_result = lock_has_result();
    if let (false, Some(number)) = (*has_result, get_received_signal()) {
        // The same signal may have truncated piped input, so the result is not written.
        exit_process(128 + number);
    }
    *has_result = true;
}

/// Locks the flag that records whether [`mark_result_available`] was called. That function blocks
/// while the guard is held.
pub fn lock_has_result() -> MutexGuard<'static, bool> {
    HAS_RESULT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Locks the path of the file that [`exit_process`] removes. That function blocks while the guard
/// is held.
pub fn lock_temporary_path() -> MutexGuard<'static, Option<PathBuf>> {
    TEMPORARY_PATH.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The process groups that [`exit_process`] kills. That function blocks while the guard is held.
pub fn lock_process_groups() -> MutexGuard<'static, Vec<u32>> {
    PROCESS_GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sends the signal `number` to each process of `group`, which may be empty by now.
#[cfg(unix)]
pub fn signal_process_group(group: u32, number: c_int) {
    // SAFETY: the call takes no pointer.
    unsafe { libc::killpg(group as libc::pid_t, number) };
}

#[cfg(unix)]
fn kill_process_groups(groups: &[u32]) {
    groups.iter().for_each(|&group| signal_process_group(group, libc::SIGKILL));
}

#[cfg(not(unix))]
fn kill_process_groups(_groups: &[u32]) {}

/// Returns the flag that stops the search, which then returns the best suite so far.
pub fn get_stop_flag() -> Arc<AtomicBool> {
    STOP_FLAG.clone()
}

pub fn request_stop() {
    STOP_FLAG.store(true, Ordering::SeqCst);
}

pub fn get_received_signal() -> Option<c_int> {
    Some(RECEIVED_SIGNAL.load(Ordering::SeqCst) as c_int).filter(|&number| number != 0)
}

/// Exits with `exit_code`, or re-raises a received signal so that a calling shell loop stops.
/// Runs no destructors: clingo's are slow, and can race with another thread.
pub fn exit_process(exit_code: c_int) -> ! {
    let temporary_path = lock_temporary_path();
    let _ = temporary_path.as_ref().map(fs::remove_file);
    let groups = lock_process_groups();
    kill_process_groups(&groups);
    let Some(number) = get_received_signal() else { signal_hook::low_level::exit(exit_code) };
    // SAFETY: `SIG_DFL` runs no code of this process.
    unsafe { libc::signal(number, libc::SIG_DFL) };
    let _ = signal_hook::low_level::raise(number);
    // Reached only as PID 1, as in a container, where default signal actions do not apply.
    signal_hook::low_level::exit(128 + number)
}

/// Exits with `exit_code` without blocking, so that an allocator can call it.
pub fn exit_immediately(exit_code: c_int) -> ! {
    if let Ok(temporary_path) = TEMPORARY_PATH.try_lock() {
        let _ = temporary_path.as_ref().map(fs::remove_file);
    }
    if let Ok(groups) = PROCESS_GROUPS.try_lock() {
        kill_process_groups(&groups);
    }
    signal_hook::low_level::exit(exit_code)
}
