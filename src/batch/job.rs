//! What a batch is asked to do.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::memory::spare_memory;
use super::shard::Shard;
use super::sweep::Sweep;
use crate::engine::control::Options;
use crate::formats::{Format, OutputFile, ReadOptions, WriteOptions};
use crate::solve::FEW_SOLUTIONS;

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
    pub(super) round: Round,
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

impl Goal {
    /// Whether a 9×9 takes only microseconds.
    pub(super) fn is_quick(self) -> bool {
        matches!(self, Self::Solve | Self::Rate | Self::Count(Some(..=FEW_SOLUTIONS)))
    }
}

/// Which pass over the puzzles this is. Only a job with a total time has several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Round {
    #[default]
    Only,
    /// Gives each puzzle so long, and writes only what a later round can replace. After the first, what it writes
    /// replaces the files of the round before only once it is complete.
    Searching { limit: Duration, deadline: Instant, is_first: bool },
    /// Searches no more, and passes on what the others found. Nothing cuts it short.
    Closing,
}

impl Round {
    fn deadline(self) -> Option<Instant> {
        if let Self::Searching { deadline, .. } = self { Some(deadline) } else { None }
    }

    pub(super) fn renews_files(self) -> bool {
        matches!(self, Self::Searching { is_first: false, .. } | Self::Closing)
    }

    /// No path is standard output.
    pub(super) fn writes_to(self, path: Option<&Path>) -> bool {
        self.deadline().is_none() || path.is_some_and(is_replaceable)
    }
}

pub(super) fn is_replaceable(path: &Path) -> bool {
    path != "-" && !OutputFile::is_written_directly(path)
}

impl Job {
    pub(super) fn read_options(&self) -> ReadOptions {
        let spare = self.solve.memory_limit.map(|limit| spare_memory(limit, 0));
        ReadOptions { memory_limit: self.read.memory_limit.into_iter().chain(spare).min(), ..self.read.clone() }
    }

    /// Where the results go, if anywhere. `-` is standard output.
    pub(super) fn results_path(&self) -> Option<&Path> {
        self.output.as_deref().or(self.sweep.is_none().then_some(Path::new("-")))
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

    /// The flags that bear on a result and have no column of their own, for the report.
    pub(super) fn settings(&self) -> String {
        let Options { unique, memory_limit, without, .. } = &self.solve;
        let time = |name, time: Option<Duration>| time.map(|time| format!("{name}={}s", time.as_secs_f64()));
        let without = Vec::from_iter(without.iter().map(|method| method.name())).join(",");
        let settings = [
            unique.then(|| "unique".to_owned()),
            if let Goal::Count(Some(limit)) | Goal::List(Some(limit)) = self.goal {
                Some(format!("limit={limit}"))
            } else {
                None
            },
            time("time-limit", self.solve.time_limit),
            time("total-time", self.total_time),
            memory_limit.map(|bytes| format!("memory-limit={bytes}")),
            (!without.is_empty()).then(|| format!("without={without}")),
            self.split.map(|task| format!("split={task}")),
        ];
        Vec::from_iter(settings.into_iter().flatten()).join(" ")
    }

    /// For a puzzle that starts now.
    pub(super) fn time_limit(&self) -> Option<Duration> {
        match self.round {
            Round::Only => self.solve.time_limit,
            Round::Searching { limit, deadline, .. } => {
                Some(limit.min(deadline.saturating_duration_since(Instant::now())))
            }
            Round::Closing => Some(Duration::ZERO),
        }
    }

    pub(super) fn is_stopped(&self) -> bool {
        let is_late = self.round.deadline().is_some_and(|deadline| Instant::now() >= deadline);
        is_late || self.round != Round::Closing && self.stop.load(Relaxed)
    }
}
