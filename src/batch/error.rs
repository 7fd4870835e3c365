//! What keeps a batch from starting.

use std::{fmt::Display, io, path::PathBuf};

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
    /// Two things would be written to one place.
    #[error("{} would take both {first} and {second}; send one of them somewhere else", path.display())]
    #[non_exhaustive]
    Collision {
        /// The place.
        path: PathBuf,
        /// What it would take first.
        first: &'static str,
        /// What would replace that.
        second: &'static str,
    },
    /// The extension of a file promises what cannot be written there.
    #[error("this command cannot write the kind of file that {} names; choose another extension", .0.display())]
    Extension(PathBuf),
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
