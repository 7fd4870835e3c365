//! Many puzzles at once: read, solved and written in order, with a report and a checkpoint.
//!
//! ```no_run
//! use monster_sudoku::batch::{Event, Job};
//!
//! let mut job = Job::default();
//! job.inputs = vec!["puzzles".into()];
//! job.output = Some("answers".into());
//! job.run(&|event| {
//!     if let Event::Rows(source, rows) = event {
//!         rows.iter().for_each(|row| println!("{source} {}: {}", row.index, row.verdict.name()));
//!     }
//! })?;
//! # Ok::<(), monster_sudoku::batch::BatchError>(())
//! ```

// The way through: `plan` lists the tasks, `source` cuts them into chunks, `schedule` hands those to `solver` on
// one thread or many, and `sink` takes the results in order.
mod checkpoint;
mod chunk;
mod feed;
mod inputs;
mod memory;
mod names;
mod output;
mod plan;
mod report;
mod row;
mod schedule;
mod shard;
mod sink;
mod solver;
mod source;

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use inputs::Input;
pub use memory::spare_memory;
pub use output::{Destination, Output};
pub use row::{Row, Verdict, puzzle_label};
pub use shard::{Shard, ShardError};

use crate::control::{Monitor, Options};
use crate::formats::{Format, ReadOptions};
use checkpoint::Checkpoint;
use plan::Plan;
use report::Report;

/// A batch of solves. The fields are the flags of `monster-sudoku solve`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Job {
    /// Files, folders, or `-` for standard input.
    pub inputs: Vec<PathBuf>,
    /// How to read them.
    pub read: ReadOptions,
    /// For each puzzle, except that the memory limit is for the whole process and the monitor is not used.
    pub solve: Options,
    /// A file, or a folder for several inputs. Standard output by default.
    pub output: Option<PathBuf>,
    /// By default, what the extension of `output` names, and then each input's own format.
    pub format: Option<Format>,
    /// A CSV file that gets a row for each puzzle.
    pub report: Option<PathBuf>,
    /// A folder from which a later run of the same job carries on.
    pub checkpoint: Option<PathBuf>,
    /// The part of the job to do.
    pub shard: Shard,
    /// Set this to make the job save what there is and return.
    pub stop: Arc<AtomicBool>,
}

/// News from a running [`Job`]. The first four say what the thread that sends them does until it sends another.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Reading the named input.
    Reading(&'a str),
    /// Solving the named puzzle. Puzzles up to 9×9 are over too soon to be announced.
    Solving(&'a str, &'a Monitor),
    /// Writing a large result of the named input.
    Writing(&'a str),
    /// None of those.
    Idle,
    /// The next results, all of the named input.
    Rows(&'a str, &'a [Row]),
    /// This many results were too large for the terminal.
    Withheld(u64),
    /// Something that the user may like to know, such as what the reader assumed.
    Note(&'a str),
    /// Something that the job worked around, such as a damaged checkpoint.
    Warning(&'a str),
    /// Something was not saved, and the job goes on without it.
    Failure(&'a str),
}

type Listener<'a> = &'a (dyn Fn(Event<'_>) + Sync);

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
    /// A result would take the place of the report.
    #[error("{} is named for both a result and the report", .0.display())]
    OverwritesReport(PathBuf),
    /// Another process holds the checkpoint.
    #[error("checkpoint {} is in use by another process", .0.display())]
    CheckpointInUse(PathBuf),
}

impl Job {
    /// Solves every puzzle, on as many threads as the current rayon pool has.
    ///
    /// Once it has started, no failure ends it with an error: each one goes to `listener`, as a row or by itself.
    pub fn run(&self, listener: &(dyn Fn(Event<'_>) + Sync)) -> Result<(), BatchError> {
        let plan = Plan::new(self)?;
        let checkpoint = self.checkpoint.as_deref().map(|folder| Checkpoint::lock(folder, self.shard)).transpose()?;
        let output = plan.prepare_output(self)?;
        let report = self.report.as_deref().map(Report::create).transpose()?;
        let solver = solver::Solver::new(self, output.as_ref().map_or(self.format, Output::format), listener);
        let source = source::Source::new(self, plan, checkpoint.as_ref(), listener);
        let mut sink = sink::Sink::new(self, output, report, listener);
        schedule::run(source, &solver, &mut sink);
        sink.close();
        Ok(())
    }

    /// Each input, with the file that its results would go to. It fails if one would replace an input.
    pub fn destinations(&self) -> Result<Vec<(Input, Option<PathBuf>)>, BatchError> {
        Ok(Plan::new(self)?.tasks.into_iter().map(|task| (task.input, task.result)).collect())
    }

    fn read_options(&self) -> ReadOptions {
        ReadOptions { memory_limit: self.solve.memory_limit.map(|limit| spare_memory(limit, 0)), ..self.read.clone() }
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
