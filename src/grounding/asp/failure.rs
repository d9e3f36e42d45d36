//! The failures of clingo that have no location in a program: allocation and an arithmetic trap.

use clingo::{ClingoError, ErrorCode};

use crate::base::call_context::abort_call;
use crate::base::error::{Error, ErrorKind};

pub trait UnwrapOrUnwind<T> {
    fn unwrap_or_unwind(self) -> T;
}

impl<T> UnwrapOrUnwind<T> for Result<T, ClingoError> {
    #[track_caller]
    fn unwrap_or_unwind(self) -> T {
        match self {
            Err(cause) if is_out_of_memory(&cause) => abort_call(
                Error::new("out of memory: an allocation failed").with_kind(ErrorKind::System),
            ),
            result => result
                .expect("clingo returns only allocation errors for its own programs and symbols"),
        }
    }
}

pub fn build_out_of_memory_error() -> ClingoError {
    ClingoError::InternalError { msg: "out of memory", code: ErrorCode::BadAlloc, last: "" }
}

/// Returns the error for `SIGFPE`: clingo's grounder divides without checking for overflow.
pub fn build_division_overflow_error() -> Error {
    Error::new("a rule divides -2147483648 by -1, which does not fit in 32 bits")
        .help("look for `/` or `\\` on a term that has overflowed")
}

pub fn is_out_of_memory(cause: &ClingoError) -> bool {
    matches!(cause, ClingoError::InternalError { code: ErrorCode::BadAlloc, .. })
}
