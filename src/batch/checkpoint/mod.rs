//! The checkpoint folder: a journal of results for each run, and a snapshot for each unfinished solve.
//!
//! A run writes only files of its own, so one that it could not read is still there for the next.

mod journal;
mod legacy;
mod record;
mod snapshots;
mod store;

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

pub(super) use journal::Journals;
pub(super) use snapshots::{Past, Snapshots};
use store::{Header, Store};
use walkdir::WalkDir;

use super::error::cannot_write;
use super::{BatchError, Event, Goal, Job, Listener, Shard};
use crate::formats::OutputFile;

/// A checkpoint folder that this process alone may write to, or it and the other tasks of a split.
pub(super) struct Checkpoint {
    /// All shards' work is read from here.
    root: PathBuf,
    folder: PathBuf,
    is_shared: bool,
    counts: bool,
    settings: String,
    /// Names the files of this run. It grows with time.
    run: u64,
    /// Made when there is a first result to keep.
    journal: Mutex<Option<Store>>,
    pub(super) journals: Journals,
    /// By the fingerprint of their puzzle, the latest first.
    snapshots: HashMap<u64, Vec<PathBuf>>,
    has_failed: AtomicBool,
    /// The system releases them however the process ends.
    _locks: (File, Option<File>),
}

impl Checkpoint {
    pub(super) fn open(root: &Path, job: &Job, listener: Listener<'_>) -> Result<Self, BatchError> {
        let folder = if job.shard == Shard::WHOLE { root.to_owned() } else { root.join(job.shard.tag("shard")) };
        let unwritable = |cause| cannot_write(folder.display(), cause);
        // A lock may be left from a time when the folder still took new files.
        fs::create_dir_all(&folder).and_then(|()| OutputFile::create(folder.join("probe"))).map_err(unwritable)?;
        let lock = |name: &str, take: fn(&File) -> Result<(), TryLockError>| {
            let file =
                File::options().create(true).read(true).append(true).open(folder.join(name)).map_err(unwritable)?;
            match take(&file) {
                Ok(()) => Ok(file),
                Err(TryLockError::WouldBlock) => Err(BatchError::CheckpointInUse(folder.clone())),
                Err(TryLockError::Error(cause)) => Err(cannot_write(folder.join(name).display(), cause).into()),
            }
        };
        let _locks = match job.split {
            Some(task) => {
                (lock("lock", File::try_lock_shared)?, Some(lock(&(task.tag("split") + ".lock"), File::try_lock)?))
            }
            None => (lock("lock", File::try_lock)?, None),
        };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64;
        let run = now << 12 | u64::from(std::process::id() % 4096);
        let (is_shared, counts, settings) = (job.split.is_some(), job.goal != Goal::Solve, job.settings());
        let (journal, journals, snapshots, has_failed) = Default::default();
        let root = root.to_owned();
        let mut checkpoint =
            Self { root, folder, is_shared, counts, settings, run, journal, journals, snapshots, has_failed, _locks };
        checkpoint.survey(listener).map(|()| checkpoint)
    }

    /// Finds all that runs have left so far, this one included.
    pub(super) fn survey(&mut self, listener: Listener<'_>) -> Result<(), BatchError> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            !entry.file_type().is_dir() || entry.file_name().as_encoded_bytes().starts_with(b"shard-")
        };
        let mut files = Vec::new();
        for entry in WalkDir::new(&self.root).min_depth(1).max_depth(2).into_iter().filter_entry(is_wanted) {
            let path = entry.map_err(|cause| cannot_write(self.root.display(), cause.into()))?.into_path();
            match Self::names_a_file(&path).then(|| Header::of(&path)) {
                // It must not pass for a damaged file, which would be replaced.
                Some(Ok(Header::Later(version))) => return Err(BatchError::CheckpointVersion { path, version }),
                Some(Ok(header)) => files.push((header, path)),
                Some(Err(cause)) if cause.kind() != io::ErrorKind::NotFound => {
                    listener(Event::Warning(&unreadable(&path, &cause)))
                }
                _ => (),
            }
        }
        files.sort();
        (self.journals, self.snapshots) = Default::default();
        let mut journals = Journals::new(self.counts);
        for (header, path) in files {
            match header {
                _ if path.extension().is_some_and(|kind| kind == "journal") => {
                    journals.add(path, header, self, listener)
                }
                Header::Sound { owner, .. } => self.snapshots.entry(owner).or_default().insert(0, path),
                _ => self.discard(&path, listener),
            }
        }
        journals.sort();
        self.journals = journals;
        Ok(())
    }

    /// Whether a file in a checkpoint would be taken for one of its own.
    pub(super) fn names_a_file(path: &Path) -> bool {
        path.extension().is_some_and(|kind| kind == "journal" || kind == "snapshot")
    }

    /// Whether some result could not be kept.
    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    fn holds(&self, path: &Path) -> bool {
        path.parent() == Some(&self.folder)
    }

    fn may_change(&self, path: &Path) -> bool {
        !self.is_shared && self.holds(path)
    }

    /// For a snapshot that was read and found damaged.
    fn discard(&self, path: &Path, listener: Listener<'_>) {
        listener(Event::Warning(&damaged(path)));
        self.may_change(path).then(|| fs::remove_file(path));
    }
}

fn damaged(path: &Path) -> String {
    format!("checkpoint {} is damaged; what is lost of it is done afresh", path.display())
}

fn unreadable(path: &Path, cause: &io::Error) -> String {
    format!(
        "checkpoint {} cannot be read: {cause}; it is left for a later run, and this one does without",
        path.display()
    )
}
