//! clingo's interned terms. Each takes 8 bytes, so millions of atoms can be stored.

use clingo::SymbolType;
use clingo_sys::{clingo_symbol_arguments, clingo_symbol_t};

use super::failure::UnwrapOrUnwind;
use super::lock_clingo;
use crate::base::call_context::{abort_call, check_interrupt};
use crate::base::error::Error;
use crate::base::limits::{STACK_LIMIT_HELP, TERM_DEPTH, TERM_SIZE};
use crate::base::stack::run_recursive_step;
use crate::base::term::Term;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(pub(super) clingo::Symbol);

impl Symbol {
    /// Returns `None` if `term` contains a NUL character, which ASP text cannot contain.
    pub fn new(term: &Term) -> Option<Self> {
        let _symbols = lock_clingo();
        Self::create_symbol(term)
    }

    fn create_symbol(term: &Term) -> Option<Self> {
        Some(Self(match term {
            Term::Infimum => clingo::Symbol::create_infimum(),
            Term::Supremum => clingo::Symbol::create_supremum(),
            Term::Number(number) => clingo::Symbol::create_number(*number),
            Term::String(text) => clingo::Symbol::create_string(text).ok()?,
            Term::Function(name, arguments) => {
                let arguments: Option<Vec<_>> = arguments
                    .iter()
                    .map(|argument| Some(Self::create_symbol(argument)?.0))
                    .collect();
                let is_positive = !name.starts_with('-');
                clingo::Symbol::create_function(
                    name.trim_start_matches('-'),
                    &arguments?,
                    is_positive,
                )
                .ok()?
            }
        }))
    }

    /// Converts to a `Term`, after [`Self::check_size`].
    pub fn to_term(self) -> Term {
        self.check_size();
        self.to_term_unchecked()
    }

    /// Aborts the call if this symbol exceeds `TERM_DEPTH` or `TERM_SIZE`, or if the call is
    /// interrupted.
    pub fn check_size(self) {
        check_interrupt();
        self.check_subterms(1, &mut 0);
    }

    fn check_subterms(self, depth: usize, subterm_count: &mut usize) {
        if depth > TERM_DEPTH {
            let message =
                format!("rules build a term that nests deeper than the limit of {TERM_DEPTH}");
            abort_call(Error::new(message).help(STACK_LIMIT_HELP));
        }
        let arguments = self.get_raw_arguments();
        *subterm_count += arguments.len();
        if *subterm_count > TERM_SIZE {
            let message =
                format!("rules build a term with more subterms than the limit of {TERM_SIZE}");
            abort_call(Error::new(message).help(
                "look for a recursive rule that repeats a variable in its head, as in `f(X, X)`",
            ));
        }
        if !arguments.is_empty() {
            run_recursive_step(|| {
                for &argument in arguments {
                    Self(argument.into()).check_subterms(depth + 1, subterm_count);
                }
            });
        }
    }

    fn to_term_unchecked(self) -> Term {
        match self.0.symbol_type().unwrap_or_unwind() {
            SymbolType::Infimum => Term::Infimum,
            SymbolType::Supremum => Term::Supremum,
            SymbolType::Number => Term::Number(self.0.number().unwrap_or_unwind()),
            SymbolType::String => Term::String(self.0.string().unwrap_or_unwind().to_owned()),
            SymbolType::Function => {
                let sign = if self.0.is_negative().unwrap_or_unwind() { "-" } else { "" };
                let name = format!("{sign}{}", self.0.name().unwrap_or_unwind());
                let arguments = self
                    .get_raw_arguments()
                    .iter()
                    .map(|&argument| Self(argument.into()).to_term_unchecked());
                Term::Function(name, run_recursive_step(|| arguments.collect()))
            }
        }
    }

    /// Returns the arguments of a function symbol, or an empty vector for any other symbol.
    pub fn get_arguments(self) -> Vec<Self> {
        self.get_raw_arguments().iter().map(|&argument| Self(argument.into())).collect()
    }

    /// Borrows the arguments from clingo's table, which the `clingo` crate would copy.
    fn get_raw_arguments(self) -> &'static [clingo_symbol_t] {
        let (mut first, mut length) = (std::ptr::null(), 0);
        let is_function = matches!(self.0.symbol_type(), Ok(SymbolType::Function));
        // SAFETY: the output pointers are valid, and clingo never frees or moves a symbol.
        unsafe {
            if is_function
                && clingo_symbol_arguments(self.0.into(), &mut first, &mut length)
                && length > 0
            {
                std::slice::from_raw_parts(first, length)
            } else {
                &[]
            }
        }
    }
}
