//! The file of `run --results`, which holds every finished result at all times.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::{Duration, Instant};

use ucit::run::{ResultLog, TestRecord};
use ucit::{Error, Result};

use super::output::OutputDestination;

/// The interval between syncs. A write persists after a crash of ucit. Only a crash of the system
/// needs a sync, which is slow.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);

pub struct ResultsFile<'a> {
    path: &'a Path,
    pub log: ResultLog,
    file: File,
    last_sync_time: Instant,
}

impl<'a> ResultsFile<'a> {
    /// Locks the file at `path` if it exists, calls `read_log`, and writes the log to `path`.
    pub fn open(path: &'a Path, read_log: impl FnOnce() -> Result<ResultLog>) -> Result<Self> {
        if path == Path::new("-") || path.exists() && !path.is_file() {
            return Err(Error::new(format!(
                "--results needs a regular file, not {}",
                path.display()
            )));
        }
        let old_lock = path.exists().then(|| open_locked(path)).transpose()?;
        let log = read_log()?;
        replace_file(path, &log)?;
        // The replacement is usually a new file, but can be the old one.
        drop(old_lock);
        Ok(Self { path, log, file: open_locked(path)?, last_sync_time: Instant::now() })
    }

    pub fn append_record(&mut self, record: &TestRecord) -> Result<()> {
        let row = self.log.record_result(&record.test, record.result);
        self.insert_row(&row).map_err(|cause| Error::from_write_failure(self.path, &cause))
    }

    /// Removes the rows that later ones supersede.
    pub fn close(self) -> Result<()> {
        if self.log.has_superseded_rows() {
            return replace_file(self.path, &self.log);
        }
        self.file.sync_data().map_err(|cause| Error::from_write_failure(self.path, &cause))
    }

    /// Uses a single write, and restores the previous content if that fails, as on a full disk.
    fn insert_row(&mut self, row: &str) -> io::Result<()> {
        let (length, trailer) = (self.file.metadata()?.len(), self.log.get_trailer());
        let offset = length.saturating_sub(trailer.len() as u64);
        if let Err(cause) = self.file.write_all_at(format!("{row}{trailer}").as_bytes(), offset) {
            self.file.set_len(length)?;
            self.file.write_all_at(trailer.as_bytes(), offset)?;
            return Err(cause);
        }
        if self.last_sync_time.elapsed() >= SYNC_INTERVAL {
            self.file.sync_data()?;
            self.last_sync_time = Instant::now();
        }
        Ok(())
    }
}

fn replace_file(path: &Path, log: &ResultLog) -> Result<()> {
    OutputDestination { path: Some(path) }
        .write(|writer| writer.write_all(log.format_file().as_bytes()))
}

fn open_locked(path: &Path) -> Result<File> {
    let file = File::options().write(true).open(path);
    let file = file.map_err(|cause| Error::from_write_failure(path, &cause))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(Error::new(format!("another run is writing to {}", path.display()))
                .help("give each run or shard its own --results file"))
        }
        // Some network file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}
