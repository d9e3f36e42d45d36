//! The command-line settings that importers depend on.

#[derive(Debug, Clone, Copy)]
pub struct ImportOptions<'a> {
    /// The value of `-t`.
    pub strength: Option<usize>,
    /// Whether a PICT constraint may name a value that its parameter does not have.
    pub allow_unknown_values: bool,
    /// The value of `--package`.
    pub package: Option<&'a str>,
    /// The value of `--job`.
    pub job: Option<&'a str>,
}
