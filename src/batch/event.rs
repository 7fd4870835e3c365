//! What a batch tells its caller: news while it runs, or why it could not start.

use std::{fmt::Display, io, path::PathBuf};

use crate::{Monitor, batch::Row};

/// News from a running [`Job`](super::Job).
///
/// The first four say what the thread that sends them does until it sends another.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Reading the named input.
    Reading(&'a str),
    /// Solving the named puzzle. Solves up to 9×9 are over too soon to be announced.
    Solving(&'a str, &'a Monitor),
    /// Writing a large result of the named input.
    Writing(&'a str),
    /// None of those.
    Idle,
    /// The next results, all of the named input.
    Rows(&'a str, &'a [Row]),
    /// Under a total time, rows come only at the end. Until then, this many puzzles of the current round are finished.
    Finished(u64),
    /// Something that the user may like to know, such as what the reader assumed.
    Note(&'a str),
    /// Something that the job worked around, such as a damaged checkpoint.
    Warning(&'a str),
    /// Something was not saved, and the job goes on without it.
    Failure(&'a str),
    /// Whoever was reading the results has closed the pipe. The job ends, and the rows still to come say `error`.
    OutputClosed,
}

pub(super) type Listener<'a> = &'a (dyn Fn(Event<'_>) + Sync);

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
    /// The two things that are named would be written to one place.
    #[error("{} would take both {} and {}; send one of them somewhere else", .0.display(), .1, .2)]
    Collision(PathBuf, &'static str, &'static str),
    /// The extension of a file promises what cannot be written there.
    #[error("this command cannot write the kind of file that {} names; choose another extension", .0.display())]
    Extension(PathBuf),
    /// Another process holds the checkpoint.
    #[error("checkpoint {} is in use by another process", .0.display())]
    CheckpointInUse(PathBuf),
    /// This file of the checkpoint has a format version that this release does not know. Nothing was changed.
    #[error("checkpoint {} has format version {}, which this release cannot read; \
        use the release that wrote it, or another folder", .0.display(), .1)]
    CheckpointVersion(PathBuf, u64),
}

pub(super) fn cannot_write(name: impl Display, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot write {name}: {cause}"))
}
