//! Records the statements that clingo's grounder outputs.
//!
//! The `clingo` crate's observer builds slices from the null pointers of empty lists, which aborts
//! a build with debug assertions. This observer is therefore registered through the C interface.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clingo_sys::{
    clingo_control, clingo_control_register_observer, clingo_ground_program_observer,
    clingo_weighted_literal,
};

use super::{AspLiteral, AspProgram, AspRule, Symbol};
use crate::base::call_context::is_interrupted;
use crate::base::limits::GROUND_RULES;

/// The number of statements that the running grounding has output, or `NOT_GROUNDING`.
pub static GROUNDED_STATEMENT_COUNT: AtomicUsize = AtomicUsize::new(NOT_GROUNDING);
pub const NOT_GROUNDING: usize = usize::MAX;

#[derive(Default)]
pub struct CapturedProgram {
    pub rules: AspProgram,
    pub shown: Vec<(Symbol, Vec<AspLiteral>)>,
    pub externals: Vec<(AspLiteral, ExternalValue)>,
    /// The number of recorded statements of all kinds.
    pub statement_count: usize,
}

/// The truth value that `#external` assigns to an atom.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExternalValue {
    Free,
    True,
    False,
}

/// Redirects the statements of `control` to `captured`, replacing its solver and any other
/// observer. Returns `false` if an allocation fails.
///
/// # Safety
///
/// `control` must be live, and must not ground or open its backend after `captured` is dropped.
pub unsafe fn register_observer(
    control: NonNull<clingo_control>,
    captured: &RefCell<CapturedProgram>,
) -> bool {
    let observer = clingo_ground_program_observer {
        rule: Some(record_rule),
        weight_rule: Some(record_weight_rule),
        output_atom: Some(record_shown_atom),
        output_term: Some(record_shown_term),
        external: Some(record_external),
        acyc_edge: Some(record_acyclic_edge),
        // SAFETY: every field is an optional function, for which zero is `None`.
        ..unsafe { std::mem::zeroed() }
    };
    let data = std::ptr::from_ref(captured).cast_mut().cast();
    // SAFETY: clingo copies `observer`, and the caller guarantees the lifetime of `data`.
    unsafe { clingo_control_register_observer(control.as_ptr(), &observer, true, data) }
}

// SAFETY, for all functions below: clingo passes the `data` pointer of `register_observer`, and
// arrays that are valid during the call. An atom has the same 32-bit representation as its positive
// literal.

unsafe fn build_slice<'a, T>(first: *const T, length: usize) -> &'a [T] {
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, length) } }
}

/// Applies `add` to the `CapturedProgram` at `data`. Returns `false`, which aborts the grounding,
/// once the statement count exceeds `GROUND_RULES` or the call is interrupted.
unsafe fn record_statement(data: *mut c_void, add: impl FnOnce(&mut CapturedProgram)) -> bool {
    let captured = &mut *unsafe { &*data.cast::<RefCell<CapturedProgram>>() }.borrow_mut();
    add(captured);
    captured.statement_count += 1;
    GROUNDED_STATEMENT_COUNT.store(captured.statement_count, Relaxed);
    captured.statement_count <= GROUND_RULES.get() && !is_interrupted()
}

unsafe extern "C" fn record_rule(
    choice: bool,
    head: *const u32,
    head_length: usize,
    body: *const AspLiteral,
    length: usize,
    data: *mut c_void,
) -> bool {
    let (head, body) =
        unsafe { (build_slice(head.cast(), head_length), build_slice(body, length)) };
    unsafe {
        record_statement(data, |program| {
            program.rules.push(AspRule { choice, head, body, sum: None })
        })
    }
}

unsafe extern "C" fn record_weight_rule(
    choice: bool,
    head: *const u32,
    head_length: usize,
    bound: i32,
    body: *const clingo_weighted_literal,
    length: usize,
    data: *mut c_void,
) -> bool {
    let (head, body) =
        unsafe { (build_slice(head.cast(), head_length), build_slice(body, length)) };
    let (body, weights): (Vec<_>, Vec<_>) =
        body.iter().map(|item| (item.literal, item.weight)).unzip();
    let rule = AspRule { choice, head, body: &body, sum: Some((bound, &weights)) };
    unsafe { record_statement(data, |program| program.rules.push(rule)) }
}

unsafe extern "C" fn record_shown_atom(symbol: u64, atom: u32, data: *mut c_void) -> bool {
    // Atom 0 means that `symbol` is a fact.
    unsafe { record_shown_term(symbol, &(atom as AspLiteral), usize::from(atom != 0), data) }
}

unsafe extern "C" fn record_shown_term(
    symbol: u64,
    condition: *const AspLiteral,
    length: usize,
    data: *mut c_void,
) -> bool {
    let condition = unsafe { build_slice(condition, length) }.to_vec();
    unsafe {
        record_statement(data, |program| program.shown.push((Symbol(symbol.into()), condition)))
    }
}

unsafe extern "C" fn record_external(atom: u32, kind: c_int, data: *mut c_void) -> bool {
    let value = match kind as _ {
        clingo_sys::clingo_external_type_e_clingo_external_type_free => ExternalValue::Free,
        clingo_sys::clingo_external_type_e_clingo_external_type_true => ExternalValue::True,
        _ => ExternalValue::False,
    };
    unsafe { record_statement(data, |program| program.externals.push((atom as AspLiteral, value))) }
}

unsafe extern "C" fn record_acyclic_edge(
    from: c_int,
    to: c_int,
    condition: *const AspLiteral,
    length: usize,
    data: *mut c_void,
) -> bool {
    let body = unsafe { build_slice(condition, length) };
    let add = |program: &mut CapturedProgram| {
        // clingo's solver can miss a self-loop, so it is recorded as an equivalent constraint.
        if from == to {
            program.rules.push(AspRule { body, ..AspRule::default() });
        } else {
            program.rules.acyclic_edges.push((from, to, body.to_vec()));
        }
    };
    unsafe { record_statement(data, add) }
}
