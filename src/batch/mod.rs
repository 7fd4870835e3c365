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

// The way through: `plan` lists the tasks, `source` cuts them into chunks, `solver` works on those on one
// thread or many, and `sink` takes the results in order. `rounds` does that once, or until the time is up.
mod attempt;
mod checkpoint;
mod chunk;
mod destination;
mod error;
mod event;
mod feed;
mod inputs;
mod item;
mod job;
mod lock;
mod memory;
mod names;
mod output;
mod paths;
mod plan;
#[cfg(feature = "sat")]
mod proofs;
mod ratings;
mod replacement;
mod report;
mod rounds;
mod row;
mod shard;
mod sink;
mod solver;
mod source;
#[cfg(feature = "excel")]
pub mod summary;
mod sweep;

use std::path::PathBuf;

pub use error::BatchError;
pub use event::Event;
pub use job::{Goal, Job};
#[cfg(feature = "sat")]
pub use proofs::{PROOF_FILES, prove_into};
pub use row::{Row, Tally, Verdict};
pub use shard::{Shard, ShardError};
pub use sweep::Sweep;
// Shared with the command line. These are no part of the library's interface, and may change in any release.
#[doc(hidden)]
pub use {
    destination::Destination,
    inputs::Input,
    memory::spare_memory,
    output::Output,
    paths::{check_extension, check_paths},
    row::puzzle_label,
};

use checkpoint::Checkpoint;
use event::Listener;
use lock::locked;
use plan::{Plan, Task};
use report::EarlierReport;

impl Job {
    /// Solves or counts every puzzle, on as many threads as the current rayon pool has.
    ///
    /// Once it has started, no failure ends it with an error: each one goes to `listener`, as a row or by itself.
    /// The exception is a job with a total time, which cannot go on without its files.
    pub fn run(&self, listener: &(dyn Fn(Event<'_>) + Sync)) -> Result<(), BatchError> {
        let mut job = self.clone();
        job.solve.memory_limit = memory::process_limit(job.solve.memory_limit);
        if let Goal::List(_) | Goal::Rate = job.goal {
            (job.checkpoint, job.split, job.total_time) = Default::default();
        }
        job.best.take_if(|_| job.goal != Goal::Solve || job.split.is_some());
        let mut plan = Plan::new(&job, false)?;
        // After a mistyped path, a report of nothing but errors would replace one of real work.
        if !plan.tasks.is_empty() && !plan.tasks.iter().any(|task| task.input.is_there()) {
            job.report.take_if(|report| report::is_report(report));
        }
        let checkpoint =
            job.checkpoint.as_deref().map(|folder| Checkpoint::open(folder, &job, listener)).transpose()?;
        let report = job.report.as_deref().filter(|_| checkpoint.as_ref().is_some_and(|it| !it.journals.is_empty()));
        plan.earlier_report =
            report.and_then(|path| EarlierReport::open(path, plan.tasks.iter().map(|task| &task.input)));
        match job.total_time {
            Some(total) => rounds::run_for(total, &job, plan, checkpoint, listener),
            None => rounds::run_once(&job, &plan, checkpoint.as_ref(), listener),
        }
    }

    /// Each input, with the file that its results would go to. It fails if one would replace an input.
    #[doc(hidden)]
    pub fn destinations(&self) -> Result<Vec<(Input, Option<PathBuf>)>, BatchError> {
        Ok(Plan::new(self, true)?
            .tasks
            .into_iter()
            .map(|Task { input, outputs: [result, _], .. }| (input, result))
            .collect())
    }
}
