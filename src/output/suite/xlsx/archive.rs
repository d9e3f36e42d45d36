//! Inspects the ZIP archive of a workbook: its decompressed size, and its content besides values.

use std::fmt::Display;
use std::io::{self, BufReader, Cursor, Read};

use quick_xml::events::Event;
use zip::ZipArchive;

use crate::base::error::{Error, Result};
use crate::base::limits::WORKBOOK_MIB;

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// The signature at the start of an `.xls` file or an encrypted `.xlsx` file.
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

pub fn has_workbook_signature(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP_SIGNATURE) || bytes.starts_with(COMPOUND_FILE_SIGNATURE)
}

pub fn build_read_error(file_name: &str, cause: impl Display) -> Error {
    Error::new(format!("cannot read {file_name} as an xlsx workbook: {cause}"))
        .help("save it as .xlsx or .csv, without a password")
}

pub fn build_size_error(file_name: &str) -> Error {
    WORKBOOK_MIB
        .build_error(format!("{file_name} expands to more than the limit of {WORKBOOK_MIB} MiB"))
}

/// Fails if the archive is malformed, or exceeds the limit when decompressed.
pub fn check_archive(file_name: &str, bytes: &[u8]) -> Result<()> {
    if bytes.starts_with(COMPOUND_FILE_SIGNATURE) {
        return Err(build_read_error(file_name, "it is encrypted, or in the older .xls format"));
    }
    let mut archive =
        ZipArchive::new(Cursor::new(bytes)).map_err(|cause| build_read_error(file_name, cause))?;
    if archive.index_for_name("mimetype").is_some() {
        return Err(build_read_error(file_name, "it is an OpenDocument file"));
    }
    let mut remaining_size = WORKBOOK_MIB.get_bytes() as u64;
    if archive.decompressed_size().is_some_and(|size| size > remaining_size.into()) {
        return Err(build_size_error(file_name));
    }
    // The declared sizes can be incorrect, so each entry is also measured.
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|cause| build_read_error(file_name, cause))?;
        let size = io::copy(&mut entry.take(remaining_size.saturating_add(1)), &mut io::sink());
        let size = size.map_err(|cause| build_read_error(file_name, cause))?;
        remaining_size =
            remaining_size.checked_sub(size).ok_or_else(|| build_size_error(file_name))?;
    }
    Ok(())
}

/// Describes the first content of the workbook that is neither a cell value nor formatting.
pub fn find_extra_content(file_name: &str, bytes: &[u8]) -> Result<Option<&'static str>> {
    let mut archive =
        ZipArchive::new(Cursor::new(bytes)).map_err(|cause| build_read_error(file_name, cause))?;
    let mut buffer = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|cause| build_read_error(file_name, cause))?;
        let name = entry.name().map_err(|cause| build_read_error(file_name, cause))?;
        if name.ends_with("vbaProject.bin") {
            return Ok(Some("macros"));
        } else if !name.starts_with("xl/") || !name.ends_with(".xml") {
            continue;
        }
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(entry));
        loop {
            buffer.clear();
            match reader
                .read_event_into(&mut buffer)
                .map_err(|cause| build_read_error(file_name, cause))?
            {
                Event::Eof => break,
                Event::Start(element) | Event::Empty(element) => {
                    if let Some(description) = describe_element(element.local_name().as_ref()) {
                        return Ok(Some(description));
                    }
                }
                _ => {}
            }
        }
    }
    Ok(None)
}

fn describe_element(local_name: &str) -> Option<&'static str> {
    Some(match local_name {
        "f" => "formulas",
        "comment" | "threadedComment" => "comments",
        "hyperlink" => "hyperlinks",
        "mergeCell" => "merged cells",
        "dataValidation" => "data validation",
        "conditionalFormatting" => "conditional formatting",
        "twoCellAnchor" | "oneCellAnchor" | "absoluteAnchor" | "oleObject" => "charts or images",
        "tablePart" | "pivotTableDefinition" => "table definitions",
        "sheetProtection" => "sheet protection",
        _ => return None,
    })
}
