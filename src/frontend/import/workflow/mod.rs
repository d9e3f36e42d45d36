//! Reads the job matrix of a GitHub Actions workflow, as a model or as a list of jobs.

mod comparison;
mod document;
mod jobs;
mod matrix;
mod model;
mod rules;

pub use document::{find_matrix, is_workflow};
pub use matrix::JobMatrix;
pub use model::{declare_matrix, read_workflow_model};
