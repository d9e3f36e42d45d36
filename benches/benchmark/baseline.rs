//! Runs the tests' scalar FIPOG in a child process, as a baseline that requires no peer tool.

use std::io::{BufWriter, Write, stdout};

use anyhow::Result;
use itertools::Itertools;

#[path = "../../src/tests/fipog.rs"]
mod fipog;

pub fn construct_and_print(value_count: usize, column_count: usize, strength: usize) -> Result<()> {
    let mut writer = BufWriter::new(stdout().lock());
    writeln!(writer, "{}", (0..column_count).map(|column| format!("p{column}")).format(","))?;
    for row in fipog::construct_with_fipog(&vec![value_count; column_count], strength) {
        writeln!(writer, "{}", row.iter().map(|cell| cell.unwrap_or(0)).format(","))?;
    }
    Ok(writer.flush()?)
}
