//! A pre-rendered cell, stored so that it is fast to copy.

/// A rendered cell. Short text is padded to `PADDED_LENGTH` bytes, because a fixed-length copy is a
/// single instruction.
pub struct RenderedCell {
    padded: String,
    length: usize,
}

impl RenderedCell {
    const PADDED_LENGTH: usize = 16;

    pub fn new(text: String) -> Self {
        let length = text.len();
        Self { padded: text + &" ".repeat(Self::PADDED_LENGTH.saturating_sub(length)), length }
    }

    #[inline]
    pub fn append_to(&self, text: &mut String) {
        if self.padded.len() == Self::PADDED_LENGTH {
            let end = text.len() + self.length;
            text.push_str(&self.padded[..Self::PADDED_LENGTH]);
            text.truncate(end);
        } else {
            text.push_str(&self.padded);
        }
    }
}
