//! Converts the xterm study, a JSON list of virtual parameters, to a model.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

/// Writes the model and its decision system to `output_directory`, and returns the model's path.
pub fn convert_study(study_path: &Path, output_directory: &Path) -> Result<PathBuf> {
    let study: Value = serde_json::from_str(&fs::read_to_string(study_path)?)?;
    let get_array =
        |key| study[key].as_array().with_context(|| format!("the study has no array `{key}`"));
    let variables = get_array("variables")?.iter();
    let variables: Value =
        variables.map(|name| json!({"name": name, "values": [false, true]})).collect();
    let decisions = get_array("virtual_parameters")?.iter().enumerate();
    let decisions: Value = decisions
        .map(|(index, outcomes)| json!({"id": format!("d{index}"), "outcomes": outcomes}))
        .collect();
    let system = json!({"variables": variables, "decisions": decisions});
    fs::write(output_directory.join("xterm-decisions.json"), system.to_string())?;
    let model = output_directory.join("xterm.ucit");
    let directives = "## decision_system $<file: 'xterm-decisions.json'>$ ##\n\
                      ## decision_coverage ##\n";
    fs::write(&model, directives)?;
    Ok(model)
}
