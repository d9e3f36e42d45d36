//! Tests that use the crate's internals and span several modules. The tests in `tests/` use only
//! the public API.

mod arrays;
mod coverage;
mod fipog;
mod front_end;
mod support;
mod validity;
