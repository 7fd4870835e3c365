//! The `solve` command.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use monster_sudoku::batch::Job;

use super::batch::BatchFlags;
use super::{Exit, Failure};

#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// Files, folders, or - for standard input. With a folder or several files, OUT is a folder
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Prove that the answer is the only one, or name a cell where a second differs
    #[arg(long)]
    unique: bool,
    /// Also write the results here, with the best conflict-free guess for a puzzle that is not finished
    #[arg(long, value_name = "OUT")]
    best: Option<PathBuf>,
    /// Seed for the methods that guess. With --threads 1, one seed always gives the same answer
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    batch: BatchFlags,
}

pub(super) fn run(args: Args, stop: Arc<AtomicBool>) -> Result<Exit, Failure> {
    let mut job = Job::default();
    (job.inputs, job.best, job.stop) = (args.paths, args.best, stop);
    (job.solve.seed, job.solve.unique) = (args.seed, args.unique);
    args.batch.run(job)
}
