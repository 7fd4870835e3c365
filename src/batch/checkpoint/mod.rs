//! The checkpoint folder: a journal of results for each run, and a snapshot for each unfinished solve.
//!
//! A run writes only files of its own, so one that it could not read is still there for the next.

mod journal;
mod record;
mod snapshots;
mod store;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{collections::HashMap, io, process};

use journal::Journals;
pub(super) use snapshots::Snapshots;
use store::Header;
use walkdir::{DirEntry, WalkDir};

use super::{BatchError, Destination, Event, Job, Listener, Shard, cannot_write};

/// A checkpoint folder that this process alone may write to, or it and the other tasks of a split.
pub(super) struct Checkpoint<'a> {
    job: &'a Job,
    listener: Listener<'a>,
    /// All shards' work is read from here.
    root: &'a Path,
    folder: PathBuf,
    /// Names the files of this run. It grows with time.
    run: u64,
    journals: Journals,
    /// By the fingerprint of their puzzle.
    snapshots: HashMap<u64, Vec<PathBuf>>,
    /// The system releases them however the process ends.
    locks: Vec<File>,
}

impl<'a> Checkpoint<'a> {
    pub(super) fn open(root: &'a Path, job: &'a Job, listener: Listener<'a>) -> Result<Self, BatchError> {
        let folder = if job.shard == Shard::WHOLE { root.to_owned() } else { root.join(job.shard.tag("shard")) };
        // A lock may be left from a time when the folder still took new files.
        Destination::prepare_folder(&folder)?;
        let run = (UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64) << 12 | u64::from(process::id() % 4096);
        let (journals, snapshots, locks) = Default::default();
        let mut checkpoint = Self { job, listener, root, folder, run, journals, snapshots, locks };
        checkpoint.lock("lock", if job.split.is_some() { File::try_lock_shared } else { File::try_lock })?;
        job.split.map(|task| checkpoint.lock(&(task.tag("split") + ".lock"), File::try_lock)).transpose()?;
        checkpoint.survey().map(|()| checkpoint)
    }

    fn lock(&mut self, name: &str, take: fn(&File) -> Result<(), TryLockError>) -> Result<(), BatchError> {
        let path = self.folder.join(name);
        let file = File::options().create(true).read(true).append(true).open(&path).map_err(TryLockError::Error);
        file.and_then(|file| take(self.locks.push_mut(file))).map_err(|error| match error {
            TryLockError::WouldBlock => BatchError::CheckpointInUse(self.folder.clone()),
            TryLockError::Error(cause) => cannot_write(path.display(), cause).into(),
        })
    }

    /// Finds all that runs have left so far, this one included.
    pub(super) fn survey(&mut self) -> Result<(), BatchError> {
        let is_shard = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b"shard-");
        let (entries, mut files) = (WalkDir::new(self.root).min_depth(1).max_depth(2).into_iter(), Vec::new());
        for entry in entries.filter_entry(|entry| !entry.file_type().is_dir() || is_shard(entry)) {
            let path = entry.map_err(|cause| cannot_write(self.root.display(), cause.into()))?.into_path();
            match is_checkpoint_file(&path).then(|| Header::of(&path)) {
                // It must not pass for a damaged file, which would be replaced.
                Some(Ok(Header::Later(version))) => return Err(BatchError::CheckpointVersion(path, version)),
                Some(Ok(header)) => files.push((header, path)),
                Some(Err(cause)) => self.warn_unreadable(&path, &cause),
                None => (),
            }
        }
        self.snapshots.clear();
        for (header, path) in files.extract_if(.., |(_, path)| path.extension() == Some("snapshot".as_ref())) {
            match header {
                Header::Sound { owner, .. } => self.snapshots.entry(owner).or_default().push(path),
                _ => self.discard(&path),
            }
        }
        self.index(files);
        Ok(())
    }

    fn holds(&self, path: &Path) -> bool {
        path.parent() == Some(&self.folder)
    }

    /// Says that a file was read and found damaged, and returns whether this process may mend or remove it.
    fn warn_damaged(&self, path: &Path) -> bool {
        let name = path.display();
        (self.listener)(Event::Warning(&format!("checkpoint {name} is damaged; what is lost of it is done afresh")));
        self.job.split.is_none() && self.holds(path)
    }

    fn discard(&self, snapshot: &Path) {
        self.warn_damaged(snapshot).then(|| fs::remove_file(snapshot));
    }

    /// One that is gone was taken over by another task.
    fn warn_unreadable(&self, path: &Path, cause: &io::Error) {
        if cause.kind() != io::ErrorKind::NotFound {
            let (path, fate) = (path.display(), "it is left for a later run, and this one does without");
            (self.listener)(Event::Warning(&format!("checkpoint {path} cannot be read: {cause}; {fate}")));
        }
    }
}

/// Whether a file in a checkpoint would be taken for one of its own.
pub(super) fn is_checkpoint_file(path: &Path) -> bool {
    path.extension().is_some_and(|kind| kind == "journal" || kind == "snapshot")
}
