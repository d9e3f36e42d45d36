//! Finds the end of ASP comments, in models and in directive arguments.

use super::error::SyntaxError;

/// Returns the byte length of the line comment that continues at `start`. Fails on a lone carriage
/// return inside it.
pub fn measure_line_comment(text: &str, start: usize) -> Result<usize, SyntaxError> {
    let length = find_line_end(&text[start..]);
    let Some(offset) = text[start..start + length].trim_end().find('\r') else { return Ok(length) };
    let message =
        "a lone carriage return does not end a line, so this comment would include the next one";
    Err(SyntaxError::new(start + offset..start + offset + 1, message)
        .with_help("save the file with LF or CRLF line ends"))
}

/// Returns the byte length of a block comment after its `%*`, or `None` if it is not closed. Block
/// comments nest, and inside one `%` comments out the rest of the line.
pub fn measure_block_comment(text: &str) -> Option<usize> {
    let (mut offset, mut depth) = (0, 1);
    while depth > 0 {
        match &text.as_bytes()[offset..] {
            [] => return None,
            [b'*', b'%', ..] => (offset, depth) = (offset + 2, depth - 1),
            [b'%', b'*', ..] => (offset, depth) = (offset + 2, depth + 1),
            [b'%', ..] => offset += find_line_end(&text[offset..]),
            _ => offset += 1,
        }
    }
    Some(offset)
}

fn find_line_end(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}
