//! Reads input files as UTF-8 text, enforcing the size limits.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::limits::{FILE_MIB, Limit};
use crate::base::source::Source;

/// Reads a file that is part of a model.
pub fn read_model_file(path: &Path) -> Result<Arc<Source>> {
    decode_utf8(path, read_bytes(path, &FILE_MIB)?)
}

/// Reads all of `reader` as the text of a file called `name`.
pub fn read_stream(name: &str, reader: impl Read, limit: &Limit) -> Result<Arc<Source>> {
    decode_utf8(Path::new(name), read_limited(Path::new(name), reader, 0, limit)?)
}

/// Returns the content of `path`, or an error if it exceeds `limit` mebibytes.
pub fn read_bytes(path: &Path, limit: &Limit) -> Result<Vec<u8>> {
    let file = std::fs::File::open(path).map_err(|cause| build_read_error(path, &cause))?;
    let length = file.metadata().map_err(|cause| build_read_error(path, &cause))?.len();
    read_limited(path, file, length, limit)
}

/// Reads `reader` to its end, and fails if it exceeds `limit`. `known_length` is 0 for a pipe or a
/// device.
pub fn read_limited(
    path: &Path,
    reader: impl Read,
    known_length: u64,
    limit: &Limit,
) -> Result<Vec<u8>> {
    let max_length = limit.get_bytes() as u64;
    if known_length <= max_length {
        let mut bytes = Vec::with_capacity(known_length as usize);
        let result = reader.take(max_length.saturating_add(1)).read_to_end(&mut bytes);
        if result.map_err(|cause| build_read_error(path, &cause))? as u64 <= max_length {
            return Ok(bytes);
        }
    }
    Err(limit.build_error(format!("{} is larger than the limit of {limit} MiB", path.display())))
}

fn build_read_error(path: &Path, cause: &std::io::Error) -> Error {
    Error::new(format!("cannot read {}: {cause}", path.display()))
}

/// Returns an error if `source` contains a NUL character, which clingo cannot parse. UTF-16 text is
/// the usual cause.
pub fn reject_nul(source: &Arc<Source>) -> Result<()> {
    let Some(offset) = source.text.find('\0') else { return Ok(()) };
    Err(Error::new("a model cannot hold a NUL character")
        .with_label(&source.create_span(offset..offset + 1), "here")
        .help("if the file is in UTF-16, save it as UTF-8"))
}

pub fn decode_utf8(path: &Path, bytes: Vec<u8>) -> Result<Arc<Source>> {
    let name = path.display().to_string();
    match String::from_utf8(bytes) {
        Ok(text) => Ok(Source::new(name, text)),
        Err(cause) => {
            let start = cause.utf8_error().valid_up_to();
            let text = String::from_utf8_lossy(cause.as_bytes()).into_owned();
            let end = start + char::REPLACEMENT_CHARACTER.len_utf8();
            let span = Arc::new(Source { name, text }).create_span(start..end);
            Err(Error::new(format!("line {} is not UTF-8 text", span.get_line_number()))
                .with_label(&span, "this byte is in another encoding")
                .help("save the file as UTF-8"))
        }
    }
}
