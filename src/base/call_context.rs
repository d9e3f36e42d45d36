//! The state of the API call that the current thread executes: its limits and its interruption.
//!
//! An interrupted call unwinds to its entry point, so it never yields a partial result.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::base::error::{Error, ErrorKind, Result};

thread_local! {
    static CURRENT: RefCell<Option<Arc<CallContext>>> = const { RefCell::new(None) };
}

/// The state that all threads of one call share.
#[derive(Default)]
pub struct CallContext {
    pub limits: LimitOverrides,
    /// Whether the host enforces the limits on time and memory itself, by terminating its process.
    pub is_host_supervised: bool,
    pub cancel_flag: Arc<AtomicBool>,
    /// Set when the deadline or the memory limit is exceeded.
    pub violation: OnceLock<Error>,
    pub interrupt_handlers: Mutex<Vec<InterruptHandler>>,
}

/// The limits that differ from their defaults.
#[derive(Debug, Clone, Default)]
pub struct LimitOverrides {
    pub values_by_name: BTreeMap<&'static str, usize>,
    /// Whether an error should name a limit's environment variable.
    pub is_from_environment: bool,
}

/// Stops foreign code that cannot call [`check_interrupt`]. It runs on another thread.
pub type InterruptHandler = Arc<dyn Fn() + Send + Sync>;

/// Unregisters an [`InterruptHandler`] when dropped, waiting for it if it is running.
pub struct HandlerRegistration(Option<Arc<CallContext>>, InterruptHandler);

/// A context that was removed from its thread, and is restored when this value is dropped.
pub struct SuspendedCall(Option<Arc<CallContext>>);

/// The unwind payload of [`abort_call`].
struct AbortedCall(Error);

/// Calls `read` with the context of the current thread. Returns `None` outside any call.
#[inline]
pub fn read_context<T>(read: impl FnOnce(&CallContext) -> T) -> Option<T> {
    CURRENT.with_borrow(|context| context.as_deref().map(read))
}

/// Returns whether [`check_interrupt`] would abort the call.
#[inline]
pub fn is_interrupted() -> bool {
    read_context(CallContext::is_interrupted).unwrap_or(false)
}

/// Aborts the current call if it was cancelled, or exceeded its deadline or memory limit.
#[inline]
pub fn check_interrupt() {
    #[cold]
    fn abort_interrupted_call() -> ! {
        let violation = read_context(|context| context.violation.get().cloned()).flatten();
        let build_error = || Error::new("the call was cancelled").with_kind(ErrorKind::Cancelled);
        abort_call(violation.unwrap_or_else(build_error))
    }
    if is_interrupted() {
        abort_interrupted_call();
    }
}

/// Unwinds to the nearest [`catch_abort`], which returns `error`. The panic hook does not run.
pub fn abort_call(error: Error) -> ! {
    resume_unwind(Box::new(AbortedCall(error)))
}

/// Returns the result of `work`, or the error that it passes to [`abort_call`].
pub fn catch_abort<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // A model is immutable, and its lazy fields stay unset if their initialization unwinds.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        match payload.downcast::<AbortedCall>() {
            Ok(aborted) => Err(aborted.0),
            Err(payload) => resume_unwind(payload),
        }
    })
}

/// Runs `work` with `context` as the context of the current thread.
pub fn enter_context<T>(context: Option<Arc<CallContext>>, work: impl FnOnce() -> T) -> T {
    let _previous = SuspendedCall(CURRENT.replace(context));
    work()
}

/// Removes the context from the current thread. Every use of rayon must hold the result, because a
/// worker that waits for a job runs the jobs of other calls, which must not see this context.
#[must_use]
pub fn suspend_call() -> SuspendedCall {
    SuspendedCall(CURRENT.take())
}

/// Registers `handler`, which is called repeatedly once the current call is interrupted.
#[must_use]
pub fn register_interrupt_handler(handler: InterruptHandler) -> HandlerRegistration {
    let context = CURRENT.with_borrow(Clone::clone);
    context.iter().for_each(|context| context.lock_handlers().push(handler.clone()));
    HandlerRegistration(context, handler)
}

impl CallContext {
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.cancel_flag.load(Relaxed) || self.violation.get().is_some()
    }

    pub fn lock_handlers(&self) -> MutexGuard<'_, Vec<InterruptHandler>> {
        self.interrupt_handlers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SuspendedCall {
    /// Runs `job` as part of the suspended call, on any thread, unless the call is interrupted.
    pub fn run_job<T>(&self, job: impl FnOnce() -> T) -> T {
        enter_context(self.0.clone(), || {
            check_interrupt();
            job()
        })
    }
}

impl Drop for SuspendedCall {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

impl Drop for HandlerRegistration {
    fn drop(&mut self) {
        if let Some(context) = &self.0 {
            context.lock_handlers().retain(|handler| !Arc::ptr_eq(handler, &self.1));
        }
    }
}
