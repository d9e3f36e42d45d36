//! A loaded model: its program, its problem and the names that suites print.

mod dead;
mod definition;
mod expansion;

pub use definition::Model;
pub use expansion::{Expansion, Options};
