//! The child process: it grounds, enforces its own limits from a timer signal, and sends the result
//! to the parent.
//!
//! Only the forking thread exists here, so this code must take no lock that another thread of the
//! host could have held. The allocator's locks are reset by its `fork` handlers.

use std::ffi::c_int;
use std::io::Write;
use std::net::Shutdown;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::ptr::null_mut;
use std::sync::Mutex;

use super::transfer::encode_result;
use crate::base::limits::MEMORY_MIB;
use crate::grounding::asp::grounder::ground_in_process;
use crate::grounding::asp::timeout::{GroundingTimeout, GroundingTimer};

/// The descriptor of the socket to the parent. All higher descriptors are closed.
const SOCKET_DESCRIPTOR: RawFd = 3;
/// The CPU time between two checks of the limits.
const TIMER_MICROSECONDS: libc::suseconds_t = 10_000;

/// The reason why the child failed. It then sends only this byte, instead of a length and a result.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum ChildFailure {
    TotalTimeout,
    IdleTimeout,
    MemoryLimit,
    DivisionOverflow,
}

/// The state of the timer's signal handler.
struct ChildWatchdog {
    timer: GroundingTimer,
    max_resident_bytes: usize,
    parent_id: libc::pid_t,
}

/// Only child processes lock this, so it is never inherited in the locked state.
static WATCHDOG: Mutex<Option<ChildWatchdog>> = Mutex::new(None);

impl ChildFailure {
    pub fn from_byte(byte: u8) -> Option<Self> {
        [Self::TotalTimeout, Self::IdleTimeout, Self::MemoryLimit, Self::DivisionOverflow]
            .into_iter()
            .find(|&failure| failure as u8 == byte)
    }
}

/// Grounds `text`, writes the result to `socket`, and exits without running any destructor or exit
/// handler of the host.
///
/// # Safety
///
/// The current process must be a child that `parent_id` has just forked.
pub unsafe fn run_child(text: &str, socket: &UnixStream, parent_id: libc::pid_t) -> ! {
    // SAFETY: no other code of this process runs again, so none uses the closed descriptors.
    let mut socket = unsafe { close_other_descriptors(socket) };
    let max_resident_bytes = get_peak_resident_bytes().saturating_add(MEMORY_MIB.get_bytes());
    if let Ok(mut watchdog) = WATCHDOG.lock() {
        let timer = GroundingTimer::from_limits();
        *watchdog = Some(ChildWatchdog { timer, max_resident_bytes, parent_id });
    }
    install_signal_handlers();
    set_timer(TIMER_MICROSECONDS);
    let bytes = std::panic::catch_unwind(|| {
        // Destroying clingo's control is slow, and the exit frees it anyway.
        encode_result(&std::mem::ManuallyDrop::new(ground_in_process(text)))
    });
    set_timer(0);
    if let Ok(bytes) = bytes {
        let _ =
            socket.write_all(&bytes.len().to_ne_bytes()).and_then(|()| socket.write_all(&bytes));
    }
    let _ = socket.shutdown(Shutdown::Write);
    // SAFETY: the function has no precondition.
    unsafe { libc::_exit(0) }
}

/// Moves `socket` to `SOCKET_DESCRIPTOR` and closes the host's files, so that the peers of its
/// pipes and sockets see when the host closes them.
unsafe fn close_other_descriptors(socket: &UnixStream) -> UnixStream {
    let first = SOCKET_DESCRIPTOR + 1;
    // SAFETY: the caller guarantees that no other owner of a descriptor uses it again.
    unsafe {
        libc::dup2(socket.as_raw_fd(), SOCKET_DESCRIPTOR);
        #[cfg(target_os = "linux")]
        let is_closed = libc::syscall(libc::SYS_close_range, first, c_int::MAX, 0) == 0;
        #[cfg(not(target_os = "linux"))]
        let is_closed = false;
        if !is_closed {
            (first..libc::FD_SETSIZE as RawFd).for_each(|descriptor| _ = libc::close(descriptor));
        }
        UnixStream::from_raw_fd(SOCKET_DESCRIPTOR)
    }
}

/// Replaces or blocks every signal handler of the host. The parent handles Ctrl-C.
fn install_signal_handlers() {
    let handler = handle_signal as extern "C" fn(c_int) as libc::sighandler_t;
    let handled = [libc::SIGPROF, libc::SIGFPE].map(|number| (number, handler));
    let fatal = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGABRT]
        .map(|number| (number, libc::SIG_DFL));
    // SAFETY: all pointers are valid, and `handle_signal` is async-signal-safe.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        let mut blocked = std::mem::zeroed();
        libc::sigfillset(&mut blocked);
        for (number, action) in handled.into_iter().chain(fatal) {
            libc::signal(number, action);
            libc::sigdelset(&mut blocked, number);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &blocked, null_mut());
    }
}

/// Raises `SIGPROF` after each `microseconds` of CPU time, or never if that is 0.
fn set_timer(microseconds: libc::suseconds_t) {
    let interval = libc::timeval { tv_sec: 0, tv_usec: microseconds };
    let timer = libc::itimerval { it_interval: interval, it_value: interval };
    // SAFETY: `timer` is valid, and the output pointer is optional.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, null_mut()) };
}

extern "C" fn handle_signal(number: c_int) {
    // Rust checks its own divisions, so `SIGFPE` comes from clingo's arithmetic.
    let failure =
        if number == libc::SIGFPE { Some(ChildFailure::DivisionOverflow) } else { check_limits() };
    if let Some(failure) = failure {
        // SAFETY: the buffer has one byte, and both functions are async-signal-safe.
        unsafe {
            libc::write(SOCKET_DESCRIPTOR, [failure as u8].as_ptr().cast(), 1);
            libc::_exit(1);
        }
    }
}

/// Returns the limit that is exceeded now, if any. Exits if the parent has ended.
fn check_limits() -> Option<ChildFailure> {
    let mut guard = WATCHDOG.try_lock().ok()?;
    let watchdog = guard.as_mut()?;
    // SAFETY: both functions are async-signal-safe, and have no precondition.
    unsafe {
        if libc::getppid() != watchdog.parent_id {
            libc::_exit(1);
        }
    }
    if get_peak_resident_bytes() > watchdog.max_resident_bytes {
        return Some(ChildFailure::MemoryLimit);
    }
    watchdog.timer.poll().map(|timeout| match timeout {
        GroundingTimeout::Total => ChildFailure::TotalTimeout,
        GroundingTimeout::Idle => ChildFailure::IdleTimeout,
    })
}

/// Unlike `get_resident_bytes`, this does not allocate, so a signal handler can call it.
fn get_peak_resident_bytes() -> usize {
    // SAFETY: `rusage` is plain C data, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: `usage` is a valid output pointer.
    unsafe { libc::getrusage(libc::RUSAGE_SELF, &mut usage) };
    let bytes_per_unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    (usage.ru_maxrss as usize).saturating_mul(bytes_per_unit)
}
