//! What a batch is asked to do, and what it tells its caller.

use std::sync::{Arc, atomic::AtomicBool};
use std::{fmt::Display, io, path::PathBuf, time::Duration};

use super::{Row, Shard, Sweep, spare_memory};
use crate::formats::{Format, ReadOptions, WriteOptions};
use crate::solve::FEW_SOLUTIONS;
use crate::{Monitor, Options};

/// A batch of solves or counts. The fields are the flags of `monster-sudoku solve` and `count`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Job {
    /// Files, folders, or `-` for standard input.
    pub inputs: Vec<PathBuf>,
    /// Puzzles to make instead. Their answers are written only if there is an `output`.
    pub sweep: Option<Sweep>,
    /// How to read them.
    pub read: ReadOptions,
    /// Other files that it depends on, such as a map of regions, and that nothing may overwrite.
    pub also_read: Vec<PathBuf>,
    /// What to find out about each puzzle.
    pub goal: Goal,
    /// For each puzzle, except that the memory limit is for the whole process and the monitor is not used.
    pub solve: Options,
    /// A file, or a folder for the answers to several inputs. Standard output by default.
    pub output: Option<PathBuf>,
    /// Gets the same grids as `output`, but the best guess for a puzzle that was not finished.
    pub best: Option<PathBuf>,
    /// By default, what the extension of `output` names, and then each input's own format.
    pub format: Option<Format>,
    /// How to write grids, besides the format.
    pub write: WriteOptions,
    /// A CSV file that gets a row for each puzzle, or `-` for standard output.
    pub report: Option<PathBuf>,
    /// A folder from which a later run of the same job carries on.
    pub checkpoint: Option<PathBuf>,
    /// The time for the whole job, which then goes over its puzzles in rounds of growing limits.
    pub total_time: Option<Duration>,
    /// The part of the job's puzzles to do.
    pub shard: Shard,
    /// The part of each puzzle to do. It goes to the checkpoint, and no result is written.
    pub split: Option<Shard>,
    /// Set this to make the job save what there is and return.
    pub stop: Arc<AtomicBool>,
}

/// What a [`Job`] finds out about each puzzle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// An answer.
    #[default]
    Solve,
    /// The number of its solutions, up to a limit, as a line of text.
    Count(Option<u64>),
    /// Its solutions, up to a limit. A listing cannot be resumed, so it takes no checkpoint, split or total time.
    List(Option<u64>),
    /// Its [`Rating`](crate::Rating), as a row of CSV. It too takes no checkpoint, split or total time.
    Rate,
}

impl Job {
    /// Whether a 9×9 takes only microseconds.
    pub(super) fn is_quick(&self) -> bool {
        matches!(self.goal, Goal::Solve | Goal::Rate | Goal::Count(Some(..=FEW_SOLUTIONS)))
    }

    pub(super) fn counts(&self) -> bool {
        matches!(self.goal, Goal::Count(_) | Goal::List(_))
    }

    pub(super) fn lists(&self) -> bool {
        matches!(self.goal, Goal::List(_))
    }

    /// Whether anything asks how long even a tiny puzzle takes.
    pub(super) fn is_timed(&self) -> bool {
        self.report.is_some() || self.checkpoint.is_some() || self.total_time.is_some()
    }

    /// The solutions that would settle a puzzle.
    pub(super) fn wanted(&self) -> u64 {
        match self.goal {
            Goal::Count(limit) | Goal::List(limit) => limit.unwrap_or(u64::MAX),
            _ => 1 + u64::from(self.solve.unique),
        }
    }

    pub(super) fn read_options(&self) -> ReadOptions {
        let spare = self.solve.memory_limit.map(|limit| spare_memory(limit, 0));
        ReadOptions { memory_limit: self.read.memory_limit.into_iter().chain(spare).min(), ..self.read.clone() }
    }

    /// The flags that bear on a result and have no column of their own, for the report.
    pub(super) fn settings(&self) -> String {
        let without = Vec::from_iter(self.solve.without.iter().map(|method| method.name())).join(",");
        let settings = [
            self.solve.unique.then(|| "unique".to_owned()),
            (self.counts() && self.wanted() < u64::MAX).then(|| format!("limit={}", self.wanted())),
            self.solve.time_limit.map(|time| format!("time-limit={}s", time.as_secs_f64())),
            self.total_time.map(|time| format!("total-time={}s", time.as_secs_f64())),
            self.solve.memory_limit.map(|bytes| format!("memory-limit={bytes}")),
            (!without.is_empty()).then(|| format!("without={without}")),
            self.split.map(|task| format!("split={task}")),
        ];
        Vec::from_iter(settings.into_iter().flatten()).join(" ")
    }
}

/// News from a running [`Job`].
///
/// The first four say what the thread that sends them does until it sends another. No note, warning or failure
/// comes twice.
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

/// Why a [`Job`] did not start.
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
