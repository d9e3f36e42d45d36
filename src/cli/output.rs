//! Writes data to standard output, or to the destination of `-o`.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use ucit::{Error, Result, SuiteFormat};

use super::replacement::FileReplacement;
use super::{input, shutdown};

const BUFFER_BYTES: usize = 1 << 16;
/// The maximum number of symbolic links in a path, as in the Linux kernel.
const MAX_SYMLINK_DEPTH: usize = 40;

/// The destination of `-o`.
pub struct OutputDestination<'a> {
    /// The output path, or `None` for standard output.
    pub path: Option<&'a Path>,
}

/// The kind of file that an output path refers to.
enum OutputTarget {
    /// A duplicate of an inherited descriptor such as `/dev/stdout`, which shares its file offset.
    #[cfg_attr(not(unix), expect(dead_code))]
    Descriptor(File),
    /// A device, a named pipe or another process's descriptor, which a rename would replace.
    Stream,
    /// The path after following symbolic links. The file need not exist.
    RegularFile(PathBuf),
}

pub fn write_stdout(write_data: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    ignore_broken_pipe(write_buffered(io::stdout().lock(), write_data))
        .map_err(|cause| Error::new(format!("cannot write to standard output: {cause}")))
}

pub fn print_text(text: &str) -> Result<()> {
    write_stdout(|writer| writer.write_all(text.as_bytes()))
}

impl<'a> OutputDestination<'a> {
    /// Returns an error, before any long search, if `path` is not writable or is one of `input_paths`.
    pub fn new<'b>(
        path: Option<&'a Path>,
        input_paths: impl IntoIterator<Item = &'b Path>,
    ) -> Result<Self> {
        let destination = Self { path: path.filter(|path| !input::is_standard_stream(path)) };
        destination.check_not_input(input_paths)?;
        if let Some(path) = destination.path {
            let result = resolve_target(path).and_then(|target| match target {
                OutputTarget::RegularFile(path) => FileReplacement::new(&path).map(drop),
                _ => Ok(()),
            });
            result.map_err(|cause| Error::from_write_failure(path, &cause))?;
        }
        Ok(destination)
    }

    pub fn check_not_input<'b>(
        &self,
        input_paths: impl IntoIterator<Item = &'b Path>,
    ) -> Result<()> {
        match self.path.filter(|path| path.is_file()) {
            Some(path)
                if input_paths.into_iter().any(|input_path| self.is_same_file(input_path)) =>
            {
                Err(Error::new(format!("{} is an input of this command", path.display()))
                    .help("give -o another file"))
            }
            _ => Ok(()),
        }
    }

    /// Returns an error if `format` is binary and the destination is a terminal.
    pub fn check_binary_format(&self, format: SuiteFormat) -> Result<()> {
        if format == SuiteFormat::Xlsx && self.path.map_or(io::stdout().is_terminal(), is_terminal)
        {
            return Err(Error::new(
                "the xlsx format is binary, and cannot be written to a terminal",
            )
            .help("pass `-o FILE.xlsx`, or redirect standard output"));
        }
        Ok(())
    }

    /// Returns whether the destination is the regular file at `input_path`, through any kind of
    /// link.
    pub fn is_same_file(&self, input_path: &Path) -> bool {
        let get_identity = |path: &Path| get_file_identity(input::resolve_stdin(path));
        self.path
            .and_then(get_identity)
            .is_some_and(|identity| get_identity(input_path) == Some(identity))
    }

    pub fn write(&self, write_data: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let Some(path) = self.path else { return write_stdout(write_data) };
        let result = resolve_target(path).and_then(|target| match target {
            OutputTarget::Descriptor(file) => ignore_broken_pipe(write_buffered(file, write_data)),
            OutputTarget::Stream => {
                let file = File::options().append(true).open(path)?;
                ignore_broken_pipe(write_buffered(file, write_data))
            }
            OutputTarget::RegularFile(target_path) => {
                shutdown::mark_result_available();
                let replacement = FileReplacement::new(&target_path)?;
                write_buffered(&replacement.temporary_file, write_data)?;
                replacement.commit()
            }
        });
        result.map_err(|cause| Error::from_write_failure(path, &cause))
    }
}

fn resolve_target(path: &Path) -> io::Result<OutputTarget> {
    let mut path = path.to_owned();
    for _ in 0..MAX_SYMLINK_DEPTH {
        let is_directory = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let name = path.file_name().filter(|_| !is_directory).ok_or(ErrorKind::IsADirectory)?;
        let directory =
            path.with_file_name(".").canonicalize().map_err(|cause| match cause.kind() {
                ErrorKind::NotFound => io::Error::other("its directory does not exist"),
                _ => cause,
            })?;
        #[cfg(unix)]
        if directory.ends_with("fd")
            && (directory.starts_with("/proc") || directory == Path::new("/dev/fd"))
        {
            return resolve_descriptor(&directory, name);
        }
        match path.read_link() {
            Ok(link) => path = directory.join(link),
            Err(_) if path.exists() && !path.is_file() => return Ok(OutputTarget::Stream),
            Err(_) => return Ok(OutputTarget::RegularFile(directory.join(name))),
        }
    }
    Err(io::Error::other("Too many levels of symbolic links"))
}

/// Resolves the entry `name` of `directory`, which lists the descriptors of a process.
#[cfg(unix)]
fn resolve_descriptor(directory: &Path, name: &std::ffi::OsStr) -> io::Result<OutputTarget> {
    directory.join(name).symlink_metadata()?;
    let is_inherited = Path::new("/dev/fd").canonicalize().is_ok_and(|own| own == directory);
    let number = name.to_string_lossy().parse().ok().filter(|_| is_inherited);
    let Some(number) = number else { return Ok(OutputTarget::Stream) };
    // SAFETY: the descriptor is open, since its directory entry exists, and is only duplicated.
    let descriptor = unsafe { std::os::fd::BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?;
    Ok(OutputTarget::Descriptor(descriptor.into()))
}

/// Returns the device and inode of `path`, or `None` if it is not a regular file.
#[cfg(unix)]
fn get_file_identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;

    let metadata = path.metadata().ok()?;
    metadata.is_file().then(|| (metadata.dev(), metadata.ino()))
}

/// Returns the canonical form of `path`, or `None` if it is not a regular file.
#[cfg(not(unix))]
fn get_file_identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|path| path.is_file())
}

#[cfg(unix)]
fn is_terminal(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;

    // Only a character device is opened, because opening a named pipe blocks.
    path.metadata().is_ok_and(|metadata| metadata.file_type().is_char_device())
        && File::options().append(true).open(path).is_ok_and(|file| file.is_terminal())
}

#[cfg(not(unix))]
fn is_terminal(path: &Path) -> bool {
    File::options().append(true).open(path).is_ok_and(|file| file.is_terminal())
}

/// Converts a broken pipe error in `result` to success, because a reader such as `head` may close
/// the pipe early.
fn ignore_broken_pipe(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|cause| if cause.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(cause) })
}

fn write_buffered(
    writer: impl Write,
    write_data: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(BUFFER_BYTES, writer);
    write_data(&mut writer)?;
    writer.flush()
}
