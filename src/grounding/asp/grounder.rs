//! Grounds ASP text once and captures the result instead of solving it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use clingo::defaults::Non;
use clingo::{ClingoError, ControlCtx, GenericControl, Logger, Part, SolverLiteral, Warning};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::capture::{
    self, CapturedProgram, ExternalValue, GROUNDED_STATEMENT_COUNT, NOT_GROUNDING,
};
use super::failure::{UnwrapOrUnwind, build_out_of_memory_error, is_out_of_memory};
use super::workarounds::rewrite_program;
use super::{AspLiteral, AspProgram, AspRule, AtomId, Symbol, lock_clingo};
use crate::base::limits::GROUND_RULES;

pub struct Grounding {
    pub rules: AspProgram,
    /// The terms of the `#show` statements, each with the condition under which it is shown.
    pub shown: Vec<(Symbol, Vec<AspLiteral>)>,
    pub messages: Vec<GrounderMessage>,
    /// External atoms that have two different truth values, or a rule as well as `[true]` or
    /// `[free]`.
    pub conflicting_externals: FxHashSet<AtomId>,
    pub(super) atoms: AtomSource,
}

/// The result of a grounding. An error contains at least one message.
pub type GroundingResult = Result<Grounding, Vec<GrounderMessage>>;

/// The storage of a grounding's atoms.
pub(super) enum AtomSource {
    Control(GenericControl<GrounderContext>),
    /// The atoms that a child process sent, by predicate name and arity.
    #[cfg_attr(not(unix), expect(dead_code))]
    Copied(BTreeMap<(String, usize), Vec<NamedAtom>>),
}

/// A ground atom that may be true in an answer set.
#[derive(Debug, Clone, Copy)]
pub struct NamedAtom {
    pub symbol: Symbol,
    pub atom: AtomId,
    pub is_fact: bool,
}

/// A message from clingo. Locations in `text` have the form `<block>:line:column`.
#[derive(Debug, Clone)]
pub struct GrounderMessage {
    pub kind: GrounderMessageKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GrounderMessageKind {
    Error,
    /// The ground program exceeded [`GROUND_RULES`].
    TooLarge,
    OutOfMemory,
    UndefinedOperation,
    UndefinedAtom,
    Other,
}

/// Grounds the `base` part of the program `text`, and holds clingo's lock meanwhile.
pub fn ground_in_process(text: &str) -> GroundingResult {
    let _symbols = lock_clingo();
    let (captured, log) = (RefCell::default(), MessageLog::default());
    GROUNDED_STATEMENT_COUNT.store(0, Relaxed);
    let program = rewrite_program(text);
    let result = ground_program(&program.text, &captured, &log);
    GROUNDED_STATEMENT_COUNT.store(NOT_GROUNDING, Relaxed);
    let CapturedProgram { mut rules, shown, externals, statement_count } = captured.into_inner();
    let mut messages = log.0.take();
    for message in &mut messages {
        message.text = program.restore_message(&message.text);
    }
    match result {
        Ok(control) => {
            let conflicting_externals = apply_externals(&mut rules, externals);
            let atoms = AtomSource::Control(control);
            Ok(Grounding { rules, shown, messages, conflicting_externals, atoms })
        }
        Err(cause) => {
            let kind = match &cause {
                _ if statement_count > GROUND_RULES.get() => GrounderMessageKind::TooLarge,
                cause if is_out_of_memory(cause) => GrounderMessageKind::OutOfMemory,
                _ => GrounderMessageKind::Error,
            };
            messages.push(GrounderMessage { kind, text: cause.to_string() });
            Err(messages)
        }
    }
}

impl Grounding {
    /// Returns the name and arity of each predicate. A classically negated name starts with `-`.
    pub fn list_predicates(&self) -> Vec<(String, usize)> {
        let control = match &self.atoms {
            AtomSource::Control(control) => control,
            AtomSource::Copied(atoms) => return atoms.keys().cloned().collect(),
        };
        let _symbols = lock_clingo();
        let signatures = control.symbolic_atoms().and_then(|atoms| atoms.signatures());
        let convert_signature = |signature: clingo::Signature| {
            let sign = if signature.is_negative() { "-" } else { "" };
            (
                format!("{sign}{}", signature.name().expect("a name is ASCII")),
                signature.arity() as usize,
            )
        };
        signatures.unwrap_or_unwind().into_iter().map(convert_signature).sorted().collect()
    }

    /// Returns the atoms of the predicate `name/arity`, in order of derivation.
    pub fn get_atoms(&self, name: &str, arity: usize) -> Vec<NamedAtom> {
        let control = match &self.atoms {
            AtomSource::Control(control) => control,
            AtomSource::Copied(atoms) => {
                return atoms.get(&(name.to_owned(), arity)).cloned().unwrap_or_default();
            }
        };
        let _symbols = lock_clingo();
        let read_atoms = || -> Result<Vec<NamedAtom>, ClingoError> {
            let is_positive = !name.starts_with('-');
            let signature =
                clingo::Signature::new(name.trim_start_matches('-'), arity as u32, is_positive)?;
            let mut atoms = Vec::new();
            for symbolic_atom in control.symbolic_atoms()?.iter_with_signature(signature)? {
                atoms.push(NamedAtom {
                    symbol: Symbol(symbolic_atom.symbol()?),
                    atom: symbolic_atom.literal()?.get_integer() as AtomId,
                    is_fact: symbolic_atom.is_fact()?,
                });
            }
            Ok(atoms)
        };
        read_atoms().unwrap_or_unwind()
    }
}

fn ground_program(
    text: &str,
    captured: &RefCell<CapturedProgram>,
    log: &MessageLog,
) -> Result<GenericControl<GrounderContext>, ClingoError> {
    let context = || GrounderContext { log: Box::new(log.clone()), no_handler: Non };
    let mut control = clingo::control_with_context(Vec::new(), context())?;
    let result = ground_base(&mut control, text, captured);
    // The crate leaks a control that has an observer, unless its context is replaced. The
    // replacement drops the logger, so afterwards `control` must only be read.
    let control = control.register_control_context(context());
    result.map(|()| control)
}

fn ground_base(
    control: &mut GenericControl<GrounderContext>,
    text: &str,
    captured: &RefCell<CapturedProgram>,
) -> Result<(), ClingoError> {
    // SAFETY: the control is only read once this function has returned.
    if !unsafe { capture::register_observer((&mut *control).into(), captured) } {
        return Err(build_out_of_memory_error());
    }
    control.add("base", &[], text)?;
    // `#show.` disables the default of showing every atom.
    control.add("base", &[], "#show.")?;
    control.ground(&[Part::new("base", Vec::new())?])?;
    // Opening the backend flushes buffered statements, such as `#show` conditions.
    let next_atom = SolverLiteral::from(control.backend()?.add_atom(None)?).get_integer();
    // Reserves the numbers of atoms that occur in a condition but in no rule.
    captured.borrow_mut().rules.reserve_atom(next_atom as AtomId - 1);
    Ok(())
}

/// Adds a fact for each `[true]` external and a choice for each `[free]` one. Returns the atoms
/// whose declaration conflicts with another declaration or with a rule.
fn apply_externals(
    rules: &mut AspProgram,
    externals: Vec<(AspLiteral, ExternalValue)>,
) -> FxHashSet<AtomId> {
    let (mut values, mut conflicting_atoms) = (FxHashMap::default(), FxHashSet::default());
    if externals.is_empty() {
        return conflicting_atoms;
    }
    let defined: FxHashSet<AspLiteral> = rules.iter().flat_map(|rule| rule.head).copied().collect();
    for (atom, value) in externals {
        let (choice, may_be_true) = (value == ExternalValue::Free, value != ExternalValue::False);
        if *values.entry(atom).or_insert(value) != value || may_be_true && defined.contains(&atom) {
            conflicting_atoms.insert(atom as AtomId);
        } else if may_be_true {
            rules.push(AspRule { choice, head: &[atom], ..AspRule::default() });
        }
    }
    conflicting_atoms
}

#[derive(Clone, Default)]
pub(super) struct MessageLog(Rc<RefCell<Vec<GrounderMessage>>>);

pub(super) struct GrounderContext {
    /// The message log. It is boxed, because the `clingo` crate takes its address before it moves
    /// the context.
    log: Box<MessageLog>,
    no_handler: Non,
}

impl ControlCtx for GrounderContext {
    type L = MessageLog;
    type P = Non;
    type O = Non;
    type F = Non;

    fn logger(&mut self) -> (&mut MessageLog, u32) {
        // The message count is unlimited, because a suppressed message could report a dropped
        // value.
        (&mut self.log, u32::MAX)
    }

    fn propagator(&mut self) -> (&mut Non, bool) {
        (&mut self.no_handler, false)
    }

    fn observer(&mut self) -> (&mut Non, bool) {
        (&mut self.no_handler, true)
    }

    fn function_handler(&mut self) -> &mut Non {
        &mut self.no_handler
    }
}

impl Logger for MessageLog {
    fn log(&mut self, code: Warning, text: &str) {
        let kind = match code {
            Warning::RuntimeError => GrounderMessageKind::Error,
            Warning::OperationUndefined => GrounderMessageKind::UndefinedOperation,
            Warning::AtomUndefined => GrounderMessageKind::UndefinedAtom,
            _ => GrounderMessageKind::Other,
        };
        self.0.borrow_mut().push(GrounderMessage { kind, text: text.to_owned() });
    }
}
