//! Runs an API call under its limits, deadline and cancellation flag.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use crate::base::call_context::{
    CallContext, catch_abort, check_interrupt, enter_context, read_context,
};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{Limits, MEMORY_MIB};
use crate::base::stack::run_with_call_stack;

/// The interval at which the deadline and the resident memory are checked.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The limits, deadline and cancellation flag of the calls inside [`Self::run`].
///
/// ```
/// use ucit::{Budget, ErrorKind, Limit, Limits, Model};
///
/// let limits = Limits::default().with(Limit::ENTITIES, 10);
/// let budget = Budget { limits, ..Budget::default() };
/// let error = budget.run(|| Model::from_levels(&[3, 3, 3], 2)).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::LimitExceeded("ENTITIES"));
/// ```
#[derive(Debug, Clone, Default)]
pub struct Budget {
    /// The limits on sizes, grounding time and memory.
    pub limits: Limits,
    /// The time after which the call fails with [`ErrorKind::DeadlineExceeded`].
    pub deadline: Option<Instant>,
    /// Once any thread sets this flag, the call fails with [`ErrorKind::Cancelled`].
    pub cancel_flag: Arc<AtomicBool>,
}

impl Budget {
    /// Runs `work` on the current thread, and applies this budget to the ucit calls that it makes
    /// on that thread. A nested `run` replaces the budget for its duration.
    ///
    /// An interrupted method that does not return a `Result` unwinds out of `work`, without running
    /// the panic hook, and `run` returns the error. Every [`Model`](crate::Model) stays usable.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let context = Arc::new(CallContext {
            limits: self.limits.0.clone(),
            cancel_flag: self.cancel_flag.clone(),
            ..CallContext::default()
        });
        check_deadline(self.deadline)?;
        let _supervisor = spawn_supervisor(context.clone(), self.deadline)?;
        enter_context(Some(context), || run_in_current_context(work))
    }
}

/// Like [`Budget::run`], but grounds in this process and enforces no limit on time or memory. The
/// caller must poll a [`ResourceWatchdog`](crate::host::ResourceWatchdog), and handle `SIGFPE`.
pub fn run_unsupervised<T>(limits: &Limits, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let limits = limits.0.clone();
    let context = CallContext { limits, is_host_supervised: true, ..CallContext::default() };
    enter_context(Some(Arc::new(context)), || run_in_current_context(work))
}

/// Runs the body of a public method on a large stack, under the caller's budget or else the
/// default one. Returns the error of an aborted call.
pub fn run_api_call<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    match read_context(|_| ()) {
        Some(()) => run_in_current_context(work),
        None => Budget::default().run(work),
    }
}

fn run_in_current_context<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_abort(|| {
        check_interrupt();
        run_with_call_stack(work)
    })
}

/// Returns the resident memory of the process in bytes, or 0 if the system does not report it.
pub fn get_resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |statistics| statistics.physical_mem)
}

pub fn build_memory_limit_error() -> Error {
    MEMORY_MIB.build_error(format!("the run takes more memory than the limit of {MEMORY_MIB} MiB"))
}

/// Starts the thread that interrupts `context`. It ends when the returned sender is dropped.
fn spawn_supervisor(context: Arc<CallContext>, deadline: Option<Instant>) -> Result<Sender<()>> {
    let (sender, receiver) = channel();
    // Memory that the host held before the call does not count.
    let initial_bytes = get_resident_bytes();
    let check_memory = move || {
        let is_exceeded =
            get_resident_bytes().saturating_sub(initial_bytes) > MEMORY_MIB.get_bytes();
        if is_exceeded { Err(build_memory_limit_error()) } else { Ok(()) }
    };
    let supervise = move || {
        enter_context(Some(context.clone()), || {
            while receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if context.is_interrupted() {
                    context.lock_handlers().iter().for_each(|handler| handler());
                } else if let Err(error) = check_deadline(deadline).and_then(|()| check_memory()) {
                    context.violation.get_or_init(|| error);
                }
            }
        })
    };
    match thread::Builder::new().name("ucit-supervisor".to_owned()).spawn(supervise) {
        Ok(_) => Ok(sender),
        Err(cause) => {
            Err(Error::new(format!("cannot start a thread: {cause}")).with_kind(ErrorKind::System))
        }
    }
}

fn check_deadline(deadline: Option<Instant>) -> Result<()> {
    if deadline.is_none_or(|deadline| Instant::now() < deadline) {
        return Ok(());
    }
    let error = Error::new("the deadline passed before the call finished");
    Err(error.with_kind(ErrorKind::DeadlineExceeded))
}
