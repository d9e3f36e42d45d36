//! The states that a macro can be in, each with the builds in which it applies.

use std::rc::Rc;

use super::directive::MacroBody;
use crate::base::circuit::Lit;

#[derive(Clone)]
pub enum MacroState {
    Undefined,
    Defined(Rc<MacroBody>),
    /// The build defines the macro. Its values are chosen after all of its tests are known.
    Free,
    /// The macro is defined with an unknown value, like a compiler built-in.
    Builtin,
    /// It is unknown whether the macro is defined.
    Unknown,
    /// An unused slot of a `push_macro` stack.
    EmptySlot,
}

/// States whose wires are mutually exclusive, and of which one holds in each build.
pub type MacroCases = Vec<(MacroState, Lit)>;
