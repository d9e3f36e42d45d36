//! Replaces the content of a regular file, and preserves its links, owner, mode and attributes.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use super::shutdown;

/// The new content of `target_path`. The target is unchanged until [`Self::commit`].
pub struct FileReplacement<'a> {
    target_path: &'a Path,
    /// The target, opened for writing, if it exists.
    target_file: Option<File>,
    pub temporary_file: File,
    /// Whether renaming `temporary_file` over the target changes nothing but the content.
    can_rename: bool,
}

impl<'a> FileReplacement<'a> {
    /// Creates the temporary file for `target_path`, which must not be a symbolic link. Only one
    /// replacement may exist at a time.
    pub fn new(target_path: &'a Path) -> io::Result<Self> {
        let target_file = open_existing(target_path)?;
        let (temporary_file, is_sibling) = match create_sibling(target_path) {
            Ok(file) => (file, true),
            // A writable file can be in a read-only directory.
            Err(_) if target_file.is_some() => (tempfile::tempfile()?, false),
            Err(cause) => return Err(cause),
        };
        let can_rename = target_file.as_ref().is_none_or(|target| {
            is_sibling && prepare_rename(target, &temporary_file).unwrap_or(false)
        });
        Ok(Self { target_path, target_file, temporary_file, can_rename })
    }

    /// Renames the temporary file over the target if possible, and otherwise copies its content.
    pub fn commit(mut self) -> io::Result<()> {
        if self.target_file.is_some() {
            // The new content must be on disk before the old content is discarded.
            self.temporary_file.sync_data()?;
        }
        // Holding the guard delays termination by a signal until the target is complete.
        let mut temporary_path = shutdown::lock_temporary_path();
        if let Some(path) = temporary_path.as_ref().filter(|_| self.can_rename) {
            match fs::rename(path, self.target_path) {
                Ok(()) => {
                    *temporary_path = None;
                    return Ok(());
                }
                Err(cause) if self.target_file.is_none() => return Err(cause),
                // A bind-mounted file, for example, cannot be renamed over.
                Err(_) => {}
            }
        }
        let target = self.target_file.as_mut().expect("a new file is always renamed");
        overwrite_in_place(&mut self.temporary_file, target)
    }
}

impl Drop for FileReplacement<'_> {
    fn drop(&mut self) {
        let _ = shutdown::lock_temporary_path().take().map(fs::remove_file);
    }
}

/// Opens `path` for writing without truncating it. Returns `None` if it does not exist.
fn open_existing(path: &Path) -> io::Result<Option<File>> {
    match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        // Checked explicitly, because `open` ignores the mode for the superuser.
        Ok(metadata) if metadata.permissions().readonly() => {
            Err(io::Error::other("the file is read-only"))
        }
        _ => File::options().write(true).open(path).map(Some),
    }
}

/// Creates a hidden file in the directory of `target_path`, and registers it for removal on exit.
fn create_sibling(target_path: &Path) -> io::Result<File> {
    let mut temporary_path = shutdown::lock_temporary_path();
    let created = tempfile::Builder::new()
        .prefix(".ucit-")
        .make_in(target_path.with_file_name("."), |path| File::create_new(path));
    // Only the kind is reported, because the message would name the temporary file.
    let (file, path) = created.map_err(|cause| cause.kind())?.keep()?;
    *temporary_path = Some(path);
    Ok(file)
}

/// Copies the mode, owner, group and extended attributes, which include access control lists.
/// Returns whether `source` has no other hard link, so that `destination` can be renamed over it.
#[cfg(unix)]
fn prepare_rename(source: &File, destination: &File) -> io::Result<bool> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    let metadata = source.metadata()?;
    destination.set_permissions(metadata.permissions())?;
    fchown(destination, Some(metadata.uid()), Some(metadata.gid()))?;
    // Listing fails on a file system that has no extended attributes.
    for name in source.list_xattr().into_iter().flatten() {
        destination.set_xattr(&name, &source.get_xattr(&name)?.unwrap_or_default())?;
    }
    Ok(metadata.nlink() == 1)
}

/// Returns `false`: the standard library cannot copy this platform's metadata, and writing in place
/// preserves it.
#[cfg(not(unix))]
fn prepare_rename(_source: &File, _destination: &File) -> io::Result<bool> {
    Ok(false)
}

/// Appends the bytes past the old length first, so that a full disk leaves the old content intact.
fn overwrite_in_place(source: &mut File, target: &mut File) -> io::Result<()> {
    let (old_length, new_length) = (target.metadata()?.len(), source.metadata()?.len());
    source.seek(SeekFrom::Start(old_length))?;
    target.seek(SeekFrom::Start(old_length))?;
    if let Err(cause) = io::copy(source, target) {
        target.set_len(old_length)?;
        return Err(cause);
    }
    source.rewind()?;
    target.rewind()?;
    io::copy(&mut source.take(old_length), target)?;
    target.set_len(new_length)?;
    target.sync_data()
}
