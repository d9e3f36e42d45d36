//! Rejects PICT's command-line flags, which clap would misread: `-o:3` would name an output file.

use std::path::Path;

use ucit::{Error, Result};

/// Returns an error that names ucit's equivalent of the first PICT flag in the process arguments.
pub fn reject_pict_flags() -> Result<()> {
    let arguments = std::env::args_os().skip(1).take_while(|argument| argument != "--");
    let mut previous = String::new();
    for argument in arguments.map(|argument| argument.to_string_lossy().into_owned()) {
        let is_split = previous == "-o" && argument.starts_with(':');
        let flag = if is_split { format!("-o{argument}") } else { argument.clone() };
        if let Some(help) = suggest_equivalent(&flag) {
            return Err(
                Error::new(format!("`{flag}` is an option of PICT, not of ucit")).help(help)
            );
        }
        previous = argument;
    }
    Ok(())
}

fn suggest_equivalent(flag: &str) -> Option<String> {
    let (name, value) = match flag.strip_prefix('/') {
        Some(_) if Path::new(flag).exists() => return None,
        Some(rest) => rest.split_once(':').unwrap_or((rest, "")),
        None => flag.strip_prefix('-')?.split_once(':')?,
    };
    let value_or = |placeholder| if value.is_empty() { placeholder } else { value };
    Some(match name.to_ascii_lowercase().as_str() {
        "o" => {
            let strength = if value.parse::<usize>().is_ok() { value } else { "N" };
            format!("set the strength with `-t {strength}`; `-o FILE` sets the output file")
        }
        "e" => format!("keep existing tests with `--extend {}`", value_or("SUITE")),
        "r" => format!("set the random seed with `--seed {}`", value_or("N")),
        "f" => format!("set the output format with `--format {}`", value_or("FORMAT")),
        "s" => "ucit always prints statistics to standard error".to_owned(),
        "a" | "c" | "d" | "n" => "ucit has no equivalent; `--help` lists its options".to_owned(),
        _ => return None,
    })
}
