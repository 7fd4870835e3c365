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
mod plan;
mod report;
mod row;
mod schedule;
mod shard;
mod sink;
mod solver;
mod source;

use std::path::PathBuf;

pub use error::BatchError;
pub use event::Event;
pub use job::Job;
pub use row::{Row, Verdict};
pub use shard::{Shard, ShardError};
// Shared with the command line. These are no part of the library's interface, and may change in any release.
#[doc(hidden)]
pub use {destination::Destination, inputs::Input, memory::spare_memory, output::Output, row::puzzle_label};

use checkpoint::Checkpoint;
use event::Listener;
use lock::locked;
use plan::Plan;
use report::Report;

impl Job {
    /// Solves every puzzle, on as many threads as the current rayon pool has.
    ///
    /// Once it has started, no failure ends it with an error: each one goes to `listener`, as a row or by itself.
    pub fn run(&self, listener: &(dyn Fn(Event<'_>) + Sync)) -> Result<(), BatchError> {
        let mut job = self.clone();
        job.solve.memory_limit = memory::process_limit(job.solve.memory_limit);
        job.run_within_limits(listener)
    }

    fn run_within_limits(&self, listener: Listener<'_>) -> Result<(), BatchError> {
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
    #[doc(hidden)]
    pub fn destinations(&self) -> Result<Vec<(Input, Option<PathBuf>)>, BatchError> {
        Ok(Plan::new(self)?.tasks.into_iter().map(|task| (task.input, task.result)).collect())
    }
}
