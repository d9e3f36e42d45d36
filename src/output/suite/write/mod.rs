//! Writes a suite, rendering chunks of rows in parallel.

mod cell;
mod grid;
mod json;
mod output;
mod renderer;

use std::io::{self, Write};
use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

pub use output::SuiteOutput;

use super::defines::write_defines;
use super::escape::EscapeStyle;
use super::format::{BYTE_ORDER_MARK, SuiteDialect, SuiteFormat};
use crate::base::call_context::{check_interrupt, suspend_call};
use renderer::RowRenderer;

/// The number of cells that one thread renders per task.
const CELLS_PER_CHUNK: usize = 1 << 14;
/// The number of rendered chunks per write batch.
const CHUNKS_PER_BATCH: usize = 32;

impl SuiteOutput<'_> {
    pub fn write(&self, dialect: impl Into<SuiteDialect>, out: &mut dyn Write) -> io::Result<()> {
        let dialect = dialect.into();
        if dialect.format == SuiteFormat::Defines {
            return write_defines(&self.problem.layout, self.spellings, self.tests, out);
        }
        let renderer = RowRenderer::new(self, dialect);
        if dialect.has_bom {
            out.write_all(BYTE_ORDER_MARK.as_bytes())?;
        }
        let is_json = renderer.style == EscapeStyle::Verbatim;
        out.write_all(
            if is_json { renderer.render_json_prefix() } else { renderer.render_header() }
                .as_bytes(),
        )?;
        let test_count = self.tests.len();
        let rows_per_chunk = (CELLS_PER_CHUNK / (1 + self.spellings.headers.len())).max(64);
        let chunks = (0..test_count)
            .step_by(rows_per_chunk)
            .map(|start| start..test_count.min(start + rows_per_chunk));
        let mut write_chunks =
            |texts: Vec<String>| texts.iter().try_for_each(|text| out.write_all(text.as_bytes()));
        // Each batch is rendered while the previous batch is written.
        let mut rendered = Vec::new();
        for batch in chunks.collect_vec().chunks(CHUNKS_PER_BATCH) {
            let texts = std::mem::take(&mut rendered);
            let render = |rows: &Range<usize>| renderer.render_rows(rows.clone());
            check_interrupt();
            let _call = suspend_call();
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| rendered = batch.par_iter().map(render).collect());
                write_chunks(texts)
            })?;
        }
        write_chunks(rendered)?;
        if is_json { out.write_all(renderer.render_json_suffix().as_bytes()) } else { Ok(()) }
    }

    /// Returns the text before the rows, and the rows. Closing brackets are omitted, so that more
    /// rows can follow.
    pub fn render_open_ended(&self, dialect: SuiteDialect) -> (String, String) {
        let renderer = RowRenderer::new(self, dialect);
        let header = match renderer.style {
            EscapeStyle::Verbatim => renderer.render_json_prefix(),
            _ => renderer.render_header(),
        };
        let bom = if dialect.has_bom { BYTE_ORDER_MARK } else { "" };
        (format!("{bom}{header}"), renderer.render_rows(0..self.tests.len()))
    }
}

impl RowRenderer<'_> {
    fn render_rows(&self, rows: Range<usize>) -> String {
        let mut text = String::new();
        let mut occurrence_counts = vec![0; self.values.len()];
        for row in rows {
            if self.style == EscapeStyle::Verbatim {
                self.append_object(&mut text, row, &mut occurrence_counts);
            } else {
                self.append_line(&mut text, row, &mut occurrence_counts);
            }
        }
        text
    }
}
