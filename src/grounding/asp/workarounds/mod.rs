//! Rewrites ASP text so that clingo 5.6.2 grounds it as current clingo does.
//!
//! `docs/clingo.md` lists the upstream fixes. A statement that none of them affects is not changed.

mod ast;
mod bounds;
mod choice_variables;
mod comparisons;
mod constants;
mod edits;
mod linear;
mod rewrite;
mod scanner;
mod scopes;

pub use rewrite::rewrite_program;
