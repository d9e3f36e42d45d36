//! Tests the `configs` directives against brute force and against the equivalent imported files.

mod errors;
mod invalid_values;
mod load;
mod requirements;
mod results;
mod support;
mod version_order;
mod weights;
