//! Constructs a suite through the Rust API in a child process, to measure its time and memory.

use std::io::stdout;
use std::path::Path;

use anyhow::Result;
use ucit::{Effort, Model, Monitor, Options, Settings, SuiteFormat};

pub fn construct_and_print(path: &Path) -> Result<()> {
    let model = Model::load(path, &Options::default())?;
    let mut settings = Settings::default();
    settings.effort = Effort::Fast;
    let suite = model.construct(&settings, &Monitor::default())?;
    Ok(suite.write(SuiteFormat::Csv, stdout().lock())?)
}
