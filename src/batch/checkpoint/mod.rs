//! The checkpoint folder: a journal of finished puzzles for each input, and a snapshot for each unfinished solve.

mod journal;
mod record;
mod snapshots;
mod store;

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(super) use journal::Journal;
pub(super) use snapshots::Past;

use super::error::cannot_write;
use super::{BatchError, Job, Shard};
use crate::formats::OutputFile;

/// A checkpoint folder that this process alone may use, or it and the other tasks of a split.
pub(super) struct Checkpoint {
    folder: PathBuf,
    split: Option<Shard>,
    /// Tells what earlier rounds of this run stored from what other runs did.
    run: u64,
    /// The snapshots that tasks of a split have left, by the path of their puzzle's own.
    of_tasks: HashMap<PathBuf, Vec<PathBuf>>,
    has_failed: AtomicBool,
    /// The system releases them however the process ends.
    _locks: (File, Option<File>),
}

impl Checkpoint {
    pub(super) fn lock(folder: &Path, job: &Job) -> Result<Self, BatchError> {
        let folder = if job.shard == Shard::WHOLE { folder.to_owned() } else { folder.join(job.shard.tag("shard")) };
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
        let mut of_tasks: HashMap<_, Vec<_>> = HashMap::new();
        for path in fs::read_dir(&folder).map_err(unwritable)?.flatten().map(|entry| entry.path()) {
            if path.extension().is_none_or(|extension| extension != "journal" && extension != "snapshot") {
                continue;
            }
            // It must not pass for a damaged file, which would be replaced.
            if let Some(version) = store::later_version(&path) {
                return Err(BatchError::CheckpointVersion { path, version });
            }
            let stem = path.with_extension("");
            if stem.extension().is_some_and(|tag| tag.as_encoded_bytes().starts_with(b"split-")) {
                of_tasks.entry(stem.with_extension("snapshot")).or_default().push(path);
            }
        }
        let run = RandomState::new().hash_one(std::process::id());
        Ok(Self { folder, split: job.split, run, of_tasks, has_failed: AtomicBool::new(false), _locks })
    }

    /// Whether some result could not be kept.
    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }
}
