//! Serializes the creation of clingo symbols. clingo's symbol table is global to the process, and
//! an insertion by one thread can invalidate references that another thread holds.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Prevents ucit from creating clingo symbols until the returned guard is dropped.
///
/// Only a program that calls the `clingo` crate directly while other threads use ucit needs this.
/// It must hold the guard around its own calls, and must not call ucit while it holds the guard.
pub fn lock_clingo() -> MutexGuard<'static, ()> {
    static SYMBOLS: Mutex<()> = Mutex::new(());
    SYMBOLS.lock().unwrap_or_else(PoisonError::into_inner)
}
