//! Analysis of models and suites: verification, enumeration, explanation and fault localization.

pub mod enumerate;
pub mod explain;
pub mod locate;
pub mod mandatory_tests;
pub mod validation;
pub mod verify;
