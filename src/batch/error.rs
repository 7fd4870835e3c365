//! What keeps a batch from starting.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

/// Why a [`Job`](super::Job) did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// The output, the report or the checkpoint cannot be written. The message names it.
    #[error(transparent)]
    Unwritable(#[from] io::Error),
    /// A result or the report would take the place of an input.
    #[error("{} is an input and would be overwritten; write somewhere else", .0.display())]
    OverwritesInput(PathBuf),
    /// A result would take the place of the report.
    #[error("{} would take both a result and the report; send one of them somewhere else", .0.display())]
    OverwritesReport(PathBuf),
    /// The best guesses would take the place of the results or the report.
    #[error("{} would take both the best guess and a result or the report; send one somewhere else", .0.display())]
    OverwritesBest(PathBuf),
    /// Another process holds the checkpoint.
    #[error("checkpoint {} is in use by another process", .0.display())]
    CheckpointInUse(PathBuf),
    /// The checkpoint is in a format that this release does not know. Nothing in it was changed.
    #[error(
        "checkpoint {} has format version {version}, which this release cannot read; \
        use the release that wrote it, or another folder",
        path.display()
    )]
    #[non_exhaustive]
    CheckpointVersion {
        /// The file that was found.
        path: PathBuf,
        /// Its format version.
        version: u64,
    },
}

pub(super) fn cannot_write(name: impl Display, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot write {name}: {cause}"))
}
