//! Tests fault localization through the Rust API and `ucit locate`.

mod command;
mod locator;
mod planted;
